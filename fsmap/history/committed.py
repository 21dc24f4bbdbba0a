"""Reads the sitemap from git: from git's index, from HEAD, and from both sides of a merge.

If git tracks the sitemap, no other history is used, so that every clone gives the same dates. The files in the work
tree are not enough. They may hold the dates of edits that were never committed, and after a merge a compressed part
holds only one side.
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

_COMMON_ANCESTOR_STAGE = "1"  # git's number for the version of a conflicted file that both sides started from


@dataclass(frozen=True)
class CommittedSitemaps:
    """Every version of the sitemap's files in the last commit, and in the commits that are being merged."""

    git: Git
    entry_name: str
    blobs: dict[str, str]  # each file's name, by the id of its blob

    @cached_property
    def entry_points(self) -> list[OwnSitemap]:
        """Return each version of the entry point, except any that another tool wrote or that is damaged."""
        sitemaps = []
        for blob, name in self.blobs.items():
            if name == self.entry_name:
                with suppress(FsmapError):
                    sitemaps.append(OwnSitemap.of(self.git.folder / name, self._read(blob)))
        return sitemaps

    def files(self, restored: str) -> Iterator[OldFile]:
        """Yield the committed sitemap files, except those that belong only to sitemaps older than `restored`.

        `restored` is the time of the latest `--restore-dates`, or empty if there has been none.
        """
        current_digests: set[str] = set()
        for sitemap in self.entry_points:
            if sitemap.marker.restored >= restored:
                current_digests.update(part.digest for part in sitemap.parts.values())
        for blob in self.blobs:
            with suppress(FsmapError):
                data = self._read(blob)
                if marker_in(data) and (not restored or digest_of(data) in current_digests):
                    yield own_file(data)

    def date_of_part(self, name: str, digest: str) -> str | None:
        """Return the date that a committed index gives to the part with this name and digest, if any does."""
        parts = (sitemap.parts.get(name) for sitemap in self.entry_points if sitemap.is_index)
        return max((part.date for part in parts if part and part.digest == digest), default=None)

    def _read(self, blob: str) -> bytes:
        return unpacked(self.git.output("cat-file", "blob", blob), self.git.folder / self.blobs[blob])


def committed_sitemaps(folder: Path, settings: Settings, on_disk: bytes | None) -> CommittedSitemaps | None:
    """Return the sitemaps committed in git, or None if none differs from the one on disk.

    `on_disk` is the contents of the entry point (`sitemap.xml`) in the output folder.
    """
    git = Git(folder)
    is_part_name = part_name_pattern(settings.name).fullmatch
    blobs = {}
    for blob, name in _blobs_in(git):
        is_listing_part = is_part_name(name) and name != news_name(settings.name)
        if name == settings.entry_name or is_listing_part:
            blobs[blob] = name
    committed = CommittedSitemaps(git, settings.entry_name, blobs)
    digest_on_disk = digest_of(on_disk or b"")
    if all(digest_of(sitemap.data) == digest_on_disk for sitemap in committed.entry_points):
        return None
    return committed


def heads_being_merged() -> list[str]:
    """Return the commits that `git merge` names in its hook's environment, before it has written MERGE_HEAD."""
    return [name.removeprefix("GITHEAD_").lower() for name in os.environ if name.startswith("GITHEAD_")]


def _blobs_in(git: Git) -> Iterator[tuple[str, str]]:
    """Yield the blob id and name of each file directly in `git.folder`, in HEAD and on each side of a merge."""
    for commit in ("HEAD", "MERGE_HEAD", *filter(str.isalnum, heads_being_merged())):
        with suppress(FsmapError):  # There may be no such commit.
            for line in map(os.fsdecode, git.fields("ls-tree", "-z", commit)):
                details, _, name = line.partition("\t")
                _mode, _type, blob = details.split()
                yield blob, name
    # A rebase, a cherry-pick or a squash has no MERGE_HEAD, and leaves only unmerged files.
    with suppress(FsmapError):
        for line in map(os.fsdecode, git.fields("ls-files", "-z", "--unmerged")):
            details, _, name = line.partition("\t")
            _mode, blob, stage = details.split()
            if stage != _COMMON_ANCESTOR_STAGE:
                yield blob, name


def is_tracked(file: Path) -> bool:
    """Return whether git tracks the file."""
    try:
        return may_be_in_git(file.parent) and bool(Git(file.parent).line("ls-files", "--", file.name))
    except FsmapError:
        return False


def staged_sitemap(file: Path) -> OwnSitemap | None:
    """Return fsmap's sitemap from git's index. It is still there when a generator has deleted or replaced the file."""
    git = Git(file.parent)

    def read_staged(name: str) -> bytes:
        return unpacked(git.output("cat-file", "blob", f":./{name}"), file.with_name(name))

    if not is_tracked(file):
        return None
    try:
        data = read_staged(file.name)
    except FsmapError:  # This happens in the middle of a merge, for example.
        return None
    if not marker_in(data):
        return None
    return OwnSitemap.of(file, data, lambda part: read_staged(part.name))
