"""Cloudflare Pages and Workers: `_redirects`, `_headers`, `.assetsignore` and Wrangler's settings."""

import os
import re
from collections.abc import Callable, Iterator, Sequence

from fsmap import messages
from fsmap.hosts.files import Fields, gitignore_in, json_in, lines_in, not_uploaded_by, toml_in, warn_of
from fsmap.hosts.headers import HeaderEdit, header_blocks
from fsmap.hosts.host import Host, HostConfig, HostFiles, RedirectSyntax, Sign
from fsmap.hosts.patterns import NO_PATH, Groups, PathPattern
from fsmap.hosts.routes import Route
from fsmap.hosts.styles import Spellings, Style
from fsmap.scan.folders import Listing
from fsmap.scan.rulefiles import RuleFile
from fsmap.scan.tally import Tally
from fsmap.settings import Settings
from fsmap.standards.gitignore import parse_pattern
from fsmap.standards.urls import host_of, resolve

_WILD = re.compile(r"\*|:[A-Za-z]\w*", re.ASCII)
_NEEDS_NO_ESCAPE = re.compile(r"(?:/(?![./])[\w.*:~-]*+)++", re.ASCII)
_LOOP = re.compile(r"/index(?:\.html)?$")
_STATUSES = ("200", "301", "302", "303", "307", "308")
_MAX_LINE, _MAX_PLAIN, _MAX_WILD, _MAX_BLOCKS = 2000, 2000, 100, 100

_WRANGLER_FILES = ("wrangler.json", "wrangler.jsonc", "wrangler.toml")
_USUAL_SPELLINGS = {  # by the `html_handling` of a Worker
    "auto-trailing-slash": ("bare", "slash"),
    "force-trailing-slash": ("slash", "slash"),
    "drop-trailing-slash": ("bare", "bare"),
}
_FUNCTIONS = "/functions/"  # which Pages never uploads, and Workers does


def _read(files: HostFiles, settings: Settings, tally: Tally) -> HostConfig:
    wrangler = _wrangler_settings(files, tally)
    assets, pages_folder = wrangler.table("assets"), wrangler.text("pages_build_output_dir")
    is_worker = bool(assets.values) or (".assetsignore" in files and not pages_folder)
    routes = [*header_routes(files["_headers"], settings, tally)] if "_headers" in files else []
    dropped: dict[str, str] = {}
    routes += _redirect_routes(files["_redirects"], tally, dropped) if "_redirects" in files else ()
    ignored = gitignore_in(files[".assetsignore"], tally) if ".assetsignore" in files else []
    if pages_folder and (functions := parse_pattern(_FUNCTIONS, f"Cloudflare Pages, by {wrangler.place}")):
        ignored.append(functions)
    return HostConfig(
        routes,
        _style(assets.text("html_handling"), is_stated=bool(assets.values or pages_folder), is_worker=is_worker),
        [*filter(None, [assets.text("directory") or pages_folder])],
        not_uploaded_by(ignored),
        check_folder=None if is_worker or pages_folder else _hint_at_functions,
        dropped=dropped,
    )


def _wrangler_settings(files: HostFiles, tally: Tally) -> Fields:
    if not (name := next((name for name in _WRANGLER_FILES if name in files), None)):
        return Fields({}, "", tally)
    return (
        toml_in(files[name], tally) if name.endswith(".toml") else json_in(files[name], tally, allows_last_comma=True)
    )


def _style(html_handling: str, is_stated: bool, is_worker: bool) -> Style:
    if html_handling == "none":
        return Style(Spellings("keep", is_stated=True), Spellings("keep", is_stated=True))
    usual = _USUAL_SPELLINGS.get(html_handling, ("bare", "slash"))
    files, indexes = (Spellings.only(each, is_stated) for each in usual)
    return Style(files, indexes, 307 if is_worker else 308, redirects_after_rewrite=True)


def _hint_at_functions(listing: Listing) -> None:
    for name in listing.pages if (b"/" + listing.path).startswith(_FUNCTIONS.encode()) else ():
        listing.tally.tell(messages.CLOUDFLARE_FUNCTIONS, os.fsdecode(listing.path + name))


def _redirect_routes(file: RuleFile, tally: Tally, dropped: dict[str, str]) -> list[Route]:
    """Return the routes, and add to `dropped` the paths of the plain rules that Cloudflare ignores."""

    def ignore(place: str, why: str) -> None:
        tally.tell(messages.IGNORED_RULE, f"{place} ({why})", host="Cloudflare")
        if not (_WILD.search(source) or "://" in words[0]):
            dropped.setdefault(source, f"Cloudflare ignores {place}: {why}")

    routes: dict[str, Route] = {}
    plain = wild = 0
    for line, place in lines_in(file, tally):
        words = (re.split(r"\s#", line)[0] if "#" in line else line).split()
        if len(words) < 2:
            warn_of("write FROM, then TO, then a status", place, tally)
            continue
        source, target, status = _escaped(words[0]), words[1], (*words, "302")[2]
        if len(words) > 3 or len(line) > _MAX_LINE or "://" in words[0]:
            ignore(place, "it takes only a path, a target and a status")
            continue
        if wild or _WILD.search(source):
            wild += 1
        else:
            plain += 1
        if wild > _MAX_WILD or (not wild and plain > _MAX_PLAIN):
            ignore(place, "it is past the limit on rules")
        elif not target.startswith(("/", "https://")):
            ignore(place, "its target must start with / or https://")
        elif status not in _STATUSES or (status == "200" and "://" in target):
            ignore(place, f"it cannot have the status {status}")
        elif not ("://" not in target and source.endswith(("/*", "/")) and _LOOP.search(target)):
            routes.setdefault(source, Route(_pattern(source), int(status), _target(target, source), place))
    return [*routes.values()]


def _target(target: str, source: str) -> str | Callable[[Groups], str]:
    """By plain replacement, so `:id` also hits `:id2`."""
    names = [":splat" if each == "*" else each for each in _WILD.findall(source)]

    def filled(groups: Groups) -> str:
        text = target
        for number, name in enumerate(names, 1):
            text = text.replace(name, groups[str(number)])
        return text

    return filled if any(name in target for name in names) else target


def header_routes(file: RuleFile, settings: Settings, tally: Tally) -> Iterator[Route]:
    """With no `--host`, a later block replaces a header, as on Netlify, and so only what both hosts send counts."""
    blocks = header_blocks(file, tally)
    by_pattern = {block.pattern: block for block in (blocks[:_MAX_BLOCKS] if settings.host else blocks)}
    for source, block in by_pattern.items():
        if block.edits and (path := _path_on(host_of(settings.base_url), source)):
            edits = [edit for edit in block.edits if edit.action == "unset"]
            replaced: set[str] = set()
            for edit in (edit for edit in block.edits if edit.action == "set"):
                edits.append(_joining(edit) if settings.host or edit.name in replaced else edit)
                replaced.add(edit.name)
            yield Route(_pattern(_escaped(path)), headers=edits, is_last=False)


def _joining(edit: HeaderEdit) -> HeaderEdit:
    return edit._replace(action="append")


def _path_on(host: str, source: str) -> str:
    """The path in a pattern. Empty if the pattern is for another host."""
    if not source.startswith("https://"):
        return source if source.startswith("/") else ""
    hosts, _, path = source.removeprefix("https://").partition("/")
    return f"/{path}" if _pattern(hosts, step="[^/.]+").matches(host) else ""


def _escaped(path: str) -> str:
    if _NEEDS_NO_ESCAPE.fullmatch(path):
        return path
    return (resolve(f"https://host/{path.lstrip('/')}") or "").removeprefix("https://host").partition("?")[0]


def _pattern(source: str, step: str = "[^/]+") -> PathPattern:
    if not (first := _WILD.search(source)):
        return PathPattern(source)
    if len(names := _WILD.findall(source)) > len(set(names)):  # each is a named group there, and none may repeat
        return NO_PATH
    rest, end = "^", first.start()
    for wild in _WILD.finditer(source):
        rest += re.escape(source[end : wild.start()]) + ("(.*)" if wild[0] == "*" else f"({step})")
        end = wild.end()
    return PathPattern(source[: first.start()], f"{rest}{re.escape(source[end:])}$")


def _write(old: str, new: str, origin: str) -> list[str]:
    return [] if _WILD.search(old) else [f"{old} {new} 301"]


def _over_limit(files: HostFiles, lines: Sequence[str]) -> str:
    """New lines go at the top, where they count among the plain ones."""
    old = [line for line, _ in lines_in(files["_redirects"], Tally())] if "_redirects" in files else []
    plain = next((position for position, line in enumerate(old) if _WILD.search(line.split()[0])), len(old))
    return f"{_MAX_PLAIN:,} lines" if plain + len(lines) > _MAX_PLAIN else ""


HOST = Host(
    "Cloudflare",
    _read,
    root_files=["_redirects", "_headers", ".assetsignore"],
    project_files=_WRANGLER_FILES,
    # Without either key, Wrangler's file is for a Worker that serves no files.
    signs=[*(Sign(name, r"\bassets\b|pages_build_output_dir") for name in _WRANGLER_FILES), Sign(".assetsignore")],
    redirect_syntax=RedirectSyntax("_redirects", [_write], "_redirects", over_limit=_over_limit),
)
