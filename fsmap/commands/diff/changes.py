"""What a build would change for a crawler, URL by URL."""

from collections.abc import Iterator
from typing import NamedTuple

from fsmap.announce.changelog import Change
from fsmap.commands.explain.verdict import Explainer
from fsmap.commands.preview import Preview
from fsmap.history.named import NamedSitemap
from fsmap.redirects.verdicts import AddressJudge, Outcome


class ExplainedChange(NamedTuple):
    change: Change
    reason: str = ""  # for a removed URL: one word
    why: str = ""
    outcome: Outcome | None = None  # and what it answers now

    @property
    def detail(self) -> str:
        """For people: the date of an added URL, both dates of a changed one, or why one is removed."""
        _, change, lastmod, old_lastmod = self.change
        if change != "removed":
            return lastmod if change == "added" else f"{old_lastmod or 'no date'} -> {lastmod or 'no date'}"
        why, outcome = f"{self.reason}: {self.why}", self.outcome
        if not outcome or not any(step.response.place or step.response.is_redirect for step in outcome.steps):
            return why
        now = f"{outcome.verdict}: {outcome.why}"
        if self.reason == "missing":
            return now
        return f"{why}; {now}" if len(outcome.redirects) > 1 or outcome.verdict in ("dead-end", "loop") else why


def diff(preview: Preview, against: NamedSitemap | None) -> Iterator[ExplainedChange]:
    """Each change from the sitemap that a build would replace, or else from `against`, with its reason."""
    explainer = Explainer(preview.site)
    verdicts = AddressJudge(explainer.answers, preview.site.settings)
    for change in preview.compared(against.files() if against else None).for_crawlers():
        if change.change == "removed":
            yield ExplainedChange(change, *explainer.why_gone(change.url), verdicts.of(change.url))
        else:
            yield ExplainedChange(change)
