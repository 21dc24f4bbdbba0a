"""Chooses where the report goes and writes it, so that it neither replaces a page nor is published by accident."""

import os
import tempfile
from pathlib import Path

from fsmap import messages
from fsmap.errors import FsmapError, UsageError, cause
from fsmap.guess.static_folder import may_be_published
from fsmap.messages import Notice
from fsmap.settings import Settings
from fsmap.system.atomic import replace_file
from fsmap.system.locks import locked

MARKER = '<meta name="generator" content="fsmap report">'  # It tells a later run that the file may be replaced.
_MARKER_WITHIN_BYTES = 1024


def default_destination(settings: Settings) -> Path:
    """Return a file in the working folder, or in a new private folder if the working folder may be published."""
    path = Path("fsmap-report.html")
    if _published_folder_with(path, settings) or may_be_published(path, settings):
        return Path(tempfile.mkdtemp(prefix="fsmap-")) / path
    return path


def check_destination(path: Path) -> None:
    """Refuse to replace anything but an earlier report or an empty file, so that a mistyped `--to` destroys no page."""
    if not path.exists():
        return
    if not path.is_file():
        raise UsageError(f"{path} is not an ordinary file. Give --to a file's name, like fsmap-report.html.")
    with path.open("rb") as file:
        start = file.read(_MARKER_WITHIN_BYTES)
    if start and MARKER.encode() not in start:
        raise UsageError(f"{path} exists and is not a report, so it is kept. Delete it, or choose another --to.")


def exposure_warnings(path: Path, settings: Settings) -> list[Notice]:
    """Return a warning if a report at this path may be published with the site."""
    folder = _published_folder_with(path, settings)
    if folder is None:
        return []
    return [messages.REPORT_EXPOSED(path=path, folder=folder)]


def write_report(path: Path, page: bytes) -> None:
    real = _real_path(path)
    try:
        real.parent.mkdir(parents=True, exist_ok=True)
        with locked(real.parent):
            replace_file(real, [page])
    except OSError as error:
        raise FsmapError(
            f"Cannot write {path}: {cause(error)}. Check the permissions and free space, or choose another --to."
        ) from error


def _published_folder_with(path: Path, settings: Settings) -> Path | None:
    """Return the root, output folder or mounted folder that contains this path, if any does."""
    mounted_folders = [folder for _, folder in settings.mount]
    for folder in (settings.root, settings.out_folder, *mounted_folders):
        if _real_path(path).is_relative_to(_real_path(folder)):
            return folder
    return None


def _real_path(path: Path) -> Path:
    return Path(os.path.realpath(path))
