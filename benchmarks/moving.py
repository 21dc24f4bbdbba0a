"""Measures `redirects` when a whole site moves."""

import os
import shutil
from collections.abc import Iterator

from benchmarks.bench import Bench, Cost, Row, cost_of, memory, slower
from benchmarks.pages import usual_path

PAGES = 100_000
RULES = 10_000


def every_page_moved(bench: Bench) -> Iterator[Row]:
    """Move every page. A tenth of them have a redirect rule already, and each of the rest must get one."""
    pages = bench.sites.size(PAGES)
    rules = pages * RULES // PAGES
    first = f"`redirects --suggest`: {pages:,} pages moved, under {rules:,} rules, in CPU time"
    for lastmod, work in (("mtime", first), ("content", "The same with `content` dates")):
        build, ours = _costs(bench, lastmod, pages, rules)
        yield slower(work, ours.cpu_seconds, "a first build", build.cpu_seconds, 3)
        yield memory("Its largest process", ours.megabytes)


def _costs(bench: Bench, lastmod: str, pages: int, rules: int) -> tuple[Cost, Cost]:
    """Return the cost of a first build of the moved site, and that of `redirects`. Neither has a cache."""
    bench.clear()
    root = bench.scratch / "site"
    flags = ("--host", "netlify", "--file-urls", "keep", "--lastmod", lastmod, "--no-cache")
    shutil.copytree(bench.sites.small(PAGES), root / "old", copy_function=os.link)
    cost_of(bench.fsmap("build", root, *flags))

    (root / "old").rename(root / "new")
    moves = (f"/old/{usual_path(number)} /new/{usual_path(number)} 301\n" for number in range(rules))
    (root / "_redirects").write_text("".join(moves), encoding="utf-8")

    elsewhere = ("--out", str(bench.scratch / "first"), "--state-dir", str(bench.scratch / "first-state"))
    build = cost_of(bench.fsmap("build", root, *flags, *elsewhere))
    ours = cost_of(bench.fsmap("redirects", root, *flags, "--suggest"), exit_codes=(1,), output=bench.printed)
    targets = {rule.split()[1] for rule in bench.printed.read_bytes().splitlines()}
    assert len(targets) == pages - rules, "A page got no rule."
    return build, ours
