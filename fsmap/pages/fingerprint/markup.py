"""What a page's design is made of. When that changes across a site, it has a new theme."""

import re
from functools import lru_cache

from turbohtml import Document

# Not the tags of running text, which come and go as a writer edits it.
_LAYOUT_TAGS = ("div", "main", "article", "section", "aside", "header", "footer", "nav", "form", "button", "body")
_GENERATED = re.compile(r"(?:css|svelte|astro|jsx|emotion|s)-")
_STYLED_COMPONENT = re.compile(r"(?:^|\s|__)sc-")  # whose other classes are random letters
_LEADING_WORDS = re.compile(r"[A-Za-z][a-z]+(?:[A-Z][a-z]{2,})*(?:-[a-z]+)*(?=$|[-_])")
_MOST_KEPT, _LONGEST_KEPT = 256, 4000  # bound the memory that remembered pages take


def markup_of(document: Document) -> str:
    """The layout tags in `document` and their class names, sorted and once each."""
    found = {tag: elements for tag in _LAYOUT_TAGS if (elements := document.select(tag))}  # one tag at a time is quick
    classes = "\0".join({element.attr("class") or "" for elements in found.values() for element in elements})
    names = _remembered_names(classes) if len(classes) <= _LONGEST_KEPT else _names_in(classes)
    return f"{' '.join(found)}|{names}"


def _names_in(classes: str) -> str:
    """The words that start each class name: `Card` for `Card_root__x7Ykq`. What follows may change with every build."""
    written = (value for value in classes.split("\0") if not _STYLED_COMPONENT.search(value))
    starts = (_GENERATED.match(name) or _LEADING_WORDS.match(name) for name in " ".join(written).split())
    return " ".join(sorted({start[0] for start in starts if start}))


_remembered_names = lru_cache(maxsize=_MOST_KEPT)(_names_in)  # pages of one kind have the same classes
