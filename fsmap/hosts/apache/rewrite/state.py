"""Expands the variables in rewrite rules, and tests their conditions."""

import operator
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from urllib.parse import quote

from fsmap.hosts.apache.attempt import DOCUMENT_ROOT, Attempt
from fsmap.hosts.apache.rewrite.rules import COMPARISON, FILE_TESTS, RewriteCondition
from fsmap.hosts.patterns import UNKNOWN_PATTERN, PathPattern

# A reference is an escaped character, a group such as `$1` or `%1`, a `%{VARIABLE}`, or the start of a `${map:key}`.
_REFERENCE = re.compile(
    r"\\(?P<escaped>.)|(?P<sign>[$%])(?P<group>[0-9])|%\{(?P<variable>[^{}]*+)\}|\$\{",
    re.DOTALL,
)
_OPERATORS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge, "=": operator.eq}

_Match = tuple[PathPattern, str]  # a pattern and the text that it matched, whose groups are captured only if needed


@dataclass(slots=True)
class RewriteState:
    """The path, query and variables of a request, as the rewrite rules have changed them so far.

    Without an `attempt`, only the query and `site_variables` are known, and every other variable is unknown.
    """

    site_variables: Mapping[str, str]
    query: str
    attempt: Attempt | None = None
    filename: str = ""
    environment: dict[str, str | None] = field(default_factory=dict)
    rule_match: _Match | None = None  # for `$1`
    condition_match: _Match | None = None  # for `%1`

    def expand(self, text: str, escapes_groups: bool = False) -> str | None:
        """Return the text with its variables and groups filled in, or None if any of them is unknown."""
        expanded = ""
        position = 0
        for reference in _REFERENCE.finditer(text):
            if reference["group"]:
                match = self.rule_match if reference["sign"] == "$" else self.condition_match
                value = self._group(match, reference["group"])
                if value and escapes_groups:
                    value = quote(value, safe="", encoding="latin-1")
            elif reference["variable"]:
                value = self._variable(reference["variable"].upper())
            else:
                value = reference["escaped"]
            if value is None:
                return None
            expanded += text[position : reference.start()] + value
            position = reference.end()
        return expanded + text[position:]

    def _group(self, match: _Match | None, number: str) -> str | None:
        if not match:
            return "" if self.attempt else None
        pattern, text = match
        groups = pattern.groups(text)
        return None if groups is None else groups.get(number, "")

    def _variable(self, name: str) -> str | None:
        if name == "QUERY_STRING":
            return self.query
        if name in self.site_variables:
            return self.site_variables[name]
        if not self.attempt:
            return None
        if name == "REQUEST_URI":
            return self.attempt.path
        if name in ("REQUEST_FILENAME", "SCRIPT_FILENAME"):
            return self.filename
        if name.startswith("ENV:"):
            return self.environment.get(name.removeprefix("ENV:"))
        if name == "THE_REQUEST":
            request = self.attempt.request
            query = f"?{request.query}" if request.query else ""
            return f"GET {request.path}{query} HTTP/1.1"
        if name == "IS_SUBREQ":
            return "true" if self.attempt.is_subrequest else "false"
        return None

    def passes(self, conditions: list[RewriteCondition]) -> bool | None:
        """Return whether a rule's conditions are met, or None if that is unknown.

        Conditions that `[OR]` joins form a group, and one in each group must be true. If the last condition has `[OR]`,
        Apache treats that last group as true whatever its conditions say.
        """
        self.condition_match = None
        result: bool | None = True
        group_results: list[bool | None] = []
        for condition in conditions:
            if True not in group_results:
                group_results.append(self._test(condition))
            if condition.is_or:
                continue
            if True not in group_results:
                if None not in group_results:
                    return False
                result = None
            group_results = []
        return result

    def _test(self, condition: RewriteCondition) -> bool | None:
        """Return whether one condition is true, or None if that is unknown."""
        text = self.expand(condition.text) if condition.is_sure else None
        outcome: bool | None
        if text is None:
            outcome = None
        elif condition.pattern:
            outcome = condition.pattern.matches(text)
        elif condition.test in FILE_TESTS:
            outcome = self._test_file(condition, text)
        else:
            outcome = _compare(condition, text)

        if condition.pattern and not condition.is_negated:
            if outcome is None:
                self.condition_match = (UNKNOWN_PATTERN, "")
            elif outcome:
                self.condition_match = (condition.pattern, text or "")
        return None if outcome is None else outcome != condition.is_negated

    def _test_file(self, condition: RewriteCondition, filename: str) -> bool | None:
        if not self.attempt:
            return None
        if filename.startswith(DOCUMENT_ROOT):
            return self.attempt.is_folder(filename) if condition.test == "-d" else self.attempt.is_file(filename)
        if condition.text.startswith("/"):  # This is a real path on the server's disk, which cannot be seen.
            return None
        return False  # This is a URL's path, which is not a path on the disk.


def _compare(condition: RewriteCondition, text: str) -> bool | None:
    """Return the result of a test such as `=text` or `<text`, or None if the condition has another kind of test."""
    comparison = COMPARISON.fullmatch(condition.test)
    if not comparison:
        return None
    sign, other = comparison.groups()
    if other == '""':
        other = ""
    if condition.ignores_case:
        text = text.lower()
        other = other.lower()
    result: bool = _OPERATORS[sign]((len(text), text), (len(other), other))  # Apache sorts a shorter text first.
    return result
