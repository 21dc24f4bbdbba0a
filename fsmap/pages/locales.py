"""Which folders are translations of each other."""

from fsmap.settings import Settings
from fsmap.textfile import name_bytes


class Locales:
    def __init__(self, settings: Settings) -> None:
        self._homes = [(code, name_bytes(folder)) for code, folder in settings.locales]

    def twins(self, folder: bytes) -> list[tuple[str, bytes]]:
        """Each language, with its version of `folder`. That includes the folder itself."""
        if (home := self._home_of(folder)) is None:
            return []
        within = folder.removeprefix(home)
        # With one language in the root, `de/de/` must not take `de/` for its twin.
        return [(code, other + within) for code, other in self._homes if self._home_of(other + within) == other]

    def _home_of(self, folder: bytes) -> bytes | None:
        return max((home for _, home in self._homes if folder.startswith(home)), default=None)
