"""Finds the warnings and hints about a whole site: its settings, its canonical links and its duplicate pages."""

import os
from collections import defaultdict
from collections.abc import Iterator
from itertools import islice

from fsmap import messages
from fsmap.hints.serving import other_sitemaps, robots_line_hint, warnings_on_serving
from fsmap.messages import Notice
from fsmap.pages.facts import Fingerprint
from fsmap.rules.ignore import exclude_patterns
from fsmap.rules.versions import VERSION
from fsmap.scan.tally import EXCLUDED, LINKED, UNUSUAL_URL_FORM
from fsmap.site.canonicals import pages_naming_others, shared_target, usual_other_origin
from fsmap.site.site import Site
from fsmap.sitemap.folder import OutFolder
from fsmap.system.textfile import name_bytes

# The hint about symlinks needs both this many pages and this share of the site.
_FEWEST_SYMLINKS = 10
_SYMLINK_SHARE = 0.1

_COMPARED_PAGES = 1000  # Only this many pages are searched for duplicates.


def warnings_about(site: Site) -> Iterator[Notice]:
    """Yield every warning about the site and its settings."""
    settings = site.settings
    yield from site.tally.warnings
    complaint = canonical_complaint(site)
    if complaint and complaint.message.is_warning:
        yield complaint
    yield from warnings_on_serving(site)
    unused_patterns = _unused_excludes(site, from_settings_file=False)
    if unused_patterns:
        yield messages.UNUSED_EXCLUDE_FLAG(unused_patterns)
    locale_folders = [folder for _, folder in settings.locales]
    for flag, folders in (("--section", settings.section), ("--locales", locale_folders)):
        missing = [folder for folder in folders if not site.has_folder(name_bytes(folder))]
        if missing:
            yield messages.MISSING_FOLDER(missing, flag=flag)


def hints_about_pages(site: Site) -> Iterator[Notice]:
    """Yield the hints that cost nothing to find, because they need only the settings and the scan's counts."""
    yield from site.tally.hints
    for guess in site.settings.guesses:
        if guess.conflict:
            yield messages.GUESS_CONFLICT(conflict=guess.conflict)
    unknown_names = [name for name in site.settings.mute if name not in messages.BY_NAME]
    if unknown_names:
        yield messages.UNKNOWN_MUTE([_with_suggestion(name) for name in unknown_names])
    unused_patterns = _unused_excludes(site, from_settings_file=True)
    if unused_patterns:
        yield messages.UNUSED_EXCLUDE(unused_patterns)
    if _has_many_symlinks(site):
        yield messages.LINKED_PAGES(*site.tally.mentions(LINKED))


def hints_about_site(site: Site, out: OutFolder) -> Iterator[Notice]:
    """Yield the hints that take time to find, because they need a look at the disk or at every page."""
    yield from canonical_hints(site)
    duplicates = _duplicate_pages(site)
    if duplicates:
        yield messages.SAME_CONTENT(duplicates)
    sitemap_names = list(other_sitemaps(site, out))
    if sitemap_names:
        yield messages.OTHER_SITEMAPS(sitemap_names)
    robots_hint = robots_line_hint(site.settings, site.tree.root.folder)
    if robots_hint:
        yield robots_hint


def with_every_place(notices: list[Notice], site: Site) -> list[Notice]:
    """Return the notices with all the files or URLs that they are about, and not only the first few."""
    incomplete = [notice for notice in notices if notice.total > len(notice.places)]
    places_by_topic = site.places_of(incomplete)

    def completed(notice: Notice) -> Notice:
        if notice.topic not in places_by_topic:
            return notice
        places = list(dict.fromkeys([*notice.places, *places_by_topic[notice.topic]]))
        return Notice(notice.message, notice.topic, places, notice.total)

    return [completed(notice) for notice in notices]


def canonical_complaint(site: Site) -> Notice | None:
    """Return a warning or a hint if many canonical links name another site, or all name the same page."""
    other_origin = usual_other_origin(site)
    if other_origin:
        return messages.CANONICAL_OTHER_SITE(origin=other_origin)
    shared = shared_target(site)
    if not shared:
        return None
    if shared.is_named_by_all:
        return messages.CANONICAL_ONE_PAGE(target=shared.url)
    return messages.CANONICAL_SHARED(list(map(os.fsdecode, shared.paths)), target=shared.url)


def canonical_hints(site: Site) -> Iterator[Notice]:
    """Yield the hints about the site's canonical links."""
    complaint = canonical_complaint(site)
    if complaint and not complaint.message.is_warning:
        yield complaint
    targets = dict.fromkeys(skip.target for skip in pages_naming_others(site))
    missing_targets = [target for target in targets if _has_no_file(site, target)]
    if missing_targets:
        yield messages.CANONICAL_NO_FILE(missing_targets)
    places, total = site.tally.mentions(UNUSUAL_URL_FORM)
    if places and site.settings.is_given("file_urls"):
        conflict = "the canonical links of some pages, so the sitemap follows those links"
        yield messages.URL_STYLE(places, total, setting="file-urls", given=site.settings.file_urls, conflict=conflict)


def _has_no_file(site: Site, url: str) -> bool:
    """Return whether the URL is under the base URL, and no file of the site is served at it."""
    return site.addresses.address_in(url) is not None and not site.file_at(url)


def _has_many_symlinks(site: Site) -> bool:
    if site.tally.of(VERSION):  # In a manual with versions, aliases such as `latest` are symlinks on purpose.
        return False
    symlinks = site.tally.counts.get((LINKED, ""), 0)
    return symlinks >= _FEWEST_SYMLINKS and symlinks >= _SYMLINK_SHARE * site.urls


def _with_suggestion(name: str) -> str:
    """Return an unknown message name, followed by the known name that is most like it if there is one."""
    from difflib import get_close_matches

    nearest = get_close_matches(name, messages.BY_NAME, n=1, cutoff=0.8)
    return f"{name} (did you mean {nearest[0]}?)" if nearest else name


def _unused_excludes(site: Site, from_settings_file: bool) -> list[str]:
    """Return the exclude patterns that match nothing.

    If `from_settings_file` is true, only the settings file's patterns are checked, and otherwise only the others. They
    are separate because an unused pattern in the settings file gets only a hint, and any other gets a warning.
    """
    unused = []
    for pattern in exclude_patterns(site.settings):
        is_in_settings_file = ":" in pattern.place  # Its place is then FILE:LINE.
        if is_in_settings_file == from_settings_file and (EXCLUDED, pattern.text) not in site.tally.counts:
            unused.append(pattern.text)
    return unused


def _duplicate_pages(site: Site) -> list[str]:
    """Return `COPY (as ORIGINAL)` for each page that has the same content as another.

    The page with the shortest URL counts as the original. Only the first `_COMPARED_PAGES` pages are compared.
    """
    lists_several_versions = site.tally.of(VERSION) and site.settings.versions != "current"
    if not site.has_fingerprints or lists_several_versions:
        return []
    pages = [page for page in islice(site.pages(), _COMPARED_PAGES) if page.path and page.fingerprint]
    paths_by_content = defaultdict(list)
    for page in sorted(pages, key=lambda page: (len(page.url), page.path)):
        content = Fingerprint.parse(page.fingerprint).content
        paths_by_content[content].append(os.fsdecode(page.path or b""))
    duplicates = []
    for original, *copies in paths_by_content.values():
        duplicates += [f"{copy} (as {original})" for copy in copies]
    return duplicates
