"""Defines the base classes of sitemap extensions, which read data from pages and turn it into XML tags."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, ClassVar, Generic, NamedTuple, TypeVar

from fsmap.pages.facts import Facts
from fsmap.scan.batches import StoredBatch
from fsmap.scan.store import Store
from fsmap.scan.tally import Tally
from fsmap.settings import Settings
from fsmap.sitemap.tags import Tag
from fsmap.standards.urls import MAX_URL_LENGTH

if TYPE_CHECKING:
    from fsmap.pages.parsed import ParsedPage

_Data = TypeVar("_Data")
# A tagger takes a batch, and returns the XML tags of each of its pages, by file name.
Tagger = Callable[[StoredBatch], dict[bytes, str]]


class ListedPage(NamedTuple):
    """A page that is listed in the sitemap."""

    path: bytes  # An extra URL has no file, so this holds its URL.
    url: str
    facts: Facts
    target: bytes = b""  # for a page behind a symlink, its real path: in the site if it has one, or else on disk

    @property
    def is_extra_url(self) -> bool:
        return self.path == self.url.encode()

    def url_for(self, reference: str) -> str:
        """Return the absolute URL of a link in the page, or "" if it is missing or a sitemap cannot hold it."""
        url = self.facts.resolve(reference, self.url) if reference else None
        return url if url and len(url) <= MAX_URL_LENGTH else ""

    def data_of(self, extension: "Extension") -> Any:
        """Return what the extension's `read` found in this page, or None if it found nothing."""
        return (self.facts.for_extensions or {}).get(extension.prefix)


@dataclass(frozen=True)
class Extension(ABC):
    """The base class of extensions. Each adds tags to the sitemap's entries, in an XML namespace of its own."""

    settings: Settings
    prefix: ClassVar[str]
    namespace: ClassVar[str]
    reads_pages: ClassVar[bool] = True

    @property
    @abstractmethod
    def is_on(self) -> bool: ...

    def read(self, page: "ParsedPage") -> object:
        """Return the data that this extension needs from a page. It is cached, so it must use built-in types."""
        return None


class PageExtension(Extension, Generic[_Data]):
    """An extension whose tags for a page depend on that page alone."""

    @abstractmethod
    def tags(self, data: _Data, page: ListedPage, tally: Tally) -> Iterable[Tag]:
        """Return the tags for a listed page. This is called only if `read` returned some data for it."""


class NotingExtension(Extension):
    """An extension that needs data from the whole site.

    During the scan it only makes a note for each page, which is whatever data it will need later. The notes are cached
    with the page's batch.
    """

    @abstractmethod
    def note(self, page: ListedPage, tally: Tally) -> object:
        """Return what to store about a listed page, in built-in types, or None to store nothing."""

    @abstractmethod
    def on_change(self, keys: list[bytes], store: Store) -> None:
        """React to batches that the scan has just stored or dropped. `keys` are their keys in the store."""


class SiteExtension(NotingExtension):
    """An extension whose tags for a page depend on other pages.

    It must call `Store.mark_changed` for each batch whose tags may have changed, so that the batch's part is rewritten.
    """

    @abstractmethod
    def after_scan(self, store: Store, tally: Tally) -> None:
        """Do the work that needs every page's note, and report any problems."""

    @abstractmethod
    def tagger(self, store: Store) -> Tagger:
        """Return a function that takes a batch, and maps its pages' file names to their XML tags."""
