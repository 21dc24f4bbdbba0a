"""One call to a search engine, tried again for a bounded time while the failure may pass."""

import time
from typing import NamedTuple

from fsmap import web
from fsmap.errors import FsmapError
from fsmap.progress import Say
from fsmap.urls import host_of
from fsmap.web import TOO_MANY_REQUESTS

PAUSES = (1, 3)  # the seconds before the second try, and the third
PATIENCE_SECONDS = 30  # no try starts later than this after the first
_READ_BYTES = 4096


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
    """None where another try would not help."""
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
