"""Describes a batch before it is processed, after it is processed, and as it is stored.

A batch is the pages of one folder, or of part of a large one. It is the unit of work, of caching and of watching.
"""

import os
from dataclasses import dataclass, field
from typing import Any, NamedTuple, Protocol, Self

from fsmap.messages import BY_NAME, UNREADABLE_FILE
from fsmap.scan.folders import SameStemFiles
from fsmap.scan.keys import folder_in
from fsmap.scan.packing import pack, pack_tally, unpack
from fsmap.scan.rulefiles import RuleFiles
from fsmap.scan.skips import Skip
from fsmap.scan.tally import SKIPPED, Tally

NEVER_VALID = b""  # the stamp of a batch that the next scan must process again


class Batch(NamedTuple):
    """A batch that has been listed, and not yet processed."""

    key: bytes
    starts_part: bool  # whether a new part of the sitemap starts with it
    folder: bytes
    real: bytes  # the folder's path on disk
    names: list[bytes]  # the file names of its pages
    index_name: bytes | None  # the file that is served at the folder's own URL
    same_stem_files: SameStemFiles  # the files that compete for one URL
    targets: dict[bytes, bytes]  # the real path of each mount and followed symlink in the folder, by name
    rule_files: RuleFiles
    is_behind_a_link: bool  # whether the walk followed a symlink to reach its folder


@dataclass(slots=True)
class BatchResult:
    """The result of processing a batch."""

    names: list[bytes] = field(default_factory=list)  # the file names of the listed pages
    date_sources: list[str] = field(default_factory=list)  # where each listed page got its date
    entries: object = b""  # their sitemap entries, as built-in types, in a form that only the processor knows
    skips: list[Skip] = field(default_factory=list)
    tally: Tally = field(default_factory=Tally)
    facts: bytes = b""  # the pages' packed facts, which the processor gets back the next time
    notes: dict[str, dict[bytes, object]] = field(default_factory=dict)  # by extension's prefix, then by file name
    is_cacheable: bool = True  # whether it stays valid for as long as the files stay the same

    def skip(self, skip: Skip) -> None:
        """Record and count something that is left out, and report its warning if it has one."""
        self.skips.append(skip)
        self.tally.count(SKIPPED, skip.reason)
        if skip.warning:
            message = BY_NAME[skip.warning]
            place = skip.path.decode(errors="surrogateescape")
            if message is UNREADABLE_FILE:
                place += f" ({skip.cause})"
            self.tally.report(message, place)


class BatchFiles(NamedTuple):
    """The information about a batch's files that is available without opening them."""

    statuses: dict[bytes, os.stat_result]
    just_changed: set[bytes]  # the files whose signatures are too new to be trusted next time
    old_facts: bytes  # `BatchResult.facts` from the last time that the batch was processed


class Processor(Protocol):
    """An object that decides which of a batch's pages are listed, dates them, and makes their entries."""

    @property
    def stamp(self) -> bytes:
        """Return a hash of what every batch's result depends on, other than the settings and the rule files."""

    def outside_inputs(self, batch: Batch) -> object:
        """Return any further inputs of this one batch, such as its git dates, as built-in types.

        The batch is processed again if they change. Its own files, and whatever `stamp` covers, need not be included.
        """

    def process(self, batch: Batch, files: BatchFiles) -> BatchResult: ...


class Layout(NamedTuple):
    """A folder's subfolders, and a hash of the rules that they inherit. A change to either causes a rescan below it."""

    rules_stamp: bytes  # a hash of the rules in force
    subfolders: dict[bytes, object]  # by name: its target if it is a link, and the files that compete for its URL

    def subfolders_changed_since(self, old: "Layout") -> set[bytes]:
        """Return the names of the subfolders that are new, or whose target or competing files have changed."""
        return {name for name, details in self.subfolders.items() if old.subfolders.get(name) != details}


class StoredBatch(NamedTuple):
    """A batch as a row of the store. Each packed field is unpacked only when it is needed, to save time."""

    key: bytes
    starts_part: bool
    stamp: bytes
    size: int  # the number of listed pages
    packed_tally: bytes
    packed_layout: bytes  # empty unless it is its folder's first batch
    packed_outcomes: bytes  # the names of the listed pages, their date sources, and the skips
    packed_facts: bytes
    packed_notes: bytes
    packed_entries: bytes

    @classmethod
    def of(cls, key: bytes, starts_part: bool, stamp: bytes, result: BatchResult, layout: Layout | None = None) -> Self:
        outcomes = (result.names, result.date_sources, list(map(tuple, result.skips)))
        return cls(
            key,
            starts_part,
            stamp,
            len(result.names),
            pack_tally(result.tally),
            pack(tuple(layout) if layout else None),
            pack(outcomes),
            result.facts,
            pack(result.notes or None),
            pack(result.entries),
        )

    @property
    def folder(self) -> bytes:
        return folder_in(self.key)

    @property
    def layout(self) -> Layout:
        return Layout(*unpack(self.packed_layout))

    @property
    def entries(self) -> Any:
        return unpack(self.packed_entries)

    def notes(self, prefix: str) -> dict[bytes, Any]:
        """Map file names to the data that the sitemap extension with this XML prefix stored about each listed page."""
        notes: dict[str, dict[bytes, Any]] = unpack(self.packed_notes) or {}
        return notes.get(prefix, {})

    @property
    def names(self) -> list[bytes]:
        names, _, _ = unpack(self.packed_outcomes)
        return list(names)

    @property
    def date_sources(self) -> list[str]:
        _, date_sources, _ = unpack(self.packed_outcomes)
        return list(date_sources)

    @property
    def skips(self) -> list[Skip]:
        _, _, skips = unpack(self.packed_outcomes)
        return [Skip(*fields) for fields in skips]
