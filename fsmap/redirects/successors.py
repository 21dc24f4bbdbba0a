"""Finds the successor of a broken URL: the page that it should redirect to. When in doubt, it suggests nothing.

Updating the sitemap has already found the pages that certainly moved, so that they keep their dates. A redirect needs
less certainty, so weaker evidence is used here too. This module chooses which pages to compare, and `pairing` weighs
the evidence.
"""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator
from functools import partial
from itertools import repeat
from typing import NamedTuple, Protocol

from fsmap.history.old_pages import OldPages
from fsmap.pages.facts import UNLINKED_DIGITS, Fingerprint
from fsmap.redirects.likeness import Texts
from fsmap.redirects.names import Edition, edition_of, groups, name_of
from fsmap.redirects.pairing import KnownMove, OldPage, Pairing, PresentPage
from fsmap.site.site import Site
from fsmap.standards.urls import page_key


class Successor(NamedTuple):
    """The page to which a broken URL should redirect."""

    url: str  # of a listed page
    evidence: str  # for people, like "the same content"


class Move(NamedTuple):
    """A page's move to a new URL, which was detected while the sitemap was updated."""

    old_url: str
    new_url: str
    has_same_content: bool  # or else it was edited, in a folder that moved


class RemovedPage(Protocol):
    @property
    def url(self) -> str: ...

    @property
    def fingerprint(self) -> str: ...


class SiteChanges(Protocol):
    """The differences between the site and the earlier sitemap."""

    def removed(self) -> Iterator[RemovedPage]: ...

    def added(self) -> Iterator[str]: ...

    def moves(self) -> Iterator[Move]: ...


def successors(urls: Collection[str], site: Site, comparison: SiteChanges, old_pages: OldPages) -> dict[str, Successor]:
    """Return a dict that maps each of the broken `urls` to its successor, leaving out those for which none is found.

    A URL need not be in the earlier sitemap, since it may have broken long before that.
    """
    stem_of = partial(_stem, _path_of(site.addresses.base))
    wanted = {url: stem_of(url) for url in sorted(urls)}
    old = _old_pages(wanted, comparison, stem_of)
    present, editions = _candidates(old, set(comparison.added()), site, stem_of)
    moves = {stem_of(url): KnownMove(stem_of(new_url), is_same) for url, new_url, is_same in comparison.moves()}
    texts = Texts(site, old_pages)
    by_stem: dict[str, Successor] = {}

    def search(old_stems: Iterable[str], present_stems: Iterable[str]) -> None:
        some_old = {stem: old[stem] for stem in old_stems}
        some_present = {stem: present[stem] for stem in present_stems}
        for old_stem, present_stem, evidence in Pairing(some_old, some_present, moves, texts).run():
            by_stem[old_stem] = Successor(present[present_stem].url, evidence)

    # Each edition is first searched alone, or an archived or untranslated copy would win over a page that was edited.
    for old_stems, present_stems in groups(old, present, edition_of):
        search(old_stems, present_stems)

    # The pages that are left may have moved to another edition.
    taken = {successor.url for stem, successor in by_stem.items() if old[stem].was_listed}
    unpaired = defaultdict(list)
    for stem in old:
        if stem not in by_stem:
            edition = edition_of(stem)
            unpaired[edition.language, edition in editions].append(stem)
    for (language, is_edition_listed), old_stems in unpaired.items():
        if is_edition_listed and len(editions) == 1:
            continue  # there is no other edition, so it would be the same search again
        allowed = _in_any_edition(present, language, only_new=is_edition_listed)
        search(old_stems, (stem for stem in allowed if present[stem].url not in taken))

    return {url: by_stem[stem] for url, stem in wanted.items() if stem in by_stem}


def _old_pages(wanted: dict[str, str], comparison: SiteChanges, stem_of: Callable[[str], str]) -> dict[str, OldPage]:
    """Return a dict that maps stems to old pages: those that left the sitemap, and those that need a successor.

    A stem is a path under the base URL, without `.html`, `index.html` or a trailing slash. `wanted` maps each URL that
    needs a successor to its stem.
    """
    old = {}
    for removed in comparison.removed():
        stem = wanted.get(removed.url) or stem_of(removed.url)
        old[stem] = OldPage("", _content_hash(removed.fingerprint), was_listed=True)
    for url, stem in wanted.items():
        if stem in old:
            old[stem] = OldPage(url, old[stem].content_hash, old[stem].was_listed)
        else:
            old[stem] = OldPage(url, "", was_listed=False)
    return old


def _candidates(
    old: dict[str, OldPage], added: set[str], site: Site, stem_of: Callable[[str], str]
) -> tuple[dict[str, PresentPage], set[Edition]]:
    """Return a dict that maps stems to possible successors, and the set of editions that the site has.

    A possible successor is a listed page that is new, or has the same name or text as an old page. An edition is a
    language and a version, as a page's folders name them.
    """
    old_names = set(map(name_of, old))
    old_texts = {page.content_hash[:UNLINKED_DIGITS] for page in old.values() if page.content_hash}
    listed: Iterable[tuple[str, str]]
    if old_texts:
        listed = ((page.url, page.fingerprint) for page in site.pages())
    else:
        listed = zip(site.listed_urls(), repeat(""))  # which is faster, when no fingerprint could match

    candidates = {}
    editions = set()
    for url, fingerprint in listed:
        stem = stem_of(url)
        editions.add(edition_of(stem))
        if "?" in url:
            continue
        content_hash = _content_hash(fingerprint)
        is_new = url in added
        if is_new or content_hash[:UNLINKED_DIGITS] in old_texts or name_of(stem) in old_names:
            candidates[stem] = PresentPage(url, content_hash, is_new)
    return candidates, editions


def _in_any_edition(present: dict[str, PresentPage], language: str, only_new: bool) -> Iterator[str]:
    """Yield the stems of the present pages that an old page in `language` may have moved to.

    Pages in another language are excluded. A page that was already in the earlier sitemap is excluded if it is in a
    version's folder, or if `only_new` is true.
    """
    for stem, page in present.items():
        edition = edition_of(stem)
        # No page moves from one language to another, nor to a version that was already there.
        if language and edition.language not in (language, ""):
            continue
        if page.is_new or not (only_new or edition.version):
            yield stem


def _stem(base_path: str, url: str) -> str:
    return page_key(_path_of(url).removeprefix(base_path))


def _path_of(url: str) -> str:
    """Return the URL's path, without its first slash."""
    return "".join(url.partition("?")[0].split("/", 3)[3:])


def _content_hash(fingerprint: str) -> str:
    return Fingerprint.parse(fingerprint).content if fingerprint else ""
