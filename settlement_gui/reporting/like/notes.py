"""What the engineer is told of a filled form: what was not filled, and what to look at before signing."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

from settlement_gui.domain.language import N_, _
from settlement_gui.reporting.content import wording
from settlement_gui.reporting.content.situation import Situation
from settlement_gui.reporting.entries import FormEntry
from settlement_gui.reporting.like.form import FormRow
from settlement_gui.reporting.like.workbook import Address

MOST_LISTED = 12
_MOST_TO_FILL_IN = 120

NO_ROW = N_("Read today, but with no row in the form: {places}.")
TOO_FEW_ROWS = N_("Read at more times or depths than the form has rows for: {places}.")
UNREAD = N_("No reading today, and marked so: {places}.")
UNCORRECTED = N_("Given as reported, without the project's correction: {places}.")
DRAFTED = N_("The verdict is a draft from the data, to be read before signing: {places}.")
REWORDED = N_("These sentences were given today's figures, and should be read again: {places}.")
MARKED = N_("Fill in each [?], where the form had something that may be of the earlier day: {places}.")
UNCHECKED = N_("These were left as they were. Check that they still hold: {places}.")
NO_READINGS = N_("These sheets have no readings, and may still say what was so on the earlier day: {places}.")
BLANK = N_("The project has nothing for these cells, so they are blank: {places}.")
CLEARED = N_("The earlier day's remarks were cleared: {places}.")
WITHDRAWN = N_("Hidden or struck rows of the earlier day were emptied: {places}.")
REPLACED = N_("These formulas could not give today's figure, and were replaced by it: {places}.")
UNWORKED = N_("These formulas have no result until Excel opens the file: {places}.")
HISTORIES = N_("These sheets hold several days, and were left as they were: {places}.")
_IN_ORDER = (
    *(NO_ROW, TOO_FEW_ROWS, UNREAD, UNCORRECTED, DRAFTED, REWORDED, MARKED, UNCHECKED, NO_READINGS),
    *(BLANK, CLEARED, WITHDRAWN, REPLACED, UNWORKED, HISTORIES),
)


class Notes:
    """The places that each message names. They are worded at the end, in the user's language."""

    def __init__(self) -> None:
        self._places: dict[str, list[object]] = defaultdict(list)

    def add(self, message: str, places: Iterable[object]) -> None:
        self._places[message] += places

    def rename_sheet(self, old: str, new: str) -> None:
        for places in self._places.values():
            places[:] = [
                place._replace(sheet=new) if isinstance(place, Address) and place.sheet == old else place
                for place in places
            ]

    def texts(self) -> list[str]:
        texts = []
        for message in _IN_ORDER:
            if names := list(dict.fromkeys(map(str, self._places[message]))):
                most = _MOST_TO_FILL_IN if message in (NO_ROW, MARKED, UNCHECKED, BLANK) else MOST_LISTED
                texts.append(_(message).format(places=wording.series_of(names, most)))
        return texts

    def add_points(self, situation: Situation, given: Sequence[tuple[FormRow, FormEntry | None]]) -> None:
        """How the form's rows differ from the day's readings."""
        written = {entry for _row, entry in given}
        point_ids = {row.point_id for row, _entry in given}
        for point in filter(situation.was_read, situation.current_points):
            if point.id not in point_ids:
                self.add(NO_ROW, [f"{point.item.short_label} {situation.name(point)}"])
            elif not written.issuperset(situation.usable_entries(point)):
                self.add(TOO_FEW_ROWS, [point.name])
        self.add(UNREAD, (_row_name(row) for row, entry in given if not entry))
        self.add(UNCORRECTED, (row.name for row, entry in given if entry and entry.correction))


def _row_name(row: FormRow) -> str:
    return row.name if row.depth_m is None else f"{row.name} {row.depth_m:g} m"
