"""Tests the entries that extra URLs get, and the tags that `[[rules]]` add."""

from pathlib import Path

import pytest

import fsmap
from tests.sitemap.extensions.support import tags
from tests.support import BASE, page


def with_extras(site, text, **options):
    Path("extra.txt").write_bytes(text.encode())
    return site.add("index.html").build(extra_urls="extra.txt", **options)


@pytest.mark.parametrize(
    ("line", "url", "date"),
    [
        ("https://e.test/view?widget=3&count>2 2004-09-22", "/view?widget=3&count%3E2", "2004-09-22"),
        ("/shop?id=7&PHPSESSID=abc#top", "/shop?id=7", ""),
        ("cart;jsessionid=1?ASPSESSIONIDQQ=2&cfid=3", "/cart", ""),
        ("/caf%C3%A9/ü", "/caf%C3%A9/%C3%BC", ""),
        ("\ufeff# a note\r\n\r\n  /a\t2024-01-08T10:30:00+01:00  # why\r\n", "/a", "2024-01-08T09:30:00+00:00"),
        ("/a,2024/1/8", "/a", "2024-01-08"),
        ("/a, 8 Jan 2024", "/a", "2024-01-08"),
        ('"/a","2024-01-08 09:30:00"', "/a", "2024-01-08T09:30:00+00:00"),
        ("/a;2024-01-08 09:30", "/a", "2024-01-08T09:30:00+00:00"),
        ("sep=;\nURL;Last modified\n;;\n/a;2024-01-08;", "/a", "2024-01-08"),
        ("/a,8 Jan 2024", "/a", "2024-01-08"),
        ('/a,"January 8, 2024"', "/a", "2024-01-08"),
        ("/a,2024-01-08/more", "/a,2024-01-08/more", ""),
        ("/map/1,2", "/map/1,2", ""),
        ("/a 2024-01-08\n/a 2024-02-01\n/\nhttps://e.test/", "/a", "2024-02-01"),
    ],
)
def test_an_extra_url(site, line, url, date):
    assert with_extras(site, line).warnings == []
    assert [entry for entry in site.entries() if entry[0] != "/"] == [(url, date)]
    assert site.urls().count("/") == 1


@pytest.mark.parametrize("line", ["/a,01/02/2024", "/a;1.2.24", "/a 01/02/2024", "/a,2024-13-01"])
def test_a_doubtful_date_is_neither_guessed_nor_taken_for_part_of_the_url(site, line):
    with pytest.raises(fsmap.FsmapError, match=r"extra\.txt:1: .* is not a date"):
        with_extras(site, line)


def test_extra_urls_out_of_scope_are_named_by_line(site):
    text = "http://e.test/docs/a\nhttps://e.test/other\nhttps://sub.e.test/docs/\n/b\nhttps://e.test:81/docs/\n../c"
    (warning,) = with_extras(site, text, base_url=f"{BASE}/docs").warnings
    assert warning.places == [f"extra.txt:{line} (it is not under {BASE}/docs/)" for line in (1, 2, 3)]
    assert warning.endswith(" and 2 more")
    assert site.urls() == ["/docs/", "/docs/b"]


def test_an_extra_url_does_not_bring_back_what_must_not_be_indexed(site):
    site.write("a/index.html", page(head='<meta name="robots" content="noindex">'))
    site.write("robots.txt", "User-agent: *\nDisallow: /b")
    with_extras(site, "/a/\n/b")
    assert site.urls() == ["/"]


def test_a_date_with_two_readings_is_refused(site):
    with pytest.raises(fsmap.FsmapError, match=r"extra.txt:2: '01/02/2024' is not a date"):
        with_extras(site, "/a\n/b 01/02/2024")


def test_the_last_rule_that_matches_wins(site):
    site.add("a.html", "blog/b.html", "blog/old/c.html")
    rules = [{"match": "blog/", "priority": 0.8, "changefreq": "Weekly"}, {"match": "old", "priority": 0}]
    with_extras(site, "/blog/feed", rules=rules)
    assert tags(site, "<(?:changefreq|priority)>(.*?)<") == {
        "/": [],
        "/a.html": [],
        "/blog/b.html": ["weekly", "0.8"],
        "/blog/feed": ["weekly", "0.8"],
        "/blog/old/c.html": ["0.0"],
    }
