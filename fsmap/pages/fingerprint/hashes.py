"""Computes the hashes in a page's fingerprint: of its content, of its writing alone, and of its design."""

import re
from collections.abc import Callable
from functools import lru_cache
from itertools import chain
from zlib import crc32

from xxhash import xxh3_64, xxh3_64_hexdigest

from fsmap.pages.facts import UNLINKED_DIGITS, Fingerprint, Selectors
from fsmap.pages.fingerprint.blocks import BLOCK_END
from fsmap.pages.fingerprint.content import spaced_text
from fsmap.pages.fingerprint.gather import Gathered
from fsmap.pages.fingerprint.parts import Parts, without_whitespace
from fsmap.pages.fingerprint.prose import prose_of
from fsmap.pages.fingerprint.text import count_words, single_spaced

_PROSE_DIGITS = 12
_SHORT_DIGITS = 6

_URL_KINDS = ("link", "source")
_KINDS_IN_LINKS_FIELD = ("title", "linked", "number", "alt", *_URL_KINDS)
_EXACT_KINDS = ("code", *_URL_KINDS)
_UNSHOWN_KINDS = ("unlinked", "number", "figure")  # They only repeat parts of the text.

# Each pair is a character, and the text that is hashed in its place.
_NO_BREAK_SPACE = (("\xa0", ""),)
_TYPOGRAPHY = (*_NO_BREAK_SPACE, ("\u2018", "'"), ("\u2019", "'"), ("\u201c", '"'), ("\u201d", '"'), ("\u2026", "..."))
_BETWEEN_SENTENCES = re.compile(r"(?<=[.!?]) |(?<=\u3002)")

_GENERATED_CLASS_PREFIX = re.compile(r"(?:css|svelte|astro|jsx|emotion|s)-")
_STYLED_COMPONENT = re.compile(r"(?:^|\s|__)sc-")  # The other classes of such an element are random letters.
_LEADING_WORDS = re.compile(r"[A-Za-z][a-z]+(?:[A-Z][a-z]{2,})*(?:-[a-z]+)*(?=$|[-_])")

# These two limits bound the memory that the cache of markup hashes takes.
_MOST_CACHED = 256
_LONGEST_CACHED = 4000


def fingerprint_of(page: Gathered, selectors: Selectors) -> Fingerprint:
    """Return the page's fingerprint. This removes elements from `page.content`, so call it after any other use."""
    method = selectors.method(page.version)
    content = content_hash(page)
    if page.version == 1:
        return Fingerprint(method, content)
    tags, classes = page.layout
    markup_hash = _cached_markup_hash if len(classes) <= _LONGEST_CACHED else _markup_hash
    markup = markup_hash(tags, classes)
    byline = _byline_field(page)
    prose = _prose_hash(page)
    links = _links_field(page) if page.version >= 3 else ""
    return Fingerprint(method, content, markup, prose, links, byline)


def content_hash(page: Gathered, map_url: Callable[[str], str] | None = None) -> str:
    """Return the hash of the page's content. If `map_url` is given, each URL is passed through it first.

    Since format 3, the first `UNLINKED_DIGITS` digits do not depend on the title, the links or anything else that
    `_links_field` covers. So they show whether the rest of the content has changed.
    """
    if page.version == 1:
        return xxh3_64_hexdigest(_encoded("\0".join(page.parts["all"])))
    if page.version == 2:
        return xxh3_64_hexdigest(_joined(page.parts, page.version))
    without_links = dict(page.parts)
    without_links.pop("figure", None)  # These numbers are in the text too.
    with_links = {}
    for kind in ("text", *_KINDS_IN_LINKS_FIELD):
        with_links[kind] = without_links.pop(kind)
    # The letters of the linked text are already in `text`, so only its words are counted.
    with_links["linked"] = [str(count_words(" ".join(with_links["linked"])))]
    if map_url:
        for kind in _URL_KINDS:
            with_links[kind] = [map_url(url) for url in with_links[kind] if url]
    digest = xxh3_64(_joined(without_links, page.version))
    first_digits = digest.hexdigest()[:UNLINKED_DIGITS]
    digest.update(_joined(with_links, page.version))
    return first_digits + digest.hexdigest()[UNLINKED_DIGITS:]


def _prose_hash(page: Gathered) -> str:
    """Return the hash of the author's writing, or "" if that cannot be told from the theme."""
    prose = prose_of(page)
    if not prose:
        return ""
    return xxh3_64_hexdigest(_joined(prose, page.version))[:_PROSE_DIGITS]


def _links_field(page: Gathered) -> str:
    """Return `Fingerprint.links`: sums of the checksums of the words in the links, the title and version numbers.

    A change to the site's template shifts a sum by the same amount on every page, which distinguishes it from an edit.
    """
    parts = page.parts
    all_texts = chain.from_iterable(parts[kind] for kind in _KINDS_IN_LINKS_FIELD)
    sum_of_all = _sum_of_words(" ".join(all_texts), digits=8)
    if page.version < 4:
        return sum_of_all
    sum_of_urls = _sum_of_words(" ".join([*parts["link"], *parts["source"]]), digits=4)
    sum_of_figures = _sum_of_words(" ".join(parts["figure"]), digits=4)
    return f"{sum_of_all}.{sum_of_urls}.{sum_of_figures}"


def _byline_field(page: Gathered) -> str:
    """Return `Fingerprint.byline`, or "" if the page has no byline.

    It has the byline's date, a hash of its words and, since format 4, a sum of the words' checksums, joined by dots.
    """
    if not page.byline:
        return ""
    field = f"{page.byline.moment}.{_short_hash(without_whitespace(page.byline.words))}"
    if page.version < 4:
        return field
    words = " ".join(re.findall(r"\w+", page.byline.undated))
    return f"{field}.{_sum_of_words(words, digits=4)}"


def _sum_of_words(text: str, digits: int) -> str:
    """Add up a checksum of each word, and return the last digits of the total in hexadecimal."""
    total = sum(map(crc32, _encoded(text).split()))
    return f"{total % 16**digits:0{digits}x}"


def hashed_lines(page: Gathered) -> Parts:
    """Return a dict that maps each kind of hashed content to lines for people to read.

    Text has one sentence per line, so that two builds can be compared.
    """
    parts = {kind: texts for kind, texts in page.parts.items() if kind not in _UNSHOWN_KINDS}
    parts["cell"] = [" ".join(parts["cell"])]
    parts["byline"] = [spaced_text(page.byline.box)] if page.byline else []
    unlinked_words = sum(map(int, parts["words"]))
    linked_words = count_words(" ".join(parts["linked"]))
    parts["words"] = [str(unlinked_words + linked_words)]
    return {kind: _lines_of(kind, texts) for kind, texts in parts.items()}


def _lines_of(kind: str, texts: list[str]) -> list[str]:
    """Split code into its lines, and any other kind of text into its sentences."""
    lines = []
    for text in texts:
        if kind == "code":
            lines += text.split("\n")
        else:
            for block in text.split(BLOCK_END):
                lines += filter(None, _BETWEEN_SENTENCES.split(single_spaced(block)))
    return lines


def _joined(parts: Parts, version: int) -> bytes:
    """Return the parts as bytes to hash. White space and the style of quotation marks count only in code and URLs."""
    replacements = _TYPOGRAPHY if version >= 3 else _NO_BREAK_SPACE
    pieces = []
    for kind, texts in parts.items():
        text = "\0".join(filter(None, texts)) if texts else ""
        if not text:
            pieces.append(b"")
        elif kind in _EXACT_KINDS:
            pieces.append(_encoded(text))
        else:
            if not text.isascii():
                for character, replacement in replacements:
                    text = text.replace(character, replacement)
            pieces.append(_encoded(text).translate(None, b" \t\n\r\f"))
    return b"\1".join(pieces)


def _encoded(text: str) -> bytes:
    return text.encode(errors="replace")


def _short_hash(text: str) -> str:
    return xxh3_64_hexdigest(_encoded(text))[:_SHORT_DIGITS]


def _markup_hash(tags: str, classes: str) -> str:
    """Return a hash of the layout tags, and of the words that start each class name.

    Only `Card` counts in `Card_root__x7Ykq`, since the rest may change with every build.
    """
    attributes = (attribute for attribute in classes.split("\0") if not _STYLED_COMPONENT.search(attribute))
    prefixes = set()
    for name in " ".join(attributes).split():
        prefix = _GENERATED_CLASS_PREFIX.match(name) or _LEADING_WORDS.match(name)
        if prefix:
            prefixes.add(prefix[0])
    return _short_hash(f"{tags}|{' '.join(sorted(prefixes))}")


_cached_markup_hash = lru_cache(maxsize=_MOST_CACHED)(_markup_hash)  # Pages of one kind have the same classes.
