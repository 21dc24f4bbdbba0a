"""Puts every page and URL before the rules."""

import os
from functools import partial
from typing import NamedTuple

from fsmap.pages.addresses import Addresses
from fsmap.pages.facts import NO_FACTS, Facts
from fsmap.pages.read import is_stub
from fsmap.rules.host import HostRule
from fsmap.rules.ignore import IgnoreFiles
from fsmap.rules.not_pages import Backups, ErrorPages, HelperPages, JekyllNames, Placeholders
from fsmap.rules.pages import Canonical, Draft, Duplicate, Empty, Fragment, Noindex, Redirect, TooLong
from fsmap.rules.private import FileModes, NeverCommitted, PasswordFiles
from fsmap.rules.robots import Robots
from fsmap.rules.rule import Candidate, Candidates, Rule
from fsmap.rules.versions import OtherVersions
from fsmap.scan import skips
from fsmap.scan.batches import Batch, BatchResult
from fsmap.scan.folders import Listing
from fsmap.scan.probe import Probe
from fsmap.scan.rulefiles import Input, RuleFiles, digest_of_files
from fsmap.scan.skips import Skip
from fsmap.scan.tally import Tally
from fsmap.scan.tree import folder_of, folders_down_to
from fsmap.settings import Settings
from fsmap.standards.urls import html_stem
from fsmap.system import shortcuts

# The first rule that objects to a page gives the reason.
RULES: list[type[Rule]] = [
    IgnoreFiles,
    PasswordFiles,
    NeverCommitted,
    FileModes,
    JekyllNames,
    HelperPages,
    Backups,
    ErrorPages,
    HostRule,
    Robots,
    Placeholders,
    Noindex,
    Draft,
    Redirect,
    Canonical,
    OtherVersions,
    Empty,
    Duplicate,
    TooLong,
    Fragment,
]

_MAX_REMEMBERED = 1000
_MAY_BE_WORKED_OUT = (
    *("file_urls", "index_urls", "index_name", "obey_canonical", "urls_per_part"),
    *("alternates", "images", "videos", "news"),
)


def inputs_of_rules(settings: Settings) -> list[Input]:
    """Every file that can bear on a verdict, besides the pages."""
    return [*dict.fromkeys(each for rule in RULES for each in rule(settings).inputs)]


def meanings_of_reasons() -> dict[str, str]:
    return skips.REASONS | {reason: meaning for rule in reversed(RULES) for reason, meaning in rule.reasons.items()}


class _FolderRules(NamedTuple):
    """The rules, once they have been handed the files that apply in a folder."""

    every: list[Rule]
    by_name: list[Rule]  # those in force that check names
    by_page: list[Rule]  # those in force that check pages
    host: HostRule
    ignore: IgnoreFiles
    faults: Tally  # in the last of the files

    @classmethod
    def of(cls, rules: list[Rule], faults: Tally) -> "_FolderRules":
        in_force = [rule for rule in rules if rule.is_in_force or not shortcuts.ENABLED]
        by_name = [rule for rule in in_force if type(rule).check_names is not Rule.check_names]
        by_page = [rule for rule in in_force if type(rule).check is not Rule.check]
        host = next(rule for rule in rules if isinstance(rule, HostRule))
        ignore = next(rule for rule in rules if isinstance(rule, IgnoreFiles))
        return cls(rules, by_name, by_page, host, ignore, faults)


class _FilesNearPage(NamedTuple):
    """The site's files, for a question about one page.

    The batch knows the page's folders and its namesakes. Any other question goes to the disk, and then the batch's
    result may change while its own files stay the same, so it is not cached.
    """

    path: bytes
    batch: Batch
    index_names: tuple[bytes, ...]
    probe: Probe
    result: BatchResult

    def is_file(self, path: bytes) -> bool:
        if path == self.path:
            return True
        is_index = self.path == self.batch.folder + (self.batch.index_name or b"")
        stem = self.batch.folder[:-1] if is_index else html_stem(self.path)
        if stem and (path in (stem, stem + b".html") or path.removeprefix(stem + b"/") in self.index_names):
            return path in self.batch.namesakes.get(stem, ())
        is_own_folder = self.batch.folder.startswith(path + b"/") or path == self.batch.folder
        return not is_own_folder and self._disk.is_file(path)

    def is_folder(self, path: bytes) -> bool:
        return self.batch.folder.startswith(path + b"/") or (path != self.path and self._disk.is_folder(path))

    def rule_files(self, folder: bytes) -> RuleFiles:
        return self.batch.rule_files if folder == self.batch.folder else self._disk.rule_files(folder)

    @property
    def _disk(self) -> Probe:
        self.result.is_cacheable = False
        return self.probe


class Judge:
    """Applies the rules. It keeps the parsed rule files, so one should serve for all the updates of a watch."""

    def __init__(
        self, settings: Settings, rules: list[type[Rule]] | None = None, ignored_catch_alls: tuple[str, ...] = ()
    ) -> None:
        self.settings, self._classes, self._ignored_catch_alls = settings, rules or RULES, ignored_catch_alls
        made = [
            HostRule(settings, frozenset(ignored_catch_alls)) if rule is HostRule else rule(settings)
            for rule in self._classes
        ]
        self._without_files = _FolderRules.of(made, Tally())
        self._variant: Judge | None = None
        self._by_digest: dict[bytes, _FolderRules] = {}
        self.addresses = Addresses.of(settings)
        self.inputs = [*dict.fromkeys(each for rule in self._without_files.every for each in rule.inputs)]

    def __reduce__(self) -> tuple[type["Judge"], tuple[Settings, list[type[Rule]], tuple[str, ...]]]:
        return Judge, (self.settings, self._classes, self._ignored_catch_alls)  # a worker parses the files for itself

    def with_settings(self, settings: Settings, ignored_catch_alls: tuple[str, ...] = ()) -> "Judge":
        """The same rules, for settings in another URL style, and without the catch-alls at these places."""
        for judge in (self, self._variant):
            if judge and (judge.settings, judge._ignored_catch_alls) == (settings, ignored_catch_alls):
                return judge
        self._variant = Judge(settings, self._classes, ignored_catch_alls)
        return self._variant

    @property
    def label(self) -> object:
        """What a verdict can depend on, among all that may differ between the updates that share a cache."""
        settings, traits = self.settings, self.settings.traits
        worked_out = [getattr(settings, field) for field in _MAY_BE_WORKED_OUT]
        styles_chosen = sorted(settings.model_fields_set & {"file_urls", "index_urls"})
        of_site = traits.server_group, traits.translations
        return worked_out, styles_chosen, settings.drops_any_suffix, of_site, self._ignored_catch_alls

    def check_names(self, listing: Listing) -> None:
        files = listing.rule_files
        rules = self._rules(files)
        listing.is_brought_back = rules.ignore.is_brought_back
        for rule in rules.by_name:
            rule.check_names(listing)
        if files and files[-1].folder == listing.path:  # a file's faults are reported once, by its own folder
            for count, file in enumerate(files, 1):
                if file.folder == listing.path:
                    listing.tally.add(self._rules(files[:count]).faults)

    def leave_out(
        self,
        batch: Batch,
        urls: dict[bytes, str],
        facts: dict[bytes, Facts],
        statuses: dict[bytes, os.stat_result],
        probe: Probe,
        result: BatchResult,
    ) -> None:
        """Move the pages that a rule leaves out from `urls` to the result's skips, and respell those that it moves."""
        pages = Candidates(batch, urls, {name: each for name, each in facts.items() if each is not NO_FACTS}, statuses)
        would_list = partial(self._would_list, probe, result)
        rules = self._rules(batch.rule_files)
        is_brought_back = rules.ignore.is_brought_back
        for rule in rules.by_page:
            for name in [*(rule.prefilter(pages) if shortcuts.ENABLED else urls)]:
                path = batch.folder + name
                files = _FilesNearPage(path, batch, self.addresses.index_names, probe, result)
                page = Candidate(
                    urls[name], files, path, batch, facts[name], would_list, statuses[name], is_brought_back
                )
                verdict = rule.check(page, result.tally)
                if isinstance(verdict, str):
                    urls[name] = verdict
                elif verdict:
                    result.skip(verdict._replace(path=path, url=urls.pop(name)))
                    pages.facts.pop(name, None)

    def skip_for_url(self, url: str, folder: bytes, probe: Probe, tally: Tally) -> Skip | None:
        """Why a URL with no file behind it is left out, by the first rule that does so. It lies in `folder`."""
        verdicts = (rule.check(Candidate(url, probe), tally) for rule in self._rules(probe.rule_files(folder)).by_page)
        return next((verdict for verdict in verdicts if isinstance(verdict, Skip)), None)

    def is_brought_back(self, path: bytes, probe: Probe) -> bool:
        """Return whether a `!pattern` names this file, or a folder above it."""
        ignore = self._rules(probe.rule_files(folder_of(path))).ignore
        return any(map(ignore.is_brought_back, [path, *folders_down_to(path)[1:]]))

    def host_rule(self, probe: Probe) -> HostRule:
        return self._rules(probe.rule_files(b"")).host

    def _would_list(self, probe: Probe, result: BatchResult, path: bytes) -> bool:
        """Whether a page of another batch gets past the rules on names and URLs, and is no stub."""
        result.is_cacheable = False
        folder, name = folder_of(path), path.rpartition(b"/")[2]
        if not probe.is_file(path) or probe.skip_by_name(path):
            return False
        if self.settings.symlinks == "none" and probe.tree.is_behind_a_link(path):
            return False
        url = self.addresses.usual_url(folder, name, name in self.addresses.index_names)
        return not (self.skip_for_url(url, folder, probe, Tally()) or is_stub(probe.tree.real(path), path))

    def _rules(self, files: RuleFiles) -> _FolderRules:
        if known := self._by_digest.get(digest_of_files(files)):
            return known
        rules, remembered = self._without_files, {}
        for file in files:
            if not (known := self._by_digest.get(file.digest)):
                faults = Tally()
                handed = [rule.with_file(file, faults) if file.input in rule.inputs else rule for rule in rules.every]
                known = _FolderRules.of(handed, faults)
            rules = remembered[file.digest] = known
        if len(self._by_digest) > _MAX_REMEMBERED:
            self._by_digest.clear()
        self._by_digest |= remembered
        return rules
