"""Defines the callbacks by which long work shows its progress."""

from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext

# This is called with the number of items that are done, and with their total if that is known.
Progress = Callable[[int, int | None], None]
# This opens a progress bar with the given label.
ProgressBar = Callable[[str], AbstractContextManager[Progress]]
# This shows one line to the user.
Say = Callable[[str], None]


def no_progress_bar(label: str) -> AbstractContextManager[Progress]:
    return nullcontext(lambda done, total: None)
