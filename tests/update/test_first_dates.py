"""Tests where a page's `content` date starts, when fsmap has no history of its own."""

import gzip
import os
import re
import shutil
from datetime import UTC, datetime
from pathlib import Path

import pytest

from tests.dates.support import commit, date, day, init
from tests.support import BASE, Site, files_in, git, page, posix_only, run

NAMESPACE = 'xmlns="http://www.sitemaps.org/schemas/sitemap/0.9"'
PUBLISHED = '<meta property="article:published_time" content="2018-02-03">'
TRUE = {"/a/": "2019-03-04", "/b%20c.html": "2019-05-06T07:08:09+00:00"}


def urlset(dates, origin=BASE):
    entries = "".join(f"<url><loc>{origin}{path}</loc><lastmod>{when}</lastmod></url>" for path, when in dates.items())
    return f'<?xml version="1.0"?><urlset {NAMESPACE}>{entries}</urlset>'


def index(*urls):
    return f"<sitemapindex {NAMESPACE}>{''.join(f'<sitemap><loc>{url}</loc></sitemap>' for url in urls)}</sitemapindex>"


LAYOUTS = {
    "plain": {"sitemap.xml": urlset(TRUE)},
    "after-a-blank-line": {"sitemap.xml": "\ufeff\n" + urlset(TRUE)},
    "gzip": {"sitemap.xml.gz": gzip.compress(urlset(TRUE).encode())},
    "astro": {"sitemap-index.xml": index(f"{BASE}/sitemap-0.xml"), "sitemap-0.xml": urlset(TRUE)},
    "languages": {"sitemap.xml": index("http://localhost:1313/en/sitemap.xml"), "en/sitemap.xml": urlset(TRUE)},
    "other-origin": {"sitemap.xml": urlset(TRUE, "http://localhost:4000")},
    "relative": {"sitemap.xml": urlset(TRUE, "")},
    "other-spellings": {"sitemap.xml": urlset({"/a/index.html": "2019-03-04", "/b c": "2019-05-06T08:08:09+01:00"})},
    "a-bare-ampersand": {"sitemap.xml": urlset({"/x?a&b": "", **TRUE})},
    "cut-short": {"sitemap.xml": urlset(TRUE)[:-5]},
    "a-missing-part": {"sitemap.xml": index(f"{BASE}/gone.xml", f"{BASE}/1.xml"), "1.xml": urlset(TRUE)},
}


@pytest.fixture
def generated(site):
    return site.add("a/index.html", "b c.html")


@pytest.mark.parametrize("files", LAYOUTS.values(), ids=list(LAYOUTS))
@pytest.mark.parametrize("out", ["site", "elsewhere"])
def test_another_tools_dates_are_kept_and_that_is_said_once(generated, files, out):
    for name, text in files.items():
        generated.write(name, text)
    site = Site(generated.root, Path(out).absolute())
    summary = site.build(lastmod="content", file_urls="keep", index_urls="slash")
    assert site.dates() == TRUE
    assert summary.warnings == []
    assert any(note.startswith("Kept the dates of 2 pages from") for note in summary.notes)
    assert not any("First run" in note for note in summary.notes)
    assert site.build(file_urls="keep", index_urls="slash").notes == []


@pytest.mark.parametrize("layout", ["languages", "astro"])
def test_a_live_sites_index_leads_to_its_parts(generated, tmp_path, serve, layout):
    live = Site(tmp_path / "live")
    for name, text in LAYOUTS[layout].items():
        live.write(name, text)
    generated.write("sitemap.xml", urlset(dict.fromkeys([*TRUE, "/new.html"], "2020-01")))
    generated.add("new.html").build(lastmod="content", previous=serve(files_in(live.root)))
    assert generated.dates() == TRUE | {"/new.html": "2020-01-01"}


@pytest.mark.parametrize("is_live", [False, True])
@pytest.mark.parametrize(("written", "counts"), [(date(7)[:10], False), (date(7 - 0.4), False), (date(6)[:10], True)])
def test_a_date_on_the_day_that_the_sitemap_was_written_counts_for_nothing(generated, serve, written, counts, is_live):
    generated.write("sitemap.xml", urlset({"/a/": written}), mtime=day(7))
    generated.build(lastmod="content", previous=serve(files_in(generated.root)) if is_live else None)
    assert generated.dates()["/a/"] == (written if counts else date(0))


def test_the_order_is_sitemap_git_page_mtime(site):
    for name in ("a", "b"):
        site.write(f"{name}.html", page(head=PUBLISHED))
    commit(init(site.root), 2)
    site.write("c.html", page(head=PUBLISHED))
    site.write("d.html", mtime=day(4))
    site.write("sitemap.xml", urlset({"/a.html": "2015-06-07", "/b.html": "0001-01-01T00:00:00+00:00"}))
    site.build(lastmod="content")
    assert site.dates() == {"/a.html": "2015-06-07", "/b.html": date(2), "/c.html": "2018-02-03", "/d.html": date(4)}


@pytest.mark.parametrize("broken", ["", page(), "<urlset><url><loc>a&b", b"\x1f\x8bnot gzip", b"\xff\xfe<\0"])
def test_a_broken_sitemap_of_another_tool_stops_nothing(generated, broken):
    generated.write("sitemap.xml", broken)
    assert generated.build(lastmod="content").warnings == []
    assert set(generated.dates().values()) == {date(0)}


@pytest.mark.parametrize("previous", [None, "site"])
def test_it_never_trips_the_guard(generated, previous):
    generated.write("sitemap.xml", urlset({f"/tag/{number}/": "" for number in range(300)}))
    assert generated.build(lastmod="content", previous=previous).changes == {"added": 2, "changed": 0, "removed": 300}


def backup_folder(site, *flags):
    """Return the folder that a verbose build names as holding the replaced sitemap."""
    return Path(re.search(r"is backed up in (.*)\.$", site.run("build", "--verbose", *flags).stderr, re.MULTILINE)[1])


def test_only_verbose_output_names_the_backup_of_a_replaced_sitemap(generated, tmp_path):
    flags = ["--state-dir", str(tmp_path / "my-state")]
    assert "backed up" not in generated.run("build", "--verbose", *flags).stderr
    generated.write("sitemap.xml", urlset(TRUE))
    stderr = generated.run("build", *flags).stderr
    assert "kept a backup (--verbose says where)" in stderr and "my-state" not in stderr
    assert (backup_folder(generated, *flags) / "sitemap.xml").read_text() == urlset(TRUE)


@pytest.mark.parametrize("lastmod", ["mtime", "content"])
def test_the_first_one_that_is_replaced_is_kept_and_can_be_used(generated, tmp_path, lastmod):
    for name, text in LAYOUTS["languages"].items():
        generated.write(name, text)
    assert "kept a backup" in generated.build(lastmod=lastmod).notes[-1]
    copy = backup_folder(generated, "--lastmod", lastmod) / "sitemap.xml"
    generated.write("sitemap.xml", urlset({}))
    assert generated.build(lastmod=lastmod).notes == []
    assert os.path.getmtime(copy) == day(0)
    shutil.rmtree(generated.root / "en")
    again = Site(generated.root, tmp_path / "again")
    again.build(lastmod="content", previous=copy)
    assert again.dates() == TRUE


def test_a_published_date_is_only_where_a_page_starts(site):
    modified = '<meta property="og:updated_time" content="2019-01-02">'
    for number, text in ((1, "first"), (3, "second")):
        site.write("a.html", page(text, PUBLISHED), mtime=day(number))
        site.write("b.html", page(text, PUBLISHED + modified), mtime=day(number))
        site.build(lastmod="meta,content")
        assert site.dates() == {"/a.html": "2018-02-03" if number == 1 else date(3), "/b.html": "2019-01-02"}


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ('<time itemprop="dateModified" datetime="2020-06-07">June</time>', "2020-06-07"),
        ('<meta itemprop="datePublished dateModified" content="2020-06-07">', "2020-06-07"),
        ('<span itemprop="dateModified">7 June 2020</span>', "2020-06-07"),
        ('<b itemprop="dateModified">2020-06-07</b><b itemprop="dateModified">2020-06-08</b>', ""),
        ('<div itemtype="https://schema.org/Comment"><b itemprop="dateModified">2020-06-07</b></div>', ""),
    ],
)
def test_microdata_counts_where_it_is_the_pages_own(site, body, expected):
    site.write("a.html", page(body))
    site.build(lastmod="meta")
    assert site.dates() == {"/a.html": expected}


def test_a_sitemap_that_lists_none_of_the_pages_is_named(generated):
    generated.write("sitemap.xml", urlset(TRUE, f"{BASE}/repository"))
    assert "lists none of these pages" in generated.build(lastmod="content").hints[0]


def test_after_a_first_build_by_mtime_the_replaced_sitemap_gives_the_dates_back(generated):
    generated.write("sitemap.xml", urlset(TRUE))
    assert "kept a backup" in generated.build(lastmod="mtime").notes[0]
    replaced = backup_folder(generated, "--lastmod", "mtime")
    assert generated.run("build", "--lastmod", "content", "--restore-dates", replaced).returncode == 0
    assert generated.dates() == TRUE


@pytest.mark.parametrize("folder", ["", "/manual"], ids=["from-the-base", "from-the-host"])
def test_paths_in_place_of_urls_are_read_under_a_base_path(generated, folder):
    generated.add("manual/index.html").write("sitemap.xml", urlset({"/manual/": "2019-01-02", **TRUE}, folder))
    summary = generated.build(lastmod="content", base_url=f"{BASE}/manual")
    assert generated.dates() == {f"/manual{path}": when for path, when in {"/manual/": "2019-01-02", **TRUE}.items()}
    assert not any(summary.changes.values())


@posix_only
@pytest.mark.parametrize("zone", ["Europe/London", "Asia/Tokyo", "America/Los_Angeles"])
def test_the_time_zone_does_not_decide_which_dates_are_the_builds(site, zone):
    written = datetime(2024, 3, 10, 23, 30, tzinfo=UTC).timestamp()
    days = {"a": "2024-03-09", "b": "2024-03-10", "c": "2024-03-11"}
    site.add(*(f"{name}.html" for name in days))
    entries = "".join(f"<url><loc>{BASE}/{name}.html</loc><lastmod>{on}</lastmod></url>" for name, on in days.items())
    site.write(
        "sitemap.xml", f'<urlset xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">{entries}</urlset>', written
    )
    site.run("build", "--lastmod", "content", env={"TZ": zone})
    assert site.dates() == {"/a.html": "2024-03-09", "/b.html": date(0), "/c.html": date(0)}


@pytest.mark.parametrize("command", ["build", "hook"])
def test_a_rewrite_in_git_beats_a_sitemap_that_was_kept_by_hand(site, command):
    names = [f"{name}.html" for name in "abcde"]
    site.add(*names).write("sitemap.xml", urlset({f"/{name}": "2015-06-07" for name in names}))
    commit(init(site.root), 1)  # an import
    site.write("a.html", page("Rewritten"))
    commit(site.root, 2)
    for name in names:
        site.write(name, (site.root / name).read_text().replace("<p>", "\n<p>"))
    commit(site.root, 3)  # a formatter
    site.write("b.html", page("Rewritten too"), day(4))
    git(site.root, "add", "b.html")
    site.run(command)
    assert site.dates() == {f"/{name}": "2015-06-07" for name in names} | {"/a.html": date(2), "/b.html": date(4)}


def test_one_builds_time_on_nearly_all_pages_is_no_date_however_old(site):
    of_build = {f"/{number}.html": f"2016-05-04T10:0{number % 3}:00+00:00" for number in range(18)}
    true = {"/a.html": "2014-01-02", "/b.html": "2015-03-04"}
    site.add(*(url[1:] for url in of_build | true)).write("sitemap.xml", urlset(of_build | true))
    assert "dates-alike" in run("validate", site.root / "sitemap.xml").stdout
    site.build(lastmod="content")
    assert site.dates() == dict.fromkeys(of_build, date(0)) | true
