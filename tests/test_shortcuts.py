"""Shortcuts save time, and change nothing. `Site.build` checks that for the sitemap, and this for the log."""

import pytest
from hypothesis import given, settings, strategies

from fsmap.system import shortcuts
from tests.support import LONG_AGO, Site, page, temporary_site

NAMES = [f"{folder}{number}.html" for folder in ("", "de/") for number in range(15)]
CHOICES = {
    "lastmod": ["content", "content", "meta,content", "mtime"],
    "date_only": [False, True],
    "locales": ["", "", "en=.,de"],
    "recent": [None, 20],
    "file_urls": ["keep", "keep", "bare"],
    "images": [False, True],
}


HEADS = [
    "",
    '<meta name="robots" content="noindex">',
    '<meta property="article:modified_time" content="2020-01-02">',
]
pages = strategies.builds(page, *map(strategies.sampled_from, (["text", "other", '<img src="a.png">'], HEADS)))
edits = strategies.dictionaries(strategies.sampled_from(NAMES), pages, max_size=4)
new_settings = strategies.sampled_from([{key: value} for key, values in CHOICES.items() for value in values])


@pytest.mark.once
@settings(max_examples=12)
@given(strategies.lists(strategies.tuples(edits, new_settings), min_size=4, max_size=12))
def test_the_output_and_the_log_are_those_of_a_build_without_shortcuts(steps):
    options = {"urls_per_part": 6, "lastmod": "content", "allow_shrink": True}
    with temporary_site() as site, pytest.MonkeyPatch.context() as patch:
        site.add("index.html", *NAMES)
        for number, (edited, new_setting) in enumerate(steps):
            now = LONG_AGO + number * 100_000
            patch.setenv("SOURCE_DATE_EPOCH", str(now))
            for name, text in edited.items():
                site.write(name, text, now)
            options |= new_setting
            results = []
            for way in ("quick", "plain"):
                patch.setattr(shortcuts, "ENABLED", way == "quick")
                copy, log = Site(site.root, site.root.with_name(way)), site.root.with_name(f"{way}.jsonl")
                copy.build(**options, changes=log)
                results.append((copy.index(), copy.parts(), log.exists() and sorted(log.read_text().splitlines())))
            assert results[0] == results[1]
