"""Models Netlify, from `_redirects`, `_headers` and `netlify.toml`."""

import os
import re
from collections.abc import Collection, Iterator
from functools import partial
from typing import NamedTuple
from urllib.parse import parse_qsl

from fsmap import messages
from fsmap.hosts.files import Fields, lines_in, report_mistake, toml_in, words_in
from fsmap.hosts.headers import INDEXING_HEADERS, HeaderEdit, header_blocks
from fsmap.hosts.host import Host, HostConfig, HostFiles, RedirectSyntax, Sign
from fsmap.hosts.patterns import PathPattern
from fsmap.hosts.regex_engines import Groups
from fsmap.hosts.responses import REDIRECTS, Request
from fsmap.hosts.routes import Route, Target
from fsmap.hosts.styles import Spellings, Style
from fsmap.scan.folders import Listing
from fsmap.scan.rulefiles import RuleFile
from fsmap.scan.tally import Tally
from fsmap.settings import Settings
from fsmap.standards.urls import html_stem, origin_of

_STATUS = re.compile(r"(?P<code>[0-9]{3})(?P<force>!?)")
_WILDCARD_SEGMENT = re.compile(r"/:|/\*(?:/|$)")
_HEADER_WILDCARD = re.compile(r"/\*(?=/|$)|\*|(?<=/):[^/]+")
_PLACEHOLDER = re.compile(r":\w+", re.ASCII)
_TARGET_STARTS = ("/", "http:", "https:")

# These are the styles with and without Netlify's Pretty URLs.
_PRETTY = Style(Spellings("bare", {"keep": "keep", "slash": "bare"}), redirects_to_lower_case=True)
_PLAIN = Style(Spellings.all("keep", is_stated=True), Spellings.all("slash", is_stated=True))


class _Redirect(NamedTuple):
    """A rule from `_redirects` or from `netlify.toml`."""

    source: str
    target: str
    status: int
    is_forced: bool
    parameters: Collection[str]  # the names that the query must have
    conditions: Collection[str]  # the names of its conditions, such as `Country`
    place: str


def _read(files: HostFiles, settings: Settings, tally: Tally) -> HostConfig:
    toml = toml_in(files["netlify.toml"], tally) if "netlify.toml" in files else Fields({}, "", tally)

    # Netlify applies the rules in `netlify.toml` after those in the other two files.
    routes: list[Route] = []
    if "_headers" in files:
        routes += _header_routes(files["_headers"], tally)
    routes += _toml_header_routes(toml)
    if "_redirects" in files:
        routes += redirect_routes(files["_redirects"], settings, tally)
    routes += _routes(_toml_redirects(toml), settings)

    build = toml.table("build")
    has_pretty_urls = build.table("processing").table("html").boolean("pretty_urls") is not False
    # A leading slash means the top of the project.
    published_folder = os.path.join(build.text("base").lstrip("/"), build.text("publish").lstrip("/"))
    return HostConfig(
        routes,
        _PRETTY if has_pretty_urls else _PLAIN,
        published_folders=[published_folder] if build.text("publish") else [],
        check_folder=_hint_at_capitals if has_pretty_urls else None,
    )


def redirect_routes(file: RuleFile, settings: Settings, tally: Tally) -> Iterator[Route]:
    """Return the routes in a `_redirects` file."""
    return _routes(_line_redirects(file, settings, tally), settings)


def _line_redirects(file: RuleFile, settings: Settings, tally: Tally) -> Iterator[_Redirect]:
    """Parse lines of the form `FROM [name=value ...] TO [STATUS] [Condition=value ...]`."""
    for line, place in lines_in(file, tally):
        source, *words = words_in(line)
        parameters = []
        while words and "=" in words[0] and not words[0].startswith(_TARGET_STARTS):
            parameters.append(words.pop(0).partition("=")[0])
        target = ""
        if words and words[0].startswith(_TARGET_STARTS):
            target = words.pop(0)

        status = _STATUS.fullmatch(words[0]) if words else None
        if status:
            conditions = [word.partition("=")[0] for word in words[1:]]
            yield _Redirect(source, target, int(status["code"]), bool(status["force"]), parameters, conditions, place)
        elif target and (not words or "=" in words[0]):
            conditions = [word.partition("=")[0] for word in words]
            yield _Redirect(source, target, 301, False, parameters, conditions, place)
        else:
            has_relative_target = not target and len(words) in (1, 2)
            may_be_for_another_host = not settings.host and has_relative_target and "!" not in line
            if not may_be_for_another_host:
                report_mistake("write the old path, then the new path or URL, then a status", place, tally)


def _toml_redirects(toml: Fields) -> Iterator[_Redirect]:
    """Yield the redirects in `netlify.toml`. Like Netlify, accept older key names too, such as `origin` for `from`."""
    for rule in toml.tables("redirects"):
        source = rule.text("from") or rule.text("origin")
        if not source:
            rule.warn("the redirect has no `from`")
            continue
        target = rule.text("to") or rule.text("destination")
        is_forced = bool(rule.boolean("force"))
        parameters: list[str] = []
        for key in ("query", "parameters", "params"):
            parameters += rule.table(key).values
        conditions = rule.table("conditions").values
        yield _Redirect(source, target, rule.status("status", 301), is_forced, parameters, conditions, rule.place)


def _routes(redirects: Iterator[_Redirect], settings: Settings) -> Iterator[Route]:
    origin = origin_of(settings.base_url)
    for rule in redirects:  # A rule whose source is on another site is skipped.
        if rule.source.startswith("/"):
            yield from _routes_of_rule(rule, rule.source, settings)
        elif (rule.source + "/").lower().startswith(origin + "/"):
            yield from _routes_of_rule(rule, rule.source[len(origin) :], settings)


def _routes_of_rule(rule: _Redirect, path: str, settings: Settings) -> Iterator[Route]:
    """Yield the routes for one rule. `path` is the rule's source, without any scheme and host."""
    pattern, names = _pattern(path)
    conditions = {name.lower() for name in rule.conditions} - {"sign", "signed"}
    if conditions == {"role"}:  # A visitor without the role gets the next rule that matches, or else is refused.
        cause = "it needs a login with a certain role"
        yield Route(pattern, 401, place=rule.place, beats_files=rule.is_forced or None, is_last=False, cause=cause)
        return

    # No rule applies to a path that is already under the target, or else `/* /en/:splat` would loop.
    target_start = rule.target.partition(":splat")[0]
    if rule.source.endswith("*") and rule.status != 200 and target_start.startswith(pattern.start or "/"):
        yield Route(pattern, condition=partial(_path_starts_with, target_start))

    beats_files: bool | None = rule.is_forced
    if not rule.is_forced and not settings.host and rule.status in REDIRECTS:
        beats_files = None  # The host may be Cloudflare, where every redirect overrides a file.
    condition = partial(_may_apply_to_visitor, rule.parameters) if rule.parameters or conditions else None
    literal_source = "" if condition or _has_wildcard(path) else path
    target = _target(rule.target, names)
    yield Route(pattern, rule.status, target, rule.place, beats_files, condition, source=literal_source)


def _may_apply_to_visitor(parameters: Collection[str], request: Request) -> bool | None:
    """Test a conditional rule: return False if the query lacks one of its `parameters`, or else None for unknown.

    The result is never True, because a visitor's country and cookies are unknown, and the query may be copied into the
    target.
    """
    query = dict(parse_qsl(request.query, keep_blank_values=True))
    if all(name in query for name in parameters):
        return None
    return False


def _path_starts_with(start: str, request: Request) -> bool:
    return request.path.startswith(start)


def _has_wildcard(source: str) -> bool:
    return bool(_WILDCARD_SEGMENT.search(source)) or source.removesuffix("/").endswith("*")


def _pattern(source: str) -> tuple[PathPattern, list[str]]:
    """Return the pattern for a rule's source, and the placeholder that stands for each of its groups."""
    source = source.removesuffix("/")
    ends_with_splat = source.endswith("*")
    if source.endswith("/*"):
        end_regex = "(?:/(.*))?$"
    elif ends_with_splat:
        end_regex = "(.*)$"
    else:
        end_regex = "/?$"
    source = source.removesuffix("*").removesuffix("/")

    first_wildcard = _WILDCARD_SEGMENT.search(source)
    literal_length = first_wildcard.start() if first_wildcard else len(source)
    regex = "^"
    names = []
    for segment in source[literal_length:].split("/")[1:]:
        if segment.startswith(":"):
            regex += "/([^/]+)"
            names.append(segment)
        elif segment == "*":
            regex += "(?:/(.*))?"
            names.append(":splat")
        else:
            regex += "/" + re.escape(segment)
    if ends_with_splat:
        names.append(":splat")
    return PathPattern(source[:literal_length], regex + end_regex), names


def _target(target: str, names: list[str]) -> Target:
    def fill_in(groups: Groups) -> str:
        values = {name: groups[str(number)] for number, name in enumerate(names, 1)}
        return _PLACEHOLDER.sub(lambda placeholder: values.get(placeholder[0], placeholder[0]), target)

    return fill_in if any(name in target for name in names) else target


def _header_routes(file: RuleFile, tally: Tally) -> Iterator[Route]:
    """Yield the routes in a `_headers` file. If a block repeats a header, Netlify joins the values."""
    for block in header_blocks(file, tally):
        edits_by_name: dict[str, HeaderEdit] = {}
        for edit in block.edits:
            if edit.action == "unset":
                continue
            earlier = edits_by_name.get(edit.name)
            if earlier:
                edit = edit._replace(value=f"{earlier.value}, {edit.value}")
            edits_by_name[edit.name] = edit
        if edits_by_name and block.pattern.startswith("/"):
            yield Route(_header_pattern(block.pattern), headers=list(edits_by_name.values()), is_last=False)


def _toml_header_routes(toml: Fields) -> Iterator[Route]:
    for block in toml.tables("headers"):
        edits = []
        for name, value in block.table("values").values.items():
            if name.lower() in INDEXING_HEADERS:
                values = value if isinstance(value, list) else [value]
                edits.append(HeaderEdit("set", name.lower(), ", ".join(map(str, values)), block.place))
        if not edits:
            continue
        source = block.text("for").strip()
        if source:
            yield Route(_header_pattern("/" + source.removeprefix("/")), headers=edits, is_last=False)


def _header_pattern(source: str) -> PathPattern:
    source = source.rstrip("/")
    start, *texts = _HEADER_WILDCARD.split(source)
    regex = re.escape(start)
    for wildcard, text in zip(_HEADER_WILDCARD.findall(source), texts, strict=True):
        regex += {"/*": "(?:/.*)?", "*": ".*"}.get(wildcard, "[^/]+")
        regex += re.escape(text)
    return PathPattern.of_regex(f"^{regex}/?$", ignores_case=True)


def _hint_at_capitals(listing: Listing) -> None:
    """Give a hint for each page with a capital letter in its path, since Pretty URLs redirect it to lower case."""
    for name in listing.pages:
        path = listing.path + name
        if path != path.lower() and html_stem(path):
            listing.tally.report(messages.NETLIFY_CAPITALS, os.fsdecode(path))


def _write(old: str, new: str, origin: str) -> list[str]:
    return [] if _has_wildcard(old) else [f"{old} {new} 301"]


def _write_forced(old: str, new: str, origin: str) -> list[str]:
    """Return a forced (`301!`) rule, which applies even if a file exists at the old path.

    That is needed when the file is a stub (an HTML page that only redirects) whose own target is broken.
    """
    return [f"{line}!" for line in _write(old, new, origin)]


HOST = Host(
    "Netlify",
    _read,
    root_files=["_redirects", "_headers"],
    project_files=["netlify.toml"],
    signs=[Sign("netlify.toml")],
    redirect_syntax=RedirectSyntax(where="_redirects", writers=[_write, _write_forced], file="_redirects"),
)
