"""What a sitemap can carry besides URLs and dates. `EXTENSIONS` is the one list of them."""

from fsmap.settings import Settings
from fsmap.sitemap.extensions.alternates import Alternates
from fsmap.sitemap.extensions.extension import Extension
from fsmap.sitemap.extensions.images import Images
from fsmap.sitemap.extensions.locales import LocaleLinks
from fsmap.sitemap.extensions.news import News
from fsmap.sitemap.extensions.videos import Videos

EXTENSIONS: list[type[Extension]] = [LocaleLinks, Alternates, Images, Videos, News]


def extensions_in_use(settings: Settings) -> list[Extension]:
    return [extension for kind in EXTENSIONS if (extension := kind(settings)).is_on]
