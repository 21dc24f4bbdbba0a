"""What to tell the owner about the site as a whole. A warning is for a certain fault, and a hint for a likely one."""

import os
from collections import Counter
from collections.abc import Iterator

from fsmap.announce.files import robots_hint
from fsmap.dates.spread import DateSpread
from fsmap.dates.w3c import DAY_LENGTH
from fsmap.errors import FsmapError
from fsmap.rules.ignore import exclude_patterns
from fsmap.sitemap.folder import OutFolder
from fsmap.sitemap.format import dates_in, marker_in
from fsmap.sitemap.source import read
from fsmap.survey.site import Site
from fsmap.tally import CANONICAL, EXCLUDED, HINTED, WARNED, some
from fsmap.textfile import name_bytes

_SAMPLED_BATCHES = 100
_SAMPLED_PAGES = 50  # of each batch


def warnings_about(site: Site) -> Iterator[str]:
    settings = site.settings
    yield from site.tally.messages(WARNED)
    if complaint := other_origin_warning(site):
        yield complaint
    patterns = [pattern.text for pattern in exclude_patterns(settings)]
    if idle := [pattern for pattern in patterns if (EXCLUDED, pattern) not in site.tally.counts]:
        yield f"An --exclude matches nothing (patterns start from the root, as in .gitignore): {some(idle)}"
    for flag, folders in (("--section", settings.section), ("--locales", [home for _, home in settings.locales])):
        if missing := [folder for folder in folders if not any(site.store.batches_of(name_bytes(folder)))]:
            yield f"{flag} names a folder that is missing or ignored (give its path from the root): {some(missing)}"


def hints_about(site: Site, out: OutFolder) -> Iterator[str]:
    settings = site.settings
    yield from site.tally.messages(HINTED)
    if settings.lastmod is None and not site.has_fingerprints and _dates_are_alike(site):
        yield (
            "Nearly all pages have the same mtime, as after a checkout or a rebuild. For true dates use "
            "--lastmod content, or --lastmod git where the pages are committed."
        )
    if other_sitemaps := [*_other_sitemaps(site, out)]:
        yield f"Other sitemaps stay published. Delete them, or name them with --extra-sitemap: {some(other_sitemaps)}"
    if hint := robots_hint(settings, site.tree.root.folder):
        yield hint


def other_origin_warning(site: Site) -> str | None:
    origins = Counter(site.tally.of(CANONICAL))
    origin, count = origins.most_common(1)[0] if origins else ("", 0)
    is_typical = count * 2 > origins.total() and (count > 1 or count >= site.urls)
    if not is_typical or origin == site.addresses.origin:
        return None
    return (
        f"Most canonical links name {origin}, so their pages are left out. If the site is served there, use it in "
        "--base-url. If not, rebuild the site with its real address, or use --no-obey-canonical"
    )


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
    for name in (*out.other_sitemaps, *nested):
        if name != settings.entry_name and settings.base_url + name not in settings.extra_sitemap:
            try:
                if not marker_in(read(out.path / name)):
                    yield name
            except FsmapError:
                yield name
