"""Caches, users, clocks and rivals that are not as they should be."""

import os
import random
import shutil
import sqlite3
import subprocess
import sys
import tempfile
import time
from contextlib import closing
from pathlib import Path

import pytest

import fsmap
from tests.end_to_end.faults import EFFORT
from tests.end_to_end.faults.disk import in_child
from tests.end_to_end.faults.world import World
from tests.support import BASE, FSMAP, LONG_AGO, Site, page, posix_only

NAMES = [f"{folder}p{number}.html" for folder in ("", "a/", "b/") for number in range(8)]
NO_ONE = 54321  # a user id without a name or a home


@pytest.fixture
def world(tmp_path, clock):
    world = World(tmp_path, clock, urls_per_part=4)
    world.edit(*NAMES)
    world.build()
    return world


def cache_of(world):
    (path,) = world.settings["cache_dir"].glob("*.sqlite")
    return path


def check_an_update(world):
    world.edit("a/p1.html", "b/new.html")
    assert not world.build().warnings
    world.check_crawlers(world.crawlers)
    world.check_at_rest()
    world.check_same_as_fresh()


@pytest.mark.parametrize(
    "damage",
    [
        pytest.param(lambda data: b"", id="emptied"),
        pytest.param(lambda data: data[:50], id="cut-in-the-header"),
        pytest.param(lambda data: data[: len(data) // 2], id="cut-in-half"),
        pytest.param(lambda data: data[:-100], id="cut-in-the-last-page"),
        pytest.param(lambda data: random.Random(1).randbytes(len(data)), id="garbage"),
        pytest.param(lambda data: data[:4096] + bytes(len(data) - 4096), id="zeroed"),
        pytest.param(lambda data: data.replace(b"p2.html", b"p9.html"), id="other-names"),
    ],
)
@pytest.mark.damages_cache
def test_a_damaged_cache(world, damage):
    cache = cache_of(world)
    cache.write_bytes(damage(cache.read_bytes()))
    check_an_update(world)


@pytest.mark.parametrize("seed", range(20 * EFFORT))
@pytest.mark.damages_cache
def test_a_cache_with_flipped_bits(world, seed):
    choices, data = random.Random(seed), bytearray(cache_of(world).read_bytes())
    for place in choices.sample([place for place, byte in enumerate(data) if byte], choices.choice([1, 3, 10])):
        data[place] ^= 1 << choices.randrange(8)
    cache_of(world).write_bytes(data)
    check_an_update(world)


@pytest.mark.parametrize(
    "script",
    [
        "DROP TABLE batch; CREATE TABLE batch (key, other)",
        "ALTER TABLE batch ADD COLUMN more",
        "ALTER TABLE part_range ADD COLUMN more",
        "UPDATE batch SET entries = 'text', layout = 5",
        "UPDATE part_range SET size = 0",
        "DELETE FROM batch",
        "DELETE FROM part_range",
        "DELETE FROM part_range WHERE rowid = 2",
    ],
)
@pytest.mark.damages_cache
def test_a_cache_with_other_tables(world, script):
    with closing(sqlite3.connect(cache_of(world))) as database:
        database.executescript(script)
    check_an_update(world)


def test_a_locked_cache(world, monkeypatch):
    monkeypatch.setattr("fsmap.scan.cache.BUSY_SECONDS", 0)
    with closing(sqlite3.connect(cache_of(world), isolation_level=None)) as database:
        database.execute("BEGIN EXCLUSIVE")
        check_an_update(world)
    check_an_update(world)  # with rows that missed the last update


def test_a_file_in_place_of_the_cache_folder(world, tmp_path):
    world.settings["cache_dir"] = world.site.write("../file")
    check_an_update(world)


@posix_only
@pytest.mark.parametrize("room", [0, 300, 1000, 5000, 20_000, 40_000])
@pytest.mark.parametrize("has_cache", [True, False])
@pytest.mark.damages_cache
def test_files_that_cannot_grow(world, room, has_cache):
    """The kernel refuses the writes, so this reaches SQLite's too."""

    def build_without_room():
        import resource

        resource.setrlimit(resource.RLIMIT_FSIZE, (room, room))
        try:
            return fsmap.build(world.site.settings(**world.settings)).urls
        except fsmap.FsmapError as error:
            return str(error)

    if not has_cache:
        cache_of(world).unlink()
    world.edit("new.html")
    outcome = in_child(build_without_room)
    assert outcome == len(world.pages) or (room < 5000 and "File too large" in outcome)
    assert len(world.site.urls()) == (len(NAMES) if isinstance(outcome, str) else outcome)
    check_an_update(world)


@pytest.fixture
def as_ordinary_user(tmp_path):
    """Calls a function with a folder of its own, in a process that permissions bind and that has no home."""
    Site(tmp_path / "warm-up").add("a.html").build(lastmod="content")  # later, Python's own files may be out of reach

    def call(function):
        def without_rights():
            import pwd

            os.chdir(folder)
            if os.getuid() == 0:
                os.chown(folder, NO_ONE, NO_ONE)
                os.setgroups([])
                os.setgid(NO_ONE)
                os.setuid(NO_ONE)
            pwd.getpwuid = {}.__getitem__
            for name in ("HOME", "XDG_CACHE_HOME", "XDG_STATE_HOME"):
                os.environ.pop(name, None)
            return function(Path(folder))

        with tempfile.TemporaryDirectory() as folder:  # only its owner can reach tmp_path
            return in_child(without_rights)

    return call


@posix_only
@pytest.mark.parametrize("folder_mode", [0o500, 0o700])
def test_a_read_only_cache(as_ordinary_user, clock, folder_mode):
    def scene(folder):
        world = World(folder, clock, urls_per_part=4)
        world.edit(*NAMES)
        world.build()
        cache_of(world).chmod(0o400)
        cache_of(world).parent.chmod(folder_mode)
        check_an_update(world)

    as_ordinary_user(scene)


@posix_only
@pytest.mark.parametrize("home", [None, "missing/home"])
@pytest.mark.once
def test_a_user_without_a_home(as_ordinary_user, home):
    def scene(folder):
        site = Site(folder / "site").add("a.html")
        if home:
            (folder / "missing").mkdir(0o500)
            os.environ["HOME"] = str(folder / home)
        assert site.build(jobs=1).warnings == []
        (warning,) = site.build(jobs=1, lastmod="content").warnings
        assert "--state-dir" in warning
        assert site.urls() == ["/a.html"]
        assert {path.name for path in folder.rglob("*")} - {"missing"} == {"site", "a.html", "sitemap.xml"}

    as_ordinary_user(scene)


@posix_only
@pytest.mark.parametrize(
    ("name", "mode", "reason"),
    [("a", 0, "unreadable"), ("a", 0o400, "private"), ("a", 0o100, "unreadable"), ("a/p.html", 0, "unreadable")],
)
def test_what_permissions_hide_is_left_out_until_they_are_mended(as_ordinary_user, clock, name, mode, reason):
    def scene(folder):
        site = Site(folder / "site").add("index.html", "a/p.html")
        settings = {"jobs": 1, "cache_dir": folder / "cache", "state_dir": folder / "state"}
        site.build(**settings)
        (site.root / name).chmod(mode)
        for _ in range(2):
            summary = site.build(**settings)
            assert (site.urls(), summary.skipped) == (["/"], {reason: 1})
            assert reason == "private" or "fix its permissions" in summary.warnings[0]
        (site.root / name).chmod(0o755)
        assert site.build(**settings).warnings == []
        assert site.urls() == ["/", "/a/p.html"]

    as_ordinary_user(scene)


@posix_only
def test_a_read_only_output_folder(as_ordinary_user):
    def scene(folder):
        site = Site(folder / "site").add("a.html", "b/b.html")
        site.build(jobs=1, state_dir="state")
        site.root.chmod(0o500)
        assert not site.build(jobs=1, state_dir="state").changed
        site.add("b/c.html")
        with pytest.raises(fsmap.FsmapError, match=r"Permission denied.*--out"):
            site.build(jobs=1, state_dir="state")
        assert site.urls() == ["/a.html", "/b/b.html"]

    as_ordinary_user(scene)


@pytest.mark.parametrize("seconds", [1, 3600, 400 * 86400])
@pytest.mark.parametrize("settings", [{}, {"recent": 5}], ids=["plain", "recent"])
def test_a_clock_set_back_hides_no_change(tmp_path, clock, settings, seconds):
    clock.now += 500 * 86400
    world = World(tmp_path, clock, lastmod="content", urls_per_part=4, **settings)
    world.edit(*NAMES)
    world.build()
    for _ in range(3):
        world.edit("a/p1.html")
        world.build()
        world.check_crawlers(world.crawlers)
        clock.now -= seconds // 3 + 1
        world.check_at_rest()


def test_dates_return_when_the_clock_does(site, clock):
    site.add("a.html")
    clock.now = LONG_AGO - 10 * 86400
    assert len(site.build().warnings) == 1
    assert site.dates() == {"/a.html": ""}
    clock.now = LONG_AGO
    assert site.build().warnings == []
    assert site.dates() == {"/a.html": "2020-09-13T12:26:40+00:00"}


def test_time_zone_locale_and_hash_seed_change_no_byte(site, tmp_path):
    site.add(*NAMES, "caf\u00e9.html", "Z.html", "\u0130/I.HTML", "\u65e5\u672c/index.html")
    outputs = []
    for number, (zone, locale) in enumerate([("UTC0", "C.UTF-8"), ("EAST-14", "C"), ("WEST+12", "POSIX")]):
        env = {"TZ": zone, "LC_ALL": locale, "PYTHONHASHSEED": str(number), "PYTHONUTF8": "0"}
        there = Site(site.root, tmp_path / str(number))
        done = there.run("build", "--urls-per-part", 4, "--date-only", env=env | {"PYTHONCOERCECLOCALE": "0"})
        assert done.returncode == 0
        outputs.append({path.name: path.read_bytes() for path in there.out.iterdir()})
    assert outputs[0] == outputs[1] == outputs[2]


@pytest.mark.long
def test_eight_builds_at_once(site, tmp_path):
    site.add(*NAMES).build(lastmod="content")
    dates = site.dates()
    for name in NAMES:
        site.write(name, page("edited" if name == "p1.html" else "text"), int(time.time()) - 5)
    common = [*FSMAP, "build", site.root, "-u", BASE, "--changes", log := tmp_path / "changes.jsonl", "--quiet"]
    layouts = [["--urls-per-part", "3"], ["--urls-per-part", "5", "--gzip"], ["--recent", "5"], []]
    builds = [subprocess.Popen([*common, *flags], stderr=subprocess.PIPE) for flags in layouts * 2]
    assert [(build.communicate(timeout=300)[1], build.returncode) for build in builds] == [(b"", 0)] * 8
    assert site.urls() == sorted(dates)
    assert [url for url, date in site.entries() if date != dates[url]] == ["/p1.html"]
    assert len(log.read_text().splitlines()) == 1
    assert set(os.listdir(site.root)) - {*NAMES, "a", "b"} == {"sitemap.xml", *site.index()}


def test_a_cache_belongs_to_the_code_that_a_process_loaded(site, tmp_path):
    shutil.copytree(Path(fsmap.__file__).parent, tmp_path / "fsmap")
    build = f"fsmap.build(fsmap.Settings(root={str(site.add('a.html').root)!r}, base_url={BASE!r}, cache_dir='caches'))"
    program = f"import fsmap; {build}; print('# new code', file=open('fsmap/__init__.py', 'a')); {build}"
    for processes in (1, 2):
        subprocess.run([sys.executable, "-c", program], cwd=tmp_path, check=True)
        assert len(list(tmp_path.glob("caches/*.sqlite"))) == processes
