"""Moves the parts that React streams at the end of a page to the places where a browser would show them."""

from itertools import islice

from turbohtml import Comment, Document, Element, Node

from fsmap.pages.fingerprint import patterns

# These two limits bound the work, and the depth of the resulting tree.
_MOST_PARTS = 1000
_DEEPEST_PLACEHOLDER = 200

# React puts comments with these texts around each part that it may stream.
_START_OF_PENDING = "$?"
_STARTS = ("$", _START_OF_PENDING, "$!")
_END = "/$"


def place_streamed_parts(document: Document, templates: list[Element]) -> list[Element]:
    """Move each streamed part to its placeholder, which is one of `templates`. Return the parts that have none."""
    unplaced = {}
    for part in document.select(patterns.STREAMED):
        part_id = patterns.STREAMED_ID.fullmatch(part.attr("id") or "")
        if part_id:
            unplaced[part] = part_id.groups()
    if not unplaced:
        return []
    placeholders = {template.attr("id"): template for template in templates}
    for part, (prefix, number) in list(islice(unplaced.items(), _MOST_PARTS)):
        placeholder = placeholders.pop(f"{prefix}B:{number}", None) or placeholders.pop(f"{prefix}P:{number}", None)
        if not placeholder:
            continue
        ancestors = list(islice(placeholder.ancestors, _DEEPEST_PLACEHOLDER))
        if document in ancestors and unplaced.keys().isdisjoint(ancestors):
            _drop_fallback(placeholder)
            placeholder.replace_with(part)
            part.unwrap()
            del unplaced[part]
    return list(unplaced)


def _drop_fallback(placeholder: Element) -> None:
    """Remove what React shows until a part arrives, such as "Loading". Comments mark where it starts and ends."""
    if _comment_text(placeholder.previous_sibling) != _START_OF_PENDING:
        return
    depth = 1
    node = placeholder.next_sibling
    while node:
        comment = _comment_text(node)
        if comment in _STARTS:
            depth += 1
        elif comment == _END:
            depth -= 1
        if depth == 0:
            return
        node.extract()
        node = placeholder.next_sibling


def _comment_text(node: Node | None) -> str:
    return node.data if isinstance(node, Comment) else ""
