"""Makes the messages about the generator's own sitemap, and lists the settings that fsmap worked out."""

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
    """Yield a hint if the index that fsmap replaces named other sites' sitemaps, and the new one will not."""
    if not (history.replaces_foreign and history.local_foreign):
        return
    lost_urls = [url for url in history.local_foreign.parts_elsewhere() if url not in site.settings.extra_sitemap]
    if lost_urls:
        yield messages.INDEX_LOSES_SITEMAPS(lost_urls)


def notes_on_hidden_pages(site: Site, history: History) -> Iterator[str]:
    """Yield a note on the pages that are newly left out because the generator's sitemap leaves them out."""
    hidden_before = set(history.memo.get(HIDDEN, ()))
    paths = sorted(os.fsdecode(path) for path, token in site.hidden.items() if token not in hidden_before)
    if paths:
        yield (
            f"Left out {counted(len(paths), 'page')} that the generator's own sitemap leaves out: {some(paths)}. "
            "To list such pages, use --no-obey-generator."
        )


def guesses_for(site: Site) -> list[Guess]:
    """Return every setting that fsmap worked out, including `versions`, which only the scan can find."""
    guesses = list(site.settings.guesses)
    versions = list(site.tally.of(VERSION))
    if versions and not site.settings.is_given("versions"):
        guesses.append(Guess("versions", "current", f"it has a manual in several versions: {some(versions)}"))
    return guesses
