"""The lines in which a theme dates a page: when it was last modified, its copyright, and the byline under its title."""

import re
from itertools import islice, takewhile
from typing import NamedTuple

from turbohtml import Element, Node, Text

from fsmap.pages.fingerprint import patterns
from fsmap.pages.fingerprint.content import spaced_text
from fsmap.pages.fingerprint.neighbours import is_inside
from fsmap.pages.fingerprint.writing import has_a_sentence, length_of

_CLOSING_CHARACTERS, _CLOSING_BLOCKS = 2000, 4
_MOST_ENTRIES = 100  # of a list of posts
_DATES_AT_EACH_END, _MOST_LEVELS = 3, 5
_LONGEST_LINE, _LONGEST_MODIFIED = 160, 400  # characters. The second may hold the subject of a commit
_MOST_BEFORE_BYLINE = 300


class Byline(NamedTuple):
    box: Node
    moment: str  # its date as digits, like `20240108`, and then any time of day
    words: str  # the rest. Unless the date stands alone, as that of a build does, it is among them too
    undated: str  # the rest, always without the date

    @property
    def figures(self) -> str:
        """Its words that have a digit, apart from dates and minutes. Any of them may be a price or a size."""
        words = patterns.MINUTES.sub(" ", patterns.DATE.sub(" ", self.undated)).split()
        return " ".join(word.strip(",|") for word in words if any(map(str.isdigit, word)))


def settle_dated_lines(root: Element, seeks_byline: bool, version: int) -> Byline | None:
    """Removes from `root` its line of copyright and those that only say when it last changed, and finds its byline."""
    if not patterns.YEAR.search(text := root.text):
        return None
    if patterns.COPYRIGHT.search(text, max(len(text) - _CLOSING_CHARACTERS, 0)):
        _drop_copyright(root)
    with_year = [node for node in root.descendants if isinstance(node, Text) and patterns.YEAR.search(node.data)]
    if version == 3 and " min" in text:
        _drop_lengths(with_year[:_MOST_ENTRIES], root)
    dated = _dates_at_either_end(with_year)
    in_entries = (each for each in with_year[:_MOST_ENTRIES] if _is_in_an_entry(each) and _is_a_short_date(each))
    for each in dict.fromkeys([*dated, *in_entries]):
        _drop_second_date(each)
        if lines := list(filter(_says_last_modified, _boxes_around(each, root, _LONGEST_MODIFIED))):
            lines[-1].extract()
    first = next((each for each in dated if root in each.ancestors), None)
    return _byline_around(first, root) if first and seeks_byline else None


def short_line_around(text: Text, root: Element) -> Node | None:
    """Return the largest short box around the text that has no title and no sentence, as a line about a post has."""
    boxes = list(takewhile(_may_be_a_byline, _boxes_around(text, root, _LONGEST_LINE)))
    return boxes[-1] if boxes else None


def _is_in_an_entry(text: Text) -> bool:
    """Of a list of posts, where each may say when it last changed."""
    return is_inside(text, "time, article ~ article") and not is_inside(text, "table")


def _drop_second_date(text: Text) -> None:
    """Leaves "3 May 2021" of "3 May 2021, updated 4 June 2024"."""
    if (first := patterns.DATE.search(text.data)) and patterns.LAST_MODIFIED.fullmatch(
        patterns.DATE.sub("\0", _tidy(text.data[first.end() :]))
    ):
        text.data = text.data[: first.end()]


def _drop_copyright(root: Element) -> None:
    """That of a theme whose footer has no name. A picture's credit stays, and so does a licence that goes on."""
    blocks = list(root.iter_elements(("p", "div", "small")))[-_CLOSING_BLOCKS:]
    for block in (each for each in reversed(blocks) if not each.select_one(f"p, div, {patterns.TITLES}")):
        text = block.text.strip()
        if (
            patterns.COPYRIGHT.match(text)
            and length_of(text) <= _LONGEST_MODIFIED
            and not block.closest("figure, blockquote")
        ):
            block.extract()
        if patterns.COPYRIGHT.match(text) or _has_a_sentence(text):
            return


def _drop_lengths(with_year: list[Text], root: Element) -> None:
    """Drops the numbers in "900 words, 4 min read" beside a date. They change with the way that a generator counts."""
    for dated in filter(_is_a_short_date, with_year):
        boxes = list(takewhile(_may_be_a_byline, _boxes_around(dated, root, _LONGEST_LINE)))
        if boxes and "read" in boxes[-1].text.lower():
            for node in (boxes[-1], *boxes[-1].descendants):
                if isinstance(node, Text):
                    node.data = patterns.LENGTH_NUMBER.sub("", node.data)


def _dates_at_either_end(with_year: list[Text]) -> list[Text]:
    ends = (islice(filter(_is_a_short_date, each), _DATES_AT_EACH_END) for each in (with_year, reversed(with_year)))
    first, last = map(list, ends)
    return list(dict.fromkeys([*first, *reversed(last)]))


def _byline_around(dated: Text, root: Element) -> Byline | None:
    """The short box around the first date in `root`, if it stands by the title and before the writing."""
    parent = dated.parent
    if not isinstance(parent, Element) or parent.closest(patterns.TITLES):
        return None
    if not parent.closest("header"):
        nodes = takewhile(dated.__ne__, (node for node in root.descendants if isinstance(node, Text)))
        before = " ".join(node.data for node in islice(nodes, _MOST_BEFORE_BYLINE) if not is_inside(node, "h1, a"))
        if length_of(before) > _MOST_BEFORE_BYLINE or _has_a_sentence(before):
            return None
    boxes = list(takewhile(_may_be_a_byline, _boxes_around(dated, root, _LONGEST_LINE)))
    if not (date := boxes and patterns.DATE.search(_tidy(spaced_text(boxes[-1])))):
        return None
    moment, block = _moment_of(date), parent.closest(patterns.LINE_BLOCKS)
    is_bare = block and patterns.BARE_DATE.fullmatch(
        patterns.DATE.sub("\0", _tidy(spaced_text(block))[: 2 * _LONGEST_LINE])
    )
    kept = date[0] if moment[4:6] == "00" else "" if is_bare else moment
    return Byline(boxes[-1], moment, date.string.replace(date[0], kept, 1), date.string.replace(date[0], " ", 1))


def _may_be_a_byline(box: Node) -> bool:
    rest = patterns.DATE.sub("", _tidy(spaced_text(box)))
    return not (_has_a_sentence(rest) or patterns.PRICE.search(rest))


def _has_a_sentence(text: str) -> bool:
    return has_a_sentence(patterns.INITIAL.sub("", text), 3)


def _is_a_short_date(text: Text) -> bool:
    is_code = isinstance(text.parent, Element) and text.parent.closest("pre, code")
    return not is_code and length_of(text.data) <= _LONGEST_LINE and patterns.DATE.search(_tidy(text.data)) is not None


def _boxes_around(text: Text, root: Element, longest: int) -> list[Node]:
    """`text`, and each element around it that is short and holds no title, the smallest first."""
    boxes: list[Node] = [text]
    for each in islice(text.ancestors, _MOST_LEVELS):
        if each == root or length_of(each.text) > longest or each.select_one(f"{patterns.TITLES}, pre"):
            break
        boxes.append(each)
    return boxes


def _says_last_modified(box: Node) -> bool:
    """Whether `box` has only a label, a date, an author and a link to a commit. "Updated 3 May: sold out" has more."""
    text = _tidy(spaced_text(box))
    for link in box.select("a[href]") if isinstance(box, Element) else ():
        if patterns.COMMIT.search(link.attr("href") or "") and not patterns.DATE.search(link.text):
            text = text.replace(_tidy(spaced_text(link)), "", 1)
    text = _tidy(patterns.DATE.sub("\0", text, count=1))
    return bool(
        patterns.LAST_MODIFIED.fullmatch(text) or (patterns.BARE_DATE.fullmatch(text) and _is_named_modified(box))
    )


def _is_named_modified(box: Node) -> bool:
    """By its markup, or by the tooltip that goes with an icon."""
    if not isinstance(box, Element):
        return False
    names = [box.attr(name) or "" for name in ("class", "itemprop", "title")]
    return any(map(patterns.MODIFIED_NAME.search, names)) or patterns.MODIFIED_LABEL.search(names[-1]) is not None


def _moment_of(date: re.Match[str]) -> str:
    """A month with a name that is not English is `00`. `03/05` is the third of May."""
    year, month, day = (next(filter(None, date.group(*(f"{part}{n}" for n in "1234")))) for part in "ymd")
    name = month[:3].lower()
    numbers = [
        int(month) if month.isdecimal() else patterns.MONTHS.index(name) + 1 if name in patterns.MONTHS else 0,
        int(day),
    ]
    if numbers[0] > len(patterns.MONTHS):
        numbers.reverse()
    if date["time"]:
        hour, *rest = map(int, date["time"].split(":"))
        numbers += [hour % 12 + 12 * (date["half"][0] in "pP") if date["half"] else hour, *rest]
    return f"{int(year)}{''.join(f'{number:02}' for number in numbers)}"


def _tidy(text: str) -> str:
    return " ".join(text.split())
