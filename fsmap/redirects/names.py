"""Pairs old pages with present ones by their names and paths.

A page is given by its stem: its path under the base URL, unescaped, and without `.html`, `index.html` or a last slash.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Hashable, Iterable, Iterator
from difflib import SequenceMatcher
from functools import lru_cache, partial
from itertools import product
from typing import NamedTuple

from fsmap.rules.find_versions import is_named_like_a_version
from fsmap.standards.hreflang import problem_with

StemPair = tuple[str, str]  # the stems of an old page and a present one
Key = Callable[[str], Hashable]

_DATE_OR_SUFFIX = re.compile(r"^(?:\d{4}(?:-\d\d){1,2}|\d{1,3})-(?=\D)|\.(?:php|aspx?|jsp|md)$")
_NUMBER = re.compile(r"\d+")
_LANGUAGE = re.compile(r"[a-z]{2}(?:[-_][A-Za-z]{2}|-[A-Za-z]{4})?")
_MOST_PATH_PAIRS = 100  # that are compared in one group
_MOST_NAME_PAIRS = 2500  # that are compared in one group
_SIMILAR_NAME_SCORE = 0.8
_SIMILAR_NAME_LEAD = 0.1  # by which a pair must beat its rivals


class Edition(NamedTuple):
    """The language and the version that a page's folders name, like `fr` and `v2` in `fr/v2/a`. Either may be empty."""

    language: str
    version: str


def normalised(stem: str) -> str:
    """Return the stem in lower case and with hyphens, so that `Seed_Trays` equals `seed-trays`."""
    return stem.casefold().replace("_", "-").replace(" ", "-")


def name_of(stem: str) -> str:
    """Return the stem's last segment, normalised, without a leading date or number or a suffix like `.php`."""
    return _DATE_OR_SUFFIX.sub("", normalised(stem.rpartition("/")[2]))


def edition_of(stem: str) -> Edition:
    return _edition_in(stem.rpartition("/")[0])


def groups(
    old: Iterable[str], present: Iterable[str], key: Key, present_key: Key | None = None
) -> Iterator[tuple[list[str], list[str]]]:
    """Group the stems by `key`, and yield `(old stems, present stems)` for each key that occurs on both sides.

    Stems whose key is empty are dropped. If `present_key` is given, it replaces `key` for the present stems.
    """
    present_key = present_key or key
    by_key: dict[Hashable, tuple[list[str], list[str]]] = defaultdict(lambda: ([], []))
    for stem in old:
        by_key[key(stem)][0].append(stem)
    if not by_key:
        return
    for stem in present:
        group = by_key.get(present_key(stem))
        if group:
            group[1].append(stem)
    for shared_key, (old_group, present_group) in by_key.items():
        if shared_key and present_group:
            yield old_group, present_group


def pairs_with_same_name(old: Iterable[str], present: Iterable[str]) -> Iterator[StemPair]:
    """Pair pages that have the same name. Where several do, pair those whose paths have the most in common."""
    for old_group, present_group in groups(old, present, name_of):
        yield from _closest(old_group, present_group, depth=2)


def pairs_with_similar_names(old: Collection[str], present: Collection[str]) -> Iterator[StemPair]:
    """Pair pages whose names differ only a little."""
    if len(old) * len(present) <= _MOST_NAME_PAIRS:
        scores = {pair: _name_similarity(*pair) for pair in product(old, present)}
        yield from clear_winners(scores, _SIMILAR_NAME_SCORE, _SIMILAR_NAME_LEAD)


def clear_winners(scores: dict[StemPair, float], least: float, lead: float) -> list[StemPair]:
    """Return the pairs that score at least `least`, and beat every other pair that has one of their pages.

    Scores within `lead` of each other count as a tie. The pair whose two paths share the most segments wins a tie, and
    if that is a tie too, none of the tied pairs is returned.
    """
    return [pair for pair in _closest_paths(_leaders(scores, lead)) if scores[pair] >= least]


def segments_lost(old: str, present: str) -> int:
    """Return how many segments of the old path are not in the present one."""
    return len(set(old.split("/")).difference(present.split("/")))


@lru_cache(maxsize=64)
def _edition_in(folder: str) -> Edition:
    segments = folder.split("/")
    language = next(filter(_looks_like_a_language, segments), "")
    version = "/".join(filter(is_named_like_a_version, segments))
    return Edition(language, version)


def _looks_like_a_language(segment: str) -> bool:
    """Return whether a folder's name is a language code, or a common mistake for one, like `cn`."""
    if not _LANGUAGE.fullmatch(segment):
        return False
    fault = problem_with(segment)
    return not fault or bool(fault.fix)


def _closest(old: list[str], present: list[str], depth: int) -> Iterator[StemPair]:
    """Pair old and present pages whose paths share the most segments.

    If there are too many pairs to compare, the pages are first grouped by their path segment at `depth`, counted from
    the end, and each group is paired separately.
    """
    if len(old) == len(present) == 1:
        yield old[0], present[0]
    elif len(old) * len(present) <= _MOST_PATH_PAIRS:
        yield from _closest_paths(product(old, present))
    else:
        for old_group, present_group in groups(old, present, partial(_segment_from_end, depth)):
            yield from _closest(old_group, present_group, depth + 1)


def _closest_paths(pairs: Iterable[StemPair]) -> list[StemPair]:
    """Return the pairs that share more segments than any other pair that has one of their pages."""
    best = _leaders({pair: _segments_shared(*pair) for pair in pairs}, lead=0)
    old_counts = Counter(old for old, _ in best)
    present_counts = Counter(present for _, present in best)
    return [(old, present) for old, present in best if old_counts[old] == present_counts[present] == 1]


def _leaders(scores: dict[StemPair, float], lead: float) -> list[StemPair]:
    """Return the pairs whose score is within `lead` of the best score of each of their two pages."""
    best_of_old: dict[str, float] = defaultdict(float)
    best_of_present: dict[str, float] = defaultdict(float)
    for (old, present), score in scores.items():
        best_of_old[old] = max(best_of_old[old], score)
        best_of_present[present] = max(best_of_present[present], score)

    leaders = []
    for (old, present), score in scores.items():
        best = max(best_of_old[old], best_of_present[present])
        if best - score <= lead:
            leaders.append((old, present))
    return leaders


def _segments_shared(old: str, present: str) -> int:
    return len(set(old.split("/")) & set(present.split("/")))


def _segment_from_end(depth: int, stem: str) -> str:
    """Return the stem's segment at `depth`, counted from the end, so that 1 is the last segment.

    Return `/` for the depth just before the first segment, and "" for any greater depth.
    """
    segments = ["/", *stem.split("/")]
    return segments[-depth] if depth <= len(segments) else ""


def _name_similarity(old: str, present: str) -> float:
    """Return how similar two pages' names are, from 0 to 1."""
    old_name = name_of(old)
    present_name = name_of(present)
    if _NUMBER.findall(old_name) != _NUMBER.findall(present_name):
        return 0  # names with different numbers are two pages of a series
    return SequenceMatcher(None, old_name, present_name).ratio()
