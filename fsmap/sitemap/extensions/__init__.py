"""Adds translations, images, videos and news to a sitemap. Every such extension is listed in `EXTENSIONS`."""

from fsmap.settings import Settings
from fsmap.sitemap.extensions.alternates import Alternates
from fsmap.sitemap.extensions.extension import Extension
from fsmap.sitemap.extensions.images import Images
from fsmap.sitemap.extensions.locales import LocaleLinks
from fsmap.sitemap.extensions.news import News
from fsmap.sitemap.extensions.videos import Videos

EXTENSIONS: list[type[Extension]] = [LocaleLinks, Alternates, Images, Videos, News]


def extensions_in_use(settings: Settings) -> list[Extension]:
    extensions = [extension_class(settings) for extension_class in EXTENSIONS]
    return [extension for extension in extensions if extension.is_on]
