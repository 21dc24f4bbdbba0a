"""Inserts rules at the top of a host's file, where they take priority. No other byte of the file changes."""

import json
import re
from codecs import BOM_UTF8
from collections.abc import Iterator, Sequence
from typing import NamedTuple

KeyPath = Sequence[str | int]  # from the top of a JSON document: the keys of objects, and positions in lists

_TOKEN = re.compile(
    rb"""
      "(?:[^"\\]|\\.)*+"    # a string
    | //[^\n]* | /\*.*?\*/  # a comment, which some hosts allow
    | [{}\[\],:]            # punctuation
    | [^\s{}\[\],:"/]+      # a number, true, false or null
    """,
    re.DOTALL | re.VERBOSE,
)
_FIRST_INDENT = re.compile(rb"\n([ \t]+)\S")


class _Token(NamedTuple):
    text: bytes
    end: int  # its position in the file


def with_lines_first(data: bytes, lines: Sequence[str]) -> bytes:
    """Return a text file's content with the lines added at the top, after any byte order mark."""
    mark = BOM_UTF8 if data.startswith(BOM_UTF8) else b""
    line_end = _line_end(data)
    added = b"".join(line.encode() + line_end for line in lines)
    return mark + added + data.removeprefix(mark)


def with_items_first(data: bytes, path: KeyPath, items: Sequence[str]) -> bytes | None:
    """Return a JSON file's content with the items added at the start of the list at `path`.

    A missing list is created. Return None if something else is at `path`, or if there is no object to hold the list.
    """
    is_blank = not data.removeprefix(BOM_UTF8).strip()
    if is_blank:
        data += _nested_objects(path[:-1])
    first_indent = _FIRST_INDENT.search(data)
    one_level = first_indent[1] if first_indent else b"  "
    new_line = _line_end(data) + one_level * len(path)  # indented like the list's key
    added = b",".join(new_line + one_level + item.encode() for item in items)

    first_tokens = dict(_values(data))
    existing = first_tokens.get(tuple(path))
    parent = first_tokens.get(tuple(path[:-1]))
    if existing and existing.text == b"[":
        return _inserted(data, existing.end, added, before_closing=new_line)
    if not existing and parent and parent.text == b"{":
        member = new_line + json.dumps(path[-1]).encode() + b": [" + added + new_line + b"]"
        return _inserted(data, parent.end, member, before_closing=new_line.removesuffix(one_level))
    return None


def _nested_objects(keys: KeyPath) -> bytes:
    """Return a JSON document that has only an empty object under these keys."""
    document: object = {}
    for key in reversed(keys):
        document = {key: document}
    return json.dumps(document, indent=2).encode() + b"\n"


def _inserted(data: bytes, position: int, text: bytes, before_closing: bytes) -> bytes:
    """Return `data` with `text` as the first item of the JSON list or object whose opening bracket ends at `position`.

    If that list or object is written as `[]` or `{}`, the whitespace `before_closing` goes before its closing bracket.
    """
    following = next(_tokens(data, position)).text
    is_empty = following in (b"]", b"}")
    if not is_empty:
        text += b","
    elif data.startswith(following, position):  # as in `[]`, whose closing bracket now needs a line of its own
        text += before_closing
    return data[:position] + text + data[position:]


def _values(data: bytes) -> Iterator[tuple[tuple[str | int, ...], _Token]]:
    """Yield the path and the first token of each value in a valid JSON document."""
    path: list[str | int] = []
    expects_key = False
    start = len(BOM_UTF8) if data.startswith(BOM_UTF8) else 0
    for token in _tokens(data, start):
        if token.text in (b"]", b"}"):
            path.pop()
            expects_key = False
        elif token.text == b",":
            if isinstance(path[-1], int):
                path[-1] += 1
            else:
                expects_key = True
        elif expects_key:
            path[-1] = json.loads(token.text.decode(errors="replace"))
            expects_key = False
        elif token.text != b":":
            yield tuple(path), token
            if token.text == b"[":
                path.append(0)
            elif token.text == b"{":
                path.append("")
                expects_key = True


def _tokens(data: bytes, start: int) -> Iterator[_Token]:
    """Yield the JSON tokens from a position on, except for comments."""
    for match in _TOKEN.finditer(data, start):
        if not match[0].startswith(b"/"):
            yield _Token(match[0], match.end())


def _line_end(data: bytes) -> bytes:
    return b"\r\n" if b"\r\n" in data else b"\n"
