"""What lies in the output folder now."""

import os
from dataclasses import dataclass
from pathlib import Path

from fsmap.errors import FsmapError
from fsmap.scan.runs import Stat
from fsmap.scan.walk import stat_of
from fsmap.sitemap.partition import part_name_pattern
from fsmap.sitemap.record import read
from fsmap.sitemap.text import digest_of, marker_in
from fsmap.staging import STAGED_SUFFIX

NOT_OURS = ""  # in place of a digest
Known = dict[str, tuple[Stat, str]]  # the digest of each file, while its stat holds


@dataclass(frozen=True)
class OutFolder:
    path: Path
    known: Known  # of the files that have a part's name
    litter: list[str]  # what a run that was killed had staged
    neighbours: list[str]  # other files that look like sitemaps

    @classmethod
    def look(cls, path: Path, stem: str, remembered: Known) -> "OutFolder":
        names = [n for n in (os.listdir(path) if path.is_dir() else ()) if "sitemap" in n or stem in n or n[0] == "."]
        is_part = part_name_pattern(stem).fullmatch
        known = {}
        for name in filter(is_part, names):
            try:
                stat = stat_of(os.stat(f"{path}{os.sep}{name}"))
            except FileNotFoundError:
                continue
            old_stat, digest = remembered.get(name, (None, NOT_OURS))
            known[name] = stat, digest if stat == old_stat else _digest(path / name, stem)
        litter = [name for name in names if name.startswith(".") and name.endswith(STAGED_SUFFIX)]
        neighbours = [name for name in names if name not in known and name.endswith((".xml", ".xml.gz"))]
        return cls(path, known, litter, sorted(name for name in neighbours if name.startswith("sitemap")))

    def digest(self, name: str) -> str | None:
        """None if there is no such file."""
        return self.known[name][1] if name in self.known else None

    @property
    def own_parts(self) -> dict[str, str]:
        return {name: digest for name, (_, digest) in sorted(self.known.items()) if digest != NOT_OURS}


def _digest(path: Path, stem: str) -> str:
    try:
        data = read(path)
    except FsmapError:
        return NOT_OURS
    marker = marker_in(data)
    return digest_of(data) if marker and marker.name == stem else NOT_OURS
