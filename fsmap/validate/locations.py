"""How a URL must be written, and where it must lie."""

import re
from collections.abc import Iterator
from typing import NamedTuple
from urllib.parse import quote, unquote

from fsmap.urls import MAX_URL_LENGTH, host_of, origin_of, resolve, without_session
from fsmap.validate import checks
from fsmap.validate.checks import Problem

_MIN_URL_LENGTH = 12  # the schemas' rule
_START = re.compile(r"https?://(?P<user>[^/?#@\[\]]*@)?(?P<host>\[[\da-f:.]+\]|[^/?#@:]+)(?::\d+)?(?=[/?#]|\Z)", re.I)
_MUST_BE_ESCAPED = re.compile(r'[\0- "<>\[\\\]^`{|}\x7f-\x9f]|%(?![0-9A-Fa-f]{2})|#(?=.*#)')


class AllowedFolders(NamedTuple):
    """The folders, as URLs, under which a file may list pages: its own, and its index's."""

    folder: str
    index_folder: str

    @classmethod
    def around(cls, url: str) -> "AllowedFolders":
        """For a file that is served at `url`."""
        return cls(folder_url(url), folder_url(url))

    @classmethod
    def anywhere_on(cls, url: str) -> "AllowedFolders":
        return cls.around(origin_of(url) + "/")

    def of_part(self, url: str) -> "AllowedFolders":
        return AllowedFolders(origin_of(self.folder) + folder_url(url).removeprefix(origin_of(url)), self.folder)


def folder_url(url: str) -> str:
    return url.partition("?")[0].rpartition("/")[0] + "/"


def url_in(loc: str) -> str | None:
    """What a crawler would request. A browser mends more, like `https:/example.com`."""
    start = _START.match(loc)
    return start and resolve(loc.replace(start["user"], "", 1) if start["user"] else loc)


def check_spelling(loc: str, line: int) -> Iterator[Problem]:
    """For a location that `url_in` accepts."""
    start = _START.match(loc)
    if not _MIN_URL_LENGTH <= len(loc) <= MAX_URL_LENGTH:
        yield Problem(checks.URL_LENGTH, line, f"{len(loc):,} characters in {loc}")
    if found := _MUST_BE_ESCAPED.search(loc, start.end() if start and start["host"].startswith("[") else 0):
        yield Problem(checks.URL_ESCAPING, line, f"{found[0]!r} should be {quote(found[0])} in {loc}")
    if not loc.isascii():
        yield Problem(checks.NOT_ASCII, line, loc)
    if start and start["user"]:
        yield Problem(checks.CREDENTIALS, line, loc.replace(start["user"], "...@", 1))
    if "#" in loc:
        yield Problem(checks.FRAGMENT, line, loc)
    if "=" in loc and without_session(loc) != loc:
        yield Problem(checks.SESSION_ID, line, loc)


def check_scope(url: str, line: int, scope: AllowedFolders) -> Iterator[Problem]:
    if _is_under(url, scope.folder):
        return
    if host_of(url) != host_of(scope.folder):
        yield Problem(checks.OTHER_HOST, line, f"{url} is not on {host_of(scope.folder)}")
    elif origin_of(url) != origin_of(scope.folder):
        yield Problem(checks.MIXED_SCHEMES, line, f"{url} is not on {origin_of(scope.folder)}")
    else:
        # Hugo lays out a site in several languages like this, and search engines take it.
        check = checks.OUTSIDE_PART_FOLDER if _is_under(url, scope.index_folder) else checks.OUTSIDE_FOLDER
        yield Problem(check, line, f"{url} is not under {scope.folder}")


def _is_under(url: str, folder: str) -> bool:
    return url.startswith(folder) or unquote(url).startswith(unquote(folder))
