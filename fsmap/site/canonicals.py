"""Finds the faults in canonical links that can be seen only by looking at the whole site."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from fsmap.scan.skips import Skip
from fsmap.scan.tally import CANONICAL, OWN_PATH_ELSEWHERE, SKIPPED
from fsmap.site.site import Site
from fsmap.standards.urls import html_stem

_FEWEST_SHARING_A_TARGET = 3
_SAMPLED_CANONICALS = 1000
_LATER_PAGE_OF_A_LIST = re.compile(rb"(?:^|/)(?:pages?|seite|pagina|index)[-_/]?\d{1,3}(?:/index)?\.\w+$")


class SharedTarget(NamedTuple):
    """A URL that most of the site's pages name as their canonical."""

    url: str
    paths: list[bytes]  # a sample of the pages that name it
    is_named_by_all: bool  # False if other pages name themselves, which shows that the template is not always wrong


def named_by_every_page(site: Site) -> str | None:
    """Return the URL on this site that a faulty template gives to every page as its canonical, if there is one."""
    shared = shared_target(site)
    if shared and shared.is_named_by_all and shared.url.startswith(site.addresses.origin + "/"):
        return shared.url
    return None


def shared_target(site: Site) -> SharedTarget | None:
    """Return the URL that over half of the site's pages give as their canonical instead of their own, or None.

    The later pages of a paginated list often name its first page, so they do not count.
    """
    left_out = _count_left_out(site)
    other_pages = left_out + site.urls - 1
    if left_out < _FEWEST_SHARING_A_TARGET or 2 * left_out <= other_pages:
        return None
    sample = list(pages_naming_others(site))
    candidates = [skip for skip in sample if not _LATER_PAGE_OF_A_LIST.search(skip.path)]
    target, count = _most_common(Counter(skip.target for skip in candidates))
    if count < _FEWEST_SHARING_A_TARGET:
        return None
    estimated_count = count * left_out / len(sample)  # in the whole site
    if 2 * estimated_count <= other_pages:
        return None
    naming_themselves = sum(site.tally.of(CANONICAL).values()) - left_out
    paths = [skip.path for skip in candidates if skip.target == target]
    return SharedTarget(target, paths, is_named_by_all=naming_themselves <= 1)


def usual_other_origin(site: Site) -> str | None:
    """Return the origin that most canonical links name, unless that is the site's own."""
    origins = Counter(site.tally.of(CANONICAL))
    origin, count = _most_common(origins)
    is_majority = 2 * count > origins.total()
    is_enough_evidence = count > 1 or count >= site.urls
    if is_majority and is_enough_evidence and origin != site.addresses.origin:
        return origin
    return None


def origin_built_for(site: Site) -> str | None:
    """Return the other origin that the site seems to have been built for, or None if there is none.

    That is an origin to which most HTML pages' canonical links point, each with the page's own path. It suggests that
    the base URL is wrong.
    """
    origins = Counter(site.tally.of(OWN_PATH_ELSEWHERE))
    if not origins:
        return None
    origin, count = _most_common(origins)
    listed_pages = sum(1 for path, _ in site.listed_or_hidden() if html_stem(path))
    return origin if 2 * count > listed_pages + _count_left_out(site) else None


def pages_naming_others(site: Site) -> Iterator[Skip]:
    """Yield the first thousand pages that are left out because their canonical links name other pages."""
    skips = (skip for skip in site.skips_for("canonical") if skip.target)
    return islice(skips, _SAMPLED_CANONICALS)


def _count_left_out(site: Site) -> int:
    """Return how many pages are left out because of their canonical links."""
    return site.tally.of(SKIPPED).get("canonical", 0)


def _most_common(counts: Counter[str]) -> tuple[str, int]:
    """Return the most common value and its count, or an empty string and 0 if there are none."""
    return counts.most_common(1)[0] if counts else ("", 0)
