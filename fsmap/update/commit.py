"""Publishes a plan, in the order that leaves nothing lost or unannounced wherever it is cut short."""

import os
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from fsmap import messages
from fsmap.announce.changelog import append_changes
from fsmap.errors import FsmapError, cause
from fsmap.hints.serving import mode_hint
from fsmap.history.own import OwnSitemap
from fsmap.history.state import write_to_any
from fsmap.messages import Notice
from fsmap.scan.signature import signature_of, stat_file
from fsmap.settings.ci import sign_of_preview
from fsmap.sitemap.folder import Staging
from fsmap.sitemap.format import NO_DIGEST
from fsmap.system.atomic import replace_file, sync_folder
from fsmap.update.change import DateReason
from fsmap.update.planner import Plan
from fsmap.update.snapshot import Snapshot
from fsmap.wording import counted, shell_word


@dataclass
class CommitNotices:
    warnings: list[Notice] = field(default_factory=list)
    hints: list[Notice] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


def commit(
    snapshot: Snapshot, plan: Plan, staging: Staging, obsolete: list[str], announcements: dict[Path, bytes]
) -> CommitNotices:
    """Put the staged files in place."""
    settings, said = snapshot.site.settings, CommitNotices()
    entry_point = snapshot.out.path / settings.entry_name
    staging.sync()
    if preview := sign_of_preview():
        said.notes.append(f"This is a preview ({preview}), so no history is saved and no change is logged.")
    else:
        _keep_records(snapshot, plan, staging, said)
    staging.put_in_place(obsolete)
    for path, data in announcements.items():
        replace_file(path, [data], like=entry_point)
    if staging.names and (hint := mode_hint(snapshot.site, entry_point)):
        said.hints += snapshot.site.not_given_before([hint])
    if isinstance(previous := snapshot.history.at_previous, OwnSitemap) and not preview:
        for copy in snapshot.history.saved_copies:
            copy.take_over_from(previous.data)
    _remember(snapshot, plan, set(staging.names))
    return said


def _keep_records(snapshot: Snapshot, plan: Plan, staging: Staging, said: CommitNotices) -> None:
    """Write the change log and the state folder. That comes first, so that a crash loses nothing."""
    settings = snapshot.site.settings
    if settings.changes and plan.is_logged:
        append_changes(settings.changes, plan.comparison.for_crawlers())
    moved_by_mtime = plan.date_counts.reasons[DateReason.NEW_MTIME]
    if moved_by_mtime:
        _keep_earlier(snapshot, moved_by_mtime, said)
    _save_copy(snapshot, plan, staging, said)
    follows_a_release = isinstance(snapshot.history.at_previous, OwnSitemap)  # which kept such a copy
    if snapshot.history.replaces_foreign and not follows_a_release:
        _keep_foreign(snapshot, settings.entry_name, said)
    for name in filter(snapshot.history.is_foreign_news, staging.names):
        _keep_foreign(snapshot, name, said)
    twin, foreign = f"{settings.entry_name}.gz", snapshot.history.foreign
    if twin in staging.names and foreign and foreign.location == snapshot.out.path / twin:
        _keep_foreign(snapshot, twin, said)


def _keep_earlier(snapshot: Snapshot, moved: int, said: CommitNotices) -> None:
    """Keep the sitemap whose dates were moved for want of fingerprints, and say how to get them back."""
    history, entry_name = snapshot.history, snapshot.site.settings.entry_name
    note = f"A copy cannot be told from an edit, so the dates of {counted(moved, 'page')} moved this once."
    with suppress(OSError, FsmapError):
        if history.sitemap:
            files = {name: history.read_part(name) for name in history.parts} | {entry_name: history.sitemap.data}
            kept = history.saved.keep_earlier(files) / entry_name
            note += f" If none was edited, run: {snapshot.build_command} --restore-dates {shell_word(str(kept))}"
    said.notes.append(note)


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


def _save_copy(snapshot: Snapshot, plan: Plan, staging: Staging, said: CommitNotices) -> None:
    saved = snapshot.history.saved
    try:
        if plan.comparison.has_pages_to_remember:
            snapshot.removed_pages.write(plan.comparison.removed_pages_to_remember)
        write_to_any(snapshot.history.saved_copies, lambda c: c.save(plan.entry_point, plan.parts, staging.file_of))
    except OSError as error:
        if snapshot.site.has_fingerprints:
            said.warnings.append(messages.SAVED_COPY_UNWRITABLE(folder=saved.folder, cause=cause(error)))


def _keep_foreign(snapshot: Snapshot, name: str, said: CommitNotices) -> None:
    """Copy the other tool's sitemap into the state folder, the first time that one is replaced."""
    saved, foreign = snapshot.history.saved, snapshot.history.foreign
    if os.path.exists(saved.replaced_folder / name):
        return
    parts = (
        foreign.part_locations(lambda fault: None) if foreign and foreign.location == snapshot.out.path / name else ()
    )
    try:
        saved.keep_replaced(snapshot.out.path / name, list(map(Path, parts)))
        said.notes.append(
            f"Replaced a {name} that another tool wrote, and kept a copy as {saved.replaced_folder / name}."
        )
    except OSError as error:
        said.hints.append(messages.REPLACED_WITHOUT_COPY(name=name, cause=cause(error)))


def _remember(snapshot: Snapshot, plan: Plan, written: set[str]) -> None:
    """Note in the cache what was published, so that the next update can pass over the parts that stay the same."""
    out = snapshot.out
    new = {p.name: (signature_of(stat_file(out.path / p.name)), p.digest) for p in plan.parts if p.name in written}
    snapshot.site.remember_published(plan.parts_of_ranges, out.parts | new)
