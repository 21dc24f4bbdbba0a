"""What fsmap needs on Windows and macOS. Elsewhere, stand-ins give those systems' answers."""

import errno
import os
import sys
import time
from types import SimpleNamespace

import pytest

import fsmap
from fsmap.scan import folders
from fsmap.system import atomic
from tests.support import BASE, Site, page, posix_only, windows_only

pytestmark = pytest.mark.once


@pytest.fixture
def hold_open(monkeypatch):
    """Opens a file as a server would, and closes it once fsmap has paused so many times. Gives the pauses."""
    readers, pauses = {}, []

    def refusing(function):
        def unless_open(*paths):
            if readers.get(paths[-1]) and not readers[paths[-1]].closed:
                raise PermissionError(errno.EACCES, "Access is denied")
            return function(*paths)

        return unless_open

    if sys.platform != "win32":
        monkeypatch.setattr(atomic, "PAUSES", (1,) * 5)
        monkeypatch.setattr(os, "replace", refusing(os.replace))
        monkeypatch.setattr(os, "unlink", refusing(os.unlink))

    def hold(path, for_pauses):
        def pause(seconds):
            pauses.append(seconds)
            if len(pauses) == for_pauses:
                readers[path].close()

        readers[path] = path.open("rb")
        monkeypatch.setattr(atomic, "time", SimpleNamespace(sleep=pause), raising=False)
        return pauses

    yield hold
    for reader in readers.values():
        reader.close()


def test_a_sitemap_is_replaced_once_its_reader_is_done(site, hold_open):
    site.add("a.html").build()
    pauses = hold_open(site.out / "sitemap.xml", for_pauses=3)
    site.add("b.html").build()
    assert (site.urls(), len(pauses)) == (["/a.html", "/b.html"], 3)


def test_a_part_is_deleted_once_its_reader_is_done(site, hold_open):
    site.add("a.html").build(always_index=True)
    (part,) = site.index()
    hold_open(site.out / part, for_pauses=2)
    assert site.build().removed == [part]
    assert not (site.out / part).exists()


def test_a_reader_that_stays_fails_the_build_and_costs_nothing(site, hold_open):
    site.add("a.html").build()
    hold_open(site.out / "sitemap.xml", for_pauses=None)
    with pytest.raises(fsmap.FsmapError, match="Cannot write to"):
        site.add("b.html").build()
    assert site.urls() == ["/a.html"]
    assert sorted(os.listdir(site.out)) == ["a.html", "b.html", "sitemap.xml"]


@posix_only
@pytest.mark.parametrize("is_supported", [True, False])
def test_macos_flushes_the_drives_cache_where_it_can(site, tmp_path, monkeypatch, is_supported):
    import fcntl

    full, plain = [], []

    def control(handle, command):
        assert command == fcntl.F_FULLFSYNC
        if not is_supported:
            raise OSError(errno.ENOTSUP, os.strerror(errno.ENOTSUP))
        full.append(os.fstat(handle).st_ino)

    site.add("a.html").build()
    monkeypatch.setattr(atomic, "sys", SimpleNamespace(platform="darwin"))
    monkeypatch.setattr(fcntl, "F_FULLFSYNC", 51, raising=False)
    monkeypatch.setattr(fcntl, "fcntl", control)
    monkeypatch.setattr(os, "fsync", lambda handle: plain.append(os.fstat(handle).st_ino))
    site.add("b.html").build(changes=tmp_path / "log")
    used, unused = (full, plain) if is_supported else (plain, full)
    assert {path.stat().st_ino for path in (site.out, site.out / "sitemap.xml", tmp_path / "log")} <= set(used)
    assert not unused


def test_a_pattern_is_not_expanded_by_the_command(site):
    """On Windows, where no shell does that, typer would."""
    site.add("a.html", "a.pdf", "b.pdf", "deep/c.pdf")
    assert site.run("list", "--exclude", "*.pdf", cwd=site.root).stdout == f"{BASE}/a.html\n"


def test_an_edit_that_keeps_the_size_and_the_mtime(site):
    site.add("a.html").write("b.html", page(head='<meta name="robots" content="  index">'))
    time.sleep(0.1)  # or the file would be too new for the cache to trust
    site.build()
    site.write("b.html", page(head='<meta name="robots" content="noindex">'))
    site.build()
    assert site.urls() == ["/a.html"]


@windows_only
def test_no_variable_is_needed_for_the_lock(site, monkeypatch):
    monkeypatch.delenv("PROGRAMDATA")
    assert site.add("a.html").run("build").returncode == 0


@windows_only
def test_a_pipe_gets_utf_8(site):
    site.write("\u8c46.html", page(head='<meta name="robots" content="noindex">'))
    assert "\u8c46.html" in site.add("a.html").run("list", "--skipped", env={"PYTHONUTF8": "0"}).stdout


@windows_only
def test_a_junction_is_a_link(site, tmp_path):
    import _winapi

    outside = Site(tmp_path / "outside").add("private.html")
    try:
        _winapi.CreateJunction(str(outside.root), str(site.root / "out"))
    except OSError:
        pytest.skip("needs junctions, which Wine cannot make")
    _winapi.CreateJunction(str(site.root), str(site.root / "loop"))
    assert site.add("a.html").build().skipped == {"symlink": 2}


def test_windows_tells_a_junction_by_its_tag():
    def entry(tag):
        return SimpleNamespace(is_symlink=lambda: False, stat=lambda **_: SimpleNamespace(st_reparse_tag=tag))

    in_the_cloud = 0x9000001A
    assert [folders._is_link_or_junction(entry(tag)) for tag in (0, 0xA0000003, in_the_cloud)] == [False, True, False]
