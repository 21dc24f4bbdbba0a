"""Dates go back when the owner restores them, and not when a page leaves the sitemap and returns."""

import json
import shutil

import pytest

from tests.dates.support import blocks, commit, date, day, init, shell
from tests.history.test_finding import KEPT, NAMES, each_layout, foreign, generate
from tests.support import BASE, Site, files_in, git, page, posix_only

PUBLISHED = '<meta property="article:published_time" content="2018-02-03">'


def flags(layout):
    return [f"--{key.replace('_', '-')}" + f"={value}" * (value is not True) for key, value in layout.items()]


def stamp(site, number):
    """Put a build number into every page. That changes its date, though the owner would not call it an edit."""
    for name in NAMES:
        site.write(name, page(f"{name}, build {number}"), mtime=day(number))


def restore(site, source, layout=()):
    done = site.run("build", "--restore-dates", source, *flags(dict(layout)))
    assert done.returncode == 0, done.stderr
    return done


@pytest.fixture
def layout():
    return {}


@pytest.fixture
def wrong(tmp_path, layout):
    """Return a site whose dates have all changed needlessly. Its earlier release is in `good`."""
    site = generate(tmp_path / "site", 1)
    site.build(lastmod="content", **layout)
    shutil.copytree(site.root, "good")
    stamp(site, 3)
    site.build(**layout)
    assert set(site.dates().values()) == {date(3)}
    return site


@each_layout
@pytest.mark.parametrize("form", ["good", "good/sitemap.xml", "{url}"])
def test_restored_dates_stay_and_the_index_moves_forward(wrong, tmp_path, serve, layout, form):
    wrong.write("new.html", mtime=day(4))
    index = wrong.index()
    done = restore(wrong, form.format(url=serve(files_in(tmp_path / "good"))), layout)
    assert "Restored the dates of 8 pages" in done.stderr
    assert wrong.dates() == KEPT | {"/new.html": date(4)}
    assert all(when > max(index.values()) for when in wrong.index().values())
    assert not wrong.build(**layout).changed
    assert "up to date" in restore(wrong, "good", layout).stderr
    wrong.write("a.html", page("edited"), mtime=day(6))
    wrong.build(**layout)
    assert wrong.dates() == KEPT | {"/new.html": date(4), "/a.html": date(6)}


@posix_only
def test_the_manuals_command_undoes_a_build_by_mtime(tmp_path):
    public = generate(tmp_path / "public", 5)
    Site(tmp_path / "good").write("sitemap.xml", foreign("2019-05-05"))
    public.build(base_url="https://example.com")
    assert shell(*blocks("keep-dates.md", "Restoring old dates"), tmp_path).returncode == 0
    assert not public.build(base_url="https://example.com").changed
    assert set(public.dates().values()) == {"2019-05-05"}


@each_layout
@pytest.mark.parametrize("is_wiped", [False, True], ids=["output-folder", "saved-copy"])
def test_another_machine_does_not_bring_the_wrong_dates_back(wrong, tmp_path, layout, is_wiped):
    other = Site(tmp_path / "other")
    stamp(other, 4)
    other.build(previous=wrong.root, **layout)
    restore(wrong, "good", layout)
    assert not set(other.dates().values()) & set(wrong.dates().values())

    wrong.build(previous=other.root, **layout)  # the live site is still from before the restore
    assert wrong.dates()["/a.html"] == date(1)
    for path in other.root.glob("sitemap*") if is_wiped else ():
        path.unlink()
    stamp(other, 3)
    other.write("a.html", page("edited"), mtime=day(2))
    other.build(previous=wrong.root, **layout)
    assert other.dates() == KEPT | {"/a.html": date(2)}
    assert not other.build(**layout).changed


@each_layout
def test_the_hook_keeps_a_restore_over_the_last_commit(wrong, layout):
    commit(init(wrong.root), 3)
    restore(wrong, "good", layout)
    git(wrong.root, "add", "--all")
    assert wrong.run("hook", *flags(layout)).returncode == 0
    assert wrong.dates() == KEPT


@each_layout
@pytest.mark.parametrize("merged", ["main", "side"])
def test_a_restore_outlasts_a_merge_in_either_direction(wrong, layout, merged):
    commit(init(wrong.root), 3)
    git(wrong.root, "switch", "--create", "side")
    wrong.write("a.html", page("edited"), mtime=day(4))
    wrong.build(**layout)
    commit(wrong.root, 4)
    git(wrong.root, "switch", "main")
    restore(wrong, "good", layout)
    commit(wrong.root, 5)
    git(wrong.root, "switch", "side" if merged == "main" else "main")
    shell(f"git merge --no-commit {merged}", wrong.root)
    wrong.run("hook", *flags(layout))
    assert wrong.dates() | {"/a.html": date(1)} == KEPT
    assert wrong.dates()["/a.html"] >= date(4)


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["nowhere"], "no sitemap at nowhere"),
        ([""], "not a path"),
        (["other"], "none of these pages"),
        (["good", "--lastmod", "mtime"], "needs content dates"),
    ],
)
def test_a_restore_that_could_do_no_good_is_refused(wrong, tmp_path, arguments, words):
    Site(tmp_path / "other").add("other.html").build()
    before = wrong.parts()
    done = wrong.run("build", "--restore-dates", *arguments)
    assert done.returncode == 2 and words in done.stderr
    assert wrong.parts() == before


@pytest.mark.parametrize("layout", [{"urls_per_part": 2}])
def test_a_restore_needs_every_part(wrong, tmp_path):
    next(tmp_path.glob("good/sitemap-*")).unlink()
    done = wrong.run("build", "--restore-dates", "good")
    assert done.returncode == 3 and "Give --restore-dates a complete sitemap" in done.stderr
    assert set(wrong.dates().values()) == {date(3)}


@pytest.fixture
def edited(site):
    """Make a post from 2018 that was edited on day 3."""
    site.add("other.html")
    for number in (1, 3):
        site.write("post.html", page(f"edit {number}", PUBLISHED), mtime=day(number))
        site.build(lastmod="content")
    return site


def leave_out_once(site, file="robots.txt", rule="User-agent: *\nDisallow: /post", **settings):
    site.write(file, rule)
    site.build(**settings)
    assert site.urls() == ["/other.html"]
    (site.root / file).unlink()


@pytest.mark.parametrize("how", [(), ("_redirects", "/post.html /other.html 301!")], ids=["robots", "redirect"])
@pytest.mark.parametrize(("text", "expected"), [("edit 3", 3), ("edit 5", 5)])
def test_a_page_returns_with_its_date_unless_it_was_edited(edited, how, text, expected):
    leave_out_once(edited, *how)
    edited.build()
    edited.write("post.html", page(text, PUBLISHED), mtime=day(5))
    edited.build()
    assert edited.dates()["/post.html"] == date(expected)


@pytest.mark.parametrize(("days", "expected"), [(360, date(3)), (370, "2018-02-03")])
def test_it_is_remembered_for_a_year_and_in_any_spelling(edited, monkeypatch, days, expected):
    monkeypatch.setenv("SOURCE_DATE_EPOCH", str(day(10)))
    leave_out_once(edited)
    monkeypatch.setenv("SOURCE_DATE_EPOCH", str(day(10 + days)))
    edited.build(file_urls="slash")
    assert edited.dates()["/post/"] == expected


def test_a_new_url_style_removes_no_page(edited, tmp_path):
    edited.build(file_urls="slash")
    assert not list(tmp_path.glob("home/state/**/*.jsonl"))


def test_an_outdated_sitemap_that_still_lists_it_does_not_send_it_back(edited):
    shutil.copytree(edited.root, "outdated")
    edited.write("post.html", page("edit 5"), mtime=day(5))
    edited.build()
    leave_out_once(edited, previous="outdated")
    edited.build(previous="outdated")
    assert edited.dates()["/post.html"] == date(5)


def test_it_returns_with_its_restored_date(edited, monkeypatch):
    shutil.copytree(edited.root, "good")
    edited.write("post.html", page("edit 5"), mtime=day(5))
    for number, step in enumerate([edited.build, lambda: leave_out_once(edited), edited.build], 6):
        monkeypatch.setenv("SOURCE_DATE_EPOCH", str(day(number)))
        step()
    restore(edited, "good")
    monkeypatch.setenv("SOURCE_DATE_EPOCH", str(day(10)))
    leave_out_once(edited)
    edited.build()
    assert edited.dates()["/post.html"] == date(3)


def test_the_file_of_refused_pages_that_format_2_kept_is_taken_over(edited, tmp_path):
    leave_out_once(edited, state_dir="state")
    (file,) = tmp_path.glob("state/*-removed.jsonl")
    file.unlink()
    entry = {"path": "post.html", "lastmod": date(2), "fingerprint": ""}
    older = file.with_name(file.name.replace("removed", "refused"))
    older.write_bytes(b'damaged\xff\n[1]\n{"path": 1}\n' + json.dumps(entry).encode() + b"\n")
    edited.add("third.html").build(state_dir="state", exclude="post.html")
    edited.build(state_dir="state", exclude=["post.html", "third.html"])
    assert not older.exists()
    edited.build(state_dir="state")
    assert edited.dates()["/post.html"] == date(2)
    assert f"{BASE}/third.html" in edited.parts()["sitemap.xml"].decode()
