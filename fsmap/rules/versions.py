"""The rule that lists, of a manual in several versions, each page of the current one once."""

import os
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import ClassVar, Self

from fsmap.rules.find_versions import MIKE_FILE, SIGN, Versions, versions_in
from fsmap.rules.rule import Candidate, Candidates, Rule
from fsmap.scan.folders import Listing
from fsmap.scan.rulefiles import Input, RuleFile, Where
from fsmap.scan.skips import Skip
from fsmap.scan.tally import Tally
from fsmap.scan.tree import Tree

VERSION = "version"  # the reason; and in the tally, the path of each version's folder
MAY_HOLD_VERSIONS = "may hold versions"  # in the tally: each folder with a subfolder that is named like one


def _found_in(tree: Tree, folder: bytes) -> bytes:
    return versions.as_bytes() if (versions := versions_in(tree, folder)) else b""


@dataclass(frozen=True)
class OtherVersions(Rule):
    """It counts the versions under any setting, so that a build can say what it found."""

    reasons: ClassVar = {VERSION: "Belongs to another version of the manual; a folder counts once"}
    found: tuple[tuple[bytes, Versions], ...] = ()  # each with the folder that holds them

    @property
    def inputs(self) -> list[Input]:
        return [Input(MIKE_FILE, Where.ANY_FOLDER, subfolder_sign=SIGN, work_out=_found_in)]

    def with_file(self, file: RuleFile, tally: Tally) -> Self:
        versions = Versions.from_bytes(file.data)
        tally.count(MAY_HOLD_VERSIONS, os.fsdecode(file.folder))
        if not versions.names:
            return self
        for name in versions.names:
            tally.count(VERSION, f"{os.fsdecode(file.folder)}{name}/")
        return replace(self, found=(*self.found, (file.folder, versions)))

    @property
    def is_in_force(self) -> bool:
        return bool(self.found)

    def check_names(self, listing: Listing) -> None:
        for folder, (names, current, named) in self._obeyed:
            if folder == listing.path:
                others = set(map(os.fsencode, set(names) - {*current, named})).intersection(listing.folders)
                why = f"the current version is {current[-1]}"
                listing.leave_out({name: Skip(VERSION, why, path=folder + name + b"/") for name in sorted(others)})

    def prefilter(self, pages: Candidates) -> Iterable[bytes]:
        return pages.urls if self._obeyed else ()

    def check(self, page: Candidate, tally: Tally) -> Skip | None:
        """A canonical link has chosen among the copies by now, unless it is relative and so each copy names itself."""
        canonical = page.facts.canonical if self.settings.obey_canonical else ""
        is_chosen = canonical.startswith("/") or "://" in canonical
        for folder, (_, current, named) in self._obeyed if page.path else ():
            name, _, rest = os.fsdecode((page.path or b"").removeprefix(folder)).partition("/")
            copies = [folder + os.fsencode(f"{each}/{rest}") for each in current]
            if rest and name == named and not (is_chosen and any(map(page.files.is_file, copies))):
                return Skip(VERSION, f"the current version is {current[-1]}")
            better = copies[: current.index(name)] if rest and name in current and not is_chosen else ()
            if listed := next(filter(page.would_list, better), None):
                return Skip(VERSION, f"it is listed as {os.fsdecode(listed)}")
        return None

    @property
    def _obeyed(self) -> tuple[tuple[bytes, Versions], ...]:
        return self.found if self.settings.versions == "current" else ()
