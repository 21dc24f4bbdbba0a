"""The sites, made once. Of those with small pages, one has real files, and the others are hard links to those."""

import os
import random
import shutil
import sys
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from itertools import cycle, islice
from pathlib import Path

from benchmarks.pages import PER_FOLDER, lifelike_page, rule_files, small_page, usual_path

MILLION = 1_000_000
_SINCE, _YEAR = 1_600_000_000, 365 * 24 * 60 * 60


@dataclass(frozen=True)
class Sites:
    folder: Path
    shrink: int

    def size(self, pages: int) -> int:
        return max(pages // self.shrink, 10)

    def usual(self, pages: int = MILLION) -> Path:
        if pages == MILLION:
            return self._site("real", pages, usual_path, partial(_write, small_page))
        return self._linked(f"usual-{pages}", pages, usual_path)

    def small(self, pages: int) -> Path:
        """As `usual`, without first making the million."""
        return self._site(f"small-{pages}", pages, usual_path, partial(_write, small_page))

    def lifelike(self, pages: int) -> Path:
        root = self._site(f"lifelike-{pages}", pages, usual_path, partial(_write, lifelike_page))
        for name, text in rule_files().items():
            (root / name).write_text(text, encoding="utf-8")
        return root

    def copy_of(self, site: Path) -> Path:
        """A copy of someone's site, whose files the benchmarks may rewrite."""
        shutil.rmtree(copy := self.folder / "copy", ignore_errors=True)
        return Path(shutil.copytree(site, copy, symlinks=True))

    def flat(self, pages: int) -> Path:
        return self._linked("flat", pages, "page-{}.html".format)

    def deep(self, pages: int, depth: int) -> Path:
        def path(number: int) -> str:
            tower, level = divmod(number // PER_FOLDER, depth)
            return f"{tower}/{'d/' * level}page-{number}.html"

        return self._linked("deep", pages, path)

    def a_folder_each(self, pages: int) -> Path:
        return self._linked("folders", pages, lambda number: usual_path(number).replace(".html", "/index.html"))

    def _linked(self, name: str, pages: int, path_of: Callable[[int], str]) -> Path:
        real = self.usual()
        sources = cycle(range(self.size(MILLION)))
        return self._site(name, pages, path_of, lambda path, _: os.link(f"{real}/{usual_path(next(sources))}", path))

    def _site(self, name: str, pages: int, path_of: Callable[[int], str], make: Callable[[str, int], None]) -> Path:
        root, unfinished = self.folder / name, self.folder / "unfinished"
        if not root.exists():
            print(f"Making {root}", file=sys.stderr)
            shutil.rmtree(unfinished, ignore_errors=True)
            folder = ""
            for number in range(self.size(pages)):
                path = f"{unfinished}/{path_of(number)}"
                if folder != (folder := path.rpartition("/")[0]):
                    os.makedirs(folder, exist_ok=True)
                make(path, number)
            unfinished.rename(root)
        return root

    def some_pages(self, root: Path, pages: int, count: int) -> Iterator[Path]:
        """From all over a site of the usual layout, and the same in every run."""
        dice = random.Random(0)
        return islice(iter(lambda: root / usual_path(dice.randrange(self.size(pages))), None), count)


def _write(page: Callable[[int], str], path: str, number: int) -> None:
    with open(path, "w", encoding="utf-8") as file:
        file.write(page(number))
    mtime = _SINCE + number * 7_919_993 % (3 * _YEAR)  # scattered, so that no date is formatted once and reused
    os.utime(path, (mtime, mtime))
