"""Models Vercel, from `vercel.json` or `vercel.toml`, its files of bulk redirects, and `.vercelignore`."""

import json
import re
from collections.abc import Iterator, Sequence
from typing import Any
from urllib.parse import parse_qsl

from fsmap import messages
from fsmap.hosts.files import Fields, check_pattern, gitignore_in, json_in, not_uploaded_by, toml_in
from fsmap.hosts.headers import edits_in_list, edits_in_object
from fsmap.hosts.host import Host, HostConfig, HostFiles, RedirectSyntax, Sign
from fsmap.hosts.patterns import ANY_PATH, PathPattern
from fsmap.hosts.placeholders import placeholder_pattern, with_placeholders
from fsmap.hosts.regex_engines import Groups
from fsmap.hosts.responses import REDIRECTS, UNKNOWN, Request
from fsmap.hosts.routes import Condition, Route, Target
from fsmap.hosts.styles import Spellings, Style
from fsmap.hosts.vercel_bulk import bulk_files_named_in, bulk_routes
from fsmap.scan.tally import Tally
from fsmap.settings import Settings
from fsmap.standards.urls import host_of

_READABLE_CONFIG_FILES = ("vercel.json", "vercel.toml")
_CONFIG_FILES = (*_READABLE_CONFIG_FILES, "vercel.ts")
_GROUP_REFERENCE = re.compile(r"\$(\d|[A-Za-z]\w*)", re.ASCII)
_MAX_REDIRECTS = 2048


def _read(files: HostFiles, settings: Settings, tally: Tally) -> HostConfig:
    config = _config_in(files, tally)
    clean_urls = config.boolean("cleanUrls")
    trailing_slash = config.boolean("trailingSlash")
    host_name = host_of(settings.base_url)
    bulk_files = [file for name, file in files.items() if name not in (*_CONFIG_FILES, ".vercelignore")]

    routes: list[Route] = []
    for file in bulk_files:
        routes += bulk_routes(file, tally)
    routes += _style_routes(clean_urls, trailing_slash)
    routes += _legacy_routes(config, host_name, tally)
    routes += _redirects_headers_and_rewrites(config, host_name, tally)

    if "vercel.ts" in files:
        routes.append(_route_for_unread_file(files["vercel.ts"].name, "fsmap does not run its code", tally))
    bulk_path = config.text("bulkRedirectsPath")
    if bulk_path and not bulk_files:
        why = "bulkRedirectsPath names it, but it is missing, so create it before fsmap runs"
        routes.append(_route_for_unread_file(bulk_path, why, tally))

    # `.vercelignore` applies to source files, so it affects the pages only if it is in the root.
    ignored = gitignore_in(files[".vercelignore"], tally) if ".vercelignore" in files else []
    output_folder = config.text("outputDirectory")
    return HostConfig(
        routes,
        _style(clean_urls, trailing_slash),
        published_folders=[output_folder] if output_folder else [],
        not_uploaded=not_uploaded_by(ignored),
    )


def _config_in(files: HostFiles, tally: Tally) -> Fields:
    if "vercel.json" in files:
        return json_in(files["vercel.json"], tally)
    if "vercel.toml" in files:
        return toml_in(files["vercel.toml"], tally)
    return Fields({}, "", tally)


def _bulk_files(settings: Settings) -> list[str]:
    """Return the paths of the files of bulk redirects that Vercel's configuration names."""
    for name in _READABLE_CONFIG_FILES:
        for folder in (settings.folder, settings.root):
            try:
                return bulk_files_named_in(folder / name)
            except OSError:
                continue
    return []


def _route_for_unread_file(name: str, why: str, tally: Tally) -> Route:
    """Give a hint that a file's rules cannot be read, and return a route that stands in for those rules.

    The route gives the status `UNKNOWN` to every URL at which no file is found.
    """
    tally.report(messages.RULE_NOT_CHECKED, f"{name} ({why})")
    return Route(ANY_PATH, UNKNOWN, place=name, beats_files=False)


def _style(clean_urls: bool | None, trailing_slash: bool | None) -> Style:
    """Return the URL style, which says at which forms of its URL (/a.html, /a, /a/) each file is found.

    The redirects between those forms come from `_style_routes`. An argument is None if Vercel's configuration omits
    that setting. A framework's preset may then set it, so fsmap's own settings are allowed to override the default.
    """
    without_suffix = {"bare": "bare", "slash": "slash"}
    index_spelling = "bare" if trailing_slash is False else "slash"
    if clean_urls:
        return Style(
            files=Spellings("slash" if trailing_slash else "bare", without_suffix, is_stated=True),
            indexes=Spellings(index_spelling, without_suffix, is_stated=True),
            status=308,
        )
    return Style(
        files=Spellings("keep", is_stated=clean_urls is not None),
        indexes=Spellings(index_spelling, without_suffix | {"keep": "keep"}, is_stated=trailing_slash is not None),
        status=308,
    )


def _style_routes(clean_urls: bool | None, trailing_slash: bool | None) -> Iterator[Route]:
    """Yield the redirects that `cleanUrls` and `trailingSlash` cause. They apply whether or not a file exists."""
    if clean_urls:
        ending = "/" if trailing_slash else ""
        yield _redirect_to_group(r"^/(?:(.+)/)?index(?:\.html)?/?$", ending)
        yield _redirect_to_group(r"^/(.*)\.html/?$", ending)
    if trailing_slash:  # A last segment with a dot in it, like `v1.2`, gets no slash.
        yield Route(PathPattern("/.well-known", "^(?:/|$)"), may_miss=True)
        yield _redirect_to_group(r"^/((?:[^/]+/)*[^/.]+)$", "/")
        yield _redirect_to_group(r"^/((?:[^/]+/)*[^/]+\.\w+)/$")
    elif trailing_slash is False:
        yield _redirect_to_group(r"^/(.*)/$")


def _redirect_to_group(regex: str, ending: str = "") -> Route:
    """Return a route that redirects to the path in the regex's first group, followed by `ending`."""

    def target(groups: Groups) -> str:
        return f"/{groups['1']}{ending}" if groups["1"] else "/"

    return Route(PathPattern.of_regex(regex), 308, target)


def _redirects_headers_and_rewrites(config: Fields, host_name: str, tally: Tally) -> Iterator[Route]:
    for rule in config.tables("redirects"):
        status = rule.status("statusCode", 308)
        is_permanent = rule.boolean("permanent")
        if is_permanent is not None:
            status = 308 if is_permanent else 307
        yield from _route_if_valid(rule, host_name, tally, status=status)
    for block in config.tables("headers"):
        edits = edits_in_list(block)
        if edits:
            yield from _route_if_valid(block, host_name, tally, headers=edits, is_last=False)
    for rule in config.tables("rewrites"):
        yield from _route_if_valid(rule, host_name, tally, beats_files=False, may_miss=True)


def _route_if_valid(rule: Fields, host_name: str, tally: Tally, **route_fields: Any) -> Iterator[Route]:
    """Yield the route for an item of `redirects`, `headers` or `rewrites`, unless its source is missing or invalid."""
    source = rule.text("source")
    if not source:
        rule.warn("the rule has no `source`")
        return
    try:
        pattern, names = placeholder_pattern(source)
    except ValueError as error:
        rule.warn(f"its source is not valid: {error}")
        return
    target = with_placeholders(rule.text("destination"), names)
    check_pattern(pattern, rule.place, tally)
    yield Route(pattern, target=target, place=rule.place, condition=_condition(rule, host_name), **route_fields)


def _legacy_routes(config: Fields, host_name: str, tally: Tally) -> Iterator[Route]:
    """Yield the routes in the `routes` list. Those after `{"handle": "filesystem"}` apply to paths with no file."""
    phase = ""
    for rule in config.tables("routes"):
        methods = [method.upper() for method in rule.texts("methods")]
        if "handle" in rule.values:
            phase = rule.text("handle")
            continue
        regex = rule.text("src") or rule.text("source")
        if not regex:
            rule.warn("the route has no `src`")
        elif phase in ("", "filesystem") and (not methods or "GET" in methods):
            yield _legacy_route(rule, regex, host_name, tally)._replace(beats_files=not phase)


def _legacy_route(rule: Fields, regex: str, host_name: str, tally: Tally) -> Route:
    anchored = f"^{regex.removeprefix('^').removesuffix('$')}$"
    pattern = PathPattern.of_regex(anchored, ignores_case=not rule.boolean("caseSensitive"))
    check_pattern(pattern, rule.place, tally)

    headers = rule.table("headers")
    is_last = not rule.boolean("continue")
    status_key = "status" if "status" in rule.values else "statusCode"
    status = rule.status(status_key, 200) if is_last else 200
    location = next((headers.text(name) for name in headers.values if name.lower() == "location"), "")
    target = location if status in REDIRECTS else (rule.text("dest") or rule.text("destination"))
    return Route(
        pattern,
        status,
        _with_groups(target),
        rule.place,
        headers=edits_in_object(headers),
        condition=_condition(rule, host_name),
        is_last=is_last,
        may_miss=True,
    )


def _with_groups(target: str) -> Target:
    """Return a function that fills in each `$1` and `$name` in `target`, or `target` itself if it has no `$`."""

    def fill_in(groups: Groups) -> str:
        return _GROUP_REFERENCE.sub(lambda reference: groups.get(reference[1], ""), target)

    return fill_in if "$" in target else target


def _condition(rule: Fields, host_name: str) -> Condition | None:
    """Return the condition that a rule's `has` and `missing` lists make, or None if it has neither."""
    tests = [(test, True) for test in rule.tables("has")]
    tests += [(test, False) for test in rule.tables("missing")]
    if not tests:
        return None

    def all_tests_pass(request: Request) -> bool | None:
        result: bool | None = True
        for test, must_be_present in tests:
            is_present = _is_present(test, request, host_name)
            if is_present is None:
                result = None
            elif is_present != must_be_present:
                return False
        return result

    return all_tests_pass


def _is_present(test: Fields, request: Request, host_name: str) -> bool | None:
    """Return whether the request matches one item of a `has` or `missing` list, or None if that is unknown.

    It is always unknown for a cookie or a header.
    """
    kind = test.values.get("type")
    value = test.values.get("value")
    if kind == "host" and isinstance(value, str):
        return PathPattern.of_regex(f"^(?:{value})$").matches(host_name)
    if kind == "query":
        query = dict(parse_qsl(request.query, keep_blank_values=True))
        if str(test.values.get("key")) not in query:
            return False
    return None


def _write(old: str, new: str, origin: str) -> list[str]:
    source = re.sub(r"[:(){}*+?]", r"\\\g<0>", old)
    return [json.dumps({"source": source, "destination": new, "permanent": True})]


def _over_limit(files: HostFiles, lines: Sequence[str]) -> str:
    old_redirects = _config_in(files, Tally()).tables("redirects")
    if len(old_redirects) + len(lines) > _MAX_REDIRECTS:
        return f"{_MAX_REDIRECTS:,} redirects (bulkRedirectsPath takes more)"
    return ""


HOST = Host(
    "Vercel",
    _read,
    root_files=[".vercelignore"],
    project_files=_CONFIG_FILES,
    named_files=_bulk_files,
    signs=[Sign(name) for name in _CONFIG_FILES],
    redirect_syntax=RedirectSyntax(
        where='the list "redirects" in vercel.json',
        writers=[_write],
        file="vercel.json",
        list_at=lambda files, settings: ["redirects"],
        over_limit=_over_limit,
        rivals=["vercel.toml", "vercel.ts"],
    ),
)
