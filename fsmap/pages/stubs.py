"""Small files that are no real page: those with nothing in them, and those that only send the reader on."""

import re
from codecs import BOM_UTF16_BE, BOM_UTF16_LE

from turbohtml import Document, Element

from fsmap.pages.parsed import is_live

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
_NEXT_FRAME = re.compile(rb'\s*<!DOCTYPE html>(?:<!--[\w-]*-->)?<html id="__next_error__"', re.IGNORECASE)
_NEXT_REDIRECT = re.compile(rb"NEXT_REDIRECT;(?:replace|push);([^\"\s]+?);30[378];")
_GO = re.compile(rf"{_LOCATION}(?:(?:\.href)?={_TARGET}|\.(?:replace|assign)\({_TARGET}\));?")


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
    """The address in a script that only goes there, perhaps by way of one variable or after a delay."""
    code = _COMMENT_OR_SPACE.sub(lambda found: found[1] or "", code)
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
