"""A page that the generator leaves out of its own sitemap stays out."""

import os
import shutil
import time
from pathlib import Path

import pytest

from tests.guess.conftest import HUGO, assert_steady, forget_state, urlset
from tests.support import BASE, LONG_AGO, Site, git, page, run, wait_until

THEME = '<link rel="stylesheet" href="/theme.css">'


def test_it_is_named_once_and_its_name_is_never_published(hugo):
    hugo.generate("/", "/a/", hidden=["/private-offer/"]).add("prices.pdf")
    summary = hugo.build()
    assert (hugo.urls(), summary.skipped) == (["/", "/a/", "/prices.pdf"], {"generator": 1})
    assert any("private-offer/index.html" in note for note in summary.notes)
    assert b"private" not in hugo.parts()["sitemap.xml"]
    assert_steady(hugo)
    assert "generator   private-offer/index.html" in run("list", "--skipped").stdout
    notes = hugo.generate("/", hidden=["/a/", "/private-offer/"]).build().notes
    assert [note for note in notes if "a/index.html." in note and "private" not in note]


def test_a_copy_of_the_folder_on_another_machine_gives_the_same_bytes(hugo, tmp_path):
    hugo.generate("/", "/a/", hidden=["/thanks/"]).build(always_index=True)
    copy = Site(Path(shutil.copytree(hugo.root, tmp_path / "copy", copy_function=shutil.copy)))
    forget_state()
    assert not copy.build(always_index=True).changed


def test_the_old_file_of_a_withdrawn_draft_stays_out(hugo):
    hugo.generate("/", "/a/", "/b/").build()
    hugo.generate("/", "/a/").build()
    assert hugo.urls() == ["/", "/a/"]


@pytest.mark.parametrize("way", ["listed", "edited", "rewritten", "setting", "pattern", "folder"])
def test_it_returns(hugo, way):
    hugo.generate("/", hidden=["/thanks/"]).build()
    if way == "listed":
        hugo.generate("/", "/thanks/")
    elif way == "edited":
        hugo.write("thanks/index.html", page("Other words"), None)
    elif way == "rewritten":
        os.utime(hugo.root / "thanks/index.html", (time.time() + 60,) * 2)
    settings = {"setting": {"obey_generator": False}, "pattern": {"exclude": "!/thanks/index.html"}}
    hugo.build(**(settings | {"folder": {"exclude": "!thanks/"}}).get(way, {}))
    assert hugo.urls() == ["/", "/thanks/"]
    assert b"hidden" not in hugo.parts()["sitemap.xml"]


@pytest.mark.parametrize("doubt", ["no generator", "copied", "tracked", "older", "a lost part", "another site"])
def test_any_other_sitemap_hides_nothing(hugo, doubt):
    text = (hugo.generate("/", hidden=["/new/"]).root / "sitemap.xml").read_text()
    if doubt == "no generator":
        Path("hugo.toml").unlink()
    elif doubt == "copied":
        Site(hugo.folder).write("static/sitemap.xml", text)
    elif doubt == "tracked":
        git(".", "init")
        git(".", "add", ".")
    elif doubt == "older":
        hugo.write("sitemap.xml", text, LONG_AGO)
    elif doubt == "a lost part":
        hugo.write("1.xml", text, hugo.clock)
        parts = "".join(f"<sitemap><loc>{BASE}/{number}.xml</loc></sitemap>" for number in "12")
        hugo.write("sitemap.xml", f"<sitemapindex>{parts}</sitemapindex>", hugo.clock)
    else:
        hugo.write("sitemap.xml", urlset("/x/y.html"), hugo.clock)
    hugo.build()
    assert hugo.urls() == ["/", "/new/"]


def test_a_meta_tag_shows_the_generator_as_well_as_its_settings_do(hugo):
    Path("hugo.toml").unlink()
    hugo.generate("/", hidden=["/thanks/"], head=HUGO).build()
    assert hugo.urls() == ["/"]


def test_it_stays_out_where_git_tracks_the_sitemap_that_the_generator_overwrites(hugo):
    hugo.generate("/", hidden=["/thanks/"]).build()
    for arguments in (["init"], ["add", "."], ["commit", "-m", "Publish"]):
        git(".", *arguments)
    hugo.generate("/", hidden=["/thanks/"]).build()
    assert (hugo.urls(), run("hook").returncode) == (["/"], 0)


def test_what_other_programs_made_is_not_hidden(hugo):
    hugo.generate("/", "/a/", hidden=["/members/", "/members/rota/"], head=THEME)
    others = {
        "api/index.html": '<link rel="stylesheet" href="api.css">',
        "api/deep/b.html": "",
        "slides.html": '<meta name="generator" content="pandoc">',
        "de/index.html": THEME,
        "landing.html": "",
        "../static/landing.html": "",
        "plain-offer/index.html": "",
    }
    for name, head in others.items():
        hugo.write(name, page(head=head), hugo.clock)
    hugo.write("de/sitemap.xml", urlset("/de/"), hugo.clock)
    hugo.build()
    assert hugo.urls() == ["/", "/a/", "/api/", "/api/deep/b.html", "/de/", "/landing.html", "/slides.html"]


def test_a_url_stands_for_one_of_two_files_that_could_answer_it(hugo):
    hugo.generate("/", "/b/", hidden=["/b.html"]).build()
    assert hugo.urls() == ["/", "/b/"]


def test_after_an_incremental_build_sphinx_hides_no_other_page(site):
    site.add("searchindex.js", "_static/a.css", "index.html", "a.html", "b.html", "thanks.html")
    site.write("sitemap.xml", urlset("/", "/a.html", "/b.html"))
    site.build()
    site.write("a.html", page("edited"), None)
    site.write("sitemap.xml", urlset("/a.html"), None)
    site.build()
    assert site.urls() == ["/", "/a.html", "/b.html"]


def test_a_page_that_is_added_after_the_generator_ran_is_listed_although_its_sitemap_stays(hugo):
    hugo.clock = time.time() - 901
    hugo.generate("/", hidden=["/thanks/"])
    (hugo.root / "sitemap.xml").rename(hugo.root / "sitemap-index.xml")
    hugo.build()
    hugo.write("new.html", mtime=None)
    hugo.build()
    assert hugo.urls() == ["/", "/new.html"]
    assert_steady(hugo)


def test_a_watch_keeps_it_out(hugo, watch):
    hugo.generate("/", hidden=["/thanks/"])
    watch(site=hugo)
    hugo.write("new.html", mtime=None)
    wait_until(lambda: hugo.urls() == ["/", "/new.html"])
