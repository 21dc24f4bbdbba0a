"""Translations, videos, news and robots.txt."""

import copy
import random
import time

import pytest
from lxml import etree

from tests.commands.validate.support import check, found, index, redirect, url, urlset
from tests.sitemap.extensions.support import HOUR, article, html, links, w3c
from tests.support import BASE, schema

A, B, C = (f"{BASE}/{name}" for name in "abc")


def linking(loc, **targets):
    return url(loc, links(**targets).replace("<link", "<xhtml:link").replace(">", "/>"))


def elements(prefix, **texts):
    return "".join(f"<{prefix}:{name}>{text}</{prefix}:{name}>" for name, text in texts.items() if text is not None)


def video(**more):
    usual = {"thumbnail_loc": f"{BASE}/t.jpg", "title": "t", "description": "d", "content_loc": f"{BASE}/v.mp4"}
    return elements("video", video=elements("video", **usual | more))


def news(language="en", **more):
    publication = elements("news", name="Seeds", language=language)
    usual = {"publication": publication, "publication_date": w3c(int(time.time())), "title": "t"}
    return elements("news", news=elements("news", **usual | more))


def findings(site, *entries):
    report = check(site.write("s.xml", urlset(*entries)))
    return found(report), {finding.check.severity for finding in report.findings}


@pytest.mark.parametrize(("code", "fix"), [("jp", "ja"), ("en_UK", "en-GB"), ("english", "en"), ("es_419", "es")])
def test_a_code_that_google_ignores(site, code, fix):
    (finding,) = check(site.write("s.xml", urlset(linking(A, **{code: A})))).findings
    assert (finding.check.name, finding.check.severity) == ("hreflang-code", "warning")
    assert f"(use {fix})" in finding.examples[0].detail


@pytest.mark.parametrize(
    ("entries", "expected"),
    [
        ([linking(A, en=A, DE=B, x_default=A, fr="https://e.fr/"), linking(B, de=B, en=A)], []),
        ([linking(A, en=A, de=B)], []),
        ([linking(A, de=B), linking(B, en=A, de=B)], [("hreflang-self", 3)]),
        ([linking(A, en=A, EN=B)], [("hreflang-clash", 3)]),
        ([linking(A, en=A, de=B), B], [("hreflang-return", 3)]),
        ([linking(A, en=A, de=B), linking(B, de=B, fr=C), linking(C, de=B, fr=C)], [("hreflang-return", 3)]),
    ],
    ids=["good", "not-listed", "no-self", "clash", "no-links-back", "other-links-back"],
)
def test_sets_of_translations(site, entries, expected):
    assert findings(site, *entries) == (expected, {"warning"} if expected else set())


@pytest.mark.parametrize(
    ("rule", "severity", "extension"),
    [
        ("bad-video", "error", video(title=None)),
        ("bad-video", "error", video(title="t" * 101)),
        ("bad-video", "error", video(duration="PT5S")),
        ("bad-video", "error", video(rating=5, duration=5)),
        ("unusable-video", "warning", video(content_loc=None)),
        ("unusable-video", "warning", video(content_loc=A)),
        ("unusable-video", "warning", video(content_loc="https://www.youtube.com/embed/a")),
        ("unusable-video", "warning", video(thumbnail_loc="t.jpg")),
        ("unusable-video", "warning", video(description=" ")),
        ("unusable-video", "warning", video(duration=0)),
        ("bad-news", "error", news("en-US")),
        ("bad-news", "error", news(publication_date="yesterday")),
        ("unusable-news", "warning", news(title="")),
        ("unusable-news", "warning", news() * 2),
        ("old-news", "warning", news(publication_date="2020-01-01")),
    ],
    ids=range(15),
)
def test_a_fault_of_a_video_or_an_article(site, rule, severity, extension):
    assert findings(site, url(A, extension), url(B, video() + news())) == ([(rule, 3)], {severity})


def test_a_file_may_hold_a_thousand_articles(site):
    assert findings(site, *(url(f"{A}{number}", news()) for number in range(1002)))[0] == [("unusable-news", 1003)]


def test_an_error_is_just_what_the_schemas_reject(site):
    more = {"duration": 5, "rating": "4.5", "publication_date": "2024-01-08", "tag": "a", "live": "no"}
    good, chance = etree.fromstring(urlset(url(A, video(**more) + news())).encode()), random.Random(1)
    texts = ["", "0", "-1", "+7", "5.5", "28801", "no", "No ", "en", "EN", "x" * 101, "2024-02-30", "2024-01-08Z"]
    texts += ["2024-01-08T09:30:00", "2024-01-08T09:30Z"]
    news_date = "{http://www.google.com/schemas/sitemap-news/0.9}publication_date"
    verdicts = []
    for _ in range(600):
        root = copy.deepcopy(good)
        node, other = chance.choices([each for extension in root[0][1:] for each in extension.iterdescendants()], k=2)
        match chance.randrange(4):
            case 0:
                node.getparent().remove(node)
            case 1:
                other.addnext(copy.deepcopy(node))
            case 2:
                other.append(copy.deepcopy(node))
            case _:
                node.text = chance.choice([text for text in texts if "loc" not in node.tag or ":" not in text])
        written = etree.tostring(root)
        for date in root.iter(news_date):  # the one place where Google's guidelines allow more than its schema
            date.text = date.text.replace("T09:30Z", "T09:30:00Z")
        verdicts.append(is_valid := schema().validate(root))
        assert (not check(site.write("s.xml", written)).errors) == is_valid, written
    assert 50 < sum(verdicts) < 550


def test_a_url_in_the_news_and_in_a_usual_part_is_no_duplicate(site):
    site.write("a.xml", urlset(A, B))
    site.write("b.xml", urlset(url(A, news()), url(A, news())))
    site.write("news.xml", urlset(B))
    start = site.write("s.xml", index(*(f"{BASE}/{name}.xml" for name in ("a", "b", "news"))))
    assert found(check(start)) == [("duplicate", 4)]


IMAGE = elements("image", image=elements("image", loc=f"{BASE}/i.jpg"))


@pytest.mark.parametrize(
    ("first", "name", "second", "is_duplicate"),
    [
        ("", "b.xml", video(), False),
        ("", "b.xml", IMAGE, False),
        (IMAGE, "b.xml", video(), False),
        (video(), "b.xml", news(), False),
        (video(), "b.xml", video(), True),
        (IMAGE, "b.xml", IMAGE, True),
        *(("", name, "", False) for name in ("sitemap_news1.xml", "News-sitemap.xml", "googlenews.xml")),
        *(("", name, "", True) for name in ("newsletter.xml", "sitemap-newsroom.xml", "renews.xml", "videos.xml")),
    ],
    ids=range(13),
)
def test_a_url_in_two_parts_is_a_duplicate_if_both_are_for_the_same_thing(site, first, name, second, is_duplicate):
    site.write("a.xml", urlset(url(A, first)))
    site.write(name, urlset(url(A, second)))
    start = site.write("s.xml", index(f"{BASE}/a.xml", f"{BASE}/{name}"))
    assert found(check(start)) == [("duplicate", 3)] * is_duplicate


@pytest.mark.parametrize("extension", [video(), news(), IMAGE], ids=range(3))
def test_a_url_twice_in_one_file_is_always_a_duplicate(site, extension):
    assert findings(site, A, url(A, extension))[0] == [("duplicate", 4)]


@pytest.mark.parametrize(
    ("extension", "rules"),
    [
        (news(publication_date=time.strftime("%Y-%m-%dT%H:%M+01:00", time.gmtime())), []),
        (news(publication_date="2020-01-08T09:30Z"), ["old-news"]),
        (news(publication_date="2020-01-08T09:30"), ["bad-news"]),
        (video(publication_date="2020-01-08T09:30Z"), ["bad-video"]),
    ],
    ids=range(4),
)
def test_only_a_news_date_may_lack_seconds(site, extension, rules):
    assert findings(site, url(A, extension))[0] == [(rule, 3) for rule in rules]


@pytest.mark.parametrize("age", [HOUR, 100 * HOUR])
def test_what_fsmap_writes_has_no_finding(site, age):
    site.write("a.html", article(int(time.time()) - age))
    site.write("b.html", html(links(de="a.html", x_default="/c.html") + '<meta name="description" content="d">'))
    site.write("c.html", html('<meta name="description" content="d">', 'a <video src="v.mp4" poster="p.png"></video>'))
    site.build(alternates=True, videos=True, news="Seeds")
    assert all(tag in b"".join(site.parts().values()) for tag in (b"<xhtml:", b"<video:"))
    assert found(check(site.out / "sitemap.xml", f"{BASE}/")) == []


@pytest.mark.parametrize(("address", "counts"), [(None, True), (f"{BASE}/", True), (f"{BASE}/docs/", False)])
def test_robots_txt_beside_the_file(site, address, counts):
    site.write("robots.txt", "User-agent: *\nDisallow: /docs/b")
    report = check(site.write("s.xml", urlset(f"{BASE}/docs/a", f"{BASE}/docs/b")), address)
    assert found(report) == [("robots-forbidden", 4)] * counts
    assert not report.errors and all("robots.txt:2" in each.examples[0].detail for each in report.findings)


def test_robots_txt_on_the_host_and_on_no_other(server, other_host):
    start = server.publish({"/a": "", "/b": ""})
    server.answers["/robots.txt"] = other_host.answers["/robots.txt"] = "User-agent: *\nDisallow: /b"
    assert found(check(start)) == [("robots-forbidden", 4)]
    server.answers["/robots.txt"] = redirect(f"{other_host.url}/robots.txt")
    assert (found(check(start)), other_host.asked) == ([], [])
