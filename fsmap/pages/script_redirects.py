"""Recognises a page whose only purpose is to redirect the reader with a script."""

import re
from typing import NamedTuple

from turbohtml import Document, Element

from fsmap.pages.facts import LARGEST_STUB
from fsmap.pages.metadata import is_live

_MOST_TEXT = 300  # This many characters are enough for "This page has moved" and a URL.

_STRING = r"""(?:"[^"\\\n]*"|'[^'\\\n]*'|`[^`\\$]*`)"""
_LOCATION = r"(?:(?:window|document|self|top)\.){0,2}location"
_TARGET = rf"({_STRING}|\w+)(?:\+{_LOCATION}\.(?:hash|search))*"
_STRING_COMMENT_OR_SPACE = re.compile(rf"({_STRING})|//[^\n]*|/\*.*?\*/|<!--|-->|\s+", re.DOTALL)
# The patterns below match code from which comments and white space have been removed.
_NAVIGATION = re.compile(rf"{_LOCATION}(?:(?:\.href)?={_TARGET}|\.(?:replace|assign)\({_TARGET}\));?")
_DECLARATION = re.compile(rf"(?:var|let|const)(\w+)=({_STRING});?")
_DELAYED = re.compile(r"(?:window\.)?setTimeout\((?:function\(\)|\(\)=>)\{?(.*?)\}?(?:,\d+)?\);?", re.DOTALL)
# For an alias, Quarto writes a table of targets by fragment, and then only assignments.
_TABLE_LOOKUP = re.compile(
    rf"(?:var|let|const)\w+=\{{(?P<table>(?:{_STRING}:{_STRING},?)*)\}};(?:[\w.]+=(?:{_STRING}|[^;{{}}\"'`])*;)*"
    rf"{_LOCATION}(?:(?:\.href)?=\w+|\.(?:replace|assign)\(\w+\));?"
)
_ENTRY_FOR_NO_FRAGMENT = re.compile(rf"""(?:^|,)(?:""|''):({_STRING})""")
_FALLBACK_TARGET = re.compile(rf"\|\|({_STRING});")

# Next.js exports a call of redirect() as an error page, with the target in its data.
_NEXT_JS_ERROR_PAGE = re.compile(rb'\s*<!DOCTYPE html>(?:<!--[\w-]*-->)?<html id="__next_error__"', re.IGNORECASE)
_NEXT_JS_REDIRECT = re.compile(rb"NEXT_REDIRECT;(?:replace|push);([^\"\s]+?);30[378];")


class Redirect(NamedTuple):
    """A redirect in a page's HTML, and the line that it is on."""

    target: str  # This is as the page wrote it, and is empty if the page only reloads itself.
    line: int


def may_redirect_by_script(markup: bytes) -> bool:
    """Return whether `script_redirect` could find anything in the page. This needs no parse."""
    if len(markup) <= LARGEST_STUB and b"location" in markup:
        return True
    return bool(_NEXT_JS_ERROR_PAGE.match(markup))


def script_redirect(markup: bytes, document: Document, noscript_target: str) -> Redirect | None:
    """Return the redirect of a page that has one script and almost no text, or None for any other page.

    A script that does more than redirect may well show the page to some readers. Such a script counts only if it names
    `noscript_target`, which is where a meta refresh sends readers who have turned scripts off.
    """
    if _NEXT_JS_ERROR_PAGE.match(markup):
        match = _NEXT_JS_REDIRECT.search(markup)
        if match:
            line = markup.count(b"\n", 0, match.start()) + 1
            return Redirect(match[1].decode(errors="replace"), line)
    if len(markup) > LARGEST_STUB or b"location" not in markup:
        return None
    scripts = [script for script in document.select("script:not([type*=json i])") if is_live(script)]
    if len(scripts) != 1:
        return None
    script = scripts[0]
    if script.attr("src") or _visible_text_length(document) > _MOST_TEXT:
        return None
    code = script.text
    target = _target_of_plain_redirect(code)
    if not target and noscript_target in code and "location" in code:
        target = noscript_target
    return Redirect(target, script.source_line or 1) if target else None


def _target_of_plain_redirect(code: str) -> str:
    """Return the URL in a script that does nothing but go there, or "" for any other script.

    The script may keep the URL in a variable or a table, and may wait before it goes.
    """
    code = _STRING_COMMENT_OR_SPACE.sub(lambda match: match[1] or "", code)  # Of the three, only strings are kept.
    lookup = _TABLE_LOOKUP.fullmatch(code)
    if lookup:
        default = _ENTRY_FOR_NO_FRAGMENT.search(lookup["table"]) or _FALLBACK_TARGET.search(code)
        return _unquoted(default[1]) if default else ""
    variables = {}
    declaration = _DECLARATION.match(code)
    if declaration:
        variables[declaration[1]] = declaration[2]
        code = code[declaration.end() :]
    delayed = _DELAYED.fullmatch(code)
    if delayed:
        code = delayed[1]
    navigation = _NAVIGATION.fullmatch(code)
    if not navigation:
        return ""
    target = navigation[1] or navigation[2]
    is_variable = target[0] not in "\"'`"
    if is_variable:
        target = variables.get(target, "")
    return _unquoted(target)


def _unquoted(string_literal: str) -> str:
    return string_literal[1:-1].strip()


def _visible_text_length(document: Document) -> int:
    """Return how many characters the body shows, not counting white space."""

    def length(element: Element) -> int:
        return len("".join(element.text.split()))

    hidden = document.select("body :is(script, style, noscript)")
    return sum(map(length, document.select("body"))) - sum(map(length, hidden))
