"""Random runs of edits, crashes, reverts and changed settings, watched by crawlers that visit at random."""

import random
from pathlib import Path

import pytest

from fsmap.update.engine import Engine
from tests.end_to_end.faults import EFFORT
from tests.end_to_end.faults.disk import DISK_FULL, FAULTS, IO_ERROR, KILL, POWER_CUT, Disk
from tests.end_to_end.faults.world import World
from tests.support import BASE, posix_only

pytestmark = pytest.mark.long

STEPS = 25
NAMES = [f"{folder}p{number}.html" for folder in ("", "a/", "a/b/", "c/") for number in range(6)]
CHOICES = {
    "urls_per_part": [2, 3, 4, 6, 100],
    "max_urls": [3, 5, 50_000],
    "gzip": [False, True],
    "section": [(), ("a",), ("a", "a/b"), ("c",)],
    "always_index": [False, True],
    "file_urls": ["keep", "bare"],
    "base_url": [BASE, "https://other.test/docs"],
    "cache": [False, True, True],
}


class Story:
    def __init__(self, folder, clock, seed, lastmod, recents):
        self.random = random.Random(f"{seed} {lastmod} {recents}")
        self.choices = CHOICES | {"recent": recents}
        self.world = World(folder, clock, lastmod=lastmod, urls_per_part=4, recent=recents[0], always_index=True)
        self.world.edit(*self.random.sample(NAMES, 14))
        self.world.build()
        self.past = []

    def change_something(self):
        world, roll = self.world, self.random.random()
        self.past.append((dict(world.pages), dict(world.settings)))
        world.clock.now += self.random.choice([0, 0, 0.3, 1, 500, -200])
        if roll < 0.3:
            pages, world.settings = self.random.choice(self.past[-3:-1] or self.past)
            world.settings = dict(world.settings)
            world.revert(pages)
        elif roll < 0.45:
            for name in self.random.sample(sorted(self.choices), 2):
                world.settings[name] = self.random.choice(self.choices[name])
        elif roll < 0.5:
            world.touch_all()
        else:
            for name in self.random.sample(NAMES, self.random.randint(1, 3)):
                is_deleted = name in world.pages and len(world.pages) > 1 and self.random.random() < 0.45
                (world.delete if is_deleted else world.edit)(name)

    def some_crawlers(self):
        """One of each kind calls often, and the other rarely."""
        return [each for place, each in enumerate(self.world.crawlers) if self.random.random() < (0.7, 0.15)[place % 2]]

    def failing_disk(self):
        """Mostly while the files go into place, since earlier faults leave nothing for anyone to see."""
        if self.random.random() < 0.25:
            return Disk(self.random.choice(FAULTS), self.random.randrange(40))

        def is_visible(operation, path):
            return operation in ("rename", "unlink") and Path(path).parent == self.world.site.out

        return Disk(
            self.random.choice([IO_ERROR, KILL, POWER_CUT]), self.random.choice([0, 1, 1, 2, 2, 3, 4]), is_visible
        )

    def build(self):
        self.world.build()
        self.world.check_crawlers(self.some_crawlers())

    def finish(self):
        self.world.build()
        self.world.check_crawlers(self.world.crawlers)
        self.world.check_at_rest()
        self.world.check_same_as_fresh()


@pytest.mark.parametrize("recents", [[None], [6], [5, 2, 12, None]], ids=["plain", "recent", "recent-varies"])
@pytest.mark.parametrize("lastmod", ["mtime", "content"])
@pytest.mark.parametrize("seed", range(2 * EFFORT))
def test_no_crawler_misses_a_change(tmp_path, clock, seed, lastmod, recents):
    story = Story(tmp_path, clock, seed, lastmod, recents)
    for _ in range(STEPS):
        story.change_something()
        story.build()
    story.finish()


@posix_only
@pytest.mark.parametrize("recents", [[None], [6], [5, 2, 12, None]], ids=["plain", "recent", "recent-varies"])
@pytest.mark.parametrize("lastmod", ["mtime", "content"])
@pytest.mark.parametrize("seed", range(3 * EFFORT))
def test_nothing_is_lost_through_crashes(tmp_path, clock, seed, lastmod, recents):
    story = Story(tmp_path, clock, seed, lastmod, recents)
    world, is_saved = story.world, True
    for _ in range(STEPS):
        story.change_something()
        # A copy that could not be saved, and then a wiped folder, leave no record at all.
        if is_saved and story.random.random() < 0.1:
            story.random.choice([world.wipe, world.overwrite_index])()
        if story.random.random() < 0.65:
            world.build_on(disk := story.failing_disk())
            world.visit(story.some_crawlers())
            is_saved = is_saved and disk.fault in (KILL, POWER_CUT)
        else:
            story.build()
            is_saved = True
    story.finish()


@posix_only
@pytest.mark.parametrize("recent", [None, 6], ids=["plain", "recent"])
@pytest.mark.parametrize("lastmod", ["mtime", "content"])
@pytest.mark.parametrize("seed", range(EFFORT))
def test_an_engine_that_outlives_its_failures(tmp_path, clock, seed, lastmod, recent):
    """A watch keeps one engine, with whatever a failed update left in it."""
    story = Story(tmp_path, clock, seed, lastmod, [recent])
    world, story.choices = story.world, {"cache": [bool(seed % 2)], "recent": [recent]}
    with Engine(world.site.settings(**world.settings, cache=bool(seed % 2))) as engine:
        world.engine = engine
        for _ in range(STEPS):
            story.change_something()
            if story.random.random() < 0.6:
                world.build_on(Disk(story.random.choice([IO_ERROR, DISK_FULL]), story.random.randrange(50)))
                world.visit(story.some_crawlers())
            else:
                story.build()
        story.finish()
