"""`--news`: the articles of the last two days, in a part of their own. It is the one part that depends on the clock."""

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
EARLY_BY = timedelta(hours=14)  # a time that was written without its zone can look this far ahead

_LONGEST_TITLE = 1000
_LANGUAGE = re.compile(r"([a-z]{2,3})(?:[-_][-\w]*)?", re.ASCII)
_TRADITIONAL = re.compile(r"zh[-_](?:hant|tw|hk|mo)\b", re.ASCII)
_SCHEMA = "CREATE TABLE IF NOT EXISTS latest_article (key BLOB PRIMARY KEY, published) WITHOUT ROWID"

_ENDINGS = ("Article", "BlogPosting", "Report")  # of schema.org's types


class Article(NamedTuple):
    published: str
    url: str
    path: bytes
    title: str
    language: str  # as Google News spells it


class Articles(NamedTuple):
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
    """The extension for `--news`.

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
        if not (found := page.found_by(self)):
            return None
        written, title, language = found
        if not (published := w3c.parse(written)):
            tally.tell(messages.UNREADABLE_DATE, os.fsdecode(page.path))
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

    def articles_at(self, store: Store, now: datetime) -> Articles:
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
        return Articles(fresh, newest[0] if newest else None, upcoming[0] if upcoming else None)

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


def article_in(metadata: Metadata) -> tuple[str, str, str] | None:
    """When it was published, its title and its language, as the page wrote them."""
    articles = [each for each in metadata.things if _is_article(each) and text_of(each, "datePublished")]
    headlines = {text_of(each, "headline", "name") for each in articles} - {""}
    own = articles[0] if articles and len(headlines) <= 1 else {}  # several headlines make it a list of articles
    if not (published := text_of(own, "datePublished") or metadata.first("article:published_time")):
        return None
    title = text_of(own, "headline", "name") or metadata.first("og:title") or metadata.title
    return published, title, metadata.language or text_of(own, "inLanguage") or metadata.first("og:locale")


def _is_article(thing: Thing) -> bool:
    return any(name.endswith(_ENDINGS) for name in types_of(thing))


class NewsPart(NamedTuple):
    data: bytes
    urls: int
    outdated_at: datetime | None
    tally: Tally


def news_part(news: News, articles: Articles, any_url: str, fingerprint_version: int | None) -> NewsPart:
    """The news sitemap. With no fresh article it holds one plain entry, since a sitemap without any is not valid."""
    form, tally = FileFormat(news.settings, {news.prefix: news.namespace}, fingerprint_version), Tally()
    fits = Partition(news.settings, form.overhead).fits
    lines, size = list[bytes](), 0
    for article in articles.fresh:
        line = entry_line(article.url, "", render([news.tag(article)])).encode()
        if not article.title:
            tally.tell(messages.NEWS_INCOMPLETE, os.fsdecode(article.path), field="title", example="a <title>")
        elif not article.language:
            tally.tell(
                messages.NEWS_INCOMPLETE, os.fsdecode(article.path), field="language", example='<html lang="en">'
            )
        elif len(lines) < MAX_ARTICLES and fits(len(lines) + 1, size := size + len(line)):
            lines.append(line)
        else:
            tally.tell(messages.NEWS_TOO_MANY)
            break
    if not (articles.newest or articles.upcoming):
        tally.tell(messages.NEWS_NO_ARTICLES)
    lines = lines or [entry_line(articles.newest.url if articles.newest else any_url, "").encode()]
    return NewsPart(form.urlset(b"".join(lines)), len(lines), articles.outdated_at, tally)
