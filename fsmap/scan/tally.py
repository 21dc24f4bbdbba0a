"""Counts and grouped messages, which add up from batches to the whole site in bounded space."""

from dataclasses import dataclass, field

from fsmap.messages import BY_NAME, Message, Notice
from fsmap.wording import EXAMPLES

MOST_PLACES = 100_000  # of one message in one batch, for `--verbose` and the report

# The kinds of count. A message is counted under its own name, by its words.
SKIPPED = "skipped"  # by reason
EXCLUDED = "excluded"  # by exclude pattern
CANONICAL = "canonical"  # by the origin that the link names
OWN_PATH_ELSEWHERE = "own path elsewhere"  # the same, for the links that end in the page's own path
RESPELT = "respelt"  # mentions of pages that are listed as their canonical links spell them
LINKED = "linked"  # mentions of listed pages that are reached through a link to elsewhere in the site


@dataclass(slots=True)
class Tally:
    counts: dict[tuple[str, str], int] = field(default_factory=dict)
    examples: dict[str, list[str]] = field(default_factory=dict)

    def count(self, kind: str, subject: str, times: int = 1) -> None:
        self.counts[kind, subject] = self.counts.get((kind, subject), 0) + times

    def tell(self, message: Message, place: str = "", /, **fields: object) -> None:
        """Count one place that has the message's fault. Those with the same words become one notice."""
        topic = message.words.format(**fields)
        self.count(message.name, topic)
        if place:
            self._keep(topic, [place], MOST_PLACES)

    def mention(self, kind: str, example: str) -> None:
        """Count something that may be worth a message, once the whole site has been counted."""
        self.count(kind, "")
        self._keep(kind, [example])

    def mentions(self, kind: str) -> tuple[list[str], int]:
        """The first few, and how many there are."""
        return self.examples.get(kind, []), self.counts.get((kind, ""), 0)

    def add(self, other: "Tally", most_examples: int = MOST_PLACES) -> None:
        for (kind, subject), times in other.counts.items():
            self.count(kind, subject, times)
        for topic, examples in other.examples.items():
            self._keep(topic, examples, most_examples)

    def of(self, kind: str) -> dict[str, int]:
        return {subject: times for (other, subject), times in sorted(self.counts.items()) if other == kind}

    @property
    def warnings(self) -> list[Notice]:
        return [notice for notice in self._notices() if notice.message.is_warning]

    @property
    def hints(self) -> list[Notice]:
        return [notice for notice in self._notices() if not notice.message.is_warning]

    def _notices(self) -> list[Notice]:
        told = sorted((topic, name, times) for (name, topic), times in self.counts.items() if name in BY_NAME)
        return [Notice(BY_NAME[name], topic, self.examples.get(topic, ()), times) for topic, name, times in told]

    def _keep(self, topic: str, examples: list[str], most: int = EXAMPLES) -> None:
        kept = self.examples.setdefault(topic, [])
        kept += examples[: max(most - len(kept), 0)]
