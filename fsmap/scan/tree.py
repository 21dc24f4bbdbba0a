"""Converts between paths in the site and paths on disk. No other module may do that.

A site path is bytes with `/` between its names: `a/b.html` for a file, `a/` for a folder, and empty for the root.
A real path is absolute, uses the system's own separator, and ends in that separator if it is a folder.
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
    """Raised when the root does not exist, or is not a folder."""


class MissingMountError(FsmapError):
    """Raised when a folder that `--mount` adds is not available."""


class Mount(NamedTuple):
    """A folder on disk, and the folder of the site that it is served as."""

    prefix: bytes  # the site path
    real: bytes

    @classmethod
    def of(cls, prefix: bytes, folder: Path) -> Self:
        return cls(prefix, os.fsencode(folder).rstrip(SEPARATOR) + SEPARATOR)

    @property
    def folder(self) -> Path:
        return Path(os.fsdecode(self.real))


@dataclass(frozen=True)
class Tree:
    """The folders on disk that make up the site: the root, and those that `--mount` adds."""

    mounts: tuple[Mount, ...]  # sorted, so the root is first

    # Only the hook sets the other fields.
    # This holds the names that git tracks, by real folder. If a mount's folder is a key, then every untracked name in
    # that mount counts as absent.
    tracked: Mapping[bytes, Set[bytes]] | None = None
    # This maps a file that the settings name to its staged copy, which is read instead.
    staged_copies: Mapping[Path, Path] = field(default_factory=dict)
    # This holds git's dates by real path, if the mounts are staged copies and therefore in no repository.
    committed: Mapping[bytes, int] | None = None

    @classmethod
    def of(cls, settings: Settings) -> Self:
        """Return the tree as it is on disk now.

        Symlinks to its folders are resolved once, so a deploy that switches a link cannot make a scan mix two releases.
        """
        mounts = [Mount.of(name_bytes(prefix), _resolve_mount(prefix, folder)) for prefix, folder in settings.mount]
        root = Mount.of(b"", _resolve_root(settings.root))
        return cls((root, *sorted(mounts)))

    @property
    def root(self) -> Mount:
        return self.mounts[0]

    def real(self, path: bytes) -> bytes:
        """Return the path on disk for a path in the site."""
        mount = self._mount_of(path)
        return mount.real + path[len(mount.prefix) :].replace(b"/", SEPARATOR)

    def site_paths(self, real: bytes) -> Iterator[bytes]:
        """Yield each site path at which a real path is served. Symlinks are not followed."""
        for mount in self.mounts:
            if real.startswith(mount.real):
                path = mount.prefix + real.removeprefix(mount.real).replace(SEPARATOR, b"/")
                if self._mount_of(path) == mount:  # Otherwise a deeper mount hides it.
                    yield path

    def is_mounted(self, path: bytes) -> bool:
        """Return whether the path lies in a folder that `--mount` adds."""
        return self._mount_of(path) != self.root

    def holds(self, real: bytes) -> bool:
        """Return whether a real path lies in the root or in a mounted folder."""
        return any(real.startswith(mount.real) for mount in self.mounts)

    def names_tracked_in(self, real_folder: bytes) -> Set[bytes] | None:
        """Return the names that git tracks in a folder, which are the only ones that the hook may list.

        Return None if there is no such restriction, as outside the hook.
        """
        if self.tracked is None:
            return None
        for mount in self.mounts:
            if real_folder.startswith(mount.real) and mount.real in self.tracked:
                return self.tracked.get(real_folder, frozenset())
        return None

    def mounted_in(self, folder: bytes) -> dict[bytes, bytes]:
        """Map the name of each mount that is directly in this folder to the mount's path on disk."""
        if len(self.mounts) == 1:
            return {}
        reals = {}
        for mount in self.mounts[1:]:
            path = mount.prefix.removesuffix(b"/")
            if folder_of(path) == folder:
                reals[path.removeprefix(folder)] = mount.real
        return reals

    def steps_toward_mounts(self, folder: bytes) -> set[bytes]:
        """Return the names in this folder that are mounts, or have a mount below them.

        They count as folders, whatever is on disk under those names.
        """
        if len(self.mounts) == 1:
            return set()
        names = set()
        for mount in self.mounts[1:]:
            if mount.prefix.startswith(folder) and mount.prefix != folder:
                path_below = mount.prefix.removeprefix(folder)
                names.add(path_below.partition(b"/")[0])
        return names

    def mounts_above(self, path: bytes) -> list[bytes]:
        """Return the real paths of the root and of every other mount that is above this site path."""
        return [mount.real for mount in self.mounts if path.startswith(mount.prefix)]

    def exists(self, path: bytes) -> bool:
        if self._leads_to_a_mount(path):
            return True
        return os.path.lexists(self.real(path)) and self._is_tracked(path)

    def is_file(self, path: bytes) -> bool:
        return os.path.isfile(self.real(path)) and self._is_tracked(path) and not self._leads_to_a_mount(path)

    def is_folder(self, path: bytes) -> bool:
        return self._leads_to_a_mount(path) or os.path.isdir(self.real(path))

    def is_behind_a_link(self, path: bytes) -> bool:
        """Return whether the file, or a folder above it, is a symlink."""
        real = self.real(path)
        return os.path.realpath(real) != real

    def file_to_read(self, named: Path) -> Path:
        """Return the path from which to read a file that the settings name, such as the list of extra URLs."""
        return self.staged_copies.get(named, named)

    def _mount_of(self, path: bytes) -> Mount:
        """Return the innermost mount that contains this site path."""
        if len(self.mounts) == 1 and shortcuts.ENABLED:
            return self.root
        return next(mount for mount in reversed(self.mounts) if (path + b"/").startswith(mount.prefix))

    def _leads_to_a_mount(self, path: bytes) -> bool:
        """Return whether this site path is a mount, or has a mount below it."""
        folder = path.rstrip(b"/") + b"/"
        return any(mount.prefix.startswith(folder) for mount in self.mounts)

    def _is_tracked(self, path: bytes) -> bool:
        """Return whether git tracks this site path. Outside the hook, every path counts as tracked."""
        if self.tracked is None or not path:
            return True
        folder, name = os.path.split(self.real(path.rstrip(b"/")))
        names = self.names_tracked_in(os.path.realpath(folder) + SEPARATOR)
        return names is None or name in names


def folder_of(path: bytes) -> bytes:
    """Return a site path up to its last slash. That is `a/` for `a/b.html`, and also for `a/` itself."""
    return path[: path.rfind(b"/") + 1]


def folders_down_to(path: bytes) -> list[bytes]:
    """Return the folders that lead to a site path. For `a/b/c.html`, they are the root, `a/` and `a/b/`."""
    return [b"", *(path[: end + 1] for end, byte in enumerate(path) if byte == ord("/"))]


def _resolve_mount(prefix: str, folder: Path) -> Path:
    """Return the real path of a mounted folder, after checking that it can be listed."""
    try:
        real = Path(os.path.realpath(folder, strict=True))
        os.scandir(real).close()
    except OSError as error:
        raise MissingMountError(
            f"Cannot read {folder}, which is mounted as /{prefix}: {cause(error)}. The old sitemap is kept. "
            "Check that its disk is mounted, or fix --mount."
        ) from error
    return real


def _resolve_root(root: Path) -> Path:
    """Return the real path of the root, after checking that it can be listed."""
    try:
        real = Path(os.path.realpath(root, strict=True))
        if not real.is_dir():  # The error that `scandir` raises for this differs between systems.
            raise NotADirectoryError
        os.scandir(real).close()
    except FileNotFoundError:
        raise MissingRootError(f"The root {root} does not exist. Build the site first, or check the path.") from None
    except NotADirectoryError:
        raise MissingRootError(f"The root {root} is not a folder. Name the folder that the server serves.") from None
    except OSError as error:
        raise FsmapError(f"Cannot read the root {root}: {cause(error)}. Check its path and permissions.") from error
    return real
