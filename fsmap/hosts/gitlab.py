"""GitLab Pages. Its `_redirects` never beats a file, and it has no `_headers`."""

import re
from collections.abc import Sequence
from urllib.parse import unquote

from fsmap import messages
from fsmap.hosts.files import lines_in
from fsmap.hosts.host import Host, HostConfig, HostFiles, RedirectSyntax, Sign
from fsmap.hosts.patterns import Groups, PathPattern
from fsmap.hosts.routes import Route
from fsmap.hosts.styles import Spellings, Style
from fsmap.scan.rulefiles import RuleFile
from fsmap.scan.tally import Tally
from fsmap.settings import Settings
from fsmap.standards.urls import encode_path, origin_of
from fsmap.system.textfile import name_bytes

_STYLE = Style(files=Spellings("keep", {"bare": "bare"}), status=302)
_WILD = re.compile(r"(?<=/)(?:\*(?=/|$|\.\w+$)|:[A-Za-z]+(?=/|$))")  # a whole segment, or the name in `*.ext`
_PLACEHOLDER = re.compile(r":[A-Za-z]+")
_MAX_LINES, _MAX_BYTES = 1000, 64 * 1024


def _read(files: HostFiles, settings: Settings, tally: Tally) -> HostConfig:
    file, origin = files.get("_redirects"), origin_of(settings.base_url)
    lines = [(line.split(), place) for line, place in lines_in(file, tally)] if file else []
    fault_of_file = _fault_of_file(file, lines) if file else ""
    if fault_of_file:
        tally.tell(messages.IGNORED_RULE, f"_redirects (the whole file, since {fault_of_file})", host="GitLab")

    routes, dropped = [], {}
    for number, (words, place) in enumerate(lines, 1):
        source, target, status, *others = [*words, "301"] if words[1:] else [*words, "", ""]
        # GitLab compares a path as it is written with the decoded path of the request. It decodes only a whole URL.
        path = unquote(source.removeprefix(origin)) if source.startswith(origin) else source
        literal = "" if _WILD.search(path) or not path.startswith("/") else encode_path(name_bytes(path))
        fault = "it is past the limit on rules" if number > _MAX_LINES else ""
        if status not in ("200", "301", "302") or others[1:]:
            fault = "write FROM, TO, and 301, 302 or 200"
        elif unquote(path) != path and path == source:
            fault, literal = "write its path without percent signs", literal and path
        if fault and not fault_of_file:
            tally.tell(messages.IGNORED_RULE, f"{place} ({fault})", host="GitLab")
        if fault or fault_of_file:
            dropped[literal] = f"GitLab ignores {place}: {fault_of_file or fault}"
        elif path.startswith("/"):
            routes.append(_route(path.removesuffix("/"), target, int(status), place)._replace(source=literal))
    dropped.pop("", None)
    return HostConfig(routes, _STYLE, paths_to_match=lambda request: [unquote(request.path)], dropped=dropped)


def _fault_of_file(file: RuleFile, lines: list[tuple[list[str], str]]) -> str:
    """Return why GitLab obeys no line of the file, if it obeys none."""
    if len(file.data) > _MAX_BYTES:
        return "the file is over 64 KB"
    for words, place in lines:
        has_comment = any(word.startswith("#") for word in words)
        has_bad_status = len(words) > 2 and not words[2].removesuffix("!").isdecimal()
        if len(words) < 2 or has_comment or has_bad_status:
            return f"{place} is not just FROM, TO and a status"
    return ""


def _route(source: str, target: str, status: int, place: str) -> Route:
    names = [":splat" if each == "*" else each for each in _WILD.findall(source)]
    first, *texts = map(re.escape, _WILD.split(source))
    regex = first + "".join(
        ("(.*?)" if name == ":splat" else "([^/]+)") + text for name, text in zip(names, texts, strict=True)
    )
    regex = regex.removesuffix("/(.*?)") + "(?:/(.*?))?" if source.endswith("/*") else regex

    def filled(groups: Groups) -> str:
        values = {name: groups[str(number)] for number, name in reversed([*enumerate(names, 1)])}
        return _PLACEHOLDER.sub(lambda found: values.get(found[0], ""), target)

    pattern = PathPattern.of_regex(f"^{regex}/?$", ignores_case=True)
    return Route(pattern, status, filled if _PLACEHOLDER.search(target) else target, place, beats_files=False)


def _write(old: str, new: str, origin: str) -> list[str]:
    """A path is written decoded. One that then has a space or the like is written as a whole URL."""
    path = unquote(old, errors="surrogateescape")
    is_plain = path.isprintable() and not re.search(r"[\s%?#]", path)
    return [] if _WILD.search(path) else [f"{path if is_plain else origin + old} {new} 301"]


def _over_limit(files: HostFiles, lines: Sequence[str]) -> str:
    file = files.get("_redirects")
    if len([*(lines_in(file, Tally()) if file else ()), *lines]) > _MAX_LINES:
        return f"{_MAX_LINES:,} lines"
    return "64 KB" if len(file.data if file else b"") + len("\r\n".join([*lines, ""]).encode()) > _MAX_BYTES else ""


HOST = Host(
    "GitLab",
    _read,
    root_files=["_redirects"],
    signs=[Sign(".gitlab-ci.yml", r"(?m)^(?:create-)?pages:", is_weak=True)],
    redirect_syntax=RedirectSyntax("_redirects", [_write], "_redirects", over_limit=_over_limit),
)
