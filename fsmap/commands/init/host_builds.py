"""Reads how a project's host builds the site, from the host's settings file or from a GitHub workflow."""

import json
import os
from pathlib import Path
from typing import NamedTuple

from fsmap.guess.files import Files, Table
from fsmap.guess.project import is_same

# Each of these actions publishes a folder. The values are the input that names the folder, and its default.
_PUBLISHING_ACTIONS = {
    "actions/upload-pages-artifact": ("path", "_site"),
    "peaceiris/actions-gh-pages": ("publish_dir", "public"),
    "jamesives/github-pages-deploy-action": ("folder", ""),
}


class HostCommand(NamedTuple):
    """A build command in a host's settings file."""

    command: str
    file: Path
    key: str
    section: str = ""  # It is empty for a key at the top of the file.
    folder: str = ""  # The command runs there. It is empty for the top of the project.

    @property
    def place(self) -> str:
        return f"under [{self.section}] in {self.file}" if self.section else f"in {self.file}"

    def line_with(self, command: str) -> str:
        """Return the line that sets this command, in the file's syntax."""
        value = json.dumps(command, ensure_ascii=False)  # A JSON string is a valid TOML string too.
        if self.file.suffix == ".json":
            return f'"{self.key}": {value}'
        return f"{self.key} = {value}"


class PublishingStep(NamedTuple):
    """The step of a GitHub workflow that publishes the site."""

    workflow: Path
    action: str


def find_host_command(files: Files, host: str | None) -> HostCommand | None:
    """Return the command with which the host builds the live site, if its settings file has one."""
    if host == "netlify":
        return _netlify_command(files)
    if host == "vercel":
        return _vercel_command(files)
    return None


def _netlify_command(files: Files) -> HostCommand | None:
    file = Path("netlify.toml")
    table = files.table(file) or Table()
    base = table["build"]["base"].text.strip("/")
    # The settings for production override the general ones.
    for name, section in (("context.production", table["context"]["production"]), ("build", table["build"])):
        command = _command_in(section["command"])
        if command:
            return HostCommand(command, file, "command", name, base)
    return None


def _vercel_command(files: Files) -> HostCommand | None:
    for file in (Path("vercel.json"), Path("vercel.toml")):
        table = files.table(file) or Table()
        command = _command_in(table["buildCommand"])
        if command:
            return HostCommand(command, file, "buildCommand")
    return None


def _command_in(setting: Table) -> str:
    """Return the setting's shell command, or "" if it has none or only comments, like `# no build command`."""
    if not isinstance(setting.data, str):
        return ""
    lines = [line.strip() for line in setting.data.splitlines()]
    has_code = any(line and not line.startswith("#") for line in lines)
    return setting.data.strip() if has_code else ""


def firebase_predeploy_commands(files: Files, root: Path) -> list[str] | None:
    """Return the commands that run before this root is deployed. Return None if firebase.json does not deploy it."""
    table = files.table(Path("firebase.json")) or Table()
    for site in table["hosting"].each():
        if site["public"].text and is_same(Path(site["public"].text), root):
            return [command.text for command in site["predeploy"].each() if command.text]
    return None


def find_publishing_step(root: Path) -> PublishingStep | None:
    """Return the workflow step that publishes this root to GitHub Pages, if there is one."""
    files = Files()  # Its warnings are not shown, since no setting depends on a workflow.
    for workflow in sorted(Path(".github/workflows").glob("*")):
        if workflow.suffix not in (".yml", ".yaml") or not os.path.isfile(workflow):
            continue
        for step in _steps_in(files.table(workflow) or Table()):
            action = step["uses"].text.partition("@")[0]
            if action.lower() not in _PUBLISHING_ACTIONS:
                continue
            input_name, default = _PUBLISHING_ACTIONS[action.lower()]
            folder = step["with"][input_name].text or default
            if folder and is_same(Path(folder), root):
                return PublishingStep(workflow, action)
    return None


def _steps_in(workflow: Table) -> list[Table]:
    jobs = workflow["jobs"].data
    steps = []
    if isinstance(jobs, dict):
        for job in jobs.values():
            steps += Table(job)["steps"].each()
    return steps
