"""A file or folder that is left out, and why."""

import errno
import os
from typing import NamedTuple

from fsmap import messages
from fsmap.errors import FsmapError, cause

# What the reasons mean that need no rule. Each rule brings its own.
REASONS = {
    "generator": "Left out of the generator's own sitemap",
    "refused": "The host answers 401, 403, 404 or 410",
    "symlink": "A link that is not followed",
    "too-long": "Its URL or path is too long",
    "unreadable": "Cannot be opened",
}


class Skip(NamedTuple):
    """The verdict that something is left out. A rule gives the first five fields, and the last two are filled in."""

    reason: str  # one word, for counts and JSON
    cause: str  # a clause for people, like "it says noindex"
    place: str = ""  # the file and line that decide
    target: str = ""  # the URL that stands in its place, by a redirect or a canonical link
    warning: str = ""  # the name of the message that it draws
    path: bytes = b""  # of the file or folder; for an extra URL, the URL
    url: str = ""  # that it would have had, where that is known

    @property
    def why(self) -> str:
        return f"{self.cause} ({self.place})" if self.place else self.cause


def skip_for(path: bytes, error: OSError) -> Skip | None:
    """The skip for a file that cannot be reached, or None if it has vanished. An I/O error ends the run instead."""
    if isinstance(error, FileNotFoundError | NotADirectoryError | IsADirectoryError):
        return None
    if isinstance(error, PermissionError) or error.errno == errno.ELOOP:
        return Skip("unreadable", cause(error).lower(), path=path, warning=messages.UNREADABLE_FILE.name)
    if error.errno == errno.ENAMETOOLONG:
        return Skip(
            "too-long", "its path is longer than the system allows", path=path, warning=messages.URL_TOO_LONG.name
        )
    raise FsmapError(
        f"Cannot read {os.fsdecode(path) or 'the root'}: {cause(error)}. "
        "The old sitemap is kept. Check the disk or mount, and run again."
    ) from error
