"""`--locales` alone: links between twins. With `--alternates`, that extension makes them."""

from fsmap.hreflang import fault_of
from fsmap.scan.keys import folder_in
from fsmap.scan.store import Store
from fsmap.settings import Settings
from fsmap.sitemap.extensions.extension import ListedPage, SiteExtension, Tagger
from fsmap.sitemap.extensions.twins import PREFIX, LanguageFolders, Links, Twins
from fsmap.sitemap.tags import Tag, render
from fsmap.tally import Tally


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
        twins = Twins(self.settings, store)
        return lambda batch: {name: link_tags(links) for name, links in twins.links_in(batch)}


def warn_of_ignored_locales(settings: Settings, tally: Tally) -> None:
    for fault in filter(None, (fault_of(code) for code, _ in settings.locales)):
        tally.warn(f"--locales: {fault}. A folder keeps its name with CODE=FOLDER")


def link_tags(links: Links) -> str:
    return render(
        Tag("xhtml:link", attributes=(("rel", "alternate"), ("hreflang", code), ("href", url)))
        for code, url in links.items()
    )
