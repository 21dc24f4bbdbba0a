"""The sitemap as git has it: in the index, in HEAD, and on both sides of a merge.

A tracked sitemap is the only history, so that every clone gives one answer. The file on disk may hold the dates of
edits that were never committed, or only one side of a compressed part.
"""

import os
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from fsmap.errors import FsmapError
from fsmap.history.own import OldFile, OwnSitemap, own_file
from fsmap.settings import Settings
from fsmap.sitemap.format import digest_of, marker_in
from fsmap.sitemap.partition import news_name, part_name_pattern
from fsmap.sitemap.source import unpacked
from fsmap.system.git import Git, may_be_in_git

_BASE_OF_MERGE = "1"  # among the stages of a conflict


@dataclass(frozen=True)
class CommittedSitemaps:
    git: Git
    entry_name: str
    blobs: dict[str, str]  # each file's name, by the id of its blob

    @cached_property
    def entry_points(self) -> list[OwnSitemap]:
        sitemaps = []
        for blob in (blob for blob, name in self.blobs.items() if name == self.entry_name):
            with suppress(FsmapError):  # another tool's, or damaged
                sitemaps.append(OwnSitemap.of(self.git.folder / self.entry_name, self._read(blob)))
        return sitemaps

    def files(self, restored: str) -> Iterator[OldFile]:
        """Without those that belong only to sitemaps from before the dates were `restored`."""
        current = {
            part.digest
            for each in self.entry_points
            if each.marker.restored >= restored
            for part in each.parts.values()
        }
        for blob in self.blobs:
            with suppress(FsmapError):
                if marker_in(data := self._read(blob)) and (not restored or digest_of(data) in current):
                    yield own_file(data)

    def date_of_part(self, name: str, digest: str) -> str | None:
        """The date under which just these bytes are committed."""
        parts = (sitemap.parts.get(name) for sitemap in self.entry_points if sitemap.is_index)
        return max((part.date for part in parts if part and part.digest == digest), default=None)

    def _read(self, blob: str) -> bytes:
        return unpacked(self.git.output("cat-file", "blob", blob), self.git.folder / self.blobs[blob])


def committed_sitemaps(folder: Path, settings: Settings, on_disk: bytes | None) -> CommittedSitemaps | None:
    """None where they could tell nothing that the entry point on disk does not."""
    git, is_part = Git(folder), part_name_pattern(settings.name).fullmatch
    blobs = {
        blob: name
        for blob, name in _blobs_in(git)
        if name == settings.entry_name or (is_part(name) and name != news_name(settings.name))
    }
    committed = CommittedSitemaps(git, settings.entry_name, blobs)
    return (
        committed if {digest_of(each.data) for each in committed.entry_points} - {digest_of(on_disk or b"")} else None
    )


def heads_being_merged() -> list[str]:
    """Those that `git merge` names to its hook, before it has written MERGE_HEAD."""
    return [name.removeprefix("GITHEAD_").lower() for name in os.environ if name.startswith("GITHEAD_")]


def _blobs_in(git: Git) -> Iterator[tuple[str, str]]:
    for commit in ("HEAD", "MERGE_HEAD", *filter(str.isalnum, heads_being_merged())):
        with suppress(FsmapError):  # there is no such commit
            for line in map(os.fsdecode, git.fields("ls-tree", "-z", commit)):
                about, _, name = line.partition("\t")
                yield about.split()[2], name
    with suppress(FsmapError):  # a rebase, a cherry-pick or a squash leaves only these
        for line in map(os.fsdecode, git.fields("ls-files", "-z", "--unmerged")):
            about, _, name = line.partition("\t")
            _, blob, stage = about.split()
            if stage != _BASE_OF_MERGE:
                yield blob, name


def is_tracked(file: Path) -> bool:
    try:
        return may_be_in_git(file.parent) and bool(Git(file.parent).line("ls-files", "--", file.name))
    except FsmapError:
        return False


def staged_sitemap(file: Path) -> OwnSitemap | None:
    """fsmap's sitemap as git's index has it, for when a generator has deleted or overwritten the file."""
    git = Git(file.parent)

    def blob(name: str) -> bytes:
        return unpacked(git.output("cat-file", "blob", f":./{name}"), file.with_name(name))

    try:
        data = blob(file.name) if is_tracked(file) else b""
    except FsmapError:  # as in the middle of a merge
        return None
    return OwnSitemap.of(file, data, lambda part: blob(part.name)) if marker_in(data) else None
