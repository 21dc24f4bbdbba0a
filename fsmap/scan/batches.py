"""A batch is one folder's pages between two cuts: the unit of work, of caching and of watching."""

import os
from dataclasses import dataclass, field
from typing import Any, NamedTuple, Protocol, Self

from fsmap.messages import BY_NAME, UNREADABLE_FILE
from fsmap.scan.folders import Namesakes
from fsmap.scan.keys import folder_in
from fsmap.scan.packing import pack, pack_tally, unpack
from fsmap.scan.rulefiles import RuleFiles
from fsmap.scan.skips import Skip
from fsmap.scan.tally import SKIPPED, Tally

NEVER_VALID = b""  # the stamp of a batch that the next scan must process again


class Batch(NamedTuple):
    """A batch as the listing found it."""

    key: bytes
    starts_part: bool
    folder: bytes
    real: bytes
    names: list[bytes]
    index_name: bytes | None
    namesakes: Namesakes
    targets: dict[bytes, bytes]
    rule_files: RuleFiles
    is_behind_a_link: bool  # whether the way to its folder follows one


@dataclass(slots=True)
class BatchResult:
    """What became of a batch's pages."""

    names: list[bytes] = field(default_factory=list)
    date_sources: list[str] = field(default_factory=list)
    entries: object = b""  # of the listed pages, in built-in types. Only the processor knows their form
    skips: list[Skip] = field(default_factory=list)
    tally: Tally = field(default_factory=Tally)
    facts: bytes = b""  # what the pages said, packed, and handed back the next time that the batch is processed
    notes: dict[str, dict[bytes, object]] = field(default_factory=dict)  # by extension's prefix, and by name
    is_cacheable: bool = True  # whether it holds for as long as the files stay the same

    def skip(self, skip: Skip) -> None:
        self.skips.append(skip)
        self.tally.count(SKIPPED, skip.reason)
        if skip.warning:
            message = BY_NAME[skip.warning]
            place = skip.path.decode(errors="surrogateescape")
            self.tally.tell(message, f"{place} ({skip.cause})" if message is UNREADABLE_FILE else place)


class BatchFiles(NamedTuple):
    """What is known of a batch's files before any is opened."""

    statuses: dict[bytes, os.stat_result]
    just_changed: set[bytes]  # whose signatures are too new to be trusted next time
    old_facts: bytes  # `BatchResult.facts` from last time


class Processor(Protocol):
    """Judges, dates and renders pages for the scan."""

    @property
    def stamp(self) -> bytes:
        """A hash of what every result depends on, besides the settings and the rule files."""

    def outside_inputs(self, batch: Batch) -> object:
        """What this batch's result depends on, besides that and its own files. Built-in types only."""

    def process(self, batch: Batch, files: BatchFiles) -> BatchResult: ...


class Layout(NamedTuple):
    """What a folder hands down to its subfolders. Where that changes, they are scanned again."""

    context: bytes  # a hash of the rules in force
    subfolders: dict[bytes, object]  # each with its link target and namesakes


class StoredBatch(NamedTuple):
    """A row of the store. Only the first batch of a folder has a layout."""

    key: bytes
    starts_part: bool
    stamp: bytes
    size: int  # in listed pages
    packed_tally: bytes
    packed_layout: bytes
    packed_verdicts: bytes
    packed_facts: bytes
    packed_notes: bytes
    packed_entries: bytes

    @classmethod
    def of(cls, key: bytes, starts_part: bool, stamp: bytes, result: BatchResult, layout: Layout | None = None) -> Self:
        return cls(
            key,
            starts_part,
            stamp,
            len(result.names),
            pack_tally(result.tally),
            pack(layout and tuple(layout)),
            pack((result.names, result.date_sources, list(map(tuple, result.skips)))),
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
        """What the extension with this prefix noted of the listed pages, by name."""
        notes: dict[str, dict[bytes, Any]] = unpack(self.packed_notes) or {}
        return notes.get(prefix, {})

    @property
    def names(self) -> list[bytes]:
        return list(unpack(self.packed_verdicts)[0])

    @property
    def date_sources(self) -> list[str]:
        return list(unpack(self.packed_verdicts)[1])

    @property
    def skips(self) -> list[Skip]:
        return [Skip(*fields) for fields in unpack(self.packed_verdicts)[2]]
