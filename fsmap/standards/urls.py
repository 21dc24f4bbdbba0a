"""Resolves URLs as a browser does, escapes them as RFC 3986 requires, and compares them."""

import re
import sys
from collections.abc import Iterator
from urllib.parse import quote, quote_from_bytes, unquote, unquote_to_bytes, urlsplit

from upa_url import URL

MAX_URL_LENGTH = 2047
HTML_SUFFIXES = (b".html", b".htm", b".xhtml", b".shtml")

# These are the characters that encodeURIComponent leaves alone, and the slash. Cloudflare redirects a URL that is
# escaped in any other way, and S3 needs `+` to be escaped.
_PLAIN = b"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-._~!*'()/"
_WEB_URL = re.compile(r"(https?://(?:[\w.~%!$&'()*+,;=:-]*@)?(?:[\w.-]+|\[[\da-f:]+\])(?::\d+)?)(/[^#]*)", re.ASCII)
_NOT_IN_A_URI = re.compile(r"%(?![\dA-Fa-f]{2})|[^\w.~!$&'()*+,;=:@/?%-]", re.ASCII)
_ENDING = re.compile(r"(?:(?:^|/)index)?(?:\.[sx]?html?)?/?$", re.IGNORECASE)
_LONGEST_ENDING = len("/index.shtml/\n")  # `$` also matches before a final newline.
_SESSION = r"(?:PHPSESSID|JSESSIONID|ASPSESSIONID\w*|CFID|CFTOKEN|session_?id)"
_SESSION_IN_PATH = re.compile(rf";{_SESSION}=[^;/]*", re.IGNORECASE)
_SESSION_IN_QUERY = re.compile(rf"{_SESSION}(?:=.*)?", re.IGNORECASE)


def encode_path(path: bytes) -> str:
    """Percent-encode a path."""
    return quote_from_bytes(path, _PLAIN) if path.translate(None, _PLAIN) else path.decode()


def encode_paths(paths: list[bytes]) -> Iterator[str]:
    """Percent-encode many paths. This is faster than `encode_path` in the usual case that none needs escaping."""
    needs_escapes = b"".join(paths).translate(None, _PLAIN)
    return map(encode_path if needs_escapes else bytes.decode, paths)


def decode_path(path: str) -> bytes:
    """Return the file path for a percent-encoded one.

    On Windows, bytes that are not UTF-8 are replaced, since they could not be used to open a file.
    """
    decoded = unquote_to_bytes(path)
    return decoded.decode(errors="replace").encode() if sys.platform == "win32" else decoded


def resolve(reference: str, base: str | None = None) -> str | None:
    """Return the http or https URL that `reference` leads to, without its fragment, or None if there is none."""
    try:
        url = URL.parse(reference, base or None)
    except TypeError:  # The text has bytes that are not UTF-8.
        return None
    match = url and _WEB_URL.match(url.href)
    if not match:
        return None
    origin, path_and_query = match.groups()
    return origin + _NOT_IN_A_URI.sub(_percent_encoded, path_and_query)


def _percent_encoded(match: re.Match[str]) -> str:
    return quote(match[0], safe="")


def origin_of(url: str) -> str:
    """Return the scheme, host and port of a resolved URL."""
    return url[: url.index("/", len("https://"))]


def shared_folder(paths: list[str]) -> str:
    """Return the deepest folder that holds all of these URL paths, with its trailing slash."""
    # Whatever the first and last paths in sorted order share, all the others share too.
    first_names = min(paths, default="").split("/")[:-1]
    last_names = max(paths, default="").split("/")[:-1]
    folder = ""
    for name, other_name in zip(first_names, last_names, strict=False):
        if name != other_name:
            break
        folder += f"{name}/"
    return folder


def folders_above(stem: str) -> list[str]:
    """Return `stem` as a folder, followed by each folder above it: `["a/b/", "a/", ""]` for `a/b`.

    A stem is a page's path without `.html`, `index.html` or a trailing slash. The page itself counts as a folder, since
    its images may move with it.
    """
    folders = [""]
    if stem:
        for name in stem.split("/"):
            folders.append(f"{folders[-1]}{name}/")
    return folders[::-1]


def folders_between(stem: str, other: str) -> tuple[str, str]:
    """Remove the trailing segments that two paths share, and return the two folders that remain.

    For a page that moved from `a/x` to `b/c/x`, these are the folders that it moved between: `a/` and `b/c/`.
    """
    names = stem.split("/") if stem else []
    other_names = other.split("/") if other else []
    while names and other_names and names[-1] == other_names[-1]:
        names.pop()
        other_names.pop()
    return "/".join([*names, ""]), "/".join([*other_names, ""])


def host_of(url: str) -> str:
    """Return the URL's host and any port, without a user name or password.

    This never raises an error. For a malformed URL, the result may be empty or meaningless.
    """
    authority = re.split("[/?#]", url.partition("//")[2], maxsplit=1)[0]
    return authority.rpartition("@")[2]


def without_login(url: str) -> str:
    """Return a resolved URL without its user name and password."""
    return f"{urlsplit(url).scheme}://{host_of(url)}{url.removeprefix(origin_of(url))}"


def with_login_of(source: str, url: str) -> str:
    """Add the user name and password in `source` to `url`, if it has the same origin and no login of its own.

    Both URLs must be resolved.
    """
    origin = origin_of(url)
    if origin != origin_of(without_login(source)):
        return url
    return origin_of(source) + url.removeprefix(origin)


def without_spelling(path: str) -> str:
    """Return the path without a final slash, HTML suffix or index name: `a` for `a/`, `a.html` and `a/index.html`."""
    # A search near the end is several times faster than one from the start.
    ending = _ENDING.search(path, len(path) - _LONGEST_ENDING)
    if not ending:
        return path
    return path[: ending.start()] + path[ending.end() :]


def page_key(url: str) -> str:
    """Return a key that is the same for every form of one page's URL, however it ends and however it is escaped."""
    return without_spelling(unquote(url, errors="backslashreplace"))


def same_page(url: str, other: str) -> bool:
    """Return whether two URLs differ only in their escapes, or in an ending such as `.html` or a slash."""
    return url == other or page_key(url) == page_key(other)


def without_session(url: str) -> str:
    """Return the URL without any session ID in its path or query."""
    path, _, query = url.partition("?")
    path = _SESSION_IN_PATH.sub("", path)
    query = "&".join(pair for pair in query.split("&") if not _SESSION_IN_QUERY.fullmatch(pair))
    return f"{path}?{query}" if query else path


def html_stem(path: bytes) -> bytes | None:
    """Return the path without its HTML suffix, like `a/b` for `a/b.html`, or None for a file that is not HTML."""
    return path.rpartition(b".")[0] if path.lower().endswith(HTML_SUFFIXES) else None
