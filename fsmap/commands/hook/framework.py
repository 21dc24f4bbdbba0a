"""Detects the pre-commit framework, and the unstaged edits that it stashes while the hooks run."""

import os
import re
from contextlib import suppress
from pathlib import Path

from fsmap.commands.hook.repository import committing_git
from fsmap.settings import Settings
from fsmap.sitemap.partition import part_name_pattern

# The longest that the framework is taken to need, from writing its patch to restoring the staged files.
_CHECKOUT_SECONDS = 10
_SHORT_ID_LENGTH = 7
_STAGED_BLOB_IN_PATCH = re.compile(rb"^index ([0-9a-f]{7})[0-9a-f]*\.\.", re.MULTILINE)


def is_under_framework() -> bool:
    """Return whether the pre-commit framework is running this hook."""
    return bool(os.environ.get("PRE_COMMIT"))


def stashed_sitemap_files(settings: Settings) -> list[Path]:
    """Return the sitemap files whose unstaged changes the framework has stashed in a patch.

    If the hook staged a new version of one, the patch would no longer apply, and none of the user's unstaged edits
    would be restored.
    """
    out = settings.out_folder
    if not (is_under_framework() and out.is_dir()):
        return []
    part_name = part_name_pattern(settings.name)
    git = committing_git(Path(os.path.realpath(out)))
    files = []
    for line in git.fields("ls-files", "-z", "--stage"):
        entry, _, name = os.fsdecode(line).partition("\t")
        if name != settings.entry_name and not part_name.fullmatch(name):
            continue
        _mode, blob, _stage = entry.split()
        with suppress(OSError):
            restored_at = (out / name).stat().st_mtime
            if blob[:_SHORT_ID_LENGTH].encode() in _blobs_stashed_just_before(restored_at):
                files.append(out / name)
    return files


def _blobs_stashed_just_before(timestamp: float) -> set[bytes]:
    """Return the short ids of the staged blobs whose unstaged edits were stashed just before `timestamp`.

    The ids are read from the patch files in which the pre-commit framework stashes those edits.
    """
    cache_folder = Path(os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache"))
    framework_folder = Path(os.environ.get("PRE_COMMIT_HOME") or cache_folder / "pre-commit")
    blobs: set[bytes] = set()
    for patch in framework_folder.glob("patch*"):
        if 0 <= timestamp - patch.stat().st_mtime < _CHECKOUT_SECONDS:
            blobs.update(_STAGED_BLOB_IN_PATCH.findall(patch.read_bytes()))
    return blobs
