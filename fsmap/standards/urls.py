"""URLs as a browser resolves them and as RFC 3986 spells them."""

import re
import sys
from collections.abc import Iterator
from itertools import takewhile
from urllib.parse import quote, quote_from_bytes, unquote, unquote_to_bytes, urlsplit

from upa_url import URL

MAX_URL_LENGTH = 2047
HTML_SUFFIXES = (b".html", b".htm", b".xhtml", b".shtml")

# What encodeURIComponent leaves alone. Cloudflare redirects any other spelling, and S3 needs `+` escaped.
_PLAIN = b"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-._~!*'()/"
_WEB_URL = re.compile(r"(https?://(?:[\w.~%!$&'()*+,;=:-]*@)?(?:[\w.-]+|\[[\da-f:]+\])(?::\d+)?)(/[^#]*)", re.ASCII)
_NOT_IN_A_URI = re.compile(r"%(?![\dA-Fa-f]{2})|[^\w.~!$&'()*+,;=:@/?%-]", re.ASCII)
_SPELLING = re.compile(r"(?:(?:^|/)index)?(?:\.[sx]?html?)?/?$", re.IGNORECASE)
_LONGEST_SPELLING = len("/index.shtml/\n")  # `$` also matches before a last line end
_SESSION = r"(?:PHPSESSID|JSESSIONID|ASPSESSIONID\w*|CFID|CFTOKEN|session_?id)"
_SESSION_IN_PATH = re.compile(rf";{_SESSION}=[^;/]*", re.IGNORECASE)
_SESSION_IN_QUERY = re.compile(rf"{_SESSION}(?:=.*)?", re.IGNORECASE)


def encode_path(path: bytes) -> str:
    return quote_from_bytes(path, _PLAIN) if path.translate(None, _PLAIN) else path.decode()


def encode_paths(paths: list[bytes]) -> Iterator[str]:
    """Percent-encode many paths. In most folders, one look at them all shows that none needs it."""
    needs_escapes = b"".join(paths).translate(None, _PLAIN)
    return map(encode_path if needs_escapes else bytes.decode, paths)


def decode_path(path: str) -> bytes:
    """The path on disk. On Windows, bytes that are not UTF-8 are replaced, since no file could be asked for by them."""
    decoded = unquote_to_bytes(path)
    return decoded.decode(errors="replace").encode() if sys.platform == "win32" else decoded


def resolve(reference: str, base: str | None = None) -> str | None:
    """The http(s) URL that `reference` leads to, without its fragment; None if it leads to none."""
    try:
        url = URL.parse(reference, base or None)
    except TypeError:  # for text with bytes that are not UTF-8
        return None
    if not (parts := url and _WEB_URL.match(url.href)):
        return None
    return parts[1] + _NOT_IN_A_URI.sub(lambda found: quote(found[0], safe=""), parts[2])


def origin_of(url: str) -> str:
    """Scheme, host and port of a resolved URL."""
    return url[: url.index("/", len("https://"))]


def shared_folder(paths: list[str]) -> str:
    """The deepest folder that holds all of these URL paths, with its last slash."""
    first, last = (path.split("/")[:-1] for path in (min(paths, default=""), max(paths, default="")))
    shared = takewhile(lambda names: names[0] == names[1], zip(first, last, strict=False))
    return "".join(f"{name}/" for name, _ in shared)


def folders_above(stem: str) -> list[str]:
    """`a/b/`, `a/` and the root for `a/b`. A page counts as a folder, since its pictures may move with it."""
    folders = [""]
    for step in stem.split("/") if stem else ():
        folders.append(f"{folders[-1]}{step}/")
    return folders[::-1]


def folders_between(stem: str, other: str) -> tuple[str, str]:
    """What is left of two paths without the steps at the end that they share: `a/` and `b/c/` for `a/x` and `b/c/x`."""
    own, others = (each.split("/") if each else [] for each in (stem, other))
    while own and others and own[-1] == others[-1]:
        del own[-1], others[-1]
    return "/".join([*own, ""]), "/".join([*others, ""])


def host_of(url: str) -> str:
    """Return the host with any port, and without any password. A damaged URL gives some text, and no error."""
    authority = re.split("[/?#]", url.partition("//")[2], maxsplit=1)[0]
    return authority.rpartition("@")[2]


def without_login(url: str) -> str:
    """A resolved URL without its user name and password."""
    return f"{urlsplit(url).scheme}://{host_of(url)}{url.removeprefix(origin_of(url))}"


def with_login_of(source: str, url: str) -> str:
    """`url` with the user name and password in `source`, if it is of that origin and has none. Both are resolved."""
    origin = origin_of(url)
    return origin_of(source) + url.removeprefix(origin) if origin == origin_of(without_login(source)) else url


def without_spelling(path: str) -> str:
    """What `a`, `a.html`, `a/` and `a/index.html` have in common."""
    found = _SPELLING.search(path, len(path) - _LONGEST_SPELLING)  # several times quicker than from the start
    return path[: found.start()] + path[found.end() :] if found else path


def page_key(url: str) -> str:
    """What all the spellings of one page's URL have in common, however they are escaped."""
    return without_spelling(unquote(url, errors="backslashreplace"))


def same_page(url: str, other: str) -> bool:
    return url == other or page_key(url) == page_key(other)


def without_session(url: str) -> str:
    path, _, query = url.partition("?")
    kept = "&".join(pair for pair in query.split("&") if not _SESSION_IN_QUERY.fullmatch(pair))
    return _SESSION_IN_PATH.sub("", path) + (f"?{kept}" if kept else "")


def html_stem(path: bytes) -> bytes | None:
    """`a/b` for `a/b.html`; None for a file that is not HTML."""
    return path.rpartition(b".")[0] if path.lower().endswith(HTML_SUFFIXES) else None
