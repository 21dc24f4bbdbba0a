"""Lists only the current version of documentation that is published in several versions."""

import os
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import ClassVar, Self

from fsmap.rules.find_versions import MIKE_FILE, VERSION_LIKE_NAME, Versions, versions_in
from fsmap.rules.rule import Candidate, Candidates, Rule
from fsmap.scan.folders import Listing
from fsmap.scan.rulefiles import Input, RuleFile, Where
from fsmap.scan.skips import Skip
from fsmap.scan.tally import Tally
from fsmap.scan.tree import Tree

VERSION = "version"  # the reason for a skip. The tally also counts the path of each version's folder under this word
MAY_HOLD_VERSIONS = "may hold versions"  # the tally counts under this each folder with a subfolder named like a version


def _versions_as_bytes(tree: Tree, folder: bytes) -> bytes:
    """Find the versions of a manual in a folder, and return them as JSON for `OtherVersions.with_file` to read.

    Return empty bytes if no subfolder is even named like a version.
    """
    versions = versions_in(tree, folder)
    return versions.as_bytes() if versions else b""


@dataclass(frozen=True)
class OtherVersions(Rule):
    """The rule that leaves out every version of a manual but the current one, and lists each of its pages only once.

    It counts the versions even when the settings say to list them all, so that a build can report what it found.
    """

    reasons: ClassVar = {VERSION: "Belongs to another version of the manual; a folder counts once"}
    manuals: tuple[tuple[bytes, Versions], ...] = ()  # each folder that holds versions, with those versions

    @property
    def inputs(self) -> list[Input]:
        return [Input(MIKE_FILE, Where.ANY_FOLDER, subfolder_pattern=VERSION_LIKE_NAME, compute=_versions_as_bytes)]

    def with_file(self, file: RuleFile, tally: Tally) -> Self:
        versions = Versions.from_bytes(file.data)
        tally.count(MAY_HOLD_VERSIONS, os.fsdecode(file.folder))
        if not versions.names:
            return self
        for name in versions.names:
            tally.count(VERSION, f"{os.fsdecode(file.folder)}{name}/")
        return replace(self, manuals=(*self.manuals, (file.folder, versions)))

    @property
    def is_in_force(self) -> bool:
        return bool(self.manuals)

    def check_names(self, listing: Listing) -> None:
        for folder, versions in self._manuals_to_trim:
            if folder != listing.path:
                continue
            kept = {*versions.current, versions.canonical}
            others = {os.fsencode(name) for name in versions.names if name not in kept}
            why = f"the current version is {versions.current[-1]}"
            skips = {}
            for name in sorted(others.intersection(listing.folders)):
                skips[name] = Skip(VERSION, why, path=folder + name + b"/")
            listing.leave_out(skips)

    def prefilter(self, pages: Candidates) -> Iterable[bytes]:
        return pages.urls if self._manuals_to_trim else ()

    def check(self, page: Candidate, tally: Tally) -> Skip | None:
        """Leave out a page if it is not in the current version, or if its copy under a preferred alias is listed.

        For example, `2.1/a.html` is left out if `stable` is an alias of `2.1`, and `stable/a.html` is listed.
        """
        if not page.path:
            return None
        # An absolute canonical link has already chosen one of the copies, since the `Canonical` rule runs first. A
        # relative one chooses nothing, because each copy then names itself.
        canonical = page.facts.canonical if self.settings.obey_canonical else ""
        is_chosen_by_canonical = canonical.startswith("/") or "://" in canonical
        for folder, versions in self._manuals_to_trim:
            version, _, path_in_version = os.fsdecode(page.path.removeprefix(folder)).partition("/")
            if not path_in_version:
                continue
            current_copies = [folder + os.fsencode(f"{name}/{path_in_version}") for name in versions.current]
            if version == versions.canonical:
                stands_for_current_page = is_chosen_by_canonical and any(map(page.files.is_file, current_copies))
                if not stands_for_current_page:
                    return Skip(VERSION, f"the current version is {versions.current[-1]}")
            if version in versions.current and not is_chosen_by_canonical:
                preferred_copies = current_copies[: versions.current.index(version)]
                for copy in preferred_copies:
                    if page.would_list(copy):
                        return Skip(VERSION, f"it is listed as {os.fsdecode(copy)}")
        return None

    @property
    def _manuals_to_trim(self) -> tuple[tuple[bytes, Versions], ...]:
        """Return the manuals whose other versions are left out. There are none if the settings say to list all."""
        return self.manuals if self.settings.versions == "current" else ()
