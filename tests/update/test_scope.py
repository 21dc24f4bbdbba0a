"""Tests an update of only some folders: what it must notice below them, and what it may leave alone."""

from fsmap.scan.walk import Scope
from fsmap.update.engine import Engine
from tests.dates.support import date, day
from tests.update.test_safeguards import settle


def test_the_folders_beside_and_below_are_left_for_a_later_update(site):
    names = ["a/1.html", "a/b/1.html", "a/b/deep/1.html", "a/c/1.html", "d/1.html"]
    site.add(*names)
    settle()
    with Engine(site.settings()) as engine:
        engine.update()
        for name in names:
            site.write(name, mtime=day(1))
        engine.update(Scope.of([b"a/b/"]))
        assert [url for url, lastmod in site.entries() if lastmod == date(1)] == ["/a/1.html", "/a/b/1.html"]
        engine.update()
        assert set(site.dates().values()) == {date(1)}


def test_each_change_to_an_ignore_file_reaches_the_folders_below_it(site):
    names = [f"a/deep/{number}.html" for number in range(8)]
    site.add(*names)
    settle()
    with Engine(site.settings()) as engine:
        engine.update()
        for ignored in [*names, *reversed(names)]:
            site.write("a/.sitemapignore", ignored.removeprefix("a/"))
            engine.update(Scope.of([b"a/"]))
            assert site.urls() == [f"/{name}" for name in names if name != ignored]


def test_the_folders_after_a_deleted_boundary_join_the_part_before_it(site):
    """Each page is alone in its folder, so nothing before it changes when it goes."""
    names = [f"{number:02}/page.html" for number in range(15)]
    site.add(*names)
    settle()
    with Engine(site.settings(urls_per_part=3)) as engine:
        engine.update()
        assert len(site.index()) > 2
        while len(names) > 4:
            gone = site.root / names.pop(1)
            gone.unlink()
            engine.update(Scope.of([f"{gone.parent.name}/".encode()]))
            assert site.urls() == [f"/{name}" for name in names]
