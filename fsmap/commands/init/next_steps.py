"""Chooses what the user should add to the project's own files, so that the sitemap stays up to date."""

import json
import os
from pathlib import Path

from fsmap.commands.init.hook_steps import are_pages_committed_here, steps_for_hook
from fsmap.commands.init.host_builds import (
    HostCommand,
    PublishingStep,
    find_host_command,
    find_publishing_step,
    firebase_predeploy_commands,
)
from fsmap.commands.init.node import Package
from fsmap.commands.init.step import PURPOSE, REPOSITORY, Step
from fsmap.guess.files import HERE, Files, Table
from fsmap.guess.generators import JEKYLL, SiteGenerator
from fsmap.guess.project import Project, is_same
from fsmap.hosts.host import host_named
from fsmap.settings import Settings
from fsmap.settings.loading import SETTINGS_FILE

_ACTION = "OWNER/fsmap@main"
_HOSTS_WITH_A_DASHBOARD = ("netlify", "vercel", "cloudflare")  # The build command may be set there, in no file.
# A host's build machine has Python but not fsmap.
_INSTALL_AND_BUILD = [
    "python3 -m venv /tmp/fsmap",
    f"/tmp/fsmap/bin/pip install git+{REPOSITORY}",
    "/tmp/fsmap/bin/fsmap build",
]


def next_steps(project: Project, settings: Settings) -> list[Step]:
    generator = project.generator_of(settings.root)
    return _steps_for_jekyll(project.files, generator) + _steps_to_run_fsmap(project.files, generator, settings)


def _steps_for_jekyll(files: Files, generator: SiteGenerator | None) -> list[Step]:
    if not generator or generator.name != JEKYLL:
        return []
    config = files.table(generator.file) or Table()
    excluded = [each.text for each in config["exclude"].each() if each.text]
    if SETTINGS_FILE in excluded:
        return []
    names = json.dumps([*excluded, SETTINGS_FILE], ensure_ascii=False)
    instruction = f"Jekyll would publish {SETTINGS_FILE}. To stop that, set this in {generator.file}"
    return [Step(instruction, [f"exclude: {names}"])]


def _steps_to_run_fsmap(files: Files, generator: SiteGenerator | None, settings: Settings) -> list[Step]:
    """Return the steps that add fsmap to the way in which this project is built or deployed.

    The possible ways are checked from the most certain to the least, and the first that applies is used.
    """
    root, host = settings.root, settings.host
    package = Package(files)
    host_command = find_host_command(files, host)
    if host_command:
        return _steps_for_host_command(host_command, package)
    if not generator and are_pages_committed_here(root):
        return steps_for_hook(package)
    publishing_step = find_publishing_step(root)
    if publishing_step:
        return _steps_for_workflow(publishing_step, files)
    script = _build_script(package, generator, root)
    if script:
        return package.steps_to_extend(script)
    if generator and _is_node(generator):
        step = Step(f"{PURPOSE}, build the site with", [f"{generator.command} && npx fsmap build"])
        return [*package.steps_to_install(), step]

    if host == "gitlab":
        return _steps_for_gitlab(files)
    predeploy_commands = firebase_predeploy_commands(files, root) if host == "firebase" else None
    if predeploy_commands is not None:
        return _steps_for_firebase(predeploy_commands)
    if not generator:
        return [Step(f"{PURPOSE}, end the build or deploy script with", ["fsmap build"])]
    steps = [Step(f"{PURPOSE}, build the site with", [f"{generator.command} && fsmap build"])]
    if host in _HOSTS_WITH_A_DASHBOARD:
        instruction = f"If {host_named(host).title} builds the site, add this to the end of the build command there"
        steps.append(Step(instruction, ["&& " + " && ".join(_INSTALL_AND_BUILD)]))
    return steps


def _is_node(generator: SiteGenerator) -> bool:
    return generator.command.startswith("npx ")


def _build_script(package: Package, generator: SiteGenerator | None, root: Path) -> str | None:
    """Return the name of the script in package.json that builds the site, if any does."""
    likeliest = next(iter(package.build_scripts), None)
    if not generator:
        # Where the pages lie among the sources, a build script makes something else, such as a library.
        return None if is_same(root, HERE) else likeliest
    script = package.script_that_runs(generator)
    if not script and _is_node(generator):
        return likeliest
    return script


def _steps_for_host_command(host_command: HostCommand, package: Package) -> list[Step]:
    old_command = host_command.command
    if "fsmap" in old_command:
        return []
    is_run_here = is_same(Path(host_command.folder), HERE)
    script = package.script_run_by(old_command)
    if script and is_run_here:
        return package.steps_to_extend(script)  # A build on the user's own machine then makes the sitemap too.

    if package.exists and is_run_here:
        steps = package.steps_to_install()
        addition = "npx fsmap build"
    else:
        steps = []
        addition = " && ".join(_INSTALL_AND_BUILD)
    if not is_run_here:
        addition += f" --config {Path(os.path.relpath(SETTINGS_FILE, host_command.folder)).as_posix()}"
    # After a comment, `&&` would be part of the comment.
    separator = "\n" if "#" in old_command.splitlines()[-1] else " && "
    new_command = old_command.removesuffix(";") + separator + addition
    return [*steps, Step(f"{PURPOSE}, set this {host_command.place}", [host_command.line_with(new_command)])]


def _steps_for_workflow(step: PublishingStep, files: Files) -> list[Step]:
    if "fsmap" in files.text(step.workflow):
        return []
    instruction = f"{PURPOSE}, add this step to {step.workflow.as_posix()}, just before {step.action}"
    return [Step(instruction, [f"- uses: {_ACTION}"])]


def _steps_for_gitlab(files: Files) -> list[Step]:
    file = Path(".gitlab-ci.yml")
    if "fsmap" in files.text(file):
        return []
    instruction = f"{PURPOSE}, end the script of the Pages job in {file} with these lines, which need Python and git"
    return [Step(instruction, [f"- {command}" for command in _INSTALL_AND_BUILD])]


def _steps_for_firebase(predeploy_commands: list[str]) -> list[Step]:
    if any("fsmap" in command for command in predeploy_commands):
        return []
    commands = json.dumps([*predeploy_commands, "fsmap build"], ensure_ascii=False)
    return [Step(f'{PURPOSE}, set this under "hosting" in firebase.json', [f'"predeploy": {commands}'])]
