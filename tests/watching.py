"""Fixtures that start a watch, in a thread or as the command."""

import json
import subprocess
import threading
from contextlib import ExitStack, suppress

import pytest

import fsmap
from tests.support import BASE, FSMAP, wait_until

AN_HOUR = 3600  # between safety scans, so that none hides a lost event


class Watch:
    def __init__(self, site):
        self.site = site
        self.updates = []
        self.notices = []

    def wait_for(self, condition):
        """The published files may change or vanish while the condition reads them. Windows then refuses it."""

        def holds():
            with suppress(FileNotFoundError, PermissionError):
                return condition()

        return wait_until(holds)

    def wait_for_urls(self, *urls):
        self.wait_for(lambda: self.site.urls() == sorted(urls))

    def wait_for_notice(self, words):
        wait_until(lambda: any(words in notice for notice in self.notices))

    def check_it_hears(self, name):
        """Twice, since a scan that was due anyway could find the first edit."""
        for year, mtime in (("2001", 10**9), ("2004", 11 * 10**8)):
            self.site.write(name, mtime=mtime)
            self.wait_for(lambda year=year: self.site.dates().get(f"/{name}", "").startswith(year))


@pytest.fixture
def endings():
    with ExitStack() as stack:
        yield stack


@pytest.fixture
def watch(endings):
    """Starts `fsmap.watch` in a thread."""

    def start(site, is_ready=True, **values):
        watch, stop = Watch(site), threading.Event()
        updates = fsmap.watch(site.settings(**{"rescan": AN_HOUR, **values}), stop=stop, on_notice=watch.notices.append)
        thread = in_thread(lambda: watch.updates.extend(updates))
        endings.callback(thread.join)
        endings.callback(stop.set)
        wait_until(lambda: watch.updates or not is_ready)
        return watch

    return start


@pytest.fixture
def command(endings):
    """Starts `fsmap watch`."""

    def start(site, *flags, prefix=(), **options):
        watch = Watch(site)
        arguments = ["watch", site.root, "-u", BASE, "--out", site.out, "--rescan", str(AN_HOUR), *flags]
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "encoding": "utf-8"}
        watch.process = process = endings.enter_context(
            subprocess.Popen([*prefix, *FSMAP, *arguments], **pipes, **options)
        )
        endings.callback(in_thread(lambda: watch.updates.extend(map(json.loads, process.stdout))).join)
        endings.callback(in_thread(lambda: watch.notices.extend(process.stderr)).join)
        endings.callback(process.kill)
        watch.wait_for_notice("Watching")
        return watch

    return start


def in_thread(function):
    thread = threading.Thread(target=function, daemon=True)
    thread.start()
    return thread
