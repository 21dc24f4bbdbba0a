"""Remembers a site's symlinks, so that a change to a link's target leads to a scan of the link."""

from collections.abc import Iterator

from fsmap.scan.tree import SEPARATOR, Tree
from fsmap.scan.walk import Symlinks

_MOST_OUTSIDE_FILES = 1000


class KnownLinks:
    """The symlinks that scans have found. One that has since been deleted costs only a needless scan of its folder."""

    def __init__(self) -> None:
        # The observer's thread reads this, so its values are replaced and never changed in place.
        self._paths_by_target: dict[bytes, tuple[bytes, ...]] = {}
        # No events come from outside the site, so the watch polls these files. Each has the paths of its links.
        self.outside_files: dict[bytes, tuple[bytes, ...]] = {}

    def clear(self) -> None:
        self._paths_by_target = {}
        self.outside_files = {}

    def add(self, links: Symlinks, tree: Tree) -> list[bytes]:
        """Remember these links, and return the paths of those that are new."""
        new_paths = []
        for path, real in links.items():
            target = real.rstrip(SEPARATOR) + SEPARATOR
            known_paths = self._paths_by_target.get(target, ())
            if path in known_paths:
                continue
            paths = (*known_paths, path)
            self._paths_by_target[target] = paths
            new_paths.append(path)
            is_file = target != real  # A folder's real path ends in a separator.
            has_room = real in self.outside_files or len(self.outside_files) < _MOST_OUTSIDE_FILES
            if is_file and has_room and not tree.holds(real):
                self.outside_files[real] = paths
        return new_paths

    def site_paths(self, real: bytes) -> Iterator[bytes]:
        """Yield each path in the site that leads through a known symlink to the path `real` on disk.

        Even for a file, `real` must end in a separator, and each result ends in a slash.
        """
        if not self._paths_by_target:
            return
        end = len(real)
        while end:  # The link may be to the path itself, or to any folder above it.
            for path in self._paths_by_target.get(real[:end], ()):
                yield path + b"/" + real[end:].replace(SEPARATOR, b"/")
            end = real.rfind(SEPARATOR, 0, end - 1) + 1
