"""Holds more values than would fit in memory, by keeping them in a temporary file."""

import heapq
import os
import pickle
import weakref
from collections.abc import Hashable, Iterable, Iterator
from contextlib import contextmanager, suppress
from itertools import islice
from tempfile import TemporaryFile
from typing import IO, Any, Generic, TypeVar

from fsmap.errors import FsmapError, cause

_Value = TypeVar("_Value")
_Row = TypeVar("_Row", bound=tuple[Any, ...])

_ROWS_IN_A_RUN = 100_000  # This many are sorted in memory at once.
_ROWS_IN_A_BLOCK = 1000  # This many of each run are in memory while the runs are merged.


class Shelf(Generic[_Value]):
    """A dictionary whose values may be kept on disk. A value that is taken from it must not be changed in place."""

    def __init__(self, is_on_disk: bool) -> None:
        self.is_on_disk = is_on_disk
        self._values: dict[Hashable, _Value] = {}
        self._offsets: dict[Hashable, int] = {}
        self._file: IO[bytes] | None = None

    def __setitem__(self, key: Hashable, value: _Value) -> None:
        if not self.is_on_disk:
            self._values[key] = value
            return
        with self._opened() as file:
            self._offsets[key] = file.seek(0, os.SEEK_END)
            file.write(pickle.dumps(value, pickle.HIGHEST_PROTOCOL))
            file.flush()

    def __getitem__(self, key: Hashable) -> _Value:
        if not self.is_on_disk:
            return self._values[key]
        with self._opened() as file:
            file.seek(self._offsets[key])
            value: _Value = pickle.load(file)
        return value

    def __iter__(self) -> Iterator[Hashable]:
        """Yield the keys in the order in which each was first set."""
        return iter(list(self._offsets if self.is_on_disk else self._values))

    @contextmanager
    def _opened(self) -> Iterator[IO[bytes]]:
        try:
            if self._file is None:
                self._file = TemporaryFile()  # noqa: SIM115 - it is closed with the shelf
                weakref.finalize(self, _close, self._file)
            yield self._file
        except OSError as error:
            raise FsmapError(
                f"Cannot use temporary storage: {cause(error)}. Free some space, or set TMPDIR."
            ) from error


def sorted_on_disk(rows: Iterable[_Row]) -> Iterator[_Row]:
    """Yield the rows in order, without ever holding very many of them in memory."""
    runs = []
    for run in _in_lists(rows, _ROWS_IN_A_RUN):
        blocks: Shelf[list[_Row]] = Shelf(is_on_disk=len(run) == _ROWS_IN_A_RUN)
        for number, block in enumerate(_in_lists(sorted(run), _ROWS_IN_A_BLOCK)):
            blocks[number] = block
        runs.append(_rows_in(blocks))
    return heapq.merge(*runs)


def _in_lists(rows: Iterable[_Row], length: int) -> Iterator[list[_Row]]:
    rest = iter(rows)
    return iter(lambda: list(islice(rest, length)), [])


def _rows_in(blocks: Shelf[list[_Row]]) -> Iterator[_Row]:
    for key in blocks:
        yield from blocks[key]


def _close(file: IO[bytes]) -> None:
    with suppress(OSError):  # On a full disk, closing fails as it tries to write what nobody will read.
        file.close()
