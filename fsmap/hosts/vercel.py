"""Vercel: `vercel.json` or `vercel.toml`, the files of bulk redirects that it names, and `.vercelignore`."""

import csv
import json
import os
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from typing import Any
from urllib.parse import parse_qsl

from fsmap import messages
from fsmap.hosts.files import Fields, checked, gitignore_in, json_in, not_uploaded_by, text_in, toml_in, warn_of
from fsmap.hosts.headers import edits_in_list, edits_in_object
from fsmap.hosts.host import MAX_BYTES, Host, HostConfig, HostFiles, RedirectSyntax, Sign
from fsmap.hosts.patterns import ANY_PATH, Groups, PathPattern
from fsmap.hosts.placeholders import placeholder_pattern, with_placeholders
from fsmap.hosts.responses import REDIRECTS, UNKNOWN, Request
from fsmap.hosts.routes import Condition, Route
from fsmap.hosts.styles import Spellings, Style
from fsmap.scan.rulefiles import RuleFile
from fsmap.scan.tally import Tally
from fsmap.settings import Settings
from fsmap.standards.urls import host_of
from fsmap.system.textfile import read_start

_SETTINGS_FILES = ("vercel.json", "vercel.toml")
_BULK_PATH = re.compile(r"""bulkRedirectsPath["']?\s*[:=]\s*["']([^"'\n\0]+)["']""")
_BULK_SUFFIXES = (".csv", ".json", ".jsonl")
_GROUP = re.compile(r"\$(\d|[A-Za-z]\w*)", re.ASCII)
_MAX_REDIRECTS = 2048


def _read(files: HostFiles, settings: Settings, tally: Tally) -> HostConfig:
    config = _settings_in(files, tally)
    is_clean, has_slash = config.switch("cleanUrls"), config.switch("trailingSlash")
    host = host_of(settings.base_url)
    bulk = [file for name, file in files.items() if name not in (*HOST.project_files, *HOST.root_files)]
    routes = [route for file in bulk for route in _bulk_routes(file, tally)]
    routes += _style_routes(is_clean, has_slash)
    routes += _old_style_routes(config, host, tally)
    for rule in config.tables("redirects"):
        status = {True: 308, False: 307, None: rule.status("statusCode", 308)}[rule.switch("permanent")]
        routes += _route(rule, host, tally, status=status)
    for block in config.tables("headers"):
        if edits := edits_in_list(block):
            routes += _route(block, host, tally, headers=edits, is_last=False)
    for rule in config.tables("rewrites"):
        routes += _route(rule, host, tally, beats_files=False, may_miss=True)
    unread = [files["vercel.ts"].name] if "vercel.ts" in files else []
    unread += [path for path in [config.text("bulkRedirectsPath")] if path and not bulk]
    for name in unread:  # its rules may answer any address that has no file
        why = (
            "its rules are code" if name.endswith(".ts") else "bulkRedirectsPath names it, so make it before fsmap runs"
        )
        tally.tell(messages.RULE_NOT_CHECKED, f"{name} ({why})")
        routes.append(Route(ANY_PATH, UNKNOWN, place=name, beats_files=False))
    # `.vercelignore` is about sources, so it bears on the pages only if it is in the root.
    ignored = gitignore_in(files[".vercelignore"], tally) if ".vercelignore" in files else []
    published = [*filter(None, [config.text("outputDirectory")])]
    return HostConfig(routes, _style(is_clean, has_slash), published, not_uploaded_by(ignored))


def _settings_in(files: HostFiles, tally: Tally) -> Fields:
    if file := files.get("vercel.json"):
        return json_in(file, tally)
    return toml_in(files["vercel.toml"], tally) if "vercel.toml" in files else Fields({}, "", tally)


def _style(is_clean: bool | None, has_slash: bool | None) -> Style:
    """Which files are found. `_style_routes` has the redirects, which come first and go by the URL alone.

    Where a switch is not given, a framework's preset may set it, and so a setting may say otherwise.
    """
    with_slash = {True: ["slash"], False: ["bare"], None: ["bare", "slash"]}[has_slash]
    files = Spellings("keep", is_stated=is_clean is not None)
    if is_clean:
        files = Spellings(with_slash[0], {"bare": "bare", "slash": "slash"}, is_stated=True)
    others = {"bare": "bare", "slash": "slash"} | ({} if is_clean else {"keep": "keep"})
    return Style(files, Spellings(with_slash[-1], others, is_stated=has_slash is not None or bool(is_clean)), 308)


def _style_routes(is_clean: bool | None, has_slash: bool | None) -> Iterator[Route]:
    def redirect(regex: str, end: str = "") -> Route:
        return Route(PathPattern.of_regex(regex), 308, lambda groups: f"/{groups['1']}{end}" if groups["1"] else "/")

    if is_clean:
        yield redirect(r"^/(?:(.+)/)?index(?:\.html)?/?$", "/" * bool(has_slash))
        yield redirect(r"^/(.*)\.html/?$", "/" * bool(has_slash))
    if has_slash:  # a last step with a dot in it, like `v1.2`, takes no slash
        yield Route(PathPattern("/.well-known", "^(?:/|$)"), may_miss=True)
        yield redirect(r"^/((?:[^/]+/)*[^/.]+)$", "/")
        yield redirect(r"^/((?:[^/]+/)*[^/]+\.\w+)/$")
    elif has_slash is False:
        yield redirect(r"^/(.*)/$")


def _route(rule: Fields, host: str, tally: Tally, **fields: Any) -> list[Route]:
    """For an item of `redirects`, `headers` or `rewrites`. None at all if its source is of no use."""
    try:
        if source := rule.text("source"):
            pattern, names = placeholder_pattern(source)
            target = with_placeholders(rule.text("destination"), names)
            route = Route(
                checked(pattern, rule.place, tally), 200, target, rule.place, condition=_condition(rule, host)
            )
            return [route._replace(**fields)]
        rule.warn("the rule has no source")
    except ValueError as error:
        rule.warn(f"its source is not valid: {error}")
    return []


def _old_style_routes(config: Fields, host: str, tally: Tally) -> Iterator[Route]:
    """Those of `routes`. After `{"handle": "filesystem"}` they are for paths with no file."""
    phase = ""
    for rule in config.tables("routes"):
        methods = [method.upper() for method in rule.texts("methods")]
        if "handle" in rule.values:
            phase = rule.text("handle")
        elif not (regex := rule.text("src") or rule.text("source")):
            rule.warn("the route has no src")
        elif phase in ("", "filesystem") and (not methods or "GET" in methods):
            anchored = f"^{regex.removeprefix('^').removesuffix('$')}$"
            pattern = checked(PathPattern.of_regex(anchored, not rule.switch("caseSensitive")), rule.place, tally)
            headers, is_last = rule.table("headers"), not rule.switch("continue")
            status = rule.status("status" if "status" in rule.values else "statusCode", 200) if is_last else 200
            location = next((headers.text(name) for name in headers.values if name.lower() == "location"), "")
            target = location if status in REDIRECTS else rule.text("dest") or rule.text("destination")
            edits = edits_in_object(headers)
            yield Route(
                pattern,
                status,
                _with_groups(target),
                rule.place,
                not phase,
                _condition(rule, host),
                edits,
                is_last,
                may_miss=True,
            )


def _with_groups(target: str) -> str | Callable[[Groups], str]:
    return (lambda groups: _GROUP.sub(lambda found: groups.get(found[1], ""), target)) if "$" in target else target


def _condition(rule: Fields, host: str) -> Condition | None:
    """For `has` and `missing`. The host's name is the base URL's, and a cookie or a header is not known."""
    tests = [(each, key == "has") for key in ("has", "missing") for each in rule.tables(key)]

    def is_there(test: Fields, request: Request) -> bool | None:
        kind, key, value = (test.values.get(name) for name in ("type", "key", "value"))
        if kind == "host" and isinstance(value, str):
            return PathPattern.of_regex(f"^(?:{value})$").matches(host)
        return False if kind == "query" and str(key) not in dict(parse_qsl(request.query, True)) else None

    def holds(request: Request) -> bool | None:
        outcomes = [found if (found := is_there(test, request)) is None else found == wanted for test, wanted in tests]
        return False if False in outcomes else None if None in outcomes else True

    return holds if tests else None


def _bulk_files(settings: Settings) -> list[str]:
    """Those that `bulkRedirectsPath` names: one file, or a folder of them."""
    for file in (folder / name for name in _SETTINGS_FILES for folder in (settings.folder, settings.root)):
        with suppress(OSError):
            if not (named := _BULK_PATH.search(read_start(file, MAX_BYTES).decode(errors="replace"))):
                break
            path = os.path.normpath(file.parent / named[1].lstrip("/"))
            paths = [os.path.join(path, name) for name in sorted(os.listdir(path))] if os.path.isdir(path) else [path]
            return [each for each in paths if each.endswith(_BULK_SUFFIXES)]
    return []


def _bulk_routes(file: RuleFile, tally: Tally) -> Iterator[Route]:
    try:
        rows = [*_bulk_rows(text_in(file, tally), file.name)]
    except (ValueError, RecursionError, csv.Error) as error:
        warn_of(f"no redirect in it counts: {error}", file.name, tally)
        return
    for line, row in rows:
        values = {str(key): str(value).strip() for key, value in row.items() if value} if isinstance(row, dict) else {}
        rule = Fields(values, f"{file.name}:{line}" if line else file.name, tally)
        is_on = {key: values.get(key, "").lower() in ("true", "t") for key in ("permanent", "caseSensitive")}
        if not (rule.text("source") and rule.text("destination")):
            rule.warn("the redirect needs a source and a destination")
        else:
            pattern = PathPattern(rule.text("source"), ignores_case=not is_on["caseSensitive"])
            status = rule.status("statusCode", 308 if is_on["permanent"] else 307)
            yield Route(pattern, status, rule.text("destination"), rule.place)


def _bulk_rows(text: str, name: str) -> Iterator[tuple[int, object]]:
    """Each with its line, or with 0."""
    if name.endswith(".csv"):
        rows = csv.DictReader(text.split("\n"), skipinitialspace=True)
        yield from ((rows.line_num, row) for row in rows if any(row.values()))
    elif name.endswith(".jsonl"):
        yield from ((number, json.loads(line)) for number, line in enumerate(text.split("\n"), 1) if line.strip())
    else:
        items = json.loads(text or "[]")
        yield from ((0, item) for item in (items if isinstance(items, list) else [items]))


def _write(old: str, new: str, origin: str) -> list[str]:
    return [json.dumps({"source": re.sub(r"[:(){}*+?]", r"\\\g<0>", old), "destination": new, "permanent": True})]


def _over_limit(files: HostFiles, lines: Sequence[str]) -> str:
    is_over = len(_settings_in(files, Tally()).tables("redirects")) + len(lines) > _MAX_REDIRECTS
    return f"{_MAX_REDIRECTS:,} redirects (bulkRedirectsPath takes more)" if is_over else ""


HOST = Host(
    "Vercel",
    _read,
    root_files=[".vercelignore"],
    project_files=[*_SETTINGS_FILES, "vercel.ts"],
    named_files=_bulk_files,
    signs=[Sign(name) for name in (*_SETTINGS_FILES, "vercel.ts")],
    redirect_syntax=RedirectSyntax(
        'the list "redirects" in vercel.json',
        [_write],
        "vercel.json",
        lambda files, settings: ["redirects"],
        _over_limit,
        rivals=["vercel.toml", "vercel.ts"],
    ),
)
