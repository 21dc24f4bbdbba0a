"""Finds the `[[rules]]` entry for a page. A pattern that matches a folder covers all that is under it."""

from fsmap.errors import UsageError
from fsmap.scan import ignore
from fsmap.settings import Rule


class RuleBook:
    def __init__(self, rules: tuple[Rule, ...]) -> None:
        self._rules = rules
        patterns = []
        for number, rule in enumerate(rules, 1):
            if not (pattern := ignore.parse_rule(rule.match, f"[[rules]] number {number}")):
                raise UsageError(f"[[rules]] number {number}: `{rule.match}` can match nothing. Use * for every page.")
            patterns.append(pattern)
        self._numbers = {pattern.place: number for number, pattern in enumerate(patterns)}
        self._patterns = ignore.rules_of(tuple(patterns))

    def for_pages(self, folder: bytes, names: list[bytes]) -> list[Rule | None]:
        inherited, above = -1, b""
        for step in folder.split(b"/")[:-1]:
            inherited = max(inherited, self._last_match(self._patterns.at(above), step, True))
            above += step + b"/"
        matcher = self._patterns.at(folder)
        numbers = (max(inherited, self._last_match(matcher, name, False)) for name in names)
        return [self._rules[number] if number >= 0 else None for number in numbers]

    def _last_match(self, matcher: ignore.Matcher, name: bytes, is_folder: bool) -> int:
        matches = matcher.matches(name, is_folder) if matcher.may_match(name) else None
        return self._numbers[matches[0].place] if matches else -1
