"""Measures how long a build takes."""

from collections.abc import Iterator
from itertools import cycle, islice
from pathlib import Path

from benchmarks import peers, watching
from benchmarks.bench import CAT, Bench, Command, Row, cat, cost_of, duration, faster, find, memory, race, slower
from benchmarks.sites import MILLION

_WILDCARDS = ("*-draft-{}-*.html", "section-*/old-{}*", "**/tmp-{}/**", "/section-00/*/copy-of-*-{}.html")


def first_build(bench: Bench) -> Iterator[Row]:
    """Compare a first build by file names with `find`, and with other sitemap tools."""
    root = bench.sites.usual()
    others = peers.listers(bench, root) if bench.has_peers else {}
    floor, ours, *theirs = race(_warm_find(root), _by_names(bench, root), *others.values(), before=bench.clear)
    work = f"First build, {bench.sites.size(MILLION):,} files, `--no-inspect`"
    yield slower(work, ours.seconds, "`find`", floor.seconds, 2)
    for name, cost in zip(others, theirs, strict=True):
        yield faster(ours.seconds, name, cost.seconds, 2.5)


def build_again(bench: Bench) -> Iterator[Row]:
    yield _again(bench, f"Again, nothing changed, {bench.sites.size(MILLION):,} files", bench.sites.usual(), 1.2)


def reading_pages(bench: Bench) -> Iterator[Row]:
    """Compare a first build that reads each page with `cat`, and with another tool that reads pages."""
    root = bench.sites.usual(100_000)
    start_up = bench.start_up()
    cost_of(cat(root))
    others = [peers.gulp_sitemap(bench, root)] if bench.has_peers else []
    floor, ours, *theirs = race(cat(root), bench.fsmap("build", root), *others, before=bench.clear)
    work = f"First build, {bench.sites.size(100_000):,} pages, each parsed"
    yield slower(work, ours.seconds - start_up, CAT, floor.seconds, 1.5)
    for cost in theirs:
        yield faster(ours.seconds, "gulp-sitemap", cost.seconds, 5)

    floor, ours = race(_warm_find(root), _by_names(bench, root), rounds=bench.rounds(5), before=bench.clear)
    yield slower("The same with `--no-inspect`", ours.seconds - start_up, "`find`", floor.seconds, 2.5)


def lifelike_pages(bench: Bench) -> Iterator[Row]:
    root = bench.sites.lifelike(100_000)
    start_up = bench.start_up()
    floor, ours = race(_warm_find(root), _by_names(bench, root), rounds=5, before=bench.clear)
    work = f"{bench.sites.size(100_000):,} lifelike pages"
    yield slower(f"{work}, `--no-inspect`", ours.seconds - start_up, "`find`", floor.seconds, 3)
    yield _again(bench, f"{work}, again", root, 2, start_up)


def odd_shapes(bench: Bench) -> Iterator[Row]:
    """Compare one huge folder, and a very deep tree, with a site of the usual shape."""
    sites = bench.sites
    pages = 500_000
    roots = sites.usual(pages), sites.flat(pages), sites.deep(pages, 200)
    race(*map(find, roots), rounds=1)
    usual, flat, deep = race(*(_by_names(bench, root) for root in roots), before=bench.clear)
    for shape, cost in (("in one folder", flat), ("in a tree 200 deep", deep)):
        yield slower(f"{sites.size(pages):,} files {shape}", cost.seconds, "100 to a folder", usual.seconds, 2)


def many_folders(bench: Bench) -> Iterator[Row]:
    """Measure a site that has a folder for each page, as most generators write."""
    root = bench.sites.a_folder_each(200_000)
    work = f"{bench.sites.size(200_000):,} folders with one page each"
    floor, ours = race(_warm_find(root), _by_names(bench, root), before=bench.clear)
    yield slower(f"{work}, `--no-inspect`", ours.seconds, "`find`", floor.seconds, 3)
    yield _again(bench, f"{work}, again", root, 2)


def many_ignore_lines(bench: Bench) -> Iterator[Row]:
    """Check that ten times as many ignore patterns do not take ten times as long."""
    root = bench.sites.usual(20_000)
    counts = bench.sites.size(500), bench.sites.size(5000)
    builds = []
    for count in counts:
        shapes = islice(cycle(_WILDCARDS), count)
        lines = "".join(f'  "{shape.format(number)}",\n' for number, shape in enumerate(shapes))
        settings = bench.work / f"ignore-{count}.toml"
        settings.write_text(f"exclude = [\n{lines}]\n", encoding="utf-8")
        builds.append(bench.fsmap("build", root, "--config", str(settings)))
    few, many = race(*builds, before=bench.clear)
    work = f"{counts[1]:,} wildcard ignore lines, {bench.sites.size(20_000):,} pages"
    yield slower(work, many.seconds, f"{counts[0]} lines", few.seconds, 2)


def ten_times_the_size(bench: Bench) -> Iterator[Row]:
    """Check that time grows in step with the size of the site, and that memory does not."""
    root = bench.sites.usual()
    huge = bench.sites.usual(10 * MILLION)
    commands = _warm_find(root), _by_names(bench, root), _warm_find(huge), _by_names(bench, huge)
    floor, usual, huge_floor, ours = race(*commands, before=bench.clear)
    work = f"{bench.sites.size(10 * MILLION):,} files, `--no-inspect`"
    yield slower(work, ours.seconds, "a tenth of them", usual.seconds, 12)
    growth = f"{huge_floor.seconds / floor.seconds:.2f}x"
    yield Row("", "", f"`find`: {duration(huge_floor.seconds)}, and {duration(floor.seconds)} for a tenth", growth)
    yield memory("Its largest process", ours.megabytes)
    yield memory("The same under `watch`", watching.watch(bench, 10 * MILLION, "--no-inspect").megabytes)


def _again(bench: Bench, work: str, root: Path, at_most: float, start_up: float = 0) -> Row:
    """Return the row for a build that finds nothing changed."""
    bench.clear()
    race(bench.fsmap("build", root), rounds=2)
    written = _files(bench)
    floor, ours = race(find(root), bench.fsmap("build", root))
    assert _files(bench) == written, "A build with nothing to do wrote a file."
    return slower(work, ours.seconds - start_up, "`find`", floor.seconds, at_most)


def _files(bench: Bench) -> dict[Path, int]:
    return {path: path.stat().st_mtime_ns for path in bench.out.iterdir()}


def _by_names(bench: Bench, root: Path) -> Command:
    return bench.fsmap("build", root, "--no-inspect")


def _warm_find(root: Path) -> Command:
    """Return the `find` command, after running it once so that the tree is in the kernel's cache."""
    cost_of(find(root))
    return find(root)
