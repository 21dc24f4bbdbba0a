"""Lists the last two days' articles in a file of their own, for `--news`. No other file depends on the clock."""

import heapq
import os
import re
from datetime import datetime, timedelta
from typing import TYPE_CHECKING, NamedTuple

from fsmap import messages
from fsmap.dates import w3c
from fsmap.pages.metadata import Metadata, Thing, text_of, types_of
from fsmap.scan.keys import key_span
from fsmap.scan.store import Store
from fsmap.scan.tally import Tally
from fsmap.sitemap.extensions.extension import ListedPage, NotingExtension
from fsmap.sitemap.extensions.locales import LanguageFolders
from fsmap.sitemap.format import FileFormat, entry_line
from fsmap.sitemap.partition import Partition
from fsmap.sitemap.tags import Tag, render, shown

if TYPE_CHECKING:
    from fsmap.pages.parsed import ParsedPage

MAX_ARTICLES = 1000
FRESH_FOR = timedelta(days=2)
_CLOCK_TOLERANCE = timedelta(hours=14)  # A time that was written without its zone can look this far ahead.

_LONGEST_TITLE = 1000
_LANGUAGE = re.compile(r"([a-z]{2,3})(?:[-_][-\w]*)?", re.ASCII)
_TRADITIONAL_CHINESE = re.compile(r"zh[-_](?:hant|tw|hk|mo)\b", re.ASCII)
_SCHEMA = "CREATE TABLE IF NOT EXISTS latest_article (key BLOB PRIMARY KEY, published) WITHOUT ROWID"

_ARTICLE_TYPE_ENDINGS = ("Article", "BlogPosting", "Report")  # as in schema.org's NewsArticle


class Article(NamedTuple):
    published: str
    url: str
    path: bytes
    title: str
    language: str  # in the form that Google News wants


class Articles(NamedTuple):
    """The articles that matter to the news sitemap at one moment."""

    fresh: list[Article]  # newest first, and at most one more than a file may hold
    newest: Article | None  # the newest that is already published, however old
    upcoming: Article | None  # the first whose date is still in the future

    @property
    def outdated_at(self) -> datetime | None:
        """Return when the news sitemap will next change by itself, because an article expires or is published."""
        moments = []
        if self.fresh:
            moments.append(w3c.to_datetime(self.fresh[-1].published) + FRESH_FOR)
        if self.upcoming:
            moments.append(w3c.to_datetime(self.upcoming.published) - _CLOCK_TOLERANCE)
        return min(moments, default=None)


class News(NotingExtension):
    """Collects the site's articles for the news sitemap.

    It keeps the date of each batch's latest article, so that `articles_at` need read only a few batches.
    """

    prefix = "news"
    namespace = "http://www.google.com/schemas/sitemap-news/0.9"

    @property
    def is_on(self) -> bool:
        return bool(self.settings.news)

    def read(self, page: "ParsedPage") -> object:
        return article_in(page.metadata)

    def note(self, page: ListedPage, tally: Tally) -> object:
        data = page.data_of(self)
        if not data:
            return None
        written_date, title, written_language = data
        published = w3c.parse(written_date)
        if not published:
            tally.report(messages.UNREADABLE_DATE, os.fsdecode(page.path))
            return None
        language = _news_language(written_language)
        if not language:
            language = _news_language(LanguageFolders(self.settings).code_of(page.path))
        return tuple(Article(published, page.url, page.path, shown(title, _LONGEST_TITLE), language))

    def on_change(self, keys: list[bytes], store: Store) -> None:
        store.database.execute(_SCHEMA)
        for key in keys:
            dates = [article.published for article in self._articles(key, store)]
            if dates:
                store.database.execute("INSERT OR REPLACE INTO latest_article VALUES (?, ?)", (key, max(dates)))
            else:
                store.database.execute("DELETE FROM latest_article WHERE key = ?", (key,))

    def articles_at(self, store: Store, now: datetime) -> Articles:
        """Return the articles of the two days before `now`, the newest published one, and the next to be published."""
        start = (now - FRESH_FOR).isoformat(timespec="seconds")
        end = (now + _CLOCK_TOLERANCE).isoformat(timespec="seconds")
        published: list[Article] = []  # newest first
        upcoming: list[Article] = []
        for key, latest_date in store.database.execute("SELECT * FROM latest_article ORDER BY published DESC"):
            if published and latest_date < min(start, published[0].published):
                break  # The remaining batches have neither a fresh article nor the newest one.
            for article in self._articles(key, store):
                if article.published <= end:
                    published.append(article)
                else:
                    upcoming.append(article)
            published = heapq.nlargest(MAX_ARTICLES + 1, published)
            upcoming = heapq.nsmallest(1, upcoming)
        return Articles(
            fresh=[article for article in published if article.published > start],
            newest=published[0] if published else None,
            upcoming=upcoming[0] if upcoming else None,
        )

    def tag(self, article: Article) -> Tag:
        publication = (Tag("news:name", self.settings.news or ""), Tag("news:language", article.language))
        details = (Tag("news:publication_date", article.published), Tag("news:title", article.title))
        return Tag("news:news", (Tag("news:publication", publication), *details))

    def _articles(self, key: bytes, store: Store) -> list[Article]:
        """Return the articles in the batch that has this key."""
        articles = []
        for batch in store.batches(key_span(key)):
            articles += [Article(*note) for note in batch.notes(self.prefix).values()]
        return articles


def _news_language(code: str) -> str:
    """Return a language code as Google News wants it, such as `en` for `en-US`, or "" if it is not a code.

    Only Chinese keeps a region, which stands for its script.
    """
    code = code.lower()
    match = _LANGUAGE.fullmatch(code)
    if not match:
        return ""
    if match[1] != "zh":
        return match[1]
    return "zh-tw" if _TRADITIONAL_CHINESE.match(code) else "zh-cn"


def article_in(metadata: Metadata) -> tuple[str, str, str] | None:
    """Return the page's publication date, title and language as it wrote them, or None if it is not an article."""
    articles = [thing for thing in metadata.things if _is_article(thing) and text_of(thing, "datePublished")]
    headlines = {text_of(article, "headline", "name") for article in articles} - {""}
    is_list_of_articles = len(headlines) > 1
    article = articles[0] if articles and not is_list_of_articles else {}

    published = text_of(article, "datePublished") or metadata.first("article:published_time")
    if not published:
        return None
    title = text_of(article, "headline", "name") or metadata.first("og:title") or metadata.title
    language = metadata.language or text_of(article, "inLanguage") or metadata.first("og:locale")
    return published, title, language


def _is_article(thing: Thing) -> bool:
    return any(name.endswith(_ARTICLE_TYPE_ENDINGS) for name in types_of(thing))


class NewsPart(NamedTuple):
    """The XML of the news sitemap, with the messages about it."""

    data: bytes
    urls: int
    outdated_at: datetime | None
    tally: Tally


def news_part(news: News, articles: Articles, any_url: str, fingerprint_version: int | None) -> NewsPart:
    """Return the news sitemap, which lists the articles of the last two days.

    An empty sitemap is not valid. So if there is no such article, it lists the newest article's URL, or else `any_url`,
    without news tags.
    """
    file_format = FileFormat(news.settings, {news.prefix: news.namespace}, fingerprint_version)
    partition = Partition(news.settings, file_format.overhead)
    tally = Tally()
    lines: list[bytes] = []
    size = 0
    for article in articles.fresh:
        path = os.fsdecode(article.path)
        if not article.title:
            tally.report(messages.NEWS_INCOMPLETE, path, field="title", example="a <title>")
            continue
        if not article.language:
            tally.report(messages.NEWS_INCOMPLETE, path, field="language", example='<html lang="en">')
            continue
        line = entry_line(article.url, "", render([news.tag(article)])).encode()
        size += len(line)
        if len(lines) >= MAX_ARTICLES or not partition.fits(len(lines) + 1, size):
            tally.report(messages.NEWS_TOO_MANY)
            break
        lines.append(line)

    if not articles.newest and not articles.upcoming:
        tally.report(messages.NEWS_NO_ARTICLES)
    if not lines:
        url = articles.newest.url if articles.newest else any_url
        lines.append(entry_line(url, "").encode())
    return NewsPart(file_format.urlset(b"".join(lines)), len(lines), articles.outdated_at, tally)
