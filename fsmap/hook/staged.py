"""The site's tree as git's index has it."""

import os
import unicodedata
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from fsmap.dates.git import BEYOND_THE_CLONE, by_real_path, commit_dates
from fsmap.errors import FsmapError, UsageError
from fsmap.git import Git
from fsmap.hook.repository import committing_git, top_of
from fsmap.rules.judge import inputs_of_rules
from fsmap.scan.folders import page_suffixes
from fsmap.scan.rulefiles import Where
from fsmap.scan.tree import SEPARATOR, Mount, Tree
from fsmap.settings import Settings
from fsmap.tally import some
from fsmap.textfile import name_bytes

_UNMERGED, _NOT_CHECKED_OUT = b"M", b"S"  # among the letters that `git ls-files -t` gives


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
