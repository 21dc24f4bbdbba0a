"""Checks whether old URLs still work: those that left the sitemap, and those that rules or stub pages redirect."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping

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
    """A check of old URLs, which collects the broken ones in `broken`.

    The URLs that work are only counted, and not stored, since a whole site may move at once.
    """

    def __init__(self, site: Site, asks_server: bool) -> None:
        self._site = site
        self._tally = Tally()
        self._chain_starts: set[str] = set()  # so that each chain of redirects gets only one hint
        self.answers = _live_answers(site) if asks_server else Answers(site)
        self._judge = AddressJudge(self.answers, site.settings)
        self.broken: dict[str, Outcome] = {}
        self.counts: Counter[str] = Counter()  # by verdict

    @property
    def hints(self) -> list[Notice]:
        return self._tally.hints

    def judge(self, urls: Iterable[str]) -> Iterator[Outcome]:
        """Check the URLs, add the broken ones to `broken`, and yield the outcomes of the others.

        Nothing is yielded for a URL that is still in the sitemap, unless it redirects.
        """
        for outcome in self._judge.of_each(map(_of_usable_length, urls)):
            if not outcome.steps:
                self._tally.report(messages.ADDRESS_OUTSIDE, outcome.url, base=self._site.settings.base_url)
            elif outcome.verdict in ("served", "unknown") and self.answers.is_listed(outcome.steps[0].url):
                continue
            elif outcome.verdict == "redirected":
                self._hint_at_base_path(outcome)
                self._hint_at_chain(outcome)
                self._hint_at_temporary_redirect(outcome)

            if outcome.is_broken:
                self._add_broken(outcome)
            else:
                self.counts[outcome.verdict] += 1
                yield outcome

    def judge_earlier(self, urls: Iterable[str]) -> None:
        """Check the addresses that earlier builds broke, and add those that are still broken."""
        for outcome in self._judge.of_each(url for url in urls if url not in self.broken):
            if outcome.is_broken:
                self._add_broken(outcome)

    def judge_redirects(self) -> None:
        """Check the URL of each stub page, and the source of each rule with no wildcard. Add broken ones to `broken`.

        These URLs may have left the sitemap long ago.
        """
        urls = dict.fromkeys(url for url in self.answers.redirected_urls() if url not in self.broken)
        newly_broken = []
        for outcome in self._judge.of_each(urls):
            if outcome.is_broken:
                newly_broken.append(outcome)
            elif outcome.verdict == "redirected":
                self._hint_at_base_path(outcome)
                self._hint_at_chain(outcome)

        if newly_broken:
            # An address may have been reported already in another spelling.
            reported = set(map(_identity, self.broken.values()))
            for outcome in newly_broken:
                if _identity(outcome) not in reported:
                    self._add_broken(outcome)

    def suggest(self, comparison: SiteChanges, earlier: str | None, given: Mapping[str, Successor] = {}) -> None:
        """Set the successor of each broken URL, which is the page that it should redirect to, if one is found.

        `earlier` is the location of the earlier sitemap, beside which the old pages are read. `given` maps URLs to
        successors that were chosen before, and each of those is used if it works. Otherwise a URL gets the successor
        found for the end of its redirect chain, or else the one found for the URL itself.
        """
        site = self._site
        chosen = {url: successor for url, successor in given.items() if self._works(successor.url)}
        wanted: set[str] = set()
        for url, outcome in self.broken.items():
            if url not in chosen:
                wanted.update((outcome.steps[0].url, outcome.steps[-1].url))
        old_pages = OldPages(earlier, site.settings.root, site.addresses)
        by_url = successors(wanted, site, comparison, old_pages) if wanted else {}
        by_url |= chosen
        for url, outcome in self.broken.items():
            successor = chosen.get(url) or by_url.get(outcome.steps[-1].url) or by_url.get(outcome.steps[0].url)
            self.broken[url] = outcome._replace(successor=successor)

    def _add_broken(self, outcome: Outcome) -> None:
        self.counts[outcome.verdict] += 1
        self.broken[outcome.url] = outcome

    def _works(self, url: str) -> bool:
        """Return whether a given successor's URL leads to a page. A URL outside the base URL is assumed to work."""
        address = _of_usable_length(url.partition("#")[0])
        outcome = self._judge.of(address)
        return self.answers.is_listed(address) or not outcome.steps or outcome.verdict in ("served", "redirected")

    def _hint_at_chain(self, outcome: Outcome) -> None:
        """Give a hint if the address goes through more than one redirect."""
        if not (len(outcome.steps) > 1 and outcome.steps[1].response.is_redirect):
            return  # as for nearly every stub, and this test is much cheaper than the next
        redirects = outcome.redirects
        if len(redirects) <= 1:
            return
        place = redirects[0].response.place
        start = place or outcome.url
        if start not in self._chain_starts:
            self._chain_starts.add(start)
            self._tally.report(messages.REDIRECT_CHAIN, _with_place(outcome.url, place))

    def _hint_at_temporary_redirect(self, outcome: Outcome) -> None:
        for step in outcome.redirects:
            if step.response.status in _TEMPORARY:
                self._tally.report(messages.REDIRECT_CHAIN, _with_place(outcome.url, step.response.place))
                return

    def _hint_at_base_path(self, outcome: Outcome) -> None:
        """Give a hint if a redirect leads outside the base URL, and would reach a page if it had the base path."""
        addresses = self._site.addresses
        target = outcome.target or ""
        if target.startswith(f"{addresses.origin}/") and not self.answers.is_inside(target):
            under_base = addresses.base + target.removeprefix(f"{addresses.origin}/")
            if self.answers.chain(under_base)[-1].response.status == 200:
                place = _with_place(target, outcome.steps[-1].response.place)
                self._tally.report(messages.REDIRECT_LACKS_BASE, place, base=addresses.base)


def _of_usable_length(url: str) -> str:
    """Return the URL. Raises UsageError if it is too long for any server."""
    if len(url) > _LONGEST_URL:
        raise UsageError(f"{url[:60]}... has {len(url):,} characters, more than any server takes. Remove it.")
    return url


def _live_answers(site: Site) -> Answers:
    from fsmap.redirects.live import LiveAnswers  # imported late, since the HTTP client is slow to load

    return LiveAnswers(site)


def _identity(outcome: Outcome) -> tuple[str, frozenset[str]]:
    """Return a key for removing duplicates, which /a and /a/ share if their redirects pass through the same rules."""
    return page_key(outcome.url), frozenset(step.response.place for step in outcome.steps) - {""}


def _with_place(url: str, place: str) -> str:
    return f"{url} ({place})" if place else url
