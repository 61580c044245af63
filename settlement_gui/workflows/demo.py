"""The demo: a simulated site as a project file, and its daily reports."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import date
from functools import cache
from pathlib import Path

from settlement_gui.demo.site import Scale, simulate
from settlement_gui.domain.edit import Batch, Edit
from settlement_gui.domain.jobs import Refusal
from settlement_gui.domain.language import _, current_language
from settlement_gui.domain.readings import Source
from settlement_gui.domain.record import Record
from settlement_gui.domain.settings import Setting
from settlement_gui.domain.snapshot import Snapshot
from settlement_gui.storage.backups import back_up
from settlement_gui.storage.project import Project

DEMO_SEED = 0


@cache
def _truth(language: str) -> Snapshot:
    """The simulated site, with its names in that language."""
    site = simulate(DEMO_SEED)
    pits = {
        pit.id: replace(pit, name=_("Pit {number}").format(number=number))
        for number, pit in enumerate(site.pits.values(), 1)
    }
    points = {
        point.id: replace(point, structure=point.structure and _("Office block"))
        for point in site.points.values()
    }
    limits = [replace(value, source=_("Simulation")) for value in site.control_values]
    return replace(
        site,
        pits=pits,
        points=points,
        control_values=limits,
        settings=replace(site.settings, title=_("Demo tunnel")),
    )


def store_site(site: Snapshot, path: Path) -> Project:
    """A new project that holds a simulated site."""
    records: list[Record] = [
        *site.pits.values(),
        *site.points.values(),
        *site.control_values,
        *site.strut_levels,
    ]
    records += [entry for entries in site.log.values() for entry in entries]
    records += [record for kept in site.other_records.values() for record in kept]
    records += [Setting("simulated", True), Setting("title", site.settings.title)]
    project = Project.create(path, replaces=True)
    batch = Batch(site.readings, Source(_("Simulation"), "", ""))
    project.apply([Edit(_("Simulate the site"), records, batches=[batch])])
    return project


def demo_project(folder: Path) -> Project:
    """Built afresh. An earlier demo there is backed up first, and any other project is left alone."""
    path = folder / "demo.pitproj"
    try:
        (folder / "reports").mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise Refusal(
            _("{path} cannot be written: {cause}").format(path=folder, cause=error.strerror)
        ) from error
    if path.exists():
        held = Project(path).excerpt()
        if held.revision and not held.settings.simulated:
            raise Refusal(
                _("{path} is not a demo, so it was left alone. Choose another folder.").format(path=path)
            )
        back_up(path)
    return store_site(_truth(current_language()).as_of(Scale().today), path)


def write_demo(folder: Path) -> Project:
    from settlement_gui.workflows.demo_survey import next_raw_day

    project = demo_project(folder)
    truth = _truth(current_language())
    days = [day for day in truth.reading_days if day <= Scale().today]
    write_daily_reports(truth, days, folder / "reports")
    next_raw_day(project.snapshot(), project.path)
    return project


def write_daily_reports(site: Snapshot, days: Sequence[date], folder: Path) -> list[Path]:
    from settlement_gui.workflows.reports import write_plain_reports  # slow to import

    paths = {day: folder / f"simulated-report-{day}.xlsx" for day in days}
    write_plain_reports(site, paths)
    return list(paths.values())


def next_day(site: Snapshot) -> tuple[Snapshot, date, Edit]:
    """The true site under the user's names, its next day of readings, and the simulated engineer's log to then."""
    truth = _truth(current_language())
    day = next((day for day in truth.reading_days if day > site.today), None)
    if day is None or not site.points.keys() & truth.points.keys():
        raise Refusal(_("The simulation has no further report for this site."))
    built = [entry for entries in truth.log.values() for entry in entries if site.today < entry.day <= day]
    return replace(truth, pits=site.pits, points=site.points), day, Edit(_("Confirm the works"), built)


def next_report(site: Snapshot, project_path: Path) -> tuple[Path, Edit]:
    """Writes the next day's report beside the project."""
    truth, day, works = next_day(site)
    folder = project_path.parent / "reports"
    folder.mkdir(exist_ok=True)
    return write_daily_reports(truth, [day], folder)[0], works
