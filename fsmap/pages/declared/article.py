"""Whether a page is an article, and what a news sitemap must know of it."""

from fsmap.pages.metadata import Metadata, Thing, text_of, types_of

_ENDINGS = ("Article", "BlogPosting", "Report")  # of schema.org's types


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
