"""Whatever is done to a report, the importer answers with readings or findings, and never crashes."""

import random
import zipfile
from datetime import datetime, time
from itertools import zip_longest
from pathlib import Path

import numpy as np

from settlement_gui.importing.choices import Request
from settlement_gui.importing.findings import Weight
from settlement_gui.workflows.importing import preview
from tests.importing.files import Cell, Grid, save
from tests.importing.test_reports import CASES

GRIDS = [rows for case in CASES for sheets in case.files.values() for rows in sheets.values()]
ODD_CELLS: list[Cell] = [
    *(
        None,
        0.0,
        0.5,
        -1.0,
        44361.0,
        1e300,
        20211399.0,
        time(23, 59, 59),
        datetime(1900, 1, 1),
        datetime(9999, 12, 31),
    ),
    *(
        "/",
        "1e999",
        "1,234",
        "31/02/2021",
        "2月29日",
        "0/0/00",
        "25:61",
        "十十年十月",
        ":",
        "()",
        "²",
        "9" * 400,
        "年",
    ),
]
CELLS = ODD_CELLS * 20 + [cell for rows in GRIDS for row in rows for cell in row]


def mutated(chance: random.Random) -> Grid:
    rows = [list(row) or [None] for row in chance.choice(GRIDS)]
    for _step in range(chance.randint(1, 5)):
        at = chance.randrange(len(rows))
        row = chance.choice(rows)
        column = chance.randrange(len(row))
        match chance.randrange(8):
            case 0 | 1 | 2:
                row[column] = chance.choice(CELLS)
            case 3:
                rows.insert(at, list(chance.choice(rows + chance.choice(GRIDS))))
            case 4:
                rows = rows[:at] + rows[at + 1 :] or rows
            case 5:
                rows = [cells[:column] + cells[column + 1 :] or [None] for cells in rows]
            case 6:
                rows = [cells + cells[column:] for cells in rows]
            case _:
                rows = list(map(list, zip_longest(*rows)))
    return rows


def damaged(data: bytes, chance: random.Random) -> bytes:
    changed = bytearray(data)
    for _step in range(chance.randint(1, 4)):
        at = chance.randrange(len(changed) or 1)
        changed[at : at + chance.choice([0, 1, 1, 1, 8])] = chance.choice(
            [b"", b"9", b"A", chance.randbytes(1)]
        )
    return bytes(changed)


def assert_is_answered(path: Path) -> None:
    (proposal,) = preview(None, {path: Request()}).proposals
    assert (proposal.edit is None) == bool(proposal.of_weight(Weight.QUESTION))
    for batch in proposal.edit.batches if proposal.edit else ():
        found = batch.readings
        assert not np.isnat(found.time).any()
        assert (np.isfinite(found.value) == np.isin(found.status, (0, 4))).all()


def try_grid(seed: int, folder: Path) -> None:
    chance = random.Random(seed)
    name = chance.choice(["地表沉降 2021.6.14", "测斜 CX1 2021年6月", "水位", "r"]) + chance.choice(
        [".csv", ".ods"]
    )
    assert_is_answered(save(folder / name, {chance.choice(["Sheet1", "CX1", "6.14"]): mutated(chance)}))


def try_bytes(seed: int, folder: Path) -> None:
    chance = random.Random(seed)
    path = save(folder / f"r{chance.choice(['.xlsx', '.ods', '.csv'])}", {"Sheet1": chance.choice(GRIDS)})
    if zipfile.is_zipfile(path) and chance.random() < 0.7:  # a checksum would catch damage from outside
        with zipfile.ZipFile(path) as archive:
            members = {name: archive.read(name) for name in archive.namelist()}
        chosen = chance.choice(
            [name for name in members if "sheet" in name or "content" in name or "book" in name]
        )
        with zipfile.ZipFile(path, "w") as archive:
            for name, data in members.items():
                archive.writestr(name, damaged(data, chance) if name == chosen else data)
    else:
        path.write_bytes(damaged(path.read_bytes(), chance))
    assert_is_answered(path)


def test_mutated_grids(folder: Path) -> None:
    for seed in range(300):
        try_grid(seed, folder)


def test_damaged_files(folder: Path) -> None:
    for seed in range(100):
        try_bytes(seed, folder)
