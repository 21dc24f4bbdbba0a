"""Tests `--alternates`, which finds translations by the pages' own links."""

from pathlib import Path

import pytest

from tests.sitemap.extensions.support import alternates, html, links

NOINDEX = '<meta name="robots" content="noindex">'
PAIR = {"en": "/en/prices.html", "fr": "/fr/tarifs.html"}


def build(site, **options):
    """Return the pages that got links, and all the messages."""
    summary = site.build(alternates=True, **options)
    return {url: found for url, found in alternates(site).items() if found}, summary.warnings + summary.hints


def mutual(**urls):
    return dict.fromkeys((url for url in urls.values() if url.startswith("/")), urls)


@pytest.mark.parametrize(
    ("english", "french"),
    [
        (links(**PAIR), links(**PAIR)),
        (links(**PAIR), ""),
        (links(fr="../fr/tarifs.html"), ""),
        (links(fr="/fr/tarifs"), links(EN="https://e.test/en/prices/#top")),
    ],
    ids=["both", "one-way", "no-self", "other-spellings"],
)
def test_a_set_is_mutual_includes_itself_and_uses_the_listed_urls(site, english, french):
    site.write("en/prices.html", html(english))
    site.write("fr/tarifs.html", html(french, lang="fr"))
    assert build(site)[0] == mutual(**PAIR)
    assert site.build(alternates=True).warnings == []


def test_sets_join_through_a_shared_page_and_keep_other_domains(site):
    site.write("a.html", html(links(en="a.html", de="b.html")))
    site.write("b.html", html(links(de="b.html", fr="c.html", ja="https://e.jp/a"), lang="de"))
    site.write("c.html", html(lang="fr"))
    assert build(site)[0] == mutual(en="/a.html", de="/b.html", fr="/c.html", ja="https://e.jp/a")


def test_only_listed_pages_are_named(site):
    site.write("en/prices.html", html(links(**PAIR, de="/de.html", es="/missing.html")))
    site.write("fr/tarifs.html", html(lang="fr"))
    site.write("de.html", html(NOINDEX))
    found, said = build(site)
    assert found == mutual(**PAIR)
    assert any("not listed" in each and "https://e.test/de.html" in each for each in said)


def test_an_extra_url_can_be_a_translation(site):
    site.write("a.html", html(links(en="a.html", fr="/shop?lang=fr")))
    Path("extra.txt").write_text("/shop?lang=fr")
    assert build(site, extra_urls="extra.txt")[0] == mutual(en="/a.html", fr="/shop?lang=fr")


@pytest.mark.parametrize(("code", "fix"), [("jp", "ja"), ("en_UK", "en-GB"), ("english", "en"), ("es_419", "es")])
def test_a_bad_code_is_left_out_with_a_warning(site, code, fix):
    site.write("en/prices.html", html(links(**PAIR, **{code: "/other.html"})))
    site.add("fr/tarifs.html", "other.html")
    (warning,) = site.build(alternates=True).warnings
    assert "en/prices.html" in warning and f"(use {fix})" in warning
    assert build(site)[0] == mutual(**PAIR)


@pytest.mark.parametrize(
    "third",
    [links(en="/c.html", fr="/fr/tarifs.html"), links(de="/en/prices.html", es="/c.html")],
    ids=["two-english-pages", "another-language"],
)
def test_sets_that_contradict_each_other_are_left_out(site, third):
    site.write("en/prices.html", html(links(**PAIR)))
    site.write("fr/tarifs.html", html(links(**PAIR)))
    site.write("c.html", html(third))
    site.write("x.html", html(links(en="x.html", fr="y.html")))
    site.add("y.html")
    (warning,) = site.build(alternates=True).warnings
    assert "contradict" in warning
    assert build(site)[0] == mutual(en="/x.html", fr="/y.html")


def test_a_language_menu_that_leads_home_spoils_only_its_own_page(site):
    homes = {"en": "/", "fr": "/fr/"}
    site.write("index.html", html(links(**homes)))
    site.write("fr/index.html", html(links(**homes)))
    site.write("untranslated.html", html(links(**homes)))
    found, said = build(site)
    assert found == mutual(**homes)
    assert any("untranslated.html" in each for each in said)


def test_a_default_that_many_sets_share_joins_none(site):
    site.add("index.html", "b.html", "d.html")
    site.write("a.html", html(links(en="a.html", fr="b.html", x_default="/")))
    assert build(site)[0] == mutual(en="/a.html", fr="/b.html", **{"x-default": "/"})
    site.write("c.html", html(links(en="c.html", fr="d.html", x_default="/")))
    found, said = build(site)
    assert found == mutual(en="/a.html", fr="/b.html") | mutual(en="/c.html", fr="/d.html")
    assert any("x-default" in each for each in said)


def test_feeds_and_links_in_the_body_are_no_translations(site):
    feed = '<link rel="alternate" hreflang="fr" type="application/rss+xml" href="b.html">'
    site.write("a.html", html(links(en="a.html") + feed, links(de="b.html")))
    assert build(site.add("b.html"))[0] == {}


def test_the_pages_word_wins_over_its_folder(site):
    site.write("en/prices.html", html(links(**PAIR)))
    site.add("fr/tarifs.html", "fr/prices.html", "de/prices.html", "en/about.html", "fr/about.html")
    assert build(site, locales="en,de,fr")[0] == (
        mutual(**PAIR, de="/de/prices.html") | mutual(en="/en/about.html", fr="/fr/about.html")
    )


@pytest.mark.parametrize("lastmod", ["mtime", "content"])
def test_a_change_in_one_part_reaches_the_others_and_moves_no_date(site, lastmod):
    options = {"section": ["en", "fr", "blog"], "lastmod": lastmod}
    site.write("en/prices.html", html(links(**PAIR)))
    site.add("fr/tarifs.html", "blog/a.html")
    assert build(site, **options)[0] == mutual(**PAIR)
    dates = site.dates()
    site.write("en/prices.html", html())
    written = site.build(alternates=True, **options).written
    assert sorted(name.split("-")[1] for name in written if name != "sitemap.xml") == ["en", "fr"]
    assert (build(site, **options)[0], site.dates()) == ({}, dates)
