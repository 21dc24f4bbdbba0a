"""Tests how `content` dates follow from comparing a page with its previous entry."""

import pytest

from tests.dates.support import commit, date, day, init, touch_all
from tests.support import page


@pytest.fixture
def built(site, monkeypatch):
    """Return a built site with two pages from day 1, and set the clock to day 9."""
    monkeypatch.setenv("SOURCE_DATE_EPOCH", str(day(9)))
    for name in ("a.html", "b/index.html"):
        site.write(name, mtime=day(1))
    site.build(lastmod="content")
    return site


def test_a_rebuild_writes_nothing(built):
    touch_all(built.root, 5)
    assert not built.build(lastmod="content").changed


@pytest.mark.parametrize(("mtime", "expected"), [(5, 5), (1, 9), (0, 9)])
def test_an_edit_has_its_mtime_if_that_is_later_and_else_now(built, mtime, expected):
    built.write("a.html", page("edited"), mtime=day(mtime))
    built.build(lastmod="content")
    assert built.dates() == {"/a.html": date(expected), "/b/": date(1)}
    assert not built.build(lastmod="content").changed


def test_each_edit_is_at_least_a_second_later(built):
    for second in range(3):
        built.write("a.html", page(f"edit {second}"), mtime=day(9))
        built.build(lastmod="content")
        assert built.dates()["/a.html"] == date(9).replace(":40+", f":4{second}+")


def test_a_page_with_no_history_starts_from_git_and_else_its_mtime(site):
    site.write("old.html")
    commit(init(site.root), 2)
    site.write("new.html")
    touch_all(site.root, 5)
    site.build(lastmod="content")
    assert site.dates() == {"/old.html": date(2), "/new.html": date(5)}


def test_fingerprints_keep_the_mode_until_another_is_named(built):
    touch_all(built.root, 5)
    assert not built.build().changed
    built.build(lastmod="mtime")
    assert set(built.dates().values()) == {date(5)}


def test_a_change_to_content_keeps_the_dates(site):
    site.write("a.html", mtime=day(1))
    site.build()
    touch_all(site.root, 5)
    site.build(lastmod="content")
    assert site.dates() == {"/a.html": date(1)}


@pytest.mark.parametrize(
    "settings",
    [
        {"content_selector": "p"},
        {"content_ignore": "p"},
        {"base_url": "http://other.test/docs"},
        {"file_urls": "slash", "index_urls": "keep"},
        {"urls_per_part": 1, "gzip": True},
        {"recent": 5, "images": True},
    ],
    ids=lambda settings: ",".join(settings),
)
def test_other_settings_move_no_date_and_the_next_edit_still_does(built, settings):
    touch_all(built.root, 5)
    built.build(lastmod="content", **settings)
    assert sorted(built.dates().values()) == [date(1), date(1)]
    built.write("a.html", page("edited</p><h1>More</h1>"), mtime=day(6))
    built.build(lastmod="content", **settings)
    assert sorted(built.dates().values()) == [date(1), date(6)]


def test_dates_without_times(built):
    built.build(lastmod="content", date_only=True)
    built.write("a.html", page("edited"), mtime=day(5))
    built.build(lastmod="content", date_only=True)
    assert built.dates() == {"/a.html": date(5)[:10], "/b/": date(1)[:10]}
    assert not built.build(lastmod="content", date_only=True).changed


@pytest.mark.parametrize("flag", ["--content-selector", "--content-ignore"])
@pytest.mark.parametrize("selector", ["main >", "p[", "//div", "p:nonsense"])
def test_a_bad_selector_is_refused(built, flag, selector):
    before = built.parts()
    done = built.run("build", flag, selector)
    assert done.returncode == 2
    assert flag in done.stderr and "Give a CSS selector" in done.stderr
    assert built.parts() == before


def test_an_empty_cache_changes_no_fingerprint(site):
    text = "Sow the peas in March, and water them well until the first pods have formed on the plants."
    site.write("a.html", f"<title>Peas</title><main><div><p>{text}</p></div><div>Share</div></main>")
    site.write("b.html", f"<title>Peas</title><main><div><p>{text}</p><span>Share</span></div></main>")
    assert site.run("build", "--lastmod", "content").returncode == 0
    assert site.run("build", "--check", "--cache-dir", "empty").returncode == 0
