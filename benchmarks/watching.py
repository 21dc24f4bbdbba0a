"""How soon a watch publishes an edit, and what it costs while nothing happens."""

import json
import os
import statistics
import subprocess
import time
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from benchmarks.bench import Bench, Row, duration, goal, slower, wait_for
from benchmarks.sites import MILLION

EDITS = 100
IDLE_SECONDS = 20


class Watched(NamedTuple):
    delay: float  # within which 95% of the edits reached the index
    idle_share: float  # of one core
    megabytes: float


def edit_to_index(bench: Bench) -> Iterator[Row]:
    small, large = watch(bench, 1000), watch(bench, MILLION)
    work = f"`watch`, {bench.sites.size(MILLION):,} files: 95% of edits reach the index in"
    yield Row(work, duration(large.delay), target=goal("300 ms", large.delay <= 0.3))
    yield slower("", large.delay, f"{bench.sites.size(1000):,} files", small.delay, 1.5)
    yield Row("Its CPU when idle", f"{large.idle_share:.1%}", target=goal("under 3%", large.idle_share < 0.03))


def many_parts(bench: Bench) -> Iterator[Row]:
    """The CPU time to rewrite every part, which is no more than a first build has to do."""
    root, flags = bench.sites.usual(1500), ("--urls-per-part", "1")
    pages = list(root.rglob("*.html"))
    bench.clear()
    _, status, build = os.wait4(subprocess.Popen(bench.fsmap("build", root, *flags)).pid, 0)
    assert status == 0
    process = subprocess.Popen(bench.fsmap("watch", root, "--json", *flags), stdout=subprocess.PIPE)
    assert process.stdout
    try:
        process.stdout.readline()
        before, unseen = _cpu_seconds(process.pid), len(pages)
        for page in pages:
            os.utime(page, (mtime := page.stat().st_mtime + 1, mtime))
        while unseen > 0:
            unseen -= json.loads(process.stdout.readline())["changes"]["changed"]
        time.sleep(2 / bench.shrink)  # for the events of its own writes
        seconds = _cpu_seconds(process.pid) - before
    finally:
        process.terminate()
        process.wait()
    work = f"`watch`: CPU to rewrite {len(pages):,} parts"
    yield slower(work, seconds, "`build`", build.ru_utime + build.ru_stime, 2)


def watch(bench: Bench, pages: int, *flags: str) -> Watched:
    root = bench.sites.usual(pages)
    bench.clear()
    process = subprocess.Popen(bench.fsmap("watch", root, "--json", *flags), stdout=subprocess.PIPE)
    assert process.stdout
    try:
        process.stdout.readline()
        os.sync()
        delays = []
        for page in bench.sites.some_pages(root, pages, max(EDITS // bench.shrink, 2)):
            mtime = page.stat().st_mtime + 1
            started = time.perf_counter()
            os.utime(page, (mtime, mtime))
            assert b"sitemap.xml" in process.stdout.readline()
            delays.append(time.perf_counter() - started)
        before = _cpu_seconds(process.pid)
        time.sleep(idle := IDLE_SECONDS / bench.shrink)
        idle_share = (_cpu_seconds(process.pid) - before) / idle
    finally:
        process.terminate()
    return Watched(statistics.quantiles(delays, n=20, method="inclusive")[-1], idle_share, wait_for(process))


def _cpu_seconds(pid: int) -> float:
    user, system = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[11:13]
    return (int(user) + int(system)) / os.sysconf("SC_CLK_TCK")
