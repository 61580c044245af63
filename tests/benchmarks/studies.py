"""The papers' studies on simulated sites, with their default settings: seconds."""

from functools import partial

from settlement_gui.prediction.options import Study
from settlement_gui.storage.project import Project
from settlement_gui.workflows import research
from tests.benchmarks.common import heading, seconds, show, simulated_files, timed_command

SIZES = ("demo", "3300x400")
STUDIES = [
    study for study in Study if study not in (Study.SIMULATION, Study.FILL_GAP)
]  # those need more input


def seconds_for(site, study):
    experiment = research.Experiment(study, next(iter(research.subjects(site, study)), None))
    return seconds(partial(research.run, site, experiment))


def run(scratch):
    print(f"`settlement demo` takes {timed_command('demo', scratch / 'written').seconds:.1f} s.")
    sites = [Project(simulated_files(scratch, size)[0]).snapshot() for size in SIZES]
    heading("Study", *SIZES)
    for study in STUDIES:
        show(study.label, *(f"{seconds_for(site, study):.1f} s" for site in sites))
