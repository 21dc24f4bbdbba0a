"""Works out the URL style and the index names, from what the host serves and the form of the site's own URLs."""

import os
from contextlib import suppress
from functools import cached_property
from itertools import islice
from typing import NamedTuple

from fsmap.errors import FsmapError
from fsmap.guess.base_url import LINKS
from fsmap.guess.built_site import INDEX_NAMES, BuiltSite
from fsmap.guess.deployed import VERCEL_OUTPUT
from fsmap.guess.generators import NEXT
from fsmap.history.history import History
from fsmap.hosts.host import host_named
from fsmap.hosts.styles import Spellings, Style
from fsmap.pages.addresses import Addresses
from fsmap.pages.spelling import FILE_URLS, INDEX_URLS, NEARLY_ALL, Spelling, spellings_in, usual_style
from fsmap.rules.judge import Judge
from fsmap.scan.probe import Probe
from fsmap.scan.tree import Tree
from fsmap.settings import Settings
from fsmap.settings.worked_out import Guess
from fsmap.sitemap.format import urls_in
from fsmap.standards.urls import same_page

INDEX_NAME = "index-name"

_DEFAULTS = {FILE_URLS: "keep", INDEX_URLS: "slash"}
_DESCRIPTIONS = {
    FILE_URLS: {
        "keep": "URLs keep .html",
        "bare": "URLs drop .html",
        "slash": "URLs have a slash in place of .html",
    },
    INDEX_URLS: {
        "keep": "folder URLs keep index.html",
        "bare": "folder URLs have no final slash",
        "slash": "folder URLs end in a slash",
    },
}
_MIN_LINKED_PAGES = 2  # A single link may be a mistake.
_SAMPLED_URLS = 10_000
_SAMPLED_FOLDER_URLS = 1000
_PUBLISHED = "the last sitemap"


class _Evidence(NamedTuple):
    style: str  # keep, bare or slash
    source: str  # where the style was seen, for messages


class StyleGuesser:
    """An object that guesses `file-urls`, `index-urls` and `index-name`. In its methods, `key` is one of the first two.

    It ignores any style that the user has set. The guesses are stored in the sitemap, which must be the same whether or
    not `init` has written them into a settings file.
    """

    def __init__(self, settings: Settings, built: BuiltSite, tree: Tree, history: History) -> None:
        self._settings = settings
        self._built = built
        self._tree = tree
        self._history = history
        self._base = settings.base_url

    def guesses(self) -> list[Guess]:
        """Return a guess for each setting that should differ from the host's usual style."""
        guesses = [self._style(FILE_URLS), self._style(INDEX_URLS)]
        if self._other_index_names:
            reason = "a folder has such a page, and no index.html"
            guesses.append(Guess(INDEX_NAME, ["index.html", *self._other_index_names], reason))
        return [guess for guess in guesses if guess]

    def is_usual(self, guess: Guess) -> bool:
        """Return whether the guess only confirms the host's style, so that it need not be remembered."""
        return guess.key in _DEFAULTS and guess.value == self._usual(guess.key)

    def _style(self, key: str) -> Guess | None:
        """Return a guess for the setting `key`, or None if the host's usual style is right and nothing conflicts.

        A published site stays with the style of its last sitemap, as long as the host serves that style. A new site
        gets the style of its generator's sitemap, or else of its links.
        """
        evidence = self._published_style(key) if self._history.sitemap else self._preferred_style(key)
        if evidence is None:
            return self._style_of_framework(key)
        style, source = evidence
        if style == self._usual(key):
            return None
        if not self._is_served(key, style):
            return self._style_of_framework(key) or self._conflict_with_host(key, evidence)

        reason = f"{_DESCRIPTIONS[key][style]}, as in {source}"
        if key == INDEX_URLS and style == "bare" and not self._known_host:
            conflict = f"The {reason}, but most servers redirect /a to /a/. If yours does, name it with --host."
            return Guess(key, style, reason, conflict)
        return Guess(key, style, reason)

    def _conflict_with_host(self, key: str, evidence: _Evidence) -> Guess | None:
        """Return a guess of the host's usual style, with a warning that the generator's sitemap uses another.

        Return None if the evidence came from the pages' links or from fsmap's last sitemap, which need no warning.
        """
        if evidence.source in (LINKS, _PUBLISHED):
            return None
        usual = self._usual(key)
        host = host_named(self._known_host).title
        on_host = _DESCRIPTIONS[key][usual]
        in_source = _DESCRIPTIONS[key][evidence.style]
        conflict = (
            f"On {host}, {on_host}, but in {evidence.source}, {in_source}. The sitemap follows {host}. "
            f"If that is wrong, set --{key}."
        )
        return Guess(key, usual, f"{on_host} on {host}", conflict)

    def _published_style(self, key: str) -> _Evidence | None:
        """Return the style of fsmap's last sitemap, if that may differ from the host's usual one."""
        remembered = "".join(self._history.memo.get(key, ()))
        if remembered in _DESCRIPTIONS[key]:
            # The generator may have gone back to the default style, as for a move to a plain server. There the
            # remembered URLs would answer 404.
            may_have_changed = remembered != _DEFAULTS[key] and not self._known_host
            current = self._style_in_sitemap(key) if may_have_changed else None
            return current or _Evidence(remembered, _PUBLISHED)
        if self._settings.is_guessed("host") and self._usual(key) != _DEFAULTS[key]:
            # The last sitemap may have been written before the host was known.
            example = usual_style(self._spellings_in(self._published_urls()), key)
            if example and example.style == _DEFAULTS[key]:
                return _Evidence(example.style, _PUBLISHED)
        return None

    def _preferred_style(self, key: str) -> _Evidence | None:
        """Return the style that the generator's sitemap uses, or else the one that the links use."""
        if any(spelling.key == key for spelling in self._spellings_in_sitemap):
            return self._style_in_sitemap(key)
        # Many sites link to files by name so that they can be opened from a disk, and to `/a` for the server to add a
        # slash. Only links to `a.html` without its suffix show a server that takes clean URLs.
        if self._style_in_links(FILE_URLS) not in ("bare", "slash"):
            return None
        style = self._style_in_links(key)
        return _Evidence(style, LINKS) if style in ("bare", "slash") else None

    def _style_in_sitemap(self, key: str) -> _Evidence | None:
        example = usual_style(self._spellings_in_sitemap, key)
        if not example or not self._built.sitemap:
            return None
        if key == INDEX_URLS and example.style == "keep" and self._links_to_home_end_in_a_slash():
            return None  # Otherwise the home page would be listed as /index.html.
        return _Evidence(example.style, str(self._built.sitemap.location))

    def _style_in_links(self, key: str) -> str:
        spellings = self._spellings_in_links
        example = usual_style(spellings, key)
        linked_pages = {spelling.path for spelling in spellings if spelling.key == key}
        return example.style if example and len(linked_pages) >= _MIN_LINKED_PAGES else ""

    def _style_of_framework(self, key: str) -> Guess | None:
        """Return a guess that drops `.html` if a framework's own routes on Vercel do so, as Next.js's do, or None."""
        settings = self._settings
        if key != FILE_URLS or settings.host != "vercel":
            return None
        has_own_routes = settings.traits.generator in (NEXT, "SvelteKit") or settings.root.match(str(VERCEL_OUTPUT))
        if has_own_routes and not self._host_spellings(key).is_stated:
            return Guess(key, "bare", f"{_DESCRIPTIONS[key]['bare']}, as in the framework's routes on Vercel")
        return None

    def _usual(self, key: str) -> str:
        """Return the style that a build uses if there is no guess."""
        return self._host_spellings(key).usual if self._settings.host else _DEFAULTS[key]

    def _is_served(self, key: str, style: str) -> bool:
        """Return whether the host serves URLs in this style without a redirect. An unknown host is assumed to."""
        return not self._known_host or self._host_spellings(key).leads_to(style) == style

    def _host_spellings(self, key: str) -> Spellings:
        return self._host_style.files if key == FILE_URLS else self._host_style.indexes

    @cached_property
    def _known_host(self) -> str | None:
        """Return the host that is set, or Apache if none is set and the root has an .htaccess.

        The .htaccess may be left from an old server. That does no harm, since any server accepts Apache's URL forms.
        """
        host = self._settings.host
        if host is None and self._tree.is_file(b".htaccess"):
            return "apache"
        return None if host == "none" else host

    @cached_property
    def _host_style(self) -> Style:
        judge = Judge(self._settings.model_copy(update={"host": self._known_host}))
        return judge.host_rule(Probe(self._tree, judge)).server.config.style

    @cached_property
    def _other_index_names(self) -> list[str]:
        """Return the names other than index.html that this site's folders use for their index pages."""
        if self._history.sitemap:
            return [name for name in self._history.memo.get(INDEX_NAME, ()) if name in INDEX_NAMES[1:]]
        addresses = Addresses(self._base, "keep", "slash", ())
        urls = (self._urls_in_sitemap or self._links)[:_SAMPLED_FOLDER_URLS]
        folders = [address for address in map(addresses.address_in, urls) if address and address.endswith(b"/")]
        names = [self._index_name_in(folder) for folder in dict.fromkeys([b"", *folders]) if b"\0" not in folder]
        return [name for name in dict.fromkeys(names) if name != "index.html"]

    def _index_name_in(self, folder: bytes) -> str:
        """Return the name of a folder's index page, or index.html if it has none."""
        if self._built.is_file(folder + b"index.html"):
            return "index.html"
        with suppress(OSError):
            present = os.listdir(self._built.root / os.fsdecode(folder).lstrip("/"))
            return next((name for name in INDEX_NAMES if name in present), "index.html")
        return "index.html"

    def _links_to_home_end_in_a_slash(self) -> bool:
        to_home = [url for url in self._links if same_page(url, self._base)]
        with_slash = [url for url in to_home if f"{url.removesuffix('/')}/" == self._base]
        return bool(to_home) and len(with_slash) >= NEARLY_ALL * len(to_home)

    def _published_urls(self) -> list[str]:
        """Return the URLs in the first part of fsmap's last sitemap, rewritten to use the current base URL."""
        assert self._history.sitemap
        old_base = self._history.sitemap.marker.base
        first_part = next(iter(self._history.parts))
        try:
            urls = urls_in(self._history.read_part(first_part))
        except FsmapError:
            return []
        return [self._base + url.removeprefix(old_base) for url in urls]

    def _spellings_in(self, urls: list[str]) -> list[Spelling]:
        addresses = Addresses(self._base, "keep", "slash", ("index.html", *self._other_index_names))
        return spellings_in(urls, addresses, self._built.is_file) if urls else []

    @cached_property
    def _spellings_in_sitemap(self) -> list[Spelling]:
        return self._spellings_in(self._urls_in_sitemap)

    @cached_property
    def _spellings_in_links(self) -> list[Spelling]:
        return self._spellings_in(self._links)

    @cached_property
    def _urls_in_sitemap(self) -> list[str]:
        return list(islice(self._built.urls_in_sitemap(self._base), _SAMPLED_URLS))

    @cached_property
    def _links(self) -> list[str]:
        return self._built.links(self._base) if self._settings.inspect else []
