"""A setting's value, with the reason that the user will be given."""

from typing import NamedTuple


class Guess(NamedTuple):
    key: str
    value: str | bool | list[str]
    reason: str
    is_suggestion: bool = False  # whether it is written only as a comment
    conflict: str = ""  # what speaks against it, as a sentence

    @property
    def field(self) -> str:
        return self.key.replace("-", "_")


class Exclusion(NamedTuple):
    """Some of the patterns that make up the guess for `exclude`."""

    patterns: list[str]
    reason: str
    is_suggestion: bool = False
