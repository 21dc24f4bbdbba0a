"""Reads the rules that set `X-Robots-Tag` and `Link`, and works out whether they keep a page out of search engines."""

import re
from collections.abc import Iterable, Set
from typing import Literal, NamedTuple

from fsmap.hosts.files import Fields, lines_in, report_mistake
from fsmap.scan.rulefiles import RuleFile
from fsmap.scan.skips import Skip
from fsmap.scan.tally import Tally
from fsmap.standards.headers import LINK_HEADER, ROBOTS_HEADER, canonical_references, says_noindex
from fsmap.standards.urls import resolve, same_page

INDEXING_HEADERS = (ROBOTS_HEADER, LINK_HEADER)  # Rules about any other header are ignored.

_PLACEHOLDER = re.compile(r"[/<]:[A-Za-z]|\$\w")
_PATH_OR_URL = re.compile(r"/|[^\s:]++://")

# `append` joins the value to an existing header, and `add` sends a second header.
EditAction = Literal["set", "append", "add", "setifempty", "unset"]


class HeaderEdit(NamedTuple):
    """One change that a rule makes to a response's headers."""

    action: EditAction
    name: str  # in lower case
    value: str
    place: str
    is_always: bool = False  # for Apache's `Header always`, whose headers are kept apart from the others


class _SentHeader(NamedTuple):
    value: str
    place: str


def skip_by_headers(url: str, edits: Iterable[tuple[HeaderEdit, bool]], ignored_places: Set[str]) -> Skip | None:
    """Apply the header edits, and return a `Skip` if the headers then say noindex or name another canonical URL.

    Otherwise return None. Each edit is paired with whether it certainly applies, and an uncertain edit never causes a
    `Skip`. An edit whose `file:line` is in `ignored_places` is not applied.
    """
    headers_by_key: dict[tuple[str, bool], list[_SentHeader]] = {}
    for edit, is_sure in edits:
        if edit.place not in ignored_places:
            key = (edit.name, edit.is_always)
            headers_by_key[key] = _after_edit(headers_by_key.get(key, []), edit, is_sure)

    links: list[_SentHeader] = []
    for (name, _), headers in headers_by_key.items():
        for header in headers:
            if name == ROBOTS_HEADER and says_noindex(header.value):
                return Skip("noindex", "the host sends a noindex header with it", header.place)
            if name == LINK_HEADER:
                links.append(header)
    return _skip_by_canonical(url, links)


def _skip_by_canonical(url: str, links: list[_SentHeader]) -> Skip | None:
    """Return a `Skip` if the `Link` headers name another page as canonical."""
    links_by_target = {}
    for link in links:
        for reference in canonical_references(link.value):
            links_by_target[resolve(reference, url)] = link
    if len(links_by_target) != 1:  # Canonical links that disagree cancel each other.
        return None
    target, link = links_by_target.popitem()
    if not target or _PLACEHOLDER.search(link.value) or same_page(target, url):
        return None
    return Skip("canonical", f"the host's canonical header names {target}", link.place, target)


def _after_edit(headers: list[_SentHeader], edit: HeaderEdit, is_sure: bool) -> list[_SentHeader]:
    """Apply an edit to `headers`, which all have the edit's header name, and return the resulting headers.

    If the edit may not apply (`is_sure` is false), assume the outcome that is likelier to keep the page listed.
    """
    if edit.action == "unset":
        return []
    if not is_sure:
        may_lift_noindex = edit.action == "set" and not says_noindex(edit.value)
        if headers and not may_lift_noindex:
            return headers
        return [_SentHeader("", edit.place)]  # The empty value stops a later `setifempty` from counting.

    new_header = _SentHeader(edit.value, edit.place)
    if edit.action == "set" or not headers:
        return [new_header]
    if edit.action == "append":
        first, *others = headers
        first_decides = says_noindex(first.value) or canonical_references(first.value)
        place = first.place if first_decides else edit.place
        return [_SentHeader(f"{first.value}, {edit.value}", place), *others]
    if edit.action == "add":
        return [*headers, new_header]
    return headers


class HeaderBlock(NamedTuple):
    """A pattern in a `_headers` file, with the lines under it."""

    pattern: str
    edits: list[HeaderEdit]  # each is a `set` or an `unset` of one of the `INDEXING_HEADERS`


def header_blocks(file: RuleFile, tally: Tally) -> list[HeaderBlock]:
    """Parse a `_headers` file, as Netlify and Cloudflare use."""
    blocks: list[HeaderBlock] = []
    for line, place in lines_in(file, tally):
        if _PATH_OR_URL.match(line):
            blocks.append(HeaderBlock(line, []))
            continue
        name, colon, value = line.partition(":")
        is_removal = name.startswith("! ") and not colon
        if not blocks or not (colon or is_removal):
            report_mistake("write a path that starts with /, and under it Name: value", place, tally)
            # The line may be meant as a path, so the headers under it must not join the previous block.
            blocks.append(HeaderBlock("", []))
            continue
        name = name.removeprefix("! ").strip().lower()
        if name in INDEXING_HEADERS:
            action: EditAction = "unset" if is_removal else "set"
            blocks[-1].edits.append(HeaderEdit(action, name, value.strip(), place))
    return blocks


def edits_in_list(block: Fields) -> list[HeaderEdit]:
    """Return the edits in a block of the form `"headers": [{"key": NAME, "value": VALUE}]`."""
    edits = []
    for header in block.tables("headers"):
        name = header.text("key").lower()
        if name in INDEXING_HEADERS:
            edits.append(HeaderEdit("set", name, header.text("value"), header.place))
    return edits


def edits_in_object(headers: Fields) -> list[HeaderEdit]:
    """Return the edits in an object of the form `{NAME: VALUE}`."""
    names = [name for name in headers.values if name.lower() in INDEXING_HEADERS]
    return [HeaderEdit("set", name.lower(), headers.text(name), headers.place) for name in names]
