"""What lies in the output folder now."""

import os
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Self

from fsmap.atomic import STAGED_SUFFIX
from fsmap.errors import FsmapError
from fsmap.scan.signature import Signature, signature_of, stat_file
from fsmap.sitemap.format import digest_of, marker_in
from fsmap.sitemap.partition import news_name, part_name_pattern
from fsmap.sitemap.source import read

NOT_OURS = ""  # in place of a digest
PartDigests = dict[str, tuple[Signature, str]]  # by file name. A digest holds for as long as the signature does


@dataclass(frozen=True)
class OutFolder:
    path: Path
    parts: PartDigests  # every file that is named like a part
    leftovers: list[str]  # staged by a run that was killed
    other_sitemaps: list[str]  # other files that are named like a sitemap

    @classmethod
    def read(cls, path: Path, stem: str, remembered: PartDigests) -> Self:
        names = [n for n in (os.listdir(path) if path.is_dir() else ()) if "sitemap" in n or stem in n or n[0] == "."]
        parts = {}
        for name in filter(part_name_pattern(stem).fullmatch, names):
            try:
                signature = signature_of(stat_file(f"{path}{os.sep}{name}"))
            except FileNotFoundError:
                continue
            old_signature, digest = remembered.get(name, (None, NOT_OURS))
            parts[name] = signature, digest if signature == old_signature else _digest(path / name, stem)
        leftovers = [name for name in names if name.startswith(".") and name.endswith(STAGED_SUFFIX)]
        named = (name for name in names if name.endswith((".xml", ".xml.gz")))
        others = [
            name for name in named if name not in parts or (name == news_name(stem) and parts[name][1] == NOT_OURS)
        ]
        return cls(path, parts, leftovers, sorted(name for name in others if name.startswith("sitemap")))

    def digest(self, name: str) -> str | None:
        """Of a part as it is on disk. None if there is no such file."""
        return self.parts[name][1] if name in self.parts else None

    @cached_property
    def own_parts(self) -> dict[str, str]:
        """The digests of the parts that fsmap wrote under this name."""
        return {name: digest for name, (_, digest) in sorted(self.parts.items()) if digest != NOT_OURS}


def _digest(path: Path, stem: str) -> str:
    try:
        data = read(path)
    except FsmapError:
        return NOT_OURS
    marker = marker_in(data)
    return digest_of(data) if marker and marker.name == stem else NOT_OURS
