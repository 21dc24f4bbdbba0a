"""Lists the videos that each page describes or shows, for `--videos`."""

import os
import re
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

from fsmap import messages
from fsmap.dates import w3c
from fsmap.scan.tally import Tally
from fsmap.sitemap.extensions.extension import ListedPage, PageExtension
from fsmap.sitemap.extensions.video_markup import Video, videos_in
from fsmap.sitemap.tags import Tag, shown

if TYPE_CHECKING:
    from fsmap.pages.parsed import ParsedPage

_LONGEST_TITLE = 100
_LONGEST_DESCRIPTION = 2048
_MAX_SECONDS = 28_800
_NUMBER = r"(\d{1,9}(?:\.\d{1,9})?)"
_DURATION = re.compile(rf"(?:P(?:0+Y)?(?:0+M)?(?:0+D)?T(?:{_NUMBER}H)?(?:{_NUMBER}M)?)?(?:{_NUMBER}S?)?", re.I | re.A)

# These are the fields that Google requires, each with the way to add it to a page.
_REQUIRED_FIELDS = {
    "file or player URL": "contentUrl or embedUrl in JSON-LD, other than the page's own URL",
    "thumbnail": "a poster, or thumbnailUrl in JSON-LD",
    "title": "name in JSON-LD, or a title for the page",
    "description": "description in JSON-LD, or a meta description for the page",
}

# The cache holds only built-in types, so each field of `PageVideos` is stored as a list of plain tuples.
_CachedVideos = list[list[tuple[Any, ...]]]


class Videos(PageExtension[_CachedVideos]):
    prefix = "video"
    namespace = "http://www.google.com/schemas/sitemap-video/1.1"

    @property
    def is_on(self) -> bool:
        return self.settings.videos

    def read(self, page: "ParsedPage") -> _CachedVideos:
        videos = videos_in(page)
        if videos is None:
            return []
        groups = (videos.json_ld, videos.open_graph, videos.elements, [videos.defaults])
        return [list(map(tuple, group)) for group in groups]

    def tags(self, data: _CachedVideos, page: ListedPage, tally: Tally) -> Iterable[Tag]:
        groups = []
        for group in data:
            groups.append([_cleaned(Video(*fields), page) for fields in group])
        json_ld, open_graph, elements, (defaults,) = groups

        for video in _merge_duplicates(json_ld, open_graph, elements):
            video = video.filled_from(defaults)
            missing = _missing_fields(video)
            for field in missing:
                tally.report(
                    messages.VIDEO_INCOMPLETE, os.fsdecode(page.path), field=field, fix=_REQUIRED_FIELDS[field]
                )
            if not missing:
                yield _tag_for(video)


def _cleaned(video: Video, page: ListedPage) -> Video:
    """Return a copy with absolute URLs, and without the URLs and text that a sitemap cannot hold."""
    player = page.url_for(video.player)
    return video._replace(
        files=tuple(url for url in map(page.url_for, video.files) if url not in ("", page.url)),
        player="" if player == page.url else player,
        thumbnail=page.url_for(video.thumbnail),
        title=shown(video.title, _LONGEST_TITLE),
        description=shown(video.description, _LONGEST_DESCRIPTION),
    )


def _merge_duplicates(json_ld: list[Video], open_graph: list[Video], elements: list[Video]) -> list[Video]:
    """Return each video once. Later descriptions of a video fill the gaps in its first one."""
    videos: list[Video] = []
    for group in (json_ld, open_graph, elements):
        for new in group:
            position = _position_of_same(new, videos, is_open_graph=group is open_graph)
            if position is None:
                videos.append(new)
            else:
                old = videos[position]
                videos[position] = old.filled_from(new)._replace(files=old.files + new.files)
    return videos


def _position_of_same(new: Video, videos: list[Video], is_open_graph: bool) -> int | None:
    """Return the position of the video that `new` also describes, if there is one."""
    new_urls = _urls(new)
    for position, old in enumerate(videos):
        if _urls(old) & new_urls:
            return position
    if len(videos) != 1:
        return None

    only = videos[0]
    if not _urls(only):
        return 0
    # Open Graph describes the page's main video. So it may add the player for that video's file, or the reverse.
    are_different = (new.files and only.files) or (new.player and only.player)
    return 0 if is_open_graph and not are_different else None


def _urls(video: Video) -> set[str]:
    return {*video.files, video.player} - {""}


def _missing_fields(video: Video) -> list[str]:
    values = (video.files or video.player, video.thumbnail, video.title, video.description)
    return [field for field, value in zip(_REQUIRED_FIELDS, values, strict=True) if not value]


def _tag_for(video: Video) -> Tag:
    # The schema requires this order.
    fields = {
        "video:thumbnail_loc": video.thumbnail,
        "video:title": video.title,
        "video:description": video.description,
        "video:content_loc": video.files[0] if video.files else "",
        "video:player_loc": video.player,
        "video:duration": _seconds(video.duration),
        "video:expiration_date": w3c.parse(video.expires),
        "video:publication_date": w3c.parse(video.published),
    }
    return Tag("video:video", tuple(Tag(name, text) for name, text in fields.items() if text))


def _seconds(duration: str) -> str:
    """Return a duration like `PT1M30S` or `90` in seconds, or "" if it is unreadable or outside Google's range."""
    match = _DURATION.fullmatch(duration)
    if not match:
        return ""
    hours, minutes, seconds = (float(number or 0) for number in match.groups())
    total = round(3600 * hours + 60 * minutes + seconds)
    return str(total) if 1 <= total <= _MAX_SECONDS else ""
