"""The IndexNow key. Whoever knows it can speak for the site, so it appears in no message."""

import re

from fsmap.settings import Settings


def key_file_name(key: str) -> str:
    return f"{key}.txt"


def without_key(settings: Settings, text: str) -> str:
    key = settings.indexnow_key
    return re.sub(re.escape(key), "<key>", text, flags=re.IGNORECASE) if key else text
