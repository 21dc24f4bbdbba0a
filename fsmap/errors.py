"""Defines the exceptions for failures that fsmap expects. Each message gives the cause and the fix."""

from fsmap.wording import without_logins


class FsmapError(Exception):
    """The run failed. Passargs in URLs are removed from the message, since it may end up in a log."""

    exit_code = 3

    def __init__(self, *args: object) -> None:
        super().__init__(*(without_logins(arg) if isinstance(arg, str) else arg for arg in args))


class UsageError(FsmapError):
    """The command line, the settings or a file that they name is wrong."""

    exit_code = 2


def cause(error: OSError) -> str:
    """Return the system's message, such as "Permission denied", without the number and the path that `str` adds."""
    return error.strerror or str(error)
