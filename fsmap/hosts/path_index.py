"""Indexes patterns, so that a path is compared with only the few that could match it."""

from bisect import bisect_right
from collections.abc import Sequence

from fsmap.hosts.patterns import PathPattern
from fsmap.system import shortcuts
from fsmap.system.sieve import Sieve

_MAX_WITHOUT_SIEVE = 8  # Up to this many patterns with the same prefix are simply tried one by one.


class PathIndex:
    """An index of patterns by their literal prefixes. The patterns that share a prefix form a group."""

    def __init__(self, patterns: Sequence[PathPattern]) -> None:
        self._patterns = patterns
        positions_by_prefix: dict[str, list[int]] = {"": []}
        for position, pattern in enumerate(patterns):
            prefix = "" if pattern.is_negated else _key(pattern.start)
            positions_by_prefix.setdefault(prefix, []).append(position)

        # A group's number is the place of its prefix in sorted order.
        self._prefixes = sorted(positions_by_prefix)
        self._positions = [positions_by_prefix[prefix] for prefix in self._prefixes]
        self._sieves: dict[int, Sieve[str, int]] = {}

        # A group's parent is the group with the longest prefix that its own prefix starts with.
        self._parents = [-1]
        for group in range(1, len(self._prefixes)):
            parent = group - 1
            while not self._prefixes[group].startswith(self._prefixes[parent]):
                parent = self._parents[parent]
            self._parents.append(parent)

    def matching(self, path: str) -> list[tuple[int, bool]]:
        """Return the position of each pattern that may match, in order, with whether it certainly does."""
        positions = self._candidates(path) if shortcuts.ENABLED else range(len(self._patterns))
        matches = []
        for position in sorted(positions):
            outcome = self._patterns[position].matches(path)
            if outcome is not False:
                matches.append((position, bool(outcome)))
        return matches

    def may_match_under(self, folder: str) -> bool:
        """Return whether any pattern could match a path that starts with `folder`."""
        key = _key(folder)
        next_group = bisect_right(self._prefixes, key)
        if next_group < len(self._prefixes) and self._prefixes[next_group].startswith(key):
            return True
        group = next_group - 1
        while group >= 0:
            if self._positions[group] and key.startswith(self._prefixes[group]):
                return True
            group = self._parents[group]
        return False

    def _candidates(self, path: str) -> list[int]:
        """Return the positions of the patterns whose literal text allows them to match `path`, in any order."""
        key = _key(path)
        candidates: list[int] = []
        group = bisect_right(self._prefixes, key) - 1
        while group >= 0:
            positions = self._positions[group]
            prefix = self._prefixes[group]
            if positions and key.startswith(prefix):
                if len(positions) > _MAX_WITHOUT_SIEVE:
                    positions = self._sieve(group).sift(key[len(prefix) :])
                candidates += positions
            group = self._parents[group]
        return candidates

    def _sieve(self, group: int) -> Sieve[str, int]:
        """Return a `Sieve` that indexes a large group's patterns by the literal text after their prefix."""
        if group not in self._sieves:
            items = []
            for position in self._positions[group]:
                text = self._patterns[position].required_text
                needles = [_key(text)] if text and text.isascii() else []
                items.append((position, needles))
            self._sieves[group] = Sieve(items)
        return self._sieves[group]


def _key(text: str) -> str:
    """Return the text in lower case, without changing its length."""
    lowered = text.lower()
    if len(lowered) == len(text):
        return lowered
    return "".join(character.lower()[0] for character in text)
