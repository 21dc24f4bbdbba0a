"""Makes the notes and hints about the dates of one update: where they came from, and which were kept or changed."""

from collections.abc import Iterator

from fsmap import messages
from fsmap.history.history import History
from fsmap.history.named import NamedSitemap
from fsmap.messages import Notice
from fsmap.settings import Settings
from fsmap.site.site import Site
from fsmap.update.change import MAIN_SITEMAP, ChangeKind, DateReason
from fsmap.update.dates import DateCounts
from fsmap.wording import counted, folder_name

_FEWEST_EDITS_FOR_HINT = 5  # On a smaller site, most pages may well be edited at once.
_NOTES_ON_KEPT_DATES = {
    DateReason.KEEP_DATES: "Kept the dates of {pages}, as --keep-dates asks.",
    DateReason.REDESIGN: "Kept the dates of {pages} whose text is the same. The design changed across the site.",
    DateReason.BUILD_DATE: "Kept the dates of {pages} in which only the build date under the title changed.",
    DateReason.BYLINE: "Kept the dates of {pages} in which only the byline was reworded, as it was across the site.",
    DateReason.SHARED_LINKS: "Kept the dates of {pages} in which only a shared menu or version number changed.",
}


def notes_on_dates(
    site: Site, history: History, counts: DateCounts, restores_from: NamedSitemap | None
) -> Iterator[str]:
    """Yield the sentences that say where this update's dates came from, and why changed pages kept theirs."""
    taken_over = counts.reasons[DateReason.TAKEN_OVER]
    taken_from = history.foreign if taken_over else None
    restored = counts.reasons[DateReason.RESTORED]
    is_first_run = site.has_fingerprints and not history.has_own
    is_previous_missing = site.settings.previous_location and not history.at_previous
    if restores_from:
        yield (
            f"Restored the dates of {counted(restored, 'page')} from {restores_from.location}. Later builds "
            "keep them, so leave out --restore-dates from now on."
        )
    elif is_first_run and (is_previous_missing or not taken_from):
        yield f"First run: fsmap found no earlier sitemap of its own in {_places_searched(site.settings)}."
    if history.why_no_previous:
        yield f"Assumed that this is the first deploy, since {history.why_no_previous}."
    if restored and not restores_from:
        yield (
            f"Took the dates of {counted(restored, 'page')} from the generator's sitemap, since the old dates were "
            "only the time of a build."
        )
    if taken_from:
        yield f"Kept the dates of {counted(taken_over, 'page')} from {taken_from.location}."
    if counts.moved_unchanged:
        yield f"Kept the dates of {counted(counts.moved_unchanged, 'page')} that moved with the same content."
    for reason, note in _NOTES_ON_KEPT_DATES.items():
        if counts.reasons[reason]:
            noun = "changed page" if reason is DateReason.KEEP_DATES else "page"
            yield note.format(pages=counted(counts.reasons[reason], noun))


def hints_on_dates(site: Site, history: History, counts: DateCounts, keeps_dates: bool) -> Iterator[Notice]:
    """Yield hints if an earlier sitemap seems to be another site's, or if most pages get new dates."""
    if not site.has_fingerprints:
        if keeps_dates:
            yield messages.KEEP_DATES_UNUSED()
        return
    if history.at_previous and _previous_matches_no_page(history, counts):
        yield messages.PREVIOUS_OTHER_SITE(location=site.settings.previous_location or history.at_previous.location)
    elif history.foreign and not history.foreign.damage and MAIN_SITEMAP not in counts.sitemaps_used:
        yield messages.PREVIOUS_OTHER_SITE(location=history.foreign.location)
    edited = counts.reasons[DateReason.EDITED]
    existing_pages = site.urls - counts.kinds[ChangeKind.NEW]
    if edited >= _FEWEST_EDITS_FOR_HINT and 2 * edited > existing_pages:
        yield messages.MANY_DATES_MOVED(moved=edited)


def _places_searched(settings: Settings) -> str:
    previous = f", at {settings.previous_location}" if settings.previous_location else ""
    return f"{folder_name(settings.out_folder)}{previous} or in the state folder"


def _previous_matches_no_page(history: History, counts: DateCounts) -> bool:
    """Return whether the sitemap at `--previous` has an entry for none of the site's pages."""
    previous = history.at_previous
    main_sitemap = history.sitemap or history.foreign
    if previous and previous is main_sitemap:
        return MAIN_SITEMAP not in counts.sitemaps_used
    for number, other in enumerate(history.others, 1):
        if other is previous:
            # A part that the main sitemap has too is read only once, and counts there.
            shared_parts = set(other.parts.values()) & set(history.parts.values())
            return number not in counts.sitemaps_used and not shared_parts
    return False
