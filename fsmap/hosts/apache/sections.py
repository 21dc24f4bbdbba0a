"""Sorts a file's directives into the sections that Apache merges: the folder's own, each `<Files>` and each `<If>`."""

import operator
import re
from collections.abc import Iterable
from enum import IntEnum
from functools import cached_property
from typing import Generic, NamedTuple, TypeVar

from fsmap.hosts.apache.syntax import Directive, directives_in
from fsmap.hosts.path_index import PathIndex
from fsmap.hosts.patterns import ANY_PATH, PathPattern
from fsmap.scan.rulefiles import RuleFile
from fsmap.scan.tally import Tally

# A site that names one of these modules relies on it, so it counts as loaded. Any other module may well be missing.
_USUAL_MODULE = re.compile(r"(?:mod_)?(?:auth\w*|access_compat|alias|core|dir|headers|mime|rewrite|version)(?:\.c)?")
_VERSION_TEST = re.compile(r"(!?)(<=|>=|<|>|==?|)\s*([0-9]{1,4}(?:\.[0-9]{1,4}){0,2})")
_COMPARISONS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}
_OLDEST_VERSION = (2, 4, 1)
_NEWEST_VERSION = (2, 4, 9999)
_GLOB_TOKEN = re.compile(r"\\.|\[[!^]?+[^\[\]]++\]|.", re.DOTALL)

_T = TypeVar("_T")


class SectionKind(IntEnum):
    """The kinds of section, in the order in which Apache merges them."""

    FOLDER = 0
    FILES = 1
    IF = 2


class Section(NamedTuple):
    """A group of directives that apply to the same files.

    A container such as `<IfModule>` is not a section. Its directives belong to the section that encloses it.
    """

    kind: SectionKind
    names: PathPattern  # matches the names of the files that it applies to
    directives: list[Directive]
    place: str = ""


class ByFileName(Generic[_T]):
    """A lookup from a file's name to the values, such as access policies, whose sections apply to that file.

    The sections come from the `.htaccess` files of one folder and of the folders above it.
    """

    def __init__(self, entries: Iterable[tuple[Section, _T]] = ()) -> None:
        self.entries = sorted(entries, key=lambda entry: entry[0].kind)

    def matching(self, name: str) -> list[tuple[_T, bool]]:
        """Return each value whose section may match, with whether it certainly does. A later value takes precedence."""
        if not self.entries:
            return []
        matches = []
        for position, is_sure in self._index.matching(name):
            _, value = self.entries[position]
            matches.append((value, is_sure))
        return matches

    @cached_property
    def _index(self) -> PathIndex:
        return PathIndex([section.names for section, _ in self.entries])


def sections_in(file: RuleFile, tally: Tally) -> list[Section]:
    """Return the file's sections. The first holds the directives that are outside any `<Files>` or `<If>`."""
    sections = [Section(SectionKind.FOLDER, ANY_PATH, [])]
    _sort_into(sections, sections[0], directives_in(file, tally), is_sure=True, is_for_get=True)
    return sections


def _sort_into(
    sections: list[Section], current: Section, directives: list[Directive], is_sure: bool, is_for_get: bool
) -> None:
    """Add the directives to the `current` section, and add to `sections` each new section that they open."""
    for directive in directives:
        children = directive.children
        if children is None or directive.name.startswith("require"):  # `access.py` reads inside `<RequireAll>`.
            if not is_sure or not is_for_get:
                directive = directive._replace(is_sure=is_sure and directive.is_sure, is_for_get=is_for_get)
            current.directives.append(directive)
        elif directive.name in ("files", "filesmatch"):
            inner = Section(max(current.kind, SectionKind.FILES), _file_names_of(directive), [], directive.place)
            sections.append(inner)
            _sort_into(sections, inner, children, is_sure and current.kind is SectionKind.FOLDER, is_for_get)
        elif directive.name in ("if", "elseif", "else"):
            inner = current._replace(kind=SectionKind.IF, directives=[])
            sections.append(inner)
            _sort_into(sections, inner, children, is_sure=False, is_for_get=is_for_get)
        elif directive.name in ("limit", "limitexcept"):
            _sort_into(sections, current, children, is_sure, is_for_get and covers_get(directive))
        else:
            applies = container_applies(directive)
            if applies is not False:
                _sort_into(sections, current, children, is_sure and applies is True, is_for_get)


def container_applies(container: Directive) -> bool | None:
    """Return whether Apache obeys the lines in a container such as `<IfModule>`, or None if that is unknown."""
    test = " ".join(container.words)
    if container.name == "ifmodule":
        module = test.removeprefix("!").removesuffix("_module")
        if _USUAL_MODULE.fullmatch(module):
            return not test.startswith("!")
    if container.name == "ifversion":
        return _passes_version_test(test)
    return None


def _passes_version_test(test: str) -> bool | None:
    """Return whether Apache 2.4 passes the test of an `<IfVersion>`, or None if that may depend on its release."""
    parts = _VERSION_TEST.fullmatch(test)
    if not parts:
        return None
    negation, comparison, number = parts.groups()
    version = (*map(int, number.split(".")), 0, 0)[:3]
    if _OLDEST_VERSION <= version <= _NEWEST_VERSION:
        return None
    passes: bool = _COMPARISONS.get(comparison, operator.eq)(_OLDEST_VERSION, version)
    return not passes if negation else passes


def covers_get(limit: Directive) -> bool:
    """Return whether a `<Limit>` or `<LimitExcept>` applies to GET. Apache treats HEAD as GET."""
    names_get = "GET" in limit.words or "HEAD" in limit.words
    return not names_get if limit.name == "limitexcept" else names_get


def _file_names_of(container: Directive) -> PathPattern:
    """Return the pattern of a `<Files>` or `<FilesMatch>`."""
    first, second, *_ = [*container.words, "", ""]
    if first == "~":
        return PathPattern.of_regex(second)
    if container.name == "filesmatch":
        return PathPattern.of_regex(first)
    return PathPattern.of_regex(f"^{_GLOB_TOKEN.sub(_regex_for_glob_token, first)}$")


def _regex_for_glob_token(token: re.Match[str]) -> str:
    text = token[0]
    if text.startswith("[") and len(text) > 1:
        return text.replace("[!", "[^", 1)
    return {"*": ".*", "?": "."}.get(text) or re.escape(text[-1])
