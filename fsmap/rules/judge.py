"""Applies the rules, in order, to decide which pages and URLs are left out of the sitemap."""

import os
from collections.abc import Iterable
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
from fsmap.scan.rulefiles import Input, RuleFile, RuleFiles, digest_of_files
from fsmap.scan.skips import Skip
from fsmap.scan.tally import Tally
from fsmap.scan.tree import folder_of, folders_down_to
from fsmap.settings import Settings
from fsmap.standards.urls import html_stem
from fsmap.system import shortcuts

# The order matters: the first rule that leaves a page out gives the reason that is reported.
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

_MAX_CACHED_RULE_SETS = 1000
# The settings that fsmap may guess from the site, so that they can change between updates that share a cache.
_GUESSABLE_SETTINGS = (
    *("file_urls", "index_urls", "index_name", "obey_canonical", "urls_per_part"),
    *("alternates", "images", "videos", "news"),
)


def inputs_of_rules(settings: Settings) -> list[Input]:
    """Return every file that the rules read, such as robots.txt and .sitemapignore. Pages are not included."""
    return _distinct_inputs(rule_class(settings) for rule_class in RULES)


def _distinct_inputs(rules: Iterable[Rule]) -> list[Input]:
    inputs: list[Input] = []
    for rule in rules:
        inputs += rule.inputs
    return list(dict.fromkeys(inputs))


def meanings_of_reasons() -> dict[str, str]:
    """Return a dict that maps each reason for leaving a file out, such as `noindex`, to its text in the report."""
    meanings = dict(skips.REASONS)
    for rule_class in reversed(RULES):  # so that the earliest rule's description is kept
        meanings |= rule_class.reasons
    return meanings


class _FolderRules(NamedTuple):
    """The `Rule` objects for one folder, loaded with the files that apply there, such as .sitemapignore."""

    every: list[Rule]
    by_name: list[Rule]  # the rules in force that override `check_names`
    by_page: list[Rule]  # the rules in force that override `check`
    host: HostRule
    ignore: IgnoreFiles
    faults: Tally  # the mistakes in the rule file that was received last

    @classmethod
    def of(cls, rules: list[Rule], faults: Tally) -> "_FolderRules":
        in_force = [rule for rule in rules if rule.is_in_force or not shortcuts.ENABLED]
        by_name = [rule for rule in in_force if type(rule).check_names is not Rule.check_names]
        by_page = [rule for rule in in_force if type(rule).check is not Rule.check]
        host = next(rule for rule in rules if isinstance(rule, HostRule))
        ignore = next(rule for rule in rules if isinstance(rule, IgnoreFiles))
        return cls(rules, by_name, by_page, host, ignore, faults)

    def with_file(self, file: RuleFile) -> "_FolderRules":
        """Return a copy in which `file` has been passed to each rule that lists it in its `inputs`."""
        faults = Tally()
        rules = []
        for rule in self.every:
            if file.input in rule.inputs:
                rules.append(rule.with_file(file, faults))
            else:
                rules.append(rule)
        return _FolderRules.of(rules, faults)


class _FilesNearPage(NamedTuple):
    """A view of the site's files for checking one page, which uses the disk only when it must.

    The page's batch (the pages of its folder, or a part of them) already knows the folders above the page, and the
    files that compete for its URL (`a.html`, `a.htm` and `a/index.html`). Any other lookup goes to the disk. The
    batch's result is then not cached, because it could change while the batch's own files stay the same.
    """

    path: bytes
    batch: Batch
    index_names: tuple[bytes, ...]
    probe: Probe
    result: BatchResult

    def is_file(self, path: bytes) -> bool:
        if path == self.path:
            return True
        is_index_page = self.path == self.batch.folder + (self.batch.index_name or b"")
        stem = self.batch.folder[:-1] if is_index_page else html_stem(self.path)
        if stem:
            has_same_stem = path in (stem, stem + b".html") or path.removeprefix(stem + b"/") in self.index_names
            if has_same_stem:
                return path in self.batch.same_stem_files.get(stem, ())
        is_folder_above_page = self.batch.folder.startswith(path + b"/") or path == self.batch.folder
        return not is_folder_above_page and self._disk.is_file(path)

    def is_folder(self, path: bytes) -> bool:
        if self.batch.folder.startswith(path + b"/"):
            return True
        return path != self.path and self._disk.is_folder(path)

    def rule_files(self, folder: bytes) -> RuleFiles:
        if folder == self.batch.folder:
            return self.batch.rule_files
        return self._disk.rule_files(folder)

    @property
    def _disk(self) -> Probe:
        """Mark the batch's result as not cacheable, and return the probe that reads the disk."""
        self.result.is_cacheable = False
        return self.probe


class Judge:
    """An object that applies all the rules, under one set of settings, to folders, pages and URLs.

    It caches the parsed rule files, so a watch should use the same one for all its updates.
    """

    def __init__(
        self, settings: Settings, rules: list[type[Rule]] | None = None, ignored_catch_alls: tuple[str, ...] = ()
    ) -> None:
        self.settings = settings
        self._rule_classes = rules or RULES
        self._ignored_catch_alls = ignored_catch_alls
        instances = [self._instantiate(rule_class) for rule_class in self._rule_classes]
        self._rules_without_files = _FolderRules.of(instances, Tally())
        self._rules_by_digest: dict[bytes, _FolderRules] = {}
        self._variant: Judge | None = None  # the last one that `with_settings` made
        self.addresses = Addresses.of(settings)
        self.inputs = _distinct_inputs(instances)

    def _instantiate(self, rule_class: type[Rule]) -> Rule:
        if rule_class is HostRule:
            return HostRule(self.settings, frozenset(self._ignored_catch_alls))
        return rule_class(self.settings)

    def __reduce__(self) -> tuple[type["Judge"], tuple[Settings, list[type[Rule]], tuple[str, ...]]]:
        """Pickle only the constructor's arguments. Each worker process parses the rule files for itself."""
        return Judge, (self.settings, self._rule_classes, self._ignored_catch_alls)

    def with_settings(self, settings: Settings, ignored_catch_alls: tuple[str, ...] = ()) -> "Judge":
        """Return a `Judge` that has the same rules and these settings, reusing an existing one where possible.

        A catch-all is a line in a host's rule file that would leave out every page. `ignored_catch_alls` gives the
        file and line number of each one that is not to be obeyed.
        """
        for judge in (self, self._variant):
            if judge and judge.settings == settings and judge._ignored_catch_alls == ignored_catch_alls:
                return judge
        self._variant = Judge(settings, self._rule_classes, ignored_catch_alls)
        return self._variant

    @property
    def label(self) -> object:
        """Return the settings that affect the rules and may change between updates, for use in the cache key."""
        settings = self.settings
        guessable_values = [getattr(settings, field) for field in _GUESSABLE_SETTINGS]
        styles_chosen = sorted(settings.model_fields_set & {"file_urls", "index_urls"})
        site_traits = settings.traits.server_group, settings.traits.translations
        return guessable_values, styles_chosen, settings.drops_any_suffix, site_traits, self._ignored_catch_alls

    def check_names(self, listing: Listing) -> None:
        """Remove from a folder's listing the pages and subfolders that the rules leave out without opening them."""
        files = listing.rule_files
        rules = self._rules_for(files)
        listing.is_reincluded = rules.ignore.is_reincluded
        for rule in rules.by_name:
            rule.check_names(listing)
        has_own_rule_files = files and files[-1].folder == listing.path
        if has_own_rule_files:
            self._report_rule_file_faults(listing)

    def _report_rule_file_faults(self, listing: Listing) -> None:
        """Report the mistakes in this folder's own rule files. Those in inherited files were reported further up."""
        for count, file in enumerate(listing.rule_files, 1):
            if file.folder == listing.path:
                rules_after_file = self._rules_for(listing.rule_files[:count])
                listing.tally.add(rules_after_file.faults)

    def leave_out(
        self,
        batch: Batch,
        urls: dict[bytes, str],
        facts: dict[bytes, Facts],
        statuses: dict[bytes, os.stat_result],
        probe: Probe,
        result: BatchResult,
    ) -> None:
        """Apply the rules to a batch's pages, and change `urls` in place.

        A page that is left out is removed from `urls`, and recorded in `result`. If a rule gives a page another URL,
        that replaces its old one.
        """
        nonempty_facts = {name: page_facts for name, page_facts in facts.items() if page_facts is not NO_FACTS}
        pages = Candidates(batch, urls, nonempty_facts, statuses)
        would_list = partial(self._would_list, probe, result)
        rules = self._rules_for(batch.rule_files)
        is_reincluded = rules.ignore.is_reincluded
        for rule in rules.by_page:
            names = rule.prefilter(pages) if shortcuts.ENABLED else urls
            for name in [*names]:  # a copy, because the loop removes names from `urls`
                path = batch.folder + name
                files = _FilesNearPage(path, batch, self.addresses.index_names, probe, result)
                page = Candidate(urls[name], files, path, batch, facts[name], would_list, statuses[name], is_reincluded)
                outcome = rule.check(page, result.tally)
                if isinstance(outcome, str):
                    urls[name] = outcome
                elif outcome:
                    url = urls.pop(name)
                    pages.facts.pop(name, None)
                    result.skip(outcome._replace(path=path, url=url))

    def skip_for_url(self, url: str, folder: bytes, probe: Probe, tally: Tally) -> Skip | None:
        """Return why a URL that has no file is left out, or None if it may be listed.

        The URL lies in `folder`, so that folder's rule files apply.
        """
        rules = self._rules_for(probe.rule_files(folder))
        candidate = Candidate(url, probe)
        for rule in rules.by_page:
            outcome = rule.check(candidate, tally)
            if isinstance(outcome, Skip):
                return outcome
        return None

    def is_reincluded(self, path: bytes, probe: Probe) -> bool:
        """Return whether an ignore pattern that starts with `!` includes this file, or a folder above it."""
        ignore = self._rules_for(probe.rule_files(folder_of(path))).ignore
        folders_above = folders_down_to(path)[1:]
        return any(map(ignore.is_reincluded, [path, *folders_above]))

    def host_rule(self, probe: Probe) -> HostRule:
        """Return the rule that models the web host, with the rule files of the site's root loaded."""
        return self._rules_for(probe.rule_files(b"")).host

    def _would_list(self, probe: Probe, result: BatchResult, path: bytes) -> bool:
        """Return whether the page at `path` would be listed, as far as a quick check can tell.

        The file must exist, pass the rules that need only its name or URL, and not be a redirect page. The answer
        depends on files outside the current batch, so `result` is marked as not cacheable.
        """
        result.is_cacheable = False
        if not probe.is_file(path) or probe.skip_by_name(path):
            return False
        if self.settings.symlinks == "none" and probe.tree.is_behind_a_link(path):
            return False
        folder = folder_of(path)
        name = path.removeprefix(folder)
        url = self.addresses.usual_url(folder, name, name in self.addresses.index_names)
        if self.skip_for_url(url, folder, probe, Tally()):
            return False
        return not is_stub(probe.tree.real(path), path)

    def _rules_for(self, files: RuleFiles) -> _FolderRules:
        """Return the `Rule` objects loaded with `files`, such as .sitemapignore. The result is cached."""
        cached = self._rules_by_digest.get(digest_of_files(files))
        if cached:
            return cached
        rules = self._rules_without_files
        rules_after_each_file = {}
        for file in files:  # a file's digest also covers the files before it
            rules = self._rules_by_digest.get(file.digest) or rules.with_file(file)
            rules_after_each_file[file.digest] = rules
        if len(self._rules_by_digest) > _MAX_CACHED_RULE_SETS:
            self._rules_by_digest.clear()
        self._rules_by_digest |= rules_after_each_file
        return rules
