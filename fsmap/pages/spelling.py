"""Finds which URL style a site uses, in its own links or in another tool's sitemap."""

from collections import Counter
from collections.abc import Callable, Iterable
from typing import NamedTuple

from fsmap.pages.addresses import Addresses
from fsmap.pages.facts import INSPECTED_BYTES, Facts
from fsmap.standards.urls import html_stem

FILE_URLS = "file-urls"
INDEX_URLS = "index-urls"
NEARLY_ALL = 0.9
_MOST_LINKS_PER_PAGE = 200
_MOST_URLS = 500


class Spelling(NamedTuple):
    """The form of one page's URL, and the setting that would produce it."""

    path: bytes  # This is the page's file.
    address: bytes
    key: str  # This names the setting that decides the form of this page's URL.
    style: str  # This is the value of that setting which gives this address.


def links_in(real_path: bytes, page_url: str) -> list[str]:
    """Return the URLs that a page links to, without their queries.

    A page that cannot be read has no links. The build warns about such a page.
    """
    from fsmap.pages.metadata import attribute
    from fsmap.pages.parsed import parse

    try:
        with open(real_path, "rb") as file:
            document = parse(file.read(INSPECTED_BYTES))
    except OSError:
        return []
    base = document.select_one("base[href]")
    facts = Facts(base=attribute(base, "href") if base else "")
    references = dict.fromkeys(attribute(link, "href").partition("#")[0] for link in document.select("a[href]"))
    urls = []
    for reference in list(references)[:_MOST_LINKS_PER_PAGE]:
        if not reference or reference.startswith("?"):  # Such a link has no path to learn from.
            continue
        url = facts.resolve(reference, page_url)
        if url:
            urls.append(url.partition("?")[0])
    return urls


def spellings_in(urls: Iterable[str], addresses: Addresses, is_file: Callable[[bytes], bool]) -> list[Spelling]:
    """Return the form of each URL that leads to a page, in a sample of these URLs.

    The home page is left out, because many sites link to it as index.html whatever their style.
    """
    in_site = list(filter(None, map(addresses.address_in, dict.fromkeys(urls))))
    step = len(in_site) // _MOST_URLS + 1
    spellings = (_spelling_of(address, addresses, is_file) for address in in_site[::step])
    return [spelling for spelling in spellings if spelling]


def usual_style(spellings: Iterable[Spelling], key: str) -> Spelling | None:
    """Return one `Spelling` in the style that nearly all the URLs share, or None if no style is that common.

    Only the URLs whose form depends on the setting `key`, `file-urls` or `index-urls`, are counted.
    """
    relevant = [spelling for spelling in spellings if spelling.key == key]
    counts = Counter(spelling.style for spelling in relevant)
    for spelling in relevant:
        if counts[spelling.style] >= NEARLY_ALL * len(relevant):
            return spelling
    return None


def _spelling_of(address: bytes, addresses: Addresses, is_file: Callable[[bytes], bool]) -> Spelling | None:
    """Return the form of an address, or None if it leads to no page or is in none of the styles."""
    path = addresses.file_at(addresses.url(address), is_file) or b""
    folder, _, name = path.rpartition(b"/")
    is_index = name in addresses.index_names
    stem = folder if is_index else html_stem(path)
    if not stem:
        return None
    style = {path: "keep", stem: "bare", stem + b"/": "slash"}.get(address)
    if not style:
        return None
    return Spelling(path, address, INDEX_URLS if is_index else FILE_URLS, style)
