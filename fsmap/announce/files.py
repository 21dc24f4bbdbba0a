"""The announcement files, which a build keeps beside the sitemap: robots.txt and IndexNow's key."""

import re
from pathlib import Path

from fsmap.announce.key import key_file_name, without_key
from fsmap.errors import FsmapError, UsageError, cause
from fsmap.rules.robotstxt import ROBOTS_FILE, RobotsTxt
from fsmap.settings import Settings
from fsmap.textfile import SpecialFileError, read_start
from fsmap.urls import origin_of

_FIRST_ORIGIN = re.compile(rb"<loc>\s*(https?://[\w.:\[\]-]+)/")
_OPENING_BYTES = 4096


def announcement_files(settings: Settings, root: Path, out: Path) -> dict[Path, bytes]:
    """Those that need writing, with their whole new bytes. Ask before the sitemap in `out` is replaced."""
    files = {}
    if settings.robots_line and settings.is_at_top_of_host:
        path = root / ROBOTS_FILE
        _opening(settings, path)  # which refuses what could not be replaced
        robots = RobotsTxt.read(path)
        if robots.is_too_long:
            raise UsageError(f"{path} is over the limit of 1 MB, so crawlers would not reach a new line. Shorten it.")
        if b"\0" in robots.data:
            raise UsageError(f"{path} is not UTF-8 text, so crawlers cannot read it. Save it as UTF-8.")
        if (wanted := robots.with_sitemap(settings.sitemap_url, _former_url(settings, out))) != robots.data:
            files[path] = wanted
    if key := settings.indexnow_key:
        path = out / key_file_name(key)
        if _opening(settings, path).strip() != key.encode():
            files[path] = key.encode()
    return files


def robots_hint(settings: Settings, root: Path) -> str | None:
    line = f"Sitemap: {settings.sitemap_url}"
    if settings.robots_line:
        if settings.is_at_top_of_host:
            return None
        return (
            f"--robots-line writes nothing, since crawlers read only {origin_of(settings.base_url)}/{ROBOTS_FILE}, "
            f"which is above the base URL. Add this line there: {line}"
        )
    try:
        robots = RobotsTxt.read(root / ROBOTS_FILE)
    except FsmapError:
        return None  # a hint is no reason to fail
    if robots.data and settings.is_at_top_of_host and settings.sitemap_url not in robots.sitemaps:
        return f"{ROBOTS_FILE} does not name the sitemap. Use --robots-line, or add this line: {line}"
    return None


def shown_name(settings: Settings, path: Path) -> str:
    """The file's name for summaries and JSON."""
    return without_key(settings, path.name)


def _former_url(settings: Settings, out: Path) -> str | None:
    """Where the sitemap that is about to be replaced was served.

    Only that tells our own outdated line from one for a sister site's sitemap, which must stay.
    """
    found = _FIRST_ORIGIN.search(_opening(settings, out / settings.entry_name))
    return f"{found[1].decode()}/{settings.entry_name}" if found else None


def _opening(settings: Settings, path: Path) -> bytes:
    """The start of a file that fsmap may have to replace. A missing file counts as empty."""
    shown = without_key(settings, str(path))
    try:
        return read_start(path, _OPENING_BYTES)
    except (FileNotFoundError, NotADirectoryError):
        return b""
    except SpecialFileError:
        raise FsmapError(f"{shown} is not an ordinary file. Move it away, so that fsmap can write one.") from None
    except OSError as error:
        raise FsmapError(f"Cannot read {shown}: {cause(error)}. Check its permissions.") from None
