"""Tests that a page which is rewritten with the same bytes is read, but not parsed again."""

import shutil
import sqlite3
from contextlib import closing

import pytest

from fsmap.pages import html
from fsmap.pages.facts import INSPECTED_BYTES
from tests.support import LONG_AGO, Site, page

pytestmark = pytest.mark.once
NAMES = ("a.html", "b.html", "deep/c.html")
NOINDEX = '<meta name="robots" content="noindex">'


@pytest.fixture
def parsed(monkeypatch):
    """Collect the paths of the pages that this process parses."""
    paths = []
    facts_in = html.facts_in

    def recording(markup, path, *others):
        paths.append(path.decode())
        return facts_in(markup, path, *others)

    monkeypatch.setattr(html, "facts_in", recording)
    return paths


def generate(site, mtime=LONG_AGO):
    shutil.rmtree(site.root)
    for name in NAMES:
        site.write(name, page(f"All about {name}"), mtime)
    return site


@pytest.mark.parametrize("lastmod", ["mtime", "content"])
def test_a_rebuild_parses_only_the_edited_page(site, parsed, lastmod):
    generate(site).build(lastmod=lastmod)
    parsed.clear()
    generate(site, LONG_AGO + 60).write("b.html", page(head=NOINDEX))
    site.build(lastmod=lastmod)
    assert parsed == ["b.html"]
    assert site.urls() == ["/a.html", "/deep/c.html"]


def test_the_same_bytes_under_another_name_are_parsed_since_links_lead_elsewhere(site, parsed):
    site.write("a/page.html", page('<a href="x.html">x</a>'))
    site.build(lastmod="content")
    (site.root / "a").rename(site.root / "b")
    site.build(lastmod="content")
    assert parsed == ["a/page.html", "b/page.html"]


@pytest.mark.parametrize("parsed_bytes", [4 * INSPECTED_BYTES, INSPECTED_BYTES])
def test_an_edit_at_the_end_of_a_huge_page_is_seen(site, monkeypatch, parsed_bytes):
    monkeypatch.setattr("fsmap.pages.read.PARSED_BYTES", parsed_bytes)
    for ending in ("old", "new"):
        site.write("a.html", page("words " * (INSPECTED_BYTES // 5) + ending))
        summary = site.build(lastmod="content")
    assert summary.changes["changed"] == 1


def test_a_new_release_folder_parses_only_the_edited_page(tmp_path, parsed):
    first, second = generate(Site(tmp_path / "1")), generate(Site(tmp_path / "2"), LONG_AGO + 60)
    first.build(lastmod="content")
    parsed.clear()
    second.write("b.html", page("Edited"), LONG_AGO + 60)
    summary = second.build(lastmod="content", previous=str(first.root))
    assert parsed == ["b.html"]
    assert summary.changes == {"added": 0, "changed": 1, "removed": 0}


def test_workers_learn_from_the_earlier_release_too(tmp_path, monkeypatch, request):
    facts_in = html.facts_in
    monkeypatch.setattr(html, "facts_in", lambda *given: facts_in(*given)._replace(noindex_line=given[1] == b"b.html"))
    generate(Site(tmp_path / "1")).build()  # Its cache now holds a noindex that no worker's parser would find.
    answers = request.getfixturevalue("shared_at_once")
    assert generate(Site(tmp_path / "2")).build(jobs=2).skipped == {"noindex": 1}
    assert answers


@pytest.mark.parametrize(
    ("options", "again"),
    [({"urls_per_part": 9999}, ()), ({"images": True}, NAMES), ({"content_selector": "p"}, NAMES)],
)
def test_new_settings_parse_again_only_if_they_want_other_facts(site, parsed, options, again):
    generate(site).build(lastmod="content")
    parsed.clear()
    site.build(lastmod="content", **options)
    assert sorted(parsed) == list(again)


@pytest.mark.parametrize("harm", ["overwritten", "rows", "locked"])
def test_an_earlier_cache_that_cannot_be_read_only_costs_the_parsing(tmp_path, parsed, harm):
    generate(Site(tmp_path / "1")).build(cache_dir="cache")
    (earlier,) = (tmp_path / "cache").glob("*.sqlite")
    parsed.clear()
    if harm == "overwritten":
        earlier.write_bytes(b"no database" * 1000)
    with closing(sqlite3.connect(earlier, isolation_level=None)) as database:
        if harm != "overwritten":
            database.execute("BEGIN EXCLUSIVE" if harm == "locked" else "UPDATE batch SET facts = randomblob(40)")
        assert generate(Site(tmp_path / "2")).build(cache_dir="cache").urls == 3
    assert sorted(parsed) == list(NAMES)
