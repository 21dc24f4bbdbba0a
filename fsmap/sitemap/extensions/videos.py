"""`--videos`: the videos that each page describes in JSON-LD and Open Graph, or shows in its content."""

from __future__ import annotations  # so that a build with no page to parse need not load the parser

import os
import re
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, Any, NamedTuple

from fsmap import messages
from fsmap.dates import w3c
from fsmap.pages.metadata import Metadata, Thing, attribute, text_of, types_of, values_of
from fsmap.scan.tally import Tally
from fsmap.sitemap.extensions.extension import ListedPage, PageExtension
from fsmap.sitemap.tags import Tag, shown
from fsmap.standards.players import is_player

if TYPE_CHECKING:
    from turbohtml import Element

    from fsmap.pages.parsed import ParsedPage

_HOLDERS = ("video", "associatedMedia")  # the properties in which an article or a recipe has its videos
_DECORATION = "[loop][muted]:not([controls])"  # a moving background, or what used to be a GIF
_MOST_VIDEOS = 100  # from each source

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


class Video(NamedTuple):
    """Each field is as the page wrote it, and empty if the page does not say."""

    files: tuple[str, ...] = ()  # the same video in several formats
    player: str = ""
    thumbnail: str = ""
    title: str = ""
    description: str = ""
    duration: str = ""
    expires: str = ""
    published: str = ""

    def filled_from(self, other: Video) -> Video:
        return Video._make(own or theirs for own, theirs in zip(self, other, strict=True))


class Descriptions(NamedTuple):
    """What a page says of its videos, in each form of markup.

    One video may be in several of these. Only its addresses tell, once they are resolved.
    """

    json_ld: list[Video]
    open_graph: list[Video]
    elements: list[Video]
    page: Video  # the page's own title and description


def videos_in(page: ParsedPage) -> Descriptions | None:
    metadata = page.metadata
    things = [*metadata.things, *(each for thing in metadata.things for each in _held_by(thing))]
    elements = (each for root in page.content for each in root.iter_elements("video", include_self=True))
    found = (
        [_from_json_ld(thing) for thing in things if "VideoObject" in types_of(thing)],
        [_from_open_graph(tags, metadata) for tags in _open_graph_videos(metadata)],
        [video for each in elements if not each.matches(_DECORATION) and (video := _from_element(each)).files],
    )
    if not any(found):
        return None
    title, description = metadata.first("og:title") or metadata.title, metadata.first("og:description", "description")
    json_ld, open_graph, shown = (videos[:_MOST_VIDEOS] for videos in found)
    return Descriptions(json_ld, open_graph, shown, Video(title=title, description=description))


def _held_by(thing: Thing) -> list[Thing]:
    return [value for name in _HOLDERS for value in values_of(thing, name) if isinstance(value, dict)]


def _from_json_ld(thing: Thing) -> Video:
    pictures = (each for name in ("thumbnailUrl", "thumbnail") for each in values_of(thing, name))
    thumbnails = (text_of(each, "contentUrl", "url") for each in pictures if isinstance(each, dict))
    return Video(
        files=_any_of(text_of(thing, "contentUrl")),
        player=text_of(thing, "embedUrl"),
        thumbnail=text_of(thing, "thumbnailUrl", "thumbnail") or next(filter(None, thumbnails), ""),
        title=text_of(thing, "name", "headline"),
        description=text_of(thing, "description"),
        duration=text_of(thing, "duration"),
        expires=text_of(thing, "expires"),
        published=text_of(thing, "uploadDate"),
    )


def _open_graph_videos(metadata: Metadata) -> Iterator[dict[str, str]]:
    """The tags of each video. Those like `og:video:type` belong to the address before them."""
    tags: dict[str, str] = {}
    for name, content in metadata.metas:
        if name.startswith("og:video") and content:
            if name in tags and name in ("og:video", "og:video:url", "og:video:secure_url"):
                yield tags
                tags = {}
            tags.setdefault(name, content)
    if tags:
        yield tags


def _from_open_graph(tags: dict[str, str], metadata: Metadata) -> Video:
    addresses = _any_of(*(tags.get(name, "") for name in ("og:video:secure_url", "og:video", "og:video:url")))
    has_player = "html" in tags.get("og:video:type", "").lower() or any(map(is_player, addresses))
    return Video(
        files=() if has_player else addresses,
        player=addresses[0] if has_player and addresses else "",
        thumbnail=tags.get("og:video:image") or metadata.first("og:image"),
        duration=tags.get("og:video:duration") or metadata.first("video:duration"),
        published=metadata.first("video:release_date"),
    )


def _from_element(video: Element) -> Video:
    sources = (attribute(each, "data-src") or attribute(each, "src") for each in [video, *video.select("source")])
    return Video(
        files=_any_of(*sources),
        thumbnail=attribute(video, "poster"),
        title=attribute(video, "title") or attribute(video, "aria-label"),
    )


def _any_of(*references: str) -> tuple[str, ...]:
    return tuple(filter(None, references))


class Videos(PageExtension[_Found]):
    prefix = "video"
    namespace = "http://www.google.com/schemas/sitemap-video/1.1"

    @property
    def is_on(self) -> bool:
        return self.settings.videos

    def read(self, page: ParsedPage) -> _Found:

        found = videos_in(page)
        return [list(map(tuple, videos)) for videos in (*found[:3], [found.page])] if found else []

    def tags(self, found: _Found, page: ListedPage, tally: Tally) -> Iterable[Tag]:
        json_ld, open_graph, elements, (own,) = ([_tidied(Video(*v), page) for v in videos] for videos in found)
        for video in _each_once(json_ld, open_graph, elements):
            video = video.filled_from(own)
            required = (video.files or video.player, video.thumbnail, video.title, video.description)
            missing = [field for field, value in zip(_HOW_TO_GIVE, required, strict=True) if not value]
            for field in missing:
                tally.tell(messages.VIDEO_INCOMPLETE, os.fsdecode(page.path), field=field, fix=_HOW_TO_GIVE[field])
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
