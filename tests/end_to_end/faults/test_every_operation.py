"""Fails the Nth file operation of one publish, for every N. `World` checks the promises after each run."""

from itertools import count

import pytest

from tests.end_to_end.faults import EFFORT
from tests.end_to_end.faults.disk import FAULTS, Disk
from tests.end_to_end.faults.world import World
from tests.support import posix_only

pytestmark = [pytest.mark.long, posix_only]

PAGES = ["p0.html", "p1.html", "p2.html", "a/p0.html", "a/p1.html", "a/p2.html"]
IN_TWO_PARTS = {"section": ("a",)}


def edit_add_and_delete(world):
    world.edit("p0.html", "a/new.html")
    world.delete("a/p1.html")


def regenerate(world):
    world.wipe()
    world.touch_all()
    world.edit("p0.html")


def add(world):
    world.edit("a/p1a.html")


def change_layout(**settings):
    def change(world):
        world.settings |= settings
        world.edit("p0.html")

    return change


CONTENT = {"lastmod": "content"}
MODES = {
    "plain": ({}, edit_add_and_delete),
    "gzip": (IN_TWO_PARTS | {"gzip": True}, edit_add_and_delete),
    "content": (IN_TWO_PARTS | CONTENT, edit_add_and_delete),
    "recent": (IN_TWO_PARTS | CONTENT | {"recent": 10}, edit_add_and_delete),
    "split": (IN_TWO_PARTS | CONTENT | {"max_urls": 3}, add),
    "parts-merge": (IN_TWO_PARTS | CONTENT, change_layout(section=(), always_index=True)),
}
if EFFORT > 1:
    MODES |= {
        "index": (IN_TWO_PARTS | {"robots_line": True}, edit_add_and_delete),
        "content-after-a-wipe": (IN_TWO_PARTS | CONTENT, regenerate),
        "recent-overflows": (IN_TWO_PARTS | CONTENT | {"recent": 2}, edit_add_and_delete),
        "list-to-index": (CONTENT, change_layout(**IN_TWO_PARTS)),
        "index-to-list": (IN_TWO_PARTS | CONTENT, change_layout(section=())),
        "parts-renamed": (IN_TWO_PARTS | CONTENT, change_layout(gzip=True)),
    }


def published_world(folder, clock, settings):
    world = World(folder, clock, cache=False, **settings)
    world.edit(*PAGES)
    world.build()
    if "recent" in settings:
        world.edit("p2.html")
        world.build()
    world.check_crawlers(world.crawlers)
    if "lastmod" in settings:
        world.touch_all()  # so that a lost date shows
    return world


@pytest.mark.parametrize("fault", FAULTS)
@pytest.mark.parametrize("mode", MODES)
def test_the_next_run_repairs_a_fault_at_any_operation(tmp_path, clock, mode, fault):
    settings, change = MODES[mode]
    outcomes = []
    for at in count():
        world = published_world(tmp_path / str(at), clock, settings)
        change(world)
        has_failed = world.build_on(Disk(fault, at))
        world.visit(world.crawlers[::2])
        world.build()
        world.check_crawlers(world.crawlers)
        world.check_at_rest()
        outcomes.append(world.site.dates())
        if not has_failed:
            break
    assert at > 5
    assert all(dates == outcomes[-1] for dates in outcomes)


@pytest.mark.parametrize("fault", FAULTS)
def test_a_first_build_is_whole_or_absent(tmp_path, clock, fault):
    for at in count():
        world = World(tmp_path / str(at), clock, robots_line=True, **IN_TWO_PARTS, **CONTENT)
        robots = world.site.write("robots.txt", "# ours\n")
        world.edit(*PAGES)
        has_failed = world.build_on(Disk(fault, at))
        assert robots.read_text() in ("# ours\n", whole := "# ours\nSitemap: https://e.test/sitemap.xml\n")
        world.build()
        assert robots.read_text() == whole
        world.check_crawlers(world.crawlers)
        world.check_at_rest()
        if not has_failed:
            break
    assert at > 5
