"""Implements `--ask-server`, which leaves out the URLs that the live server does not serve as indexable pages.

A server failure or a firewall's block says nothing about a page, so neither causes the page to be left out.
"""

import sqlite3
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple

from fsmap import messages
from fsmap.hosts.live import GIVE_UP_AFTER, JOBS, WAITING_PER_JOB, PageResponse, get_headers, responses
from fsmap.scan.batches import StoredBatch
from fsmap.scan.keys import EXTRA_SECTION
from fsmap.scan.packing import stamp_of
from fsmap.scan.signature import signature_of, stat_file
from fsmap.scan.skips import Skip
from fsmap.scan.store import CacheKey, Store
from fsmap.scan.tally import Tally
from fsmap.scan.walk import EVERYTHING, Scope
from fsmap.settings import Settings
from fsmap.site.page_filter import ServerSkips
from fsmap.site.pages import urls_by_name
from fsmap.site.site import Site
from fsmap.standards.urls import resolve
from fsmap.system.progress import ProgressBar

_OK = 200
_FORBIDDEN = 403
_REFUSALS = (401, _FORBIDDEN, 404, 410)
_REQUESTS_IN_FLIGHT = JOBS * WAITING_PER_JOB  # The server may see this many consecutive requests in any order.

_TRUST_SERVED_SECONDS = 24 * 60 * 60
_SCHEMA = (
    "CREATE TABLE IF NOT EXISTS served (url PRIMARY KEY, version, asked_at) WITHOUT ROWID",
    "CREATE TEMP TABLE IF NOT EXISTS question (turn, url, folder, version)",
    "DELETE FROM question",
)
# This holds the reason and cause of each skip, by folder and then by URL.
_SKIPS = CacheKey[dict[bytes, dict[str, tuple[str, str]]]]("server skips")

_Answer = tuple[str, Skip | None]  # a URL, and why it is left out; None if the page is served
_HeldUrls = deque[tuple[int, str]]  # the URLs that got a 403, each after its position among the requests


@dataclass
class _ServerAsker:
    """An object that requests URLs from the live server, and interprets the responses."""

    settings: Settings
    tally: Tally
    served_url: str = ""  # a URL for which the server has returned 200

    def answers(self, urls: Iterable[str]) -> Iterator[_Answer]:
        """Request the URLs, and yield `(url, skip)` for each clear answer. `skip` is None if the page is served.

        A 403 may come from a firewall, so it is held back until a later request shows that fsmap is still being served.
        """
        held: _HeldUrls = deque()
        failures_in_a_row = 0
        forbidden_in_a_row = 0
        for position, (url, response) in enumerate(responses(urls, get_headers, JOBS)):
            if response.status == _FORBIDDEN:
                failures_in_a_row = 0
                forbidden_in_a_row += 1
                held.append((position, url))
                if forbidden_in_a_row % GIVE_UP_AFTER == 0:
                    if self._is_firewall():
                        return
                    yield from self._release(held, up_to=position)
                continue

            forbidden_in_a_row = 0
            skip = self._skip_for(url, response)
            if skip or response.status == _OK:
                failures_in_a_row = 0
                if response.status == _OK:
                    self.served_url = url
                yield url, skip
                yield from self._release(held, up_to=position - _REQUESTS_IN_FLIGHT)
            else:
                failures_in_a_row += 1
                failure = response.failure or f"HTTP {response.status}"
                self.tally.report(messages.SERVER_NO_VERDICT, f"{url} ({failure})", requests=GIVE_UP_AFTER)
                if failures_in_a_row == GIVE_UP_AFTER:
                    break
        if held and not self._is_firewall():
            last_position, _ = held[-1]
            yield from self._release(held, up_to=last_position)

    def _is_firewall(self) -> bool:
        """Return whether pages that should be public now get a 403 too, and warn if so.

        If they do not, then the pages that got one are simply private.
        """
        for url in (self.served_url, self.settings.base_url):
            if url and get_headers(url).status != _FORBIDDEN:
                return False
        self.tally.report(messages.SERVER_FIREWALL)
        return True

    def _release(self, held: _HeldUrls, up_to: int) -> Iterator[_Answer]:
        """Accept the 403s that were held back, up to the request at this position, and yield their answers."""
        while held and held[0][0] <= up_to:
            _, url = held.popleft()
            yield url, self._skip_for(url, PageResponse(_FORBIDDEN))

    def _skip_for(self, url: str, response: PageResponse) -> Skip | None:
        """Return why this response leaves the URL out. Return None if the page is served, or if the server failed."""
        if response.location:
            target = resolve(response.location, url) or response.location
            return Skip("redirect", f"the server redirects it to {target} (HTTP {response.status})")
        if response.status in _REFUSALS:
            return Skip("refused", f"the server answers HTTP {response.status}")
        if response.status != _OK:
            return None
        if response.has_noindex_header:
            return Skip("noindex", "the server sends X-Robots-Tag: noindex")
        if self.settings.obey_canonical:
            original = response.other_canonical(url)
            if original:
                return Skip("canonical", f"the server's Link header names {original} as canonical")
        return None


class _Question(NamedTuple):
    """A URL to ask the server about."""

    url: str
    folder: bytes  # EXTRA_SECTION for an extra URL
    version: bytes  # a hash of its file's signature, so that it is asked about again after an edit


class _Questions:
    """The URLs that are waiting to be requested, and those that were served within the last day.

    Both are tables in the store, since there may be millions.
    """

    def __init__(self, database: sqlite3.Connection, now: float) -> None:
        self._database = database
        self._now = now
        for statement in _SCHEMA:
            database.execute(statement)
        database.execute("DELETE FROM served WHERE asked_at NOT BETWEEN ? AND ?", (now - _TRUST_SERVED_SECONDS, now))

    def add(self, question: _Question) -> None:
        """Queue a question, unless the same version of its page was served recently."""
        query = "SELECT 1 FROM served WHERE url = ? AND version = ?"
        if not self._database.execute(query, (question.url, question.version)).fetchone():
            # The URLs are requested in a scrambled order, so that a private folder does not look like a firewall.
            turn = stamp_of(question.url)
            self._database.execute("INSERT INTO question VALUES (?, ?, ?, ?)", (turn, *question))

    def finish_adding(self) -> int:
        """Index the queue by URL, and return how many questions it holds."""
        self._database.execute("CREATE INDEX IF NOT EXISTS question_by_url ON question (url)")
        (total,) = self._database.execute("SELECT count(*) FROM question").fetchone()
        return int(total)

    def urls(self) -> Iterator[str]:
        return (url for (url,) in self._database.execute("SELECT url FROM question ORDER BY turn"))

    def about(self, url: str) -> _Question:
        row = self._database.execute("SELECT url, folder, version FROM question WHERE url = ?", (url,)).fetchone()
        return _Question(*row)

    def any_served_url(self) -> str:
        row = self._database.execute("SELECT url FROM served LIMIT 1").fetchone()
        return row[0] if row else ""

    def mark_served(self, question: _Question) -> None:
        row = (question.url, question.version, self._now)
        self._database.execute("INSERT OR REPLACE INTO served VALUES (?, ?, ?)", row)

    def mark_not_served(self, question: _Question) -> None:
        self._database.execute("DELETE FROM served WHERE url = ?", (question.url,))


def survey_with_server(
    survey: Callable[[Scope, ServerSkips], Site], scope: Scope, store: Store, progress_bar: ProgressBar
) -> Site:
    """Survey the site, ask the live server about its URLs, and rescan the folders in which an answer has changed.

    The last clear answer for a URL is reused until there is a new one, so a private page is not listed during an
    outage.
    """
    old_skips = _load_skips(store)
    site = survey(scope, old_skips)
    asker = _ServerAsker(site.settings, Tally())
    new_skips = _ask_server(site, store, old_skips, asker, progress_bar, is_full_scan=scope == EVERYTHING)
    all_folders = old_skips.keys() | new_skips.keys()
    changed_folders = {folder for folder in all_folders if old_skips.get(folder) != new_skips.get(folder)}
    if changed_folders:
        _save_skips(store, new_skips)
        store.reopen()
        site = survey(Scope.of(changed_folders - {EXTRA_SECTION}), new_skips)  # Every survey reads the extra URLs.
    asker.tally.add(site.tally)
    return replace(site, tally=asker.tally)


def _load_skips(store: Store) -> ServerSkips:
    skips = {}
    for folder, by_url in (store.kept(_SKIPS) or {}).items():
        skips[folder] = {url: Skip(reason, cause) for url, (reason, cause) in by_url.items()}
    return skips


def _save_skips(store: Store, skips: ServerSkips) -> None:
    as_tuples = {}
    for folder, by_url in skips.items():
        as_tuples[folder] = {url: (skip.reason, skip.cause) for url, skip in by_url.items()}
    store.keep(_SKIPS, as_tuples)


def _ask_server(
    site: Site, store: Store, old_skips: ServerSkips, asker: _ServerAsker, progress_bar: ProgressBar, is_full_scan: bool
) -> ServerSkips:
    """Ask the server about the site's URLs, and return the updated skips.

    A full scan covers every URL, and drops the skips of URLs that no longer exist. Any other scan covers only the
    ranges that have changed.
    """
    if is_full_scan:
        part_ranges = store.part_ranges
        skips: ServerSkips = {}
    else:
        part_ranges = [part_range for part_range in store.part_ranges if not part_range.published]
        skips = {folder: dict(by_url) for folder, by_url in old_skips.items()}

    questions = _Questions(store.database, site.clock.real_seconds)
    for part_range in part_ranges:
        for batch in store.batches(part_range.span):
            for question in _questions_about(batch, site, old_skips):
                questions.add(question)
                old_skip = old_skips.get(question.folder, {}).get(question.url)
                if old_skip:
                    skips.setdefault(question.folder, {})[question.url] = old_skip
    total = questions.finish_adding()

    asker.served_url = questions.any_served_url()
    answers = asker.answers(questions.urls()) if total else ()
    with progress_bar("Asking the server") as progress:
        for done, (url, skip) in enumerate(answers, 1):
            question = questions.about(url)
            if skip:
                skips.setdefault(question.folder, {})[url] = skip
                questions.mark_not_served(question)
            else:
                skips.get(question.folder, {}).pop(url, None)
                questions.mark_served(question)
            progress(done, total)
    return {folder: by_url for folder, by_url in skips.items() if by_url}


def _questions_about(batch: StoredBatch, site: Site, server_skips: ServerSkips) -> Iterator[_Question]:
    """Yield a question for each URL in the batch that is listed, or that is left out only because of the server."""
    has_files = not batch.key.startswith(EXTRA_SECTION)
    folder = batch.folder if has_files else EXTRA_SECTION
    unserved = server_skips.get(folder, {})
    pages = [(folder + name, url) for name, url in urls_by_name(batch).items()]
    for skip in batch.skips:
        if skip.url in unserved and skip.why == unserved[skip.url].why:
            pages.append((skip.path, skip.url))
    for path, url in pages:
        version = _version_of(site.tree.real(path)) if has_files else b""
        yield _Question(url, folder, version)


def _version_of(real: bytes) -> bytes:
    """Return a hash that changes whenever the file does."""
    try:
        return stamp_of(signature_of(stat_file(real)))
    except OSError:  # The file has just gone, as the next scan will find.
        return b""
