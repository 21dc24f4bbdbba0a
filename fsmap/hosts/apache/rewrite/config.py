"""Works out which rewrite rules count in a folder, and indexes them."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from typing import Self
from urllib.parse import urlsplit

from fsmap import messages
from fsmap.hosts.apache.attempt import DOCUMENT_ROOT
from fsmap.hosts.apache.rewrite.rules import RewriteRule, rules_in
from fsmap.hosts.apache.rewrite.state import RewriteState
from fsmap.hosts.apache.sections import Section
from fsmap.hosts.apache.syntax import Directive, decoded, readable
from fsmap.hosts.path_index import PathIndex
from fsmap.hosts.responses import MADE_UP_NAME, REDIRECTS
from fsmap.scan.tally import Tally
from fsmap.system import shortcuts

ABSOLUTE_URL = re.compile(r"(?:https?|ftp)://|mailto:", re.IGNORECASE)

_MAX_CACHED_QUERIES = 16


class RuleIndex:
    """A list of rewrite rules, in which those that may match a request can be found quickly."""

    def __init__(self, rules: list[RewriteRule], site_variables: Mapping[str, str]) -> None:
        self.rules = rules
        self._site_variables = site_variables
        self._index_for_query = lru_cache(_MAX_CACHED_QUERIES)(self._make_index_for_query)

        # A rule's pattern may match every path, while its condition names one path. A file may have thousands of such
        # rules, so they are indexed by their conditions.
        path_conditions = {}
        if shortcuts.ENABLED:
            for position, rule in enumerate(rules):
                condition = rule.path_condition
                if condition:
                    path_conditions[position] = condition
        self._positions_by_condition = list(path_conditions)
        self._index_by_condition = PathIndex(list(path_conditions.values()))

    def matching(self, subject: str, url_path: str, query: str, start: int = 0) -> list[tuple[int, bool]]:
        """Return the position of each rule from `start` on that may match `subject`, and whether it certainly does.

        `subject` is the path as a `RewriteRule` pattern sees it, relative to the folder of the `.htaccess`. `url_path`
        and `query` only serve to skip rules whose conditions must fail.
        """
        matches = []
        positions, index = self._index_for_query(query)
        for number, is_sure in index.matching(subject):
            if positions[number] >= start:
                matches.append((positions[number], is_sure))
        if self._positions_by_condition:
            for number, _ in self._index_by_condition.matching(url_path):
                position = self._positions_by_condition[number]
                outcome = self.rules[position].pattern.matches(subject)
                if position >= start and outcome is not False:
                    matches.append((position, bool(outcome)))
            matches.sort()
        return matches

    def _make_index_for_query(self, query: str) -> tuple[list[int], PathIndex]:
        """Return the positions of the rules whose conditions may hold for this query, and an index of their patterns.

        A file may have hundreds of rules that each redirect one old query, and this saves trying those on every page.
        The rules in `_index_by_condition` are not included.
        """
        state = RewriteState(self._site_variables, query)
        indexed_by_condition = set(self._positions_by_condition)
        positions = []
        for position, rule in enumerate(self.rules):
            if position in indexed_by_condition:
                continue
            if shortcuts.ENABLED and state.passes(rule.conditions) is False:
                continue
            positions.append(position)
        return positions, PathIndex([self.rules[position].pattern for position in positions])


@dataclass(frozen=True)
class RewriteConfig:
    """The rewrite directives that count in a folder, including those that it inherits."""

    site_variables: Mapping[str, str]  # the variables whose values follow from the base URL
    base_path: str  # the base URL's path
    index: RuleIndex
    folder: str = ""  # that of the nearest file with rewrite directives; patterns see the path below it
    rewrite_base: str | None = None
    is_on: bool | None = False
    options: frozenset[str] = frozenset()
    uncertain_place: str = ""  # the place of a line that may or may not turn the rules on, or replace them

    @classmethod
    def of(cls, base_url: str) -> Self:
        """Return the configuration of a site before any `.htaccess` is read."""
        variables = _site_variables(base_url)
        return cls(variables, decoded(urlsplit(base_url).path), RuleIndex([], variables))

    @property
    def origin(self) -> str:
        return f"{self.site_variables['REQUEST_SCHEME']}://{self.site_variables['HTTP_HOST']}"

    @property
    def folder_url_path(self) -> str:
        return self.base_path + self.folder

    def with_file(self, sections: list[Section], folder: str, tally: Tally) -> "RewriteConfig":
        """Return the configuration after the `.htaccess` file in `folder`, which has these sections.

        Any rewrite directive in that file discards the rules from above, unless `RewriteOptions` inherits them.
        """
        config = self
        for section in sections[1:]:  # Rewrites in `<Files>` and `<If>` are not modelled.
            lines = _rewrite_lines(section)
            if lines and not config.uncertain_place:
                config = replace(config, uncertain_place=lines[0].place)
        lines = _rewrite_lines(sections[0])
        if not lines:
            return config

        config = replace(config, folder=folder, rewrite_base=None)
        for line in lines:
            if line.name == "rewritebase" and line.words:
                config = replace(config, rewrite_base=line.words[0].rstrip("/") + "/")
            elif line.name == "rewriteengine":
                config = config._with_engine_line(line)
        config = config._with_options([line for line in lines if line.name == "rewriteoptions"])

        rules = []
        for rule in rules_in(lines, tally):
            other_origin = config._other_origin_in(rule)
            if other_origin:
                tally.report(messages.RULE_MOVES_BASE, place=rule.place, origin=readable(other_origin))
            else:
                rules.append(rule)
        options_above = frozenset() if "ignoreinherit" in config.options else self.options
        if "inherit" in config.options or "inheritdown" in options_above:
            rules = rules + self.index.rules
        elif "inheritbefore" in config.options or "inheritdownbefore" in options_above:
            rules = self.index.rules + rules
        return replace(config, index=RuleIndex(rules, self.site_variables))

    def _with_engine_line(self, line: Directive) -> "RewriteConfig":
        turns_on = line.lower_case_words[:1] == ["on"]
        if line.is_sure or turns_on == self.is_on:
            return replace(self, is_on=turns_on)
        return replace(self, is_on=None, uncertain_place=line.place)

    def _with_options(self, lines: list[Directive]) -> "RewriteConfig":
        """Return the configuration after a file's `RewriteOptions` lines, which replace the options from above."""
        if not lines:
            return self
        options: set[str] = set()
        uncertain_place = self.uncertain_place
        for line in lines:
            options.update(line.lower_case_words)
            if not line.is_sure and not uncertain_place:
                uncertain_place = line.place
        return replace(self, options=frozenset(options), uncertain_place=uncertain_place)

    def _other_origin_in(self, rule: RewriteRule) -> str:
        """Return the other origin to which the rule redirects the base URL itself, or "" if it does no such thing.

        For example, the rule may force https or add `www.`. That shows that either the base URL or the file is wrong,
        so the rule is reported and not obeyed.
        """
        if not self._tests_site_variable(rule) or "p" in rule.flags:
            return ""
        if rule.pattern.matches(""):
            subject = ""
        elif rule.pattern.matches(MADE_UP_NAME):
            subject = MADE_UP_NAME
        else:
            return ""

        variables = {
            **self.site_variables,
            "REQUEST_URI": self.folder_url_path,
            "ENV:PROTO": self.site_variables["REQUEST_SCHEME"],  # HTML5 Boilerplate's `.htaccess` sets this.
        }
        state = RewriteState(variables, "", rule_match=(rule.pattern, ""))
        known_conditions = [each for each in rule.conditions if state.expand(each.text) is not None or each.is_or]
        if not state.passes(known_conditions):
            return ""
        state.rule_match = (rule.pattern, subject)
        target = state.expand(rule.target) or ""
        if not ABSOLUTE_URL.match(target) or f"{target}/".startswith(f"{self.origin}/"):
            return ""
        return "/".join(target.split("/")[:3])

    def _tests_site_variable(self, rule: RewriteRule) -> bool:
        """Return whether any of the rule's conditions tests the scheme, the host or the like."""
        for condition in rule.conditions:
            text = condition.text.upper()
            for name in self.site_variables:
                if "DOCUMENT_ROOT" not in name and f"%{{{name}}}" in text:
                    return True
        return False

    def literal_sources(self) -> Iterator[str]:
        """Yield the decoded URL path of each redirect that has no wildcard."""
        for rule in self.index.rules:
            if rule.status not in REDIRECTS:
                continue
            if not rule.conditions:
                path = rule.pattern.only_path
                if path is not None:
                    yield self.folder_url_path + path
            elif rule.path_condition and rule.path_condition.only_path:
                yield rule.path_condition.only_path

    def may_affect_file(self, url_path: str) -> bool:
        """Return whether a rewrite may apply when an existing file is requested by its own path, with no query."""
        if self.uncertain_place:
            return True
        subject = url_path.removeprefix(self.folder_url_path)
        return bool(self._index_for_files.matching(subject, url_path, query=""))

    @cached_property
    def _index_for_files(self) -> RuleIndex:
        return RuleIndex([rule for rule in self.index.rules if rule.may_affect_file], self.site_variables)


def _rewrite_lines(section: Section) -> list[Directive]:
    return [line for line in section.directives if line.name.startswith("rewrite")]


def _site_variables(base_url: str) -> dict[str, str]:
    """Return the variables that are the same for every request to the site, including the headers that proxies set."""
    url = urlsplit(base_url)
    https = "on" if url.scheme == "https" else "off"
    default_port = 443 if url.scheme == "https" else 80
    port = str(url.port or default_port)
    return {
        "HTTPS": https,
        "ENV:HTTPS": https,
        "HTTP:X-FORWARDED-SSL": https,
        "HTTP:FRONT-END-HTTPS": https,
        "REQUEST_SCHEME": url.scheme,
        "HTTP:X-FORWARDED-PROTO": url.scheme,
        "HTTP:CF-VISITOR": f'{{"scheme":"{url.scheme}"}}',
        "HTTP_HOST": url.netloc,
        "HTTP:HOST": url.netloc,
        "SERVER_NAME": url.hostname or "",
        "SERVER_PORT": port,
        "HTTP:X-FORWARDED-PORT": port,
        "DOCUMENT_ROOT": DOCUMENT_ROOT,
        "CONTEXT_DOCUMENT_ROOT": DOCUMENT_ROOT,
        "REQUEST_METHOD": "GET",
        "SERVER_PROTOCOL": "HTTP/1.1",
    }
