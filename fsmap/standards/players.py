"""Distinguishes the URL of a video player's page from the URL of a video file."""

import re

_PLAYER = re.compile(
    r"(?:https?:)?//(?:[\w-]+\.)*"
    r"(?:youtube(?:-nocookie)?\.com|youtu\.be|vimeo\.com|dailymotion\.com|loom\.com|wistia\.net|twitch\.tv)/"
    r"|.*/(?:embed|player)(?:/|\?|$)|.*\.html?(?:\?|$)",
    re.IGNORECASE,
)
_FILE = re.compile(r"\.(?:mp4|m4v|webm|og[gv]|mov|avi|mkv|mpe?g|wmv|3gp|m3u8|mpd)(?:[?#]|$)", re.IGNORECASE)


def is_player(url: str) -> bool:
    """Return whether the URL looks like the page of a video player, such as a YouTube embed."""
    return bool(_PLAYER.match(url)) and not _FILE.search(url)
