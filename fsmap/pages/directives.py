"""What a page tells search engines: noindex, a redirect, its canonical link; or that it has nothing in it."""

import re
from codecs import BOM_UTF16_BE, BOM_UTF16_LE

import turbohtml
from turbohtml import Document, Element

from fsmap.pages.facts import NO_FACTS, Facts
from fsmap.pages.metadata import attribute, is_live
from fsmap.pages.parsed import parse

_REFRESH = 'meta[http-equiv="refresh" i][content]'
# Google ignores a canonical link that has any of these attributes.
_CANONICAL = "head > link[rel~=canonical i]:not([hreflang], [lang], [media], [type])"
_DRAFT = 'meta[name="quarto:status"][content=draft i]'
_DIRECTIVES = f"meta[name*=robots i], meta[name*=googlebot i], {_DRAFT}, {_REFRESH}, {_CANONICAL}, base[href], noscript"
_DIRECTIVE_TAG = re.compile(rb"<[mlbMLB](?i:eta|ink|ase)")  # meta, link or base, in the spelling that is quickest
_REFRESH_VALUE = re.compile(r"\s*[\d.]+(?:$|(?=[\s;,])\s*[;,]?\s*(?:url\s*=\s*)?(.*))", re.IGNORECASE | re.DOTALL)
_NO_DELAY = re.compile(r"0+(?:\.\d*)?[\s;,]")
_UNAVAILABLE_AFTER = re.compile(r"unavailable_after\s*:\s*(.{1,100})", re.IGNORECASE)
_MOST_CANONICALS = 10

_LARGEST_EMPTY, _LARGEST_STUB = 1024, 8192  # bytes
_MOST_TEXT = 300  # characters: enough for "This page has moved" and an address
_FILLED_IN_BY_THE_SERVER = re.compile(rb"<!--#|<\?(?!xml)|<%")
_FRAME = re.compile(rb"<(?:html|title|body)\b", re.IGNORECASE)

_STRING = r"""(?:"[^"\\\n]*"|'[^'\\\n]*'|`[^`\\$]*`)"""
_LOCATION = r"(?:(?:window|document|self|top)\.){0,2}location"
_TARGET = rf"({_STRING}|\w+)(?:\+{_LOCATION}\.(?:hash|search))*"
_COMMENT_OR_SPACE = re.compile(rf"({_STRING})|//[^\n]*|/\*.*?\*/|<!--|-->|\s+", re.DOTALL)
_DECLARED = re.compile(rf"(?:var|let|const)(\w+)=({_STRING});?")
_DELAYED = re.compile(r"(?:window\.)?setTimeout\((?:function\(\)|\(\)=>)\{?(.*?)\}?(?:,\d+)?\);?", re.DOTALL)
# A table of targets by fragment, and then only assignments, as Quarto writes for an alias.
_LOOKED_UP = re.compile(
    rf"(?:var|let|const)\w+=\{{(?P<table>(?:{_STRING}:{_STRING},?)*)\}};(?:[\w.]+=(?:{_STRING}|[^;{{}}\"'`])*;)*"
    rf"{_LOCATION}(?:(?:\.href)?=\w+|\.(?:replace|assign)\(\w+\));?"
)
_WITHOUT_FRAGMENT = re.compile(rf"""(?:^|,)(?:""|''):({_STRING})""")
_NEXT_FRAME = re.compile(rb'\s*<!DOCTYPE html>(?:<!--[\w-]*-->)?<html id="__next_error__"', re.IGNORECASE)
_NEXT_REDIRECT = re.compile(rb"NEXT_REDIRECT;(?:replace|push);([^\"\s]+?);30[378];")
_GO = re.compile(rf"{_LOCATION}(?:(?:\.href)?={_TARGET}|\.(?:replace|assign)\({_TARGET}\));?")


def parse_head_alone(page: bytes) -> Document | None:
    """The head, parsed, if the rest of the page can hold no directive. It seldom can, and is most of the work."""
    end = page.find(b"</head>")
    if end < 0 or may_be_stub(page) or _DIRECTIVE_TAG.search(page, end):
        return None
    in_lower_case = page[:end].lower()
    if b"<noscript" in in_lower_case and b"refresh" in in_lower_case:  # which counts only if the body is empty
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
        if redirect and any(_NO_DELAY.match(attribute(element, "content")) for element in refreshes):
            facts = facts._replace(redirects_at_once=True)
    return facts


def _with_robots(facts: Facts, metas: list[Element]) -> Facts:
    for meta in reversed(metas):  # so that the first one's line is given
        if meta.matches(_DRAFT):
            facts = facts._replace(draft_line=_line(meta))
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
    """None if a browser would ignore the tag."""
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


def may_be_stub(markup: bytes) -> bool:
    """Whether `is_empty` or `script_redirect` could find anything, for which they need the body."""
    is_small = len(markup) <= _LARGEST_EMPTY or (len(markup) <= _LARGEST_STUB and b"location" in markup)
    return is_small or bool(_NEXT_FRAME.match(markup))


def is_fragment(markup: bytes) -> bool:
    """Whether it has no `html`, `title` or `body` tag, like a piece that is made to be included in other pages."""
    return not (
        _FRAME.search(markup)
        or markup.startswith((BOM_UTF16_LE, BOM_UTF16_BE))
        or _FILLED_IN_BY_THE_SERVER.search(markup)
    )


def is_empty(markup: bytes, document: Document) -> bool:
    """Whether it has no text, and no element but those that every document has."""
    if len(markup) > _LARGEST_EMPTY or _FILLED_IN_BY_THE_SERVER.search(markup) or document.text.strip():
        return False
    return not document.select_one(":not(html, head, title, body, meta[charset], br, p)")


def script_redirect(markup: bytes, document: Document, in_noscript: str) -> tuple[str, int] | None:
    """Where a page with next to no text sends the reader, and the line of its only script.

    A script that does anything else may well show the page to some readers. It counts only if it names `in_noscript`,
    the target of a meta refresh for readers who have no scripts.
    """
    if _NEXT_FRAME.match(markup) and (found := _NEXT_REDIRECT.search(markup)):  # what Next.js exports for redirect()
        return found[1].decode(errors="replace"), markup.count(b"\n", 0, found.start()) + 1
    if len(markup) > _LARGEST_STUB or b"location" not in markup:
        return None
    scripts = [each for each in document.select("script:not([type*=json i])") if is_live(each)]
    if len(scripts) != 1 or scripts[0].attr("src") or _text_length(document) > _MOST_TEXT:
        return None
    code = scripts[0].text
    target = _only_target(code) or (in_noscript if in_noscript in code and "location" in code else "")
    return (target, scripts[0].source_line or 1) if target else None


def _only_target(code: str) -> str:
    """The address in a script that only goes there, perhaps by way of a variable or a table, or after a delay."""
    code = _COMMENT_OR_SPACE.sub(lambda found: found[1] or "", code)
    if looked_up := _LOOKED_UP.fullmatch(code):
        usual = _WITHOUT_FRAGMENT.search(looked_up["table"]) or re.search(rf"\|\|({_STRING});", code)
        return usual[1][1:-1].strip() if usual else ""
    variables = {}
    if declared := _DECLARED.match(code):
        variables, code = {declared[1]: declared[2]}, code[declared.end() :]
    if delayed := _DELAYED.fullmatch(code):
        code = delayed[1]
    if not (go := _GO.fullmatch(code)):
        return ""
    target = go[1] or go[2]
    return (variables.get(target, "") if target[0] not in "\"'`" else target)[1:-1].strip()


def _text_length(document: Document) -> int:
    def length(element: Element) -> int:
        return len("".join(element.text.split()))

    unseen = document.select("body :is(script, style, noscript)")
    return sum(map(length, document.select("body"))) - sum(map(length, unseen))
