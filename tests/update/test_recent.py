"""Tests which URLs `--recent` takes in, and which parts a crawler then has to fetch."""

import pytest

from tests.support import BASE, LONG_AGO, listed_in, page

RECENT = "sitemap-recent.xml"
NAMES = [f"{folder}/{number}.html" for folder in "ab" for number in range(5)]
OPTIONS = {"section": "b", "recent": 3}  # two parts, one for each folder


def edit(site, *names, hour=1):
    for name in names:
        site.write(name, page(f"edited in hour {hour}"), LONG_AGO + hour * 3600)


def in_recent(site):
    rows = listed_in(site.out / RECENT)[1] if RECENT in site.index() else []
    return sorted(url.removeprefix(f"{BASE}/") for url, _ in rows)


def dates_of_homes(site):
    return {name: date for name, date in site.index().items() if name != RECENT}


@pytest.mark.parametrize("before", [None, "<urlset><url><loc>https://e.test/a/0.html</loc></url></urlset>"])
def test_nothing_is_recent_in_fsmaps_first_sitemap(site, before):
    if before:
        site.write("sitemap.xml", before)
    site.add(*NAMES).build(section="b", recent=100)
    assert len(site.index()) == 2
    assert in_recent(site) == []


def test_it_holds_as_many_as_asked_and_one_more_sends_them_all_back(site):
    site.add(*NAMES).build(**OPTIONS)
    first = site.index()
    edit(site, *NAMES[:3])
    site.build(**OPTIONS)
    assert in_recent(site) == NAMES[:3]
    assert dates_of_homes(site) == first
    edit(site, NAMES[3])
    assert site.build(**OPTIONS).removed == [RECENT]
    (redated,) = [name for name, date in site.index().items() if date != first[name]]
    assert b"/a/0.html" in site.parts()[redated]
    assert site.urls() == [f"/{name}" for name in NAMES]


@pytest.mark.parametrize("lastmod", ["mtime", "content"])
def test_another_edit_of_a_recent_page_moves_only_the_recent_parts_date(site, lastmod):
    site.add(*NAMES).build(**OPTIONS, lastmod=lastmod)
    first = site.index()
    edit(site, "a/1.html")
    site.build(**OPTIONS, lastmod=lastmod)
    recent_date = site.index()[RECENT]
    edit(site, "a/1.html", hour=2)
    assert site.build(**OPTIONS, lastmod=lastmod).written == [RECENT, "sitemap.xml"]
    assert dates_of_homes(site) == first
    assert site.index()[RECENT] != recent_date
