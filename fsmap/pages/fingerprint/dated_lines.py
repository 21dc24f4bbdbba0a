"""The lines in which a theme dates a page: when it was last modified, its copyright, and the byline under its title."""

import re
from itertools import islice, takewhile
from typing import NamedTuple

from turbohtml import Element, Node, Text

from fsmap.pages.fingerprint.content import spaced_text
from fsmap.pages.fingerprint.neighbours import is_inside
from fsmap.pages.fingerprint.writing import MONTHS, has_a_sentence, length_of

MONEY = re.compile(r"[$€£¥₹] ?\d|\d ?(?:[€£¥₹]|(?:EUR|USD|GBP|CHF)\b)|\b(?:EUR|USD|GBP|CHF) ?\d")
PRICE = re.compile(rf"{MONEY.pattern}|(?<![\d.v])\d+[.,]\d\d(?![.,]?\d)")

_YEAR = re.compile(r"20\d\d")  # far quicker to find than a date
_NAME = r"[^\W\d_]{3,12}"  # of a month, in any language
_DAY = (
    r"(?P<y1>20\d\d) ?[-/.年년] ?(?P<m1>\d\d?) ?[-/.月월] ?(?P<d1>\d\d?)(?: ?[日일])?"
    r"|(?P<d2>\d\d?)[-/.](?P<m2>\d\d?)[-/.](?P<y2>20\d\d)"
    rf"|(?P<d3>\d\d?)(?:st|nd|rd|th|er|\.)?[ -](?:de |of )?(?P<m3>{_NAME})[.,]?[ -](?:de )?(?P<y3>20\d\d)"
    rf"|(?P<m4>(?:{'|'.join(MONTHS)})[a-z]{{0,6}})\.? (?P<d4>\d\d?)(?:st|nd|rd|th)?,? (?P<y4>20\d\d)"
)
_TIME = (
    r"(?P<time>\d\d?:\d\d(?::\d\d)?)(?:\.\d+)? ?(?P<half>[ap]\.?m\b)?(?: ?(?:(?-i:[A-Z]{1,5}\b)|[+-]\d\d:?\d\d)){0,2}"
)
DATE = re.compile(
    rf"(?:\b(?:mon|tue|wed|thu|fri|sat|sun)[a-z]{{0,6}},? )?(?<!\d)(?:{_DAY})(?!\d)(?:,? ?(?:at|um|à|T)? ?{_TIME})?",
    re.IGNORECASE,
)
_MODIFIED = (
    r"(?:(?:this )?(?:page|post|article|document|site) )?(?:was )?"
    r"(?:(?:last|latest)[ -]?(?:change[ds]?|published|modification|revis(?:ed|ion)|edit)"
    r"|(?:last )?(?:built|generated|created|compiled)(?= (?:at|on) )"
    r"|(?:last[ -]?|latest |date )?(?:updated?|modified|edited))(?: (?:date|time))?"
    r"|(?:zuletzt )?(?:aktualisiert|geändert|bearbeitet)|letzte (?:änderung|aktualisierung)"
    r"|(?:dernière )?(?:mise? à jour|modification)|(?:última|ultim[oa]) \w{7,13}|actualizado|atualizado|aggiornato"
    r"|(?:laatst )?bijgewerkt|(?:последнее )?(?:обновлен|изменен)\w\w?|最[后後終近]?(?:更新|修改|编辑)\w{0,2}|上次更新"
    r"|(?:更新|修改)(?:于|於|时间|日期?)?|(?:마지막|최종) (?:업데이트|수정)\w?"
)
_BY = r"(?:by(?: [\w.'-]{1,30}){1,4}\W*)?"
_LAST_MODIFIED = re.compile(
    rf"\W*(?:{_MODIFIED})\W*{_BY}(?:(?:on|at|am|le|el|em|il|op)\W*)?\0\W*{_BY}"
    r"|(?:this (?:document|page|site) was (?:generated|built)|generated) (?:with|by|using) .{1,60} on \0"
    r"(?:\W* (?:using|with) .{1,40})?\W*",
    re.IGNORECASE,
)
_MODIFIED_NAME = re.compile(r"last.?(?:mod|updat|edit)|revision.?date|date.?modified|(?:^|[ _-])updated", re.IGNORECASE)
_MODIFIED_LABEL = re.compile(_MODIFIED, re.IGNORECASE)
_BARE = re.compile(r"\W*(?:(?:date|published|built|compiled|generated|rendered)(?: on)?\W*)?\0\W*", re.IGNORECASE)
_COMMIT = re.compile(r"(?<![\da-z])(?=[a-f]*\d)[\da-f]{7,40}(?![\da-z])")
_INITIAL = re.compile(r"\b(?:[A-Z]|Dr|Prof|min)\.")
_COPYRIGHT = re.compile(r"(?:©|Copyright)[^.]{0,40}20\d\d")
_CLOSING_CHARACTERS, _CLOSING_BLOCKS = 2000, 4
_LENGTH = re.compile(r"\b\d[\d,]{0,6}(?=[ -](?:words|mins?|minutes?)\b)")
_MOST_ENTRIES = 100  # of a list of posts
_BLOCKS = "p, div, li, td, dd, h4, h5, h6, address, header, section, article, main, body"
_TITLES = "h1, h2, h3"
_DATES_AT_EACH_END, _MOST_LEVELS = 3, 5
_LONGEST_LINE, _LONGEST_MODIFIED = 160, 400  # characters. The second may hold the subject of a commit
_MOST_BEFORE_BYLINE = 300


class Byline(NamedTuple):
    box: Node
    moment: str  # its date as digits, like `20240108`, and then any time of day
    words: str  # the rest. Unless the date stands alone, as that of a build does, it is among them too


def settle_dated_lines(root: Element, seeks_byline: bool) -> Byline | None:
    """Removes from `root` its line of copyright and those that only say when it last changed, and finds its byline."""
    if not _YEAR.search(text := root.text):
        return None
    if _COPYRIGHT.search(text, max(len(text) - _CLOSING_CHARACTERS, 0)):
        _drop_copyright(root)
    with_year = [node for node in root.descendants if isinstance(node, Text) and _YEAR.search(node.data)]
    if " min" in text:
        _drop_lengths(with_year[:_MOST_ENTRIES], root)
    dated = _dates_at_either_end(with_year)
    in_entries = (each for each in with_year[:_MOST_ENTRIES] if _is_in_an_entry(each) and _is_a_short_date(each))
    for each in dict.fromkeys([*dated, *in_entries]):
        _drop_second_date(each)
        if lines := list(filter(_says_last_modified, _boxes_around(each, root, _LONGEST_MODIFIED))):
            lines[-1].extract()
    first = next((each for each in dated if root in each.ancestors), None)
    return _byline_around(first, root) if first and seeks_byline else None


def _is_in_an_entry(text: Text) -> bool:
    """Of a list of posts, where each may say when it last changed."""
    return is_inside(text, "time, article ~ article") and not is_inside(text, "table")


def _drop_second_date(text: Text) -> None:
    """Leaves "3 May 2021" of "3 May 2021, updated 4 June 2024"."""
    if (first := DATE.search(text.data)) and _LAST_MODIFIED.fullmatch(DATE.sub("\0", _tidy(text.data[first.end() :]))):
        text.data = text.data[: first.end()]


def _drop_copyright(root: Element) -> None:
    """That of a theme whose footer has no name. A picture's credit stays, and so does a licence that goes on."""
    blocks = list(root.iter_elements(("p", "div", "small")))[-_CLOSING_BLOCKS:]
    for block in (each for each in reversed(blocks) if not each.select_one(f"p, div, {_TITLES}")):
        text = block.text.strip()
        if _COPYRIGHT.match(text) and length_of(text) <= _LONGEST_MODIFIED and not block.closest("figure, blockquote"):
            block.extract()
        if _COPYRIGHT.match(text) or _has_a_sentence(text):
            return


def _drop_lengths(with_year: list[Text], root: Element) -> None:
    """Drops the numbers in "900 words, 4 min read" beside a date. They change with the way that a generator counts."""
    for dated in filter(_is_a_short_date, with_year):
        boxes = list(takewhile(_may_be_a_byline, _boxes_around(dated, root, _LONGEST_LINE)))
        if boxes and "read" in boxes[-1].text.lower():
            for node in (boxes[-1], *boxes[-1].descendants):
                if isinstance(node, Text):
                    node.data = _LENGTH.sub("", node.data)


def _dates_at_either_end(with_year: list[Text]) -> list[Text]:
    ends = (islice(filter(_is_a_short_date, each), _DATES_AT_EACH_END) for each in (with_year, reversed(with_year)))
    first, last = map(list, ends)
    return list(dict.fromkeys([*first, *reversed(last)]))


def _byline_around(dated: Text, root: Element) -> Byline | None:
    """The short box around the first date in `root`, if it stands by the title and before the writing."""
    parent = dated.parent
    if not isinstance(parent, Element) or parent.closest(_TITLES):
        return None
    if not parent.closest("header"):
        nodes = takewhile(dated.__ne__, (node for node in root.descendants if isinstance(node, Text)))
        before = " ".join(node.data for node in islice(nodes, _MOST_BEFORE_BYLINE) if not is_inside(node, "h1, a"))
        if length_of(before) > _MOST_BEFORE_BYLINE or _has_a_sentence(before):
            return None
    boxes = list(takewhile(_may_be_a_byline, _boxes_around(dated, root, _LONGEST_LINE)))
    if not (date := boxes and DATE.search(_tidy(spaced_text(boxes[-1])))):
        return None
    moment, block = _moment_of(date), parent.closest(_BLOCKS)
    is_bare = block and _BARE.fullmatch(DATE.sub("\0", _tidy(spaced_text(block))[: 2 * _LONGEST_LINE]))
    kept = date[0] if moment[4:6] == "00" else "" if is_bare else moment
    return Byline(boxes[-1], moment, date.string.replace(date[0], kept, 1))


def _may_be_a_byline(box: Node) -> bool:
    rest = DATE.sub("", _tidy(spaced_text(box)))
    return not (_has_a_sentence(rest) or PRICE.search(rest))


def _has_a_sentence(text: str) -> bool:
    return has_a_sentence(_INITIAL.sub("", text), 3)


def _is_a_short_date(text: Text) -> bool:
    is_code = isinstance(text.parent, Element) and text.parent.closest("pre, code")
    return not is_code and length_of(text.data) <= _LONGEST_LINE and DATE.search(_tidy(text.data)) is not None


def _boxes_around(text: Text, root: Element, longest: int) -> list[Node]:
    """`text`, and each element around it that is short and holds no title, the smallest first."""
    boxes: list[Node] = [text]
    for each in islice(text.ancestors, _MOST_LEVELS):
        if each == root or length_of(each.text) > longest or each.select_one(f"{_TITLES}, pre"):
            break
        boxes.append(each)
    return boxes


def _says_last_modified(box: Node) -> bool:
    """Whether `box` has only a label, a date, an author and a link to a commit. "Updated 3 May: sold out" has more."""
    text = _tidy(spaced_text(box))
    for link in box.select("a[href]") if isinstance(box, Element) else ():
        if _COMMIT.search(link.attr("href") or "") and not DATE.search(link.text):
            text = text.replace(_tidy(spaced_text(link)), "", 1)
    text = _tidy(DATE.sub("\0", text, count=1))
    return bool(_LAST_MODIFIED.fullmatch(text) or (_BARE.fullmatch(text) and _is_named_modified(box)))


def _is_named_modified(box: Node) -> bool:
    """By its markup, or by the tooltip that goes with an icon."""
    if not isinstance(box, Element):
        return False
    names = [box.attr(name) or "" for name in ("class", "itemprop", "title")]
    return any(map(_MODIFIED_NAME.search, names)) or _MODIFIED_LABEL.search(names[-1]) is not None


def _moment_of(date: re.Match[str]) -> str:
    """A month with a name that is not English is `00`. `03/05` is the third of May."""
    year, month, day = (next(filter(None, date.group(*(f"{part}{n}" for n in "1234")))) for part in "ymd")
    name = month[:3].lower()
    numbers = [int(month) if month.isdecimal() else MONTHS.index(name) + 1 if name in MONTHS else 0, int(day)]
    if numbers[0] > len(MONTHS):
        numbers.reverse()
    if date["time"]:
        hour, *rest = map(int, date["time"].split(":"))
        numbers += [hour % 12 + 12 * (date["half"][0] in "pP") if date["half"] else hour, *rest]
    return f"{int(year)}{''.join(f'{number:02}' for number in numbers)}"


def _tidy(text: str) -> str:
    return " ".join(text.split())
