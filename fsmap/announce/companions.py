"""The files that a build keeps beside the sitemap: robots.txt, and the IndexNow key file. Nothing here writes."""

import re
from pathlib import Path

from fsmap.announce.key import key_file_name, without_key
from fsmap.announce.robots_line import sitemaps_in, with_sitemap
from fsmap.errors import FsmapError, UsageError, cause
from fsmap.pages.robots import ROBOTS_FILE
from fsmap.settings import Settings
from fsmap.textfile import MEGABYTE
from fsmap.urls import origin_of

_FIRST_ORIGIN = re.compile(rb"<loc>\s*(https?://[\w.:\[\]-]+)/")
_SITEMAP_OPENING_BYTES = 4096


def stale_companions(settings: Settings, root: Path, out: Path) -> dict[Path, bytes]:
    """The files that need writing, with their whole new bytes. Ask before the sitemap in `out` is replaced."""
    stale = {}
    if settings.robots_line and _is_at_top_of_host(settings):
        path = root / ROBOTS_FILE
        robots = _read(settings, path)
        if len(robots) > MEGABYTE:
            raise UsageError(f"{path} is over the limit of 1 MB, so crawlers would not reach a new line. Shorten it.")
        if b"\0" in robots:
            raise UsageError(f"{path} is not UTF-8 text, so crawlers cannot read it. Save it as UTF-8.")
        if (wanted := with_sitemap(robots, settings.sitemap_url, _former_url(settings, out))) != robots:
            stale[path] = wanted
    if key := settings.indexnow_key:
        path = out / key_file_name(key)
        if _read(settings, path).strip() != key.encode():
            stale[path] = key.encode()
    return stale


def robots_hint(settings: Settings, root: Path) -> str | None:
    line = f"Sitemap: {settings.sitemap_url}"
    if settings.robots_line:
        if _is_at_top_of_host(settings):
            return None
        return (
            f"--robots-line writes nothing, since crawlers read only {origin_of(settings.base_url)}/{ROBOTS_FILE}, "
            f"which is above the base URL. Add this line there: {line}"
        )
    try:
        robots = _read(settings, root / ROBOTS_FILE)
    except FsmapError:
        return None  # a hint is no reason to fail
    if robots and _is_at_top_of_host(settings) and settings.sitemap_url not in sitemaps_in(robots):
        return f"{ROBOTS_FILE} does not name the sitemap. Use --robots-line, or add this line: {line}"
    return None


def shown_name(settings: Settings, path: Path) -> str:
    """The file's name for summaries and JSON."""
    return without_key(settings, path.name)


def _is_at_top_of_host(settings: Settings) -> bool:
    return settings.base_url == f"{origin_of(settings.base_url)}/"


def _former_url(settings: Settings, out: Path) -> str | None:
    """Where the sitemap that is about to be replaced was served.

    Only that tells our own outdated line from one for a sister site's sitemap, which must stay.
    """
    found = _FIRST_ORIGIN.search(_read(settings, out / settings.entry_name, _SITEMAP_OPENING_BYTES))
    return f"{found[1].decode()}/{settings.entry_name}" if found else None


def _read(settings: Settings, path: Path, max_bytes: int = MEGABYTE + 1) -> bytes:
    """A missing file counts as empty."""
    shown = without_key(settings, str(path))
    try:
        if not path.exists():
            return b""
        if not path.is_file():
            raise FsmapError(f"{shown} is not an ordinary file. Move it away, so that fsmap can write one.")
        with path.open("rb") as file:
            return file.read(max_bytes)
    except OSError as error:
        raise FsmapError(f"Cannot read {shown}: {cause(error)}. Check its permissions.") from None
