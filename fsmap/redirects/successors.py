"""Finds the page that a broken address became. It suggests nothing rather than guess.

The update has already found the pages that surely moved, which keep their dates. This adds weaker evidence, which is
enough for a redirect. Pages are named by their stems. Each kind of evidence pairs some, and leaves the rest.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator
from functools import cached_property, partial
from itertools import chain, repeat, starmap
from typing import NamedTuple, Protocol

from fsmap.history.old_pages import OldPages
from fsmap.pages.facts import UNLINKED_DIGITS, Fingerprint
from fsmap.redirects.likeness import Likeness, Texts
from fsmap.redirects.names import (
    Edition,
    StemPair,
    clear_best,
    edition_of,
    groups,
    name_of,
    namesakes,
    near_names,
    plain,
    steps_lost,
)
from fsmap.site.site import Site
from fsmap.standards.urls import folders_above, folders_between, page_key

_RESPELT = "another spelling"
_SURE_FOLDER = 10  # pages that moved with it. Fewer could share their names by chance, so their text is checked
_LIKE, _LIKE_LEAD = 0.5, 0.15
_COPY = 0.8  # the likeness that it takes for a page that was there before
_UNLIKE = 0.1  # below which the text overrules a name


class Successor(NamedTuple):
    url: str  # of a listed page
    evidence: str  # for people, like "the same content"


class Move(NamedTuple):
    """A page that the update has followed to a new address."""

    old_url: str
    new_url: str
    has_same_content: bool  # or else it was edited, in a folder that moved


class RemovedPage(Protocol):
    @property
    def url(self) -> str: ...

    @property
    def fingerprint(self) -> str: ...


class SiteChanges(Protocol):
    """How the site differs from the earlier sitemap."""

    def removed(self) -> Iterator[RemovedPage]: ...

    def added(self) -> Iterator[str]: ...

    def moves(self) -> Iterator[Move]: ...


class _Old(NamedTuple):
    url: str  # empty if nobody asks about it. It may still take its successor, or show that a folder moved
    content: str  # its hash, under `content` dates
    was_listed: bool


class _Present(NamedTuple):
    url: str
    content: str
    is_new: bool


def successors(urls: Collection[str], site: Site, comparison: SiteChanges, old_pages: OldPages) -> dict[str, Successor]:
    """For those of `urls` that have one. A URL need not be in the earlier sitemap: it may have broken long ago.

    Each edition is first searched alone, or an archived or untranslated copy would win over a page that was edited.
    """
    stem_of = partial(_stem, _path_of(site.addresses.base))
    asked = {url: stem_of(url) for url in sorted(urls)}
    removed = ((asked.get(each.url) or stem_of(each.url), each.fingerprint) for each in comparison.removed())
    old = {stem: _Old("", _content(fingerprint), True) for stem, fingerprint in removed}
    for url, stem in asked.items():
        old[stem] = _Old(url, *old[stem][1:]) if stem in old else _Old(url, "", False)
    present, editions = _candidates(old, set(comparison.added()), site, stem_of)
    texts, found = Texts(site, old_pages), dict[str, Successor]()
    moves = {stem_of(move.old_url): (stem_of(move.new_url), move.has_same_content) for move in comparison.moves()}

    def search(olds: Iterable[str], presents: Iterable[str]) -> None:
        found.update(_Search({s: old[s] for s in olds}, {s: present[s] for s in presents}, moves, texts).run())

    for group in groups(old, present, edition_of):
        search(*group)
    rest, taken = defaultdict(list), {each.url for stem, each in found.items() if old[stem].was_listed}
    for stem in (stem for stem in old if stem not in found):
        rest[edition_of(stem).language, edition_of(stem) in editions].append(stem)
    for (language, is_edition_listed), stems in rest.items():
        # Where there is no other edition, it would be the same search again.
        if len(editions) > 1 or not is_edition_listed:
            free = _in_any_edition(present, language, only_new=is_edition_listed)
            search(stems, (stem for stem in free if present[stem].url not in taken))
    return {url: found[stem] for url, stem in asked.items() if stem in found}


def _in_any_edition(present: dict[str, _Present], language: str, only_new: bool) -> Iterator[str]:
    """No page moves from one language to another, nor to a version that was already there."""
    for stem, page in present.items():
        edition = edition_of(stem)
        if (not language or edition.language in (language, "")) and (page.is_new or not (only_new or edition.version)):
            yield stem


def _candidates(
    old: dict[str, _Old], added: set[str], site: Site, stem_of: Callable[[str], str]
) -> tuple[dict[str, _Present], set[Edition]]:
    """The listed pages that are new, or have an old one's name or content; and the editions of all that are listed."""
    names, contents = set(map(name_of, old)), {page.content[:UNLINKED_DIGITS] for page in old.values()} - {""}
    present, editions = {}, set()
    listed = (
        ((page.url, page.fingerprint) for page in site.pages()) if contents else zip(site.listed_urls(), repeat(""))
    )
    for url, fingerprint in listed:
        stem, content, is_new = stem_of(url), _content(fingerprint), url in added
        editions.add(edition_of(stem))
        if "?" not in url and (is_new or content[:UNLINKED_DIGITS] in contents or name_of(stem) in names):
            present[stem] = _Present(url, content, is_new)
    return present, editions


class _Search:
    """Pages leave `old` and `present` as they are paired."""

    def __init__(
        self, old: dict[str, _Old], present: dict[str, _Present], moves: dict[str, tuple[str, bool]], texts: Texts
    ) -> None:
        """`moves` has the new stem of each page that the update followed, and whether its content is the same."""
        self._old, self._present, self._moves, self._texts = old, present, moves, texts
        self._paired: list[StemPair] = []

    def run(self) -> Iterator[tuple[str, Successor]]:
        finders: list[tuple[str, Callable[[], Iterable[StemPair]]]] = [
            ("the same content", lambda: self._moved(has_same_content=True)),
            ("the same content", self._remaining_copy),
            (_RESPELT, self._respelt),
            ("the same text", self._same_text_and_name),
            ("its folder moved", lambda: self._in_moved_folders(_SURE_FOLDER)),
            ("like text", self._like_text),
            ("its folder moved", lambda: filter(self._may_be_alike, self._moved(has_same_content=False))),
            ("its folder moved", lambda: filter(self._may_be_alike, self._in_moved_folders(2))),
            ("the same name", lambda: filter(self._may_be_alike, self._same_name())),
            ("a near name", lambda: filter(self._may_be_alike, self._near_name())),
        ]
        for evidence, find in finders:
            pairs = list(find()) if self._present and any(page.url for page in self._old.values()) else []
            for old, present in pairs:
                yield old, Successor(self._present[present].url, _RESPELT if plain(old) == plain(present) else evidence)
            self._paired += pairs
            for old, present in pairs:
                if self._old.pop(old).was_listed:
                    self._present.pop(present, None)

    def _respelt(self) -> Iterator[StemPair]:
        listed = set(map(plain, self._present))
        alike = (stem for stem in self._old if plain(stem) in listed)
        for old, present in groups(alike, self._present, lambda stem: f"/{plain(stem)}"):
            if len(present) == 1:
                yield from ((stem, present[0]) for stem in old)

    def _moved(self, has_same_content: bool) -> Iterator[StemPair]:
        for old in self._old:
            new, is_same = self._moves.get(old, (None, False))
            if new is not None and new in self._present and is_same == has_same_content:
                yield old, new

    def _remaining_copy(self) -> Iterator[StemPair]:
        """Pair a page with the only other one that has its content, as when one of two copies is deleted."""
        for old, present in self._grouped_by_hash(None):
            if len(old) == len(present) == 1:
                yield old[0], present[0]

    def _same_text_and_name(self) -> Iterator[StemPair]:
        """Pair a page with a new one of the same name, in which only the title or the links differ."""
        for old, present in self._grouped_by_hash(UNLINKED_DIGITS):
            yield from namesakes(old, filter(self._is_new, present))

    def _grouped_by_hash(self, digits: int | None) -> Iterable[tuple[list[str], list[str]]]:
        """Group the old and the present pages by the first `digits` of their content hashes."""
        with_hash = (stem for stem, page in self._old.items() if page.content)
        keys = (lambda stem: self._old[stem].content[:digits]), (lambda stem: self._present[stem].content[:digits])
        return groups(with_hash, self._present, *keys)

    def _in_moved_folders(self, fewest: int) -> Iterator[StemPair]:
        """Pages at their places in a folder to which `fewest` went, if those are many, or half of all that left."""
        pairs = chain(self._paired, namesakes(self._old, filter(self._is_new, self._present)))
        counts, targets = Counter(starmap(folders_between, pairs)), defaultdict(list)
        left = chain(self._old, (old for old, _ in self._paired)) if fewest < _SURE_FOLDER else ()
        sizes = Counter(folder for stem in left for folder in folders_above(stem)[1:])
        for (old, new), count in counts.items():
            if count >= _SURE_FOLDER or count >= max(fewest, sizes[old] / 2):
                targets[old].append(new)
        for stem in self._old if targets else ():
            for folder in filter(targets.__contains__, folders_above(stem)):
                places = ((new + f"{stem}/".removeprefix(folder)).removesuffix("/") for new in targets[folder])
                if found := list(filter(self._is_new, places)):
                    yield from [(stem, found[0])] if len(found) == 1 else ()
                    break

    def _like_text(self) -> list[StemPair]:
        """A page that was there before counts only if it is a copy with the same name, and no new page is alike."""
        stems = {page.url: stem for stem, page in self._present.items() if page.url in self._likeness.compared}
        scores: dict[StemPair, float] = {}
        for old, page in self._old.items():
            row = self._likeness.scores.get(page.url, {})
            alike = {stems[url]: score for url, score in row.items() if url in stems and score >= _LIKE - _LIKE_LEAD}
            new = {(old, stem): score for stem, score in alike.items() if self._is_new(stem)}
            scores |= new or {
                (old, stem): score for stem, score in alike.items() if score >= _COPY and name_of(stem) == name_of(old)
            }
        return clear_best(scores, _LIKE, _LIKE_LEAD)

    def _same_name(self) -> Iterator[StemPair]:
        """A number is no name. One that several pages have, like `overview`, needs nearly the same path too."""
        bearers = Counter(map(name_of, self._present))
        for old, present in namesakes(self._old, self._present):
            name = name_of(old)
            is_telling = any(map(str.isalpha, name)) and (bearers[name] == 1 or steps_lost(old, present) <= 1)
            # A page that was listed at the same time as the old one is another page.
            if is_telling and (self._is_new(present) or not self._old[old].was_listed):
                yield old, present

    def _near_name(self) -> Iterator[StemPair]:
        """Within one folder."""
        old, new = (stem for stem, page in self._old.items() if page.was_listed), filter(self._is_new, self._present)
        for group in groups(old, new, lambda stem: stem.rpartition("/")[0] + "/"):
            yield from near_names(*group)

    def _may_be_alike(self, pair: StemPair) -> bool:
        likeness = self._likeness.of(self._old[pair[0]].url, self._present[pair[1]].url)
        return likeness is None or likeness >= _UNLIKE

    @cached_property
    def _likeness(self) -> Likeness:
        """Of the pages that the cheaper evidence has left."""
        old = {stem: page.url for stem, page in self._old.items() if page.url}
        names = set(map(name_of, old))
        present = sorted(self._present, key=lambda stem: (not self._is_new(stem), name_of(stem) not in names))
        return self._texts.compare(old.values(), (self._present[stem].url for stem in present))

    def _is_new(self, stem: str) -> bool:
        return stem in self._present and self._present[stem].is_new


def _stem(base_path: str, url: str) -> str:
    return page_key(_path_of(url).removeprefix(base_path))


def _path_of(url: str) -> str:
    return "".join(url.partition("?")[0].split("/", 3)[3:])


def _content(fingerprint: str) -> str:
    return fingerprint and Fingerprint.parse(fingerprint).content
