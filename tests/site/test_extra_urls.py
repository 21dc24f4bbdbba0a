"""Tests that an extra URL follows the same rules as a page, and that a list can come from a spreadsheet."""

from pathlib import Path

import pytest

import fsmap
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


@pytest.mark.parametrize(
    "text",
    [
        'URL,Last modified,Priority\r\n/a?x=1,2024-01-08,0.5\r\n"/b,c",,0.5',
        '"Title";"Address";"Published date";"Updated"\n"A; \nb";"/a?x=1";2020-01-01;"8 Jan 2024"\n;/b,c;;',
        "sep=;\nOur shop\n\nurl;note\n/a?x=1;2024-01-08\n;\n/b,c;new",
        "loc\tlastmod\n/a?x=1\t2024-01-08\n/b,c",
        "/a?x=1\tShop\t2024-01-08\t0.5\n/b,c\t\t\t",
        '/a?x=1,2024-01-08,0.5,daily\n"/b,c",,0.5,daily',
        '"/a?x=1";"Jan 8, 2024";"x"\n"/b,c"',
        "Titel;Seite;Datum\nA;/a?x=1;2024-01-08\nB;/b,c;",
        'Top pages,Last crawled,When\n/a?x=1,2025-01-01,2024-01-08\n"/b,c",2025-01-01,',
        "URL\n/a?x=1 2024-01-08\n/b,c",
    ],
)
def test_a_list_saved_from_a_spreadsheet(site, text):
    summary = build(site, text)
    assert site.dates() == {"/a?x=1": "2024-01-08", "/b,c": ""}
    assert summary.warnings == []


@pytest.mark.parametrize(
    ("text", "problem"),
    [
        ("/a\n/b,0.5", "2: cannot tell where the URL ends"),
        ("/a,2024-01-08,0.5\n/b,,0.5", "2: cannot tell where the URL ends"),
        ("/shop,Peas,2024-01-08", "1: cannot tell where the URL ends"),
        ("url,lastmod\n/b,c,2024-01-08", "2: it has more columns than the header"),
        ("url,lastmod\n/b,45335", "2: '45335' is not a date"),
        ('url,lastmod\n"/b"c,', "2: .* Check the line's quotes"),
    ],
)
def test_what_is_ambiguous_is_named_by_its_line(site, text, problem):
    with pytest.raises(fsmap.FsmapError, match=f"extra.txt:{problem}"):
        build(site, text)
