"""Judges the addresses that leave the sitemap, and those that the site's rules and stub pages were written for."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from functools import cache

from fsmap import messages
from fsmap.errors import UsageError
from fsmap.history.old_pages import OldPages
from fsmap.messages import Notice
from fsmap.redirects.answers import Answers
from fsmap.redirects.successors import SiteChanges, Successor, successors
from fsmap.redirects.verdicts import AddressJudge, Outcome
from fsmap.scan.tally import Tally
from fsmap.site.site import Site
from fsmap.standards.urls import page_key

_TEMPORARY = (302, 303, 307)
_LONGEST_URL = 8192


class AddressCheck:
    """It keeps the broken addresses and counts the others, since a whole site may move at once."""

    def __init__(self, site: Site, asks_server: bool) -> None:
        self._site, self._tally = site, Tally()
        self._chains: set[str] = set()  # the places at which they start, so that each is told once
        self.answers = _live_answers(site) if asks_server else Answers(site)
        self._verdicts = AddressJudge(self.answers, site.settings)
        self.broken: dict[str, Outcome] = {}
        self.counts: Counter[str] = Counter()  # by verdict

    @property
    def hints(self) -> list[Notice]:
        return self._tally.hints

    def judge(self, urls: Iterable[str]) -> Iterator[Outcome]:
        """Yields the outcomes that are not broken. An address that is listed and answers has none."""
        for outcome in self._verdicts.of_each(map(_of_usable_length, urls)):
            if not outcome.steps:
                self._tally.tell(messages.ADDRESS_OUTSIDE, outcome.url, base=self._site.settings.base_url)
            elif outcome.verdict in ("served", "unknown") and self.answers.is_listed(outcome.steps[0].url):
                continue
            elif outcome.verdict == "redirected":
                self._hint_at_chain(outcome)
                if step := next((step for step in outcome.redirects if step.response.status in _TEMPORARY), None):
                    self._tally.tell(messages.REDIRECT_CHAIN, _with_place(outcome.url, step.response.place))
            self.counts[outcome.verdict] += 1
            if outcome.is_broken:
                self.broken[outcome.url] = outcome
            else:
                yield outcome

    def judge_earlier(self, urls: Iterable[str]) -> None:
        """Add those of the addresses that earlier builds broke which are still broken."""
        for outcome in self._verdicts.of_each(url for url in urls if url not in self.broken):
            if outcome.is_broken:
                self.counts[outcome.verdict] += 1
                self.broken[outcome.url] = outcome

    def judge_redirects(self) -> None:
        """Follow each rule with a literal source and each stub page. Their addresses may have left long ago."""
        urls = dict.fromkeys(url for url in self.answers.redirected_urls() if url not in self.broken)
        earlier = list(self.broken.values())
        seen = cache(lambda: set(map(_identity, earlier)))
        for outcome in self._verdicts.of_each(urls):
            if outcome.is_broken and _identity(outcome) not in seen():
                self.counts[outcome.verdict] += 1
                self.broken[outcome.url] = outcome
            elif outcome.verdict == "redirected":
                self._hint_at_chain(outcome)

    def suggest(self, comparison: SiteChanges, earlier: str | None, given: Mapping[str, Successor] = {}) -> None:
        """Give the broken addresses their successors. `earlier` names where the old pages may be read.

        A dead end gets that of the address at its end, or else its own. Those that are `given` come first.
        """
        site, known = self._site, {url: each for url, each in given.items() if self._answers(each.url)}
        ends = {url: (each.steps[-1].url, each.steps[0].url) for url, each in self.broken.items() if url not in known}
        wanted = {url for pair in ends.values() for url in pair}
        old_pages = OldPages(earlier, site.settings.root, site.addresses)
        found = (successors(wanted, site, comparison, old_pages) if wanted else {}) | known
        for url, outcome in self.broken.items():
            successor = known.get(url) or next(filter(None, map(found.get, ends[url])), None)
            self.broken[url] = outcome._replace(successor=successor)

    def _answers(self, url: str) -> bool:
        """Return whether a target that someone chose leads anywhere. One outside the site is taken on trust."""
        address = _of_usable_length(url.partition("#")[0])
        outcome = self._verdicts.of(address)
        return self.answers.is_listed(address) or not outcome.steps or outcome.verdict in ("served", "redirected")

    def _hint_at_chain(self, outcome: Outcome) -> None:
        self._hint_at_base_path(outcome)
        if len(redirects := outcome.redirects) > 1:
            place = redirects[0].response.place
            if (place or outcome.url) not in self._chains:
                self._chains.add(place or outcome.url)
                self._tally.tell(messages.REDIRECT_CHAIN, _with_place(outcome.url, place))

    def _hint_at_base_path(self, outcome: Outcome) -> None:
        addresses, target = self._site.addresses, outcome.target or ""
        if target.startswith(f"{addresses.origin}/") and not self.answers.is_inside(target):
            under_base = addresses.base + target.removeprefix(f"{addresses.origin}/")
            if self.answers.chain(under_base)[-1].response.status == 200:
                place = _with_place(target, outcome.steps[-1].response.place)
                self._tally.tell(messages.REDIRECT_LACKS_BASE, place, base=addresses.base)


def _of_usable_length(url: str) -> str:
    if len(url) > _LONGEST_URL:
        raise UsageError(f"{url[:60]}... has {len(url):,} characters, more than any server takes. Remove it.")
    return url


def _live_answers(site: Site) -> Answers:
    from fsmap.redirects.live import LiveAnswers  # which loads HTTP

    return LiveAnswers(site)


def _identity(outcome: Outcome) -> tuple[str, frozenset[str]]:
    """What two spellings of one address have in common, if the same rules take them."""
    return page_key(outcome.url), frozenset(step.response.place for step in outcome.steps) - {""}


def _with_place(url: str, place: str) -> str:
    return f"{url} ({place})" if place else url
