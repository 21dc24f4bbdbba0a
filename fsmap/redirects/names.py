"""Pairs old pages with present ones by their stems: their paths under the base URL, unescaped and in no spelling."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Hashable, Iterable, Iterator
from difflib import SequenceMatcher
from functools import lru_cache, partial
from itertools import product
from typing import NamedTuple

from fsmap.rules.find_versions import is_named_like_a_version
from fsmap.standards.hreflang import fault_of

StemPair = tuple[str, str]  # the stems of an old page and a present one
Key = Callable[[str], Hashable]

_DATE_OR_SUFFIX = re.compile(r"^(?:\d{4}(?:-\d\d){1,2}|\d{1,3})-(?=\D)|\.(?:php|aspx?|jsp|md)$")
_NUMBER = re.compile(r"\d+")
_LANGUAGE = re.compile(r"[a-z]{2}(?:[-_][A-Za-z]{2}|-[A-Za-z]{4})?")
_MOST_PATHS, _MOST_NAMES = 100, 2500  # pairs of them that are compared in one group
_NEAR, _NEAR_LEAD = 0.8, 0.1


class Edition(NamedTuple):
    """The folders above a page that are named like a language and like a version. Each is empty if there is none."""

    language: str
    version: str


def plain(stem: str) -> str:
    """What `Seed_Trays` and `seed-trays` have in common."""
    return stem.casefold().replace("_", "-").replace(" ", "-")


def name_of(stem: str) -> str:
    """Return its last step, without a date or a number before it, and without a script's suffix."""
    return _DATE_OR_SUFFIX.sub("", plain(stem.rpartition("/")[2]))


def edition_of(stem: str) -> Edition:
    return _edition_in(stem.rpartition("/")[0])


def groups(
    old: Iterable[str], present: Iterable[str], key: Key, present_key: Key | None = None
) -> Iterator[tuple[list[str], list[str]]]:
    """The pages on both sides that have one key, if that is not empty."""
    found: dict[Hashable, tuple[list[str], list[str]]] = defaultdict(lambda: ([], []))
    for stem in old:
        found[key(stem)][0].append(stem)
    for stem in present if found else ():
        if group := found.get((present_key or key)(stem)):
            group[1].append(stem)
    return (group for name, group in found.items() if name and group[1])


def namesakes(old: Iterable[str], present: Iterable[str]) -> Iterator[StemPair]:
    """Pages with one name. Among several, those whose paths have more in common than any others."""
    for group in groups(old, present, name_of):
        yield from _closest(*group, depth=2)


def near_names(old: Collection[str], present: Collection[str]) -> Iterator[StemPair]:
    """Pages whose names differ by little, and not by a number, which would make them two of a series."""
    if len(old) * len(present) <= _MOST_NAMES:
        scores = {pair: _nearness(*map(name_of, pair)) for pair in product(old, present)}
        yield from clear_best(scores, _NEAR, _NEAR_LEAD)


def clear_best(scores: dict[StemPair, float], least: float, lead: float) -> list[StemPair]:
    """The pairs that score at least `least`, and have no rival. Of those within `lead`, the closest paths win."""
    return [pair for pair in _closest_paths(_leaders(scores, lead)) if scores[pair] >= least]


def steps_lost(old: str, present: str) -> int:
    return len(set(old.split("/")).difference(present.split("/")))


@lru_cache(maxsize=64)
def _edition_in(folder: str) -> Edition:
    steps = folder.split("/")
    return Edition(next(filter(_is_language, steps), ""), "/".join(filter(is_named_like_a_version, steps)))


def _is_language(step: str) -> bool:
    """Or meant as one, like `cn`."""
    return bool(_LANGUAGE.fullmatch(step) and (not (fault := fault_of(step)) or fault.fix))


def _closest(old: list[str], present: list[str], depth: int) -> Iterator[StemPair]:
    """A group that is too large to compare is split by the step at `depth` from the end."""
    if len(old) == len(present) == 1:
        yield old[0], present[0]
    elif len(old) * len(present) <= _MOST_PATHS:
        yield from _closest_paths(product(old, present))
    else:
        for group in groups(old, present, partial(_step, depth)):
            yield from _closest(*group, depth + 1)


def _closest_paths(pairs: Iterable[StemPair]) -> list[StemPair]:
    """Those that share more steps than any other pair with one of their pages."""
    best = _leaders({pair: len(set(pair[0].split("/")) & set(pair[1].split("/"))) for pair in pairs}, lead=0)
    old, present = Counter(pair[0] for pair in best), Counter(pair[1] for pair in best)
    return [pair for pair in best if old[pair[0]] == present[pair[1]] == 1]


def _leaders(scores: dict[StemPair, float], lead: float) -> list[StemPair]:
    """The pairs that are within `lead` of the best for both of their pages."""
    tops: dict[tuple[int, str], float] = defaultdict(float)
    for pair, score in scores.items():
        for page in enumerate(pair):
            tops[page] = max(tops[page], score)
    return [pair for pair, score in scores.items() if all(tops[page] - score <= lead for page in enumerate(pair))]


def _step(depth: int, stem: str) -> str:
    steps = ["/", *stem.split("/")]
    return steps[-depth] if depth <= len(steps) else ""


def _nearness(name: str, other: str) -> float:
    return SequenceMatcher(None, name, other).ratio() if _NUMBER.findall(name) == _NUMBER.findall(other) else 0
