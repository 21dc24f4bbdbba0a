"""The rule that leaves out what ignore patterns match: the defaults, ignore files and excludes."""

import os
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from typing import ClassVar, Self

from fsmap.rules.defaults import default_patterns
from fsmap.rules.patterns import Pattern, PatternList, parse_pattern
from fsmap.rules.rule import Rule
from fsmap.scan.folders import Listing
from fsmap.scan.rulefiles import Input, RuleFile, Where
from fsmap.scan.skips import Skip
from fsmap.settings import Settings
from fsmap.tally import EXCLUDED, Tally

IGNORE_FILE = ".sitemapignore"
_MAX_LINES = 10_000


@dataclass(frozen=True)
class IgnoreFiles(Rule):
    reasons: ClassVar = {"ignored": "Matches an ignore rule; a folder counts once"}
    from_files: tuple[PatternList, ...] = ()

    @property
    def inputs(self) -> list[Input]:
        named = (Input(os.fspath(self.settings.root / path), Where.PATH) for path in self.settings.ignore_file)
        return [*named, Input(IGNORE_FILE, Where.ANY_FOLDER)]

    def with_file(self, file: RuleFile, tally: Tally) -> Self:
        names = {os.fspath(self.settings.root / path): os.fspath(path) for path in self.settings.ignore_file}
        name = names[file.name] if file.input.where is Where.PATH else file.name
        lines = enumerate(file.text("ignore file", _MAX_LINES).split("\n"), 1)
        patterns = [each for number, line in lines if (each := parse_pattern(line, f"{name}:{number}", file.folder))]
        for pattern in patterns if file.input.where is not Where.PATH else ():
            if pattern.text[0].isspace() or pattern.text[-1] == "\t":
                tally.warn("As in git, a space at a pattern's start is part of the name (remove it)", pattern.place)
        return replace(self, from_files=(*self.from_files, PatternList(patterns)))

    def check_names(self, listing: Listing) -> None:
        if self.settings.exclude:
            _count_matches(self._lists[-1], listing)
        skips = {}
        for names, slash in ((listing.pages, b""), (listing.folders, b"/")):
            for name, pattern in self._ignored(listing.path, names, bool(slash)).items() if names else ():
                why = f"it matches `{pattern.text}` ({pattern.place})"
                skips[name] = Skip(listing.path + name + slash, "ignored", why)
        listing.leave_out(skips)
        if listing.other_documents:
            ignored = self._ignored(listing.path, listing.other_documents, are_folders=False)
            listing.other_documents = [name for name in listing.other_documents if name not in ignored]

    def _ignored(self, folder: bytes, names: list[bytes], are_folders: bool) -> dict[bytes, Pattern]:
        """Those of the names that are ignored, each with the pattern that decides."""
        deciding: dict[bytes, Pattern] = {}
        for each in self._lists:
            for name, numbers in each.matches(folder, names, are_folders).items():
                deciding[name] = each.patterns[max(numbers)]
        return {name: pattern for name, pattern in sorted(deciding.items()) if not pattern.negated} if deciding else {}

    @cached_property
    def _lists(self) -> list[PatternList]:
        """The weakest first."""
        settings = self.settings
        excludes = [PatternList(exclude_patterns(settings))] if settings.exclude else []
        return [_defaults(settings.name, settings.indexnow_key), *self.from_files, *excludes]


def exclude_patterns(settings: Settings) -> list[Pattern]:
    return [pattern for text in settings.exclude if (pattern := parse_pattern(text, settings.place_of_exclude(text)))]


def _count_matches(excludes: PatternList, listing: Listing) -> None:
    """Note each pattern that matches any name, page or not, so that one which matches nothing can be reported."""
    for names, are_folders in ((listing.files, False), (listing.folders, True)):
        for numbers in excludes.matches(listing.path, names, are_folders).values():
            listing.tally.counts |= {(EXCLUDED, excludes.patterns[number].text): 1 for number in numbers}


@lru_cache
def _defaults(stem: str, indexnow_key: str | None) -> PatternList:
    return PatternList(default_patterns(stem, indexnow_key))
