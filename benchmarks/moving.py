"""`redirects`, when a whole site moves."""

import os
import shutil
import subprocess
from collections.abc import Iterator

from benchmarks.bench import Bench, Command, Cost, Row, memory, slower
from benchmarks.pages import usual_path

PAGES, RULES = 100_000, 10_000


def every_page_moved(bench: Bench) -> Iterator[Row]:
    """A rule each redirects a tenth of the pages. The rest are broken, and must all get their successors."""
    pages = bench.sites.size(PAGES)
    rules = pages * RULES // PAGES
    first = f"`redirects --suggest`: {pages:,} pages moved, under {rules:,} rules, in CPU time"
    for lastmod, work in (("mtime", first), ("content", "The same with `content` dates")):
        build, ours = _costs(bench, lastmod, pages, rules)
        yield slower(work, ours.seconds, "a first build", build.seconds, 3)
        yield memory("Its largest process", ours.megabytes)


def _costs(bench: Bench, lastmod: str, pages: int, rules: int) -> tuple[Cost, Cost]:
    """Of a first build of the moved site, and of `redirects`. Neither has a cache."""
    bench.clear()
    root, flags = (
        bench.scratch / "site",
        ("--host", "netlify", "--file-urls", "keep", "--lastmod", lastmod, "--no-cache"),
    )
    shutil.copytree(bench.sites.small(PAGES), root / "old", copy_function=os.link)
    cpu_cost(bench.fsmap("build", root, *flags), bench)
    (root / "old").rename(root / "new")
    moves = (f"/old/{usual_path(number)} /new/{usual_path(number)} 301\n" for number in range(rules))
    (root / "_redirects").write_text("".join(moves), encoding="utf-8")
    elsewhere = ("--out", str(bench.scratch / "first"), "--state-dir", str(bench.scratch / "first-state"))
    build = cpu_cost(bench.fsmap("build", root, *flags, *elsewhere), bench)
    ours = cpu_cost(bench.fsmap("redirects", root, *flags, "--suggest"), bench, exit_codes=(1,))
    assert (bench.scratch / "printed").read_bytes().count(b"\n") == pages - rules, "a page got no rule"
    return build, ours


def cpu_cost(command: Command, bench: Bench, exit_codes: tuple[int, ...] = (0,)) -> Cost:
    """With the time of its workers."""
    with (bench.scratch / "printed").open("wb") as printed:
        process = subprocess.Popen(command, stdout=printed)
    _, status, usage = os.wait4(process.pid, 0)
    if (code := os.waitstatus_to_exitcode(status)) not in exit_codes:
        raise subprocess.CalledProcessError(code, command)
    return Cost(usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024)
