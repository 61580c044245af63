"""The options that several commands share."""

import math
from argparse import ArgumentParser, ArgumentTypeError, Namespace, _SubParsersAction
from collections.abc import Callable
from datetime import date, datetime
from pathlib import Path
from typing import Any, TypeAlias

from settlement_gui.domain.items import Item
from settlement_gui.domain.language import LANGUAGES

Commands: TypeAlias = "_SubParsersAction[ArgumentParser]"
SIGNS = {"negative": -1, "positive": 1}


def moment(text: str) -> datetime:
    try:
        return datetime.fromisoformat(text).replace(tzinfo=None, microsecond=0)
    except ValueError:
        raise ArgumentTypeError(f"{text!r} is not a date such as 2021-07-20") from None


def day(text: str) -> date:
    given = moment(text).date()
    if not 1900 < given.year < 2200:
        raise ArgumentTypeError(f"{text!r} is too far from today")
    return given


def amount(text: str) -> float:
    try:
        if 0 < float(text) < math.inf:
            return float(text)
    except ValueError:
        pass
    raise ArgumentTypeError(f"{text!r} is not a number above zero; a control value applies either way")


def add_command(
    commands: Commands, name: str, run: Callable[[Namespace], None], purpose: str, first: str = "project"
) -> ArgumentParser:
    """`first` names the path that comes before any option."""
    parser = commands.add_parser(name, help=purpose, description=purpose)
    parser.set_defaults(run=run)
    parser.add_argument(first, type=Path, metavar=first.upper())
    parser.add_argument(
        "--language", choices=LANGUAGES, help="of messages and reports; the system's by default"
    )
    return parser


def add_item(parser: ArgumentParser, *also: str, **options: Any) -> None:
    """`also` are words that may be given in place of an item."""
    words = [*(item.value for item in Item), *also]
    parser.add_argument(
        "--item", type=str.lower, choices=words, metavar="ITEM", help=", ".join(words), **options
    )


def add_as_of(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--as-of",
        type=day,
        action="append",
        default=[],
        metavar="DATE",
        help="replay this day; may be repeated",
    )
