"""Tests when a file counts as absent, and when the build must stop instead."""

import errno
import os

import pytest

import fsmap
from fsmap.scan import walk
from tests.dates.support import commit, init
from tests.support import BASE, git, run


def fail_on(monkeypatch, function, name, number):
    """Make a function fail for the file or folder with this name."""
    module = os if hasattr(os, function) else walk
    real = getattr(module, function)

    def failing(path, *arguments, **options):
        if not isinstance(path, int) and os.path.basename(os.path.normpath(os.fsdecode(path))) == name:
            raise OSError(number, os.strerror(number))
        return real(path, *arguments, **options)

    monkeypatch.setattr(module, function, failing)


PLACES = pytest.mark.parametrize(("function", "name"), [("scandir", "blog"), ("stat_file", "peas.html")])


@PLACES
def test_a_failing_disk_stops_the_build_and_keeps_the_sitemap(site, monkeypatch, function, name):
    site.add("a.html", "blog/peas.html").build()
    before = site.parts()
    fail_on(monkeypatch, function, name, errno.EIO)
    with pytest.raises(fsmap.FsmapError, match=f"Cannot read .*{name}"):
        fsmap.build(site.settings())
    assert site.parts() == before


@PLACES
@pytest.mark.parametrize(
    ("number", "skipped"), [(errno.ENOENT, {}), (errno.ENOTDIR, {}), (errno.ELOOP, {"unreadable": 1})]
)
def test_what_vanishes_or_turns_into_a_loop_during_the_scan_is_left_out(
    site, monkeypatch, function, name, number, skipped
):
    site.add("a.html", "blog/peas.html")
    fail_on(monkeypatch, function, name, number)
    assert site.build().skipped == skipped
    assert site.urls() == ["/a.html"]


def test_the_hook_applies_only_tracked_rule_files_to_an_extra_url(site):
    site.add("a.html", "shop/draft.html").write("extra.txt", "/shop/draft.html\n")
    commit(init(site.root), 1)
    git(site.root, "rm", "--cached", "shop/draft.html")
    site.write("robots.txt", "User-agent: *\nDisallow: /shop/\n")
    hook = ("hook", site.root, "--base-url", BASE, "--extra-urls", site.root / "extra.txt")
    run(*hook, cwd=site.root)
    assert site.urls() == ["/a.html", "/shop/draft.html"]
    git(site.root, "add", "robots.txt")
    run(*hook, cwd=site.root)
    assert site.urls() == ["/a.html"]
