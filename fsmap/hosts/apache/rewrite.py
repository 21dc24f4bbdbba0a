"""`RewriteRule` and `RewriteCond`.

A condition is settled if it follows from the request, the base URL and the files. Cookies and clients are not known.
"""

import operator
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache
from typing import NamedTuple, Self
from urllib.parse import quote, urlsplit

from fsmap import messages
from fsmap.hosts.apache.syntax import ConfigSection, Directive, decoded, escaped, readable, status_in
from fsmap.hosts.files import checked, warn_of
from fsmap.hosts.path_index import PathIndex
from fsmap.hosts.patterns import UNSETTLED, PathPattern
from fsmap.hosts.responses import MADE_UP_NAME, REDIRECTS, UNKNOWN, Request, Response
from fsmap.scan.tally import Tally
from fsmap.standards.urls import resolve
from fsmap.system import shortcuts

DOCUMENT_ROOT = "/document-root"  # stands for the server's folder, whose real path is not known

_WORD = re.compile(r""""((?:\\\s|[^"])*+)"?|'((?:\\\s|[^'])*+)'?|((?:\\\s|\S)++)""", re.ASCII)
_REFERENCE = re.compile(r"\\(.)|([$%])([0-9])|%\{([^{}]*+)\}|\$\{", re.DOTALL)
_ABSOLUTE = re.compile(r"(?:https?|ftp)://|mailto:", re.IGNORECASE)
_COMPARISON = re.compile(r"(<=|>=|<|>|=)(.*)", re.DOTALL)
_OPERATORS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge, "=": operator.eq}
_UNSETTLED_TEST = re.compile(r"-(?:[lLhxFU]|(?:eq|ge|gt|le|lt|ne).+)")
_SHORT_FLAGS = {"redirect": "r", "forbidden": "f", "gone": "g", "last": "l", "nocase": "nc", "chain": "c", "skip": "s"}
_SHORT_FLAGS |= {"next": "n", "proxy": "p", "passthrough": "pt", "nosubreq": "ns", "noescape": "ne", "ornext": "or"}
_SHORT_FLAGS |= {"qsappend": "qsa", "qsdiscard": "qsd", "discardpath": "dpi", "env": "e"}
_QUERIES_REMEMBERED = 16


class Rewritten(NamedTuple):
    """An internal redirect: the request starts again with another path."""

    path: str
    query: str
    place: str
    is_final: bool = False  # `[END]`
    environment: Mapping[str, str | None] = {}


class Attempt(NamedTuple):
    """One pass of a request through Apache."""

    request: Request
    path: str  # unescaped
    query: str
    is_final: bool = False  # whether no rule may rewrite it again
    is_for_index: bool = False  # whether Apache asks for it by itself, in search of an index or a fallback
    environment: Mapping[str, str | None] = {"REDIRECT_STATUS": ""}

    def again(self, path: str, rewritten: Rewritten) -> "Attempt":
        environment = {f"REDIRECT_{name}": value for name, value in rewritten.environment.items()}
        environment["REDIRECT_STATUS"] = "200"
        return Attempt(self.request, path, rewritten.query, self.is_final or rewritten.is_final, False, environment)

    def for_index(self, path: str) -> "Attempt":
        return self._replace(path=path, is_for_index=True)

    def is_file(self, filename: str) -> bool | None:
        path = self._in_site(filename)
        return None if path is None else self.request.files.is_file(path)

    def is_folder(self, filename: str) -> bool | None:
        path = self._in_site(filename + "/")
        return None if path is None else not path or self.request.files.is_folder(path.rstrip(b"/"))

    def _in_site(self, filename: str) -> bytes | None:
        path = re.sub("//+", "/", filename.removeprefix(DOCUMENT_ROOT))
        return self.request.address_of(escaped(path))


class _Condition(NamedTuple):
    text: str  # to be expanded
    test: str  # `-f`, `=text` or the like. Empty for a regex
    pattern: PathPattern | None
    is_negated: bool
    ignores_case: bool
    is_or: bool  # whether it joins the next with "or"
    is_sure: bool


class _Rule(NamedTuple):
    pattern: PathPattern
    target: str
    flags: Mapping[str, str]
    variables: list[str]  # that `[E=name:value]` sets
    conditions: list[_Condition]
    is_sure: bool
    place: str

    @property
    def path_condition(self) -> PathPattern | None:
        """The pattern of its only condition, if that is one which the request's path must match."""
        if len(self.conditions) != 1:
            return None
        only = self.conditions[0]
        is_required = only.is_sure and not (only.is_negated or only.is_or)
        return only.pattern if is_required and only.text == "%{REQUEST_URI}" else None

    @property
    def may_affect_file(self) -> bool:
        """Return whether this can be the first rule that changes the response to a request for an existing file."""
        if self.target == "-" and self.status == 200:  # It only sets variables, or steers other rules.
            return False
        is_alternative = False
        for condition in self.conditions:
            needs_no_file = condition.text == "%{REQUEST_FILENAME}" and condition.test == "-f" and condition.is_negated
            if needs_no_file and condition.is_sure and not (is_alternative or condition.is_or):
                return False
            is_alternative = condition.is_or
        return True

    @property
    def status(self) -> int:
        """200 unless a flag redirects or refuses."""
        flags = self.flags
        return 403 if "f" in flags else 410 if "g" in flags else (status_in(flags["r"]) or 302) if "r" in flags else 200


@dataclass(slots=True)
class _State:
    """What the rules have made of a request so far. With no attempt, only the site and the query are known."""

    site: Mapping[str, str]
    query: str
    attempt: Attempt | None = None
    filename: str = ""
    environment: dict[str, str | None] = field(default_factory=dict)
    rule_match: tuple[PathPattern, str] | None = None  # for `$1`
    condition_match: tuple[PathPattern, str] | None = None  # for `%1`

    def expand(self, text: str, escapes_groups: bool = False) -> str | None:
        """None if it holds anything that is not known."""
        pieces, end = [], 0
        for found in _REFERENCE.finditer(text):
            if found[3]:
                value = self._group(self.rule_match if found[2] == "$" else self.condition_match, found[3])
                value = quote(value, safe="", encoding="latin-1") if value and escapes_groups else value
            else:
                value = found[1] or self._variable(found[4] or "")
            if value is None:
                return None
            pieces += [text[end : found.start()], value]
            end = found.end()
        return "".join([*pieces, text[end:]])

    def _group(self, match: tuple[PathPattern, str] | None, number: str) -> str | None:
        if not match:
            return "" if self.attempt else None
        groups = match[0].groups(match[1])
        return None if groups is None else groups.get(number, "")

    def _variable(self, name: str) -> str | None:
        if (name := name.upper()) == "QUERY_STRING":
            return self.query
        if name in self.site or not (attempt := self.attempt):
            return self.site.get(name)
        if name.startswith("ENV:"):
            return self.environment.get(name.removeprefix("ENV:"))
        request = attempt.request
        if name == "THE_REQUEST":
            return f"GET {request.path}{'?' * bool(request.query)}{request.query} HTTP/1.1"
        if name == "IS_SUBREQ":
            return str(attempt.is_for_index).lower()
        filename = self.filename
        return {"REQUEST_URI": attempt.path, "REQUEST_FILENAME": filename, "SCRIPT_FILENAME": filename}.get(name)

    def holds(self, conditions: list[_Condition]) -> bool | None:
        """None if that cannot be settled."""
        self.condition_match = None
        overall: bool | None = True
        either: list[bool | None] = []  # the outcomes in this run of conditions that are joined with "or"
        for position, condition in enumerate(conditions, 1):
            if True not in either:
                either.append(self._test(condition))
            if not condition.is_or:
                if True not in either and None not in either:
                    return False
                overall, either = (overall if True in either else None), []
            elif position == len(conditions):  # Apache takes a last "or" as true
                break
        return overall

    def _test(self, condition: _Condition) -> bool | None:
        text = self.expand(condition.text) if condition.is_sure else None
        outcome: bool | None = None
        if condition.pattern:
            outcome = None if text is None else condition.pattern.matches(text)
            if outcome is not False and not condition.is_negated:
                self.condition_match = (condition.pattern, text or "") if outcome else (UNSETTLED, "")
        elif text is not None and (comparison := _COMPARISON.fullmatch(condition.test)):
            sides = [text, "" if comparison[2] == '""' else comparison[2]]
            left, right = ((len(side), side.lower() if condition.ignores_case else side) for side in sides)
            outcome = _OPERATORS[comparison[1]](left, right)
        elif text is not None and self.attempt and condition.test in ("-f", "-s", "-d"):
            if text.startswith(DOCUMENT_ROOT):
                outcome = self.attempt.is_folder(text) if condition.test == "-d" else self.attempt.is_file(text)
            elif not condition.text.startswith("/"):  # a URL's path, which is not one on the server's disk
                outcome = False
        return None if outcome is None else outcome != condition.is_negated


class _RuleList:
    """The rules of one folder, with those that it inherits."""

    def __init__(self, rules: list[_Rule], site: Mapping[str, str]) -> None:
        self.rules, self._site = rules, site
        self._possible = lru_cache(_QUERIES_REMEMBERED)(self._find_possible)
        # A rule may have a pattern for every path, and name its own in a condition. Thousands are then found by that.
        guards = {position: rule.path_condition for position, rule in enumerate(rules)} if shortcuts.ENABLED else {}
        self._guarded = {position: guard for position, guard in guards.items() if guard}
        self._guarded_positions, self._guards = list(self._guarded), PathIndex(list(self._guarded.values()))

    def matching(self, subject: str, url_path: str, query: str, start: int = 0) -> list[tuple[int, bool]]:
        """Return the position of each rule from `start` on that may match `subject`, and whether it surely does."""
        matches = []
        positions, index = self._possible(query)
        for number, is_sure in index.matching(subject):
            if positions[number] >= start:
                matches.append((positions[number], is_sure))
        if self._guarded:
            for number, _ in self._guards.matching(url_path):
                position = self._guarded_positions[number]
                outcome = self.rules[position].pattern.matches(subject)
                if position >= start and outcome is not False:
                    matches.append((position, bool(outcome)))
            matches.sort()
        return matches

    def _find_possible(self, query: str) -> tuple[list[int], PathIndex]:
        """The rules that the site and the query alone do not rule out. Hundreds may be for one old query each."""
        state = _State(self._site, query)
        positions = [
            position
            for position, rule in enumerate(self.rules)
            if not shortcuts.ENABLED or (position not in self._guarded and state.holds(rule.conditions) is not False)
        ]
        return positions, PathIndex([self.rules[position].pattern for position in positions])


@dataclass(frozen=True)
class Rewrites:
    """The `Rewrite` lines that count in a folder."""

    site: Mapping[str, str]  # the variables that follow from the base URL
    base_path: str
    rules: _RuleList
    folder: str = ""  # of the nearest file with such lines. Patterns see the path below it
    rewrite_base: str | None = None
    is_on: bool | None = False
    options: frozenset[str] = frozenset()
    doubt: str = ""  # the place of a line that may or may not turn them on, or replace them

    @classmethod
    def of(cls, base_url: str) -> Self:
        url = urlsplit(base_url)
        https = "on" if url.scheme == "https" else "off"
        site = dict.fromkeys(("HTTPS", "ENV:HTTPS", "HTTP:X-FORWARDED-SSL", "HTTP:FRONT-END-HTTPS"), https)
        site |= dict.fromkeys(("REQUEST_SCHEME", "HTTP:X-FORWARDED-PROTO"), url.scheme)
        site |= dict.fromkeys(("HTTP_HOST", "HTTP:HOST"), url.netloc)
        site |= dict.fromkeys(("SERVER_PORT", "HTTP:X-FORWARDED-PORT"), str(url.port or (443 if https == "on" else 80)))
        site |= dict.fromkeys(("DOCUMENT_ROOT", "CONTEXT_DOCUMENT_ROOT"), DOCUMENT_ROOT)
        site |= {"SERVER_NAME": url.hostname or "", "HTTP:CF-VISITOR": f'{{"scheme":"{url.scheme}"}}'}
        site |= {"REQUEST_METHOD": "GET", "SERVER_PROTOCOL": "HTTP/1.1"}
        return cls(site, decoded(url.path), _RuleList([], site))

    def with_file(self, sections: list[ConfigSection], folder: str, tally: Tally) -> "Rewrites":
        """Any such line in a file discards the rules from above, unless an option inherits them."""
        own, *others = ([line for line in each.directives if line.name.startswith("rewrite")] for each in sections)
        new = replace(self, doubt=self.doubt or next((line.place for lines in others for line in lines), ""))
        if not own:
            return new
        bases = [line.words[0] for line in own if line.name == "rewritebase" and line.words]
        new = replace(new, folder=folder, rewrite_base=bases[-1].rstrip("/") + "/" if bases else None)
        for line in own:
            if line.name == "rewriteengine":
                is_on = [word.lower() for word in line.words[:1]] == ["on"]
                is_sure = line.is_sure or is_on == new.is_on
                new = replace(new, is_on=is_on if is_sure else None, doubt=new.doubt if is_sure else line.place)
        if options := [line for line in own if line.name == "rewriteoptions"]:
            doubt = new.doubt or next((line.place for line in options if not line.is_sure), "")
            new = replace(new, options=frozenset(word.lower() for each in options for word in each.words), doubt=doubt)
        rules = [rule for rule in _rules_in(own, tally) if not new._is_for_other_origin(rule, tally)]
        handed_down = frozenset() if "ignoreinherit" in new.options else self.options
        if "inherit" in new.options or "inheritdown" in handed_down:
            rules = rules + self.rules.rules
        elif "inheritbefore" in new.options or "inheritdownbefore" in handed_down:
            rules = self.rules.rules + rules
        return replace(new, rules=_RuleList(rules, self.site))

    def literal_sources(self) -> Iterator[str]:
        for rule in self.rules.rules:
            if rule.status in REDIRECTS and not rule.conditions and (path := rule.pattern.only_path) is not None:
                yield self.base_path + self.folder + path
            elif rule.status in REDIRECTS and rule.path_condition and rule.path_condition.only_path:
                yield rule.path_condition.only_path

    def may_affect_file(self, url_path: str) -> bool:
        """Return whether a rewrite may apply when an existing file is requested by its own path, with no query."""
        if self.doubt:
            return True
        subject = url_path.removeprefix(self.base_path + self.folder)
        return bool(self._rules_for_files.matching(subject, url_path, ""))

    @cached_property
    def _rules_for_files(self) -> _RuleList:
        return _RuleList([rule for rule in self.rules.rules if rule.may_affect_file], self.site)

    def apply(self, attempt: Attempt, filename: str, below: str) -> Response | Rewritten | None:
        """None if the request goes on as it was. `filename` and `below` are its path, split where the disk has none."""
        request, prefix = attempt.request, DOCUMENT_ROOT + self.base_path + self.folder
        if self.doubt and request.holds(None, self.doubt):
            return Response(UNKNOWN, self.doubt)
        if self.is_on is False or attempt.is_final or not self.rules.rules or filename + "/" == prefix:
            return None
        state = _State(self.site, attempt.query, attempt, filename, dict(attempt.environment))
        last: _Rule | None = None  # that changed the path
        is_final, matched = False, -1
        subject = (filename + below).removeprefix(prefix)
        pending = iter(self.rules.matching(subject, attempt.path, state.query))
        while match := next(pending, None):
            position, is_sure = match
            rule, state.rule_match = self.rules.rules[position], (self.rules.rules[position].pattern, subject)
            if not self._applies(position, is_sure, matched, state):
                continue
            matched, flags = position, rule.flags
            for name, _, value in (each.partition(":") for each in rule.variables):
                state.environment[name.upper()] = state.expand(value)
            if rule.status not in (200, *REDIRECTS):
                return Response(rule.status, rule.place)
            if rule.target != "-":
                if last and _ABSOLUTE.match(
                    state.filename
                ):  # a redirect with no [L], so this rule would see a whole URL
                    return Response(UNKNOWN, last.place)
                if (target := state.expand(rule.target, "b" in flags)) is None or "n" in flags:
                    return Response(rule.status if rule.status in REDIRECTS else UNKNOWN, rule.place)
                self._substitute(state, rule, target, prefix)
                last = rule
                below = "" if "dpi" in flags else below
                if "p" in flags:
                    return Response(200, rule.place, self._url(state, rule, request))
            is_final = "end" in flags
            if is_final or "l" in flags or "pt" in flags:
                break
            skipped = int(count[:9]) if (count := flags.get("s", "")).isdecimal() else 0
            subject, matched = (state.filename + below).removeprefix(prefix), position + skipped
            pending = iter(self.rules.matching(subject, attempt.path, state.query, matched + 1))
        if last and " " in state.query and ("ne" in last.flags or not _ABSOLUTE.match(state.filename)):
            return Response(403, last.place, cause="the rule puts a space into the query, which Apache refuses")
        if not last or state.filename == filename:
            return None
        if _ABSOLUTE.match(state.filename):
            return Response(
                last.status if last.status in REDIRECTS else 302, last.place, self._url(state, last, request)
            )
        path = self._with_base(state.filename, prefix).removeprefix(DOCUMENT_ROOT)
        return Rewritten(path, state.query, last.place, is_final, state.environment)

    def _applies(self, position: int, is_sure: bool, matched: int, state: _State) -> bool:
        """For a rule whose pattern may match. `matched` is the position of the last that applied, or was skipped."""
        rules, attempt = self.rules.rules, state.attempt
        rule = rules[position]
        assert attempt
        if attempt.is_for_index and ("r" in rule.flags or "ns" in rule.flags):
            return False
        if position and "c" in rules[position - 1].flags and matched != position - 1:
            return False
        outcome = state.holds(rule.conditions)
        if outcome is None and 400 <= rule.status < 500 and not self.folder and rule.pattern.matches(MADE_UP_NAME):
            return self._singles_out(rule, state) and attempt.request.holds(None, rule.place)
        return attempt.request.holds(outcome and (True if is_sure and rule.is_sure else None), rule.place)

    def _singles_out(self, rule: _Rule, state: _State) -> bool:
        """Whether the conditions go by the path too. If not, the rule keeps out some visitors, and not some files."""
        assert state.attempt
        path = self.base_path + MADE_UP_NAME
        request = replace(state.attempt.request, path=escaped(path))
        other = _State(self.site, state.query, Attempt(request, path, state.query), DOCUMENT_ROOT + path)
        return other.holds([each for each in rule.conditions if each.pattern or each.is_or]) is False

    def _substitute(self, state: _State, rule: _Rule, target: str, prefix: str) -> None:
        path, mark, query = target.partition("?")
        kept = "" if "qsd" in rule.flags else state.query
        state.query = "&".join(filter(None, [query, kept * ("qsa" in rule.flags)])) if mark else kept
        is_absolute = _ABSOLUTE.match(path)
        state.filename = path if is_absolute or path.startswith("/") else prefix + path
        if "r" in rule.flags or "p" in rule.flags:
            state.filename = state.filename if is_absolute else self._origin + state.filename

    def _url(self, state: _State, rule: _Rule, request: Request) -> str:
        """Empty for a relative target with no `RewriteBase`, since that puts the server's own folder into the URL."""
        start = self._origin + DOCUMENT_ROOT + self.base_path + self.folder
        url = state.filename
        if url.startswith(start):
            if self.rewrite_base is None:
                return ""
            url = self._origin + self.rewrite_base + url.removeprefix(start)
        query = state.query
        if "ne" not in rule.flags:
            url, query = escaped(url), query if query == request.query else escaped(query)
        url = readable(f"{url}?{query}" if query else url)
        return resolve(url) or url

    def _with_base(self, filename: str, prefix: str) -> str:
        has_base = self.rewrite_base is not None and filename.startswith(prefix)
        return f"{self.rewrite_base}{filename.removeprefix(prefix)}" if has_base else filename

    def _is_for_other_origin(self, rule: _Rule, tally: Tally) -> bool:
        """Whether it sends the base URL to https or www, or the like. Then the base URL is wrong, or the file is."""
        texts = [each.text.upper() for each in rule.conditions]
        if not any(f"%{{{name}}}" in text for text in texts for name in self.site if "DOCUMENT_ROOT" not in name):
            return False
        path = self.base_path + self.folder
        known = {**self.site, "REQUEST_URI": path, "ENV:PROTO": self.site["REQUEST_SCHEME"]}
        state = _State(known, "", rule_match=(rule.pattern, ""))
        about_the_site = [each for each in rule.conditions if state.expand(each.text) is not None or each.is_or]
        if not (rule.pattern.matches("") or rule.pattern.matches(MADE_UP_NAME)) or not state.holds(about_the_site):
            return False
        state.rule_match = rule.pattern, "" if rule.pattern.matches("") else MADE_UP_NAME
        target = state.expand(rule.target) or ""
        if not _ABSOLUTE.match(target) or f"{target}/".startswith(f"{self._origin}/") or "p" in rule.flags:
            return False
        tally.tell(messages.RULE_MOVES_BASE, place=rule.place, origin=readable("/".join(target.split("/")[:3])))
        return True

    @property
    def _origin(self) -> str:
        return f"{self.site['REQUEST_SCHEME']}://{self.site['HTTP_HOST']}"


def _rules_in(lines: list[Directive], tally: Tally) -> Iterator[_Rule]:
    conditions: list[_Condition] = []
    for line in (line for line in lines if line.name in ("rewritecond", "rewriterule")):
        words = ["".join(word) for word in _WORD.findall(line.text)]
        is_whole = len(words) >= 2 and (not words[2:] or (words[2].startswith("[") and words[2].endswith("]")))
        written = [flag.strip().partition("=") for flag in words[2][1:-1].split(",")] if is_whole and words[2:] else []
        named = [(_SHORT_FLAGS.get(name.lower(), name.lower()), value) for name, _, value in written]
        flags = dict(named)
        if line.name == "rewritecond":
            conditions.append(_condition(words if is_whole else ["${", ""], flags, line))
            continue
        if is_whole:
            pattern = PathPattern.of_regex(words[0].removeprefix("!"), "nc" in flags)
            pattern = checked(pattern._replace(is_negated=words[0].startswith("!")), line.place, tally)
            variables = [value for name, value in named if name == "e"]
            yield _Rule(pattern, words[1], flags, variables, conditions, line.is_sure, line.place)
        else:
            warn_of("write a pattern, a target, and any flags like [R=301,L], with no space", line.place, tally)
        # If the rule is not there after all, the conditions before it bind the next one.
        conditions = [] if line.is_sure else [each._replace(is_sure=False) for each in conditions if each.is_sure]


def _condition(words: list[str], flags: Mapping[str, str], line: Directive) -> _Condition:
    text, test = words[0], words[1].removeprefix("!")
    is_regex = not (test in ("-f", "-s", "-d") or _COMPARISON.fullmatch(test) or _UNSETTLED_TEST.fullmatch(test))
    pattern = PathPattern.of_regex(test, "nc" in flags) if is_regex else None
    is_negated, is_sure = words[1].startswith("!"), line.is_sure and text.lower() != "expr"
    return _Condition(text, "" if is_regex else test, pattern, is_negated, "nc" in flags, "or" in flags, is_sure)
