"""Which of a batch's pages are listed, and at which URLs."""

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
from fsmap.scan.tally import LINKED, RESPELT
from fsmap.scan.tree import Tree
from fsmap.site.hidden import GENERATOR

ServerSkips = dict[bytes, dict[str, Skip]]  # from `--ask-server`, by folder and URL


@dataclass(frozen=True)
class ListingRules:
    """Decides which of a batch's pages are listed.

    It first settles what depends on the clock or the disk, which rules cannot see, and then asks the rules.
    """

    judge: Judge
    tree: Tree
    clock: Clock
    server_skips: ServerSkips
    hidden: dict[bytes, set[bytes]]  # the names of the pages that the generator hid, by folder

    def listed(
        self, batch: Batch, facts: dict[bytes, Facts], statuses: dict[bytes, os.stat_result], result: BatchResult
    ) -> dict[bytes, str]:
        """The URLs of the pages that are listed, by name. The others go to the result's skips."""
        settings = self.judge.settings
        addresses, folder, index_name = self.judge.addresses, batch.folder, batch.index_name
        urls = addresses.usual_urls(folder, list(facts), index_name)
        respelt = {}  # the URLs that are as their canonical links spell them, and not in the usual style
        for name, said in facts.items() if settings.inspect else ():
            if said.unavailable_after:
                facts[name] = said = said._replace(has_expired=self._has_expired(said, result))
            if said.canonical and settings.obey_canonical:
                url, original = self._canonical_links.read(batch, name, urls[name], said, result)
                if url != urls[name] and name != index_name:
                    respelt[name] = url
                urls[name] = url
                facts[name] = said._replace(original=original) if original else said
        self.judge.leave_out(batch, urls, facts, statuses, self._probe, result)
        for name in sorted(urls.keys() & self.hidden[folder]) if folder in self.hidden else ():
            why = "the generator leaves it out of its own sitemap"
            result.skip(Skip(GENERATOR, why, path=folder + name, url=urls.pop(name)))
        for name, url in respelt.items():
            if urls.get(name) == url:
                result.tally.mention(RESPELT, f"{os.fsdecode(folder + name)}:{facts[name].canonical_line}")
        if skips := self.server_skips.get(batch.folder):
            for name in [name for name, url in urls.items() if url in skips]:
                url = urls.pop(name)
                result.skip(skips[url]._replace(path=batch.folder + name, url=url))
        for name in urls if batch.targets or batch.is_behind_a_link else ():
            real = batch.targets.get(name) or (batch.real if batch.is_behind_a_link else None)
            if real and self.tree.holds(real):
                result.tally.mention(LINKED, os.fsdecode(batch.folder + name))
        return urls

    def _has_expired(self, facts: Facts, result: BatchResult) -> bool:
        """Whether the page is past its `unavailable_after`. The date may hold a comma, and so may what follows."""
        pieces = facts.unavailable_after.split(",")
        date = next(filter(None, (w3c.parse(",".join(pieces[:count])) for count in range(len(pieces), 0, -1))), None)
        if date and date >= self.clock.now.isoformat()[: len(date)]:
            result.is_cacheable = False  # it will expire, though no file changes
            return False
        return bool(date)

    @cached_property
    def _probe(self) -> Probe:
        return Probe(self.tree, self.judge)

    def __reduce__(self) -> tuple[object, ...]:
        return ListingRules, (self.judge, self.tree, self.clock, self.server_skips, self.hidden)  # without the probe

    @cached_property
    def _canonical_links(self) -> CanonicalLinks:
        return CanonicalLinks(self.judge.addresses, self._has_other_file)

    def _has_other_file(self, url: str, path: bytes) -> bool:
        """Whether `url` leads to a file other than the one at `path`.

        On a file system that ignores letter case, the page itself is found again under the other spelling.
        """
        real = self.tree.real

        def is_other(file: bytes) -> bool:
            return self.tree.is_file(file) and not os.path.samefile(real(file), real(path))

        return bool(self.judge.addresses.file_at(url, is_other))
