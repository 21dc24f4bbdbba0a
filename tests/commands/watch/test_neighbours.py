"""A watch beside deploys, editors and the hook."""

import os
import random
import shutil
import subprocess
import time
from itertools import count
from pathlib import Path

import pytest

import fsmap
from fsmap.commands.watch import loop
from fsmap.update.engine import Engine
from tests.commands.hook.support import Repository
from tests.support import LONG_AGO, Site, page, posix_only, wait_until

PAGES = [f"{folder}/{number}.html" for folder in "abc" for number in range(8)]
ROUNDS = int(os.environ.get("WIPE_ROUNDS", 8))


def wipe(folder, pause, chance):
    """As `rm -rf` does: it lists a folder once, and fails if that is not empty in the end."""
    for path in chance.sample(children := list(folder.iterdir()), len(children)):
        if path.is_dir():
            wipe(path, pause, chance)
        else:
            path.unlink(missing_ok=True)
            time.sleep(pause)
    folder.rmdir()


@posix_only
@pytest.mark.long
def test_wipes_and_copies_at_any_speed(site, tmp_path, command):
    flags, chance = ("--urls-per-part", "4"), random.Random(1)
    watching = command(site.add(*PAGES), "--json", *flags)
    for number in range(ROUNDS):
        if pause := chance.choice([0, 0.002, 0.02, 0.12]):
            wipe(site.root, pause, chance)
        else:
            subprocess.run(["rm", "-rf", site.root], check=True)
        time.sleep(chance.choice([0, 0, 0.6]))
        pause = chance.choice([0, 0.002, 0.02])
        for name in PAGES:
            site.write(name, page(number), mtime=LONG_AGO + number)
            time.sleep(pause)
        time.sleep(chance.choice([0, 0.3, chance.uniform(1, 2.5)]))
    fresh = Site(site.root, tmp_path / "fresh")
    fresh.run("build", *flags)
    watching.wait_for(lambda: site.parts() == fresh.parts())
    assert min(update["urls"] for update in watching.updates) * 2 >= len(PAGES)


@posix_only
@pytest.mark.parametrize("syncs_before", range(7))
def test_a_wipe_that_starts_while_a_slow_disk_holds_up_an_update(site, watch, monkeypatch, syncs_before):
    watching = watch(site.add(*PAGES), urls_per_part=4, lastmod="content")
    syncs, sync, listed = count(), os.fsync, set()

    def slow_sync(handle):
        if next(syncs) == syncs_before:
            listed.update(os.listdir(site.root))
            (site.root / PAGES[5]).unlink()
            time.sleep(0.2)
        sync(handle)

    def published():
        return {path.name: path.stat().st_ino for path in site.root.glob("sitemap*")}

    monkeypatch.setattr(os, "fsync", slow_sync)
    for name in (PAGES[0], PAGES[-1]):
        site.write(name, page("Edited"))
    wait_until(lambda: listed)
    before = published()
    time.sleep(0.6)
    assert published() == before and set(os.listdir(site.root)) <= listed
    watching.wait_for_urls(*(f"/{name}" for name in PAGES if name != PAGES[5]))
    assert not watching.notices


def test_a_wipe_in_small_steps_does_not_get_past_the_guard(site, command):
    watching = command(site.add(*PAGES), "--json")
    shutil.rmtree(site.root / "a")
    watching.wait_for(lambda: len(site.urls()) == 16)
    for name in PAGES[8:14]:
        (site.root / name).unlink()
    wait_until(lambda: len(watching.updates) > 2 or any("Over half" in each for each in watching.notices))
    assert len(site.urls()) == 16


def test_a_loss_is_measured_afresh_after_a_long_quiet(site, watch, monkeypatch):
    monkeypatch.setattr(loop, "SHRINK_SECONDS", 0.5)
    watching = watch(site.add(*PAGES))
    shutil.rmtree(site.root / "a")
    watching.wait_for(lambda: len(site.urls()) == 16)
    time.sleep(2)
    for name in PAGES[8:14]:
        (site.root / name).unlink()
    watching.wait_for(lambda: len(site.urls()) == 10)
    assert not watching.notices


def test_it_follows_the_settings_file(site, command):
    (settings := Path("fsmap.toml")).write_text('exclude = ["b.html"]')
    watching = command(site.add("a.html", "b.html"))
    settings.write_text('exclude = ["b.html"]\nfile-urls = "bare"')
    watching.wait_for_urls("/a")
    urls = ["/a"]
    for break_it in (
        lambda: settings.write_text("exclude = ["),
        lambda: settings.write_text('content-selector = "("'),
        settings.unlink,
    ):
        break_it()
        wait_until(lambda: sum("keeps its earlier settings" in each for each in watching.notices) >= len(urls))
        site.add(f"{len(urls)}.html")
        urls.append(f"/{len(urls)}")
        watching.wait_for_urls(*urls)
    assert sum("keeps its earlier settings" in each for each in watching.notices) == 3
    settings.write_text('exclude = ["?.html", "!b.html"]')
    watching.wait_for_urls("/b.html")


def test_an_unexpected_failure_of_the_system_is_outlasted(site, watch, monkeypatch):
    watching, failures, update = watch(site.add("a.html")), [OSError(5, "Input/output error")], Engine.update

    def failing(*arguments):
        if failures:
            raise failures.pop()
        return update(*arguments)

    monkeypatch.setattr(Engine, "update", failing)
    site.add("b.html")
    watching.wait_for_urls("/a.html", "/b.html")
    assert watching.notices == ["The system refused: Input/output error. The watch will try again."]


@posix_only
@pytest.mark.parametrize(
    ("link", "target", "file", "url"),
    [
        ("links/a.html", "../real/a.html", "real/a.html", "/links/a.html"),
        ("links/a.html", "../.store/blob", ".store/blob", "/links/a.html"),
        ("links/latest", "../real", "real/deep/a.html", "/links/latest/deep/a.html"),
        ("links/a.html", "../../outside/a.html", "../outside/a.html", "/links/a.html"),
    ],
)
def test_an_edit_behind_a_link(site, command, link, target, file, url):
    site.add("links/other.html", file)
    (site.root / link).symlink_to(target)
    watching = command(site, "--symlinks", "all")
    for year, mtime in (("2001", 10**9), ("2004", 11 * 10**8)):
        os.utime(site.root / file, (mtime, mtime))
        watching.wait_for(lambda year=year: site.dates()[url].startswith(year))


@posix_only
@pytest.mark.parametrize("target", ["shared/rules.txt", "../rules.txt"])
@pytest.mark.parametrize(
    ("name", "line"), [("robots.txt", "User-agent: *\nDisallow: /{}"), (".htaccess", "Redirect gone /{}")]
)
def test_an_edit_behind_a_linked_rule_file(site, watch, target, name, line):
    site.add("a.html", "b.html", "c.html").write(target, "")
    (site.root / name).symlink_to(target)
    watching = watch(site)
    for hidden, listed in (("a.html", "/b.html"), ("b.html", "/a.html")):
        site.write(target, line.format(hidden), mtime=None)
        watching.wait_for_urls(listed, "/c.html")


def test_many_parts_are_not_all_looked_at_before_each_is_written(site, monkeypatch):
    site.add(*(f"{number}.html" for number in range(1000, 1300)))
    updates = fsmap.watch(site.settings(urls_per_part=1, poll=0.1))
    parts = len(next(updates).files)
    for path in site.root.glob("1*.html"):
        os.utime(path, (10**9, 10**9))
    looks, lexists = [], os.path.lexists
    monkeypatch.setattr(os.path, "lexists", lambda path: looks.append(path) or lexists(path))
    monkeypatch.setattr(loop, "SECONDS_PER_FILE", 1)  # so that a slow disk makes no difference
    assert len(next(updates).written) == parts
    updates.close()
    assert parts <= len(looks) < 10 * parts


@posix_only
def test_a_link_whose_target_comes_later(site, command):
    site.add("links/other.html", "real/other.html")
    (site.root / "links/a.html").symlink_to("../real/a.html")
    watching = command(site)
    site.add("real/a.html")
    watching.wait_for(lambda: "/links/a.html" in site.urls())


@posix_only
@pytest.mark.parametrize("cache", ["true", "false"])
def test_the_hook_wins_until_the_next_edit(tmp_path, command, cache):
    repository = Repository.start(tmp_path / "repository", f'lastmod = "content"\ncache = {cache}\n').settle(2)
    watching = command(repository.add("draft.html"), cwd=repository.top)
    repository.stage("new.html", "new")
    watching.wait_for(lambda: {"/draft.html", "/new.html"} <= set(repository.urls()))
    hook = f"fsmap hook {repository.root} --out {repository.root}"  # as the watch was given them
    fix = repository.fails(3, hook)
    time.sleep(2)
    assert "/draft.html" not in repository.urls()
    repository.git(*fix)
    repository.passes(3, hook)
    repository.add("other/draft.html")
    watching.wait_for(lambda: {"/draft.html", "/other/draft.html"} <= set(repository.urls()))
