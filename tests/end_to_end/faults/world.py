"""A site, its clock and its audience, which checks the promises after every run, however that ended."""

import json
import os
import shutil
import time
from collections import Counter
from contextlib import suppress
from datetime import UTC, datetime
from typing import NamedTuple

import fsmap
from tests.end_to_end.faults.crawlers import NEVER, Crawler, ForgetfulCrawler, moment
from tests.end_to_end.faults.disk import DiedError
from tests.support import BASE, LONG_AGO, Site, listed_in, page

GENERATED = '<urlset xmlns="http://www.sitemaps.org/schemas/sitemap/0.9"><url><loc>http://x/</loc></url></urlset>'


class Version(NamedTuple):
    text: str
    mtime: int


class Sighting(NamedTuple):
    """What was published after one run."""

    pages: dict[str, Version]
    urls: dict[str, str]  # by page
    dates: dict[str, set[str]]  # by URL. After a crash, two parts may disagree
    logged_before: int  # lines


class Clock:
    """The time of day for fsmap, which a test may stop or set back."""

    def __init__(self, monkeypatch):
        self.now = LONG_AGO + 1_000_000
        monkeypatch.setattr(time, "time", lambda: self.now)
        # The cache distrusts files that changed a moment ago, which here is all of them.
        real = time.time_ns
        monkeypatch.setattr(time, "time_ns", lambda: real() + 10**10)


class World:
    def __init__(self, folder, clock, **settings):
        self.site, self.clock = Site(folder / "site"), clock
        self.log, self.state = folder / "changes.jsonl", folder / "state"
        places = {"changes": self.log, "state_dir": self.state, "cache_dir": folder / "cache"}
        self.settings = {"jobs": 1, **places, **settings}
        self.pages = {}
        self.engine = None  # or each build has its own
        self.crawlers = [kind(self.site.out) for kind in (Crawler, ForgetfulCrawler) for _ in range(2)]
        self._versions = 0
        self._sightings = []  # from the last run that ended well
        self._was_wiped = False  # since then
        self._part_dates = {}

    def edit(self, *names, version=None):
        for name in names:
            self._versions += 1
            # Mostly old mtimes, so that a date which is lost cannot be had again from the file.
            new = version or Version(f"version {self._versions}", LONG_AGO - self._versions)
            self.site.write(name, page(new.text), new.mtime)
            self.pages[name] = new

    def touch_all(self):
        """As a generator does."""
        for name, (text, mtime) in self.pages.items():
            self.edit(name, version=Version(text, mtime + 100_000))

    def delete(self, *names):
        for name in names:
            (self.site.root / name).unlink()
            del self.pages[name]

    def revert(self, pages):
        self.delete(*self.pages.keys() - pages.keys())
        for name, version in pages.items():
            if self.pages.get(name) != version:
                self.edit(name, version=version)

    def wipe(self):
        for path in self.site.out.glob("*sitemap*"):
            path.unlink()
        self._was_wiped = True

    def overwrite_index(self):
        (self.site.out / "sitemap.xml").write_text(GENERATED)
        self._was_wiped = True

    @property
    def is_published(self):
        entry = self.site.out / "sitemap.xml"
        return entry.exists() and entry.read_text() != GENERATED

    def build(self):
        logged = len(self._logged())
        summary = self._build()
        self._look(logged)
        now = self._sightings[-1]
        self._check_listing(now)
        self._check_log(now)
        self._check_no_litter()
        if self.settings.get("lastmod") == "content":
            self._check_content_dates(now)
        else:
            mtimes = {now.urls[name]: {_w3c(version.mtime)} for name, version in self.pages.items()}
            assert now.dates == mtimes
        self._sightings, self._was_wiped = [now], False
        return summary

    def build_on(self, disk):
        """Whether the fault came before the run was over."""
        logged, has_died = len(self._logged()), False
        try:
            disk.run(lambda: self.engine.update() if self.engine else fsmap.build(self.site.settings(**self.settings)))
        except DiedError:
            has_died = True
        except fsmap.FsmapError as error:
            assert disk.has_failed(), error
            assert "Input/output error" in str(error) or "No space left" in str(error)
        self._look(logged)
        return has_died or disk.has_failed()

    def visit(self, crawlers):
        for crawler in crawlers if self.is_published else ():
            crawler.visit()

    def check_crawlers(self, crawlers):
        """After a run that ended well."""
        for crawler in crawlers:
            crawler.visit()
            assert crawler.beliefs == {url: date for url, (date,) in self._sightings[-1].dates.items()}

    def check_at_rest(self):
        before = self._stats()
        assert not self._build().changed
        assert self._stats() == before

    def check_same_as_fresh(self):
        """Unless the settings draw on history."""
        if self.settings.get("lastmod") != "content" and not self.settings.get("recent"):
            fresh = Site(self.site.root, self.state.with_name("fresh"))
            apart = {"changes": None, "cache": False, "state_dir": fresh.out, "robots_line": False}
            fresh.build(**self.settings | apart)
            assert fresh.parts() == self.site.parts()
            shutil.rmtree(fresh.out)

    def _build(self):
        return self.engine.update() if self.engine else self.site.build(**self.settings)

    def _look(self, logged_before):
        """At every instant the index names only whole files, and no part's date goes back."""
        dates = {}
        if self.is_published:
            index = {name: moment(date) for name, date in self.site.index().items()}
            assert all(date >= self._part_dates.get(name, NEVER) for name, date in index.items())
            self._part_dates |= index
            for name in index or ["sitemap.xml"]:
                is_index, entries = listed_in(self.site.out / name)
                assert entries and not is_index
                for url, date in entries:
                    dates.setdefault(url, set()).add(date)
            if not index and self._part_dates:  # a plain list has no place for these dates, so the clock must pass them
                self.clock.now = max(self.clock.now, max(self._part_dates.values()).timestamp() + 1)
        suffix = ".html" if self.settings.get("file_urls") == "bare" else ""
        urls = {name: f"{self.settings.get('base_url', BASE)}/{name.removesuffix(suffix)}" for name in self.pages}
        self._sightings.append(Sighting(dict(self.pages), urls, dates, logged_before))

    def _check_listing(self, now):
        assert now.dates.keys() == set(now.urls.values())
        assert max(Counter(self.site.urls()).values()) == 1
        assert max(part.count(b"<url>") for part in self.site.parts().values()) <= self.settings.get("max_urls", 50_000)

    def _check_content_dates(self, now):
        first = self._sightings[0]
        for name, url in now.urls.items():
            (date,) = now.dates[url]
            texts = [sighting.pages[name].text for sighting in self._sightings if name in sighting.pages]
            if len(texts) < len(self._sightings) or not (was := first.dates.get(first.urls[name])):
                continue
            if len(set(texts)) == 1:
                assert {date} == was, f"{name} lost its date"
            elif texts[0] != texts[-1]:
                assert date > max(was), f"{name} changed, and its date did not move"

    def _check_log(self, now):
        """Whatever anyone saw listed, and is no longer so, has been logged since."""
        log = self._logged()
        for sighting in self._sightings[:-1]:
            if not sighting.dates:
                continue
            told = {(line["url"], line["lastmod"]) for line in log[sighting.logged_before :]}
            if self._was_wiped:  # which hides how far a crashed run got, so what that run logged must stand
                told |= {line["url"]: line["lastmod"] for line in log[self._sightings[0].logged_before :]}.items()
            # A crash can hide a page for a while, which is no change.
            absent = now.dates.keys() - sighting.dates.keys() - set(sighting.urls.values())
            for url in absent | {url for url, dates in sighting.dates.items() if dates != now.dates.get(url)}:
                (date,) = now.dates.get(url, [None])
                assert (url, date) in told, f"the change to {url} is not in the log"

    def _check_no_litter(self):
        files = {name for name in os.listdir(self.site.out) if (self.site.out / name).is_file()}
        assert files - self.pages.keys() - {"robots.txt"} == {"sitemap.xml", *self.site.index()}
        (copy,) = [
            path
            for path in self.state.iterdir()
            if not path.name.endswith(("-replaced", "-removed.jsonl", "-broken.jsonl"))
        ]
        assert len(set(os.listdir(copy)) - {"output"}) == len(self.site.index()) + 1

    def _logged(self):
        lines = []
        for line in self.log.read_bytes().splitlines() if self.log.exists() else ():
            with suppress(ValueError):  # half a line, from a crash
                lines.append(json.loads(line))
        return lines

    def _stats(self):
        paths = [*self.site.out.iterdir(), *self.state.glob("*/*"), *filter(os.path.exists, [self.log])]
        return {path: (stat.st_ino, stat.st_mtime_ns) for path in paths for stat in [path.stat()]}


def _w3c(seconds):
    return datetime.fromtimestamp(seconds, UTC).isoformat()
