"""Recognises a page that is only a dated list of posts, and reads its entries in a way that no theme affects."""

import re
from copy import deepcopy
from itertools import islice

from turbohtml import Element, Node, Text

from fsmap.pages.fingerprint import patterns
from fsmap.pages.fingerprint.content import source_of
from fsmap.pages.fingerprint.parts import Parts
from fsmap.pages.fingerprint.targets import ComparableUrls
from fsmap.pages.fingerprint.text import has_a_sentence, is_inside, length_of

_FEWEST_ENTRIES = 3  # Two may be just the posts before and after this one.
_MOST_LEVELS = 4
_MOST_CHARACTERS_AROUND_ENTRIES = 200
_FEWEST_WORDS_IN_A_SENTENCE = 5  # A shorter one, like "38 posts in total.", is a theme's remark.
_MOST_TEXTS_BEFORE_A_DATE = 40  # This also keeps the search cheap on other pages.


def archive_entries_in(content: Element, targets: ComparableUrls) -> Parts:
    """Return the days, text and URLs of the posts that `content` lists, or {} unless it is just a dated list."""
    if content.select_one("pre"):
        return {}
    first_texts = islice(content.stripped_strings, _MOST_TEXTS_BEFORE_A_DATE)
    if not any(map(patterns.ENTRY_DATE.fullmatch, first_texts)):
        return {}

    rest = deepcopy(content)
    dates = _take_dates(rest)
    entries = Element("div")
    entries.extend(_entries_around(list(dates), rest))  # This moves them out of `rest`.
    links = _links_with_text(entries)
    link_targets = [targets[link.attr("href") or ""] for link in links]
    pages_in_site = {target for target in link_targets if target.startswith("/")}
    if len(pages_in_site) < _FEWEST_ENTRIES:
        return {}
    linked_length = length_of("".join(link.text for link in links))
    if 2 * linked_length < length_of(entries.text) or _has_writing(rest, linked_length):
        return {}
    sources = [targets[source_of(image)] for image in entries.iter_elements("img")]
    return {"day": [_day_of(date) for date in dates.values()], "text": [entries.text], "link": link_targets + sources}


def _take_dates(root: Element) -> dict[Text, re.Match[str]]:
    """Empty each text node that is only a date, and return those nodes with their dates.

    Those in sidebars are not returned, since they belong to a list such as "Recent posts".
    """
    dates = {}
    for text in [node for node in root.descendants if isinstance(node, Text)]:
        date = patterns.ENTRY_DATE.fullmatch(text.data.strip())
        if date:
            text.data = ""
            if not is_inside(text, patterns.SIDEBARS):
                dates[text] = date
    return dates


def _links_with_text(root: Element) -> list[Element]:
    return [link for link in root.select("a[href]:not(a *)") if link.text.strip()]


def _entries_around(dates: list[Text], root: Element) -> list[Element]:
    """Return the smallest element around each date that also has a link, or an empty list if any date has none."""
    with_links: set[Node] = set()
    for link in _links_with_text(root):
        with_links.add(link)
        with_links.update(islice(link.ancestors, _MOST_LEVELS))
    with_links.discard(root)
    entries: dict[Element, None] = {}  # This is used as an ordered set.
    for date in dates:
        entry = next((box for box in islice(date.ancestors, _MOST_LEVELS) if box in with_links), None)
        if not isinstance(entry, Element):
            return []
        entries[entry.closest("li, tr") or entry] = None
    return [entry for entry in entries if entries.keys().isdisjoint(entry.ancestors)]


def _has_writing(rest: Element, linked_length: int) -> bool:
    """Return whether what is around the entries is more than a heading, links and a theme's remarks like "38 posts".

    `linked_length` is the number of characters in the entries' links.
    """
    sidebar_texts = [sidebar.extract().remove("a").text for sidebar in reversed(rest.select(patterns.SIDEBARS))]
    if rest.select_one(patterns.UNLINKED_IMAGES):
        return True
    if any(block.text.strip() for block in rest.select(patterns.AUTHORS_BLOCKS)):
        return True
    unlinked_text = rest.remove("a").text
    if length_of(unlinked_text) > linked_length:
        return True
    texts = [unlinked_text, *sidebar_texts]
    if length_of("".join(texts)) > _MOST_CHARACTERS_AROUND_ENTRIES:
        return True
    if any(has_a_sentence(text, _FEWEST_WORDS_IN_A_SENTENCE) for text in texts):
        return True
    return any(has_a_sentence(paragraph.text, fewest_words=1) for paragraph in rest.select("p:not(p *)"))


def _day_of(date: re.Match[str]) -> str:
    """Return the month and day as numbers, the smaller first, so that the order in which they are written is ignored.

    The year is left out, because many themes give it only in a heading.
    """
    numbers = []
    for part in filter(None, date.groups()):
        if part.isdigit():
            numbers.append(int(part))
        else:
            numbers.append(patterns.MONTHS.index(part[:3].lower()) + 1)
    return str(sorted(numbers))
