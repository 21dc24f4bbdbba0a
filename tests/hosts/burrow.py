"""Models Burrow, a made-up host that reads `burrow.rules` in the root and `burrow.toml` in the project.

`test_new_host.py` adds this module to a copy of fsmap.
"""

from collections.abc import Iterator

from fsmap.hosts.files import Fields, lines_in, report_mistake, toml_in
from fsmap.hosts.host import Host, HostConfig, HostFiles, Sign
from fsmap.hosts.patterns import PathPattern
from fsmap.hosts.routes import Route
from fsmap.hosts.styles import Spellings, Style
from fsmap.scan.rulefiles import RuleFile
from fsmap.scan.tally import Tally
from fsmap.settings import Settings
from fsmap.standards.urls import decode_path, encode_path

_PRETTY = Style(files=Spellings.only("slash", is_stated=True))
_PLAIN = Style(files=Spellings("keep", is_stated=True), indexes=Spellings("keep", is_stated=True))


def _read(files: HostFiles, settings: Settings, tally: Tally) -> HostConfig:
    toml = toml_in(files["burrow.toml"], tally) if "burrow.toml" in files else Fields({}, "", tally)
    routes = [*_routes(files["burrow.rules"], tally)] if "burrow.rules" in files else []
    routes.sort(key=lambda route: not route.beats_files)  # A fallback that finds a file would end the search.
    site = toml.text("site")
    return HostConfig(routes, _PLAIN if toml.boolean("pretty") is False else _PRETTY, [site] if site else [])


def _routes(file: RuleFile, tally: Tally) -> Iterator[Route]:
    for line, place in lines_in(file, tally):
        match line.split():
            case ["move", source, target] if source.startswith("/"):
                yield _move(source, target, place)
            case ["hide", source] if source.startswith("/"):
                yield Route(_pattern(source), 403, place=place)
            case ["fallback", source, target] if source.startswith("/"):
                yield Route(_pattern(source), 200, target, place, beats_files=False)
            case _:
                report_mistake("write move /FROM /TO, hide /PATH or fallback /PATH /FILE", place, tally)


def _move(source: str, target: str, place: str) -> Route:
    if source.endswith("*") and target.endswith("*"):
        return Route(_pattern(source), 301, lambda groups: target[:-1] + groups["1"], place)
    return Route(_pattern(source), 301, target, place)


def _pattern(source: str) -> PathPattern:
    """Patterns meet the percent-encoded path, in one spelling at a time. `/old` must take `/old/` too."""
    start = encode_path(decode_path(source.removesuffix("*")))
    return PathPattern(start, "^(.*)$") if source.endswith("*") else PathPattern(start.removesuffix("/"), "^/?$")


HOST = Host("Burrow", _read, root_files=["burrow.rules"], project_files=["burrow.toml"], signs=[Sign("burrow.toml")])
