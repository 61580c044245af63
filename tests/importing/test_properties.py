"""Random readings, laid out in a random form, are read back exactly."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime, timedelta
from pathlib import Path
from tempfile import TemporaryDirectory

from hypothesis import Phase, given, settings
from hypothesis import strategies as st

from tests.importing.files import LEFT, NO_PIT, Cell, Grid, readings, save, settlement

# strftime would name them in the computer's own language.
MONTHS = (
    *("January", "February", "March", "April", "May", "June"),
    *("July", "August", "September", "October", "November", "December"),
)
CHINESE = {
    "ground": ["地表沉降监测日报表", "周邊地表沉陷觀測記錄"],
    "building": ["周边建筑物竖向位移成果表"],
    "pipeline": ["地下管线沉降报表"],
    "column": ["立柱隆沉监测表"],
    "point": ["测点", "点号", "监测点号", "测 点\n编 号", "监测点位"],
    "total": ["累计", "累计变量", "累 计 值", "累计沉降", "本次累计变化量"],
    "change": ["本次变量", "本次变化量", "单日沉降"],
    "date": ["监测日期", "观测时间", "日期"],
    "decoy": ["检定日期：2019年3月1日", "上次监测时间：2019.5.2", "工程名称：地下室锚杆工程"],
    "foot": ["监测员：王", "备注：各测点变化正常"],
    "note": ["注：正值表示下沉", "注：“+”为沉降，“-”为隆起"],
    "blocked": ["压盖", "#", "车辆占压"],
    "spelling": ["{0.year}年{0.month}月{0.day}日", "{0.year}.{0.month}.{0.day}", "{0:%Y/%m/%d}"],
}
ENGLISH = {
    "ground": ["Daily Ground Settlement Report"],
    "building": ["Building settlement"],
    "pipeline": ["Utility settlement record"],
    "column": ["King post heave"],
    "point": ["Point", "Marker", "Point ID", "Monitoring point"],
    "total": ["Total", "Cumulative", "Cumulative movement"],
    "change": ["Change", "Daily change"],
    "date": ["Date", "Survey date"],
    "decoy": ["Calibration due: 1 March 2019", "Baseline date: 2 May 2019", "Client: Bridge House Ltd"],
    "foot": ["Checked by: A. Lee", "Notes: none"],
    "note": ["Positive values are settlement.", "+ve = down"],
    "blocked": ["covered", "No access"],
    "spelling": ["{0.day} {1} {0.year}", "{0:%Y-%m-%d}", "{1:.3} {0.day}, {0.year}"],
}


@dataclass(frozen=True)
class Firm:
    """A firm's habits, and the readings that it has to report. None is a point that was covered."""

    words: dict[str, str]
    item: str
    unit: str
    sign: int
    number_style: str
    date_style: str
    totals_mm: dict[tuple[str, datetime], float | None]

    @property
    def names(self) -> list[str]:
        return list(dict.fromkeys(name for name, _day in self.totals_mm))

    @property
    def days(self) -> list[datetime]:
        return list(dict.fromkeys(day for _name, day in self.totals_mm))

    @property
    def headings(self) -> list[Cell]:
        return [f"{self.words[role]}({self.unit})" for role in ("change", "total")]

    def figures(self, name: str, day: datetime) -> list[Cell]:
        """A change and a total."""
        if (total := self.totals_mm[name, day]) is None:
            return [self.words["blocked"]] * 2
        return [self._typed(-0.1), self._typed(total)]

    def _typed(self, mm: float) -> Cell:
        number = round(self.sign * mm / {"mm": 1, "cm": 10}[self.unit], 4)
        if self.number_style == "number":
            return number
        marks = {"text": {}, "comma": {".": ","}, "wide": {"-": "−", "1": "１"}}[self.number_style]
        return f"{number:.4f}".translate(str.maketrans(marks))

    def date(self, day: datetime) -> Cell:
        serial = float((day - datetime(1899, 12, 30)).days)
        text = self.words["spelling"].format(day, MONTHS[day.month - 1])
        return {"cell": day, "serial": serial, "text": text}[self.date_style]


def stacked(firm: Firm) -> Grid:
    return [
        row
        for day in firm.days
        for row in (
            [firm.words["date"] + ":", firm.date(day)],
            [firm.words["point"], *firm.headings],
            *([name, *firm.figures(name, day)] for name in firm.names),
        )
    ]


def stacked_in_two_blocks(firm: Firm) -> Grid:
    half = (len(firm.names) + 1) // 2
    rows: Grid = []
    for day in firm.days:
        lines = [[name, *firm.figures(name, day)] for name in firm.names] + [[]]
        rows += [[firm.words["date"] + ":", firm.date(day)], [firm.words["point"], *firm.headings] * 2]
        rows += [lines[i] + lines[half + i] for i in range(half)]
    return rows


def periods_across(firm: Firm) -> Grid:
    return [
        [firm.words["point"], *(cell for day in firm.days for cell in (firm.date(day), LEFT))],
        [None, *firm.headings * len(firm.days)],
        *([name, *(cell for day in firm.days for cell in firm.figures(name, day))] for name in firm.names),
    ]


def points_across(firm: Firm) -> Grid:
    return [
        [firm.words["date"], *(cell for name in firm.names for cell in (name, LEFT))],
        [None, *firm.headings * len(firm.names)],
        *(
            [firm.date(day), *(c for name in firm.names for c in firm.figures(name, day))]
            for day in firm.days
        ),
    ]


def quantities_across(firm: Firm) -> Grid:
    return [
        [
            firm.words["date"],
            *(cell for heading in firm.headings for cell in (heading, *[LEFT] * (len(firm.names) - 1))),
        ],
        [None, *firm.names * 2],
        *(
            [firm.date(day), *(firm.figures(name, day)[i] for i in (0, 1) for name in firm.names)]
            for day in firm.days
        ),
    ]


def row_a_reading(firm: Firm) -> Grid:
    return [
        [firm.words["point"], firm.words["date"], *firm.headings],
        *([name, firm.date(day), *firm.figures(name, day)] for name, day in firm.totals_mm),
    ]


SHAPES = [stacked, stacked_in_two_blocks, periods_across, points_across, quantities_across, row_a_reading]


@st.composite
def firms(draw: st.DrawFn) -> Firm:
    words = {
        role: draw(st.sampled_from(wordings))
        for role, wordings in draw(st.sampled_from([CHINESE, ENGLISH])).items()
    }
    naming = draw(st.sampled_from(["DB{}", "P{}-1", "M{:02}", "S-{}", "测点{}"]))
    first = datetime(2020, 1, 1) + timedelta(draw(st.integers(0, 700)))
    days = [
        first + timedelta(offset)
        for offset in draw(st.lists(st.integers(0, 40), min_size=1, max_size=4, unique=True))
    ]
    # The first point is always read and has settled, so that the sign is never in doubt.
    totals_mm = {(naming.format(1), day): -5.0 for day in days}
    for number in range(2, draw(st.integers(2, 6)) + 1):
        usual = draw(st.integers(-5800, 1300))
        totals = st.integers(usual - 200, usual + 200).map(lambda hundredths: hundredths / 100)
        totals_mm |= {(naming.format(number), day): draw(totals | st.none()) for day in days}
    return Firm(
        words,
        item=draw(st.sampled_from(["ground", "building", "pipeline", "column"])),
        unit=draw(st.sampled_from(["mm", "cm"])),
        sign=draw(st.sampled_from([1, -1])),
        number_style=draw(st.sampled_from(["number", "text", "comma", "wide"])),
        date_style=draw(st.sampled_from(["cell", "serial", "text"])),
        totals_mm=totals_mm,
    )


@settings(max_examples=60, derandomize=True, deadline=None, database=None, phases=[Phase.generate])
@given(
    firms(),
    st.sampled_from(SHAPES),
    st.sampled_from([".xlsx", ".ods", ".csv"]),
    st.integers(0, 2),
    st.integers(0, 2),
)
def test_readings_are_read_back(
    firm: Firm, shape: Callable[[Firm], Grid], suffix: str, indent: int, blank_rows: int
) -> None:
    words = firm.words
    head: Grid = [[words[firm.item]], [words["decoy"]], *[[]] * blank_rows]
    foot: Grid = [*[[]] * blank_rows, [words["foot"]], [words["note"] if firm.sign < 0 else None]]
    rows = [[None] * indent + row for row in head + shape(firm) + foot]

    with TemporaryDirectory() as folder:
        project = Path(folder, "site.pitproj")
        outcome = settlement("import", project, save(Path(folder, "in", "report" + suffix), {"Sheet1": rows}))
        found = readings(project)

    assert outcome.status == 0, outcome.err
    assert found == {
        (NO_PIT, firm.item, name, str(day.date()), None): "blocked" if total is None else total
        for (name, day), total in firm.totals_mm.items()
    }
