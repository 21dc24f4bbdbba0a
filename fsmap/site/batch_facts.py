"""Reads the facts of a batch's pages, and takes those of unchanged files from the cache.

A page's facts are what it says about itself, such as noindex or its canonical link.
"""

import os
import stat
from typing import Any

from fsmap import messages
from fsmap.pages.facts import INSPECTED_BYTES, NO_FACTS, Facts, Wanted
from fsmap.pages.read import Reading, read_facts
from fsmap.scan.batches import Batch, BatchFiles, BatchResult
from fsmap.scan.packing import pack, unpack
from fsmap.scan.signature import Signature, signature_of
from fsmap.scan.skips import Skip, skip_for
from fsmap.standards.urls import html_stem

# For each file name, the cache holds a signature, a digest of the contents, and the fields of `Facts`. The signature
# is empty if it was too new to trust. The fields are empty for `NO_FACTS`, which most pages have.
_CachedPages = dict[bytes, tuple[Signature, bytes, tuple[Any, ...]]]
_NOT_CACHED = ((), b"", ())
_SPECIAL_FILE = Skip("unreadable", "it is not an ordinary file", warning=messages.UNREADABLE_FILE.name)


def facts_of_batch(batch: Batch, files: BatchFiles, wanted: Wanted, result: BatchResult) -> dict[bytes, Facts]:
    """Map the file name of each readable page to its facts, and also put the facts into `result` for the cache.

    A page is opened only if its signature (its times, size, inode and mode) differs from the cached one.
    """
    pages = {name: NO_FACTS for name, status in files.statuses.items() if stat.S_ISREG(status.st_mode)}
    if len(pages) < len(files.statuses):
        for name in sorted(files.statuses.keys() - pages.keys()):
            result.skip(_SPECIAL_FILE._replace(path=batch.folder + name))
    if not pages or not wanted.opens_pages:
        return pages

    label = wanted.label
    old_label, old_pages = _unpack_facts(files.old_facts)
    if old_label != label:  # Other facts were wanted then.
        old_pages = {}
    new_pages: _CachedPages = {}
    # This loop runs for every page, so it is not split into functions.
    for name in list(pages):
        path = batch.folder + name
        status = files.statuses[name]
        signature = signature_of(status)
        old_signature, digest, fields = old_pages.get(name, _NOT_CACHED)
        facts = Facts._make(fields) if fields else NO_FACTS
        if signature != old_signature:
            try:
                facts, digest = read_facts(batch.real + name, path, status.st_size, wanted, Reading(facts, digest))
            except OSError as error:
                skip = skip_for(path, error)
                if skip:
                    result.skip(skip)
                result.is_cacheable = False
                del pages[name]
                continue
        # Only the start of a large page is searched, so a noindex further down would be missed.
        if status.st_size > INSPECTED_BYTES and wanted.directives and not facts.noindex_line and html_stem(name):
            result.tally.report(messages.LARGE_PAGE, os.fsdecode(path))
        pages[name] = facts
        if name in files.just_changed:
            signature = ()
        fields = () if facts is NO_FACTS else tuple(facts)
        new_pages[name] = (signature, digest, fields)
    result.facts = pack((label, new_pages))
    return pages


def cached_facts(packed: bytes) -> dict[bytes, Facts]:
    """Unpack a stored batch's facts, as a map of file names to `Facts`."""
    _, pages = _unpack_facts(packed)
    return {name: Facts._make(fields) if fields else NO_FACTS for name, (_, _, fields) in pages.items()}


def _unpack_facts(packed: bytes) -> tuple[object, _CachedPages]:
    """Return the `Wanted.label` that says which facts were read, and a map of file names to cached page data."""
    label, pages = unpack(packed) or ("", {})
    return label, pages
