"""The site's tree: the one mapping between a path in the site and a path on disk.

A site path is bytes with `/` between its steps: `a/b.html`, `a/` for a folder, and empty for the root. A real path is
absolute, in the system's own spelling, and ends in a separator if it is a folder.
"""

import os
from collections.abc import Iterator, Mapping, Set
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple, Self

from fsmap.errors import FsmapError, UsageError, cause
from fsmap.settings import Settings

SEPARATOR = os.fsencode(os.sep)


class MissingRootError(UsageError):
    pass


class Mount(NamedTuple):
    """A folder on disk, and the folder of the site that it is served as."""

    prefix: bytes
    real: bytes

    @classmethod
    def of(cls, prefix: bytes, folder: Path) -> Self:
        return cls(prefix, os.fsencode(folder).rstrip(SEPARATOR) + SEPARATOR)

    @property
    def folder(self) -> Path:
        return Path(os.fsdecode(self.real))


@dataclass(frozen=True)
class Tree:
    mounts: tuple[Mount, ...]  # sorted, so the root is first
    # For the hook: by real folder, the names that git tracks there. Any other name counts as absent.
    tracked: Mapping[bytes, Set[bytes]] | None = None
    # For the hook: staged copies, to be read in place of files that the settings name.
    stand_ins: Mapping[Path, Path] = field(default_factory=dict)
    # For the hook, where the root is a staged copy and so in no repository: git's dates, by site path.
    committed: Mapping[bytes, int] | None = None

    @classmethod
    def of(cls, settings: Settings) -> Self:
        """The tree as it is on disk now. Links to the root are resolved once, so a swap cannot mix two releases."""
        return cls((Mount.of(b"", _resolve_root(settings.root)),))

    @property
    def root(self) -> Mount:
        return self.mounts[0]

    def real(self, path: bytes) -> bytes:
        mount = self._mount_of(path)
        return mount.real + path.removeprefix(mount.prefix).replace(b"/", SEPARATOR)

    def site_paths(self, real: bytes) -> Iterator[bytes]:
        """Where in the site a real path is served, without following links."""
        for mount in self.mounts:
            if real.startswith(mount.real):
                path = mount.prefix + real.removeprefix(mount.real).replace(SEPARATOR, b"/")
                if self._mount_of(path) == mount:
                    yield path

    def holds(self, real: bytes) -> bool:
        return any(real.startswith(mount.real) for mount in self.mounts)

    def names_tracked_in(self, real_folder: bytes) -> Set[bytes] | None:
        """None where every name counts."""
        if self.tracked is None or not real_folder.startswith(self.root.real):
            return None
        return self.tracked.get(real_folder, frozenset())

    def exists(self, path: bytes) -> bool:
        return os.path.lexists(self.real(path)) and self._is_tracked(path)

    def is_file(self, path: bytes) -> bool:
        return os.path.isfile(self.real(path)) and self._is_tracked(path)

    def is_folder(self, path: bytes) -> bool:
        return os.path.isdir(self.real(path.rstrip(b"/") + b"/" if path else path))

    def file_to_read(self, named: Path) -> Path:
        """Where to read a file that the settings name, such as the list of extra URLs."""
        return self.stand_ins.get(named, named)

    def _mount_of(self, path: bytes) -> Mount:
        return next(mount for mount in reversed(self.mounts) if path.startswith(mount.prefix))

    def _is_tracked(self, path: bytes) -> bool:
        if self.tracked is None or not path:
            return True
        folder, name = os.path.split(self.real(path.rstrip(b"/")))
        names = self.names_tracked_in(os.path.realpath(folder) + SEPARATOR)
        return names is None or name in names


def folder_of(path: bytes) -> bytes:
    """`a/` for `a/b.html`, and for `a/` itself."""
    return path[: path.rfind(b"/") + 1]


def folders_down_to(path: bytes) -> list[bytes]:
    """The root, `a/` and `a/b/` for `a/b/c.html`."""
    return [b"", *(path[: end + 1] for end, byte in enumerate(path) if byte == ord("/"))]


def _resolve_root(root: Path) -> Path:
    try:
        real = Path(os.path.realpath(root, strict=True))
        os.scandir(real).close()
    except FileNotFoundError:
        raise MissingRootError(f"The root {root} does not exist. Build the site first, or check the path.") from None
    except NotADirectoryError:
        raise MissingRootError(f"The root {root} is not a folder. Name the folder that the server serves.") from None
    except OSError as error:
        raise FsmapError(f"Cannot read the root {root}: {cause(error)}. Check its path and permissions.") from error
    return real
