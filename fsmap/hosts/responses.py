"""A request to the host, its response, and how the host finds the file for one."""

from collections.abc import Set
from dataclasses import dataclass, field
from typing import NamedTuple, Protocol

from fsmap.hosts.styles import Spellings, Style
from fsmap.scan.rulefiles import RuleFiles
from fsmap.scan.skips import Skip
from fsmap.standards.urls import HTML_SUFFIXES, decode_path, encode_path, resolve

UNKNOWN = 0  # in place of a status
REDIRECTS = (301, 302, 303, 307, 308)
MADE_UP_NAME = "qzx7"  # which no rule would single out
_TRY_LATER = (408, 429)


class Response(NamedTuple):
    """A file, a redirect, a refusal, nothing (404 with no `place`), or `UNKNOWN`."""

    status: int
    place: str = ""  # the file and line of the rule or condition that decides. Empty if the host does it by itself
    target: str = ""  # the URL that it redirects to, or fetches as a proxy. Empty for a redirect if that is not known
    file: bytes | None = None  # that it serves, by its path in the site
    by_headers: Skip | None = None  # if its headers keep it from the index
    possible: tuple["Response", ...] = ()  # if it is unknown. The first is the one where no condition holds
    cause: str = ""  # a clause for people, where the status does not say it all

    @property
    def is_redirect(self) -> bool:
        return self.status in REDIRECTS

    @property
    def is_refusal(self) -> bool:
        """Whether a rule answers with a lasting 4xx. A 429 or 503 is none, since crawlers come back."""
        return bool(self.place) and 400 <= self.status < 500 and self.status not in _TRY_LATER


NOT_FOUND = Response(404)


class SiteFiles(Protocol):
    """What a host may ask about the files. Paths are those in the site."""

    def is_file(self, path: bytes) -> bool: ...

    def is_folder(self, path: bytes) -> bool: ...

    def rule_files(self, folder: bytes) -> RuleFiles: ...


@dataclass(slots=True)
class Request:
    """A crawler's GET. It has no login and no cookie that is known."""

    url: str
    path: str  # the URL's, escaped
    query: str
    base_path: bytes  # the base URL's, unescaped
    style: Style
    files: SiteFiles
    passed_over: Set[str]  # the places of the rules to ignore
    assumed: Set[str]  # the places of the conditions to take as true
    unsettled: list[str] = field(default_factory=list)  # the places that `holds` was asked about

    def holds(self, outcome: bool | None, place: str) -> bool:
        """Whether the rule at `place` applies. If `outcome` is None, the request will be answered both ways."""
        if outcome is False or place in self.passed_over:
            return False
        if outcome is None and place not in self.unsettled:
            self.unsettled.append(place)
        return outcome or place in self.assumed

    def address_of(self, path: str) -> bytes | None:
        """A URL's path as a path in the site. None if no file could have it."""
        decoded = decode_path(path)
        if not decoded.startswith(self.base_path) or b"\0" in decoded or b"/../" in decoded + b"/":
            return None
        return decoded[len(self.base_path) :]

    def redirect(self, status: int, target: str | None, place: str = "") -> Response:
        """As on nearly all hosts, the query goes along unless the target has its own. None is an unknown target."""
        if target is None:
            return Response(status, place)
        url = resolve(target, self.url) or target
        return Response(status, place, f"{url}?{self.query}" if self.query and "?" not in url else url)


def serve_file(request: Request, path: str, index_names: tuple[bytes, ...]) -> Response:
    """What the host answers for a URL's path when no rule steps in."""
    style = request.style
    if (address := request.address_of(path)) is None:
        is_base = request.address_of(f"{path}/") == b""
        return request.redirect(style.status, f"{path}/") if is_base else NOT_FOUND
    for file, stem, spellings, spelling in _candidates(address, style, index_names):
        if (wanted := spellings.leads_to(spelling)) and request.files.is_file(file):
            new = {"keep": file, "bare": stem, "slash": stem + b"/" if stem else b""}[wanted]
            if wanted == spelling or new == address:
                return Response(200, file=file)
            return request.redirect(style.status, encode_path(request.base_path + new))
    if style.redirects_to_lower_case and address != address.lower():
        lower = encode_path(request.base_path + address.lower())
        if serve_file(request, lower, index_names) != NOT_FOUND:
            return request.redirect(style.status, lower)
    return NOT_FOUND


def _candidates(
    address: bytes, style: Style, index_names: tuple[bytes, ...]
) -> list[tuple[bytes, bytes, Spellings, str]]:
    """Each file that could answer, the first to be tried first: with its stem, its kind, and the address's spelling."""
    stem, spelling = (address[:-1], "slash") if address.endswith(b"/") or not address else (address, "bare")
    folder, _, name = stem.rpartition(b"/")
    inside = stem + b"/" if stem else b""
    indexes = style.indexes if stem else Spellings.all("slash")  # the root has no address without its slash
    as_index = [(inside + each, stem, indexes, spelling) for each in index_names]
    if not stem:
        return as_index
    if name + b".html" in index_names and style.files.leads_to("bare"):  # as in /a/index
        as_parents_index = (stem + b".html", folder, style.indexes, "keep")
        return [*as_index, as_parents_index] if spelling == "slash" else [as_parents_index, *as_index]
    suffixes = HTML_SUFFIXES if style.drops_any_suffix else (b".html",)
    as_file = [(stem + suffix, stem, style.files, spelling) for suffix in suffixes]
    others = [*as_index, *as_file] if spelling in ("slash", style.indexes.usual) else [*as_file, *as_index]
    if spelling == "slash":
        return others
    if name in index_names[:1]:
        return [(address, folder, style.indexes, "keep"), *others]
    kind = style.files if name.endswith(b".html") and name != b".html" else Spellings("keep")
    return [(address, address.removesuffix(b".html"), kind, "keep"), *others]
