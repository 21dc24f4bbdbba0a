"""The copy of the staged files that the hook keeps between runs always matches the index."""

import shutil

import pytest

from tests.commands.hook.support import Repository
from tests.commands.hook.test_plain_git import FIRST
from tests.dates.support import date
from tests.support import page, posix_only

NOINDEX = '<meta name="robots" content="noindex">'


@pytest.fixture
def repository(tmp_path):
    """It has an unstaged edit, so the hook reads the copy."""
    repository = Repository.start(tmp_path / "repository").settle(2)
    repository.write("d.html", NOINDEX, mtime=None)
    return repository


def hook(repository, day, options=""):
    done = repository.shell(f"fsmap hook --stage {options}", day)
    assert done.returncode == 0, done.stderr
    return repository.dates()


def copy_of(repository):
    return repository.top / ".git/fsmap/staged"


def copied_paths(repository):
    return sorted(path.relative_to(copy_of(repository)).as_posix() for path in copy_of(repository).rglob("*"))


def test_only_a_file_that_changed_is_checked_out_again(repository):
    assert hook(repository, 3) == FIRST
    untouched = copy_of(repository) / "site/b.html"
    created = untouched.stat().st_ctime_ns
    repository.stage("a.html", "edited")
    assert hook(repository, 4) == FIRST | {"/a.html": date(4)}
    assert untouched.stat().st_ctime_ns == created


def test_the_copy_follows_deletions_and_a_folder_that_becomes_a_file(repository):
    repository.stage("old/deep/e.html", "first")
    repository.stage("f.html/index.html", "second")
    hook(repository, 3)
    repository.git("rm", "-r", "--force", "site/old", "site/f.html", "site/a.html")
    repository.stage("f.html", "third")
    assert sorted(hook(repository, 4)) == ["/b.html", "/c.html", "/d.html", "/f.html"]
    assert copied_paths(repository) == ["site", *(f"site/{name}.html" for name in "bcdf"), "site/sitemap.xml"]


@pytest.mark.parametrize(
    "damage",
    [
        lambda copy: (copy / "site/a.html").write_text(NOINDEX),
        lambda copy: (copy / "site/a.html").unlink(),
        lambda copy: shutil.rmtree(copy),
        lambda copy: (copy.parent / "record").unlink(),
        lambda copy: (copy.parent / "record").write_bytes((copy.parent / "record").read_bytes()[:-60]),
    ],
    ids=["edited page", "lost page", "lost folder", "lost record", "cut record"],
)
def test_a_damaged_copy_is_made_again(repository, damage):
    hook(repository, 3)
    damage(copy_of(repository))
    assert hook(repository, 4) == FIRST


def test_commits_that_did_not_use_the_copy_are_caught_up_with(repository):
    hook(repository, 3)
    repository.git("checkout", "site/d.html")
    repository.stage("a.html", "edited")
    repository.settle(4)
    repository.write("a.html", NOINDEX, mtime=None)
    assert hook(repository, 5) == FIRST | {"/a.html": date(4)}


@posix_only
def test_a_symlink_out_of_the_root_leads_to_the_staged_file(repository):
    hook(repository, 3)
    (repository.top / "shared.html").write_text(page("shared"))
    (repository.root / "link.html").symlink_to("../shared.html")
    repository.git("add", "shared.html", "site/link.html")
    (repository.top / "shared.html").write_text(NOINDEX)
    assert "/link.html" in hook(repository, 4, "--symlinks all")
    repository.git("add", "shared.html")
    assert "/link.html" not in hook(repository, 5, "--symlinks all")


def test_a_submodule_may_come_and_go(repository):
    head = repository.git("rev-parse", "HEAD").strip()
    repository.git("update-index", "--add", "--cacheinfo", f"160000,{head},site/theme")
    assert hook(repository, 3) == FIRST
    repository.git("update-index", "--force-remove", "site/theme")
    assert hook(repository, 4) == FIRST
    assert "site/theme" not in copied_paths(repository)


def test_without_a_cache_no_copy_is_kept(repository):
    assert hook(repository, 3, "--no-cache") == FIRST
    assert not (repository.top / ".git/fsmap").exists()


def test_a_copy_that_cannot_be_kept_is_temporary(repository):
    (repository.top / ".git/fsmap").write_text("in the way")
    assert hook(repository, 3) == FIRST
