"""Counts and grouped messages, which add up from batches to the whole site in bounded space."""

from dataclasses import dataclass, field

EXAMPLES = 3

SKIPPED = "skipped"  # by reason
WARNED = "warned"  # by topic
HINTED = "hinted"  # by topic
EXCLUDED = "excluded"  # by exclude pattern
CANONICAL = "canonical"  # by the origin that the link names
RESPELT = "respelt"  # mentions of pages that are listed as their canonical links spell them
LINKED = "linked"  # mentions of listed pages that are reached through a link to elsewhere in the site


@dataclass(slots=True)
class Tally:
    counts: dict[tuple[str, str], int] = field(default_factory=dict)
    examples: dict[str, list[str]] = field(default_factory=dict)

    def count(self, kind: str, subject: str, times: int = 1) -> None:
        self.counts[kind, subject] = self.counts.get((kind, subject), 0) + times

    def warn(self, topic: str, example: str = "") -> None:
        self.count(WARNED, topic)
        if example:
            self._keep(topic, [example])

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

    def add(self, other: "Tally") -> None:
        for (kind, subject), times in other.counts.items():
            self.count(kind, subject, times)
        for topic, examples in other.examples.items():
            self._keep(topic, examples)

    def of(self, kind: str) -> dict[str, int]:
        return {subject: times for (other, subject), times in sorted(self.counts.items()) if other == kind}

    def messages(self, kind: str) -> list[str]:
        """The warnings or the hints, each with a few examples."""
        return [
            f"{topic}: {some(self.examples[topic], times)}" if topic in self.examples else topic
            for topic, times in self.of(kind).items()
        ]

    def _keep(self, topic: str, examples: list[str]) -> None:
        self.examples[topic] = [*self.examples.get(topic, ()), *examples][:EXAMPLES]


def some(examples: list[str], total: int | None = None) -> str:
    """Like `a, b, c and 4 more`."""
    shown = examples[:EXAMPLES]
    more = (len(examples) if total is None else total) - len(shown)
    return ", ".join(shown) + (f" and {more:,} more" if more else "")


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
