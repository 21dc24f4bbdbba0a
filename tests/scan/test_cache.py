"""Tests that the cache saves work, and never hides a change."""

import os
import sys
import time

import pytest

from tests.support import page, posix_only

NOINDEX = '<meta name="robots" content="noindex">'
_opened = []


def _record_open(event, details):
    if event == "open" and _opened:
        _opened[0].append(details[:3])


sys.addaudithook(_record_open)


@pytest.fixture
def opened():
    """Collect the path, mode and flags of each file that this process opens."""
    calls = []
    _opened.append(calls)
    yield calls
    _opened.clear()


def settle():
    time.sleep(0.05)  # The cache does not trust a file that changed within the last clock tick.


def pages_among(calls):
    return sorted(os.path.basename(os.fsdecode(path)) for path, _, _ in calls if ".html" in repr(path))


@posix_only
@pytest.mark.once
@pytest.mark.parametrize("lastmod", ["mtime", "content"])
def test_only_changed_pages_are_opened(site, opened, lastmod):
    site.add(*(f"{folder}/{number}.html" for folder in "ab" for number in range(20)))
    settle()
    site.build(lastmod=lastmod, urls_per_part=5)
    opened.clear()
    assert not site.build(lastmod=lastmod, urls_per_part=5).changed
    assert pages_among(opened) == []
    assert [path for path, _, flags in opened if flags & (os.O_WRONLY | os.O_RDWR)] == []
    site.write("a/7.html", page("new"))
    opened.clear()
    site.build(lastmod=lastmod, urls_per_part=5)
    assert pages_among(opened) == ["7.html"]


@posix_only
@pytest.mark.parametrize("pause", [settle, lambda: None])
def test_an_edit_that_keeps_size_and_mtime_is_seen(site, pause):
    site.add("a.html").write("b.html", page(head=NOINDEX.replace("noindex", "index  ")))
    pause()
    assert site.build().urls == 2
    site.write("b.html", page(head=NOINDEX))
    assert site.build().urls == 1


def test_new_settings_and_rules_are_seen(site):
    site.add("a.html", "deep/er/b.html").write("c.html", page(head=NOINDEX))
    settle()
    assert site.build().urls == 2
    assert site.build(inspect=False).urls == 3
    site.write("robots.txt", "User-agent: *\nDisallow: /deep/")
    assert site.build().urls == 1
    (site.root / "robots.txt").unlink()
    assert site.build().urls == 2
    site.write(".sitemapignore", "b.html")
    assert site.build().urls == 1


@pytest.mark.once
def test_another_version_does_not_use_the_cache(site, opened, monkeypatch):
    site.add("a.html")
    settle()
    site.build()
    monkeypatch.setattr("fsmap.scan.cache.__version__", "99")
    opened.clear()
    site.build()
    assert pages_among(opened) == ["a.html"]


def test_no_cache_leaves_none(site, tmp_path):
    site.add("a.html").build(cache=False, cache_dir="cache")
    assert not (tmp_path / "cache").exists()


def test_caches_long_unused_are_pruned(site, tmp_path):
    site.add("old/a.html", "recent/a.html", "new/a.html")
    site.build(root=site.root / "old", cache_dir="cache")
    (old,) = (tmp_path / "cache").glob("*.sqlite")
    site.build(root=site.root / "recent", cache_dir="cache")
    (tmp_path / "cache/other.sqlite").touch()
    for path in (old, tmp_path / "cache/other.sqlite"):
        os.utime(path, (0, time.time() - 40 * 86400))
    site.build(root=site.root / "new", cache_dir="cache")
    assert not old.exists()
    assert len(list((tmp_path / "cache").glob("*.sqlite"))) == 3
