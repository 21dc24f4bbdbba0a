"""The warnings, each with as many of its places as fit."""

from itertools import accumulate

from fsmap.report.text import shown, size_in_page
from fsmap.tally import EXAMPLES, MOST_KEPT, GroupedMessage

MAX_WARNINGS = 40
MAX_BYTES = 120_000  # of all their places
_MAX_LENGTH = 300  # of one place
_MARKUP_BYTES = len("<li></li>")


def first_warnings(warnings: list[GroupedMessage]) -> list[GroupedMessage]:
    """Those with many places share the room equally."""
    first = warnings[:MAX_WARNINGS]
    room = MAX_BYTES // max(sum(len(warning.examples) > EXAMPLES for warning in first), 1)
    return [_fitted(warning, room) for warning in first]


def _fitted(warning: GroupedMessage, room: int) -> GroupedMessage:
    places = [shown(place, _MAX_LENGTH) for place in warning.examples[:MOST_KEPT]]
    fitting = sum(size <= room for size in accumulate(size_in_page(place) + _MARKUP_BYTES for place in places))
    return GroupedMessage(shown(warning.topic, 1000), places[:fitting], max(warning.total, len(warning.examples)))
