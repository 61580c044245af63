"""The command that runs the papers' studies."""

from argparse import ArgumentTypeError, Namespace
from dataclasses import replace

from settlement_gui.cli.arguments import Commands, add_command
from settlement_gui.cli.output import print_table, warn
from settlement_gui.domain.jobs import Refusal
from settlement_gui.domain.language import _
from settlement_gui.prediction.options import (
    IndirectSettings,
    Kernel,
    Output,
    PaperSettings,
    Scaling,
    Split,
    Study,
    Training,
)
from settlement_gui.storage.project import Project

_MOST_COUNTED = 500


def add_commands(commands: Commands) -> None:
    parser = add_command(
        commands, "study", run_study, "Run one of the two papers' studies, and print its table."
    )
    parser.add_argument(
        "study", choices=[study.value for study in Study], metavar="STUDY", help=", ".join(Study)
    )
    parser.add_argument(
        "--on", metavar="NAME", help="the point, structure or simulation; the first by default"
    )
    parser.add_argument("--pit", metavar="NAME")
    parser.add_argument("--hidden", type=_count, metavar="N", help="neurons; the paper's by default")
    parser.add_argument(
        "--past", type=_count, default=PaperSettings.past_days, metavar="N", help="past readings"
    )
    parser.add_argument(
        "--seeds", type=_count, default=PaperSettings.seeds, metavar="N", help="for hidden_sweep"
    )
    parser.add_argument("--training", choices=[training.value for training in Training])
    for option, choices in (
        ("--kernel", Kernel),
        ("--scaling", Scaling),
        ("--split", Split),
        ("--output", Output),
    ):
        values = [choice.value for choice in choices]
        parser.add_argument(option, choices=values, default=values[0])


def _count(text: str) -> int:
    if not text.isdecimal() or not 1 <= int(text) <= _MOST_COUNTED:
        raise ArgumentTypeError(f"{text!r} is not a whole number from 1 to {_MOST_COUNTED}")
    return int(text)


def run_study(given: Namespace) -> None:
    from settlement_gui.workflows import research

    site = Project(given.project).snapshot()
    study = Study(given.study)
    subjects = [
        subject
        for subject in research.subjects(site, study)
        if given.on in (None, subject.name) and given.pit in (None, site.pits[subject.pit_id].name)
    ]
    if not subjects and (given.on or given.pit):
        raise Refusal(_("This study cannot be run on {name}.").format(name=given.on or given.pit))
    design = PaperSettings.design if study.is_of_network else IndirectSettings.design
    design = replace(
        design, hidden=given.hidden or design.hidden, training=Training(given.training or design.training)
    )
    experiment = research.Experiment(
        study,
        next(iter(subjects), None),
        PaperSettings(design, given.past, given.seeds),
        IndirectSettings(Kernel(given.kernel), Scaling(given.scaling), design),
        split=Split(given.split),
        output=Output(given.output),
    )
    outcome = research.run(site, experiment)
    if subjects:
        warn(f"{site.pits[subjects[0].pit_id].name} {subjects[0].name}")
    warn(outcome.summary)
    print_table(*outcome.plain_table())
