"""A page's hashes: of its content, of its writing alone, and of its design."""

import re
from collections.abc import Callable
from functools import lru_cache
from itertools import chain, pairwise
from zlib import crc32

from turbohtml import Element
from xxhash import xxh3_64, xxh3_64_hexdigest

from fsmap.pages.facts import UNLINKED_DIGITS, Fingerprint, Selectors
from fsmap.pages.fingerprint import patterns
from fsmap.pages.fingerprint.blocks import BLOCK_END, blocks_of, flatten
from fsmap.pages.fingerprint.content import source_of, spaced_text
from fsmap.pages.fingerprint.parts import Gathered, Parts, count_words, letters_of, squeezed, unwritten_parts_in
from fsmap.pages.fingerprint.writing import drop_surroundings, entries_in, writing_in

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
    byline = _byline_field(page)
    writing = _prose_of(page)
    prose = xxh3_64_hexdigest(_joined(writing, page.version))[:_PROSE_DIGITS] if writing else ""
    links = _links_field(page) if page.version >= 3 else ""
    return Fingerprint(method, content, markup, prose, links, byline)


def content_hash(page: Gathered, readdress: Callable[[str], str] | None = None) -> str:
    """Its first digits leave out what `_links_field` covers. `readdress` maps each address before it is hashed."""
    if page.version < 3:
        return xxh3_64_hexdigest(
            _joined(page.parts, 2) if page.version == 2 else _encoded("\0".join(page.parts["all"]))
        )
    own = dict(page.parts)
    own.pop("figure", None)  # which are in the text too
    rest = {kind: own.pop(kind) for kind in ("text", *_OF_LINKS)}
    rest["linked"] = [str(count_words(" ".join(rest["linked"])))]  # whose letters are in the text
    if readdress:
        rest |= {kind: [readdress(each) for each in rest[kind] if each] for kind in _ADDRESSES}
    digest = xxh3_64(_joined(own, page.version))
    start = digest.hexdigest()[:UNLINKED_DIGITS]
    digest.update(_joined(rest, page.version))
    return start + digest.hexdigest()[UNLINKED_DIGITS:]


def _links_field(page: Gathered) -> str:
    """Return sums over the links, the title and any version. One change alters a sum by the same on every page."""
    parts = page.parts
    whole = _sum_of(" ".join(chain.from_iterable(parts[kind] for kind in _OF_LINKS)), digits=8)
    if page.version < 4:
        return whole
    addresses = _sum_of(" ".join([*parts["link"], *parts["source"]]), digits=4)
    figures = _sum_of(" ".join(parts["figure"]), digits=4)
    return f"{whole}.{addresses}.{figures}"


def _byline_field(page: Gathered) -> str:
    if not page.byline:
        return ""
    field = f"{page.byline.moment}.{_short_hash(squeezed(page.byline.words))}"
    if page.version < 4:
        return field
    words = " ".join(re.findall(r"\w+", page.byline.undated))
    return f"{field}.{_sum_of(words, digits=4)}"


def _sum_of(words: str, digits: int) -> str:
    total = sum(map(crc32, _encoded(words).split()))
    return f"{total % 16**digits:0{digits}x}"


def hashed_lines(page: Gathered) -> Parts:
    """What a page's date goes by, for people. Text is given a sentence a line, so that two builds can be compared."""
    parts = {kind: texts for kind, texts in page.parts.items() if kind not in ("unlinked", "number", "figure")}
    parts |= {"cell": [" ".join(parts["cell"])], "byline": [spaced_text(page.byline.box)] if page.byline else []}
    parts["words"] = [str(sum(map(int, parts["words"])) + count_words(" ".join(page.parts["linked"])))]
    return {kind: [line for text in texts for line in _lines_of(kind, text)] for kind, texts in parts.items()}


def _lines_of(kind: str, text: str) -> list[str]:
    if kind == "code":
        return text.split("\n")
    blocks = (" ".join(block.split()) for block in text.split(BLOCK_END))
    return [line for block in blocks for line in _SENTENCE_END.split(block) if line]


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
    if page.version >= 4:
        drop_surroundings(page.content, page.byline.box if page.byline else None)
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
    if page.version < 4:
        return {"name": [name, *others], "text": [each.text for each in writing], "link": addresses}

    embedded = [targets[source_of(media)] for each in writing for media in each.select(patterns.EMBEDDED)]
    unwritten = [unwritten_parts_in(each) for each in writing]
    marks = [mark for parts in unwritten for mark in (*parts["struck"], *parts["ticked"])]
    blocks = [block for each in writing for block in _blocks_with_code_whole(each)]
    # A price or a version may stand outside the box that holds the writing, as on a button.
    figures = sorted(set(patterns.DECIMAL_OR_VERSION.findall(" ".join(page.parts["text"]))))
    figures += [page.byline.figures] if page.byline else []
    return {"name": [name, *others], "text": blocks, "link": addresses + embedded, "mark": marks + figures}


def _blocks_with_code_whole(writing: Element) -> list[str]:
    """Each highlighter cuts code into other pieces, so a `pre` is one block."""
    without_tags_in_code = writing.strip_tags(patterns.INSIDE_CODE)
    return blocks_of(flatten(without_tags_in_code).strip_tags("a"))


def _markup_hash(tags: str, classes: str) -> str:
    """Of the words that start each class name: `Card` for `Card_root__x7Ykq`. The rest may change with every build."""
    written = (value for value in classes.split("\0") if not _STYLED_COMPONENT.search(value))
    starts = (_GENERATED.match(name) or _LEADING_WORDS.match(name) for name in " ".join(written).split())
    return _short_hash(f"{tags}|{' '.join(sorted({start[0] for start in starts if start}))}")


_remembered_markup_hash = lru_cache(maxsize=_MOST_KEPT)(_markup_hash)  # pages of one kind have the same classes
