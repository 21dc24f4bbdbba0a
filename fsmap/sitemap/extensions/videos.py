"""`--videos`: the videos that each page describes or shows."""

import os
import re
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, Any

from fsmap.dates import w3c
from fsmap.pages.video import Video
from fsmap.sitemap.extensions.extension import ListedPage, PageExtension
from fsmap.sitemap.tags import Tag, shown
from fsmap.tally import Tally

if TYPE_CHECKING:
    from fsmap.pages.parsed import ParsedPage

_LONGEST_TITLE, _LONGEST_DESCRIPTION, _MOST_SECONDS = 100, 2048, 28_800
_NUMBER = r"(\d{1,9}(?:\.\d{1,9})?)"
_DURATION = re.compile(rf"(?:P(?:0+Y)?(?:0+M)?(?:0+D)?T(?:{_NUMBER}H)?(?:{_NUMBER}M)?)?(?:{_NUMBER}S?)?", re.I | re.A)
_HOW_TO_GIVE = {
    "address of a file or a player": "contentUrl or embedUrl in JSON-LD, other than the page's own URL",
    "thumbnail": "a poster, or thumbnailUrl in JSON-LD",
    "title": "name in JSON-LD, or a title for the page",
    "description": "description in JSON-LD, or a meta description for the page",
}

_Found = list[list[tuple[Any, ...]]]  # the fields of `Descriptions`, each as a list of videos


class Videos(PageExtension[_Found]):
    prefix = "video"
    namespace = "http://www.google.com/schemas/sitemap-video/1.1"

    @property
    def is_on(self) -> bool:
        return self.settings.videos

    def read(self, page: "ParsedPage") -> _Found:
        from fsmap.pages.declared.videos import videos_in  # which loads the parser

        found = videos_in(page)
        return [list(map(tuple, videos)) for videos in (*found[:3], [found.page])] if found else []

    def tags(self, found: _Found, page: ListedPage, tally: Tally) -> Iterable[Tag]:
        json_ld, open_graph, elements, (own,) = ([_tidied(Video(*v), page) for v in videos] for videos in found)
        for video in _each_once(json_ld, open_graph, elements):
            video = video.filled_from(own)
            required = (video.files or video.player, video.thumbnail, video.title, video.description)
            missing = [field for field, value in zip(_HOW_TO_GIVE, required, strict=True) if not value]
            for field in missing:
                tally.warn(f"Left out a video that has no {field} (give {_HOW_TO_GIVE[field]})", os.fsdecode(page.path))
            if not missing:
                yield Tag("video:video", tuple(Tag(f"video:{name}", text) for name, text in _fields(video) if text))


def _tidied(video: Video, page: ListedPage) -> Video:
    """With absolute URLs, and without what a sitemap cannot hold."""
    player = page.url_for(video.player)
    return video._replace(
        files=tuple(url for url in map(page.url_for, video.files) if url not in ("", page.url)),
        player="" if player == page.url else player,
        thumbnail=page.url_for(video.thumbnail),
        title=shown(video.title, _LONGEST_TITLE),
        description=shown(video.description, _LONGEST_DESCRIPTION),
    )


def _each_once(json_ld: list[Video], open_graph: list[Video], elements: list[Video]) -> list[Video]:
    """The videos, where later descriptions of one fill the gaps in the first."""
    videos: list[Video] = []
    for source in (json_ld, open_graph, elements):
        for new in source:
            same = [position for position, old in enumerate(videos) if _addresses(old) & _addresses(new)]
            if not same and len(videos) == 1 and _completes(new, videos[0], is_main=source is open_graph):
                same = [0]
            if same:
                old = videos[same[0]]
                videos[same[0]] = old.filled_from(new)._replace(files=old.files + new.files)
            else:
                videos.append(new)
    return videos


def _completes(new: Video, only: Video, is_main: bool) -> bool:
    """Whether `new` tells where the page's only video is: for the first time, or as the player for its file.

    The latter holds only for Open Graph, which describes the page's main video.
    """
    return not _addresses(only) or (is_main and not (new.files and only.files) and not (new.player and only.player))


def _addresses(video: Video) -> set[str]:
    return {*video.files, video.player} - {""}


def _fields(video: Video) -> Iterator[tuple[str, str]]:
    """In the schema's order."""
    yield from (("thumbnail_loc", video.thumbnail), ("title", video.title), ("description", video.description))
    yield from (("content_loc", video.files[0] if video.files else ""), ("player_loc", video.player))
    yield "duration", _seconds(video.duration)
    yield "expiration_date", w3c.parse(video.expires) or ""
    yield "publication_date", w3c.parse(video.published) or ""


def _seconds(duration: str) -> str:
    """`90` for `PT1M30S` or `90`. Empty for what is neither, or is out of Google's range."""
    found = _DURATION.fullmatch(duration)
    hours, minutes, seconds = (float(number or 0) for number in found.groups()) if found else (0, 0, 0)
    total = round(3600 * hours + 60 * minutes + seconds)
    return str(total) if 1 <= total <= _MOST_SECONDS else ""
