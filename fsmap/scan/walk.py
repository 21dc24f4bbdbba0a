"""Walks folders, and processes each batch that is no longer what the store holds. It only reads."""

import os
import time
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from typing import NamedTuple, Self

from fsmap.scan.batches import NEVER_VALID, Batch, BatchFiles, Layout, Processor, StoredBatch
from fsmap.scan.folders import Folder, Lister, Listing
from fsmap.scan.keys import Span, batch_key, folder_span, key_span, section_of, split_into_batches, tree_span
from fsmap.scan.packing import stamp_of
from fsmap.scan.rulefiles import digest_of_files
from fsmap.scan.signature import just_changed, signature_of, stat_file
from fsmap.scan.skips import Skip, skip_for
from fsmap.scan.store import StoreReader
from fsmap.scan.tree import folders_down_to
from fsmap.system import shortcuts

_CAN_STAT_BY_HANDLE = os.stat in os.supports_dir_fd
_SLICE_SECONDS = 0.05


class Scope(NamedTuple):
    """Where to scan. Folders that turn out to be new, or under changed rules, are scanned too."""

    folders: frozenset[bytes]  # these alone, and each one's ancestors
    trees: frozenset[bytes]  # these and all below them

    @classmethod
    def of(cls, folders: Iterable[bytes], trees: Iterable[bytes] = ()) -> Self:
        trees = frozenset(trees)
        return cls(frozenset(above for path in (*folders, *trees) for above in folders_down_to(path)), trees)


EVERYTHING = Scope.of([], [b""])


class FolderJob(NamedTuple):
    folder: Folder
    whole_tree: bool


class BatchJob(NamedTuple):
    batch: Batch
    old_stamp: bytes | None


Job = FolderJob | BatchJob
Symlinks = dict[bytes, bytes]  # the real path that each leads to, by its path in the site


@dataclass
class WalkResult:
    """What one slice of the walk found."""

    batches: list[StoredBatch] = field(default_factory=list)  # new or changed
    gone: list[Span] = field(default_factory=list)
    jobs: list[Job] = field(default_factory=list)  # still to do
    links: Symlinks = field(default_factory=dict)
    files_seen: int = 0
    folders_behind_links: int = 0  # behind two links or more
    pages_behind_links: int = 0


@dataclass(frozen=True)
class Walker:
    lister: Lister
    processor: Processor
    scope: Scope
    sections: tuple[bytes, ...]
    urls_per_part: int

    def work(self, jobs: list[Job], stored: StoreReader) -> WalkResult:
        """Do jobs, and those that they lead to, for one slice of time."""
        found = WalkResult(jobs=jobs)
        deadline = time.monotonic() + _SLICE_SECONDS
        while jobs and time.monotonic() < deadline:
            job = jobs.pop()
            if isinstance(job, FolderJob):
                self._visit(job, stored, found)
            else:
                self._refresh(job, None, stored, found)
        return found

    def _visit(self, job: FolderJob, stored: StoreReader, found: WalkResult) -> None:
        """List a folder, refresh its first batch, and queue its other batches and its subfolders."""
        folder, path = job.folder, job.folder.path
        listing = self.lister.list_folder(folder)
        section = section_of(path, self.sections)
        stamps = stored.stamps(folder_span(section, path))
        shared = (listing.index_name, listing.namesakes, listing.targets, listing.rule_files, bool(folder.linked_from))
        first, *others = split_into_batches(path, listing.pages, self.urls_per_part)
        for names in others:
            batch = Batch(batch_key(section, path, names[0]), True, path, folder.real, names, *shared)
            found.jobs.append(BatchJob(batch, stamps.pop(batch.key, None)))
        head = Batch(batch_key(section, path), path == section, path, folder.real, first, *shared)
        old_stamp = stamps.pop(head.key, None)
        new = self._refresh(BatchJob(head, old_stamp), listing, stored, found)
        found.gone += map(key_span, stamps)
        if listing.targets or listing.other_links:
            found.links |= {path + name: real for name, real in (listing.targets | listing.other_links).items()}
        if len(folder.linked_from) > 1:
            found.folders_behind_links += 1
            found.pages_behind_links += len(listing.pages)

        whole_tree = job.whole_tree or old_stamp is None or path in self.scope.trees
        changed: set[bytes] = set()
        if new and old_stamp is not None:
            before, now = stored.batch(head.key).layout, new.layout
            whole_tree = whole_tree or before.context != now.context
            changed = {name for name, about in now.subfolders.items() if before.subfolders.get(name) != about}
            for name in before.subfolders.keys() - now.subfolders.keys():
                found.gone += [tree_span(each, path + name + b"/") for each in (b"", *self.sections)]
        for name in listing.folders:
            if whole_tree or name in changed or path + name + b"/" in self.scope.folders:
                found.jobs.append(
                    FolderJob(self.lister.subfolder(folder, listing, name), whole_tree or name in changed)
                )

    def _refresh(
        self, job: BatchJob, listing: Listing | None, stored: StoreReader, found: WalkResult
    ) -> StoredBatch | None:
        """Process the batch, unless its stamp is the stored one. A folder's first batch comes with the listing."""
        batch, old_stamp = job
        started = time.time_ns()
        statuses, skips = _stat_pages(batch)
        found.files_seen += len(statuses)
        context = self.processor.stamp + digest_of_files(batch.rule_files)
        subfolders = None
        counts: object = None
        if listing:
            skips, subfolders, tally = listing.skips + skips, _subfolders(listing), listing.tally
            counts = tally.counts and (tally.counts, tally.examples)
        files = (
            list(statuses),
            list(map(signature_of, statuses.values())),
            batch.index_name,
            batch.namesakes,
            batch.targets,
            batch.is_behind_a_link,
        )
        outside = self.processor.outside_inputs(batch)
        stamp = stamp_of((files, context, outside, subfolders, counts, list(map(tuple, skips))))
        if stamp == old_stamp and shortcuts.ENABLED:
            return None
        too_new = just_changed(statuses, started)
        old_facts = stored.facts(batch.key) if shortcuts.ENABLED else b""
        result = self.processor.process(batch, BatchFiles(statuses, too_new, old_facts))
        for skip in skips:
            result.skip(skip)
        if listing and counts:
            result.tally.add(listing.tally)
        stamp = stamp if result.is_cacheable and not too_new else NEVER_VALID
        layout = None if subfolders is None else Layout(context, subfolders)
        found.batches.append(new := StoredBatch.of(batch.key, batch.starts_part, stamp, result, layout))
        return new


def _subfolders(listing: Listing) -> dict[bytes, object]:
    """Each subfolder, with what outside it bears on its pages: where it leads if it is a link, and its namesakes."""
    if not (listing.targets or listing.namesakes):
        return dict.fromkeys(listing.folders, (None, None))
    return {name: (listing.targets.get(name), listing.namesakes.get(listing.path + name)) for name in listing.folders}


def _stat_pages(batch: Batch) -> tuple[dict[bytes, os.stat_result], list[Skip]]:
    statuses, skips = {}, []
    handle, prefix = None, batch.real
    if _CAN_STAT_BY_HANDLE and len(batch.names) > 2:  # spares the kernel the way down, for each page
        with suppress(OSError):  # each page's own stat says what is wrong
            handle, prefix = os.open(batch.real, os.O_RDONLY), b""
    try:
        for name in batch.names:
            try:
                statuses[name] = stat_file(prefix + name, dir_fd=handle)
            except OSError as error:
                if skip := skip_for(batch.folder + name, error):
                    skips.append(skip)
    finally:
        if handle is not None:
            os.close(handle)
    return statuses, skips
