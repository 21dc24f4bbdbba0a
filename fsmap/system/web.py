"""Makes HTTP requests, with time-outs and the usual proxy variables. It is imported only when a request is needed."""

import time
from base64 import b64encode
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from functools import lru_cache
from urllib.parse import unquote, unquote_to_bytes, urlsplit
from urllib.request import getproxies, proxy_bypass

import socks
import urllib3
from urllib3.contrib.socks import SOCKSProxyManager

from fsmap.errors import FsmapError
from fsmap.version import __version__

TOO_MANY_REQUESTS = 429
SILENCE_SECONDS = 20
DOWNLOAD_SECONDS = 300
_CHUNK = 1 << 16
_CONNECTIONS_PER_HOST = 32
_SOCKS_SCHEMES = ("socks4", "socks4a", "socks5", "socks5h")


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
    """Send a request and yield the response, whatever its status. Read its body with `body_of`.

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
    """Yield the response's body in pieces, and fail if the download takes too long."""
    deadline = time.monotonic() + DOWNLOAD_SECONDS
    while True:
        chunk = response.read1(_CHUNK, decode_content=True)
        if not chunk:
            return
        if time.monotonic() > deadline:
            raise UnreachableError(f"the download took over {DOWNLOAD_SECONDS} seconds")
        yield chunk


def _split_login(url: str) -> tuple[str, dict[str, str]]:
    """Return the URL without its user name and password, and the header that carries them."""
    login, at, _ = urlsplit(url).netloc.rpartition("@")
    if not at:
        return url, {}
    user, _, password = login.partition(":")
    token = b64encode(unquote_to_bytes(f"{user}:{password}")).decode()
    return url.replace(f"{login}@", "", 1), {"Authorization": f"Basic {token}"}


def _proxy_for(url: str) -> str | None:
    """Return the proxy that the environment names for this URL, or None for a direct connection."""
    parts = urlsplit(url)
    if proxy_bypass(parts.netloc):
        return None
    proxies = getproxies()
    return proxies.get(parts.scheme, proxies.get("all"))


@lru_cache
def _connections(proxy: str | None) -> urllib3.PoolManager:
    """Return the pool of connections that go through this proxy."""
    if not proxy:
        return urllib3.PoolManager(maxsize=_CONNECTIONS_PER_HOST)
    if "://" not in proxy:
        proxy = f"http://{proxy}"
    address = urllib3.util.parse_url(proxy)
    if address.scheme == "socks":  # GNOME's proxy settings write this for SOCKS 5.
        address = address._replace(scheme="socks5h")

    if address.scheme in _SOCKS_SCHEMES:
        user, _, password = (address.auth or "").partition(":")
        return SOCKSProxyManager(
            address.url, username=unquote(user), password=unquote(password), maxsize=_CONNECTIONS_PER_HOST
        )
    login = urllib3.make_headers(proxy_basic_auth=unquote(address.auth or "") or None)
    return urllib3.ProxyManager(address.url, proxy_headers=login, maxsize=_CONNECTIONS_PER_HOST)


def _cause(error: BaseException) -> str:
    """Return a few words on why a request failed, taken from the error that started the failure."""
    while error.__cause__ is not None:
        error = error.__cause__
    if isinstance(error, TimeoutError):
        return f"no answer in {SILENCE_SECONDS} seconds"
    if isinstance(error, urllib3.exceptions.NewConnectionError) and error.__context__ is not None:
        # urllib3 does not name a SOCKS error as the cause of its own.
        error = error.__context__
    if isinstance(error, socks.ProxyError):
        if isinstance(error.socket_err, TimeoutError):
            return f"no answer from the SOCKS proxy in {SILENCE_SECONDS} seconds"
        return f"the SOCKS proxy failed ({error.socket_err or error})"
    return getattr(error, "strerror", None) or str(error)
