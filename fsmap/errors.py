"""The failures that fsmap expects. Each message names the cause and the fix."""

from fsmap.wording import without_logins


class FsmapError(Exception):
    """The run failed."""

    exit_code = 3

    def __init__(self, *words: object) -> None:
        super().__init__(*(without_logins(each) if isinstance(each, str) else each for each in words))


class UsageError(FsmapError):
    """The command line, the settings or a file that they name is wrong."""

    exit_code = 2


def cause(error: OSError) -> str:
    """The system's own words, without the number and the path that `str` adds."""
    return error.strerror or str(error)
