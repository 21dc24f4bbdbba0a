"""All that a plan is made from."""

from typing import NamedTuple

from fsmap.history.history import History
from fsmap.history.old_entries import OldEntries
from fsmap.plan.scratch import Scratch
from fsmap.sitemap.folder import OutFolder
from fsmap.survey.site import Site


class Snapshot(NamedTuple):
    """The pages and what is published, at one moment, with the working space to compare them."""

    site: Site
    history: History
    out: OutFolder
    old_entries: OldEntries
    scratch: Scratch
    keeps_dates: bool  # whether `--keep-dates` applies to this update
