"""`--images`: the images in each page's content."""

from collections.abc import Iterable
from typing import TYPE_CHECKING

from fsmap.sitemap.extensions.extension import ListedPage, PageExtension
from fsmap.sitemap.tags import Tag
from fsmap.tally import Tally

if TYPE_CHECKING:
    from fsmap.pages.parsed import ParsedPage

MAX_IMAGES = 1000


class Images(PageExtension[list[str]]):
    prefix = "image"
    namespace = "http://www.google.com/schemas/sitemap-image/1.1"

    @property
    def is_on(self) -> bool:
        return self.settings.images

    def read(self, page: "ParsedPage") -> list[str]:
        from fsmap.pages.declared.images import images_in  # which loads the parser

        return images_in(page)

    def tags(self, found: list[str], page: ListedPage, tally: Tally) -> Iterable[Tag]:
        urls = [*dict.fromkeys(filter(None, map(page.url_for, found)))]
        return [Tag("image:image", (Tag("image:loc", url),)) for url in urls[:MAX_IMAGES]]
