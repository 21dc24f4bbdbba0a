"""What to tell the owner about the site as a whole. A warning is for a certain fault, and a hint for a likely one."""

import os
from collections.abc import Iterable, Iterator

from fsmap.announce.files import robots_hint
from fsmap.dates.spread import DateSpread
from fsmap.dates.w3c import DAY_LENGTH
from fsmap.engine.canonical_advice import canonical_hints, canonical_warning
from fsmap.engine.serving_advice import is_index, warnings_on_serving
from fsmap.errors import FsmapError
from fsmap.rules.ignore import exclude_patterns
from fsmap.scan.store import Slot, Store
from fsmap.sitemap.folder import OutFolder
from fsmap.sitemap.format import dates_in, marker_in
from fsmap.sitemap.partition import news_name
from fsmap.sitemap.source import read
from fsmap.survey.site import Site
from fsmap.tally import EXCLUDED, HINTED, LINKED, WARNED, GroupedMessage, some
from fsmap.textfile import name_bytes

_HINTS_GIVEN = Slot[list[str]]("hints given")
_MOST_HINTS_REMEMBERED = 100
_FEWEST_LINKED, _LINKED_SHARE = 10, 0.1
_SAMPLED_BATCHES = 100
_SAMPLED_PAGES = 50  # of each batch


def warnings_about(site: Site) -> Iterator[str]:
    return map(str, grouped_warnings_about(site))


def grouped_warnings_about(site: Site) -> Iterator[GroupedMessage]:
    settings = site.settings
    yield from site.tally.grouped(WARNED)
    if complaint := canonical_warning(site):
        yield GroupedMessage(complaint)
    yield from warnings_on_serving(site)
    if idle := _idle_excludes(site, in_file=False):
        yield GroupedMessage("An --exclude matches nothing (patterns start from the root, as in .gitignore)", idle)
    for flag, folders in (("--section", settings.section), ("--locales", [home for _, home in settings.locales])):
        if missing := [folder for folder in folders if not any(site.store.batches_of(name_bytes(folder)))]:
            topic = f"{flag} names a folder that is missing or ignored (give its path from the root)"
            yield GroupedMessage(topic, missing)


def hints_about_pages(site: Site) -> Iterator[str]:
    """Those that the scan has counted, and that so cost nothing."""
    yield from site.tally.messages(HINTED)
    if idle := _idle_excludes(site, in_file=True):
        yield (
            "An exclude in the settings file matches nothing. If its page is gone, remove it; otherwise mend it "
            f"(patterns start from the root, as in .gitignore): {some(idle)}"
        )
    linked = site.tally.counts.get((LINKED, ""), 0)
    if linked >= _FEWEST_LINKED and linked >= _LINKED_SHARE * site.urls:
        yield (
            "Many pages are links to other files of the site, so the same content is listed at several URLs. "
            f"To list only the originals, use --symlinks none: {site.tally.mentions(LINKED)}"
        )


def hints_about_site(site: Site, out: OutFolder) -> Iterator[str]:
    """Those that take a look at the disk or the store."""
    settings = site.settings
    yield from canonical_hints(site)
    if settings.lastmod is None and not site.has_fingerprints and _dates_are_alike(site):
        yield (
            "Nearly all pages have the same mtime, as after a checkout or a rebuild. For true dates use "
            "--lastmod content, or --lastmod git where the pages are committed."
        )
    others = [*_other_sitemaps(site, out)]
    if indexes := [name for name in others if is_index(out.path / name)]:
        yield (
            "Another index stays published, and indexes cannot nest. Delete it, or give it a Sitemap: line of its own "
            f"in robots.txt: {some(indexes)}"
        )
    if lists := [name for name in others if name not in indexes]:
        yield f"Other sitemaps stay published. Delete them, or name them with --extra-sitemap: {some(lists)}"
    if hint := robots_hint(settings, site.tree.root.folder):
        yield hint


def not_given_before(hints: Iterable[str], store: Store) -> list[str]:
    """The hints that the store has no record of. It keeps one from now on."""
    given = store.kept(_HINTS_GIVEN) or []
    new = [hint for hint in hints if hint not in given]
    store.keep(_HINTS_GIVEN, [*given, *new][-_MOST_HINTS_REMEMBERED:])
    return new


def _idle_excludes(site: Site, in_file: bool) -> list[str]:
    """Those that match nothing. One in the settings file may well outlive its page, so it is no certain fault."""
    patterns = (each for each in exclude_patterns(site.settings) if (":" in each.place) == in_file)  # as in FILE:LINE
    return [each.text for each in patterns if (EXCLUDED, each.text) not in site.tally.counts]


def _dates_are_alike(site: Site) -> bool:
    spread = DateSpread()
    for batch in site.store.sample(_SAMPLED_BATCHES):
        entries = batch.entries
        for date in (dates_in(entries) if isinstance(entries, bytes) else entries.dates)[:_SAMPLED_PAGES]:
            if len(date) > DAY_LENGTH:  # pages that were written by hand may well share a day
                spread.add(date)
    return spread.are_alike()


def _other_sitemaps(site: Site, out: OutFolder) -> Iterator[str]:
    settings = site.settings
    # Hugo writes one for each language.
    languages = [name for name in os.listdir(out.path) if len(name) == 2 or (len(name) < 8 and "-" in name[2:3])]
    nested = [f"{name}/sitemap.xml" for name in sorted(languages) if os.path.isfile(out.path / name / "sitemap.xml")]
    replaced = (settings.entry_name, settings.news and news_name(settings.name))
    for name in (*out.other_sitemaps, *nested):
        if name not in replaced and settings.base_url + name not in settings.extra_sitemap:
            try:
                if not marker_in(read(out.path / name)):
                    yield name
            except FsmapError:
                yield name
