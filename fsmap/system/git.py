"""Runs git in a folder."""

import os
import shutil
import subprocess
from collections.abc import Generator, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory, TemporaryFile
from typing import IO

from fsmap.errors import FsmapError, cause

_CHUNK = 1 << 16


class NoRepositoryError(FsmapError):
    """There is no git, or the folder is not in a repository."""


@dataclass(frozen=True)
class Git:
    """Runs git commands in one folder, with the repository's own index or another."""

    folder: Path
    index_file: str | None = None

    def output(self, *arguments: str) -> bytes:
        with self._running(arguments) as output:
            return output.read()

    def feed(self, data: bytes, *arguments: str) -> None:
        """Run git with `data` as its standard input."""
        with TemporaryFile() as file:
            file.write(data)
            file.seek(0)
            with self._running(arguments, file) as output:
                output.read()

    def line(self, *arguments: str) -> bytes:
        """Return the one line that a command prints."""
        return self.output(*arguments).removesuffix(b"\n")

    def fields(self, *arguments: str) -> Generator[bytes, None, None]:
        """Yield the NUL-separated fields that a command with `-z` prints, as they come."""
        with self._running(arguments) as output:
            rest = b""
            while chunk := output.read(_CHUNK):
                *whole, rest = (rest + chunk).split(b"\0")
                yield from whole

    def differing(self, *arguments: str) -> set[bytes]:
        """Return the paths under the folder that `git diff` lists with these arguments.

        Git must refresh its index, or it would list files whose mtime alone has changed. A refresh rewrites the index,
        so git is given a temporary copy of it.
        """
        config = ("-c", "diff.autoRefreshIndex=true", "-c", "core.splitIndex=false")
        options = ("-z", "--name-only", "--relative", "--no-renames", "--ignore-submodules")
        with self._with_copy_of_index() as git:
            return set(git.fields(*config, "diff", *options, *arguments, "--", "."))

    @contextmanager
    def _with_copy_of_index(self) -> Iterator["Git"]:
        index = self.folder / os.fsdecode(self.line("rev-parse", "--git-path", "index"))
        with ExitStack() as stack:
            try:
                copy = os.path.join(stack.enter_context(TemporaryDirectory(prefix="fsmap-")), "index")
                if index.exists():
                    # The copy keeps the index's mtime, by which git tells which entries may be out of date.
                    shutil.copy2(index, copy)
            except OSError as error:
                raise FsmapError(
                    f"Cannot copy git's index {index}: {cause(error)}. Check its permissions, and the space in TMPDIR."
                ) from error
            yield Git(self.folder, copy)

    @contextmanager
    def _running(self, arguments: tuple[str, ...], stdin: IO[bytes] | None = None) -> Iterator[IO[bytes]]:
        """Start git and yield its output. Raise an error afterwards if it failed."""
        with TemporaryFile() as errors:
            try:
                process = subprocess.Popen(
                    ["git", "-C", self.folder, "--literal-pathspecs", *arguments],
                    stdin=stdin or subprocess.DEVNULL,
                    stdout=subprocess.PIPE,
                    stderr=errors,
                    env=self._environment(),
                )
            except OSError as error:
                raise NoRepositoryError(f"Cannot run git: {cause(error)}. Install it, or put it on PATH.") from error
            with process:
                assert process.stdout
                try:
                    yield process.stdout
                except BaseException:
                    process.kill()
                    raise
            if process.returncode:
                errors.seek(0)
                raise self._failure(" ".join(os.fsdecode(errors.read()).split()))

    def _environment(self) -> dict[str, str]:
        environment = {**os.environ, "LC_ALL": "C", "GIT_OPTIONAL_LOCKS": "0"}
        # Inside a hook these variables describe the committing repository, relative to another folder.
        environment.pop("GIT_INDEX_FILE", None)
        places = {name: environment.pop(name, None) for name in ("GIT_DIR", "GIT_WORK_TREE")}
        if all(places.values()) and not (self.folder / ".git").exists():
            environment |= {name: os.path.abspath(place) for name, place in places.items() if place}
        if self.index_file:
            environment["GIT_INDEX_FILE"] = self.index_file
        return environment

    def _failure(self, message: str) -> FsmapError:
        if "not a git repository" in message:
            return NoRepositoryError(f"{self.folder} is not in a git repository.")
        return FsmapError(f"git failed in {self.folder}. Fix what it says, and run again: {message}")


def may_be_in_git(folder: Path) -> bool:
    """Return False if the folder is certainly in no repository. For most web roots, git then need not be started."""
    folder = Path(os.path.realpath(folder))
    return "GIT_DIR" in os.environ or any(os.path.lexists(each / ".git") for each in (folder, *folder.parents))
