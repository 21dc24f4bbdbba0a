"""Turns file system events into folders to scan, and knows when the watchdog observer can no longer be trusted."""

import errno
import logging
import os
import re
import threading
import time
import warnings
from collections.abc import Iterator
from contextlib import suppress

from watchdog import events
from watchdog.observers import Observer
from watchdog.observers.api import BaseObserver
from watchdog.utils import BaseThread

from fsmap import messages
from fsmap.commands.watch.dirty import Deletion, Dirty, Work
from fsmap.errors import FsmapError, cause
from fsmap.rules.judge import inputs_of_rules
from fsmap.scan.folders import page_suffixes
from fsmap.scan.tree import SEPARATOR, Tree
from fsmap.scan.walk import Symlinks
from fsmap.settings import Settings
from fsmap.sitemap.partition import part_name_pattern
from fsmap.system.atomic import STAGED_SUFFIX
from fsmap.system.textfile import name_bytes

_MOST_OUTSIDE = 1000

# Without a filter, fsmap's own reads would be events. A touch is heard only if both Attrib and Modified are listed.
WANTED: list[type[events.FileSystemEvent]] = [
    events.FileCreatedEvent,
    events.FileDeletedEvent,
    events.FileMovedEvent,
    events.FileModifiedEvent,
    events.FileAttribEvent,
    events.DirCreatedEvent,
    events.DirDeletedEvent,
    events.DirMovedEvent,
    events.DirAttribEvent,
    events.EventsLostEvent,
]
_CONFUSION_SECONDS = 2

_LIMITS = {errno.ENOSPC: "fs.inotify.max_user_watches", errno.EMFILE: "fs.inotify.max_user_instances"}


class KnownLinks:
    """The links that scans have met. One that has since gone costs only a needless look at its folder."""

    def __init__(self) -> None:
        self._by_target: dict[bytes, tuple[bytes, ...]] = {}  # the observer's thread reads it, so no value is mutated
        self.outside: dict[bytes, tuple[bytes, ...]] = {}  # the first few linked files from which no events come

    def clear(self) -> None:
        self._by_target, self.outside = {}, {}

    def add(self, links: Symlinks, tree: Tree) -> list[bytes]:
        """Remember these links, and return the paths of those that are new."""
        new = []
        for path, real in links.items():
            target = real.rstrip(SEPARATOR) + SEPARATOR
            if path not in (known := self._by_target.get(target, ())):
                self._by_target[target] = paths = (*known, path)
                new.append(path)
                is_outside = target != real and not tree.holds(real)
                if is_outside and (real in self.outside or len(self.outside) < _MOST_OUTSIDE):
                    self.outside[real] = paths
        return new

    def site_paths(self, real: bytes) -> Iterator[bytes]:
        """Where links show this real path. It ends in a separator, and they in a slash, even for a file."""
        end = len(real) if self._by_target else 0
        while end:
            for path in self._by_target.get(real[:end], ()):
                yield path + b"/" + real[end:].replace(SEPARATOR, b"/")
            end = real.rfind(SEPARATOR, 0, end - 1) + 1


class Handler(events.FileSystemEventHandler):
    def __init__(self, settings: Settings, tree: Tree, dirty: Dirty, links: KnownLinks) -> None:
        self._tree, self._dirty, self._links = tree, dirty, links
        self._page_suffixes = page_suffixes(settings)
        self._rule_files = {name_bytes(os.path.basename(each.name)) for each in inputs_of_rules(settings)}
        own = (re.escape(settings.entry_name), part_name_pattern(settings.name).pattern, r"fsmap-.*\.sqlite.*")
        self._is_own = re.compile("|".join([*own, f".*{re.escape(STAGED_SUFFIX)}"]).encode()).fullmatch
        self._a_folder_came = self._a_folder_left = float("-inf")
        self.is_in_doubt = False  # whether later events may be missed

    def dispatch(self, event: events.FileSystemEvent) -> None:
        if isinstance(event, events.EventsLostEvent):
            self._dirty.mark(Work.everything())
            return
        is_edit = isinstance(event, events.FileModifiedEvent | events.FileAttribEvent | events.DirAttribEvent)
        if event.is_directory and not (is_edit or event.is_synthetic):
            self._note_folder_move(event)
        # Both ends of a move count: editors and rsync write under another name first.
        ends = [os.fsencode(end) + SEPARATOR for end in (event.src_path, event.dest_path) if end]
        for path in (path for end in ends for path in (*self._tree.site_paths(end), *self._links.site_paths(end))):
            name = path[:-1].rpartition(b"/")[2]
            is_page = name.lower().endswith(self._page_suffixes)
            if event.event_type == events.EVENT_TYPE_DELETED and (is_page or event.is_directory):
                self._dirty.last_deletion = Deletion(os.fsencode(event.src_path), time.monotonic())
            if event.is_directory:
                self._dirty.mark(Work.around(path, is_tree=not is_edit, is_shown=not is_edit))
            elif is_page or name in self._rule_files:
                self._dirty.mark(Work.around(path[:-1]))
            elif not (is_edit or self._is_own(name)):  # it may be a link to a folder, or take a page's URL
                self._dirty.mark(Work.around(path[:-1], is_shown=False))

    def _note_folder_move(self, event: events.FileSystemEvent) -> None:
        """Doubt the observer when one folder arrives as another leaves, in either order.

        watchdog can then lose track of a folder: after an exchange, or a move into one that is too new to be watched.
        """
        now = time.monotonic()
        arrives, leaves = not isinstance(event, events.DirDeletedEvent), not isinstance(event, events.DirCreatedEvent)
        if arrives and now - self._a_folder_left < _CONFUSION_SECONDS:
            self.is_in_doubt = True
        if leaves and now - self._a_folder_came < _CONFUSION_SECONDS:
            self.is_in_doubt = True
        if arrives:
            self._a_folder_came = now
        if leaves:
            self._a_folder_left = now


class NoEventsError(FsmapError):
    """There are no usable events. Its argument is the notice that says so."""


class _LoggedFailures(logging.Handler):
    """Notes that watchdog has logged a warning. That is its only sign of a new folder that it could not watch."""

    has_any = False

    def emit(self, record: logging.LogRecord) -> None:
        self.has_any = True


class Listener:
    def __init__(self, settings: Settings, dirty: Dirty, links: KnownLinks) -> None:
        self._settings, self._dirty, self._links = settings, dirty, links
        self._observer: BaseObserver | None = None
        self._handler: Handler | None = None
        self._threads: list[BaseThread] = []  # the observer can look alive after those that feed it have died
        self._logged_failures = _LoggedFailures(logging.WARNING)

    @property
    def is_in_doubt(self) -> bool:
        if not (self._observer and self._handler):
            return False
        has_dead_thread = not all(thread.is_alive() for thread in self._threads)
        return self._handler.is_in_doubt or self._logged_failures.has_any or has_dead_thread

    def listen(self, tree: Tree) -> None:
        """Replace the observer. A scan must follow, for what the old one missed and what happened in between."""
        self.close()  # first, since two observers would need twice as many of the system's watches
        logging.getLogger("watchdog").addHandler(self._logged_failures)
        self._logged_failures.has_any = False
        # watchdog warns when it meets a folder under a second name. The handler sees that move too, and acts on it.
        warnings.filterwarnings("ignore", category=RuntimeWarning, module="watchdog")
        earlier_threads = set(threading.enumerate())
        try:
            self._observer = Observer()
            self._handler = Handler(self._settings, tree, self._dirty, self._links)
            for mount in tree.mounts:
                self._observer.schedule(self._handler, os.fspath(mount.folder), recursive=True, event_filter=WANTED)
            self._observer.start()
        except OSError as error:
            self.close()
            limit = _LIMITS.get(error.errno or 0)
            fix = f"Raise the sysctl {limit}, or" if limit else "To quiet this,"
            raise NoEventsError(messages.WATCH_NO_EVENTS(cause=cause(error), fix=fix)) from None
        started = [thread for thread in threading.enumerate() if thread not in earlier_threads]
        self._threads = [*self._observer.emitters, *(thread for thread in started if isinstance(thread, BaseThread))]

    def close(self) -> None:
        if self._observer:
            with suppress(OSError, RuntimeError):  # it may have died, or never have started
                self._observer.stop()
                self._observer.join()
        self._observer = None
        logging.getLogger("watchdog").removeHandler(self._logged_failures)
