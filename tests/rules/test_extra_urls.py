"""A URL gets one verdict, wherever it comes from."""

from pathlib import Path

import pytest

from tests.dates.support import init
from tests.support import BASE, git, run


def build(site, *lines, **settings):
    Path("extra.txt").write_text("\n".join(lines))
    return site.build(extra_urls="extra.txt", **settings)


@pytest.mark.parametrize("url", ["/private/a.html", "/private/a", "/private/", "/private/app.php", "/draft.html"])
def test_an_ignored_file_is_not_listed_by_its_url(site, url):
    site.add("index.html", "private/a.html", "private/index.html", "private/app.php", "draft.html")
    site.write(".sitemapignore", "draft.html")
    summary = build(site, url, exclude="private/")
    assert site.urls() == ["/"]
    assert summary.warnings == []
    assert "extra.txt:1" in summary.hints[0]


def test_a_url_with_no_file_is_not_subject_to_ignore_rules(site):
    site.add("index.html", "private/a.html", "search.html", "shop.php")
    urls = ["/private/b.html", "/search.html?q=1", "/shop.php"]
    build(site, *urls, exclude=["private/", "search.html"])
    assert site.urls() == ["/", *urls]


def test_the_hook_reads_the_list_as_it_is_staged(site):
    site.add("index.html")
    Path("extra.txt").write_text("/staged")
    git(init(Path.cwd()), "add", "site", "extra.txt")
    Path("extra.txt").write_text("/unstaged")
    site.run("hook", "--extra-urls", "extra.txt")
    assert site.urls() == ["/", "/staged"]


def test_explain_says_where_an_exclude_was_given(site):
    site.add("index.html", "a.html", "b.html", "c.html")
    Path("fsmap.toml").write_text(f'root = "site"\nbase-url = "{BASE}"\nexclude = ["a.html"]')
    for name, place in (("a.html", "fsmap.toml:3"), ("b.html", "FSMAP_EXCLUDE"), ("c.html", "--exclude")):
        done = run("explain", name, "--exclude", "c.html", env={"FSMAP_EXCLUDE": "b.html"})
        assert f"it matches `{name}` ({place})" in done.stdout
    Path("fsmap.toml").write_text(f'root = "site"\nbase-url = "{BASE}"\n\nexclude = ["a.html"]')
    assert "(fsmap.toml:4)" in run("explain", "a.html", "--exclude", "c.html", env={"FSMAP_EXCLUDE": "b.html"}).stdout
