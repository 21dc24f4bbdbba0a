"""Searches for the earlier sitemaps: in the output folder, in git, at `--previous` and in the state folder."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from itertools import islice

from fsmap import messages
from fsmap.errors import FsmapError
from fsmap.history.committed import is_tracked, staged_sitemap
from fsmap.history.foreign import ForeignSitemap, foreign_sitemaps_in
from fsmap.history.named import NamedSitemap
from fsmap.history.own import NewerFormatError, OwnSitemap
from fsmap.history.state import SavedCopy, saved_copies
from fsmap.messages import Notice
from fsmap.pages.addresses import Addresses
from fsmap.scan.tree import Tree
from fsmap.settings import Settings
from fsmap.sitemap.folder import OutFolder
from fsmap.sitemap.format import marker_in, urls_in
from fsmap.sitemap.source import BadGzipError, TooLargeError, read_if_there

_SAMPLED_PARTS = 5
_SAMPLED_URLS_PER_PART = 100


class SitemapSearch:
    """One search for the earlier sitemaps. `run` fills in the attributes, and `History` says what each means."""

    def __init__(self, settings: Settings, out: OutFolder, tree: Tree) -> None:
        self._settings = settings
        self._out = out
        self._tree = tree
        self._entry_point = out.path / settings.entry_name
        self.saved_copies = saved_copies(settings)
        self.entry_point_on_disk: bytes | None = None
        self.in_folder: OwnSitemap | None = None
        self.at_previous: OwnSitemap | ForeignSitemap | None = None
        self.own: list[OwnSitemap] = []
        self.foreign: ForeignSitemap | None = None
        self.second_foreign: ForeignSitemap | None = None
        self.hints: list[Notice] = []
        self.why_no_previous = ""
        self.errors: list[str] = []  # one for each unreadable file that could have been the main sitemap
        self._errors_at_previous: list[str] = []

    def run(self, previous: NamedSitemap | None, fallback: NamedSitemap | None) -> None:
        """Search every place. `fallback` is read only if nothing else is found."""
        self._search(previous, fallback)
        if self.own:
            self.hints += [messages.PREVIOUS_SKIPPED(fault=error) for error in self._errors_at_previous]
        else:
            self.errors += self._errors_at_previous

    @cached_property
    def local_foreign(self) -> ForeignSitemap | None:
        """Return another tool's sitemap from the output folder or the root, preferring one that is undamaged."""
        first_damaged = None
        for folder in dict.fromkeys([self._out.path, self._tree.root.folder]):
            for sitemap in foreign_sitemaps_in(folder, self._settings.entry_name, self._settings.base_url):
                if not sitemap.damage:
                    return sitemap
                first_damaged = first_damaged or sitemap
        return first_damaged

    def _search(self, previous: NamedSitemap | None, fallback: NamedSitemap | None) -> None:
        with self._recording_errors(self.errors):
            self._read_output_folder()
        if not self.in_folder:
            with self._recording_errors(self.errors):
                staged = staged_sitemap(self._entry_point)
                if staged:
                    self.own.append(staged)
                    return

        differing_copies = self._differing_saved_copies()
        has_more_to_read = previous or differing_copies
        # A sitemap that git tracks is the only history, so that every clone gives the same dates.
        if self.in_folder and has_more_to_read and is_tracked(self._entry_point):
            return
        if previous:
            self._read_previous(previous)
        for entry_point, copy in differing_copies.items():
            self._read_saved_copy(copy, entry_point)
        if fallback and not (self.own or self.at_previous):
            self._read_previous(fallback)
        if not (self.own or self._out.own_parts):
            self._choose_foreign()

    def _read_output_folder(self) -> None:
        try:
            data = read_if_there(self._entry_point)
        except (TooLargeError, BadGzipError):  # fsmap never writes such a file, so it is another tool's.
            data = b""
        self.entry_point_on_disk = data
        if data and marker_in(data):
            self.in_folder = OwnSitemap.of(self._entry_point, data)
            self.own.append(self.in_folder)

    def _read_previous(self, previous: NamedSitemap) -> None:
        with self._recording_errors(self._errors_at_previous):
            self.at_previous = previous.sitemap
            if isinstance(self.at_previous, OwnSitemap):
                self.own.append(self.at_previous)
            elif not self.at_previous and self._settings.previous:
                self.hints.append(messages.PREVIOUS_MISSING(location=previous.location))
            self.why_no_previous = previous.why_none

    def _differing_saved_copies(self) -> dict[bytes, SavedCopy]:
        """Map an entry point's bytes to its saved copy, for each copy that differs from the output folder's sitemap."""
        copies = {}
        for copy in self.saved_copies:
            with self._recording_errors(self.errors):
                entry_point = copy.entry_point()
                is_in_folder_too = self.in_folder and entry_point == self.in_folder.data
                if entry_point is not None and not is_in_folder_too:
                    copies[entry_point] = copy
        return copies

    def _read_saved_copy(self, copy: SavedCopy, entry_point: bytes) -> None:
        with self._recording_errors(self.errors):
            sitemap = copy.sitemap(entry_point)
            if sitemap.marker.base == self._settings.base_url or self._site_has_most_pages_of(sitemap):
                self.own.append(sitemap)
            else:
                self.hints.append(messages.SAVED_COPY_OTHER_SITE(base=sitemap.marker.base))

    def _site_has_most_pages_of(self, sitemap: OwnSitemap) -> bool:
        """Return whether the site has a file for at least half of a sample of the sitemap's pages."""
        addresses = Addresses.of(self._settings)
        sample = []
        for name in islice(sitemap.parts, _SAMPLED_PARTS):
            old_urls = urls_in(sitemap.read_part(name))
            step = len(old_urls) // _SAMPLED_URLS_PER_PART + 1
            for old_url in old_urls[::step]:
                url = addresses.base + old_url.removeprefix(sitemap.marker.base)
                if addresses.address_in(url) is not None:
                    sample.append(url)
        with_file = [url for url in sample if addresses.file_at(url, self._tree.is_file)]
        return 2 * len(with_file) >= len(sample)

    def _choose_foreign(self) -> None:
        """Set `foreign` to another tool's sitemap. One at `--previous` wins, and the local one is `second_foreign`."""
        local = self.local_foreign
        if isinstance(self.at_previous, ForeignSitemap):
            self.foreign = self.at_previous
            self.second_foreign = local
        else:
            self.foreign = local

    @contextmanager
    def _recording_errors(self, errors: list[str]) -> Iterator[None]:
        """Catch an error in reading a sitemap, and add its text to `errors`.

        If the output folder has a good sitemap, the error matters little, and so it becomes a hint instead.
        """
        try:
            yield
        except NewerFormatError:
            raise
        except FsmapError as error:
            sentence = f"{str(error).rstrip('.')}."
            if self.in_folder:
                self.hints.append(messages.PREVIOUS_SKIPPED(fault=sentence))
            else:
                errors.append(sentence)
