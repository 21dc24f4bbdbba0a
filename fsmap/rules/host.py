"""The rule that asks the host: a page is listed only at an address that answers 200 with it."""

import os
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import TYPE_CHECKING, ClassVar, NamedTuple, Self

from fsmap import messages
from fsmap.hosts.host import host_named
from fsmap.hosts.responses import MADE_UP_NAME, NOT_FOUND, Response, SiteFiles
from fsmap.pages.addresses import Addresses
from fsmap.rules.rule import Candidate, Candidates, Rule
from fsmap.scan.folders import Listing
from fsmap.scan.rulefiles import Input, RuleFile, RuleFiles, Where
from fsmap.scan.skips import Skip
from fsmap.scan.tally import Tally
from fsmap.standards.urls import encode_paths, same_page, shared_folder
from fsmap.system.textfile import name_bytes

if TYPE_CHECKING:
    from fsmap.hosts.server import Server, Step

CATCH_ALL = "catch-all"  # in the tally: the place of each line in the root that would leave out a page of any name
EXEMPT = "exempt"  # by the place of such a line: how many pages and folders it lets through
_MOST_CATCH_ALLS = 20
_REASONS_IN_ORDER = ("refused", "redirect", "noindex", "canonical")  # in which a host comes to them
_ASKS_FOR_LOGIN = (401, 403)


@dataclass(frozen=True)
class HostRule(Rule):
    """With no `--host`, a catch-all may be for a staging site, or left from another server.

    So the rule counts the pages that are exempt from each. If there are none, the scan is made again without it.
    """

    reasons: ClassVar = {"refused": "The host answers 401, 403, 404 or 410"}

    ignored_catch_alls: frozenset[str] = frozenset()
    top_files: RuleFiles = ()  # those in the root, or beside the settings
    has_folder_files: bool = False  # whether one that may lie in any folder, like `.htaccess`, applies here

    @property
    def inputs(self) -> list[Input]:
        return host_named(self.settings.host).inputs(self.settings)

    def with_file(self, file: RuleFile, tally: Tally) -> Self:
        if file.folder:
            return self if self.has_folder_files else replace(self, has_folder_files=True)
        has_folder_files = self.has_folder_files or file.input.where is Where.ANY_FOLDER
        return replace(self, top_files=(*self.top_files, file), has_folder_files=has_folder_files)

    @property
    def is_in_force(self) -> bool:
        return bool(self.top_files or self.has_folder_files or self.settings.host)

    @cached_property
    def server(self) -> "Server":
        from fsmap.hosts.server import Server  # most sites name no host and have none of its files

        return Server.of(self.settings, self.top_files)

    def respond(self, url: str, files: SiteFiles) -> Response:
        return self.server.respond(url, files, self.ignored_catch_alls)

    def check_names(self, listing: Listing) -> None:
        config = self.server.config
        if not listing.path:
            listing.tally.add(self.server.faults)
            for place in self._catch_alls:
                listing.tally.count(CATCH_ALL, place)
                if place in self.ignored_catch_alls:
                    listing.tally.tell(messages.RULE_TAKES_ALL, place=place)
        if config.not_uploaded:
            paths = listing.paths()
            listing.leave_out({n: s._replace(path=p) for n, p in paths.items() if (s := config.not_uploaded(p))})
        if config.check_folder:
            config.check_folder(listing)
        if self._catch_alls:  # a folder that is opened again shows that the line is meant, even while it has no pages
            files = _OnePage(listing.path + self._made_up_name, listing.rule_files)
            self._count_exempt([self._addresses.url(files.path)], files, listing.tally)

    def prefilter(self, pages: Candidates) -> Iterable[bytes]:
        if self.server.routes.may_match_under(shared_folder(pages.url_paths())):
            return pages.urls
        may_lead_elsewhere = self.has_folder_files or self.settings.file_urls != "keep"  # `/a` may name a folder
        if self.server.config.serve and may_lead_elsewhere:
            return self._pages_that_folder_files_may_affect(pages)
        return [name for name, facts in pages.facts.items() if facts.canonical]

    def _pages_that_folder_files_may_affect(self, pages: Candidates) -> Iterable[bytes]:
        """Return the names of the pages to which a rule may apply, and of those whose URL is not their file's path."""
        if self._catch_alls:  # The pages that no rule applies to must be counted as exempt.
            return pages.urls
        batch = pages.batch
        names = list(pages.urls)
        affected = set(self.server.config.affected_files(batch.folder, batch.rule_files, names))
        folder_url = self._addresses.url(batch.folder)
        for name, encoded_name in zip(names, encode_paths(names), strict=True):
            if pages.urls[name] != folder_url + encoded_name:
                affected.add(name)
        return filter(affected.__contains__, names)

    def check(self, page: Candidate, tally: Tally) -> Skip | str | None:
        if page.path is None:
            return self._check_extra_url(page, tally)
        if self._catch_alls:
            self._count_exempt({page.url, self._addresses.url(page.path)}, page.files, tally)
        url, response = page.url, self.respond(page.url, page.files)
        if response.file not in (None, page.path) and not response.place and _is_index(page):
            url = self._addresses.url(page.path)  # a rule has made the server pass on to the folder's next index
            response = self.respond(url, page.files)
        elif response.status != 200:
            url, response = self._served_spelling(page, response) or (url, response)
        if skip := self._skip_for(response):
            return skip
        self._hint_at_doubts(response, os.fsdecode(page.path), tally)
        if url == page.url:
            return None
        facts = page.facts
        if self.settings.obey_canonical and facts.canonical and facts.resolve(facts.canonical, url) == page.url:
            tally.tell(messages.CANONICAL_REDIRECTED, f"{os.fsdecode(page.path)}:{facts.canonical_line}")
        return url

    def _served_spelling(self, page: Candidate, first: Response) -> "Step | None":
        """Another spelling of the page's URL at which the host serves it, or has a rule for it."""
        from fsmap.hosts.server import follow

        assert page.path and page.batch
        batch, name = page.batch, page.path.removeprefix(page.batch.folder)
        spellings = self.server.style.indexes if _is_index(page) else self.server.style.files
        url = page.url
        if not (first.is_redirect and first.place):
            if not (spellings.is_sure and (first.is_redirect or first._replace(by_headers=None) == NOT_FOUND)):
                return None
            url = url if first.is_redirect else self._addresses.usual_url(batch.folder, name, _is_index(page))
        *_, last = follow(url, lambda each: self.respond(each, page.files), lambda each: same_page(each, page.url))
        outcomes = last.response.possible or [last.response]
        if outcomes[0].status == 200 and outcomes[0].file == page.path:
            return last
        return last if not first.place and self._skip_for(last.response) else None

    def _check_extra_url(self, page: Candidate, tally: Tally) -> Skip | None:
        """Its page may come from a program, so having no file does not count, nor does a rule for all such URLs."""
        from fsmap.hosts.server import Step, is_catch_all

        respond = partial(self.respond, files=page.files)
        response = respond(page.url)
        if response.status not in _ASKS_FOR_LOGIN and is_catch_all(
            Step(page.url, response), respond, self._addresses.base
        ):
            return None
        is_respelt = response.is_redirect and not response.place and self.server.style.files.is_sure
        if is_respelt and respond(response.target).file:
            return Skip("redirect", f"the host redirects it to {response.target}", target=response.target)
        if not (skip := self._skip_for(response)):
            self._hint_at_doubts(response, page.url, tally)
        return skip

    def _skip_for(self, response: Response) -> Skip | None:
        """An unknown response leaves a page out only if each that it may be does."""
        if response.possible:
            skips = list(map(self._skip_for, response.possible))
            return skips[0] if all(skips) else None
        if response.is_redirect and response.place:
            cause = f"the host redirects it{response.target and f' to {response.target}'}"
            return Skip("redirect", cause, response.place, response.target)
        if response.is_refusal:
            return Skip("refused", response.cause or f"the host answers {response.status}", response.place)
        skip = response.by_headers
        return None if skip and skip.reason == "canonical" and not self.settings.obey_canonical else skip

    def _hint_at_doubts(self, response: Response, name: str, tally: Tally) -> None:
        for each in response.possible:
            if each.is_refusal:
                return tally.tell(messages.MAYBE_PRIVATE, f"{name} ({each.place})")
            if each.is_redirect and self.server.routes.may_yield_to_file(each.place):
                return tally.tell(messages.UNFORCED_REDIRECT, f"{name} ({each.place})")
        return None

    def _count_exempt(self, urls: Iterable[str], files: SiteFiles, tally: Tally) -> None:
        """A page is exempt from a catch-all if any of its URLs gets further than that line would let it."""
        for place, reason in self._catch_alls.items():
            skips = (self._skip_for(self.server.respond(url, files, self._catch_alls.keys() - {place})) for url in urls)
            rank = _REASONS_IN_ORDER.index
            if any(not skip or rank(skip.reason) > rank(reason) for skip in skips):
                tally.count(EXEMPT, place)

    @cached_property
    def _catch_alls(self) -> dict[str, str]:
        """The place of each, with the reason that it gives. There are none where the host is named."""
        found: dict[str, str] = {}
        files = _OnePage(self._made_up_name, self.top_files)
        while not self.settings.host and len(found) < _MOST_CATCH_ALLS:
            skip = self._skip_for(self.server.respond(self._addresses.url(files.path), files, found.keys()))
            if not skip or skip.place in found:
                break
            found[skip.place] = skip.reason
        return found

    @property
    def _made_up_name(self) -> bytes:
        return name_bytes(f"{MADE_UP_NAME}.{self.settings.ext[0]}")

    @cached_property
    def _addresses(self) -> Addresses:
        return Addresses.of(self.settings)


def _is_index(page: Candidate) -> bool:
    return bool(page.batch and page.batch.index_name and page.path == page.batch.folder + page.batch.index_name)


class _OnePage(NamedTuple):
    """A made-up site with one page, under these rule files."""

    path: bytes
    all_rule_files: RuleFiles

    def is_file(self, path: bytes) -> bool:
        return path == self.path

    def is_folder(self, path: bytes) -> bool:
        return self.path.startswith(path + b"/")

    def rule_files(self, folder: bytes) -> RuleFiles:
        return tuple(file for file in self.all_rule_files if folder.startswith(file.folder))
