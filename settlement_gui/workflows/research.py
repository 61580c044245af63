"""The two papers as tools: what each can be run on, and running it."""

from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from settlement_gui.charts.outcome import Outcome
from settlement_gui.domain.edit import Edit
from settlement_gui.domain.items import Item
from settlement_gui.domain.jobs import Progress, Refusal, quietly
from settlement_gui.domain.language import _
from settlement_gui.domain.settings import Setting
from settlement_gui.domain.site import Point
from settlement_gui.domain.snapshot import Snapshot
from settlement_gui.prediction.options import (
    Design,
    Estimator,
    IndirectSettings,
    Kernel,
    Output,
    PaperSettings,
    Scaling,
    Split,
    Study,
    Training,
)
from settlement_gui.workflows.forecasting import ESTIMATOR_SETTING

__all__ = [
    "Design",
    "Estimator",
    "Experiment",
    "IndirectSettings",
    "Kernel",
    "Output",
    "PaperSettings",
    "Scaling",
    "Split",
    "Study",
    "Subject",
    "Training",
    "estimator_chosen",
    "pairs_imported",
    "run",
    "subjects",
]
_PAIRS = "pairs/"
_WHOLE_SITE = frozenset(study for study in Study if study.is_of_network) - {Study.FORECAST}


class Subject(NamedTuple):
    """What a study is run on: a point, a structure, a pit, or a structure known only from a numerical model."""

    name: str
    pit_id: int
    points: tuple[Point, ...] = ()


@dataclass(frozen=True)
class Experiment:
    study: Study
    subject: Subject | None = None
    network: PaperSettings = PaperSettings()
    indirect: IndirectSettings = IndirectSettings()
    estimator: Estimator = Estimator.BP_SVM
    split: Split = Split.IN_TIME
    output: Output = Output.GREATEST


def subjects(site: Snapshot, study: Study) -> list[Subject]:
    """Empty for a study of the whole site."""
    match study:
        case Study.FORECAST | Study.FILL_GAP:
            return [Subject(point.name, point.pit_id, (point,)) for point in site.settlement_points]
        case Study.VALIDATION:
            return _structures(site)
        case Study.VARIABLES:
            return [Subject(pit.name, pit.id) for pit in site.pits.values()]
        case Study.SIMULATION:
            stored = (name.split("/", 2)[1:] for name in site.stored if name.startswith(_PAIRS))
            return [Subject(name, int(pit_id)) for pit_id, name in stored if int(pit_id) in site.pits]
    return []


def _structures(site: Snapshot) -> list[Subject]:
    """Each structure, or each item's unnamed points, and then each of their points."""
    groups = defaultdict(list)
    for point in site.points.values():
        if (point.item.is_settlement and point.item is not Item.GROUND) or point.item is Item.TILT:
            name = point.structure if point.item.is_settlement else ""
            groups[name or point.item.label, point.pit_id].append(point)
    whole = [Subject(name, pit_id, tuple(points)) for (name, pit_id), points in groups.items()]
    return whole + [Subject(point.name, point.pit_id, (point,)) for group in whole for point in group.points]


def run(site: Snapshot, experiment: Experiment, progress: Progress = quietly) -> Outcome:
    from settlement_gui.workflows import network_studies, structure_studies  # scikit-learn is slow to import

    study = experiment.study
    subject = experiment.subject
    if study in _WHOLE_SITE:
        return network_studies.study(site, study, experiment.network, progress)
    if subject is None and study is Study.SIMULATION:
        raise Refusal(_("Import a numerical model's pairs first."))
    if subject is None:
        raise Refusal(_("The project has no point that this study can be run on."))
    match study:
        case Study.FORECAST:
            return network_studies.beside_default(site, subject.points[0], experiment.network, progress)
        case Study.FILL_GAP:
            point = subject.points[0]
            return structure_studies.gaps_filled(
                site, point, experiment.estimator, experiment.indirect, progress
            )
        case Study.VALIDATION:
            return structure_studies.validation(
                site, subject.points, experiment.indirect, experiment.split, experiment.output, progress
            )
        case Study.VARIABLES:
            return structure_studies.variables(site, subject.pit_id)
    pairs = site.stored[f"{_PAIRS}{subject.pit_id}/{subject.name}"]
    return structure_studies.simulation(site, subject.pit_id, pairs, experiment.indirect, progress)


def pairs_imported(path: Path, pit_id: int) -> Edit:
    """Training pairs from a numerical model, for a structure that cannot be read. It is named after the file."""
    from settlement_gui.importing.native.training_pairs import read_pairs

    setting = Setting(f"{_PAIRS}{pit_id}/{path.stem}", read_pairs(path))
    return Edit(_("Import {file}").format(file=path.name), [setting])


def estimator_chosen(point: Point, estimator: Estimator) -> Edit:
    """Every chart then shows that model's estimates in the point's gaps."""
    return Edit(
        _("Choose the estimate"), [Setting(ESTIMATOR_SETTING.format(point_id=point.id), estimator.value)]
    )
