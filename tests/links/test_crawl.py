"""The dead links of a site are those that a crawl of a real Apache finds."""

import json
import shutil
from urllib.parse import quote, urljoin

import pytest
from hypothesis import given, settings, strategies

from tests.hosts.apache import running_apache
from tests.support import BASE, page, posix_only, temporary_site

pytestmark = [posix_only, pytest.mark.long]

FILES = ["a.html", "b.html", "d/index.html", "d/a.html", "café.html", "a b.html", "d/e/index.html"]
REFERENCES = [*map(quote, FILES), "a", "a.html/", "d", "d/", "/d/e", "../b.html", "/old", "/old/a.html", "A.html", "?q"]
RULES = [
    "Redirect 301 /old /d",
    "Redirect 302 /b.html /a.html",
    "Redirect gone /d/a.html",
    "RedirectMatch 301 ^/a$ /nowhere",
    "RedirectMatch 301 ^/A.html$ /A.html",
    "RewriteCond %{REQUEST_FILENAME}.html -f\nRewriteRule ^([a-z]+)$ $1.html [L]",
]


def end_of(apache, url):
    """Returns the status at the end of the redirects, or None for a loop."""
    for _ in range(20):
        status, location, _ = apache.answer(url.removeprefix(BASE))
        if not location:
            return status
        url = f"{BASE}/{location.split('/', 3)[3]}"
    return None


@settings(max_examples=25)
@given(
    pages=strategies.dictionaries(strategies.sampled_from(FILES), strategies.sets(strategies.sampled_from(REFERENCES))),
    rules=strategies.lists(strategies.sampled_from(RULES), unique=True),
)
def test_random_sites(pages, rules):
    pages = {"index.html": set(REFERENCES), "d/index.html": set(), "d/e/index.html": set(), **pages}
    with temporary_site() as site, running_apache() as apache:
        site.write(".htaccess", "\n".join(["RewriteEngine On", *rules]))
        for path, references in pages.items():
            site.write(path, page("text" + "".join(f'<a href="{each}">link</a>' for each in sorted(references))))
        shutil.copytree(site.root, apache.root, dirs_exist_ok=True)

        urls = {path: f"{BASE}/{quote(path).removesuffix('index.html')}" for path in pages}
        served = [path for path, url in urls.items() if apache.answer(url.removeprefix(BASE))[0] == 200]
        targets = {urljoin(urls[path], reference) for path in served for reference in pages[path]}
        dead = {url for url in targets if end_of(apache, url) != 200}
        findings = map(json.loads, site.run("links", "--json", "--host", "apache").stdout.splitlines())
        assert {each["url"] for each in findings if each["kind"] == "link"} == dead
