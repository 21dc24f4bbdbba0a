"""Leaves out the URLs that robots.txt disallows."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from typing import ClassVar, Self

from fsmap import messages
from fsmap.errors import FsmapError, cause
from fsmap.rules.rule import Candidate, Candidates, Rule
from fsmap.scan.rulefiles import Input, RuleFile
from fsmap.scan.skips import Skip
from fsmap.scan.tally import Tally
from fsmap.standards.robots_txt import ROBOTS_FILE, RobotsTxt
from fsmap.standards.urls import origin_of
from fsmap.system.textfile import SpecialFileError


@dataclass(frozen=True)
class Robots(Rule):
    """The rule that leaves out the URLs that the site's robots.txt disallows."""

    reasons: ClassVar = {"robots": "Forbidden by robots.txt"}
    file: RobotsTxt = field(default_factory=RobotsTxt)

    @property
    def inputs(self) -> list[Input]:
        return [Input(ROBOTS_FILE)] if self.settings.obey_robots else []

    def with_file(self, file: RuleFile, tally: Tally) -> Self:
        if file.error and not isinstance(file.error, SpecialFileError):
            path = self.settings.root / ROBOTS_FILE
            raise FsmapError(f"Cannot read {path}: {cause(file.error)}. Fix that, or use --no-obey-robots.")
        robots = RobotsTxt(file.data)
        if robots.is_utf_16:
            tally.report(messages.ROBOTS_UNREADABLE, fault="in UTF-16")
        elif robots.is_too_long:
            tally.report(messages.ROBOTS_UNREADABLE, fault="over 1 MB")
        if robots.has_rules and not self.settings.is_at_top_of_host:
            origin = origin_of(self.settings.base_url)
            tally.report(messages.ROBOTS_BELOW_TOP, origin=origin)
            return self
        return replace(self, file=robots)

    @property
    def is_in_force(self) -> bool:
        return self.file.has_rules

    def prefilter(self, pages: Candidates) -> Iterable[bytes]:
        return pages.urls if self.file.may_forbid_any(pages.url_paths()) else ()

    def check(self, page: Candidate, tally: Tally) -> Skip | None:
        line = self.file.blocking_line(page.url)
        if not line:
            return None
        return Skip("robots", f"{ROBOTS_FILE} forbids it", f"{ROBOTS_FILE}:{line}")
