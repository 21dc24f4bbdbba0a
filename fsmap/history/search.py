"""Finds the sitemaps published before: in the output folder or git, at `--previous`, and in the saved copy."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from itertools import chain, islice

from fsmap.errors import FsmapError
from fsmap.history.foreign import ForeignSitemap, foreign_sitemaps_in
from fsmap.history.named import NamedSitemap
from fsmap.history.own import NewerFormatError, OwnSitemap
from fsmap.history.saved import SavedCopy
from fsmap.history.tracked import is_tracked, staged_sitemap
from fsmap.pages.addresses import Addresses
from fsmap.scan.folders import page_suffixes
from fsmap.scan.tree import Tree
from fsmap.settings import Settings
from fsmap.sitemap.folder import OutFolder
from fsmap.sitemap.format import marker_in, urls_in
from fsmap.sitemap.source import BadGzipError, TooLargeError, read_if_there

_SAMPLED_PARTS = 5
_SAMPLED_URLS = 100  # of each part


class Search:
    """Making one does the search. With `previous_is_spent`, `--previous` is asked only if nothing else is found."""

    def __init__(
        self, settings: Settings, out: OutFolder, tree: Tree, previous: NamedSitemap | None, previous_is_spent: bool
    ) -> None:
        self._settings, self._out, self._tree = settings, out, tree
        self._file = out.path / settings.entry_name
        self.saved = SavedCopy(settings)
        self.entry_point_on_disk: bytes | None = None
        self.in_folder: OwnSitemap | None = None
        self.at_previous: OwnSitemap | ForeignSitemap | None = None
        self.own: list[OwnSitemap] = []  # in the order found
        self.foreign: ForeignSitemap | None = None  # only where there is none of ours
        self.second_foreign: ForeignSitemap | None = None  # the generator's, for pages that `--previous` lacks
        self.faults: list[str] = []  # of what could have been the first sitemap of ours
        self.hints: list[str] = []
        self._search(previous, previous_is_spent)

    def _search(self, previous: NamedSitemap | None, previous_is_spent: bool) -> None:
        with self._noting_faults():
            self._read_folder()
        if not self.own:
            with self._noting_faults():
                self.own += filter(None, [staged_sitemap(self._file)])
            if self.own:
                return
        previous_first = previous and not previous_is_spent
        saved = self._differing_saved_copy()
        if self.in_folder and (previous_first or saved) and is_tracked(self._file):
            return
        if previous and previous_first:
            self._read_previous(previous)
        if saved is not None:
            self._read_saved_copy(saved)
        if previous and not (previous_first or self.own):
            self._read_previous(previous)
        if not (self.own or self._out.own_parts):
            local = self.local_foreign
            self.foreign = self.at_previous if isinstance(self.at_previous, ForeignSitemap) else local
            self.second_foreign = None if self.foreign is local else local

    def _read_folder(self) -> None:
        try:
            self.entry_point_on_disk = data = read_if_there(self._file)
        except (TooLargeError, BadGzipError):  # which fsmap never writes
            self.entry_point_on_disk = data = b""
        if data and marker_in(data):
            self.in_folder = OwnSitemap.of(self._file, data)
            self.own.append(self.in_folder)

    def _read_previous(self, previous: NamedSitemap) -> None:
        with self._noting_faults():
            self.at_previous = sitemap = previous.sitemap
            if isinstance(sitemap, OwnSitemap):
                self.own.append(sitemap)
            elif not sitemap and self._settings.previous:
                self.hints.append(
                    f"--previous leads to no sitemap: there is none at {previous.location}. "
                    "Check its spelling, unless this is the first deploy."
                )

    def _differing_saved_copy(self) -> bytes | None:
        with self._noting_faults():
            data = self.saved.entry_point()
            return None if self.in_folder and data == self.in_folder.data else data
        return None

    def _read_saved_copy(self, data: bytes) -> None:
        with self._noting_faults():
            sitemap = self.saved.sitemap(data)
            if sitemap.marker.base == self._settings.base_url or self._has_most_pages_of(sitemap):
                self.own.append(sitemap)
            else:
                self.hints.append(
                    f"Disregarded the sitemap that was last written here, since it is of another site: "
                    f"{sitemap.marker.base}. To keep both sites' dates, give each its own --out or --state-dir."
                )

    def _has_most_pages_of(self, sitemap: OwnSitemap) -> bool:
        """Whether the site has a file for half of a sample of the sitemap's paths."""
        addresses, suffixes = Addresses.of(self._settings), page_suffixes(self._settings)
        parts = (urls_in(sitemap.read_part(name)) for name in islice(sitemap.parts, _SAMPLED_PARTS))
        urls = chain.from_iterable(each[:: len(each) // _SAMPLED_URLS + 1] for each in parts)
        sample = [addresses.address_in(addresses.base + url.removeprefix(sitemap.marker.base)) for url in urls]
        paths = [addresses.paths_behind(address, suffixes) for address in sample if address is not None]
        return 2 * sum(any(map(self._tree.is_file, each)) for each in paths) >= len(paths)

    @cached_property
    def local_foreign(self) -> ForeignSitemap | None:
        """Another tool's on disk: the first that is whole, or else the first. With `--out`, it may be in the root."""
        settings, broken = self._settings, None
        for folder in dict.fromkeys([self._out.path, self._tree.root.folder]):
            for sitemap in foreign_sitemaps_in(folder, settings.entry_name, settings.base_url):
                if not sitemap.damage:
                    return sitemap
                broken = broken or sitemap
        return broken

    @contextmanager
    def _noting_faults(self) -> Iterator[None]:
        """A sitemap that cannot be read matters little where the output folder has a good one."""
        try:
            yield
        except NewerFormatError:
            raise
        except FsmapError as error:
            fault = f"{str(error).rstrip('.')}."
            if self.in_folder:
                self.hints.append(f"Went by the output folder's sitemap alone: {fault}")
            else:
                self.faults.append(fault)
