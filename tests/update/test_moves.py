"""A page that moves with the same content keeps its date."""

import shutil

import pytest

from tests.dates.support import date, day, touch_all
from tests.support import BASE, page

PUBLISHED = '<meta property="article:published_time" content="2018-02-03">'


@pytest.fixture(params=[{}, {"urls_per_part": 2}, {"urls_per_part": 2, "recent": 9}], ids=["plain", "parts", "recent"])
def build(request, site):
    def on_day(number, **settings):
        touch_all(site.root, number)
        return site.build(lastmod="content", **request.param, **settings)

    site.write("about.html", page("About us"))
    return on_day


def move(site, old, new):
    (site.root / new).parent.mkdir(parents=True, exist_ok=True)
    (site.root / old).rename(site.root / new)


@pytest.mark.parametrize("new", ["b.html", "deep/er/a.html", "b/index.html"])
def test_a_moved_page_keeps_its_date(site, build, new):
    site.write("old/a.html", page('Leeks. <a href="/about.html">Us</a>'))
    build(1)
    move(site, "old/a.html", new)
    summary = build(5)
    assert set(site.dates().values()) == {date(1)}
    assert summary.changes == {"added": 1, "changed": 0, "removed": 1}
    assert summary.notes == ["Kept the dates of 1 page that moved with the same content."]
    assert not build(6).changed


def test_the_part_that_gains_it_gets_a_later_date(site):
    site.write("a.html", page("Leeks"))
    site.build(lastmod="content", always_index=True)
    (before,) = site.index().values()
    move(site, "a.html", "b.html")
    site.build(always_index=True)
    assert site.dates() == {"/b.html": date(0)} and min(site.index().values()) > before


def test_a_stub_may_stay_behind_and_another_file_may_move(site, build):
    site.write("a.html", page("Leeks"))
    site.write("a.pdf", b"%PDF leeks", mtime=day(1))
    build(1)
    move(site, "a.html", "b.html")
    site.write("a.html", '<meta http-equiv="refresh" content="0; url=b.html">')
    (site.root / "a.pdf").unlink()
    site.write("files/b.pdf", b"%PDF leeks", mtime=day(5))
    build(5)
    assert site.dates() == dict.fromkeys(["/about.html", "/b.html", "/files/b.pdf"], date(1))


@pytest.mark.parametrize(
    ("before", "after"),
    [("a", "a b"), ("a", "a x/a"), ("a b", "a c"), ("a", "b c")],
    ids=["a-copy", "same-name", "a-twin-goes", "two-copies"],
)
def test_a_page_that_only_looks_like_a_removed_one_is_new(site, build, before, after):
    for number, names in ((1, before.split()), (5, after.split())):
        for name in set(before.split()) - set(names):
            (site.root / f"{name}.html").unlink()
        for name in names:
            site.write(f"{name}.html", page("Coming soon"))
        build(number)
    assert {site.dates()[f"/{name}.html"] for name in set(after.split()) - set(before.split())} == {date(5)}


def test_a_later_copy_of_a_moved_page_is_new(site, build):
    site.write("a.html", page("Leeks"))
    build(1)
    move(site, "a.html", "x/a.html")
    build(3)
    site.write("y/a.html", page("Leeks"))
    build(5)
    assert (site.dates()["/x/a.html"], site.dates()["/y/a.html"]) == (date(1), date(5))


def test_identical_pages_keep_their_own_dates(site, build):
    for number, language in enumerate(("de", "en", "fr"), 1):
        site.write(f"1/{language}/a.html", page("Not yet translated"))
        build(number)
    move(site, "1", "2")
    build(5)
    assert [site.dates()[f"/2/{language}/a.html"] for language in ("de", "en", "fr")] == [date(1), date(2), date(3)]


def guide(site, folder, inside, outside="/about.html", edit=None):
    """`inside` starts a link to the top of the guide, or is empty for relative links."""
    for name, up in (("index.html", ""), ("dig.html", ""), ("sow.html", ""), ("tools/hoe/index.html", "../../")):
        top = inside or up
        links = [f"{top}index.html", f"{top}dig.html#deep", f"{top}tools/hoe/", outside, "/guides/faq.html"]
        body = f'{name} <img src="{top}img/bed.png"> ' + " ".join(f'<a href="{link}">here</a>' for link in links)
        site.write(f"{folder}{name}", page(body.replace(*edit) if edit and name == "sow.html" else body, PUBLISHED))


@pytest.mark.parametrize("new", ["manual/", "guides/old/deeper/", "guides/", "", "x/guides/veg/"])
def test_a_folder_moves_with_its_relative_links(site, build, new):
    site.write("guides/faq.html", page("Questions"))
    guide(site, "guides/veg/", "")
    build(1)
    guide(site, "guides/veg/", "", edit=("sow.html", "Sow thinly"))
    build(3)
    before = sorted(site.dates().values())
    shutil.rmtree(site.root / "guides/veg")
    guide(site, new, "", edit=("sow.html", "Sow thinly"))
    assert "4 pages that moved" in build(5).notes[0]
    assert sorted(site.dates().values()) == before
    assert site.dates()[f"/{new}sow.html"] == date(3)


@pytest.mark.parametrize("inside", ["", "{path}/{version}/", "{base}/{version}/"], ids=["relative", "path", "url"])
@pytest.mark.parametrize("path", ["", "/manual"], ids=["top", "base-path"])
@pytest.mark.parametrize("edit", [("sow.html", "Sow thinly"), ("/guides/faq", "/other/faq"), ("tools/hoe", "old/hoe")])
def test_a_new_version_moves_only_the_edited_pages_date(site, build, inside, path, edit):
    def release(number, version, edit=None):
        guide(site, f"{version}/", inside.format(path=path, base=BASE + path, version=version), edit=edit)
        build(number, base_url=BASE + path, exclude=["/1.*/", f"!/{version}/"])
        return {url.partition(version)[2]: when for url, when in site.dates().items() if version in url}

    first = release(1, "1.2")
    assert release(3, "1.3", edit) == first | {"/sow.html": date(3)}
    assert release(5, "1.4", edit) == first | {"/sow.html": date(3)}
    assert release(7, "1.2") == first | {"/sow.html": date(7)}  # taken back


def test_a_link_that_stays_with_the_old_version_is_no_edit(site, build):
    for number, version in enumerate(("1.2", "1.3"), 1):
        guide(site, f"{version}/", "", outside="/1.1/dig.html")
        build(number, exclude=["/1.*/", f"!/{version}/"])
    assert set(site.dates().values()) == {date(1), "2018-02-03"}


def test_the_date_of_the_build_may_change_with_the_version(site, build):
    for number, version in enumerate(("1.2", "1.3"), 1):
        for name in "abc":
            site.write(f"{version}/{name}.html", f"<h1>{name}</h1><h4>2019-05-0{number}</h4><p>Text.")
        build(number, exclude=["/1.*/", f"!/{version}/"])
    assert set(site.dates().values()) == {date(1)}


def test_an_edited_page_follows_its_folder_though_another_page_joins_it(site, build):
    for name in ("v1/a", "v1/b", "v1/c", "blog/z"):
        site.write(f"{name}.html", page(name))
    build(1)
    (site.root / "v1").rename(site.root / "v2")
    move(site, "blog/z.html", "v2/z.html")
    site.write("v2/a.html", page("Edited", PUBLISHED))
    build(5)
    assert site.dates()["/v2/a.html"] == date(5)


def test_a_page_that_takes_over_an_address_does_not_take_its_date_back(site, build):
    site.write("plans.html", page("Plans"))
    build(1)
    site.write("pricing.html", page("Prices"))
    build(4)
    move(site, "pricing.html", "old-pricing.html")
    build(5)
    move(site, "plans.html", "pricing.html")
    build(6)
    assert (site.dates()["/pricing.html"], site.dates()["/old-pricing.html"]) == (date(6), date(4))


def test_a_new_page_at_a_removed_address_is_new_under_other_selectors_too(site, build):
    site.write("a.html", page("Leeks"))
    build(1)
    (site.root / "a.html").unlink()
    build(2)
    site.write("a.html", page("Kale"))
    build(3, content_selector="body")
    assert site.dates()["/a.html"] == date(3)


def test_restored_dates_follow_a_page_that_has_moved(site, build, tmp_path):
    site.write("a.html", page("Leeks"))
    build(1)
    shutil.copytree(site.root, tmp_path / "good")
    for number, text in ((2, "Slip"), (3, "Leeks")):
        site.write("a.html", page(text))
        build(number)
    move(site, "a.html", "b.html")
    build(4)
    assert site.run("build", "--restore-dates", tmp_path / "good").returncode == 0
    assert site.dates()["/b.html"] == date(1)
