"""Divides a page's content into the parts that are hashed, such as its text, code, links and images.

Each part is a list of texts, under one of these kinds. The parts are hashed in the order in which they were added.

- `text` is all the text, `linked` is the text in links, and `unlinked` is the rest.
- `words` is the number of words in `unlinked`.
- `number` has the versions and counts of posts that were taken out of `unlinked`.
- `figure` has the numbers in links that may be prices.
- `code` has the code blocks.
- `link`, `source` and `alt` have the links' targets, the URLs of images and media, and their alternative text.
- `cell`, `struck`, `ticked` and `drawing` come from `visuals.py`.
- `title`, `heading`, `script` and `data` are added by `gather.py`.
"""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from copy import copy
from functools import lru_cache

from turbohtml import Element, Node, Text

from fsmap.pages.fingerprint import patterns
from fsmap.pages.fingerprint.blocks import BLOCK_END, blocks_of, flatten
from fsmap.pages.fingerprint.content import spaced_text
from fsmap.pages.fingerprint.dated_lines import Byline, drop_dated_lines_and_find_byline
from fsmap.pages.fingerprint.reading_times import drop_reading_times
from fsmap.pages.fingerprint.tags import normalise_tag_links
from fsmap.pages.fingerprint.targets import PageLinks
from fsmap.pages.fingerprint.text import count_words
from fsmap.pages.fingerprint.visuals import visual_parts_in

Parts = dict[str, list[str]]

_SPACE_AT_LINE_END = re.compile(r"(?<![ \t])[ \t]++(?=\n)")
_WORDS_AT_EACH_END = 40


def parts_in(root: Element, links: PageLinks, seeks_byline: bool = True) -> tuple[Parts, Byline | None]:
    """Remove from `root` what the fingerprint ignores, and return the parts to hash and the byline, if any.

    The byline is returned separately, since it takes a comparison across the whole site to tell whether a change to it
    is an edit.
    """
    version = links.version
    if version == 2:
        code = [pre.text for pre in _code_blocks_in(root)]
        return {"text": [root.text], "code": code, **_links_and_media_in(root, links)}, None

    _drop_tables_of_contents(root)
    if version >= 4:
        _drop_edit_links(root, links.own)
        drop_reading_times(root)
    byline = drop_dated_lines_and_find_byline(root, seeks_byline, version)

    code_blocks = [pre for pre in _code_blocks_in(root) if any(pre.stripped_strings)]
    if code_blocks:
        for line_break in root.select("pre br"):  # Some highlighters end each line with one.
            line_break.replace_with(Text("\n"))
    parts = {"code": [_without_noise(pre.text) for pre in code_blocks], **_links_and_media_in(root, links)}

    all_targets = "".join(parts["link"])
    has_tag_url = "/tag" in all_targets or "/categor" in all_targets
    if has_tag_url or (version >= 4 and root.select_one(patterns.MARKED_TAG_LINKS)):
        normalise_tag_links(root.select(patterns.TAG_LINKS))

    # Code is left out of the text, since every highlighter cuts it into different pieces.
    replacements: dict[Node, str] = dict.fromkeys(code_blocks, "[code]")
    if byline:
        replacements[byline.box] = ""
    with _temporarily_replaced(replacements):
        texts = _texts_by_block(root, byline) if version >= 4 else _texts_run_together(root)
        return texts | parts | visual_parts_in(root), byline


def without_whitespace(text: str) -> str:
    """Return the text without any white space."""
    return "".join(text.split())


def _texts_by_block(root: Element, byline: Byline | None) -> Parts:
    """Return the text in the forms that the hashes need: whole, and split into what is linked and what is not."""
    linked = _linked_text(root)
    flattened = flatten(copy(root))
    unlinked_blocks = blocks_of(copy(flattened).remove("a"))
    blocks = blocks_of(flattened.strip_tags("a"))
    # What stands between the links of a menu comes and goes with them.
    without_separators = (block.replace("|", "").replace("()", "").strip() for block in unlinked_blocks)
    byline_figures = byline.figures if byline else ""
    unlinked = BLOCK_END.join(filter(None, [byline_figures, *without_separators]))
    unlinked, numbers = _split_off_site_wide_numbers(unlinked)
    return {
        "text": [BLOCK_END.join(blocks)],
        "linked": [linked],
        "unlinked": [unlinked],
        "words": [str(count_words(unlinked))],
        "number": numbers,
        "figure": _figures_in_links(root) if patterns.DIGIT.search(linked) else [],
    }


def _texts_run_together(root: Element) -> Parts:
    """Return the forms of the text for format 3, which did not mark where each block ends."""
    unlinked, numbers = _split_off_site_wide_numbers(spaced_text(copy(root).remove("a")))
    return {
        "text": [root.text],
        "linked": [_linked_text(root)],
        "unlinked": [unlinked.replace("|", "").replace("()", "")],
        "words": [str(count_words(unlinked))],
        "number": numbers,
    }


def _linked_text(root: Element) -> str:
    texts: list[str] = []
    for link in root.iter_elements("a"):
        texts += link.strings
    return " ".join(texts)


def _figures_in_links(root: Element) -> list[str]:
    """Return the numbers in the links' text that may be prices.

    Links to tags and archives are skipped, since their numbers are counts of posts.
    """
    figures: list[str] = []
    for link in root.iter_elements("a"):
        in_link = _figures_in(link.text)
        if in_link and not patterns.LISTING_URL.search(link.attr("href") or ""):
            figures += in_link
    return figures


@lru_cache(maxsize=4096)  # The pages of a site share most of their links.
def _figures_in(text: str) -> tuple[str, ...]:
    return tuple(patterns.FIGURE.findall(text))


def _drop_edit_links(root: Element, own_address: str) -> None:
    """Remove the links to the page's own source. They are recognised by their markup or URLs, so in any language."""
    root.remove(patterns.EDIT_LINKS)
    for link in root.select(patterns.LINKS_TO_SOURCES):
        source = patterns.SOURCE_NAME.search(link.attr("href") or "")
        stands_alone = link.parent is not None and link.parent.text.strip() == link.text.strip()
        if source and own_address.endswith(f"/{source[1]}/") and stands_alone:
            link.extract()


def _drop_tables_of_contents(root: Element) -> None:
    """Remove the lists that hold nothing but links to places in the page.

    They repeat its headings, and only some themes mark them.
    """
    outer_lists = root.select("ul:not(li *)") + root.select("ol:not(li *)")  # Two searches are far faster than one.
    for outer_list in outer_lists:
        is_candidate = outer_list.select_one(patterns.FRAGMENT_LINKS) and not outer_list.select_one(patterns.MEDIA)
        if is_candidate and not copy(outer_list).remove(patterns.FRAGMENT_LINKS).text.strip():
            outer_list.extract()


def _split_off_site_wide_numbers(text: str) -> tuple[str, list[str]]:
    """Take out the versions and counts of posts near either end of the text, which a theme may put on every page.

    Return the remaining text, and those numbers.
    """
    *first_words, rest = text.split(maxsplit=_WORDS_AT_EACH_END) or [""]
    middle, *last_words = rest.rsplit(maxsplit=_WORDS_AT_EACH_END) or [""]
    if len(last_words) < _WORDS_AT_EACH_END:  # The text is so short that all of it is near an end.
        first_words += [middle, *last_words]
        middle = ""
        last_words = []
    # In these lists, the text is at the even positions and the numbers are at the odd ones.
    start = patterns.SITE_WIDE_NUMBER.split(" ".join(first_words))
    end = patterns.SITE_WIDE_NUMBER.split(" ".join(last_words))
    return " ".join([*start[::2], middle, *end[::2]]), start[1::2] + end[1::2]


def _code_blocks_in(root: Element) -> list[Element]:
    """Return the `pre` elements that are not inside another."""
    return [pre for pre in root.iter_elements("pre") if not (pre.parent and pre.parent.closest("pre"))]


def _links_and_media_in(root: Element, links: PageLinks) -> Parts:
    targets = links.targets
    sources = []
    alt_texts = []
    for element in root.select("[src], [data-src], [alt]"):
        sources.append(targets[element.attr("src") or ""])
        sources.append(targets[element.attr("data-src") or ""])
        alt_text = (element.attr("alt") or "").strip()
        if alt_text:
            alt_texts.append(alt_text)
    return {"link": links.within(root), "source": sources, "alt": alt_texts}


@contextmanager
def _temporarily_replaced(replacements: dict[Node, str]) -> Iterator[None]:
    """Replace each node with the text that `replacements` maps it to, and put the nodes back afterwards."""
    pairs = [(node, Text(text)) for node, text in replacements.items()]
    for node, replacement in pairs:
        node.replace_with(replacement)
    yield
    for node, replacement in pairs:
        replacement.replace_with(node)


def _without_noise(code: str) -> str:
    """Return the code without trailing white space, and with example output that differs in each run masked."""
    if "#> " in code or "## " in code:
        code = patterns.OUTPUT_LINE.sub(lambda line: patterns.DIFFERS_IN_EACH_RUN.sub("…", line[0]), code)
    if " \n" in code:
        code = _SPACE_AT_LINE_END.sub("", code)
    return code.strip("\n").rstrip()
