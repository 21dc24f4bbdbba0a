"""Holds the earlier sitemaps that a search found, reads their parts, and decides what to do if one is unreadable."""

from collections.abc import Iterator, Set
from contextlib import suppress
from functools import cached_property

from fsmap import messages
from fsmap.errors import FsmapError
from fsmap.history.committed import CommittedSitemaps, committed_sitemaps
from fsmap.history.foreign import ForeignSitemap
from fsmap.history.named import NamedSitemap
from fsmap.history.own import OldFile, OwnSitemap, own_file
from fsmap.history.search import SitemapSearch
from fsmap.pages.facts import LATEST_FORMAT
from fsmap.scan.tree import Tree
from fsmap.settings import Settings
from fsmap.sitemap.folder import NOT_OURS, OutFolder
from fsmap.sitemap.format import Memo, Part, digest_of, marker_in, memo_in, urls_in
from fsmap.sitemap.partition import news_name
from fsmap.sitemap.source import read, read_if_there

_ADVICE_ON_DAMAGE = (
    "Restore it, or name a good copy with --previous. "
    "To give up the dates, run `fsmap build` once with --lastmod mtime."
)


class History:
    """The sitemaps that were published before this update. The constructor searches for them.

    `sitemap` is the main sitemap: the first of fsmap's own that was found. Changes are counted against it.

    `others` are fsmap's sitemaps that differ from the main one, as after a rollback or a deploy from another machine.
    Their entries can only make a page's date later.

    `committed` has the sitemaps committed in git, for the hook. An entry there decides a page's date if its fingerprint
    matches the page's present content.

    A sitemap from before the latest `--restore-dates` never overrides a newer one, since its dates were replaced.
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
        """`fallback` is read only if no other sitemap is found."""
        self._settings = settings
        self._out = out
        search = SitemapSearch(settings, out, tree)
        search.run(previous, fallback)
        self._search = search

        self.saved_copies = search.saved_copies  # one for each state folder
        self.saved = search.saved_copies[0]
        self.entry_point_on_disk = search.entry_point_on_disk  # whichever tool wrote it
        self.in_folder = search.in_folder  # fsmap's sitemap in the output folder
        self.at_previous = search.at_previous  # the sitemap at `--previous`, or on the live site
        self.why_no_previous = search.why_no_previous  # set if fsmap chose to ask the live site, and got no sitemap
        self.own = search.own  # all of fsmap's sitemaps, in the order in which they were found
        self.foreign = search.foreign  # another tool's sitemap, but only if fsmap has none
        self.second_foreign = search.second_foreign  # the generator's, for the pages that `--previous` lacks
        self.hints = search.hints

        self.committed: CommittedSitemaps | None = None
        if reads_commits:
            self.committed = committed_sitemaps(out.path, settings, self.entry_point_on_disk)
        self.sitemap = self.own[0] if self.own else None
        self.others = [other for other in self.own[1:] if digest_of(other.data) != digest_of(self.own[0].data)]
        self.parts: dict[str, Part] = self.sitemap.parts if self.sitemap else {}
        self._listing_parts = self.sitemap.listing_parts if self.sitemap else {}
        in_git = self.committed.entry_points if self.committed else []
        restore_times = [sitemap.marker.restored for sitemap in (*self.own, *in_git)]
        self.restored = max(restore_times, default="")  # the time of the latest `--restore-dates`

        self.warnings = [messages.PREVIOUS_UNREAD(what="a previous sitemap", fault=error) for error in search.errors]
        if search.errors and not self.sitemap:
            self._warn_or_stop(FsmapError(" ".join(search.errors)))

    @property
    def has_own(self) -> bool:
        """Return whether there is a sitemap by fsmap, or at least a part of one."""
        return bool(self.sitemap or self._out.own_parts)

    @property
    def is_published(self) -> bool:
        """Return whether crawlers have surely seen a sitemap.

        Another tool's sitemap in the output folder does not count, since the generator may only just have made it.
        """
        return self.has_own or bool(self.at_previous)

    @property
    def local_foreign(self) -> ForeignSitemap | None:
        """Return another tool's sitemap from the output folder or the root, whether or not fsmap has one too."""
        return self._search.local_foreign

    @property
    def foreign_baseline(self) -> ForeignSitemap | None:
        """Return another tool's sitemap to count changes against, or None if there is none.

        It is also None if no sitemap was found at `--previous`, which shows that the local one is not published.
        """
        is_nothing_published = self._settings.previous_location and not self.at_previous
        return None if is_nothing_published else self.foreign

    @property
    def replaces_foreign(self) -> bool:
        """Return whether another tool's file has the name of fsmap's entry point."""
        return self.entry_point_on_disk is not None and not marker_in(self.entry_point_on_disk)

    @property
    def has_fingerprints(self) -> bool:
        """Return whether the main sitemap has fingerprints, or had them before it was damaged."""
        markers = map(marker_in, self._entry_point_or_remains)
        return any(marker.has_fingerprints for marker in markers if marker)

    @property
    def older_format(self) -> int | None:
        """Return the fingerprint format version of the output folder's sitemap if it is outdated, or else None."""
        if not self.in_folder:
            return None
        marker = self.in_folder.marker
        if marker.has_fingerprints and 0 < marker.version < LATEST_FORMAT:
            return marker.version
        return None

    @property
    def is_intact(self) -> bool:
        """Return whether the output folder holds exactly the parts that the index describes."""
        return self._out.own_parts == {name: part.digest for name, part in self.parts.items()}

    @property
    def latest_part_date(self) -> str:
        """Return the latest date that any index has given a part."""
        published = self.committed.entry_points if self.committed else self.own
        if published:
            return max(sitemap.latest_part_date for sitemap in published)
        return self.at_previous.latest_part_date if self.at_previous else ""

    @property
    def url_count(self) -> int:
        """Return how many URLs the main sitemap has."""
        return sum(part.urls for part in self._listing_parts.values())

    @cached_property
    def memo(self) -> Memo:
        """Return the main sitemap's memo: the values that the last update stored in a comment, for later updates."""
        return memo_in(self.sitemap.data) if self.sitemap else {}

    def is_foreign_news(self, name: str) -> bool:
        """Return whether this is the name of fsmap's news part, and another tool's file has that name."""
        if name != news_name(self._settings.name) or self._out.digest(name) != NOT_OURS:
            return False
        try:
            return not marker_in(read(self._out.path / name))
        except FsmapError:
            return False

    def lists_any_under(self, folder_url: str) -> bool:
        """Return whether the main sitemap lists a URL that starts with `folder_url`."""
        with suppress(FsmapError):
            for name in self.parts:
                if any(url.startswith(folder_url) for url in urls_in(self.read_part(name))):
                    return True
        return False

    def is_on_disk(self, entry_point: bytes) -> bool:
        """Return whether the output folder already has this entry point."""
        return digest_of(self.entry_point_on_disk or b"") == digest_of(entry_point)

    def intact_part(self, name: str) -> bytes | None:
        """Return a part's bytes, or None if it is unreadable or does not match its digest in the index.

        After a mismatch, crawlers may have fetched contents other than those that the index describes.
        """
        part = self.parts.get(name)
        if not part or self._out.digest(name) not in (None, part.digest):
            return None
        try:
            data = self.read_part(name)
        except FsmapError:
            return None
        return data if digest_of(data) == part.digest else None

    def is_as_written(self, skip_parts: Set[str]) -> bool:
        """Return whether the main sitemap is untouched by any crash, merge or reformatting, and has this base URL.

        If so, each URL is on exactly one line of one part. The parts in `skip_parts` are not read.
        """
        sitemap = self.sitemap
        if not sitemap or sitemap.marker.base != self._settings.base_url or not sitemap.is_as_written:
            return False
        if not all(self._is_in_index(name, digest) for name, digest in self._out.own_parts.items()):
            return False
        return all(self._out.digest(name) or self.intact_part(name) for name in self.parts.keys() - skip_parts)

    def read_part(self, name: str) -> bytes:
        """Return the bytes of the main sitemap's part with this name.

        If it cannot be read, try fsmap's other sitemaps for a part of the same name. Raise FsmapError if all fail.
        """
        errors = []
        for sitemap in self.own:
            if name in sitemap.parts:
                try:
                    return self._read_part_of(sitemap, sitemap.parts[name])
                except FsmapError as error:
                    errors.append(error)
        raise errors[0]

    def files(self, skip_parts: Set[str] = frozenset()) -> Iterator[OldFile]:
        """Yield the parts of the main sitemap except `skip_parts`, and then any that a crash left beside them."""
        for name in sorted(self._listing_parts.keys() - skip_parts):
            try:
                yield own_file(self.read_part(name))
            except FsmapError as error:
                # During a merge a missing part is no error, since one side may have deleted it.
                if not (self.sitemap and self.sitemap.is_merging):
                    self._warn_or_stop(error)
        for name, digest in self._out.own_parts.items():
            if name == news_name(self._settings.name):
                continue
            is_already_covered = name in self.parts and (self.in_folder or self._is_in_index(name, digest))
            if not is_already_covered:
                with suppress(FsmapError):
                    # If there is no index, the parts are the only record of what was published, so they count fully.
                    yield own_file(read(self._out.path / name), is_in_index=not self.sitemap)

    def files_of(self, sitemap: OwnSitemap | ForeignSitemap) -> Iterator[OldFile]:
        """Yield the files to read from an earlier sitemap that is not the main one.

        If another tool wrote it, yield every file. If fsmap wrote it, yield only the parts that differ from the main
        sitemap's.
        """
        if isinstance(sitemap, ForeignSitemap):
            if sitemap.damage:
                self._add_damage_hint(sitemap.damage)
            on_error = self._warn_or_stop if sitemap is self.at_previous else self._add_damage_hint
            yield from sitemap.files(on_error)
            return
        for part in sitemap.listing_parts.values():
            try:
                if not self._is_in_index(part.name, part.digest):
                    yield own_file(self._read_part_of(sitemap, part))
            except FsmapError as error:
                self._add_damage_hint(error)

    def _is_in_index(self, name: str, digest: str) -> bool:
        """Return whether the main sitemap has a part with this name and this digest."""
        return name in self.parts and self.parts[name].digest == digest

    def _read_part_of(self, sitemap: OwnSitemap, part: Part) -> bytes:
        """Return a part's bytes, preferring a local file with the right digest to a download."""
        if self._out.digest(part.name) == part.digest:
            return read(self._out.path / part.name)
        if sitemap.is_index and sitemap is not self.in_folder:
            saved = self._read_saved_part(part)
            if saved:
                return saved
        try:
            # This is used even if a crash or a merge has changed it, since it is then newer than any copy.
            return sitemap.read_part(part.name)
        except FsmapError:
            saved = self._read_saved_part(part)
            if saved:
                return saved
            raise

    def _read_saved_part(self, part: Part) -> bytes | None:
        """Return a part from the first state folder that has an undamaged copy of it."""
        for copy in self.saved_copies:
            with suppress(FsmapError):
                data = copy.read_part(part)
                if digest_of(data) == part.digest:
                    return data
        return None

    @cached_property
    def _entry_point_or_remains(self) -> list[bytes]:
        """Return the main sitemap's entry point, or if there is none, whatever files are left of a damaged one."""
        if self.sitemap:
            return [self.sitemap.data]
        remains = [self.entry_point_on_disk]
        if self._out.own_parts:
            first_part = next(iter(self._out.own_parts))
            remains.append(read_if_there(self._out.path / first_part))
        if self._search.errors:
            for copy in self.saved_copies:
                with suppress(FsmapError):
                    remains.append(copy.entry_point())
        return [data for data in remains if data]

    def _add_damage_hint(self, error: FsmapError) -> None:
        hint = messages.PREVIOUS_DAMAGED(fault=str(error).rstrip("."))
        if hint not in self.hints:
            self.hints.append(hint)

    def _warn_or_stop(self, error: FsmapError) -> None:
        """Add a warning about a file that cannot be read, or raise if the pages' dates depend on that file."""
        settings = self._settings
        problem = str(error).rstrip(".")
        has_any_sitemap = bool(self.sitemap or self.at_previous)
        is_previous_unreadable = bool(settings.previous_location) and not has_any_sitemap
        if settings.lastmod:
            dates_depend_on_it = "content" in settings.lastmod
        else:
            # If `--previous` cannot be read, nothing shows whether it has `content` dates, so assume that it does.
            dates_depend_on_it = self.has_fingerprints or is_previous_unreadable
        if dates_depend_on_it:
            advice = _advice_on_previous(settings) if is_previous_unreadable else _ADVICE_ON_DAMAGE
            raise FsmapError(f"{problem}. Going on without it would re-date the site. {advice}")
        warning = messages.PREVIOUS_UNREAD(what="a part of the previous sitemap", fault=f"{problem}.")
        if has_any_sitemap and warning not in self.warnings:
            self.warnings.append(warning)


def _advice_on_previous(settings: Settings) -> str:
    """Return what to do when the sitemap at `--previous`, or on the live site, cannot be read."""
    if settings.previous:
        how_to_skip = "leave out --previous"
    else:
        how_to_skip = "add --no-previous-in-ci, or set FSMAP_PREVIOUS_IN_CI=false,"
    return (
        "Try again, or name a good copy with --previous. To deploy anyway, or if no sitemap is published yet, "
        f"{how_to_skip} this once. To get the dates back afterwards, build once with --restore-dates and the "
        "sitemap of the last good deploy: its file, folder or URL."
    )
