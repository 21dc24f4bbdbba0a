"""A maintainer's commands, on a copy of the project."""

import os
import subprocess
import sys

import pytest
import yaml

from release.project import REPOSITORY, SYSTEMS
from tests.support import PROJECT, git

NAME = REPOSITORY.removeprefix("https://github.com/")


def script(name, project, **variables):
    command = [sys.executable, "-B", "-m", f"release.{name}"]
    return subprocess.run(command, cwd=project.root, env=os.environ | variables, capture_output=True, text=True)


def move(project, old, new):
    project.write("pyproject.toml", (project.root / "pyproject.toml").read_text("utf-8").replace(old, new), None)
    return script("address", project)


def test_the_address_is_filled_in_and_can_change_again(project):
    assert move(project, NAME, "fsmap/fsmap").returncode == 0
    assert "uses: fsmap/fsmap@main" in (project.root / "docs/action.md").read_text("utf-8")
    assert move(project, "fsmap/fsmap", "new-home/fs.map").returncode == 0
    texts = "".join(file.read_text("utf-8") for file in project.root.rglob("*.md"))
    assert NAME not in texts and "github.com/fsmap" not in texts and "`fsmap/fsmap` from the `PATH`" in texts
    assert move(project, "new-home/fs.map", NAME).returncode == 0
    assert git(project.root, "diff") == ""


@pytest.mark.parametrize("address", ["git@github.com:a/b", "https://github.com/a/b.git", "https://github.com/a/b/"])
def test_an_address_in_another_form_is_refused(project, address):
    assert "Write it as" in move(project, REPOSITORY, address).stderr
    assert git(project.root, "diff", "--name-only") == "pyproject.toml\n"


def test_the_workflow_gathers_each_file_once():
    workflow = yaml.safe_load((PROJECT / ".github/workflows/release.yml").read_text())
    first, *others = runners = workflow["jobs"]["build"]["strategy"]["matrix"]["include"]
    assert tuple(runner["system"] for runner in runners) == SYSTEMS
    assert first["files"] == "*" and all(runner["files"] == f"*{runner['system']}*" for runner in others)
