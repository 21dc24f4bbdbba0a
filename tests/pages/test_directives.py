"""Tests how noindex, redirects, canonical links and robots.txt decide whether a page is listed."""

import pytest

import fsmap
from tests.support import page

NOINDEX = '<meta name="robots" content="noindex">'


def refresh(content):
    return f'<meta http-equiv="Refresh" content="{content}">'


def canonical(href):
    return f'<link rel="canonical" href="{href}">'


def url_or_reason(site, text, **options):
    """Build a site with this text in d/a.html, and return its URL or the reason why it is left out."""
    site.add("index.html").write("d/a.html", text)
    skipped = site.build(**options).skipped
    return next(iter(skipped)) if skipped else site.urls()[1]


@pytest.mark.parametrize(
    ("head", "expected"),
    [
        ('<meta content="noindex" name="robots">', "noindex"),
        ("<META NAME='ROBOTS' CONTENT='NOFOLLOW, NOINDEX'>", "noindex"),
        ("<meta name=googlebot content=none>", "noindex"),
        (f"<div></div>{NOINDEX}", "noindex"),
        ('<meta name="robots" content="noindex" title="<b></head>">', "noindex"),
        (f"</head><body>{NOINDEX.upper()}", "noindex"),
        (f"<!-- {NOINDEX} -->", "/d/a.html"),
        (f"<script>x = '</head>{NOINDEX}'</script>", "/d/a.html"),
        (f"<template>{NOINDEX}</template>", "/d/a.html"),
        (f"<textarea>{NOINDEX}</textarea>", "/d/a.html"),
        ('<meta name="robots" content="max-image-preview: none, noindexer">', "/d/a.html"),
        ('<meta name="robots"><meta name="description" content="noindex">', "/d/a.html"),
        ('<meta name="bingbot" content="noindex">', "/d/a.html"),
        (refresh("0; url=/new/"), "redirect"),
        (refresh("5;./new/"), "redirect"),
        (refresh("0; URL='https://other.test/'"), "redirect"),
        (refresh("300"), "/d/a.html"),
        (refresh("30; url=a.html"), "/d/a.html"),
        (refresh("soon; url=/new/"), "/d/a.html"),
        (f"<noscript>{refresh('0; url=/new/')}</noscript>", "/d/a.html"),
        (canonical("https://e.test/d/a.html#top"), "/d/a.html"),
        (canonical("HTTPS://E.TEST:443/d/%61.html"), "/d/a.html"),
        (canonical("a"), "/d/a"),
        (canonical("/d/a/"), "/d/a/"),
        (canonical("../a.html"), "canonical"),
        (canonical("a.html?page=2"), "canonical"),
        (canonical("http://e.test/d/a.html"), "/d/a.html"),
        (canonical("http://e.test/d/b.html"), "canonical"),
        ('<base href="/other/">' + canonical("a.html"), "canonical"),
        ('<base href="/">' + canonical("d/a.html"), "/d/a.html"),
        (canonical("file:///usr/share/doc/a.html"), "/d/a.html"),
        (canonical(""), "/d/a.html"),
        (canonical("https://[oops/"), "/d/a.html"),
        ("</head><body>" + canonical("/elsewhere"), "/d/a.html"),
    ],
)
def test_what_a_page_says(site, head, expected):
    assert url_or_reason(site, page(head=head)) == expected


def test_a_refresh_in_noscript_counts_when_the_body_is_empty(site):
    assert url_or_reason(site, f"<noscript>{refresh('0; url=/new/')}</noscript><script>go()</script>") == "redirect"


@pytest.mark.parametrize("encoding", ["gbk", "shift_jis", "utf-16", "utf-8-sig"])
def test_noindex_is_found_in_any_encoding(site, encoding):
    assert url_or_reason(site, f"<title>表示</title>{NOINDEX}".encode(encoding)) == "noindex"


@pytest.mark.parametrize(("padding", "expected"), [(2_000_000, "noindex"), (2_100_000, "/d/a.html")])
def test_only_the_first_two_megabytes_are_inspected(site, padding, expected):
    assert url_or_reason(site, page("x" * padding + NOINDEX)) == expected


def test_inspection_can_be_turned_off(site):
    assert url_or_reason(site, page(head=NOINDEX + canonical("/b")), inspect=False) == "/d/a.html"
    assert url_or_reason(site, page(head=canonical("/b")), obey_canonical=False) == "/d/a.html"


def test_a_spelling_that_another_file_owns_is_that_files(site):
    site.add("a/index.html").write("a.html", page(head=canonical("/a/")))
    assert site.build().skipped == {"canonical": 1}
    assert site.urls() == ["/a/"]


def test_framesets_and_their_frames_are_listed(site):
    site.add("menu.html").write("index.html", '<html><frameset><frame src="menu.html"></frameset></html>')
    site.build()
    assert site.urls() == ["/", "/menu.html"]


def test_canonicals_of_another_origin_are_named_with_both_fixes(site):
    for name in ("a.html", "b.html"):
        site.write(name, page(head=canonical(f"http://localhost:1313/{name}")))
    advice = r"http://localhost:1313.*--base-url.*--no-obey-canonical"
    with pytest.raises(fsmap.FsmapError, match=advice):
        site.build()
    with pytest.raises(fsmap.FsmapError, match=advice):
        site.add("c.pdf", "d.pdf", "e.pdf").build()
    assert "http://localhost:1313" in site.add("c.html", "d.html").build().warnings[0]


@pytest.mark.parametrize(
    ("rules", "is_listed"),
    [
        ("User-agent: *\nDisallow: /d/", False),
        ("\ufeffuser-AGENT : *  \r\n\r\n  disallow:/d # why\r\n", False),
        ("User-agent: *\nDisallow: /D/", True),
        ("User-agent: *\nDisallow: /d/\nAllow: /d/a", True),
        ("User-agent: *\nDisallow: /d/\nAllow: /d/", True),
        ("User-agent: *\nDisallow: /*.html$", False),
        ("User-agent: *\nDisallow: /*.htm$", True),
        ("User-agent: *\nDisallow:", True),
        ("User-agent: other\nDisallow: /d/", True),
        ("User-agent: *\nCrawl-delay: 5\nUser-agent: other\nDisallow: /d/", False),
        ("User-agent: *\nDisallow: /x\nUser-agent: other\nDisallow: /y\nUser-agent: *\nDisallow: /d", False),
    ],
)
def test_robots_txt(site, rules, is_listed):
    site.write("robots.txt", rules)
    assert url_or_reason(site, page()) == ("/d/a.html" if is_listed else "robots")


def test_robots_txt_is_disregarded_on_request_or_under_a_path(site):
    site.add("a.html").write("robots.txt", "User-agent: *\nDisallow: /")
    assert site.build(obey_robots=False).warnings == []
    assert "Ignored robots.txt" in site.build(base_url="https://e.test/docs/").warnings[0]
