"""Runs a watch until it is stopped, and restarts it when its settings file changes."""

import time
from collections.abc import Generator
from contextlib import closing, suppress
from dataclasses import replace
from pathlib import Path
from threading import Event

from fsmap import messages
from fsmap.commands.watch.loop import OnNotice, Watch
from fsmap.errors import UsageError
from fsmap.guess.locate import SettingsSource, locate
from fsmap.messages import Notice
from fsmap.scan.signature import Signature, signature_of, stat_file
from fsmap.settings import Settings
from fsmap.update.summary import Summary

_SAVING_SECONDS = 0.3  # An editor may leave the file empty or missing for this long.


class SettingsFile:
    """Notices edits to the settings file."""

    def __init__(self, source: SettingsSource) -> None:
        self._source = source
        self._possible_paths = source.files()
        self._last_signatures = self._signatures()
        self.path = next(iter(self._last_signatures), None)  # The first file that exists is the one in use.

    def edited_settings(self) -> Settings | None:
        """Return the settings if the file has changed since the last call. Raise UsageError, once, if it is broken."""
        signatures = self._signatures()
        if signatures == self._last_signatures:
            return None
        while signatures != self._last_signatures:
            time.sleep(_SAVING_SECONDS)
            self._last_signatures = signatures
            signatures = self._signatures()
        if self.path and self.path not in signatures:  # Without its excludes, private pages could be listed.
            raise UsageError(f"{self.path} is gone.")
        self.path = next(iter(signatures), None)
        return self._source.load()

    def _signatures(self) -> dict[Path, Signature]:
        signatures = {}
        for path in self._possible_paths:
            with suppress(OSError):
                signatures[path] = signature_of(stat_file(path))
        return signatures


def updates(
    settings: Settings, stop: Event, on_notice: OnNotice, file: SettingsFile | None = None
) -> Generator[Summary, None, None]:
    """Yield the summary of the first build, and then of each update that changes the sitemap.

    If edited settings turn out to be invalid, the watch goes back to the last ones that worked.
    """

    def notify(notice: Notice) -> None:
        if notice.message.name not in settings.mute:
            on_notice(notice)

    settings = locate(settings)
    last_good: Settings | None = None  # These are the last settings under which an update succeeded.
    while not stop.is_set():
        effective = settings
        if last_good and last_good.keep_dates:  # That setting is for one update, unless the edit has just set it.
            effective = settings.model_copy(update={"keep_dates": False})
        try:
            with closing(Watch(effective, notify, are_known_good=settings is last_good)) as watch:
                while not stop.is_set():
                    work = watch.wait()
                    edited = _edited_settings(file, notify)
                    if edited and edited != settings:
                        settings = edited
                        break
                    summary = watch.update(work) if work else None
                    if summary is None:
                        continue
                    if file and last_good and last_good is not settings:  # The edit caused this update.
                        summary = replace(summary, touched=[str(file.path)])
                    last_good = settings
                    yield summary
        except UsageError as error:  # Only the first update under new settings raises this.
            if not last_good:
                raise
            notify(messages.WATCH_SETTINGS(error=error))
            settings = last_good


def _edited_settings(file: SettingsFile | None, on_notice: OnNotice) -> Settings | None:
    if file is None:
        return None
    try:
        return file.edited_settings()
    except UsageError as error:
        on_notice(messages.WATCH_SETTINGS(error=error))
        return None
