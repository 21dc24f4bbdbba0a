"""The `staticwebapp.config.json` of Azure Static Web Apps."""

import re
from collections.abc import Iterator, Sequence

from fsmap.rules.hosts.answers import HostAnswer, PageRequest, answer_with
from fsmap.rules.hosts.documents import Fields
from fsmap.rules.hosts.json_headers import edits_in_object
from fsmap.rules.hosts.paths import ANY_PATH, PathPattern
from fsmap.rules.hosts.routes import Route, Routes

_AFTER_THE_STAR = re.compile(r"(?:\.(\w+)|\.\{(\w+(?:,\w+)*)\})?", re.ASCII)


def azure_responder(document: Fields) -> Routes:
    if document.text("trailingSlash").lower() not in ("", "always", "never", "auto"):
        document.warn("trailingSlash should be always, never or auto")
    return Routes([*_routes(document)], _with_index)


def _routes(document: Fields) -> Iterator[Route]:
    if edits := edits_in_object(document.table("globalHeaders")):
        yield Route(ANY_PATH, edits=edits, is_last=False)
    for rule in document.tables("routes"):
        methods = [method.upper() for method in rule.texts("methods")]
        if (pattern := _pattern_of(rule)) and (not methods or "GET" in methods):
            yield Route(pattern, _answer_of(rule), edits=edits_in_object(rule.table("headers")))


def _answer_of(rule: Fields) -> HostAnswer | None:
    if (roles := rule.texts("allowedRoles")) and "anonymous" not in map(str.lower, roles):
        return HostAnswer("refused", "the host keeps it for a role", rule.place)
    target = rule.text("redirect")
    return answer_with(rule.status("statusCode", 302 if target else 200), rule.place, target)


def _pattern_of(rule: Fields) -> PathPattern | None:
    start, star, end = rule.text("route").partition("*")
    if not (start or star) or not (kinds := _AFTER_THE_STAR.fullmatch(end)):
        rule.warn("its route should be a path, which may end in *, *.ext or *.{a,b}")
        return None
    if not end:
        return PathPattern(start, "" if star else "^$")
    return PathPattern(start, rf"\.(?:{(kinds[1] or kinds[2]).replace(',', '|')})$")


def _with_index(request: PageRequest) -> Sequence[str]:
    path = request.path
    return (path, f"{path.removesuffix('/')}/index.html") if request.is_index else (path,)
