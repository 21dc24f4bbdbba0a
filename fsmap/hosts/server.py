"""Works out what the host answers for any URL, from its URL style, its rule files and the site's files."""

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

_MAX_REDIRECTS = 20  # Browsers give up here too.
_MAX_COMBINATIONS = 32  # of unknown conditions, for one request

Respond = Callable[[str], Response]


class Step(NamedTuple):
    """One request in a chain of redirects, with its response."""

    url: str
    response: Response


class Server:
    """A model of the host, configured with one site's rule files."""

    @classmethod
    def of(cls, settings: Settings, files: RuleFiles) -> "Server":
        """Return the server that `files` configure: the host's files in the root and beside fsmap's settings file."""
        # The files mean the same in every URL style, so a fixed style lets all of them share one cached result.
        with_fixed_style = settings.with_style("keep", "slash", drops_any_suffix=True)
        config, routes, faults = _read(with_fixed_style, files)
        return cls(settings, config, routes, faults)

    def __init__(self, settings: Settings, config: HostConfig, routes: Routes, faults: Tally) -> None:
        self.config = config
        self.routes = routes
        self.faults = faults  # the mistakes in the rule files
        self.style = config.style.with_settings(settings.model_fields_set, settings.file_urls, settings.index_urls)
        self._origin = origin_of(settings.base_url)
        self._base_path = decode_path(settings.base_url.removeprefix(self._origin))
        self._index_names = tuple(map(name_bytes, settings.index_name))

    def respond(self, url: str, files: SiteFiles, ignored_places: Set[str] = frozenset()) -> Response:
        """Return the response for a URL on the base URL's host, ignoring the rules at `ignored_places` (`file:line`).

        Each condition whose value is unknown is tried as false and as true. If that makes a difference, the response's
        status is `UNKNOWN`.
        """
        path, _, query = url[len(self._origin) :].partition("?")
        if self.config.not_uploaded:
            files = _UploadedFiles(files, self.config.not_uploaded)

        responses: dict[Response, str] = {}  # each with the place of the last condition that was assumed for it
        combinations: list[tuple[str, ...]] = [()]  # each holds the places of the conditions to take as true
        for assumed in combinations:  # The list grows as unknown conditions are met.
            request = Request(url, path, query, self._base_path, self.style, files, ignored_places, frozenset(assumed))
            response = self.routes.answer(request, self._serve)
            last_assumed = ""
            untried = request.unknown_places
            if assumed:
                last_assumed = assumed[-1]
                untried = untried[untried.index(last_assumed) + 1 :]
            responses.setdefault(response, last_assumed)
            for place in untried:
                combinations.append((*assumed, place))
            if len(combinations) > _MAX_COMBINATIONS:
                responses[Response(UNKNOWN, untried[0])] = untried[0]
                break

        possible = tuple(responses)
        if len(possible) == 1:
            return possible[0]
        deciding_place = responses[possible[1]]
        return Response(UNKNOWN, deciding_place, possible=possible)

    def _serve(self, request: Request, path: str, is_rewritten: bool) -> Response:
        """Return the response for a path by looking up its file. `is_rewritten` is true for a rewrite's target."""
        if self.config.serve and not is_rewritten:
            return self.config.serve(request)
        response = serve_file(request, path, self._index_names)
        if is_rewritten and response.is_redirect and not self.style.redirects_after_rewrite:
            served_path = response.target.removeprefix(self._origin).partition("?")[0]
            return serve_file(request, served_path, self._index_names)
        return response


@lru_cache(maxsize=1)  # A scan asks once for the style and once for the rules, and a watch asks at every update.
def _read(settings: Settings, files: RuleFiles) -> tuple[HostConfig, Routes, Tally]:
    host = host_named(settings.host)
    faults = Tally()
    config = host.read(host.files_among(files), settings, faults)
    return config, Routes(config.routes, config.paths_to_match), faults


class _UploadedFiles(NamedTuple):
    """A view of the site's files, without those that are never uploaded to the host."""

    files: SiteFiles
    not_uploaded: Callable[[bytes], Skip | None]

    def is_file(self, path: bytes) -> bool:
        return self.files.is_file(path) and not self.not_uploaded(path)

    def is_folder(self, path: bytes) -> bool:
        return self.files.is_folder(path)

    def rule_files(self, folder: bytes) -> RuleFiles:
        return self.files.rule_files(folder)


class WithFile(NamedTuple):
    """A view of the site's files, with one more file that is not on disk."""

    files: SiteFiles
    path: bytes

    def is_file(self, path: bytes) -> bool:
        return path == self.path or self.files.is_file(path)

    def is_folder(self, path: bytes) -> bool:
        return self.path.startswith(path.removesuffix(b"/") + b"/") or self.files.is_folder(path)

    def rule_files(self, folder: bytes) -> RuleFiles:
        return self.files.rule_files(folder)


def follow(url: str, respond: Respond, may_follow: Callable[[str], bool]) -> Iterator[Step]:
    """Yield each step that a client takes as it follows redirects from `url`.

    If the last step redirects to a URL that `may_follow` accepts, the redirects form a loop.
    """
    seen: set[str] = set()
    while url not in seen and len(seen) < _MAX_REDIRECTS:
        seen.add(url)
        response = respond(url)
        yield Step(url, response)
        if not (response.is_redirect and response.target and may_follow(response.target)):
            return
        url = response.target


def is_catch_all(step: Step, respond: Respond, base: str) -> bool:
    """Return whether the step's response comes from a catch-all rule, which gives a made-up URL the same response.

    Such a response says nothing about whether a page exists at the step's URL.
    """
    response = step.response
    if not response.place:
        return False
    other = respond(imaginary_sibling(step, base))
    if (other.status, other.place, other.file) != (response.status, response.place, response.file):
        return False
    return other.target.partition("?")[0] == response.target.partition("?")[0]


def imaginary_sibling(step: Step, base: str) -> str:
    """Return a made-up URL to request, in order to test whether the step's response came from a catch-all rule.

    If the step has status 200, the URL is in the same folder as the step's, to detect rules like `/app/*
    /app/index.html 200`. Otherwise it is directly under `base`, because a redirect or a refusal of one whole folder is
    deliberate.
    """
    url = step.url.partition("?")[0]
    folder = url.removesuffix("/").rpartition("/")[0] + "/"
    if step.response.status != 200 or len(folder) < len(base):
        folder = base
    slash = "/" if url.endswith("/") else ""
    return folder + MADE_UP_NAME + slash
