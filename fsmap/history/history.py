"""What was published before: the sitemaps in the output folder or git, at `--previous`, and in the saved copy."""

from collections.abc import Iterator, Set
from contextlib import contextmanager, suppress
from functools import cached_property
from itertools import chain, islice

from fsmap import messages
from fsmap.errors import FsmapError
from fsmap.history.committed import committed_sitemaps, is_tracked, staged_sitemap
from fsmap.history.foreign import ForeignSitemap, foreign_sitemaps_in
from fsmap.history.named import NamedSitemap
from fsmap.history.own import NewerFormatError, OldFile, OwnSitemap, own_file
from fsmap.history.state import SavedCopy, saved_copies
from fsmap.messages import Notice
from fsmap.pages.addresses import Addresses
from fsmap.pages.facts import LATEST_FORMAT
from fsmap.scan.tree import Tree
from fsmap.settings import Settings
from fsmap.sitemap.folder import NOT_OURS, OutFolder
from fsmap.sitemap.format import Memo, Part, digest_of, marker_in, memo_in, urls_in
from fsmap.sitemap.partition import news_name
from fsmap.sitemap.source import BadGzipError, TooLargeError, read, read_if_there

_SAMPLED_PARTS = 5
_SAMPLED_URLS = 100  # of each part


class History:
    """Making one finds those sitemaps.

    `sitemap` is the first of ours that was found, and changes are counted against it. `others` are those of ours that
    differ from it, as after a rollback or a deploy from another machine. They can only make a date later. `committed`
    is for the hook, and wins wherever it has the same content. All that holds only among sitemaps that know of the
    latest `--restore-dates`.
    """

    def __init__(
        self,
        settings: Settings,
        out: OutFolder,
        tree: Tree,
        previous: NamedSitemap | None,
        fallback: NamedSitemap | None,
        reads_commits: bool,
    ) -> None:
        """`fallback` is asked only if nothing else is found."""
        self._settings, self._out, self._tree = settings, out, tree
        self._file = out.path / settings.entry_name
        self._faults: list[str] = []  # of what could have been the first sitemap of ours
        self._faults_of_previous: list[str] = []
        self.saved_copies = saved_copies(settings)
        self.saved = self.saved_copies[0]
        self.entry_point_on_disk: bytes | None = None
        self.in_folder: OwnSitemap | None = None
        self.at_previous: OwnSitemap | ForeignSitemap | None = None
        self.own: list[OwnSitemap] = []  # in the order found
        self.foreign: ForeignSitemap | None = None  # only where there is none of ours
        self.second_foreign: ForeignSitemap | None = None  # the generator's, for pages that `--previous` lacks
        self.hints: list[Notice] = []
        self.why_no_previous = ""  # where the live site was asked unbidden, and has no sitemap
        self._search(previous, fallback)

        self.committed = committed_sitemaps(out.path, settings, self.entry_point_on_disk) if reads_commits else None
        self.sitemap = self.own[0] if self.own else None
        self.others = [each for each in self.own[1:] if digest_of(each.data) != digest_of(self.own[0].data)]
        self.parts: dict[str, Part] = self.sitemap.parts if self.sitemap else {}
        self._listing_parts = self.sitemap.listing_parts if self.sitemap else {}
        in_git = self.committed.entry_points if self.committed else []
        self.restored = max((each.marker.restored for each in (*self.own, *in_git)), default="")
        if self.sitemap:
            self.hints += [messages.PREVIOUS_SKIPPED(fault=fault) for fault in self._faults_of_previous]
        else:
            self._faults += self._faults_of_previous
        self.warnings = [messages.PREVIOUS_UNREAD(what="a previous sitemap", fault=fault) for fault in self._faults]
        if self._faults and not self.sitemap:
            self._do_without(FsmapError(" ".join(self._faults)))

    @property
    def has_own(self) -> bool:
        return bool(self.sitemap or self._out.own_parts)

    @property
    def is_published(self) -> bool:
        """Whether crawlers have surely seen a sitemap. One in the output folder may be the generator's, just made."""
        return self.has_own or bool(self.at_previous)

    @property
    def foreign_baseline(self) -> ForeignSitemap | None:
        """`foreign`, to count changes against, unless `--previous` has shown that nothing is published."""
        return self.foreign if self.at_previous or not self._settings.previous_location else None

    @property
    def replaces_foreign(self) -> bool:
        """Whether another tool's file has the name of our entry point."""
        return self.entry_point_on_disk is not None and not marker_in(self.entry_point_on_disk)

    @property
    def has_fingerprints(self) -> bool:
        return any(marker.has_fingerprints for data in self._openings if (marker := marker_in(data)))

    @property
    def older_format(self) -> int | None:
        """The format of the fingerprints in the output folder, if an earlier release of fsmap made them."""
        marker = self.in_folder.marker if self.in_folder else None
        if marker and marker.has_fingerprints and 0 < marker.version < LATEST_FORMAT:
            return marker.version
        return None

    @property
    def is_intact(self) -> bool:
        """Whether the folder holds just the parts that the index describes."""
        return self._out.own_parts == {name: part.digest for name, part in self.parts.items()}

    @property
    def latest(self) -> str:
        """The latest date that any index has given a part."""
        at_previous = self.at_previous
        published = self.committed.entry_points if self.committed else self.own
        return max((each.latest for each in published), default=at_previous.latest if at_previous else "")

    @property
    def urls(self) -> int:
        return sum(part.urls for part in self._listing_parts.values())

    @cached_property
    def memo(self) -> Memo:
        return memo_in(self.sitemap.data) if self.sitemap else {}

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

    def is_foreign_news(self, name: str) -> bool:
        """Whether another tool's file has this name, which is that of our news part."""
        if name != news_name(self._settings.name) or self._out.digest(name) != NOT_OURS:
            return False
        with suppress(FsmapError):
            return not marker_in(read(self._out.path / name))
        return False

    def lists_any_under(self, url: str) -> bool:
        with suppress(FsmapError):
            return any(each.startswith(url) for name in self.parts for each in urls_in(self.read_part(name)))
        return False

    def is_on_disk(self, entry_point: bytes) -> bool:
        return digest_of(self.entry_point_on_disk or b"") == digest_of(entry_point)

    def intact_part(self, name: str) -> bytes | None:
        """Its bytes, if no crawler can have been served any others under the index's date."""
        part = self.parts.get(name)
        if not (part and self._out.digest(name) in (None, part.digest)):
            return None
        with suppress(FsmapError):
            if digest_of(data := self.read_part(name)) == part.digest:
                return data
        return None

    def is_as_written(self, skip_parts: Set[str]) -> bool:
        """Whether every file is just as one update left it, so that each URL is on one line of one part."""
        if not (self.sitemap and self.sitemap.marker.base == self._settings.base_url and self.sitemap.is_as_written):
            return False
        if not all(self._is_in_index(name, digest) for name, digest in self._out.own_parts.items()):
            return False
        return all(self._out.digest(name) or self.intact_part(name) for name in self.parts.keys() - skip_parts)

    def read_part(self, name: str) -> bytes:
        """A part of `sitemap`. If it is lost, the part of that name in another sitemap of ours stands in."""
        faults = []
        for sitemap in self.own:
            try:
                if name in sitemap.parts:
                    return self._read(sitemap, sitemap.parts[name])
            except FsmapError as error:
                faults.append(error)
        raise faults[0]

    def files(self, skip_parts: Set[str] = frozenset()) -> Iterator[OldFile]:
        """The files of `sitemap` but for these parts, and any that a crash left beside them."""
        for name in sorted(self._listing_parts.keys() - skip_parts):
            try:
                yield own_file(self.read_part(name))
            except FsmapError as error:
                if not (self.sitemap and self.sitemap.is_merging):  # where one side may have deleted it
                    self._do_without(error)
        for name, digest in self._out.own_parts.items():
            if name == news_name(self._settings.name):
                continue
            if name not in self.parts or not (self.in_folder or self._is_in_index(name, digest)):
                with suppress(FsmapError):  # with no index, the parts are all that tells what was published
                    yield own_file(read(self._out.path / name), is_in_index=not self.sitemap)

    def files_of(self, sitemap: OwnSitemap | ForeignSitemap) -> Iterator[OldFile]:
        """The files of `foreign`, or those of one of the `others` that `sitemap` does not have too."""
        if isinstance(sitemap, ForeignSitemap):
            if sitemap.damage:
                self._hint_at(sitemap.damage)
            yield from sitemap.files(self._do_without if sitemap is self.at_previous else self._hint_at)
            return
        for part in sitemap.listing_parts.values():
            try:
                if not self._is_in_index(part.name, part.digest):
                    yield own_file(self._read(sitemap, part))
            except FsmapError as error:
                self._hint_at(error)

    def _search(self, previous: NamedSitemap | None, fallback: NamedSitemap | None) -> None:
        with self._noting_faults():
            self._read_folder()
        if not self.own:
            with self._noting_faults():
                self.own += filter(None, [staged_sitemap(self._file)])
            if self.own:
                return
        saved = {data: copy for copy in self.saved_copies if (data := self._differing_saved_copy(copy)) is not None}
        if self.in_folder and (previous or saved) and is_tracked(self._file):
            return
        if previous:
            self._read_previous(previous)
        for data, copy in saved.items():
            self._read_saved_copy(copy, data)
        if fallback and not (self.own or self.at_previous):
            self._read_previous(fallback)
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
        with self._noting_faults(self._faults_of_previous):
            self.at_previous = sitemap = previous.sitemap
            if isinstance(sitemap, OwnSitemap):
                self.own.append(sitemap)
            elif not sitemap and self._settings.previous:
                self.hints.append(messages.PREVIOUS_MISSING(location=previous.location))
            self.why_no_previous = previous.why_none

    def _differing_saved_copy(self, copy: SavedCopy) -> bytes | None:
        with self._noting_faults():
            data = copy.entry_point()
            return None if self.in_folder and data == self.in_folder.data else data
        return None

    def _read_saved_copy(self, copy: SavedCopy, data: bytes) -> None:
        with self._noting_faults():
            sitemap = copy.sitemap(data)
            if sitemap.marker.base == self._settings.base_url or self._has_most_pages_of(sitemap):
                self.own.append(sitemap)
            else:
                self.hints.append(messages.SAVED_COPY_OTHER_SITE(base=sitemap.marker.base))

    def _has_most_pages_of(self, sitemap: OwnSitemap) -> bool:
        """Whether the site has a file for half of a sample of the sitemap's paths."""
        addresses = Addresses.of(self._settings)
        parts = (urls_in(sitemap.read_part(name)) for name in islice(sitemap.parts, _SAMPLED_PARTS))
        urls = chain.from_iterable(each[:: len(each) // _SAMPLED_URLS + 1] for each in parts)
        moved = (addresses.base + url.removeprefix(sitemap.marker.base) for url in urls)
        sample = [url for url in moved if addresses.address_in(url) is not None]
        return 2 * sum(bool(addresses.file_at(url, self._tree.is_file)) for url in sample) >= len(sample)

    @contextmanager
    def _noting_faults(self, faults: list[str] | None = None) -> Iterator[None]:
        """A sitemap that cannot be read matters little where the output folder has a good one."""
        try:
            yield
        except NewerFormatError:
            raise
        except FsmapError as error:
            fault = f"{str(error).rstrip('.')}."
            if self.in_folder:
                self.hints.append(messages.PREVIOUS_SKIPPED(fault=fault))
            else:
                (self._faults if faults is None else faults).append(fault)

    def _is_in_index(self, name: str, digest: str) -> bool:
        return name in self.parts and self.parts[name].digest == digest

    def _read(self, sitemap: OwnSitemap, part: Part) -> bytes:
        """The part's bytes, from the nearest file that has its digest."""
        if self._out.digest(part.name) == part.digest:
            return read(self._out.path / part.name)
        if sitemap.is_index and sitemap is not self.in_folder and (saved := self._saved_part(part)):
            return saved
        try:
            return sitemap.read_part(part.name)  # even if a crash or a merge has changed it, since it is then newer
        except FsmapError:
            if saved := self._saved_part(part):
                return saved
            raise

    def _saved_part(self, part: Part) -> bytes | None:
        for copy in self.saved_copies:
            with suppress(FsmapError):
                if digest_of(data := copy.read_part(part)) == part.digest:
                    return data
        return None

    @cached_property
    def _openings(self) -> list[bytes]:
        """The entry point of `sitemap`, or if there is none, whatever is left of one that was damaged."""
        if self.sitemap:
            return [self.sitemap.data]
        remains = [self.entry_point_on_disk, *(read_if_there(self._out.path / n) for n in [*self._out.own_parts][:1])]
        for copy in self.saved_copies if self._faults else ():
            with suppress(FsmapError):
                remains.append(copy.entry_point())
        return list(filter(None, remains))

    def _hint_at(self, error: FsmapError) -> None:
        if (hint := messages.PREVIOUS_DAMAGED(fault=str(error).rstrip("."))) not in self.hints:
            self.hints.append(hint)

    def _do_without(self, error: FsmapError) -> None:
        """Go on with a warning, unless the pages' dates depend on what cannot be read."""
        fault, settings = str(error).rstrip("."), self._settings
        # With --lastmod unset, only the sitemap that cannot be read could tell whether they do.
        is_unknown = bool(settings.previous_location) and not (self.sitemap or self.at_previous)
        if "content" in settings.lastmod if settings.lastmod else (self.has_fingerprints or is_unknown):
            fix = "Restore it, or name a good copy with --previous. To give up the dates, run `fsmap build` once with "
            fix += "--lastmod mtime."
            if is_unknown:
                way = (
                    "leave out --previous"
                    if settings.previous
                    else "add --no-previous-in-ci, or set FSMAP_PREVIOUS_IN_CI=false,"
                )
                fix = (
                    f"Try again, or name a good copy with --previous. To deploy anyway, or if no sitemap is published "
                    f"yet, {way} this once. To get the dates back afterwards, build once with --restore-dates and the "
                    "sitemap of the last good deploy: its file, folder or URL."
                )
            raise FsmapError(f"{fault}. Going on without it would re-date the site. {fix}")
        warning = messages.PREVIOUS_UNREAD(what="a part of the previous sitemap", fault=f"{fault}.")
        if (self.sitemap or self.at_previous) and warning not in self.warnings:
            self.warnings.append(warning)
