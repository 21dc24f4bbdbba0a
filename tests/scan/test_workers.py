"""Tests the worker processes: their results, their errors, and that none is left running."""

import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest

import fsmap
from fsmap.scan import pool
from tests.support import BASE, FSMAP, Site, linux_only, page, wait_until


@pytest.mark.parametrize("options", [{}, {"lastmod": "content", "images": True, "section": "f3"}])
@pytest.mark.long
def test_output_is_the_same_for_any_jobs_and_cache(site, tmp_path, shared_at_once, options):
    for number in range(300):
        head = '<meta name="robots" content="noindex">' * (number % 17 == 0)
        site.write(
            f"f{number % 7}/g{number % 3}/{number}.html", page(f'<img src="{number}.png">', head), 10**9 + number
        )
    site.write("robots.txt", "User-agent: *\nDisallow: /f2/g1/")
    site.write("f1/.sitemapignore", "g0/")
    rules = [{"match": "f4/", "priority": 0.3}]
    for edit in ("f0/new.html", "f5/g1/new.html"):
        site.write(edit)
        results = []
        for jobs, cache in [(1, True), (1, False), (2, True), (3, False)]:
            copy = Site(site.root, tmp_path / f"out-{jobs}-{cache}")
            summary = copy.build(jobs=jobs, cache=cache, urls_per_part=10, rules=rules, **options)
            results.append((summary, copy.parts()))
        assert all(result == results[0] for result in results)
    assert sum(answer.files_seen for answer in shared_at_once) > 4 * 250


def test_a_workers_error_reaches_the_caller(site, shared_at_once):
    site.add("a/b.html").write("a/.sitemapignore", "[")
    with pytest.raises(fsmap.FsmapError, match=r"a/\.sitemapignore:1") as caught:
        site.build(jobs=2)
    assert caught.value.exit_code == 2


@pytest.fixture
def slow_site(site):
    """Return a site of hard links to one large page, which is quick to make and takes seconds to read."""
    large = site.write("../large.html", page("<b>text</b>" * 150_000))
    for number in range(1500):
        folder = site.root / str(number % 500)
        folder.mkdir(exist_ok=True)
        os.link(large, folder / f"{number}.html")
    return site


def start_with_workers(command):
    process = subprocess.Popen(command, stderr=subprocess.PIPE, text=True, start_new_session=True)
    children = Path(f"/proc/{process.pid}/task/{process.pid}/children")
    wait_until(lambda: len(children.read_text().split()) == 2)
    return process, [int(pid) for pid in children.read_text().split()]


def is_running(pid):
    try:
        return ") Z " not in Path(f"/proc/{pid}/stat").read_text()
    except OSError:
        return False


@linux_only
def test_a_worker_that_dies_fails_the_run_cleanly(slow_site):
    process, workers = start_with_workers([*FSMAP, "build", slow_site.root, "-u", BASE, "--jobs", "2"])
    os.kill(workers[0], signal.SIGKILL)
    assert process.communicate(timeout=60)[1].startswith("error: A worker died")
    assert process.returncode == 3
    assert not any(map(is_running, workers))
    assert not list(slow_site.root.glob("*sitemap*"))


@linux_only
def test_ctrl_c_leaves_no_process_behind(slow_site):
    process, workers = start_with_workers([*FSMAP, "build", slow_site.root, "-u", BASE, "--jobs", "2"])
    os.killpg(process.pid, signal.SIGINT)
    assert process.communicate(timeout=60)[1].strip() == ""
    assert process.returncode == 130
    assert not any(map(is_running, workers))


@linux_only
def test_workers_end_with_a_killed_library_caller_and_do_not_run_its_script(slow_site, tmp_path):
    script = tmp_path / "caller.py"
    script.write_text(
        "import sys, fsmap\nprint('started', file=sys.stderr)\n"
        f"fsmap.build(fsmap.Settings(root='site', base_url={BASE!r}, jobs=2))"
    )
    process, workers = start_with_workers([sys.executable, script])
    process.kill()
    assert process.communicate(timeout=60)[1] == "started\n"
    wait_until(lambda: not any(map(is_running, workers)))


@pytest.mark.parametrize(
    ("seconds", "seen", "expected", "is_shared"),
    [
        (0.1, 10, 100_000, False),
        (0.3, 10, 100_000, True),
        (0.3, 60_000, 100_000, False),
        (0.3, 60_000, None, True),
        (0.3, 0, 100_000, True),
        (1.1, 60_000, 100, True),  # The site has grown.
    ],
)
def test_workers_start_only_for_a_long_walk(monkeypatch, seconds, seen, expected, is_shared):
    monkeypatch.setattr(pool, "ALONE_SECONDS", 0.2)
    assert pool.is_worth_sharing(seconds, seen, expected) == is_shared


def test_ctrl_c_while_a_worker_starts_ends_that_worker_too(site, shared_at_once, monkeypatch):
    started, start = [], subprocess.Popen

    def interrupted(*arguments, **options):
        started.append(start(*arguments, **options))
        signal.raise_signal(signal.SIGINT)
        return started[-1]

    monkeypatch.setattr(subprocess, "Popen", interrupted)
    with pytest.raises(KeyboardInterrupt):
        fsmap.build(site.add("a/b.html").settings(jobs=2))
    assert [worker.args[0] for worker in started if worker.returncode is not None] == [sys.executable] * 2
    assert signal.getsignal(signal.SIGINT) is signal.default_int_handler
