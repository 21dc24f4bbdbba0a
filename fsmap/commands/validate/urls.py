"""Checks the URL of an entry: how it is written, and whether the sitemap may list it."""

import re
from collections.abc import Iterator
from typing import NamedTuple
from urllib.parse import quote, unquote

from fsmap.commands.validate import checks
from fsmap.commands.validate.checks import Problem
from fsmap.standards.urls import MAX_URL_LENGTH, host_of, origin_of, resolve, without_session

_MIN_URL_LENGTH = 12  # as the official schemas require
_ORIGIN = re.compile(r"https?://(?P<user>[^/?#@\[\]]*@)?(?P<host>\[[\da-f:.]+\]|[^/?#@:]+)(?::\d+)?(?=[/?#]|\Z)", re.I)
# This matches a forbidden character, a % that starts no escape, or a # that is followed by another.
_MUST_BE_ESCAPED = re.compile(r'[\0- "<>\[\\\]^`{|}\x7f-\x9f]|%(?![0-9A-Fa-f]{2})|#(?=.*#)')


class AllowedFolders(NamedTuple):
    """The URLs of the folders under which a sitemap file may list pages: its own folder, and its index's folder."""

    folder: str
    index_folder: str

    @classmethod
    def around(cls, url: str) -> "AllowedFolders":
        """Return the folders for a file that is served at `url`."""
        return cls(_folder_url(url), _folder_url(url))

    @classmethod
    def anywhere_on(cls, url: str) -> "AllowedFolders":
        return cls.around(origin_of(url) + "/")

    def of_part(self, url: str) -> "AllowedFolders":
        """Return the allowed folders for the sitemap part at `url`. `self` holds those of the part's index."""
        path = _folder_url(url).removeprefix(origin_of(url))
        return AllowedFolders(origin_of(self.folder) + path, self.folder)


def _folder_url(url: str) -> str:
    return url.partition("?")[0].rpartition("/")[0] + "/"


def url_in(loc: str) -> str | None:
    """Return the URL that a crawler would request, or None. Unlike a browser, this refuses `https:/a.com`."""
    origin = _ORIGIN.match(loc)
    if not origin:
        return None
    if origin["user"]:
        loc = loc.replace(origin["user"], "", 1)
    return resolve(loc)


def check_syntax(loc: str, line: int) -> Iterator[Problem]:
    """Check the length, escaping and parts of a location that `url_in` accepts."""
    origin = _ORIGIN.match(loc)
    assert origin
    if not _MIN_URL_LENGTH <= len(loc) <= MAX_URL_LENGTH:
        yield Problem(checks.URL_LENGTH, line, f"{len(loc):,} characters in {loc}")
    is_ipv6 = origin["host"].startswith("[")  # its brackets need no escaping
    unescaped = _MUST_BE_ESCAPED.search(loc, origin.end() if is_ipv6 else 0)
    if unescaped:
        yield Problem(checks.URL_ESCAPING, line, f"{unescaped[0]!r} should be {quote(unescaped[0])} in {loc}")
    if not loc.isascii():
        yield Problem(checks.NOT_ASCII, line, loc)
    if origin["user"]:
        yield Problem(checks.CREDENTIALS, line, loc.replace(origin["user"], "...@", 1))
    if "#" in loc:
        yield Problem(checks.FRAGMENT, line, loc)
    if "=" in loc and without_session(loc) != loc:
        yield Problem(checks.SESSION_ID, line, loc)


def check_scope(url: str, line: int, scope: AllowedFolders) -> Iterator[Problem]:
    """Check that a URL has the sitemap's host and scheme, and lies under its folder."""
    if _is_under(url, scope.folder):
        return
    if host_of(url) != host_of(scope.folder):
        yield Problem(checks.OTHER_HOST, line, f"{url} is not on {host_of(scope.folder)}")
    elif origin_of(url) != origin_of(scope.folder):
        yield Problem(checks.MIXED_SCHEMES, line, f"{url} is not on {origin_of(scope.folder)}")
    elif _is_under(url, scope.index_folder):
        # This is only a warning: Hugo lays out a site in several languages like this, and search engines accept it.
        yield Problem(checks.OUTSIDE_PART_FOLDER, line, f"{url} is not under {scope.folder}")
    else:
        yield Problem(checks.OUTSIDE_FOLDER, line, f"{url} is not under {scope.folder}")


def _is_under(url: str, folder: str) -> bool:
    return url.startswith(folder) or unquote(url).startswith(unquote(folder))
