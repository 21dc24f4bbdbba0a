"""`--ask-server`: asks about the URLs that a survey would list, and surveys again where the verdicts are new.

The server's verdict on a page is told apart from its own trouble, or a firewall's.
"""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple

from fsmap import messages
from fsmap.hosts.live import GIVE_UP_AFTER, JOBS, WAITING_PER_JOB, PageResponse, get_headers, responses
from fsmap.scan.keys import EXTRA_SECTION
from fsmap.scan.packing import stamp_of
from fsmap.scan.ranges import PartRange
from fsmap.scan.signature import signature_of, stat_file
from fsmap.scan.skips import Skip
from fsmap.scan.store import CacheKey, Store
from fsmap.scan.tally import Tally
from fsmap.scan.walk import EVERYTHING, Scope
from fsmap.settings import Settings
from fsmap.site.pages import urls_by_name
from fsmap.site.site import Site
from fsmap.site.verdicts import ServerSkips
from fsmap.standards.urls import resolve
from fsmap.system.progress import ProgressBar

_FORBIDDEN = 403
_REFUSALS = (401, _FORBIDDEN, 404, 410)

_GOOD_FOR_SECONDS = 24 * 60 * 60
_SCHEMA = (
    "CREATE TABLE IF NOT EXISTS served (url PRIMARY KEY, version, asked_at) WITHOUT ROWID",
    "CREATE TEMP TABLE IF NOT EXISTS question (turn, url, folder, version)",
    "DELETE FROM question",
)
_SKIPS = CacheKey[dict[bytes, dict[str, tuple[str, str]]]]("server's verdicts")  # by folder and URL: reason, why


@dataclass
class ServerAsker:
    settings: Settings
    tally: Tally
    served_url: str = ""  # one that the server has answered with 200

    def verdicts(self, urls: Iterable[str]) -> Iterator[tuple[str, Skip | None]]:
        """Each URL on which the server gives a verdict, with its skip unless the page is served.

        A 403 is held back until a later request shows that the server still serves us.
        """
        held: deque[tuple[int, str]] = deque()  # each with its position
        failures = forbidden = 0  # in a row
        for position, (url, response) in enumerate(responses(urls, get_headers, JOBS)):
            skip = self._skip_for(url, response)
            has_verdict = bool(skip) or response.status == 200
            failures = 0 if has_verdict else failures + 1
            forbidden = forbidden + 1 if response.status == _FORBIDDEN else 0
            if forbidden:
                held.append((position, url))
            elif has_verdict:
                self.served_url = url if response.status == 200 else self.served_url
                yield url, skip
                yield from self._released(held, up_to=position - JOBS * WAITING_PER_JOB)
            else:
                failure = response.failure or f"HTTP {response.status}"
                self.tally.tell(messages.SERVER_NO_VERDICT, f"{url} ({failure})", requests=GIVE_UP_AFTER)
            if failures == GIVE_UP_AFTER:
                break
            if forbidden and not forbidden % GIVE_UP_AFTER:
                if self._is_firewall():
                    return
                yield from self._released(held, up_to=position)
        if held and not self._is_firewall():
            yield from self._released(held, up_to=held[-1][0])

    def _is_firewall(self) -> bool:
        """Whether the pages that should be open are now forbidden too. If not, the others are just private."""
        if any(get_headers(url).status != _FORBIDDEN for url in (self.served_url, self.settings.base_url) if url):
            return False
        self.tally.tell(messages.SERVER_FIREWALL)
        return True

    def _released(self, held: deque[tuple[int, str]], up_to: int) -> Iterator[tuple[str, Skip | None]]:
        while held and held[0][0] <= up_to:
            url = held.popleft()[1]
            yield url, self._skip_for(url, PageResponse(_FORBIDDEN))

    def _skip_for(self, url: str, response: PageResponse) -> Skip | None:
        if response.location:
            target = resolve(response.location, url) or response.location
            return Skip("redirect", f"the server redirects it to {target} (HTTP {response.status})")
        if response.status in _REFUSALS:
            return Skip("refused", f"the server answers HTTP {response.status}")
        if response.status != 200:
            return None
        if response.has_noindex_header:
            return Skip("noindex", "the server sends X-Robots-Tag: noindex")
        if self.settings.obey_canonical and (original := response.other_canonical(url)):
            return Skip("canonical", f"the server's Link header names {original} as canonical")
        return None


class _Question(NamedTuple):
    url: str
    folder: bytes  # EXTRA_SECTION for an extra URL
    version: bytes  # a stamp of the file's signature


def survey_with_server(
    survey: Callable[[Scope, ServerSkips], Site], scope: Scope, store: Store, progress_bar: ProgressBar
) -> Site:
    """Survey the site, and leave out what the live server does not serve.

    A verdict stands until the server gives another verdict, so that its downtime lists no private page.
    """
    kept = store.kept(_SKIPS) or {}
    old = {folder: {url: Skip(*each) for url, each in by_url.items()} for folder, by_url in kept.items()}
    site = survey(scope, old)
    part_ranges = [each for each in store.part_ranges if scope == EVERYTHING or not each.published]
    asker = ServerAsker(site.settings, Tally())
    new = _ask(site, store, part_ranges, old, asker, progress_bar, forgets_others=scope == EVERYTHING)
    if folders := {folder for folder in old.keys() | new.keys() if old.get(folder) != new.get(folder)}:
        store.keep(_SKIPS, {folder: {url: each[:2] for url, each in by_url.items()} for folder, by_url in new.items()})
        store.reopen()
        site = survey(Scope.of(folders - {EXTRA_SECTION}), new)
    asker.tally.add(site.tally)
    return replace(site, tally=asker.tally)


def _ask(
    site: Site,
    store: Store,
    part_ranges: list[PartRange],
    old: ServerSkips,
    asker: ServerAsker,
    progress_bar: ProgressBar,
    forgets_others: bool,
) -> ServerSkips:
    """What the server keeps out. It is asked about these ranges' URLs, unless it served them within the last day."""
    database, now = store.database, site.clock.real_seconds
    for statement in _SCHEMA:
        database.execute(statement)
    database.execute("DELETE FROM served WHERE asked_at NOT BETWEEN ? AND ?", (now - _GOOD_FOR_SECONDS, now))
    new = {} if forgets_others else {folder: dict(by_url) for folder, by_url in old.items()}
    for url, folder, version in _questions(site, store, part_ranges, old):
        if skip := old.get(folder, {}).get(url):
            new.setdefault(folder, {})[url] = skip
        if not database.execute("SELECT 1 FROM served WHERE url = ? AND version = ?", (url, version)).fetchone():
            # They are asked in a scrambled order, so that a private folder does not look like a firewall.
            database.execute("INSERT INTO question VALUES (?, ?, ?, ?)", (stamp_of(url), url, folder, version))
    database.execute("CREATE INDEX IF NOT EXISTS question_by_url ON question (url)")
    (total,) = database.execute("SELECT count(*) FROM question").fetchone()
    asker.served_url = next((url for (url,) in database.execute("SELECT url FROM served LIMIT 1")), "")
    urls = (url for (url,) in database.execute("SELECT url FROM question ORDER BY turn"))
    with progress_bar("Asking the server") as progress:
        for done, (url, skip) in enumerate(asker.verdicts(urls) if total else (), 1):
            folder, version = database.execute("SELECT folder, version FROM question WHERE url = ?", (url,)).fetchone()
            if skip:
                new.setdefault(folder, {})[url] = skip
                database.execute("DELETE FROM served WHERE url = ?", (url,))
            else:
                new.get(folder, {}).pop(url, None)
                database.execute("INSERT OR REPLACE INTO served VALUES (?, ?, ?)", (url, version, now))
            progress(done, total)
    return {folder: by_url for folder, by_url in new.items() if by_url}


def _questions(site: Site, store: Store, part_ranges: list[PartRange], skips: ServerSkips) -> Iterator[_Question]:
    """The URLs that are listed, or that only the server keeps out."""
    for batch in (batch for part_range in part_ranges for batch in store.batches(part_range.span)):
        has_files = not batch.key.startswith(EXTRA_SECTION)
        folder = batch.folder if has_files else EXTRA_SECTION
        refused = skips.get(folder, {})
        pages = [(folder + name, url) for name, url in urls_by_name(batch).items()]
        pages += [
            (skip.path, skip.url) for skip in batch.skips if skip.url in refused and skip.why == refused[skip.url].why
        ]
        for path, url in pages:
            yield _Question(url, folder, _version(site.tree.real(path)) if has_files else b"")


def _version(real: bytes) -> bytes:
    try:
        return stamp_of(signature_of(stat_file(real)))
    except OSError:  # it has just gone, which the next scan will see
        return b""
