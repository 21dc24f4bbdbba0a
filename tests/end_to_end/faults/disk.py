"""A disk that fails at the Nth file operation. It stands in for the standard library's calls; fsmap has no hooks."""

import errno
import io
import os
import pickle
import threading
import traceback
import warnings
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from unittest.mock import patch

IO_ERROR, DISK_FULL, KILL, POWER_CUT = FAULTS = ("io-error", "disk-full", "kill", "power-cut")
_NEEDS_SPACE = ("create", "write", "fsync", "mkdir")
_DIED = 137
_open, _replace, _unlink = io.open, os.replace, os.unlink


class DiedError(Exception):
    pass


def in_child(function):
    """What `function` returns or raises in a forked process, where it may die, or give up its rights."""
    reading, writing = os.pipe()
    with warnings.catch_warnings(action="ignore", category=DeprecationWarning):  # about the test runner's threads
        child = os.fork()
    if not child:
        try:
            try:
                outcome = function(), None
            except BaseException as error:
                error.add_note(traceback.format_exc())
                outcome = None, error
            with _open(writing, "wb") as pipe:
                pickle.dump(outcome, pipe)
        finally:
            os._exit(0)
    os.close(writing)
    with _open(reading, "rb") as pipe:
        message = pipe.read()
    if status := os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]):
        assert status == _DIED, f"the child ended with status {status}"
        raise DiedError
    result, error = pickle.loads(message)
    if error:
        raise error
    return result


class Disk:
    """An I/O error happens once. A full disk stays full. A kill runs no clean-up.

    A power cut is a kill that also takes back what was not synced: written bytes, and each change to a folder but
    the last, since a file system may keep those in any order.
    """

    def __init__(self, fault, at, counts=lambda operation, path: True):
        self.fault, self.at, self._counts = fault, at, counts
        self.operations = []
        self._one_sync_at_a_time = threading.Lock()
        self._unsynced_sizes = {}  # by path
        self._unsynced_names = []  # each path, with what it held

    def run(self, function):
        def on_this_disk():
            with self._installed():
                return function()

        return in_child(on_this_disk) if self.fault in (KILL, POWER_CUT) else on_this_disk()

    def has_failed(self):
        return len(self.operations) > self.at

    @contextmanager
    def _installed(self):
        staged_copies = {
            "io.open": self._open,
            "builtins.open": self._open,
            "os.fsync": self._fsync,
            "os.replace": self._replace,
            "os.rename": self._replace,
            "os.unlink": self._unlink,
            "os.mkdir": self._counted("mkdir", os.mkdir),
            "os.chmod": self._counted("chmod", os.chmod),
        }
        with ExitStack() as stack:
            for target, stand_in in staged_copies.items():
                stack.enter_context(patch(target, stand_in))
            yield

    def _attempt(self, operation, path=None, first_half=lambda: None):
        if not self._counts(operation, path) or (self.fault == DISK_FULL and operation not in _NEEDS_SPACE):
            return
        self.operations.append(operation)
        is_due = len(self.operations) == self.at + 1
        if is_due:
            first_half()
        if self.fault == DISK_FULL and self.has_failed():
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
        if is_due and self.fault == IO_ERROR:
            raise OSError(errno.EIO, os.strerror(errno.EIO))
        if is_due:
            if self.fault == POWER_CUT:
                self._forget_unsynced()
            os._exit(_DIED)

    def _counted(self, operation, function):
        def counted(*arguments, **options):
            self._attempt(operation)
            return function(*arguments, **options)

        return counted

    def _open(self, path, mode="r", *arguments, **options):
        if isinstance(path, int) or "opener" in options:  # a pipe, or a file without a name
            return _open(path, mode, *arguments, **options)
        if not set(mode) & set("wxa+"):
            if self.fault == IO_ERROR:  # to die before a read is to die after the write before it
                self._attempt("read", path)
            return _open(path, mode, *arguments, **options)
        assert "b" in mode, "this disk knows no text files"
        self._attempt("create", path)
        disk = self

        class File(io.FileIO):
            def write(self, data):
                disk._attempt("write", path, lambda: os.write(self.fileno(), data[: len(data) // 2]))
                return super().write(data)

        file = File(path, mode)
        self._unsynced_sizes.setdefault(Path(path), os.path.getsize(path))
        return (io.BufferedRandom if "+" in mode else io.BufferedWriter)(file)

    def _fsync(self, handle):
        with self._one_sync_at_a_time:  # they come from several threads
            self._sync(handle)

    def _sync(self, handle):
        self._attempt("fsync")

        def is_synced(path):
            return path.exists() and os.path.samestat(os.fstat(handle), path.stat())

        self._unsynced_sizes = {path: size for path, size in self._unsynced_sizes.items() if not is_synced(path)}
        self._unsynced_names = [(path, data) for path, data in self._unsynced_names if not is_synced(path.parent)]

    def _replace(self, source, target):
        self._attempt("rename", target)
        self._note_name(Path(target))
        _replace(source, target)
        if Path(source) in self._unsynced_sizes:
            self._unsynced_sizes[Path(target)] = self._unsynced_sizes.pop(Path(source))

    def _unlink(self, path):
        if os.path.lexists(path):
            self._attempt("unlink", path)
            self._note_name(Path(path))
        _unlink(path)

    def _note_name(self, path):
        if self.fault == POWER_CUT:
            self._unsynced_names.append((path, path.read_bytes() if path.exists() else None))

    def _forget_unsynced(self):
        for path, size in self._unsynced_sizes.items():
            with suppress(FileNotFoundError):
                os.truncate(path, size)
        for path, data in reversed(self._unsynced_names[:-1]):
            with suppress(FileNotFoundError):
                _unlink(path)
            if data is not None:
                with _open(path, "wb") as file:
                    file.write(data)
