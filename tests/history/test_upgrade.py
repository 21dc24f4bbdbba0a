"""Tests sitemaps in each format, as a release wrote them for format_1/site. Those files must never change."""

import shutil
from pathlib import Path

import pytest

import fsmap
from fsmap.pages.facts import Selectors
from fsmap.pages.fingerprint.hashes import fingerprint_of
from fsmap.pages.html import gathered_from
from tests.dates.support import commit, date, day, init, moved, touch_all
from tests.support import LONG_AGO

SITE = Path(__file__).with_name("format_1") / "site"
SETTINGS = {
    "plain": {},
    "parts": {"urls_per_part": 2, "recent": 5},
    "meta": {"lastmod": "meta,content", "date_only": True},
}


def restore(site, version, name):
    for folder in (SITE, SITE.parent.with_name(f"format_{version}") / name):
        shutil.copytree(folder, site.root, dirs_exist_ok=True)


@pytest.fixture(params=[1, 2, 3])
def version(request):
    return request.param


@pytest.fixture(params=SETTINGS)
def settings(request, site, version):
    restore(site, version, request.param)
    touch_all(site.root, 9)
    return SETTINGS[request.param]


def edit(site, name, old, new):
    site.write(name, (site.root / name).read_text().replace(old, new), mtime=None)


def flags(settings):
    return [f"--{key.replace('_', '-')}" + f"={value}" * (value is not True) for key, value in settings.items()]


def test_the_first_build_moves_no_date(site, settings):
    before = site.dates(), site.index()
    summary = site.build(**settings, changes="log")
    assert (site.dates(), site.index()) == before
    assert all(b"<!-- fsmap 4 " in data for data in site.parts().values())
    assert not any(summary.changes.values()) and not Path("log").exists()
    assert not site.build(**settings).changed


def test_it_still_sees_edits_made_in_that_deploy_and_the_next(site, settings):
    before = site.dates()
    for name, old in (("peas.html", "March"), ("kale.xhtml", "June"), ("list.pdf", "seeds")):
        edit(site, name, old, "other")
    site.build(**settings)
    assert moved(before, site.dates()) == {"/peas.html", "/kale.xhtml", "/list.pdf"}
    before = site.dates()
    edit(site, "index.html", "swap", "sell")
    site.build(**settings)
    assert moved(before, site.dates()) == {"/"}


def test_check_and_the_hook_pass_while_the_old_fingerprints_match(site, settings):
    commit(init(site.root), 1)
    before = site.parts()
    for command in (["hook"], ["build", "--check"], ["diff"]):
        assert site.run(*command, *flags(settings)).returncode == 0
    assert site.parts() == before
    dates = site.dates()
    edit(site, "index.html", "swap", "sell")
    commit(site.root, 10)
    assert site.run("build", "--check", *flags(settings)).returncode == 1
    assert site.run("hook", *flags(settings)).returncode == 1
    assert moved(dates, site.dates()) == {"/"}
    assert all(b"<!-- fsmap 4 " in data for data in site.parts().values())


def test_a_build_upgrades_every_part_that_the_hook_has_passed(site, settings):
    commit(init(site.root), 1)
    lastmod = settings.get("lastmod", "content")
    site.run("hook", *flags(settings), "--lastmod", lastmod)
    fsmap.build(site.settings(**settings | {"lastmod": lastmod}))
    assert all(b"<!-- fsmap 4 " in data for data in site.parts().values())


def test_an_older_sitemap_serves_as_previous(site, settings, version):
    before = site.dates()
    site.build(**settings)
    edit(site, "index.html", "swap", "sell")
    site.build(**settings, previous=SITE.parent.with_name(f"format_{version}") / "plain")
    assert "/" in moved(before, site.dates()) <= {"/", "/peas.html"}  # which `meta` had dated earlier


def test_files_without_fingerprints_stay_version_1(site):
    restore(site, 1, "mtime")
    for path in site.root.rglob("*.*"):
        if not path.name.startswith("sitemap"):
            site.write(path, path.read_bytes(), LONG_AGO + 200_000 * (path.name == "beans.html"))
    assert not site.build(urls_per_part=2).changed
    assert site.dates()["/"] == date(0)


@pytest.mark.parametrize("name", SETTINGS)
def test_format_4_is_read_whole_and_its_fingerprints_still_match(site, name):
    restore(site, 4, name)
    touch_all(site.root, 9)
    before = site.dates()
    assert not site.build(**SETTINGS[name]).changed
    edit(site, "index.html", "swap", "sell")
    site.build(**SETTINGS[name])
    assert moved(before, site.dates()) == {"/"}


def test_a_page_that_left_before_the_upgrade_is_compared_when_it_returns(site, settings):
    before = site.dates()
    site.build(**settings, exclude=["/index.html", "kale.xhtml"])
    edit(site, "index.html", "swap", "sell")
    site.build(**settings)
    assert site.dates().keys() == before.keys() and moved(before, site.dates()) == {"/"}


def test_a_page_that_moves_in_the_upgrade_keeps_its_date(site, settings):
    before = site.dates()
    (site.root / "beans.html").rename(site.root / "broad-beans.html")
    site.build(**settings)
    assert site.dates()["/broad-beans.html"] == before["/beans.html"]


def test_a_menu_that_changes_in_the_upgrade_moves_no_date(site):
    def publish(menu, number):
        for name in "abcdef":
            site.write(f"{name}.html", f"<main><p>Sow the {name} in drills.</p><div>{menu}</div></main>", day(number))

    publish('<a href="/y.html">Y</a>', 1)
    site.build(lastmod="content")
    text = (site.root / "sitemap.xml").read_text().replace("fsmap 4", "fsmap 3")
    for name in "abcdef":
        markup, path = (site.root / f"{name}.html").read_bytes(), f"{name}.html".encode()
        new, old = (fingerprint_of(gathered_from(markup, path, Selectors(), each), Selectors()) for each in (4, 3))
        text = text.replace(str(new), str(old))
    site.write("sitemap.xml", text)
    publish('<a href="/z.html">Z</a>', 2)
    site.build(state_dir="fresh")
    assert set(site.dates().values()) == {date(1)}
