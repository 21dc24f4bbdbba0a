"""A repository with a site in it, whose owner commits as a user would."""

import shlex

import pytest

import fsmap
from fsmap.settings.loading import load_settings
from tests.dates.support import blocks, commit, day, init, shell
from tests.support import BASE, Site, git, page

FIX = "The staged sitemap is out of date. Run: "


class Repository(Site):
    def __init__(self, top):
        super().__init__(top / "site")
        self.top = top

    @classmethod
    def start(cls, top, settings="", names="abcd"):
        """Its pages are committed on day 1, with no sitemap yet."""
        repository = cls(init(top))
        (documented,) = blocks("hook.md", "Setting up", "toml")
        (top / "fsmap.toml").write_text(documented.replace("https://example.com", BASE) + settings)
        for name in names:
            repository.write(f"{name}.html", page(f"{name}\nsecond line"))
        commit(top, 1)
        return repository

    def git(self, *arguments):
        return git(self.top, *arguments)

    def shell(self, script, number):
        """On that day, by git's clock and by fsmap's."""
        dates = {f"GIT_{role}_DATE": f"@{day(number)} +0000" for role in ("AUTHOR", "COMMITTER")}
        return shell(script, self.top, SOURCE_DATE_EPOCH=day(number), **dates)

    def stage(self, name, text):
        self.write(name, page(text), mtime=None)
        self.git("add", f"site/{name}")

    def settle(self, number):
        """Commits everything with its sitemap, as the hook would have it, but without starting the hook twice."""
        with pytest.MonkeyPatch.context() as patch:
            patch.setenv("SOURCE_DATE_EPOCH", str(day(number)))
            fsmap.build(load_settings({}, self.top / "fsmap.toml", lastmod="content"))
        self.git("add", "--all")
        git(self.top, "commit", "--no-verify", "--message=Work", at=day(number))
        return self

    def passes(self, number, command="git commit --allow-empty --message=Work"):
        before = self.sitemap_files()
        done = self.shell(command, number)
        assert done.returncode == 0, done.stdout + done.stderr
        assert "Listed" in done.stdout + done.stderr or "Passed" in done.stdout + done.stderr, "the hook did not run"
        assert self.sitemap_files() == before

    def fails(self, number, command="git commit --allow-empty --message=Work"):
        """Returns the arguments of the git command that the hook asks for."""
        done = self.shell(command, number)
        said = done.stdout + done.stderr
        assert done.returncode == 1 and FIX in said, said
        return shlex.split(said.split(FIX)[1].splitlines()[0])[1:]

    def fails_once(self, number, *command):
        self.git(*self.fails(number, *command))
        self.passes(number, *command)
        assert self.git("status", "--porcelain", "--", "site/sitemap*") == ""

    def sitemap_files(self):
        return {path.name: path.read_bytes() for path in self.root.glob("sitemap*")}

    def clone(self, name, *options):
        git(self.top.parent, "clone", *options, self.top.as_uri(), name)
        return Repository(self.top.parent / name)
