"""All that a plan is made from."""

from typing import NamedTuple

from fsmap.history.history import History
from fsmap.history.named import NamedSitemap
from fsmap.history.state import RemovedPages
from fsmap.site.site import Site
from fsmap.sitemap.folder import OutFolder
from fsmap.sitemap.format import Memo


class Snapshot(NamedTuple):
    """The pages and what is published, at one moment."""

    site: Site
    history: History
    out: OutFolder
    removed_pages: RemovedPages
    keeps_dates: bool  # whether `--keep-dates` applies to this update
    restores_from: NamedSitemap | None  # that of `--restore-dates`
    memo: Memo  # for the new entry point
    build_command: str  # for messages: `fsmap build` with the arguments that name this site
