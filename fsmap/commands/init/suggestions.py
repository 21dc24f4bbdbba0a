"""The extensions that a site's pages would allow, and that are not turned on."""

from collections.abc import Iterator
from typing import Any

from fsmap.guess.built_site import NO_BASE, BuiltSite, SampledPage
from fsmap.pages.facts import Wanted
from fsmap.settings import Settings
from fsmap.settings.worked_out import Guess
from fsmap.sitemap.extensions import extensions_in_use
from fsmap.sitemap.extensions.alternates import Alternates
from fsmap.sitemap.extensions.images import Images
from fsmap.sitemap.extensions.news import News
from fsmap.sitemap.extensions.videos import Videos

_SUGGESTIONS = {
    Alternates.prefix: Guess("alternates", True, "pages have translations"),
    Images.prefix: Guess("images", True, "pages have images"),
    Videos.prefix: Guess("videos", True, "pages have videos"),
    News.prefix: Guess("news", "The publication's name", "pages have dated articles"),
}


def suggest_extensions(built: BuiltSite, taken: list[Guess]) -> Iterator[Guess]:
    everything = Settings(base_url=NO_BASE, alternates=True, images=True, videos=True, news="a")
    pages = built.sample(Wanted(extensions=tuple(extensions_in_use(everything))))
    found = {prefix for page in pages for prefix in page.facts.for_extensions or ()}
    if not _has_two_languages(pages):
        found.discard(Alternates.prefix)
    for prefix, suggestion in _SUGGESTIONS.items():
        if prefix in found and all(guess.key != suggestion.key for guess in taken):
            yield suggestion


def _has_two_languages(pages: list[SampledPage]) -> bool:
    """Docusaurus writes hreflang links even for one language."""
    found: Iterator[Any] = ((page.facts.for_extensions or {}).get(Alternates.prefix) for page in pages)
    return len({code for links, _ in filter(None, found) for code, _ in links} - {"x-default"}) > 1
