"""Handles the lines in which a theme dates a page: "Last modified", the copyright, and the byline under the title.

Before a line is compared with a label, its date is replaced with a NUL character, which the patterns expect.
"""

import re
from collections.abc import Iterable
from itertools import islice, takewhile
from typing import NamedTuple

from turbohtml import Element, Node, Text

from fsmap.pages.fingerprint import patterns
from fsmap.pages.fingerprint.content import spaced_text
from fsmap.pages.fingerprint.text import has_a_sentence, is_inside, length_of, single_spaced

# A copyright line is sought only this near to the end of the content.
_CLOSING_CHARACTERS = 2000
_CLOSING_BLOCKS = 4

_MOST_ENTRIES = 100  # Only so many entries in a list of posts are examined.
_DATES_AT_EACH_END = 3
_MOST_LEVELS = 5
_LONGEST_LINE = 160
_LONGEST_NOTICE = 400  # This is longer, since a "Last modified" line may hold the subject of a commit.
_MOST_BEFORE_BYLINE = 300  # This limits both the text nodes and the characters.


class Byline(NamedTuple):
    """The line under a page's title that gives its date, and perhaps its author."""

    box: Node
    moment: str  # This is its date as digits, like `20240108`, followed by any time of day.
    words: str  # This is its text. A date that stands alone, as the date of a build does, is left out.
    undated: str  # This is its text, always without the date.

    @property
    def figures(self) -> str:
        """Return the words that have a digit, apart from dates and minutes. Any of them may be a price or a size."""
        without_dates = patterns.DATE.sub(" ", self.undated)
        words = patterns.MINUTES.sub(" ", without_dates).split()
        return " ".join(word.strip(",|") for word in words if any(map(str.isdigit, word)))


def drop_dated_lines_and_find_byline(root: Element, seeks_byline: bool, version: int) -> Byline | None:
    """Remove the copyright line and the lines that only say when the page last changed. Return the byline, if any."""
    whole_text = root.text
    if not patterns.YEAR.search(whole_text):
        return None
    if patterns.COPYRIGHT.search(whole_text, max(len(whole_text) - _CLOSING_CHARACTERS, 0)):
        _drop_copyright(root)
    with_year = [node for node in root.descendants if isinstance(node, Text) and patterns.YEAR.search(node.data)]
    if version == 3 and " min" in whole_text:
        _drop_reading_times_of_format_3(with_year[:_MOST_ENTRIES], root)

    at_either_end = _dates_at_either_end(with_year)
    in_entries = [text for text in with_year[:_MOST_ENTRIES] if _is_in_an_entry(text) and _is_a_short_date(text)]
    for text in dict.fromkeys(at_either_end + in_entries):
        _drop_second_date(text)
        notices = list(filter(_says_last_modified, _boxes_around(text, root, _LONGEST_NOTICE)))
        if notices:
            notices[-1].extract()

    first_remaining = next((text for text in at_either_end if root in text.ancestors), None)
    if not (first_remaining and seeks_byline):
        return None
    return _byline_around(first_remaining, root)


def short_line_around(text: Text, root: Element) -> Node | None:
    """Return the largest short node around the text that could be a byline, or None if there is none.

    A byline has no title, sentence or price. The node may be the text itself.
    """
    boxes = list(takewhile(_may_be_a_byline, _boxes_around(text, root, _LONGEST_LINE)))
    return boxes[-1] if boxes else None


def _is_in_an_entry(text: Text) -> bool:
    """Return whether the text may be in a list of posts, where each entry may say when it last changed."""
    return is_inside(text, "time, article ~ article") and not is_inside(text, "table")


def _drop_second_date(text: Text) -> None:
    """Shorten a text like "3 May 2021, updated 4 June 2024" to "3 May 2021"."""
    first_date = patterns.DATE.search(text.data)
    if not first_date:
        return
    rest = single_spaced(text.data[first_date.end() :])
    if patterns.LAST_MODIFIED.fullmatch(patterns.DATE.sub("\0", rest)):
        text.data = text.data[: first_date.end()]


def _drop_copyright(root: Element) -> None:
    """Remove a copyright line near the end of `root`, for themes that do not mark up their footer.

    An image's credit or a long licence is not removed.
    """
    blocks = list(root.iter_elements(("p", "div", "small")))[-_CLOSING_BLOCKS:]
    for block in reversed(blocks):
        if block.select_one(f"p, div, {patterns.TITLES}"):
            continue
        text = block.text.strip()
        if patterns.COPYRIGHT.match(text):
            if length_of(text) <= _LONGEST_NOTICE and not block.closest("figure, blockquote"):
                block.extract()
            return
        if _has_a_real_sentence(text):
            return


def _drop_reading_times_of_format_3(with_year: list[Text], root: Element) -> None:
    """Remove the numbers in "900 words, 4 min read" beside a date, since they depend on how a generator counts."""
    for dated in filter(_is_a_short_date, with_year):
        line = short_line_around(dated, root)
        if line is None or "read" not in line.text.lower():
            continue
        for node in (line, *line.descendants):
            if isinstance(node, Text):
                node.data = patterns.NUMBER_OF_WORDS_OR_MINUTES.sub("", node.data)


def _dates_at_either_end(with_year: list[Text]) -> list[Text]:
    """Return the first few and the last few short texts that have a date, in the page's order."""

    def first_dates(texts: Iterable[Text]) -> list[Text]:
        return list(islice(filter(_is_a_short_date, texts), _DATES_AT_EACH_END))

    first = first_dates(with_year)
    last = first_dates(reversed(with_year))
    return list(dict.fromkeys([*first, *reversed(last)]))


def _byline_around(dated: Text, root: Element) -> Byline | None:
    """Return the short line around the first date in `root`, if it is near the title and before the author's text."""
    parent = dated.parent
    if not isinstance(parent, Element) or parent.closest(patterns.TITLES):
        return None
    if not parent.closest("header") and _has_writing_before(dated, root):
        return None
    line = short_line_around(dated, root)
    if line is None:
        return None
    text = single_spaced(spaced_text(line))
    date = patterns.DATE.search(text)
    if not date:
        return None
    moment = _moment_of(date)
    is_month_unknown = moment[4:6] == "00"
    if is_month_unknown:
        words = text
    elif _has_only_a_date(parent.closest(patterns.LINE_BLOCKS)):
        words = text.replace(date[0], "", 1)
    else:
        words = text.replace(date[0], moment, 1)
    return Byline(line, moment, words, undated=text.replace(date[0], " ", 1))


def _has_writing_before(dated: Text, root: Element) -> bool:
    """Return whether a sentence or a lot of text comes before the date, not counting `h1` and links."""
    all_texts = (node for node in root.descendants if isinstance(node, Text))
    earlier_texts = islice(takewhile(dated.__ne__, all_texts), _MOST_BEFORE_BYLINE)
    before = " ".join(text.data for text in earlier_texts if not is_inside(text, "h1, a"))
    return length_of(before) > _MOST_BEFORE_BYLINE or _has_a_real_sentence(before)


def _has_only_a_date(block: Element | None) -> bool:
    """Return whether the block has nothing but a date, perhaps after a label like "Published"."""
    if not block:
        return False
    start = single_spaced(spaced_text(block))[: 2 * _LONGEST_LINE]
    return bool(patterns.BARE_DATE.fullmatch(patterns.DATE.sub("\0", start)))


def _may_be_a_byline(box: Node) -> bool:
    undated = patterns.DATE.sub("", single_spaced(spaced_text(box)))
    return not (_has_a_real_sentence(undated) or patterns.PRICE.search(undated))


def _has_a_real_sentence(text: str) -> bool:
    """Return whether the text has a sentence. The full stop after an initial or "Dr." does not end one."""
    return has_a_sentence(patterns.ABBREVIATION.sub("", text), fewest_words=3)


def _is_a_short_date(text: Text) -> bool:
    """Return whether the text is short, has a date, and is not code."""
    if is_inside(text, "pre, code") or length_of(text.data) > _LONGEST_LINE:
        return False
    return patterns.DATE.search(single_spaced(text.data)) is not None


def _boxes_around(text: Text, root: Element, longest: int) -> list[Node]:
    """Return the text, and each element around it that is short and holds no title or code, the smallest first."""
    boxes: list[Node] = [text]
    for box in islice(text.ancestors, _MOST_LEVELS):
        if box == root or length_of(box.text) > longest or box.select_one(f"{patterns.TITLES}, pre"):
            break
        boxes.append(box)
    return boxes


def _says_last_modified(box: Node) -> bool:
    """Return whether the box has only a label like "Updated", a date, and perhaps an author and a link to a commit.

    "Updated 3 May: sold out" has more than that, so it is content.
    """
    text = single_spaced(spaced_text(box))
    if isinstance(box, Element):
        for link in box.select("a[href]"):
            if patterns.COMMIT.search(link.attr("href") or "") and not patterns.DATE.search(link.text):
                text = text.replace(single_spaced(spaced_text(link)), "", 1)
    text = single_spaced(patterns.DATE.sub("\0", text, count=1))
    if patterns.LAST_MODIFIED.fullmatch(text):
        return True
    return bool(patterns.BARE_DATE.fullmatch(text)) and _is_marked_as_modified(box)


def _is_marked_as_modified(box: Node) -> bool:
    """Return whether the box's markup, or the tooltip that goes with an icon, says that it is a modification date."""
    if not isinstance(box, Element):
        return False
    tooltip = box.attr("title") or ""
    names = (box.attr("class") or "", box.attr("itemprop") or "", tooltip)
    return any(map(patterns.MODIFIED_NAME.search, names)) or patterns.MODIFIED_LABEL.search(tooltip) is not None


def _moment_of(date: re.Match[str]) -> str:
    """Return a date as digits, like `20240108`, followed by any time of day.

    A month whose name is not English becomes `00`. `03/05` is read as the third of May.
    """
    # The pattern has a set of groups for each of its four ways to write a date, and only one set has matched.
    year = int(date["y1"] or date["y2"] or date["y3"] or date["y4"])
    month = _month_number(date["m1"] or date["m2"] or date["m3"] or date["m4"])
    day = int(date["d1"] or date["d2"] or date["d3"] or date["d4"])
    if month > len(patterns.MONTHS):
        month, day = day, month
    numbers = [month, day]
    if date["time"]:
        hour, *minutes_and_seconds = map(int, date["time"].split(":"))
        if date["half"]:
            hour %= 12
            if date["half"][0] in "pP":
                hour += 12
        numbers += [hour, *minutes_and_seconds]
    return str(year) + "".join(f"{number:02}" for number in numbers)


def _month_number(month: str) -> int:
    """Return the number of a month that is written in digits or in English, or 0 for any other name."""
    if month.isdecimal():
        return int(month)
    name = month[:3].lower()
    return patterns.MONTHS.index(name) + 1 if name in patterns.MONTHS else 0
