import shutil

import pytest

from tests.dates.support import init
from tests.support import PROJECT, Site, git


@pytest.fixture
def project(tmp_path):
    """A copy of what the release scripts read, in a repository of its own."""
    copy = Site(init(tmp_path / "project"))
    for name in ("release", "docs"):
        shutil.copytree(PROJECT / name, copy.root / name, ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("pyproject.toml", "README.md", "LICENSE", "fsmap/version.py"):
        copy.write(name, (PROJECT / name).read_bytes())
    git(copy.root, "add", "--all")
    return copy
