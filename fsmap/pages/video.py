"""A video, as a page describes it."""

from typing import NamedTuple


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

    def filled_from(self, other: "Video") -> "Video":
        return Video._make(own or theirs for own, theirs in zip(self, other, strict=True))
