"""What to tell the owner about the generator's sitemap, and about the settings that were worked out."""

import os
from collections.abc import Iterator

from fsmap import messages
from fsmap.history.history import History
from fsmap.messages import Notice
from fsmap.rules.versions import VERSION
from fsmap.settings.worked_out import Guess
from fsmap.site.hidden import HIDDEN
from fsmap.site.site import Site
from fsmap.wording import counted, some


def hints_on_generator(site: Site, history: History) -> Iterator[Notice]:
    elsewhere = history.local_foreign.parts_elsewhere() if history.replaces_foreign and history.local_foreign else []
    if lost := [url for url in elsewhere if url not in site.settings.extra_sitemap]:
        yield messages.INDEX_LOSES_SITEMAPS(lost)


def notes_on_hidden_pages(site: Site, history: History) -> Iterator[str]:
    known = set(history.memo.get(HIDDEN, ()))
    if paths := sorted(os.fsdecode(path) for path, token in site.hidden.items() if token not in known):
        yield (
            f"Left out {counted(len(paths), 'page')} that the generator's own sitemap leaves out: {some(paths)}. "
            "To list such pages, use --no-obey-generator."
        )


def guesses_for(site: Site) -> list[Guess]:
    """Return all that was worked out. The versions of a manual are found during the scan, and need no setting."""
    guesses = list(site.settings.guesses)
    versions = list(site.tally.of(VERSION))
    if versions and not site.settings.is_given("versions"):
        guesses.append(Guess("versions", "current", f"it has a manual in several versions: {some(versions)}"))
    return guesses
