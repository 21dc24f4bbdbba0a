"""Models Azure Static Web Apps, which is configured by `staticwebapp.config.json`."""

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
_EXTENSIONS = re.compile(r"\.(\w+)|\.\{(\w+(?:,\w+)*)\}", re.ASCII)  # `.a` or `.{a,b}`
# For each value of `trailingSlash`, these are the spellings of files and of indexes.
_USUAL_SPELLINGS = {"always": ("slash", "slash"), "never": ("bare", "bare"), "auto": ("bare", "slash")}
_MAX_BYTES = 20 * 1024
_EXTRA_BYTES_PER_LINE = 12  # for the indent, the comma and the line break


def _read(files: HostFiles, settings: Settings, tally: Tally) -> HostConfig:
    document = json_in(files[_FILE], tally) if _FILE in files else Fields({}, "", tally)
    style = _style(document)
    return HostConfig(list(_routes(document)), style, paths_to_match=_paths_to_match)


def _style(document: Fields) -> Style:
    trailing_slash = document.text("trailingSlash").lower()
    if trailing_slash in _USUAL_SPELLINGS:
        for_files, for_indexes = _USUAL_SPELLINGS[trailing_slash]
        return Style(Spellings.only(for_files, is_stated=True), Spellings.only(for_indexes, is_stated=True))
    if trailing_slash:
        document.warn("trailingSlash should be always, never or auto")
    return Style(Spellings.all("keep"), Spellings.all("slash"))


def _routes(document: Fields) -> Iterator[Route]:
    global_edits = edits_in_object(document.table("globalHeaders"))
    if global_edits:
        yield Route(ANY_PATH, headers=global_edits, is_last=False)

    for rule in document.tables("routes"):
        methods = [method.upper() for method in rule.texts("methods")]
        pattern = _pattern(rule.text("route"))
        if not pattern:
            rule.warn("its route should be a path, which may end in *, *.ext or *.{a,b}")
        elif not methods or "GET" in methods:
            yield _route(pattern, rule)._replace(headers=edits_in_object(rule.table("headers")))

    fallback = _fallback_route(document.table("navigationFallback"))
    if fallback:
        yield fallback


def _route(pattern: PathPattern, rule: Fields) -> Route:
    roles = [role.lower() for role in rule.texts("allowedRoles")]
    if roles and "anonymous" not in roles:
        return Route(pattern, 401, place=rule.place, cause="it needs a login with a certain role")

    target = _absolute(rule.text("redirect"))
    if not target:
        status = rule.status("statusCode", 200)
        return Route(pattern, status, _absolute(rule.text("rewrite")), rule.place, may_miss=True)

    def leads_elsewhere(request: Request) -> bool:
        return resolve(target, request.url) != request.url

    status = rule.status("statusCode", 302)
    return Route(pattern, status, target, rule.place, condition=leads_elsewhere, source=pattern.only_path or "")


def _fallback_route(fallback: Fields) -> Route | None:
    target = fallback.text("rewrite")
    if not target:
        return None
    excluded = [_pattern(_absolute(route)) for route in fallback.texts("exclude")]

    def is_not_excluded(request: Request) -> bool:
        return not any(pattern.matches(request.path) for pattern in excluded if pattern)

    return Route(ANY_PATH, 200, _absolute(target), fallback.place, beats_files=False, condition=is_not_excluded)


def _absolute(target: str) -> str:
    """Add the leading slash that Azure lets a path omit."""
    if not target or target.startswith("/") or "://" in target:
        return target
    return f"/{target}"


def _pattern(route: str) -> PathPattern | None:
    """Return the pattern for a rule's `route`, or None if that is invalid."""
    if not route:
        return None
    start, star, after_star = route.partition("*")
    if not star:
        return PathPattern(route)
    if not after_star:
        return PathPattern(start, "")
    extensions = _EXTENSIONS.fullmatch(after_star)
    if not extensions:
        return None
    alternatives = (extensions[1] or extensions[2]).replace(",", "|")
    return PathPattern(start, rf"\.(?:{alternatives})$")


def _paths_to_match(request: Request) -> Sequence[str]:
    """Return the paths to match the routes against: the request's path, and perhaps the `index.html` below it.

    On Azure, a route for `/a/index.html` also matches `/a/` and `/a`. The index is not included if the path contains a
    dot, or if the path is `/a` and the file `a.html` exists.
    """
    path = request.path
    if "." in path:
        return [path]
    address = request.address_of(path) or b""
    if not path.endswith("/") and request.files.is_file(address + b".html"):
        return [path]
    return [path, f"{path.removesuffix('/')}/index.html"]


def _write(old: str, new: str, origin: str) -> list[str]:
    if "*" in old:
        return []
    return [json.dumps({"route": _route_for(old), "redirect": new, "statusCode": 301})]


def _route_for(path: str) -> str:
    """Return the `route` value to write in a redirect from `path`.

    For `/a/` it is `/a/index.html`, which Azure also matches against the folder's URL. Azure does not do that for a
    path that contains a dot, so such a path is returned unchanged, as is any path without a trailing slash.
    """
    if path.endswith("/") and "." not in path:
        return f"{path}index.html"
    return path


def _has_route_for(files: HostFiles, path: str) -> bool:
    return _FILE in files and _route_for(path).lower() in _routed_paths(files[_FILE])


@lru_cache(maxsize=1)
def _routed_paths(file: RuleFile) -> set[str]:
    rules = json_in(file, Tally()).tables("routes")
    return {_route_for(rule.text("route")).lower() for rule in rules}


def _over_limit(files: HostFiles, lines: Sequence[str]) -> str:
    old_size = len(files[_FILE].data) if _FILE in files else 0
    added_size = sum(len(line) + _EXTRA_BYTES_PER_LINE for line in lines)
    return "20 KB for the file" if old_size + added_size > _MAX_BYTES else ""


HOST = Host(
    "Azure",
    _read,
    project_files=[_FILE],
    signs=[Sign(_FILE)],
    redirect_syntax=RedirectSyntax(
        where=f'the list "routes" in {_FILE}',
        writers=[_write],
        file=_FILE,
        list_at=lambda files, settings: ["routes"],
        over_limit=_over_limit,
        has_rule_for=_has_route_for,
    ),
)
