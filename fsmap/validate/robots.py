"""Finds the robots.txt that governs a sitemap's URLs."""

from contextlib import closing, suppress
from pathlib import Path

from fsmap.errors import FsmapError
from fsmap.rules.robotstxt import ROBOTS_FILE, RobotsTxt
from fsmap.sitemap.source import OnRedirect, chunks_of
from fsmap.urls import origin_of


def robots_for(start: Path | str, folder_url: str, on_redirect: OnRedirect) -> RobotsTxt:
    """For a URL, its host's. For a file, the one beside it, if that folder is the top of its host.

    One that cannot be had counts as empty.
    """
    top = origin_of(folder_url) + "/"
    with suppress(FsmapError):
        if isinstance(start, str):
            with closing(chunks_of(top + ROBOTS_FILE, on_redirect=on_redirect)) as chunks:
                return RobotsTxt(b"".join(chunks))
        if folder_url == top:
            return RobotsTxt.read(start.with_name(ROBOTS_FILE))
    return RobotsTxt()
