"""A host's list of patterns, in which the first that matches decides. Most rule files come down to this."""

from collections.abc import Callable, Sequence, Set
from functools import cached_property
from typing import NamedTuple

from fsmap.rules.hosts.answers import HostAnswer, PageRequest, as_doubt
from fsmap.rules.hosts.edits import HeaderEdit, answer_by_headers
from fsmap.rules.hosts.path_index import PathIndex
from fsmap.rules.hosts.paths import PathPattern

Spellings = Callable[[PageRequest], Sequence[str]]


class Route(NamedTuple):
    pattern: PathPattern
    answer: HostAnswer | None = None  # None serves the page
    is_sure: bool = True  # or else it has a condition
    edits: Sequence[HeaderEdit] = ()
    is_last: bool = True  # or else later routes count too, and its own answer stands only if none is the last


def as_listed(request: PageRequest) -> Sequence[str]:
    return (request.path,)


class Routes:
    """`spellings` gives the paths that the host tries for a request. A route applies if it matches any."""

    def __init__(self, routes: Sequence[Route], spellings: Spellings = as_listed) -> None:
        self.routes, self._spellings = routes, spellings

    def answer(self, request: PageRequest, passed_over: Set[str]) -> HostAnswer | None:
        if not (matching := self._matching(request)):
            return None
        edits: list[tuple[HeaderEdit, bool]] = []
        fallback = doubt = None
        may_be_served = False  # by an earlier route
        for position, matches in matching:
            route = self.routes[position]
            answer = route.answer
            if answer and answer.place in passed_over:
                continue
            is_sure = matches and route.is_sure and not may_be_served
            edits += [(edit, is_sure) for edit in route.edits]
            if not is_sure:
                doubt = doubt or as_doubt(answer)
            elif not route.is_last:
                fallback = fallback or answer
            elif answer and answer.reason:
                return answer
            if route.is_last and not (answer and answer.reason):
                doubt, fallback = doubt or as_doubt(fallback) or (answer if is_sure else None), None
                may_be_served = True
            if route.is_last and matches and route.is_sure:
                break
        return fallback or (answer_by_headers(request.url, edits, passed_over) if edits else None) or doubt

    def may_answer_under(self, folder: str) -> bool:
        """False if it has no answer for any request whose path starts with `folder`."""
        return self._spellings is not as_listed or self._index.may_match_under(folder)

    def _matching(self, request: PageRequest) -> list[tuple[int, bool]]:
        paths = self._spellings(request)
        if len(paths) == 1:
            return self._index.matching(paths[0])
        return [*dict(sorted(each for path in paths for each in self._index.matching(path))).items()]

    @cached_property
    def _index(self) -> PathIndex:
        return PathIndex([route.pattern for route in self.routes])
