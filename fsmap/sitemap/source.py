"""The bytes of a sitemap, from a file or the web. A failure says where and why; the caller adds the fix."""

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
from urllib.parse import unquote, urlsplit

from fsmap.dates import w3c
from fsmap.errors import FsmapError, cause
from fsmap.settings.types import PROTOCOL_MAX_BYTES
from fsmap.standards.urls import origin_of, resolve, with_login_of, without_login

MAX_REDIRECTS = 5
_UNAUTHORIZED = 401
_CHUNK = 1 << 16
_GZIP_MAGIC = b"\x1f\x8b"

_PASSING_ERRORS = (errno.EIO, errno.ESTALE, errno.ETIMEDOUT, errno.EMFILE, errno.ENFILE, errno.ENOMEM)

Location = Path | str  # a file, or a URL
OnRedirect = Callable[[str], None]  # hears of each target before it is requested, and raises to refuse it

_MAX_DEPTH = 16


class MissingError(FsmapError):
    """There is no such file, or the server says 404 or 410."""


class OutageError(FsmapError):
    """The server does not answer, or says that it cannot now. A later try may succeed."""


class UnknownHostError(OutageError):
    """The host's name has no address, as before a site's first deploy."""


class TooLargeError(FsmapError):
    """The content passes the protocol's size limit."""


class BadGzipError(FsmapError):
    """The content starts as gzip, and cannot be unpacked."""


class DiskError(Exception):
    """A read failed, though the file may well be whole. It is no FsmapError, which would mean a damaged file."""


class Fetched(NamedTuple):
    data: bytes
    written: datetime  # its mtime, or what the server says of that; else now


def fetch(location: Location) -> Fetched:
    try:
        with _opened(location, None) as (file, written):
            return Fetched(b"".join(_limited(_unpacked(file), location)), written)
    except FsmapError as error:
        if getattr(error.__cause__, "errno", None) in _PASSING_ERRORS:
            raise DiskError(str(error)) from error
        raise


def read(location: Location) -> bytes:
    return fetch(location).data


def unpacked(data: bytes, location: Location) -> bytes:
    """For bytes that were read in some other way."""
    with _explaining(location):
        return b"".join(_limited(_unpacked(io.BytesIO(data)), location))


def read_if_there(location: Location) -> bytes | None:
    try:
        return read(location)
    except MissingError:
        return None


def chunks_of(location: Location, *, on_redirect: OnRedirect | None = None) -> Generator[bytes, None, None]:
    """The uncompressed content, a piece at a time."""
    with _opened(location, on_redirect) as (file, _):
        for _ in _limited(_unpacked(file), location):
            pass  # unpacking costs far less than parsing, so a bomb is refused before any of it is handed on
        yield from _limited(_unpacked(file), location)


@contextmanager
def _opened(location: Location, on_redirect: OnRedirect | None) -> Iterator[tuple[IO[bytes], datetime]]:
    """The file, or a temporary one with the download, and when it was written."""
    with _explaining(location), _open(location) if isinstance(location, Path) else tempfile.TemporaryFile() as file:
        if isinstance(location, str):
            yield file, _download(location, on_redirect, file) or datetime.now(UTC)
        else:
            yield file, w3c.to_datetime(w3c.from_seconds(int(os.fstat(file.fileno()).st_mtime)))


@contextmanager
def _explaining(location: Location) -> Iterator[None]:
    try:
        yield
    except (gzip.BadGzipFile, zlib.error, EOFError) as error:
        raise BadGzipError(f"{location} is a damaged gzip file ({error})") from error
    except (FileNotFoundError, NotADirectoryError) as error:
        raise MissingError(f"{location} does not exist") from error
    except OSError as error:
        raise FsmapError(f"{location} cannot be read: {cause(error)}") from error


def _open(path: Path) -> IO[bytes]:
    if not stat.S_ISREG(path.stat().st_mode):  # opening a FIFO would wait for ever
        raise FsmapError(f"{path} is not an ordinary file")
    return path.open("rb")


def _download(url: str, on_redirect: OnRedirect | None, file: IO[bytes]) -> datetime | None:
    """Write the content into `file`, and return when the server says that it was last modified."""
    from fsmap.system import web

    start = resolve(url)
    target = start and without_login(start)
    for _ in range(MAX_REDIRECTS + 1):
        if not (start and target):
            raise FsmapError(f"{url} does not lead to an http(s) URL")
        try:
            with web.request("GET", with_login_of(start, target)) as response:
                if not (location := response.get_redirect_location()):
                    if response.status != 200:
                        why = _why_refused(response.status, start, target)
                        raise _error_for(response.status)(f"{url} answers HTTP {response.status}{why}")
                    file.writelines(_limited(web.body_of(response), url))
                    modified = w3c.parse(response.headers.get("Last-Modified", ""))
                    return w3c.to_datetime(modified) if modified else None
        except web.UnreachableError as error:
            failure = UnknownHostError if error.is_host_unknown else OutageError
            raise failure(f"{url} cannot be fetched: {error}") from error
        if (target := resolve(location, target)) and on_redirect:
            on_redirect(target)
    raise FsmapError(f"{url} redirects more than {MAX_REDIRECTS} times")


def _error_for(status: int) -> type[FsmapError]:
    if status in (404, 410):
        return MissingError
    return OutageError if status >= 500 or status in (408, 429) else FsmapError


def _why_refused(status: int, start: str, target: str) -> str:
    """For a 401, what became of the login in the URL that was given."""
    if status != _UNAUTHORIZED:
        return ""
    if "@" not in origin_of(start):
        return ", and so needs a user name and password in its URL"
    if "@" in origin_of(with_login_of(start, target)):
        return ", and so refuses that user name or password"
    return f" after a redirect to {origin_of(target)}, which gets the password only if you name that address instead"


def _unpacked(file: IO[bytes]) -> Iterator[bytes]:
    file.seek(0)
    is_packed = file.read(len(_GZIP_MAGIC)) == _GZIP_MAGIC
    file.seek(0)
    content = gzip.GzipFile(fileobj=file, mode="rb") if is_packed else file
    return iter(partial(content.read, _CHUNK), b"")


def _limited(chunks: Iterable[bytes], location: Location) -> Iterator[bytes]:
    size = 0
    for chunk in chunks:
        size += len(chunk)
        if size > PROTOCOL_MAX_BYTES:
            raise TooLargeError(f"{location} is over the limit of {PROTOCOL_MAX_BYTES:,} bytes, uncompressed")
        yield chunk


def file_of_part(url: str, index: Path, index_folder: str) -> Path:
    """The file under the index's folder whose path is the longest ending of the URL's."""
    path = urlsplit(url).path.removeprefix(urlsplit(index_folder).path)
    steps = [unquote(step, errors="surrogateescape") for step in path.split("/")[-_MAX_DEPTH:]]
    for start in range(len(steps)):
        if all(map(_is_plain_name, steps[start:])):
            file = index.parent.joinpath(*steps[start:])
            is_namesake = file == index and (start > 0 or "?" in url)  # like en/sitemap.xml or sitemap.xml?page=2
            if os.path.exists(file) and not is_namesake:
                return file
    raise MissingError(f"{url} has no file beside the index")


def file_served_at(url: str, index: Path, index_folder: str) -> Path | None:
    """The file at just this address, given where the index's folder is served.

    It is sought above that folder only as far as the folders on disk have the names that they have in the address.
    """
    folder, own = Path(os.path.abspath(index)).parent, _steps(index_folder)[:-1]
    steps = _steps(url)
    is_inside = steps[: len(own)] == own
    while steps[: len(own)] != own:
        if own.pop() != folder.name:
            return None
        folder = folder.parent
    if not all(map(_is_plain_name, steps[len(own) :])):
        return None
    file = (index.parent if is_inside else folder).joinpath(*steps[len(own) :])
    return file if os.path.exists(file) and not (file == index and "?" in url) else None


def _steps(url: str) -> list[str]:
    return [unquote(step, errors="surrogateescape") for step in urlsplit(url).path.split("/")[1:]]


def _is_plain_name(step: str) -> bool:
    """Whether a step of a URL is an ordinary file name. An index must not lead out of its folder."""
    return step not in ("", "..") and Path(step).name == step
