"""Finds the URLs that a build would add, re-date or remove, and why each is removed."""

from collections.abc import Iterator
from typing import NamedTuple

from fsmap.announce.changelog import Change
from fsmap.commands.explain.reasons import Explainer
from fsmap.commands.preview import Preview
from fsmap.history.named import NamedSitemap
from fsmap.redirects.verdicts import AddressJudge, Outcome


class ExplainedChange(NamedTuple):
    """A change to one URL. The fields after `change` are set only if the URL is removed."""

    change: Change
    reason: str = ""  # in a word or two, like "noindex"
    why: str = ""  # as a clause for people
    outcome: Outcome | None = None  # how the host now responds to the URL

    @property
    def detail(self) -> str:
        """Return the text to print after the URL.

        That is the date of an added URL, the old and new dates of a re-dated one, or the reason why a URL is removed.
        """
        change = self.change
        if change.change == "added":
            return change.lastmod
        if change.change == "changed":
            return f"{change.old_lastmod or 'no date'} -> {change.lastmod or 'no date'}"
        return self._removal_detail()

    def _removal_detail(self) -> str:
        """Return why the URL is removed, with the host's response if that tells the reader more."""
        why = f"{self.reason}: {self.why}"
        outcome = self.outcome
        if outcome is None:
            return why
        meets_rule_or_redirect = any(step.response.place or step.response.is_redirect for step in outcome.steps)
        if not meets_rule_or_redirect:
            return why

        response = f"{outcome.verdict}: {outcome.why}"
        if self.reason == "missing":
            return response
        if len(outcome.redirects) > 1 or outcome.verdict in ("dead-end", "loop"):
            return f"{why}; {response}"
        return why


def diff(preview: Preview, against: NamedSitemap | None) -> Iterator[ExplainedChange]:
    """Yield each change from the sitemap `against`, or by default from the one that a build would replace."""
    explainer = Explainer(preview.site)
    judge = AddressJudge(explainer.answers, preview.site.settings)
    old_files = against.files() if against else None
    for change in preview.compared(old_files).for_crawlers():
        if change.change == "removed":
            skip = explainer.why_removed(change.url)
            yield ExplainedChange(change, skip.reason, skip.why, judge.of(change.url))
        else:
            yield ExplainedChange(change)
