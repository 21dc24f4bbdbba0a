"""Drops word counts and reading times. They follow from a post's text, and a list of posts repeats them."""

from itertools import islice

from turbohtml import Element, Node, Text

from fsmap.pages.fingerprint import patterns
from fsmap.pages.fingerprint.content import spaced_text
from fsmap.pages.fingerprint.dated_lines import short_line_around
from fsmap.pages.fingerprint.neighbours import is_inside

_MOST_LINES = 1000  # which bounds the work on a page that is full of numbers
_LONGEST_NUMBERED_TEXT = 200
_NEARBY = 200  # characters, enough for a label and the indentation between its tags


def drop_lengths(root: Element) -> None:
    """Remove the word counts and reading times from the short lines in `root`."""
    if not _may_have_lengths(root):
        return
    texts = (
        node for node in root.descendants if isinstance(node, Text) and len(node.data.strip()) <= _LONGEST_NUMBERED_TEXT
    )
    with_numbers = (text for text in texts if patterns.DIGIT.search(text.data))
    for text in list(islice(with_numbers, _MOST_LINES)):
        if patterns.DIGIT.search(text.data) and not is_inside(text, f"pre, code, table, {patterns.TITLES}"):
            line = short_line_around(text, root)
            if line is not None:
                _drop_from(line, is_named=is_inside(text, patterns.NAMED_LENGTHS))


def _may_have_lengths(root: Element) -> bool:
    """Return whether `root` has the words or the markup of a length, which is far quicker than a look at each line."""
    if not patterns.MAY_HAVE_LENGTH.search(root.text):
        return False
    if root.closest(patterns.NAMED_LENGTHS) or root.select_one(patterns.NAMED_LENGTHS):
        return True
    text = spaced_text(root)
    for unit in patterns.MAY_HAVE_LENGTH.finditer(text):
        nearby = text[max(unit.start() - _NEARBY, 0) : unit.end() + _NEARBY]
        if patterns.READING_TIME.search(nearby) or patterns.WORD_COUNT.search(nearby):
            return True
    return False


def _drop_from(line: Node, is_named: bool) -> None:
    """Drop them from one short line. "20 min" alone may be a recipe's, and "500 words" alone an essay's limit."""
    texts = [node for node in (line, *line.descendants) if isinstance(node, Text)]
    words = " ".join(text.data for text in texts)
    reading_times = list(patterns.READING_TIME.finditer(words))
    is_about_a_post = is_named or reading_times or patterns.DATE.search(" ".join(words.split()))
    word_counts = list(patterns.WORD_COUNT.finditer(words)) if is_about_a_post else []
    minutes = list(patterns.MINUTES.finditer(words)) if is_named or word_counts else []

    dropped: set[int] = set()
    for found in (*reading_times, *word_counts, *minutes):
        separators = patterns.SEPARATORS_BEFORE.search(words, 0, found.start())
        dropped.update(range(separators.start() if separators else found.start(), found.end()))
    start = 0
    for text in texts if dropped else ():
        end = start + len(text.data)
        text.data = "".join(words[position] for position in range(start, end) if position not in dropped)
        start = end + 1
