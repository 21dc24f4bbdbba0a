"""Reads what a page tells search engines, such as noindex, a redirect or a canonical link, and whether it is empty."""

import re
from codecs import BOM_UTF16_BE, BOM_UTF16_LE

from turbohtml import Document, Element, Text

from fsmap.pages.facts import NO_FACTS, Facts
from fsmap.pages.metadata import attribute, is_live
from fsmap.pages.parsed import parse
from fsmap.pages.script_redirects import Redirect, may_redirect_by_script, script_redirect

_REFRESH = 'meta[http-equiv="refresh" i][content]'
# Google ignores a canonical link that has any of these attributes.
_CANONICAL = "head > link[rel~=canonical i]:not([hreflang], [lang], [media], [type])"
_DRAFT = 'meta[name="quarto:status"][content=draft i]'
_DIRECTIVES = f"meta[name*=robots i], meta[name*=googlebot i], {_DRAFT}, {_REFRESH}, {_CANONICAL}, base[href], noscript"
_DIRECTIVE_TAG = re.compile(rb"<[mlbMLB](?i:eta|ink|ase)")  # This is the fastest way to find meta, link or base.
_REFRESH_VALUE = re.compile(r"\s*[\d.]+(?:$|(?=[\s;,])\s*[;,]?\s*(?:url\s*=\s*)?(.*))", re.IGNORECASE | re.DOTALL)
_NO_DELAY = re.compile(r"0+(?:\.\d*)?[\s;,]")
_UNAVAILABLE_AFTER = re.compile(r"unavailable_after\s*:\s*(.{1,100})", re.IGNORECASE)
_MOST_CANONICALS = 10

_MOST_BYTES_IF_EMPTY = 1024
_SERVER_SIDE_CODE = re.compile(rb"<!--#|<\?(?!xml)|<%")
_WHOLE_PAGE_TAG = re.compile(rb"<(?:html|title|body)\b", re.IGNORECASE)


def parse_head_alone(markup: bytes) -> Document | None:
    """Parse only the page's head, or return None if the rest of the page could hold a directive.

    The body seldom holds one, and parsing it is most of the work.
    """
    end = markup.find(b"</head>")
    if end < 0 or _may_be_empty_or_a_stub(markup) or _DIRECTIVE_TAG.search(markup, end):
        return None
    in_lower_case = markup[:end].lower()
    if b"<noscript" in in_lower_case and b"refresh" in in_lower_case:  # That refresh counts only if the body is empty.
        return None
    head = parse(markup[:end])
    was_cut_inside_a_tag = any(error.code == "eof-in-tag" for error in head.errors)
    return None if was_cut_inside_a_tag else head


def directives_in(markup: bytes, document: Document, is_head_alone: bool = False) -> Facts:
    """Return the facts that decide whether the page is listed."""
    named_metas: list[Element] = []
    canonicals: list[Element] = []
    refreshes: list[Element] = []  # These are meta tags, and noscript elements that may hold one.
    base = None
    for element in filter(is_live, document.select(_DIRECTIVES)):
        tag = element.tag
        if tag == "link":
            if attribute(element, "href"):
                canonicals.append(element)
        elif tag == "base":
            if base is None:
                base = attribute(element, "href")
        elif tag == "noscript":
            if "refresh" in element.text.lower():
                refreshes.append(element)
        else:
            if element.attr("name"):
                named_metas.append(element)
            if element.matches(_REFRESH):
                refreshes.append(element)

    facts = NO_FACTS
    is_fragment = _is_fragment(markup)
    if is_fragment or base:
        facts = Facts(base=base or "", is_fragment=is_fragment)
    if named_metas:
        facts = _with_robots_and_draft(facts, named_metas)
    if canonicals:
        first, *others = dict.fromkeys(attribute(link, "href") for link in canonicals[:_MOST_CANONICALS])
        facts = facts._replace(canonical=first, canonical_line=_line(canonicals[0]), other_canonicals=tuple(others))
    if refreshes or (not is_head_alone and _may_be_empty_or_a_stub(markup)):
        target, line = _redirect_in(markup, document, refreshes) or ("", 0)
        facts = facts._replace(redirect=target, redirect_line=line, is_empty=_is_empty(markup, document))
        if target and any(_NO_DELAY.match(attribute(element, "content")) for element in refreshes):
            facts = facts._replace(redirects_at_once=True)
    return facts


def _with_robots_and_draft(facts: Facts, metas: list[Element]) -> Facts:
    """Add what these meta tags say about noindex, `unavailable_after` and being a draft."""
    for meta in reversed(metas):  # The first tag is read last, so that its line is the one reported.
        if meta.matches(_DRAFT):
            facts = facts._replace(draft_line=_line(meta))
        if attribute(meta, "name").lower() not in ("robots", "googlebot"):
            continue
        content = attribute(meta, "content")
        # In `max-image-preview: none`, the none belongs to the name before it.
        without_space_at_colons = ":".join(map(str.strip, content.lower().split(":")))
        tokens = re.split(r"[\s,;]+", without_space_at_colons)
        if "noindex" in tokens or "none" in tokens:
            facts = facts._replace(noindex_line=_line(meta))
        expiry = _UNAVAILABLE_AFTER.search(content)
        if expiry:
            facts = facts._replace(unavailable_after=expiry[1], unavailable_line=_line(meta))
    return facts


def _redirect_in(markup: bytes, document: Document, refreshes: list[Element]) -> Redirect | None:
    """Return the page's redirect, by a meta refresh or by a script.

    A refresh in `noscript` counts only if the body is empty, or if the page's script goes to the same place.
    """
    has_empty_body = None
    noscript_target = ""
    for element in refreshes:
        is_noscript = element.tag != "meta"
        meta = parse(element.text).select_one(_REFRESH) if is_noscript else element
        target = _refresh_target(meta) if meta else None
        if target is None:
            continue
        if is_noscript and has_empty_body is None:
            has_empty_body = _has_empty_body(document)
        if not is_noscript or has_empty_body:
            return Redirect(target, _line(element))
        noscript_target = noscript_target or target
    return script_redirect(markup, document, noscript_target)


def _refresh_target(meta: Element) -> str | None:
    """Return where a meta refresh leads. Return "" for a reload, and None if a browser would ignore the tag."""
    value = _REFRESH_VALUE.match(attribute(meta, "content"))
    if not value:
        return None
    target = value[1] or ""
    if target.startswith(("'", '"')):
        quotation_mark = target[0]
        target = target[1:].partition(quotation_mark)[0]
    return target.strip()


def _has_empty_body(document: Document) -> bool:
    """Return whether the body has no text, and no element that a browser would show."""
    body = document.select_one("body")
    if not body:
        return True
    if body.select_one(":scope > :not(script, noscript, style, template, meta, link)"):
        return False
    return not any(isinstance(child, Text) and child.data.strip() for child in body.children)


def _line(element: Element) -> int:
    return element.source_line or 1


def _may_be_empty_or_a_stub(markup: bytes) -> bool:
    """Return whether the page could be empty or could redirect by script. If so, its body must be parsed to tell."""
    return len(markup) <= _MOST_BYTES_IF_EMPTY or may_redirect_by_script(markup)


def _is_fragment(markup: bytes) -> bool:
    """Return whether the file has no `html`, `title` or `body` tag, like a piece that other pages include."""
    if _WHOLE_PAGE_TAG.search(markup):
        return False
    # The search cannot see tags in UTF-16, or those that the server will add.
    return not (markup.startswith((BOM_UTF16_LE, BOM_UTF16_BE)) or _SERVER_SIDE_CODE.search(markup))


def _is_empty(markup: bytes, document: Document) -> bool:
    """Return whether the page has no text, and no elements other than those of a blank document."""
    if len(markup) > _MOST_BYTES_IF_EMPTY or _SERVER_SIDE_CODE.search(markup) or document.text.strip():
        return False
    return not document.select_one(":not(html, head, title, body, meta[charset], br, p)")
