"""Works out the two files that a build maintains besides the sitemap: robots.txt and the IndexNow key file.

Anyone who knows the key can submit URLs for the site, so it appears in no message.
"""

import re
from pathlib import Path

from fsmap.errors import FsmapError, UsageError, cause
from fsmap.settings import Settings
from fsmap.standards.robots_txt import ROBOTS_FILE, RobotsTxt
from fsmap.system.textfile import SpecialFileError, read_start

_FIRST_ORIGIN = re.compile(rb"<loc>\s*(https?://[\w.:\[\]-]+)/")
_START_BYTES = 256 * 1024  # enough to reach a sitemap's first URL, which may follow a long memo


def announcement_files(settings: Settings, root: Path, out: Path) -> dict[Path, bytes]:
    """Map the paths of robots.txt and the IndexNow key file to their new contents, omitting any that needs no change.

    Call this before the sitemap in `out` is replaced.
    """
    files = {}
    if settings.robots_line and settings.is_at_top_of_host:
        robots_file = root / ROBOTS_FILE
        robots = _editable_robots(settings, robots_file)
        new_data = robots.with_sitemap(settings.sitemap_url, _old_sitemap_url(settings, out))
        if new_data != robots.data:
            files[robots_file] = new_data
    key = settings.indexnow_key
    if key:
        key_file = out / key_file_name(key)
        if _start_of(settings, key_file).strip() != key.encode():
            files[key_file] = key.encode()
    return files


def _editable_robots(settings: Settings, path: Path) -> RobotsTxt:
    """Read robots.txt, and raise if a line cannot usefully be added to it."""
    _start_of(settings, path)  # This raises for a file that could not be replaced.
    robots = RobotsTxt.read(path)
    if robots.is_too_long:
        raise UsageError(f"{path} is over the limit of 1 MB, so crawlers would not reach a new line. Shorten it.")
    if b"\0" in robots.data:
        raise UsageError(f"{path} is not UTF-8 text, so crawlers cannot read it. Save it as UTF-8.")
    return robots


def shown_name(settings: Settings, path: Path) -> str:
    """Return the file's name for summaries and JSON, with the key hidden."""
    return without_key(settings, path.name)


def _old_sitemap_url(settings: Settings, out: Path) -> str | None:
    """Return the URL of the sitemap that is about to be replaced, using the origin of its first URL, or else None.

    This identifies fsmap's own outdated `Sitemap:` line in robots.txt. A line for another site's sitemap must stay.
    """
    match = _FIRST_ORIGIN.search(_start_of(settings, out / settings.entry_name))
    return f"{match[1].decode()}/{settings.entry_name}" if match else None


def _start_of(settings: Settings, path: Path) -> bytes:
    """Return the start of a file that fsmap may have to replace. A missing file counts as empty."""
    shown = without_key(settings, str(path))
    try:
        return read_start(path, _START_BYTES)
    except (FileNotFoundError, NotADirectoryError):
        return b""
    except SpecialFileError:
        raise FsmapError(f"{shown} is not an ordinary file. Move it away, so that fsmap can write one.") from None
    except OSError as error:
        raise FsmapError(f"Cannot read {shown}: {cause(error)}. Check its permissions.") from None


def key_file_name(key: str) -> str:
    return f"{key}.txt"


def without_key(settings: Settings, text: str) -> str:
    """Return the text with `<key>` in place of the IndexNow key."""
    key = settings.indexnow_key
    return re.sub(re.escape(key), "<key>", text, flags=re.IGNORECASE) if key else text
