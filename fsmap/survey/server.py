"""`--ask-server`: asks about the URLs that a survey would list, and surveys again where the verdicts are new."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import NamedTuple

from fsmap.progress import ProgressBar
from fsmap.rules.rule import Objection
from fsmap.scan.keys import EXTRA_SECTION
from fsmap.scan.packing import stamp_of
from fsmap.scan.signature import signature_of, stat_file
from fsmap.scan.store import Slot, Store, Stretch
from fsmap.scan.walk import EVERYTHING, Scope
from fsmap.survey.asking import Asker
from fsmap.survey.pages import urls_by_name
from fsmap.survey.site import Site
from fsmap.survey.verdicts import ServerObjections
from fsmap.tally import Tally

_GOOD_FOR_SECONDS = 24 * 60 * 60
_SCHEMA = (
    "CREATE TABLE IF NOT EXISTS served (url PRIMARY KEY, version, asked_at) WITHOUT ROWID",
    "CREATE TEMP TABLE IF NOT EXISTS question (turn, url, folder, version)",
    "DELETE FROM question",
)
_OBJECTIONS = Slot[dict[bytes, dict[str, tuple[str, str]]]]("server's objections")  # by folder and URL: reason, why


class _Question(NamedTuple):
    url: str
    folder: bytes  # EXTRA_SECTION for an extra URL
    version: bytes  # a stamp of the file's signature


def survey_with_server(
    survey: Callable[[Scope, ServerObjections], Site], scope: Scope, store: Store, progress_bar: ProgressBar
) -> Site:
    """An objection stands until the server gives another verdict, so that its downtime lists no private page."""
    kept = store.kept(_OBJECTIONS) or {}
    old = {folder: {url: Objection(*each) for url, each in by_url.items()} for folder, by_url in kept.items()}
    site = survey(scope, old)
    stretches = [each for each in store.stretches if scope == EVERYTHING or not each.published]
    asker = Asker(site.settings, Tally())
    new = _ask(site, stretches, old, asker, progress_bar, forgets_others=scope == EVERYTHING)
    if folders := {folder for folder in old.keys() | new.keys() if old.get(folder) != new.get(folder)}:
        store.keep(
            _OBJECTIONS, {folder: {url: each[:2] for url, each in by_url.items()} for folder, by_url in new.items()}
        )
        store.reopen()
        site = survey(Scope.of(folders - {EXTRA_SECTION}), new)
    asker.tally.add(site.tally)
    return replace(site, tally=asker.tally)


def _ask(
    site: Site,
    stretches: list[Stretch],
    old: ServerObjections,
    asker: Asker,
    progress_bar: ProgressBar,
    forgets_others: bool,
) -> ServerObjections:
    """The objections, after asking about these stretches' URLs but for those that were served within the last day."""
    database, now = site.store.database, site.clock.real_seconds
    for statement in _SCHEMA:
        database.execute(statement)
    database.execute("DELETE FROM served WHERE asked_at NOT BETWEEN ? AND ?", (now - _GOOD_FOR_SECONDS, now))
    new = {} if forgets_others else {folder: dict(by_url) for folder, by_url in old.items()}
    for url, folder, version in _questions(site, stretches, old):
        if objection := old.get(folder, {}).get(url):
            new.setdefault(folder, {})[url] = objection
        if not database.execute("SELECT 1 FROM served WHERE url = ? AND version = ?", (url, version)).fetchone():
            # They are asked in a scrambled order, so that a private folder does not look like a firewall.
            database.execute("INSERT INTO question VALUES (?, ?, ?, ?)", (stamp_of(url), url, folder, version))
    database.execute("CREATE INDEX IF NOT EXISTS question_by_url ON question (url)")
    (total,) = database.execute("SELECT count(*) FROM question").fetchone()
    asker.served_url = next((url for (url,) in database.execute("SELECT url FROM served LIMIT 1")), "")
    urls = (url for (url,) in database.execute("SELECT url FROM question ORDER BY turn"))
    with progress_bar("Asking the server") as progress:
        for done, (url, objection) in enumerate(asker.verdicts(urls) if total else (), 1):
            folder, version = database.execute("SELECT folder, version FROM question WHERE url = ?", (url,)).fetchone()
            if objection:
                new.setdefault(folder, {})[url] = objection
                database.execute("DELETE FROM served WHERE url = ?", (url,))
            else:
                new.get(folder, {}).pop(url, None)
                database.execute("INSERT OR REPLACE INTO served VALUES (?, ?, ?)", (url, version, now))
            progress(done, total)
    return {folder: by_url for folder, by_url in new.items() if by_url}


def _questions(site: Site, stretches: list[Stretch], objections: ServerObjections) -> Iterator[_Question]:
    """The URLs that are listed, or that only the server keeps out."""
    for batch in (batch for stretch in stretches for batch in site.store.batches(stretch.span)):
        has_files = not batch.key.startswith(EXTRA_SECTION)
        folder = batch.folder if has_files else EXTRA_SECTION
        refused = objections.get(folder, {})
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
