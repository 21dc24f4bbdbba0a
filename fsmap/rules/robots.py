"""The rule that leaves out what robots.txt forbids."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from typing import ClassVar, Self

from fsmap.errors import FsmapError, cause
from fsmap.rules.robotstxt import ROBOTS_FILE, RobotsTxt
from fsmap.rules.rule import Candidate, Candidates, Objection, Rule
from fsmap.scan.rulefiles import Input, RuleFile
from fsmap.tally import Tally
from fsmap.textfile import SpecialFileError
from fsmap.urls import origin_of


@dataclass(frozen=True)
class Robots(Rule):
    reasons: ClassVar = {"robots": "Forbidden by robots.txt"}
    file: RobotsTxt = field(default_factory=RobotsTxt)

    @property
    def inputs(self) -> list[Input]:
        return [Input(ROBOTS_FILE)] if self.settings.obey_robots else []

    def with_file(self, file: RuleFile, tally: Tally) -> Self:
        if file.error and not isinstance(file.error, SpecialFileError):
            path = self.settings.root / ROBOTS_FILE
            raise FsmapError(f"Cannot read {path}: {cause(file.error)}. Mend that, or use --no-obey-robots.")
        robots = RobotsTxt(file.data)
        if robots.is_utf_16:
            tally.warn(f"Disregarded {ROBOTS_FILE}, since crawlers cannot read UTF-16 (save it as UTF-8)")
        elif robots.is_too_long:
            tally.warn(f"Read only the first 1 MB of {ROBOTS_FILE}, and crawlers may stop at half of that (shorten it)")
        if robots.has_rules and not self.settings.is_at_top_of_host:
            origin = origin_of(self.settings.base_url)
            tally.warn(
                f"Disregarded {ROBOTS_FILE}, since crawlers read only {origin}/{ROBOTS_FILE} "
                "(use --exclude for its rules, and --no-obey-robots to quiet this)"
            )
            return self
        return replace(self, file=robots)

    @property
    def is_in_force(self) -> bool:
        return self.file.has_rules

    def suspects(self, pages: Candidates) -> Iterable[bytes]:
        return pages.urls if self.file.may_forbid_any(pages.url_paths()) else ()

    def check(self, page: Candidate, tally: Tally) -> Objection | None:
        line = self.file.line_against(page.url)
        return Objection("robots", f"{ROBOTS_FILE} forbids it ({ROBOTS_FILE}:{line})") if line else None
