"""Gets the facts of a batch's pages, from the cache or from their files."""

import os
import stat
from typing import Any

from fsmap.pages.facts import INSPECTED_BYTES, NO_FACTS, Facts, Wanted
from fsmap.pages.read import Reading, read_facts
from fsmap.scan.batches import Batch, BatchFiles, BatchResult
from fsmap.scan.packing import pack, unpack
from fsmap.scan.signature import Signature, signature_of
from fsmap.scan.skips import Skip, skip_for
from fsmap.urls import html_stem

NOT_A_FILE = "Left out because it is not an ordinary file (delete or exclude it)"
TOO_BIG = "Only the first 2 MB of a page are inspected, which is all that Google reads (split or exclude it)"

_Remembered = dict[bytes, tuple[Signature, bytes, tuple[Any, ...]]]  # by name: signature, digest, fields of `Facts`


def facts_of_batch(batch: Batch, files: BatchFiles, wanted: Wanted, result: BatchResult) -> dict[bytes, Facts]:
    """What each readable page says, by name. A page is opened only if its signature is not the one remembered."""
    pages = {name: NO_FACTS for name, status in files.statuses.items() if stat.S_ISREG(status.st_mode)}
    for name in sorted(files.statuses.keys() - pages.keys()) if len(pages) < len(files.statuses) else ():
        result.skip(Skip(batch.folder + name, "unreadable", "it is not an ordinary file", warning=NOT_A_FILE))
    if not (pages and wanted.opens_pages):
        return pages
    label = wanted.label
    old_label, remembered = unpack(files.old_facts) or ("", _Remembered())
    old: _Remembered = remembered if old_label == label else {}
    new: _Remembered = {}
    for name in list(pages):
        path, status = batch.folder + name, files.statuses[name]
        signature = signature_of(status)
        old_signature, digest, fields = old.get(name, ((), b"", ()))
        facts = Facts._make(fields) if fields else NO_FACTS
        try:
            if old_signature != signature:
                facts, digest = read_facts(batch.real + name, path, status.st_size, wanted, Reading(facts, digest))
        except OSError as error:
            if skip := skip_for(path, error):
                result.skip(skip)
            result.is_cacheable = False
            del pages[name]
            continue
        if status.st_size > INSPECTED_BYTES and wanted.directives and not facts.noindex_line and html_stem(name):
            result.tally.hint(TOO_BIG, os.fsdecode(path))
        pages[name] = facts
        new[name] = () if name in files.just_changed else signature, digest, () if facts is NO_FACTS else tuple(facts)
    result.facts = pack((label, new))
    return pages
