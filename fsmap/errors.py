"""The failures that fsmap expects. Each message names the cause and the fix."""


class FsmapError(Exception):
    """The run failed."""

    exit_code = 3


class UsageError(FsmapError):
    """The command line, the settings or a file that they name is wrong."""

    exit_code = 2


def cause(error: OSError) -> str:
    """The system's own words, without the number and the path that `str` adds."""
    return error.strerror or str(error)
