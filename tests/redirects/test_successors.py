"""Where a broken address should lead: each kind of evidence, and each way of refusing to guess."""

import random
import shutil
from pathlib import Path

import pytest

from fsmap.commands.preview import with_preview
from fsmap.commands.redirects.addresses import opened, outcomes
from fsmap.history import old_pages
from fsmap.redirects.check import AddressCheck
from tests.dates.support import commit, init
from tests.redirects.support import move, stub
from tests.support import BASE, files_in, page

pytestmark = pytest.mark.once


def prose(subject, words=80):
    """The same for one subject, and like that of no other."""
    dice = random.Random(subject)
    return " ".join("".join(dice.choices("abcdefghijklm", k=6)) for _ in range(words))


def write(site, **subjects):
    """`a__b="peas"` writes about peas in `a/b.html`."""
    for name, subject in subjects.items():
        site.write(f"{name.replace('__', '/')}.html", page(prose(subject)))


def publish(site, lastmod="mtime"):
    """Returns a folder with the pages as they were."""
    write(site, index="home")
    site.build(lastmod=lastmod)
    return str(shutil.copytree(site.root, site.root.with_name("published")))


def delete(site, *names):
    for name in names:
        (site.root / f"{name}.html").unlink()


def suggested(site, against=None, **settings):
    """By the path of each broken address: its successor's, and the evidence."""

    def run(preview):
        found = outcomes(preview, source, AddressCheck(preview.site, asks_server=False))
        return {each.url.removeprefix(BASE): each.successor for each in found if each.is_broken}

    with opened(against, site.settings(**settings)) as source:
        found = with_preview(site.settings(**settings), run, against=source.sitemap)
    return {path: each and (each.url.removeprefix(BASE), each.evidence) for path, each in found.items()}


def listed_404s(*paths):
    Path("404s.txt").write_text("\n".join(BASE + path for path in paths))
    return "404s.txt"


def test_another_spelling(site):
    write(site, Seed_Trays="trays", peas="peas")
    publish(site)
    move(site, "Seed_Trays.html", "seed-trays.html")
    move(site, "peas.html", "peas/index.html")
    assert suggested(site, host="nginx") == {
        "/Seed_Trays.html": ("/seed-trays.html", "another form of the same URL"),
        "/peas.html": ("/peas/", "another form of the same URL"),
    }


def test_the_same_content_outweighs_a_name(site):
    write(site, about="us")
    publish(site, "content")
    move(site, "about.html", "story.html")
    write(site, shop__about="the shop")
    assert suggested(site) == {"/about.html": ("/story.html", "the same content")}


def test_copies_are_told_apart_by_their_paths(site):
    write(site, pump__setup="setup", hose__setup="setup", tank__setup="setup")
    publish(site, "content")
    move(site, "pump/setup.html", "pump/guide/setup.html")
    move(site, "hose/setup.html", "hose/guide/setup.html")
    assert suggested(site) == {
        f"/{v}/setup.html": (f"/{v}/guide/setup.html", "the same content") for v in ("pump", "hose")
    }


def test_content_that_many_pages_have_is_no_evidence(site):
    write(site, cart="an empty shell", login="an empty shell")
    publish(site, "content")
    move(site, "cart.html", "search.html")
    assert suggested(site) == {"/cart.html": None}


def test_the_same_name_needs_neither_fingerprints_nor_old_pages(site):
    write(site, notes__peas="peas")
    site.write("2024-03-01-frost.html")
    publish(site)
    move(site, "notes/peas.html", "garden/veg/peas.html")
    move(site, "2024-03-01-frost.html", "blog/frost.html")
    assert suggested(site) == {
        "/notes/peas.html": ("/garden/veg/peas.html", "the same name"),
        "/2024-03-01-frost.html": ("/blog/frost.html", "the same name"),
    }


@pytest.mark.parametrize(
    ("gone", "staying", "new"),
    [
        pytest.param("a/peas", [], ["b/peas", "c/peas"], id="two new namesakes"),
        pytest.param("a/peas", ["b/peas"], ["c/beans"], id="a namesake that was there before"),
        pytest.param("a/b/c/overview", ["d/overview"], ["a/e/overview"], id="a common name"),
        pytest.param("blog/page/7", [], ["tags/peas/page/7"], id="a number"),
        pytest.param("release-notes-1.2", [], ["release-notes-1.3"], id="the next of a series"),
        pytest.param("sowing-peas", [], ["sowing-pear", "sowing-peat"], id="two near names"),
        pytest.param("a/sowing-peas", [], ["b/sowing-pears"], id="a near name in another folder"),
        pytest.param("sowing-peas", ["sowing-pears"], ["other"], id="a near name that was there before"),
        pytest.param("peas", [], ["tools"], id="one page gone and one new"),
    ],
)
def test_names_that_prove_nothing(site, gone, staying, new):
    site.add(*(f"{name}.html" for name in [gone, *staying]))
    publish(site)
    delete(site, gone)
    site.add(*(f"{name}.html" for name in new))
    assert suggested(site) == {f"/{gone}.html": None}


def test_a_page_that_is_already_redirected_keeps_its_successor_to_itself(site):
    write(site, veg__peas="peas", recipes__peas="soup")
    publish(site, "content")
    move(site, "veg/peas.html", "garden/peas.html")
    site.write("veg/peas.html", stub("/garden/peas.html"))
    delete(site, "recipes/peas")
    assert suggested(site) == {"/recipes/peas.html": None}


def test_a_folder_takes_along_its_index_and_its_pages_with_common_names(site):
    site.add("docs/index.html", "docs/sowing.html", "docs/pruning.html", "docs/faq.html", "docs/dropped.html")
    publish(site)
    move(site, "docs", "manual")
    delete(site, "manual/dropped")
    site.add("shop/faq.html")
    assert suggested(site) == {
        **{f"/docs/{name}": (f"/manual/{name}", "its folder moved") for name in ("", "sowing.html", "pruning.html")},
        "/docs/faq.html": ("/manual/faq.html", "its folder moved"),
        "/docs/dropped.html": None,
    }


def test_many_namesakes_are_paired_by_their_folders(site):
    names = [f"plant{number}/care.html" for number in range(15)]
    site.add(*(f"old/{name}" for name in names))
    publish(site)
    move(site, "old", "new")
    assert suggested(site) == {f"/old/{name}": (f"/new/{name}", "its folder moved") for name in names}


def test_a_folder_has_not_moved_if_few_of_its_pages_have(site):
    site.add(*(f"docs/{name}.html" for name in ["index", "peas", "beans", "kale", "leeks", "figs"]))
    publish(site)
    shutil.rmtree(site.root / "docs")
    site.add("shop/index.html", "shop/peas.html", "shop/beans.html")
    assert suggested(site)["/docs/"] is None


def test_a_near_name(site):
    site.add("guide/instalation.html")
    publish(site)
    move(site, "guide/instalation.html", "guide/installation.html")
    site.add("guide/upgrading.html")
    assert suggested(site) == {"/guide/instalation.html": ("/guide/installation.html", "a similar name")}


def retitle(site):
    delete(site, "install")
    site.write("first-steps.html", page(f"{prose('install')} {prose('more', 20)}"))
    write(site, tools__install="tools")
    return {"/install.html": ("/first-steps.html", "similar text")}


@pytest.mark.parametrize("source", ["folder", "git", "live site"])
def test_like_text_outweighs_a_name(site, serve, source):
    write(site, install="install")
    published = publish(site)
    if source == "git":
        init(site.root)
        commit(site.root, 1)
    expected = retitle(site)
    previous = {"folder": published, "git": None, "live site": serve(files_in(published))}[source]
    assert suggested(site, previous=previous) == expected


def test_only_so_many_pages_are_downloaded(site, serve, monkeypatch):
    monkeypatch.setattr(old_pages, "MOST_DOWNLOADS", 1)
    write(site, a="peas", b="beans")
    live = serve(files_in(publish(site)))
    move(site, "a.html", "peas.html")
    move(site, "b.html", "beans.html")
    assert suggested(site, previous=live) == {"/a.html": ("/peas.html", "similar text"), "/b.html": None}


def test_like_text_without_spaces(site):
    text = "".join(map(chr, random.Random(0).choices(range(0x4E00, 0x5E00), k=200)))
    site.write("a.html", page(text, '<meta charset="utf-8">'))
    published = publish(site)
    delete(site, "a")
    site.write("b.html", page(f"{text[:90]}新{text[90:]}", '<meta charset="utf-8">'))
    assert suggested(site, previous=published) == {"/a.html": ("/b.html", "similar text")}


def test_an_unlike_text_overrules_names(site):
    write(site, mower__setup="1", mower__faq="2", sowing_peas="3")
    published = publish(site)
    delete(site, "mower/setup", "mower/faq", "sowing_peas")
    write(site, pump__setup="4", pump__faq="5", sowing_pears="6")
    assert all(suggested(site).values())
    assert list(suggested(site, previous=published).values()) == [None] * 3


def test_a_theme_makes_no_pages_alike(site):
    for name in "abcde":
        site.write(f"{name}.html", page(f"{prose('theme', 200)} {prose(name, 40)}"))
    published = publish(site)
    delete(site, "a")
    site.write("z.html", page(f"{prose('theme', 200)} {prose('z', 40)}"))
    assert suggested(site, previous=published) == {"/a.html": None}


def test_a_page_that_was_split_evenly_has_no_successor(site):
    site.write("veg.html", page(f"{prose('peas')} {prose('beans')}"))
    published = publish(site)
    delete(site, "veg")
    write(site, peas="peas", beans="beans")
    assert suggested(site, previous=published) == {"/veg.html": None}


def test_a_few_words_are_no_evidence(site):
    site.write("a.html", page("This page is yet to be written"))
    published = publish(site)
    move(site, "a.html", "b.html")
    assert suggested(site, previous=published) == {"/a.html": None}


def test_a_page_that_was_copied_in_an_earlier_deploy(site):
    write(site, old__peas="peas", new__peas="peas", recipes__peas="soup")
    published = publish(site)
    delete(site, "old/peas")
    assert suggested(site, previous=published) == {"/old/peas.html": ("/new/peas.html", "similar text")}


@pytest.mark.parametrize("lastmod", ["mtime", "content"])
def test_a_page_stays_in_its_version_though_an_archived_copy_is_more_like_it(site, lastmod):
    write(site, docs__sowing="sowing", docs__dropped="dropped")
    published = publish(site, lastmod)
    move(site, "docs", "1.0")
    site.write("docs/guide/sowing.html", page(f"{prose('sowing', 40)} {prose('news', 40)}"))
    found = suggested(site, previous=published)
    assert found["/docs/sowing.html"][0] == "/docs/guide/sowing.html"
    assert found["/docs/dropped.html"][0] == "/1.0/dropped.html"


def test_a_deleted_page_has_not_moved_to_an_older_version(site):
    write(site, latest__sowing="sowing", v1__sowing="sowing")
    published = publish(site, "content")
    delete(site, "latest/sowing")
    assert suggested(site, previous=published) == {"/latest/sowing.html": None}


def test_a_deleted_page_has_not_moved_to_the_release_while_its_version_goes_on(site):
    write(site, next__sowing="sowing", next__pruning="pruning", sowing="sowing")
    published = publish(site, "content")
    delete(site, "next/sowing")
    assert suggested(site, previous=published) == {"/next/sowing.html": None}


def test_a_page_keeps_its_language_when_another_becomes_the_default(site):
    write(site, sowing="untranslated", en__sowing="untranslated")
    publish(site, "content")
    move(site, "en", "fr")
    assert suggested(site) == {"/en/sowing.html": ("/sowing.html", "the same content")}


def test_a_page_that_is_not_listed_is_never_suggested(site):
    write(site, peas="peas")
    published = publish(site, "content")
    delete(site, "peas")
    site.write("drafts/peas.html", page(prose("peas"), '<meta name="robots" content="noindex">'))
    assert suggested(site, previous=published) == {"/peas.html": None}


@pytest.mark.parametrize("is_published", [True, False])
def test_addresses_that_broke_long_ago(site, is_published):
    site.add("garden/peas.html", "a/faq.html", "b/faq.html")
    if is_published:
        publish(site)
    assert suggested(site, listed_404s("/veg/peas.php?utm_source=x", "/Garden/Peas", "/faq.html", "/kale")) == {
        "/veg/peas.php?utm_source=x": ("/garden/peas.html", "the same name"),
        "/Garden/Peas": ("/garden/peas.html", "another form of the same URL"),
        "/faq.html": None,
        "/kale": None,
    }


def test_under_a_base_path_with_escaped_names(site):
    site.add("été/pois gourmands.html", "index.html")
    site.build(base_url=f"{BASE}/docs/")
    move(site, "été", "summer")
    assert suggested(site, base_url=f"{BASE}/docs/") == {
        "/docs/%C3%A9t%C3%A9/pois%20gourmands.html": ("/docs/summer/pois%20gourmands.html", "the same name")
    }
