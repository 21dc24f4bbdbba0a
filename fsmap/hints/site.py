"""Looks at the surveyed site as a whole, for faults that no single page shows."""

import gzip
import os
import re
import stat
import zlib
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path

from fsmap import messages
from fsmap.errors import FsmapError
from fsmap.hosts.responses import UNKNOWN
from fsmap.messages import Notice
from fsmap.pages.facts import Fingerprint
from fsmap.rules.ignore import exclude_patterns
from fsmap.rules.versions import VERSION
from fsmap.scan.probe import Probe
from fsmap.scan.tally import EXCLUDED, LINKED, RESPELT
from fsmap.settings import Settings
from fsmap.settings.worked_out import THEMES_SITEMAP
from fsmap.site.canonicals import pages_naming_others, shared_target, usual_other_origin
from fsmap.site.site import Site
from fsmap.sitemap.folder import OutFolder
from fsmap.sitemap.format import marker_in
from fsmap.sitemap.partition import news_name
from fsmap.sitemap.source import read
from fsmap.standards.gitignore import exact_pattern
from fsmap.standards.robots_txt import ROBOTS_FILE, RobotsTxt
from fsmap.standards.urls import origin_of
from fsmap.system.textfile import name_bytes

_FEWEST_LINKED, _LINKED_SHARE = 10, 0.1
_COMPARED_PAGES = 1000

_OPENING_BYTES = 4096
_INDEX_TAG = re.compile(
    rb"\A(?:<\?.*?\?>|<!--.*?-->|<![^-][^>]*>|[^<])*+<(?:[\w.-]+:)?sitemapindex[\s>]", re.DOTALL
)  # as the root


def warnings_about(site: Site) -> Iterator[Notice]:
    settings = site.settings
    yield from site.tally.warnings
    if (complaint := canonical_complaint(site)) and complaint.message.is_warning:
        yield complaint
    yield from warnings_on_serving(site)
    if unused := _unused_excludes(site, in_file=False):
        yield messages.UNUSED_EXCLUDE_FLAG(unused)
    for flag, folders in (("--section", settings.section), ("--locales", [home for _, home in settings.locales])):
        if missing := [folder for folder in folders if not site.has_folder(name_bytes(folder))]:
            yield messages.MISSING_FOLDER(missing, flag=flag)


def hints_about_pages(site: Site) -> Iterator[Notice]:
    """Those that the scan has counted, and that so cost nothing."""
    yield from site.tally.hints
    yield from (messages.GUESS_CONFLICT(conflict=guess.conflict) for guess in site.settings.guesses if guess.conflict)
    if unknown := [name for name in site.settings.mute if name not in messages.BY_NAME]:
        yield messages.UNKNOWN_MUTE([_with_nearest_name(name) for name in unknown])
    if unused := _unused_excludes(site, in_file=True):
        yield (messages.UNUSED_EXCLUDE(unused))
    linked = site.tally.counts.get((LINKED, ""), 0)
    is_manual = bool(site.tally.of(VERSION))  # whose aliases are links, and are meant to be listed
    if not is_manual and linked >= _FEWEST_LINKED and linked >= _LINKED_SHARE * site.urls:
        yield (messages.LINKED_PAGES(*site.tally.mentions(LINKED)))


def _with_nearest_name(name: str) -> str:
    from difflib import get_close_matches

    nearest = get_close_matches(name, messages.BY_NAME, n=1, cutoff=0.8)
    return f"{name} (did you mean {nearest[0]}?)" if nearest else name


def hints_about_site(site: Site, out: OutFolder) -> Iterator[Notice]:
    """Those that take a look at the disk or at every page."""
    settings = site.settings
    yield from canonical_hints(site)
    if copies := _copies(site):
        yield messages.SAME_CONTENT(copies)
    others = list(_other_sitemaps(site, out))
    if others:
        yield messages.OTHER_SITEMAPS(others)
    if hint := robots_line_hint(settings, site.tree.root.folder):
        yield hint


def with_every_place(notices: list[Notice], site: Site) -> list[Notice]:
    """Return the notices with all their places, and not only the first few."""
    places = site.places_of([notice for notice in notices if notice.total > len(notice.places)])
    return [
        Notice(each.message, each.topic, list(dict.fromkeys([*each.places, *places[each.topic]])), each.total)
        if each.topic in places
        else each
        for each in notices
    ]


def robots_line_hint(settings: Settings, root: Path) -> Notice | None:
    line = f"Sitemap: {settings.sitemap_url}"
    if settings.robots_line:
        if settings.is_at_top_of_host:
            return None
        robots_url = f"{origin_of(settings.base_url)}/robots.txt"
        problem = f"--robots-line cannot edit {robots_url}, which is above the base URL. Open that file, and"
        return messages.ROBOTS_LINE(problem=problem, line=line)
    try:
        robots = RobotsTxt.read(root / ROBOTS_FILE)
    except FsmapError:
        return None  # a hint is no reason to fail
    if robots.data and settings.is_at_top_of_host and settings.sitemap_url not in robots.sitemaps:
        return messages.ROBOTS_LINE(problem="robots.txt does not name the sitemap. Use --robots-line, or", line=line)
    return None


def _unused_excludes(site: Site, in_file: bool) -> list[str]:
    """Those that match nothing. One in the settings file may well outlive its page, so it is no certain fault."""
    patterns = (each for each in exclude_patterns(site.settings) if (":" in each.place) == in_file)  # as in FILE:LINE
    return [each.text for each in patterns if (EXCLUDED, each.text) not in site.tally.counts]


def _copies(site: Site) -> list[str]:
    """Among the first listed pages, those with the content of another. The shortest URL counts as the original."""
    if not site.has_fingerprints or (site.tally.of(VERSION) and site.settings.versions != "current"):
        return []
    pages = [page for page in islice(site.pages(), _COMPARED_PAGES) if page.path and page.fingerprint]
    by_content = defaultdict(list)
    for page in sorted(pages, key=lambda page: (len(page.url), page.path)):
        by_content[Fingerprint.parse(page.fingerprint).content].append(os.fsdecode(page.path or b""))
    return [f"{copy} (as {original})" for original, *copies in by_content.values() for copy in copies]


def _other_sitemaps(site: Site, out: OutFolder) -> Iterator[str]:
    settings = site.settings
    # Hugo writes one for each language.
    languages = [name for name in os.listdir(out.path) if len(name) == 2 or (len(name) < 8 and "-" in name[2:3])]
    nested = [f"{name}/sitemap.xml" for name in sorted(languages) if os.path.isfile(out.path / name / "sitemap.xml")]
    replaced = (settings.entry_name, f"{settings.entry_name}.gz", settings.news and news_name(settings.name))
    for name in (*out.other_sitemaps, *nested):
        if settings.traits.theme_reads_sitemap and name.removesuffix(".gz").endswith(THEMES_SITEMAP):
            continue
        if name not in replaced and settings.base_url + name not in settings.extra_sitemap:
            try:
                if not marker_in(read(out.path / name)):
                    yield name
            except FsmapError:
                yield name


def canonical_complaint(site: Site) -> Notice | None:
    if origin := usual_other_origin(site):
        return messages.CANONICAL_OTHER_SITE(origin=origin)
    if not (shared := shared_target(site)):
        return None
    if shared.is_named_by_all:
        return messages.CANONICAL_ONE_PAGE(target=shared.url)
    return messages.CANONICAL_SHARED(list(map(os.fsdecode, shared.paths)), target=shared.url)


def canonical_hints(site: Site) -> Iterator[Notice]:
    if (complaint := canonical_complaint(site)) and not complaint.message.is_warning:
        yield complaint
    targets = dict.fromkeys(skip.target for skip in pages_naming_others(site))
    if missing := [target for target in targets if _has_no_file(site, target)]:
        yield messages.CANONICAL_NO_FILE(missing)
    places, total = site.tally.mentions(RESPELT)
    if places and site.settings.is_given("file_urls"):
        conflict = "the canonical links of some pages, so the sitemap follows those links"
        yield messages.URL_STYLE(places, total, setting="file-urls", given=site.settings.file_urls, conflict=conflict)


def _has_no_file(site: Site, url: str) -> bool:
    return site.addresses.address_in(url) is not None and not site.file_at(url)


def warnings_on_serving(site: Site) -> Iterator[Notice]:
    settings = site.settings
    if folder := _served_out_folder(site):
        yield messages.OUT_INSIDE_ROOT(folder=folder, sitemap_url=settings.sitemap_url, pattern=exact_pattern(folder))
    if nested := [url for url in settings.extra_sitemap if url == settings.sitemap_url or _is_local_index(site, url)]:
        yield messages.NESTED_INDEX(nested)


def hints_on_robots(site: Site, files: list[str]) -> Iterator[Notice]:
    """`files` are the names of all the sitemap's files."""
    with suppress(FsmapError):  # a hint is no reason to fail
        robots = RobotsTxt.read(site.tree.root.folder / ROBOTS_FILE)
        lines = ((name, robots.line_against(site.settings.base_url + name)) for name in files)
        if site.settings.is_at_top_of_host and (forbidden := next((pair for pair in lines if pair[1]), None)):
            name, line = forbidden
            allow = f"add: Allow: /{site.settings.name}*.xml*"
            place = f"robots.txt:{line}"
            yield messages.SITEMAP_NOT_SERVED(name=name, place=place, action="disallows it", alternative=allow)


def hints_on_serving(site: Site, files: list[str]) -> Iterator[Notice]:
    """About the first of the sitemap's files that a host's rule keeps from crawlers. `files` are their names."""
    if site.settings.traits.theme_reads_sitemap and files[0] == THEMES_SITEMAP and len(files) > 1:
        yield messages.THEME_NEEDS_LIST()
    if not site.host_rule.is_in_force:
        return
    from fsmap.hosts.server import WithFile

    for name in files:
        response = site.host_rule.respond(site.settings.base_url + name, WithFile(site.probe, name.encode()))
        if response.place and response.status != UNKNOWN and response.file != name.encode():
            if response.is_redirect:
                action = f"redirects it to {response.target}"
            elif response.status == 200:
                action = "serves something else in its place"
            else:
                action = f"answers it with {response.status}"
            alternative = "make an exception for the sitemap"
            yield messages.SITEMAP_NOT_SERVED(name=name, place=response.place, action=action, alternative=alternative)
            return


def mode_hint(site: Site, entry_point: Path) -> Notice | None:
    """Return the hint for a sitemap that is older than this run, and that others cannot read although the pages are."""
    with suppress(OSError):
        if not _is_public(entry_point) and (page := site.home_page) and _is_public(page):
            return messages.SITEMAP_MODE(name=entry_point.name, start=entry_point.parent / site.settings.name)
    return None


def is_index(file: Path) -> bool:
    with suppress(OSError, EOFError, zlib.error):
        if file.is_file():
            with gzip.open(file) if file.suffix == ".gz" else file.open("rb") as opened:
                return bool(_INDEX_TAG.search(opened.read(_OPENING_BYTES)))
    return False


def _is_public(file: Path | bytes) -> bool:
    return bool(os.stat(file).st_mode & stat.S_IROTH)


def _served_out_folder(site: Site) -> str | None:
    """The output folder's path in the site, if it lies below the root and is not ignored."""
    root, out = (Path(os.path.realpath(each)) for each in (site.settings.root, site.settings.out_folder))
    if root not in out.parents:
        return None
    folder = out.relative_to(root).as_posix()
    return None if Probe(site.tree, site.judge).skip_by_name(os.fsencode(f"{folder}/")) else folder


def _is_local_index(site: Site, url: str) -> bool:
    if not (address := site.addresses.address_in(url)):
        return False
    files = (site.settings.out_folder / os.fsdecode(address), Path(os.fsdecode(site.tree.real(address))))
    return any(map(is_index, files))
