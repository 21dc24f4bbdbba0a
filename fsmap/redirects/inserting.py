"""Puts rules at the top of a host's file, where no other can be in their way. Every byte that the file had stays."""

import json
import re
from codecs import BOM_UTF8
from collections.abc import Iterator, Sequence

KeyPath = Sequence[str | int]  # from the top of a JSON document: the keys of objects, and positions in lists

_TOKEN = re.compile(rb'"(?:[^"\\]|\\.)*+"|//[^\n]*|/\*.*?\*/|[{}\[\],:]|[^\s{}\[\],:"/]+', re.DOTALL)
_FIRST_INDENT = re.compile(rb"\n([ \t]+)\S")


def with_lines_first(data: bytes, lines: Sequence[str]) -> bytes:
    start = BOM_UTF8 if data.startswith(BOM_UTF8) else b""
    added = b"".join(line.encode() + _line_end(data) for line in lines)
    return start + added + data.removeprefix(start)


def with_items_first(data: bytes, path: KeyPath, items: Sequence[str]) -> bytes | None:
    """Put JSON items first in the list at `path`, and make the list if need be. Return None if it has no place."""
    data = data if data.removeprefix(BOM_UTF8).strip() else data + b"{}\n"
    step = next(iter(_FIRST_INDENT.findall(data)), b"  ")
    indent = _line_end(data) + step * len(path)
    listed = b",".join(indent + step + item.encode() for item in items)

    starts = {where: (token, end) for where, token, end in _values(data)}
    token, end = starts.get(tuple(path), (None, 0))
    if token == b"[":
        return _inserted(data, end, listed, before_closing=indent)
    parent, end = starts.get(tuple(path[:-1]), (None, 0))
    if token is None and parent == b"{":
        member = indent + json.dumps(path[-1]).encode() + b": [" + listed + indent + b"]"
        return _inserted(data, end, member, before_closing=indent.removesuffix(step))
    return None


def _inserted(data: bytes, position: int, text: bytes, before_closing: bytes) -> bytes:
    """Put `text` first in the list or object whose opening bracket ends at `position`."""
    following = next(token for token, _ in _tokens(data, position))
    if following not in (b"]", b"}"):
        return data[:position] + text + b"," + data[position:]
    is_on_one_line = data[position : position + 1] == following
    return data[:position] + text + (before_closing if is_on_one_line else b"") + data[position:]


def _values(data: bytes) -> Iterator[tuple[tuple[str | int, ...], bytes, int]]:
    """Yield the path of each value in a valid JSON document, with its first token and where that ends."""
    path: list[str | int] = []
    expects_key = False
    for token, end in _tokens(data, len(BOM_UTF8) if data.startswith(BOM_UTF8) else 0):
        if token in (b"]", b"}"):
            path.pop()
            expects_key = False
        elif token == b",":
            expects_key = isinstance(path[-1], str)
            path[-1] = path[-1] + 1 if isinstance(path[-1], int) else ""
        elif expects_key:
            path[-1], expects_key = json.loads(token.decode(errors="replace")), False
        elif token != b":":
            yield tuple(path), token, end
            if token in (b"[", b"{"):
                expects_key = token == b"{"
                path.append("" if expects_key else 0)


def _tokens(data: bytes, start: int) -> Iterator[tuple[bytes, int]]:
    return ((found[0], found.end()) for found in _TOKEN.finditer(data, start) if not found[0].startswith(b"/"))


def _line_end(data: bytes) -> bytes:
    return b"\r\n" if b"\r\n" in data else b"\n"
