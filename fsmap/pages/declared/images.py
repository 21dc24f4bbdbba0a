"""The images in a page's content."""

import re
from collections.abc import Iterator

from turbohtml import Element

from fsmap.pages.parsed import ParsedPage, attribute

# An address may hold commas, though it cannot start or end with one. A width or a density may follow it.
_CANDIDATE = re.compile(r"([^\s,](?:\S*[^\s,])?)(?:,|\s+(?:(\d{1,9}(?:\.\d{1,9})?)([wx]))?[^,]*|$)")


def images_in(page: ParsedPage) -> list[str]:
    """Their references, once each. There are none if the page says `noimageindex`."""
    directives = (content for name in ("robots", "googlebot") for content in page.metadata.contents(name))
    if any("noimageindex" in content.lower() for content in directives):
        return []
    images = (image for root in page.content for image in root.iter_elements("img", include_self=True))
    return [*dict.fromkeys(filter(None, map(_reference_of, images)))]


def _reference_of(image: Element) -> str:
    """Its `src`, else its largest candidate, else the largest of its `picture`.

    A script that loads images lazily keeps the real ones in `data-src` and `data-srcset`.
    """
    if source := next(filter(_is_a_file, (attribute(image, "data-src"), attribute(image, "src"))), ""):
        return source
    picture = image.closest("picture")
    return _largest([image]) or _largest(picture.select("source") if picture else [])


def _largest(elements: list[Element]) -> str:
    candidates = [candidate for element in elements for candidate in _candidates(element)]
    return max(candidates, key=lambda candidate: candidate[1], default=("", None))[0]


def _candidates(element: Element) -> Iterator[tuple[str, tuple[bool, float]]]:
    """Each reference with its size, by which any width beats any density."""
    for reference, number, unit in _CANDIDATE.findall(
        attribute(element, "data-srcset") or attribute(element, "srcset")
    ):
        if _is_a_file(reference):
            yield reference, (unit == "w", float(number or 1))


def _is_a_file(reference: str) -> bool:
    return bool(reference) and not reference.lower().startswith("data:")
