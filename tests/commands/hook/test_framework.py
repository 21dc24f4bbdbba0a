"""The hook under the real pre-commit framework, installed from a copy of this repository."""

import pytest

from tests.commands.hook.support import Repository
from tests.dates.support import blocks, date

pytestmark = pytest.mark.long

FIRST = {f"/{name}.html": date(1) for name in "abcd"}
IN_PARTS = "urls-per-part = 2\n"


@pytest.fixture
def start(framework, tmp_path, monkeypatch):
    config, home = framework
    monkeypatch.setenv("PRE_COMMIT_HOME", str(home))

    def start(settings=""):
        repository = Repository.start(tmp_path / "repository", settings)
        (repository.top / ".pre-commit-config.yaml").write_text(config)
        return installed(repository.settle(2))

    return start


def installed(repository):
    assert repository.shell("pre-commit install", 0).returncode == 0
    return repository


def test_each_kind_of_change_fails_once(start):
    repository = start()
    repository.git("rm", "site/sitemap.xml")
    repository.fails_once(2)
    assert repository.dates() == FIRST

    repository.stage("e.html", "new")
    repository.fails_once(3)
    assert repository.dates() == FIRST | {"/e.html": date(3)}

    repository.stage("a.html", "edited")
    repository.fails_once(4)
    assert repository.dates() == FIRST | {"/e.html": date(3), "/a.html": date(4)}

    repository.git("rm", "site/e.html")
    repository.fails_once(5)
    assert repository.dates() == FIRST | {"/a.html": date(4)}

    repository.git("mv", "site/a.html", "site/z.html")
    repository.fails_once(6)
    assert repository.dates() == {"/b.html": date(1), "/c.html": date(1), "/d.html": date(1), "/z.html": date(4)}


def test_untracked_and_unstaged_work_is_left_out(start):
    repository = start()
    repository.add("draft.html")
    repository.write("a.html", "unstaged", mtime=None)
    (repository.root / "b.html").unlink()
    repository.stage("c.html", "staged")
    repository.write("c.html", '<meta name="robots" content="noindex">', mtime=None)
    repository.fails(3)
    repository.fails_once(3)  # it goes on failing until the sitemap is staged
    assert repository.dates() == FIRST | {"/c.html": date(3)}
    assert (repository.root / "a.html").read_text() == "unstaged"


def test_the_sitemap_stays_good_later_elsewhere_and_squashed(start, monkeypatch):
    repository = start(IN_PARTS)
    assert len(repository.index()) > 1
    repository.git("switch", "--create", "side")
    repository.stage("a.html", "edited")
    repository.fails_once(3)
    repository.git("switch", "main")
    repository.git("merge", "--squash", "side")
    repository.passes(5)

    (repository.top / "notes.txt").write_text("unrelated")
    repository.git("add", "notes.txt")
    repository.passes(12)
    assert repository.dates() == FIRST | {"/a.html": date(3)}

    monkeypatch.setenv("TZ", "JST-9")
    fresh = installed(repository.clone("fresh", "--depth=1"))
    fresh.passes(20)
    (check,) = blocks("hook.md", "Checking in CI")
    assert fresh.shell(check, 20).returncode == 0
    fresh.stage("b.html", "past the hook")
    assert fresh.shell(check, 20).returncode == 1

    windows = installed(repository.clone("windows", "--config=core.autocrlf=true"))
    assert all(b"\r\n" in (windows.root / name).read_bytes() for name in ("b.html", *windows.sitemap_files()))
    windows.passes(21)


@pytest.mark.parametrize("settings", ["", IN_PARTS], ids=["plain", "parts"])
def test_a_conflict_is_mended_with_both_pages_dates(start, settings):
    repository = start(settings)
    repository.git("branch", "side")
    for branch, name, number in (("side", "b.html", 3), ("main", "c.html", 4)):
        repository.git("switch", branch)
        repository.stage(name, branch)
        repository.settle(number)
    assert repository.shell("git merge side", 9).returncode == 1
    assert b"<<<<<<<" in repository.sitemap_files()["sitemap.xml"]

    done = repository.shell(*blocks("hook.md", "Merges"), 9)
    assert done.returncode == 0, done.stdout + done.stderr
    assert repository.dates() == FIRST | {"/b.html": date(3), "/c.html": date(4)}
    assert repository.git("status", "--porcelain") == ""


def test_a_clean_merge_is_checked_too(start):
    repository = start()
    repository.git("switch", "--create", "side")
    repository.stage("a.html", "past the hook")
    repository.git("commit", "--no-verify", "--message=Edit")
    repository.git("switch", "main")
    assert repository.fails(4, "git merge --no-ff --no-edit side")[-1].endswith("sitemap.xml")
