"""Carries over what another tool's sitemap had besides URLs and dates: its extensions, and other sites' sitemaps.

Once fsmap has replaced that sitemap, it remembers these things in the memo: the notes that it stores in its own sitemap
for the next build.
"""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from fsmap.errors import FsmapError
from fsmap.guess.built_site import NO_BASE, BuiltSite, spread_sample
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

# This key in the memo means that the pages do not name their translations, so the sitemap must keep them.
TRANSLATIONS = "translations"
EXTRA_SITEMAP = "extra-sitemap"
NEWS = "news"

# Each of these settings turns on an extension. The word is for messages.
_SWITCHES = {"alternates": (Alternates, "translations"), "images": (Images, "images"), "videos": (Videos, "videos")}
_SAMPLED_PAGES = 20
_MAX_OTHER_SITEMAPS = 10
_HREFLANG_TAG = re.compile(r'<xhtml:link\s+rel="alternate"\s+hreflang="([^"]*)"\s+href="([^"]*)"')


def guess_extras(settings: Settings, built: BuiltSite, history: History) -> Iterator[Guess]:
    """Yield a guess for each extension that the other tool's sitemap used, and for the sitemaps that it named."""
    old_sitemaps = _old_sitemaps(settings, built, history)
    for key, (extension, noun) in _SWITCHES.items():
        with_extension = [sitemap for sitemap in old_sitemaps if extension.namespace in sitemap.extras.namespaces]
        if with_extension:
            yield Guess(key, True, f"{with_extension[0].location} has {noun}")
        elif key in history.memo:
            yield Guess(key, True, f"the sitemap that fsmap replaced had {noun}")
    if settings.traits.theme_reads_sitemap:
        return  # News and extra sitemaps need an index, which the theme cannot read.

    publications = [old.extras.publication for old in old_sitemaps if News.namespace in old.extras.namespaces]
    publications += history.memo.get(NEWS, ())
    if publications:
        yield from _if_valid(Guess(NEWS, publications[0], "the sitemap that fsmap replaced had news"))
    urls = _other_sites_sitemaps(settings, built, history)
    if urls:
        yield from _if_valid(Guess(EXTRA_SITEMAP, urls, "the old index names them, and they have no file here"))


def translations_to_keep(settings: Settings, built: BuiltSite, history: History) -> Translations:
    """Return the hreflang links to copy from the old sitemap, or {} if the pages have such links themselves."""
    for sitemap in _replaced_sitemaps(built, history):
        if sitemap.extras.translations:
            translations = _moved_to_base(sitemap.extras, _base_of(sitemap, built), settings.base_url)
            return {} if _do_pages_have_hreflang(translations, settings, built) else translations
    if TRANSLATIONS in history.memo:
        return _published_translations(history, settings.base_url)
    return {}


def published_foreign_sitemap(history: History) -> ForeignSitemap | None:
    """Return the last published sitemap, if another tool wrote it."""
    if history.foreign:
        return history.foreign
    return history.local_foreign if history.replaces_foreign else None


def _replaced_sitemaps(built: BuiltSite, history: History) -> list[ForeignSitemap]:
    """Return the other tool's sitemaps that fsmap's replaces: the one in the root, and the published one."""
    sitemaps = [built.sitemap] if built.sitemap else []
    published = published_foreign_sitemap(history)
    if published and all(published.fetched.data != sitemap.fetched.data for sitemap in sitemaps):
        sitemaps.append(published)
    return sitemaps


def _old_sitemaps(settings: Settings, built: BuiltSite, history: History) -> list[ForeignSitemap]:
    """Return the sitemaps that fsmap's replaces and, on the first build, any other tool's sitemaps in the root.

    The latter are included because news and videos often have files of their own. A file with the name of fsmap's news
    sitemap is skipped.
    """
    sitemaps = _replaced_sitemaps(built, history)
    if not sitemaps or history.has_own:
        return sitemaps
    for file in sorted(built.root.glob("*sitemap*.xml*"))[:_MAX_OTHER_SITEMAPS]:
        if file.name != news_name(settings.name):
            with suppress(FsmapError):
                fetched = fetch(file)
                if not marker_in(fetched.data):
                    sitemaps.append(ForeignSitemap(file, fetched, NO_BASE))
    return sitemaps


def _other_sites_sitemaps(settings: Settings, built: BuiltSite, history: History) -> list[str]:
    """Return the URLs of the sitemaps that the old index names, and that have no file in this root."""
    index = built.sitemap
    if not index or Path(index.location).name != settings.entry_name:
        return list(history.memo.get(EXTRA_SITEMAP, ()))
    # A missing XML file right beside the index is a lost part of it, and not another site's sitemap.
    beside_index = re.compile(re.escape(settings.base_url) + r"[^/?]*\.xml(?:\.gz)?")
    elsewhere = replace(index, base=settings.base_url).parts_elsewhere()
    return [url for url in elsewhere if not beside_index.fullmatch(url)]


def _if_valid(guess: Guess) -> Iterator[Guess]:
    """Yield the guess, unless the settings would refuse its value."""
    with suppress(SettingError):
        Settings(**{guess.field: guess.value})
        yield guess


def _base_of(sitemap: ForeignSitemap, built: BuiltSite) -> str:
    """Return the base URL with which a sitemap was written. That may be a dev server's."""
    if sitemap is built.sitemap and built.base_of_sitemap:
        return built.base_of_sitemap
    return sitemap.base


def _moved_to_base(extras: Extras, old_base: str, base: str) -> Translations:
    """Return a sitemap's translations, with each URL that was under `old_base` moved under `base`."""

    def moved(reference: str) -> str:
        url = resolve(reference, old_base) or reference
        return base + url[len(old_base) :] if f"{url}/".startswith(old_base) else url

    translations = {}
    for url, links in extras.translations.items():
        translations[page_key(moved(url))] = [(code, moved(target)) for code, target in links]
    return translations


def _do_pages_have_hreflang(translations: Translations, settings: Settings, built: BuiltSite) -> bool:
    """Return whether each page in a sample of the translated ones has hreflang links of its own."""
    addresses = Addresses.of(settings)
    wanted = Wanted(extensions=(Alternates(settings),))
    for key in spread_sample(sorted(translations), _SAMPLED_PAGES):
        path = addresses.file_at(f"{key}/", built.is_file)
        if path is None:
            continue
        with suppress(OSError):
            file = built.root / os.fsdecode(path)
            if not read_facts(bytes(file), path, file.stat().st_size, wanted).facts.for_extensions:
                return False
    return True


def _published_translations(history: History, base: str) -> Translations:
    """Return the translations in fsmap's own last sitemap."""
    translations = {}
    for file in history.files():
        for entry in file.entries:
            links = [(code, unescape_url(url)) for code, url in _HREFLANG_TAG.findall(entry.tags)]
            if links:
                translations[entry.url] = links
    assert history.sitemap
    return _moved_to_base(Extras(translations=translations), history.sitemap.marker.base, base)
