"""Removes reading times and word counts. They follow from a post's text, and a list of posts repeats them."""

from itertools import islice

from turbohtml import Element, Node, Text

from fsmap.pages.fingerprint import patterns
from fsmap.pages.fingerprint.content import spaced_text
from fsmap.pages.fingerprint.dated_lines import short_line_around
from fsmap.pages.fingerprint.text import is_inside, single_spaced

_MOST_LINES = 1000  # This bounds the work on a page that is full of numbers.
_LONGEST_NUMBERED_TEXT = 200
_NEARBY = 200  # This many characters are enough for a label and the indentation between its tags.


def drop_reading_times(root: Element) -> None:
    """Remove the reading times and word counts from the short lines in `root`."""
    if not _may_have_reading_times(root):
        return
    texts = (node for node in root.descendants if isinstance(node, Text))
    short_texts = (text for text in texts if len(text.data.strip()) <= _LONGEST_NUMBERED_TEXT)
    with_numbers = (text for text in short_texts if patterns.DIGIT.search(text.data))
    for text in list(islice(with_numbers, _MOST_LINES)):
        # The text may have lost its number by now, if it shares a line with an earlier text.
        if patterns.DIGIT.search(text.data) and not is_inside(text, f"pre, code, table, {patterns.TITLES}"):
            line = short_line_around(text, root)
            if line is not None:
                _drop_from(line, is_marked=is_inside(text, patterns.MARKED_READING_TIMES))


def _may_have_reading_times(root: Element) -> bool:
    """Return whether `root` has the words or markup of a reading time. This is far faster than checking each line."""
    if not patterns.DIGIT_AND_UNIT.search(root.text):
        return False
    if root.closest(patterns.MARKED_READING_TIMES) or root.select_one(patterns.MARKED_READING_TIMES):
        return True
    text = spaced_text(root)
    for unit in patterns.DIGIT_AND_UNIT.finditer(text):
        nearby = text[max(unit.start() - _NEARBY, 0) : unit.end() + _NEARBY]
        if patterns.READING_TIME.search(nearby) or patterns.WORD_COUNT.search(nearby):
            return True
    return False


def _drop_from(line: Node, is_marked: bool) -> None:
    """Remove the reading time and the word count from one short line.

    `is_marked` says that the line's CSS class identifies it as one of those. A bare "20 min" or "500 words" is removed
    only if the line is evidently about a post, since it may be a cooking time or an essay's limit.
    """
    texts = [node for node in (line, *line.descendants) if isinstance(node, Text)]
    words = " ".join(text.data for text in texts)
    reading_times = list(patterns.READING_TIME.finditer(words))
    is_about_a_post = is_marked or reading_times or patterns.DATE.search(single_spaced(words))
    word_counts = list(patterns.WORD_COUNT.finditer(words)) if is_about_a_post else []
    minutes = list(patterns.MINUTES.finditer(words)) if is_marked or word_counts else []

    dropped_positions: set[int] = set()
    for match in (*reading_times, *word_counts, *minutes):
        separators = patterns.TRAILING_SEPARATORS.search(words, 0, match.start())
        start = separators.start() if separators else match.start()
        dropped_positions.update(range(start, match.end()))
    if not dropped_positions:
        return
    start = 0
    for text in texts:
        end = start + len(text.data)
        text.data = "".join(words[position] for position in range(start, end) if position not in dropped_positions)
        start = end + len(" ")
