"""Defines the rule that a page is listed only at a URL where the host would serve it with status 200."""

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

# These are kinds of count in the tally. Both are counted by the place of a catch-all.
CATCH_ALL = "catch-all"  # counts the catch-all itself
EXEMPT = "exempt"  # counts the pages and folders that it lets through

_MAX_CATCH_ALLS = 20
_REASONS_IN_ORDER = ("refused", "redirect", "noindex", "canonical")  # the order in which a host applies them
_ASKS_FOR_LOGIN = (401, 403)


@dataclass(frozen=True)
class HostRule(Rule):
    """The rule that leaves out the pages which the host redirects, refuses, or sends a noindex or canonical header for.

    A catch-all is a line in one of the host's top-level files that would leave out a page of any name. With no
    `--host`, it may be meant for a staging site, or be left over from another server. So this class counts the pages
    that each catch-all lets through. If there are none, the site is scanned again without that line.
    """

    reasons: ClassVar = {"refused": "The host answers 401, 403, 404 or 410"}

    ignored_catch_alls: frozenset[str] = frozenset()
    top_files: RuleFiles = ()  # the host's files in the root, and beside the settings
    has_folder_files: bool = False  # whether a file that any folder may have, like `.htaccess`, applies here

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
        from fsmap.hosts.server import Server  # Most sites name no host and have none of its files, so never need it.

        return Server.of(self.settings, self.top_files)

    def respond(self, url: str, files: SiteFiles) -> Response:
        return self.server.respond(url, files, self.ignored_catch_alls)

    def check_names(self, listing: Listing) -> None:
        config = self.server.config
        if not listing.path:
            self._report_on_top_files(listing.tally)
        if config.not_uploaded:
            skips = {}
            for name, path in listing.paths().items():
                skip = config.not_uploaded(path)
                if skip:
                    skips[name] = skip._replace(path=path)
            listing.leave_out(skips)
        if config.check_folder:
            config.check_folder(listing)
        if self._catch_alls:  # An exempt folder shows that a catch-all is deliberate, even if the folder has no pages.
            files = _OnePageSite(listing.path + self._made_up_name, listing.rule_files)
            self._count_exempt([self._addresses.url(files.path)], files, listing.tally)

    def _report_on_top_files(self, tally: Tally) -> None:
        """Report the mistakes and the catch-alls in the files that apply to the whole site."""
        tally.add(self.server.faults)
        for place in self._catch_alls:
            tally.count(CATCH_ALL, place)
            if place in self.ignored_catch_alls:
                tally.report(messages.RULE_TAKES_ALL, place=place)

    def prefilter(self, pages: Candidates) -> Iterable[bytes]:
        if self.server.routes.may_match_under(shared_folder(pages.url_paths())):
            return pages.urls
        may_lead_elsewhere = self.has_folder_files or self.settings.file_urls != "keep"  # `/a` may name a folder.
        if self.server.config.serve and may_lead_elsewhere:
            return self._pages_that_folder_files_may_affect(pages)
        return [name for name, facts in pages.facts.items() if facts.canonical]

    def _pages_that_folder_files_may_affect(self, pages: Candidates) -> Iterable[bytes]:
        """Return the names of the pages that an `.htaccess` may affect, or whose URL is not their file's path."""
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

        url = page.url
        response = self.respond(url, page.files)
        serves_another_file = response.file not in (None, page.path)
        if serves_another_file and not response.place and _is_index(page):
            # A rule has made the server move on to the folder's next index, so try the page's own path.
            url = self._addresses.url(page.path)
            response = self.respond(url, page.files)
        elif response.status != 200:
            step = self._step_at_another_spelling(page, response)
            if step:
                url, response = step

        skip = self._skip_for(response)
        if skip:
            return skip
        self._hint_if_uncertain(response, os.fsdecode(page.path), tally)
        if url == page.url:
            return None
        facts = page.facts
        if self.settings.obey_canonical and facts.canonical and facts.resolve(facts.canonical, url) == page.url:
            tally.report(messages.CANONICAL_REDIRECTED, f"{os.fsdecode(page.path)}:{facts.canonical_line}")
        return url

    def _step_at_another_spelling(self, page: Candidate, first_response: Response) -> "Step | None":
        """Look for another form of the page's URL, such as /a for /a.html, when its own URL does not give status 200.

        Return that URL with its response if the host serves the page there. Do so too if no host rule applied to the
        page's own URL, but one leaves the page out at the other URL. Otherwise return None.
        """
        from fsmap.hosts.server import follow

        start_url = self._url_to_follow(page, first_response)
        if start_url is None:
            return None
        respond = partial(self.respond, files=page.files)
        *_, last_step = follow(start_url, respond, may_follow=lambda url: same_page(url, page.url))
        response = last_step.response
        usual_response = response.possible[0] if response.possible else response
        if usual_response.status == 200 and usual_response.file == page.path:
            return last_step
        if not first_response.place and self._skip_for(response):
            return last_step
        return None

    def _url_to_follow(self, page: Candidate, first_response: Response) -> str | None:
        """Return the URL whose redirects may lead to the form of the page's URL that the host serves.

        `first_response` is the response for the page's own URL. Return None if no other form is worth trying.
        """
        assert page.path and page.batch
        if first_response.is_redirect and first_response.place:
            return page.url
        is_index = _is_index(page)
        spellings = self.server.style.indexes if is_index else self.server.style.files
        if not spellings.is_sure:
            return None
        if first_response.is_redirect:
            return page.url
        if first_response._replace(by_headers=None) == NOT_FOUND:
            folder = page.batch.folder
            return self._addresses.usual_url(folder, page.path.removeprefix(folder), is_index)
        return None

    def _check_extra_url(self, page: Candidate, tally: Tally) -> Skip | None:
        """Return why a URL from `--extra-urls` is left out, or None if it is listed.

        A program may produce its page, so a missing file does not leave it out. Nor does a host rule that gives a
        made-up URL the same response, unless that response is 401 or 403.
        """
        from fsmap.hosts.server import Step, is_catch_all

        respond = partial(self.respond, files=page.files)
        response = respond(page.url)
        step = Step(page.url, response)
        if response.status not in _ASKS_FOR_LOGIN and is_catch_all(step, respond, self._addresses.base):
            return None
        is_redirected_by_style = response.is_redirect and not response.place and self.server.style.files.is_sure
        if is_redirected_by_style and respond(response.target).file:
            return Skip("redirect", f"the host redirects it to {response.target}", target=response.target)
        skip = self._skip_for(response)
        if not skip:
            self._hint_if_uncertain(response, page.url, tally)
        return skip

    def _skip_for(self, response: Response) -> Skip | None:
        """Return a `Skip` if this response means that its page must be left out, or else None.

        If the response is unknown, the page is left out only if every possible response would leave it out.
        """
        if response.possible:
            skips = list(map(self._skip_for, response.possible))
            return skips[0] if all(skips) else None
        if response.is_redirect and response.place:
            cause = "the host redirects it"
            if response.target:
                cause += f" to {response.target}"
            return Skip("redirect", cause, response.place, response.target)
        if response.is_refusal:
            return Skip("refused", response.cause or f"the host answers {response.status}", response.place)
        skip = response.by_headers
        if skip and skip.reason == "canonical" and not self.settings.obey_canonical:
            return None
        return skip

    def _hint_if_uncertain(self, response: Response, name: str, tally: Tally) -> None:
        """Give a hint if a page that is listed may be refused, or may be redirected in spite of its file."""
        for possible in response.possible:
            if possible.is_refusal:
                tally.report(messages.MAYBE_PRIVATE, f"{name} ({possible.place})")
                return
            if possible.is_redirect and self.server.routes.may_yield_to_file(possible.place):
                tally.report(messages.UNFORCED_REDIRECT, f"{name} ({possible.place})")
                return

    def _count_exempt(self, urls: Iterable[str], files: SiteFiles, tally: Tally) -> None:
        """Add one to the `EXEMPT` count of each catch-all that lets at least one of a page's `urls` through."""
        for place, reason in self._catch_alls.items():
            other_catch_alls = self._catch_alls.keys() - {place}
            for url in urls:
                skip = self._skip_for(self.server.respond(url, files, other_catch_alls))
                if not skip or _REASONS_IN_ORDER.index(skip.reason) > _REASONS_IN_ORDER.index(reason):
                    tally.count(EXEMPT, place)
                    break

    @cached_property
    def _catch_alls(self) -> dict[str, str]:
        """Return a dict that maps each catch-all's `file:line` to its reason for leaving pages out, such as `noindex`.

        It is empty if `--host` is given, since the host's files are then always obeyed.
        """
        if self.settings.host:
            return {}
        files = _OnePageSite(self._made_up_name, self.top_files)
        url = self._addresses.url(files.path)
        reasons_by_place: dict[str, str] = {}
        while len(reasons_by_place) < _MAX_CATCH_ALLS:
            skip = self._skip_for(self.server.respond(url, files, reasons_by_place.keys()))
            if not skip or skip.place in reasons_by_place:
                break
            reasons_by_place[skip.place] = skip.reason
        return reasons_by_place

    @property
    def _made_up_name(self) -> bytes:
        return name_bytes(f"{MADE_UP_NAME}.{self.settings.ext[0]}")

    @cached_property
    def _addresses(self) -> Addresses:
        return Addresses.of(self.settings)


def _is_index(page: Candidate) -> bool:
    batch = page.batch
    if not batch or not batch.index_name:
        return False
    return page.path == batch.folder + batch.index_name


class _OnePageSite(NamedTuple):
    """A made-up site that has one page, and the given rule files."""

    path: bytes
    all_rule_files: RuleFiles

    def is_file(self, path: bytes) -> bool:
        return path == self.path

    def is_folder(self, path: bytes) -> bool:
        return self.path.startswith(path + b"/")

    def rule_files(self, folder: bytes) -> RuleFiles:
        return tuple(file for file in self.all_rule_files if folder.startswith(file.folder))
