"""Names a sitemap's parts, and splits any part that is over the limit on URLs or bytes."""

import re
from collections.abc import Iterator

from xxhash import xxh3_64_hexdigest

from fsmap.errors import UsageError
from fsmap.scan.keys import EXTRA_SECTION, section_in
from fsmap.settings import Settings
from fsmap.sitemap.format import urls_in

_ID_LENGTH = 12
_SLUG_LENGTH = 60


def part_name_pattern(stem: str) -> re.Pattern[str]:
    """Return a pattern for the name of any part of the sitemap `stem`, including the recent and news parts."""
    return re.compile(
        rf"{re.escape(stem)}-(?:(?:[a-z0-9]+-)*[0-9a-f]{{{_ID_LENGTH}}}|recent|news(?=\.xml$))\.xml(?:\.gz)?"
    )


def is_recent(name: str) -> bool:
    """Return whether this is the name of the part that `--recent` adds."""
    return name.removesuffix(".gz").endswith("-recent.xml")


def news_name(stem: str) -> str:
    """Return the name of the news part. It is never compressed, since its address is given to Google News."""
    return f"{stem}-news.xml"


class Partition:
    """An object that turns the lines of each range of pages into one or more named parts."""

    def __init__(self, settings: Settings, overhead: int) -> None:
        """`overhead` is the size in bytes of a part that lists no URLs."""
        self._stem = settings.name
        self._suffix = ".xml.gz" if settings.gzip else ".xml"
        self._max_urls = settings.max_urls
        self._overhead = overhead
        self._room = settings.max_bytes - overhead
        self.recent_name = f"{self._stem}-recent{self._suffix}"

    def fits(self, urls: int, size: int) -> bool:
        """Return whether one part can hold this many URLs, whose lines take this many bytes."""
        return urls <= self._max_urls and size <= self._room

    def first_name(self, start: bytes) -> str:
        """Return the file name of the first part of the range whose start key is `start`. Most ranges have one part."""
        return self._name(section_in(start), _id(start))

    def parts(self, start: bytes, lines: bytes) -> Iterator[tuple[str, bytes]]:
        """Yield the name and lines of each part of the range that begins at the key `start`."""
        section = section_in(start)
        if self.fits(lines.count(b"\n"), len(lines)):
            yield self.first_name(start), lines
            return

        # Split at the URL with the lowest hash, so that most splits stay where they are when a page nearby changes.
        entries = lines.splitlines(keepends=True)
        ids = [_id(section + url.encode()) for url in urls_in(lines)]
        pending = [(_id(start), 0, len(entries))]
        while pending:
            part_id, first, end = pending.pop()
            part_entries = entries[first:end]
            if self.fits(len(part_entries), sum(map(len, part_entries))):
                yield self._name(section, part_id), b"".join(part_entries)
            elif len(part_entries) == 1:
                raise UsageError(
                    f"--max-bytes is too small for the entry of {urls_in(entries[first])[0]}. "
                    f"Raise it to {len(entries[first]) + self._overhead} or more."
                )
            else:
                cut = min(range(first + 1, end), key=ids.__getitem__)
                pending.append((ids[cut], cut, end))
                pending.append((part_id, first, cut))  # This is taken next, so the parts come in order.

    def _name(self, section: bytes, part_id: str) -> str:
        """Return a name like `sitemap-blog-3325230e1f28.xml`."""
        title = "extra" if section == EXTRA_SECTION else section[:_SLUG_LENGTH].lower().decode("ascii", "replace")
        words = re.findall("[a-z0-9]+", title)
        return "-".join([self._stem, *words, part_id]) + self._suffix


def _id(key: bytes) -> str:
    return xxh3_64_hexdigest(key)[:_ID_LENGTH]
