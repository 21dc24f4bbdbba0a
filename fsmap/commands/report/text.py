"""Users' text as the page shows it: printable, without secrets, and never longer than a URL may be."""

import os
import re

from markupsafe import Markup, escape

from fsmap.wording import printable

MAX_LENGTH = 2048
_IN_BACKTICKS = re.compile(r"(?<!\S)`(.+?)`(?![^\s,.;)])")  # search.js has the same


def shown(text: str | bytes, max_length: int = MAX_LENGTH) -> str:
    """Printable, and with no password in a URL. A long text loses its middle, since a path's ends say the most."""
    text = printable(os.fsdecode(text))
    half = max_length // 2
    return text if len(text) <= max_length else f"{text[:half]}…{text[1 - half :]}"


def with_code(message: str) -> Markup:
    """As HTML, with what the message puts in backticks set as code."""
    pieces = enumerate(_IN_BACKTICKS.split(message))
    return Markup().join(Markup("<code>{}</code>").format(text) if number % 2 else text for number, text in pieces)


def size_in_page(text: str) -> int:
    """In bytes, once it is escaped as HTML."""
    return len(escape(text).encode())
