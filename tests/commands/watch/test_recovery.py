"""After each way of losing events, a later edit is still heard."""

import errno
import os
import shutil
import signal
import subprocess
import threading
from contextlib import contextmanager
from pathlib import Path

import pytest

import fsmap
from fsmap.commands.watch.listener import Handler
from tests.support import Site, lacks, linux_only, posix_only, program, wait_until


@pytest.mark.parametrize("is_noticed", [True, False])
def test_a_root_that_is_deleted_and_rebuilt(site, watch, is_noticed):
    watching = watch(site.add("a.html", "old/b.html"))
    wait_until(lambda: shutil.rmtree(site.root, ignore_errors=True) or not site.root.exists())
    if is_noticed:
        watching.wait_for_notice("does not exist")
    site.add("a.html", "new/b.html")
    watching.wait_for_urls("/a.html", "/new/b.html")
    watching.check_it_hears("new/b.html")
    watching.check_it_hears("a.html")


@posix_only
def test_a_root_that_is_deleted_while_held_open(site, watch, endings):
    watching = watch(site.add("a.html"))
    endings.callback(os.close, os.open(site.root, os.O_RDONLY))
    wait_until(lambda: shutil.rmtree(site.root, ignore_errors=True) or not site.root.exists())
    watching.check_it_hears("a.html")


def test_a_root_that_is_renamed_away(site, watch):
    watching = watch(site.add("a.html"))
    site.root.rename("old")
    watching.check_it_hears("b.html")
    assert site.urls() == ["/b.html"]


@posix_only
def test_a_swapped_root_link(tmp_path, watch):
    Site(tmp_path / "one").add("a.html", "b.html")
    Site(tmp_path / "two").write("a.html", mtime=None)
    Site(tmp_path / "two").add("c.html")
    Path("current").symlink_to("one")
    site = Site(tmp_path / "current")
    watching = watch(site, lastmod="content")
    date = site.dates()["/a.html"]
    Path("next").symlink_to("two")
    Path("next").replace("current")
    watching.wait_for_urls("/a.html", "/c.html")
    assert site.dates()["/a.html"] == date
    for name in ("d.html", "e.html"):
        site.add(name)
        watching.wait_for(lambda name=name: f"/{name}" in site.urls())
    assert Site(tmp_path / "one").urls() == ["/a.html", "/b.html"]


def test_a_folder_moved_out_and_back(site, watch):
    watching = watch(site.add("a.html", "b.html", "f/g/c.html"))
    (site.root / "f").rename("away").rename(site.root / "f")
    watching.check_it_hears("f/g/c.html")


@contextmanager
def stopped(process):
    process.send_signal(signal.SIGSTOP)
    wait_until(lambda: ") T " in Path(f"/proc/{process.pid}/stat").read_text())
    yield
    process.send_signal(signal.SIGCONT)


@linux_only
@pytest.mark.long
def test_an_overflow_of_the_kernels_queue(site, command):
    watching = command(site.add("flood/a.html", "late/a.html"), "--no-inspect")
    with stopped(watching.process):
        for number in range(30_000):
            (site.root / f"flood/{number % 2}.html").write_bytes(b"x")
        site.add("late/b.html", "late/new/a.html")
    watching.wait_for(lambda: len(site.urls()) == 6)
    watching.check_it_hears("late/new/a.html")


@pytest.fixture
def with_few_watches():
    """A prefix for a command. The limit belongs to a user namespace of its own, so nothing else feels it."""
    prefix = [program("unshare"), "-Ur", "sh", "-c", 'echo 20 >/proc/sys/user/max_inotify_watches && exec "$@"', "sh"]
    if subprocess.run([*prefix, "true"], capture_output=True).returncode:
        lacks("user namespaces")
    return prefix


@linux_only
@pytest.mark.parametrize("folders_at_start", [1, 30])
def test_the_watch_limit(site, command, with_few_watches, folders_at_start):
    names = [f"f{number}/a.html" for number in range(30)]
    watching = command(site.add(*names[:folders_at_start]), prefix=with_few_watches)
    site.add(*names)
    watching.wait_for_notice("fs.inotify.max_user_watches")
    watching.check_it_hears(names[-1])
    assert len(site.urls()) == 30


def test_a_failed_write(site, watch, monkeypatch):
    def full(_):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    watching = watch(site.add("a.html"))
    with monkeypatch.context() as patch:
        patch.setattr(os, "fsync", full)
        site.add("f/b.html")
        watching.wait_for_notice("No space left on device")
        assert site.urls() == ["/a.html"]
    watching.wait_for_urls("/a.html", "/f/b.html")
    watching.check_it_hears("a.html")


def die_once(monkeypatch, owner, name):
    """Gives the list in which the deaths of threads are noted."""
    real, deaths = getattr(owner, name), []

    def dying(*_, **__):
        monkeypatch.setattr(owner, name, real)
        raise RuntimeError

    monkeypatch.setattr(threading, "excepthook", deaths.append)
    monkeypatch.setattr(owner, name, dying)
    return deaths


def test_the_observers_thread_dies(site, watch, monkeypatch):
    watching = watch(site.add("a.html"))
    deaths = die_once(monkeypatch, Handler, "dispatch")
    watching.check_it_hears("a.html")
    assert len(deaths) == 1


@linux_only
@pytest.mark.parametrize("thread", ["emitter", "kernel reader"])
def test_a_thread_behind_the_observer_dies(site, watch, monkeypatch, thread):
    from watchdog.observers.inotify import InotifyEmitter
    from watchdog.observers.inotify_c import InotifyFD

    watching = watch(site.add("a.html"))
    deaths = die_once(
        monkeypatch, *{"emitter": (InotifyEmitter, "queue_event"), "kernel reader": (InotifyFD, "handle_event")}[thread]
    )
    watching.check_it_hears("a.html")
    assert len(deaths) == 1


@posix_only
@pytest.mark.parametrize("timer", ["poll", "rescan"])
def test_a_scan_finds_what_no_event_tells(site, tmp_path, watch, timer):
    Site(tmp_path / "elsewhere").add("a.html")
    (site.root / "linked").symlink_to(tmp_path / "elsewhere")
    watch(site, symlinks="all", **{timer: 0.1}).check_it_hears("linked/a.html")


def test_a_closed_watch_leaves_no_thread(site):
    before = set(threading.enumerate())
    updates = fsmap.watch(site.add("a.html").settings())
    assert next(updates).urls == 1
    assert set(threading.enumerate()) > before
    updates.close()
    wait_until(lambda: set(threading.enumerate()) <= before)


@linux_only
def test_a_folder_moved_into_one_too_new_to_be_watched(site, command):
    watching = command(site.add("a.html", "b.html", "posts/c.html"))
    with stopped(watching.process):
        (site.root / "archive").mkdir()
        (site.root / "posts").rename(site.root / "archive/posts")
    watching.wait_for_urls("/a.html", "/b.html", "/archive/posts/c.html")
    for name in ("d.html", "e.html", "f.html"):
        watching.check_it_hears(f"archive/posts/{name}")
    assert not [notice for notice in watching.notices if "Warning" in notice]
