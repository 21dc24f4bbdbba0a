"""The entry point, and the one place where a failure becomes a message and an exit code."""

import atexit
import gc
import io
import signal
import sys
import time
import traceback
from importlib import import_module
from typing import Annotated, Any

import typer
from typer.core import TyperGroup

from fsmap.commands.options import CommandWithShortHelp, with_plain_switches
from fsmap.commands.terminal import Terminal
from fsmap.errors import FsmapError, cause
from fsmap.version import __version__
from fsmap.wording import without_logins

COMMANDS = {  # each with the module in this package that has its `command` function
    "build": "build",
    "watch": "watch.command",
    "hook": "hook.command",
    "diff": "diff.command",
    "redirects": "redirects.command",
    "links": "links",
    "list": "list",
    "explain": "explain.command",
    "init": "init.command",
    "validate": "validate.command",
    "notify": "notify",
    "report": "report.command",
}
_SAME_INTERRUPT_SECONDS = 1


def main() -> None:
    # Looking for cycles among what the imports make, and once more at exit, is a fifth of a small build.
    gc.set_threshold(50_000)
    atexit.register(gc.freeze)
    for stream in (sys.stdout, sys.stderr) if sys.platform == "win32" else ():
        if isinstance(stream, io.TextIOWrapper):  # a pipe would get the ANSI code page, which lacks most letters
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    _hear_ctrl_c_once()
    terminal = Terminal()
    try:
        _app(sys.argv[1] if len(sys.argv) > 1 else "")(prog_name="fsmap", windows_expand_args=False)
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


def _hear_ctrl_c_once() -> None:
    """Ignore a Ctrl-C that comes within a second of another.

    Under npm, one Ctrl-C comes from the terminal and again from each parent. A repeat would break the clean-up.
    To ignore every repeat would be plainer, but then nothing could stop a clean-up that hangs on a dead mount.
    """
    ignored_until = 0.0

    def interrupt(*_: object) -> None:
        nonlocal ignored_until
        if time.monotonic() >= ignored_until:
            ignored_until = time.monotonic() + _SAME_INTERRUPT_SECONDS
            raise KeyboardInterrupt

    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:  # a shell's background job ignores it
        signal.signal(signal.SIGINT, interrupt)
        atexit.register(signal.signal, signal.SIGINT, signal.SIG_IGN)  # Python drops its handlers before it ends


class _Commands(TyperGroup):
    def get_params(self, ctx: Any) -> Any:
        return with_plain_switches(super().get_params(ctx))

    def invoke(self, ctx: Any) -> Any:
        """Hide passwords in typer's own errors, which quote any argument that is out of place."""
        try:
            return super().invoke(ctx)
        except typer.TyperException as error:
            error.message = without_logins(error.message)
            raise


def _app(first_argument: str) -> typer.Typer:
    app = typer.Typer(
        cls=_Commands,
        no_args_is_help=True,
        pretty_exceptions_enable=False,
        context_settings={"help_option_names": ["--help", "-h"]},
    )
    app.callback()(_overview)
    # Loading and describing a command takes time, so the others are left out once one is named.
    is_one_enough = first_argument in (*COMMANDS, "--version")
    for name in COMMANDS.keys() & {first_argument} if is_one_enough else COMMANDS:
        app.command(name, cls=CommandWithShortHelp)(import_module(f"fsmap.commands.{COMMANDS[name]}").command)
    return app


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
