"""The sites, made once. One has real files of about 3 KB, and the others are hard links to those."""

import os
import random
import shutil
import sys
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import cycle, islice
from pathlib import Path

MILLION = 1_000_000
PER_FOLDER = 100
_SINCE, _YEAR = 1_600_000_000, 365 * 24 * 60 * 60
_LINKS = "".join(f'<li><a href="/section-{number:02}/">Section {number}</a></li>' for number in range(12))
_TEXT = '<p>Sow the seed <em>thinly</em> in drills, and keep it moist. See the <a href="../">calendar</a>.</p>\n' * 21
_PAGE = f"""<!doctype html>
<html lang="en"><head><meta charset="utf-8"><title>Page {{0}} | Example</title>
<meta name="viewport" content="width=device-width"><meta name="description" content="About page {{0}}">
<link rel="stylesheet" href="/style.css"></head>
<body><nav><ul>{_LINKS}</ul></nav><main><h1>Page {{0}}</h1>
{_TEXT}</main><footer>Example</footer></body></html>
"""


def usual_path(number: int) -> str:
    return f"section-{number // 10_000:02}/topic-{number // PER_FOLDER % 100:02}/page-{number}.html"


@dataclass(frozen=True)
class Sites:
    folder: Path
    shrink: int

    def size(self, pages: int) -> int:
        return max(pages // self.shrink, 10)

    def usual(self, pages: int = MILLION) -> Path:
        if pages == MILLION:
            return self._site("real", pages, usual_path, _write)
        return self._linked(f"usual-{pages}", pages, usual_path)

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


def _write(path: str, number: int) -> None:
    with open(path, "w", encoding="utf-8") as file:
        file.write(_PAGE.format(number))
    mtime = _SINCE + number * 7_919_993 % (3 * _YEAR)  # scattered, so that no date is formatted once and reused
    os.utime(path, (mtime, mtime))
