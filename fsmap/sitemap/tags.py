"""Writes XML elements from typed values. All text that comes from a page enters a sitemap through `render`."""

import re
from collections.abc import Iterable
from typing import NamedTuple

_SPECIAL = re.compile("[&<>\"'\0-\x1f\x7f-\x9f\u2028\u2029\ud800-\udfff\ufffe\uffff]")
_ESCAPES = {
    "&": "&amp;",
    "<": "&lt;",
    ">": "&gt;",
    '"': "&quot;",
    "'": "&apos;",
    **{space: f"&#{ord(space)};" for space in "\t\n\r\x85\u2028\u2029"},  # An entry must stay on one line.
}


class Tag(NamedTuple):
    """One XML element, which holds either text or other elements."""

    name: str  # with its prefix, like `image:loc`
    content: "str | tuple[Tag, ...]" = ()
    attributes: tuple[tuple[str, str], ...] = ()


def render(tags: Iterable[Tag]) -> str:
    """Return these elements as XML, on one line."""
    return "".join(map(_element, tags))


def escape(text: str) -> str:
    """Return the text as XML, on one line, and without the control characters that XML cannot hold."""
    return _SPECIAL.sub(lambda match: _ESCAPES.get(match[0], ""), text)


def shown(text: str, most: int | None = None) -> str:
    """Return the text as a reader of the XML will get it, cut to `most` characters. The result may be empty."""
    without_controls = _SPECIAL.sub(lambda match: match[0] if match[0] in _ESCAPES else "", text)
    return without_controls.strip()[:most]


def _element(tag: Tag) -> str:
    start = tag.name + "".join([f' {name}="{escape(value)}"' for name, value in tag.attributes])
    content = escape(tag.content) if isinstance(tag.content, str) else render(tag.content)
    if not content:
        return f"<{start}/>"
    return f"<{start}>{content}</{tag.name}>"
