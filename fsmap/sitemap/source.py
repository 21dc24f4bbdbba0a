"""Reads a sitemap's bytes from a file or the web. Errors give the location and cause, and callers add advice."""

import errno
import gzip
import io
import os
import stat
import tempfile
import zlib
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from functools import partial
from pathlib import Path
from typing import IO, NamedTuple

from fsmap.dates import w3c
from fsmap.errors import FsmapError, cause
from fsmap.settings.types import PROTOCOL_MAX_BYTES
from fsmap.standards.urls import origin_of, resolve, with_login_of, without_login

_MAX_REDIRECTS = 5
_UNAUTHORIZED = 401
_CHUNK_BYTES = 1 << 16
_GZIP_MAGIC = b"\x1f\x8b"

_TEMPORARY_ERRORS = (errno.EIO, errno.ESTALE, errno.ETIMEDOUT, errno.EMFILE, errno.ENFILE, errno.ENOMEM)

Location = Path | str  # a file, or a URL
OnRedirect = Callable[[str], None]  # It is called with each target before that is requested, and may raise.


class MissingError(FsmapError):
    """There is no such file, or the server says 404 or 410."""


class OutageError(FsmapError):
    """The server does not answer, or says that it cannot answer now. A later try may succeed."""


class UnknownHostError(OutageError):
    """The host name does not resolve in DNS, as before a site's first deploy."""


class TooLargeError(FsmapError):
    """The content is over the protocol's size limit."""


class BadGzipError(FsmapError):
    """The content starts as gzip, and cannot be unpacked."""


class DiskError(Exception):
    """A read failed, though the file may be intact. This is not an `FsmapError`, which would mean a damaged file."""


class Fetched(NamedTuple):
    """The uncompressed content of a sitemap, and when it was written."""

    data: bytes
    written: datetime  # its mtime, or the server's Last-Modified, or else the present time


def fetch(location: Location) -> Fetched:
    """Read a whole file or URL, and uncompress it if it is gzip."""
    try:
        with _opened(location, None) as (file, written):
            data = b"".join(_content_chunks(file, location))
            return Fetched(data, written)
    except FsmapError as error:
        if getattr(error.__cause__, "errno", None) in _TEMPORARY_ERRORS:
            raise DiskError(str(error)) from error
        raise


def read(location: Location) -> bytes:
    return fetch(location).data


def unpacked(data: bytes, location: Location) -> bytes:
    """Return the uncompressed content of a file that was read in some other way, such as from git."""
    with _with_plain_errors(location):
        return b"".join(_content_chunks(io.BytesIO(data), location))


def read_if_there(location: Location) -> bytes | None:
    try:
        return read(location)
    except MissingError:
        return None


def chunks_of(location: Location, *, on_redirect: OnRedirect | None = None) -> Generator[bytes, None, None]:
    """Yield the uncompressed content of a file or URL, a piece at a time."""
    with _opened(location, on_redirect) as (file, _):
        # Uncompressing costs far less than parsing, so a first pass refuses a gzip bomb before any of it is parsed.
        for _ in _content_chunks(file, location):
            pass
        yield from _content_chunks(file, location)


@contextmanager
def _opened(location: Location, on_redirect: OnRedirect | None) -> Iterator[tuple[IO[bytes], datetime]]:
    """Open a file, or download a URL into a temporary file. Yield the open file and when it was written."""
    with _with_plain_errors(location):
        if isinstance(location, Path):
            with _open(location) as file:
                mtime = int(os.fstat(file.fileno()).st_mtime)
                yield file, w3c.to_datetime(w3c.from_seconds(mtime))  # This clamps an mtime that is out of range.
        else:
            with tempfile.TemporaryFile() as file:
                modified = _download(location, on_redirect, file)
                yield file, modified or datetime.now(UTC)


@contextmanager
def _with_plain_errors(location: Location) -> Iterator[None]:
    """Turn the errors of gzip and of the system into fsmap's own, which name the location."""
    try:
        yield
    except (gzip.BadGzipFile, zlib.error, EOFError) as error:
        raise BadGzipError(f"{location} is a damaged gzip file ({error})") from error
    except (FileNotFoundError, NotADirectoryError) as error:
        raise MissingError(f"{location} does not exist") from error
    except OSError as error:
        raise FsmapError(f"{location} cannot be read: {cause(error)}") from error


def _open(path: Path) -> IO[bytes]:
    if not stat.S_ISREG(path.stat().st_mode):  # Opening a named pipe would block forever.
        raise FsmapError(f"{path} is not an ordinary file")
    return path.open("rb")


def _download(url: str, on_redirect: OnRedirect | None, file: IO[bytes]) -> datetime | None:
    """Write the content into `file`, and return when the server says that it was last modified."""
    from fsmap.system import web  # The HTTP library is slow to import.

    start = resolve(url)
    target = without_login(start) if start else None
    for _ in range(_MAX_REDIRECTS + 1):
        if not start or not target:
            raise FsmapError(f"{url} does not lead to an http(s) URL")
        try:
            with web.request("GET", with_login_of(start, target)) as response:
                redirect = response.get_redirect_location()
                if not redirect:
                    if response.status != 200:
                        why = _why_refused(response.status, start, target)
                        raise _error_for(response.status)(f"{url} answers HTTP {response.status}{why}")
                    file.writelines(_within_size_limit(web.body_of(response), url))
                    modified = w3c.parse(response.headers.get("Last-Modified", ""))
                    return w3c.to_datetime(modified) if modified else None
        except web.UnreachableError as error:
            error_class = UnknownHostError if error.is_host_unknown else OutageError
            raise error_class(f"{url} cannot be fetched: {error}") from error
        target = resolve(redirect, target)
        if target and on_redirect:
            on_redirect(target)
    raise FsmapError(f"{url} redirects more than {_MAX_REDIRECTS} times")


def _error_for(status: int) -> type[FsmapError]:
    if status in (404, 410):
        return MissingError
    if status >= 500 or status in (408, 429):
        return OutageError
    return FsmapError


def _why_refused(status: int, start: str, target: str) -> str:
    """Return a clause that explains an HTTP 401, or "" for any other status.

    It says whether the URL's credentials were missing, rejected, or withheld after a redirect to another origin.
    """
    if status != _UNAUTHORIZED:
        return ""
    if "@" not in origin_of(start):
        return ", and so needs a user name and password in its URL"
    if "@" in origin_of(with_login_of(start, target)):
        return ", and so refuses that user name or password"
    return f" after a redirect to {origin_of(target)}, which gets the password only if you name that address instead"


def _content_chunks(file: IO[bytes], location: Location) -> Iterator[bytes]:
    """Return the pieces of a file's content from its start, uncompressed and up to the size limit."""
    file.seek(0)
    is_gzip = file.read(len(_GZIP_MAGIC)) == _GZIP_MAGIC
    file.seek(0)
    content = gzip.GzipFile(fileobj=file, mode="rb") if is_gzip else file
    chunks = iter(partial(content.read, _CHUNK_BYTES), b"")
    return _within_size_limit(chunks, location)


def _within_size_limit(chunks: Iterable[bytes], location: Location) -> Iterator[bytes]:
    """Yield the same chunks, and raise `TooLargeError` once they are over the protocol's limit."""
    size = 0
    for chunk in chunks:
        size += len(chunk)
        if size > PROTOCOL_MAX_BYTES:
            raise TooLargeError(f"{location} is over the limit of {PROTOCOL_MAX_BYTES:,} bytes, uncompressed")
        yield chunk
