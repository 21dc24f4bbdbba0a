"""Format 1, as users have stored it. These texts must never change."""

# ruff: noqa: E501

import pytest

import fsmap
from tests.support import page

INDEX = """\
<?xml version="1.0" encoding="UTF-8"?>
<!-- fsmap 1 name=sitemap base=https://e.test/ content=yes -->
<sitemapindex xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">
<sitemap><loc>https://e.test/sitemap-3325230e1f28.xml</loc><lastmod>2020-09-13T12:26:40+00:00</lastmod></sitemap><!-- digest=8ae931593cee9068 urls=1 -->
<sitemap><loc>https://e.test/sitemap-recent.xml</loc><lastmod>2023-11-14T22:13:20+00:00</lastmod></sitemap><!-- digest=afa76122e098b8f1 urls=1 -->
</sitemapindex>
"""
PARTS = {
    "sitemap-3325230e1f28.xml": """\
<?xml version="1.0" encoding="UTF-8"?>
<!-- fsmap 1 name=sitemap base=https://e.test/ content=yes -->
<urlset xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">
<url><loc>https://e.test/a.html</loc><lastmod>2020-09-13T12:26:40+00:00</lastmod></url><!-- content=b76f:de0f3c26e569b335 -->
</urlset>
""",
    "sitemap-recent.xml": """\
<?xml version="1.0" encoding="UTF-8"?>
<!-- fsmap 1 name=sitemap base=https://e.test/ content=yes -->
<urlset xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">
<url><loc>https://e.test/b%26&apos;.html</loc><lastmod>2023-11-14T22:13:20+00:00</lastmod></url><!-- content=b76f:cef35ee474df6675 --><!-- from=sitemap-3325230e1f28.xml -->
</urlset>
""",
}


@pytest.fixture
def stored(site):
    site.write("a.html", page("first"), mtime=None)
    site.write("b&'.html", page("second, edited"), mtime=None)
    for name, text in {"sitemap.xml": INDEX, **PARTS}.items():
        site.write(name, text)
    return site


def test_format_1_is_read_whole(stored):
    assert not fsmap.build(stored.settings(recent=5), check=True).changed


def test_its_dates_carry_over_to_another_layout(stored):
    stored.build(base_url="https://e.test/moved", file_urls="bare")
    assert stored.dates() == {"/moved/a": "2020-09-13T12:26:40+00:00", "/moved/b%26'": "2023-11-14T22:13:20+00:00"}


def test_a_later_format_is_refused_and_left_alone(stored):
    later = stored.write("sitemap.xml", INDEX.replace("fsmap 1", "fsmap 5"))
    with pytest.raises(fsmap.FsmapError, match="Upgrade fsmap"):
        stored.build()
    assert "fsmap 5" in later.read_text()
