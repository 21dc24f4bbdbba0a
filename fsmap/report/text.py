"""Users' text as the page shows it: readable, and never longer than a URL may be."""

import os

from fsmap.printable import printable

MAX_LENGTH = 2048


def shown(text: str | bytes, max_length: int = MAX_LENGTH) -> str:
    """What is too long loses its middle, since both ends of a path tell more."""
    text = printable(os.fsdecode(text))
    half = max_length // 2
    return text if len(text) <= max_length else f"{text[:half]}…{text[1 - half :]}"
