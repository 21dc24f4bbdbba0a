"""Finds the faults in canonical links that show only in the whole site."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from fsmap.scan.skips import Skip
from fsmap.scan.tally import CANONICAL, OWN_PATH_ELSEWHERE, SKIPPED
from fsmap.site.site import Site
from fsmap.standards.urls import html_stem

_FEWEST_NAMING_ONE = 3
_SAMPLED_CANONICALS = 1000
_FURTHER_PAGE = re.compile(rb"(?:^|/)(?:pages?|seite|pagina|index)[-_/]?\d{1,3}(?:/index)?\.\w+$")


class SharedTarget(NamedTuple):
    url: str
    paths: list[bytes]  # of a sample of the pages that name it
    is_named_by_all: bool  # or else other pages name themselves, which shows that the template is not wholly at fault


def named_by_every_page(site: Site) -> str | None:
    """Return the one URL that the site's template gives every page as its canonical, if it has that fault."""
    shared = shared_target(site)
    is_of_this_site = shared and shared.url.startswith(site.addresses.origin + "/")
    return shared.url if shared and shared.is_named_by_all and is_of_this_site else None


def shared_target(site: Site) -> SharedTarget | None:
    """Return the page that most others name. The further pages of a list often name its first, so they do not count."""
    left_out = site.tally.of(SKIPPED).get("canonical", 0)
    others = left_out + site.urls - 1
    if left_out < _FEWEST_NAMING_ONE or 2 * left_out <= others:
        return None
    sample = list(pages_naming_others(site))
    first_pages = [skip for skip in sample if not _FURTHER_PAGE.search(skip.path)]
    targets = Counter(skip.target for skip in first_pages)
    target, count = targets.most_common(1)[0] if targets else ("", 0)
    if count < _FEWEST_NAMING_ONE or 2 * count * left_out <= others * len(sample):
        return None
    naming_themselves = sum(site.tally.of(CANONICAL).values()) - left_out
    return SharedTarget(target, [skip.path for skip in first_pages if skip.target == target], naming_themselves <= 1)


def usual_other_origin(site: Site) -> str | None:
    """Return the other origin that most canonical links name, if there is one."""
    origins = Counter(site.tally.of(CANONICAL))
    origin, count = origins.most_common(1)[0] if origins else ("", 0)
    is_typical = count * 2 > origins.total() and (count > 1 or count >= site.urls)
    return origin if is_typical and origin != site.addresses.origin else None


def origin_built_for(site: Site) -> str | None:
    """Return the other origin on which most HTML pages name their own path. It shows that the base URL is wrong."""
    origins = Counter(site.tally.of(OWN_PATH_ELSEWHERE))
    if not origins:
        return None
    origin, count = origins.most_common(1)[0]
    listed_pages = sum(1 for path, _ in site.listed_or_hidden() if html_stem(path))
    return origin if 2 * count > listed_pages + site.tally.of(SKIPPED).get("canonical", 0) else None


def pages_naming_others(site: Site) -> Iterator[Skip]:
    """Yield the first thousand pages that are left out for their canonical links."""
    return islice((skip for skip in site.skips_for("canonical") if skip.target), _SAMPLED_CANONICALS)
