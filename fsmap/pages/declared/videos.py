"""The videos that a page describes in JSON-LD and Open Graph, or shows in its content."""

from collections.abc import Iterator
from typing import NamedTuple

from turbohtml import Element

from fsmap.pages.metadata import Metadata, Thing, text_of, types_of, values_of
from fsmap.pages.parsed import ParsedPage, attribute
from fsmap.pages.video import Video

_HOLDERS = ("video", "associatedMedia")  # the properties in which an article or a recipe has its videos
_DECORATION = "[loop][muted]:not([controls])"  # a moving background, or what used to be a GIF
_MOST_VIDEOS = 100  # from each source


class Descriptions(NamedTuple):
    """One video may be in several of these. Only its addresses tell, once they are resolved."""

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
    is_player = "html" in tags.get("og:video:type", "").lower()
    return Video(
        files=() if is_player else addresses,
        player=addresses[0] if is_player and addresses else "",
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
