"""Reads pages as they were published: from the last release's folder, the live site, or git's last commit."""

import os
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from fsmap.errors import FsmapError
from fsmap.history.named import is_url_of_sitemap
from fsmap.pages.addresses import Addresses
from fsmap.pages.read import PARSED_BYTES
from fsmap.sitemap.source import MissingError, read
from fsmap.system.git import Git
from fsmap.system.textfile import read_start

MOST_DOWNLOADS = 200


class OldPage(NamedTuple):
    """A page as it was published."""

    path: bytes  # its path in the site. For a download, this is a path that its URL could have
    markup: bytes


class OldPages:
    """Finds the published version of a page.

    `named` is the folder, file or URL of an earlier sitemap, as `--previous` takes it. A page is sought first in the
    folder or site that has that sitemap, and then in git's last commit. Pages are downloaded only if `named` is a URL.
    """

    def __init__(self, named: str | None, root: Path, addresses: Addresses) -> None:
        self._named = named or ""
        self._root = root
        self._addresses = addresses
        self.downloads_left = MOST_DOWNLOADS

    def read(self, url: str) -> OldPage | None:
        """Return the page that was at `url`, or None if it cannot be found. The URL must be under the base URL."""
        return self._read_beside_sitemap(url) or self._read_from_git(url)

    def _read_beside_sitemap(self, url: str) -> OldPage | None:
        if not self._named:
            return None
        try:
            return self._download(url) if "://" in self._named else self._read_from_folder(url)
        except (FsmapError, OSError):
            return None

    def _read_from_folder(self, url: str) -> OldPage | None:
        named = Path(self._named)
        folder = named if named.is_dir() else named.parent
        # The root is of no use, since it has the pages as they are now.
        if not named.exists() or folder.resolve() == self._root.resolve():
            return None

        def file_of(path: bytes) -> Path:
            return folder / os.fsdecode(path.lstrip(b"/"))

        path = self._addresses.file_at(url, lambda path: os.path.isfile(file_of(path)))
        if not path or ".." in Path(os.fsdecode(path)).parts:
            return None
        return OldPage(path, read_start(file_of(path), PARSED_BYTES))

    def _download(self, url: str) -> OldPage | None:
        if not self.downloads_left:
            return None
        possible_paths = self._addresses.paths_at(url)
        if not possible_paths:
            return None
        self.downloads_left -= 1
        site_url = self._named.rpartition("/")[0] if is_url_of_sitemap(self._named) else self._named.rstrip("/")
        try:
            markup = read(f"{site_url}/{url.removeprefix(self._addresses.base)}")
        except MissingError:
            return None
        except FsmapError:
            self.downloads_left = 0  # Each further download could wait just as long before it fails.
            raise
        paths_with_extension = (path for path in possible_paths if b"." in path.rpartition(b"/")[2])
        return OldPage(next(paths_with_extension, possible_paths[0]), markup)

    def _read_from_git(self, url: str) -> OldPage | None:
        with suppress(FsmapError):
            path = self._addresses.file_at(url, self._blobs.__contains__)
            if path:
                return OldPage(path, Git(self._root).output("cat-file", "blob", self._blobs[path]))
        return None

    @cached_property
    def _blobs(self) -> dict[bytes, str]:
        """Map the path of each file under the root to its blob id in git's last commit."""
        try:
            records = list(Git(self._root).fields("ls-tree", "-r", "-z", "HEAD"))
        except FsmapError:
            return {}
        blobs = {}
        for record in records:
            details, _, path = record.partition(b"\t")
            _mode, _type, blob = details.split()
            blobs[path] = blob.decode()
        return blobs
