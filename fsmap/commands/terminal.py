"""Data goes to stdout, and everything else to stderr. Users' text is shown, never obeyed."""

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
    quiet: bool = False
    verbose: bool = False
    mute: Collection[str] = ()  # the names of the warnings and hints to leave out

    def data(self, *lines: str) -> None:
        text = "".join(f"{printable(line)}\n" for line in lines)
        try:
            sys.stdout.flush()
            sys.stdout.buffer.write(text.encode(sys.stdout.encoding, "backslashreplace"))
            sys.stdout.flush()
        except BrokenPipeError:
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # or Python's last flush would complain
            raise typer.Exit(_CLOSED_PIPE) from None

    def resumable_data(self) -> Callable[[Iterable[str]], None]:
        """A function that prints many lines. Called again, after a damaged cache, it skips those already printed."""
        printed = 0

        def print_new(lines: Iterable[str]) -> None:
            nonlocal printed
            rest = islice(lines, printed, None)
            while some := list(islice(rest, _LINES_AT_ONCE)):
                self.data(*some)
                printed += len(some)

        return print_new

    def json(self, *values: object) -> None:
        self.data(*map(json.dumps, values))

    def say(self, text: str) -> None:
        if not self.quiet:
            _tell("", text)

    def detail(self, text: str) -> None:
        if self.verbose:
            self.say(text)

    def hint(self, text: Notice) -> None:
        if not self.quiet:
            self._notice("hint", text, "cyan")

    def warn(self, text: Notice) -> None:
        self._notice("warning", text, "yellow")

    def error(self, text: str) -> None:
        _tell("error: ", text, "red")

    def _notice(self, kind: str, notice: Notice, colour: str) -> None:
        """Print a warning or hint under its name. With `--verbose`, each of its places gets a line."""
        if notice.message.name in self.mute:
            return
        label = f"{kind}[{notice.message.name}]: "
        if not (self.verbose and len(notice.places) > EXAMPLES):
            _tell(label, notice, colour)
            return
        _tell(label, f"{notice.topic}:", colour)
        more = [f"and {left:,} more"] if (left := notice.total - len(notice.places)) else []
        for place in (*notice.places, *more):
            _tell("  ", place)

    @contextmanager
    def progress(self, label: str) -> Iterator[Progress]:
        """A bar that appears only on a terminal, and only once the work has proved slow."""
        show_from = time.monotonic() + _BAR_AFTER_SECONDS
        bar: Progress | None = None

        def advance(done: int, total: int | None) -> None:
            nonlocal bar
            if not bar and not self.quiet and time.monotonic() > show_from and sys.stderr.isatty():
                bar = stack.enter_context(_bar(label))
            if bar:
                bar(done, total)

        with ExitStack() as stack:
            yield advance


@contextmanager
def _bar(label: str) -> Iterator[Progress]:
    from rich import console, progress

    columns = (label, progress.BarColumn(), "{task.completed:,}", progress.TimeElapsedColumn())
    with progress.Progress(*columns, console=console.Console(stderr=True), transient=True) as bar:
        task = bar.add_task(label, total=None)
        yield lambda done, total: bar.update(task, completed=done, total=total)


def _tell(label: str, text: str, colour: str | None = None) -> None:
    if colour and not os.environ.get("NO_COLOR"):
        label = typer.style(label, fg=colour, bold=True)
    typer.echo(label + printable(text), err=True)
