"""Leaves out the pages that the generator hid. They are known only once the whole site has been scanned."""

from collections.abc import Callable
from dataclasses import replace
from typing import TYPE_CHECKING

from fsmap.scan.store import CacheKey, Store
from fsmap.scan.tree import folder_of
from fsmap.scan.walk import Scope

if TYPE_CHECKING:
    from fsmap.site.site import Site

HIDDEN = "hidden"  # the key in the sitemap's memo
GENERATOR = "generator"  # the reason

Hidden = dict[bytes, str]  # the token of each hidden page, by its path

# Those of the last survey. Starting from them only saves a second scan, since each survey finds them again.
_LAST_HIDDEN = CacheKey[Hidden]("hidden pages")


def survey_without_hidden(
    survey: Callable[[Scope, Hidden], "Site"], scope: Scope, store: Store, find_hidden: Callable[["Site"], Hidden]
) -> "Site":
    expected = store.kept(_LAST_HIDDEN) or {}
    site = survey(scope, expected)
    hidden = find_hidden(site)
    store.keep(_LAST_HIDDEN, hidden or None)
    if misjudged := hidden.keys() ^ expected.keys():
        store.reopen()
        return survey(Scope.of(map(folder_of, misjudged)), hidden)
    return replace(site, hidden=hidden)
