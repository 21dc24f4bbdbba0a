"""Finds the warnings and hints about whether crawlers will find the sitemap and be able to fetch it."""

import gzip
import os
import re
import stat
import zlib
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from fsmap import messages
from fsmap.errors import FsmapError
from fsmap.hosts.responses import UNKNOWN
from fsmap.messages import Notice
from fsmap.scan.probe import Probe
from fsmap.settings import Settings
from fsmap.settings.worked_out import SITEMAP_READ_BY_THEME
from fsmap.site.site import Site
from fsmap.sitemap.folder import OutFolder
from fsmap.sitemap.format import marker_in
from fsmap.sitemap.partition import news_name
from fsmap.sitemap.source import read
from fsmap.standards.gitignore import exact_pattern
from fsmap.standards.robots_txt import ROBOTS_FILE, RobotsTxt
from fsmap.standards.urls import origin_of

_START_BYTES = 4096  # how much of a file is searched for its root element
_INDEX_AS_ROOT = re.compile(
    rb"\A(?:<\?.*?\?>|<!--.*?-->|<![^-][^>]*>|[^<])*+"  # This passes over declarations, comments and white space.
    rb"<(?:[\w.-]+:)?sitemapindex[\s>]",
    re.DOTALL,
)


def warnings_on_serving(site: Site) -> Iterator[Notice]:
    """Yield a warning if the sitemap would be served at the wrong URL, or would name another sitemap index."""
    settings = site.settings
    folder = _served_out_folder(site)
    if folder:
        yield messages.OUT_INSIDE_ROOT(folder=folder, sitemap_url=settings.sitemap_url, pattern=exact_pattern(folder))
    indexes = [url for url in settings.extra_sitemap if url == settings.sitemap_url or _is_local_index(site, url)]
    if indexes:
        yield messages.NESTED_INDEX(indexes)


def robots_line_hint(settings: Settings, root: Path) -> Notice | None:
    """Return a hint if robots.txt does not name the sitemap, or if `--robots-line` cannot make it do so."""
    line = f"Sitemap: {settings.sitemap_url}"
    if settings.robots_line:
        if settings.is_at_top_of_host:
            return None
        robots_url = f"{origin_of(settings.base_url)}/robots.txt"
        problem = f"--robots-line cannot edit {robots_url}, which is above the base URL. Open that file, and"
        return messages.ROBOTS_LINE(problem=problem, line=line)
    robots = _robots_if_readable(root)
    if robots and robots.data and settings.is_at_top_of_host and settings.sitemap_url not in robots.sitemaps:
        return messages.ROBOTS_LINE(problem="robots.txt does not name the sitemap. Use --robots-line, or", line=line)
    return None


def hints_on_robots(site: Site, file_names: list[str]) -> Iterator[Notice]:
    """Yield a hint about the first of the sitemap's files that robots.txt disallows."""
    settings = site.settings
    robots = _robots_if_readable(site.tree.root.folder)
    if robots is None or not settings.is_at_top_of_host:
        return
    for name in file_names:
        line_number = robots.blocking_line(settings.base_url + name)
        if line_number:
            yield messages.SITEMAP_NOT_SERVED(
                name=name,
                place=f"robots.txt:{line_number}",
                action="disallows it",
                alternative=f"add: Allow: /{settings.name}*.xml*",
            )
            return


def _robots_if_readable(root: Path) -> RobotsTxt | None:
    try:
        return RobotsTxt.read(root / ROBOTS_FILE)
    except FsmapError:  # A search for hints must not make the build fail.
        return None


def hints_on_serving(site: Site, file_names: list[str]) -> Iterator[Notice]:
    """Yield up to two hints about sitemap files that cannot be used as they are served.

    One is given if the site's theme reads the sitemap, and cannot read an index. The other names the first file that
    the host's configuration redirects, replaces or refuses. `file_names` are the names of all the sitemap's files, with
    the entry point first.
    """
    is_index = len(file_names) > 1
    if site.settings.traits.theme_reads_sitemap and file_names[0] == SITEMAP_READ_BY_THEME and is_index:
        yield messages.THEME_NEEDS_LIST()
    if not site.host_rule.is_in_force:
        return
    from fsmap.hosts.server import WithFile

    for name in file_names:
        response = site.host_rule.respond(site.settings.base_url + name, WithFile(site.probe, name.encode()))
        is_decided_by_rule = response.place and response.status != UNKNOWN
        if not is_decided_by_rule or response.file == name.encode():
            continue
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
    """Return a hint if the home page is world-readable and the sitemap is not, and otherwise None.

    That happens when the sitemap inherits the permissions of an older file that it replaced.
    """
    with suppress(OSError):
        if not _is_world_readable(entry_point) and site.home_page and _is_world_readable(site.home_page):
            return messages.SITEMAP_MODE(name=entry_point.name, start=entry_point.parent / site.settings.name)
    return None


def other_sitemaps(site: Site, out: OutFolder) -> Iterator[str]:
    """Yield the names of other tools' sitemaps in the output folder that stay published and are not in the index."""
    settings = site.settings
    replaced_names = {settings.entry_name, f"{settings.entry_name}.gz"}
    if settings.news:
        replaced_names.add(news_name(settings.name))
    for name in (*out.other_sitemaps, *_sitemaps_of_languages(out.path)):
        if settings.traits.theme_reads_sitemap and name.removesuffix(".gz").endswith(SITEMAP_READ_BY_THEME):
            continue
        if name in replaced_names or settings.base_url + name in settings.extra_sitemap:
            continue
        if not _is_written_by_fsmap(out.path / name):
            yield name


def _sitemaps_of_languages(folder: Path) -> list[str]:
    """Return the sitemaps in subfolders that are named like `de` or `pt-br`. Hugo writes one for each language."""
    languages = sorted(filter(_looks_like_language_code, os.listdir(folder)))
    return [f"{name}/sitemap.xml" for name in languages if os.path.isfile(folder / name / "sitemap.xml")]


def _looks_like_language_code(name: str) -> bool:
    return len(name) == 2 or (len(name) < 8 and name[2:3] == "-")


def _is_written_by_fsmap(file: Path) -> bool:
    try:
        return bool(marker_in(read(file)))
    except FsmapError:
        return False


def _is_world_readable(file: Path | bytes) -> bool:
    return bool(os.stat(file).st_mode & stat.S_IROTH)


def _served_out_folder(site: Site) -> str | None:
    """Return the output folder's path in the site, if it is below the root and is not ignored."""
    root = Path(os.path.realpath(site.settings.root))
    out = Path(os.path.realpath(site.settings.out_folder))
    if root not in out.parents:
        return None
    folder = out.relative_to(root).as_posix()
    is_ignored = Probe(site.tree, site.judge).skip_by_name(os.fsencode(f"{folder}/"))
    return None if is_ignored else folder


def _is_local_index(site: Site, url: str) -> bool:
    """Return whether the URL is that of a sitemap index in the output folder or in the site."""
    address = site.addresses.address_in(url)
    if not address:
        return False
    in_out_folder = site.settings.out_folder / os.fsdecode(address)
    in_site = Path(os.fsdecode(site.tree.real(address)))
    return _is_sitemap_index(in_out_folder) or _is_sitemap_index(in_site)


def _is_sitemap_index(file: Path) -> bool:
    with suppress(OSError, EOFError, zlib.error):
        if file.is_file():
            with gzip.open(file) if file.suffix == ".gz" else file.open("rb") as opened:
                return bool(_INDEX_AS_ROOT.search(opened.read(_START_BYTES)))
    return False
