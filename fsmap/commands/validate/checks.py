"""Defines each error and warning of `validate`, with its fix. Programs rely on the names, so those never change."""

from typing import Literal, NamedTuple

from fsmap.settings.types import PROTOCOL_MAX_BYTES, PROTOCOL_MAX_URLS
from fsmap.sitemap.extensions.news import MAX_ARTICLES

NAMESPACE = "http://www.sitemaps.org/schemas/sitemap/0.9"
MAX_IMAGES = 1000
MAX_ERRORS = 100_000  # in one file. A small gzip file can hold millions, and would take minutes.


class CheckInfo(NamedTuple):
    """One kind of error or warning."""

    name: str
    severity: Literal["error", "warning"]
    message: str
    fix: str


class Problem(NamedTuple):
    """One place in a file at which a check fails."""

    check: CheckInfo
    line: int | None = None
    detail: str = ""


def _error(name: str, message: str, fix: str) -> CheckInfo:
    return CheckInfo(name, "error", message, fix)


def _warning(name: str, message: str, fix: str) -> CheckInfo:
    return CheckInfo(name, "warning", message, fix)


# Files
NOT_A_SITEMAP = _error(
    "not-a-sitemap", "The file is not a sitemap", "Publish a <urlset>, a <sitemapindex>, or text with one URL a line."
)
EMPTY = _error("empty", "The sitemap lists nothing", "List at least one URL, or do not publish the file.")
BAD_GZIP = _error("bad-gzip", "The file cannot be unzipped", "Compress it again, and upload it whole, as binary.")
TOO_LARGE = _error(
    "too-large",
    f"The file is over {PROTOCOL_MAX_BYTES:,} bytes uncompressed, and was not read",
    "Split it into parts, and name them in an index.",
)
TOO_MANY = _error(
    "too-many",
    f"The file has over {PROTOCOL_MAX_URLS:,} entries, and the rest were not read",
    "Split it into several files. An index can list many sitemaps, and robots.txt can list many indexes.",
)
TOO_MANY_ERRORS = _error(
    "too-many-errors", f"The file has {MAX_ERRORS:,} errors, and the rest was not read", "Fix them, and check again."
)
ENCODING = _error("encoding", "The file is not in UTF-8", "Save it as UTF-8, and declare no other encoding.")
ENTITIES = _error("entities", "The file defines entities, and was not read", "Remove the DOCTYPE: sitemaps need none.")
XML_ESCAPING = _error(
    "xml-escaping", "An ampersand is not escaped, and the rest of the file was not read", "Write & as &amp;."
)
MALFORMED = _error(
    "malformed",
    "The XML is not well-formed, and the rest of the file was not read",
    "Fix it there, or write the file again. Nothing may come before <?xml, not even a blank line.",
)

# Structure
WRONG_NAMESPACE = _error("namespace", "The sitemap's namespace is wrong", f'Give the root element xmlns="{NAMESPACE}".')
MISSING_LOC = _error("missing-loc", "An entry has no <loc>", "Give it one, or remove the entry.")
UNEXPECTED = _error(
    "unexpected",
    "An element, attribute or text is not allowed there",
    "Remove it, or correct its spelling. An extension needs a namespace of its own.",
)
ORDER = _error(
    "order",
    "An element is repeated or out of order",
    "Write loc, lastmod, changefreq and priority once each, in that order, and then any extensions.",
)
BAD_EXTENSION = _error(
    "bad-extension",
    "An image or alternate link is wrong",
    f"Give each an absolute URL, write languages like en or en-GB, and list at most {MAX_IMAGES:,} images a page.",
)
EXTENSION_NAMESPACE = _error(
    "extension-namespace",
    "An extension's namespace is misspelled",
    "Write it exactly, with http and no trailing slash.",
)
UNKNOWN_EXTENSION = _warning(
    "unknown-extension",
    "An extension is not for images, videos, news or hreflang links",
    "Check its name and namespace, or remove it.",
)

# Translations, videos and news
HREFLANG_CODE = _warning(
    "hreflang-code",
    "Google ignores an hreflang code",
    "Write a two-letter language, then optionally a script and a country, like en, en-GB or zh-Hans.",
)
HREFLANG_SELF = _warning(
    "hreflang-self",
    "A page's hreflang links leave out the page itself",
    "Add a link to it, with the same URL as in its <loc>.",
)
HREFLANG_CLASH = _warning("hreflang-clash", "A page gives one language two URLs", "Keep one link for each code.")
HREFLANG_RETURN = _warning(
    "hreflang-return", "A translation does not link back", "Give each translation of a page a link to every other."
)
BAD_VIDEO = _error(
    "bad-video",
    "A video breaks Google's schema",
    "Write thumbnail_loc, title (up to 100 characters), description (up to 2,048), content_loc, player_loc and "
    "duration, in that order, before any others.",
)
UNUSABLE_VIDEO = _warning(
    "unusable-video",
    "Google cannot use a video",
    "Give it a title, a description, and the absolute URLs of a thumbnail and of a file or player.",
)
BAD_NEWS = _error(
    "bad-news",
    "A news entry breaks Google's schema",
    "Write publication (with name, and a language like en or zh-cn), publication_date and title, in that order.",
)
UNUSABLE_NEWS = _warning(
    "unusable-news",
    "Google cannot use a news entry",
    f"Give a URL one entry, with a name and a title, and list at most {MAX_ARTICLES:,} in a file.",
)
OLD_NEWS = _warning("old-news", "A news entry is over two days old", "Remove its <news:news>, or the whole entry.")

# URLs
BAD_URL = _error("bad-url", "A location is not an absolute URL", "Write it in full, like https://example.com/page.")
URL_LENGTH = _error("url-length", "A URL is too long or too short", "Keep it between 12 and 2,047 characters.")
URL_ESCAPING = _error("url-escaping", "A URL holds a character that must be escaped", "Percent-encode it.")
NOT_ASCII = _warning(
    "not-ascii", "A URL is not ASCII, which some crawlers misread", "Percent-encode its path, and punycode its host."
)
SESSION_ID = _error("session-id", "A URL carries a session ID", "Remove the ID.")
CREDENTIALS = _warning("credentials", "A URL publishes a user name or password", "Remove them.")
FRAGMENT = _warning("fragment", "A URL has a fragment, which crawlers drop", "Remove the # and what follows it.")
DUPLICATE = _warning("duplicate", "A URL is listed more than once", "List it once.")
FORBIDDEN = _warning("robots-forbidden", "robots.txt forbids a listed URL", "Stop listing it, or allow it there.")
OTHER_HOST = _error(
    "other-host",
    "A URL is on another host than the sitemap",
    "Correct the host and port, or list it in a sitemap on its own host.",
)
MIXED_SCHEMES = _error("mixed-schemes", "http and https are mixed", "Use the sitemap's own scheme for every URL.")
OUTSIDE_FOLDER = _error(
    "outside-folder", "A URL is outside the sitemap's folder", "Move the sitemap up to a folder that holds every URL."
)
OUTSIDE_PART_FOLDER = _warning(
    "outside-part-folder",
    "A URL is under the index's folder but not its own sitemap's",
    "Put that sitemap beside the index.",
)

# Dates and hints
BAD_DATE = _error("bad-date", "A date is in the wrong format", "Write it like 2024-01-08 or 2024-01-08T09:30:00+00:00.")
FUTURE_DATE = _warning("future-date", "A date is in the future", "Give the date of the last change; check the clock.")
ANCIENT_DATE = _warning("ancient-date", "A date is older than the web", "Give the true date, or leave <lastmod> out.")
DATES_ALIKE = _warning(
    "dates-alike",
    "Nearly all pages have the same date, and search engines ignore dates that prove untrue",
    "Date each page by its last change. With fsmap, build with --lastmod git or --lastmod content. With content, "
    "all pages start with the same date, and each gets a new one when it is edited.",
)
BAD_CHANGEFREQ = _error(
    "bad-changefreq",
    "A <changefreq> has an invalid value",
    "Write always, hourly, daily, weekly, monthly, yearly or never, with no space around it.",
)
BAD_PRIORITY = _error("bad-priority", "A priority is not a number from 0 to 1", "Write it like 0.5.")

# Indexes
MISSING_PART = _error(
    "missing-part", "The index lists a sitemap that does not exist", "Publish it, or take it out of the index."
)
UNREADABLE_PART = _error(
    "unreadable-part", "A sitemap in the index cannot be read", "Make it readable at the address in the index."
)
NESTED_INDEX = _error("nested-index", "The index lists another index", "List that index's sitemaps instead.")

# Pages
PAGE_ERROR = _error("page-error", "A page does not answer with HTTP 200", "Publish it, or stop listing it.")
PAGE_REDIRECT = _error("page-redirect", "A page redirects", "List the URL that it leads to instead.")
URL_STYLE = _error(
    "url-style", "The server redirects this style of URL", "List the URLs in the form that it redirects to."
)
PAGE_NOINDEX = _error("page-noindex", "A page says noindex", "Stop listing it, or remove the noindex.")
PAGE_CANONICAL = _error("page-canonical", "A page names another URL as canonical", "List that URL, or fix the link.")
PAGES_UNCHECKED = _warning("pages-unchecked", "Some pages were not fetched", "Check the server, or lower --jobs.")
