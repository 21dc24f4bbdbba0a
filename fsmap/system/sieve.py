"""Picks, from thousands of patterns, the few that could match a text."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from typing import AnyStr, Generic, TypeVar

from fsmap.system import shortcuts

_T = TypeVar("_T")
_SNIPPET_LENGTH = 5
_FEW_SNIPPETS = 64  # Up to this many are quicker to search for one by one.


class Sieve(Generic[AnyStr, _T]):
    """An index of patterns, each with its needles: the literal strings that every text it matches must contain.

    Each pattern is filed under the rarest short snippet of its needles. Looking up a text's snippets then takes about
    the same time however many patterns there are.
    """

    def __init__(self, items: Iterable[tuple[_T, Sequence[AnyStr]]]) -> None:
        with_snippets = [(item, needles, _snippets_of_all(needles)) for item, needles in items]
        uses = Counter(snippet for _, _, snippets in with_snippets for snippet in set(snippets))
        self._without_needles: list[_T] = []
        self._by_snippet: dict[AnyStr, list[tuple[_T, Sequence[AnyStr]]]] = defaultdict(list)
        for item, needles, snippets in with_snippets:
            if snippets:
                rarest = min(snippets, key=lambda snippet: (uses[snippet], -len(snippet)))
                self._by_snippet[rarest].append((item, needles))
            else:
                self._without_needles.append(item)
        self._lengths = {len(snippet) for snippet in self._by_snippet}

    def sift(self, text: AnyStr) -> list[_T]:
        """Return the items whose needles are all in the text, in no particular order."""
        by_snippet = self._by_snippet
        if not shortcuts.ENABLED:
            return [item for items in by_snippet.values() for item, _ in items] + self._without_needles

        in_text: Iterable[AnyStr]
        if len(by_snippet) <= _FEW_SNIPPETS:
            in_text = filter(text.__contains__, by_snippet)
        else:
            in_text = by_snippet.keys() & [snippet for length in self._lengths for snippet in _snippets(text, length)]
        candidates = []
        for snippet in in_text:
            for item, needles in by_snippet[snippet]:
                if all(map(text.__contains__, needles)):
                    candidates.append(item)
        return candidates + self._without_needles


def _snippets_of_all(needles: Sequence[AnyStr]) -> list[AnyStr]:
    """Return the snippets of all the needles. A needle that is shorter than a snippet is one itself."""
    snippets = []
    for needle in needles:
        snippets += _snippets(needle, _SNIPPET_LENGTH) or [needle]
    return snippets


def _snippets(text: AnyStr, length: int) -> list[AnyStr]:
    """Return every substring of this length."""
    return [text[start : start + length] for start in range(len(text) - length + 1)]
