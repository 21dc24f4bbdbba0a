"""robots.txt, by RFC 9309, for the `*` group."""

import re
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from fsmap.errors import FsmapError, cause
from fsmap.textfile import MEGABYTE

if TYPE_CHECKING:
    from protego import Protego

ROBOTS_FILE = "robots.txt"
_RULE = re.compile(r"\s*(?:dis)?allow\b", re.IGNORECASE)
_GROUP_OR_RULE = re.compile(r"\s*(?:user[- ]?agent|dis\w+|allow)\b", re.IGNORECASE)
_ALLOWED_INDEX = re.compile(r"^(\s*allow\s*:\s*[^\s#]*/index\.html)(?=\s|#|$)", re.IGNORECASE)


def read_robots(root: Path, max_bytes: int = MEGABYTE) -> bytes:
    """Crawlers need read no more than 500 KiB."""
    path = root / ROBOTS_FILE
    try:
        if not path.is_file():
            return b""
        with path.open("rb") as file:
            return file.read(max_bytes)
    except OSError as error:
        raise FsmapError(f"Cannot read {path}: {cause(error)}. Mend that, or use --no-obey-robots.") from error


class Robots:
    def __init__(self, source: bytes = b"") -> None:
        # Protego departs from the RFC in two ways, which are undone here. It lets other lines, like Crawl-delay, end
        # a group's list of agents. And it takes `Allow: /a/index.html` to allow `/a/`, which a final * prevents.
        self._lines = [
            _ALLOWED_INDEX.sub(r"\1*", line) if _GROUP_OR_RULE.match(line) else ""
            for line in re.split(r"\r\n?|\n", source.decode("utf-8-sig", "replace"))
        ]
        self.rules = "\n".join(self._lines).rstrip()

    def __getstate__(self) -> dict[str, object]:
        return {"_lines": self._lines, "rules": self.rules}

    @cached_property
    def _parsed(self) -> "Protego":
        return _parse(self.rules)

    def forbids(self, url: str) -> bool:
        return not self._parsed.can_fetch(url, "*")

    def line_against(self, url: str) -> int | None:
        """The number of the line that forbids `url`: the longest that does so as the only rule."""
        for number, line in sorted(enumerate(self._lines, 1), key=lambda each: -len(each[1].partition("#")[0].strip())):
            if _RULE.match(line) and not _parse(f"User-agent: *\n{line}").can_fetch(url, "*"):
                before = ["Allow:" if _RULE.match(other) else other for other in self._lines[: number - 1]]
                if not _parse("\n".join([*before, line])).can_fetch(url, "*"):
                    return number
        return None


def _parse(text: str) -> "Protego":
    from protego import Protego

    return Protego.parse(text)
