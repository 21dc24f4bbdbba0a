"""What to tell the owner about the site as a whole: the deploy guard, warnings and hints."""

import os
from collections import Counter
from collections.abc import Iterator

from fsmap.announce.companions import robots_hint
from fsmap.engine.survey import Site
from fsmap.errors import FsmapError
from fsmap.scan.ignore import EXCLUDE_FLAG, parse_rule
from fsmap.sitemap.folder import OutFolder
from fsmap.sitemap.history import History
from fsmap.sitemap.record import read
from fsmap.sitemap.text import dates_in, marker_in
from fsmap.tally import CANONICAL, EXCLUDED, SKIPPED, counted, some
from fsmap.textfile import name_bytes

GUARDED_FROM = 100  # a smaller site may well halve on purpose

_SAMPLED_RUNS = 100
_SAMPLED_PAGES = 50  # of each run
_MINUTE_LENGTH = len("2024-01-08T09:30")


class EmptySiteError(FsmapError):
    pass


class ShrunkSiteError(FsmapError):
    def __init__(self, message: str, urls: int = 0) -> None:
        super().__init__(message)
        self.urls = urls


def guard(site: Site, history: History, guarded_from: int | None) -> None:
    """Refuse what looks like a half-finished deploy."""
    if not site.urls:
        kept = " The old sitemap is kept." if history.entry_on_disk else ""
        raise EmptySiteError(f"Found no page to list in {site.settings.root}. {_where_pages_went(site)}{kept}")
    if guarded_from and history.urls >= guarded_from and site.urls * 2 < history.urls:
        raise ShrunkSiteError(
            f"Found {counted(site.urls, 'URL')} where the last sitemap had {history.urls:,}, which looks like a "
            f"half-finished deploy. {_where_pages_went(site, history.urls)} The old sitemap is kept. "
            "If the loss is meant, use --allow-shrink.",
            site.urls,
        )


def warnings_about(site: Site) -> Iterator[str]:
    settings = site.settings
    yield from site.tally.warnings()
    if complaint := _other_origin(site):
        yield complaint
    patterns = [rule.text for pattern in settings.exclude if (rule := parse_rule(pattern, EXCLUDE_FLAG))]
    if idle := [pattern for pattern in patterns if (EXCLUDED, pattern) not in site.tally.counts]:
        yield f"An --exclude matches nothing (patterns start from the root, as in .gitignore): {some(idle)}"
    for flag, folders in (("--section", settings.section), ("--locales", [home for _, home in settings.locales])):
        if missing := [folder for folder in folders if not any(site.store.runs_of(name_bytes(folder)))]:
            yield f"{flag} names a folder that is missing or ignored (give its path from the root): {some(missing)}"


def hints_about(site: Site, history: History, out: OutFolder) -> Iterator[str]:
    settings = site.settings
    if settings.lastmod is None and not site.has_fingerprints and _dates_are_alike(site):
        yield (
            "Nearly all pages have the same mtime, as after a checkout or a rebuild. For true dates use "
            "--lastmod content, or --lastmod git where the pages are committed."
        )
    if history.entry_on_disk is not None and not marker_in(history.entry_on_disk):
        yield f"Replaced a {settings.entry_name} that another tool wrote. Turn that off, or keep both with --name."
    if rivals := [*_rivals(site, out)]:
        yield f"Other sitemaps stay published. Delete them, or name them with --extra-sitemap: {some(rivals)}"
    if hint := robots_hint(settings, site.tree.root):
        yield hint


def _where_pages_went(site: Site, expected: int = 0) -> str:
    skipped = site.tally.of(SKIPPED)
    reasons = ", ".join(f"{count:,} {reason}" for reason, count in skipped.items())
    sentences = [f"Left out: {reasons}; `fsmap list --skipped` names them."] if skipped else []
    if (missing := expected - site.urls - sum(skipped.values())) > 0:
        sentences.append(f"{missing:,} are {'in ignored folders or ' * ('ignored' in skipped)}not on disk.")
    if complaint := _other_origin(site):
        sentences.append(f"{complaint}.")
    kinds = ", ".join(f".{extension}" for extension in site.settings.ext)
    return " ".join(sentences) or f"No file there ends in {kinds}. Build the site first, or check the root and --ext."


def _other_origin(site: Site) -> str | None:
    origins = Counter(site.tally.of(CANONICAL))
    origin, count = origins.most_common(1)[0] if origins else ("", 0)
    is_typical = count * 2 > origins.total() and (count > 1 or count >= site.urls)
    if not is_typical or origin == site.drafter.judge.addresses.origin:
        return None
    return (
        f"Most canonical links name {origin}, so their pages are left out. If the site is served there, use it in "
        "--base-url. If not, rebuild the site with its real address, or use --no-obey-canonical"
    )


def _dates_are_alike(site: Site) -> bool:
    samples = (dates_in(run.lines)[:_SAMPLED_PAGES] for run in site.store.sample(_SAMPLED_RUNS))
    dates = [date for sample in samples for date in sample if len(date) > _MINUTE_LENGTH]
    minutes = Counter(date[:_MINUTE_LENGTH] for date in dates)
    return len(dates) >= 10 and minutes.most_common(1)[0][1] >= 0.9 * len(dates)


def _rivals(site: Site, out: OutFolder) -> Iterator[str]:
    settings = site.settings
    # Hugo writes one for each language.
    languages = [name for name in os.listdir(out.path) if len(name) == 2 or (len(name) < 8 and "-" in name[2:3])]
    nested = [f"{name}/sitemap.xml" for name in sorted(languages) if os.path.isfile(out.path / name / "sitemap.xml")]
    for name in (*out.neighbours, *nested):
        if name != settings.entry_name and settings.base_url + name not in settings.extra_sitemap:
            try:
                if not marker_in(read(out.path / name)):
                    yield name
            except FsmapError:
                yield name
