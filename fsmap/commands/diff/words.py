"""Finds the words and links that differ between two versions of a page, and marks them as `git diff` would."""

from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from itertools import takewhile

from fsmap.pages.facts import Selectors
from fsmap.pages.html import content_lines

# These kinds of content change with nearly any edit: the word count, the table cells and which words are linked.
_SECONDARY_KINDS = ("words", "cell", "linked")
_CONTEXT_WORDS = 3  # on each side of a change
_MAX_RUN_LENGTH = 160  # characters shown of what was removed or added in one place
_MAX_COMPARED = 5000  # lines or words. The time to compare them can grow with the square of their number


def changes_between(old: bytes, new: bytes, path: bytes, selectors: Selectors) -> list[str]:
    """Return lines like `text: sow in [-May-] {+June+} and keep`, with the marks of `git diff --word-diff`."""
    before = content_lines(old, path, selectors)
    after = content_lines(new, path, selectors)

    lines: list[str] = []
    for kind in dict.fromkeys([*before, *after]):
        if kind not in _SECONDARY_KINDS:
            lines += _changed_lines(kind, before.get(kind, []), after.get(kind, []), ignores_spaces=kind == "text")

    # A change to a secondary kind is shown only if nothing else has changed.
    if not lines and before["words"] != after["words"]:
        lines = list(_changed_lines("text", before["text"], after["text"]))
    if not lines:
        for kind in ("cell", "linked"):
            lines += _changed_lines(kind, before[kind], after[kind])
    return list(dict.fromkeys(lines))


def _changed_lines(kind: str, old: list[str], new: list[str], ignores_spaces: bool = False) -> Iterator[str]:
    """Yield the lines to print for one kind of content. The lines are compared first, and then their words."""
    for old_span, new_span in _differences(old, new):
        old_words = " ".join(old[old_span]).split()
        new_words = " ".join(new[new_span]).split()
        if kind == "code" and old_words == new_words:  # Only white space differs, which `repr` makes visible.
            old_code = repr("\n".join(old[old_span]))
            new_code = repr("\n".join(new[new_span]))
            yield f"{kind}: {_marked([old_code], [new_code])}"

        marks = []
        for removed_span, added_span in _differences(old_words, new_words):
            removed = old_words[removed_span]
            added = new_words[added_span]
            if ignores_spaces and "".join(removed) == "".join(added):
                continue
            marks.append((added_span, _marked(removed, added)))
        for line in _with_context(marks, new_words):
            yield f"{kind}: {line}"


def _with_context(marks: list[tuple[slice, str]], words: list[str]) -> Iterator[str]:
    """Yield lines that show each change, like `[-May-] {+June+}`, with a few words on either side.

    `words` is the new text, and `marks` pairs a slice of it with the change to show there. Changes that are close
    together share a line.
    """
    line: list[str] = []
    previous_end = 0
    for span, mark in marks:
        is_close = span.start - previous_end <= 2 * _CONTEXT_WORDS
        has_room = len(" ".join(line)) <= _MAX_RUN_LENGTH
        if line and not (is_close and has_room):
            context_end = min(previous_end + _CONTEXT_WORDS, span.start)
            yield " ".join(line + words[previous_end:context_end])
            line = []
        context_start = previous_end if line else max(previous_end, span.start - _CONTEXT_WORDS)
        line += [*words[context_start : span.start], mark]
        previous_end = span.stop
    if line:
        yield " ".join(line + words[previous_end : previous_end + _CONTEXT_WORDS])


def _differences(old: Sequence[str], new: Sequence[str]) -> Iterator[tuple[slice, slice]]:
    """Yield each place where two sequences differ, as a slice of `old` and a slice of `new`.

    If the stretch from the first difference to the last is too long to compare, it is yielded as one difference.
    """
    start = _common_prefix_length(old, new)
    suffix_length = _common_prefix_length(old[start:][::-1], new[start:][::-1])
    old = old[start : len(old) - suffix_length]
    new = new[start : len(new) - suffix_length]
    if len(old) + len(new) > _MAX_COMPARED:
        yield slice(start, start + len(old)), slice(start, start + len(new))
        return
    for operation, old_start, old_end, new_start, new_end in SequenceMatcher(None, old, new).get_opcodes():
        if operation != "equal":
            yield slice(start + old_start, start + old_end), slice(start + new_start, start + new_end)


def _common_prefix_length(old: Sequence[str], new: Sequence[str]) -> int:
    are_equal = map(str.__eq__, old, new)
    return sum(takewhile(bool, are_equal))


def _marked(removed: list[str], added: list[str]) -> str:
    """Return a mark like `[-May-] {+June+}`."""
    marks = []
    if removed:
        marks.append("[-" + _shortened(" ".join(removed)) + "-]")
    if added:
        marks.append("{+" + _shortened(" ".join(added)) + "+}")
    return " ".join(marks)


def _shortened(text: str) -> str:
    if len(text) <= _MAX_RUN_LENGTH:
        return text
    return f"{text[:_MAX_RUN_LENGTH]}…"
