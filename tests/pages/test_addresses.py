"""Tests the URL that each file gets."""

import os
import re
from urllib.parse import unquote_to_bytes

import pytest
from hypothesis import given, settings, strategies

from tests.support import BASE, joined, linux_only, listed_in, posix_only, temporary_site


@pytest.mark.parametrize(
    ("options", "urls"),
    [
        ({}, "/ /a.me/ /aindex.html /b.pdf /old/index.htm /v1.2.html"),
        ({"file_urls": "bare"}, "/ /a.me/ /aindex /b.pdf /old/index /v1.2"),
        ({"file_urls": "slash"}, "/ /a.me/ /aindex/ /b.pdf /old/index/ /v1.2/"),
        ({"index_urls": "bare"}, "/ /a.me /aindex.html /b.pdf /old/index.htm /v1.2.html"),
        ({"index_urls": "keep"}, "/a.me/index.html /aindex.html /b.pdf /index.html /old/index.htm /v1.2.html"),
        ({"index_name": ["index.htm", "index.html"]}, "/ /a.me/ /aindex.html /b.pdf /old/ /v1.2.html"),
    ],
)
def test_url_styles(site, options, urls):
    site.add("index.html", "a.me/index.html", "aindex.html", "b.pdf", "old/index.htm", "v1.2.html").build(**options)
    assert site.urls() == urls.split()


def test_the_first_index_name_that_is_present_wins(site):
    site.add("a/index.html", "a/default.htm").build(index_name=["default.htm", "index.html"])
    assert site.urls() == ["/a/", "/a/index.html"]


@pytest.mark.parametrize(
    ("files", "options", "url", "loser"),
    [
        (["a.html", "a/index.html"], {"file_urls": "slash"}, "/a/", "a.html"),
        (["a.html", "a/index.html"], {"file_urls": "bare", "index_urls": "bare"}, "/a", "a.html"),
        (["a.html", "a.htm"], {"file_urls": "bare"}, "/a", "a.htm"),
    ],
)
def test_two_files_with_one_url(site, files, options, url, loser):
    summary = site.add(*files).build(**options)
    assert site.urls() == [url]
    assert summary.skipped == {"duplicate": 1}
    assert summary.warnings[0].endswith(f": {loser}")


@pytest.mark.parametrize(
    ("base", "url"),
    [
        ("https://e.test/docs", "https://e.test/docs/a.html"),
        ("HTTP://E.test:8080//", "http://e.test:8080/a.html"),
        ("https://e.test:443", "https://e.test/a.html"),
        ("https://bücher.test/ü b/", "https://xn--bcher-kva.test/%C3%BC%20b/a.html"),
        ("https://e.test/r&d--x", "https://e.test/r&d--x/a.html"),
    ],
)
def test_base_urls(site, base, url):
    site.add("a.html").build(base_url=base)
    assert listed_in(site.root / "sitemap.xml")[1][0][0] == url
    assert not site.build(base_url=base).changed


@posix_only
def test_names_are_encoded_exactly_once(site):
    site.add("é.html", "a b&c.html", "50%.html", "a%20b.html", "q?#.html", "c++.html", "it's(1)!.html").build()
    expected = "/%C3%A9.html /50%25.html /a%20b%26c.html /a%2520b.html /c%2B%2B.html /it's(1)!.html /q%3F%23.html"
    assert site.urls() == expected.split()
    assert b"it&apos;s" in site.parts()["sitemap.xml"]


PIECES = [b"%2F", b"%41", b"..", "é字😀".encode(), *(bytes([byte]) for byte in range(1, 256) if byte != ord("/"))]
names = joined(PIECES, most=12).map(lambda name: b"n" + name)
paths = strategies.lists(names, min_size=1, max_size=3).map(lambda steps: b"/".join(steps) + b".html")


@linux_only
@settings(max_examples=40)
@given(strategies.sets(paths, min_size=1, max_size=30), strategies.sampled_from(["mtime", "content"]))
def test_any_name_survives_the_trip_to_a_url_and_back(paths, lastmod):
    with temporary_site() as site:
        site.add(*map(os.fsdecode, paths)).build(urls_per_part=4, lastmod=lastmod)
        assert sorted(unquote_to_bytes(url[1:]) for url in site.urls()) == sorted(paths)
        assert all(re.fullmatch(r"([A-Za-z0-9._~!*'()/-]|%[0-9A-F]{2})+", url) for url in site.urls())


@linux_only
def test_a_url_of_2048_characters_is_left_out(site):
    folder = "/".join(["d" * 199] * 10)
    room = 2047 - len(f"{BASE}/{folder}/.html")
    summary = site.add(f"{folder}/{'a' * room}.html", f"{folder}/{'b' * (room + 1)}.html").build()
    assert [len(BASE + url) for url in site.urls()] == [2047]
    assert summary.skipped == {"too-long": 1}
    assert "2,048" in summary.warnings[0]
