"""A run is one folder's pages between two cuts: the unit of work, of caching and of watching."""

import marshal
from typing import Any, NamedTuple, Protocol

from xxhash import xxh3_64_digest

from fsmap.scan.folders import Families, Skip
from fsmap.scan.keys import folder_in
from fsmap.tally import SKIPPED, Tally

Stat = tuple[int, int, int, int, int]  # mtime and ctime in nanoseconds, size, inode, mode
UNTRUSTED = b""  # a stamp that equals no other


class DamagedCacheError(Exception):
    pass


class Batch(NamedTuple):
    """The pages of one run, as the listing found them."""

    key: bytes
    starts_part: bool
    folder: bytes
    real: bytes
    names: list[bytes]
    index_name: bytes | None
    families: Families
    targets: dict[bytes, bytes]
    context: bytes  # a digest of the settings and the ignore rules


class Draft:
    """What became of a run's pages. `lines`, `names` and `sources` run in step."""

    __slots__ = ("facts", "lasting", "lines", "names", "skips", "sources", "tally")

    def __init__(self) -> None:
        self.lines: list[str] = []
        self.names: list[bytes] = []
        self.sources: list[str] = []
        self.skips: list[Skip] = []
        self.tally = Tally()
        self.facts: object = None  # handed back the next time that the run is drafted
        self.lasting = True  # whether it holds for as long as the files stay the same

    def skip(self, skip: Skip) -> None:
        self.skips.append(skip)
        self.tally.count(SKIPPED, skip.reason)
        if skip.warning:
            self.tally.warn(skip.warning, skip.path.decode(errors="surrogateescape"))


class Drafter(Protocol):
    """Judges, dates and renders pages for the scan, which knows nothing of URLs or XML."""

    @property
    def stamp(self) -> bytes:
        """A digest of what every page's line depends on, besides the settings."""

    def outside_facts(self, batch: Batch) -> object:
        """Whatever the batch's lines depend on, besides its files and `stamp`."""

    def draft(self, batch: Batch, stats: dict[bytes, Stat], fresh: set[bytes], facts: Any) -> Draft:
        """`fresh` files changed a moment ago, and could change again without their stat showing it."""


class Run(NamedTuple):
    """A row of the store. Only the first run of a folder has a `layout`."""

    key: bytes
    starts_part: bool
    stamp: bytes
    size: int
    packed_tally: bytes
    packed_layout: bytes
    packed_verdicts: bytes
    packed_facts: bytes
    packed_lines: bytes

    @classmethod
    def of(cls, key: bytes, starts_part: bool, stamp: bytes, draft: Draft, layout: object = None) -> "Run":
        return cls(
            key,
            starts_part,
            stamp,
            len(draft.lines),
            pack_tally(draft.tally),
            pack(layout),
            pack((draft.names, draft.sources, list(map(tuple, draft.skips)))),
            pack(draft.facts),
            pack("".join(draft.lines)),
        )

    @property
    def folder(self) -> bytes:
        return folder_in(self.key)

    @property
    def lines(self) -> str:
        return str(unpack(self.packed_lines))

    @property
    def names(self) -> list[bytes]:
        return list(unpack(self.packed_verdicts)[0])

    @property
    def sources(self) -> list[str]:
        return list(unpack(self.packed_verdicts)[1])

    @property
    def skips(self) -> list[Skip]:
        return [Skip(*fields) for fields in unpack(self.packed_verdicts)[2]]


def digest_of(value: Any) -> bytes:
    # Later versions of marshal write a value differently when it is shared.
    return xxh3_64_digest(marshal.dumps(value, 2))


def pack(value: Any) -> bytes:
    """With a checksum, because SQLite does not notice damage inside a value."""
    if value is None:
        return b""
    data = marshal.dumps(value)
    return xxh3_64_digest(data) + data


def unpack(packed: bytes) -> Any:
    if packed == b"":
        return None
    if not isinstance(packed, bytes) or xxh3_64_digest(data := packed[8:]) != packed[:8]:
        raise DamagedCacheError
    return marshal.loads(data)


def pack_tally(tally: Tally) -> bytes:
    return pack((tally.counts, tally.examples) if tally.counts else None)


def unpack_tally(packed: bytes) -> Tally:
    return Tally(*unpack(packed) or ())
