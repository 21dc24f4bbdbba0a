"""Decides whether an address still works, from where a visitor ends up."""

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

# A verdict is the one-word result for an address. `fsmap redirects --json` prints it under that name.
BROKEN = ("missing", "dead-end", "loop")
VERDICTS = ("redirected", "served", "gone", "unknown", *BROKEN)
_NOTHING_THERE = (404, 410, 500)  # the last is how Apache ends an endless rewrite
_ROOT_PAGE = "index.html"


class Outcome(NamedTuple):
    """The result of checking one URL."""

    url: str
    verdict: str
    steps: list[Step]  # empty for an address outside the base URL
    successor: Successor | None = None  # only a broken address has one

    @property
    def is_broken(self) -> bool:
        return self.verdict in BROKEN

    @property
    def redirects(self) -> list[Step]:
        """Return the steps that redirect, except for any at the start that stay on the same page, such as /a to /a/."""
        redirects = [step for step in self.steps if step.response.is_redirect]
        for position, (url, response) in enumerate(redirects):
            if not same_page(url, response.target):
                return redirects[position:]
        return []

    @property
    def target(self) -> str | None:
        """Return the URL at which the redirects end. Return None for no redirect, a loop or a `missing` verdict."""
        if self.verdict in ("loop", "missing"):
            return None
        for step in reversed(self.steps):
            if step.response.is_redirect:
                return step.response.target or None
        return None

    @property
    def why(self) -> str:
        """Return the steps in words, like `301 to https://example.com/b (_redirects:3), then 404`."""
        if not self.steps:
            return "it is not under the base URL"
        chain = ", then ".join(describe(step.response) for step in self.steps)
        return f"{chain}, and so on" if self.verdict == "loop" else chain


class AddressPatterns:
    """The gitignore-style patterns of a setting such as `--gone`, for matching URLs under the base URL."""

    def __init__(self, texts: Iterable[str], base: str, flag: str) -> None:
        patterns = (parse_pattern(each, flag) for text in texts for each in _readings(text, base))
        self._list = PatternList(filter(None, patterns))
        self._base = base

    def match(self, url: str) -> bool:
        """Return whether the patterns match the URL's path, with or without a last slash."""
        if not self._list.patterns:
            return False
        under_base = url.partition("?")[0][len(self._base) :]
        address = decode_path(under_base).removesuffix(b"/") or _ROOT_PAGE.encode()
        # As a folder, the address matches both the patterns that end in a slash and those that do not.
        return bool(self._list.ignoring(address + b"/"))


class AddressJudge:
    """A checker that follows a URL's redirects to the end, and gives the URL one of the `VERDICTS`."""

    def __init__(self, answers: Answers, settings: Settings) -> None:
        self.answers = answers
        self._gone = AddressPatterns(settings.gone, settings.base_url, "--gone")

    def of(self, url: str) -> Outcome:
        return next(self.of_each([url]))

    def of_each(self, urls: Iterable[str]) -> Iterator[Outcome]:
        for url, steps in self.answers.chains(urls):
            verdict = self._verdict(steps)
            if verdict in BROKEN and self._gone.match(steps[0].url):
                verdict = "gone"
            yield Outcome(url, verdict, steps)

    def _verdict(self, steps: list[Step]) -> str:
        if not steps:
            return "unknown"
        last = steps[-1].response
        if last.status == UNKNOWN or (last.is_redirect and not last.target):
            return "unknown"
        if last.is_redirect:
            # A chain that stops at a target which it may follow has met that URL before, or is too long.
            return "loop" if self.answers.may_follow(last.target) else "redirected"
        if last.status not in _NOTHING_THERE:
            return "redirected" if len(steps) > 1 else "served"
        if not all(_only_changes_spelling(steps[0].url, step.response) for step in steps[:-1]):
            return "dead-end"
        return "gone" if last.status == 410 else "missing"


def _only_changes_spelling(url: str, response: Response) -> bool:
    """Return whether the response is the host's automatic redirect to another form of `url`, such as /a to /a/.

    A host may do that whether or not the page exists.
    """
    return not response.place and same_page(url, response.target)


def _readings(pattern: str, base: str) -> Iterable[str]:
    """Return the variants of a pattern to match with, in case the user copied it from a URL.

    The variants are the pattern with and without the base URL's path, each as written and percent-decoded.
    """
    negation = "!" if pattern.startswith("!") else ""
    origin = origin_of(base)
    base_path = base.removeprefix(origin)
    paths = [pattern.removeprefix("!").removeprefix(origin)]
    if paths[0].startswith(base_path):
        paths.append(paths[0].removeprefix(base_path.removesuffix("/")))

    readings = []
    for path in paths:
        for reading in (path, unquote(path)):
            readings.append(f"{negation}/{_ROOT_PAGE}" if reading == "/" else negation + reading)
    return dict.fromkeys(readings)
