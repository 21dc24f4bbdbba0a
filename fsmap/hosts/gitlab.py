"""GitLab Pages. Its `_redirects` never beats a file, and it has no `_headers`."""

import re
from collections.abc import Iterator, Sequence

from fsmap import messages
from fsmap.hosts.files import lines_in
from fsmap.hosts.host import Host, HostConfig, HostFiles, RedirectSyntax, Sign
from fsmap.hosts.patterns import Groups, PathPattern
from fsmap.hosts.routes import Route
from fsmap.hosts.styles import Spellings, Style
from fsmap.scan.rulefiles import RuleFile
from fsmap.scan.tally import Tally
from fsmap.settings import Settings
from fsmap.standards.urls import origin_of

_STYLE = Style(files=Spellings("keep", {"bare": "bare"}), status=302)
_WILD = re.compile(r"\*|(?<=/):[A-Za-z]+(?=/|$)")
_PLACEHOLDER = re.compile(r":[A-Za-z]+")
_MAX_LINES, _MAX_BYTES = 1000, 64 * 1024


def _read(files: HostFiles, settings: Settings, tally: Tally) -> HostConfig:
    file = files.get("_redirects")
    if file and len(file.data) > _MAX_BYTES:
        tally.tell(messages.IGNORED_RULE, f"{file.name} (the whole file, which is over 64 KB)", host="GitLab")
        file = None
    return HostConfig([*_routes(file, origin_of(settings.base_url), tally)] if file else (), _STYLE)


def _routes(file: RuleFile, origin: str, tally: Tally) -> Iterator[Route]:
    for number, (line, place) in enumerate(lines_in(file, tally), 1):
        source, target, status, *others = [*line.split(), "301"] if " " in line or "\t" in line else [line, "", ""]
        if number > _MAX_LINES:
            tally.tell(messages.IGNORED_RULE, f"{place} (it is past the limit on rules)", host="GitLab")
        elif status not in ("200", "301", "302") or others[1:]:
            tally.tell(messages.IGNORED_RULE, f"{place} (write FROM, TO, and 301, 302 or 200)", host="GitLab")
        elif (path := source.removeprefix(origin)).startswith("/"):
            route = _route(path.removesuffix("/"), target, int(status), place)
            yield route if _WILD.search(path) else route._replace(source=path)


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


def _write(old: str, new: str) -> list[str]:
    return [] if _WILD.search(old) else [f"{old} {new} 301"]


def _over_limit(files: HostFiles, lines: Sequence[str]) -> str:
    file = files.get("_redirects")
    if len([*(lines_in(file, Tally()) if file else ()), *lines]) > _MAX_LINES:
        return f"{_MAX_LINES:,} lines"
    return "64 KB" if len(file.data if file else b"") + len("\n".join(lines)) > _MAX_BYTES else ""


HOST = Host(
    "GitLab",
    _read,
    root_files=["_redirects"],
    signs=[Sign(".gitlab-ci.yml", r"(?m)^(?:create-)?pages:", is_weak=True)],
    redirect_syntax=RedirectSyntax("_redirects", _write, over_limit=_over_limit),
)
