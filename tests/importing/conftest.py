from pathlib import Path

import pytest


@pytest.fixture
def folder(tmp_path_factory: pytest.TempPathFactory) -> Path:
    """Not named for the test, since a folder's name may give the item or the date."""
    return tmp_path_factory.mktemp("case")


@pytest.fixture
def project(folder: Path) -> Path:
    return folder / "site.pitproj"
