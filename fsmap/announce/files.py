"""The files that a build keeps beside the sitemap: robots.txt, and the IndexNow key file.

Whoever knows the key can speak for the site, so it appears in no message.
"""

import re
from pathlib import Path

from fsmap.errors import FsmapError, UsageError, cause
from fsmap.settings import Settings
from fsmap.standards.robots_txt import ROBOTS_FILE, RobotsTxt
from fsmap.system.textfile import SpecialFileError, read_start

_FIRST_ORIGIN = re.compile(rb"<loc>\s*(https?://[\w.:\[\]-]+)/")
_OPENING_BYTES = 256 * 1024  # the memo of a sitemap may be long


def announcement_files(settings: Settings, root: Path, out: Path) -> dict[Path, bytes]:
    """The new bytes of robots.txt and the key file, where they need writing.

    Ask before the sitemap in `out` is replaced.
    """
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


def key_file_name(key: str) -> str:
    return f"{key}.txt"


def without_key(settings: Settings, text: str) -> str:
    key = settings.indexnow_key
    return re.sub(re.escape(key), "<key>", text, flags=re.IGNORECASE) if key else text
