"""Keeps a watchdog observer on the root, and knows when it can no longer be trusted."""

import errno
import logging
import os
import sys
import warnings
from collections.abc import Callable
from contextlib import ExitStack, suppress
from functools import partial

from watchdog.observers import Observer
from watchdog.observers.api import BaseObserver
from watchdog.utils import BaseThread

from fsmap.errors import FsmapError, cause
from fsmap.scan.tree import Tree
from fsmap.settings import Settings
from fsmap.watcher.dirty import Dirty
from fsmap.watcher.events import WANTED, Handler
from fsmap.watcher.links import KnownLinks

_LIMITS = {errno.ENOSPC: "fs.inotify.max_user_watches", errno.EMFILE: "fs.inotify.max_user_instances"}


class NoEventsError(FsmapError):
    """There are no usable events."""


class _LoggedFailures(logging.Handler):
    """Once an observer runs, watchdog only logs that it cannot watch a folder."""

    has_any = False

    def emit(self, record: logging.LogRecord) -> None:
        self.has_any |= str(record.msg).startswith("Unable to")


class Listener:
    def __init__(self, settings: Settings, dirty: Dirty, links: KnownLinks) -> None:
        self._settings, self._dirty, self._links = settings, dirty, links
        self._observer: BaseObserver | None = None
        self._handler: Handler | None = None
        self._new_observer: Callable[[], BaseObserver] = Observer
        self._kernel_reader: BaseThread | None = None
        self._logged_failures = _LoggedFailures()

    @property
    def is_in_doubt(self) -> bool:
        if not (self._observer and self._handler):
            return False
        # The observer can look alive after the threads that feed it have died.
        threads = filter(None, (self._observer, *self._observer.emitters, self._kernel_reader))
        return (
            self._handler.is_in_doubt or self._logged_failures.has_any or not all(each.is_alive() for each in threads)
        )

    def listen(self, tree: Tree) -> None:
        """Start a new observer, and only then stop the old. A scan must follow, for what the old one missed."""
        logging.getLogger("watchdog").addHandler(self._logged_failures)
        self._logged_failures.has_any = False
        # watchdog warns when it meets a folder under a second name. The handler sees that move too, and acts on it.
        warnings.filterwarnings("ignore", "Callback with id", RuntimeWarning, "watchdog")
        try:
            with ExitStack() as stack:
                stack.callback(_stop, self._observer)
                self._start_kernel_reader()
                self._observer = self._new_observer()
                self._handler = Handler(self._settings, tree, self._dirty, self._links)
                for mount in tree.mounts:
                    self._observer.schedule(self._handler, os.fspath(mount.folder), recursive=True, event_filter=WANTED)
                self._observer.start()
        except OSError as error:
            self.close()
            limit = _LIMITS.get(error.errno or 0)
            fix = f"Raise the sysctl {limit}, or" if limit else "To quiet this,"
            raise NoEventsError(
                f"Cannot use file events ({cause(error)}), so scanning on a timer. {fix} use --poll."
            ) from None

    def close(self) -> None:
        _stop(self._observer)
        _stop(self._kernel_reader)
        self._observer = self._kernel_reader = None
        logging.getLogger("watchdog").removeHandler(self._logged_failures)

    def _start_kernel_reader(self) -> None:
        """Start our own reader of inotify. watchdog would share one for good, and never replace it if it died."""
        if sys.platform == "linux" and not (self._kernel_reader and self._kernel_reader.is_alive()):
            from watchdog.observers.inotify import InotifyEmitter
            from watchdog.observers.inotify_c import InotifyFD

            _stop(self._kernel_reader)
            self._kernel_reader = reader = InotifyFD()
            reader.start()
            self._new_observer = partial(BaseObserver, partial(InotifyEmitter, inotify_fd=reader))  # type: ignore[arg-type]


def _stop(thread: BaseThread | None) -> None:
    if thread:
        with suppress(OSError, RuntimeError):  # it may have died, or never have started
            thread.stop()
            thread.join()
