"""Defines `Summary`, which is what an update returns to its caller."""

from dataclasses import dataclass, field
from datetime import datetime

from fsmap.messages import Notice
from fsmap.settings.worked_out import Guess

CHANGE_WORDS = {"added": "added", "changed": "re-dated", "removed": "removed"}  # the word shown for each kind of change


@dataclass(frozen=True)
class Summary:
    """The result of one update: what was listed, which files were written, and the messages for the user."""

    urls: int  # how many URLs are listed
    skipped: dict[str, int]  # how many were left out, by reason
    written: list[str]  # the names of the files that were written
    removed: list[str]  # the names of the files that were deleted
    unchanged: int  # how many sitemap files stayed the same
    warnings: list[Notice]
    hints: list[Notice] = field(default_factory=list, compare=False)
    files: list[str] = field(default_factory=list, compare=False)  # every sitemap file, the entry point first
    seconds: float = field(default=0, compare=False)
    touched: list[str] = field(default_factory=list, compare=False)  # in a watch: a few paths that led to the update
    changes: dict[str, int] = field(default_factory=dict)  # how many URLs were added, changed and removed
    changed_urls: dict[str, list[str]] = field(default_factory=dict, compare=False)  # the first few of each
    notes: list[str] = field(default_factory=list, compare=False)  # what else was done, such as which dates were kept
    guesses: list[Guess] = field(default_factory=list, compare=False)  # the settings that were worked out
    news_outdated_at: datetime | None = field(default=None, compare=False)  # when time alone will change the news part

    @property
    def changed(self) -> bool:
        """Return whether any file was written or deleted, or in a check, would be."""
        return bool(self.written or self.removed)

    def as_json(self) -> dict[str, object]:
        return {
            name: getattr(self, name)
            for name in ("urls", "skipped", "written", "removed", "unchanged", "warnings", "changes")
        }
