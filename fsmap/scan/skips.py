"""Records why a file or folder is left out of the sitemap."""

import errno
import os
from typing import NamedTuple

from fsmap import messages
from fsmap.errors import FsmapError, cause

# These describe the reasons that belong to no rule. Each rule describes its own.
REASONS = {
    "generator": "Left out of the generator's own sitemap",
    "refused": "The host answers 401, 403, 404 or 410",
    "symlink": "A link that is not followed",
    "too-long": "Its URL or path is too long",
    "unreadable": "Cannot be opened",
}


class Skip(NamedTuple):
    """A record of why a file, folder or URL is left out.

    A rule gives the first five fields, and its caller fills in the last two.
    """

    reason: str  # one word, for counts and JSON
    cause: str  # a clause for people, like "it says noindex"
    place: str = ""  # the file and line that are responsible
    target: str = ""  # the URL that its redirect or canonical link points to
    warning: str = ""  # the name of the warning to report, if any
    path: bytes = b""  # the path of the file or folder; for an extra URL, the URL
    url: str = ""  # the URL that it would have had, if that is known

    @property
    def why(self) -> str:
        return f"{self.cause} ({self.place})" if self.place else self.cause


def skip_for(path: bytes, error: OSError) -> Skip | None:
    """Return the `Skip` for a file or folder that could not be read, or None if it no longer exists.

    Only a permission error, a symlink loop or an overlong path gives a `Skip`. Any other error raises `FsmapError`,
    because a fault such as a failing disk must not remove pages from the sitemap.
    """
    if isinstance(error, FileNotFoundError | NotADirectoryError | IsADirectoryError):
        return None
    if isinstance(error, PermissionError) or error.errno == errno.ELOOP:
        return Skip("unreadable", cause(error).lower(), path=path, warning=messages.UNREADABLE_FILE.name)
    if error.errno == errno.ENAMETOOLONG:
        why = "its path is longer than the system allows"
        return Skip("too-long", why, path=path, warning=messages.URL_TOO_LONG.name)
    raise FsmapError(
        f"Cannot read {os.fsdecode(path) or 'the root'}: {cause(error)}. "
        "The old sitemap is kept. Check the disk or mount, and run again."
    ) from error
