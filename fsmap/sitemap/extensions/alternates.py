"""Lists each page's translations from the pages' own hreflang links, for `--alternates`."""

import os
import sqlite3
from collections.abc import Iterator
from contextlib import closing
from functools import cached_property
from typing import TYPE_CHECKING

from fsmap import messages
from fsmap.scan.batches import StoredBatch
from fsmap.scan.keys import FILES, key_span
from fsmap.scan.packing import DamagedCacheError, pack_tally, stamp_of, unpack_tally
from fsmap.scan.store import BatchValues, CacheKey, Store
from fsmap.scan.tally import Tally
from fsmap.settings.worked_out import Translations
from fsmap.sitemap.extensions.extension import ListedPage, SiteExtension, Tagger
from fsmap.sitemap.extensions.language_sets import Declaration, LanguageSets, SetMaker, clash_in
from fsmap.sitemap.extensions.locales import (
    FolderTranslations,
    LanguageFolders,
    LocaleLinks,
    link_tags,
    warn_of_ignored_locales,
)
from fsmap.standards.hreflang import in_usual_case, problem_with
from fsmap.standards.urls import page_key, same_page

if TYPE_CHECKING:
    from fsmap.pages.parsed import ParsedPage

_STAMPS = BatchValues[bytes]("alternates_inputs")  # a hash of the notes from which the sets were made
_TAGS = BatchValues[dict[bytes, str]]("alternates_tags")
_MESSAGES = CacheKey[bytes]("alternates messages")  # a packed tally, or None while the sets are out of date


class Alternates(SiteExtension):
    """Links translations by the pages' own `hreflang` links.

    Pages that are translations of each other form a set. One link can merge any two sets, so all the sets are rebuilt
    whenever a page is added or removed, or changes its links.
    """

    prefix = LocaleLinks.prefix
    namespace = LocaleLinks.namespace

    @property
    def is_on(self) -> bool:
        return self.settings.alternates

    def read(self, page: "ParsedPage") -> object:
        """Return the page's hreflang links and its `lang`, if it has any such links."""
        links = page.metadata.translations
        if not links:
            return None
        return links, page.metadata.language

    def note(self, page: ListedPage, tally: Tally) -> object:
        """Return the page's URL, its symlink target, its usable hreflang links, and its language."""
        written_links, lang_attribute = page.data_of(self) or ([], "")
        links = _valid_links(written_links, page, tally) or self._links_from_old_sitemap(page.url)
        if not links:
            return page.url, page.target, [], ""

        language = self._folders.code_of(page.path)
        if not language and not problem_with(lang_attribute):
            language = in_usual_case(lang_attribute)
        clash = _clash_on_page(page.url, language, links)
        if clash:
            tally.report(messages.HREFLANG_CONFLICT, f"{os.fsdecode(page.path)} ({clash})")
            links = []
        return page.url, page.target, links, language

    def _links_from_old_sitemap(self, url: str) -> list[tuple[str, str]]:
        """Return the language code and URL of each translation that another tool's earlier sitemap gave this page."""
        if not self._old_translations:
            return []
        links = self._old_translations.get(page_key(url), ())
        return [(in_usual_case(code), target) for code, target in links if not problem_with(code)]

    def on_change(self, keys: list[bytes], store: Store) -> None:
        """Mark the sets as out of date if the notes of any of these batches have changed."""
        if store.kept(_MESSAGES) is None:
            return
        for key in keys:
            batch = next(store.batches(key_span(key)), None)
            new_stamp = self._stamp(batch) if batch else None
            if _STAMPS.get(store, key) != new_stamp:
                store.keep(_MESSAGES, None)
                return

    def after_scan(self, store: Store, tally: Tally) -> None:
        warn_of_ignored_locales(self.settings, tally)
        packed_messages = store.kept(_MESSAGES)
        if packed_messages is None:
            # A database with no name stays in memory until it outgrows its cache, and then spills to a file.
            with closing(sqlite3.connect("")) as database:
                set_messages = Tally()
                maker = self._make_sets(store, database, set_messages)
                self._store_tags(store, maker)
            packed_messages = pack_tally(set_messages)
            store.keep(_MESSAGES, packed_messages)
        tally.add(unpack_tally(packed_messages))

    def tagger(self, store: Store) -> Tagger:
        def tags_of(batch: StoredBatch) -> dict[bytes, str]:
            tags = _TAGS.get(store, batch.key)
            if tags is None:
                raise DamagedCacheError
            return tags

        return tags_of

    def _make_sets(self, store: Store, database: sqlite3.Connection, tally: Tally) -> SetMaker:
        """Group all the listed pages into sets of translations."""
        base = self.settings.base_url
        sets = LanguageSets(database, (page.url for page in self._pages(store)))
        maker = SetMaker(sets, lambda url: f"{url}/".startswith(base), tally)
        for step in (maker.join_declared, maker.settle_own_language):
            for page in self._pages(store):
                if page.links:
                    step(page)
        if self.settings.locales:
            self._join_by_folder(store, maker)
        maker.join_defaults()
        return maker

    def _join_by_folder(self, store: Store, maker: SetMaker) -> None:
        """Add the translations that `--locales` finds by the pages' paths."""
        translations = FolderTranslations(self.settings, store)
        for batch in store.batches(FILES):
            notes = batch.notes(self.prefix)
            for name, links in translations.links_in(batch):
                # Every page in a group has the same links, so only the first page joins them.
                url = notes[name][0]
                first_url = next(iter(links.values()))
                if url == first_url:
                    maker.join_by_folder(links)

    def _store_tags(self, store: Store, maker: SetMaker) -> None:
        """Store each batch's `<xhtml:link>` tags. If they changed, mark the batch so that its part is rewritten."""
        _STAMPS.prune(store)
        _TAGS.prune(store)
        for batch, pages in self._batches(store):
            tags = {}
            for name, page in pages.items():
                links = maker.final_links(page)
                if links:
                    tags[name] = link_tags(links)
            _STAMPS.put(store, batch.key, self._stamp(batch))
            if tags != _TAGS.get(store, batch.key):
                _TAGS.put(store, batch.key, tags)
                store.mark_changed(key_span(batch.key))

    def _pages(self, store: Store) -> Iterator[Declaration]:
        for _, pages in self._batches(store):
            yield from pages.values()

    def _batches(self, store: Store) -> Iterator[tuple[StoredBatch, dict[bytes, Declaration]]]:
        """Yield each batch, with a map of its file names to `Declaration`s. Page numbers run across the whole site."""
        number = 0
        for batch in store.batches():
            folder = batch.folder
            pages = {}
            for name, (url, _, links, language) in batch.notes(self.prefix).items():
                pages[name] = Declaration(number, folder + name, url, links, language)
                number += 1
            yield batch, pages

    def _stamp(self, batch: StoredBatch) -> bytes:
        return stamp_of(batch.notes(self.prefix))

    @cached_property
    def _old_translations(self) -> Translations:
        return self.settings.traits.translations or {}

    @cached_property
    def _folders(self) -> LanguageFolders:
        return LanguageFolders(self.settings)


def _valid_links(written_links: list[tuple[str, str]], page: ListedPage, tally: Tally) -> list[tuple[str, str]]:
    """Return the links that have a valid language code, with absolute URLs. Warn about the other codes."""
    links = []
    for code, reference in written_links:
        fault = problem_with(code)
        if fault:
            tally.report(messages.HREFLANG_CODE, f"{os.fsdecode(page.path)} ({fault})")
            continue
        url = page.url_for(reference)
        if url:
            links.append((in_usual_case(code), url))
    return links


def _clash_on_page(page_url: str, language: str, links: list[tuple[str, str]]) -> str:
    """Describe the conflict if the page's hreflang links give one language two URLs. Otherwise return ""."""
    links = [(code, page_url if same_page(url, page_url) else url) for code, url in links]
    links_to_itself = any(url == page_url for _, url in links)
    if language and not links_to_itself:
        # This catches a language menu that leads to the home pages, since it gives this page's language to another.
        links.insert(0, (language, page_url))
    return clash_in(links)
