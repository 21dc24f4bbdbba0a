import os
import re
import shutil
import stat
import time

import pytest
from hypothesis import given, settings, strategies

import fsmap
from tests.support import BASE, LONG_AGO, Site, listed_in, page, posix_only, temporary_site, xml_of

SMALL_PARTS = {"urls_per_part": 8}


@pytest.fixture
def large(site):
    for number in range(120):
        site.write(f"f{number % 4}/{number}.html", mtime=LONG_AGO + number)
    return site


def identities(site):
    return {path.name: (path.stat().st_ino, path.stat().st_mtime_ns) for path in site.out.glob("sitemap*")}


def test_a_small_site_is_one_plain_list(site):
    site.add("index.html").write("a.html", mtime=1098780999)
    assert site.build().as_json() == {
        "urls": 2,
        "skipped": {},
        "written": ["sitemap.xml"],
        "removed": [],
        "unchanged": 0,
        "warnings": [],
        "changes": {"added": 2, "changed": 0, "removed": 0},
    }
    assert (site.root / "sitemap.xml").read_bytes().decode() == (
        '<?xml version="1.0" encoding="UTF-8"?>\n'
        "<!-- fsmap 1 name=sitemap base=https://e.test/ -->\n"
        '<urlset xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">\n'
        "<url><loc>https://e.test/a.html</loc><lastmod>2004-10-26T08:56:39+00:00</lastmod></url>\n"
        "<url><loc>https://e.test/</loc><lastmod>2020-09-13T12:26:40+00:00</lastmod></url>\n"
        "</urlset>\n"
    )
    assert sorted(os.listdir(site.root)) == ["a.html", "index.html", "sitemap.xml"]


@pytest.mark.parametrize(("options", "date"), [({"date_only": True}, "2020-09-13"), ({"lastmod": "none"}, "")])
def test_other_kinds_of_date(site, options, date):
    site.add("a.html").build(always_index=True, **options)
    assert site.entries() == [("/a.html", date)]
    assert list(site.index().values()) == [date]


@pytest.mark.parametrize("mtime", [1, time.time() + 3 * 86400], ids=["ancient", "future"])
def test_an_unbelievable_date_is_left_off(site, mtime):
    site.write("a.html", mtime=mtime)
    assert site.build().warnings[0].endswith("a.html")
    assert site.entries() == [("/a.html", "")]


def test_at_first_a_part_has_its_newest_pages_date(large):
    large.build(**SMALL_PARTS)
    assert len(large.index()) > 8
    assert large.index() == {name: max(date for _, date in listed_in(large.out / name)[1]) for name in large.index()}


@pytest.mark.parametrize("options", [{}, {"gzip": True}, {"cache": False}, {"lastmod": "content"}])
@pytest.mark.long
def test_one_change_rewrites_one_part_or_two_and_moves_no_other_date(large, options):
    options = options | SMALL_PARTS
    large.build(**options)
    sizes = []
    for number in range(45):
        before, dates = identities(large), large.index()
        assert not large.build(**options).changed
        assert identities(large) == before
        if number % 3 == 0:
            large.write(f"f1/new{number}.html", mtime=LONG_AGO - 1000)
        elif number % 3 == 1:
            large.write(f"f{number % 4}/{number}.html", page("edited"), mtime=LONG_AGO + 1000)
        else:
            (large.root / f"f{number % 4}/{number}.html").unlink()
        summary = large.build(**options)
        touched = {name for name, _ in before.items() ^ identities(large).items()}
        assert touched == {*summary.written, *summary.removed}
        moved = {name: date for name, date in large.index().items() if dates.get(name) != date}
        assert moved.keys() == set(summary.written) - {"sitemap.xml"}
        assert all(date > max(dates.values()) for date in moved.values())
        sizes.append(len(touched) - 1)
    assert set(sizes) == {1, 2}
    assert sizes.count(1) > 3 * sizes.count(2)


def change_at_random(site, rng):
    folder = "/".join(rng.choices(["a", "b", "en", "de"], k=rng.randrange(3)))
    name = f"{folder}/{rng.choice(['a', 'b', 'index', *map(str, range(12))])}.html".lstrip("/")
    head = rng.choice([""] * 6 + ['<meta name="robots" content="noindex">', '<link rel="canonical" href="a">'])
    match rng.randrange(12):
        case 0 if folder:
            shutil.rmtree(site.root / folder, ignore_errors=True)
        case 1:
            site.write(f"{folder}/.sitemapignore".lstrip("/"), rng.choice(["", "1*", "b/", "!1.html"]))
        case 2:
            site.write("robots.txt", f"User-agent: *\nDisallow: /{rng.choice('abc')}/")
        case 3 | 4:
            (site.root / name).unlink(missing_ok=True)
        case _:
            site.write(name, page(f'<img src="{"i" * 1500}.png">', head), LONG_AGO + rng.randrange(10**6))


OPTIONS = {
    "max_urls": [50_000, 7, 3],
    "max_bytes": [10**6, 15_000, 9000],
    "urls_per_part": [20, 5, 2],
    "gzip": [False, True],
    "file_urls": ["keep", "slash"],
    "section": [[], ["a", "a/b"]],
    "locales": ["", "en,de"],
}


@pytest.mark.long
@settings(max_examples=15)
@given(
    strategies.fixed_dictionaries({key: strategies.sampled_from(values) for key, values in OPTIONS.items()}),
    strategies.lists(strategies.sampled_from([1, 4, 30]), min_size=5, max_size=15),
    strategies.randoms(),
)
def test_after_any_changes_the_parts_equal_a_fresh_builds_and_keep_both_caps(chosen, changes_per_build, rng):
    options = chosen | {"allow_shrink": True, "lastmod": "mtime", "images": True}  # long addresses reach the byte cap
    with temporary_site() as site:
        site.add("keep.html")
        for step, changes in enumerate(changes_per_build):
            for _ in range(changes):
                change_at_random(site, rng)
            site.build(**options)
            fresh = Site(site.root, site.root.with_name(f"fresh{step}"))
            fresh.build(cache=False, **options)
            assert site.parts() == fresh.parts()
            assert {path.name for path in site.root.glob("*sitemap*.xml*")} == {"sitemap.xml", *site.parts()}
            assert len(set(site.urls())) == len(site.urls())
            for data in site.parts().values():
                assert 0 < data.count(b"<url>") <= chosen["max_urls"]
                assert len(data) <= chosen["max_bytes"]
            assert len((site.root / "sitemap.xml").read_bytes()) <= chosen["max_bytes"]


def test_an_index_over_the_byte_cap_is_an_error_that_names_the_fix(site):
    site.add(*(f"{number}.html" for number in range(200)))
    done = site.run("build", "--max-bytes", 1000)
    assert done.returncode == 2
    assert not list(site.root.glob("*sitemap*"))
    enough = int(re.search(r"--max-bytes is too small for the index.* Raise it to (\d+)", done.stderr)[1])
    site.build(max_bytes=enough)
    assert max(path.stat().st_size for path in site.root.glob("sitemap*")) <= enough


@pytest.mark.long
def test_the_protocols_cap_holds_by_default(site, tmp_path):
    (tmp_path / "extra.txt").write_text("\n".join(f"/{number}" for number in range(120_000)))
    assert site.build(extra_urls="extra.txt", urls_per_part=50_000).urls == 120_000
    assert max(data.count(b"<url>") for data in site.parts().values()) <= 50_000


@pytest.mark.long
def test_too_many_parts_is_an_error(site, tmp_path):
    (tmp_path / "extra.txt").write_text("\n".join(f"/{number}" for number in range(50_001)))
    with pytest.raises(fsmap.FsmapError, match="--urls-per-part"):
        fsmap.build(site.settings(extra_urls="extra.txt", urls_per_part=1), check=True)


def test_an_entry_that_no_file_can_hold_is_an_error(site):
    with pytest.raises(fsmap.FsmapError, match=r"--max-bytes is too small for the entry of https://e.test/a.html"):
        site.add("a.html").build(max_bytes=200)


def test_a_section_has_parts_of_its_own_named_after_it(site):
    site.add("a.html", "My Blog/b.html", "My Blog/2024/c.html", "My Blog/old/d.html", "z/e.html")
    site.build(section=["My Blog", "/My Blog/old/"])
    held = {re.sub("-[0-9a-f]{12}", "", name): data.count(b"<url>") for name, data in site.parts().items()}
    assert held == {"sitemap.xml": 2, "sitemap-my-blog.xml": 2, "sitemap-my-blog-old.xml": 1}
    assert site.build(section="blgo").warnings[0].endswith("blgo/")


def test_other_sitemaps_are_named_in_the_index_once(site):
    site.add("a.html").build(extra_sitemap=[f"{BASE}/shop.xml?a&b"] * 2)
    assert listed_in(site.root / "sitemap.xml")[1][1:] == [(f"{BASE}/shop.xml?a&b", "")]


def test_a_change_of_layout_removes_our_old_parts_and_nothing_else(large):
    large.build(name="sitemap-news", **SMALL_PARTS)
    foreign = large.write("sitemap-0123456789ab.xml", "<urlset/>")
    others = identities(large)
    large.build(**SMALL_PARTS)
    plain_parts = large.parts()
    assert large.build(gzip=True, **SMALL_PARTS).removed == sorted(plain_parts)
    assert large.parts() == {f"{name}.gz": data for name, data in plain_parts.items()}
    large.build()
    assert identities(large).keys() - others.keys() == {"sitemap.xml"}
    assert others.items() <= identities(large).items()
    assert foreign.read_text() == "<urlset/>"


def test_a_file_of_someone_elses_is_not_overwritten_by_a_part(site, tmp_path):
    name = Site(site.add("a.html").root, tmp_path / "elsewhere").build(always_index=True).files[1]
    site.write(name, "mine")
    with pytest.raises(fsmap.FsmapError, match="was not written by fsmap"):
        site.build(always_index=True)
    assert (site.root / name).read_text() == "mine"


def test_another_tools_sitemap_is_replaced_and_its_rivals_are_named(site):
    site.add("a.html", "sitemap.xml", "sitemap.xml.gz", "en/sitemap.xml", "sitemap-0.xml")
    summary = site.build()
    assert "another tool" in summary.notes[0]
    rivals = summary.hints[-1]
    assert rivals.endswith("sitemap-0.xml, en/sitemap.xml")
    assert site.urls() == ["/a.html"]


def test_a_deleted_or_damaged_part_is_restored(large):
    large.build(**SMALL_PARTS)
    parts, dates = large.parts(), large.index()
    deleted, damaged, *_ = parts
    (large.out / deleted).unlink()
    (large.out / damaged).write_text("oops")
    large.build(**SMALL_PARTS)
    assert large.parts() == parts
    assert [name for name, date in large.index().items() if date != dates[name]] == [damaged]


def test_line_ends_from_a_checkout_are_no_change(large):
    large.build(**SMALL_PARTS)
    for path in large.out.glob("sitemap*"):
        path.write_bytes(xml_of(path).replace(b"\n", b"\r\n"))
    assert not large.build(**SMALL_PARTS).changed


@posix_only
def test_files_get_the_umasks_permissions(site):
    old = os.umask(0o027)
    try:
        site.add("a.html").build(gzip=True)
    finally:
        os.umask(old)
    assert {stat.S_IMODE(path.stat().st_mode) for path in site.root.glob("sitemap*")} == {0o640}


def test_a_half_finished_deploy_keeps_the_old_sitemap(large):
    large.build()
    before = large.parts()
    shutil.rmtree(large.root / "f0")
    shutil.rmtree(large.root / "f1")
    large.write("f2/2.html", page(head='<meta name="robots" content="noindex">'))
    with pytest.raises(fsmap.FsmapError, match=r"59 URLs .* had 120.* 1 noindex.* 60 are not on disk.*--allow-shrink"):
        large.build()
    assert large.parts() == before
    assert large.build(allow_shrink=True).urls == 59
    shutil.rmtree(large.root / "f3")
    assert large.build(allow_shrink=True).urls == 29
    shutil.rmtree(large.root / "f2")
    with pytest.raises(fsmap.FsmapError, match="Found no page"):
        large.build(allow_shrink=True)
    assert len(large.urls()) == 29
