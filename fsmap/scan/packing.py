"""Converts values to and from the bytes that the cache stores.

Only built-in types can be packed, so a named tuple must be turned into a plain one first.
"""

import marshal
from typing import Any

from xxhash import xxh3_64_digest

from fsmap.scan.tally import Tally

_CHECKSUM_BYTES = 8
# Later versions of `marshal` write equal values differently, depending on which objects are shared.
_STABLE_MARSHAL_VERSION = 2


class DamagedCacheError(Exception):
    """Raised when the cache holds data that fsmap cannot have written."""


def stamp_of(value: Any) -> bytes:
    """Return a hash of the value, from which to tell later whether it has changed."""
    return xxh3_64_digest(marshal.dumps(value, _STABLE_MARSHAL_VERSION))


def pack(value: Any) -> bytes:
    """Serialise a value. It gets a checksum, because SQLite does not notice damage inside a stored value."""
    if value is None:
        return b""
    data = marshal.dumps(value)
    return xxh3_64_digest(data) + data


def unpack(packed: bytes) -> Any:
    data = verified_data(packed)
    return marshal.loads(data) if data else None


def verified_data(packed: bytes) -> bytes:
    """Return a packed value without its checksum. Raise `DamagedCacheError` if the checksum does not match."""
    if packed == b"":
        return b""
    if not isinstance(packed, bytes):  # A damaged row can hold a value of any type.
        raise DamagedCacheError
    data = packed[_CHECKSUM_BYTES:]
    if xxh3_64_digest(data) != packed[:_CHECKSUM_BYTES]:
        raise DamagedCacheError
    return data


def pack_tally(tally: Tally) -> bytes:
    if not tally.counts:
        return b""
    return pack((tally.counts, tally.examples))


def unpack_tally(packed: bytes) -> Tally:
    fields = unpack(packed)
    return Tally(*fields) if fields else Tally()
