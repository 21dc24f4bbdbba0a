"""The verdict on an address, from where a visitor ends up."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple
from urllib.parse import unquote

from fsmap.hosts.responses import UNKNOWN, Response
from fsmap.hosts.server import Step
from fsmap.redirects.answers import Answers, describe
from fsmap.redirects.successors import Successor
from fsmap.settings import Settings
from fsmap.standards.gitignore import PatternList, parse_pattern
from fsmap.standards.urls import decode_path, origin_of, same_page

VERDICTS = ("redirected", "served", "gone", "unknown", "missing", "dead-end", "loop")
BROKEN = VERDICTS[4:]
_NOTHING_THERE = (404, 410, 500)  # the last is how Apache ends an endless rewrite
_ROOT_PAGE = "index.html"


class Outcome(NamedTuple):
    url: str
    verdict: str
    steps: list[Step]  # empty for an address outside the base URL
    successor: Successor | None = None  # only ever for a broken one

    @property
    def is_broken(self) -> bool:
        return self.verdict in BROKEN

    @property
    def redirects(self) -> list[Step]:
        """The steps that move it, from the first that does more than respell it."""
        moves = [step for step in self.steps if step.response.is_redirect]
        first = next((at for at, (url, response) in enumerate(moves) if not same_page(url, response.target)), None)
        return [] if first is None else moves[first:]

    @property
    def target(self) -> str | None:
        """The end of its chain of redirects. A loop has none."""
        targets = [step.response.target for step in self.steps if step.response.is_redirect]
        return (targets[-1] or None) if targets and self.verdict not in ("loop", "missing") else None

    @property
    def why(self) -> str:
        """For people, like `301 to https://example.com/b (_redirects:3), then 404`."""
        chain = ", then ".join(describe(step.response) for step in self.steps)
        return f"{chain}, and so on" if self.verdict == "loop" else chain or "it is not under the base URL"


class AddressPatterns:
    """The gitignore patterns of a setting, matched against URLs under the base URL."""

    def __init__(self, texts: Iterable[str], base: str, flag: str) -> None:
        patterns = (parse_pattern(each, flag) for text in texts for each in _readings(text, base))
        self._list, self._base = PatternList(filter(None, patterns)), base

    def match(self, url: str) -> bool:
        """The address counts as a folder, so that a pattern matches it with or without a last slash."""
        if not self._list.patterns:
            return False
        address = decode_path(url.partition("?")[0][len(self._base) :]).removesuffix(b"/") or _ROOT_PAGE.encode()
        return bool(self._list.ignoring(address + b"/"))


class AddressJudge:
    def __init__(self, answers: Answers, settings: Settings) -> None:
        self.answers = answers
        self._gone = AddressPatterns(settings.gone, settings.base_url, "--gone")

    def of(self, url: str) -> Outcome:
        return next(self.of_each([url]))

    def of_each(self, urls: Iterable[str]) -> Iterator[Outcome]:
        for url, steps in self.answers.chains(urls):
            verdict = self._verdict(steps)
            yield Outcome(url, "gone" if verdict in BROKEN and self._gone.match(steps[0].url) else verdict, steps)

    def _verdict(self, steps: list[Step]) -> str:
        if not steps:
            return "unknown"
        first, last = steps[0].url, steps[-1].response
        if last.status == UNKNOWN or (last.is_redirect and not last.target):
            return "unknown"
        if last.is_redirect:
            return "loop" if self.answers.may_follow(last.target) else "redirected"
        if last.status not in _NOTHING_THERE:
            return "redirected" if len(steps) > 1 else "served"
        if not all(_only_respells(first, step.response) for step in steps[:-1]):
            return "dead-end"
        return "gone" if last.status == 410 else "missing"


def _only_respells(url: str, response: Response) -> bool:
    """As a host does by itself when it drops `.html` or adds a slash, whether or not there is a page."""
    return not response.place and same_page(url, response.target)


def _readings(pattern: str, base: str) -> Iterable[str]:
    """A pattern as it is, and as it would be meant if it was copied from a URL: escaped, or with the base."""
    sign, text = "!" * pattern.startswith("!"), pattern.removeprefix("!")
    path, base_path = text.removeprefix(origin_of(base)), base.removeprefix(origin_of(base))
    paths = [path, path.removeprefix(base_path[:-1]) if path.startswith(base_path) else path]
    return dict.fromkeys(sign + (f"/{_ROOT_PAGE}" if each == "/" else each) for p in paths for each in (p, unquote(p)))
