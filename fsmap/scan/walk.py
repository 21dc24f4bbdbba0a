"""Walks the folders, and processes each batch that differs from the stored one. It writes nothing to the store."""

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
    """The folders to scan. A folder that turns out to be new, or whose rules have changed, is scanned as well."""

    folders: frozenset[bytes]  # scanned without their subfolders; every folder above one of them is included
    trees: frozenset[bytes]  # scanned with everything below them

    @classmethod
    def of(cls, folders: Iterable[bytes], trees: Iterable[bytes] = ()) -> Self:
        """Return a scope that scans `folders` without their subfolders, and `trees` recursively.

        The ancestors of both are added to `folders`, so that the walk can reach them.
        """
        trees = frozenset(trees)
        with_ancestors: set[bytes] = set()
        for path in (*folders, *trees):
            with_ancestors.update(folders_down_to(path))
        return cls(frozenset(with_ancestors), trees)


EVERYTHING = Scope.of([], [b""])


class FolderJob(NamedTuple):
    """A folder that is waiting to be listed."""

    folder: Folder
    whole_tree: bool  # whether to scan every folder below it too


class BatchJob(NamedTuple):
    """A batch that is waiting to be compared with the stored one, and to be processed if it differs."""

    batch: Batch
    old_stamp: bytes | None  # None if the store has no such batch


Job = FolderJob | BatchJob
Symlinks = dict[bytes, bytes]  # the real path that each link leads to, by the link's path in the site


@dataclass
class WalkResult:
    """What the walk found during one call of `Walker.work`."""

    batches: list[StoredBatch] = field(default_factory=list)  # the new and changed batches
    gone: list[Span] = field(default_factory=list)  # the stored batches that no longer exist
    jobs: list[Job] = field(default_factory=list)  # the jobs that remain
    links: Symlinks = field(default_factory=dict)
    files_seen: int = 0
    # These count what is reached through two symlinks or more, which can multiply the size of a site.
    folders_behind_links: int = 0
    pages_behind_links: int = 0


@dataclass(frozen=True)
class Walker:
    """An object that does the jobs of a walk. Each worker process gets a copy."""

    lister: Lister
    processor: Processor
    scope: Scope
    sections: tuple[bytes, ...]
    urls_per_part: int

    def work(self, jobs: list[Job], stored: StoreReader) -> WalkResult:
        """Pop jobs from the list and do them, for about `_SLICE_SECONDS`. New jobs are added to the same list."""
        walked = WalkResult(jobs=jobs)
        deadline = time.monotonic() + _SLICE_SECONDS
        while jobs and time.monotonic() < deadline:
            job = jobs.pop()
            if isinstance(job, FolderJob):
                self._visit_folder(job, stored, walked)
            else:
                self._refresh_batch(job, None, stored, walked)
        return walked

    def _visit_folder(self, job: FolderJob, stored: StoreReader, walked: WalkResult) -> None:
        """List a folder, refresh its first batch, and queue its other batches and its subfolders."""
        folder = job.folder
        listing = self.lister.list_folder(folder)
        first_job = self._queue_later_batches(folder, listing, stored, walked)
        new_batch = self._refresh_batch(first_job, listing, stored, walked)
        _record_links(folder, listing, walked)

        is_new_folder = first_job.old_stamp is None
        whole_tree = job.whole_tree or is_new_folder or folder.path in self.scope.trees
        changed_subfolders: set[bytes] = set()
        if new_batch and not is_new_folder:
            old_layout = stored.batch(new_batch.key).layout
            new_layout = new_batch.layout
            if old_layout.rules_stamp != new_layout.rules_stamp:
                whole_tree = True
            changed_subfolders = new_layout.subfolders_changed_since(old_layout)
            for name in old_layout.subfolders.keys() - new_layout.subfolders.keys():
                removed = folder.path + name + b"/"
                walked.gone += [tree_span(section, removed) for section in (b"", *self.sections)]

        for name in listing.folders:
            scans_all_below = whole_tree or name in changed_subfolders
            if scans_all_below or folder.path + name + b"/" in self.scope.folders:
                subfolder = self.lister.subfolder(folder, listing, name)
                walked.jobs.append(FolderJob(subfolder, scans_all_below))

    def _queue_later_batches(
        self, folder: Folder, listing: Listing, stored: StoreReader, walked: WalkResult
    ) -> BatchJob:
        """Split a folder's pages into batches. Return the job for the first batch, and queue the jobs for the rest.

        The folder's stored batches that no longer exist are recorded as gone.
        """
        path = folder.path
        section = section_of(path, self.sections)
        old_stamps = stored.stamps(folder_span(section, path))
        first_names, *later_batches = split_into_batches(path, listing.pages, self.urls_per_part)
        starts_section = path == section
        is_behind_a_link = bool(folder.linked_from)
        first = Batch(
            batch_key(section, path),
            starts_section,
            path,
            folder.real,
            first_names,
            listing.index_name,
            listing.same_stem_files,
            listing.targets,
            listing.rule_files,
            is_behind_a_link,
        )
        first_job = BatchJob(first, old_stamps.pop(first.key, None))
        for names in later_batches:
            batch = first._replace(key=batch_key(section, path, names[0]), starts_part=True, names=names)
            walked.jobs.append(BatchJob(batch, old_stamps.pop(batch.key, None)))
        walked.gone += map(key_span, old_stamps)
        return first_job

    def _refresh_batch(
        self, job: BatchJob, listing: Listing | None, stored: StoreReader, walked: WalkResult
    ) -> StoredBatch | None:
        """Process a batch and return its new row. Return None if its stamp, the hash of all its inputs, is unchanged.

        `listing` is given only for a folder's first batch. That batch also stores what concerns the whole folder: the
        subfolders, the messages from the listing, and the files that were left out by name.
        """
        batch = job.batch
        started = time.time_ns()
        statuses, skips = _stat_pages(batch)
        walked.files_seen += len(statuses)
        rules_stamp = self.processor.stamp + digest_of_files(batch.rule_files)
        subfolders = None
        listing_messages = None
        if listing:
            skips = listing.skips + skips
            subfolders = _describe_subfolders(listing)
            if listing.tally.counts:
                listing_messages = (listing.tally.counts, listing.tally.examples)

        everything_it_depends_on = (
            list(statuses),
            list(map(signature_of, statuses.values())),
            batch.index_name,
            batch.same_stem_files,
            batch.targets,
            batch.is_behind_a_link,
            rules_stamp,
            self.processor.outside_inputs(batch),
            subfolders,
            listing_messages,
            list(map(tuple, skips)),
        )
        stamp = stamp_of(everything_it_depends_on)
        if stamp == job.old_stamp and shortcuts.ENABLED:
            return None

        too_new_to_trust = just_changed(statuses, started)
        old_facts = stored.facts(batch.key) if shortcuts.ENABLED else b""
        result = self.processor.process(batch, BatchFiles(statuses, too_new_to_trust, old_facts))
        for skip in skips:
            result.skip(skip)
        if listing and listing_messages:
            result.tally.add(listing.tally)
        if too_new_to_trust or not result.is_cacheable:
            stamp = NEVER_VALID
        layout = None if subfolders is None else Layout(rules_stamp, subfolders)
        new_batch = StoredBatch.of(batch.key, batch.starts_part, stamp, result, layout)
        walked.batches.append(new_batch)
        return new_batch


def _record_links(folder: Folder, listing: Listing, walked: WalkResult) -> None:
    """Record where a folder's symlinks lead, and count the folder if it is reached through two links or more."""
    if listing.targets or listing.other_links:
        for name, real in (listing.targets | listing.other_links).items():
            walked.links[folder.path + name] = real
    if len(folder.linked_from) > 1:
        walked.folders_behind_links += 1
        walked.pages_behind_links += len(listing.pages)


def _describe_subfolders(listing: Listing) -> dict[bytes, object]:
    """Map each subfolder's name to the things outside it that affect its pages.

    That is its target if it is a link, and the files that compete for its URL, such as `a.html` beside `a/`.
    """
    if not (listing.targets or listing.same_stem_files):
        return dict.fromkeys(listing.folders, (None, None))
    return {
        name: (listing.targets.get(name), listing.same_stem_files.get(listing.path + name)) for name in listing.folders
    }


def _stat_pages(batch: Batch) -> tuple[dict[bytes, os.stat_result], list[Skip]]:
    """Return a map of file names to `stat` results, and a list of skips for the pages on which `stat` failed."""
    statuses = {}
    skips = []
    folder_handle = None
    # With a handle, the kernel need not look up the folder's whole path again for each page.
    if _CAN_STAT_BY_HANDLE and len(batch.names) > 2:
        with suppress(OSError):  # The `stat` of each page will report what is wrong.
            folder_handle = os.open(batch.real, os.O_RDONLY)
    prefix = batch.real if folder_handle is None else b""
    try:
        for name in batch.names:
            try:
                statuses[name] = stat_file(prefix + name, dir_fd=folder_handle)
            except OSError as error:
                skip = skip_for(batch.folder + name, error)
                if skip:
                    skips.append(skip)
    finally:
        if folder_handle is not None:
            os.close(folder_handle)
    return statuses, skips
