"""Finds the settings file: in the working folder, or in a folder above it."""

import os
import re
from contextlib import suppress
from pathlib import Path

from fsmap.errors import UsageError
from fsmap.textfile import read_text

SETTINGS_FILE, PYPROJECT = "fsmap.toml", "pyproject.toml"
_OUR_TABLE = re.compile(r"^[ \t]*\[+[ \t]*tool\.fsmap\b", re.MULTILINE)


def file_here() -> Path | None:
    return next((path for path in map(Path, (SETTINGS_FILE, PYPROJECT)) if path.exists()), None)


def file_above() -> Path | None:
    """The nearest with settings for fsmap, up to the top of the repository, or else of the file system."""
    folder = Path()
    for _ in Path.cwd().parents:
        if os.path.lexists(folder / ".git"):
            break
        folder /= os.pardir
        if os.path.exists(folder / SETTINGS_FILE):
            return folder / SETTINGS_FILE
        with suppress(UsageError):
            if _OUR_TABLE.search(read_text(folder / PYPROJECT, "settings file")):
                return folder / PYPROJECT
    return None


def is_users_own(file: Path) -> bool:
    """Anyone can leave a file, or a link to one, in a shared folder such as /tmp. Windows has no owners to compare."""
    return not hasattr(os, "geteuid") or file.stat().st_uid == file.lstat().st_uid == os.geteuid()
