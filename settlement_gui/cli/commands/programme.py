"""The commands that keep the programme, and forecast to the end of its stages."""

from argparse import Namespace
from pathlib import Path

from settlement_gui.cli.arguments import Commands, add_command, day
from settlement_gui.cli.output import print_table, warn
from settlement_gui.domain.jobs import Refusal
from settlement_gui.domain.language import _
from settlement_gui.domain.programme import IN_FORCE, Activity, Milestone, programme_of
from settlement_gui.domain.snapshot import Snapshot
from settlement_gui.storage.project import Project
from settlement_gui.workflows.projects import login_name

_NEXT = "next"
_FORMATION = "formation"


def add_commands(commands: Commands) -> None:
    parser = add_command(commands, "programme", run_programme, "Print the programme of works, or add to it.")
    parser.add_argument("--pit", metavar="NAME")
    parser.add_argument(
        "--plan", default=IN_FORCE, metavar="NAME", help="a named plan, and not the one in force"
    )
    parser.add_argument(
        "--import", dest="file", type=Path, metavar="FILE", help="a table of spans, or a site diary"
    )
    parser.add_argument(
        "--propose", action="store_true", help="print the spans that the reports' words suggest"
    )

    parser = add_command(
        commands, "stage", run_stage, "Print the forecast for the end of a stage, under each plan."
    )
    parser.add_argument("--pit", metavar="NAME")
    parser.add_argument(
        "--to",
        choices=[_NEXT, _FORMATION, *(activity.value for activity in Activity)],
        default=_NEXT,
        help="the next stage to end, formation level, or the next stage of an activity",
    )
    parser.add_argument("--as-of", type=day, metavar="DATE", help="replay this day")


def run_programme(given: Namespace) -> None:
    from settlement_gui.workflows.diary import proposed
    from settlement_gui.workflows.programme_files import SPAN_COLUMNS, programme_imported, span_rows

    project = Project(given.project)
    site = project.snapshot()
    pit_ids = _pit_ids(site, given.pit)
    plan = given.plan.strip()
    if given.file:
        project.apply(
            [programme_imported(site, given.file, pit_ids[0] if given.pit else None, plan)], login_name()
        )
        site = project.snapshot()
    if given.propose:
        spans = [span for pit_id in pit_ids for span in proposed(site, pit_id)]
    else:
        spans = [span for pit_id in pit_ids for span in programme_of(site, pit_id, plan)]
    print_table(SPAN_COLUMNS, span_rows(site, spans))


def run_stage(given: Namespace) -> None:
    from settlement_gui.workflows.stage_outlook import STAGE_COLUMNS, StagePlanner, stages_ahead
    from settlement_gui.workflows.status import newer_records_note

    site = Project(given.project).snapshot()
    if given.as_of:
        site = site.as_of(given.as_of)
    planner = StagePlanner()
    outlooks = []
    for pit_id in _pit_ids(site, given.pit):
        stage = next((stage for stage in stages_ahead(site, pit_id) if _is_meant(stage, given.to)), None)
        try:
            outlooks += [planner.outlook(site, pit_id, stage)] if stage else []
        except Refusal as refusal:
            warn(f"{site.pits[pit_id].name}: {refusal}")
    if not outlooks:
        raise Refusal(_("The programme has no such stage ahead."))
    notes = [note for outlook in outlooks for note in (*map(outlook.evidence, outlook.items), *outlook.notes)]
    for note in dict.fromkeys(filter(None, [*notes, newer_records_note(site)])):
        warn(note)
    print_table(STAGE_COLUMNS, [row for outlook in outlooks for row in outlook.rows()])


def _is_meant(stage: Milestone, word: str) -> bool:
    return word in (_NEXT, stage.activity) or (word == _FORMATION and stage.is_formation)


def _pit_ids(site: Snapshot, name: str | None) -> list[int]:
    pit_ids = [pit.id for pit in site.pits.values() if name in (None, pit.name)]
    if name and not pit_ids:
        raise Refusal(_("The project has no pit {name}.").format(name=name))
    return pit_ids
