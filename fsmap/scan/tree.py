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
from fsmap.system import shortcuts
from fsmap.system.textfile import name_bytes

SEPARATOR = os.fsencode(os.sep)


class MissingRootError(UsageError):
    pass


class MissingMountError(FsmapError):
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
    # For the hook: by real folder, the names that git tracks there. In a mount that is among those folders, any other
    # name counts as absent.
    tracked: Mapping[bytes, Set[bytes]] | None = None
    # For the hook: staged copies, to be read in place of files that the settings name.
    stand_ins: Mapping[Path, Path] = field(default_factory=dict)
    # For the hook, where the mounts are staged copies and so in no repository: git's dates, by real path.
    committed: Mapping[bytes, int] | None = None

    @classmethod
    def of(cls, settings: Settings) -> Self:
        """The tree as it is on disk now. Links to the root are resolved once, so a swap cannot mix two releases."""
        mounts = [Mount.of(name_bytes(prefix), _resolve_mount(prefix, folder)) for prefix, folder in settings.mount]
        return cls((Mount.of(b"", _resolve_root(settings.root)), *sorted(mounts)))

    @property
    def root(self) -> Mount:
        return self.mounts[0]

    def real(self, path: bytes) -> bytes:
        mount = self._mount_of(path)
        return mount.real + path[len(mount.prefix) :].replace(b"/", SEPARATOR)

    def site_paths(self, real: bytes) -> Iterator[bytes]:
        """Where in the site a real path is served, without following links."""
        for mount in self.mounts:
            if real.startswith(mount.real):
                path = mount.prefix + real.removeprefix(mount.real).replace(SEPARATOR, b"/")
                if self._mount_of(path) == mount:
                    yield path

    def is_mounted(self, path: bytes) -> bool:
        """Return whether the path lies in a folder that `--mount` adds."""
        return self._mount_of(path) != self.root

    def holds(self, real: bytes) -> bool:
        return any(real.startswith(mount.real) for mount in self.mounts)

    def names_tracked_in(self, real_folder: bytes) -> Set[bytes] | None:
        """The names that git tracks in the folder, for the hook. None where every name counts."""
        tracked = self.tracked
        if tracked is None or not any(real_folder.startswith(m.real) and m.real in tracked for m in self.mounts):
            return None
        return tracked.get(real_folder, frozenset())

    def mounted_in(self, folder: bytes) -> dict[bytes, bytes]:
        """The real paths of the mounts that are directly in this folder, by their names there."""
        if len(self.mounts) == 1:
            return {}
        mounts = (each for each in self.mounts[1:] if folder_of(each.prefix[:-1]) == folder)
        return {each.prefix[len(folder) : -1]: each.real for each in mounts}

    def steps_toward_mounts(self, folder: bytes) -> set[bytes]:
        """The names in this folder that are mounts or lead to one. They are folders, whatever the disk has."""
        if len(self.mounts) == 1:
            return set()
        below = [each.prefix for each in self.mounts[1:] if each.prefix.startswith(folder) and each.prefix != folder]
        return {prefix[len(folder) :].partition(b"/")[0] for prefix in below}

    def mounts_above(self, path: bytes) -> list[bytes]:
        """The real paths of the root, and of any other mount that the way to `path` passes through."""
        return [each.real for each in self.mounts if path.startswith(each.prefix)]

    def exists(self, path: bytes) -> bool:
        return self._leads_to_a_mount(path) or (os.path.lexists(self.real(path)) and self._is_tracked(path))

    def is_file(self, path: bytes) -> bool:
        return os.path.isfile(self.real(path)) and self._is_tracked(path) and not self._leads_to_a_mount(path)

    def is_folder(self, path: bytes) -> bool:
        return self._leads_to_a_mount(path) or os.path.isdir(self.real(path))

    def is_behind_a_link(self, path: bytes) -> bool:
        return os.path.realpath(self.real(path)) != self.real(path)

    def file_to_read(self, named: Path) -> Path:
        """Where to read a file that the settings name, such as the list of extra URLs."""
        return self.stand_ins.get(named, named)

    def _mount_of(self, path: bytes) -> Mount:
        if len(self.mounts) == 1 and shortcuts.ENABLED:
            return self.root
        return next(mount for mount in reversed(self.mounts) if (path + b"/").startswith(mount.prefix))

    def _leads_to_a_mount(self, path: bytes) -> bool:
        return any(each.prefix.startswith(path.rstrip(b"/") + b"/") for each in self.mounts)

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


def _resolve_mount(prefix: str, folder: Path) -> Path:
    try:
        real = Path(os.path.realpath(folder, strict=True))
        os.scandir(real).close()
    except OSError as error:
        raise MissingMountError(
            f"Cannot read {folder}, which is mounted as /{prefix}: {cause(error)}. The old sitemap is kept. "
            "Check that its disk is mounted, or mend --mount."
        ) from error
    return real


def _resolve_root(root: Path) -> Path:
    try:
        real = Path(os.path.realpath(root, strict=True))
        if not real.is_dir():  # which not every system's `scandir` says in the same words
            raise NotADirectoryError
        os.scandir(real).close()
    except FileNotFoundError:
        raise MissingRootError(f"The root {root} does not exist. Build the site first, or check the path.") from None
    except NotADirectoryError:
        raise MissingRootError(f"The root {root} is not a folder. Name the folder that the server serves.") from None
    except OSError as error:
        raise FsmapError(f"Cannot read the root {root}: {cause(error)}. Check its path and permissions.") from error
    return real
