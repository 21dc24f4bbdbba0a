"""Publishes a plan, in the order that leaves nothing lost or unannounced wherever it is cut short."""

import shutil
from collections.abc import Iterator
from itertools import starmap
from pathlib import Path

from fsmap.announce.changelog import Change, append_changes
from fsmap.engine.plan import Plan
from fsmap.engine.survey import Site
from fsmap.errors import cause
from fsmap.sitemap.folder import OutFolder
from fsmap.sitemap.history import History
from fsmap.sitemap.ledger import Ledger
from fsmap.sitemap.publish import Stage
from fsmap.sitemap.saved import SavedCopy
from fsmap.sitemap.text import NO_DIGEST
from fsmap.staging import stage as stage_file
from fsmap.staging import sync_folder


def mark_repairs(plan: Plan, history: History, out: OutFolder) -> None:
    """A crash and a revert leave a part that is about to match the index again, although crawlers may have seen it
    differ. So the index first disowns its digest, and a second crash cannot hide that the part's date must move."""
    if not (record := history.in_folder):
        return
    text = record.data
    for row in plan.rows:
        old = record.rows.get(row.name)
        if old and old.digest == row.digest and out.digest(row.name) not in (None, row.digest):
            text = text.replace(row.digest.encode(), NO_DIGEST.encode())
    if text != record.data:
        stage_file(Path(record.place), [text]).replace(record.place)
        sync_folder(out.path)


def commit(site: Site, plan: Plan, stale: list[str], ledger: Ledger, stage: Stage) -> Iterator[str]:
    """Everything is staged by now. Yields warnings."""
    settings = site.settings
    if settings.changes and plan.has_news:
        append_changes(settings.changes, starmap(Change, ledger.news()))
    copy = SavedCopy(settings)
    try:
        copy.save(plan.entry, plan.rows, stage.file_of)
    except OSError as error:
        if site.has_fingerprints:
            yield (
                f"Cannot save a copy of the sitemap in {copy.folder}: {cause(error)}. Wiping the output folder would "
                "lose the pages' dates (name a writable --state-dir)"
            )
    stage.commit(settings.entry_name, stale)


def write_companion(path: Path, data: bytes) -> None:
    real = path.resolve()  # a link stays a link
    staged = stage_file(real, [data])
    try:
        if real.exists():
            shutil.copymode(real, staged)
        staged.replace(real)
    finally:
        staged.unlink(missing_ok=True)
