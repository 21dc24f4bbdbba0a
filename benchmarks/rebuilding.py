"""Measures `content` dates after a generator has rewritten every page, which is how most sites are built."""

import json
import os
import subprocess
import time
from collections.abc import Iterable, Iterator
from functools import partial
from pathlib import Path

from benchmarks.bench import CAT, Bench, Row, cat, cost_of, duration, memory, peak_megabytes, race, slower, wait_for

PAGES = 30_000
CONTENT = ("--lastmod", "content")
EXTENSIONS = ("--images", "--alternates", "--videos")


def rebuilt(bench: Bench) -> Iterator[Row]:
    root = bench.realistic_site()
    pages = _pages_in(root)
    start_up = bench.start_up(*CONTENT)
    touch = partial(_touch, pages)
    cached = bench.fsmap("build", root, *CONTENT)
    cost_of(cached)
    floor, ours, fresh = race(cat(root), cached, [*cached, "--no-cache"], before=touch)
    work = f"Rebuilt: {len(pages):,} pages with new mtimes and the same bytes"
    yield slower(work, ours.seconds - start_up, CAT, floor.seconds, 2.5)
    yield slower("The same with no cache", fresh.seconds - start_up, CAT, floor.seconds, 8)

    extended = [*cached, "--no-cache", *EXTENSIONS, "--out", bench.scratch / "extended"]
    cost_of(extended)
    plain, full = race([*cached, "--no-cache"], extended, before=touch)
    work = "That with `--images`, `--alternates` and `--videos`"
    yield slower(work, full.seconds - start_up, "without", plain.seconds - start_up, 1.15)
    yield memory("The largest process in those", max(cost.megabytes for cost in (ours, fresh, full)))


def rebuilt_under_watch(bench: Bench) -> Iterator[Row]:
    """Measure how soon a watch publishes one edit that comes at the end of a whole rebuild."""
    root = bench.sites.lifelike(PAGES)
    pages = _pages_in(root)
    original = pages[-1].read_bytes()
    bench.clear()
    process = subprocess.Popen(bench.fsmap("watch", root, "--json", *CONTENT), stdout=subprocess.PIPE)
    assert process.stdout
    try:
        process.stdout.readline()
        for page in pages[:-1]:
            page.write_bytes(page.read_bytes())
        edited = bench.scratch / "edited"
        edited.write_bytes(original.replace(b"<p>", b"<p>News. ", 1))
        edited.replace(pages[-1])
        ended = time.perf_counter()
        _wait_for_the_edit(process.stdout, len(pages))
        delay = time.perf_counter() - ended
    finally:
        process.terminate()
        megabytes = peak_megabytes(wait_for(process))
        pages[-1].write_bytes(original)
    yield Row(f"`watch`: from the end of a rebuild of {len(pages):,} pages to the new index", duration(delay))
    yield memory("Its largest process", megabytes)


def _wait_for_the_edit(summaries: Iterable[bytes], pages: int) -> None:
    """Read a watch's summaries until one shows the edit, with every page listed.

    An update during the rebuild does not count. It may catch a page while it is empty, and leave it out.
    """
    has_seen_it = False
    for summary in map(json.loads, summaries):
        has_seen_it = has_seen_it or summary["changes"]["changed"] > 0
        if has_seen_it and summary["urls"] == pages:
            return
    raise RuntimeError("The watch ended before it published the edit.")


def _pages_in(root: Path) -> list[Path]:
    return sorted(Path(folder, name) for folder, _, names in os.walk(root) for name in names if name.endswith(".html"))


def _touch(pages: list[Path]) -> None:
    for page in pages:
        os.utime(page, follow_symlinks=False)
    os.sync()
