import tomllib
from pathlib import Path

import pytest

from tests.support import BASE, NS, Site


@pytest.fixture
def project(tmp_path, monkeypatch):
    """The working directory."""
    project = Site(tmp_path / "project")
    monkeypatch.chdir(project.root)
    return project


def written():
    return tomllib.loads(Path("fsmap.toml").read_text(encoding="utf-8"))


def sitemap_of(*paths, inside="", namespaces=""):
    """Another tool's, with `inside` in each entry."""
    entries = "".join(f"<url><loc>{BASE}{path}</loc>{inside}</url>" for path in paths)
    return f'<urlset xmlns="{NS.strip("{}")}" {namespaces}>{entries}</urlset>'
