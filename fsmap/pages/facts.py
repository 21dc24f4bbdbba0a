"""Defines the facts that are read from a page. They depend only on its bytes and its path, so they can be cached."""

from collections.abc import Mapping
from functools import cache
from typing import Any, NamedTuple, Protocol

from xxhash import xxh3_64_hexdigest

from fsmap.standards.urls import resolve
from fsmap.system.textfile import MEGABYTE

INSPECTED_BYTES = 2 * MEGABYTE  # Google reads no further than this.
LARGEST_STUB = 8192  # A page with more bytes is assumed to do more than redirect.
LATEST_FORMAT = 4  # The formats of the sitemap's files differ only in their fingerprints.
UNLINKED_DIGITS = 8  # This many digits at the start of a content hash leave out the page's links and title.


class Facts(NamedTuple):
    """What a page says about itself.

    URLs and dates are stored as the page wrote them. Each `_line` field is the line number of a tag, or 0 if the page
    has no such tag.
    """

    noindex_line: int = 0
    redirect: str = ""
    redirect_line: int = 0
    canonical: str = ""
    canonical_line: int = 0
    other_canonicals: tuple[str, ...] = ()
    base: str = ""
    unavailable_after: str = ""  # This is the rest of the tag's content, from the date on.
    unavailable_line: int = 0
    is_empty: bool = False
    is_fragment: bool = False  # It has no html, title or body tag.
    is_template: bool = False  # Its template tags were never filled in.
    is_welcome_page: bool = False  # It is the default page that a web server is installed with.
    redirects_at_once: bool = False  # It has a meta refresh with no delay.
    draft_line: int = 0
    modified: tuple[str, ...] = ()  # Here and in `published`, the most reliable date is first.
    published: tuple[str, ...] = ()
    fingerprint: str = ""
    for_extensions: Mapping[str, object] | None = None  # This holds what each extension found, by its prefix.
    # These two depend on more than the page, so they are filled in after the cache.
    has_expired: bool = False  # Its `unavailable_after` date has passed.
    original: str = ""  # This is the URL of another page that its canonical link names.

    def resolve(self, reference: str, page_url: str) -> str | None:
        """Return the URL that a reference in this page leads to, taking any `<base>` into account."""
        base_url = resolve(self.base, page_url) if self.base else None
        return resolve(reference, base_url or page_url)


NO_FACTS = Facts()


class Fingerprint(NamedTuple):
    """The fields of a fingerprint, which is stored as one string with colons between them.

    A file that is hashed whole has only the first two fields, and so has every page in format 1.
    """

    # This is a hash of the format and the selectors. Two fingerprints can be compared only if it is the same.
    method: str = ""
    # This is a hash of everything in which a change counts as an edit.
    content: str = ""
    # This is a hash of the layout's tags and class names, which a new theme changes.
    markup: str = ""
    # This is a hash of the author's text alone. It is empty if that text cannot be told from the theme.
    prose: str = ""
    # These are three sums with dots between them: of the links and the title's words, of the URLs alone, and of the
    # numbers in the links' text.
    links: str = ""
    # This is the date under the title as digits, a hash of the words around it, and a sum of those words.
    byline: str = ""

    @classmethod
    def parse(cls, text: str) -> "Fingerprint":
        return cls(*text.split(":")[: len(cls._fields)])

    def __str__(self) -> str:
        return ":".join(self).rstrip(":")

    @property
    def moment(self) -> str:
        """Return the byline's date as digits, like `20240108`, followed by any time of day."""
        return self.byline.partition(".")[0]

    @property
    def day(self) -> str:
        """Return the byline's date as digits, without the time of day."""
        return self.moment[: len("20240108")]

    def has_same_content(self, other: "Fingerprint") -> bool:
        """Return whether a reader sees the same content in both pages. Their `method` fields must be equal."""
        return (self.content, self.byline) == (other.content, other.byline)


def is_of_parsed_page(fingerprint: str) -> bool:
    """Return whether this is the fingerprint of a parsed HTML page, and not of a file that is hashed whole."""
    return fingerprint.count(":") > 1


class PageReader(Protocol):
    """The part of a sitemap extension that the parser uses."""

    @property
    def prefix(self) -> str: ...
    def read(self, page: Any) -> object:
        """Return what the extension wants to know of a `ParsedPage`."""


class Selectors(NamedTuple):
    """The user's CSS selectors for a page's content, and for what to ignore in it."""

    content: str | None = None
    ignored: str | None = None

    def method(self, format_version: int) -> str:
        """Return the value of `Fingerprint.method`: a hash of this format version and these selectors."""
        return _methods(self)[format_version - 1]

    def version_of(self, fingerprint: str) -> int | None:
        """Return the format in which the fingerprint was made, or None if it was made with other selectors."""
        method = fingerprint.partition(":")[0]
        methods = _methods(self)
        return methods.index(method) + 1 if method in methods else None


@cache
def _methods(selectors: Selectors) -> list[str]:
    """Return the value of `Fingerprint.method` for these selectors in each format, starting with format 1."""
    methods = []
    for version in range(1, LATEST_FORMAT + 1):
        fields = (version, selectors.content or "", selectors.ignored or "")
        methods.append(xxh3_64_hexdigest(ascii(fields).encode())[:4])
    return methods


class Wanted(NamedTuple):
    """The kinds of fact that this run needs from each page."""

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
        """Return a cache key for what is wanted. Two runs with the same key can reuse each other's facts."""
        return ascii(self._replace(extensions=())) + " ".join(extension.prefix for extension in self.extensions)
