"""Reads the target of `fsmap explain` in the other ways that people write one."""

import os
from urllib.parse import urlsplit
from urllib.request import url2pathname

from fsmap.site.site import Site
from fsmap.standards.urls import host_of


def other_readings(target: str, site: Site) -> list[str]:
    """Guess which paths or URLs the user meant, when the argument of `explain` matches nothing."""
    if target.lower().startswith("file:"):
        return [url2pathname(urlsplit(target).path)]
    base = site.addresses.base
    if f"{target}/".startswith(f"{host_of(base)}/"):  # It is a URL without its scheme.
        return [f"{urlsplit(base).scheme}://{target.partition('?')[0]}"]
    if "?" in target:
        return [target.partition("?")[0]]

    # It may be a file's name, or the end of its path.
    ending = b"/" + os.fsencode(target)
    paths = [*(path for path, _ in site.listed_files()), *(skip.path for skip in site.skips())]
    return sorted(os.fsdecode(path) for path in paths if path.endswith(ending))
