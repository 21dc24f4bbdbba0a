"""Other people's crawlers find the sitemap through robots.txt, and nginx has a page at each of its URLs."""

import shutil
import subprocess
import sys
from contextlib import closing
from http.client import HTTPConnection
from pathlib import Path

import pytest

from tests.support import BASE, PROJECT, linux_only, package, page, schema, xml_of

pytestmark = linux_only  # which takes any bytes as a name

AWKWARD = [
    *("index.html", "a b.html", " lead.html", "trail .html", "a+b.html", "100%.html", "a%20b.html", "a%2Fb.html"),
    *("q?x=1.html", "hash#tag.html", "a&b.html", "a&amp;b.html", "it's.html", 'say "hi".html', "<tag>.html"),
    *("semi;colon.html", "a,b=c.html", "at@colon:.html", "[x]{y}.html", "(wow)!*~.html", "back\\slash.html"),
    *("pipe|caret^`.html", "a--b.html", "]]>.html", "tab\t.html", "new\nline.html", "UPPER.HTML", "upper.html"),
    *(
        "caf\u00e9.html",
        "cafe\u0301.html",
        "日本語/index.html",
        "עברית.html",
        "🌱.html",
        b"latin\xe9.html".decode(errors="surrogateescape"),
    ),
    *("a b/c d/index.html", "50% off/index.html", "dots../x..html", "both.html", "both/index.html", "_under.html"),
    *("old/index.htm", "paper.pdf", "x" * 250 + ".html"),
]
LAYOUTS = {
    "list": {},
    "index": {"urls_per_part": 5, "lastmod": "content", "images": True},
    "gzip": {"urls_per_part": 5, "gzip": True},
}


def sample_site(site, base):
    shutil.copytree(PROJECT / "sample_site", site.root, dirs_exist_ok=True)
    for path in site.root.rglob("*.html"):
        path.write_bytes(path.read_bytes().replace(b"https://seeds.example", base.encode()))
    robots = site.root / "robots.txt"
    robots.write_text(robots.read_text().partition("Sitemap:")[0])


def awkward_site(site, base):
    for name in AWKWARD:
        site.write(name, page(ascii(name)))


def listing(site, base, **settings):
    """Publishes the sitemap, and gives its URLs."""
    summary = site.build(base_url=base, robots_line=True, **settings)
    urls = site.urls()
    assert summary.urls == len(urls) > 15
    return urls


def fetch(base, url):
    with closing(HTTPConnection(base.removeprefix("http://"), timeout=60)) as connection:
        connection.request("GET", url.removeprefix(base))
        response = connection.getresponse()
        return response.status, response.read()


def test_each_url_leads_to_its_own_file(site, nginx):
    awkward_site(site, nginx)
    answers = [fetch(nginx, url) for url in listing(site, nginx)]
    assert sorted(answers) == sorted((200, page(ascii(name)).encode()) for name in AWKWARD)


@pytest.mark.parametrize("layout", LAYOUTS)
def test_awkward_names_fit_the_schemas(site, layout):
    official = schema()
    from lxml import etree

    awkward_site(site, BASE)
    site.build(**LAYOUTS[layout])
    for name in ("sitemap.xml", *site.index()):
        official.assertValid(etree.fromstring(xml_of(site.out / name)))


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("fill", [sample_site, awkward_site])
def test_ultimate_sitemap_parser(site, nginx, fill, layout):
    package("usp")
    from usp.tree import sitemap_tree_for_homepage

    fill(site, nginx)
    urls = listing(site, nginx, **LAYOUTS[layout])
    pages = list(sitemap_tree_for_homepage(nginx, use_known_paths=False).all_pages())
    assert sorted(each.url for each in pages) == urls
    assert all(each.last_modified for each in pages)
    assert {fetch(nginx, url)[0] for url in urls} == {200}


@pytest.mark.parametrize(("fill", "layout"), [(sample_site, "index"), (awkward_site, "gzip")])
def test_scrapy(site, nginx, fill, layout):
    package("scrapy")
    fill(site, nginx)
    urls = listing(site, nginx, **LAYOUTS[layout])
    command = [sys.executable, Path(__file__).with_name("spider.py"), f"{nginx}/robots.txt"]
    done = subprocess.run(command, capture_output=True, text=True, timeout=120, check=True)
    assert sorted(done.stdout.splitlines()) == [f"200 {url}" for url in urls], done.stderr
