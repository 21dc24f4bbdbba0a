"""Collects counts and messages, which are added up from each batch to the whole site in a limited amount of memory."""

from dataclasses import dataclass, field

from fsmap.messages import BY_NAME, Message, Notice
from fsmap.wording import EXAMPLES

MOST_PLACES = 100_000  # how many places a batch keeps for one message, for `--verbose` and the report

# Each count has a kind and a subject. For a message, the kind is its name and the subject is its text.
# These are the other kinds.
SKIPPED = "skipped"  # the files and folders that are left out, by reason
EXCLUDED = "excluded"  # the exclude patterns that matched something
CANONICAL = "canonical"  # the canonical links, by the origin that they name
OWN_PATH_ELSEWHERE = "own path elsewhere"  # the same, but only the links that end in the page's own path

# These kinds are counted by `Tally.mention`, and have no subject.
# These pages are listed in the URL form of their canonical link, and not in the usual one.
UNUSUAL_URL_FORM = "unusual-url-form"
LINKED = "linked"  # the listed pages that are reached through a symlink to another place in the site


@dataclass(slots=True)
class Tally:
    """The counts and messages for a batch, a range or the whole site."""

    counts: dict[tuple[str, str], int] = field(default_factory=dict)  # by kind and subject
    examples: dict[str, list[str]] = field(default_factory=dict)  # by topic: a message's text, or a mention's kind

    def count(self, kind: str, subject: str, times: int = 1) -> None:
        self.counts[kind, subject] = self.counts.get((kind, subject), 0) + times

    def report(self, message: Message, place: str = "", /, **fields: object) -> None:
        """Record a warning or hint about `place`, such as a file's path.

        Reports whose message has the same text are combined into one notice, which lists their places.
        """
        topic = message.words.format(**fields)
        self.count(message.name, topic)
        if place:
            self._add_examples(topic, [place], MOST_PLACES)

    def mention(self, kind: str, example: str) -> None:
        """Count something that may deserve a message, depending on how often it occurs in the whole site."""
        self.count(kind, "")
        self._add_examples(kind, [example], EXAMPLES)

    def mentions(self, kind: str) -> tuple[list[str], int]:
        """Return the first few examples that `mention` recorded for this kind, and the total number."""
        return self.examples.get(kind, []), self.counts.get((kind, ""), 0)

    def add(self, other: "Tally", most_examples: int = MOST_PLACES) -> None:
        """Add another tally's counts and examples to this one."""
        for (kind, subject), times in other.counts.items():
            self.count(kind, subject, times)
        for topic, examples in other.examples.items():
            self._add_examples(topic, examples, most_examples)

    def of(self, kind: str) -> dict[str, int]:
        """Map each subject of this kind to its count, sorted by subject. For `SKIPPED`, a subject is a reason."""
        return {subject: times for (its_kind, subject), times in sorted(self.counts.items()) if its_kind == kind}

    @property
    def warnings(self) -> list[Notice]:
        return [notice for notice in self._notices() if notice.message.is_warning]

    @property
    def hints(self) -> list[Notice]:
        return [notice for notice in self._notices() if not notice.message.is_warning]

    def _notices(self) -> list[Notice]:
        """Return a notice for each message that was recorded, sorted by its text."""
        recorded = sorted((topic, name, times) for (name, topic), times in self.counts.items() if name in BY_NAME)
        return [Notice(BY_NAME[name], topic, self.examples.get(topic, ()), times) for topic, name, times in recorded]

    def _add_examples(self, topic: str, examples: list[str], limit: int) -> None:
        kept = self.examples.setdefault(topic, [])
        room = max(limit - len(kept), 0)
        kept += examples[:room]
