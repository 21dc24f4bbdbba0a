"""What the working directory holds, and which of its folders is the web root."""

import os
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from fsmap.init.files import Files
from fsmap.init.generators import SiteGenerator, find_generators
from fsmap.init.guess import Guess
from fsmap.init.hosts import Host, find_hosts

HERE = Path()
# Bundlers read `public` and write `dist`, so the order matters.
OUTPUT_FOLDERS = ("_site", "dist", "out", "build", "_build/html", "build/html", "public", "site")
_OTHER_FOLDERS = ("www", "public_html", "htdocs", "html", "web", "docs", ".")


@dataclass(frozen=True)
class Project:
    files: Files
    generators: list[SiteGenerator]
    hosts: list[Host]

    @classmethod
    def read(cls) -> Self:
        files = Files()
        return cls(files, find_generators(files), find_hosts(files, HERE))

    def guess_root(self) -> Guess | None:
        return next((Guess("root", folder.as_posix(), reason) for folder, reason in self._roots()), None)

    def generator_of(self, root: Path) -> SiteGenerator | None:
        return next((each for each in self.generators if _is_same(each.output, root)), None)

    def host_of(self, root: Path) -> Host | None:
        hosts = [*self.hosts, *find_hosts(self.files, root)]
        serving = [host for host in hosts if host.served and _is_same(host.served, root)]
        return next(iter(serving or hosts), None)

    def _roots(self) -> Iterator[tuple[Path, str]]:
        """The likeliest first."""
        named = [(host.served, f"{host.name} serves it, by {host.file}", host.file) for host in self.hosts]
        named += [(each.output, f"{each.name} builds into it, by {each.file}", each.file) for each in self.generators]
        yield from ((folder, reason) for folder, reason, _ in named if folder and os.path.isdir(folder))
        yield from ((folder, reason) for folder, reason, file in named if folder and file.parent == HERE)
        # Beside a package.json, index.html is more often a bundler's source than a page.
        first = () if os.path.exists("package.json") else (".",)
        for folder in map(Path, (*first, *OUTPUT_FOLDERS, *_OTHER_FOLDERS)):
            if os.path.isfile(folder / "index.html"):
                yield folder, "it holds index.html"
        yield from ((folder, reason) for folder, reason, _ in named if folder)  # such as docs that are not built yet
        for folder in map(Path, (*OUTPUT_FOLDERS, *_OTHER_FOLDERS)):
            if page := min(folder.glob("*.htm*"), default=None):
                yield folder, f"it holds {page.name}"


def _is_same(one: Path, other: Path) -> bool:
    return os.path.realpath(one) == os.path.realpath(other)
