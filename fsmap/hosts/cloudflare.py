"""Models Cloudflare Pages and Workers, from `_redirects`, `_headers`, `.assetsignore` and Wrangler's settings."""

import os
import re
from collections.abc import Iterator, Sequence

from fsmap import messages
from fsmap.hosts.files import (
    Fields,
    gitignore_in,
    json_in,
    lines_in,
    not_uploaded_by,
    report_mistake,
    toml_in,
    words_in,
)
from fsmap.hosts.headers import HeaderBlock, HeaderEdit, header_blocks
from fsmap.hosts.host import Host, HostConfig, HostFiles, RedirectSyntax, Sign
from fsmap.hosts.patterns import NO_PATH, PathPattern
from fsmap.hosts.regex_engines import Groups
from fsmap.hosts.routes import Route, Target
from fsmap.hosts.styles import Spellings, Style
from fsmap.scan.folders import Listing
from fsmap.scan.rulefiles import RuleFile
from fsmap.scan.tally import Tally
from fsmap.settings import Settings
from fsmap.standards.gitignore import parse_pattern
from fsmap.standards.urls import host_of, resolve

_WILDCARD = re.compile(r"\*|:[A-Za-z]\w*", re.ASCII)
_ALREADY_NORMAL = re.compile(r"(?:/(?![./])[\w.*:~-]*+)++", re.ASCII)
_INDEX_PAGE = re.compile(r"/index(?:\.html)?$")
_STATUSES = ("200", "301", "302", "303", "307", "308")

# These are Cloudflare's limits. Every rule from the first one with a wildcard on counts as dynamic.
_MAX_LINE_LENGTH = 2000
_MAX_STATIC_RULES = 2000
_MAX_DYNAMIC_RULES = 100
_MAX_HEADER_BLOCKS = 100

_WRANGLER_FILES = ("wrangler.json", "wrangler.jsonc", "wrangler.toml")
# Without either of these keys, Wrangler's file is for a Worker that serves no files.
_SERVES_FILES = r"\bassets\b|pages_build_output_dir"
# For each value of a Worker's `html_handling`, these are the spellings of files and of indexes.
_USUAL_SPELLINGS = {
    "auto-trailing-slash": ("bare", "slash"),
    "force-trailing-slash": ("slash", "slash"),
    "drop-trailing-slash": ("bare", "bare"),
}
_FUNCTIONS = "/functions/"  # Pages never uploads this folder, but Workers does.


def _read(files: HostFiles, settings: Settings, tally: Tally) -> HostConfig:
    wrangler = _wrangler_settings(files, tally)
    assets = wrangler.table("assets")
    pages_folder = wrangler.text("pages_build_output_dir")
    is_worker = bool(assets.values) or (".assetsignore" in files and not pages_folder)

    routes: list[Route] = []
    dropped: dict[str, str] = {}
    if "_headers" in files:
        routes += header_routes(files["_headers"], settings, tally)
    if "_redirects" in files:
        redirects, dropped = _read_redirects(files["_redirects"], tally)
        routes += redirects

    ignored = gitignore_in(files[".assetsignore"], tally) if ".assetsignore" in files else []
    if pages_folder:
        functions = parse_pattern(_FUNCTIONS, f"Cloudflare Pages, set in {wrangler.place}")
        assert functions
        ignored.append(functions)

    style = _style(assets.text("html_handling"), is_stated=bool(assets.values or pages_folder), is_worker=is_worker)
    published_folder = assets.text("directory") or pages_folder
    return HostConfig(
        routes,
        style,
        published_folders=[published_folder] if published_folder else [],
        not_uploaded=not_uploaded_by(ignored),
        check_folder=None if is_worker or pages_folder else _hint_at_functions,
        dropped=dropped,
    )


def _wrangler_settings(files: HostFiles, tally: Tally) -> Fields:
    for name in _WRANGLER_FILES:
        if name in files:
            if name.endswith(".toml"):
                return toml_in(files[name], tally)
            return json_in(files[name], tally, allows_trailing_commas=True)
    return Fields({}, "", tally)


def _style(html_handling: str, is_stated: bool, is_worker: bool) -> Style:
    if html_handling == "none":
        return Style(Spellings("keep", is_stated=True), Spellings("keep", is_stated=True))
    for_files, for_indexes = _USUAL_SPELLINGS.get(html_handling, ("bare", "slash"))
    return Style(
        Spellings.only(for_files, is_stated),
        Spellings.only(for_indexes, is_stated),
        status=307 if is_worker else 308,
        redirects_after_rewrite=True,
    )


def _hint_at_functions(listing: Listing) -> None:
    """Give a hint for each page under /functions/, which Cloudflare Pages does not upload but Workers does.

    This is called only when it is unknown which of the two the site uses.
    """
    if (b"/" + listing.path).startswith(_FUNCTIONS.encode()):
        for name in listing.pages:
            listing.tally.report(messages.CLOUDFLARE_FUNCTIONS, os.fsdecode(listing.path + name))


def _read_redirects(file: RuleFile, tally: Tally) -> tuple[list[Route], dict[str, str]]:
    """Return the routes in `_redirects`, and a dict that maps the path of each ignored rule to why it is ignored."""
    routes_by_source: dict[str, Route] = {}
    dropped: dict[str, str] = {}
    static_count = dynamic_count = 0
    for line, place in lines_in(file, tally):
        words = words_in(line)
        if len(words) < 2:
            report_mistake("write the old path, then the new path or URL, then a status", place, tally)
            continue
        source = _normalised(words[0])
        target = words[1]
        status = words[2] if len(words) > 2 else "302"
        has_wildcard = _WILDCARD.search(source)
        has_host = "://" in words[0]

        if len(words) > 3 or len(line) > _MAX_LINE_LENGTH or has_host:
            problem = "a rule is just a path with no domain, a target and a status, up to 2,000 characters long"
        else:
            if dynamic_count or has_wildcard:
                dynamic_count += 1
                is_over_limit = dynamic_count > _MAX_DYNAMIC_RULES
            else:
                static_count += 1
                is_over_limit = static_count > _MAX_STATIC_RULES
            problem = "the file has too many rules before it" if is_over_limit else _problem_with_target(target, status)

        if problem:
            tally.report(messages.IGNORED_RULE, f"{place} ({problem})", host="Cloudflare")
            if not has_wildcard and not has_host:
                dropped.setdefault(source, f"Cloudflare ignores {place}: {problem}")
        elif not _would_loop(source, target):
            routes_by_source.setdefault(source, Route(_pattern(source), int(status), _target(target, source), place))
    return list(routes_by_source.values()), dropped


def _problem_with_target(target: str, status: str) -> str:
    """Return why Cloudflare ignores a rule with this target and status, or "" if it accepts them."""
    if not target.startswith(("/", "https://")):
        return "its target must start with / or https://"
    if status not in _STATUSES or (status == "200" and "://" in target):
        return f"it cannot have the status {status}"
    return ""


def _would_loop(source: str, target: str) -> bool:
    """Return whether the rule is like `/a/* /index.html`, which Cloudflare treats as a loop and ignores.

    Such a rule has a source that ends in `/` or `/*`, and a target path that ends in `/index` or `/index.html`.
    """
    return "://" not in target and source.endswith(("/*", "/")) and bool(_INDEX_PAGE.search(target))


def _target(target: str, source: str) -> Target:
    """Return a redirect's target, or a function that fills in its placeholders.

    Like Cloudflare, the function replaces plain text, so `:id` also matches the start of `:id2`.
    """
    names = [":splat" if wildcard == "*" else wildcard for wildcard in _WILDCARD.findall(source)]

    def fill_in(groups: Groups) -> str:
        text = target
        for number, name in enumerate(names, 1):
            text = text.replace(name, groups[str(number)])
        return text

    return fill_in if any(name in target for name in names) else target


def header_routes(file: RuleFile, settings: Settings, tally: Tally) -> Iterator[Route]:
    """Yield the routes in a `_headers` file."""
    blocks = header_blocks(file, tally)
    if settings.host:
        blocks = blocks[:_MAX_HEADER_BLOCKS]
    last_block_by_pattern = {block.pattern: block for block in blocks}
    for block in last_block_by_pattern.values():
        if not block.edits:
            continue
        path = _path_on(host_of(settings.base_url), block.pattern)
        if path:
            edits = _header_edits(block, is_host_known=bool(settings.host))
            yield Route(_pattern(_normalised(path)), headers=edits, is_last=False)


def _header_edits(block: HeaderBlock, is_host_known: bool) -> list[HeaderEdit]:
    """Return a block's edits as Cloudflare applies them: it removes headers first, and then appends the new values.

    With no `--host`, the site may be on Netlify, where a block's header replaces that of an earlier block. The edits
    then replace too, so that a header value counts only if both hosts would send it.
    """
    edits = [edit for edit in block.edits if edit.action == "unset"]
    names_set: set[str] = set()
    for edit in block.edits:
        if edit.action == "set":
            appends = is_host_known or edit.name in names_set
            edits.append(edit._replace(action="append") if appends else edit)
            names_set.add(edit.name)
    return edits


def _path_on(host: str, source: str) -> str:
    """Return the path in a `_headers` pattern, or "" if the pattern is for another host."""
    if source.startswith("/"):
        return source
    if not source.startswith("https://"):
        return ""
    hosts, _, path = source.removeprefix("https://").partition("/")
    return f"/{path}" if _pattern(hosts, segment="[^/.]+").matches(host) else ""


def _normalised(path: str) -> str:
    """Return a path as a URL parser would write it, as Cloudflare does with the source of a rule."""
    if _ALREADY_NORMAL.fullmatch(path):
        return path
    url = resolve(f"https://host/{path.lstrip('/')}") or ""
    return url.removeprefix("https://host").partition("?")[0]


def _pattern(source: str, segment: str = "[^/]+") -> PathPattern:
    """Return the pattern for a rule's source. `segment` is the regex for what a `:name` matches."""
    wildcards = _WILDCARD.findall(source)
    if not wildcards:
        return PathPattern(source)
    if len(wildcards) > len(set(wildcards)):  # Cloudflare makes each a named group, and no name may be repeated.
        return NO_PATH
    start, *texts = _WILDCARD.split(source)
    regex = "^"
    for wildcard, text in zip(wildcards, texts, strict=True):
        regex += "(.*)" if wildcard == "*" else f"({segment})"
        regex += re.escape(text)
    return PathPattern(start, regex + "$")


def _write(old: str, new: str, origin: str) -> list[str]:
    return [] if _WILDCARD.search(old) else [f"{old} {new} 301"]


def _over_limit(files: HostFiles, lines: Sequence[str]) -> str:
    static_count = len(lines)  # New lines go at the top of the file, so they count as static.
    if "_redirects" in files:
        for line, _ in lines_in(files["_redirects"], Tally()):
            if _WILDCARD.search(line.split()[0]):
                break
            static_count += 1
    return f"{_MAX_STATIC_RULES:,} lines" if static_count > _MAX_STATIC_RULES else ""


HOST = Host(
    "Cloudflare",
    _read,
    root_files=["_redirects", "_headers", ".assetsignore"],
    project_files=_WRANGLER_FILES,
    signs=[*(Sign(name, _SERVES_FILES) for name in _WRANGLER_FILES), Sign(".assetsignore")],
    redirect_syntax=RedirectSyntax(where="_redirects", writers=[_write], file="_redirects", over_limit=_over_limit),
)
