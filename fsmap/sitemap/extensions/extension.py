"""What an extension is: a namespace, and the tags that it adds to entries."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import TYPE_CHECKING, ClassVar, Generic, NamedTuple, TypeVar

from fsmap.pages.facts import Facts
from fsmap.settings import Settings
from fsmap.sitemap.tags import Tag
from fsmap.tally import Tally

if TYPE_CHECKING:
    from fsmap.pages.parsed import ParsedPage

_Found = TypeVar("_Found")
UrlsIn = Callable[[bytes], dict[bytes, str]]  # from a folder to the URLs of its listed pages, by name


class ListedPage(NamedTuple):
    path: bytes
    url: str
    facts: Facts


@dataclass(frozen=True)
class Extension(ABC):
    settings: Settings
    prefix: ClassVar[str]
    namespace: ClassVar[str]

    @property
    @abstractmethod
    def is_on(self) -> bool: ...


class PageExtension(Extension, Generic[_Found]):
    """One whose tags follow from the page alone."""

    @abstractmethod
    def read(self, page: "ParsedPage") -> _Found:
        """What it wants from the page, in built-in types, since that is cached. Something empty gives no tags."""

    @abstractmethod
    def tags(self, found: _Found, page: ListedPage, tally: Tally) -> Iterable[Tag]: ...


class SiteExtension(Extension):
    """One whose tags depend on other pages, and so are added once the scan is over."""

    @abstractmethod
    def folders_affected_by(self, folder: bytes) -> Iterable[bytes]:
        """Those whose entries may change when a page in `folder` does."""

    @abstractmethod
    def tags(self, folder: bytes, urls: dict[bytes, str], urls_in: UrlsIn) -> dict[bytes, list[Tag]]:
        """By name, for some listed pages of one folder."""
