"""Models GitLab Pages. Its `_redirects` never overrides a file, and it has no `_headers`."""

import re
from collections.abc import Sequence
from urllib.parse import unquote

from fsmap import messages
from fsmap.hosts.files import lines_in
from fsmap.hosts.host import Host, HostConfig, HostFiles, RedirectSyntax, Sign
from fsmap.hosts.patterns import PathPattern
from fsmap.hosts.regex_engines import Groups
from fsmap.hosts.routes import Route
from fsmap.hosts.styles import Spellings, Style
from fsmap.scan.rulefiles import RuleFile
from fsmap.scan.tally import Tally
from fsmap.settings import Settings
from fsmap.standards.urls import encode_path, origin_of
from fsmap.system.textfile import name_bytes

_STYLE = Style(files=Spellings("keep", {"bare": "bare"}), status=302)
_WILDCARD = re.compile(r"(?<=/)(?:\*(?=/|$|\.\w+$)|:[A-Za-z]+(?=/|$))")  # a whole segment, or the name in `*.ext`
_PLACEHOLDER = re.compile(r":[A-Za-z]+")
_MAX_LINES = 1000
_MAX_BYTES = 64 * 1024


def _read(files: HostFiles, settings: Settings, tally: Tally) -> HostConfig:
    routes: list[Route] = []
    dropped: dict[str, str] = {}
    if "_redirects" in files:
        routes, dropped = _read_redirects(files["_redirects"], origin_of(settings.base_url), tally)
    return HostConfig(routes, _STYLE, paths_to_match=lambda request: [unquote(request.path)], dropped=dropped)


def _read_redirects(file: RuleFile, origin: str, tally: Tally) -> tuple[list[Route], dict[str, str]]:
    """Return the routes in `_redirects`, and a dict that maps the path of each ignored rule to why it is ignored."""
    lines = [(line.split(), place) for line, place in lines_in(file, tally)]
    file_problem = _problem_with_file(file, lines)
    if file_problem:
        tally.report(messages.IGNORED_RULE, f"_redirects (the whole file, since {file_problem})", host="GitLab")

    routes = []
    dropped = {}
    for number, (words, place) in enumerate(lines, 1):
        source = words[0]
        status = words[2] if len(words) > 2 else "301"
        # GitLab compares a path as it is written with the decoded path of the request. It decodes only a whole URL.
        path = unquote(source.removeprefix(origin)) if source.startswith(origin) else source
        is_literal = path.startswith("/") and not _WILDCARD.search(path)
        literal_source = encode_path(name_bytes(path)) if is_literal else ""

        problem = ""
        if len(words) not in (2, 3) or status not in ("200", "301", "302"):
            problem = "write the old path, the new path, and 301, 302 or 200"
        elif path == source and unquote(path) != path:
            problem = "write its path without percent signs"
            if is_literal:
                literal_source = path  # The author has already encoded it.
        elif number > _MAX_LINES:
            problem = "the file has too many rules before it"

        if problem and not file_problem:
            tally.report(messages.IGNORED_RULE, f"{place} ({problem})", host="GitLab")
        if problem or file_problem:
            if literal_source:
                dropped[literal_source] = f"GitLab ignores {place}: {file_problem or problem}"
        elif path.startswith("/"):
            route = _route(path.removesuffix("/"), words[1], int(status), place)
            routes.append(route._replace(source=literal_source))
    return routes, dropped


def _problem_with_file(file: RuleFile, lines: list[tuple[list[str], str]]) -> str:
    """Return why GitLab ignores the whole file, or "" if it does not."""
    if len(file.data) > _MAX_BYTES:
        return "the file is over 64 KB"
    for words, place in lines:
        has_comment = any(word.startswith("#") for word in words)
        has_bad_status = len(words) > 2 and not words[2].removesuffix("!").isdecimal()
        if len(words) < 2 or has_comment or has_bad_status:
            return f"{place} is not just an old path, a new path and a status"
    return ""


def _route(source: str, target: str, status: int, place: str) -> Route:
    names = [":splat" if wildcard == "*" else wildcard for wildcard in _WILDCARD.findall(source)]
    start, *texts = _WILDCARD.split(source)
    regex = re.escape(start)
    for name, text in zip(names, texts, strict=True):
        regex += "(.*?)" if name == ":splat" else "([^/]+)"
        regex += re.escape(text)
    if source.endswith("/*"):  # `/a/*` matches /a too.
        regex = regex.removesuffix("/(.*?)") + "(?:/(.*?))?"

    def fill_in(groups: Groups) -> str:
        values: dict[str, str] = {}
        for number, name in enumerate(names, 1):
            values.setdefault(name, groups[str(number)])
        return _PLACEHOLDER.sub(lambda placeholder: values.get(placeholder[0], ""), target)

    pattern = PathPattern.of_regex(f"^{regex}/?$", ignores_case=True)
    return Route(pattern, status, fill_in if _PLACEHOLDER.search(target) else target, place, beats_files=False)


def _write(old: str, new: str, origin: str) -> list[str]:
    """Return the line that redirects `old` to `new`, or no line if GitLab would read `old` as a wildcard.

    The old path is written decoded. If it would then have whitespace or a reserved character, its full URL is written
    instead.
    """
    path = unquote(old, errors="surrogateescape")
    if _WILDCARD.search(path):
        return []
    can_be_decoded = path.isprintable() and not re.search(r"[\s%?#]", path)
    source = path if can_be_decoded else origin + old
    return [f"{source} {new} 301"]


def _over_limit(files: HostFiles, lines: Sequence[str]) -> str:
    line_count = len(lines)
    size = sum(len(f"{line}\r\n".encode()) for line in lines)
    file = files.get("_redirects")
    if file:
        line_count += len(list(lines_in(file, Tally())))
        size += len(file.data)
    if line_count > _MAX_LINES:
        return f"{_MAX_LINES:,} lines"
    return "64 KB" if size > _MAX_BYTES else ""


HOST = Host(
    "GitLab",
    _read,
    root_files=["_redirects"],
    signs=[Sign(".gitlab-ci.yml", r"(?m)^(?:create-)?pages:", is_weak=True)],
    redirect_syntax=RedirectSyntax(where="_redirects", writers=[_write], file="_redirects", over_limit=_over_limit),
)
