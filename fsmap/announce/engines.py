"""Calls search engines: IndexNow with the changed URLs, and pings with the sitemap's address.

A call is tried again for a bounded time, while its failure may pass.
"""

import json
import time
from collections.abc import Iterator
from textwrap import shorten
from typing import NamedTuple
from urllib.parse import quote, urlsplit

from fsmap.announce.files import key_file_name, without_key
from fsmap.errors import FsmapError
from fsmap.settings import Settings
from fsmap.standards.urls import host_of, resolve
from fsmap.system import web
from fsmap.system.progress import Say
from fsmap.system.web import TOO_MANY_REQUESTS

PAUSES = (1, 3)  # the seconds before the second try, and the third
PATIENCE_SECONDS = 30  # no try starts later than this after the first
_READ_BYTES = 4096

URLS_PER_REQUEST = 10_000
_KEY_UNVERIFIED = 202
_NOT_VERIFIED_YET = "SiteVerificationNotCompleted"  # in the body of a 403
_ACCEPTED = (200, _KEY_UNVERIFIED)
_QUOTED_CHARACTERS = 200


class Reply(NamedTuple):
    status: int  # 0 where none came
    text: str  # the opening of a refusal's body, or why no answer came
    retry_after: int | None = None

    @property
    def is_success(self) -> bool:
        return 200 <= self.status < 300

    def __str__(self) -> str:
        return f"answered {self.status}" if self.status else f"cannot be reached ({self.text})"


class NotDeliveredError(FsmapError):
    """An engine refused, or did not answer."""


def call(url: str, say: Say, json_body: bytes | None = None) -> Reply:
    """The last answer to a POST of the body, or without one to a GET."""
    deadline = time.monotonic() + PATIENCE_SECONDS
    answer = _try(url, json_body)
    for usual_pause in PAUSES:
        pause = _pause_after(answer, usual_pause)
        if pause is None or time.monotonic() + pause > deadline:
            break
        say(f"{host_of(url)} {answer}. Trying again in {pause} s.")
        time.sleep(pause)
        answer = _try(url, json_body)
    return answer


def usual_fix(answer: Reply) -> str | None:
    """For the failures that mean the same from any engine."""
    if not answer.status:
        return "Check the address, the network and any proxy variables, and run again."
    if answer.status == TOO_MANY_REQUESTS:
        return "It asks for fewer requests. Run again in 10 minutes or more."
    if answer.status >= 500:
        return "The fault is on its side. Run again later."
    return None


def _pause_after(answer: Reply, usual: int) -> int | None:
    """The seconds to wait before the next try. None where another try would not help."""
    if answer.status == TOO_MANY_REQUESTS:
        return answer.retry_after  # unless it names a time, IndexNow wants ten minutes
    if not answer.status or answer.status >= 500:
        return answer.retry_after or usual
    return None


def _try(url: str, json_body: bytes | None) -> Reply:
    if json_body is None:
        request = web.request("GET", url, redirects=5)
    else:  # a redirect could take the key to another host, or turn the POST into a GET that "succeeds"
        request = web.request("POST", url, body=json_body, headers={"Content-Type": "application/json; charset=utf-8"})
    try:
        with request as response:
            wait = response.headers.get("Retry-After", "").strip()
            body = b""
            if response.status >= 300:
                for chunk in web.body_of(response):
                    if len(body := body + chunk) > _READ_BYTES:
                        break
            return Reply(response.status, body.decode(errors="replace"), int(wait[:9]) if wait.isdecimal() else None)
    except web.UnreachableError as error:
        return Reply(0, str(error))


def is_covered(url: str, base_url: str) -> bool:
    """Whether the URL lies under the folder of the key file. One that does not would spoil the whole request."""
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
    if _NOT_VERIFIED_YET in answer.text:
        fix = "It has yet to verify a new key, which can take hours. Run again later."
    # The key goes before the text is cut, or half of it could stay.
    said = shorten(without_key(settings, answer.text), _QUOTED_CHARACTERS) if answer.status else ""
    return without_key(settings, f"{host_of(settings.indexnow_endpoint)} {answer}{said and f' ({said})'}. {fix}")


def ping(template: str, sitemap_url: str, say: Say) -> None:
    url = template.replace("{sitemap}", quote(sitemap_url, safe=""))
    answer = call(resolve(url) or url, say)
    if not answer.is_success:
        fix = usual_fix(answer) or "Check the --ping URL. Google and Bing no longer take pings."
        raise NotDeliveredError(f"The ping failed: {host_of(url)} {answer}. {fix}")
