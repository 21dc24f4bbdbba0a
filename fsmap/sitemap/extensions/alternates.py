"""`--locales`: links between the pages that have the same path in each language's folder."""

from collections.abc import Iterable
from functools import cached_property

from fsmap.sitemap.extensions.extension import SiteExtension, UrlsIn
from fsmap.sitemap.tags import Tag
from fsmap.textfile import name_bytes


class Alternates(SiteExtension):
    prefix = "xhtml"
    namespace = "http://www.w3.org/1999/xhtml"

    @property
    def is_on(self) -> bool:
        return bool(self.settings.locales)

    def folders_affected_by(self, folder: bytes) -> Iterable[bytes]:
        return self._translations(folder).values()

    def tags(self, folder: bytes, urls: dict[bytes, str], urls_in: UrlsIn) -> dict[bytes, list[Tag]]:
        languages = {code: urls_in(other) for code, other in self._translations(folder).items()}
        tags = {}
        for name, url in urls.items():
            versions = {code: others[name] for code, others in languages.items() if name in others}
            if any(other != url for other in versions.values()):
                tags[name] = [_link(code, other) for code, other in versions.items()]
        return tags

    def _translations(self, folder: bytes) -> dict[str, bytes]:
        """Each language, with its version of `folder`. That includes the folder itself."""
        if (home := self._home_of(folder)) is None:
            return {}
        within = folder.removeprefix(home)
        # With one language in the root, `de/de/` must not take `de/` for its translation.
        return {code: other + within for code, other in self._homes.items() if self._home_of(other + within) == other}

    def _home_of(self, folder: bytes) -> bytes | None:
        return max(filter(folder.startswith, self._homes.values()), default=None)

    @cached_property
    def _homes(self) -> dict[str, bytes]:
        return {code: name_bytes(folder) for code, folder in self.settings.locales}


def _link(code: str, url: str) -> Tag:
    return Tag("xhtml:link", attributes=(("rel", "alternate"), ("hreflang", code), ("href", url)))
