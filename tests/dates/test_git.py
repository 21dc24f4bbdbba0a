"""git dates, from real repositories."""

import os
import subprocess

import pytest

from tests.dates.support import commit, date, day, init, touch_all
from tests.support import Site, git, page, posix_only, program


@pytest.fixture
def repository(tmp_path):
    """a.html was last changed on day 1, b.html on day 2 and c.html on day 3."""
    site = Site(init(tmp_path / "repository") / "docs/site").add("a.html", "b.html", "c.html")
    commit(site.root, 1)
    for number, name in ((2, "b.html"), (3, "c.html")):
        site.write(name, page(f"day {number}"))
        commit(site.root, number)
    return site


COMMITTED = {"/a.html": date(1), "/b.html": date(2), "/c.html": date(3)}


def dates_in(site, lastmod="git"):
    site.build(lastmod=lastmod)
    dates = site.dates()
    (site.root / "sitemap.xml").unlink()
    return dates


def clone(repository, *options):
    top = repository.root.parent.parent
    git(top.parent, "clone", *options, top.as_uri(), "clone")
    return Site(top.parent / "clone/docs/site")


def test_the_root_may_be_a_subfolder(repository):
    Site(repository.root.parent.parent).add("a.html", "docs/a.html")
    commit(repository.root, 9)
    assert dates_in(repository) == COMMITTED


def test_the_root_may_be_in_a_worktree(repository, tmp_path):
    git(repository.root, "worktree", "add", tmp_path / "other", "HEAD~")
    assert dates_in(Site(tmp_path / "other/docs/site")) == COMMITTED | {"/c.html": date(1)}


def test_the_root_may_be_a_submodule_or_hold_one(repository, tmp_path):
    outer = Site(init(tmp_path / "outer")).add("index.html")
    source = repository.root.parent.parent.as_uri()
    git(outer.root, "-c", "protocol.file.allow=always", "submodule", "add", source, "inner")
    commit(outer.root, 9)
    expected = {f"/docs/site{url}": when for url, when in COMMITTED.items()}
    assert dates_in(Site(outer.root / "inner")) == expected
    assert dates_in(outer) == {"/": date(9)} | {f"/inner{url}": when for url, when in expected.items()}


def test_awkward_names(tmp_path):
    site = Site(init(tmp_path / "repository") / "[ü] site")
    names = ["日本語.html", "a b/#1.html", " lead.html", "-x.HTML", *([":a.html", 'q"\n.html'] * (os.name == "posix"))]
    for number, name in enumerate(names):
        site.write(name)
        commit(site.root, number)
    dates = dates_in(site)
    assert dates["/%E6%97%A5%E6%9C%AC%E8%AA%9E.html"] == date(0)
    assert sorted(dates.values()) == [date(number) for number in range(len(names))]


def test_uncommitted_pages_go_to_the_next_source(repository):
    repository.write("a.html", page("edited"))
    repository.write("b.html", page("staged"))
    git(repository.root, "add", "b.html")
    repository.write("new.html")
    touch_all(repository.root, 7)
    expected = {"/a.html": date(7), "/b.html": date(7), "/c.html": date(3), "/new.html": date(7)}
    assert dates_in(repository, "git,mtime") == expected
    assert dates_in(repository) == dict.fromkeys(expected, "") | {"/c.html": date(3)}


def test_a_commit_alone_moves_the_date(repository):
    repository.write("a.html", page("edited"))
    assert dates_in(repository)["/a.html"] == ""
    commit(repository.root, 4)
    assert dates_in(repository)["/a.html"] == date(4)


def test_a_rename_is_a_new_page_and_a_new_mode_is_no_change(repository):
    git(repository.root, "mv", "b.html", "d.html")
    git(repository.root, "update-index", "--chmod=+x", "a.html")
    git(repository.root, "commit", "--message=Tidy", at=day(4))
    (repository.root / "a.html").chmod(0o755)
    assert dates_in(repository) == {"/a.html": date(1), "/c.html": date(3), "/d.html": date(4)}


@posix_only
def test_a_link_has_its_targets_date(repository):
    (repository.root / "link.html").symlink_to("b.html")
    commit(repository.root, 4)
    assert dates_in(repository)["/link.html"] == date(2)


def test_a_merge_dates_only_the_pages_that_it_made(repository):
    root = repository.root
    git(root, "switch", "--create", "side")
    for name in ("a.html", "b.html"):
        repository.write(name, page("side"))
    commit(root, 5)
    repository.write("c.html", page("thrown away"))
    commit(root, 6)
    git(root, "switch", "main")
    repository.write("b.html", page("main"))
    commit(root, 4)
    git(root, "merge", "--no-commit", "--strategy=ours", "side")
    repository.write("a.html", page("side"))
    repository.write("b.html", page("both"))
    commit(root, 8)
    assert dates_in(repository) == {"/a.html": date(5), "/b.html": date(8), "/c.html": date(3)}


def test_the_users_git_settings_change_nothing(repository):
    settings = ("log.showRoot=false", "log.follow=true", "diff.relative=true", "color.ui=always", "log.decorate=full")
    for setting in (*settings, "diff.autoRefreshIndex=false"):
        git(repository.root, "config", *setting.split("="))
    touch_all(repository.root, 7)
    assert dates_in(repository) == COMMITTED


@pytest.mark.parametrize(("depth", "known"), [(1, []), (2, ["/c.html"])])
def test_a_shallow_clone_gives_no_date_that_it_cannot_know(repository, depth, known):
    shallow = clone(repository, f"--depth={depth}")
    (warning,) = shallow.build(lastmod="git").warnings
    assert "git fetch --unshallow" in warning and "a.html" in warning
    assert shallow.dates() == {url: when if url in known else "" for url, when in COMMITTED.items()}
    git(shallow.root, "fetch", "--unshallow")
    assert shallow.build(lastmod="git").warnings == []
    assert shallow.dates() == COMMITTED


@pytest.mark.parametrize("lastmod", ["git,mtime", "content"])
def test_what_a_shallow_clone_cannot_know_goes_to_the_mtime(repository, lastmod):
    shallow = clone(repository, "--depth=2")
    touch_all(shallow.root, 7)
    assert dates_in(shallow, lastmod) == {"/a.html": date(7), "/b.html": date(7), "/c.html": date(3)}


def test_a_worktree_of_a_shallow_clone_is_shallow(repository, tmp_path):
    git(clone(repository, "--depth=2").root, "worktree", "add", tmp_path / "other")
    assert dates_in(Site(tmp_path / "other/docs/site")) == {"/a.html": "", "/b.html": "", "/c.html": date(3)}


@pytest.mark.parametrize("depth", range(1, 6))
def test_at_any_depth_across_a_merge_a_date_is_true_or_absent(repository, depth):
    git(repository.root, "switch", "--create", "side", "HEAD~2")
    repository.write("d.html")
    commit(repository.root, 4)
    repository.write("e.html")
    commit(repository.root, 5)
    git(repository.root, "switch", "main")
    git(repository.root, "merge", "--no-edit", "side", at=day(6))
    truth = COMMITTED | {"/d.html": date(4), "/e.html": date(5)}
    dates = dates_in(clone(repository, f"--depth={depth}"))
    assert dates.keys() == truth.keys()
    assert all(when in ("", truth[url]) for url, when in dates.items())
    assert depth < 3 or dates["/e.html"] == date(5)


def test_git_is_run_no_more_often_for_more_pages(repository, monkeypatch):
    popen, counts = subprocess.Popen, []
    for number in (4, 5):
        repository.add(*(f"{number}/{each}.html" for each in range(10 ** (number - 3))))
        commit(repository.root, number)
        calls = []
        with monkeypatch.context() as patch:
            patch.setattr(subprocess, "Popen", lambda *given, to=calls, **named: to.append(1) or popen(*given, **named))
            dates_in(repository)
        counts.append(len(calls))
    assert 0 < counts[0] == counts[1]


@pytest.mark.parametrize("has_commits", [False, True])
def test_a_site_that_git_does_not_have_is_warned_of(tmp_path, has_commits):
    top = init(tmp_path / "repository")
    if has_commits:
        commit(top, 1)
    site = Site(top / "public").add("a.html")
    (warning,) = site.build(lastmod="git").warnings
    assert "--lastmod content" in warning
    assert site.dates() == {"/a.html": ""}
    assert site.build(lastmod="git,mtime").warnings == []


def test_outside_a_repository(site, tmp_path):
    program("git")
    done = site.add("a.html").run("build", "--lastmod", "git,mtime", env={"GIT_CEILING_DIRECTORIES": str(tmp_path)})
    assert done.returncode == 3
    assert "not in a git repository" in done.stderr and "--lastmod content" in done.stderr
    assert not (site.root / "sitemap.xml").exists()


def test_without_git(repository, tmp_path):
    done = repository.run("build", "--lastmod", "git", env={"PATH": str(tmp_path)})
    assert done.returncode == 3
    assert "Cannot run git" in done.stderr and "Install it" in done.stderr
    assert repository.run("build", "--lastmod", "content", env={"PATH": str(tmp_path)}).returncode == 0


@pytest.mark.parametrize("lastmod", ["git", "content"])
def test_a_checkout_that_git_refuses(repository, lastmod):
    done = repository.run("build", "--lastmod", lastmod, env={"GIT_TEST_ASSUME_DIFFERENT_OWNER": "1"})
    if lastmod == "content":  # for which git is only one source of first dates
        assert done.returncode == 0
        assert set(repository.dates().values()) == {date(0)}
        return
    assert done.returncode == 3
    assert "safe.directory" in done.stderr
    assert not (repository.root / "sitemap.xml").exists()
