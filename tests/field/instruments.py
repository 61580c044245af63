"""Writes files as the instruments do, from true heights."""

import csv
from itertools import pairwise
from typing import NamedTuple

STAFF_M = 1.5


class Run(NamedTuple):
    """A line to be levelled. `marks` are names with true heights; a name after ~ is an intermediate sight."""

    marks: list
    errors_mm: dict = {}  # noqa: RUF012 -- by the set-up's place
    start_m: float | None = None  # as typed, where it is not the truth
    end_m: float | None = None
    sight_m: float = 12.0

    def set_ups(self):
        """Each as its back name and reading, its intermediate sights, and its fore name and reading."""
        stops = [place for place, (name, _height) in enumerate(self.marks) if not name.startswith("~")]
        for count, (back, fore) in enumerate(pairwise(stops)):
            instrument_m = (self.marks[back][1] + self.marks[fore][1]) / 2 + STAFF_M
            sights = [
                (name.lstrip("~"), round(instrument_m - height, 5))
                for name, height in self.marks[back : fore + 1]
            ]
            fore_m = round(sights[-1][1] - self.errors_mm.get(count, 0) / 1000, 5)
            yield sights[0], sights[1:-1], (sights[-1][0], fore_m)

    @property
    def typed_start_m(self):
        return self.marks[0][1] if self.start_m is None else self.start_m


def m5_row(kind, text, line="", **values):
    slots = [" " * 22] * 3
    for label, value in values.items():
        slots[{"HD": 1, "dz": 1, "Df": 1, "Z": 2}.get(label, 0)] = f"{label:2}{value:15.5f} m   "
    return f"For M5|Adr     1|{kind:3} {text:23}{line:>4}|{'|'.join(slots)}| "


def m5_rows(*runs):
    rows = [m5_row("TO", "site.dat")]
    for number, run in enumerate(runs, 1):
        height_m = run.typed_start_m
        rows.append(m5_row("TO", "Start-Line         BF", number))
        rows.append(m5_row("KD1", f"{run.marks[0][0]:>8}", number, Z=height_m))
        for back, intermediates, fore in run.set_ups():
            rows.append(m5_row("KD1", f"{back[0]:>8}      07:15:001", number, Rb=back[1], HD=run.sight_m))
            for name, staff_m in intermediates:
                rows.append(
                    m5_row("KD1", f"{name:>8}", number, Rz=staff_m, HD=9, Z=height_m + back[1] - staff_m)
                )
            height_m += back[1] - fore[1]
            rows.append(m5_row("KD1", f"{fore[0]:>8}      07:16:001", number, Rf=fore[1], HD=run.sight_m))
            rows.append(m5_row("KD1", f"{fore[0]:>8}", number, Z=height_m))
        name, true_m = run.marks[-1]
        end_m = true_m - run.marks[0][1] + run.typed_start_m if run.end_m is None else run.end_m
        rows.append(
            m5_row("KD1", f"{name:>8}", number, Sh=height_m - run.typed_start_m, dz=end_m - height_m, Z=end_m)
        )
        rows.append(m5_row("KD2", f"{name:>8}{len(list(run.set_ups())):9}", number, Db=24, Df=24, Z=height_m))
        rows.append(m5_row("TO", "End-Line", number))
    return rows


def gsi_rows(*runs, digits=16, method=2):
    """In hundredths of a millimetre. Methods 3 and 4 start every other set-up with its foresight."""

    def row(name, *words):
        rows.append(mark + f"11{len(rows) + 1:04}+{name:0>{digits}} " + "".join(words))

    def word(index, metres):
        return f"{index:.<5}8{round(metres * 1e5):+0{digits + 1}} "

    mark = "*" if digits == 16 else ""
    rows = []
    for run in runs:
        height_m = run.typed_start_m
        rows.append(f"{mark}41{len(rows) + 1:04}+{f'?......{method}':0>{digits}} ")
        row(run.marks[0][0], word("83", height_m))
        for count, (back, intermediates, fore) in enumerate(run.set_ups()):
            sights = [("331", back), ("332", fore), ("336", fore), ("335", back)][: 2 if method % 2 else 4]
            if method > 2 and count % 2:
                sights = [sights[1], sights[0], *reversed(sights[2:])]
            for index, (name, staff_m) in sights:
                row(name, word("32", run.sight_m), word(index, staff_m))
            row(fore[0], word("574", 24), word("83", height_m + back[1] - fore[1]))
            for name, staff_m in intermediates:
                row(name, word("32", 9), word("333", staff_m))
                row(name, word("83", height_m + back[1] - staff_m))
            height_m += back[1] - fore[1]
    return rows


def written(path, rows, encoding="ascii"):
    path.write_bytes("".join(row + "\r\n" for row in rows).encode(encoding))
    return path


def dini(path, *runs):
    return written(path, m5_rows(*runs))


def table(path, headings, *rows):
    with path.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows([headings.split(","), *rows])
    return path


def loop(*marks, start=("BM1", 4.2), **options):
    return Run([start, *marks, start], **options)
