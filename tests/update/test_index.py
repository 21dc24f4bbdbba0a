"""Tests which parts an index names, from one build to the next."""

import pytest

import fsmap
from tests.support import BASE, LONG_AGO, listed_in


def test_a_new_page_renames_no_part(site):
    site.add(*(f"{number:02}.html" for number in range(12))).build(urls_per_part=4)
    for name in (f"{number:02}{suffix}.html" for suffix in "bc" for number in range(12)):
        assert site.add(name).build(urls_per_part=4).removed == []
    assert len(site.index()) > 2


def test_a_new_extra_url_renames_no_part(site, tmp_path):
    site.add("a.html")
    urls = [f"/shop/{number:02}{suffix}" for suffix in ("", "b") for number in range(12)]
    for count in range(12, 25):
        (tmp_path / "extra.txt").write_text("\n".join(urls[:count]))
        assert site.build(urls_per_part=4, extra_urls="extra.txt").removed == []
    assert len(site.index()) > 3


@pytest.mark.parametrize("parts", [2, 3, 4])
def test_the_files_that_stay_are_counted(site, parts):
    folders = list("abcd"[:parts])
    assert site.add(*(f"{folder}/page.html" for folder in folders)).build(section=folders).unchanged == 0
    assert site.build(section=folders).unchanged == parts + 1
    site.write("a/page.html", mtime=LONG_AGO + 60)
    assert site.build(section=folders).unchanged == parts - 1


@pytest.mark.once
def test_an_index_may_name_50_000_sitemaps_and_no_more(site):
    others = [f"{BASE}/{number}.xml" for number in range(50_000)]
    site.add("a.html")
    with pytest.raises(fsmap.FsmapError, match="more than an index may name"):
        site.build(extra_sitemap=others)
    site.build(extra_sitemap=others[1:])
    assert len(listed_in(site.out / "sitemap.xml")[1]) == 50_000
