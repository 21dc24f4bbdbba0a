"""What the tests share: a site on disk, the real command, and a reader that owes nothing to fsmap's."""

import ctypes
import gzip
import importlib.util
import os
import shutil
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from functools import cache, partial
from http.server import SimpleHTTPRequestHandler
from pathlib import Path
from xml.etree import ElementTree

import pytest
from hypothesis import strategies

import fsmap
from fsmap.dates.clock import Clock
from fsmap.sitemap.folder import Staging
from fsmap.system import shortcuts
from fsmap.update.engine import Engine, Mode
from tests import forked

PROJECT = Path(__file__).parent.parent
BASE = "https://e.test"
NS = "{http://www.sitemaps.org/schemas/sitemap/0.9}"
LONG_AGO = 1_600_000_000  # 2020-09-13T12:26:40Z
FSMAP = [sys.executable, "-m", "fsmap"]

posix_only = pytest.mark.skipif(os.name != "posix", reason="needs POSIX")
windows_only = pytest.mark.skipif(sys.platform != "win32", reason="needs Windows")
IS_WINE = sys.platform == "win32" and hasattr(ctypes.windll.ntdll, "wine_get_version")
needs_all_events = pytest.mark.skipif(IS_WINE, reason="needs prompt events from every folder, which Wine lacks")
linux_only = pytest.mark.skipif(sys.platform != "linux", reason="needs Linux")


def lacks(what):
    """Skips the test by name. Where everything should be installed, it fails instead."""
    (pytest.fail if os.environ.get("NO_SKIPS") else pytest.skip)(f"needs {what}")


def program(*names):
    """The path of the first of these programs that is installed."""
    places = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"], "/usr/sbin"])
    return next(filter(None, (shutil.which(name, path=places) for name in names)), None) or lacks(names[0])


def package(name):
    if not importlib.util.find_spec(name):
        lacks(f"the Python package {name}")


def schema():
    """The official schemas, whose licences keep them out of this repository."""
    path = os.environ.get("SITEMAP_SCHEMA") or lacks("the schemas (set SITEMAP_SCHEMA)")
    return _schema(path)


@cache
def _schema(path):
    from lxml import etree

    return etree.XMLSchema(etree.parse(path))


def run(*arguments, env=None, may_abandon_cache=False, **options):
    """Runs the real command. A traceback is always a failure, and so is a rescan that hides a wrong cache."""
    arguments = [*map(str, arguments)]
    env = {**os.environ, "PYTHONUTF8": "1", "COLUMNS": "200", **(env or {})}
    if options.keys() <= {"cwd"} and forked.can_run(env):
        done = forked.run(arguments, env, **options)
    else:
        options = {"timeout": 120, **options}
        done = subprocess.run([*FSMAP, *arguments], env=env, capture_output=True, encoding="utf-8", **options)
    assert "Traceback" not in done.stderr, done.stderr
    assert may_abandon_cache or "Discarded the cache" not in done.stderr, done.stderr
    return done


def git(folder, *arguments, at=None):
    dates = {f"GIT_{role}_DATE": f"@{at} +0000" for role in ("AUTHOR", "COMMITTER")} if at else {}
    command = [program("git"), "-C", str(folder), *map(str, arguments)]
    done = subprocess.run(command, env={**os.environ, **dates}, capture_output=True, encoding="utf-8")
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def wait_until(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "the condition never came true"
        time.sleep(0.01)
    return result


def files_in(folder):
    """A handler for the `serve` fixture."""

    class Quiet(SimpleHTTPRequestHandler):
        def log_message(self, *_):
            pass

    return partial(Quiet, directory=folder)


def page(body="text", head=""):
    return f"<!doctype html><html><head><title>t</title>{head}</head><body><p>{body}</p></body></html>"


def xml_of(path):
    data = path.read_bytes()
    return gzip.decompress(data) if path.suffix == ".gz" else data


def listed_in(path):
    """Whether the file is an index, and its addresses with their dates."""
    tree = ElementTree.fromstring(xml_of(path))
    rows = [(node.findtext(NS + "loc"), node.findtext(NS + "lastmod", "")) for node in tree]
    return tree.tag == NS + "sitemapindex", rows


def without_shortcuts(settings):
    """The summary of a build with no cache and no shortcut, and the files that it would write. It writes none."""
    files, add = {}, Staging.add
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(shortcuts, "ENABLED", False)
        patch.setattr(Staging, "add", lambda self, *file, **more: files.update([file[:2]]) or add(self, *file, **more))
        with Engine(settings.model_copy(update={"cache": False, "jobs": 1}), Mode.PREVIEW) as engine:
            summary = engine.update()
    return summary, {name: files[name] for name in summary.files}


class Site:
    is_checked = True  # turned off by the `once` marker, for tests that count or break what a build does

    def __init__(self, root, out=None):
        self.root = root
        self.out = out or root
        root.mkdir(parents=True, exist_ok=True)

    def write(self, name, text=None, mtime=LONG_AGO):
        path = self.root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        text = page() if text is None else text
        path.write_bytes(text if isinstance(text, bytes) else text.encode())
        if mtime is not None:
            os.utime(path, (mtime, mtime))
        return path

    def add(self, *names):
        for name in names:
            self.write(name)
        return self

    def settings(self, **values):
        return fsmap.Settings(**{"root": self.root, "base_url": BASE, "out": self.out, **values})

    def build(self, **values):
        """Builds the site, and checks that it would get the same bytes with every shortcut and cache off."""
        if not self.is_checked:
            return fsmap.build(self.settings(**values))
        with pytest.MonkeyPatch.context() as patch:
            clock = Clock.read()
            patch.setattr(Clock, "read", lambda: clock)
            expected, files = without_shortcuts(self.settings(**values))
            summary = fsmap.build(self.settings(**values))
        assert summary == expected
        assert {name: xml_of(self.out / name).replace(b"\r\n", b"\n") for name in summary.files} == files
        return summary

    def run(self, command, *arguments, **options):
        return run(command, self.root, "--base-url", BASE, "--out", self.out, *arguments, **options)

    def index(self):
        """The date of each part, by file name."""
        is_index, rows = listed_in(self.out / "sitemap.xml")
        return {url.rpartition("/")[2]: date for url, date in rows} if is_index else {}

    def entries(self):
        names = self.index() or ["sitemap.xml"]
        return [(url.removeprefix(BASE), date) for name in names for url, date in listed_in(self.out / name)[1]]

    def dates(self):
        return dict(self.entries())

    def urls(self):
        return sorted(url for url, _ in self.entries())

    def parts(self):
        """The text of each list of URLs, by file name."""
        return {name: xml_of(self.out / name) for name in self.index() or ["sitemap.xml"]}


@contextmanager
def temporary_site():
    """A site with a state folder of its own, for one example of a Hypothesis test. Fixtures last for all examples."""
    with tempfile.TemporaryDirectory() as folder, pytest.MonkeyPatch.context() as patch:
        for name in ("XDG_CACHE_HOME", "XDG_STATE_HOME", "WIN_PD_OVERRIDE_LOCAL_APPDATA"):
            patch.setenv(name, os.path.join(folder, name))
        yield Site(Path(folder, "site"))


def joined(pieces, most, fewest=0):
    """A strategy for a text, or bytes, that is made of some of these pieces."""
    empty = pieces[0][:0]
    return strategies.lists(strategies.sampled_from(pieces), min_size=fewest, max_size=most).map(empty.join)
