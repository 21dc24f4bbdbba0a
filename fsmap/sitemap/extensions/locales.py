"""Lists the pages that have the same path in each language's folder as translations, for `--locales`."""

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
from fsmap.standards.hreflang import problem_with
from fsmap.standards.urls import HTML_SUFFIXES
from fsmap.system.textfile import name_bytes

# `--locales` and `--alternates` both store notes under this prefix. Each starts with a page's URL and symlink target.
PREFIX = "xhtml"

UrlsByLanguage = dict[str, str]  # by language code


class _Translation(NamedTuple):
    path: bytes
    url: str
    target: bytes  # the real path of a page that is behind a symlink


class LanguageFolders:
    """The language folders that `--locales` names. A language that is served from the root has the empty path."""

    def __init__(self, settings: Settings) -> None:
        self.by_code = {code: name_bytes(folder) for code, folder in settings.locales}

    def containing(self, path: bytes) -> bytes | None:
        """Return the innermost language folder that contains the path, if any does."""
        return max(filter(path.startswith, self.by_code.values()), default=None)

    def code_of(self, path: bytes) -> str:
        """Return the language code of the folder that contains the path, or "" if there is none."""
        language_folder = self.containing(path)
        for code, folder in self.by_code.items():
            if folder == language_folder and code != "x-default":
                return code
        return ""

    def versions_of(self, folder: bytes) -> dict[str, bytes]:
        """Map each language code to that language's counterpart of `folder`, such as `de/blog/` for `en/blog/`.

        The folder's own language is included. The map is empty if the folder is in no language folder.
        """
        own_language_folder = self.containing(folder)
        if own_language_folder is None:
            return {}
        subfolder = folder.removeprefix(own_language_folder)
        versions = {}
        for code, language_folder in self.by_code.items():
            version = language_folder + subfolder
            # With one language in the root, `de/` must not be taken for a translation of `de/de/`.
            if self.containing(version) == language_folder:
                versions[code] = version
        return versions

    def affected_by(self, folder: bytes) -> set[bytes]:
        """Return the folders whose pages may gain or lose translations when a page in `folder` changes."""
        affected = set(self.versions_of(folder).values())
        # A language's home page is in its folder or beside it.
        home_folders = set()
        for language_folder in self.by_code.values():
            home_folders.add(language_folder)
            home_folders.add(folder_of(language_folder.removesuffix(b"/")))
        if folder in home_folders:
            affected |= home_folders
        return affected


class FolderTranslations:
    """Finds each page's translations, by looking up the same path in the other language folders."""

    def __init__(self, settings: Settings, store: Store) -> None:
        self._folders = LanguageFolders(settings)
        self._store = store
        self._index_names = list(map(name_bytes, settings.index_name))

    def links_in(self, batch: StoredBatch) -> Iterator[tuple[bytes, UrlsByLanguage]]:
        """Yield the file name of each page that has a translation, with a map of language codes to URLs.

        The map includes the page itself.
        """
        if not self._folders.by_code:
            return
        notes = batch.notes(PREFIX)
        if not notes:
            return
        folder = batch.folder
        first_name, last_name = min(notes), max(notes)
        pages_by_language = {
            code: self._pages_between(version, first_name, last_name)
            for code, version in self._folders.versions_of(folder).items()
        }
        home_pages = self._home_pages
        for name, (url, *_) in notes.items():
            translations = home_pages.get(folder + name)
            if not translations:
                translations = {}
                for code, pages in pages_by_language.items():
                    translation = pages.get(name)
                    if translation and translation.path not in home_pages:
                        translations[code] = translation
            links = {
                code: translation.url
                for code, translation in translations.items()
                if not self._is_untranslated_link(translation, translations)
            }
            if url in links.values() and len(set(links.values())) > 1:
                yield name, links

    def _is_untranslated_link(self, page: _Translation, translations: dict[str, _Translation]) -> bool:
        """Return whether a page is a symlink to another language's file, as is usual for a missing translation."""
        if not page.target:
            return False
        target_folder = self._folders.containing(page.target)
        if target_folder and target_folder != self._folders.containing(page.path):
            return True
        # The root contains every file, including shared ones. So a target there belongs to the root's language only if
        # it is one of the page's translations.
        return any(other != page and (other.target or other.path) == page.target for other in translations.values())

    @cached_property
    def _home_pages(self) -> dict[bytes, dict[str, _Translation]]:
        """Map the path of each language's home page to its set of translations, which maps language codes to pages.

        The home page is `de/index.html`, or else `de.html`. Where both exist, the pages like `de.html` form a second
        set of translations.
        """
        home_pages = {}
        second_home_pages = {}
        for code, folder in self._folders.by_code.items():
            inside = self._first_listed([folder + name for name in self._index_names])
            beside = None
            if folder:
                beside = self._first_listed([folder.removesuffix(b"/") + suffix for suffix in HTML_SUFFIXES])
            home_page = inside or beside
            if home_page:
                home_pages[code] = home_page
            if inside and beside:
                second_home_pages[code] = beside

        by_path = {}
        for translations in (home_pages, second_home_pages):
            if len(translations) > 1:
                for page in translations.values():
                    by_path[page.path] = translations
        return by_path

    def _first_listed(self, paths: list[bytes]) -> _Translation | None:
        for path in paths:
            name = path.rpartition(b"/")[2]
            pages = self._pages_between(folder_of(path), name, name)
            if name in pages:
                return pages[name]
        return None

    def _pages_between(self, folder: bytes, first: bytes, last: bytes) -> dict[bytes, _Translation]:
        """Map file names to listed pages, for the folder's names from `first` to `last` inclusive.

        The bounds are needed because a whole folder might not fit in memory.
        """
        pages = {}
        for batch in self._store.batches_between(folder, first, last):
            for name, note in batch.notes(PREFIX).items():
                if first <= name <= last:
                    pages[name] = _Translation(folder + name, *note[:2])
        return pages


class LocaleLinks(SiteExtension):
    """Links translations by their folders. If `--alternates` is on too, `Alternates` does this work instead."""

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
        affected: set[bytes] = set()
        for key in keys:
            affected |= folders.affected_by(folder_in(key))
        for folder in affected:
            store.mark_folder_changed(folder)

    def after_scan(self, store: Store, tally: Tally) -> None:
        warn_of_ignored_locales(self.settings, tally)

    def tagger(self, store: Store) -> Tagger:
        translations = FolderTranslations(self.settings, store)
        return lambda batch: {name: link_tags(links) for name, links in translations.links_in(batch)}


def warn_of_ignored_locales(settings: Settings, tally: Tally) -> None:
    """Warn about each code in `--locales` that search engines would ignore."""
    for code, _ in settings.locales:
        fault = problem_with(code)
        if fault:
            tally.report(messages.LOCALE_CODE, fault=fault)


def link_tags(links: UrlsByLanguage) -> str:
    """Return the XML of the `<xhtml:link>` tags for a set of translations."""
    return render(
        Tag("xhtml:link", attributes=(("rel", "alternate"), ("hreflang", code), ("href", url)))
        for code, url in links.items()
    )
