"""Measures how soon a watch publishes an edit, and what it costs while nothing happens."""

import json
import os
import statistics
import subprocess
import time
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from benchmarks.bench import Bench, Row, cost_of, duration, goal, peak_megabytes, slower, wait_for
from benchmarks.sites import MILLION, touch

EDITS = 100
IDLE_SECONDS = 20


class Watched(NamedTuple):
    delay: float  # 95% of the edits reached the index within these seconds.
    idle_share: float  # This is the share of one core that it used while idle.
    megabytes: float


def edit_to_index(bench: Bench) -> Iterator[Row]:
    small = watch(bench, 1000)
    large = watch(bench, MILLION)
    work = f"`watch`, {bench.sites.size(MILLION):,} files: 95% of edits reach the index in"
    yield Row(work, duration(large.delay), target=goal("300 ms", large.delay <= 0.3))
    yield slower("", large.delay, f"{bench.sites.size(1000):,} files", small.delay, 1.5)
    yield Row("Its CPU when idle", f"{large.idle_share:.1%}", target=goal("under 3%", large.idle_share < 0.03))


def many_parts(bench: Bench) -> Iterator[Row]:
    """Compare the CPU time that a watch takes to rewrite every part with that of a first build."""
    root = bench.sites.usual(1500)
    flags = ("--urls-per-part", "1")
    pages = list(root.rglob("*.html"))
    bench.clear()
    build = cost_of(bench.fsmap("build", root, *flags))
    process = subprocess.Popen(bench.fsmap("watch", root, "--json", *flags), stdout=subprocess.PIPE)
    assert process.stdout
    try:
        process.stdout.readline()
        before = _cpu_seconds(process.pid)
        unseen = len(pages)
        for page in pages:
            touch(page)
        while unseen > 0:
            unseen -= json.loads(process.stdout.readline())["changes"]["changed"]
        time.sleep(2 / bench.shrink)  # The watch also has to handle the events of its own writes.
        seconds = _cpu_seconds(process.pid) - before
    finally:
        process.terminate()
        process.wait()
    work = f"`watch`: CPU to rewrite {len(pages):,} parts"
    yield slower(work, seconds, "`build`", build.cpu_seconds, 2)


def watch(bench: Bench, pages: int, *flags: str) -> Watched:
    """Watch a site, touch some of its pages one at a time, and then leave it idle."""
    root = bench.sites.usual(pages)
    bench.clear()
    process = subprocess.Popen(bench.fsmap("watch", root, "--json", *flags), stdout=subprocess.PIPE)
    assert process.stdout
    try:
        process.stdout.readline()
        os.sync()
        delays = []
        for page in bench.sites.some_pages(root, pages, max(EDITS // bench.shrink, 2)):
            started = time.perf_counter()
            touch(page)
            assert b"sitemap.xml" in process.stdout.readline()
            delays.append(time.perf_counter() - started)
        before = _cpu_seconds(process.pid)
        idle = IDLE_SECONDS / bench.shrink
        time.sleep(idle)
        idle_share = (_cpu_seconds(process.pid) - before) / idle
    finally:
        process.terminate()
    delay = statistics.quantiles(delays, n=20, method="inclusive")[-1]
    return Watched(delay, idle_share, peak_megabytes(wait_for(process)))


def _cpu_seconds(pid: int) -> float:
    user, system = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[11:13]
    return (int(user) + int(system)) / os.sysconf("SC_CLK_TCK")
