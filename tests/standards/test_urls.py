"""Stored fingerprints depend on `resolve`, so a change of URL parser must leave these answers as they are."""

import pytest

from fsmap.standards.urls import resolve


@pytest.mark.parametrize(
    ("reference", "url"),
    [
        ("", "https://e.test/a/b?q"),
        ("#top", "https://e.test/a/b?q"),
        ("?", "https://e.test/a/b?"),
        (" c\t d\n ", "https://e.test/a/c%20d"),
        ("../../%2E%2e/c/./d/..", "https://e.test/c/"),
        ("\\c\\d", "https://e.test/c/d"),
        ("https:c", "https://e.test/a/c"),
        ("http:c", "http://c/"),
        ("///c", "https://c/"),
        ("mâche^|`{}[]%zz%c3?é'\"", "https://e.test/a/m%C3%A2che%5E%7C%60%7B%7D%5B%5D%25zz%c3?%C3%A9%27%22"),
        ("c\0d", "https://e.test/a/c%00d"),
        ("HTTPS://Faß.Example:443", "https://xn--fa-hia.example/"),
        ("//0x7f.1:080", "https://127.0.0.1:80/"),
        ("//[0:0::1]", "https://[::1]/"),
        ("//me:p@ss word@e.test", "https://me:p%40ss%20word@e.test/"),
        ("//e.test:65536", None),
        ("//e test", None),
        ("mailto:me@e.test", None),
        ("caf\udce9", None),
    ],
)
def test_a_reference_leads_where_a_browser_would_go(reference, url):
    assert resolve(reference, "https://e.test/a/b?q") == url


@pytest.mark.parametrize("base", [None, "", "no URL", "https://e.test/\udce9"])
def test_a_relative_reference_needs_a_base(base):
    assert resolve("c", base) is None
