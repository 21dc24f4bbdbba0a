"""Tests small conditions that no ordinary build depends on, each of which prevents a wrong sitemap."""

import os
import time
from types import SimpleNamespace

import pytest

import fsmap
from fsmap.scan import signature, walk
from fsmap.scan.walk import Scope
from fsmap.site import batch_facts
from fsmap.update.engine import Engine
from tests.dates.support import commit, date, day, init
from tests.support import Site, page, posix_only

NOINDEX = '<meta name="robots" content="noindex">'
SECOND = 10**9


def settle():
    time.sleep(0.05)  # a file changed within the last clock tick is not trusted


def test_an_edit_within_one_tick_of_the_clock_is_seen(site, monkeypatch):
    """Plays a file system on which both versions of the page get the same ctime."""
    for module in (walk, batch_facts):
        monkeypatch.setattr(module, "signature_of", lambda status: (status.st_mtime_ns, status.st_size))
    path = site.add("a.html").write("b.html", page(head=NOINDEX.replace("noindex", "index  ")))
    with monkeypatch.context() as patch:
        patch.setattr(time, "time_ns", lambda: path.stat().st_ctime_ns)
        assert site.build().urls == 2
    site.write("b.html", page(head=NOINDEX))
    assert site.build().urls == 1


@pytest.mark.parametrize(
    ("changed", "age", "is_too_new"),
    [(5.5, 0.01, True), (5.5, 0.03, False), (5, 1.9, True), (5, 2.1, False), (5.5, -1, True)],
)
def test_whole_seconds_mean_a_coarse_clock(changed, age, is_too_new):
    status = SimpleNamespace(st_ctime_ns=int(changed * SECOND), st_mtime_ns=int(changed * SECOND))
    assert bool(signature.just_changed({b"a": status}, int((changed + age) * SECOND))) == is_too_new


def test_deleting_the_page_at_a_boundary_joins_its_part_to_the_one_before(site, tmp_path):
    names = [f"{number}.html" for number in range(12)]
    site.add(*names)
    settle()
    site.build(urls_per_part=3)
    for name in names[:-4]:
        (site.root / name).unlink()
        site.build(urls_per_part=3)
        assert site.urls() == sorted(f"/{path.name}" for path in site.root.glob("*.html"))


def test_a_new_source_date_epoch_is_not_hidden_by_the_cache(site, monkeypatch):
    site.write("a.html", mtime=day(9))
    settle()
    for number in (3, 5):
        monkeypatch.setenv("SOURCE_DATE_EPOCH", str(day(number)))
        site.build()
        assert site.dates() == {"/a.html": date(number)}


def test_a_date_in_the_future_is_listed_once_its_day_has_come(site, monkeypatch):
    site.write("a.html", mtime=day(9))
    settle()
    for today, expected in ((1, ""), (10, date(9))):
        monkeypatch.setattr(time, "time", lambda today=today: day(today))
        site.build()
        assert site.dates() == {"/a.html": expected}


def test_facts_that_were_read_for_other_dates_are_not_reused(site, tmp_path):
    """With `lastmod` unset the settings, and so the cache, stay the same while the mode changes."""
    site.add("a.html")
    settle()
    site.build()
    site.build(lastmod="content")
    assert not site.build().changed
    assert b"content=" in site.parts()["sitemap.xml"].partition(b"</url>")[2]


def test_git_dates_follow_a_commit_that_touches_no_file(site):
    site.add("a.html", "b.html")
    commit(init(site.root), 2)
    site.write("a.html", page("edited"))
    settle()
    site.build(lastmod="git")
    commit(site.root, 4)
    site.build(lastmod="git")
    assert site.dates() == {"/a.html": date(4), "/b.html": date(2)}


@pytest.mark.parametrize(
    ("before", "after", "is_refused"),
    [(100, 49, True), (100, 50, False), (101, 50, True), (20, 9, True), (19, 1, False)],
)
def test_the_guard_refuses_the_loss_of_over_half_of_20_or_more(site, before, after, is_refused):
    site.add(*(f"{number}.html" for number in range(before))).build()
    for number in range(after, before):
        (site.root / f"{number}.html").unlink()
    if is_refused:
        with pytest.raises(fsmap.FsmapError, match=f"{before - after} are not on disk"):
            site.build()
    assert site.build(allow_shrink=is_refused).urls == after


@posix_only
def test_an_update_of_one_folder_follows_what_that_changes_below_it(site):
    site.add("index.html", "a/index.html", "a/deep/b.html", "v1/old.html", "v2/new.html")
    (site.root / "latest").symlink_to("v1")
    settle()
    with Engine(site.settings(file_urls="slash")) as engine:
        engine.update()
        (site.root / "latest").unlink()
        (site.root / "latest").symlink_to("v2")
        site.add("a.html", "fresh/deep/c.html").write(".sitemapignore", "b.html")
        engine.update(Scope.of([b""]))
    fresh = Site(site.root, site.root.with_name("fresh"))
    fresh.build(file_urls="slash")
    assert site.parts() == fresh.parts()
    assert site.urls() == ["/", "/a/", "/fresh/deep/c/", "/latest/new/", "/v1/old/", "/v2/new/"]


def test_the_summary_says_where_robots_txt_went(site, tmp_path):
    elsewhere = Site(site.add("a.html").root, tmp_path / "out")
    stderr = elsewhere.run("build", "--robots-line").stderr
    assert f"Wrote sitemap.xml in {elsewhere.out}, and wrote robots.txt in {site.root}." in stderr
    os.unlink(site.root / "robots.txt")
    assert f"Wrote robots.txt in {site.root};" in elsewhere.run("build", "--robots-line").stderr


@pytest.mark.parametrize("tag", ['<script src="a/b.js"/>', "<title/>", "<style />", "<textarea title='/>'/>"])
def test_xhtml_may_close_any_tag_by_itself(site, tag):
    site.add("index.html").write("a.xhtml", f"<html><head>{tag}{NOINDEX}</head><body><br/></body></html>")
    assert site.build().skipped == {"noindex": 1}
