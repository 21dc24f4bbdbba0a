"""Reads the directives of mod_alias: `Redirect`, `RedirectMatch`, `RedirectPermanent` and `RedirectTemp`."""

import re
from typing import NamedTuple

from fsmap.hosts.apache.sections import Section, SectionKind
from fsmap.hosts.apache.syntax import Directive, escaped, readable, status_in
from fsmap.hosts.files import check_pattern, report_mistake
from fsmap.hosts.path_index import PathIndex
from fsmap.hosts.patterns import ANY_PATH, PathPattern
from fsmap.scan.tally import Tally

_DEFAULT_STATUS = {"redirect": 302, "redirectmatch": 302, "redirectpermanent": 301, "redirecttemp": 302}
_GROUP_OR_ESCAPE = re.compile(r"\$(?P<group>\d)|\\(?P<escaped>.)")


class Alias(NamedTuple):
    """One `Redirect` line, or a line of a related directive."""

    pattern: PathPattern
    status: int
    target: str | None  # None if it is unknown
    is_regex: bool  # if false, it matches a path and everything below that path
    is_sure: bool
    place: str

    @property
    def literal_source(self) -> str | None:
        """Return the path that the line is written for, or None if it has a wildcard."""
        return self.pattern.only_path if self.is_regex else self.pattern.start

    def target_for(self, path: str) -> str | None:
        """Return where a path that matches is redirected to, or None if that is unknown."""
        if not self.target:
            return self.target
        if not self.is_regex:
            return readable(self.target) + escaped(path[len(self.pattern.start) :])
        groups = self.pattern.groups(path) if "$" in self.target else {}
        if groups is None:
            return None
        target = _GROUP_OR_ESCAPE.sub(lambda token: token["escaped"] or groups.get(token["group"], ""), self.target)
        before_query, question_mark, query = target.partition("#")[0].partition("?")
        return escaped(before_query) + question_mark + readable(query)


class Aliases:
    """The `Redirect` lines of one file, with an index of their patterns."""

    def __init__(self, lines: list[Alias]) -> None:
        self.lines = lines
        self.index = PathIndex([line.pattern for line in lines])


def aliases_in(sections: list[Section], tally: Tally) -> list[Alias]:
    aliases = []
    for section in sections:
        for line in section.directives:
            if line.name in _DEFAULT_STATUS:
                alias = _parse(line, tally, is_sure=line.is_sure and section.kind is SectionKind.FOLDER)
                if alias:
                    aliases.append(alias)
    return aliases


def _parse(line: Directive, tally: Tally, is_sure: bool) -> Alias | None:
    """Parse the arguments `[STATUS] PATH [TARGET]`. Return None if they are invalid."""
    words = line.words
    status = status_in(words[0]) if words else None
    if status:
        del words[0]
    else:
        status = _DEFAULT_STATUS[line.name]

    expected_count = 2 if 300 <= status < 400 else 1
    if line.name == "redirect" and len(words) == expected_count - 1:  # With no path, it is for the whole folder.
        return Alias(ANY_PATH, status, target=None, is_regex=False, is_sure=False, place=line.place)
    if len(words) != expected_count:
        report_mistake("write a status and a path, then a target only if the status is 3xx", line.place, tally)
        return None

    source = words[0]
    is_regex = line.name == "redirectmatch"
    if is_regex:
        pattern = PathPattern.of_regex(source)
        check_pattern(pattern, line.place, tally)
    elif source:
        path = re.sub("/+", "/", source) if "//" in source else source
        pattern = PathPattern(path, "" if path.endswith("/") else "^(?:/|$)")
    else:
        return None
    return Alias(pattern, status, words[-1], is_regex, is_sure, line.place)
