"""Tests all the extensions in one sitemap: its size limits, the schemas, and what another reader makes of it."""

import pytest
from lxml import etree

from tests.sitemap.extensions.support import HOUR, NOW, fields, html, json_ld, links, w3c
from tests.support import BASE, files_in, package, page, schema

HOSTILE = "<b>Peas</b> & \"beans\" ]]> <!-- --> </url>\n\U0001f331\u2028'end'"
EVERYTHING = {"alternates": True, "images": True, "videos": True, "news": "Seeds & <Soil>"}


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


@pytest.fixture
def declaring(site, monkeypatch):
    monkeypatch.setenv("SOURCE_DATE_EPOCH", str(NOW))
    video = {"thumbnailUrl": "t.jpg?a&b", "contentUrl": "v.mp4", "duration": "PT1M5S", "uploadDate": "2023-01-02"}
    head = links(en="/prices.html", fr="/tarifs.html")
    head += json_ld("VideoObject", name=f"\0\x0b{HOSTILE}", description=HOSTILE, **video)
    head += json_ld("NewsArticle", headline=HOSTILE, datePublished=w3c(NOW - HOUR))
    site.write("prices.html", html(head, '<img src="i.png">'))
    site.write("tarifs.html", html(lang="fr"))
    return site


@pytest.mark.parametrize("lastmod", ["mtime", "content"])
def test_pages_text_stays_text_and_passes_the_schemas(declaring, lastmod):
    assert declaring.build(**EVERYTHING, lastmod=lastmod).warnings == []
    usual, news = declaring.parts().values()
    for data in (usual, news):
        schema().assertValid(etree.fromstring(data))
    (video,), (article,) = fields(usual, "video")["/prices.html"], fields(news, "news")["/prices.html"]
    assert (video["title"], video["description"], article["title"]) == (HOSTILE,) * 3
    assert article["name"] == "Seeds & <Soil>"
    assert not declaring.build(**EVERYTHING, lastmod=lastmod).changed


def test_ultimate_sitemap_parser_reads_the_same_values(declaring, serve):
    package("usp")
    from usp.tree import sitemap_tree_for_homepage

    base = serve(files_in(declaring.root))
    declaring.build(**EVERYTHING, base_url=base, robots_line=True)
    pages = list(sitemap_tree_for_homepage(base, use_known_paths=False).all_pages())
    usual, news = (each for each in pages if each.url == f"{base}/prices.html")
    assert usual.alternates == [("en", f"{base}/prices.html"), ("fr", f"{base}/tarifs.html")]
    assert [image.loc for image in usual.images] == [f"{base}/i.png"]
    story = news.news_story
    assert (story.publication_name, story.publication_language) == ("Seeds & <Soil>", "en")
    assert (story.title, story.publish_date.timestamp()) == (HOSTILE, NOW - HOUR)
