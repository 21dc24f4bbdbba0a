"""HTTP, with time-outs and the usual proxy variables. Imported only when the user asks for the network."""

import time
from base64 import b64encode
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from functools import lru_cache
from urllib.parse import unquote, unquote_to_bytes, urlsplit
from urllib.request import getproxies, proxy_bypass

import urllib3

from fsmap.errors import FsmapError
from fsmap.version import __version__

TOO_MANY_REQUESTS = 429
SILENCE_SECONDS = 20
DOWNLOAD_SECONDS = 300
_CHUNK = 1 << 16


class UnreachableError(FsmapError):
    """No complete answer came. The message gives the cause alone, and the caller adds the fix."""

    @property
    def is_host_unknown(self) -> bool:
        reason = getattr(self.__cause__, "reason", self.__cause__)
        return isinstance(reason, urllib3.exceptions.NameResolutionError)


@contextmanager
def request(
    method: str, url: str, *, body: bytes | None = None, headers: Mapping[str, str] | None = None, redirects: int = 0
) -> Iterator[urllib3.BaseHTTPResponse]:
    """The answer, whatever its status, with the body still to be read by `body_of`.

    A user name and password in the URL are sent by Basic authentication. urllib3 drops that on leaving the origin.
    """
    url, login = _split_login(url)
    retries = urllib3.Retry(total=None, connect=0, read=0, other=0, status=0, redirect=redirects)
    try:
        response = _connections(_proxy_for(url)).request(
            method,
            url,
            body=body,
            headers={"User-Agent": f"fsmap/{__version__}", **login, **(headers or {})},
            timeout=SILENCE_SECONDS,
            retries=retries.new(respect_retry_after_header=False),
            redirect=bool(redirects),
            preload_content=False,
        )
        with response:
            yield response
    except urllib3.exceptions.HTTPError as error:
        raise UnreachableError(_cause(error)) from error


def body_of(response: urllib3.BaseHTTPResponse) -> Iterator[bytes]:
    deadline = time.monotonic() + DOWNLOAD_SECONDS
    while chunk := response.read1(_CHUNK, decode_content=True):
        if time.monotonic() > deadline:
            raise UnreachableError(f"the download took over {DOWNLOAD_SECONDS} seconds")
        yield chunk


def _split_login(url: str) -> tuple[str, dict[str, str]]:
    """The URL without its user name and password, and the header that carries them."""
    login, at, _ = urlsplit(url).netloc.rpartition("@")
    if not at:
        return url, {}
    user, _, password = login.partition(":")
    token = b64encode(unquote_to_bytes(f"{user}:{password}")).decode()
    return url.replace(f"{login}@", "", 1), {"Authorization": f"Basic {token}"}


def _proxy_for(url: str) -> str | None:
    parts, proxies = urlsplit(url), getproxies()
    return None if proxy_bypass(parts.netloc) else proxies.get(parts.scheme, proxies.get("all"))


@lru_cache
def _connections(proxy: str | None) -> urllib3.PoolManager:
    if not proxy:
        return urllib3.PoolManager(maxsize=32)
    address = urllib3.util.parse_url(proxy if "://" in proxy else f"http://{proxy}")
    login = urllib3.make_headers(proxy_basic_auth=unquote(address.auth or "") or None)
    return urllib3.ProxyManager(address.url, proxy_headers=login, maxsize=32)


def _cause(error: BaseException) -> str:
    while deeper := error.__cause__:
        error = deeper
    if isinstance(error, TimeoutError):
        return f"no answer in {SILENCE_SECONDS} seconds"
    return getattr(error, "strerror", None) or str(error)
