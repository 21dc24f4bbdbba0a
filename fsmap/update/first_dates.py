"""Finds a date for a page that has no usable history."""

import os
from functools import cached_property

from fsmap.dates import w3c
from fsmap.dates.git import NOT_YET_COMMITTED, OLDER_THAN_CLONE, rewrite_dates
from fsmap.dates.git_dates import git_dates_of
from fsmap.errors import FsmapError
from fsmap.scan.folders import page_suffixes
from fsmap.site.pages import Page
from fsmap.site.site import Site
from fsmap.system.git import Git, may_be_in_git


class FirstDates:
    """Gives pages their first `content` dates. Git is asked only when a page needs it, and then only once."""

    def __init__(self, site: Site) -> None:
        self._site = site

    def of(self, page: Page) -> str:
        """Return the page's first date: the later of its last commit's date and the date stated in its markup.

        If neither is plausible, return its mtime. If `meta` is one of the date sources, a plausible stated date always
        wins.
        """
        is_plausible = self._site.clock.is_plausible
        if "meta" in self._site.date_sources and is_plausible(page.stated_date):
            return page.stated_date
        plausible_dates = filter(is_plausible, (self.git_date(page), page.stated_date))
        return max(plausible_dates, default=page.date)

    def git_date(self, page: Page) -> str:
        """Return the date of the last commit that changed the page, or an empty string if git does not know it."""
        if not (page.path and self._git_dates):
            return ""
        seconds = self._git_dates.get(os.path.realpath(self._site.tree.real(page.path)), OLDER_THAN_CLONE)
        return "" if seconds == OLDER_THAN_CLONE else w3c.from_seconds(seconds)

    def last_rewrite(self, page: Page) -> str:
        """Return when an author last rewrote a hand-written page, or an empty string if git shows no rewrite."""
        seconds = self._rewrites.get(page.path or b"")
        if seconds is None:
            return ""
        date = page.date if seconds == NOT_YET_COMMITTED else w3c.from_seconds(seconds)
        return date if self._site.clock.is_plausible(date) else ""

    @cached_property
    def _rewrites(self) -> dict[bytes, int]:
        """Map each page's path to the time of its last rewrite in git. The map is empty for a generated site."""
        settings = self._site.settings
        # A generator rewrites pages for many reasons besides an edit.
        if settings.traits.generator or not may_be_in_git(settings.root):
            return {}
        is_for_hook = self._site.tree.tracked is not None
        try:
            return rewrite_dates(Git(settings.root), page_suffixes(settings), as_staged=is_for_hook)
        except FsmapError:
            return {}

    @cached_property
    def _git_dates(self) -> dict[bytes, int]:
        try:
            return self._site.git_dates or git_dates_of(self._site.settings, self._site.tree)
        except FsmapError:  # There is no repository, or git refuses it because another user owns it.
            return {}
