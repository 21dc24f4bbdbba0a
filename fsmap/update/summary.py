"""What an update reports."""

from dataclasses import dataclass, field
from datetime import datetime

from fsmap.messages import Notice
from fsmap.settings.worked_out import Guess

CHANGE_WORDS = {"added": "added", "changed": "re-dated", "removed": "removed"}  # as people read them


@dataclass(frozen=True)
class Summary:
    urls: int
    skipped: dict[str, int]  # by reason
    written: list[str]
    removed: list[str]
    unchanged: int  # files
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
        return bool(self.written or self.removed)

    def as_json(self) -> dict[str, object]:
        return {
            name: getattr(self, name)
            for name in ("urls", "skipped", "written", "removed", "unchanged", "warnings", "changes")
        }
