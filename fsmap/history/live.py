"""The sitemap of the live site, from which a build in CI takes its dates."""

import time

from fsmap.errors import FsmapError
from fsmap.history.foreign import ForeignSitemap
from fsmap.history.named import NamedSitemap
from fsmap.history.own import OwnSitemap
from fsmap.settings import Settings
from fsmap.sitemap.format import marker_in
from fsmap.sitemap.source import Fetched, Location, OutageError, UnknownHostError, fetch

PAUSES = (1.0, 3.0)  # the seconds before each further try


class LiveSitemap(NamedSitemap):
    """An outage is tried again.

    Where the user did not ask for the live sitemap, only an outage or a damaged file of fsmap's is an error. Any other
    answer, such as a login page or a parked domain, shows that the site has not been deployed yet.
    """

    def __init__(self, settings: Settings) -> None:
        super().__init__(settings.base_url, settings)
        self._is_unasked = settings.is_guessed("previous_in_ci")
        self._has_met_our_file = False

    def _read_entry_point(self) -> OwnSitemap | ForeignSitemap | None:
        try:
            return super()._read_entry_point()
        except FsmapError as error:
            is_outage = isinstance(error, OutageError) and not isinstance(error, UnknownHostError)
            if is_outage or self._has_met_our_file or not self._is_unasked:
                raise
            self.why_none = str(error).rstrip(".")
            return self._index_under_another_name() if not isinstance(error, UnknownHostError) else None

    def _fetch_file(self, location: Location) -> Fetched:
        fetched = _fetch_through_outage(location)
        self._has_met_our_file |= bool(marker_in(fetched.data))
        return fetched


def _fetch_through_outage(location: Location) -> Fetched:
    for pause in PAUSES:
        try:
            return fetch(location)
        except OutageError:
            time.sleep(pause)
    return fetch(location)
