"""Turns a folder of static files into a sitemap, and keeps it up to date."""

from fsmap import version  # noqa: F401 - This comes first, since it refuses a Python that is too old for the rest.

# isort: split
from collections.abc import Callable, Generator
from threading import Event

from fsmap.errors import FsmapError
from fsmap.settings import Settings
from fsmap.update.summary import Summary

__all__ = ["FsmapError", "Settings", "Summary", "build", "watch"]

# Worker processes import this package too. So that they start quickly, each function below imports what it needs.


def build(settings: Settings, *, check: bool = False) -> Summary:
    """Write or update the sitemap. With `check`, only report what would be written."""
    from fsmap.update.engine import Engine, Mode

    with Engine(settings, Mode.CHECK if check else Mode.BUILD) as engine:
        return engine.update()


def watch(
    settings: Settings, *, stop: Event | None = None, on_notice: Callable[[str], None] | None = None
) -> Generator[Summary, None, None]:
    """Build, and then yield a summary of each update, until `stop` is set or the generator is closed.

    `on_notice` is called with each problem that does not stop the watch, such as a missing root or a failed write.
    """
    from fsmap.commands.watch.updates import updates

    return updates(settings, stop or Event(), on_notice or (lambda notice: None))
