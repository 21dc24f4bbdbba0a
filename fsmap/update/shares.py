"""Tells whether some changed pages are most of the site or of a folder, as they are when a template has changed."""

from collections import Counter
from collections.abc import Iterable
from functools import cached_property

from fsmap.dates.sources import CONTENT
from fsmap.pages.facts import is_of_parsed_page
from fsmap.scan.ranges import PartRange
from fsmap.site.pages import Page
from fsmap.site.site import Site
from fsmap.standards.urls import without_spelling
from fsmap.update.change import ChangeKind, ChangeList

WHOLE_SITE, _TOP_PAGES = "", "."  # these stand among the names of folders
FEWEST_IN_A_SITE, _FEWEST_IN_A_FOLDER = 5, 10  # pages that one template changes


class Shares:
    def __init__(self, site: Site, compared: list[PartRange], changes: ChangeList) -> None:
        self._site, self._compared, self._changes = site, compared, changes

    def folders_of(self, url: str) -> list[str]:
        """Return the folders that hold the page. A template may serve just one of them, as that for posts does."""
        steps = without_spelling(url.removeprefix(self._site.settings.base_url)).split("/")[:-1]
        if not steps:
            return [WHOLE_SITE, _TOP_PAGES]
        return [WHOLE_SITE, *("/".join(steps[: depth + 1]) for depth in range(len(steps)))]

    def count(self, urls: Iterable[str]) -> Counter[str]:
        """Return how many of these pages each folder holds."""
        return Counter(folder for url in urls for folder in self.folders_of(url))

    def widespread_in(self, changed: Counter[str]) -> set[str]:
        """Return the folders in which the changed pages are many, and most of the HTML pages that were there before."""
        if changed[WHOLE_SITE] < FEWEST_IN_A_SITE:
            return set()
        folders = {folder for folder, count in changed.items() if count >= _FEWEST_IN_A_FOLDER or folder == WHOLE_SITE}
        # The ranges that were compared often show that they are not most, which spares a look at the whole site.
        folders = {folder for folder in folders if 2 * changed[folder] > self._existing_in_compared[folder]}
        return {folder for folder in folders if 2 * changed[folder] > self._existing_in_site[folder]}

    @cached_property
    def _existing_in_compared(self) -> Counter[str]:
        new_pages = (change.new for change in self._changes if change.kind is ChangeKind.NEW)
        return self._count_html(self._site.pages(self._compared)) - self._count_html(new_pages)

    @cached_property
    def _existing_in_site(self) -> Counter[str]:
        starts = {part_range.start for part_range in self._compared}
        others = [part_range for part_range in self._site.part_ranges if part_range.start not in starts]
        return self._existing_in_compared + self._count_html(self._site.pages(others))

    def _count_html(self, pages: Iterable[Page]) -> Counter[str]:
        by_content = (page for page in pages if page.date_source == CONTENT)
        return self.count(page.url for page in by_content if is_of_parsed_page(page.fingerprint))
