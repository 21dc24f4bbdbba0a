"""Defines the steps that `init` prints, and the text that several of them share."""

from typing import NamedTuple

PURPOSE = "To keep the sitemap up to date"
REPOSITORY = "https://github.com/OWNER/fsmap"


class Step(NamedTuple):
    """An instruction for the user, and the lines to copy."""

    instruction: str
    lines: list[str]
