"""Reads a page's text block by block, so that moving words to the next paragraph, item or cell counts as an edit."""

from turbohtml import Element, Node

from fsmap.pages.fingerprint import patterns

BLOCK_END = "\x02"


def flatten(root: Element) -> Element:
    """Remove the comments from `root`, and unwrap all its inline tags except links. Neither starts a new block."""
    comments = root.xpath(".//comment()")
    if isinstance(comments, list):
        for comment in comments:
            if isinstance(comment, Node):
                comment.extract()
    return root.strip_tags(patterns.INLINE_BUT_LINKS)


def blocks_of(flattened: Element) -> list[str]:
    """Return the text of each block that has any. The links must have been unwrapped or removed."""
    flattened.normalize()
    return list(flattened.stripped_strings)
