import tomllib
from pathlib import Path

import pytest

from tests.support import Site


@pytest.fixture
def project(tmp_path, monkeypatch):
    """The working directory."""
    project = Site(tmp_path / "project")
    monkeypatch.chdir(project.root)
    return project


def written():
    return tomllib.loads(Path("fsmap.toml").read_text(encoding="utf-8"))
