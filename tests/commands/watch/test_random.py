"""Whatever happens to the tree, the watch comes to publish what a fresh build would."""

import os
import random
import re
import shutil
import time

import pytest

from tests.sitemap.extensions.support import HOUR, NOW, links, meta, w3c
from tests.support import LONG_AGO, Site, needs_all_events, page

pytestmark = pytest.mark.long

FOLDERS = ("a", "b", "c")
NAMES = ("index.html", "a.html", "b.html", "one.html", "two.html", "three.html", "paper.pdf")
PATTERNS = ("a/", "/b", "one.html", "!one.html", "t*", "c/*.html", "")
SETTINGS = {"urls_per_part": 5, "file_urls": "bare", "allow_shrink": True}
EXTENSIONS = {"images": True, "videos": True, "news": "Seeds", "locales": "en=a,de=b"}


class Meddler:
    def __init__(self, site, outside, seed):
        self._site, self._outside, self._random = site, outside, random.Random(seed)
        self._count = 0
        outside.mkdir()

    def do_something(self):
        self._count += 1
        often = [self.write, self.write, self.touch, self.delete, self.rename, self.replace, self.turn_noindex]
        rarely = [self.move_in, self.move_out, self.out_and_back, self.exchange, self.move_within, self.remove_tree]
        self._random.choice([*often * 3, *rarely, self.edit_ignore_file, self.edit_robots])()

    def write_in_every_folder(self):
        """Shows whether a move has left any folder unheard."""
        for folder in [path for path in self._site.root.rglob("*") if path.is_dir()]:
            self._site.write(folder / "probe.html", mtime=LONG_AGO + self._count)

    def write(self, head=""):
        declared, shown = self._extras()
        self._site.write(self._new_page(), page(f"{self._count}{shown}", head + declared), LONG_AGO + self._count)

    def _extras(self):
        """For the head and the body: links to pages that may not exist, or may disagree, a date and a video."""
        pick, name = self._random, self._new_page()
        codes = pick.sample(["en", "de", "fr", "x_default"], pick.choice([0, 0, 1, 2]))
        head = links(**{code: "/" + pick.choice([self._new_page(), self._new_folder() + name]) for code in codes})
        head += meta("article:published_time", w3c(NOW - pick.randrange(100) * HOUR)) * pick.randrange(2)
        head += meta("og:locale", "en") + meta("og:description", "About") * pick.randrange(2)
        return head, pick.choice(["", f'<img srcset="{name}.png">', f'<video src="{name}.mp4" poster="p.png"></video>'])

    def turn_noindex(self):
        self.write('<meta name="robots" content="noindex">')

    def touch(self):
        for path in self._some_page():
            os.utime(path, (LONG_AGO, LONG_AGO + self._count))

    def delete(self):
        for path in self._some_page():
            path.unlink()

    def rename(self):
        for path in self._some_page():
            (target := self._site.root / self._new_page()).parent.mkdir(parents=True, exist_ok=True)
            path.replace(target)

    def replace(self):
        """As rsync does."""
        for path in self._some_page():
            self._site.write(path.with_name(f".{path.name}.Xy12"), page(self._count), LONG_AGO + self._count).replace(
                path
            )

    def move_in(self):
        Site(tree := self._outside / str(self._count)).add("one.html", "a/index.html", "b/c/two.html")
        self._place(tree)

    def move_out(self):
        for folder in self._some_folder():
            folder.rename(self._outside / str(self._count))

    def out_and_back(self):
        for folder in self._some_folder():
            folder.rename(self._outside / str(self._count)).rename(folder)

    def exchange(self):
        first, second = (self._site.root / name for name in self._random.sample(FOLDERS, 2))
        if first.exists() and second.exists():
            aside = first.rename(self._site.root / "aside")
            second.rename(first)
            aside.rename(second)

    def move_within(self):
        for folder in self._some_folder():
            target = self._site.root / self._new_folder() / self._random.choice(FOLDERS)
            if target.parent.exists() and not target.exists() and folder not in target.parents:
                folder.rename(target)

    def remove_tree(self):
        for folder in self._some_folder():
            shutil.rmtree(folder)

    def edit_ignore_file(self):
        self._site.write(f"{self._new_folder()}.sitemapignore", "\n".join(self._random.sample(PATTERNS, 2)))

    def edit_robots(self):
        self._site.write("robots.txt", f"User-agent: *\nDisallow: /{self._new_folder()}{self._random.choice('abot')}")

    def _place(self, tree):
        target = self._site.root / self._new_folder() / self._random.choice(FOLDERS)
        shutil.rmtree(target, ignore_errors=True)
        target.parent.mkdir(parents=True, exist_ok=True)
        tree.rename(target)

    def _new_folder(self):
        return "".join(f"{step}/" for step in self._random.choices(FOLDERS, k=self._random.randrange(3)))

    def _new_page(self):
        return self._new_folder() + self._random.choice(NAMES)

    def _some_page(self):
        return self._one_of(path for path in self._site.root.rglob("*") if path.name in NAMES)

    def _some_folder(self):
        return self._one_of(path for path in self._site.root.rglob("*") if path.is_dir())

    def _one_of(self, paths):
        paths = sorted(paths)
        return self._random.sample(paths, min(len(paths), 1))


@needs_all_events
@pytest.mark.parametrize(
    ("seed", "rounds", "operations", "more"),
    [
        (1, 30, 1, {}),
        (2, 20, 4, {}),
        (3, 20, 12, {}),
        pytest.param(4, 25, 400, {}, id="10000-operations"),
        pytest.param(5, 25, 3, EXTENSIONS, id="locales"),
        pytest.param(6, 25, 3, EXTENSIONS | {"alternates": True}, id="alternates"),
    ],
)
def test_the_parts_come_to_equal_a_fresh_builds(site, tmp_path, watch, monkeypatch, seed, rounds, operations, more):
    if "news" in more:
        monkeypatch.setenv("SOURCE_DATE_EPOCH", str(NOW))
    settings = SETTINGS | more
    meddler = Meddler(site.add("stays.html"), tmp_path / "outside", seed)
    for _ in range(30):
        meddler.write()
    watching = watch(site, **settings)

    def wait_for_agreement():
        fresh = Site(site.root, tmp_path / "fresh")
        shutil.rmtree(fresh.out, ignore_errors=True)
        fresh.build(**settings, cache=False)
        expected = fresh.parts()
        watching.wait_for(lambda: site.parts() == expected)

    for _ in range(rounds):
        for _ in range(operations):
            meddler.do_something()
        wait_for_agreement()
        meddler.write_in_every_folder()
        wait_for_agreement()
    assert len(watching.updates) > rounds / 3


@pytest.mark.parametrize("lastmod", ["mtime", "content"])
@pytest.mark.parametrize("alternates", [False, True])
@pytest.mark.parametrize("seed", range(2))
def test_a_cached_build_equals_an_uncached_one(site, tmp_path, monkeypatch, seed, alternates, lastmod):
    """`Site.build` makes the comparison."""
    meddler, seen = Meddler(site.add("stays.html"), tmp_path / "outside", seed), set()
    real = time.time_ns  # the cache distrusts files that changed a moment ago
    monkeypatch.setattr(time, "time_ns", lambda: real() + 10**10)
    for _ in range(40):
        meddler.write()
    for step in range(25):
        monkeypatch.setenv("SOURCE_DATE_EPOCH", str(NOW + step * 3 * HOUR))
        site.build(**SETTINGS, **EXTENSIONS, alternates=alternates, lastmod=lastmod)
        seen.update(re.findall(rb"<(xhtml|image|video|news):", b"".join(site.parts().values())))
        for _ in range(3):
            meddler.do_something()
    assert len(seen) == 4
