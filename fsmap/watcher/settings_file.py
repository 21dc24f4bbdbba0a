"""Follows the settings file while a watch runs."""

import time
from contextlib import suppress
from pathlib import Path

from fsmap.config import SettingsSource
from fsmap.errors import UsageError
from fsmap.scan.signature import Signature, signature_of, stat_file
from fsmap.settings import Settings

_SAVING_SECONDS = 0.3  # an editor may leave the file empty or missing for a moment


class SettingsFile:
    def __init__(self, source: SettingsSource, settings: Settings) -> None:
        self._source, self._paths = source, source.files(settings)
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
