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

# These two groups of pages are counted as though they were folders.
WHOLE_SITE = ""
_TOP_PAGES = "."  # the pages that are in no subfolder

# A change is put down to a template only if at least this many pages have it.
FEWEST_IN_A_SITE = 5
_FEWEST_IN_A_FOLDER = 10


class FolderShares:
    """Tells in which folders a change affects most of the HTML pages that existed before this update."""

    def __init__(self, site: Site, compared: list[PartRange], changes: ChangeList) -> None:
        self._site = site
        self._compared = compared
        self._changes = changes

    def folders_of(self, url: str) -> list[str]:
        """Return every folder that contains the page, at any depth, starting with `WHOLE_SITE`.

        Each folder is judged separately, because a template may apply to just one, such as the folder of blog posts.
        """
        segments = without_spelling(url.removeprefix(self._site.settings.base_url)).split("/")[:-1]
        if not segments:
            return [WHOLE_SITE, _TOP_PAGES]
        return [WHOLE_SITE, *("/".join(segments[: depth + 1]) for depth in range(len(segments)))]

    def widespread_in(self, changed: Counter[str]) -> set[str]:
        """Return the folders in which over half of the existing HTML pages changed.

        `changed` maps each folder to its number of changed pages. A folder with only a few changed pages never counts.
        """
        if changed[WHOLE_SITE] < FEWEST_IN_A_SITE:
            return set()
        folders = {folder for folder, count in changed.items() if count >= _FEWEST_IN_A_FOLDER or folder == WHOLE_SITE}
        # The ranges that were compared often show that they are not most, which avoids reading the whole site.
        folders = {folder for folder in folders if 2 * changed[folder] > self._existing_in_compared[folder]}
        return {folder for folder in folders if 2 * changed[folder] > self._existing_in_site[folder]}

    @cached_property
    def _existing_in_compared(self) -> Counter[str]:
        """Map each folder to its number of existing (not new) HTML pages, counting only the compared ranges."""
        new_pages = (change.new for change in self._changes if change.kind is ChangeKind.NEW)
        return self._count_html(self._site.pages(self._compared)) - self._count_html(new_pages)

    @cached_property
    def _existing_in_site(self) -> Counter[str]:
        """Map each folder to its number of existing (not new) HTML pages."""
        compared_starts = {part_range.start for part_range in self._compared}
        other_ranges = [part_range for part_range in self._site.part_ranges if part_range.start not in compared_starts]
        return self._existing_in_compared + self._count_html(self._site.pages(other_ranges))

    def _count_html(self, pages: Iterable[Page]) -> Counter[str]:
        """Count, for each folder, those of the pages that are HTML and are dated by their content."""
        urls = (page.url for page in pages if page.date_source == CONTENT and is_of_parsed_page(page.fingerprint))
        return Counter(folder for url in urls for folder in self.folders_of(url))
