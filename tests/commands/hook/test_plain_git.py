"""The hook as git's own, where nothing puts unstaged work aside."""

import pytest

from tests.commands.hook.support import Repository
from tests.dates.support import blocks, date, init
from tests.support import git, page, posix_only, program, run

FIRST = {f"/{name}.html": date(1) for name in "abcd"}


@pytest.fixture
def start(tmp_path):
    def start(*settings, **options):
        repository = Repository.start(tmp_path / "repository", *settings, **options)
        assert repository.shell(*blocks("hook.md", "Without the framework"), 0).returncode == 0
        return repository

    return start


@pytest.fixture
def repository(start):
    return start().settle(2)


def test_only_what_is_staged_counts(start):
    repository = start()
    repository.stage("robots.txt", "")
    repository.write("robots.txt", "User-agent: *\nDisallow: /")
    repository.write(".sitemapignore", "d.html")
    repository.add("draft.html", "announced.html", "a/index.html")
    repository.git("add", "--intent-to-add", "site/announced.html")
    repository.write("a.html", '<meta name="robots" content="noindex">', mtime=None)
    (repository.root / "b.html").unlink()
    repository.fails_once(5)
    assert repository.dates() == FIRST


def test_an_edit_counts_once_it_is_staged(repository):
    repository.write("a.html", page("edited"), mtime=None)
    repository.passes(3)
    repository.fails_once(4, "git commit --all --message=Edit")
    assert repository.dates() == FIRST | {"/a.html": date(4)}


def test_a_commit_of_named_files_leaves_other_staged_work_out(repository):
    repository.stage("later.html", "new")
    repository.write("a.html", page("edited"), mtime=None)
    repository.fails_once(3, "git commit --message=Edit site/a.html site/sitemap.xml")
    assert repository.dates() == FIRST | {"/a.html": date(3)}


def test_a_page_that_git_stops_tracking_goes(repository):
    repository.git("rm", "--cached", "site/a.html")
    repository.fails_once(3)
    assert repository.urls() == ["/b.html", "/c.html", "/d.html"]


def test_in_a_worktree(repository, tmp_path):
    repository.git("worktree", "add", tmp_path / "other")
    other = Repository(tmp_path / "other")
    other.write("a.html", page("edited"), mtime=None)
    other.fails_once(3, "git commit --all --message=Edit")
    assert other.dates() == FIRST | {"/a.html": date(3)}


def test_a_sparse_checkout_keeps_the_pages_that_it_hides(repository):
    repository.stage("old/e.html", "new")
    repository.settle(3)
    repository.git("sparse-checkout", "set", "site/new")
    assert not (repository.root / "old").exists()
    repository.passes(4)


def test_new_and_deleted_parts_are_named(start):
    repository = start("urls-per-part = 2\n", names="abcdefgh")
    repository.fails_once(2)
    assert len(repository.sitemap_files()) > 2
    repository.git("rm", "site/[b-h].html")
    repository.fails_once(3)
    assert repository.git("ls-files", "site").split() == ["site/a.html", "site/sitemap.xml"]


def test_the_command_to_run_covers_an_ignored_sitemap_and_the_robots_line(start):
    repository = start("robots-line = true\n")
    (repository.top / ".gitignore").write_text("*.xml\n")
    repository.fails_once(2)
    assert {"site/robots.txt", "site/sitemap.xml"} <= set(repository.git("ls-files").split())


@posix_only
def test_a_link_to_an_unstaged_edit(repository):
    (repository.root / "link.html").symlink_to("a.html")
    repository.settle(3)
    repository.write("a.html", page("edited"), mtime=None)
    repository.passes(4)


def diverge(repository, ours, theirs):
    """Each branch writes some pages: theirs on day 3, and ours on day 4."""
    repository.git("branch", "side")
    for branch, names, number in (("side", theirs, 3), ("main", ours, 4)):
        repository.git("switch", branch)
        for name in names:
            repository.stage(f"{name}.html", branch)
        repository.settle(number)


@pytest.mark.parametrize(
    ("settings", "command"),
    [
        ("", "git -c merge.conflictStyle=diff3 merge side"),
        ("", "git rebase side"),
        ("always-index = true", "git merge side"),
        ("urls-per-part = 4", "git merge side"),
        ("urls-per-part = 1", "git merge side"),
        ("recent = 10", "git merge side"),
        ("gzip = true", "git merge side"),
        ("gzip = true\nurls-per-part = 4", "git rebase side"),
        ("gzip = true", "git merge --squash side"),
    ],
)
@pytest.mark.long
def test_conflicts_of_any_shape_are_mended(start, tmp_path, monkeypatch, settings, command):
    repository = start(settings).settle(2)
    diverge(repository, ours=["b", "b2"], theirs=["c", "b3", "x", "y"])
    assert repository.shell(command, 9).returncode == 1
    monkeypatch.setenv("FSMAP_STATE_DIR", str(tmp_path / "another-machine"))
    repository.git(*repository.fails(9, "fsmap hook"))
    repository.passes(9, "fsmap hook")
    ours, theirs = ["/b.html", "/b2.html"], ["/c.html", "/b3.html", "/x.html", "/y.html"]
    expected = FIRST | dict.fromkeys(ours, date(4)) | dict.fromkeys(theirs, date(3))
    assert sorted(repository.entries()) == sorted(expected.items())
    assert repository.git("ls-files", "--unmerged") == ""


@pytest.mark.parametrize("settings", ["", "urls-per-part = 2"])
def test_a_union_merge_needs_no_hand(start, settings):
    repository = start(settings)
    assert repository.shell(*blocks("hook.md", "Merges without conflicts"), 2).returncode == 0
    diverge(repository.settle(2), ours="b", theirs="c")
    repository.git("merge", "--no-edit", "--no-verify", "side")  # as a forge would
    assert b"<<<" not in b"".join(repository.sitemap_files().values()) and len(repository.entries()) > 4
    repository.fails_once(9)
    assert sorted(repository.entries()) == list((FIRST | {"/b.html": date(4), "/c.html": date(3)}).items())


@pytest.mark.parametrize("settings", ["", "urls-per-part = 2", "gzip = true"])
@pytest.mark.parametrize("is_staged", [False, True])
def test_an_edit_that_is_taken_back_leaves_no_trace(start, settings, is_staged):
    repository = start(settings).settle(2)
    before = repository.sitemap_files()
    repository.stage("a.html", "edited")
    repository.git("rm", "site/c.html")
    fix = repository.fails(3)
    if is_staged:
        repository.git(*fix)
    repository.git("checkout", "HEAD", "--", "site/a.html", "site/c.html")
    assert repository.shell("fsmap hook", 4).returncode == is_staged
    assert repository.sitemap_files() == before


@pytest.mark.parametrize("settings", ["", "recent = 10"])
def test_of_two_edits_only_the_one_that_stays_is_dated(start, settings):
    repository = start(settings).settle(2)
    repository.stage("a.html", "edited")
    repository.stage("b.html", "edited")
    repository.fails(3)
    repository.git("checkout", "HEAD", "--", "site/a.html")
    repository.fails_once(4)
    assert repository.dates() == FIRST | {"/b.html": date(3)}
    assert repository.shell("fsmap build --check", 5).returncode == 0


def test_a_commit_of_named_files_is_told_to_name_the_sitemap(repository):
    repository.write("a.html", page("edited"), mtime=None)
    names = repository.shell("git commit --message=Edit site/a.html", 3).stderr.partition("Name these too: ")[2]
    repository.passes(3, f"git commit --message=Edit site/a.html {names}")


def test_check_writes_nothing(repository):
    assert repository.shell("fsmap hook --check", 3).returncode == 0
    repository.stage("a.html", "edited")
    before = repository.sitemap_files()
    assert (repository.shell("fsmap hook --check", 3).returncode, repository.sitemap_files()) == (1, before)
    repository.fails(3)
    repository.fails(3, "fsmap hook --check")


def test_the_help_has_the_hooks_own_default():
    text = run("hook", "--help").stdout
    assert "content (the default)" in text and "mtime" not in text


def test_a_name_that_the_disk_keeps_in_another_unicode_form(repository):
    """As on macOS, where git sees no change in that."""
    repository.stage("caf\u00e9/th\u00e9.html", "tea")
    repository.git("update-index", "--assume-unchanged", "site/caf\u00e9/th\u00e9.html")
    (repository.root / "caf\u00e9/th\u00e9.html").rename(repository.root / "caf\u00e9/the\u0301.html")
    repository.fails_once(3)
    assert "/caf%C3%A9/th%C3%A9.html" in repository.urls()


def test_a_page_that_both_sides_edited_is_resolved_first_and_gets_a_new_date(repository):
    diverge(repository, ours="b", theirs="b")
    repository.shell("git merge side", 9)
    done = repository.shell("fsmap hook", 9)
    assert done.returncode == 3 and "unfinished in b.html" in done.stderr
    repository.stage("b.html", "both")
    repository.git(*repository.fails(9, "fsmap hook"))
    repository.passes(9)
    assert repository.dates() == FIRST | {"/b.html": date(9)}


@pytest.mark.parametrize("lastmod", ["mtime", "meta,git"])
def test_dates_that_never_settle_are_refused(site, lastmod):
    done = site.run("hook", "--lastmod", lastmod)
    assert done.returncode == 2 and "Use content, meta or none" in done.stderr


def test_a_root_with_no_tracked_page_points_to_build(site):
    init(site.add("a.html").root)
    done = site.run("hook")
    assert done.returncode == 2 and "fsmap build" in done.stderr


def test_outside_a_repository(site, tmp_path):
    program("git")
    done = site.add("a.html").run("hook", env={"GIT_CEILING_DIRECTORIES": str(tmp_path)})
    assert done.returncode == 3
    assert "not in a git repository" in done.stderr and "fsmap build" in done.stderr


def test_before_the_first_commit_with_the_site_at_the_top(site):
    git(init(site.add("a.html").root), "add", "a.html")
    arguments = ("hook", ".", "--base-url", "https://e.test", "--json")
    done = run(*arguments, cwd=site.root)
    assert done.returncode == 1 and '"written": ["sitemap.xml"]' in done.stdout
    git(site.root, "add", "sitemap.xml")
    assert run(*arguments, cwd=site.root).returncode == 0
