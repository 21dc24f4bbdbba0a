"""What the hook must know of the pre-commit framework."""

import os
import re
from contextlib import suppress
from pathlib import Path

from fsmap.hook.repository import committing_git
from fsmap.settings import Settings
from fsmap.sitemap.partition import part_name_pattern

_CHECKOUT_SECONDS = 10  # at most, from writing the patch to restoring the staged files
_FIRST_BLOB = re.compile(rb"^index ([0-9a-f]{7})[0-9a-f]*\.\.", re.MULTILINE)


def is_under_framework() -> bool:
    return bool(os.environ.get("PRE_COMMIT"))


def files_put_aside(settings: Settings) -> list[Path]:
    """The sitemap's files whose unstaged changes the framework holds in a patch while the hooks run.

    If one were staged anew, the patch would no longer apply, and every unstaged edit in it would be left there.
    """
    out = settings.out_folder
    if not (is_under_framework() and out.is_dir()):
        return []
    is_part, files = part_name_pattern(settings.name).fullmatch, []
    for line in committing_git(Path(os.path.realpath(out))).fields("ls-files", "-z", "--stage"):
        about, _, name = os.fsdecode(line).partition("\t")
        if name == settings.entry_name or is_part(name):
            with suppress(OSError):
                if about.split()[1][:7].encode() in _blobs_patched_before((out / name).stat().st_mtime):
                    files.append(out / name)
    return files


def _blobs_patched_before(mtime: float) -> set[bytes]:
    """The start of the id of each staged file that has changes in a patch made just before this time."""
    caches = Path(os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache"))
    patches = Path(os.environ.get("PRE_COMMIT_HOME") or caches / "pre-commit").glob("patch*")
    recent = (patch for patch in patches if 0 <= mtime - patch.stat().st_mtime < _CHECKOUT_SECONDS)
    return {blob for patch in recent for blob in _FIRST_BLOB.findall(patch.read_bytes())}
