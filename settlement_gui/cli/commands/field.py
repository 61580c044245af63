"""The commands for work in the field: `level`, `benchmarks` and `surveys`."""

import math
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from pathlib import Path

from settlement_gui.cli.arguments import Commands, add_command
from settlement_gui.cli.output import print_table, warn
from settlement_gui.domain.jobs import Refusal
from settlement_gui.domain.language import _
from settlement_gui.domain.readings import time_text
from settlement_gui.domain.survey import Benchmark, Survey
from settlement_gui.field.levelling.standards import DEFAULT_STANDARD, STANDARDS

_WITHIN = {True: "yes", False: "no", None: ""}


def add_commands(commands: Commands) -> None:
    parser = add_command(
        commands, "level", run_level, "Reduce and adjust a level's file, with no project.", "file"
    )
    _add_levelling_options(parser)
    parser.add_argument("--lines", action="store_true", help="print each line's closure, and not the heights")

    purpose = "Print a project's benchmarks. Setting one recomputes the levels that rest on it."
    _add_levelling_options(add_command(commands, "benchmarks", run_benchmarks, purpose))

    parser = add_command(commands, "surveys", run_surveys, "Print the raw surveys that a project keeps.")
    parser.add_argument(
        "--out", type=Path, metavar="FOLDER", help="also save their files there, as they came"
    )
    parser.add_argument(
        "--withdraw", metavar="SHA256", help="take back that file's surveys; its start is enough"
    )
    parser.add_argument("--reason", default="", help="for withdrawing them")


def _add_levelling_options(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--benchmark",
        type=_benchmark,
        action="append",
        default=[],
        metavar="NAME=METRES",
        help="may be repeated",
    )
    parser.add_argument(
        "--standard",
        type=str.lower,
        choices=STANDARDS,
        metavar="NAME",
        help=f"of the tolerances: {', '.join(STANDARDS)}; {DEFAULT_STANDARD.key} by default",
    )


def _benchmark(text: str) -> Benchmark:
    name, _equals, level = text.rpartition("=")
    try:
        if name.strip() and math.isfinite(float(level)):
            return Benchmark(name.strip(), float(level))
    except ValueError:
        pass
    raise ArgumentTypeError(f"{text!r} is not a name and a height, such as BM1=4.215")


def _figure(value: float | None, decimals: int) -> float | None:
    return None if value is None or math.isnan(value) else round(float(value), decimals) + 0.0


def run_level(given: Namespace) -> None:
    from settlement_gui.workflows.calibrating import distinct
    from settlement_gui.workflows.surveys import level_file, listed_heights

    standard = STANDARDS.get(given.standard, DEFAULT_STANDARD)
    benchmarks_m = {benchmark.name: benchmark.level_m for benchmark in distinct(given.benchmark).values()}
    try:
        levelled = level_file(given.file, benchmarks_m, standard)
    except Refusal as refusal:
        raise Refusal(f"{given.file.name}: {refusal}") from None
    for text in levelled.remarks + levelled.notes:
        warn(text)
    for closure in levelled.closures:
        for text in closure.faults + closure.remarks:
            warn(_("Line {line}: {text}").format(line=closure.line, text=text))
    if given.lines:
        print_table(
            ("line", "set_ups", "rise_m", "misclosure_mm", "allowed_mm", "within"),
            (
                (
                    closure.line,
                    closure.set_ups,
                    _figure(closure.rise_m, 6),
                    _figure(closure.misclosure_mm, 2),
                    _figure(closure.allowed_mm, 2),
                    _WITHIN[closure.is_within],
                )
                for closure in levelled.closures
            ),
        )
    else:
        heights = listed_heights(levelled, standard)
        print_table(
            ("point", "height_m", "sigma_mm"),
            ((height.name, _figure(height.height_m, 6), _figure(height.sigma_mm, 3)) for height in heights),
        )


def run_benchmarks(given: Namespace) -> None:
    from settlement_gui.storage.project import Project
    from settlement_gui.workflows.calibrating import benchmarks_set
    from settlement_gui.workflows.projects import login_name
    from settlement_gui.workflows.surveys import following

    project = Project(given.project)
    if given.benchmark or given.standard:
        edit = benchmarks_set(project.excerpt(), given.benchmark, given.standard)
        recomputed = following(project, [edit])
        project.apply([edit, recomputed] if recomputed else [edit], login_name())
        if recomputed:
            warn(recomputed.label)
    benchmarks = sorted(project.excerpt().records(Benchmark), key=lambda benchmark: benchmark.name)
    print_table(("benchmark", "height_m"), ((benchmark.name, benchmark.level_m) for benchmark in benchmarks))


def run_surveys(given: Namespace) -> None:
    from settlement_gui.storage.project import Project
    from settlement_gui.workflows.projects import login_name
    from settlement_gui.workflows.surveys import file_withdrawn
    from settlement_gui.workflows.tracing import save_raw_files

    project = Project(given.project)
    if given.withdraw is not None:
        project.apply([file_withdrawn(project.snapshot(), given.withdraw, given.reason)], login_name())
    site = project.excerpt()
    surveys = sorted(site.records(Survey), key=lambda survey: (survey.first, survey.number))
    if given.out:
        save_raw_files(site, surveys, given.out)
    print_table(
        ("first", "last", "method", "file", "sheet", "sha256", "accepted"),
        (
            (
                time_text(survey.first),
                time_text(survey.last),
                survey.method.value,
                survey.file,
                survey.sheet,
                survey.file_digest,
                survey.accepted,
            )
            for survey in surveys
        ),
    )
