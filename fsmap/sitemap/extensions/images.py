"""Lists the images in each page's content, for `--images`."""

from __future__ import annotations  # A build with no page to parse then need not load the parser.

import re
from collections.abc import Iterable
from typing import TYPE_CHECKING

from fsmap.pages.metadata import attribute
from fsmap.scan.tally import Tally
from fsmap.sitemap.extensions.extension import ListedPage, PageExtension
from fsmap.sitemap.tags import Tag

if TYPE_CHECKING:
    from turbohtml import Element

    from fsmap.pages.parsed import ParsedPage

MAX_IMAGES = 1000

# This matches one candidate in a `srcset`: a URL, and then perhaps a width (800w) or a density (2x). The URL may
# contain commas, though it cannot start or end with one.
_CANDIDATE = re.compile(r"([^\s,](?:\S*[^\s,])?)(?:,|\s+(?:(\d{1,9}(?:\.\d{1,9})?)([wx]))?[^,]*|$)")


class Images(PageExtension[list[str]]):
    prefix = "image"
    namespace = "http://www.google.com/schemas/sitemap-image/1.1"

    @property
    def is_on(self) -> bool:
        return self.settings.images

    def read(self, page: ParsedPage) -> list[str]:
        """Return each image's URL once, as the page writes it. Return none if the page says `noimageindex`."""
        if _forbids_indexing_images(page):
            return []
        references: list[str] = []
        for element in page.content:
            references += map(_reference_of, element.iter_elements("img", include_self=True))
        return _distinct(references)

    def tags(self, data: list[str], page: ListedPage, tally: Tally) -> Iterable[Tag]:
        urls = _distinct(map(page.url_for, data))
        return [Tag("image:image", (Tag("image:loc", url),)) for url in urls[:MAX_IMAGES]]


def _distinct(urls: Iterable[str]) -> list[str]:
    """Return the URLs in order, without repeats or empty strings."""
    return list(dict.fromkeys(filter(None, urls)))


def _forbids_indexing_images(page: ParsedPage) -> bool:
    for name in ("robots", "googlebot"):
        for content in page.metadata.contents(name):
            if "noimageindex" in content.lower():
                return True
    return False


def _reference_of(image: Element) -> str:
    """Return an image's `src`, or else the largest URL in its `srcset`, or else the largest in its `<picture>`.

    A script that loads images lazily keeps the real URLs in `data-src` and `data-srcset`, so those come first.
    """
    for name in ("data-src", "src"):
        reference = attribute(image, name)
        if _is_a_file(reference):
            return reference
    reference = _largest_in_srcsets([image])
    if reference:
        return reference
    picture = image.closest("picture")
    return _largest_in_srcsets(picture.select("source")) if picture else ""


def _largest_in_srcsets(elements: Iterable[Element]) -> str:
    """Return the URL of the largest image in these elements' `srcset`. Any width counts as larger than any density."""
    largest = ""
    largest_size = None
    for element in elements:
        srcset = attribute(element, "data-srcset") or attribute(element, "srcset")
        for reference, number, unit in _CANDIDATE.findall(srcset):
            if not _is_a_file(reference):
                continue
            size = (unit == "w", float(number or 1))
            if largest_size is None or size > largest_size:
                largest = reference
                largest_size = size
    return largest


def _is_a_file(reference: str) -> bool:
    return bool(reference) and not reference.lower().startswith("data:")
