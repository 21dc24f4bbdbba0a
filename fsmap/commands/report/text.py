"""Prepares users' text for the page, so that it is printable, has no secrets, and is no longer than a URL may be."""

import os
import re

from markupsafe import Markup, escape

from fsmap.wording import printable

MAX_LENGTH = 2048
_IN_BACKTICKS = re.compile(r"(?<!\S)`(.+?)`(?![^\s,.;)])")  # search.js has the same pattern.


def for_display(text: str | bytes, max_length: int = MAX_LENGTH) -> str:
    """Return printable text with no URL's password. A long text loses its middle, since a path's ends say the most."""
    text = printable(os.fsdecode(text))
    if len(text) <= max_length:
        return text
    half = max_length // 2
    return f"{text[:half]}…{text[1 - half :]}"


def with_code(message: str) -> Markup:
    """Return a message as HTML, with a `code` element for each piece that is in backticks."""
    html = Markup()
    for index, piece in enumerate(_IN_BACKTICKS.split(message)):
        is_in_backticks = index % 2 == 1
        if is_in_backticks:
            html += Markup("<code>{}</code>").format(piece)
        else:
            html += escape(piece)
    return html


def size_in_page(text: str) -> int:
    """Return the size of the text in bytes, once it is escaped as HTML."""
    return len(escape(text).encode())
