"""Reads the live site's sitemap, from which a build in CI takes its old dates."""

import time

from fsmap.errors import FsmapError
from fsmap.history.foreign import ForeignSitemap
from fsmap.history.named import NamedSitemap
from fsmap.history.own import OwnSitemap
from fsmap.settings import Settings
from fsmap.sitemap.format import marker_in
from fsmap.sitemap.source import Fetched, Location, OutageError, UnknownHostError, fetch

PAUSES = (1.0, 3.0)  # the seconds before each retry


class LiveSitemap(NamedSitemap):
    """The sitemap on the live site, at the base URL. A request that meets an outage is retried.

    If fsmap itself chose to read the live sitemap, only an outage or a damaged file of fsmap's raises an error. Any
    other response, such as a login page or a parked domain, is taken to mean that the site is not deployed yet.
    """

    def __init__(self, settings: Settings) -> None:
        super().__init__(settings.base_url, settings)
        self._is_asked_for = not settings.is_guessed("previous_in_ci")
        self._has_seen_own_file = False

    def _read_entry_point(self) -> OwnSitemap | ForeignSitemap | None:
        try:
            return super()._read_entry_point()
        except FsmapError as error:
            is_unknown_host = isinstance(error, UnknownHostError)
            is_outage = isinstance(error, OutageError) and not is_unknown_host
            if is_outage or self._has_seen_own_file or self._is_asked_for:
                raise
            self.why_none = str(error).rstrip(".")
            return None if is_unknown_host else self._index_under_another_name()

    def _fetch_file(self, location: Location) -> Fetched:
        fetched = _fetch_with_retries(location)
        if marker_in(fetched.data):
            self._has_seen_own_file = True
        return fetched


def _fetch_with_retries(location: Location) -> Fetched:
    for pause in PAUSES:
        try:
            return fetch(location)
        except OutageError:
            time.sleep(pause)
    return fetch(location)
