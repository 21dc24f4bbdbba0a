"""What a page says about itself. It depends on the page's bytes and path alone, so it can be cached."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, NamedTuple, Protocol

from fsmap.textfile import MEGABYTE
from fsmap.urls import resolve

if TYPE_CHECKING:
    from fsmap.pages.parsed import ParsedPage

INSPECTED_BYTES = 2 * MEGABYTE  # as far as Google reads


class Facts(NamedTuple):
    noindex_line: int = 0
    redirect: str = ""  # references are kept as the page wrote them
    redirect_line: int = 0
    canonical: str = ""
    canonical_line: int = 0
    base: str = ""
    dates: tuple[str, ...] = ()  # the best first
    fingerprint: str = ""
    for_extensions: Mapping[str, object] | None = None  # what each found, by its prefix

    def resolve(self, reference: str, page_url: str) -> str | None:
        """The URL that a reference in this page leads to, given any `<base>`."""
        return resolve(reference, (self.base and resolve(self.base, page_url)) or page_url)


NO_FACTS = Facts()


class PageReader(Protocol):
    """An extension, as the parser sees it."""

    @property
    def prefix(self) -> str: ...
    def read(self, page: "ParsedPage") -> object: ...


class Selectors(NamedTuple):
    """The user's CSS selectors for a page's content."""

    content: str | None = None
    ignored: str | None = None


class Wanted(NamedTuple):
    """Which facts this run has a use for."""

    directives: bool = True
    dates: bool = False
    fingerprint: bool = False
    selectors: Selectors = Selectors()
    extensions: tuple[PageReader, ...] = ()

    @property
    def needs_body(self) -> bool:
        return self.dates or self.fingerprint or bool(self.extensions)

    @property
    def opens_pages(self) -> bool:
        return self.directives or self.needs_body

    @property
    def label(self) -> str:
        """The same for two runs only if the facts of one can serve the other."""
        return ascii(self._replace(extensions=())) + " ".join(extension.prefix for extension in self.extensions)
