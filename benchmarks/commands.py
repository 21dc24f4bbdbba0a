"""Measures the commands other than `build`, each beside the build that it should cost about as much as."""

import os
import shutil
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

from benchmarks.bench import CAT, FSMAP, PROGRAMS, Bench, Command, Row, cat, cost_of, median_cost, race, slower
from benchmarks.pages import BASE, small_page, usual_path

HOOK_PAGES = 20_000


def everyday_commands(bench: Bench) -> Iterator[Row]:
    """Compare a first build with reading the pages, and `init` and `redirects` with a build."""
    root = bench.realistic_site()
    build = bench.fsmap("build", root, "--lastmod", "mtime")
    # `init` writes its settings file into the folder that it runs in.
    init: Command = ["env", "--chdir", bench.scratch, f"XDG_CACHE_HOME={bench.scratch / 'cache'}", FSMAP, "init", root]
    cost_of(cat(root))
    commands: list[Command] = [cat(root), build, bench.fsmap("build", root), [*init, "--base-url", BASE, "--quiet"]]
    floor, by_mtime, first, ours = race(*commands, before=bench.clear)
    yield slower("A first build with `mtime` dates, in CPU time", by_mtime.cpu_seconds, CAT, floor.cpu_seconds, 6)
    yield slower("`init`, in CPU time", ours.cpu_seconds, "a first build", first.cpu_seconds, 1.2)

    bench.clear()
    race(build, rounds=2)
    # A real site may have redirect pages that lead nowhere, for which `redirects` exits 1.
    again, ours = race(build, bench.fsmap("redirects", root, "--lastmod", "mtime"), exit_codes=(0, 1))
    work = "`redirects` with nothing changed, in CPU time"
    yield slower(work, ours.cpu_seconds, "a repeated build", again.cpu_seconds, 2)


def hook_with_an_unstaged_page(bench: Bench) -> Iterator[Row]:
    """Compare the hook when one page has edits that are not staged with the hook when none has."""
    bench.clear()
    repository = bench.scratch / "repository"
    shutil.copytree(bench.sites.small(HOOK_PAGES), repository / "site")
    hook: Command = ["env", "--chdir", repository, FSMAP, "hook", "site", "--base-url", BASE, "--quiet"]
    hook = [*hook, "--cache-dir", bench.scratch / "cache", "--state-dir", bench.scratch / "state"]
    _git(repository, "init")
    _git(repository, "add", ".")
    cost_of(hook, exit_codes=(0, 1))
    _git(repository, "add", ".")
    _git(repository, "commit", "--message", "Add the site")

    page = repository / "site" / usual_path(1)
    all_staged, one_unstaged = [], []
    for _ in range(bench.rounds(5)):
        page.write_text(small_page(1), encoding="utf-8")
        all_staged.append(cost_of(hook))
        page.write_text("<p>A draft", encoding="utf-8")
        one_unstaged.append(cost_of(hook))
    work = f"`hook` with one unstaged page among {bench.sites.size(HOOK_PAGES):,}, in CPU time"
    yield slower(work, median_cost(one_unstaged).cpu_seconds, "with none", median_cost(all_staged).cpu_seconds, 1.5)


def _git(repository: Path, *arguments: str) -> None:
    author = ("-c", "user.name=Benchmark", "-c", "user.email=benchmark@example.com", "-c", "gc.auto=0")
    subprocess.run(["git", "-C", repository, *author, *arguments], check=True, capture_output=True)


def apache_rules(bench: Bench) -> Iterator[Row]:
    """Compare a build by file names under many Apache rules with a build under none. No rule matches a page."""
    bench.clear()
    site = bench.realistic_site()
    with_rules = bench.work / "with-rules"
    shutil.rmtree(with_rules, ignore_errors=True)
    shutil.copytree(site, with_rules, symlinks=True, copy_function=os.link)
    rules = [f"RewriteRule ^old-{number}/(.*)$ /new-{number}/$1 [R=301,L]\n" for number in range(500)]
    rules += [f"Redirect 301 /gone-{number}.html /index.html\n" for number in range(500)]
    (with_rules / ".htaccess").unlink(missing_ok=True)  # It would be a link to the site's own.
    (with_rules / ".htaccess").write_text("RewriteEngine On\n" + "".join(rules), encoding="utf-8")

    flags = ("--no-inspect", "--host", "apache", "--lastmod", "mtime")
    builds = [bench.fsmap("build", root, *flags) for root in (site, with_rules)]
    without, ours = race(*builds, rounds=bench.rounds(5), before=bench.clear)
    work = f"`--no-inspect` under {len(rules):,} Apache rules, in CPU time"
    yield slower(work, ours.cpu_seconds, "under none", without.cpu_seconds, 1.5)


def starting_up(bench: Bench) -> Iterator[Row]:
    """Measure the runs that are mostly start-up."""
    bench.clear()
    build = bench.fsmap("build", bench.sites.small(500))
    race(build, rounds=2)
    commands: list[Command] = [
        [sys.executable, PROGRAMS / "nothing.py"],
        build,
        [FSMAP, "--version"],
        [FSMAP, "--help"],
    ]
    floor, ours, version, overview = race(*commands, rounds=bench.rounds(21))
    work = f"{bench.sites.size(500)} pages, nothing changed"
    yield slower(work, ours.seconds, "an empty typer program", floor.seconds, 1.3)
    yield slower("`--version`", version.seconds, "that build", ours.seconds, 1)
    yield slower("`--help`", overview.seconds, "that build", ours.seconds, 1)
