"""Defines `Snapshot`, which holds everything that a plan is made from."""

from typing import NamedTuple

from fsmap.history.history import History
from fsmap.history.named import NamedSitemap
from fsmap.history.state import RemovedPages
from fsmap.site.site import Site
from fsmap.sitemap.folder import OutFolder
from fsmap.sitemap.format import Memo


class Snapshot(NamedTuple):
    """The site's pages and its published sitemaps, as they are at one moment."""

    site: Site
    history: History
    out: OutFolder
    removed_pages: RemovedPages
    keeps_dates: bool  # whether `--keep-dates` applies to this update
    restores_from: NamedSitemap | None  # the sitemap that `--restore-dates` names
    memo: Memo  # what the new entry point will note for the next update
    build_command: str  # for messages: `fsmap build` with the arguments that name this site
