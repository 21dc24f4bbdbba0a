"""`--stage` makes a commit pass the first time, as git's own hook and under the framework."""

import pytest

from tests.commands.hook.support import Repository
from tests.commands.hook.test_plain_git import FIRST, diverge
from tests.dates.support import blocks, date
from tests.support import page


@pytest.fixture(params=["git", "framework"])
def repository(request, tmp_path, monkeypatch):
    repository = Repository.start(tmp_path / "repository", "urls-per-part = 2\n")
    if request.param == "git":
        script = blocks("hook.md", "Without the framework")[0].replace("fsmap hook", "fsmap hook --stage")
    else:
        config, home = request.getfixturevalue("framework")
        monkeypatch.setenv("PRE_COMMIT_HOME", str(home))
        (repository.top / ".pre-commit-config.yaml").write_text(config.replace("id: fsmap", "id: fsmap-stage"))
        script = "pre-commit install"
    assert repository.settle(2).shell(script, 2).returncode == 0
    return repository


def commit(repository, number, command="git commit --message=Work"):
    """What is then left to commit. The committed sitemap must be right."""
    done = repository.shell(command, number)
    assert done.returncode == 0, done.stdout + done.stderr
    assert repository.clone(f"clone-{number}").shell("fsmap build --check", number).returncode == 0
    return repository.git("status", "--porcelain").splitlines()


def test_each_kind_of_commit(repository):
    for name in "efgh":
        repository.stage(f"{name}.html", "new")
    repository.write("b.html", page("unstaged"), mtime=None)
    assert commit(repository, 3) == [" M site/b.html"]
    repository.git("rm", "site/[d-h].html")
    assert commit(repository, 4, "git commit --all --message=Work") == []
    repository.stage("later.html", "new")
    repository.write("a.html", page("edited"), mtime=None)
    assert commit(repository, 5, "git commit --message=Work site/a.html") == ["A  site/later.html"]
    assert repository.dates() == {"/a.html": date(5), "/b.html": date(4), "/c.html": date(1)}


def test_unstaged_changes_in_the_sitemap_cost_no_unstaged_edit(repository):
    repository.write("b.html", page("unstaged"), mtime=None)
    repository.shell("fsmap build", 3)
    repository.stage("a.html", "edited")
    done = repository.shell("git commit --message=Work", 4)
    assert "unstaged" in (repository.root / "b.html").read_text()
    fix = (done.stdout + done.stderr).partition("commit again: ")[2].partition("\n")[0]
    assert commit(repository, 4, f"{fix}\ngit commit --allow-empty --message=Work") == [" M site/b.html"]
    assert repository.dates() == FIRST | {"/a.html": date(4)}


def test_a_merge_stops_for_the_new_sitemap(repository):
    assert repository.shell(*blocks("hook.md", "Merges without conflicts"), 2).returncode == 0
    diverge(repository.settle(2), ours="b", theirs="c")
    done = repository.shell("git merge --no-edit side", 9)
    assert done.returncode == 1 and "Run: git commit --no-edit" in done.stdout + done.stderr
    assert commit(repository, 9, "git commit --no-edit") == []
    assert repository.dates() == FIRST | {"/b.html": date(4), "/c.html": date(3)}
