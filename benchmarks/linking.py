"""`links`, beside lychee if that is installed."""

import shutil
from collections.abc import Iterator

from benchmarks.bench import Bench, Row, duration, memory, slower
from benchmarks.moving import cpu_cost

PAGES = 10_000


def checking_links(bench: Bench) -> Iterator[Row]:
    """Both exit with an error for a dead link, which real sites have."""
    root = bench.site or bench.sites.usual(PAGES)
    bench.clear()
    first, again = (cpu_cost(bench.fsmap("links", root), bench, exit_codes=(0, 1)) for _ in range(2))
    rows = [("`links` with no cache, in CPU time", first, 0.5), ("The same again", again, 0.1)]
    lychee = shutil.which("lychee") if bench.has_peers else None
    if lychee:
        flags = ("--offline", "--include-fragments", "--no-progress", "--quiet", "--root-dir")
        peer = cpu_cost([lychee, *flags, root.absolute(), f"{root}/**/*.html"], bench, exit_codes=(0, 2))
        yield from (slower(work, cost.seconds, "lychee", peer.seconds, target) for work, cost, target in rows)
    else:
        yield from (Row(work, duration(cost.seconds)) for work, cost, _ in rows)
    yield memory("Its largest process", first.megabytes)
