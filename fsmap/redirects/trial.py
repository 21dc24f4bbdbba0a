"""Tries fixes on fsmap's model of the host, so that only those which work are offered."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import replace
from functools import cached_property
from urllib.parse import unquote

from fsmap.hosts.responses import Response, SiteFiles
from fsmap.redirects.answers import Answers, RememberedFiles, describe
from fsmap.redirects.fixes import Fix
from fsmap.redirects.verdicts import AddressJudge
from fsmap.scan.rulefiles import RuleFile, RuleFiles, with_file_replaced
from fsmap.scan.tree import folders_down_to
from fsmap.site.site import Site
from fsmap.standards.urls import page_key, resolve


class _ChangedFiles:
    """A view of the site's files as they would be with one rule file replaced, or with some stub pages added."""

    def __init__(self, files: SiteFiles, rule_file: RuleFile | None, stubs: Iterable[bytes]) -> None:
        self._files = files
        self._rule_file = rule_file
        self._stubs = set(stubs)
        self._folders = {folder.removesuffix(b"/") for path in self._stubs for folder in folders_down_to(path)}
        self._replaced: dict[bytes, RuleFiles] = {}  # by the digest of the original files

    def is_file(self, path: bytes) -> bool:
        return path in self._stubs or self._files.is_file(path)

    def is_folder(self, path: bytes) -> bool:
        return path in self._folders or self._files.is_folder(path)

    def rule_files(self, folder: bytes) -> RuleFiles:
        files = self._files.rule_files(folder)
        if self._rule_file is None:
            return files
        key = files[-1].digest if files else b""
        if key not in self._replaced:
            self._replaced[key] = with_file_replaced(files, self._rule_file)
        return self._replaced[key]


class Trial:
    """A simulation of how the host would respond if some redirect rules or stub pages were added."""

    def __init__(
        self, site: Site, rule_file: RuleFile | None = None, lines_added: int = 0, stubs: Mapping[bytes, str] = {}
    ) -> None:
        """Set up the simulation.

        `rule_file` is the edited version of one of the host's files, with `lines_added` new lines at its top. `stubs`
        maps the path of each new stub page to its target.
        """
        self._site = site
        files = RememberedFiles(_ChangedFiles(site.probe, rule_file, stubs))
        rule = site.host_rule
        if rule_file:
            ignored = frozenset(_moved_down(place, rule_file.name, lines_added) for place in rule.ignored_catch_alls)
            rule = replace(rule, top_files=with_file_replaced(rule.top_files, rule_file), ignored_catch_alls=ignored)
        self._answers = Answers(site, lambda url: rule.respond(url, files), stubs)
        self._judge = AddressJudge(self._answers, site.settings.model_copy(update={"gone": ()}))

    def failures(self, fixes: Collection[Fix]) -> dict[Fix, str]:
        """Return a dict that maps each fix that does not work, or that harms another URL, to the reason.

        The rules or stubs for `fixes` must be among those that this trial adds.
        """
        failures = {}
        for fix in fixes:
            reason = self._why_it_fails(fix)
            if reason:
                failures[fix] = reason
        if failures:
            return failures

        # Harm that no single fix accounts for, as when they push a rule past a limit, counts against them all.
        harm = next(iter(self._harm.values()), "")
        return dict.fromkeys(fixes, harm) if harm else {}

    def is_missing(self, url: str) -> bool:
        return self._judge.of(url).verdict == "missing"

    def _why_it_fails(self, fix: Fix) -> str:
        """Return what is wrong with a fix, or an empty string if it works and does no harm."""
        own_url = self._site.addresses.origin + fix.old
        for url in dict.fromkeys([own_url, *fix.urls]):
            if not self._leads_to(url, fix.new):
                return f"it would still answer {self._judge.of(url).why}"
        return self._harm.get(_rule_key(own_url), "")

    def _leads_to(self, url: str, new: str) -> bool:
        outcome = self._judge.of(url)
        if outcome.is_broken:
            return False
        target = _comparable(resolve(new, self._site.settings.base_url) or new)
        return any(_comparable(step.response.target) == target for step in outcome.steps)

    @cached_property
    def _harm(self) -> dict[str, str]:
        """Return a dict that maps the `_rule_key` of each URL that the change would harm to a description of the harm.

        A URL is harmed if it is listed and its response would change, or if a rule redirects it now and it would break.
        """
        harm: dict[str, str] = {}
        answers_before = Answers(self._site)
        for url in self._site.listed_urls():
            response = self._answers.respond(url)
            if _as_visitor_sees(response) != _as_visitor_sees(answers_before.respond(url)):
                harm[_rule_key(url)] = f"the listed {url} would answer {describe(response)}"

        judge_before = AddressJudge(answers_before, self._site.settings)
        for url in answers_before.ruled_urls():
            if self._judge.of(url).is_broken and judge_before.of(url).verdict == "redirected":
                harm[_rule_key(url)] = f"{url} would no longer be redirected"
        return harm


def _as_visitor_sees(response: Response) -> object:
    """Return the parts of a response that a visitor can observe, for comparing two responses.

    The rule's file and line are left out, since the line number changes when lines are added.
    """
    is_indexed = response.by_headers is None
    possible = tuple(map(_as_visitor_sees, response.possible))
    return response.status, response.target, response.file, is_indexed, possible


def _rule_key(url: str) -> str:
    """Return a key that is the same for all the URLs that a rule written for this one might match."""
    return page_key(url.partition("?")[0]).casefold()


def _comparable(url: str) -> str:
    """Return the URL unescaped and without its query, since hosts differ in how they treat those in a target."""
    return unquote(url.partition("?")[0], errors="backslashreplace")


def _moved_down(place: str, file: str, lines: int) -> str:
    """Return what a place like `_redirects:3` becomes when lines are added at the top of `file`."""
    name, _, line = place.rpartition(":")
    if name == file and line.isdecimal():
        return f"{name}:{int(line) + lines}"
    return place
