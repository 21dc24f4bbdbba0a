"""`--recent`: parts lend their new and changed lines to the recent part, and keep their dates.

A crawler may therefore hold an old copy of a part, with URLs that the part has since lent. That is harmless for as
long as the recent part speaks for them. Once it stops doing so, the part's date must move.
"""

from collections.abc import Iterable

from fsmap.settings import Settings
from fsmap.sitemap.history import History
from fsmap.sitemap.partition import Partition, is_recent
from fsmap.sitemap.text import digest_of, lent_line, lent_lines_in, urls_in


class RecentIsFullError(Exception):
    pass


class Lending:
    def __init__(self, settings: Settings, history: History, partition: Partition) -> None:
        self._history = history
        self._partition = partition
        self._limit = settings.recent or 0
        old = [history.intact_part(name) for name in filter(is_recent, history.rows)]
        self._is_trusted = None not in old
        self._old = lent_lines_in(b"".join(filter(None, old)).decode(errors="replace"))
        self._new: dict[str, str] = {}
        self._urls = self._size = 0
        self.is_open = bool(self._limit) and history.is_own and self._is_trusted

    def send_all_home(self) -> None:
        self.is_open = False
        self._new.clear()

    def digest(self, home: str) -> str:
        """Of what a part may go on lending."""
        return _digest(self._old.get(home, "") if self.is_open else "")

    def keep(self, homes: Iterable[str]) -> None:
        for home in homes:
            if self.is_open and home in self._old:
                self._take(home, self._old[home])

    def lend(self, home: str, lines: str, urls: set[str]) -> tuple[str, str]:
        """The lines that stay at home, and a digest of the others."""
        staying, leaving = _without(lines, urls) if urls else (lines, [])
        lent = "".join(lent_line(line, home) for line in leaving)
        if lent:
            self._take(home, lent)
        return staying, _digest(lent)

    def only_lent(self, home: str, data: bytes) -> bool:
        """Whether `data` is the published part, but for lines that the recent part now has."""
        old = self._history.intact_part(home) if home in self._new else None
        if old is None:
            return False
        text = old.decode(errors="replace").replace("\r\n", "\n")
        return _without(text, set(urls_in(self._new[home])))[0].encode() == data

    def lines(self) -> str:
        return "".join(self._new.values())

    def outdated_homes(self) -> set[str]:
        if not self._is_trusted:
            return set(self._history.rows)
        return {
            home
            for home, old in self._old.items()
            if old != (new := self._new.get(home, "")) and not set(urls_in(old)) <= set(urls_in(new))
        }

    def _take(self, home: str, lines: str) -> None:
        self._new[home] = lines
        self._urls += lines.count("\n")
        self._size += len(lines)
        if self._urls > self._limit or not self._partition.fits(self._urls, self._size):
            raise RecentIsFullError


def _without(text: str, urls: set[str]) -> tuple[str, list[str]]:
    staying: list[str] = []
    leaving: list[str] = []
    for line in text.splitlines(keepends=True):
        (staying if urls.isdisjoint(urls_in(line)) else leaving).append(line)
    return "".join(staying), leaving


def _digest(lines: str) -> str:
    return lines and digest_of(lines.encode())
