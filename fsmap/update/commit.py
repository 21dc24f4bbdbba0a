"""Publishes a plan. A "commit" here is that last step of an update, and has nothing to do with git.

The steps are ordered so that a crash at any point loses no date and no line of the change log.
"""

import os
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from fsmap import messages
from fsmap.announce.changelog import append_changes
from fsmap.errors import FsmapError, cause
from fsmap.hints.serving import mode_hint
from fsmap.history.foreign import ForeignSitemap
from fsmap.history.own import OwnSitemap
from fsmap.history.state import SavedCopy, write_to_any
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
    """The messages for the user that arise during a commit."""

    warnings: list[Notice] = field(default_factory=list)
    hints: list[Notice] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


def commit(
    snapshot: Snapshot, plan: Plan, staging: Staging, obsolete: list[str], announcements: dict[Path, bytes]
) -> CommitNotices:
    """Publish the plan, and return the messages for the user.

    This writes the change log and the state folder, renames the staged files into place, and deletes the `obsolete`
    parts. It then writes `announcements`, which maps the paths of robots.txt and the IndexNow key file to their new
    contents.
    """
    site = snapshot.site
    entry_point = snapshot.out.path / site.settings.entry_name
    preview_sign = sign_of_preview()
    notices = CommitNotices()

    staging.sync()
    if preview_sign:
        notices.notes.append(f"This is a preview ({preview_sign}), so no history is saved and no change is logged.")
    else:
        _save_records(snapshot, plan, staging, notices)
    staging.put_in_place(obsolete)
    for path, data in announcements.items():
        replace_file(path, [data], like=entry_point)

    if staging.names:
        hint = mode_hint(site, entry_point)
        if hint:
            notices.hints += site.not_given_before([hint])
    previous = snapshot.history.at_previous
    if isinstance(previous, OwnSitemap) and not preview_sign:
        for copy in snapshot.history.saved_copies:
            copy.take_over_from(previous.data)
    _remember_in_cache(snapshot, plan, set(staging.names))
    return notices


def _save_records(snapshot: Snapshot, plan: Plan, staging: Staging, notices: CommitNotices) -> None:
    """Write the change log and the state folder. That comes first, so that a crash loses nothing."""
    settings = snapshot.site.settings
    if settings.changes and plan.is_logged:
        append_changes(settings.changes, plan.comparison.for_crawlers())
    redated_by_mtime = plan.date_counts.reasons[DateReason.NEW_MTIME]
    if redated_by_mtime:
        _back_up_old_dates(snapshot, redated_by_mtime, notices)
    _save_copy(snapshot, plan, staging, notices)
    for name in _foreign_files_to_back_up(snapshot, staging):
        _back_up_foreign(snapshot, name, notices)


def _back_up_old_dates(snapshot: Snapshot, redated: int, notices: CommitNotices) -> None:
    """Back up the old sitemap, and add a note that says how to restore its dates.

    `redated` is the number of pages that get new dates only because their mtimes changed, and the old sitemap has no
    fingerprints to show whether they were edited.
    """
    history = snapshot.history
    entry_name = snapshot.site.settings.entry_name
    note = (
        f"Changed the dates of {counted(redated, 'page')} this once, because their modification times changed and "
        "fsmap cannot yet tell a copied file from an edited one."
    )
    if history.sitemap:
        with suppress(OSError, FsmapError):
            files = {name: history.read_part(name) for name in history.parts}
            files[entry_name] = history.sitemap.data
            backup = history.saved.keep_earlier(files) / entry_name
            note += f" If none was edited, run: {snapshot.build_command} --restore-dates {shell_word(str(backup))}"
    notices.notes.append(note)


def mark_reverted_parts(snapshot: Snapshot, plan: Plan) -> None:
    """Flag each part that a crashed run overwrote, and that this update will revert to its earlier contents.

    Crawlers may have fetched the overwritten part, so it needs a new date in the index. If this run also crashed after
    reverting the part, the next run would see no change. So the part's digest in the index on disk is first replaced
    with `NO_DIGEST`. Call this before the new index is staged.
    """
    index = snapshot.history.in_folder
    if not index:
        return
    data = index.data
    for part in plan.parts:
        old_part = index.parts.get(part.name)
        is_same_in_index = old_part and old_part.digest == part.digest
        is_different_on_disk = snapshot.out.digest(part.name) not in (None, part.digest)
        if is_same_in_index and is_different_on_disk:
            data = data.replace(part.digest.encode(), NO_DIGEST.encode())
    if data != index.data:
        replace_file(Path(index.location), [data])
        sync_folder(snapshot.out.path)


def _save_copy(snapshot: Snapshot, plan: Plan, staging: Staging, notices: CommitNotices) -> None:
    """Save the list of removed pages and a copy of the new sitemap in the state folder.

    A failure causes a warning if the site has `content` dates, and is otherwise ignored.
    """

    def save(copy: SavedCopy) -> None:
        copy.save(plan.entry_point, plan.parts, staging.file_of)

    history = snapshot.history
    try:
        if plan.comparison.has_pages_to_remember:
            snapshot.removed_pages.write(plan.comparison.removed_pages_to_remember)
        write_to_any(history.saved_copies, save)
    except OSError as error:
        if snapshot.site.has_fingerprints:
            notices.warnings.append(messages.SAVED_COPY_UNWRITABLE(folder=history.saved.folder, cause=cause(error)))


def _foreign_files_to_back_up(snapshot: Snapshot, staging: Staging) -> list[str]:
    """Return the names of other tools' sitemaps that this commit replaces."""
    history = snapshot.history
    entry_name = snapshot.site.settings.entry_name
    names = []
    # If the last release already had fsmap's sitemap, the backup was made then.
    if history.replaces_foreign and not isinstance(history.at_previous, OwnSitemap):
        names.append(entry_name)
    names += filter(history.is_foreign_news, staging.names)
    compressed_name = f"{entry_name}.gz"
    if compressed_name in staging.names and _foreign_sitemap_named(snapshot, compressed_name):
        names.append(compressed_name)
    return names


def _foreign_sitemap_named(snapshot: Snapshot, name: str) -> ForeignSitemap | None:
    """Return `history.foreign` if it is the file with this name in the output folder, and otherwise None."""
    foreign = snapshot.history.foreign
    if foreign and foreign.location == snapshot.out.path / name:
        return foreign
    return None


def _back_up_foreign(snapshot: Snapshot, name: str, notices: CommitNotices) -> None:
    """Copy another tool's sitemap and its parts into the state folder, the first time that it is replaced."""
    saved = snapshot.history.saved
    if os.path.exists(saved.replaced_folder / name):
        return
    foreign = _foreign_sitemap_named(snapshot, name)
    try:
        parts = [Path(location) for location in foreign.part_locations()] if foreign else []
        saved.keep_replaced(snapshot.out.path / name, parts)
    except OSError as error:
        notices.hints.append(messages.REPLACED_WITHOUT_COPY(name=name, cause=cause(error)))
        return
    notices.notes.append(f"Replaced a {name} that another tool wrote, and kept a backup (--verbose says where).")


def _remember_in_cache(snapshot: Snapshot, plan: Plan, written: set[str]) -> None:
    """Record what was published, so that the next update can skip the parts that stay the same."""
    out = snapshot.out
    part_digests = dict(out.parts)
    for part in plan.parts:
        if part.name in written:
            part_digests[part.name] = (signature_of(stat_file(out.path / part.name)), part.digest)
    snapshot.site.remember_published(plan.parts_of_ranges, part_digests)
