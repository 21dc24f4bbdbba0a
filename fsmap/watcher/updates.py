"""Runs a watch until it is stopped, and starts it afresh when its settings file changes."""

from collections.abc import Generator
from contextlib import closing
from dataclasses import replace
from threading import Event

from fsmap.engine.summary import Summary
from fsmap.errors import UsageError
from fsmap.progress import Say
from fsmap.settings import Settings
from fsmap.watcher.loop import Watch
from fsmap.watcher.settings_file import SettingsFile

_KEPT = "The watch keeps its earlier settings until that is mended."


def updates(
    settings: Settings, stop: Event, on_notice: Say, file: SettingsFile | None = None
) -> Generator[Summary, None, None]:
    proven: Settings | None = None  # the last settings under which an update was made
    while not stop.is_set():
        # `keep_dates` is for one update, unless the edit has just set it.
        in_force = settings.model_copy(update={"keep_dates": False}) if proven and proven.keep_dates else settings
        try:
            with closing(Watch(in_force, on_notice, are_proven=settings is proven)) as watch:
                while not stop.is_set():
                    work = watch.wait()
                    if file and (edited := _edited(file, on_notice)) and edited != settings:
                        settings = edited
                        break
                    if work and (summary := watch.update(work)):
                        is_by_edit = file and proven and proven is not settings
                        proven = settings
                        yield replace(summary, touched=[str(file.path)]) if file and is_by_edit else summary
        except UsageError as error:  # which only the first update under new settings raises
            if not proven:
                raise
            on_notice(f"{error} {_KEPT}")
            settings = proven


def _edited(file: SettingsFile, on_notice: Say) -> Settings | None:
    try:
        return file.edited_settings()
    except UsageError as error:
        on_notice(f"{error} {_KEPT}")
        return None
