"""Makes the benchmarks' sites, once. The large ones are hard links to the files of one site of a million pages."""

import os
import random
import shutil
import sys
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from itertools import cycle
from pathlib import Path

from benchmarks.pages import PER_FOLDER, lifelike_page, rule_files, small_page, usual_path

MILLION = 1_000_000
_SINCE = 1_600_000_000
_YEAR = 365 * 24 * 60 * 60


@dataclass(frozen=True)
class Sites:
    folder: Path
    shrink: int

    def size(self, pages: int) -> int:
        return max(pages // self.shrink, 10)

    def usual(self, pages: int = MILLION) -> Path:
        """Return a site of small pages, 100 to a folder."""
        if pages == MILLION:
            return self._site("real", pages, usual_path, partial(_write, small_page))
        return self._linked(f"usual-{pages}", pages, usual_path)

    def small(self, pages: int) -> Path:
        """Return a site like `usual`, without first making the million pages."""
        return self._site(f"small-{pages}", pages, usual_path, partial(_write, small_page))

    def lifelike(self, pages: int) -> Path:
        root = self._site(f"lifelike-{pages}", pages, usual_path, partial(_write, lifelike_page))
        for name, text in rule_files().items():
            (root / name).write_text(text, encoding="utf-8")
        return root

    def copy_of(self, site: Path) -> Path:
        """Return a copy of someone's site, whose files the benchmarks may rewrite."""
        copy = self.folder / "copy"
        shutil.rmtree(copy, ignore_errors=True)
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
        root = self.folder / name
        unfinished = self.folder / "unfinished"
        if not root.exists():
            print(f"Making {root}", file=sys.stderr)
            shutil.rmtree(unfinished, ignore_errors=True)
            last_folder = ""
            for number in range(self.size(pages)):
                path = f"{unfinished}/{path_of(number)}"
                folder = os.path.dirname(path)
                if folder != last_folder:
                    os.makedirs(folder, exist_ok=True)
                    last_folder = folder
                make(path, number)
            unfinished.rename(root)
        return root

    def some_pages(self, root: Path, pages: int, count: int) -> Iterator[Path]:
        """Yield pages from all over a site of the usual layout. They are the same in every run."""
        dice = random.Random(0)
        for _ in range(count):
            yield root / usual_path(dice.randrange(self.size(pages)))


def touch(page: Path) -> Path:
    """Move a page's mtime on by a second, as an edit would."""
    mtime = page.stat().st_mtime + 1
    os.utime(page, (mtime, mtime))
    return page


def _write(page: Callable[[int], str], path: str, number: int) -> None:
    with open(path, "w", encoding="utf-8") as file:
        file.write(page(number))
    # The mtimes are scattered, so that no date can be formatted once and reused.
    mtime = _SINCE + number * 7_919_993 % (3 * _YEAR)
    os.utime(path, (mtime, mtime))
