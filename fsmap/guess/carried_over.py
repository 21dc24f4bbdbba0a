"""Keeps what another tool's sitemap had besides URLs and dates: its extensions, and other sites' sitemaps.

Once fsmap has replaced that sitemap, the memo in its own says what there was.
"""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import islice
from pathlib import Path

from fsmap.errors import FsmapError
from fsmap.guess.built_site import NO_BASE, BuiltSite
from fsmap.history.foreign import Extras, ForeignSitemap
from fsmap.history.history import History
from fsmap.pages.addresses import Addresses
from fsmap.pages.facts import Wanted
from fsmap.pages.read import read_facts
from fsmap.settings import Settings
from fsmap.settings.model import SettingError
from fsmap.settings.worked_out import Guess, Translations
from fsmap.sitemap.extensions.alternates import Alternates
from fsmap.sitemap.extensions.images import Images
from fsmap.sitemap.extensions.news import News
from fsmap.sitemap.extensions.videos import Videos
from fsmap.sitemap.format import marker_in, unescape_url
from fsmap.sitemap.partition import news_name
from fsmap.sitemap.source import fetch
from fsmap.standards.urls import page_key, resolve

TRANSLATIONS = "translations"  # in the memo: the pages do not name their translations, so the sitemap must keep them
EXTRA_SITEMAP, NEWS = "extra-sitemap", "news"

_SWITCHES = {"alternates": (Alternates, "translations"), "images": (Images, "images"), "videos": (Videos, "videos")}
_SAMPLED_PAGES = 20
_MOST_OTHER_SITEMAPS = 10
_OWN_LINK = re.compile(r'<xhtml:link\s+rel="alternate"\s+hreflang="([^"]*)"\s+href="([^"]*)"')


def guess_extras(settings: Settings, built: BuiltSite, history: History) -> Iterator[Guess]:
    """Yield a guess for each extension that the other tool's sitemap used, and for the sitemaps that it named."""
    sources = _sources(settings, built, history)
    for key, (extension, noun) in _SWITCHES.items():
        users = [sitemap for sitemap in sources if extension.namespace in sitemap.extras.namespaces]
        if users:
            yield Guess(key, True, f"{users[0].location} has {noun}")
        elif key in history.memo:
            yield Guess(key, True, f"the sitemap that fsmap replaced had {noun}")
    if settings.traits.theme_reads_sitemap:
        return  # the others need an index
    publications = [each.extras.publication for each in sources if News.namespace in each.extras.namespaces]
    for name in [*publications, *history.memo.get(NEWS, ())][:1]:
        yield from _if_valid(Guess(NEWS, name, "the sitemap that fsmap replaced had news"))
    if others := _other_sites_sitemaps(settings, built, history):
        yield from _if_valid(Guess(EXTRA_SITEMAP, others, "the old index names them, and they have no file here"))


def translations_to_keep(settings: Settings, built: BuiltSite, history: History) -> Translations:
    """Return the translations that only a sitemap names. Return none if the pages name them too."""
    for sitemap in _replaced(built, history):
        if sitemap.extras.translations:
            translations = _under_base(sitemap.extras, _base_of(sitemap, built), settings.base_url)
            return {} if _do_pages_name(translations, settings, built) else translations
    if TRANSLATIONS in history.memo:
        return _published_translations(history, settings.base_url)
    return {}


def _replaced(built: BuiltSite, history: History) -> list[ForeignSitemap]:
    """Return the other tool's sitemaps that ours takes the place of: the one in the root, and the live one."""
    published = history.foreign or (history.local_foreign if history.replaces_foreign else None)
    is_another = published and not (built.sitemap and published.fetched.data == built.sitemap.fetched.data)
    return [sitemap for sitemap in (built.sitemap, published if is_another else None) if sitemap]


def _sources(settings: Settings, built: BuiltSite, history: History) -> list[ForeignSitemap]:
    """News and videos often have files of their own. Those count on the first build, unless ours has the same name."""
    sitemaps = _replaced(built, history)
    files = sorted(built.root.glob("*sitemap*.xml*")) if sitemaps and not history.has_own else []
    for file in files[:_MOST_OTHER_SITEMAPS]:
        if file.name != news_name(settings.name):
            with suppress(FsmapError):
                fetched = fetch(file)
                if not marker_in(fetched.data):
                    sitemaps.append(ForeignSitemap(file, fetched, NO_BASE))
    return sitemaps


def _other_sites_sitemaps(settings: Settings, built: BuiltSite, history: History) -> list[str]:
    """A missing XML file right beside the index is a lost part of it, and no other site's."""
    index = built.sitemap
    if not (index and Path(index.location).name == settings.entry_name):
        return list(history.memo.get(EXTRA_SITEMAP, ()))
    beside_index = re.compile(re.escape(settings.base_url) + r"[^/?]*\.xml(?:\.gz)?")
    elsewhere = replace(index, base=settings.base_url).parts_elsewhere()
    return [url for url in elsewhere if not beside_index.fullmatch(url)]


def _if_valid(guess: Guess) -> Iterator[Guess]:
    with suppress(SettingError):
        Settings(**{guess.field: guess.value})
        yield guess


def _base_of(sitemap: ForeignSitemap, built: BuiltSite) -> str:
    """The generator may have been given a dev server's address."""
    return (built.base_of_sitemap if sitemap is built.sitemap else None) or sitemap.base


def _under_base(extras: Extras, old_base: str, base: str) -> Translations:
    def moved(reference: str) -> str:
        url = resolve(reference, old_base) or reference
        return base + url[len(old_base) :] if f"{url}/".startswith(old_base) else url

    return {
        page_key(moved(url)): [(code, moved(target)) for code, target in links]
        for url, links in extras.translations.items()
    }


def _do_pages_name(translations: Translations, settings: Settings, built: BuiltSite) -> bool:
    """Return whether each of a sample of these pages has hreflang links of its own."""
    addresses, wanted = Addresses.of(settings), Wanted(extensions=(Alternates(settings),))
    step = len(translations) // _SAMPLED_PAGES + 1
    for key in islice(sorted(translations), 0, None, step):
        path = addresses.file_at(f"{key}/", built.is_file)
        if path is None:
            continue
        with suppress(OSError):
            file = built.root / os.fsdecode(path)
            if not read_facts(bytes(file), path, file.stat().st_size, wanted).facts.for_extensions:
                return False
    return True


def _published_translations(history: History, base: str) -> Translations:
    found = {}
    for file in history.files():
        for entry in file.entries:
            links = [(code, unescape_url(url)) for code, url in _OWN_LINK.findall(entry.tags)]
            if links:
                found[entry.url] = links
    assert history.sitemap
    return _under_base(Extras(translations=found), history.sitemap.marker.base, base)
