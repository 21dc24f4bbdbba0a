"""`respond`: what any address answers, by the host's URL style, its rule files and the site's files."""

from collections.abc import Callable, Iterator, Set
from functools import lru_cache
from typing import NamedTuple

from fsmap.hosts.host import HostConfig, host_named
from fsmap.hosts.responses import MADE_UP_NAME, UNKNOWN, Request, Response, SiteFiles, serve_file
from fsmap.hosts.routes import Routes
from fsmap.scan.rulefiles import RuleFiles
from fsmap.scan.skips import Skip
from fsmap.scan.tally import Tally
from fsmap.settings import Settings
from fsmap.standards.urls import decode_path, origin_of
from fsmap.system.textfile import name_bytes

MOST_STEPS = 20  # after which browsers give up too
_MOST_OUTCOMES = 32

Respond = Callable[[str], Response]


class Step(NamedTuple):
    url: str
    response: Response


class Server:
    """The host with one site's rule files."""

    @classmethod
    def of(cls, settings: Settings, files: RuleFiles) -> "Server":
        """`files` are the host's, in the root or beside the settings."""
        whatever_the_style = settings.with_style("keep", "slash", drops_any_suffix=True)
        return cls(settings, *_read(whatever_the_style, files))

    def __init__(self, settings: Settings, config: HostConfig, routes: Routes, faults: Tally) -> None:
        self.config, self.routes, self.faults = config, routes, faults
        self._origin = origin_of(settings.base_url)
        self.style = config.style.with_settings(settings.model_fields_set, settings.file_urls, settings.index_urls)
        self._base_path = decode_path(settings.base_url.removeprefix(self._origin))
        self._index_names = tuple(map(name_bytes, settings.index_name))

    def respond(self, url: str, files: SiteFiles, passed_over: Set[str] = frozenset()) -> Response:
        """For a URL on the base URL's host, as if the rules at the places in `passed_over` were not there.

        Each condition that cannot be settled is tried both ways. If that makes a difference, the response is unknown.
        """
        path, _, query = url[len(self._origin) :].partition("?")
        files = _Uploaded(files, self.config.not_uploaded) if self.config.not_uploaded else files
        outcomes: dict[Response, str] = {}  # each with the place of the last condition that it takes to hold
        tries: list[tuple[str, ...]] = [()]
        for assumed in tries:
            request = Request(url, path, query, self._base_path, self.style, files, passed_over, frozenset(assumed))
            outcomes.setdefault(self.routes.answer(request, self._serve), assumed[-1] if assumed else "")
            later = request.unsettled[request.unsettled.index(assumed[-1]) + 1 :] if assumed else request.unsettled
            tries += [(*assumed, place) for place in later]
            if len(tries) > _MOST_OUTCOMES:
                outcomes[Response(UNKNOWN, later[0])] = later[0]
                break
        first, *others = outcomes
        return Response(UNKNOWN, outcomes[others[0]], possible=(first, *others)) if others else first

    def _serve(self, request: Request, path: str, is_rewritten: bool) -> Response:
        if self.config.serve and not is_rewritten:
            return self.config.serve(request)
        response = serve_file(request, path, self._index_names)
        if is_rewritten and response.is_redirect and not self.style.redirects_after_rewrite:
            path = response.target.removeprefix(self._origin).partition("?")[0]
            return serve_file(request, path, self._index_names)
        return response


@lru_cache(maxsize=1)  # a scan asks once for the style and once for the rules, and a watch asks at every update
def _read(settings: Settings, files: RuleFiles) -> tuple[HostConfig, Routes, Tally]:
    host, faults = host_named(settings.host), Tally()
    config = host.read(host.files_among(files), settings, faults)
    return config, Routes(config.routes, config.paths_to_match), faults


class _Uploaded(NamedTuple):
    """The site's files, less those that never reach the host."""

    files: SiteFiles
    not_uploaded: Callable[[bytes], Skip | None]

    def is_file(self, path: bytes) -> bool:
        return self.files.is_file(path) and not self.not_uploaded(path)

    def is_folder(self, path: bytes) -> bool:
        return self.files.is_folder(path)

    def rule_files(self, folder: bytes) -> RuleFiles:
        return self.files.rule_files(folder)


def follow(url: str, respond: Respond, may_follow: Callable[[str], bool]) -> Iterator[Step]:
    """Each step that a client takes. If the last is a redirect to a URL that it may follow, that is a loop."""
    seen: set[str] = set()
    while url not in seen and len(seen) < MOST_STEPS:
        seen.add(url)
        yield Step(url, response := respond(url))
        if not (response.is_redirect and response.target and may_follow(url := response.target)):
            return


def is_catch_all(step: Step, respond: Respond, base: str) -> bool:
    """Whether the rule that answers would answer a made-up address in the same way, and so says nothing of this one."""
    if not (response := step.response).place:
        return False
    other = respond(made_up_neighbour(step, base))
    return (other.status, other.place, other.file) == (response.status, response.place, response.file) and (
        other.target.partition("?")[0] == response.target.partition("?")[0]
    )


def made_up_neighbour(step: Step, base: str) -> str:
    """A URL that no page has, and that a catch-all would answer as it does this step.

    For a page, it is in the same folder, as under `/app/* /app/index.html 200`. A redirect or a refusal is meant for a
    folder that it names, so for those it is at the top.
    """
    path = step.url.partition("?")[0]
    folder = path.removesuffix("/").rpartition("/")[0] + "/" if step.response.status == 200 else base
    return max(folder, base, key=len) + MADE_UP_NAME + "/" * path.endswith("/")


class WithFile(NamedTuple):
    """The site's files, and one that is not on disk."""

    files: SiteFiles
    path: bytes

    def is_file(self, path: bytes) -> bool:
        return path == self.path or self.files.is_file(path)

    def is_folder(self, path: bytes) -> bool:
        return self.path.startswith(path.removesuffix(b"/") + b"/") or self.files.is_folder(path)

    def rule_files(self, folder: bytes) -> RuleFiles:
        return self.files.rule_files(folder)
