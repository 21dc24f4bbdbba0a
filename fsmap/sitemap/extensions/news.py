"""`--news`: the articles of the last two days, for a part of their own."""

import heapq
import os
import re
from datetime import datetime, timedelta
from typing import TYPE_CHECKING, NamedTuple

from fsmap.dates import w3c
from fsmap.scan.keys import key_span
from fsmap.scan.store import Store
from fsmap.sitemap.extensions.extension import ListedPage, NotingExtension
from fsmap.sitemap.extensions.twins import LanguageFolders
from fsmap.sitemap.tags import Tag, shown
from fsmap.tally import Tally

if TYPE_CHECKING:
    from fsmap.pages.parsed import ParsedPage

MAX_ARTICLES = 1000
FRESH_FOR = timedelta(days=2)
EARLY_BY = timedelta(hours=14)  # a time that was written without its zone can look this far ahead

_LONGEST_TITLE = 1000
_LANGUAGE = re.compile(r"([a-z]{2,3})(?:[-_][-\w]*)?", re.ASCII)
_TRADITIONAL = re.compile(r"zh[-_](?:hant|tw|hk|mo)\b", re.ASCII)
_SCHEMA = "CREATE TABLE IF NOT EXISTS latest_article (key BLOB PRIMARY KEY, published) WITHOUT ROWID"


class Article(NamedTuple):
    published: str
    url: str
    path: bytes
    title: str
    language: str  # as Google News spells it


class Edition(NamedTuple):
    """The site's articles at one moment."""

    fresh: list[Article]  # the newest first. It stops at one more than a file may hold
    newest: Article | None  # of those that are published
    upcoming: Article | None  # the next to be

    @property
    def outdated_at(self) -> datetime | None:
        """When time alone will make it another."""
        ends = [w3c.to_datetime(each.published) + FRESH_FOR for each in self.fresh[-1:]]
        starts = [w3c.to_datetime(self.upcoming.published) - EARLY_BY] if self.upcoming else []
        return min(ends + starts, default=None)


class News(NotingExtension):
    """It keeps the date of each batch's latest article, so that an edition need read only a few batches."""

    prefix = "news"
    namespace = "http://www.google.com/schemas/sitemap-news/0.9"

    @property
    def is_on(self) -> bool:
        return bool(self.settings.news)

    def read(self, page: "ParsedPage") -> object:
        from fsmap.pages.declared.article import article_in  # which loads the parser

        return article_in(page.metadata)

    def note(self, page: ListedPage, tally: Tally) -> object:
        if not (found := page.found_by(self)):
            return None
        written, title, language = found
        if not (published := w3c.parse(written)):
            tally.warn("Cannot read when an article was published (write it like 2024-01-08)", os.fsdecode(page.path))
            return None
        language = _news_language(language) or _news_language(LanguageFolders(self.settings).code_of(page.path))
        return tuple(Article(published, page.url, page.path, shown(title, _LONGEST_TITLE), language))

    def on_change(self, keys: list[bytes], store: Store) -> None:
        store.database.execute(_SCHEMA)
        for key in keys:
            if dates := [article.published for article in self._articles(key, store)]:
                store.database.execute("INSERT OR REPLACE INTO latest_article VALUES (?, ?)", (key, max(dates)))
            else:
                store.database.execute("DELETE FROM latest_article WHERE key = ?", (key,))

    def edition(self, store: Store, now: datetime) -> Edition:
        start, end = (moment.isoformat(timespec="seconds") for moment in (now - FRESH_FOR, now + EARLY_BY))
        newest: list[Article] = []
        upcoming: list[Article] = []
        for key, latest in store.database.execute("SELECT * FROM latest_article ORDER BY published DESC"):
            if newest and latest < min(start, newest[0].published):
                break
            articles = self._articles(key, store)
            newest = heapq.nlargest(MAX_ARTICLES + 1, newest + [each for each in articles if each.published <= end])
            upcoming = heapq.nsmallest(1, upcoming + [each for each in articles if each.published > end])
        fresh = [article for article in newest if article.published > start]
        return Edition(fresh, newest[0] if newest else None, upcoming[0] if upcoming else None)

    def tag(self, article: Article) -> Tag:
        publication = (Tag("news:name", self.settings.news or ""), Tag("news:language", article.language))
        about = (Tag("news:publication_date", article.published), Tag("news:title", article.title))
        return Tag("news:news", (Tag("news:publication", publication), *about))

    def _articles(self, key: bytes, store: Store) -> list[Article]:
        return [Article(*note) for batch in store.batches(key_span(key)) for note in batch.notes(self.prefix).values()]


def _news_language(code: str) -> str:
    """`en` for `en-US`. Only Chinese keeps a region, which stands for its script."""
    if not (found := _LANGUAGE.fullmatch(code := code.lower())):
        return ""
    return ("zh-tw" if _TRADITIONAL.match(code) else "zh-cn") if found[1] == "zh" else found[1]
