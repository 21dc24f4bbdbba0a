"""`fsmap init`: writes the settings that a build works out into fsmap.toml."""

import os
import sys
from collections import Counter
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Annotated, NamedTuple

import typer

from fsmap import messages
from fsmap.commands.diff.changes import diff
from fsmap.commands.diff.command import as_text
from fsmap.commands.init.next_steps import lines_to_add
from fsmap.commands.init.settings_file import text_of
from fsmap.commands.init.suggestions import suggest_extensions
from fsmap.commands.options import with_terminal
from fsmap.commands.preview import Preview, with_preview
from fsmap.commands.summary import change_counts, print_guess_table
from fsmap.commands.terminal import Terminal
from fsmap.errors import FsmapError, UsageError, cause
from fsmap.guess.base_url import checked_base_url, conflict_with, find_claims
from fsmap.guess.built_site import BuiltSite
from fsmap.guess.checkout import Repository
from fsmap.guess.dates import why_mtimes_are_untrue
from fsmap.guess.locate import NotFoundError, locate
from fsmap.guess.project import Project, is_inside, is_same
from fsmap.guess.serving import OWN_SERVERS
from fsmap.hints.generator import guesses_for
from fsmap.messages import Notice
from fsmap.settings import Settings
from fsmap.settings.loading import file_in_variable
from fsmap.settings.model import SettingError
from fsmap.settings.worked_out import Guess
from fsmap.site.canonicals import usual_other_origin
from fsmap.system.git import may_be_in_git
from fsmap.wording import counted, shell_word

SETTINGS_FILE = Path("fsmap.toml")
_MOST_LINES = 5  # for each kind of change

Root = Annotated[
    str | None, typer.Argument(metavar="ROOT", envvar="FSMAP_ROOT", help="The web root. By default, a guess.")
]
BaseUrl = Annotated[
    str | None,
    typer.Option(
        "--base-url", "-u", metavar="URL", envvar="FSMAP_BASE_URL", help="Where it is served. By default, a guess."
    ),
]


class _FirstBuild(NamedTuple):
    """What a build with no settings file would choose and do."""

    guesses: list[Guess]
    lines: list[str]
    warnings: list[Notice]
    is_ready: bool = False  # whether it would succeed


@with_terminal
def command(*, root: Root = None, base_url: BaseUrl = None, terminal: Terminal) -> None:
    """Write the settings that a build works out into a commented fsmap.toml. It never overwrites one."""
    project = Project.read()
    _check_is_first_run(project)
    settings = _located(project, root, base_url, terminal)
    built = BuiltSite(settings.root)
    given = _given_settings(settings, project, built)
    next_steps = list(lines_to_add(project, settings.root))
    for warning in project.files.warnings.values():
        terminal.warn(warning)

    first_build = _first_build(settings, terminal)
    # Left unset, lastmod can still turn to content, should the mtimes prove untrue.
    guesses = sorted([*given, *(guess for guess in first_build.guesses if guess.value != "mtime")], key=_place_in_file)
    text = text_of(guesses, list(suggest_extensions(built, guesses)))
    if _is_in_servers_docroot(settings, project):
        terminal.say(f"Wrote no {SETTINGS_FILE}, since the server would publish it here. These are the settings:")
        print_guess_table(guesses, terminal)
        terminal.say(f"Run: fsmap build . --base-url {shell_word(settings.base_url)}")
        return
    _create(text)
    terminal.say(f"Wrote {SETTINGS_FILE}:")
    print_guess_table(guesses, terminal)
    for conflict in filter(None, (guess.conflict for guess in guesses)):
        terminal.hint(messages.GUESS_CONFLICT(conflict=conflict))
    if (named := file_in_variable()) and not is_same(named, SETTINGS_FILE):
        terminal.hint(messages.INIT_OTHER_CONFIG(named=named))
    if not os.path.isdir(settings.root):
        terminal.hint(messages.INIT_NOT_BUILT(root=settings.root.as_posix()))
    for line in first_build.lines:
        terminal.say(line)
    for warning in first_build.warnings:
        terminal.warn(warning)
    for purpose, line in next_steps:
        terminal.say(f"{purpose}:")
        terminal.say(f"  {line}")
    if first_build.is_ready:
        terminal.say("Next, run: fsmap build")
    elif generator := project.generator_of(settings.root):
        terminal.say(f"Next, run: {generator.command} && fsmap build")
    else:
        terminal.say("Next, make the site, then run: fsmap build")


def _check_is_first_run(project: Project) -> None:
    if os.path.lexists(SETTINGS_FILE):
        raise UsageError(f"{SETTINGS_FILE} exists, and init never overwrites. Edit it, or delete it to start again.")
    if (table := project.files.table(Path("pyproject.toml"))) and table["tool"]["fsmap"].data is not None:
        raise UsageError(
            f"pyproject.toml has a [tool.fsmap] table, which a new {SETTINGS_FILE} would hide. "
            "Edit that table, or delete it to start again."
        )


def _create(text: str) -> None:
    try:
        file = SETTINGS_FILE.open("xb")
        try:
            with file:
                file.write(text.encode())
        except OSError:
            SETTINGS_FILE.unlink()  # or half a file would block the next try
            raise
    except OSError as error:
        raise FsmapError(f"Cannot write {SETTINGS_FILE} here: {cause(error)}. Fix that, and run again.") from error


def _located(project: Project, root: str | None, base_url: str | None, terminal: Terminal) -> Settings:
    """Return the settings with a root and a base URL. On a terminal, ask for one that cannot be worked out."""
    check_root = partial(_checked_root, project)
    given: dict[str, object] = {"previous_in_ci": False}  # so that init stays off the network
    if root is not None:
        given["root"] = check_root(root)
    if base_url is not None:
        given["base_url"] = _checked_base_url(base_url, "--base-url: ")
    while True:
        try:
            return locate(Settings(**given))
        except NotFoundError as error:
            if error.field == "root":
                fix = "Build the site first, or name its ROOT: fsmap init public"
                given["root"] = _ask(error.problem, fix, "Which folder does the server serve?", check_root, terminal)
            else:
                fix = "Add --base-url with the site's address, like https://example.com"
                question = "What is the site's address, with https://?"
                given["base_url"] = _ask(error.problem, fix, question, _checked_base_url, terminal)


def _checked_root(project: Project, text: str) -> str:
    folder = Path(os.path.expanduser(text))
    if not (text.strip() and (os.path.isdir(folder) or project.generator_of(folder))):
        raise UsageError(f"{text!r} is not a folder. Name the one that holds the site's HTML.")
    if not str(folder).isprintable():
        raise UsageError(f"{folder} has a name that is not plain text. Rename it, or link to it by another name.")
    return folder.as_posix()


def _checked_base_url(text: str, place: str = "") -> str:
    try:
        return checked_base_url(text)
    except SettingError as error:
        raise UsageError(place + error.problem) from None


def _given_settings(settings: Settings, project: Project, built: BuiltSite) -> list[Guess]:
    """Return the root and the base URL as lines for the file, where the user gave them."""
    claims = find_claims(project, built)
    conflict = conflict_with(settings.base_url, claims, built) if settings.is_given("base_url") else ""
    lines = [Guess("root", settings.root.as_posix(), ""), Guess("base-url", settings.base_url, "", conflict)]
    return [line for line in lines if settings.is_given(line.field)]


def _first_build(settings: Settings, terminal: Terminal) -> _FirstBuild:
    def look(preview: Preview) -> _FirstBuild:
        guesses = guesses_for(preview.site)
        if origin := usual_other_origin(preview.site):
            return _FirstBuild(guesses, [], [messages.CANONICAL_OTHER_SITE(origin=origin)])
        return _FirstBuild(guesses, _first_changes(preview), preview.warnings, is_ready=True)

    guesses = list(settings.guesses)
    if reason := why_mtimes_are_untrue(settings, Repository(settings.root)):
        guesses.append(Guess("lastmod", "content", reason))
    if not os.path.isdir(settings.root):
        return _FirstBuild(guesses, [], [])
    try:
        return with_preview(settings, look, terminal.progress)
    except FsmapError as error:
        return _FirstBuild(guesses, [], [messages.INIT_BUILD_FAILS(error=error)])


def _first_changes(preview: Preview) -> list[str]:
    counts: Counter[str] = Counter()
    lines = []
    for each in diff(preview, None):
        counts[each.change.change] += 1
        if counts[each.change.change] <= _MOST_LINES:
            lines.append(f"  {as_text(each)}")
    if more := counts.total() - len(lines):
        lines.append(f"  and {more:,} more, which `fsmap diff` shows")
    changes = f": {change_counts(counts)}" if counts else ", and change none"
    return [f"The first build will list {counted(preview.site.urls, 'URL')}{changes}.", *lines]


def _place_in_file(guess: Guess) -> int:
    return list(Settings.model_fields).index(guess.field)


def _is_in_servers_docroot(settings: Settings, project: Project) -> bool:
    """Return whether the working folder is served as it stands. A repository or a project is deployed from."""
    here = Path()
    if not is_inside(here, settings.root) or may_be_in_git(here):
        return False
    has_hosts_file = bool(project.hosts or project.files.warnings)
    return settings.host in OWN_SERVERS and not (has_hosts_file or project.generators or os.path.exists("package.json"))


def _ask(problem: str, fix: str, question: str, checked: Callable[[str], str], terminal: Terminal) -> str:
    """Asks until the answer will do. With no one to ask, or at the end of input, it fails."""
    if sys.stdin and sys.stdin.isatty() and sys.stderr.isatty():
        terminal.say(problem)
        while True:
            typer.echo(f"{question} ", nl=False, err=True)
            if not (answer := sys.stdin.buffer.readline()):
                typer.echo(err=True)
                break
            try:
                return checked(os.fsdecode(answer).strip())
            except UsageError as error:
                terminal.error(str(error))
    raise UsageError(f"{problem} {fix}")
