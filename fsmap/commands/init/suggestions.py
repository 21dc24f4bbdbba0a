"""Suggests the sitemap extensions that a site's pages could use, but that are not turned on."""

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


def suggest_extensions(built: BuiltSite, guesses: list[Guess]) -> list[Guess]:
    all_turned_on = Settings(base_url=NO_BASE, alternates=True, images=True, videos=True, news="a")
    pages = built.sample(Wanted(extensions=tuple(extensions_in_use(all_turned_on))))
    usable: set[str] = set()
    for page in pages:
        usable.update(page.facts.for_extensions or ())
    if not _has_two_languages(pages):  # Docusaurus writes hreflang links even for one language.
        usable.discard(Alternates.prefix)
    already_set = {guess.key for guess in guesses}
    return [each for prefix, each in _SUGGESTIONS.items() if prefix in usable and each.key not in already_set]


def _has_two_languages(pages: list[SampledPage]) -> bool:
    languages: set[str] = set()
    for page in pages:
        alternates: Any = (page.facts.for_extensions or {}).get(Alternates.prefix)
        if alternates:
            links, _ = alternates
            languages.update(language for language, _url in links)
    languages.discard("x-default")
    return len(languages) > 1
