"""Works out the response for a URL, and follows its redirects to the end.

A stub is an HTML page that only redirects, as with a meta refresh. A catch-all is a rule in the host's files that gives
any URL the same response, such as `/* /index.html 200`.
"""

import os
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from functools import lru_cache, partial

from fsmap.hosts.responses import REDIRECTS, UNKNOWN, Response, SiteFiles
from fsmap.hosts.server import Respond, Step, follow, is_catch_all
from fsmap.pages.facts import NO_FACTS, Facts, Wanted
from fsmap.pages.read import read_facts
from fsmap.scan.tree import folder_of
from fsmap.site.site import Site
from fsmap.standards.urls import host_of, origin_of, resolve, without_spelling
from fsmap.system import shortcuts

_FOLDERS_REMEMBERED = 64
_PAGES_REMEMBERED = 64


class RememberedFiles:
    """An LRU cache in front of `SiteFiles`. A host's model repeats most lookups for each page of a folder."""

    def __init__(self, files: SiteFiles) -> None:
        self.is_file = lru_cache(_PAGES_REMEMBERED)(files.is_file)
        self.is_folder = lru_cache(_FOLDERS_REMEMBERED)(files.is_folder)
        self.rule_files = lru_cache(_FOLDERS_REMEMBERED)(files.rule_files)


class Answers:
    """The host's responses, corrected with what the scan of the site found.

    A stub (an HTML page that only redirects) counts as a redirect, and a URL in the sitemap counts as served even if
    the host's model finds no file for it.
    """

    def __init__(self, site: Site, host: Respond | None = None, new_stubs: Mapping[bytes, str] = {}) -> None:
        """Set up the responses for `site`. The optional arguments let a `Trial` simulate a change.

        `host` replaces the function that gives the host's response for a URL. `new_stubs` maps the path of each stub
        that is not yet on disk to its target.
        """
        self._site = site
        self._base = site.addresses.base
        self._new_stubs = new_stubs
        self._files = RememberedFiles(site.probe)
        # The host is asked twice about a stub's target: to see that the stub is no mere reload, and to follow it.
        self._host = lru_cache(_PAGES_REMEMBERED)(host or partial(site.host_rule.respond, files=self._files))
        self._respond_to_made_up = lru_cache(_FOLDERS_REMEMBERED)(self.respond)
        self._facts_in = lru_cache(_FOLDERS_REMEMBERED)(site.facts_in)

    def respond(self, url: str) -> Response:
        """Return the response for a URL on the base URL's host. A stub gives a 301 whose `file` is the stub's path."""
        response = self._host(url)
        if response.possible:
            return response._replace(possible=tuple(self._adjusted(url, each) for each in response.possible))
        return self._adjusted(url, response)

    def steps(self, url: str) -> list[Step]:
        """Return each request that a visitor would make, until the redirects end or lead outside the base URL."""
        return list(follow(url, self.respond, self.is_inside))

    def chains(self, urls: Iterable[str]) -> Iterator[tuple[str, list[Step]]]:
        """Yield `(url, self.chain(url))` for each URL."""
        return ((url, self.chain(url)) for url in urls)

    def chain(self, url: str) -> list[Step]:
        """Follow a URL's redirects, and return each request with its response. A catch-all's response becomes a 404.

        A URL that differs from the base URL only by `www.` or the scheme is assumed to be redirected there. For any
        other URL outside the base URL, return an empty list.
        """
        url = self._at_own_origin(url)
        if not self.is_inside(url):
            return []
        steps: list[Step] = []
        for step in follow(url, self.respond, self.may_follow):
            response = step.response
            stays_on_site = response.status == 200 or (response.is_redirect and self.is_inside(response.target))
            if stays_on_site and self.is_catch_all(step):
                not_found = Response(404, response.place, cause="only a catch-all rule matches")
                return [*steps, Step(step.url, not_found)]
            steps.append(step)
        return steps

    def may_follow(self, url: str) -> bool:
        """Return whether to follow a redirect to `url`, which must be under the base URL.

        A URL from `--extra-urls` is assumed to work and is not followed, since a program may serve it.
        """
        return self.is_inside(url) and url not in self._site.extra_urls

    def is_listed(self, url: str) -> bool:
        return url in self._site.extra_urls or bool(self._site.listed_file_at(url))

    def is_inside(self, url: str) -> bool:
        """Return whether the URL is under the base URL, or is the base URL without its last slash."""
        return f"{url.partition('?')[0]}/".startswith(self._base)

    def is_catch_all(self, step: Step) -> bool:
        """Return whether the step's response comes from a rule that would answer any address in the same way."""
        if not is_catch_all(step, self._respond_to_made_up, self._base):
            return False
        # The page that a catch-all serves is still a real page at its own address.
        file = step.response.file
        is_own_page = file and file == self._site.file_at(step.url)
        return not is_own_page

    def redirected_urls(self) -> Iterator[str]:
        """Yield the URLs that the site means to redirect: those from `ruled_urls`, and the URL of each stub."""
        yield from self.ruled_urls()
        addresses = self._site.addresses
        for path in self._site.stubs():
            name = path.rpartition(b"/")[2]
            yield addresses.usual_url(folder_of(path), name, name in addresses.index_names)

    def ruled_urls(self) -> Iterator[str]:
        """Yield the source URL of each of the host's redirect or rewrite rules that has no wildcard or condition.

        The rules that the host ignores, such as those past its limits, are included.
        """
        for path in self._paths_in_rules():
            url = resolve(self._site.addresses.origin + (path or "/"))
            if url and self.is_inside(url):
                yield url

    def _paths_in_rules(self) -> Iterator[str]:
        site = self._site
        config = site.host_rule.server.config
        for route in config.routes:
            redirects_or_rewrites = route.status == 200 or route.status in REDIRECTS
            if route.place and route.target and redirects_or_rewrites:
                source = route.literal_source
                if source is not None:
                    yield source
        yield from config.dropped
        if config.literal_sources:
            files = {file.name: file for folder in site.folders() for file in site.probe.rule_files(folder)}
            for file in files.values():
                yield from config.literal_sources(file)

    def _at_own_origin(self, url: str) -> str:
        """Return the URL with the base URL's origin, if the two differ only by `www.` or the scheme."""
        origin = self._site.addresses.origin
        if url.startswith(origin) or host_of(url).removeprefix("www.") != host_of(origin).removeprefix("www."):
            return url
        return origin + url.removeprefix(origin_of(url))

    def _adjusted(self, url: str, response: Response) -> Response:
        """Return the host's response, but turn a stub into a redirect, and a 404 for a listed page into a 200."""
        if response.status == 404 and not response.place:
            return self._adjusted_not_found(url, response)
        if response.status == 200 and response.file:
            return self._redirect_by_stub(url, response.file) or response
        return response

    def _adjusted_not_found(self, url: str, response: Response) -> Response:
        listed_file = self._listed_file_at(url)
        if listed_file:
            # The user lists the page at this URL, so the server is presumably set up to serve it there.
            return Response(200, file=listed_file)
        path = url.removeprefix(self._site.addresses.origin)
        why_rule_is_ignored = self._site.host_rule.server.config.dropped.get(path)
        if why_rule_is_ignored:
            return response._replace(cause=f"404, since {why_rule_is_ignored}")
        return response

    def _redirect_by_stub(self, url: str, file: bytes) -> Response | None:
        """Return the redirect that the page at this URL makes. Return None if it makes none, or only reloads itself."""
        facts = self._facts(file)
        if not facts.redirect:
            return None
        target = facts.resolve(facts.redirect, url)
        if not target or (self.is_inside(target) and self._host(target).file == file):
            return None
        return Response(301, f"{os.fsdecode(file)}:{facts.redirect_line}", target, file)

    def _listed_file_at(self, url: str) -> bytes | None:
        # When a whole folder is gone, one look for the folder saves a search for each of its pages.
        if shortcuts.ENABLED and "%" not in url and url.startswith(self._base):
            folder = without_spelling(url.removeprefix(self._base)).rpartition("/")[0]
            if not self._files.is_folder(folder.encode()):
                return None
        return self._site.listed_file_at(url)

    def _facts(self, path: bytes) -> Facts:
        """Return the page's facts as the scan found them. A page that the scan did not open is read now."""
        if path in self._new_stubs:
            return Facts(redirect=self._new_stubs[path])
        if self._site.wanted.directives:
            facts = self._facts_in(folder_of(path)).get(path.rpartition(b"/")[2])
            if facts:
                return facts
        with suppress(OSError):
            real = self._site.tree.real(path)
            return read_facts(real, path, os.path.getsize(real), Wanted()).facts
        return NO_FACTS


def describe(response: Response) -> str:
    """Return a response in words, like `301 to https://example.com/a (_redirects:3)`."""
    if response.status == UNKNOWN:
        return _describe_unknown(response)
    description = _describe_known(response)
    return f"{description} ({response.place})" if response.place else description


def _describe_unknown(response: Response) -> str:
    if response.cause:
        return f"no usable answer from the server ({response.cause})"
    deciding = response.place or "the server's own configuration"
    description = f"unknown, since it depends on {deciding}"
    possible = [_describe_known(each) for each in response.possible if each.status != UNKNOWN]
    if possible:
        description += f": {' or '.join(possible)}"
    return description


def _describe_known(response: Response) -> str:
    if response.is_redirect:
        target = response.target or "an address that fsmap cannot work out"
        if response.file is not None:
            return f"a redirect page that leads to {target}"
        return f"{response.status} to {target}"
    if response.status == 200 and response.file:
        return f"200 with {os.fsdecode(response.file)}"
    if response.status == 200 and response.target:
        return f"200 from {response.target}"
    if response.status == 404 and response.cause:
        return response.cause
    return str(response.status)
