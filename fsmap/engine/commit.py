"""Publishes a plan, in the order that leaves nothing lost or unannounced wherever it is cut short."""

from pathlib import Path

from fsmap.announce.changelog import append_changes
from fsmap.atomic import StagedFile, replace_file, sync_folder
from fsmap.errors import cause
from fsmap.history.saved import SavedCopy
from fsmap.plan.planner import Plan, Snapshot
from fsmap.scan.signature import signature_of
from fsmap.scan.store import Note
from fsmap.sitemap.folder import PartDigests
from fsmap.sitemap.format import NO_DIGEST
from fsmap.sitemap.publish import Staging
from fsmap.survey.site import Site

PART_DIGESTS = Note[PartDigests]("part digests")


def commit(
    snapshot: Snapshot, plan: Plan, staging: Staging, obsolete: list[str], announcements: dict[Path, bytes]
) -> list[str]:
    """Put the staged files in place, and return any warnings."""
    settings = snapshot.site.settings
    if settings.changes and plan.changes:
        append_changes(settings.changes, plan.changes.each())
    warnings = _save_copy(snapshot.site, plan, staging)
    staging.put_in_place(settings.entry_name, obsolete)
    for path, data in announcements.items():
        replace_file(path, [data])
    _remember(snapshot, plan, set(staging.names))
    return warnings


def mark_reverted_parts(snapshot: Snapshot, plan: Plan) -> None:
    """Blank the index's digest of each part that a crash left changed, and that is about to be changed back.

    Crawlers may have fetched the changed part, so its date must move. Once it is changed back, only the blank digest
    would tell that to the run after a second crash. Call this before the new index is staged.
    """
    if not (index := snapshot.history.in_folder):
        return
    text = index.data
    for part in plan.parts:
        old = index.parts.get(part.name)
        if old and old.digest == part.digest and snapshot.out.digest(part.name) not in (None, part.digest):
            text = text.replace(part.digest.encode(), NO_DIGEST.encode())
    if text != index.data:
        StagedFile(Path(index.location), [text]).put_in_place()
        sync_folder(snapshot.out.path)


def _save_copy(site: Site, plan: Plan, staging: Staging) -> list[str]:
    copy = SavedCopy(site.settings)
    try:
        copy.save(plan.entry_point, plan.parts, staging.file_of)
    except OSError as error:
        if site.has_fingerprints:
            return [
                f"Cannot save a copy of the sitemap in {copy.folder}: {cause(error)}. Wiping the output folder would "
                "lose the pages' dates (name a writable --state-dir)"
            ]
    return []


def _remember(snapshot: Snapshot, plan: Plan, written: set[str]) -> None:
    """Note in the cache what was published, so that the next update can pass over the parts that stay the same."""
    store, out = snapshot.site.store, snapshot.out
    for stretch, parts in plan.planned:
        store.keep_published(stretch, parts)
    new = {p.name: (signature_of((out.path / p.name).stat()), p.digest) for p in plan.parts if p.name in written}
    store.keep_note(PART_DIGESTS, out.parts | new)
    snapshot.old_entries.keep_departed()
