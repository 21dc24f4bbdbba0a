"""Model crawlers, which fetch a part only if the index gives it a new date."""

from datetime import UTC, datetime

from tests.support import listed_in

NEVER = datetime.min.replace(tzinfo=UTC)


def moment(date):
    return datetime.fromisoformat(date).replace(tzinfo=UTC) if date else NEVER


class Crawler:
    """Remembers each part's date, for good."""

    def __init__(self, out):
        self._out = out
        self._dates = {}  # by part
        self._held = {}  # the URLs in each part, when it was last fetched
        self._named = []
        self._lastmods = {}  # by URL, from the file that mentioned it last

    def visit(self):
        """The names of the parts that it fetched."""
        is_index, rows = listed_in(self._out / "sitemap.xml")
        parts = dict(rows) if is_index else {"sitemap.xml": ""}
        fetched = [part for part, date in parts.items() if not is_index or self._is_news(part, moment(date))]
        for part in fetched:
            entries = dict(listed_in(self._out / part.rpartition("/")[2])[1])
            self._held[part] = set(entries)
            self._lastmods |= entries
        self._dates |= {part: moment(date) for part, date in parts.items()}
        self._named = list(parts)
        return [part.rpartition("/")[2] for part in fetched]

    @property
    def beliefs(self):
        return {url: self._lastmods[url] for part in self._named for url in self._held[part]}

    def _is_news(self, part, date):
        return part not in self._dates or date > self._dates[part]


class ForgetfulCrawler(Crawler):
    """Goes by one date alone: the latest that it has seen."""

    def _is_news(self, part, date):
        return part not in self._dates or date > max(self._dates.values())
