"""Makes users' text safe to show, on a terminal or in a page."""

import re

_NOT_TEXT = re.compile("[\0-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def printable(text: str) -> str:
    """With control characters, and bytes that are not UTF-8, as escapes."""
    return _NOT_TEXT.sub(lambda found: ascii(found[0])[1:-1].replace("udc", "x"), text)
