"""Gives the steps that set up the git hook, for a site whose pages are committed."""

import json
import os
from pathlib import Path

from fsmap.commands.init.node import Package
from fsmap.commands.init.step import PURPOSE, REPOSITORY, Step
from fsmap.errors import FsmapError
from fsmap.guess.checkout import Repository
from fsmap.guess.files import HERE, Files
from fsmap.settings.loading import SETTINGS_FILE
from fsmap.system.git import Git
from fsmap.wording import shell_word

_PRE_COMMIT_FILE = ".pre-commit-config.yaml"
_HOOK_TYPES = "default_install_hook_types: [pre-commit, pre-merge-commit]"
_MERGE_RULE = "sitemap*.xml merge=union"


def are_pages_committed_here(root: Path) -> bool:
    """Return whether git tracks the root's pages, in the repository that the working folder belongs to."""
    if not Repository(root).tracks_pages:
        return False
    try:
        return Git(root).line("rev-parse", "--show-toplevel") == Git(HERE).line("rev-parse", "--show-toplevel")
    except FsmapError:
        return False


def steps_for_hook(package: Package) -> list[Step]:
    """Return the steps that run the hook on each commit, and that keep the sitemap out of merge conflicts."""
    top = Path(os.fsdecode(Git(HERE).line("rev-parse", "--show-cdup")))
    subfolder = os.fsdecode(Git(HERE).line("rev-parse", "--show-prefix"))
    # git runs a hook at the top of the repository, where fsmap would not find the settings of a subfolder.
    arguments = ["--config", subfolder + SETTINGS_FILE] if subfolder else []
    if os.path.isdir(top / ".husky"):  # pre-commit refuses to install beside husky.
        steps = package.steps_to_install() + _husky_steps(top, arguments)
    else:
        steps = _pre_commit_steps(top, arguments)
    attributes = top / ".gitattributes"
    if _MERGE_RULE not in Files().text(attributes):
        command = f"echo '{_MERGE_RULE}' >> {attributes.as_posix()}"
        steps.append(Step("To avoid merge conflicts in the sitemap, run", [command]))
    return steps


def _husky_steps(top: Path, arguments: list[str]) -> list[Step]:
    hook = " ".join(["fsmap hook --stage", *map(shell_word, arguments)])
    lines = []
    for name in ("pre-commit", "pre-merge-commit"):
        file = top / ".husky" / name
        if "fsmap" not in Files().text(file):
            lines.append(f"echo {shell_word(hook)} >> {file.as_posix()}")
    return [Step(f"{PURPOSE} with each commit, run", lines)] if lines else []


def _pre_commit_steps(top: Path, arguments: list[str]) -> list[Step]:
    file = top / _PRE_COMMIT_FILE
    old_text = Files().text(file)
    if "id: fsmap" in old_text:
        return []
    lines = [
        _HOOK_TYPES,
        "repos:",
        f"  - repo: {REPOSITORY}",
        "    rev: main",
        "    hooks:",
        "      - id: fsmap",
    ]
    if arguments:
        lines.append(f"        args: {json.dumps(arguments, ensure_ascii=False)}")
    action = "merge this into" if old_text else "put this in"
    return [
        Step(f"{PURPOSE} with each commit, {action} {file.as_posix()}", lines),
        Step("Then install the hook", [f"pre-commit autoupdate --freeze --repo {REPOSITORY}", "pre-commit install"]),
    ]
