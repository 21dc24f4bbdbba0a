"""Pairs old pages with present ones. It tries each kind of evidence in turn, from the strongest to the weakest."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property
from itertools import chain, starmap
from typing import NamedTuple

from fsmap.pages.facts import UNLINKED_DIGITS
from fsmap.redirects.likeness import Likeness, Texts
from fsmap.redirects.names import (
    StemPair,
    clear_winners,
    groups,
    name_of,
    normalised,
    pairs_with_same_name,
    pairs_with_similar_names,
    segments_lost,
)
from fsmap.standards.urls import folders_above, folders_between

_SAME_PATH = "another form of the same URL"

# A folder has surely moved if this many pages went the same way. Fewer could share their names by chance, so their
# texts are checked too.
_PAGES_FOR_A_SURE_MOVE = 10
_PAGES_FOR_A_LIKELY_MOVE = 2

# These are scores for the likeness of two texts, from 0 to 1.
_SIMILAR_TEXT_SCORE = 0.5
_SIMILAR_TEXT_LEAD = 0.15  # by which a pair must beat its rivals
_COPY_SCORE = 0.8  # which a present page needs if it is not new
_DIFFERENT_TEXT_SCORE = 0.1  # below this, the texts overrule the evidence of a name or a folder


class OldPage(NamedTuple):
    """A page that is no longer in the sitemap."""

    url: str  # empty if no successor is wanted for it. It may still claim a page, or show that a folder moved
    content_hash: str  # empty without `content` dates
    was_listed: bool  # whether it is in the earlier sitemap


class PresentPage(NamedTuple):
    """A page in the sitemap that an old page may have moved to."""

    url: str
    content_hash: str
    is_new: bool  # whether it is missing from the earlier sitemap


class KnownMove(NamedTuple):
    """The destination of an old page whose move was already detected while the sitemap was updated."""

    new_stem: str
    has_same_content: bool


class Pairing:
    """One search for the present page that each old page moved to.

    Pages are identified by stem: the path under the base URL, without `.html`, `index.html` or a trailing slash. A
    present page is called new if it was not in the earlier sitemap.
    """

    def __init__(
        self, old: dict[str, OldPage], present: dict[str, PresentPage], moves: dict[str, KnownMove], texts: Texts
    ) -> None:
        """Set up the search. Each dict is keyed by stem, and `run` removes paired pages from `old` and `present`."""
        self._old = old
        self._present = present
        self._moves = moves
        self._texts = texts
        self._paired: list[StemPair] = []

    def run(self) -> Iterator[tuple[str, str, str]]:
        """Yield the stem of each old page that is paired, the stem of its present page, and the evidence in words."""
        finders: list[tuple[str, Callable[[], Iterable[StemPair]]]] = [
            ("the same content", lambda: self._known_moves(has_same_content=True)),
            ("the same content", self._remaining_copy),
            (_SAME_PATH, self._same_path),
            ("the same text", self._same_text_and_name),
            ("its folder moved", lambda: self._in_moved_folders(_PAGES_FOR_A_SURE_MOVE)),
            ("similar text", self._similar_text),
            ("its folder moved", lambda: self._unless_texts_differ(self._known_moves(has_same_content=False))),
            ("its folder moved", lambda: self._unless_texts_differ(self._in_moved_folders(_PAGES_FOR_A_LIKELY_MOVE))),
            ("the same name", lambda: self._unless_texts_differ(self._same_name())),
            ("a similar name", lambda: self._unless_texts_differ(self._similar_name())),
        ]
        for evidence, find in finders:
            is_any_wanted = any(page.url for page in self._old.values())
            if not (is_any_wanted and self._present):
                return
            pairs = list(find())
            self._paired += pairs
            for old, present in pairs:
                has_same_path = normalised(old) == normalised(present)
                yield old, present, _SAME_PATH if has_same_path else evidence
                # An address that broke long ago does not use up its successor, since several may lead to one page.
                if self._old.pop(old).was_listed:
                    self._present.pop(present, None)

    def _known_moves(self, has_same_content: bool) -> Iterator[StemPair]:
        for old in self._old:
            move = self._moves.get(old)
            if move and move.new_stem in self._present and move.has_same_content == has_same_content:
                yield old, move.new_stem

    def _remaining_copy(self) -> Iterator[StemPair]:
        """Pair an old and a present page that alone share a content hash, as when one of two copies is deleted."""
        for old, present in self._grouped_by_hash(None):
            if len(old) == len(present) == 1:
                yield old[0], present[0]

    def _same_path(self) -> Iterator[StemPair]:
        """Pair an old page with the only present page whose path is the same after `normalised`."""
        present_paths = set(map(normalised, self._present))
        with_match = (stem for stem in self._old if normalised(stem) in present_paths)
        # The slash keeps the home page's key from being empty.
        for old, present in groups(with_match, self._present, lambda stem: f"/{normalised(stem)}"):
            if len(present) == 1:
                for stem in old:
                    yield stem, present[0]

    def _same_text_and_name(self) -> Iterator[StemPair]:
        """Pair an old page with a new page that has the same name and text, even if the title or the links differ."""
        for old, present in self._grouped_by_hash(UNLINKED_DIGITS):
            yield from pairs_with_same_name(old, filter(self._is_new, present))

    def _grouped_by_hash(self, digits: int | None) -> Iterable[tuple[list[str], list[str]]]:
        """Group the old and present pages by the first `digits` digits of their content hash, or all of it if None."""
        with_hash = (stem for stem, page in self._old.items() if page.content_hash)
        return groups(
            with_hash,
            self._present,
            key=lambda stem: self._old[stem].content_hash[:digits],
            present_key=lambda stem: self._present[stem].content_hash[:digits],
        )

    def _in_moved_folders(self, fewest_pages: int) -> Iterator[StemPair]:
        """Pair a page whose folder moved with the new page at the same place in the new folder."""
        new_folders = self._moved_folders(fewest_pages)
        if not new_folders:
            return
        for stem in self._old:
            for folder in folders_above(stem):  # the nearest comes first
                if folder not in new_folders:
                    continue
                within_folder = f"{stem}/".removeprefix(folder)
                candidates = ((new_folder + within_folder).removesuffix("/") for new_folder in new_folders[folder])
                matches = list(filter(self._is_new, candidates))
                if len(matches) == 1:
                    yield stem, matches[0]
                if matches:
                    break

    def _moved_folders(self, fewest_pages: int) -> dict[str, list[str]]:
        """Return a dict that maps each old folder to the folders that it seems to have moved to.

        A move counts if at least `fewest_pages` pages went from the one folder to the other. If fewer than
        `_PAGES_FOR_A_SURE_MOVE` did, they must also be at least half of the pages that left the old folder.
        """
        same_names = pairs_with_same_name(self._old, filter(self._is_new, self._present))
        pages_moved = Counter(starmap(folders_between, chain(self._paired, same_names)))
        pages_that_left: Counter[str] = Counter()
        if fewest_pages < _PAGES_FOR_A_SURE_MOVE:
            all_old = [*self._old, *(old for old, _ in self._paired)]
            pages_that_left.update(folder for stem in all_old for folder in folders_above(stem)[1:])

        new_folders = defaultdict(list)
        for (old_folder, new_folder), pages in pages_moved.items():
            if pages >= _PAGES_FOR_A_SURE_MOVE or pages >= max(fewest_pages, pages_that_left[old_folder] / 2):
                new_folders[old_folder].append(new_folder)
        return new_folders

    def _similar_text(self) -> list[StemPair]:
        """Pair an old page with a new page whose text is similar.

        A page that was already in the earlier sitemap is chosen only if it is a near copy with the same name, and no
        new page is similar.
        """
        stem_by_url = {page.url: stem for stem, page in self._present.items() if page.url in self._likeness.compared}
        scores: dict[StemPair, float] = {}
        for old, page in self._old.items():
            new_pages = {}
            copies = {}
            for url, score in self._likeness.scores.get(page.url, {}).items():
                # A page that scores a little too low is kept, since it may be a rival to the best one.
                if url not in stem_by_url or score < _SIMILAR_TEXT_SCORE - _SIMILAR_TEXT_LEAD:
                    continue
                present = stem_by_url[url]
                if self._is_new(present):
                    new_pages[old, present] = score
                elif score >= _COPY_SCORE and name_of(present) == name_of(old):
                    copies[old, present] = score
            scores |= new_pages or copies
        return clear_winners(scores, _SIMILAR_TEXT_SCORE, _SIMILAR_TEXT_LEAD)

    def _same_name(self) -> Iterator[StemPair]:
        """Pair pages that have the same name, unless it is only a number."""
        pages_named = Counter(map(name_of, self._present))
        for old, present in pairs_with_same_name(self._old, self._present):
            name = name_of(old)
            has_letters = any(map(str.isalpha, name))
            # A name that several pages have, like `overview`, needs nearly the same path too.
            is_distinctive = pages_named[name] == 1 or segments_lost(old, present) <= 1
            # Two pages that were listed at the same time are different pages.
            were_both_listed = self._old[old].was_listed and not self._is_new(present)
            if has_letters and is_distinctive and not were_both_listed:
                yield old, present

    def _similar_name(self) -> Iterator[StemPair]:
        """Pair a page with a new one in the same folder whose name is nearly the same."""
        removed = (stem for stem, page in self._old.items() if page.was_listed)
        added = filter(self._is_new, self._present)
        for old, present in groups(removed, added, lambda stem: stem.rpartition("/")[0] + "/"):
            yield from pairs_with_similar_names(old, present)

    def _unless_texts_differ(self, pairs: Iterable[StemPair]) -> Iterator[StemPair]:
        """Yield the pairs, except those whose texts were compared and have almost nothing in common."""
        for old, present in pairs:
            score = self._likeness.of(self._old[old].url, self._present[present].url)
            if score is None or score >= _DIFFERENT_TEXT_SCORE:
                yield old, present

    @cached_property
    def _likeness(self) -> Likeness:
        """Return the text similarity scores of the pages that are still unpaired when this is first needed."""
        wanted = {stem: page.url for stem, page in self._old.items() if page.url}
        names = set(map(name_of, wanted))
        likeliest_first = sorted(self._present, key=lambda stem: (not self._is_new(stem), name_of(stem) not in names))
        return self._texts.compare(wanted.values(), (self._present[stem].url for stem in likeliest_first))

    def _is_new(self, stem: str) -> bool:
        return stem in self._present and self._present[stem].is_new
