"""Works out the URL style and the index names, by what the host serves and how the site spells its own URLs."""

import os
from contextlib import suppress
from functools import cached_property
from itertools import islice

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
_SHOWN = {
    FILE_URLS: {"keep": "a.html is /a.html", "bare": "a.html is /a", "slash": "a.html is /a/"},
    INDEX_URLS: {"keep": "a/index.html is /a/index.html", "bare": "a/index.html is /a", "slash": "a/index.html is /a/"},
}
_FEWEST_LINKED_PAGES = 2  # one link may be a slip
_SAMPLED_URLS = 10_000
_SAMPLED_FOLDER_URLS = 1000
_PUBLISHED = "the last sitemap"


class StyleGuesser:
    """Guesses as though no style were given, so that the sitemap's memo is the same with and without `init`."""

    def __init__(self, settings: Settings, built: BuiltSite, tree: Tree, history: History) -> None:
        self._settings, self._built, self._tree, self._history = settings, built, tree, history
        self._base = settings.base_url

    def guesses(self) -> list[Guess]:
        """Return a guess for each setting that should differ from the host's usual style."""
        guesses = [self._style(FILE_URLS), self._style(INDEX_URLS)]
        if self._other_index_names:
            reason = "a folder has such a page, and no index.html"
            guesses.append(Guess(INDEX_NAME, ["index.html", *self._other_index_names], reason))
        return [guess for guess in guesses if guess]

    def is_usual(self, guess: Guess) -> bool:
        """Return whether the guess only confirms the host's style, so that no later build needs to be told of it."""
        return guess.key in _DEFAULTS and guess.value == self._usual(guess.key)

    def _style(self, key: str) -> Guess | None:
        """A URL that is published and still answers keeps its spelling. A new site gets the one that it prefers."""
        preferred = self._published_style(key) if self._history.sitemap else self._preferred_style(key)
        if preferred is None:
            return self._style_of_framework(key)
        style, source = preferred
        reason = f"by {source}, {_SHOWN[key][style]}"
        usual = self._usual(key)
        if style == usual:
            return None
        if not self._is_served(key, style):
            if framework := self._style_of_framework(key):
                return framework
            host = host_named(self._known_host).title
            conflict = f"The evidence conflicts: by {host}, {_SHOWN[key][usual]}; but {reason}. Went by the first."
            return None if source in (LINKS, _PUBLISHED) else Guess(key, usual, f"by {host}", conflict)
        if key == INDEX_URLS and style == "bare" and not self._known_host:
            conflict = f"Most servers redirect /a to /a/, but {reason}. If yours does, set host."
            return Guess(key, style, reason, conflict)
        return Guess(key, style, reason)

    def _published_style(self, key: str) -> tuple[str, str] | None:
        remembered = "".join(self._history.memo.get(key, ()))
        if remembered in _SHOWN[key]:
            # The generator may have been set back, as for a move to a plain server, which would answer 404.
            is_open_to_change = remembered != _DEFAULTS[key] and not self._known_host
            return (self._style_in_sitemap(key) if is_open_to_change else None) or (remembered, _PUBLISHED)
        if self._settings.is_guessed("host") and self._usual(key) != _DEFAULTS[key]:
            example = usual_style(self._spellings_in(self._published_urls()), key)
            if example and example.style == _DEFAULTS[key]:  # it was written before the host was known
                return example.style, _PUBLISHED
        return None

    def _preferred_style(self, key: str) -> tuple[str, str] | None:
        if any(spelling.key == key for spelling in self._spellings_in_sitemap):
            return self._style_in_sitemap(key)
        # Many sites link to files by name so that they can be opened from a disk, and to `/a` for the server to add a
        # slash. Only links to `a.html` without its suffix show a server that takes clean URLs.
        style_of_files = self._style_in_links(FILE_URLS)
        if style_of_files in ("bare", "slash") and (style := self._style_in_links(key)) in ("bare", "slash"):
            return style, LINKS
        return None

    def _style_in_sitemap(self, key: str) -> tuple[str, str] | None:
        example = usual_style(self._spellings_in_sitemap, key)
        if not (example and self._built.sitemap):
            return None
        if key == INDEX_URLS and example.style == "keep" and self._links_to_home_end_in_a_slash():
            return None  # or the home page would be listed as /index.html
        return example.style, str(self._built.sitemap.location)

    def _style_in_links(self, key: str) -> str:
        spellings = self._spellings_in_links
        example = usual_style(spellings, key)
        linked_pages = {spelling.path for spelling in spellings if spelling.key == key}
        return example.style if example and len(linked_pages) >= _FEWEST_LINKED_PAGES else ""

    def _style_of_framework(self, key: str) -> Guess | None:
        """On Vercel, Next.js and the adapters of other frameworks bring routes of their own, which drop `.html`."""
        settings = self._settings
        has_own_routes = settings.traits.generator in (NEXT, "SvelteKit") or settings.root.match(str(VERCEL_OUTPUT))
        if key == FILE_URLS and settings.host == "vercel" and has_own_routes and not self._spellings(key).is_stated:
            return Guess(key, "bare", f"by the framework's routes on Vercel, {_SHOWN[key]['bare']}")
        return None

    def _usual(self, key: str) -> str:
        return self._spellings(key).usual if self._settings.host else _DEFAULTS[key]

    def _is_served(self, key: str, style: str) -> bool:
        return not self._known_host or self._spellings(key).leads_to(style) == style

    def _spellings(self, key: str) -> Spellings:
        return self._host_style.files if key == FILE_URLS else self._host_style.indexes

    @cached_property
    def _known_host(self) -> str | None:
        """An .htaccess may be left from another server, but the spellings that Apache serves are served anywhere."""
        host = self._settings.host
        if host in (None, "none"):
            return "apache" if not host and self._tree.is_file(b".htaccess") else None
        return host

    @cached_property
    def _host_style(self) -> Style:
        judge = Judge(self._settings.model_copy(update={"host": self._known_host}))
        return judge.host_rule(Probe(self._tree, judge)).server.config.style

    @cached_property
    def _other_index_names(self) -> list[str]:
        """The names other than index.html that stand for a folder, on a server that can be set up for them."""
        if self._history.sitemap:
            return [name for name in self._history.memo.get(INDEX_NAME, ()) if name in INDEX_NAMES[1:]]
        addresses = Addresses(self._base, "keep", "slash", ())
        urls = (self._urls_in_sitemap or self._links)[:_SAMPLED_FOLDER_URLS]
        folders = [address for address in map(addresses.address_in, urls) if address and address.endswith(b"/")]
        names = [self._index_name_in(folder) for folder in dict.fromkeys([b"", *folders]) if b"\0" not in folder]
        return [name for name in dict.fromkeys(names) if name != "index.html"]

    def _index_name_in(self, folder: bytes) -> str:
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
        """Return those in the first part of fsmap's last sitemap."""
        assert self._history.sitemap
        old_base, first_part = self._history.sitemap.marker.base, next(iter(self._history.parts))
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
