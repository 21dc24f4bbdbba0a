"""Which events matter, and where each says to look."""

import os
import re
import time

from watchdog import events

from fsmap.atomic import STAGED_SUFFIX
from fsmap.rules.judge import inputs_of_rules
from fsmap.scan.folders import page_suffixes
from fsmap.scan.tree import SEPARATOR, Tree
from fsmap.settings import Settings
from fsmap.sitemap.partition import part_name_pattern
from fsmap.textfile import name_bytes
from fsmap.watcher.dirty import Deletion, Dirty, Work
from fsmap.watcher.links import KnownLinks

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
