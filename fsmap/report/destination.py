"""Where the report is written."""

import os
from pathlib import Path

from fsmap.atomic import replace_file
from fsmap.errors import FsmapError, UsageError, cause
from fsmap.locks import locked
from fsmap.report.page import MARKER
from fsmap.settings import Settings

_HEAD_BYTES = 1024


def check_destination(path: Path) -> None:
    """A slip in `--to` must not cost the owner a page."""
    if not path.exists():
        return
    if not path.is_file():
        raise UsageError(f"{path} is not an ordinary file. Give --to a file's name, like fsmap-report.html.")
    with path.open("rb") as file:
        head = file.read(_HEAD_BYTES)
    if head and MARKER.encode() not in head:
        raise UsageError(f"{path} exists and is not a report, so it is kept. Delete it, or choose another --to.")


def exposure_warnings(path: Path, settings: Settings) -> list[str]:
    for folder in (settings.root, settings.out_folder):
        if _real(path).is_relative_to(_real(folder)):
            return [
                f"{path} is inside {folder}, so it may be published, and it names the pages that are left out. "
                "Delete it before you deploy, or write it elsewhere with --to."
            ]
    return []


def write(path: Path, page: bytes) -> None:
    real = _real(path)
    try:
        real.parent.mkdir(parents=True, exist_ok=True)
        with locked(real.parent):
            replace_file(real, [page])
    except OSError as error:
        raise FsmapError(
            f"Cannot write {path}: {cause(error)}. Check the permissions and free space, or choose another --to."
        ) from error


def _real(path: Path) -> Path:
    return Path(os.path.realpath(path))
