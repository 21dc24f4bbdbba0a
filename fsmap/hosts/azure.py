"""Azure Static Web Apps: `staticwebapp.config.json`."""

import json
import re
from collections.abc import Iterator, Sequence
from functools import lru_cache

from fsmap.hosts.files import Fields, json_in
from fsmap.hosts.headers import edits_in_object
from fsmap.hosts.host import Host, HostConfig, HostFiles, RedirectSyntax, Sign
from fsmap.hosts.patterns import ANY_PATH, PathPattern
from fsmap.hosts.responses import Request
from fsmap.hosts.routes import Route
from fsmap.hosts.styles import Spellings, Style
from fsmap.scan.rulefiles import RuleFile
from fsmap.scan.tally import Tally
from fsmap.settings import Settings
from fsmap.standards.urls import resolve

_FILE = "staticwebapp.config.json"
_AFTER_THE_STAR = re.compile(r"(?:\.(\w+)|\.\{(\w+(?:,\w+)*)\})?", re.ASCII)
_USUAL_SPELLINGS = {"always": ("slash", "slash"), "never": ("bare", "bare"), "auto": ("bare", "slash")}
_MAX_BYTES, _ROOM_TO_INDENT = 20 * 1024, 12


def _read(files: HostFiles, settings: Settings, tally: Tally) -> HostConfig:
    document = json_in(files[_FILE], tally) if _FILE in files else Fields({}, "", tally)
    style = Style(Spellings.all("keep"), Spellings.all("slash"))
    if usual := _USUAL_SPELLINGS.get(trailing_slash := document.text("trailingSlash").lower()):
        style = Style(Spellings.only(usual[0], is_stated=True), Spellings.only(usual[1], is_stated=True))
    elif trailing_slash:
        document.warn("trailingSlash should be always, never or auto")
    return HostConfig([*_routes(document)], style, paths_to_match=_with_index)


def _routes(document: Fields) -> Iterator[Route]:
    if edits := edits_in_object(document.table("globalHeaders")):
        yield Route(ANY_PATH, headers=edits, is_last=False)
    for rule in document.tables("routes"):
        methods = [method.upper() for method in rule.texts("methods")]
        if not (pattern := _pattern(rule.text("route"))):
            rule.warn("its route should be a path, which may end in *, *.ext or *.{a,b}")
        elif not methods or "GET" in methods:
            yield _route(pattern, rule)._replace(headers=edits_in_object(rule.table("headers")))
    if target := (fallback := document.table("navigationFallback")).text("rewrite"):
        excluded = [pattern for each in fallback.texts("exclude") if (pattern := _pattern(_from_top(each)))]

        def applies(request: Request) -> bool:
            return not any(pattern.matches(request.path) for pattern in excluded)

        yield Route(ANY_PATH, 200, _from_top(target), fallback.place, beats_files=False, condition=applies)


def _route(pattern: PathPattern, rule: Fields) -> Route:
    if (roles := rule.texts("allowedRoles")) and "anonymous" not in map(str.lower, roles):
        return Route(pattern, 401, place=rule.place, cause="the host keeps it for a role")
    if not (target := _from_top(rule.text("redirect"))):
        return Route(
            pattern, rule.status("statusCode", 200), _from_top(rule.text("rewrite")), rule.place, may_miss=True
        )

    def leads_elsewhere(request: Request) -> bool:
        return resolve(target, request.url) != request.url

    status, source = rule.status("statusCode", 302), pattern.only_path or ""
    return Route(pattern, status, target, rule.place, condition=leads_elsewhere, source=source)


def _from_top(target: str) -> str:
    return target if not target or target.startswith("/") or "://" in target else f"/{target}"


def _pattern(route: str) -> PathPattern | None:
    start, star, end = route.partition("*")
    if not (start or star) or not (kinds := _AFTER_THE_STAR.fullmatch(end)):
        return None
    if not end:
        return PathPattern(start, "" if star else "^$")
    return PathPattern(start, rf"\.(?:{(kinds[1] or kinds[2]).replace(',', '|')})$")


def _with_index(request: Request) -> Sequence[str]:
    """A route for a folder's index also takes the folder, unless its path has a dot or is a file's URL."""
    path, address = request.path, request.address_of(request.path) or b""
    is_file = "." in path or (not path.endswith("/") and request.files.is_file(address + b".html"))
    return [path] if is_file else [path, f"{path.removesuffix('/')}/index.html"]


def _write(old: str, new: str, origin: str) -> list[str]:
    route = {"route": _route_for(old), "redirect": new, "statusCode": 301}
    return [] if "*" in old else [json.dumps(route)]


def _route_for(path: str) -> str:
    """The route for a folder's index takes the folder too, unless its path has a dot."""
    return f"{path}index.html" if path.endswith("/") and "." not in path else path


def _has_route_for(files: HostFiles, path: str) -> bool:
    return _FILE in files and _route_for(path).lower() in _routed_paths(files[_FILE])


@lru_cache(maxsize=1)
def _routed_paths(file: RuleFile) -> set[str]:
    return {_route_for(rule.text("route")).lower() for rule in json_in(file, Tally()).tables("routes")}


def _over_limit(files: HostFiles, lines: Sequence[str]) -> str:
    size = len(files[_FILE].data if _FILE in files else b"") + sum(len(line) + _ROOM_TO_INDENT for line in lines)
    return "20 KB for the file" if size > _MAX_BYTES else ""


HOST = Host(
    "Azure",
    _read,
    project_files=[_FILE],
    signs=[Sign(_FILE)],
    redirect_syntax=RedirectSyntax(
        f'the list "routes" in {_FILE}',
        [_write],
        _FILE,
        lambda files, settings: ["routes"],
        _over_limit,
        _has_route_for,
    ),
)
