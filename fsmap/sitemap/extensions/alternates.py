"""`--alternates`: links between the translations that the pages themselves name."""

import os
import sqlite3
from collections.abc import Iterator
from contextlib import closing
from functools import cached_property
from itertools import count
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
from fsmap.standards.hreflang import fault_of, in_usual_case
from fsmap.standards.urls import page_key, same_page

if TYPE_CHECKING:
    from fsmap.pages.parsed import ParsedPage

_INPUTS = BatchValues[bytes]("alternates_inputs")  # a hash of the notes from which the sets were made
_TAGS = BatchValues[dict[bytes, str]]("alternates_tags")
_MESSAGES = CacheKey[bytes]("alternates messages")  # a packed tally. None while the sets are out of date


class Alternates(SiteExtension):
    """Links translations by the pages' own `hreflang` links.

    One link can join any two sets of translations, so all sets are made again when a page comes, goes or changes its
    links.
    """

    prefix, namespace = LocaleLinks.prefix, LocaleLinks.namespace

    @property
    def is_on(self) -> bool:
        return self.settings.alternates

    def read(self, page: "ParsedPage") -> object:
        return (links := page.metadata.translations) and (links, page.metadata.language)

    def note(self, page: ListedPage, tally: Tally) -> object:
        """The page's URL and target, its links with good codes, and its language."""
        written, stated = page.found_by(self) or ([], "")
        place = os.fsdecode(page.path)
        links = []
        for code, reference in written:
            if fault := fault_of(code):
                tally.tell(messages.HREFLANG_CODE, f"{place} ({fault})")
            elif url := page.url_for(reference):
                links.append((in_usual_case(code), url))
        links = links or self._kept_links(page.url)
        language = (
            self._folders.code_of(page.path) or ("" if fault_of(stated) else in_usual_case(stated)) if links else ""
        )
        spelt_alike = [(code, page.url if same_page(url, page.url) else url) for code, url in links]
        # A language menu that leads to the home pages gives this page's own language to another.
        own = [(language, page.url)] if language and all(url != page.url for _, url in spelt_alike) else []
        if clash := clash_in([*own, *spelt_alike]):
            tally.tell(messages.HREFLANG_CONFLICT, f"{place} ({clash})")
            links = []
        return page.url, page.target, links, language

    def _kept_links(self, url: str) -> list[tuple[str, str]]:
        """Return the translations that the replaced sitemap gave a page which names none."""
        links = self._kept.get(page_key(url), ()) if self._kept else ()
        return [(in_usual_case(code), target) for code, target in links if not fault_of(code)]

    def on_change(self, keys: list[bytes], store: Store) -> None:
        if store.kept(_MESSAGES) is None:
            return
        for key in keys:
            batch = next(store.batches(key_span(key)), None)
            if _INPUTS.get(store, key) != (batch and self._stamp(batch)):
                store.keep(_MESSAGES, None)
                return

    def after_scan(self, store: Store, tally: Tally) -> None:
        warn_of_ignored_locales(self.settings, tally)
        if (packed := store.kept(_MESSAGES)) is None:
            with closing(sqlite3.connect("")) as database:  # which spills to a file once it outgrows its cache
                store.keep(_MESSAGES, packed := pack_tally(self._make_sets(store, database)))
        tally.add(unpack_tally(packed))

    def tagger(self, store: Store) -> Tagger:
        def tags(batch: StoredBatch) -> dict[bytes, str]:
            if (found := _TAGS.get(store, batch.key)) is None:
                raise DamagedCacheError
            return found

        return tags

    def _make_sets(self, store: Store, database: sqlite3.Connection) -> Tally:
        """Store each batch's tags, and return what there is to say about them."""
        tally, base = Tally(), self.settings.base_url
        sets = LanguageSets(database, (page.url for _, pages in self._pages(store) for page in pages.values()))
        maker = SetMaker(sets, lambda url: f"{url}/".startswith(base), tally)
        for step in (maker.join_declared, maker.settle_own_language):
            for page in (page for _, pages in self._pages(store) for page in pages.values() if page.links):
                step(page)
        translations = FolderTranslations(self.settings, store)
        for batch in store.batches(FILES) if self.settings.locales else ():
            notes = batch.notes(self.prefix)
            for name, links in translations.links_in(batch):
                if notes[name][0] == next(iter(links.values())):  # once for them all
                    maker.join_by_folder(links)
        maker.join_defaults()
        for values in (_INPUTS, _TAGS):
            values.prune(store)
        for batch, pages in self._pages(store):
            tags = {name: link_tags(links) for name, page in pages.items() if (links := maker.final_links(page))}
            _INPUTS.put(store, batch.key, self._stamp(batch))
            if tags != _TAGS.get(store, batch.key):
                _TAGS.put(store, batch.key, tags)
                store.mark_changed(key_span(batch.key))
        return tally

    def _pages(self, store: Store) -> Iterator[tuple[StoredBatch, dict[bytes, Declaration]]]:
        """Each batch, with its listed pages by name."""
        numbers = count()
        for batch in store.batches():
            folder, notes = batch.folder, batch.notes(self.prefix).items()
            yield (
                batch,
                {
                    name: Declaration(next(numbers), folder + name, url, links, language)
                    for name, (url, _, links, language) in notes
                },
            )

    def _stamp(self, batch: StoredBatch) -> bytes:
        return stamp_of(batch.notes(self.prefix))

    @cached_property
    def _kept(self) -> Translations:
        return self.settings.traits.translations or {}

    @cached_property
    def _folders(self) -> LanguageFolders:
        return LanguageFolders(self.settings)
