"""Finds on disk the parts that an index names by URL."""

import os
from pathlib import Path
from urllib.parse import unquote, urlsplit

from fsmap.sitemap.source import MissingError

_MAX_DEPTH = 16


def file_of_part(url: str, index: Path, index_folder: str) -> Path:
    """The file under the index's folder whose path is the longest ending of the URL's."""
    path = urlsplit(url).path.removeprefix(urlsplit(index_folder).path)
    steps = [unquote(step, errors="surrogateescape") for step in path.split("/")[-_MAX_DEPTH:]]
    for start in range(len(steps)):
        if all(map(_is_plain_name, steps[start:])):
            file = index.parent.joinpath(*steps[start:])
            is_namesake = file == index and (start > 0 or "?" in url)  # like en/sitemap.xml or sitemap.xml?page=2
            if os.path.exists(file) and not is_namesake:
                return file
    raise MissingError(f"{url} has no file beside the index")


def _is_plain_name(step: str) -> bool:
    """An index must not lead out of its folder."""
    return step not in ("", "..") and Path(step).name == step
