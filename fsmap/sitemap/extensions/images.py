"""`--images`: the images in each page's content."""

from collections.abc import Iterable
from typing import TYPE_CHECKING

from fsmap.sitemap.extensions.extension import ListedPage, PageExtension
from fsmap.sitemap.tags import Tag
from fsmap.tally import Tally
from fsmap.urls import MAX_URL_LENGTH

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
        from fsmap.pages.fingerprint.content import source_of  # which loads the parser

        sources = (source_of(image) for root in page.content for image in root.iter_elements("img", include_self=True))
        return [*dict.fromkeys(source for source in sources if source and not source.lower().startswith("data:"))]

    def tags(self, found: list[str], page: ListedPage, tally: Tally) -> Iterable[Tag]:
        resolved = (page.facts.resolve(reference, page.url) for reference in found)
        urls = [*dict.fromkeys(url for url in resolved if url and len(url) <= MAX_URL_LENGTH)]
        return [Tag("image:image", (Tag("image:loc", url),)) for url in urls[:MAX_IMAGES]]
