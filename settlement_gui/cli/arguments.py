"""The commands and their options. Scripts depend on these names."""

import argparse
import math
from datetime import date, datetime
from pathlib import Path

from settlement_gui.domain.items import REPORT_UNITS, Item
from settlement_gui.domain.language import LANGUAGES
from settlement_gui.prediction.options import Estimator, Model

SIGNS = {"negative": -1, "positive": 1}


def _moment(text: str) -> datetime:
    try:
        return datetime.fromisoformat(text).replace(tzinfo=None, microsecond=0)
    except ValueError:
        raise argparse.ArgumentTypeError(f"{text!r} is not a date such as 2021-07-20") from None


def _day(text: str) -> date:
    day = _moment(text).date()
    if not 1900 < day.year < 2200:
        raise argparse.ArgumentTypeError(f"{text!r} is too far from today")
    return day


def _amount(text: str) -> float:
    try:
        if 0 < float(text) < math.inf:
            return float(text)
    except ValueError:
        pass
    raise argparse.ArgumentTypeError(
        f"{text!r} is not a number above zero; a control value applies either way"
    )


def parser() -> argparse.ArgumentParser:
    top = argparse.ArgumentParser(
        prog="settlement", description="Monitor and forecast settlement around excavations."
    )
    commands = top.add_subparsers(dest="command", required=True, metavar="COMMAND")
    item = {
        "type": str.lower,
        "choices": [each.value for each in Item],
        "metavar": "ITEM",
        "help": ", ".join(Item),
    }
    as_of = {
        "type": _day,
        "action": "append",
        "default": [],
        "metavar": "DATE",
        "help": "replay this day; may be repeated",
    }

    def command(name: str, purpose: str, first: str = "project") -> argparse.ArgumentParser:
        each = commands.add_parser(name, help=purpose, description=purpose)
        each.add_argument(first, type=Path, metavar=first.upper())
        each.add_argument(
            "--language", choices=LANGUAGES, help="of messages and reports; the system's by default"
        )
        return each

    command("demo", "Write a simulated site's daily reports and project, and print its alerts.", "folder")

    each = command("import", "Import reports, creating the project, pits and points as needed.")
    each.add_argument(
        "paths", type=Path, nargs="+", metavar="PATH", help="a workbook, a CSV file or a folder"
    )
    each.add_argument("--pit", metavar="NAME")
    each.add_argument("--item", **item)  # type: ignore[arg-type]
    each.add_argument(
        "--sheet", action="append", default=[], metavar="NAME", help="only this sheet; may be repeated"
    )
    for option, meaning in (
        ("--down", "settlement"),
        ("--inward", "movement into the pit"),
        ("--load", "a strut's compression and an anchor's tension"),
    ):
        each.add_argument(option, choices=SIGNS, help=f"the sign that the file gives to {meaning}")
    each.add_argument("--unit", choices=REPORT_UNITS, metavar="UNIT", help="of the totals or forces")
    each.add_argument("--date", type=_moment, help="of a report that holds one day")
    each.add_argument(
        "--date-order", choices=("day-first", "month-first"), help="for dates such as 03/04/2021"
    )

    command("export", "Print the current readings.")

    each = command("limits", "Set control values. Without --from, they hold from the first reading on.")
    each.add_argument("--item", required=True, **item)  # type: ignore[arg-type]
    each.add_argument("--pit", metavar="NAME")
    each.add_argument("--point", metavar="NAME")
    for option, field, purpose in (
        ("--total", "total", "mm, or the item's unit"),
        ("--rate", "rate_per_day", "the same, a day"),
        ("--heave-total", "heave_total", "where it differs from --total"),
        ("--heave-rate", "heave_rate_per_day", "where it differs from --rate"),
        ("--depth-percent", "depth_percent", "of the pit's design depth; the lesser total applies"),
        ("--differential", "differential_mm", "mm between two points of a structure"),
        ("--tilt", "tilt_mm_per_m", "mm per m between two points of a structure"),
    ):
        each.add_argument(option, dest=field, type=_amount, metavar="N", help=purpose)
    each.add_argument("--from", dest="start", type=_day, metavar="DATE")
    each.add_argument("--source", default="", help="the drawing or letter that sets them")

    each = command("forecast", "Print the forecast of every settlement point.")
    each.add_argument("--as-of", **as_of)  # type: ignore[arg-type]
    each.add_argument("--days", type=int, default=7, metavar="N", help="1 to 30; 7 by default")
    each.add_argument("--model", choices=[model.value for model in Model], default="auto")

    command("alerts", "Print the alerts that hold.").add_argument("--as-of", **as_of)  # type: ignore[arg-type]

    each = command("estimate", "Print an estimate for each day on which a settlement point was missed.")
    each.add_argument("--model", choices=[model.value for model in Estimator], default="auto")

    command("backtest", "Replay the project's history with each model, and print the errors.")

    each = command("report", "Write the daily report, or one for a range of days.")
    each.add_argument("--date", type=_day, required=True)
    each.add_argument(
        "--from", dest="start", type=_day, metavar="DATE", help="the first day of a weekly or monthly report"
    )
    each.add_argument("--out", type=Path, required=True, metavar="FILE", help=".xlsx or .pdf")

    command("merge", "Add to PROJECT what another copy of it has.").add_argument(
        "other", type=Path, metavar="OTHER"
    )
    return top
