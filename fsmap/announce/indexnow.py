"""IndexNow: one engine is told which URLs changed, and shares them with the others."""

import json
from collections.abc import Iterator
from textwrap import shorten
from urllib.parse import urlsplit

from fsmap.announce.calls import NotDeliveredError, Reply, call, usual_fix
from fsmap.announce.key import key_file_name, without_key
from fsmap.progress import Say
from fsmap.settings import Settings
from fsmap.urls import host_of

URLS_PER_REQUEST = 10_000
_KEY_UNVERIFIED = 202
_ACCEPTED = (200, _KEY_UNVERIFIED)
_QUOTED_CHARACTERS = 200


def is_covered(url: str, base_url: str) -> bool:
    """A key speaks for the folder that its file is in, and one URL outside that would spoil the whole request."""
    return url.startswith(base_url) or (
        host_of(url) == host_of(base_url) and urlsplit(url).path.startswith(urlsplit(base_url).path)
    )


def submit(settings: Settings, key: str, urls: list[str], say: Say) -> Iterator[list[str]]:
    """Yields each batch once it is accepted. The first that is not ends it, since the next would fare no better."""
    site = {"host": host_of(settings.base_url), "key": key, "keyLocation": settings.base_url + key_file_name(key)}
    is_told = False
    for start in range(0, len(urls), URLS_PER_REQUEST):
        batch = urls[start : start + URLS_PER_REQUEST]
        answer = call(settings.indexnow_endpoint, say, json.dumps({**site, "urlList": batch}).encode())
        if answer.status not in _ACCEPTED:
            raise NotDeliveredError(_refusal(settings, answer, site["keyLocation"]))
        if answer.status == _KEY_UNVERIFIED and not is_told:
            is_told = True
            say(
                f"{host_of(settings.indexnow_endpoint)} has not verified the key yet (202), and will drop the URLs if "
                f"it cannot. Check that {without_key(settings, site['keyLocation'])} is served."
            )
        yield batch


def _refusal(settings: Settings, answer: Reply, key_url: str) -> str:
    fixes = {
        400: "It found the request malformed. Check --indexnow-endpoint, and the URLs in the log.",
        403: f"It could not confirm the key. Build with the same key, upload, and check that {key_url} is served.",
        422: f"It says that the URLs or the key do not belong to {host_of(settings.base_url)}. Check --base-url.",
    }
    fix = fixes.get(answer.status) or usual_fix(answer) or "Check --indexnow-endpoint."
    # The key goes before the text is cut, or half of it could stay.
    said = shorten(without_key(settings, answer.text), _QUOTED_CHARACTERS) if answer.status else ""
    return without_key(settings, f"{host_of(settings.indexnow_endpoint)} {answer}{said and f' ({said})'}. {fix}")
