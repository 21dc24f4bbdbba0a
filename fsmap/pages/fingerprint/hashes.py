"""A page's hashes: of its content, of its writing alone, and of its design."""

import re
from collections.abc import Callable
from functools import lru_cache
from itertools import chain, pairwise
from zlib import crc32

from xxhash import xxh3_64, xxh3_64_hexdigest

from fsmap.pages.facts import LINKS_MODULUS, UNLINKED_DIGITS, Fingerprint, Selectors
from fsmap.pages.fingerprint.content import source_of, spaced_text
from fsmap.pages.fingerprint.parts import Gathered, Parts, count_words, letters_of, squeezed
from fsmap.pages.fingerprint.writing import entries_in, writing_in

_PROSE_DIGITS, _SHORT_DIGITS = 12, 6
_ADDRESSES = ("link", "source")
_OF_LINKS = ("title", "linked", "number", "alt", *_ADDRESSES)
_EXACT = ("code", *_ADDRESSES)
_TYPOGRAPHY = (("\xa0", ""), ("\u2018", "'"), ("\u2019", "'"), ("\u201c", '"'), ("\u201d", '"'), ("\u2026", "..."))
_SENTENCE_END = re.compile(r"(?<=[.!?]) |(?<=\u3002)")

_GENERATED = re.compile(r"(?:css|svelte|astro|jsx|emotion|s)-")
_STYLED_COMPONENT = re.compile(r"(?:^|\s|__)sc-")  # whose other classes are random letters
_LEADING_WORDS = re.compile(r"[A-Za-z][a-z]+(?:[A-Z][a-z]{2,})*(?:-[a-z]+)*(?=$|[-_])")
_MOST_KEPT, _LONGEST_KEPT = 256, 4000  # bound the memory that remembered pages take


def fingerprint_of(page: Gathered, selectors: Selectors) -> Fingerprint:
    """Return the page's fingerprint. This takes its `content` apart, so it must come last."""
    method, content = selectors.method(page.version), content_hash(page)
    if page.version == 1:
        return Fingerprint(method, content)
    tags, classes = page.layout
    markup = _remembered_markup_hash(tags, classes) if len(classes) <= _LONGEST_KEPT else _markup_hash(tags, classes)
    byline = f"{page.byline.moment}.{_short_hash(squeezed(page.byline.words))}" if page.byline else ""
    writing = _prose_of(page)
    prose = xxh3_64_hexdigest(_joined(writing, page.version))[:_PROSE_DIGITS] if writing else ""
    links = _sum_of_links(page.parts) if page.version >= 3 else ""
    return Fingerprint(method, content, markup, prose, links, byline)


def content_hash(page: Gathered, readdress: Callable[[str], str] | None = None) -> str:
    """Its first digits leave out what `_sum_of_links` covers. `readdress` maps each address before it is hashed."""
    if page.version < 3:
        return xxh3_64_hexdigest(
            _joined(page.parts, 2) if page.version == 2 else _encoded("\0".join(page.parts["all"]))
        )
    own = dict(page.parts)
    rest = {kind: own.pop(kind) for kind in ("text", *_OF_LINKS)}
    rest["linked"] = [str(count_words(" ".join(rest["linked"])))]  # whose letters are in the text
    if readdress:
        rest |= {kind: [readdress(each) for each in rest[kind] if each] for kind in _ADDRESSES}
    digest = xxh3_64(_joined(own, page.version))
    start = digest.hexdigest()[:UNLINKED_DIGITS]
    digest.update(_joined(rest, page.version))
    return start + digest.hexdigest()[UNLINKED_DIGITS:]


def _sum_of_links(parts: Parts) -> str:
    """A sum over their words and addresses, the title and any version. One change alters it alike on every page."""
    words = _encoded(" ".join(chain.from_iterable(map(parts.__getitem__, _OF_LINKS)))).split()
    return f"{sum(map(crc32, words)) % LINKS_MODULUS:08x}"


def hashed_lines(page: Gathered) -> Parts:
    """What a page's date goes by, for people. Text is given a sentence a line, so that two builds can be compared."""
    parts = {kind: texts for kind, texts in page.parts.items() if kind not in ("unlinked", "number")}
    parts |= {"cell": [" ".join(parts["cell"])], "byline": [spaced_text(page.byline.box)] if page.byline else []}
    parts["words"] = [str(sum(map(int, parts["words"])) + count_words(" ".join(page.parts["linked"])))]
    return {kind: [line for text in texts for line in _lines_of(kind, text)] for kind, texts in parts.items()}


def _lines_of(kind: str, text: str) -> list[str]:
    if kind == "code":
        return text.split("\n")
    return [line for line in _SENTENCE_END.split(" ".join(text.split())) if line]


def _joined(parts: Parts, version: int) -> bytes:
    """`parts` as bytes to hash. White space, and the style of quotation marks, count only in code and addresses."""
    pieces = []
    for kind, texts in parts.items():
        if not (text := "\0".join(filter(None, texts)) if texts else ""):
            pieces.append(b"")
        elif kind in _EXACT:
            pieces.append(_encoded(text))
        else:
            for fancy, plain in () if text.isascii() else _TYPOGRAPHY[: None if version >= 3 else 1]:
                text = text.replace(fancy, plain)
            pieces.append(_encoded(text).translate(None, b" \t\n\r\f"))
    return b"\1".join(pieces)


def _encoded(text: str) -> bytes:
    return text.encode(errors="replace")


def _short_hash(text: str) -> str:
    return xxh3_64_hexdigest(_encoded(text))[:_SHORT_DIGITS]


def _prose_of(page: Gathered) -> Parts:
    """The page's writing, with its links and pictures; empty where it cannot be told from the theme.

    Headings that name the page are kept apart from the text, since each theme puts them somewhere else.
    """
    targets = page.links.targets
    if entries := entries_in(page.content, targets):
        return entries
    name = letters_of(page.name)
    headings = [letters_of(heading.extract().text) for heading in page.content.select("h1:not(h1 *)")]
    # A theme may repeat a heading, with or without the chapter's number.
    others = [each for each, later in pairwise([*headings, ""]) if not (name.endswith(each) or later.endswith(each))]
    writing = writing_in(page.content)
    if not writing:
        return {}
    links = list(chain.from_iterable(map(page.links.within, writing)))
    sources = [targets[source_of(image)] for each in writing for image in each.iter_elements("img")]
    addresses = list(dict.fromkeys(sources + links))  # once each, since some themes link every picture to itself
    return {"name": [name, *others], "text": [each.text for each in writing], "link": addresses}


def _markup_hash(tags: str, classes: str) -> str:
    """Of the words that start each class name: `Card` for `Card_root__x7Ykq`. The rest may change with every build."""
    written = (value for value in classes.split("\0") if not _STYLED_COMPONENT.search(value))
    starts = (_GENERATED.match(name) or _LEADING_WORDS.match(name) for name in " ".join(written).split())
    return _short_hash(f"{tags}|{' '.join(sorted({start[0] for start in starts if start}))}")


_remembered_markup_hash = lru_cache(maxsize=_MOST_KEPT)(_markup_hash)  # pages of one kind have the same classes
