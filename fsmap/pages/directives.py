"""What a page tells search engines: noindex, a redirect, its canonical link."""

import re

import turbohtml
from turbohtml import Document, Element

from fsmap.pages.facts import NO_FACTS, Facts
from fsmap.pages.parsed import attribute, is_live, parse
from fsmap.pages.stubs import is_empty, is_fragment, may_be_stub, script_redirect

_REFRESH = 'meta[http-equiv="refresh" i][content]'
# Google disregards a canonical link that has any of these attributes.
_CANONICAL = "head > link[rel~=canonical i]:not([hreflang], [lang], [media], [type])"
_DIRECTIVES = f"meta[name*=robots i], meta[name*=googlebot i], {_REFRESH}, {_CANONICAL}, base[href], noscript"
_DIRECTIVE_TAG = re.compile(rb"<[mlbMLB](?i:eta|ink|ase)")  # meta, link or base, in the spelling that is quickest
_REFRESH_VALUE = re.compile(r"\s*[\d.]+(?:$|(?=[\s;,])\s*[;,]?\s*(?:url\s*=\s*)?(.*))", re.IGNORECASE | re.DOTALL)
_UNAVAILABLE_AFTER = re.compile(r"unavailable_after\s*:\s*(.{1,100})", re.IGNORECASE)
_MOST_CANONICALS = 10


def parse_head_alone(page: bytes) -> Document | None:
    """The head, parsed, if the rest of the page can hold no directive. It seldom can, and is most of the work."""
    end = page.find(b"</head>")
    if end < 0 or may_be_stub(page) or _DIRECTIVE_TAG.search(page, end) or b"<noscript" in page[:end].lower():
        return None
    head = parse(page[:end])
    return None if any(error.code == "eof-in-tag" for error in head.errors) else head


def directives_in(markup: bytes, document: Document, is_head_alone: bool = False) -> Facts:
    robots: list[Element] = []
    canonicals: list[Element] = []
    refreshes: list[Element] = []  # meta tags, and noscript elements that may hold one
    base = None
    for element in filter(is_live, document.select(_DIRECTIVES)):
        tag = element.tag
        if tag == "link":
            canonicals += [element] if attribute(element, "href") else []
        elif tag == "base":
            base = attribute(element, "href") if base is None else base
        elif tag == "noscript":
            refreshes += [element] if "refresh" in element.text.lower() else []
        else:
            robots += [element] if element.attr("name") else []
            refreshes += [element] if element.matches(_REFRESH) else []
    facts = (
        Facts(base=base or "", is_fragment=lacks_frame) if (lacks_frame := is_fragment(markup)) or base else NO_FACTS
    )
    if robots:
        facts = _with_robots(facts, robots)
    if canonicals:
        first, *others = dict.fromkeys(attribute(link, "href") for link in canonicals[:_MOST_CANONICALS])
        facts = facts._replace(canonical=first, canonical_line=_line(canonicals[0]), other_canonicals=tuple(others))
    if refreshes or (not is_head_alone and may_be_stub(markup)):
        redirect, line = _redirect(markup, document, refreshes) or ("", 0)
        facts = facts._replace(redirect=redirect, redirect_line=line, is_empty=is_empty(markup, document))
    return facts


def _with_robots(facts: Facts, metas: list[Element]) -> Facts:
    for meta in reversed(metas):  # so that the first one's line is given
        if attribute(meta, "name").lower() not in ("robots", "googlebot"):
            continue
        content = attribute(meta, "content")
        # In `max-image-preview: none`, the none belongs to the name before it.
        tokens = re.split(r"[\s,;]+", ":".join(map(str.strip, content.lower().split(":"))))
        if "noindex" in tokens or "none" in tokens:
            facts = facts._replace(noindex_line=_line(meta))
        if ending := _UNAVAILABLE_AFTER.search(content):
            facts = facts._replace(unavailable_after=ending[1], unavailable_line=_line(meta))
    return facts


def _redirect(markup: bytes, document: Document, refreshes: list[Element]) -> tuple[str, int] | None:
    """The target, which is empty for a reload, and its line. A refresh in `noscript` counts only in a stub."""
    has_empty_body = None
    in_noscript = ""
    for element in refreshes:
        meta = element if element.tag == "meta" else parse(element.text).select_one(_REFRESH)
        if (target := _refresh_target(meta) if meta else None) is None:
            continue
        if meta is not element and has_empty_body is None:
            has_empty_body = _has_empty_body(document)
        if meta is element or has_empty_body:
            return target, _line(element)
        in_noscript = in_noscript or target
    return script_redirect(markup, document, in_noscript)


def _refresh_target(meta: Element) -> str | None:
    """None if a browser would disregard the tag."""
    if not (value := _REFRESH_VALUE.match(attribute(meta, "content"))):
        return None
    target = value[1] or ""
    return (target[1:].partition(target[0])[0] if target.startswith(("'", '"')) else target).strip()


def _has_empty_body(document: Document) -> bool:
    body = document.select_one("body")
    return not body or not (
        body.select_one(":scope > :not(script, noscript, style, template, meta, link)")
        or any(isinstance(child, turbohtml.Text) and child.data.strip() for child in body.children)
    )


def _line(element: Element) -> int:
    return element.source_line or 1
