"""Tells a page's writing from what its theme adds, so that a new theme need not move its date."""

import re
from collections.abc import Iterable
from copy import deepcopy
from itertools import islice

from turbohtml import Element, Node, Text

from fsmap.pages.fingerprint import patterns
from fsmap.pages.fingerprint.content import source_of
from fsmap.pages.fingerprint.neighbours import is_inside, is_mostly_links
from fsmap.pages.fingerprint.targets import ComparableUrls

_LONG = 40  # characters; a theme's own remarks, like "3 min read", are shorter
_LONGEST_LICENCE, _MOST_LEFT_OUT = 200, 1000
_FEWEST_WORDS = 3  # in a sentence

_FEWEST_ENTRIES = 3  # two may be the posts before and after this one
_MOST_LEVELS, _MOST_AROUND_ENTRIES = 4, 200
_FEWEST_WORDS_BY_ENTRIES = 5  # in a sentence; "38 posts in total." is a theme's remark
_MOST_TEXTS_BEFORE = 40  # how soon the first date must come; also keeps the search cheap on other pages


def writing_in(content: Element) -> list[Element]:
    """Strips `content` of what themes add to a text, and returns the elements that hold the text.

    A theme puts the author's text in one box, with its own dates, tags and breadcrumbs around it. So all of that box
    counts, however short, but outside it only code and long paragraphs do. The list is empty if in doubt.
    """
    _drop_controls(content)
    blocks = list(content.iter_elements(patterns.WRITTEN_BLOCK_TAGS))
    ends = _ends_of(blocks, _LONG) or _ends_of(blocks, 1) or _ends_of(blocks, 0)
    if not ends:
        return []
    box = _box_around(*ends, content)
    margins = [child for child in box if isinstance(child, Element) and child.tag in ("header", "footer")]
    if box == content:
        if not margins:
            return [box]
        content = Element("div")
    else:
        box.extract()
    content.extend(margins)
    strays = [each.extract() for each in content.select(patterns.STRAYS) if _is_writing(each)]
    return [] if _may_have_writing(content, box) else [box, *strays]


def drop_surroundings(content: Element, byline: Node | None) -> None:
    """Drop what a theme puts around a post: its byline, and beside its `article`, comments and boxes of links."""
    if isinstance(byline, Element) and byline.matches(patterns.THEMES_BYLINE):
        byline.extract()
    article = content.select_one("article")
    if article is None or article.closest(patterns.COMMENTS):
        return
    holders = {article, *article.ancestors}
    for comments in content.select(patterns.COMMENTS):
        if comments not in holders and article not in comments.ancestors:
            comments.extract()
    if len(content.select("article:not(article *)")) > 1 or not _ends_of(
        list(article.iter_elements(patterns.WRITTEN_BLOCK_TAGS)), _LONG
    ):
        return
    for holder in holders - {content, *content.ancestors}:
        for box in [each for each in holder.next_siblings if isinstance(each, Element)]:
            if box.tag in patterns.LAYOUT_BOXES and is_mostly_links(box):
                box.extract()


def has_a_sentence(text: str, fewest_words: int) -> bool:
    if patterns.STOP_WITHOUT_SPACES.search(text):
        return True
    return any(len(sentence.split()) >= fewest_words for sentence in patterns.STOP.split(text)[:-1])


def length_of(text: str) -> int:
    """The length of `text` without its white space."""
    return len(text) - text.count(" ") - text.count("\n") - text.count("\t")


def _drop_controls(content: Element) -> None:
    """Drops buttons, line numbers, and the marks like `#` that link to a heading."""
    content.remove(patterns.CONTROLS)
    for link in content.select(patterns.HEADING_MARKS):
        if not patterns.WORD.search(link.text):
            link.extract()


def _may_have_writing(around: Element, box: Element) -> bool:
    """Whether what is left `around` the author's `box` has a sentence, a list under a heading, or just much text."""
    if around.select_one(patterns.AUTHORS_LISTS):
        return True
    _drop_licence(around)
    linked = [link.text for link in around.select("a:not(a *, aside *)")]
    text = around.remove("a").text
    size = length_of(text)
    return (
        size > _MOST_LEFT_OUT
        or max(size, length_of("".join(linked))) > length_of(box.text[:20_000])
        or any(has_a_sentence(each, _FEWEST_WORDS) for each in (text, *linked))
    )


def _drop_licence(around: Element) -> None:
    """Drops the line that names a licence, which is the one sentence that themes often put under a text."""
    link = around.select_one(patterns.LICENCES)
    if link and (line := link.parent) and line != around and length_of(line.text) <= _LONGEST_LICENCE:
        line.extract()


def _ends_of(blocks: list[Element], least: int) -> tuple[Element, Element] | None:
    """The first and last of `blocks` that have `least` characters outside links, in no margin or other block."""

    def first_of(ordered: Iterable[Element]) -> Element | None:
        outermost = (each for each in ordered if each.parent and not each.parent.closest(patterns.MARGINS_AND_BLOCKS))
        return next((each for each in outermost if _has_unlinked(each, least)), None)

    first = first_of(blocks)
    return (first, first_of(reversed(blocks)) or first) if first else None


def _box_around(first: Element, last: Element, content: Element) -> Element:
    """The smallest box in `content` that holds `first` and `last`, and has no more of the text beside it."""
    above_last = {last, *last.ancestors}
    box = first
    while box != content and isinstance(parent := box.parent, Element):
        if box.tag in patterns.WRITING_BOXES and box in above_last and not _has_writing_beside(box, parent):
            break
        box = parent
    return box


def _has_writing_beside(box: Element, parent: Element) -> bool:
    """Whether a sibling of `box` looks written by an author. What Markdown makes has no class, unlike a theme's."""
    siblings = (each for each in parent if isinstance(each, Element) and each.tag in patterns.WRITTEN_TAGS)
    return parent.tag == "section" or any(not each.attr("class") and _has_unlinked(each, 1) for each in siblings)


def _is_writing(stray: Element) -> bool:
    """Whether a block outside the author's box is code or a long paragraph, and not a line that dates the page."""
    return stray.tag == "pre" or (_has_unlinked(stray, _LONG) and not stray.select_one("time"))


def _has_unlinked(block: Element, least: int) -> bool:
    """Whether `block` has at least so many characters outside links."""
    spare = length_of(block.text) - least
    return spare >= 0 and spare >= length_of("".join([link.text for link in block.select("a[href]:not(a *)")]))


def entries_in(content: Element, targets: ComparableUrls) -> dict[str, list[str]]:
    """The days, words and addresses of the entries that `content` lists; empty if it is anything but such a list."""
    if content.select_one("pre") or not any(
        map(patterns.ENTRY_DATE.fullmatch, islice(content.stripped_strings, _MOST_TEXTS_BEFORE))
    ):
        return {}
    around = deepcopy(content)
    texts = (node for node in around.descendants if isinstance(node, Text))
    dates = {text: date for text in texts if (date := patterns.ENTRY_DATE.fullmatch(text.data.strip()))}
    for text in dates:
        text.data = ""
    dates = {
        text: date for text, date in dates.items() if not is_inside(text, patterns.SIDEBARS)
    }  # such as recent posts
    entries = Element("div")
    entries.extend(_entries_around(list(dates), around))
    links = [link for link in entries.select("a[href]:not(a *)") if link.text.strip()]
    addresses = [targets[link.attr("href") or ""] for link in links]
    linked = length_of("".join(link.text for link in links))
    if (
        len({address for address in addresses if address.startswith("/")}) < _FEWEST_ENTRIES
        or 2 * linked < length_of(entries.text)
        or _has_writing(around, linked)
    ):
        return {}
    sources = [targets[source_of(image)] for image in entries.iter_elements("img")]
    return {"day": [_day_of(date) for date in dates.values()], "text": [entries.text], "link": addresses + sources}


def _entries_around(dates: list[Text], content: Element) -> list[Element]:
    """The smallest element around each of `dates` that has a link with words; none at all if a date has none."""
    links = (link for link in content.select("a[href]:not(a *)") if link.text.strip())
    holders = {each for link in links for each in (link, *islice(link.ancestors, _MOST_LEVELS))} - {content}
    entries: dict[Element, None] = {}
    for date in dates:
        entry = next((each for each in islice(date.ancestors, _MOST_LEVELS) if each in holders), None)
        if not isinstance(entry, Element):
            return []
        entries[entry.closest("li, tr") or entry] = None
    return [entry for entry in entries if entries.keys().isdisjoint(entry.ancestors)]


def _has_writing(around: Element, listed: int) -> bool:
    """Whether what is `around` the entries is more than a heading, links and a theme's remarks, like "38 posts"."""
    sidebars = [each.extract().remove("a").text for each in reversed(around.select(patterns.SIDEBARS))]
    if around.select_one(patterns.PICTURES) or any(
        block.text.strip() for block in around.select(patterns.AUTHORS_BLOCKS)
    ):
        return True
    text = around.remove("a").text
    return (
        length_of(text) > listed
        or length_of("".join([text, *sidebars])) > _MOST_AROUND_ENTRIES
        or any(has_a_sentence(each, _FEWEST_WORDS_BY_ENTRIES) for each in (text, *sidebars))
        or any(has_a_sentence(paragraph.text, 1) for paragraph in around.select("p:not(p *)"))
    )


def _day_of(date: re.Match[str]) -> str:
    """The month and day in any spelling, the smaller first. Many themes give the year only in a heading."""
    numbers = (
        int(part) if part.isdigit() else patterns.MONTHS.index(part[:3].lower()) + 1 for part in date.groups() if part
    )
    return str(sorted(numbers))
