"""Tries mends on fsmap's model of the host, before anyone is offered them."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from functools import cached_property
from urllib.parse import unquote

from fsmap.hosts.responses import Response, SiteFiles
from fsmap.redirects.answers import Answers, describe
from fsmap.redirects.mends import Mend
from fsmap.redirects.verdicts import AddressJudge
from fsmap.scan.rulefiles import RuleFile, RuleFiles, with_file_replaced
from fsmap.scan.tree import folders_down_to
from fsmap.site.site import Site
from fsmap.standards.urls import page_key, resolve


class _ChangedFiles:
    """The site's files as they would be with a new version of one rule file, or with some stubs."""

    def __init__(self, files: SiteFiles, rule_file: RuleFile | None, stubs: Iterable[bytes]) -> None:
        self._files, self._rule_file, self._stubs = files, rule_file, set(stubs)
        self._folders = {folder.removesuffix(b"/") for path in self._stubs for folder in folders_down_to(path)}
        self._changed: dict[bytes, RuleFiles] = {}

    def is_file(self, path: bytes) -> bool:
        return path in self._stubs or self._files.is_file(path)

    def is_folder(self, path: bytes) -> bool:
        return path in self._folders or self._files.is_folder(path)

    def rule_files(self, folder: bytes) -> RuleFiles:
        files = self._files.rule_files(folder)
        if self._rule_file is None:
            return files
        key = files[-1].digest if files else b""
        if key not in self._changed:
            self._changed[key] = with_file_replaced(files, self._rule_file)
        return self._changed[key]


class Trial:
    """What the host would answer once some mends were made."""

    def __init__(
        self, site: Site, rule_file: RuleFile | None = None, lines_added: int = 0, stubs: Mapping[bytes, str] = {}
    ) -> None:
        """`rule_file` has `lines_added` at its top. `stubs` has the target of each new stub, by its path."""
        self._site = site
        files = _ChangedFiles(site.probe, rule_file, stubs)
        rule = site.host_rule
        if rule_file:
            ignored = frozenset(_moved_down(place, rule_file.name, lines_added) for place in rule.ignored_catch_alls)
            rule = replace(rule, top_files=with_file_replaced(rule.top_files, rule_file), ignored_catch_alls=ignored)
        self._answers = Answers(site, lambda url: rule.respond(url, files), stubs)
        self._verdicts = AddressJudge(self._answers, site.settings.model_copy(update={"gone": ()}))

    def fault_of(self, mend: Mend) -> str:
        """Return what is wrong with a fix that is among those made, or nothing if it works and does no harm."""
        own_url = self._site.addresses.origin + mend.old
        for url in dict.fromkeys([own_url, *mend.urls]):
            if not self.leads_to(url, mend.new):
                return f"it would still answer {self._verdicts.of(url).why}"
        return self._harm.get(_kin(own_url)) or ""

    def leads_to(self, url: str, new: str) -> bool:
        outcome = self._verdicts.of(url)
        target = _comparable(resolve(new, self._site.settings.base_url) or new)
        return not outcome.is_broken and any(_comparable(step.response.target) == target for step in outcome.steps)

    def is_missing(self, url: str) -> bool:
        return self._verdicts.of(url).verdict == "missing"

    def harm_beyond(self, mends: Iterable[Mend]) -> str:
        """Return any harm that no single one of these mends accounts for, as when they push a rule past a limit."""
        own = {_kin(self._site.addresses.origin + mend.old) for mend in mends}
        return next((harm for kin, harm in self._harm.items() if kin not in own), "")

    @cached_property
    def _harm(self) -> dict[str, str]:
        """What would go wrong for each listed URL, and each address that is redirected now, by `_kin`."""
        before, harm = Answers(self._site), dict[str, str]()
        for url in self._site.listed_urls():
            response = self._answers.respond(url)
            if _gist(response) != _gist(before.respond(url)):
                harm[_kin(url)] = f"the listed {url} would answer {describe(response)}"
        verdicts_before = AddressJudge(before, self._site.settings)
        for url in before.ruled_urls():
            if self._verdicts.of(url).is_broken and verdicts_before.of(url).verdict == "redirected":
                harm[_kin(url)] = f"{url} would no longer be redirected"
        return harm


def _gist(response: Response) -> object:
    """Return what a visitor gets, without the line of the rule that decides, which new lines move."""
    is_indexed = response.by_headers is None
    return response.status, response.target, response.file, is_indexed, tuple(map(_gist, response.possible))


def _kin(url: str) -> str:
    """Return what all the URLs have in common that a rule for one of them might take."""
    return page_key(url.partition("?")[0]).casefold()


def _comparable(url: str) -> str:
    """Hosts differ in how they escape a target, and in whether they pass a query on."""
    return unquote(url.partition("?")[0], errors="backslashreplace")


def _moved_down(place: str, file: str, lines: int) -> str:
    name, _, line = place.rpartition(":")
    return f"{name}:{int(line) + lines}" if name == file and line.isdecimal() else place
