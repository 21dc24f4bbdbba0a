"""A setting's value, with the reason that the user will be given."""

from typing import NamedTuple


class Guess(NamedTuple):
    key: str
    value: str | bool | list[str]
    reason: str
