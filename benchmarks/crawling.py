"""Measures what a crawler must fetch, if it reads the index and then the parts that have a new date."""

import os
import re
import statistics
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from typing import NamedTuple

import fsmap
from benchmarks.bench import Bench, Row, goal, slower
from benchmarks.pages import BASE
from benchmarks.sites import MILLION, touch
from fsmap.scan.walk import Scope
from fsmap.update.engine import Engine, Mode

PAGES_TRIED = 100
DAYS = 100
EDITS_A_DAY = 200
RECENT = 10_000


class Fetched(NamedTuple):
    entries: int
    size: int
    seconds: float  # This is how long the update took.


def one_change(bench: Bench) -> Iterator[Row]:
    root = bench.sites.usual()
    size = bench.sites.size(MILLION)
    visits = []
    with _published(bench, root) as publish:
        for page in bench.sites.some_pages(root, MILLION, max(PAGES_TRIED // bench.shrink, 2)):
            new = page.with_stem(f"{page.stem}-new")
            for change in (Path.touch, touch, Path.unlink):
                change(new)
                visits.append(publish([new]))
    share = statistics.mean(visit.entries for visit in visits) / size
    work = f"One of {size:,} pages added, edited or deleted: entries fetched again"
    yield Row(work, f"{share:.2%}", target=goal("at most 1%", share <= 0.01))


def scattered_edits(bench: Bench) -> Iterator[Row]:
    root = bench.sites.usual()
    days = max(DAYS // bench.shrink, 2)
    edits = bench.sites.size(EDITS_A_DAY)
    sizes, seconds = [], []
    for recent in (RECENT, None):
        pages = bench.sites.some_pages(root, MILLION, days * edits)
        with _published(bench, root, recent=recent) as publish:
            visits = [publish(list(map(touch, islice(pages, edits)))) for _ in range(days)]
        sizes.append(sum(visit.size for visit in visits) / 1e6)
        seconds.append(statistics.median(visit.seconds for visit in visits))
    ratio = sizes[1] / sizes[0]
    work = f"{edits} scattered edits a day for {days} days, `--recent {RECENT}`: bytes fetched"
    target = goal("at least 10x", ratio >= 10)
    yield Row(work, f"{sizes[0]:,.0f} MB", f"without: {sizes[1]:,.0f} MB", f"{ratio:.1f}x fewer", target)
    yield slower("A day's update", seconds[0], "without", seconds[1], 2)


@contextmanager
def _published(bench: Bench, root: Path, **values: object) -> Iterator[Callable[[list[Path]], Fetched]]:
    """Publish a site, and yield a function that updates some of its pages as a watch would, and then crawls it."""
    bench.clear()
    places = {"out": bench.out, "cache_dir": bench.scratch / "cache", "state_dir": bench.scratch / "state"}
    known: set[tuple[str, str]] = set()

    def crawl() -> tuple[int, int]:
        index = (bench.out / "sitemap.xml").read_text()
        changed = set(re.findall(r"/([^/<]+)</loc><lastmod>([^<]+)", index)) - known
        known.update(changed)
        entries = 0
        size = len(index)
        for name, _ in changed:
            part = (bench.out / name).read_bytes()
            entries += part.count(b"<url>")
            size += len(part)
        return entries, size

    def publish(pages: list[Path]) -> Fetched:
        started = time.perf_counter()
        engine.update(Scope.of(os.fsencode(f"{page.parent.relative_to(root)}/") for page in pages))
        seconds = time.perf_counter() - started
        return Fetched(*crawl(), seconds)

    settings = fsmap.Settings(root=root, base_url=BASE, inspect=False, always_index=True, **places, **values)
    with Engine(settings, Mode.WATCH) as engine:
        engine.update()
        crawl()
        yield publish
