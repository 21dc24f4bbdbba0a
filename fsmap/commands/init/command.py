"""`fsmap init` writes fsmap.toml, and prints what the first build will do and how to keep the sitemap current."""

import os
from pathlib import Path
from typing import Annotated

import typer

from fsmap import messages
from fsmap.commands.init.first_build import FirstBuild, try_first_build
from fsmap.commands.init.next_steps import next_steps
from fsmap.commands.init.questions import locate_or_ask
from fsmap.commands.init.settings_file import check_has_no_settings, write_settings_file
from fsmap.commands.init.suggestions import suggest_extensions
from fsmap.commands.options import with_terminal
from fsmap.commands.summary import print_guess_table
from fsmap.commands.terminal import Terminal
from fsmap.guess.base_url import conflict_with, find_claims
from fsmap.guess.built_site import BuiltSite
from fsmap.guess.files import HERE
from fsmap.guess.project import Project, is_inside, is_same
from fsmap.guess.serving import OWN_SERVERS
from fsmap.settings import Settings
from fsmap.settings.loading import SETTINGS_FILE, file_in_variable
from fsmap.settings.worked_out import Guess
from fsmap.system.git import may_be_in_git
from fsmap.wording import shell_word

Root = Annotated[
    str | None, typer.Argument(metavar="ROOT", envvar="FSMAP_ROOT", help="The web root. By default, a guess.")
]
BaseUrl = Annotated[
    str | None,
    typer.Option(
        "--base-url", "-u", metavar="URL", envvar="FSMAP_BASE_URL", help="Where it is served. By default, a guess."
    ),
]


@with_terminal
def command(*, root: Root = None, base_url: BaseUrl = None, terminal: Terminal) -> None:
    """Write the settings that a build works out into a commented fsmap.toml. It never overwrites one."""
    project = Project.read()
    check_has_no_settings(project)
    settings = locate_or_ask(project, root, base_url, terminal)
    built = BuiltSite(settings.root)
    given = _given_settings(settings, project, built)
    steps = next_steps(project, settings)
    for warning in project.files.warnings.values():
        terminal.warn(warning)

    first_build = try_first_build(settings, terminal.progress)
    # While lastmod is unset, a later build can still switch to content dates if the mtimes prove unreliable.
    worked_out = [guess for guess in first_build.guesses if guess.value != "mtime"]
    guesses = sorted([*given, *worked_out], key=_position_in_file)
    if _is_in_served_folder(settings, project):
        terminal.say(f"Wrote no {SETTINGS_FILE}, since the server would publish it here. These are the settings:")
        print_guess_table(guesses, terminal)
        _print_last_line(first_build, f"Run: fsmap build . --base-url {shell_word(settings.base_url)}", terminal)
        return

    write_settings_file(guesses, suggest_extensions(built, guesses))
    terminal.say(f"Wrote {SETTINGS_FILE}:")
    print_guess_table(guesses, terminal)
    _print_hints(guesses, settings.root, terminal)
    for line in first_build.change_lines:
        terminal.say(line)
    for warning in first_build.warnings:
        terminal.warn(warning)
    for step in steps:
        terminal.say(f"{step.instruction}:")
        for line in step.lines:
            terminal.say(f"  {line}")
    _print_last_line(first_build, _how_to_build(project, settings.root), terminal)


def _given_settings(settings: Settings, project: Project, built: BuiltSite) -> list[Guess]:
    """Return the root and the base URL as entries for the file, if the user gave them."""
    claims = find_claims(project, built)  # This also notes each project file whose address is not valid.
    given = []
    if settings.is_given("root"):
        given.append(Guess("root", settings.root.as_posix(), ""))
    if settings.is_given("base_url"):
        given.append(Guess("base-url", settings.base_url, "", conflict_with(settings.base_url, claims, built)))
    return given


def _position_in_file(guess: Guess) -> int:
    return list(Settings.model_fields).index(guess.field)


def _is_in_served_folder(settings: Settings, project: Project) -> bool:
    """Return whether a web server serves the working folder directly, so that it would publish a settings file.

    A repository or a project's folder is taken to be deployed somewhere else.
    """
    if not is_inside(HERE, settings.root) or may_be_in_git(HERE):
        return False
    has_project_files = project.hosts or project.generators or project.files.warnings or os.path.exists("package.json")
    return settings.host in OWN_SERVERS and not has_project_files


def _print_hints(guesses: list[Guess], root: Path, terminal: Terminal) -> None:
    for guess in guesses:
        if guess.conflict:
            terminal.hint(messages.GUESS_CONFLICT(conflict=guess.conflict))
    other_file = file_in_variable()
    if other_file and not is_same(other_file, Path(SETTINGS_FILE)):
        terminal.hint(messages.INIT_OTHER_CONFIG(named=other_file))
    if not os.path.isdir(root):
        terminal.hint(messages.INIT_NOT_BUILT(root=root.as_posix()))


def _how_to_build(project: Project, root: Path) -> str:
    if os.path.isdir(root):
        return "Next, run: fsmap build"
    generator = project.generator_of(root)
    if generator:
        return f"Next, run: {generator.command} && fsmap build"
    return "Next, build the site, and then run: fsmap build"


def _print_last_line(first_build: FirstBuild, how_to_build: str, terminal: Terminal) -> None:
    """Print how to build the sitemap, or else the problem that must be fixed first."""
    if first_build.problem:
        terminal.warn(first_build.problem)
        terminal.say("Fix that before you build the sitemap.")
    else:
        terminal.say(how_to_build)
