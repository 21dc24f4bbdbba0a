"""Finds the file on disk for a part that an index names by its URL."""

import os
from pathlib import Path
from urllib.parse import unquote, urlsplit

from fsmap.sitemap.source import MissingError

_MAX_DEPTH = 16


def file_of_part(url: str, index: Path, index_folder: str) -> Path:
    """Return the file under the index's folder whose relative path is the longest suffix of the URL's path.

    `index_folder` is the URL at which that folder is served. Raises `MissingError` if no file matches.
    """
    path = urlsplit(url).path.removeprefix(urlsplit(index_folder).path)
    segments = [unquote(segment, errors="surrogateescape") for segment in path.split("/")[-_MAX_DEPTH:]]
    for start in range(len(segments)):
        ending = segments[start:]
        if not all(map(_is_plain_name, ending)):
            continue
        file = index.parent.joinpath(*ending)
        # A part like en/sitemap.xml or sitemap.xml?page=2 has the name of the index, but is another file.
        only_shares_name = file == index and (start > 0 or "?" in url)
        if os.path.exists(file) and not only_shares_name:
            return file
    raise MissingError(f"{url} has no file beside the index")


def file_served_at(url: str, index: Path, index_folder: str) -> Path | None:
    """Return the file that is served at exactly this URL's path, or None if there is none.

    `index_folder` is the URL at which the index's folder is served. For a URL outside that folder, parent folders on
    disk are searched, but only while their names match the segments of `index_folder`.
    """
    segments = _path_segments(url)
    folder_segments = _path_segments(index_folder)[:-1]
    folder = index.parent
    if not _starts_with(segments, folder_segments):
        folder = Path(os.path.abspath(index)).parent
    while not _starts_with(segments, folder_segments):
        if folder_segments.pop() != folder.name:
            return None
        folder = folder.parent

    names = segments[len(folder_segments) :]
    if not all(map(_is_plain_name, names)):
        return None
    file = folder.joinpath(*names)
    only_shares_name = file == index and "?" in url
    if only_shares_name or not os.path.exists(file):
        return None
    return file


def _starts_with(segments: list[str], prefix: list[str]) -> bool:
    return segments[: len(prefix)] == prefix


def _path_segments(url: str) -> list[str]:
    return [unquote(segment, errors="surrogateescape") for segment in urlsplit(url).path.split("/")[1:]]


def _is_plain_name(segment: str) -> bool:
    """Return whether a segment of a URL is an ordinary file name. An index must not lead out of its folder."""
    return segment not in ("", "..") and Path(segment).name == segment
