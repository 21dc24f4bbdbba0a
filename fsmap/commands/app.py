"""Starts the command line. This is the one place where a failure becomes a message and an exit code."""

import atexit
import gc
import io
import signal
import sys
import time
import traceback
from importlib import import_module
from typing import Annotated, Any, NamedTuple

import typer
from typer.core import TyperGroup

from fsmap.commands.short_help import CommandWithShortHelp, with_plain_switches
from fsmap.commands.terminal import Terminal
from fsmap.errors import FsmapError, cause
from fsmap.version import __version__
from fsmap.wording import without_logins


class Command(NamedTuple):
    """A command's line in `fsmap --help`, and the module in this package that has its `command` function."""

    module: str
    summary: str


COMMANDS = {
    "build": Command("build", "Write or update the sitemap."),
    "watch": Command("watch.command", "Keep the sitemap up to date while files change."),
    "hook": Command("hook.command", "Update the sitemap for a git commit."),
    "diff": Command("diff.command", "Show what a build would change."),
    "redirects": Command("redirects.command", "Find broken addresses, and fix them with redirects."),
    "links": Command("links", "Find dead links within the site."),
    "list": Command("list", "Print the URLs that the sitemap would list."),
    "explain": Command("explain.command", "Say whether a file or URL is listed, and why."),
    "init": Command("init.command", "Write this site's settings to fsmap.toml."),
    "validate": Command("validate.command", "Check any sitemap for errors."),
    "notify": Command("notify", "Tell search engines what changed."),
    "report": Command("report.command", "Write an HTML report on the site and its sitemap."),
}
_SAME_INTERRUPT_SECONDS = 1


def main() -> None:
    """Run the command that the arguments name."""
    # Garbage collection during the imports, and once more at exit, would take a fifth of a small build.
    gc.set_threshold(50_000)
    atexit.register(gc.freeze)
    if sys.platform == "win32":
        _print_in_utf8()
    _ignore_repeated_ctrl_c()
    terminal = Terminal()
    try:
        _app()(prog_name="fsmap", windows_expand_args=False)
    except FsmapError as error:
        terminal.error(str(error))
        sys.exit(error.exit_code)
    except OSError as error:
        terminal.error(f"{error.filename or 'The system refused'}: {cause(error)}. Fix that, and run again.")
        sys.exit(FsmapError.exit_code)
    except KeyboardInterrupt:
        sys.exit(130)
    except Exception:
        sys.stderr.write(without_logins(traceback.format_exc()))
        terminal.error("That is a bug in fsmap. Please report it, with the lines above.")
        sys.exit(FsmapError.exit_code)


def _print_in_utf8() -> None:
    """Print in UTF-8. On Windows a pipe would otherwise get the ANSI code page, which lacks most letters."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")


def _ignore_repeated_ctrl_c() -> None:
    """Ignore a Ctrl-C that comes within a second of the last one that was handled.

    Under npm, one key press sends SIGINT from the terminal and again from each parent process, and a repeat would
    interrupt the clean-up. A later Ctrl-C still works, so that the user can stop a clean-up that hangs on a dead mount.
    """
    ignored_until = 0.0

    def interrupt(*_: object) -> None:
        nonlocal ignored_until
        if time.monotonic() >= ignored_until:
            ignored_until = time.monotonic() + _SAME_INTERRUPT_SECONDS
            raise KeyboardInterrupt

    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:  # A shell's background job ignores Ctrl-C.
        signal.signal(signal.SIGINT, interrupt)
        atexit.register(signal.signal, signal.SIGINT, signal.SIG_IGN)  # Python drops its handlers before it ends.


class _Commands(TyperGroup):
    """The group of fsmap's commands. Importing a command takes time, so only the one that is run is imported."""

    def resolve_command(self, ctx: Any, args: list[str]) -> Any:
        name, placeholder, arguments = super().resolve_command(ctx, args)
        if name is None:  # The shell asks to complete a name that is no command's.
            return name, placeholder, arguments
        return name, _load(name), arguments

    def get_params(self, ctx: Any) -> Any:
        return with_plain_switches(super().get_params(ctx))

    def invoke(self, ctx: Any) -> Any:
        """Hide passwords in typer's own errors, which quote any argument that is out of place."""
        try:
            return super().invoke(ctx)
        except typer.TyperException as error:
            error.message = without_logins(error.message)
            raise


def _app() -> typer.Typer:
    app = typer.Typer(
        cls=_Commands,
        no_args_is_help=True,
        pretty_exceptions_enable=False,
        context_settings={"help_option_names": ["--help", "-h"]},
    )
    app.callback()(_overview)
    for name, command in COMMANDS.items():
        app.command(name, help=command.summary)(_placeholder)
    return app


def _placeholder() -> None:
    """Do nothing. This is the callback of each command that is listed in the help without being imported."""


def _load(name: str) -> Any:
    """Import the command with this name, and return it as typer runs it."""
    module = import_module(f"fsmap.commands.{COMMANDS[name].module}")
    app = typer.Typer(add_completion=False)
    app.command(name, cls=CommandWithShortHelp)(module.command)
    return typer.main.get_command(app)


def _print_version(wanted: bool) -> None:
    if wanted:
        Terminal().data(f"fsmap {__version__}")
        raise typer.Exit


def _overview(
    version: Annotated[
        bool, typer.Option("--version", help="Print the version.", callback=_print_version, is_eager=True)
    ] = False,
) -> None:
    """Turn a folder of static files into a sitemap, and keep it true.

    In a site's project, run `fsmap build`. For any other folder: fsmap build public --base-url https://example.com
    """
