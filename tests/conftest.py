import csv
import io
import os
from typing import NamedTuple

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

import pytest

from settlement_gui import cli
from settlement_gui.demo.site import Scale, simulate
from settlement_gui.domain.language import use_language

SMALL = Scale(pits=3, sections=9, days=90, settlement_mm_per_m=2)


@pytest.fixture(scope="session", autouse=True)
def application(qapp):
    """Made first, or a command that writes a PDF would make one that cannot show a window."""


@pytest.fixture(autouse=True)
def in_english(monkeypatch):
    monkeypatch.setattr(cli, "system_language", lambda: "en")
    yield
    use_language("en")


@pytest.fixture(autouse=True)
def without_this_computers_notices(monkeypatch, tmp_path_factory):
    monkeypatch.setenv("SETTLEMENT_NOTICES", str(tmp_path_factory.mktemp("notices")))


@pytest.fixture(scope="session")
def simulated():
    """A small simulated site as it is known on its own "today"."""
    return simulate(1, SMALL).as_of(SMALL.today)


class Ran(NamedTuple):
    status: int
    out: str
    err: str

    @property
    def rows(self):
        return list(csv.DictReader(io.StringIO(self.out)))


@pytest.fixture
def settlement(capsys):
    """Runs a command, and checks its exit status."""

    def run(*words, status=0):
        try:
            got = cli.main([str(word) for word in words])
        except SystemExit as stop:
            got = stop.code
        ran = Ran(got, *capsys.readouterr())
        assert got == status, ran.err
        return ran

    return run
