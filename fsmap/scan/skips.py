"""A file or folder that is left out, and why."""

import errno
import os
from typing import NamedTuple

from fsmap.errors import FsmapError, cause

TOO_LONG = "Left out for a URL of 2,048 characters or more (shorten the path)"
UNREADABLE = "Left out as unreadable (mend the permissions, or exclude it)"

# What the reasons mean that need no rule. Each rule brings its own.
REASONS = {
    "refused": "The host answers 401, 403, 404 or 410",
    "symlink": "A link that is not followed",
    "too-long": "Its URL or path is too long",
    "unreadable": "Cannot be opened",
}


class Skip(NamedTuple):
    path: bytes
    reason: str  # one word, for counts and JSON
    why: str  # a clause, for people
    url: str = ""  # the URL that it would have had, where that is known
    warning: str = ""
    target: str = ""  # the URL that its canonical link names


def skip_for(path: bytes, error: OSError) -> Skip | None:
    """The skip for a file that cannot be reached, or None if it has vanished. An I/O error ends the run instead."""
    if isinstance(error, FileNotFoundError | NotADirectoryError | IsADirectoryError):
        return None
    if isinstance(error, PermissionError) or error.errno == errno.ELOOP:
        return Skip(path, "unreadable", cause(error).lower(), warning=UNREADABLE)
    if error.errno == errno.ENAMETOOLONG:
        return Skip(path, "too-long", "its path is longer than the system allows", warning=TOO_LONG)
    raise FsmapError(
        f"Cannot read {os.fsdecode(path) or 'the root'}: {cause(error)}. "
        "The old sitemap is kept. Check the disk or mount, and run again."
    ) from error
