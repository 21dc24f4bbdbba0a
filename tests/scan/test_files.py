"""Tests how the scan treats symlinks, special files and file extensions."""

import os

import pytest

from tests.support import posix_only

pytestmark = posix_only


@pytest.fixture
def linked(site):
    site.add("git.html", "v2/a.html", "../outside/secret.html")
    links = {"index.html": "git.html", "latest": "v2", "v2/loop": "..", "gone.html": "nowhere", "out": "../outside"}
    for name, target in (links | {"self.html": "self.html"}).items():
        (site.root / name).symlink_to(target)
    return site


@pytest.mark.parametrize(
    ("which", "urls"),
    [
        ("inside", ["/", "/git.html", "/latest/a.html", "/v2/a.html"]),
        ("all", ["/", "/git.html", "/latest/a.html", "/out/secret.html", "/v2/a.html"]),
        ("none", ["/git.html", "/v2/a.html"]),
    ],
)
def test_which_links_are_followed(linked, which, urls):
    linked.build(symlinks=which)
    assert linked.urls() == urls


def test_broken_symlinks_to_pages_give_a_warning(linked):
    (warning,) = linked.build().warnings
    assert warning.endswith("gone.html (it is a broken symlink), self.html (it is a broken symlink)")


def test_two_folders_that_link_to_each_other(site):
    site.add("a/x.html", "b/y.html")
    (site.root / "a/b").symlink_to("../b")
    (site.root / "b/a").symlink_to("../a")
    site.build()
    assert site.urls() == ["/a/b/y.html", "/a/x.html", "/b/a/x.html", "/b/y.html"]


def test_the_root_may_be_a_link(site, tmp_path):
    site.add("a.html")
    (site.root / "b.html").symlink_to(site.root / "a.html")
    (tmp_path / "current").symlink_to(site.root)
    assert site.build(root="current", out=None).urls == 2


@pytest.mark.parametrize("lastmod", ["mtime", "content"])
def test_odd_files_neither_stop_nor_hang_a_build(site, lastmod):
    site.write("empty.html", "")
    site.write("noise.html", bytes(range(256)) * 50)
    site.add("folder.html/a.html")
    os.mkfifo(site.root / "x.html")
    os.mkfifo(site.root / "robots.txt")
    summary = site.build(lastmod=lastmod)
    assert site.urls() == ["/folder.html/a.html", "/noise.html"]
    assert summary.skipped == {"empty": 1, "unreadable": 1}
    assert "x.html" in summary.warnings[0]


def test_extensions_in_any_case_replace_the_default(site):
    site.add("a.HTML", "b.Pdf", "c.txt", "d.php")
    site.build()
    assert site.urls() == ["/a.HTML", "/b.Pdf"]
    site.build(ext=[".TXT", "php"])
    assert site.urls() == ["/c.txt", "/d.php"]
