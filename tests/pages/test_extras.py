"""Extra URLs, [[rules]], translations and images."""

import re
from pathlib import Path

import pytest
from lxml import etree

import fsmap
from tests.support import BASE, page, schema


def with_extras(site, text, **options):
    Path("extra.txt").write_bytes(text.encode())
    return site.add("index.html").build(extra_urls="extra.txt", **options)


def tags(site, pattern):
    """By URL, what the pattern finds in each entry."""
    lines = b"".join(site.parts().values()).decode().replace(BASE, "").splitlines()
    return {re.search("<loc>(.*?)<", line)[1]: re.findall(pattern, line) for line in lines if line.startswith("<url>")}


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
    assert warning.endswith("extra.txt:1, extra.txt:2, extra.txt:3 and 2 more")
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


def alternates(site):
    return {url: dict(found) for url, found in tags(site, 'hreflang="(.*?)" href="(.*?)"').items()}


@pytest.mark.parametrize("urls_per_part", [1, 4000])
def test_alternates_are_mutual_and_name_only_listed_pages(site, urls_per_part):
    site.add("en/a/index.html", "de/a/index.html", "cn/a/index.html", "en/only.html", "shared.html")
    site.write("de/only.html", page(head='<meta name="robots" content="noindex">'))
    options = {"locales": "en,de,zh-hans=cn", "urls_per_part": urls_per_part}
    site.build(**options)
    all_three = {"en": "/en/a/", "de": "/de/a/", "zh-Hans": "/cn/a/"}
    assert alternates(site) == dict.fromkeys(all_three.values(), all_three) | {"/en/only.html": {}, "/shared.html": {}}
    (site.root / "cn/a/index.html").unlink()
    site.build(**options)
    assert alternates(site)["/en/a/"] == alternates(site)["/de/a/"] == {"en": "/en/a/", "de": "/de/a/"}


def test_one_language_may_be_in_the_root(site):
    site.add("a.html", "de/a.html", "de/de/a.html", "b.html").build(locales="en=.,x-default=.,de")
    twins = {"en": "/a.html", "x-default": "/a.html", "de": "/de/a.html"}
    assert alternates(site) == {"/a.html": twins, "/de/a.html": twins, "/de/de/a.html": {}, "/b.html": {}}


@pytest.mark.parametrize("code", ["zh_CN", "en-UK", "english", "xx", "en,EN"])
def test_a_bad_language_code_is_an_error(site, code):
    with pytest.raises(fsmap.FsmapError, match="locales"):
        site.settings(locales=code)


def test_images_are_the_contents_own_and_absolute(site):
    body = '<img src="b c.png"><img src="/x?a=1&amp;b=2"><img src="data:,"><img src="b c.png"><img src="//cdn.test/i">'
    site.write("d/a.html", f'<header><img src="logo.png"></header><main>{body}<nav><img src="next.png"></nav></main>')
    site.write("many.html", page("".join(f'<img src="{number}.png">' for number in range(1200))))
    site.build(images=True)
    images = tags(site, "<image:loc>(.*?)<")
    assert images["/d/a.html"] == ["/d/b%20c.png", "/x?a=1&amp;b=2", "https://cdn.test/i"]
    assert len(images["/many.html"]) == 1000


@pytest.fixture
def with_everything(site):
    for number in range(30):
        site.write(f"{'en' if number % 2 else 'de'}/{number // 2}.html", page(f'<img src="it\'s{"s" * 500}.png">' * 2))
    rules = [{"match": "de/", "priority": 0.00001, "changefreq": "daily"}]
    site.build(
        locales="en,de", images=True, rules=rules, lastmod="content", max_bytes=4000, extra_sitemap=f"{BASE}/x?a&b"
    )
    return [path.read_bytes() for path in site.root.glob("sitemap-*.xml")]


def test_the_byte_cap_counts_the_extensions(with_everything):
    assert max(map(len, with_everything)) <= 4000
    assert b"".join(with_everything).count(b"<image:loc>") == 30


def test_the_extensions_pass_the_schemas(site, with_everything):
    for data in [*with_everything, (site.root / "sitemap.xml").read_bytes()]:
        schema().assertValid(etree.fromstring(data))
