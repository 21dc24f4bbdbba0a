"""`diff --show-content`, and the old pages that it reads."""

import json
import shutil
import tomllib
from pathlib import Path

import pytest

from fsmap.history import old_pages
from fsmap.history.old_pages import OldPage, OldPages
from fsmap.pages.addresses import Addresses
from tests.dates.support import commit, date, day, init
from tests.history.test_finding import answering
from tests.support import BASE, Site, files_in, page

WRITING = "<p>Leeks like a deep bed, which was dug over and manured in the autumn before.</p>"


@pytest.fixture
def published(site):
    site.write("a.html", page('Sow in May, and water well. <a href="/soil.html">Soil</a>'), mtime=day(1))
    site.write("b/index.html", page("Stays"), mtime=day(1))
    site.build(lastmod="content")
    shutil.copytree(site.root, "live")
    return site


def edit(site):
    site.write("a.html", page('Sow in June, and water well. <a href="/loam.html">Soil</a>'), mtime=day(3))


@pytest.mark.parametrize("source", ["--previous live", "--against live/sitemap.xml", "--against {url}", "git"])
def test_it_prints_the_words_and_links_that_differ(published, serve, source):
    if source == "git":
        commit(init(published.root), 1)
    edit(published)
    flags = source.format(url=serve(files_in(Path("live")))).split() if source != "git" else []
    done = published.run("diff", "--show-content", *flags)
    assert done.stdout.splitlines() == [
        f"re-dated  {BASE}/a.html  {date(1)} -> {date(3)}",
        "  text: Sow in [-May,-] {+June,+} and water well.",
        "  link: [-/soil/-] {+/loam/+}",
    ]
    assert done.returncode == 1 and "hint" not in done.stderr


def test_json_has_them_only_when_asked(published):
    edit(published)
    published.add("new.html")
    lines = published.run("diff", "--json", "--show-content", "--previous", "live").stdout.splitlines()
    assert [len(json.loads(line)["content"] or "") for line in lines] == [2, 0]
    assert "content" not in json.loads(published.run("diff", "--json").stdout.splitlines()[0])


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ("<p>Put it in to the bed", "<p>Put it into the bed", "text: Put it [-in to-] {+into+} the bed"),
        ("<table><td>✓<td>", "<table><td><td>✓", "cell: "),
        ("<pre>a\n b</pre>", "<pre>a\n  b</pre>", "code: [-' b'-] {+'  b'+}"),
        ("<pre>dig<br>a<br> b</pre>", "<pre>dig<br>a<br>  b</pre>", "code: [-' b'-] {+'  b'+}"),
        ("<p>Sow 2 rows of 9 now", "<p>Sow 3 rows of 8 now", "text: Sow [-2-] {+3+} rows of [-9-] {+8+} now\n"),
        ("<p>Dig", "<p><s>Dig</s>", "struck: {+Dig+}"),
        ("<p>Dig", "<p>Dig \x1b[2J", "text: Dig {+\\x1b[2J+}"),
        (
            "".join(f"<p>Row {n}.<p>Stays {n}." for n in range(30)),
            "".join(f"<p>Bed {n}.<p>Stays {n}." for n in range(30)),
            "and 10 more",
        ),
    ],
    ids=["spaces", "cells", "indent", "breaks", "close", "struck", "control", "many"],
)
def test_every_kind_of_edit_is_shown(site, old, new, expected):
    site.write("a.html", f"<title>A</title>{old}")
    site.build(lastmod="content")
    shutil.copytree(site.root, "live")
    site.write("a.html", f"<title>A</title>{new}", mtime=day(3))
    assert f"\n  {expected}" in site.run("diff", "--show-content", "--previous", "live").stdout


@pytest.mark.parametrize("is_committed", [False, True])
def test_with_no_old_page_it_says_once_how_to_give_one_and_asks_no_server(site, serve, is_committed):
    requests = []
    base = serve(type("Counting", (answering(500),), {"log_message": lambda *_: requests.append(1)}))
    site.add("a.html", "b.html").build(lastmod="content", base_url=base)
    for name in ("a.html", "b.html"):
        site.write(name, page("edited"), mtime=day(3))
    if is_committed:
        commit(init(site.root), 3)
    done = site.run("diff", "--show-content", "--base-url", base)
    assert len(done.stdout.splitlines()) == 2 and requests == []
    assert done.stderr.count("with --against") == 1


def test_under_mtime_it_shows_that_nothing_differs(site):
    site.add("a.html").build()
    shutil.copytree(site.root, "live")
    site.write("a.html", mtime=day(3))
    assert "are the same" in site.run("diff", "--show-content", "--previous", "live").stdout


def stamped(site, number, stamp):
    for name in "abcdef":
        writing = WRITING.replace("deep", "deeper") if name == "a" and number > 1 else WRITING
        site.write(
            f"{name}.html",
            f'<main><h1>{name}</h1><div class="post">{writing}</div>{stamp.format(number)}</main>',
            day(number),
        )


@pytest.mark.parametrize(
    ("stamp", "ignored", "expected"),
    [
        ('<div class="end">Thanks. <b class="build x:y">Build {}</b></div>', None, ".build"),
        ('<pre>dig()\n<span class="r-out">took 0.{} secs</span></pre>', ".ad", ".ad, .r-out"),
        ("<p>Build {}</p>", None, "main > p:last-child"),
    ],
)
def test_the_line_that_it_suggests_stills_the_dates(site, stamp, ignored, expected):
    stamped(site, 1, stamp)
    site.build(lastmod="content", content_ignore=ignored)
    shutil.copytree(site.root, "live")
    stamped(site, 2, stamp)
    flags = ["--content-ignore", ignored] if ignored else []
    assert "`fsmap diff --show-content`" in site.run("build", "--check", *flags).stderr
    hint = site.run("diff", "--show-content", "--previous", "live", *flags).stderr.splitlines()[-1]
    assert tomllib.loads(hint.partition("fsmap.toml: ")[2]) == {"content-ignore": expected}
    for number in (2, 3):
        stamped(site, number, stamp)
        assert not any(site.build(content_ignore=expected).changes.values())


def test_it_does_not_suggest_to_ignore_the_writing(site):
    for number, word in enumerate(("deep", "shallow"), 1):
        shutil.copytree(site.root, "live", dirs_exist_ok=True)
        for name in "abc":
            site.write(
                f"{name}.html",
                f'<main><h1>{name}</h1><div class="post">{WRITING * 2}</div></main>'.replace("deep", word),
                day(number),
            )
        if number == 1:
            site.build(lastmod="content")
    done = site.run("diff", "--show-content", "--previous", "live")
    assert "shallow" in done.stdout and "content-ignore" not in done.stderr


def reader(site, named):
    return OldPages(named, site.root, Addresses.of(site.settings()))


@pytest.mark.parametrize("named", ["live", "live/sitemap.xml", "{url}", "{url}/", "{url}/sitemap.xml?fresh=1", None])
def test_an_old_page_is_read_from_a_folder_the_live_site_or_git(published, serve, named):
    old = {name: (published.root / name).read_bytes() for name in ("a.html", "b/index.html")}
    if not named:
        commit(init(published.root.parent), 1)  # with the root in a subfolder
    edit(published)
    shutil.rmtree(published.root / "b")
    pages = reader(published, named and named.format(url=serve(files_in(Path("live")))))
    assert pages.read(f"{BASE}/a.html") == OldPage(b"a.html", old["a.html"])
    assert pages.read(f"{BASE}/b/") == OldPage(b"b/index.html", old["b/index.html"])
    assert pages.read(f"{BASE}/never.html") is None
    assert pages.read("https://other.test/a.html") is None


@pytest.mark.parametrize("named", ["missing", "site", "site/sitemap.xml"])
def test_neither_the_working_folder_nor_the_root_has_old_pages(published, tmp_path, named):
    Site(tmp_path).add("a.html")
    assert reader(published, named).read(f"{BASE}/a.html") is None


def test_an_old_address_does_not_lead_out_of_the_folder(published):
    assert reader(published, "live").read(f"{BASE}/%2e%2e/site/a.html") is None


@pytest.mark.parametrize(("status", "expected"), [(200, 3), (404, 3), (503, 1)])
def test_the_live_site_is_asked_for_a_bounded_number_of_pages(site, serve, monkeypatch, status, expected):
    requests = []
    monkeypatch.setattr(old_pages, "MOST_DOWNLOADS", 3)
    pages = reader(site, serve(type("Counting", (answering(status),), {"log_message": lambda *_: requests.append(1)})))
    found = [pages.read(f"{BASE}/{number}.html") for number in range(5)]
    assert len(requests) == expected and sum(map(bool, found)) == 3 * (status == 200)
