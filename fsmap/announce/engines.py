"""Calls search engines: it sends the changed URLs to IndexNow, and the sitemap's URL to ping services.

A request that fails is retried for a limited time, if the failure may be temporary.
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
_MOST_BODY_BYTES = 4096  # how much of an error response is read
_MOST_RETRY_AFTER_DIGITS = 9

URLS_PER_REQUEST = 10_000
_KEY_UNVERIFIED = 202
_NOT_VERIFIED_YET = "SiteVerificationNotCompleted"  # IndexNow puts this in the body of a 403 that means "try later"
_ACCEPTED = (200, _KEY_UNVERIFIED)
_QUOTED_CHARACTERS = 200  # how much of an error response is shown


class Reply(NamedTuple):
    """A search engine's answer to one request."""

    status: int  # 0 if there was no answer
    text: str  # the start of an error response's body, or the reason why there was no answer
    retry_after: int | None = None  # in seconds

    @property
    def is_success(self) -> bool:
        return 200 <= self.status < 300

    def __str__(self) -> str:
        return f"answered {self.status}" if self.status else f"cannot be reached ({self.text})"


class NotDeliveredError(FsmapError):
    """A search engine refused a request, or did not answer."""


def _send_with_retries(url: str, say: Say, json_body: bytes | None = None) -> Reply:
    """Send a request, retry it while that may help, and return the last reply."""
    deadline = time.monotonic() + PATIENCE_SECONDS
    reply = _send(url, json_body)
    for default_pause in PAUSES:
        pause = _pause_after(reply, default_pause)
        if pause is None or time.monotonic() + pause > deadline:
            break
        say(f"{host_of(url)} {reply}. Trying again in {pause} s.")
        time.sleep(pause)
        reply = _send(url, json_body)
    return reply


def _general_advice(reply: Reply) -> str | None:
    """Return what to do about a failure that means the same from any search engine, or None for any other."""
    if not reply.status:
        return "Check the address, the network and any proxy variables, and run again."
    if reply.status == TOO_MANY_REQUESTS:
        return "It asks for fewer requests. Run again in 10 minutes or more."
    if reply.status >= 500:
        return "The fault is on its side. Run again later."
    return None


def _pause_after(reply: Reply, default_pause: int) -> int | None:
    """Return the seconds to wait before the next try, or None if another try would not help."""
    if reply.status == TOO_MANY_REQUESTS:
        # Unless the reply names a time, IndexNow wants ten minutes, which is too long to wait.
        return reply.retry_after
    if not reply.status or reply.status >= 500:
        return reply.retry_after or default_pause
    return None


def _send(url: str, json_body: bytes | None) -> Reply:
    """Send one request. It is a POST if there is a body, and otherwise a GET."""
    if json_body is None:
        request = web.request("GET", url, redirects=5)
    else:
        # No redirect is followed. One could take the key to another host, or turn the POST into a GET that "succeeds".
        request = web.request("POST", url, body=json_body, headers={"Content-Type": "application/json; charset=utf-8"})
    try:
        with request as response:
            body = b""
            if response.status >= 300:
                for chunk in web.body_of(response):
                    body += chunk
                    if len(body) > _MOST_BODY_BYTES:
                        break
            retry_after = _seconds_in(response.headers.get("Retry-After", ""))
            return Reply(response.status, body.decode(errors="replace"), retry_after)
    except web.UnreachableError as error:
        return Reply(0, str(error))


def _seconds_in(retry_after: str) -> int | None:
    """Return the seconds in a Retry-After header, or None if it has anything else, such as a date."""
    digits = retry_after.strip()
    return int(digits[:_MOST_RETRY_AFTER_DIGITS]) if digits.isdecimal() else None


def is_covered(url: str, base_url: str) -> bool:
    """Return whether the URL is under the key file's folder. IndexNow refuses a whole request for one that is not."""
    if url.startswith(base_url):
        return True
    return host_of(url) == host_of(base_url) and urlsplit(url).path.startswith(urlsplit(base_url).path)


def submit(settings: Settings, key: str, urls: list[str], say: Say) -> Iterator[list[str]]:
    """Send the URLs to IndexNow in batches, and yield each batch once it is accepted.

    Raise at the first batch that is refused, since the next would be refused too.
    """
    key_url = settings.base_url + key_file_name(key)
    site_fields = {"host": host_of(settings.base_url), "key": key, "keyLocation": key_url}
    has_warned = False
    for start in range(0, len(urls), URLS_PER_REQUEST):
        batch = urls[start : start + URLS_PER_REQUEST]
        body = json.dumps({**site_fields, "urlList": batch}).encode()
        reply = _send_with_retries(settings.indexnow_endpoint, say, body)
        if reply.status not in _ACCEPTED:
            raise NotDeliveredError(_indexnow_error(settings, reply, key_url))
        if reply.status == _KEY_UNVERIFIED and not has_warned:
            has_warned = True
            say(
                f"{host_of(settings.indexnow_endpoint)} has not verified the key yet (202), and will drop the URLs if "
                f"it cannot. Check that {without_key(settings, key_url)} is served."
            )
        yield batch


def _indexnow_error(settings: Settings, reply: Reply, key_url: str) -> str:
    """Return the message for a request that IndexNow did not accept."""
    advice_by_status = {
        400: "It found the request malformed. Check --indexnow-endpoint, and the URLs in the log.",
        403: f"It could not confirm the key. Build with the same key, upload, and check that {key_url} is served.",
        422: f"It says that the URLs or the key do not belong to {host_of(settings.base_url)}. Check --base-url.",
    }
    if _NOT_VERIFIED_YET in reply.text:
        advice = "It has yet to verify a new key, which can take hours. Run again later."
    else:
        advice = advice_by_status.get(reply.status) or _general_advice(reply) or "Check --indexnow-endpoint."

    problem = f"{host_of(settings.indexnow_endpoint)} {reply}"
    # The key is removed before the text is shortened. Otherwise half of it could remain.
    quotation = shorten(without_key(settings, reply.text), _QUOTED_CHARACTERS)
    if reply.status and quotation:
        problem += f" ({quotation})"
    return without_key(settings, f"{problem}. {advice}")


def ping(template: str, sitemap_url: str, say: Say) -> None:
    """Request the ping URL, with the sitemap's URL in place of `{sitemap}`."""
    url = template.replace("{sitemap}", quote(sitemap_url, safe=""))
    reply = _send_with_retries(resolve(url) or url, say)
    if not reply.is_success:
        advice = _general_advice(reply) or "Check the --ping URL. Google and Bing no longer take pings."
        raise NotDeliveredError(f"The ping failed: {host_of(url)} {reply}. {advice}")
