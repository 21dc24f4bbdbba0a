"""Decides which of a batch's pages are listed, and at which URLs."""

import os
from dataclasses import dataclass
from functools import cached_property

from fsmap.dates import w3c
from fsmap.dates.clock import Clock
from fsmap.pages.canonical import CanonicalLinks
from fsmap.pages.facts import Facts
from fsmap.rules.judge import Judge
from fsmap.scan.batches import Batch, BatchResult
from fsmap.scan.probe import Probe
from fsmap.scan.skips import Skip
from fsmap.scan.tally import LINKED, UNUSUAL_URL_FORM
from fsmap.scan.tree import Tree
from fsmap.site.hidden import GENERATOR

ServerSkips = dict[bytes, dict[str, Skip]]  # what `--ask-server` leaves out, by folder and then by URL


@dataclass(frozen=True)
class PageFilter:
    """An object that applies every reason for leaving a page out.

    It first adds the facts that depend on the clock or the disk, which the rules cannot see. It then applies the rules,
    and finally leaves out what the generator or the live server hides.
    """

    judge: Judge
    tree: Tree
    clock: Clock
    server_skips: ServerSkips
    hidden: dict[bytes, set[bytes]]  # the names of the pages that the generator hid, by folder

    def __reduce__(self) -> tuple[object, ...]:
        """Pickle only the fields. The cached properties cannot be pickled, so each worker makes its own."""
        return PageFilter, (self.judge, self.tree, self.clock, self.server_skips, self.hidden)

    def listed_urls(
        self, batch: Batch, facts: dict[bytes, Facts], statuses: dict[bytes, os.stat_result], result: BatchResult
    ) -> dict[bytes, str]:
        """Map the file name of each listed page to its URL. The other pages are recorded in `result` as skips."""
        urls = self.judge.addresses.usual_urls(batch.folder, list(facts), batch.index_name)
        unusual_urls = {}
        if self.judge.settings.inspect:
            unusual_urls = self._apply_expiry_and_canonicals(batch, urls, facts, result)
        self.judge.leave_out(batch, urls, facts, statuses, self._probe, result)
        if batch.folder in self.hidden:
            self._leave_out_hidden(batch.folder, urls, result)
        for name, url in unusual_urls.items():
            if urls.get(name) == url:
                result.tally.mention(
                    UNUSUAL_URL_FORM, f"{os.fsdecode(batch.folder + name)}:{facts[name].canonical_line}"
                )
        if batch.folder in self.server_skips:
            self._leave_out_unserved(batch.folder, urls, result)
        if batch.targets or batch.is_behind_a_link:
            self._count_linked_pages(batch, urls, result)
        return urls

    def _apply_expiry_and_canonicals(
        self, batch: Batch, urls: dict[bytes, str], facts: dict[bytes, Facts], result: BatchResult
    ) -> dict[bytes, str]:
        """Update `facts` and `urls` in place, from each page's `unavailable_after` date and canonical link.

        Return a map of file names to URLs, for the pages whose canonical links override the site's usual URL form.
        """
        obeys_canonical = self.judge.settings.obey_canonical
        unusual_urls = {}
        for name, page_facts in facts.items():
            if page_facts.unavailable_after:
                page_facts = page_facts._replace(has_expired=self._has_expired(page_facts, result))
                facts[name] = page_facts
            if page_facts.canonical and obeys_canonical:
                url, original = self._canonical_links.read(batch, name, urls[name], page_facts, result)
                if url != urls[name] and name != batch.index_name:
                    unusual_urls[name] = url
                urls[name] = url
                if original:
                    facts[name] = page_facts._replace(original=original)
        return unusual_urls

    def _has_expired(self, facts: Facts, result: BatchResult) -> bool:
        """Return whether the page's `unavailable_after` date has passed."""
        date = _leading_date(facts.unavailable_after)
        if not date:
            return False
        now = self.clock.now.isoformat()[: len(date)]  # cut to the date's own precision
        if date < now:
            return True
        result.is_cacheable = False  # The page will expire, although no file changes.
        return False

    def _leave_out_hidden(self, folder: bytes, urls: dict[bytes, str], result: BatchResult) -> None:
        why = "the generator leaves it out of its own sitemap"
        for name in sorted(urls.keys() & self.hidden[folder]):
            result.skip(Skip(GENERATOR, why, path=folder + name, url=urls.pop(name)))

    def _leave_out_unserved(self, folder: bytes, urls: dict[bytes, str], result: BatchResult) -> None:
        skips = self.server_skips[folder]
        unserved = [name for name, url in urls.items() if url in skips]
        for name in unserved:
            url = urls.pop(name)
            result.skip(skips[url]._replace(path=folder + name, url=url))

    def _count_linked_pages(self, batch: Batch, urls: dict[bytes, str], result: BatchResult) -> None:
        """Count the listed pages that are reached through a symlink to another place in the site."""
        linked_folder = batch.real if batch.is_behind_a_link else None
        for name in urls:
            real = batch.targets.get(name) or linked_folder
            if real and self.tree.holds(real):
                result.tally.mention(LINKED, os.fsdecode(batch.folder + name))

    @cached_property
    def _probe(self) -> Probe:
        return Probe(self.tree, self.judge)

    @cached_property
    def _canonical_links(self) -> CanonicalLinks:
        return CanonicalLinks(self.judge.addresses, self._has_other_file)

    def _has_other_file(self, url: str, path: bytes) -> bool:
        """Return whether `url` leads to a file other than the one at `path`.

        The files themselves are compared, because a file system that ignores letter case finds the same one under
        several names.
        """

        def is_other(file: bytes) -> bool:
            return self.tree.is_file(file) and not os.path.samefile(self.tree.real(file), self.tree.real(path))

        return bool(self.judge.addresses.file_at(url, is_other))


def _leading_date(directives: str) -> str | None:
    """Return the date at the start of a comma-separated list of robots directives, or None if there is none.

    The date may itself contain a comma, so the longest run of pieces that makes a date is used.
    """
    pieces = directives.split(",")
    for count in range(len(pieces), 0, -1):
        date = w3c.parse(",".join(pieces[:count]))
        if date:
            return date
    return None
