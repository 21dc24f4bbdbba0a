"""What is said about a line of a rule file that is of no use."""

from fsmap.rules.hosts.paths import PathPattern
from fsmap.rules.hosts.regex import compiled, is_plainly_valid
from fsmap.tally import Tally

UNPARSED = "Cannot parse part of a host's rule file, so its pages may be listed wrongly (mend it)"
UNSETTLED_PATTERN = "A pattern with look-around, a back-reference or the like drops nothing (exclude its pages)"


def warn_of(problem: str, place: str, tally: Tally) -> None:
    tally.warn(UNPARSED, f"{place} ({problem})")


def checked(pattern: PathPattern, place: str, tally: Tally) -> PathPattern:
    """The pattern, once it has been said if it can never be settled."""
    if not is_plainly_valid(pattern.rest) and isinstance(fault := compiled(pattern.rest), str):
        if fault:
            warn_of(f"its pattern is not valid: {fault}", place, tally)
        else:
            tally.hint(UNSETTLED_PATTERN, place)
    return pattern
