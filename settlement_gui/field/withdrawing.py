"""Takes back a survey that was stored by mistake, as under the wrong date."""

from collections.abc import Sequence

import numpy as np

from settlement_gui.domain.edit import Batch, Edit
from settlement_gui.domain.language import _
from settlement_gui.domain.readings import Readings
from settlement_gui.domain.record import Record
from settlement_gui.domain.survey import Reference, Survey
from settlement_gui.field.archive import Archive, reading_keys
from settlement_gui.field.revising import batches_by_survey, blanked, followed, reduced_afresh, revised


def withdrawn(before: Archive, surveys: Sequence[Survey], reason: str) -> Edit:
    """Its readings go back to an earlier measurement of their time, or become not measured. Others are recomputed."""
    observed = {pair for survey in surveys for pair in before.observed(survey)}
    references = [held for held in before.all(Reference) if (held.point_id, held.time) in observed]
    without_surveys = before.after([Edit("", remove=surveys)])
    removed: list[Record] = [
        *surveys,
        *(
            reference
            for reference in references
            if np.datetime64(reference.time) not in without_surveys.observations(reference.point_id)["time"]
        ),
    ]
    after = before.after([Edit("", remove=removed)])
    parts = []
    blanks = []
    point_ids = before.points.keys() & {point_id for point_id, _time in observed}
    for point_id, reduced in reduced_afresh([before], after, point_ids).items():
        if len(reduced.readings):
            parts.append(revised(reduced, after, [before]))
        old = followed(before, after, point_id)
        kept_keys = reading_keys(reduced.readings.time, reduced.readings.depth_m)
        blanks.append(blanked(old[~np.isin(reading_keys(old.time, old.depth_m), kept_keys)]))
    batches = [batch for _id, batch in batches_by_survey(parts, after, reason)]
    batches.append(Batch(Readings.joined(blanks), note=reason))
    return Edit(_("Withdraw a survey"), remove=removed, batches=batches)
