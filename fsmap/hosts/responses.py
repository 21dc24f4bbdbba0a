"""Defines a request to the host and its response, and finds the file that answers a URL."""

from collections.abc import Set
from dataclasses import dataclass, field
from typing import NamedTuple, Protocol

from fsmap.hosts.styles import Spellings, Style
from fsmap.scan.rulefiles import RuleFiles
from fsmap.scan.skips import Skip
from fsmap.standards.urls import HTML_SUFFIXES, decode_path, encode_path, resolve

UNKNOWN = 0  # the status of a response that cannot be worked out
REDIRECTS = (301, 302, 303, 307, 308)
MADE_UP_NAME = "qzx7"  # a file name that no real rule is written for
_TRY_LATER = (408, 429)


class Response(NamedTuple):
    """The host's response to a request: a file, a redirect, a refusal, a plain 404, or the status `UNKNOWN`.

    A refusal is an error status that a rule causes, so its `place` has the rule's file and line. A plain 404 means that
    no file was found, and has no `place`.
    """

    status: int
    # This is the file and line of the deciding rule or condition. It is empty if the host acts without a rule.
    place: str = ""
    # This is the URL that the host redirects to, or fetches as a proxy. It is empty if a redirect's target is unknown.
    target: str = ""
    # This is the path, in the site, of the file that is served.
    file: bytes | None = None
    # This is set if the response's headers keep the page out of search engines.
    by_headers: Skip | None = None
    # If the status is unknown, these are the responses that it may be. In the first, no unknown condition is true.
    possible: tuple["Response", ...] = ()
    # This is a clause for messages, where the status alone would not explain the response.
    cause: str = ""

    @property
    def is_redirect(self) -> bool:
        return self.status in REDIRECTS

    @property
    def is_refusal(self) -> bool:
        """Return whether a rule answers with a 4xx status. 408 and 429 do not count, since crawlers retry those."""
        return bool(self.place) and 400 <= self.status < 500 and self.status not in _TRY_LATER


NOT_FOUND = Response(404)


class SiteFiles(Protocol):
    """The interface through which a host's model looks up the site's files. Paths are relative to the root."""

    def is_file(self, path: bytes) -> bool: ...

    def is_folder(self, path: bytes) -> bool: ...

    def rule_files(self, folder: bytes) -> RuleFiles: ...


@dataclass(slots=True)
class Request:
    """A crawler's GET request. It has no login, and its cookies are unknown."""

    url: str
    path: str  # the URL's path, percent-encoded
    query: str
    base_path: bytes  # the base URL's path, decoded
    style: Style
    files: SiteFiles
    ignored_places: Set[str]  # the places of the rules to ignore
    assumed_places: Set[str]  # the places of the unknown conditions to take as true
    unknown_places: list[str] = field(default_factory=list)  # the places of the unknown conditions met so far

    def rule_applies(self, matches: bool | None, place: str) -> bool:
        """Return whether to obey the rule at `place`, which is its file and line.

        `matches` says whether the rule matches, and is None if that is unknown. An unknown rule is obeyed only if it is
        in `assumed_places`. It is also added to `unknown_places`, so that `Server.respond` can try the request both
        with the rule and without it.
        """
        if matches is False or place in self.ignored_places:
            return False
        if matches:
            return True
        if place not in self.unknown_places:
            self.unknown_places.append(place)
        return place in self.assumed_places

    def address_of(self, path: str) -> bytes | None:
        """Decode a URL's path and make it relative to the base URL. Return None if no file could have that path."""
        decoded = decode_path(path)
        if not decoded.startswith(self.base_path) or b"\0" in decoded or b"/../" in decoded + b"/":
            return None
        return decoded[len(self.base_path) :]

    def redirect(self, status: int, target: str | None, place: str = "") -> Response:
        """Return a response that redirects to `target`. Pass None if the target is unknown.

        As on nearly all hosts, the request's query is kept unless the target has its own.
        """
        if target is None:
            return Response(status, place)
        url = resolve(target, self.url) or target
        if self.query and "?" not in url:
            url += f"?{self.query}"
        return Response(status, place, url)


def serve_file(request: Request, path: str, index_names: tuple[bytes, ...]) -> Response:
    """Return what the host answers for a URL's path when no rule applies."""
    style = request.style
    address = request.address_of(path)
    if address is None:
        is_base_without_slash = request.address_of(f"{path}/") == b""
        return request.redirect(style.status, f"{path}/") if is_base_without_slash else NOT_FOUND

    for file, stem, spellings, requested_spelling in _candidates(address, style, index_names):
        served_spelling = spellings.leads_to(requested_spelling)
        if served_spelling and request.files.is_file(file):
            served_address = _address_in_spelling(served_spelling, file, stem)
            if served_spelling == requested_spelling or served_address == address:
                return Response(200, file=file)
            return request.redirect(style.status, encode_path(request.base_path + served_address))

    if style.redirects_to_lower_case and address != address.lower():
        lower_path = encode_path(request.base_path + address.lower())
        if serve_file(request, lower_path, index_names) != NOT_FOUND:
            return request.redirect(style.status, lower_path)
    return NOT_FOUND


def _address_in_spelling(spelling: str, file: bytes, stem: bytes) -> bytes:
    if spelling == "keep":
        return file
    if spelling == "slash" and stem:
        return stem + b"/"
    return stem


# A candidate is a file's path, its stem, the style for that kind of file, and which spelling of it was requested.
_Candidate = tuple[bytes, bytes, Spellings, str]


def _candidates(address: bytes, style: Style, index_names: tuple[bytes, ...]) -> list[_Candidate]:
    """Return the files that the host might serve for `address`, in the order in which it tries them.

    `address` is a URL's decoded path, relative to the base URL.
    """
    stem = address.removesuffix(b"/")
    if not stem:  # The root has no address without its slash.
        return [(index_name, stem, Spellings.all("slash"), "slash") for index_name in index_names]

    spelling = "slash" if address.endswith(b"/") else "bare"
    folder, _, name = stem.rpartition(b"/")
    as_index = [(stem + b"/" + index_name, stem, style.indexes, spelling) for index_name in index_names]

    if name + b".html" in index_names and style.files.leads_to("bare"):  # The address is like /a/index.
        as_index_of_parent = (stem + b".html", folder, style.indexes, "keep")
        if spelling == "slash":
            return [*as_index, as_index_of_parent]
        return [as_index_of_parent, *as_index]

    suffixes = HTML_SUFFIXES if style.drops_any_suffix else (b".html",)
    as_page = [(stem + suffix, stem, style.files, spelling) for suffix in suffixes]
    if spelling == "slash":
        return [*as_index, *as_page]

    if name in index_names[:1]:
        exact_file = (address, folder, style.indexes, "keep")
    elif name.endswith(b".html") and name != b".html":
        exact_file = (address, address.removesuffix(b".html"), style.files, "keep")
    else:
        exact_file = (address, address, Spellings("keep"), "keep")
    if style.indexes.usual == "bare":
        return [exact_file, *as_index, *as_page]
    return [exact_file, *as_page, *as_index]
