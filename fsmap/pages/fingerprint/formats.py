"""Makes a page's fingerprint in the format of an earlier release, to compare it with that release's sitemap."""

from collections.abc import Callable

from fsmap.pages.facts import Fingerprint, Selectors
from fsmap.pages.fingerprint.hashes import fingerprint_of
from fsmap.pages.html import gathered_from
from fsmap.standards.urls import html_stem


def fingerprint_in(
    version: int, known: str, path: bytes | None, read: Callable[[bytes], bytes | None], selectors: Selectors
) -> str:
    """Return the fingerprint of the page at `path` in the format `version`.

    `known` is the page's fingerprint in another format. Return "" if that is empty, or if the page can no longer be
    read.
    """
    if not known:
        return ""
    fingerprint = Fingerprint.parse(known)
    # Format 1 has no hash of the markup, even for a page that was parsed.
    was_parsed = fingerprint.markup or (selectors.version_of(known) == 1 and html_stem(path or b""))
    if not (path and was_parsed):  # Every format hashes other files in the same way.
        return str(fingerprint._replace(method=selectors.method(version)))
    markup = read(path)
    if markup is None:
        return ""
    return str(fingerprint_of(gathered_from(markup, path, selectors, version), selectors))
