"""What an entry can carry besides its URL and date. `EXTENSIONS` is the one list of them."""

from fsmap.settings import Settings
from fsmap.sitemap.extensions.alternates import Alternates
from fsmap.sitemap.extensions.extension import Extension
from fsmap.sitemap.extensions.images import Images

EXTENSIONS: list[type[Extension]] = [Alternates, Images]


def extensions_in_use(settings: Settings) -> list[Extension]:
    return [extension for kind in EXTENSIONS if (extension := kind(settings)).is_on]
