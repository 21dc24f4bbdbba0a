"""Times programs, and writes each result as a row of a table."""

import os
import resource
import shutil
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from benchmarks.pages import BASE
from benchmarks.sites import Sites

PROGRAMS = Path(__file__).parent / "programs"
FSMAP = Path(sys.executable).with_name("fsmap")
CAT = r"`find \| xargs cat`"

Command = Sequence[str | Path]


class Row(NamedTuple):
    """A row of the printed table."""

    work: str
    figure: str
    beside: str = ""
    ratio: str = ""
    target: str = ""


class Cost(NamedTuple):
    """What one run of a program took."""

    seconds: float
    cpu_seconds: float  # This includes its workers.
    megabytes: float  # This is the peak memory of its largest process.


@dataclass(frozen=True)
class Bench:
    """The folders and options of one run of the benchmarks."""

    work: Path
    shrink: int
    has_peers: bool
    site: Path | None  # A real site, which is used in place of the lifelike one.

    @property
    def sites(self) -> Sites:
        return Sites(self.work / f"sites-{self.shrink}", self.shrink)

    @property
    def scratch(self) -> Path:
        return self.work / "scratch"

    @property
    def out(self) -> Path:
        return self.scratch / "out"

    @property
    def printed(self) -> Path:
        return self.work / "printed"

    def realistic_site(self) -> Path:
        """Return a copy of the real site if one was given, and otherwise a site of lifelike pages."""
        if self.site:
            return self.sites.copy_of(self.site)
        return self.sites.lifelike(30_000)

    def clear(self) -> None:
        """Delete the output, the cache and the state, and wait for earlier writes to reach the disk."""
        shutil.rmtree(self.scratch, ignore_errors=True)
        self.out.mkdir(parents=True)
        os.sync()

    def fsmap(self, command: str, root: Path, *flags: str) -> Command:
        """Return the command line that runs fsmap on a site, and writes only into the scratch folder."""
        places: Command = [
            "--out",
            self.out,
            "--cache-dir",
            self.scratch / "cache",
            "--state-dir",
            self.scratch / "state",
        ]
        return [FSMAP, command, root, "--base-url", BASE, "--quiet", *places, *flags]

    def start_up(self, *flags: str) -> float:
        """Return the seconds that a build with these flags takes when it has almost nothing to do."""
        self.clear()
        [cost] = race(self.fsmap("build", self.sites.small(10), *flags), rounds=self.rounds(9))
        return cost.seconds

    def rounds(self, usual: int) -> int:
        """Return how often to repeat a measurement. A run on shrunken sites repeats less."""
        return max(usual // self.shrink, 1)


def cat(root: Path) -> Command:
    """Return a command that reads every page. No tool that reads the pages can be faster."""
    return ["sh", "-c", 'find "$0" -type f -name "*.html" -print0 | xargs -0 cat', root]


def find(root: Path) -> Command:
    """Return a command that lists every file with its mtime. No tool that dates files can be faster."""
    return ["find", root, "-type", "f", "-printf", "%p %T@\\n"]


def cost_of(command: Command, exit_codes: tuple[int, ...] = (0,), output: Path | None = None) -> Cost:
    """Run a program, and return what it took. What it prints is saved in `output`, if that is given."""
    with ExitStack() as stack:
        stdout = stack.enter_context(output.open("wb")) if output else subprocess.DEVNULL
        started = time.perf_counter()
        process = subprocess.Popen(command, stdout=stdout)
        usage = wait_for(process, exit_codes)
        seconds = time.perf_counter() - started
    return Cost(seconds, usage.ru_utime + usage.ru_stime, peak_megabytes(usage))


def wait_for(process: "subprocess.Popen[bytes]", exit_codes: tuple[int, ...] = (0,)) -> resource.struct_rusage:
    """Wait for a process to end, and return the resources that it and its children used."""
    _, status, usage = os.wait4(process.pid, 0)
    exit_code = os.waitstatus_to_exitcode(status)
    if exit_code not in exit_codes:
        raise subprocess.CalledProcessError(exit_code, process.args)
    return usage


def peak_megabytes(usage: resource.struct_rusage) -> float:
    return usage.ru_maxrss / 1024


def race(
    *commands: Command, rounds: int = 3, before: Callable[[], None] = lambda: None, exit_codes: tuple[int, ...] = (0,)
) -> list[Cost]:
    """Return the median cost of each command. They take turns, so that a slow spell of the machine affects them all."""
    runs: list[list[Cost]] = [[] for _ in commands]
    for _ in range(rounds):
        for command, costs in zip(commands, runs, strict=True):
            before()
            costs.append(cost_of(command, exit_codes))
    return [median_cost(costs) for costs in runs]


def median_cost(costs: list[Cost]) -> Cost:
    """Return the median times of several runs, with the highest peak of memory."""
    return Cost(
        seconds=statistics.median(cost.seconds for cost in costs),
        cpu_seconds=statistics.median(cost.cpu_seconds for cost in costs),
        megabytes=max(cost.megabytes for cost in costs),
    )


def duration(seconds: float) -> str:
    if seconds < 0.001:
        return f"{seconds * 1e6:.1f} µs"
    return f"{seconds * 1000:.0f} ms" if seconds < 1 else f"{seconds:.1f} s"


def slower(work: str, seconds: float, floor: str, floor_seconds: float, at_most: float) -> Row:
    """Return a row that compares fsmap's time with a baseline, of which it should be at most a multiple."""
    ratio = seconds / floor_seconds
    target = goal(f"at most {at_most}x", ratio <= at_most)
    return Row(work, duration(seconds), f"{floor}: {duration(floor_seconds)}", f"{ratio:.2f}x", target)


def faster(seconds: float, peer: str, peer_seconds: float, at_least: float) -> Row:
    """Return a row that compares fsmap's time with that of another sitemap tool."""
    ratio = peer_seconds / seconds
    target = goal(f"at least {at_least}x", ratio >= at_least)
    return Row("", "", f"{peer}: {duration(peer_seconds)}", f"{ratio:.1f}x faster", target)


def memory(work: str, megabytes: float) -> Row:
    return Row(work, f"{megabytes:.0f} MB", target=goal("under 300 MB", megabytes < 300))


def goal(target: str, is_met: bool) -> str:
    return target if is_met else f"{target}: **missed**"
