"""Long rule files cost in proportion to the job. These tests count the comparisons, and time nothing."""

import pytest

from fsmap.hosts.server import Server
from fsmap.standards import gitignore, robots_txt

pytestmark = pytest.mark.once
FOLDERS = 200


def counted(monkeypatch, kind, method):
    calls, original = [], getattr(kind, method)
    monkeypatch.setattr(kind, method, lambda *arguments: calls.append(1) or original(*arguments))
    return calls


@pytest.fixture
def wide(site):
    return site.add(*(f"d{number}/{name}.html" for number in range(FOLDERS) for name in ("old", "new")))


def test_a_folder_meets_only_its_own_lines_of_an_ignore_file(wide, monkeypatch):
    wide.write(".sitemapignore", "".join(f"/d{number}/old.html\n" for number in range(FOLDERS)))
    calls = counted(monkeypatch, gitignore._SameFolder, "applies_in")
    assert wide.build(jobs=1).urls == FOLDERS
    assert FOLDERS <= len(calls) < 10 * FOLDERS


def test_a_url_meets_only_its_own_lines_of_robots_txt(wide, monkeypatch):
    wide.write("robots.txt", "User-agent: *\n" + "".join(f"Disallow: /d{number}/old\n" for number in range(FOLDERS)))
    calls = counted(monkeypatch, robots_txt._PathRule, "matches")
    assert wide.build(jobs=1).urls == FOLDERS
    assert FOLDERS <= len(calls) < 10 * FOLDERS


@pytest.mark.parametrize("shape", ["*-{}-*.html", "d*/*[0-9]x{}x*", "**/*{}y/**", "/d1/*z{}.html"])
def test_a_page_meets_only_the_wildcards_that_come_near_it(wide, monkeypatch, shape):
    wide.add("d1/a-7-b.html", "d1/1x7x.html", "d7y/a.html", "d1/z7.html")
    wide.write(".sitemapignore", "".join(f"{shape.format(number)}\n" for number in range(2000)))
    calls = [counted(monkeypatch, gitignore._SameFolder, method) for method in ("applies_in", "_regex")]
    assert wide.build(jobs=1).skipped == {"ignored": 1}
    assert sum(map(len, calls)) < 10 * FOLDERS


def test_the_host_is_asked_only_about_the_folders_that_its_rules_come_near(wide, monkeypatch):
    wide.write("_redirects", "/d1/old.html /d1/new.html 301!")
    wide.write("d2/.htaccess", "Require all denied")
    calls = counted(monkeypatch, Server, "respond")
    assert wide.build(jobs=1).skipped == {"redirect": 1, "refused": 2}
    assert len(calls) < FOLDERS
