"""What to tell the owner where crawlers will not get at the sitemap's own files."""

import gzip
import os
import stat
import zlib
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from fsmap.errors import FsmapError
from fsmap.rules.patterns import exact_pattern
from fsmap.rules.robotstxt import ROBOTS_FILE, RobotsTxt
from fsmap.scan.probe import Probe
from fsmap.survey.site import Site
from fsmap.tally import GroupedMessage

_OPENING_BYTES = 4096


def warnings_on_serving(site: Site) -> Iterator[GroupedMessage]:
    settings = site.settings
    if folder := _served_out_folder(site):
        yield GroupedMessage(
            f"--out is inside the root, so the sitemap is served under /{folder}/, and {settings.sitemap_url} and its "
            "parts answer 404. Leave --out away, since a sitemap can list only what lies under its own folder. If the "
            f"files are copied to the top later, exclude {exact_pattern(folder)}/"
        )
    if nested := [url for url in settings.extra_sitemap if url == settings.sitemap_url or _is_local_index(site, url)]:
        yield GroupedMessage("--extra-sitemap names an index, and indexes cannot nest (name its parts instead)", nested)


def hints_on_robots(site: Site, files: list[str]) -> Iterator[str]:
    """`files` are the names of all the sitemap's files."""
    with suppress(FsmapError):  # a hint is no reason to fail
        robots = RobotsTxt.read(site.tree.root.folder / ROBOTS_FILE)
        lines = ((name, robots.line_against(site.settings.base_url + name)) for name in files)
        if site.settings.is_at_top_of_host and (forbidden := next((pair for pair in lines if pair[1]), None)):
            yield (
                f"{ROBOTS_FILE}:{forbidden[1]} forbids {forbidden[0]} itself, so crawlers may not read it. "
                f"Remove that line, or add: Allow: /{site.settings.name}*.xml*"
            )


def unreadable_to_others(site: Site, entry_point: Path) -> str | None:
    """What to say if the pages are readable by everyone and the sitemap is not, as under `umask 027`."""
    pages = (batch.folder + name for batch in site.store.batches() for name in batch.names)
    with suppress(OSError):
        if not _is_public(entry_point) and (page := next(pages, None)) and _is_public(site.tree.real(page)):
            return (
                f"Other users can read the pages but not {entry_point.name}, so the server may answer 403. "
                f"Run chmod o+r on {entry_point.parent / site.settings.name}*.xml*, and fsmap will keep that mode"
            )
    return None


def is_index(file: Path) -> bool:
    with suppress(OSError, EOFError, zlib.error):
        if file.is_file():
            with gzip.open(file) if file.suffix == ".gz" else file.open("rb") as opened:
                return b"sitemapindex" in opened.read(_OPENING_BYTES)
    return False


def _is_public(file: Path | bytes) -> bool:
    return bool(os.stat(file).st_mode & stat.S_IROTH)


def _served_out_folder(site: Site) -> str | None:
    """The output folder's path in the site, if it lies below the root and is not ignored."""
    root, out = (Path(os.path.realpath(each)) for each in (site.settings.root, site.settings.out_folder))
    if root not in out.parents:
        return None
    folder = out.relative_to(root).as_posix()
    return None if Probe(site.tree, site.maker.verdicts.judge).skip_by_name(os.fsencode(f"{folder}/")) else folder


def _is_local_index(site: Site, url: str) -> bool:
    if not (address := site.addresses.address_in(url)):
        return False
    files = (site.settings.out_folder / os.fsdecode(address), Path(os.fsdecode(site.tree.real(address))))
    return any(map(is_index, files))
