"""Measures `links`, beside the link checker lychee if that is installed."""

import shutil
from collections.abc import Iterator
from pathlib import Path

from benchmarks.bench import Bench, Cost, Row, cost_of, duration, memory, slower


def checking_links(bench: Bench) -> Iterator[Row]:
    """Check a site's links twice. Both tools exit with an error for a dead link, which real sites have."""
    root = bench.site or bench.sites.small(10_000)
    bench.clear()
    first = cost_of(bench.fsmap("links", root), exit_codes=(0, 1))
    again = cost_of(bench.fsmap("links", root), exit_codes=(0, 1))
    lychee = _lychee(bench, root)
    for work, cost, target in [("`links` with no cache, in CPU time", first, 0.5), ("The same again", again, 0.1)]:
        if lychee:
            yield slower(work, cost.cpu_seconds, "lychee", lychee.cpu_seconds, target)
        else:
            yield Row(work, duration(cost.cpu_seconds))
    yield memory("Its largest process", first.megabytes)


def _lychee(bench: Bench, root: Path) -> Cost | None:
    program = shutil.which("lychee")
    if not program or not bench.has_peers:
        return None
    flags = ("--offline", "--include-fragments", "--no-progress", "--quiet")
    return cost_of([program, *flags, "--root-dir", root.absolute(), f"{root}/**/*.html"], exit_codes=(0, 2))
