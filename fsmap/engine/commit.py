"""Publishes a plan, in the order that leaves nothing lost or unannounced wherever it is cut short."""

import os
from dataclasses import dataclass, field
from pathlib import Path

from fsmap.announce.changelog import append_changes
from fsmap.atomic import replace_file, sync_folder
from fsmap.engine.advice import not_given_before
from fsmap.engine.serving_advice import unreadable_to_others
from fsmap.errors import cause
from fsmap.history.own import OwnSitemap
from fsmap.history.refused import RefusedEntries
from fsmap.plan.planner import Plan
from fsmap.plan.snapshot import Snapshot
from fsmap.scan.signature import signature_of, stat_file
from fsmap.scan.store import Slot
from fsmap.sitemap.folder import PartDigests
from fsmap.sitemap.format import NO_DIGEST
from fsmap.sitemap.publish import Staging

PART_DIGESTS = Slot[PartDigests]("part digests")


@dataclass
class Messages:
    warnings: list[str] = field(default_factory=list)
    hints: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


def commit(
    snapshot: Snapshot, plan: Plan, staging: Staging, obsolete: list[str], announcements: dict[Path, bytes]
) -> Messages:
    """Put the staged files in place."""
    settings, messages = snapshot.site.settings, Messages()
    if settings.changes and plan.changes_to_log:
        append_changes(settings.changes, plan.changes_to_log.each())
    _save_copy(snapshot, plan, staging, messages)
    follows_a_release = isinstance(snapshot.history.found.at_previous, OwnSitemap)  # which kept such a copy
    if snapshot.history.replaces_foreign and not follows_a_release:
        _keep_foreign(snapshot, settings.entry_name, messages)
    for name in filter(snapshot.history.is_foreign_news, staging.names):
        _keep_foreign(snapshot, name, messages)
    staging.put_in_place(obsolete)
    for path, data in announcements.items():
        replace_file(path, [data], like=snapshot.out.path / settings.entry_name)
    if staging.names and (complaint := unreadable_to_others(snapshot.site, snapshot.out.path / settings.entry_name)):
        if snapshot.history.entry_point_on_disk is None:
            messages.warnings.append(complaint)
        else:  # its mode may be the owner's choice
            messages.hints += not_given_before([f"{complaint}."], snapshot.site.store)
    if isinstance(previous := snapshot.history.found.at_previous, OwnSitemap):
        snapshot.history.found.saved.take_over_from(previous.data)
    _remember(snapshot, plan, set(staging.names))
    return messages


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
        replace_file(Path(index.location), [text])
        sync_folder(snapshot.out.path)


def _save_copy(snapshot: Snapshot, plan: Plan, staging: Staging, messages: Messages) -> None:
    saved = snapshot.history.found.saved
    try:
        if snapshot.site.has_fingerprints:
            _save_refused(snapshot)
        saved.save(plan.entry_point, plan.parts, staging.file_of)
    except OSError as error:
        if snapshot.site.has_fingerprints:
            messages.warnings.append(
                f"Cannot save a copy of the sitemap in {saved.folder}: {cause(error)}. Wiping the output folder would "
                "lose the pages' dates (name a writable --state-dir)"
            )


def _save_refused(snapshot: Snapshot) -> None:
    settings = snapshot.site.settings
    urls = (url for by_url in snapshot.site.maker.verdicts.server_objections.values() for url in by_url)
    refused = {url.removeprefix(settings.base_url) for url in urls}
    departing = snapshot.old_entries.departing() if refused else ()
    RefusedEntries(settings).write([entry for entry in departing if entry.path in refused])


def _keep_foreign(snapshot: Snapshot, name: str, messages: Messages) -> None:
    """Copy the other tool's sitemap into the state folder, the first time that one is replaced."""
    saved, foreign = snapshot.history.found.saved, snapshot.history.foreign
    if os.path.exists(saved.replaced_folder / name):
        return
    replaced = f"Replaced a {name} that another tool wrote"
    parts = (
        foreign.part_locations(lambda fault: None) if foreign and foreign.location == snapshot.out.path / name else ()
    )
    try:
        saved.keep_replaced(snapshot.out.path / name, list(map(Path, parts)))
        messages.notes.append(f"{replaced}, and kept a copy as {saved.replaced_folder / name}.")
    except OSError as error:
        messages.hints.append(f"{replaced}, and could keep no copy: {cause(error)}. Name a writable --state-dir.")


def _remember(snapshot: Snapshot, plan: Plan, written: set[str]) -> None:
    """Note in the cache what was published, so that the next update can pass over the parts that stay the same."""
    store, out = snapshot.site.store, snapshot.out
    for stretch, parts in plan.planned:
        store.keep_published(stretch, parts)
    new = {p.name: (signature_of(stat_file(out.path / p.name)), p.digest) for p in plan.parts if p.name in written}
    store.keep(PART_DIGESTS, out.parts | new)
    snapshot.old_entries.keep_departed()
