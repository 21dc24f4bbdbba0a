"""What one update does, and when it comes."""

import os
import re
import shutil
import signal
import socket
import subprocess
import sys
import time

import pytest

import fsmap
from fsmap.commands.watch import dirty, loop
from fsmap.scan.folders import Lister
from tests.support import (
    BASE,
    LONG_AGO,
    Site,
    files_in,
    git,
    linux_only,
    needs_all_events,
    package,
    page,
    posix_only,
    wait_until,
)


@pytest.fixture
def large(site):
    return site.add(*(f"f{folder}/{number}.html" for folder in range(10) for number in range(10)))


@pytest.fixture
def visited(monkeypatch):
    folders, list_folder = [], Lister.list_folder

    def noted(lister, folder):
        folders.append(folder.path)
        return list_folder(lister, folder)

    monkeypatch.setattr(Lister, "list_folder", noted)
    return folders


def wait_for_ticks(monkeypatch, ticks=4):
    """Silence has no end to wait for, so this counts the watch's own rounds."""
    rounds, wait = [], loop.Watch.wait
    monkeypatch.setattr(loop.Watch, "wait", lambda watch: rounds.append(work := wait(watch)) or work)
    wait_until(lambda: rounds[-ticks:] == [None] * ticks)


def test_one_edit_gives_one_update_and_then_silence(large, watch, visited, monkeypatch):
    watching = watch(large, urls_per_part=10, robots_line=True)
    wait_for_ticks(monkeypatch)
    before = large.index()
    visited.clear()
    os.utime(large.root / "f3/4.html", (LONG_AGO, LONG_AGO + 60))
    wait_until(lambda: len(watching.updates) > 1)
    wait_for_ticks(monkeypatch)
    (update,) = watching.updates[1:]
    (part,) = [name for name, date in large.index().items() if date != before[name]]
    assert (update.written, update.touched) == ([part, "sitemap.xml"], ["f3/4.html"])
    assert set(visited) == {b"", b"f3/"}


def test_endless_churn_is_published_along_the_way(site, watch, monkeypatch):
    monkeypatch.setattr(dirty, "QUIET_SECONDS", 3600)
    monkeypatch.setattr(dirty, "CEILING_SECONDS", 0.3)
    watch(site.add("a.html")).check_it_hears("b.html")


def test_past_the_bound_everything_is_dirty(large, watch, monkeypatch):
    monkeypatch.setattr(dirty, "MAX_FOLDERS", 3)
    watching = watch(large)
    large.add(*(f"f{folder}/new.html" for folder in range(10)))
    watching.wait_for(lambda: len(large.urls()) == 110)
    work = dirty.Work()
    for number in range(100):
        work.add(dirty.Work.around(b"%d/a.html" % number))
    assert (work.folders, work.trees) == (set(), {b""})


def test_the_loss_of_most_pages_waits_for_quiet(site, watch, monkeypatch):
    watching = watch(site.add("index.html", "old/a.html", "old/b.html"))
    monkeypatch.setattr(loop, "SHRINK_SECONDS", 3)
    (site.root / "old").rename("gone")
    started = time.monotonic()
    watching.wait_for_notice("Over half the URLs are gone")
    watching.wait_for_urls("/")
    assert time.monotonic() - started >= 3


def test_an_empty_root_keeps_what_is_published(site, watch):
    watching = watch(site.add("a.html"), allow_shrink=True)
    (site.root / "a.html").unlink()
    watching.wait_for_notice("Waiting for pages")
    assert site.urls() == ["/a.html"]
    watching.check_it_hears("b.html")


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("a.html", '<meta name="robots" content="noindex">', "Every page says noindex, as dev builds often do."),
        ("robots.txt", "User-agent: *\nDisallow: /", "robots.txt forbids every page"),
    ],
)
def test_a_dev_build_is_named_as_the_reason_to_wait(site, watch, name, text, cause):
    watching = watch(site.add("a.html", "404.html"))
    site.write(name, text)
    watching.wait_for_notice(cause)
    assert site.urls() == ["/a.html"]


def test_it_may_start_before_the_root_exists(site, watch):
    site.root.rmdir()
    watching = watch(site, is_ready=False)
    watching.wait_for_notice("does not exist")
    watching.check_it_hears("a.html")


def test_wrong_rules_end_only_a_watch_that_is_starting(site, watch):
    watching = watch(site.add("a.html", "b.html"))
    site.write(".sitemapignore", "[")
    watching.wait_for_notice(".sitemapignore:1")
    with pytest.raises(fsmap.FsmapError, match=r"\.sitemapignore:1"):
        next(fsmap.watch(site.settings()))
    site.write(".sitemapignore", "b.html")
    watching.wait_for_urls("/a.html")


@pytest.mark.parametrize("is_inside", [True, False])
def test_wiped_and_overwritten_files_are_restored(large, tmp_path, watch, is_inside):
    site = large if is_inside else Site(large.root, tmp_path / "out")
    watching = watch(site, urls_per_part=10)
    entry, parts = site.out / "sitemap.xml", site.parts()
    index = entry.read_bytes()
    entry.write_text("<urlset/>")
    watching.wait_for(lambda: entry.read_bytes() == index)
    (site.out / next(iter(parts))).unlink()
    watching.wait_for(lambda: site.parts() == parts)
    assert entry.read_bytes() == index


def test_lists_outside_the_root_are_followed(site, tmp_path, watch):
    (ignore := tmp_path / "ignore").write_text("")
    (extra := tmp_path / "extra").write_text("")
    watching = watch(site.add("a.html", "b.html", "c.html"), ignore_file=ignore, extra_urls=extra)
    ignore.write_text("b.html")
    watching.wait_for_urls("/a.html", "/c.html")
    extra.write_text("/shop")
    watching.wait_for_urls("/a.html", "/c.html", "/shop")


def test_a_deleted_translation_leaves_its_twins_entries(site, watch):
    watching = watch(site.add("en/a.html", "de/a.html", "fr/a.html"), locales="en,de,fr", urls_per_part=1)
    assert len(site.parts()) == 3
    (site.root / "de/a.html").unlink()
    watching.wait_for(lambda: b"/de/" not in b"".join(site.parts().values()))
    assert [part.count(b"hreflang") for part in site.parts().values()] == [2, 2]


def test_a_page_that_returns_unchanged_keeps_its_content_date(site, watch):
    watching = watch(site.add("a.html", "b.html", "c.html"), lastmod="content")
    dates = site.dates()
    (site.root / "b.html").unlink()
    watching.wait_for_urls("/a.html", "/c.html")
    site.write("b.html", mtime=None)
    watching.wait_for_urls(*dates)
    assert site.dates() == dates


def test_dates_from_pages_and_from_git(site, watch):
    git(site.add("a.html", "b.html").root, "init")
    watching = watch(site, lastmod="meta,git", rescan=0.2)
    site.write("a.html", page(head='<meta property="article:modified_time" content="2021-02-03">'))
    git(site.root, "add", "b.html")
    git(site.root, "commit", "--message=b", at=10**9)
    watching.wait_for(lambda: site.dates() == {"/a.html": "2021-02-03", "/b.html": "2001-09-09T01:46:40+00:00"})


@pytest.mark.parametrize("cache", ["--cache", "--no-cache"])
def test_it_carries_on_from_builds_beside_it(large, tmp_path, watch, cache):
    watching = watch(large, urls_per_part=10, lastmod="content")
    for number in range(3):
        large.add(f"f{number}/new.html")
        assert large.run("build", "--urls-per-part", 10, cache).returncode == 0
        assert f"/f{number}/new.html" in large.urls()
    dates = large.dates()
    large.add("f5/last.html")
    watching.wait_for_urls(*dates, "/f5/last.html")
    assert large.dates().items() > dates.items()
    assert not large.build(urls_per_part=10).changed


def test_beside_mkdocs_only_the_edited_pages_date_moves(site, tmp_path, watch):
    package("mkdocs")
    source = Site(tmp_path / "source")
    source.write("mkdocs.yml", "site_name: Seeds\nsite_url: https://e.test/")
    for name in ("index", "beans", "peas", "squash"):
        source.write(f"docs/{name}.md", f"# {name}")

    def rebuild():
        command = [sys.executable, "-m", "mkdocs", "build", "--quiet", "--site-dir", site.root]
        subprocess.run(command, cwd=source.root, check=True)

    def ours():
        text = (site.root / "sitemap.xml").read_text()
        return "<!-- fsmap" in text and dict(re.findall("<loc>https://e.test(.*?)</loc><lastmod>(.*?)<", text))

    rebuild()
    watching = watch(site, lastmod="content")
    before = ours()
    assert sorted(before) == ["/", "/beans/", "/peas/", "/squash/"]
    for name in ("peas", "beans", "peas"):
        source.write(f"docs/{name}.md", f"# {name}\n\nSow after {max(before.values())}.")
        rebuild()
        after = watching.wait_for(lambda before=before: (now := ours()) and now.keys() == before.keys() and now)
        assert [url for url in before if after[url] != before[url]] == [f"/{name}/"]
        before = after


@needs_all_events
def test_the_command_prints_a_line_for_each_update(site, command):
    watching = command(site.add("a.html"))
    site.write("../new.html").rename(site.root / "new.html")
    watching.wait_for_notice(f"  1 added: {BASE}/new.html")
    assert re.fullmatch(r"\d\d:\d\d:\d\d new.html: 2 URLs; wrote sitemap.xml \([\d,]+ ms\)\n", watching.notices[-2])


@posix_only
@pytest.mark.parametrize(("number", "code"), [(signal.SIGTERM, 0), (signal.SIGINT, 130)])
def test_json_lines_and_exit_codes(site, command, number, code):
    watching = command(site.add("a.html"), "--json")
    shutil.copy2(site.root / "a.html", site.write("../b.html")).rename(site.root / "b.html")
    wait_until(lambda: len(watching.updates) == 2)
    common = {"skipped": {}, "written": ["sitemap.xml"], "removed": [], "unchanged": 0, "warnings": []}
    common["changes"] = {"added": 1, "changed": 0, "removed": 0}
    assert watching.updates == [{"urls": 1, **common}, {"urls": 2, **common}]
    watching.process.send_signal(number)
    assert watching.process.wait(60) == code


@posix_only
def test_a_ctrl_c_that_is_relayed_as_it_ends_does_not_change_the_exit_code(site, command):
    process = command(site.add("a.html")).process
    until = time.monotonic() + 0.5
    while time.monotonic() < until and process.poll() is None:
        process.send_signal(signal.SIGINT)
        time.sleep(0.001)
    assert process.wait(60) == 130


@linux_only
def test_systemd_hears_when_the_sitemap_is_there(site, command):
    name = f"fsmap-test-{os.getpid()}"
    with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as systemd:
        systemd.bind(f"\0{name}")
        systemd.settimeout(60)
        command(site.add("a.html"), env={**os.environ, "NOTIFY_SOCKET": f"@{name}"})
        assert systemd.recv(100) == b"READY=1"
    assert site.urls() == ["/a.html"]


def test_previous_is_fetched_once(site, tmp_path, watch, serve):
    requests = []
    live = Site(tmp_path / "live").add("a.html")
    live.build(lastmod="content")
    handler = files_in(live.root)
    watching = watch(site.add("a.html"), previous=serve(lambda *each: requests.append(1) or handler(*each)))
    for name in ("b.html", "c.html"):
        (site.root / "sitemap.xml").unlink()
        site.add(name)
        watching.wait_for(lambda name=name: f"/{name}" in site.urls())
    assert len(requests) == 1
