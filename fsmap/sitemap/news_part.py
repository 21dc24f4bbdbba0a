"""The news part, which is the one part that depends on the clock."""

import os
from datetime import datetime
from typing import NamedTuple

from fsmap.sitemap.extensions.news import MAX_ARTICLES, Edition, News
from fsmap.sitemap.format import FileFormat, entry_line
from fsmap.sitemap.partition import Partition
from fsmap.sitemap.tags import render
from fsmap.tally import Tally

_NO_ARTICLES = (
    "--news found no article, so the news part only names another page. "
    "An article has an article:published_time meta tag, or datePublished in its JSON-LD."
)


class NewsPart(NamedTuple):
    data: bytes
    urls: int
    outdated_at: datetime | None
    tally: Tally


def news_part(news: News, edition: Edition, any_url: str, fingerprint_version: int | None) -> NewsPart:
    """With no fresh article it holds one plain entry, since a sitemap without any is not valid."""
    form, tally = FileFormat(news.settings, [news], fingerprint_version), Tally()
    fits = Partition(news.settings, form.overhead).fits
    lines, size = list[bytes](), 0
    for article in edition.fresh:
        line = entry_line(article.url, "", render([news.tag(article)])).encode()
        if not article.title:
            tally.warn("Left out of the news an article with no title (give it one)", os.fsdecode(article.path))
        elif not article.language:
            topic = 'Left out of the news an article with no language (give it one, as in <html lang="en">)'
            tally.warn(topic, os.fsdecode(article.path))
        elif len(lines) < MAX_ARTICLES and fits(len(lines) + 1, size := size + len(line)):
            lines.append(line)
        else:
            tally.hint("The last two days have more articles than one news sitemap may hold. It lists the newest.")
            break
    if not (edition.newest or edition.upcoming):
        tally.hint(_NO_ARTICLES)
    lines = lines or [entry_line(edition.newest.url if edition.newest else any_url, "").encode()]
    return NewsPart(form.urlset(b"".join(lines)), len(lines), edition.outdated_at, tally)
