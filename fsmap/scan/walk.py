"""Walks folders and drafts the runs that are no longer what the store holds. It only reads."""

import os
import sys
import time
from collections.abc import Iterable
from dataclasses import dataclass, field
from operator import attrgetter
from typing import NamedTuple

from fsmap.scan.folders import Folder, Lister, Listing, Skip, skip_for, subfolder
from fsmap.scan.keys import Span, cut_into_runs, folder_span, key_of, section_of, tree_span
from fsmap.scan.runs import UNTRUSTED, Batch, Drafter, Run, Stat, digest_of, unpack
from fsmap.scan.store import Reader

# Windows gives the time of creation as ctime.
_CHANGED = "st_mtime_ns" if sys.platform == "win32" else "st_ctime_ns"
stat_of = attrgetter("st_mtime_ns", _CHANGED, "st_size", "st_ino", "st_mode")

_SECOND = 1_000_000_000
_FINE_TICK = 20_000_000  # two writes this close together can get the same ctime
_COARSE_TICK = 2 * _SECOND  # the same, on a file system that keeps whole seconds
_CAN_STAT_BY_HANDLE = os.stat in os.supports_dir_fd
_SLICE_SECONDS = 0.05


class Scope(NamedTuple):
    """Where to look. Folders that turn out to be new, or under changed rules, are looked at too."""

    folders: frozenset[bytes]  # these alone, and each one's ancestors
    trees: frozenset[bytes]  # these and all below them

    @classmethod
    def of(cls, folders: Iterable[bytes], trees: Iterable[bytes] = ()) -> "Scope":
        trees = frozenset(trees)
        on_the_way = {
            path[: end + 1] for path in (*folders, *trees) for end, byte in enumerate(path) if byte == ord("/")
        }
        return cls(frozenset(on_the_way), trees)


EVERYTHING = Scope.of([], [b""])


class Visit(NamedTuple):
    folder: Folder
    whole_tree: bool


class Refresh(NamedTuple):
    batch: Batch
    old_stamp: bytes | None


Job = Visit | Refresh


@dataclass
class Findings:
    runs: list[Run] = field(default_factory=list)
    gone: list[Span] = field(default_factory=list)
    jobs: list[Job] = field(default_factory=list)  # still to do
    files_seen: int = 0
    folders_behind_links: int = 0  # behind two links or more
    pages_behind_links: int = 0


@dataclass(frozen=True)
class Walker:
    lister: Lister
    drafter: Drafter
    scope: Scope
    sections: tuple[bytes, ...]
    urls_per_part: int

    def work(self, jobs: list[Job], stored: Reader) -> Findings:
        """Do jobs, and those that they lead to, for one slice of time."""
        findings = Findings(jobs=jobs)
        deadline = time.monotonic() + _SLICE_SECONDS
        while jobs and time.monotonic() < deadline:
            job = jobs.pop()
            if isinstance(job, Visit):
                self._visit(job, stored, findings)
            else:
                self._refresh(job.batch, job.old_stamp, None, stored, findings)
        return findings

    def _visit(self, visit: Visit, stored: Reader, findings: Findings) -> None:
        folder = visit.folder
        path = folder.path
        listing = self.lister.list_folder(folder)
        section = section_of(path, self.sections)
        stamps = stored.stamps(folder_span(section, path))
        context = self.drafter.stamp + listing.rules.digest
        shared = (listing.index, listing.families, listing.targets, context)
        first, *others = cut_into_runs(path, listing.pages, self.urls_per_part)
        for names in others:
            batch = Batch(key_of(section, path, names[0]), True, path, folder.real, names, *shared)
            findings.jobs.append(Refresh(batch, stamps.pop(batch.key, None)))
        head = Batch(key_of(section, path), path == section, path, folder.real, first, *shared)
        old_stamp = stamps.pop(head.key, None)
        changed = self._refresh(head, old_stamp, listing, stored, findings)
        if stamps:
            findings.gone += [(key, key + b"\0") for key in stamps]
        if len(folder.hops) > 1:
            findings.folders_behind_links += 1
            findings.pages_behind_links += len(listing.pages)

        whole_tree = visit.whole_tree or old_stamp is None or path in self.scope.trees
        unknown: set[bytes] = set()
        if changed and old_stamp is not None:
            old_context, old_folders = unpack(stored.run(head.key).packed_layout)
            new_folders = _subfolders(path, listing)
            whole_tree = whole_tree or old_context != context
            unknown = {name for name, ties in new_folders.items() if old_folders.get(name) != ties}
            for name in old_folders.keys() - new_folders.keys():
                findings.gone += [tree_span(each, path + name + b"/") for each in (b"", *self.sections)]
        for name in listing.folders:
            if whole_tree or name in unknown or path + name + b"/" in self.scope.folders:
                findings.jobs.append(Visit(subfolder(folder, listing, name), whole_tree or name in unknown))

    def _refresh(
        self, batch: Batch, old_stamp: bytes | None, listing: Listing | None, stored: Reader, findings: Findings
    ) -> bool:
        """Draft the run if its stamp has changed. A folder's first run also carries what its listing found."""
        started = time.time_ns()
        stats, skips = _stat_pages(batch)
        findings.files_seen += len(stats)
        layout = notes = None
        if listing:
            skips = listing.skips + skips
            layout = (batch.context, _subfolders(batch.folder, listing))
            notes = listing.tally and listing.tally.counts
        outside = self.drafter.outside_facts(batch)
        stamp = digest_of(
            (stats, batch.index_name, batch.families, batch.context, outside, layout, notes, list(map(tuple, skips)))
        )
        if stamp == old_stamp:
            return False
        fresh = {
            name
            for name, (_, changed, _, _, _) in stats.items()
            if changed > started - (_FINE_TICK if changed % _SECOND else _COARSE_TICK)
        }
        facts = None if old_stamp is None else unpack(stored.run(batch.key).packed_facts)
        draft = self.drafter.draft(batch, stats, fresh, facts)
        for skip in skips:
            draft.skip(skip)
        if listing and listing.tally:
            draft.tally.add(listing.tally)
        stamp = stamp if draft.lasting and not fresh else UNTRUSTED
        findings.runs.append(Run.of(batch.key, batch.starts_part, stamp, draft, layout))
        return True


def _subfolders(path: bytes, listing: Listing) -> dict[bytes, object]:
    """Each subfolder with what, outside it, its verdicts depend on."""
    if not (listing.targets or listing.families):
        return dict.fromkeys(listing.folders, (None, None))
    return {name: (listing.targets.get(name), listing.families.get(path + name)) for name in listing.folders}


def _stat_pages(batch: Batch) -> tuple[dict[bytes, Stat], list[Skip]]:
    stats, skips = {}, []
    handle, prefix = None, batch.real
    try:
        if _CAN_STAT_BY_HANDLE and len(batch.names) > 2:  # spares the kernel the way down, for each page
            handle, prefix = os.open(batch.real, os.O_RDONLY | os.O_DIRECTORY), b""
    except OSError:
        pass  # each page's own stat says what is wrong
    try:
        for name in batch.names:
            try:
                stats[name] = stat_of(os.stat(prefix + name, dir_fd=handle))
            except OSError as error:
                if skip := skip_for(batch.folder + name, error):
                    skips.append(skip)
    finally:
        if handle is not None:
            os.close(handle)
    return stats, skips
