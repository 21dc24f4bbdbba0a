"""Reads a list of dated links to the site's own pages, such as a blog's archive.

A theme writes all of such a page, even its name. What it lists stays the same from theme to theme.
"""

import re
from copy import deepcopy
from itertools import islice

from turbohtml import Element, Text

from fsmap.pages.fingerprint.content import source_of
from fsmap.pages.fingerprint.neighbours import SIDEBARS, is_inside
from fsmap.pages.fingerprint.targets import Targets
from fsmap.pages.fingerprint.writing import has_a_sentence, length_of

_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_MONTH = rf"(?:{'|'.join(_MONTHS)})[a-z]{{0,6}}\.?"
_DATE = re.compile(
    r"(?:\d{4}[-/])?(\d\d?)[-/](\d\d?)(?:[-/]\d{4})?"
    rf"|(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]{{0,6}},? )?(?:({_MONTH}) (\d\d?)|(\d\d?) ({_MONTH}))(?:,? \d{{4}})?",
    re.IGNORECASE | re.ASCII,
)
_PLAIN_BLOCKS = ":is(p, ul, ol, dl, table, blockquote):not([class])"  # a theme's have classes
_AUTHORS_BLOCKS = f"{_PLAIN_BLOCKS}:not({_PLAIN_BLOCKS} *)"
_PICTURES = "img:is([src], [data-src]):not(a *)"
_FEWEST_ENTRIES = 3  # two may be the posts before and after this one
_MOST_LEVELS, _MOST_LEFT_OUT = 4, 200
_FEWEST_WORDS = 5  # in a sentence; "38 posts in total." is a theme's remark
_MOST_TEXTS_BEFORE = 40  # how soon the first date must come; also keeps the search cheap on other pages


def entries_in(content: Element, targets: Targets) -> dict[str, list[str]]:
    """The days, words and addresses of the entries that `content` lists; empty if it is anything but such a list."""
    if content.select_one("pre") or not any(map(_DATE.fullmatch, islice(content.stripped_strings, _MOST_TEXTS_BEFORE))):
        return {}
    around = deepcopy(content)
    texts = (node for node in around.descendants if isinstance(node, Text))
    dates = {text: date for text in texts if (date := _DATE.fullmatch(text.data.strip()))}
    for text in dates:
        text.data = ""
    dates = {text: date for text, date in dates.items() if not is_inside(text, SIDEBARS)}  # such as recent posts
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
    sidebars = [each.extract().remove("a").text for each in reversed(around.select(SIDEBARS))]
    if around.select_one(_PICTURES) or any(block.text.strip() for block in around.select(_AUTHORS_BLOCKS)):
        return True
    text = around.remove("a").text
    return (
        length_of(text) > listed
        or length_of("".join([text, *sidebars])) > _MOST_LEFT_OUT
        or any(has_a_sentence(each, _FEWEST_WORDS) for each in (text, *sidebars))
        or any(has_a_sentence(paragraph.text, 1) for paragraph in around.select("p:not(p *)"))
    )


def _day_of(date: re.Match[str]) -> str:
    """The month and day in any spelling, the smaller first. Many themes give the year only in a heading."""
    numbers = (int(part) if part.isdigit() else _MONTHS.index(part[:3].lower()) + 1 for part in date.groups() if part)
    return str(sorted(numbers))
