"""What a page says about itself. It depends on the page's bytes and path alone, so it can be cached."""

from collections.abc import Mapping
from functools import cache
from typing import Any, NamedTuple, Protocol

from xxhash import xxh3_64_hexdigest

from fsmap.standards.urls import resolve
from fsmap.system.textfile import MEGABYTE

INSPECTED_BYTES = 2 * MEGABYTE  # as far as Google reads
LATEST_FORMAT = 4  # of the sitemap's files, which differ only in their fingerprints
UNLINKED_DIGITS = 8  # at the start of a content hash, which leave out the page's links and title


class Facts(NamedTuple):
    noindex_line: int = 0
    redirect: str = ""  # references are kept as the page wrote them
    redirect_line: int = 0
    canonical: str = ""
    canonical_line: int = 0
    other_canonicals: tuple[str, ...] = ()
    base: str = ""
    unavailable_after: str = ""  # the rest of the tag, from its date on
    unavailable_line: int = 0
    is_empty: bool = False
    is_fragment: bool = False
    is_template: bool = False  # whose tags were never filled in
    is_welcome_page: bool = False  # that a web server is installed with
    redirects_at_once: bool = False  # by a meta refresh with no delay
    draft_line: int = 0
    modified: tuple[str, ...] = ()  # the dates that it states, as written, the best first
    published: tuple[str, ...] = ()
    fingerprint: str = ""
    for_extensions: Mapping[str, object] | None = None  # what each found, by its prefix
    # These two depend on more than the page, so they are filled in after the cache.
    has_expired: bool = False  # whether it is past its `unavailable_after`
    original: str = ""  # the URL of another page that its canonical link names

    def resolve(self, reference: str, page_url: str) -> str | None:
        """The URL that a reference in this page leads to, given any `<base>`."""
        return resolve(reference, (self.base and resolve(self.base, page_url)) or page_url)


NO_FACTS = Facts()


class Fingerprint(NamedTuple):
    """The fields of a fingerprint, which is stored as one string with colons between them."""

    method: str = ""  # stands for the rule and the selectors. Fingerprints can be compared only where it is the same
    content: str = ""
    markup: str = ""  # empty for a file that is hashed whole, and in format 1
    prose: str = ""  # empty too where the writing cannot be told from the theme
    links: str = ""  # sums, with dots between: over the links and the title's words; the addresses; numbers in links
    byline: str = ""  # the date under the title as digits, a hash of the words around it, and a sum over those words

    @classmethod
    def parse(cls, text: str) -> "Fingerprint":
        return cls(*text.split(":")[: len(cls._fields)])

    def __str__(self) -> str:
        return ":".join(self).rstrip(":")

    @property
    def moment(self) -> str:
        """The byline's date as digits, like `20240108`, and then any time of day."""
        return self.byline.partition(".")[0]

    @property
    def day(self) -> str:
        return self.moment[: len("20240108")]

    def reads_as(self, other: "Fingerprint") -> bool:
        """Whether a reader gets the same from both pages. Their methods must be the same."""
        return (self.content, self.byline) == (other.content, other.byline)


def is_of_parsed_page(fingerprint: str) -> bool:
    """Return whether this is the fingerprint of a parsed HTML page, and not of a file that is hashed whole."""
    return fingerprint.count(":") > 1


class PageReader(Protocol):
    """An extension, as the parser sees it."""

    @property
    def prefix(self) -> str: ...
    def read(self, page: Any) -> object:
        """Return what the extension wants to know of a `ParsedPage`."""


class Selectors(NamedTuple):
    """The user's CSS selectors for a page's content."""

    content: str | None = None
    ignored: str | None = None

    def method(self, format_version: int) -> str:
        """The first field of a fingerprint that is made with these selectors."""
        return _methods(self)[format_version - 1]

    def version_of(self, fingerprint: str) -> int | None:
        """The format in which it was made, if that was with these selectors."""
        method, methods = fingerprint.partition(":")[0], _methods(self)
        return methods.index(method) + 1 if method in methods else None


@cache
def _methods(selectors: Selectors) -> list[str]:
    each = ((version + 1, selectors.content or "", selectors.ignored or "") for version in range(LATEST_FORMAT))
    return [xxh3_64_hexdigest(ascii(fields).encode())[:4] for fields in each]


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
