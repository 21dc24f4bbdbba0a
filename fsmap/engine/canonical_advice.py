"""What to tell the owner about canonical links that are wrong across the site."""

from collections import Counter
from collections.abc import Iterator
from itertools import islice

from fsmap.scan.folders import page_suffixes
from fsmap.scan.skips import Skip
from fsmap.survey.site import Site
from fsmap.tally import CANONICAL, RESPELT, SKIPPED, some

_FEWEST_NAMING_ONE = 3
_SAMPLED_PAGES = 1000


def canonical_warning(site: Site) -> str | None:
    return _most_name_another_origin(site) or _most_name_one_page(site)


def canonical_hints(site: Site) -> Iterator[str]:
    if missing := [
        *dict.fromkeys(skip.target for skip in _pages_naming_others(site) if _has_no_file(site, skip.target))
    ]:
        yield (
            "Left out pages whose canonical link names an address that no file here has. Unless that is built apart, "
            f"mend the links: {some(missing)}"
        )
    if (places := site.tally.mentions(RESPELT)) and "file_urls" in site.settings.model_fields_set:
        yield (
            f"Listed pages as their canonical links spell them, and not by --file-urls {site.settings.file_urls}. "
            f"Make the two agree, or use --no-obey-canonical: {places}"
        )


def _most_name_another_origin(site: Site) -> str | None:
    origins = Counter(site.tally.of(CANONICAL))
    origin, count = origins.most_common(1)[0] if origins else ("", 0)
    is_typical = count * 2 > origins.total() and (count > 1 or count >= site.urls)
    if not is_typical or origin == site.addresses.origin:
        return None
    return (
        f"Most canonical links name {origin}, so their pages are left out. If the site is served there, use it in "
        "--base-url. If not, rebuild the site with its real address, or use --no-obey-canonical"
    )


def _most_name_one_page(site: Site) -> str | None:
    left_out = site.tally.of(SKIPPED).get("canonical", 0)
    others = left_out + site.urls - 1
    if left_out < _FEWEST_NAMING_ONE or 2 * left_out <= others:
        return None
    targets = Counter(skip.target for skip in _pages_naming_others(site))
    target, count = targets.most_common(1)[0] if targets else ("", 0)
    if count < _FEWEST_NAMING_ONE or 2 * count * left_out <= others * targets.total():
        return None
    return (
        f"Most pages name {target} as their canonical, so they are left out, and search engines may drop them too. "
        "The template is at fault: make each page name itself. Until then, --no-obey-canonical lists them"
    )


def _pages_naming_others(site: Site) -> Iterator[Skip]:
    """The first thousand that are left out for their canonical links."""
    stretches = (each for each in site.store.stretches if (SKIPPED, "canonical") in each.tally.counts)
    skips = (skip for each in stretches for batch in site.store.batches(each.span) for skip in batch.skips)
    return islice((skip for skip in skips if skip.target), _SAMPLED_PAGES)


def _has_no_file(site: Site, url: str) -> bool:
    if (address := site.addresses.address_in(url)) is None:
        return False
    return not any(map(site.tree.is_file, site.addresses.paths_behind(address, page_suffixes(site.settings))))
