"""A web root that is a git checkout."""

import os

import pytest

from tests.dates.support import commit, date, init, touch_all
from tests.support import Site, git, lacks, page, posix_only


@pytest.fixture
def checkout(site):
    """Committed on day 1, and touched on day 2."""
    commit(init(site.add("a.html", "b.html").root), 1)
    touch_all(site.root, 2)
    return site


def files_of_git(site):
    return {path: path.read_bytes() for path in (site.root / ".git").rglob("*") if path.is_file()}


@pytest.mark.parametrize("lastmod", ["git", "content"])
@pytest.mark.parametrize("index", ["--no-split-index", "--split-index"])
def test_a_build_writes_nothing_in_the_repository(checkout, lastmod, index):
    git(checkout.root, "config", "splitIndex.maxPercentChange", "0")
    git(checkout.root, "update-index", index)
    checkout.write("b.html", page("edited"))
    before = files_of_git(checkout)
    checkout.build(lastmod=lastmod)
    assert files_of_git(checkout) == before
    assert checkout.dates()["/a.html"] == date(1) != checkout.dates()["/b.html"]


def test_a_second_work_tree_is_compared_with_its_own_index(checkout, tmp_path):
    git(checkout.root, "worktree", "add", tmp_path / "second")
    second = Site(tmp_path / "second")
    second.write("b.html", page("edited"))
    touch_all(second.root, 2)
    before = files_of_git(checkout)
    second.build(lastmod="git")
    assert files_of_git(checkout) == before
    assert second.dates() == {"/a.html": date(1), "/b.html": ""}


@posix_only
def test_content_dates_do_without_a_repository_that_another_user_owns(checkout):
    if os.getuid():
        lacks("root")
    for path in (checkout.root, *checkout.root.rglob("*")):
        os.chown(path, 54321, 54321)
    assert checkout.run("build", "--lastmod", "content", "--strict").returncode == 0
    assert set(checkout.dates().values()) == {date(2)}  # not git's, which only a bypass could give
