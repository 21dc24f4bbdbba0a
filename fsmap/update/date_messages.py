"""What to tell the owner about the dates of one update: where they came from, and which were kept or moved."""

from collections.abc import Iterator

from fsmap import messages
from fsmap.history.history import History
from fsmap.history.named import NamedSitemap
from fsmap.messages import Notice
from fsmap.settings import Settings
from fsmap.site.site import Site
from fsmap.update.change import ChangeKind, DateReason
from fsmap.update.dates import DateCounts
from fsmap.wording import counted, folder_name

_FEWEST_MOVED = 5  # for a hint. On a smaller site, most pages may well be edited at once
_DATES_KEPT = {
    DateReason.KEEP_DATES: "Kept the dates of {pages}, as --keep-dates asks.",
    DateReason.REDESIGN: (
        "The design changed across the site, so spared the dates of {pages} whose writing is the same."
    ),
    DateReason.BUILD_DATE: "Spared the dates of {pages} in which only the date of the build, under the title, changed.",
    DateReason.BYLINE: "The byline was reworded across the site, so spared the dates of {pages} with no other change.",
    DateReason.SHARED_LINKS: "A menu or a version changed alike across the site, so spared the dates of {pages}.",
}


def notes_on_dates(
    site: Site, history: History, counts: DateCounts, restores_from: NamedSitemap | None
) -> Iterator[str]:
    taken_over, restored = counts.reasons[DateReason.TAKEN_OVER], counts.reasons[DateReason.RESTORED]
    taken_from = history.foreign if taken_over else None
    lacks_previous = site.settings.previous_location and not history.at_previous
    if restores_from:
        yield (
            f"Restored the dates of {counted(restored, 'page')} from {restores_from.location}. Later builds "
            "keep them, so leave out --restore-dates from now on."
        )
    elif site.has_fingerprints and not history.has_own and (lacks_previous or not taken_from):
        yield f"Found no earlier sitemap of fsmap's in {_places_searched(site.settings)}, so dates start here."
    if history.why_no_previous:
        yield f"Took this for the first deploy, since {history.why_no_previous}."
    if restored and not restores_from:
        yield f"Gave {counted(restored, 'page')} the generator's dates, in place of the times of earlier builds."
    if taken_from:
        yield f"Kept the dates of {counted(taken_over, 'page')} from {taken_from.location}."
    if counts.moved_unchanged:
        yield f"Kept the dates of {counted(counts.moved_unchanged, 'page')} that moved with the same content."
    for reason, words in _DATES_KEPT.items():
        if counts.reasons[reason]:
            noun = "changed page" if reason is DateReason.KEEP_DATES else "page"
            yield words.format(pages=counted(counts.reasons[reason], noun))


def hints_on_dates(site: Site, history: History, counts: DateCounts, keeps_dates: bool) -> Iterator[Notice]:
    settings = site.settings
    if not site.has_fingerprints:
        if keeps_dates:
            yield messages.KEEP_DATES_UNUSED()
        return
    if (previous := history.at_previous) and _previous_matches_nothing(history, counts):
        yield messages.PREVIOUS_OTHER_SITE(location=settings.previous_location or previous.location)
    elif history.foreign and not (history.foreign.damage or 0 in counts.sitemaps_used):
        yield messages.PREVIOUS_OTHER_SITE(location=history.foreign.location)
    edited = counts.reasons[DateReason.EDITED]
    if edited >= _FEWEST_MOVED and 2 * edited > site.urls - counts.kinds[ChangeKind.NEW]:
        yield messages.MANY_DATES_MOVED(moved=edited)


def _places_searched(settings: Settings) -> str:
    previous = f", at {settings.previous_location}" if settings.previous_location else ""
    return f"{folder_name(settings.out_folder)}{previous} or in the state folder"


def _previous_matches_nothing(history: History, counts: DateCounts) -> bool:
    previous = history.at_previous
    if previous and previous is (history.sitemap or history.foreign):
        return 0 not in counts.sitemaps_used
    for number, other in enumerate(history.others, 1):
        if other is previous:
            return not (number in counts.sitemaps_used or set(other.parts.values()) & set(history.parts.values()))
    return False
