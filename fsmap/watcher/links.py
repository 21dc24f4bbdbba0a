"""Which links show a changed file. Events name only its real path."""

from collections.abc import Iterator

from fsmap.scan.tree import SEPARATOR, Tree
from fsmap.scan.walk import Links

_MOST_OUTSIDE = 1000


class KnownLinks:
    """The links that scans have met. One that has since gone costs only a needless look at its folder."""

    def __init__(self) -> None:
        self._by_target: dict[bytes, tuple[bytes, ...]] = {}  # the observer's thread reads it, so no value is mutated
        self.outside: dict[bytes, tuple[bytes, ...]] = {}  # the first few linked files from which no events come

    def clear(self) -> None:
        self._by_target, self.outside = {}, {}

    def add(self, links: Links, tree: Tree) -> list[bytes]:
        """Returns those that are new."""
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
