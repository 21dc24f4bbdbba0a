"""Runs a watch until it is stopped, and starts it afresh when its settings file changes."""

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

_SAVING_SECONDS = 0.3  # an editor may leave the file empty or missing for a moment


class SettingsFile:
    def __init__(self, source: SettingsSource) -> None:
        self._source, self._paths = source, source.files()
        self._seen = self._signatures()
        self.path = next(iter(self._seen), None)  # the one in use

    def edited_settings(self) -> Settings | None:
        """The settings, if the file has changed since the last call. Raises UsageError, once, if it is broken."""
        if (now := self._signatures()) == self._seen:
            return None
        while now != self._seen:
            time.sleep(_SAVING_SECONDS)
            self._seen, now = now, self._signatures()
        if self.path and self.path not in now:  # without its excludes, private pages could be listed
            raise UsageError(f"{self.path} is gone.")
        self.path = next(iter(now), None)
        return self._source.load()

    def _signatures(self) -> dict[Path, Signature]:
        signatures = {}
        for path in self._paths:
            with suppress(OSError):
                signatures[path] = signature_of(stat_file(path))
        return signatures


def updates(
    settings: Settings, stop: Event, on_notice: OnNotice, file: SettingsFile | None = None
) -> Generator[Summary, None, None]:
    def tell(notice: Notice) -> None:
        if notice.message.name not in settings.mute:
            on_notice(notice)

    settings = locate(settings)
    proven: Settings | None = None  # the last settings under which an update was made
    while not stop.is_set():
        # `keep_dates` is for one update, unless the edit has just set it.
        in_force = settings.model_copy(update={"keep_dates": False}) if proven and proven.keep_dates else settings
        try:
            with closing(Watch(in_force, tell, are_proven=settings is proven)) as watch:
                while not stop.is_set():
                    work = watch.wait()
                    if file and (edited := _edited(file, tell)) and edited != settings:
                        settings = edited
                        break
                    if work and (summary := watch.update(work)):
                        is_by_edit = file and proven and proven is not settings
                        proven = settings
                        yield replace(summary, touched=[str(file.path)]) if file and is_by_edit else summary
        except UsageError as error:  # which only the first update under new settings raises
            if not proven:
                raise
            tell(messages.WATCH_SETTINGS(error=error))
            settings = proven


def _edited(file: SettingsFile, on_notice: OnNotice) -> Settings | None:
    try:
        return file.edited_settings()
    except UsageError as error:
        on_notice(messages.WATCH_SETTINGS(error=error))
        return None
