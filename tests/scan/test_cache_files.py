"""Tests which cache files are kept, and which reading a cache saves."""

import os
import time

import pytest

from tests.scan import test_cache
from tests.support import LONG_AGO, Site, page, posix_only

DAY = 24 * 60 * 60
opened = test_cache.opened


@pytest.fixture
def new_cache(tmp_path):
    """Return a function that builds a site and returns its new cache file, marked as last used some days ago."""

    def build(site, days_ago=0, **options):
        before = set((tmp_path / "cache").glob("*.sqlite"))
        site.add("a.html").build(cache_dir="cache", **options)
        (path,) = set((tmp_path / "cache").glob("*.sqlite")) - before
        os.utime(path, (time.time() - days_ago * DAY,) * 2)
        return path

    return build


@pytest.mark.parametrize(("days_ago", "is_kept"), [(29, True), (31, False)])
def test_an_unused_cache_is_kept_for_30_days(site, tmp_path, new_cache, days_ago, is_kept):
    cache = new_cache(site, days_ago)
    new_cache(Site(tmp_path / "other"))
    assert cache.exists() == is_kept


def test_a_site_keeps_its_last_four_caches_and_takes_none_from_another(site, tmp_path, new_cache):
    of_another_site = new_cache(Site(tmp_path / "other"), days_ago=20, base_url="https://other.example")
    caches = [new_cache(site, days_ago=10 - number, urls_per_part=100 + number) for number in range(3)]
    caches += [new_cache(Site(tmp_path / f"release-{number}"), days_ago=5 - number) for number in range(3)]
    assert [cache.exists() for cache in caches] == [False, False, True, True, True, True]
    assert of_another_site.exists()


def test_a_build_with_nothing_to_do_keeps_its_cache_and_prunes_the_others(site, tmp_path, new_cache):
    unused, used = new_cache(Site(tmp_path / "other")), new_cache(site)
    test_cache.settle()
    site.build(cache_dir="cache")
    for path in (unused, used):
        os.utime(path, (time.time() - 40 * DAY,) * 2)
    assert not site.build(cache_dir="cache").changed
    assert not unused.exists()
    new_cache(Site(tmp_path / "third"))
    assert used.exists()


@posix_only
@pytest.mark.once
@pytest.mark.parametrize("options", [{"lastmod": "content"}, {"changes": "changes.jsonl"}])
def test_only_the_published_part_of_an_edited_page_is_read(site, opened, options):
    folders = list("abcd")
    site.add(*(f"{folder}/page.html" for folder in folders))
    for _ in range(2):
        test_cache.settle()
        site.build(section=folders, **options)
    parts = set(site.index())
    site.write("c/page.html", page("edited"), LONG_AGO + 60)
    opened.clear()
    summary = site.build(section=folders, **options)
    read = {name for name in parts if any(name in repr(path) for path, _, _ in opened)}
    assert len(read) == 1
    assert read < set(summary.written)
