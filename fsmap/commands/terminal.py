"""Prints data to stdout, and messages to stderr.

Control characters are printed as escapes, so that a file's name or a page's text cannot give orders to the terminal.
"""

import json
import os
import sys
import time
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from itertools import islice

import typer

from fsmap.messages import Notice
from fsmap.system.progress import Progress
from fsmap.wording import EXAMPLES, printable

_CLOSED_PIPE = 141  # what a shell reports for a program that SIGPIPE ended
_LINES_AT_ONCE = 1000
_BAR_AFTER_SECONDS = 0.3


@dataclass(frozen=True)
class Terminal:
    """An object through which a command prints everything, so that `--quiet`, `--verbose` and `--mute` apply."""

    quiet: bool = False
    verbose: bool = False
    mute: Collection[str] = ()  # the names of the warnings and hints to leave out

    def data(self, *lines: str) -> None:
        """Print lines to stdout. If the reader has closed the pipe, as `head` does, exit without a message."""
        text = "".join(f"{printable(line)}\n" for line in lines)
        try:
            sys.stdout.flush()
            sys.stdout.buffer.write(text.encode(sys.stdout.encoding, "backslashreplace"))
            sys.stdout.flush()
        except BrokenPipeError:
            # Python flushes stdout as it exits, and would report the broken pipe then.
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
            raise typer.Exit(_CLOSED_PIPE) from None

    def resumable_data(self) -> Callable[[Iterable[str]], None]:
        """Return a function that prints many lines to stdout.

        A command starts again if it finds that the cache is damaged. So on a second call, the function skips as many
        lines as it has already printed.
        """
        printed = 0

        def print_new(lines: Iterable[str]) -> None:
            nonlocal printed
            rest = islice(lines, printed, None)
            while True:
                chunk = list(islice(rest, _LINES_AT_ONCE))
                if not chunk:
                    return
                self.data(*chunk)
                printed += len(chunk)

        return print_new

    def json(self, *values: object) -> None:
        """Print each value to stdout as one line of JSON."""
        self.data(*map(json.dumps, values))

    def say(self, text: str) -> None:
        """Print a message, unless `--quiet` is given."""
        if not self.quiet:
            _print_message("", text)

    def hint(self, notice: Notice) -> None:
        if not self.quiet:
            self._print_notice("hint", notice, "cyan")

    def warn(self, notice: Notice) -> None:
        self._print_notice("warning", notice, "yellow")

    def error(self, text: str) -> None:
        _print_message("error: ", text, "red")

    def _print_notice(self, kind: str, notice: Notice, colour: str) -> None:
        """Print a warning or hint with its name. With `--verbose`, a long list of files gets a line for each."""
        if notice.message.name in self.mute:
            return
        label = f"{kind}[{notice.message.name}]: "
        if not self.verbose or len(notice.places) <= EXAMPLES:
            _print_message(label, notice, colour)
            return
        _print_message(label, f"{notice.topic}:", colour)
        for place in notice.places:
            _print_message("  ", place)
        unnamed = notice.total - len(notice.places)
        if unnamed:
            _print_message("  ", f"and {unnamed:,} more")

    @contextmanager
    def progress(self, label: str) -> Iterator[Progress]:
        """Yield a function that reports progress. A bar appears only on a terminal, and only if the work is slow."""
        show_from = time.monotonic() + _BAR_AFTER_SECONDS
        bar: Progress | None = None

        def is_time_to_show() -> bool:
            return not self.quiet and time.monotonic() > show_from and sys.stderr.isatty()

        def advance(done: int, total: int | None) -> None:
            nonlocal bar
            if bar is None and is_time_to_show():
                bar = stack.enter_context(_bar(label))
            if bar:
                bar(done, total)

        with ExitStack() as stack:
            yield advance


@contextmanager
def _bar(label: str) -> Iterator[Progress]:
    from rich import console, progress  # These are slow to import, and most runs show no bar.

    columns = (label, progress.BarColumn(), "{task.completed:,}", progress.TimeElapsedColumn())
    with progress.Progress(*columns, console=console.Console(stderr=True), transient=True) as bar:
        task = bar.add_task(label, total=None)
        yield lambda done, total: bar.update(task, completed=done, total=total)


def _print_message(label: str, text: str, colour: str | None = None) -> None:
    if colour and not os.environ.get("NO_COLOR"):
        label = typer.style(label, fg=colour, bold=True)
    typer.echo(label + printable(text), err=True)
