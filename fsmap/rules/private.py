"""The rules that leave out what the owner does not mean to publish. A `!pattern` brings any of it back."""

import os
import stat
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from typing import ClassVar

from fsmap import messages
from fsmap.errors import UsageError
from fsmap.rules.rule import Candidate, Candidates, Rule
from fsmap.scan.folders import Listing
from fsmap.scan.skips import Skip
from fsmap.scan.tally import Tally
from fsmap.scan.tree import folders_down_to
from fsmap.settings.worked_out import GitignoreFile, SiteTraits
from fsmap.standards.gitignore import Pattern, PatternList, parse_pattern

PRIVATE = "private"
_MEANING = {PRIVATE: "Kept from visitors by its mode, a password file or .gitignore; a folder counts once"}
_UNREADABLE = Skip(PRIVATE, "its mode keeps the web server from reading it", warning=messages.PRIVATE_MODE.name)


@dataclass(frozen=True)
class FileModes(Rule):
    """Leaves out what the web server cannot read. It runs as another user, who may be in the home page's group."""

    reasons: ClassVar = _MEANING

    @property
    def is_in_force(self) -> bool:
        return self._traits.server_group is not None

    def check_names(self, listing: Listing) -> None:
        if not (listing.path and listing.real):
            return
        with suppress(OSError):  # it has just gone
            # To serve a file, the server must pass through its folder. It need not be able to list the folder.
            if self._is_private(listing.path, os.stat(listing.real), stat.S_IXOTH, stat.S_IXGRP):
                listing.leave_out_whole_by_default(_UNREADABLE)

    def prefilter(self, pages: Candidates) -> Iterable[bytes]:
        closed = [name for name, status in pages.statuses.items() if not status.st_mode & stat.S_IROTH]
        return [name for name in closed if name in pages.urls]

    def check(self, page: Candidate, tally: Tally) -> Skip | None:
        if not (page.path and page.status and self._is_private(page.path, page.status, stat.S_IROTH, stat.S_IRGRP)):
            return None
        return None if page.is_brought_back(page.path) else _UNREADABLE

    def _is_private(self, path: bytes, status: os.stat_result, for_others: int, for_group: int) -> bool:
        if status.st_mode & for_others:
            return False
        server_group, checkout = self._traits.server_group, self._traits.checkout
        if server_group is None or (status.st_mode & for_group and status.st_gid == server_group):
            return False
        return checkout is None or checkout.is_untracked(path)  # git keeps no such mode

    @cached_property
    def _traits(self) -> SiteTraits:
        return self.settings.traits


class PasswordFiles(Rule):
    """Leaves out a folder with an .htpasswd. Where it has an .htaccess too, that says what needs the password."""

    reasons: ClassVar = _MEANING

    def check_names(self, listing: Listing) -> None:
        if not listing.path or b".htpasswd" not in listing.files:
            return
        if not any(file.folder == listing.path and file.input.name == ".htaccess" for file in listing.rule_files):
            skip = Skip(PRIVATE, "it has an .htpasswd, so it needs a login", warning=messages.PRIVATE_FILES.name)
            listing.leave_out_whole_by_default(skip)


@dataclass(frozen=True)
class NeverCommitted(Rule):
    """Where the repository itself is deployed, leaves out the untracked files that a committed .gitignore names."""

    reasons: ClassVar = _MEANING

    @property
    def is_in_force(self) -> bool:
        return bool(self._lists)

    def check_names(self, listing: Listing) -> None:
        checkout = self.settings.traits.checkout
        if not (checkout and self._lists):
            return
        above = folders_down_to(listing.path)[1:]
        if any(listing.is_brought_back(folder) and self._ignoring(checkout.prefix + folder) for folder in above):
            return
        skips = {}
        for name, path in listing.paths().items():
            if checkout.is_untracked(path) and (pattern := self._ignoring(checkout.prefix + path)):
                why = f"git ignores it by `{pattern.text}`, so it is never deployed"
                skips[name] = Skip(PRIVATE, why, pattern.place, warning=messages.PRIVATE_FILES.name, path=path)
        listing.leave_out_by_default(skips)

    def _ignoring(self, path: bytes) -> Pattern | None:
        """`path` is from the top of the repository. The files above it apply in their order, as one list."""
        folder = max((folder for folder in self._lists if path.startswith(folder)), key=len, default=None)
        return None if folder is None else self._lists[folder].ignoring(path)

    @cached_property
    def _lists(self) -> dict[bytes, PatternList]:
        """The patterns that apply below each folder that has a .gitignore."""
        checkout = self.settings.traits.checkout
        patterns = {file.folder: _patterns_in(file) for file in checkout.gitignores} if checkout else {}
        return {
            folder: PatternList(each for above in patterns if folder.startswith(above) for each in patterns[above])
            for folder in patterns
        }


def _patterns_in(file: GitignoreFile) -> list[Pattern]:
    patterns = []
    for number, line in enumerate(file.text.splitlines(), 1):
        with suppress(UsageError):  # git, too, passes over a pattern that it cannot read
            patterns.append(parse_pattern(line, f"{os.fsdecode(file.folder)}.gitignore:{number}", file.folder))
    return [pattern for pattern in patterns if pattern]
