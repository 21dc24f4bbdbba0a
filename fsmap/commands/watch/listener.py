"""Turns file system events into folders to scan, and knows when the watchdog observer can no longer be trusted."""

import errno
import logging
import os
import re
import threading
import time
import warnings
from contextlib import suppress

from watchdog import events
from watchdog.observers import Observer
from watchdog.observers.api import BaseObserver
from watchdog.utils import BaseThread

from fsmap import messages
from fsmap.commands.watch.dirty import Deletion, Dirty, Work
from fsmap.commands.watch.symlinks import KnownLinks
from fsmap.errors import FsmapError, cause
from fsmap.rules.judge import inputs_of_rules
from fsmap.scan.folders import page_suffixes
from fsmap.scan.tree import SEPARATOR, Tree
from fsmap.settings import Settings
from fsmap.sitemap.partition import part_name_pattern
from fsmap.system.atomic import STAGED_SUFFIX
from fsmap.system.textfile import name_bytes

# Without a filter, fsmap's own reads would be events. `touch` is reported only with both Attrib and Modified.
_WANTED_EVENTS: list[type[events.FileSystemEvent]] = [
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
# watchdog may lose track of a folder if one arrives and another leaves within this time.
_CLOSE_MOVES_SECONDS = 2

_SYSCTL_BY_ERRNO = {errno.ENOSPC: "fs.inotify.max_user_watches", errno.EMFILE: "fs.inotify.max_user_instances"}


class Handler(events.FileSystemEventHandler):
    """An event handler that queues a scan of the folders that each event affects. It runs in watchdog's thread."""

    def __init__(self, settings: Settings, tree: Tree, dirty: Dirty, links: KnownLinks) -> None:
        self._tree = tree
        self._dirty = dirty
        self._links = links
        self._page_suffixes = page_suffixes(settings)
        self._rule_files = {name_bytes(os.path.basename(each.name)) for each in inputs_of_rules(settings)}
        self._own_file_name = _own_file_name_pattern(settings)
        self._folder_arrived_at = float("-inf")
        self._folder_left_at = float("-inf")
        self.may_miss_events = False

    def dispatch(self, event: events.FileSystemEvent) -> None:
        if isinstance(event, events.EventsLostEvent):
            self._dirty.mark(Work.everything())
            return
        is_edit = isinstance(event, events.FileModifiedEvent | events.FileAttribEvent | events.DirAttribEvent)
        if event.is_directory and not (is_edit or event.is_synthetic):
            self._note_folder_move(event)
        # Both ends of a move count, since editors and rsync write under another name first.
        for event_path in filter(None, (event.src_path, event.dest_path)):
            real = os.fsencode(event_path) + SEPARATOR
            for path in (*self._tree.site_paths(real), *self._links.site_paths(real)):
                self._mark(path, event, is_edit)

    def _mark(self, path: bytes, event: events.FileSystemEvent, is_edit: bool) -> None:
        """Queue a scan for an event at this path in the site. The path ends in a slash, even for a file."""
        file_path = path[:-1]
        name = file_path.rpartition(b"/")[2]
        is_page = name.lower().endswith(self._page_suffixes)
        if event.event_type == events.EVENT_TYPE_DELETED and (is_page or event.is_directory):
            self._dirty.last_deletion = Deletion(os.fsencode(event.src_path), time.monotonic())
        if event.is_directory:
            self._dirty.mark(Work.around(path, is_tree=not is_edit, is_shown=not is_edit))
        elif is_page or name in self._rule_files:
            self._dirty.mark(Work.around(file_path))
        elif not is_edit and not self._own_file_name.fullmatch(name):
            # Any other file that comes or goes may be a link to a folder, or may take a page's URL.
            self._dirty.mark(Work.around(file_path, is_shown=False))

    def _note_folder_move(self, event: events.FileSystemEvent) -> None:
        """Set `may_miss_events` if one folder appears just as another disappears, in either order.

        watchdog can then lose track of a folder. That happens when two folders are swapped, or when one is moved into a
        folder that is too new to be watched.
        """
        now = time.monotonic()
        arrives = not isinstance(event, events.DirDeletedEvent)
        leaves = not isinstance(event, events.DirCreatedEvent)
        if arrives and now - self._folder_left_at < _CLOSE_MOVES_SECONDS:
            self.may_miss_events = True
        if leaves and now - self._folder_arrived_at < _CLOSE_MOVES_SECONDS:
            self.may_miss_events = True
        if arrives:
            self._folder_arrived_at = now
        if leaves:
            self._folder_left_at = now


def _own_file_name_pattern(settings: Settings) -> re.Pattern[bytes]:
    """Return a pattern for the names of the files that fsmap writes itself."""
    alternatives = [
        re.escape(settings.entry_name),
        part_name_pattern(settings.name).pattern,
        r"fsmap-.*\.sqlite.*",
        f".*{re.escape(STAGED_SUFFIX)}",
    ]
    return re.compile("|".join(alternatives).encode())


class NoEventsError(FsmapError):
    """The system cannot report file changes. The argument is the notice that says so."""


class _LoggedFailures(logging.Handler):
    """Notes that watchdog has logged a warning. That is its only sign of a new folder that it could not watch."""

    has_any = False

    def emit(self, record: logging.LogRecord) -> None:
        self.has_any = True


class Listener:
    """Runs the watchdog observer."""

    def __init__(self, settings: Settings, dirty: Dirty, links: KnownLinks) -> None:
        self._settings = settings
        self._dirty = dirty
        self._links = links
        self._observer: BaseObserver | None = None
        self._handler: Handler | None = None
        self._threads: list[BaseThread] = []  # The observer can look alive after the threads that feed it have died.
        self._logged_failures = _LoggedFailures(logging.WARNING)

    @property
    def may_miss_events(self) -> bool:
        if not (self._observer and self._handler):
            return False
        has_dead_thread = not all(thread.is_alive() for thread in self._threads)
        return self._handler.may_miss_events or self._logged_failures.has_any or has_dead_thread

    def listen(self, tree: Tree) -> None:
        """Replace the observer. A scan must follow, for what the old one missed and what happened in between."""
        self.close()  # Two observers at once would need twice as many of the system's watches.
        logging.getLogger("watchdog").addHandler(self._logged_failures)
        self._logged_failures.has_any = False
        # watchdog warns when it meets a folder under a second name. The handler sees that move too, and acts on it.
        warnings.filterwarnings("ignore", category=RuntimeWarning, module="watchdog")
        earlier_threads = set(threading.enumerate())
        try:
            self._observer = Observer()
            self._handler = Handler(self._settings, tree, self._dirty, self._links)
            for mount in tree.mounts:
                self._observer.schedule(
                    self._handler, os.fspath(mount.folder), recursive=True, event_filter=_WANTED_EVENTS
                )
            self._observer.start()
        except OSError as error:
            self.close()
            limit = _SYSCTL_BY_ERRNO.get(error.errno or 0)
            fix = f"Raise the sysctl {limit}, or" if limit else "To stop this warning,"
            raise NoEventsError(messages.WATCH_NO_EVENTS(cause=cause(error), fix=fix)) from None
        started = [thread for thread in threading.enumerate() if thread not in earlier_threads]
        self._threads = [*self._observer.emitters, *(thread for thread in started if isinstance(thread, BaseThread))]

    def close(self) -> None:
        if self._observer:
            with suppress(OSError, RuntimeError):  # It may have died, or never have started.
                self._observer.stop()
                self._observer.join()
        self._observer = None
        logging.getLogger("watchdog").removeHandler(self._logged_failures)
