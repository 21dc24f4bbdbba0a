"""Applies a list of routes, of which the first that matches decides. Most hosts' rule files are read into this form."""

from collections.abc import Callable, Sequence
from functools import cached_property
from typing import NamedTuple

from fsmap.hosts.headers import HeaderEdit, skip_by_headers
from fsmap.hosts.path_index import PathIndex
from fsmap.hosts.patterns import PathPattern
from fsmap.hosts.regex_engines import Groups
from fsmap.hosts.responses import NOT_FOUND, REDIRECTS, UNKNOWN, Request, Response
from fsmap.standards.urls import origin_of, resolve

# A condition returns None if its value is unknown.
Condition = Callable[[Request], bool | None]
# This serves a file. It is given the request, a URL's path, and whether that path is the target of a rewrite.
Serve = Callable[[Request, str, bool], Response]
# A target is a path or a URL, or a function that builds one from the groups that the pattern captured.
Target = str | Callable[[Groups], str]


class Route(NamedTuple):
    """One of a host's rules.

    With a 3xx status it redirects, and with an error status it refuses the request. With status 200 it rewrites the
    request to its target, or serves the requested file if it has no target.
    """

    # This is matched against the URL's path as it is requested: percent-encoded, and in one spelling.
    pattern: PathPattern
    status: int = 200
    target: Target = ""
    # This is the route's file and line. It is empty for what the host does without a rule.
    place: str = ""
    # If this is false and a file exists, the file is served and no later route is tried. None means unknown.
    beats_files: bool | None = True
    condition: Condition | None = None
    headers: Sequence[HeaderEdit] = ()
    # If this is false, later routes are tried too, and the status counts only if none of them matches.
    is_last: bool = True
    # If this is true and the route finds no file, the later routes that do not beat files are tried.
    may_miss: bool = False
    # For a refusal, this is a clause for messages, where the status alone would not explain it.
    cause: str = ""
    # This is the one path that the route is written for, where the pattern alone does not show it.
    source: str = ""

    @property
    def literal_source(self) -> str | None:
        """Return the one path that the route is written for, or None if it has a wildcard or a condition."""
        if self.source:
            return self.source
        return None if self.condition else self.pattern.only_path

    def target_for(self, path: str) -> str | None:
        """Return the target for a path that matches, or None if the pattern's groups cannot be captured."""
        if isinstance(self.target, str):
            return self.target
        groups = self.pattern.groups(path)
        return None if groups is None else self.target(groups)


class _Rewrite(NamedTuple):
    path: str  # the new path
    place: str  # of the route that rewrote it


class Routes:
    """A host's routes, with an index of their patterns."""

    def __init__(self, routes: Sequence[Route], paths_to_match: Callable[[Request], Sequence[str]] | None) -> None:
        self._routes = routes
        self._paths_to_match = paths_to_match

    def answer(self, request: Request, serve: Serve) -> Response:
        """Return the response to a request. `serve` is called whenever a file must be looked up."""
        if not self._routes:
            return serve(request, request.path, False)
        edits: list[tuple[HeaderEdit, bool]] = []
        response = self._try_routes(request, serve, edits)
        if edits and not response.by_headers:
            return response._replace(by_headers=skip_by_headers(request.url, edits, request.ignored_places))
        return response

    def may_match_under(self, folder: str) -> bool:
        """Return whether any route could apply to a file whose URL's path starts with `folder`."""
        if not self._routes:
            return False
        return bool(self._paths_to_match) or self._index.may_match_under(folder)

    def may_yield_to_file(self, place: str) -> bool:
        """Return True if the route at `place` (a file and line) may or may not take priority over an existing file."""
        return place in self._places_that_may_yield

    @cached_property
    def _places_that_may_yield(self) -> set[str]:
        return {route.place for route in self._routes if route.beats_files is None}

    def _try_routes(self, request: Request, serve: Serve, edits: list[tuple[HeaderEdit, bool]]) -> Response:
        """Try the routes in order, and return the response before any header edits are applied to it.

        Each header edit is appended to `edits`, paired with whether it certainly applies.
        """
        rewrite: _Rewrite | None = None
        refusal: Response | None = None  # which stands unless a later route matches
        has_missed_file = False

        pending = self._matching(request, None, 0)
        while pending:
            position, path, matches = pending.pop()
            route = self._routes[position]
            if has_missed_file and route.beats_files:
                continue
            if route.condition:
                condition_value = route.condition(request)
                if condition_value is False:
                    continue
                if condition_value is None:
                    matches = None

            only_sets_headers = route.status == 200 and not route.is_last and not route.target
            if only_sets_headers:
                edits += [(edit, bool(matches)) for edit in route.headers]
                continue
            if not request.rule_applies(matches, route.place):
                continue
            edits += [(edit, True) for edit in route.headers]

            if not route.beats_files:
                file_response = _serve_file(request, serve, rewrite)
                if file_response != NOT_FOUND:
                    may_beat_file = route.beats_files is None or refusal is not None
                    if not (may_beat_file and request.rule_applies(None, route.place)):
                        return file_response

            target = route.target_for(path)
            if route.status in REDIRECTS:
                return request.redirect(route.status, target, route.place)
            if route.status != 200:
                refusal = Response(route.status, route.place, cause=route.cause)
                if route.is_last:
                    return refusal
                continue

            if target is None:
                return Response(UNKNOWN, route.place)
            if target:
                url = resolve(target, request.url) or request.url
                origin = origin_of(url)
                if origin != origin_of(request.url):  # The host acts as a proxy.
                    return Response(200, route.place, url)
                rewrite = _Rewrite(url.removeprefix(origin).partition("?")[0], route.place)
                pending = self._matching(request, rewrite.path, position + 1)
            if route.is_last:
                file_response = _serve_file(request, serve, rewrite)
                if file_response != NOT_FOUND or not route.may_miss:
                    return file_response
                has_missed_file = True
                refusal = None
        return refusal or _serve_file(request, serve, rewrite)

    def _matching(self, request: Request, rewritten_path: str | None, start: int) -> list[tuple[int, str, bool | None]]:
        """Return the routes at position `start` or later that may match, reversed so that `pop` gives the first.

        Each item is `(position, matched path, matches)`. `matches` is True, or None if the match is uncertain.
        """
        paths: Sequence[str] = [request.path]
        if rewritten_path:
            paths = [rewritten_path]
        elif self._paths_to_match:
            paths = self._paths_to_match(request)

        by_position: dict[int, tuple[int, str, bool | None]] = {}
        for path in paths:
            for position, is_sure in self._index.matching(path):
                if position >= start and position not in by_position:
                    by_position[position] = (position, path, is_sure or None)
        return sorted(by_position.values(), reverse=True)

    @cached_property
    def _index(self) -> PathIndex:
        return PathIndex([route.pattern for route in self._routes])


def _serve_file(request: Request, serve: Serve, rewrite: _Rewrite | None) -> Response:
    """Return the response from the files, for the rewritten path if there is one."""
    if not rewrite:
        return serve(request, request.path, False)
    response = serve(request, rewrite.path, True)
    if response.status == 200:
        return response._replace(place=rewrite.place)
    return response
