"""What an address answers, step by step to the end, for `explain`, `diff` and `redirects`."""

import os
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from functools import lru_cache

from fsmap.hosts.responses import REDIRECTS, UNKNOWN, Response
from fsmap.hosts.server import Respond, Step, follow, is_catch_all
from fsmap.pages.facts import NO_FACTS, Facts, Wanted
from fsmap.pages.read import read_facts
from fsmap.scan.tree import folder_of
from fsmap.site.site import Site
from fsmap.standards.urls import host_of, origin_of, resolve, without_spelling
from fsmap.system import shortcuts

_FOLDERS_REMEMBERED = 64


class Answers:
    """It adds to the host's response what only the site knows: its stub pages, and where its pages are listed."""

    def __init__(self, site: Site, host: Respond | None = None, new_stubs: Mapping[bytes, str] = {}) -> None:
        """A trial gives a `host` with other rules or files, and the target of each stub that is not on disk."""
        self._site, self._base, self._new_stubs = site, site.addresses.base, new_stubs
        self._host = host or (lambda url: site.host_rule.respond(url, site.probe))
        self._respond_again = lru_cache(_FOLDERS_REMEMBERED)(self.respond)  # for made-up addresses
        self._is_folder = lru_cache(_FOLDERS_REMEMBERED)(site.tree.is_folder)
        self._facts_in = lru_cache(_FOLDERS_REMEMBERED)(site.facts_in)

    def respond(self, url: str) -> Response:
        """For a URL on the base URL's host. A stub page gives a redirect that has a `file`."""
        response = self._host(url)
        if response.possible:
            return response._replace(possible=tuple(self._completed(url, each) for each in response.possible))
        return self._completed(url, response)

    def steps(self, url: str) -> list[Step]:
        """They end at the edge of the base URL."""
        return list(follow(url, self.respond, self.is_inside))

    def chains(self, urls: Iterable[str]) -> Iterator[tuple[str, list[Step]]]:
        return ((url, self.chain(url)) for url in urls)

    def chain(self, url: str) -> list[Step]:
        """Its steps as far as they matter to a visitor, with a 404 in place of a catch-all's answer.

        A URL that differs from the base URL only by `www.` or the scheme is taken to be sent there. Any other that is
        outside has no steps.
        """
        url = self._at_own_origin(url)
        steps: list[Step] = []
        for step in follow(url, self.respond, self.may_follow) if self.is_inside(url) else ():
            response = step.response
            takes_in = response.status == 200 or (response.is_redirect and self.is_inside(response.target))
            if takes_in and self.is_catch_all(step):
                return [*steps, Step(step.url, Response(404, response.place, cause="only a catch-all answers"))]
            steps.append(step)
        return steps

    def may_follow(self, url: str) -> bool:
        """An extra URL is taken on trust, since a program may serve it."""
        return self.is_inside(url) and url not in self._site.extra_urls

    def is_listed(self, url: str) -> bool:
        return url in self._site.extra_urls or bool(self._site.listed_file_at(url))

    def is_inside(self, url: str) -> bool:
        return f"{url.partition('?')[0]}/".startswith(self._base)

    def is_catch_all(self, step: Step) -> bool:
        """The page that a catch-all serves is still a page at its own address."""
        file = step.response.file
        return is_catch_all(step, self._respond_again, self._base) and not (
            file and file == self._site.file_at(step.url)
        )

    def redirected_urls(self) -> Iterator[str]:
        """Yield the URLs that a rule is written for, and those of the stubs."""
        yield from self.ruled_urls()
        addresses = self._site.addresses
        for path in self._site.stubs():
            folder, name = folder_of(path), path.rpartition(b"/")[2]
            yield addresses.usual_url(folder, name, name in addresses.index_names)

    def ruled_urls(self) -> Iterator[str]:
        """Yield the URLs that a rule is written for, with no wildcard and no condition, even if the host ignores it."""
        site, config = self._site, self._site.host_rule.server.config
        routes = (route for route in config.routes if route.place and route.target)
        paths = [route.literal_source for route in routes if route.status == 200 or route.status in REDIRECTS]
        paths += config.dropped
        if config.literal_sources:
            files = {file.name: file for folder in site.folders() for file in site.probe.rule_files(folder)}
            paths += [path for file in files.values() for path in config.literal_sources(file)]
        urls = (resolve(site.addresses.origin + (path or "/")) for path in paths if path is not None)
        yield from filter(self.is_inside, filter(None, urls))

    def _at_own_origin(self, url: str) -> str:
        origin = self._site.addresses.origin
        if url.startswith(origin) or host_of(url).removeprefix("www.") != host_of(origin).removeprefix("www."):
            return url
        return origin + url.removeprefix(origin_of(url))

    def _completed(self, url: str, response: Response) -> Response:
        site = self._site
        if response.status == 404 and not response.place and (path := self._listed_file_at(url)):
            return Response(200, file=path)  # the server is set up for its spelling, for all that fsmap knows
        if response.status == 404 and not response.place:
            why = site.host_rule.server.config.dropped.get(url.removeprefix(site.addresses.origin))
            return response._replace(cause=f"404, since {why}") if why else response
        if response.status != 200 or not response.file or not (facts := self._facts(response.file)).redirect:
            return response
        target = facts.resolve(facts.redirect, url)
        if not target or (self.is_inside(target) and self._host(target).file == response.file):
            return response  # a reload
        return Response(301, f"{os.fsdecode(response.file)}:{facts.redirect_line}", target, response.file)

    def _listed_file_at(self, url: str) -> bytes | None:
        """Where a whole folder has gone, one look at it spares a search for each of its pages."""
        if not shortcuts.ENABLED:
            return self._site.listed_file_at(url)
        folder = without_spelling(url.removeprefix(self._base)).rpartition("/")[0]
        may_be_listed = "%" in url or not url.startswith(self._base) or self._is_folder(folder.encode())
        return self._site.listed_file_at(url) if may_be_listed else None

    def _facts(self, path: bytes) -> Facts:
        """As the scan found them. A page that it did not open is read now."""
        if path in self._new_stubs:
            return Facts(redirect=self._new_stubs[path])
        if self._site.wanted.directives and (facts := self._facts_in(folder_of(path)).get(path.rpartition(b"/")[2])):
            return facts
        with suppress(OSError):
            real = self._site.tree.real(path)
            return read_facts(real, path, os.path.getsize(real), Wanted()).facts
        return NO_FACTS


def describe(response: Response) -> str:
    """For people, like `301 to https://example.com/a (_redirects:3)`."""
    place = f" ({response.place})" if response.place else ""
    if response.status == UNKNOWN and response.cause:
        return f"no verdict from the server ({response.cause})"
    if response.status == UNKNOWN:
        either = " or ".join(describe(each._replace(place="")) for each in response.possible if each.status)
        return f"unknown, since it depends on {response.place or 'the rest of the server'}{either and f': {either}'}"
    if response.is_redirect:
        kind = "a stub page that leads" if response.file is not None else response.status
        return f"{kind} to {response.target or 'an address that fsmap cannot work out'}{place}"
    if response.status == 200:
        source = (
            f" with {os.fsdecode(response.file)}" if response.file else response.target and f" from {response.target}"
        )
        return f"200{source}{place}"
    return f"{response.cause or response.status}{place}" if response.status == 404 else f"{response.status}{place}"
