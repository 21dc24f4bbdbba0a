"""Two machines deploy one site at random, through edits, redesigns, rollbacks, wrong clocks and crashes."""

import random
import shutil
from contextlib import suppress

import pytest

import fsmap
from tests.dates.themes import THEMES, themed
from tests.end_to_end.faults import EFFORT
from tests.end_to_end.faults.crawlers import NEVER, Crawler, ForgetfulCrawler, moment
from tests.end_to_end.faults.disk import IO_ERROR, KILL, POWER_CUT, DiedError, Disk
from tests.support import BASE, LONG_AGO, Site, posix_only

pytestmark = pytest.mark.long

STEPS = 25
NAMES = [f"{folder}p{number}" for folder in ("", "a/") for number in range(10)]
FEWEST_PAGES = 16  # so that a redesign always has ten that were there before


class Deploys:
    def __init__(self, folder, clock, seed, settings):
        self.dice, self.clock, self.settings = random.Random(f"{seed} {settings}"), clock, settings
        self.live = Site(folder / "live")
        self.machines = [Site(folder / name / "public") for name in "ab"]
        self.crawlers = [kind(self.live.root) for kind in (Crawler, ForgetfulCrawler) for _ in range(2)]
        self.theme, self.words = 0, dict.fromkeys(NAMES, "first")
        self.releases = []  # each one's theme, words and files
        self.dates, self.part_dates = {}, {}
        self.has_crashed = False

    def step(self, number):
        machine, roll = self.dice.choice(self.machines), self.dice.random()
        self.clock.now += self.dice.choice([0, 1, 500, -200])
        if roll < 0.2 and self.releases:
            self.theme, words, files = self.dice.choice(self.releases)
            self.words = dict(words)
            _replace(machine.root, files)
        else:
            self.theme = self.dice.randrange(len(THEMES)) if roll < 0.4 else self.theme
            for name in self.dice.sample(NAMES, self.dice.randrange(3)):
                self.words[name] = f"edit {number}"
                if len(self.words) > FEWEST_PAGES and self.dice.random() < 0.3:
                    del self.words[name]
            self._generate(machine, is_wiped=self.dice.random() < 0.5)
        places = {"state_dir": machine.root.parent / "state", "cache_dir": machine.root.parent / "cache"}
        settings = {**self.settings, **places, "previous": self.live.root, "jobs": 1, "always_index": True}
        if self.dice.random() < 0.2:
            self.has_crashed = True
            with suppress(DiedError, fsmap.FsmapError):
                disk = Disk(self.dice.choice([IO_ERROR, KILL, POWER_CUT]), self.dice.randrange(40))
                disk.run(lambda: fsmap.build(machine.settings(**settings)))
        else:
            machine.build(**settings)
            self._go_live(machine)

    def _generate(self, machine, is_wiped):
        for path in machine.root.rglob("*.*" if is_wiped else "*.html"):
            path.unlink()
        for name, words in self.words.items():
            mtime = int(self.clock.now) if self.settings["lastmod"] == "content" else LONG_AGO + len(words)
            machine.write(f"{name}.html", themed(self.theme, name, words), mtime)

    def _go_live(self, machine):
        files = {path.relative_to(machine.root): path.read_bytes() for path in machine.root.rglob("*.*")}
        _replace(self.live.root, files)
        index = {name: moment(date) for name, date in self.live.index().items()}
        assert all(date >= self.part_dates.get(name, NEVER) for name, date in index.items())
        self.part_dates |= index
        dates = self.live.dates()
        assert dates.keys() == {f"/{name}.html" for name in self.words}
        if self.releases and self.settings["lastmod"] == "content":
            self._check_page_dates(dates, self.releases[-1][1])
        for crawler in self.dice.sample(self.crawlers, 2):
            crawler.visit()
            assert crawler.beliefs == {BASE + url: date for url, date in dates.items()}
        self.dates = dates
        self.releases.append((self.theme, dict(self.words), files))

    def _check_page_dates(self, dates, words_before):
        for name in self.words.keys() & words_before.keys():
            before, now = self.dates[f"/{name}.html"], dates[f"/{name}.html"]
            assert now >= before, f"the date of {name} went back"
            if self.words[name] != words_before[name]:
                assert now > before, f"{name} changed, and its date did not move"
            elif not self.has_crashed and len({words.get(name) for _, words, _ in self.releases}) == 1:
                assert now == before, f"{name} lost its date"


def _replace(folder, files):
    shutil.rmtree(folder)
    for name, data in files.items():
        Site(folder).write(name, data)


@posix_only
@pytest.mark.parametrize("recent", [None, 6], ids=["plain", "recent"])
@pytest.mark.parametrize("lastmod", ["mtime", "content"])
@pytest.mark.parametrize("seed", range(2 * EFFORT))
def test_no_date_goes_back_and_no_crawler_misses_a_change(tmp_path, clock, seed, lastmod, recent):
    deploys = Deploys(tmp_path, clock, seed, {"lastmod": lastmod, "recent": recent, "urls_per_part": 4})
    for number in range(STEPS):
        deploys.step(number)
