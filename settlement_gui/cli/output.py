"""Tables go to standard output as CSV; warnings go to standard error."""

import csv
import sys
from collections.abc import Iterable, Sequence
from functools import lru_cache

from settlement_gui.domain.table import inert


def print_table(headings: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    writer = csv.writer(sys.stdout, lineterminator="\n")
    guarded = lru_cache(maxsize=20_000)(inert)
    writer.writerow(headings)
    writer.writerows([guarded(cell) if type(cell) is str else cell for cell in row] for row in rows)


def warn(text: str) -> None:
    print(text, file=sys.stderr)
