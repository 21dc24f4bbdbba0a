"""What to tell the owner about the dates of one update: where they came from, and which were kept or moved."""

from collections.abc import Iterator

from fsmap.dates.content import Likeness
from fsmap.history.foreign import ForeignSitemap
from fsmap.history.history import History
from fsmap.plan.dating import DatingCounts
from fsmap.plan.snapshot import Snapshot
from fsmap.settings import Settings, is_in_ci
from fsmap.sitemap.source import Location
from fsmap.tally import counted

_FEWEST_MOVED = 5  # for a hint. On a smaller site, most pages may well be edited at once


def notes_on_dates(snapshot: Snapshot, counts: DatingCounts) -> Iterator[str]:
    site, history = snapshot.site, snapshot.history
    if site.has_fingerprints and not history.has_own:
        yield f"Found no earlier sitemap of fsmap's in {_places_searched(site.settings, history)}, so dates start here."
    if history.foreign and counts.taken_over:
        yield f"Kept the dates of {counted(counts.taken_over, 'page')} from {history.foreign.location}."
    if counts.spared and snapshot.keeps_dates:
        yield f"Kept the dates of {counted(counts.spared, 'changed page')}, as --keep-dates asks."
    elif counts.spared:
        pages = counted(counts.spared, "page")
        yield f"The design changed across the site, so spared the dates of {pages} whose writing is the same."


def hints_on_dates(snapshot: Snapshot, counts: DatingCounts) -> Iterator[str]:
    site, history, settings = snapshot.site, snapshot.history, snapshot.site.settings
    if not site.has_fingerprints:
        if snapshot.keeps_dates:
            yield "--keep-dates does nothing, since it is for --lastmod content."
        if site.maker.dater.sources == ("mtime",) and history.foreign and history.foreign.has_true_dates():
            copy = history.found.saved.replaced_entry_point if history.replaces_foreign else history.foreign.location
            yield (
                f"{history.foreign.location} had dates of its own, which only --lastmod content keeps. "
                + _how_to_start_from(copy, settings, history)
            )
        return
    if is_in_ci() and not (history.has_own or settings.previous_location):
        yield (
            "CI keeps nothing between runs, so each deploy will re-date every page. Read the dates from the live site "
            f"with --previous {settings.base_url}, or with previous-in-ci = true in fsmap.toml."
        )
    if _previous_matches_nothing(history, counts):
        yield f"The sitemap at {settings.previous_location} lists none of these pages. Check that it is this site's."
    elif history.foreign and not (history.foreign.damage or counts.found_in[0]):
        yield f"Kept no date from {history.foreign.location}, which lists none of these pages. Check the base URL."
    if (
        isinstance(passed_over := history.found.at_previous, ForeignSitemap)
        and history.has_own
        and not history.has_fingerprints
    ):
        yield (
            f"Went by fsmap's own earlier sitemap, and not by the dates in {passed_over.location}. "
            + _how_to_start_from(passed_over.location, settings, history)
        )
    if counts.moved >= _FEWEST_MOVED and 2 * counts.moved > site.urls - counts.likenesses[Likeness.NEW]:
        yield (
            f"The dates of most pages move ({counts.moved:,}). For a deploy that changes only the look, use "
            "--keep-dates. If every build does this, name what keeps changing in --content-ignore; "
            "`fsmap explain PAGE --show-content` shows what counts."
        )


def _how_to_start_from(foreign: Location, settings: Settings, history: History) -> str:
    return (
        f"To start from those, delete fsmap's sitemap in {settings.out_folder} and its copy in "
        f"{history.found.saved.folder}, and build once with --lastmod content --previous {foreign}"
    )


def _places_searched(settings: Settings, history: History) -> str:
    previous = f", at {settings.previous_location}" if settings.previous_location else ""
    return f"{settings.out_folder}{previous} or {'in ' * bool(previous)}{history.found.saved.folder}"


def _previous_matches_nothing(history: History, counts: DatingCounts) -> bool:
    previous = history.found.at_previous
    if previous and previous is (history.sitemap or history.foreign):
        return not counts.found_in[0]
    for number, other in enumerate(history.others, 1):
        if other is previous:
            return not (counts.found_in[number] or set(other.parts.values()) & set(history.parts.values()))
    return False
