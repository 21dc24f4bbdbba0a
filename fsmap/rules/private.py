"""Leaves out the files that the owner does not mean to publish. A `!pattern` in an ignore file lists them anyway."""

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
_REASONS = {PRIVATE: "Is private because of its permissions, an .htpasswd or .gitignore; a folder counts once"}
_UNREADABLE = Skip(PRIVATE, "its permissions do not let the web server read it", warning=messages.PRIVATE_MODE.name)


@dataclass(frozen=True)
class FileModes(Rule):
    """The rule that leaves out the files and folders whose permissions do not let the web server read them.

    The server is assumed to run as another user, who may be in the group that owns the home page.
    """

    reasons: ClassVar = _REASONS

    @property
    def is_in_force(self) -> bool:
        return self._traits.server_group is not None

    def check_names(self, listing: Listing) -> None:
        if not (listing.path and listing.real):
            return
        with suppress(OSError):  # the folder has been deleted since it was listed
            # To serve a file, the server needs execute permission on its folder. It does not need read permission.
            if self._is_private(listing.path, os.stat(listing.real), stat.S_IXOTH, stat.S_IXGRP):
                listing.leave_out_whole_by_default(_UNREADABLE)

    def prefilter(self, pages: Candidates) -> Iterable[bytes]:
        not_world_readable = [name for name, status in pages.statuses.items() if not status.st_mode & stat.S_IROTH]
        return [name for name in not_world_readable if name in pages.urls]

    def check(self, page: Candidate, tally: Tally) -> Skip | None:
        if not (page.path and page.status):
            return None
        is_private = self._is_private(page.path, page.status, stat.S_IROTH, stat.S_IRGRP)
        if is_private and not page.is_reincluded(page.path):
            return _UNREADABLE
        return None

    def _is_private(self, path: bytes, status: os.stat_result, others_bit: int, group_bit: int) -> bool:
        """Return whether the file's mode denies the web server a permission. A file that git tracks is never private.

        `others_bit` and `group_bit` are that permission's mode bits, such as `S_IROTH` and `S_IRGRP`.
        """
        if status.st_mode & others_bit:
            return False
        server_group = self._traits.server_group
        if server_group is None:
            return False
        if status.st_mode & group_bit and status.st_gid == server_group:
            return False
        # Git does not record these permissions, so on a tracked file they say nothing about the deployed copy.
        checkout = self._traits.checkout
        return checkout is None or checkout.is_untracked(path)

    @cached_property
    def _traits(self) -> SiteTraits:
        return self.settings.traits


class PasswordFiles(Rule):
    """The rule that leaves out a folder that contains an .htpasswd file.

    It does not apply if the folder also has an .htaccess, because that file says which pages need the password.
    """

    reasons: ClassVar = _REASONS

    def check_names(self, listing: Listing) -> None:
        if not listing.path or b".htpasswd" not in listing.files:
            return
        own_rule_files = [file.input.name for file in listing.rule_files if file.folder == listing.path]
        if ".htaccess" not in own_rule_files:
            skip = Skip(PRIVATE, "it has an .htpasswd, so it needs a login", warning=messages.PRIVATE_FILES.name)
            listing.leave_out_whole_by_default(skip)


@dataclass(frozen=True)
class NeverCommitted(Rule):
    """The rule that leaves out the untracked files that a committed .gitignore matches.

    It applies only to a site that is deployed straight from its repository, where such files are never published.
    """

    reasons: ClassVar = _REASONS

    @property
    def is_in_force(self) -> bool:
        return bool(self._patterns_by_folder)

    def check_names(self, listing: Listing) -> None:
        checkout = self.settings.traits.checkout
        if not (checkout and self._patterns_by_folder):
            return
        for folder in folders_down_to(listing.path)[1:]:
            if listing.is_reincluded(folder) and self._pattern_ignoring(checkout.prefix + folder):
                return  # a `!pattern` overrides git for the whole of that folder
        skips = {}
        for name, path in listing.paths().items():
            if not checkout.is_untracked(path):
                continue
            pattern = self._pattern_ignoring(checkout.prefix + path)
            if pattern:
                why = f"git ignores it by `{pattern.text}`, so it is never deployed"
                skips[name] = Skip(PRIVATE, why, pattern.place, warning=messages.PRIVATE_FILES.name, path=path)
        listing.leave_out_by_default(skips)

    def _pattern_ignoring(self, path: bytes) -> Pattern | None:
        """Return the .gitignore pattern that ignores a path, if any. The path is from the top of the repository."""
        folders_above = (folder for folder in self._patterns_by_folder if path.startswith(folder))
        nearest = max(folders_above, key=len, default=None)
        if nearest is None:
            return None
        return self._patterns_by_folder[nearest].ignoring(path)

    @cached_property
    def _patterns_by_folder(self) -> dict[bytes, PatternList]:
        """Return a dict that maps each folder with a .gitignore to the patterns of that file and of those above it."""
        checkout = self.settings.traits.checkout
        if not checkout:
            return {}
        own_patterns = {file.folder: _patterns_in(file) for file in checkout.gitignores}
        patterns_by_folder = {}
        for folder in own_patterns:
            applicable = []
            for other_folder, patterns in own_patterns.items():
                if folder.startswith(other_folder):
                    applicable += patterns
            patterns_by_folder[folder] = PatternList(applicable)
        return patterns_by_folder


def _patterns_in(file: GitignoreFile) -> list[Pattern]:
    patterns = []
    for number, line in enumerate(file.text.splitlines(), 1):
        with suppress(UsageError):  # git also skips a malformed pattern
            patterns.append(parse_pattern(line, f"{os.fsdecode(file.folder)}.gitignore:{number}", file.folder))
    return [pattern for pattern in patterns if pattern]
