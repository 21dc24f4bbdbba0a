"""Which elements may stand where, as the official schemas have it."""

import re
from collections.abc import Iterator

from fsmap.sitemap.reader import ENTRY_NAMES, XML_SPACE, Element, Sitemap
from fsmap.validate import checks
from fsmap.validate.checks import Problem
from fsmap.validate.extensions import check_extensions

_FIELDS = {"url": ("loc", "lastmod", "changefreq", "priority"), "sitemap": ("loc", "lastmod")}
_SCHEMA_HINT = re.compile(r"http://www\.w3\.org/2001/XMLSchema-instance}(?:s|noNamespaceS)chemaLocation")


def check_head(sitemap: Sitemap) -> Iterator[Problem]:
    root = sitemap.root
    if sitemap.encoding and sitemap.encoding.upper() != "UTF-8":
        yield Problem(checks.ENCODING, 1, f"it declares {sitemap.encoding}")
    if not sitemap.is_text and root.namespace != checks.NAMESPACE:
        yield Problem(checks.WRONG_NAMESPACE, root.line, root.namespace or f"<{root.name}> has none")
    yield from _check_attributes(root)


def is_entry(element: Element, root: Element) -> bool:
    # Going by the root's namespace keeps a wrong one to a single finding.
    return element.name == ENTRY_NAMES[root.name] and element.namespace == root.namespace


def check_other(element: Element, root: Element, follows_entry: bool) -> Iterator[Problem]:
    """For a child of the root that is not an entry."""
    if not element.name:
        yield Problem(checks.UNEXPECTED, element.line, f"text between entries: {element.text.strip(XML_SPACE)}")
    elif not _is_extension(element, root):
        yield _out_of_place(element, root)
    elif follows_entry:
        yield Problem(checks.UNEXPECTED, element.line, f"the extension <{element.name}> after the first entry")
    else:
        yield from check_extensions([element])


def check_entry(entry: Element) -> Iterator[Problem]:
    fields = _FIELDS[entry.name]
    extensions = []
    has_loc, reached, previous = False, -1, ""
    for child in entry.children:
        if child.namespace == entry.namespace and child.name in fields:
            rank = fields.index(child.name)
            if rank <= reached:
                yield Problem(checks.ORDER, child.line, f"<{child.name}> after <{previous}>")
            if child.children:
                yield _out_of_place(child.children[0], child)
            if child.attributes:
                yield from _check_attributes(child)
            has_loc, reached, previous = has_loc or child.name == "loc", rank, child.name
        elif _is_extension(child, entry):
            extensions.append(child)
            reached, previous = len(fields), child.name
        else:
            yield _out_of_place(child, entry)
    if not has_loc:
        yield Problem(checks.MISSING_LOC, entry.line)
    if text := entry.text.strip(XML_SPACE):
        yield Problem(checks.UNEXPECTED, entry.line, f"text in <{entry.name}>: {text}")
    if entry.attributes:
        yield from _check_attributes(entry)
    if extensions:
        yield from check_extensions(extensions)


def _is_extension(element: Element, parent: Element) -> bool:
    """A misspelling of the protocol's own namespace does not make one."""
    return element.namespace not in ("", parent.namespace) and "sitemaps.org/" not in element.namespace


def _out_of_place(element: Element, parent: Element) -> Problem:
    namespace = "" if element.namespace == parent.namespace else f' xmlns="{element.namespace}"'
    return Problem(checks.UNEXPECTED, element.line, f"<{element.name}{namespace}> in <{parent.name}>")


def _check_attributes(element: Element) -> Iterator[Problem]:
    for name in element.attributes:
        if not _SCHEMA_HINT.fullmatch(name):
            shown = name.rpartition("}")[2]
            yield Problem(checks.UNEXPECTED, element.line, f"the attribute {shown} of <{element.name}>")
