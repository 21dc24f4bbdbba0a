"""An index of patterns, so that a page meets only the few that could match it."""

from bisect import bisect_right
from collections.abc import Sequence

from fsmap.hosts.patterns import PathPattern
from fsmap.system import shortcuts
from fsmap.system.sieve import Sieve

_FEW = 8


class PathIndex:
    """Finds patterns by their plain starts, which are kept sorted."""

    def __init__(self, patterns: Sequence[PathPattern]) -> None:
        self._patterns = patterns
        by_start: dict[str, list[int]] = {"": []}
        for position, pattern in enumerate(patterns):
            by_start.setdefault("" if pattern.is_negated else _key(pattern.start), []).append(position)
        self._starts = sorted(by_start)
        self._positions = [by_start[start] for start in self._starts]
        self._sieves: dict[int, Sieve[str, int]] = {}
        self._shorter = [-1]  # for each start, the longest other that it starts with
        for number, start in enumerate(self._starts[1:]):
            while not start.startswith(self._starts[number]):
                number = self._shorter[number]
            self._shorter.append(number)

    def matching(self, path: str) -> list[tuple[int, bool]]:
        """The positions of the patterns that may match, in order, each with whether it surely does."""
        positions = self._candidates(path) if shortcuts.ENABLED else range(len(self._patterns))
        matches = []
        for position in sorted(positions):
            outcome = self._patterns[position].matches(path)
            if outcome is not False:
                matches.append((position, bool(outcome)))
        return matches

    def may_match_under(self, folder: str) -> bool:
        """False if no pattern could match any path that starts with `folder`."""
        key = _key(folder)
        number = bisect_right(self._starts, key)
        if number < len(self._starts) and self._starts[number].startswith(key):
            return True
        number -= 1
        while number >= 0 and not (self._positions[number] and key.startswith(self._starts[number])):
            number = self._shorter[number]
        return number >= 0

    def _candidates(self, path: str) -> list[int]:
        key, found = _key(path), []
        number = bisect_right(self._starts, key) - 1
        while number >= 0:
            if (positions := self._positions[number]) and key.startswith(start := self._starts[number]):
                found += self._sieve(number).sift(key[len(start) :]) if len(positions) > _FEW else positions
            number = self._shorter[number]
        return found

    def _sieve(self, number: int) -> Sieve[str, int]:
        """For the many patterns that have one start, by the plain text that comes later in each."""
        if number not in self._sieves:
            texts = ((position, self._patterns[position].inner_text) for position in self._positions[number])
            self._sieves[number] = Sieve((at, [_key(text)] if text and text.isascii() else []) for at, text in texts)
        return self._sieves[number]


def _key(text: str) -> str:
    """In lower case, and of the same length."""
    lowered = text.lower()
    return lowered if len(lowered) == len(text) else "".join(character.lower()[0] for character in text)
