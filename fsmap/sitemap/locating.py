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


def file_served_at(url: str, index: Path, index_folder: str) -> Path | None:
    """The file at just this address, given where the index's folder is served.

    It is sought above that folder only as far as the folders on disk have the names that they have in the address.
    """
    folder, own = Path(os.path.abspath(index)).parent, _steps(index_folder)[:-1]
    steps = _steps(url)
    is_inside = steps[: len(own)] == own
    while steps[: len(own)] != own:
        if own.pop() != folder.name:
            return None
        folder = folder.parent
    if not all(map(_is_plain_name, steps[len(own) :])):
        return None
    file = (index.parent if is_inside else folder).joinpath(*steps[len(own) :])
    return file if os.path.exists(file) and not (file == index and "?" in url) else None


def _steps(url: str) -> list[str]:
    return [unquote(step, errors="surrogateescape") for step in urlsplit(url).path.split("/")[1:]]


def _is_plain_name(step: str) -> bool:
    """An index must not lead out of its folder."""
    return step not in ("", "..") and Path(step).name == step
