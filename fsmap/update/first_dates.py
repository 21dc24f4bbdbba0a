"""Finds a date for a page that has no usable history."""

import os
from functools import cached_property

from fsmap.dates import w3c
from fsmap.dates.git import BEYOND_THE_CLONE, commit_dates_in
from fsmap.errors import FsmapError
from fsmap.scan.folders import page_suffixes
from fsmap.site.pages import Page
from fsmap.site.site import Site


class FirstDates:
    def __init__(self, site: Site) -> None:
        self._site = site

    def of(self, page: Page) -> str:
        """Return git's date, or else the one that the page states, or else its mtime.

        Naming `meta` among the date sources puts the stated date first.
        """
        believes = self._site.clock.believes
        if "meta" in self._site.date_sources and believes(page.stated_date):
            return page.stated_date
        return next(filter(believes, (self.git_date(page), page.stated_date)), page.date)

    def git_date(self, page: Page) -> str:
        if not (page.path and self._git_dates):
            return ""
        seconds = self._git_dates.get(os.path.realpath(self._site.tree.real(page.path)), BEYOND_THE_CLONE)
        return "" if seconds == BEYOND_THE_CLONE else w3c.from_seconds(seconds)

    @cached_property
    def _git_dates(self) -> dict[bytes, int]:
        try:
            return self._site.git_dates or commit_dates_in(self._site.tree, page_suffixes(self._site.settings))
        except FsmapError:  # there is no repository, or git refuses it because another user owns it
            return {}
