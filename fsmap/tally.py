"""Counts and grouped messages, which add up from batches to the whole site in bounded space."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

EXAMPLES = 3  # in a message
MOST_KEPT = 1000  # examples of one warning, for the report

SKIPPED = "skipped"  # by reason
WARNED = "warned"  # by topic
HINTED = "hinted"  # by topic
EXCLUDED = "excluded"  # by exclude pattern
CANONICAL = "canonical"  # by the origin that the link names
RESPELT = "respelt"  # mentions of pages that are listed as their canonical links spell them
LINKED = "linked"  # mentions of listed pages that are reached through a link to elsewhere in the site


class GroupedMessage(NamedTuple):
    """One message for all the places that have a fault."""

    topic: str
    examples: Sequence[str] = ()
    total: int = 0  # of the places, where that is more than the examples

    def __str__(self) -> str:
        return f"{self.topic}: {some(self.examples, self.total or None)}" if self.examples else self.topic


@dataclass(slots=True)
class Tally:
    counts: dict[tuple[str, str], int] = field(default_factory=dict)
    examples: dict[str, list[str]] = field(default_factory=dict)

    def count(self, kind: str, subject: str, times: int = 1) -> None:
        self.counts[kind, subject] = self.counts.get((kind, subject), 0) + times

    def warn(self, topic: str, example: str = "") -> None:
        self.count(WARNED, topic)
        if example:
            self._keep(topic, [example], MOST_KEPT)

    def hint(self, topic: str, example: str = "") -> None:
        self.count(HINTED, topic)
        if example:
            self._keep(topic, [example])

    def mention(self, kind: str, example: str) -> None:
        """Count something that may be worth a message, once the whole site has been counted."""
        self.count(kind, "")
        self._keep(kind, [example])

    def mentions(self, kind: str) -> str:
        """The first few, and how many more there are. Empty if there are none."""
        return some(self.examples.get(kind, []), self.counts.get((kind, ""), 0))

    def add(self, other: "Tally", most_examples: int = MOST_KEPT) -> None:
        for (kind, subject), times in other.counts.items():
            self.count(kind, subject, times)
        for topic, examples in other.examples.items():
            self._keep(topic, examples, most_examples)

    def of(self, kind: str) -> dict[str, int]:
        return {subject: times for (other, subject), times in sorted(self.counts.items()) if other == kind}

    def messages(self, kind: str) -> list[str]:
        """The warnings or the hints, each with a few examples."""
        return list(map(str, self.grouped(kind)))

    def grouped(self, kind: str) -> list[GroupedMessage]:
        return [GroupedMessage(topic, self.examples.get(topic, ()), times) for topic, times in self.of(kind).items()]

    def _keep(self, topic: str, examples: list[str], most: int = EXAMPLES) -> None:
        kept = self.examples.setdefault(topic, [])
        kept += examples[: max(most - len(kept), 0)]


def some(examples: Sequence[str], total: int | None = None) -> str:
    """Like `a, b, c and 4 more`."""
    shown = examples[:EXAMPLES]
    more = (len(examples) if total is None else total) - len(shown)
    return ", ".join(shown) + (f" and {more:,} more" if more else "")


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
