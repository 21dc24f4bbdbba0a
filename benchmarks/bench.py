"""Runs programs against the clock, and words the result."""

import os
import shutil
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from benchmarks.pages import BASE
from benchmarks.sites import Sites

PROGRAMS = Path(__file__).parent / "programs"

Command = Sequence[str | Path]


class Row(NamedTuple):
    work: str
    figure: str
    beside: str = ""
    ratio: str = ""
    target: str = ""


class Cost(NamedTuple):
    seconds: float
    megabytes: float  # at the peak, in the largest process


@dataclass(frozen=True)
class Bench:
    work: Path
    shrink: int
    has_peers: bool
    site: Path | None  # a real one, to rebuild in place of the lifelike one

    @property
    def sites(self) -> Sites:
        return Sites(self.work / f"sites-{self.shrink}", self.shrink)

    @property
    def scratch(self) -> Path:
        return self.work / "scratch"

    @property
    def out(self) -> Path:
        return self.scratch / "out"

    def clear(self) -> None:
        """No output, cache or saved copy is left, and no writes are pending from earlier work."""
        shutil.rmtree(self.scratch, ignore_errors=True)
        self.out.mkdir(parents=True)
        os.sync()

    def fsmap(self, command: str, root: Path, *flags: str) -> Command:
        places = ["--out", self.out, "--cache-dir", self.scratch / "cache", "--state-dir", self.scratch / "state"]
        return [Path(sys.executable).with_name("fsmap"), command, root, "--base-url", BASE, "--quiet", *places, *flags]  # type: ignore[list-item]

    def start_up(self, *flags: str) -> float:
        """The seconds that a build with these flags takes when it has next to nothing to do."""
        self.clear()
        return race(self.fsmap("build", self.sites.usual(10), *flags), rounds=max(9 // self.shrink, 1))[0].seconds


def cat(root: Path) -> Command:
    return ["sh", "-c", 'find "$0" -type f -name "*.html" -print0 | xargs -0 cat', root]


def find(root: Path) -> Command:
    return ["find", root, "-type", "f", "-printf", "%p %T@\\n"]


def cost_of(command: Command, env: dict[str, str] | None = None) -> Cost:
    started = time.perf_counter()
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL, env=os.environ | (env or {}))
    megabytes = wait_for(process)
    return Cost(time.perf_counter() - started, megabytes)


def wait_for(process: "subprocess.Popen[bytes]") -> float:
    """The peak memory of the process, or of its largest child."""
    _, status, usage = os.wait4(process.pid, 0)
    if code := os.waitstatus_to_exitcode(status):
        raise subprocess.CalledProcessError(code, process.args)
    return usage.ru_maxrss / 1024


def race(*commands: Command, rounds: int = 3, before: Callable[[], None] = lambda: None) -> list[Cost]:
    """The median time of each. They take turns, so that a slow spell of the machine falls on all."""
    costs: list[list[Cost]] = [[] for _ in commands]
    for _ in range(rounds):
        for command, own in zip(commands, costs, strict=True):
            before()
            own.append(cost_of(command))
    return [Cost(statistics.median(c.seconds for c in own), max(c.megabytes for c in own)) for own in costs]


def duration(seconds: float) -> str:
    if seconds < 0.001:
        return f"{seconds * 1e6:.1f} µs"
    return f"{seconds * 1000:.0f} ms" if seconds < 1 else f"{seconds:.1f} s"


def slower(work: str, seconds: float, floor: str, floor_seconds: float, at_most: float) -> Row:
    ratio = seconds / floor_seconds
    target = goal(f"at most {at_most}x", ratio <= at_most)
    return Row(work, duration(seconds), f"{floor}: {duration(floor_seconds)}", f"{ratio:.2f}x", target)


def faster(seconds: float, peer: str, peer_seconds: float, at_least: float) -> Row:
    ratio = peer_seconds / seconds
    target = goal(f"at least {at_least}x", ratio >= at_least)
    return Row("", "", f"{peer}: {duration(peer_seconds)}", f"{ratio:.1f}x faster", target)


def memory(work: str, megabytes: float) -> Row:
    return Row(work, f"{megabytes:.0f} MB", target=goal("under 300 MB", megabytes < 300))


def goal(target: str, is_met: bool) -> str:
    return target if is_met else f"{target}: **missed**"
