import shutil
import tarfile
from pathlib import Path

import pytest


@pytest.fixture(scope="session")
def _unpacked(tmp_path_factory):
    folder = tmp_path_factory.mktemp("released")
    for path in (Path(__file__).parent / "fixtures").glob("*.tar.xz"):
        with tarfile.open(path) as archive:
            archive.extractall(folder, filter="data")
    return folder


@pytest.fixture
def stored(_unpacked, tmp_path, monkeypatch):
    """A working directory with a fresh copy of all that make_fixtures.py wrote. The paths in it are relative."""
    monkeypatch.chdir(shutil.copytree(_unpacked, tmp_path / "stored"))
