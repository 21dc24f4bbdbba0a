"""`fsmap hook`: reads the site as git's index has it, and stages the sitemap's files."""

import os
import re
import unicodedata
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Self

from fsmap.dates.git import BEYOND_THE_CLONE, by_real_path, commit_dates
from fsmap.errors import FsmapError, UsageError
from fsmap.rules.judge import inputs_of_rules
from fsmap.scan.folders import page_suffixes
from fsmap.scan.rulefiles import Where
from fsmap.scan.tree import SEPARATOR, Mount, Tree
from fsmap.settings import Settings
from fsmap.sitemap.partition import part_name_pattern
from fsmap.standards.robots_txt import ROBOTS_FILE
from fsmap.system.git import Git, NoRepositoryError
from fsmap.system.textfile import name_bytes
from fsmap.update.summary import Summary
from fsmap.wording import some

_UNMERGED, _NOT_CHECKED_OUT = b"M", b"S"  # among the letters that `git ls-files -t` gives

_CHECKOUT_SECONDS = 10  # at most, from writing the patch to restoring the staged files
_FIRST_BLOB = re.compile(rb"^index ([0-9a-f]{7})[0-9a-f]*\.\.", re.MULTILINE)


@contextmanager
def staged_tree(settings: Settings) -> Iterator[Tree]:
    if unsettled := {"mtime", "git"}.intersection(settings.lastmod or ()):
        raise UsageError(
            f"--lastmod {min(unsettled)} changes with every checkout or commit, so the hook would never pass. "
            "Use content, meta or none."
        )
    tree, suffixes = Tree.of(settings), page_suffixes(settings)
    whole = top_of(committing_git(tree.root.folder))
    states = _states(whole)
    # Each mount in the repository, with its path there. One that lies elsewhere is read as it is on disk.
    in_git = {mount: prefix for mount in tree.mounts if (prefix := _path_in(whole, mount.folder, b"/")) is not None}
    in_git = {mount: _as_git_spells(prefix, states) for mount, prefix in in_git.items()}
    in_site = [path for path in states if path.startswith(tuple(in_git.values()))]
    if not (pages := [path for path in in_site if path.lower().endswith(suffixes)]):
        raise UsageError(
            f"git tracks no page under {settings.root}. Add the pages, or for a generated site run `fsmap build` "
            "after the generator instead."
        )
    named = {file: path for file in _named_files(settings) if (path := _path_in(whole, file)) and path in states}
    rule_names = {name_bytes(each.name) for each in inputs_of_rules(settings) if each.where is not Where.PATH}
    inputs = {*pages, *(path for path in in_site if path.rpartition(b"/")[2] in rule_names), *named.values()}
    if unmerged := sorted(path.removeprefix(in_git[tree.root]) for path in inputs if states[path] == _UNMERGED):
        names = some(list(map(os.fsdecode, unmerged)))
        raise FsmapError(f"The merge is unfinished in {names}. Resolve and stage that, and run again.")
    is_sparse = any(states[path] == _NOT_CHECKED_OUT for path in inputs)
    if not (is_sparse or inputs & whole.differing()) and _are_spelt_so_on_disk(inputs, whole.folder):
        yield Tree(tree.mounts, _by_folder(whole.folder, in_git.values(), in_site))
        return
    # The pre-commit framework puts unstaged edits aside, but git by itself does not.
    with TemporaryDirectory(prefix="fsmap-") as temporary:
        top = Path(temporary).resolve()
        even_sparse = ["--ignore-skip-worktree-bits"] if is_sparse else []
        whole.line("checkout-index", "--all", *even_sparse, f"--prefix={top.as_posix()}/")  # links may lead anywhere
        copies = {mount: Mount.of(mount.prefix, top / os.fsdecode(prefix)) for mount, prefix in in_git.items()}
        committed: dict[bytes, int] = {}
        for mount, copy in copies.items():
            committed |= by_real_path(commit_dates(Git(mount.folder, whole.index_file), suffixes, as_staged=True), copy)
        _backdate(top, whole.folder, pages, committed)
        yield Tree(
            mounts=tuple(copies.get(mount, mount) for mount in tree.mounts),
            tracked=_by_folder(top, in_git.values(), in_site),
            stand_ins={file: top / os.fsdecode(path) for file, path in named.items()},
            committed=committed,
        )


def _named_files(settings: Settings) -> list[Path]:
    """The inputs that are known by a path, which may lead out of the root."""
    rule_files = [Path(each.name) for each in inputs_of_rules(settings) if each.where is Where.PATH]
    return [*rule_files, settings.extra_urls] if settings.extra_urls else rule_files


def _path_in(whole: Git, file: Path, ending: bytes = b"") -> bytes | None:
    """The path from the top of the repository, with this ending unless it is the top. None if it lies outside."""
    real = Path(os.path.realpath(file))
    if not real.is_relative_to(whole.folder):
        return None
    return b"" if real == whole.folder else os.fsencode(real.relative_to(whole.folder).as_posix()) + ending


def _as_git_spells(folder: bytes, paths: Iterable[bytes]) -> bytes:
    """On macOS, git composes each accent with its letter, while the disk may keep them apart."""
    composed = os.fsencode(unicodedata.normalize("NFC", os.fsdecode(folder)))
    return folder if composed == folder or any(path.startswith(folder) for path in paths) else composed


def _are_spelt_so_on_disk(paths: Iterable[bytes], top: Path) -> bool:
    """Whether the disk has git's Unicode form of each name. The server will have git's."""
    names = _by_folder(top, (), (path for path in paths if not path.isascii()))
    return all(os.path.isdir(folder) and inside.issubset(os.listdir(folder)) for folder, inside in names.items())


def _states(git: Git) -> dict[bytes, bytes]:
    """Each path in the index, with its letter."""
    only_announced = git.differing("--diff-filter=A")  # by `git add --intent-to-add`
    return {line[2:]: line[:1] for line in git.fields("ls-files", "-z", "-t") if line[2:] not in only_announced}


def _backdate(copy: Path, original: Path, pages: Iterable[bytes], committed: dict[bytes, int]) -> None:
    """Give each copied page git's date, or else its original's mtime, in place of the time of copying."""
    for path in pages:
        name = os.fsdecode(path)
        with suppress(FileNotFoundError):
            if not (copy / name).is_symlink():
                date = committed.get(os.fsencode(copy / name), BEYOND_THE_CLONE)
                seconds = (original / name).stat().st_mtime if date == BEYOND_THE_CLONE else date
                os.utime(copy / name, (seconds, seconds))


def _by_folder(top: Path, mounts: Iterable[bytes], paths: Iterable[bytes]) -> dict[bytes, set[bytes]]:
    """The names in each real folder on these paths from `top`. Each mount is there, even if it has none."""
    start = Mount.of(b"", top).real
    names: dict[bytes, set[bytes]] = {start + mount.replace(b"/", SEPARATOR): set() for mount in mounts}
    for path in paths:
        folder = start
        for step in path.split(b"/"):
            names.setdefault(folder, set()).add(step)
            folder += step + SEPARATOR
    return names


@dataclass(frozen=True)
class Unstaged:
    git: Git
    paths: list[Path]
    is_ignored: bool

    @classmethod
    def after(cls, summary: Summary, settings: Settings) -> Self:
        out = settings.out_folder
        git = committing_git(Path(os.path.realpath(out)))
        tracked = set(map(os.fsdecode, git.fields("ls-files", "-z")))
        parts = filter(part_name_pattern(settings.name).fullmatch, tracked)
        deleted = sorted(name for name in parts if not (out / name).exists())
        untracked = set(summary.files) - tracked
        differing = untracked.union(map(os.fsdecode, git.differing()))
        twin = f"{settings.entry_name}.gz"
        paths = [out / name for name in (*summary.files, twin, *deleted) if name in differing]
        if ROBOTS_FILE in summary.written:  # only then, since any other edit to it is the owner's to stage
            paths.append(settings.root / ROBOTS_FILE)
        ignored = ("ls-files", "--others", "--ignored", "--exclude-standard", "--")
        return cls(git, paths, bool(untracked and git.line(*ignored, min(untracked))))

    @property
    def command(self) -> list[str]:
        """For the user to run."""
        return ["git", "add", *(["--force"] if self.is_ignored else []), "--", *map(os.fspath, self.paths)]

    @property
    def is_commit_of_named_files(self) -> bool:
        """`git commit PATH` commits from an index of its own, which lacks whatever else is staged."""
        return os.path.basename(self.git.index_file or "").startswith("next-index")

    def stage(self) -> None:
        paths = [os.path.join(os.path.realpath(path.parent), path.name) for path in self.paths]
        gits = [self.git]
        if self.git.index_file and self.is_commit_of_named_files:
            # This becomes the usual index after the commit, and would else show the sitemap as changed back.
            after = Path(self.git.index_file).with_name("index.lock")
            gits += [Git(self.git.folder, os.fspath(after))] if after.exists() else []
        for git in gits:
            git.line("update-index", "--add", "--remove", "--", *paths)


def is_under_framework() -> bool:
    return bool(os.environ.get("PRE_COMMIT"))


def files_put_aside(settings: Settings) -> list[Path]:
    """The sitemap's files whose unstaged changes the framework holds in a patch while the hooks run.

    If one were staged anew, the patch would no longer apply, and every unstaged edit in it would be left there.
    """
    out = settings.out_folder
    if not (is_under_framework() and out.is_dir()):
        return []
    is_part, files = part_name_pattern(settings.name).fullmatch, []
    for line in committing_git(Path(os.path.realpath(out))).fields("ls-files", "-z", "--stage"):
        about, _, name = os.fsdecode(line).partition("\t")
        if name == settings.entry_name or is_part(name):
            with suppress(OSError):
                if about.split()[1][:7].encode() in _blobs_patched_before((out / name).stat().st_mtime):
                    files.append(out / name)
    return files


def _blobs_patched_before(mtime: float) -> set[bytes]:
    """The start of the id of each staged file that has changes in a patch made just before this time."""
    caches = Path(os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache"))
    patches = Path(os.environ.get("PRE_COMMIT_HOME") or caches / "pre-commit").glob("patch*")
    recent = (patch for patch in patches if 0 <= mtime - patch.stat().st_mtime < _CHECKOUT_SECONDS)
    return {blob for patch in recent for blob in _FIRST_BLOB.findall(patch.read_bytes())}


def committing_git(folder: Path) -> Git:
    """git, with the index that is being committed. `git commit -a` uses another than the usual, named in a variable."""
    try:
        repository = Git(folder).line("rev-parse", "--absolute-git-dir")
    except NoRepositoryError as error:
        raise FsmapError(f"{error} The hook reads git's index; `fsmap build` does not.") from None
    if index_file := os.environ.get("GIT_INDEX_FILE"):
        with suppress(NoRepositoryError):
            if Git(Path.cwd()).line("rev-parse", "--absolute-git-dir") == repository:
                top = os.fsdecode(Git(Path.cwd()).line("rev-parse", "--show-toplevel"))
                return Git(folder, os.path.join(top, index_file))
    return Git(folder)


def top_of(git: Git) -> Git:
    """The same git, in the top folder of its work tree."""
    top = git.folder / os.fsdecode(git.line("rev-parse", "--show-cdup"))
    return Git(Path(os.path.realpath(top)), git.index_file)
