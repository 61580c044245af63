"""The papers' studies on simulated sites, with their default settings: seconds."""

from functools import partial

from settlement_gui.prediction.options import IndirectSettings, PaperSettings, Split, Study
from settlement_gui.prediction.papers.structure_study import validate
from settlement_gui.prediction.papers.studies import run_study
from settlement_gui.storage.project import Project
from tests.benchmarks.common import heading, seconds, show, simulated_files, timed_python

SIZES = ("demo", "3300x400")


def run(scratch):
    sites = [Project(simulated_files(scratch, size)[0]).snapshot() for size in SIZES]
    works = {study.label: partial(run_study, study=study, settings=PaperSettings()) for study in Study}
    works["BP-SVM on a building"] = lambda site: validate(
        site, next(iter(site.structures.values())), IndirectSettings(), Split.IN_TIME
    )
    print(
        f"`settlement demo` takes {timed_python('-m', 'settlement_gui.cli', 'demo', scratch / 'written')[0]:.1f} s."
    )
    heading("Study", *SIZES)
    for name, work in works.items():
        show(name, *(f"{seconds(partial(work, site)):.1f} s" for site in sites))
