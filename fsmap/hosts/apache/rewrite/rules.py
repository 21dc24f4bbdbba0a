"""Parses `RewriteRule` and `RewriteCond` lines."""

import re
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from fsmap.hosts.apache.syntax import Directive, status_in
from fsmap.hosts.files import check_pattern, report_mistake
from fsmap.hosts.patterns import PathPattern
from fsmap.scan.tally import Tally

FILE_TESTS = ("-f", "-s", "-d")
COMPARISON = re.compile(r"(<=|>=|<|>|=)(.*)", re.DOTALL)

_UNSUPPORTED_TEST = re.compile(r"-(?:[lLhxFU]|(?:eq|ge|gt|le|lt|ne).+)")
# mod_rewrite splits a line into words in its own way, and keeps the backslashes.
_WORD = re.compile(r""""((?:\\\s|[^"])*+)"?|'((?:\\\s|[^'])*+)'?|((?:\\\s|\S)++)""", re.ASCII)
_SHORT_FLAGS = {
    "chain": "c",
    "discardpath": "dpi",
    "env": "e",
    "forbidden": "f",
    "gone": "g",
    "last": "l",
    "next": "n",
    "nocase": "nc",
    "noescape": "ne",
    "nosubreq": "ns",
    "ornext": "or",
    "passthrough": "pt",
    "proxy": "p",
    "qsappend": "qsa",
    "qsdiscard": "qsd",
    "redirect": "r",
    "skip": "s",
}


class RewriteCondition(NamedTuple):
    """One `RewriteCond` line. It has either a `test` or a `pattern`."""

    text: str  # what is tested, before its variables are expanded
    test: str = ""  # such as `-f` or `=text`
    pattern: PathPattern | None = None
    is_negated: bool = False
    ignores_case: bool = False
    is_or: bool = False  # whether `[OR]` joins it to the next condition
    is_sure: bool = True  # false if the line may not apply, or cannot be evaluated


# This stands in for a condition that cannot be parsed. Its text cannot be expanded, so its value is always unknown.
_UNKNOWN_CONDITION = RewriteCondition("${", pattern=PathPattern.of_regex(""))


class RewriteRule(NamedTuple):
    """One `RewriteRule` line, with the conditions before it."""

    pattern: PathPattern
    target: str
    flags: Mapping[str, str]  # the value of each flag, by its short name in lower case
    variables: list[str]  # each `name:value` that an `[E]` flag sets
    conditions: list[RewriteCondition]
    is_sure: bool
    place: str

    @property
    def status(self) -> int:
        """Return the status with which a flag redirects or refuses, or 200 if none does."""
        if "f" in self.flags:
            return 403
        if "g" in self.flags:
            return 410
        if "r" in self.flags:
            return status_in(self.flags["r"]) or 302
        return 200

    @property
    def path_condition(self) -> PathPattern | None:
        """Return PATTERN if the rule's only condition is `RewriteCond %{REQUEST_URI} PATTERN`, or else None."""
        if len(self.conditions) != 1:
            return None
        condition = self.conditions[0]
        must_match = condition.is_sure and not condition.is_negated and not condition.is_or
        return condition.pattern if must_match and condition.text == "%{REQUEST_URI}" else None

    @property
    def may_affect_file(self) -> bool:
        """Return whether this rule could change the response for an existing file, if no earlier rule has done so.

        It cannot if it only sets variables or steers other rules, or if it requires `%{REQUEST_FILENAME} !-f`.
        """
        if self.target == "-" and self.status == 200:  # It only sets variables, or steers other rules.
            return False
        follows_or = False
        for condition in self.conditions:
            needs_no_file = condition.text == "%{REQUEST_FILENAME}" and condition.test == "-f" and condition.is_negated
            has_alternative = follows_or or condition.is_or
            if needs_no_file and condition.is_sure and not has_alternative:
                return False
            follows_or = condition.is_or
        return True


class _Arguments(NamedTuple):
    """The arguments of a `RewriteRule` or a `RewriteCond`."""

    first: str
    second: str
    flags: list[tuple[str, str]]  # the short name and the value of each


def rules_in(lines: list[Directive], tally: Tally) -> Iterator[RewriteRule]:
    """Yield the valid rules among these lines."""
    conditions: list[RewriteCondition] = []
    for line in lines:
        if line.name == "rewritecond":
            conditions.append(_parse_condition(line))
        elif line.name == "rewriterule":
            rule = _parse_rule(line, conditions, tally)
            if rule:
                yield rule
            if line.is_sure:
                conditions = []
            else:  # If Apache skips this rule, its conditions apply to the next one.
                conditions = [condition._replace(is_sure=False) for condition in conditions if condition.is_sure]


def _parse_rule(line: Directive, conditions: list[RewriteCondition], tally: Tally) -> RewriteRule | None:
    arguments = _arguments_of(line)
    if not arguments:
        advice = "write a pattern, a target, and any flags in brackets with no space inside, like [R=301,L]"
        report_mistake(advice, line.place, tally)
        return None
    regex, target, flag_list = arguments
    flags = dict(flag_list)
    pattern = PathPattern.of_regex(regex.removeprefix("!"), ignores_case="nc" in flags)
    if regex.startswith("!"):
        pattern = pattern._replace(is_negated=True)
    check_pattern(pattern, line.place, tally)
    variables = [value for name, value in flag_list if name == "e"]
    return RewriteRule(pattern, target, flags, variables, conditions, line.is_sure, line.place)


def _parse_condition(line: Directive) -> RewriteCondition:
    arguments = _arguments_of(line)
    if not arguments:
        return _UNKNOWN_CONDITION._replace(is_sure=line.is_sure)
    text, written_test, flag_list = arguments
    flags = dict(flag_list)
    test = written_test.removeprefix("!")
    is_regex = not (test in FILE_TESTS or COMPARISON.fullmatch(test) or _UNSUPPORTED_TEST.fullmatch(test))
    return RewriteCondition(
        text,
        test="" if is_regex else test,
        pattern=PathPattern.of_regex(test, ignores_case="nc" in flags) if is_regex else None,
        is_negated=written_test.startswith("!"),
        ignores_case="nc" in flags,
        is_or="or" in flags,
        is_sure=line.is_sure and text.lower() != "expr",
    )


def _arguments_of(line: Directive) -> _Arguments | None:
    """Split a line into two words and any `[flags]`. Return None if it does not have that form."""
    words = ["".join(groups) for groups in _WORD.findall(line.text)]
    if len(words) < 2:
        return None
    flags = []
    if len(words) > 2:
        if not (words[2].startswith("[") and words[2].endswith("]")):
            return None
        for flag in words[2][1:-1].split(","):
            name, _, value = flag.strip().partition("=")
            name = name.lower()
            flags.append((_SHORT_FLAGS.get(name, name), value))
    return _Arguments(words[0], words[1], flags)
