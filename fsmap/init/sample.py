"""A sample of the built site's pages: the shallowest, with what each says."""

import os
from collections import deque
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from fsmap.pages.facts import Facts, Wanted
from fsmap.pages.read import read_facts
from fsmap.pages.spelling import links_in
from fsmap.settings import Settings
from fsmap.sitemap.extensions import extensions_in_use
from fsmap.urls import encode_path, html_stem

NO_BASE = "https://unknown.invalid/"  # stands in until the base URL is settled
_SAMPLED_PAGES = 50
_SAMPLED_FOLDERS = 500


class SampledPage(NamedTuple):
    file: Path
    path: bytes  # in the site
    facts: Facts

    def links(self, base: str) -> list[str]:
        return links_in(os.fsencode(self.file), base + encode_path(self.path))


def sample_of(root: Path) -> list[SampledPage]:
    """Without redirect stubs. The facts include what every extension finds."""
    everything = Settings(root=root, base_url=NO_BASE, alternates=True, images=True, videos=True, news="a")
    wanted = Wanted(extensions=tuple(extensions_in_use(everything)))
    sample = []
    for file in islice(_shallowest_pages(root), _SAMPLED_PAGES):
        path = os.fsencode(file.relative_to(root).as_posix())
        with suppress(OSError):  # the build will warn of it
            reading = read_facts(os.fsencode(file), path, file.stat().st_size, wanted)
            sample.append(SampledPage(file, path, reading.facts))
    return [page for page in sample if not page.facts.redirect]


def _shallowest_pages(root: Path) -> Iterator[Path]:
    folders = deque([root])
    for _ in range(_SAMPLED_FOLDERS):
        with suppress(OSError):
            for path in sorted(folders.popleft().iterdir()) if folders else ():
                if path.name.startswith(".") or path.name == "node_modules":
                    continue
                if path.is_dir():
                    folders.append(path)
                elif html_stem(os.fsencode(path.name)) and path.is_file():
                    yield path
