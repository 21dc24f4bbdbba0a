"""Tests edits, moves, swaps, copies, deletions and returns in any order, against a simple model of the dates."""

import json
import os
from collections import Counter, defaultdict
from contextlib import ExitStack

from hypothesis import settings, strategies
from hypothesis.stateful import RuleBasedStateMachine, initialize, precondition, rule

from tests.dates.support import date, day
from tests.support import BASE, page, temporary_site

PATHS = [f"{folder}{name}.html" for folder in ("", "a/", "b/") for name in ("x", "y", "z")]
paths = strategies.sampled_from(PATHS)


class Deploys(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.resources = ExitStack()
        self.site = self.resources.enter_context(temporary_site())
        self.log = self.site.root.with_name("changes.jsonl")
        self.texts = {"home.html": 0}  # of the pages as they are now
        self.published = {}  # each page's text and date
        self.deleted = {}  # the last text of each page that has gone
        self.earlier = defaultdict(set)  # each text and date that a page had when it left the sitemap
        self.day = self.last_text = 0

    def teardown(self):
        try:
            self.deploy()
        finally:
            self.resources.close()

    @initialize(first=strategies.sets(paths, min_size=3), urls_per_part=strategies.sampled_from([2, 100]))
    def start(self, first, urls_per_part):
        self.settings = {"lastmod": "content", "urls_per_part": urls_per_part, "changes": self.log}
        for path in sorted(first):
            self.edit_or_add(path)
        self.deploy()

    @rule(path=paths)
    def edit_or_add(self, path):
        self.last_text += 1
        self.texts[path] = self.last_text

    @rule(old=paths, new=paths)
    def move(self, old, new):
        if old in self.texts:
            self.texts[new] = self.texts.pop(old)

    @rule(one=paths, other=paths)
    def swap(self, one, other):
        if one in self.texts and other in self.texts:
            self.texts[one], self.texts[other] = self.texts[other], self.texts[one]

    @rule(original=paths, copy=paths)
    def copy(self, original, copy):
        if original in self.texts:
            self.texts[copy] = self.texts[original]

    @rule(path=paths)
    def delete(self, path):
        if path in self.texts:
            self.deleted[path] = self.texts.pop(path)

    @precondition(lambda self: self.deleted)
    @rule(data=strategies.data())
    def bring_back(self, data):
        path = data.draw(strategies.sampled_from(sorted(self.deleted)))
        self.texts[path] = self.deleted.pop(path)

    @rule()
    def deploy(self):
        if not hasattr(self, "settings"):
            return
        self.day += 1
        for path in PATHS:
            (self.site.root / path).unlink(missing_ok=True)
        for path, text in self.texts.items():
            self.site.write(path, page(f"Text number {text}."), day(self.day))
        self.log.unlink(missing_ok=True)
        self.site.build(**self.settings)

        dates = {url[1:]: lastmod for url, lastmod in self.site.entries()}
        assert dates.keys() == self.texts.keys()
        for path in self.texts:
            assert dates[path] in self.allowed_dates(path), path
        if self.published:
            assert self.logged() == self.expected_log()

        for path in self.published.keys() - self.texts.keys():
            self.earlier[path].add(self.published[path])
        self.published = {path: (text, dates[path]) for path, text in self.texts.items()}

    def allowed_dates(self, path):
        text, today = self.texts[path], date(self.day)
        if path in self.published:
            old_text, old_date = self.published[path]
            return {old_date if old_text == text else today}

        gone = [entry for old_path, entry in self.published.items() if old_path not in self.texts]
        as_moved = [old_date for old_text, old_date in gone if old_text == text]
        if self.earlier[path]:  # an address never goes back to an earlier date than it once had
            last_date = max(old_date for _, old_date in self.earlier[path])
            as_returned = last_date if (text, last_date) in self.earlier[path] else today
            if not gone:
                return {as_returned}
            return {as_returned, today, *(old_date for old_date in as_moved if old_date >= last_date)}
        is_only_one = Counter(self.texts.values())[text] == 1
        if len(as_moved) == 1 and is_only_one:
            return set(as_moved)
        return {today, *as_moved}

    def logged(self):
        lines = map(json.loads, self.log.read_text().splitlines() if self.log.exists() else ())
        return {line["url"].removeprefix(f"{BASE}/"): line["change"] for line in lines}

    def expected_log(self):
        log = dict.fromkeys(self.published.keys() - self.texts.keys(), "removed")
        for path, text in self.texts.items():
            if path not in self.published:
                log[path] = "added"
            elif self.published[path][0] != text:
                log[path] = "changed"
        return log


TestDeploys = Deploys.TestCase
TestDeploys.settings = settings(max_examples=25 * int(os.environ.get("FAULT_EFFORT", 1)), stateful_step_count=25)
