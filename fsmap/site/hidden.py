"""Leaves out hidden pages, which are those that the site generator omitted from its own sitemap.

Which pages those are is known only after the whole site has been scanned.
"""

from collections.abc import Callable
from dataclasses import replace
from typing import TYPE_CHECKING

from fsmap.scan.store import CacheKey, Store
from fsmap.scan.tree import folder_of
from fsmap.scan.walk import Scope

if TYPE_CHECKING:
    from fsmap.site.site import Site

HIDDEN = "hidden"  # the key under which the sitemap's memo records the hidden pages
GENERATOR = "generator"  # the reason for a hidden page's skip

Hidden = dict[bytes, str]  # the token that stands for each hidden page in the memo, by the page's path

# Every survey finds the hidden pages again. Starting from those of the last one only saves a second scan.
_LAST_HIDDEN = CacheKey[Hidden]("hidden pages")


def survey_without_hidden(
    survey: Callable[[Scope, Hidden], "Site"], scope: Scope, store: Store, find_hidden: Callable[["Site"], Hidden]
) -> "Site":
    """Survey the site, leaving out the pages that the generator omitted from its own sitemap.

    The first scan assumes that those are the same pages as last time. `find_hidden` then finds the actual ones, and any
    folder in which they differ is scanned again.
    """
    expected = store.kept(_LAST_HIDDEN) or {}
    site = survey(scope, expected)
    hidden = find_hidden(site)
    store.keep(_LAST_HIDDEN, hidden or None)
    changed_paths = hidden.keys() ^ expected.keys()
    if not changed_paths:
        return replace(site, hidden=hidden)
    store.reopen()
    return survey(Scope.of(map(folder_of, changed_paths)), hidden)
