"""Netlify: `_redirects`, `_headers` and `netlify.toml`."""

import os
import re
from collections.abc import Callable, Collection, Iterator, Mapping
from functools import partial
from typing import NamedTuple
from urllib.parse import parse_qsl

from fsmap import messages
from fsmap.hosts.files import Fields, lines_in, toml_in, warn_of
from fsmap.hosts.headers import HEADERS_THAT_COUNT, HeaderEdit, header_blocks
from fsmap.hosts.host import Host, HostConfig, HostFiles, RedirectSyntax, Sign
from fsmap.hosts.patterns import Groups, PathPattern
from fsmap.hosts.responses import REDIRECTS, Request
from fsmap.hosts.routes import Route
from fsmap.hosts.styles import Spellings, Style
from fsmap.scan.folders import Listing
from fsmap.scan.rulefiles import RuleFile
from fsmap.scan.tally import Tally
from fsmap.settings import Settings
from fsmap.standards.urls import html_stem, origin_of

_STATUS = re.compile(r"([0-9]{3})(!?)")
_WILD = re.compile(r"/:|/\*(?:/|$)")
_HEADER_WILD = re.compile(r"/\*(?=/|$)|\*|(?<=/):[^/]+")
_PLACEHOLDER = re.compile(r":\w+", re.ASCII)
_TARGETS = ("/", "http:", "https:")
_PRETTY = Style(Spellings("bare", {"keep": "keep", "slash": "bare"}), redirects_to_lower_case=True)
_PLAIN = Style(Spellings.all("keep", is_stated=True), Spellings.all("slash", is_stated=True))


class _Redirect(NamedTuple):
    """A rule, as either file gives it."""

    source: str
    target: str
    status: int
    is_forced: bool
    parameters: Collection[str]  # that the query must have
    conditions: Collection[str]  # their names
    place: str


def _read(files: HostFiles, settings: Settings, tally: Tally) -> HostConfig:
    """The rules of `netlify.toml` come after those of the plain files."""
    toml = toml_in(files["netlify.toml"], tally) if "netlify.toml" in files else Fields({}, "", tally)
    routes = [*_header_routes(files["_headers"], tally)] if "_headers" in files else []
    routes += _toml_header_routes(toml)
    routes += redirect_routes(files["_redirects"], settings, tally) if "_redirects" in files else ()
    routes += _routes(_toml_redirects(toml), settings)
    build = toml.table("build")
    is_pretty = build.table("processing").table("html").switch("pretty_urls") is not False
    # A first slash means the top of the project.
    published = [os.path.join(build.text("base").lstrip("/"), build.text("publish").lstrip("/"))]
    return HostConfig(
        routes,
        _PRETTY if is_pretty else _PLAIN,
        published if build.text("publish") else (),
        check_folder=_hint_at_capitals if is_pretty else None,
    )


def redirect_routes(file: RuleFile, settings: Settings, tally: Tally) -> Iterator[Route]:
    return _routes(_line_redirects(file, settings, tally), settings)


def _write(old: str, new: str, origin: str) -> list[str]:
    return [] if _has_wildcard(old) else [f"{old} {new} 301"]


def _write_forced(old: str, new: str, origin: str) -> list[str]:
    """Only such a rule beats a file, as it must where a stub leads nowhere."""
    return [f"{line}!" for line in _write(old, new, origin)]


def _has_wildcard(source: str) -> bool:
    return bool(_WILD.search(source)) or source.removesuffix("/").endswith("*")


def _line_redirects(file: RuleFile, settings: Settings, tally: Tally) -> Iterator[_Redirect]:
    for line, place in lines_in(file, tally):
        source, *words = (re.split(r"\s#", line)[0] if "#" in line else line).split()
        parameters = []
        while words and "=" in words[0] and not words[0].startswith(_TARGETS):
            parameters.append(words.pop(0).partition("=")[0])
        target = words.pop(0) if words and words[0].startswith(_TARGETS) else ""
        status = _STATUS.fullmatch(words[0]) if words else None
        if status or (target and (not words or "=" in words[0])):
            conditions = [word.partition("=")[0] for word in words[bool(status) :]]
            code, is_forced = (int(status[1]), bool(status[2])) if status else (301, False)
            yield _Redirect(source, target, code, is_forced, parameters, conditions, place)
        elif settings.host or target or "!" in line or not 0 < len(words) < 3:  # or else it may be for another host
            warn_of("write FROM, then TO as a path or URL, then a status", place, tally)


def _toml_redirects(toml: Fields) -> Iterator[_Redirect]:
    """Some of the keys have older names too."""
    for rule in toml.tables("redirects"):
        if source := rule.text("from") or rule.text("origin"):
            target, is_forced = rule.text("to") or rule.text("destination"), bool(rule.switch("force"))
            parameters = [name for key in ("query", "parameters", "params") for name in rule.table(key).values]
            conditions = rule.table("conditions").values
            yield _Redirect(source, target, rule.status("status", 301), is_forced, parameters, conditions, rule.place)
        else:
            rule.warn("the redirect has no from")


def _routes(redirects: Iterator[_Redirect], settings: Settings) -> Iterator[Route]:
    origin = origin_of(settings.base_url)
    for rule in redirects:
        if not rule.source.startswith("/") and not (rule.source + "/").lower().startswith(origin + "/"):
            continue  # it is for another site
        pattern, names = _pattern(path := rule.source if rule.source.startswith("/") else rule.source[len(origin) :])
        conditions = {name.lower() for name in rule.conditions} - {"sign", "signed"}
        if conditions == {"role"}:  # strangers get the next rule that matches, or are turned away
            cause = "the host keeps it for a role"
            yield Route(pattern, 401, "", rule.place, rule.is_forced or None, is_last=False, cause=cause)
            continue
        # With no host named, it may be Cloudflare, where every redirect beats a file.
        beats_files = rule.is_forced or (None if not settings.host and rule.status in REDIRECTS else False)
        condition = partial(_is_for_visitor, rule.parameters) if rule.parameters or conditions else None
        start = rule.target.partition(":splat")[0]
        if rule.source.endswith("*") and rule.status != 200 and start.startswith(pattern.start or "/"):
            # No rule applies to an address that is already at the target, or `/* /en/:splat` would loop.
            yield Route(pattern, condition=partial(_starts_with, start))
        source = "" if condition or _has_wildcard(path) else path
        yield Route(
            pattern, rule.status, _target(rule.target, names), rule.place, beats_files, condition, source=source
        )


def _is_for_visitor(parameters: Collection[str], request: Request) -> bool | None:
    """Never sure: a country or a cookie is not known, and the query's values may go into the target."""
    return None if set(parameters) <= dict(parse_qsl(request.query, keep_blank_values=True)).keys() else False


def _starts_with(start: str, request: Request) -> bool:
    return request.path.startswith(start)


def _pattern(source: str) -> tuple[PathPattern, list[str]]:
    """With the placeholder that stands for each of its groups."""
    source = source.removesuffix("/")
    end = "(?:/(.*))?$" if source.endswith("/*") else "(.*)$" if source.endswith("*") else "/?$"
    last = [":splat"] * source.endswith("*")
    source = source.removesuffix("*").removesuffix("/")
    if not (wild := _WILD.search(source)):
        return PathPattern(source, f"^{end}"), last
    steps = source[wild.start() + 1 :].split("/")
    rest = "".join("/([^/]+)" if s[:1] == ":" else "(?:/(.*))?" if s == "*" else f"/{re.escape(s)}" for s in steps)
    names = [":splat" if step == "*" else step for step in steps if step == "*" or step.startswith(":")]
    return PathPattern(source[: wild.start()], f"^{rest}{end}"), [*names, *last]


def _target(target: str, names: list[str]) -> str | Callable[[Groups], str]:
    def filled(groups: Groups) -> str:
        values = {name: groups[str(number)] for number, name in enumerate(names, 1)}
        return _PLACEHOLDER.sub(lambda found: values.get(found[0], found[0]), target)

    return filled if any(name in target for name in names) else target


def _header_routes(file: RuleFile, tally: Tally) -> Iterator[Route]:
    for block in header_blocks(file, tally):
        values: dict[str, HeaderEdit] = {}
        for edit in (edit for edit in block.edits if edit.action != "unset"):
            earlier = values.get(edit.name)
            values[edit.name] = edit._replace(value=f"{earlier.value}, {edit.value}") if earlier else edit
        if values and block.pattern.startswith("/"):
            yield Route(_header_pattern(block.pattern), headers=[*values.values()], is_last=False)


def _toml_header_routes(toml: Fields) -> Iterator[Route]:
    for block in toml.tables("headers"):
        edits = [*_edits_of(block.table("values").values, block.place)]
        if edits and (source := block.text("for").strip()):
            yield Route(_header_pattern("/" + source.removeprefix("/")), headers=edits, is_last=False)


def _header_pattern(source: str) -> PathPattern:
    source = source.rstrip("/")
    regex, end = "^", 0
    for wild in _HEADER_WILD.finditer(source):
        regex += re.escape(source[end : wild.start()]) + {"/*": "(?:/.*)?", "*": ".*"}.get(wild[0], "[^/]+")
        end = wild.end()
    return PathPattern.of_regex(f"{regex}{re.escape(source[end:])}/?$", ignores_case=True)


def _edits_of(values: Mapping[str, object], place: str) -> Iterator[HeaderEdit]:
    for name, value in values.items():
        if name.lower() in HEADERS_THAT_COUNT:
            yield HeaderEdit("set", name.lower(), ", ".join(map(str, value if type(value) is list else [value])), place)


def _hint_at_capitals(listing: Listing) -> None:
    for path in (listing.path + name for name in listing.pages):
        if path != path.lower() and html_stem(path):
            listing.tally.tell(messages.NETLIFY_CAPITALS, os.fsdecode(path))


HOST = Host(
    "Netlify",
    _read,
    root_files=["_redirects", "_headers"],
    project_files=["netlify.toml"],
    signs=[Sign("netlify.toml")],
    redirect_syntax=RedirectSyntax("_redirects", [_write, _write_forced], "_redirects"),
)
