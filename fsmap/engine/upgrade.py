"""Lets `hook` and `--check` pass on a sitemap in format version 1, which a build would rewrite in the latest."""

from dataclasses import replace

from fsmap.plan.planner import Planner
from fsmap.plan.snapshot import Snapshot
from fsmap.sitemap.publish import Staging


def as_version_1_if_up_to_date(snapshot: Snapshot) -> Snapshot:
    """The snapshot with the fingerprints of version 1, if the sitemap has those and would stay as it is."""
    published = snapshot.history.in_folder
    if not (published and published.marker.version == 1 and snapshot.site.maker.wanted.v1_fingerprint):
        return snapshot
    as_version_1 = snapshot._replace(site=replace(snapshot.site, is_version_1=True))
    plan = Planner(
        as_version_1, staging := Staging(snapshot.out, snapshot.site.settings.entry_name, is_dry=True)
    ).plan()
    return as_version_1 if snapshot.history.is_on_disk(plan.entry_point) and not staging.names else snapshot
