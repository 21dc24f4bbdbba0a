"""`--locales`: links between the pages with the same path in each language's folder."""

from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from fsmap import messages
from fsmap.scan.batches import StoredBatch
from fsmap.scan.keys import folder_in
from fsmap.scan.store import Store
from fsmap.scan.tally import Tally
from fsmap.scan.tree import folder_of
from fsmap.settings import Settings
from fsmap.sitemap.extensions.extension import ListedPage, SiteExtension, Tagger
from fsmap.sitemap.tags import Tag, render
from fsmap.standards.hreflang import fault_of
from fsmap.standards.urls import HTML_SUFFIXES
from fsmap.system.textfile import name_bytes

PREFIX = "xhtml"  # the notes under it start with the page's URL and its target

UrlsByLanguage = dict[str, str]  # URLs by language code


class _Translation(NamedTuple):
    path: bytes
    url: str
    target: bytes


class LanguageFolders:
    def __init__(self, settings: Settings) -> None:
        self.by_code = {code: name_bytes(folder) for code, folder in settings.locales}

    def holding(self, path: bytes) -> bytes | None:
        """The language folder that the path lies in."""
        return max(filter(path.startswith, self.by_code.values()), default=None)

    def code_of(self, path: bytes) -> str:
        own = self.holding(path)
        return next((code for code, folder in self.by_code.items() if folder == own and code != "x-default"), "")

    def versions_of(self, folder: bytes) -> dict[str, bytes]:
        """Each language, with its version of `folder`. That includes the folder itself."""
        if (top := self.holding(folder)) is None:
            return {}
        within = folder.removeprefix(top)
        # With one language in the root, `de/de/` must not take `de/` for its translation.
        return {code: other + within for code, other in self.by_code.items() if self.holding(other + within) == other}

    def affected_by(self, folder: bytes) -> set[bytes]:
        """The folders whose pages may get other translations when a page in `folder` changes."""
        around_homes = {each for top in self.by_code.values() for each in (top, folder_of(top[:-1]))}
        return {*self.versions_of(folder).values(), *(around_homes if folder in around_homes else ())}


class FolderTranslations:
    def __init__(self, settings: Settings, store: Store) -> None:
        self._folders, self._store = LanguageFolders(settings), store
        self._index_names = list(map(name_bytes, settings.index_name))

    def links_in(self, batch: StoredBatch) -> Iterator[tuple[bytes, UrlsByLanguage]]:
        """The name of each page that has a translation, with the URLs of both."""
        if not (self._folders.by_code and (notes := batch.notes(PREFIX))):
            return
        folder, first, last = batch.folder, min(notes), max(notes)
        languages = {code: self._pages(other, first, last) for code, other in self._folders.versions_of(folder).items()}
        for name, (url, *_) in notes.items():
            translations = self._homes.get(folder + name) or {
                code: translation
                for code, pages in languages.items()
                if (translation := pages.get(name)) and translation.path not in self._homes
            }
            links = {
                code: translation.url
                for code, translation in translations.items()
                if not self._is_borrowed(translation, translations)
            }
            if url in links.values() and len(set(links.values())) > 1:
                yield name, links

    def _is_borrowed(self, page: _Translation, translations: dict[str, _Translation]) -> bool:
        """Whether it is a link to another language's file, as sites have where a translation is missing."""
        if not page.target:
            return False
        # Whatever is in no other language's folder lies in the root's, so only a translation proves that language.
        return self._folders.holding(page.target) not in (None, b"", self._folders.holding(page.path)) or any(
            other != page and (other.target or other.path) == page.target for other in translations.values()
        )

    @cached_property
    def _homes(self) -> dict[bytes, dict[str, _Translation]]:
        """The translations of each language's home page, by its path. That is `de/index.html`, or else `de.html`."""
        inside, beside = {}, {}
        for code, top in self._folders.by_code.items():
            if index := self._first_listed([top + name for name in self._index_names]):
                inside[code] = index
            if top and (namesake := self._first_listed([top[:-1] + suffix for suffix in HTML_SUFFIXES])):
                beside[code] = namesake
        homes = {code: home for code in self._folders.by_code if (home := inside.get(code) or beside.get(code))}
        others = {code: page for code, page in beside.items() if code in inside}
        return {
            page.path: translations
            for translations in (homes, others)
            if len(translations) > 1
            for page in translations.values()
        }

    def _first_listed(self, paths: list[bytes]) -> _Translation | None:
        for path in paths:
            name = path.rpartition(b"/")[2]
            if page := self._pages(folder_of(path), name, name).get(name):
                return page
        return None

    def _pages(self, folder: bytes, first: bytes, last: bytes) -> dict[bytes, _Translation]:
        """The folder's listed pages between these names. A whole folder might not fit in memory."""
        notes = (
            each for batch in self._store.batches_between(folder, first, last) for each in batch.notes(PREFIX).items()
        )
        return {name: _Translation(folder + name, *note[:2]) for name, note in notes if first <= name <= last}


class LocaleLinks(SiteExtension):
    prefix = PREFIX
    namespace = "http://www.w3.org/1999/xhtml"
    reads_pages = False

    @property
    def is_on(self) -> bool:
        return bool(self.settings.locales) and not self.settings.alternates

    def note(self, page: ListedPage, tally: Tally) -> object:
        return None if page.is_extra_url else (page.url, page.target)

    def on_change(self, keys: list[bytes], store: Store) -> None:
        folders = LanguageFolders(self.settings)
        for folder in {each for key in keys for each in folders.affected_by(folder_in(key))}:
            store.mark_folder_changed(folder)

    def after_scan(self, store: Store, tally: Tally) -> None:
        warn_of_ignored_locales(self.settings, tally)

    def tagger(self, store: Store) -> Tagger:
        translations = FolderTranslations(self.settings, store)
        return lambda batch: {name: link_tags(links) for name, links in translations.links_in(batch)}


def warn_of_ignored_locales(settings: Settings, tally: Tally) -> None:
    for fault in filter(None, (fault_of(code) for code, _ in settings.locales)):
        tally.tell(messages.LOCALE_CODE, fault=fault)


def link_tags(links: UrlsByLanguage) -> str:
    return render(
        Tag("xhtml:link", attributes=(("rel", "alternate"), ("hreflang", code), ("href", url)))
        for code, url in links.items()
    )
