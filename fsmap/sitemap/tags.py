"""XML elements from typed values. All text that comes from a page enters a sitemap through `render`."""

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
    **{space: f"&#{ord(space)};" for space in "\t\n\r\x85\u2028\u2029"},  # an entry must stay on one line
}


class Tag(NamedTuple):
    name: str  # with its prefix, like `image:loc`
    content: "str | tuple[Tag, ...]" = ()
    attributes: tuple[tuple[str, str], ...] = ()


def render(tags: Iterable[Tag]) -> str:
    return "".join(map(_element, tags))


def escape(text: str) -> str:
    """The text as XML, on one line, and without the control characters that XML cannot hold."""
    return _SPECIAL.sub(lambda found: _ESCAPES.get(found[0], ""), text)


def shown(text: str, most: int | None = None) -> str:
    """What a reader of the XML will get of the text, cut to `most` characters. It may turn out empty."""
    return _SPECIAL.sub(lambda found: found[0] if found[0] in _ESCAPES else "", text).strip()[:most]


def _element(tag: Tag) -> str:
    start = tag.name + "".join([f' {name}="{escape(value)}"' for name, value in tag.attributes])
    content = escape(tag.content) if isinstance(tag.content, str) else render(tag.content)
    return f"<{start}>{content}</{tag.name}>" if content else f"<{start}/>"
