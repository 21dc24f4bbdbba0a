"""Reads what a page says about its videos, in JSON-LD, in Open Graph tags and in `<video>` elements."""

from __future__ import annotations  # A build with no page to parse then need not load the parser.

from collections.abc import Iterator
from typing import TYPE_CHECKING, NamedTuple

from fsmap.pages.metadata import Metadata, Thing, attribute, text_of, types_of, values_of
from fsmap.standards.players import is_player

if TYPE_CHECKING:
    from turbohtml import Element

    from fsmap.pages.parsed import ParsedPage

_VIDEO_PROPERTIES = ("video", "associatedMedia")  # An article or a recipe has its videos in these.
_OPEN_GRAPH_URLS = ("og:video:secure_url", "og:video", "og:video:url")
_DECORATION = "[loop][muted]:not([controls])"  # Such a video is a moving background, or used to be a GIF.
_MAX_VIDEOS = 100  # from each kind of markup


class Video(NamedTuple):
    """One video. Each field is as the page wrote it, and is empty if the page does not give it."""

    files: tuple[str, ...] = ()  # the same video in several formats
    player: str = ""
    thumbnail: str = ""
    title: str = ""
    description: str = ""
    duration: str = ""
    expires: str = ""
    published: str = ""

    def filled_from(self, other: Video) -> Video:
        """Return a copy whose empty fields are taken from `other`."""
        return Video._make(own or theirs for own, theirs in zip(self, other, strict=True))


class PageVideos(NamedTuple):
    """The videos in each kind of markup on a page.

    One video may be in several of these lists. Only its URLs can show that, once they are made absolute.
    """

    json_ld: list[Video]
    open_graph: list[Video]
    elements: list[Video]
    defaults: Video  # the page's own title and description


def videos_in(page: ParsedPage) -> PageVideos | None:
    """Return the videos on a page, or None if it has none."""
    metadata = page.metadata
    json_ld = [_from_json_ld(thing) for thing in _video_objects(metadata)]
    open_graph = [_from_open_graph(tags, metadata) for tags in _open_graph_videos(metadata)]
    elements = list(_videos_in_content(page))
    if not (json_ld or open_graph or elements):
        return None
    defaults = Video(
        title=metadata.first("og:title") or metadata.title,
        description=metadata.first("og:description", "description"),
    )
    return PageVideos(json_ld[:_MAX_VIDEOS], open_graph[:_MAX_VIDEOS], elements[:_MAX_VIDEOS], defaults)


def _video_objects(metadata: Metadata) -> list[Thing]:
    """Return each VideoObject in the page's JSON-LD, first those at the top level and then the nested ones."""
    things = list(metadata.things)
    for thing in metadata.things:
        things += _objects_in(thing, _VIDEO_PROPERTIES)
    return [thing for thing in things if "VideoObject" in types_of(thing)]


def _objects_in(thing: Thing, properties: tuple[str, ...]) -> Iterator[Thing]:
    """Yield the values of these JSON-LD properties that are objects, as opposed to text."""
    for name in properties:
        for value in values_of(thing, name):
            if isinstance(value, dict):
                yield value


def _from_json_ld(thing: Thing) -> Video:
    return Video(
        files=_non_empty(text_of(thing, "contentUrl")),
        player=text_of(thing, "embedUrl"),
        thumbnail=text_of(thing, "thumbnailUrl", "thumbnail") or _url_of_thumbnail_object(thing),
        title=text_of(thing, "name", "headline"),
        description=text_of(thing, "description"),
        duration=text_of(thing, "duration"),
        expires=text_of(thing, "expires"),
        published=text_of(thing, "uploadDate"),
    )


def _url_of_thumbnail_object(thing: Thing) -> str:
    for image in _objects_in(thing, ("thumbnailUrl", "thumbnail")):
        url = text_of(image, "contentUrl", "url")
        if url:
            return url
    return ""


def _open_graph_videos(metadata: Metadata) -> Iterator[dict[str, str]]:
    """Yield the Open Graph tags of each video. Tags like `og:video:type` belong to the URL before them."""
    tags: dict[str, str] = {}
    for name, content in metadata.metas:
        if name.startswith("og:video") and content:
            if name in tags and name in _OPEN_GRAPH_URLS:
                yield tags
                tags = {}
            tags.setdefault(name, content)
    if tags:
        yield tags


def _from_open_graph(tags: dict[str, str], metadata: Metadata) -> Video:
    urls = tuple(tags[name] for name in _OPEN_GRAPH_URLS if name in tags)
    has_player = "html" in tags.get("og:video:type", "").lower() or any(map(is_player, urls))
    return Video(
        files=() if has_player else urls,
        player=urls[0] if has_player and urls else "",
        thumbnail=tags.get("og:video:image") or metadata.first("og:image"),
        duration=tags.get("og:video:duration") or metadata.first("video:duration"),
        published=metadata.first("video:release_date"),
    )


def _videos_in_content(page: ParsedPage) -> Iterator[Video]:
    """Yield each `<video>` in the page's content that names a file and is not just decoration."""
    for content in page.content:
        for element in content.iter_elements("video", include_self=True):
            if element.matches(_DECORATION):
                continue
            video = _from_element(element)
            if video.files:
                yield video


def _from_element(video: Element) -> Video:
    sources = [video, *video.select("source")]
    references = [attribute(source, "data-src") or attribute(source, "src") for source in sources]
    return Video(
        files=_non_empty(*references),
        thumbnail=attribute(video, "poster"),
        title=attribute(video, "title") or attribute(video, "aria-label"),
    )


def _non_empty(*references: str) -> tuple[str, ...]:
    return tuple(filter(None, references))
