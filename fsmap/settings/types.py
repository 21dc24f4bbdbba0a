"""Defines the types of the settings' values. Each accepts the forms that people write, or says how to fix a value."""

import os
import re
import unicodedata
from pathlib import Path, PurePosixPath
from typing import Annotated, Literal, TypeVar
from urllib.parse import unquote

from pydantic import (
    AfterValidator,
    BeforeValidator,
    Field,
)

from fsmap.errors import UsageError
from fsmap.standards import hreflang
from fsmap.standards.gitignore import parse_pattern
from fsmap.standards.urls import origin_of, resolve

PROTOCOL_MAX_URLS = 50_000
PROTOCOL_MAX_BYTES = 52_428_800
DATE_SOURCES = ("mtime", "git", "meta", "content")
USUAL_EXTENSIONS = ("html", "htm", "xhtml", "shtml", "pdf")

# Each is a module in `fsmap.hosts`. Where a project has the files of several, `init` takes the first.
HOST_NAMES = (
    "apache",
    "nginx",
    "vercel",
    "firebase",
    "netlify",
    "cloudflare",
    "azure",
    "gitlab",
    "github",
    "none",
)


def _lower_case(value: object) -> object:
    return value.strip().lower() if isinstance(value, str) else value


def _as_list(value: object) -> object:
    return [value] if isinstance(value, str | os.PathLike) else value


def _comma_separated(value: object) -> object:
    """Split text, or each text in a list, at its commas. A table becomes a list of pairs."""
    if isinstance(value, dict):
        return list(value.items())
    if isinstance(value, list | tuple) and all(isinstance(item, str) for item in value):
        value = ",".join(value)
    if isinstance(value, str):
        return [item.strip() for item in value.split(",") if item.strip()]
    return value


def _refuse_boolean(value: object) -> object:
    if isinstance(value, bool):
        raise ValueError("it takes a number, not true or false.")
    return value


def _path(value: object) -> object:
    """Expand `~` in a path, and check that the file system can represent it."""
    if not isinstance(value, str):
        return value
    if not value.strip() or "\0" in value:
        raise ValueError(f"{value!r} is not a path. Name a file or folder.")
    try:
        return os.fsdecode(os.fsencode(os.path.expanduser(value)))
    except UnicodeEncodeError:
        raise ValueError(f"this system's locale cannot encode the path {value!r}. Set LC_ALL=C.UTF-8.") from None


def _gitignore_pattern(text: str) -> str:
    try:
        parse_pattern(text, "")
    except UsageError as error:
        raise ValueError(str(error).removeprefix(": ")) from None
    return text


def _web_url(text: str) -> str:
    if not re.match(r"\s*https?://[^/\s]", text, re.IGNORECASE):
        address = re.sub(r"^\w*:?/+", "", text.strip()) or "example.com"
        raise ValueError(f"{text!r} does not start with https:// or http://. Try https://{address}")
    url = resolve(text)
    if not url:
        raise ValueError(f"{text!r} is not a valid URL. Check its host and port.")
    return url


def _base_url(text: str) -> str:
    url = _web_url(text)
    if "@" in origin_of(url):
        raise ValueError("it contains a user name or password, which a sitemap would publish. Remove them.")
    if "?" in text or "#" in text:
        raise ValueError(f"{text!r} has a query or fragment. Try {url.partition('?')[0]}")
    if url.endswith((".html", "/sitemap.xml")):
        raise ValueError(f"{text!r} names a file. Give its folder: {url.rpartition('/')[0]}/")
    return url.rstrip("/") + "/"


def _ping_url(text: str) -> str:
    _web_url(text)
    if "{sitemap}" not in text:
        raise ValueError(f"{text!r} lacks {{sitemap}}. Put that where the sitemap's URL belongs.")
    return text.strip()


def path_or_url(value: object) -> object:
    """Check a value that may be a path or a web URL, and normalise it. Raise ValueError if it is neither."""
    if isinstance(value, str) and value.strip().lower().startswith("s3://"):
        raise ValueError(
            "fsmap does not read a bucket. Give the site's https URL, or copy the sitemap to a folder first, as "
            "the S3 recipe in the manual does (docs/deploy.md)."
        )
    if isinstance(value, str) and "://" in value:
        return _web_url(value)
    return os.fspath(value) if isinstance(value, os.PathLike) else _path(value)


def _file_stem(text: str) -> str:
    stem = text.strip().removesuffix(".xml")
    if not re.fullmatch(r"\w+([.-]\w+)*", stem, re.ASCII) or len(stem) > 100:
        raise ValueError(f"{text!r} cannot start a file name. Use up to 100 letters and digits, with . _ - between.")
    return stem


def _extension(text: str) -> str:
    extension = text.lower().lstrip("*").removeprefix(".")
    if not re.fullmatch(r"[\w+-]+(\.[\w+-]+)*", extension):
        raise ValueError(f"{text!r} is not a file extension. Give one like html.")
    return extension


def _with_usual_extensions(given: tuple[str, ...]) -> tuple[str, ...]:
    """Return the file extensions that count as pages. `+docx` adds to the default list, while `docx` replaces it."""
    extensions = [_extension(text.removeprefix("+")) for text in given]
    if any(text.startswith("+") for text in given):
        extensions = [*USUAL_EXTENSIONS, *extensions]
    return tuple(dict.fromkeys(extensions))


def _mounts(value: object) -> object:
    """Turn a table, or one or more PREFIX=DIR strings, into a list of pairs."""
    if isinstance(value, dict):
        return list(value.items())
    items = _as_list(value)
    if isinstance(items, list | tuple):
        return [_prefix_and_folder(item) for item in items]
    return items


def _prefix_and_folder(value: object) -> object:
    if not isinstance(value, str):
        return value
    prefix, equals, folder = value.partition("=")
    if not equals:
        raise ValueError(
            f"{value!r} has no =. Give a URL path and the folder that is served there, like files=/srv/files."
        )
    return prefix, folder.strip()


def _mount_prefix(text: str) -> str:
    prefix = "" if "://" in text else _folder(unquote(text))
    if not prefix:
        raise ValueError(f"{text!r} is not a path under the base URL. Give one like files or docs/v2.")
    return prefix


def _refuse_repeated_prefix(mounts: tuple[tuple[str, Path], ...]) -> tuple[tuple[str, Path], ...]:
    prefixes = [prefix for prefix, _ in mounts]
    for prefix in prefixes:
        if prefixes.count(prefix) > 1:
            raise ValueError(f"/{prefix} is given twice. Give each URL path one folder.")
    return mounts


def _host(name: str) -> str:
    if name not in HOST_NAMES:
        raise ValueError(f"{name!r} is not a host that fsmap knows. Use one of {', '.join(HOST_NAMES)}.")
    return name


def _file_name(text: str) -> str:
    if not text.strip() or "/" in text:
        raise ValueError(f"{text!r} is not a file name. Give one like index.html, without a folder.")
    return text.strip()


def _folder(text: str) -> str:
    """Normalise a folder under the root to the form `a/b/`. The root itself becomes the empty string."""
    segments = PurePosixPath(text.strip().replace(os.sep, "/").strip("/")).parts
    if ".." in segments or "\0" in text:
        raise ValueError(f"{text!r} is not under the root. Give a folder's path from the root, like blog.")
    return "".join(f"{segment}/" for segment in segments)


def _section(text: str) -> str:
    folder = _folder(text)
    if not folder:
        raise ValueError("the root cannot be a section. Give a folder under it, like blog.")
    return folder


def _date_sources(words: tuple[str, ...]) -> tuple[str, ...]:
    sources = tuple(dict.fromkeys(word.lower() for word in words))
    if sources == ("none",):
        return sources
    if not sources or not set(sources).issubset(DATE_SOURCES):
        raise ValueError(f"{','.join(words)!r} is not understood. Use any of {', '.join(DATE_SOURCES)}; or none alone.")
    if "content" in sources[:-1]:
        raise ValueError("content gives every page a date, so a source after it would never be used. Put it last.")
    return sources


def _locale(value: object) -> object:
    """Split CODE=FOLDER into a pair. A code alone is also the name of its folder."""
    if not isinstance(value, str):
        return value
    code, _, folder = value.partition("=")
    return code.strip(), folder or code


def _language(code: str) -> str:
    if not hreflang.is_well_formed(code):
        raise ValueError(
            f"{code!r} is not a language code. Use one like en, en-GB, zh-Hans or x-default, "
            "and CODE=FOLDER where the folder has another name."
        )
    return hreflang.in_usual_case(code)


def _refuse_repeated_language(locales: tuple[tuple[str, str], ...]) -> tuple[tuple[str, str], ...]:
    codes = [code for code, _ in locales]
    for code in codes:
        if codes.count(code) > 1:
            raise ValueError(f"{code} is given twice. Give each language one folder.")
    return locales


def _publication(text: str) -> str:
    name = " ".join(text.split())
    has_unprintable = any(unicodedata.category(character) in ("Cc", "Cs") for character in name)
    if not name or has_unprintable:
        raise ValueError(f"{text!r} is not a name. Give the publication's name as Google News shows it.")
    return name


def _indexnow_key(text: str) -> str:
    if not re.fullmatch(r"[A-Za-z0-9-]{8,128}", text.strip()):
        raise ValueError("it must be 8 to 128 letters, digits or dashes. Make one with: openssl rand -hex 16")
    return text.strip()


_T = TypeVar("_T")
Many = Annotated[tuple[_T, ...], BeforeValidator(_as_list)]
CommaList = Annotated[tuple[_T, ...], BeforeValidator(_comma_separated)]
Word = Annotated[_T, BeforeValidator(_lower_case)]
UserPath = Annotated[Path, BeforeValidator(_path)]
GitignorePattern = Annotated[str, AfterValidator(_gitignore_pattern)]
MessageName = Word[str]  # An unknown name causes only a hint, since a later fsmap may remove a message.
WebUrl = Annotated[str, AfterValidator(_web_url)]
Count = Annotated[int, Field(ge=1, le=PROTOCOL_MAX_URLS), BeforeValidator(_refuse_boolean)]
Size = Annotated[int, Field(ge=1, le=PROTOCOL_MAX_BYTES), BeforeValidator(_refuse_boolean)]
Seconds = Annotated[float, Field(gt=0, allow_inf_nan=False), BeforeValidator(_refuse_boolean)]
UrlStyle = Word[Literal["keep", "bare", "slash"]]
MountSetting = tuple[Annotated[str, AfterValidator(_mount_prefix)], UserPath]
HostName = Word[Annotated[str, AfterValidator(_host)]]
Locale = Annotated[
    tuple[Annotated[str, AfterValidator(_language)], Annotated[str, AfterValidator(_folder)]], BeforeValidator(_locale)
]
BaseUrl = Annotated[str, AfterValidator(_base_url)]
DateSources = Annotated[CommaList[str], AfterValidator(_date_sources)]
Extensions = Annotated[CommaList[str], Field(min_length=1), AfterValidator(_with_usual_extensions)]
FileName = Annotated[str, AfterValidator(_file_name)]
Mounts = Annotated[tuple[MountSetting, ...], BeforeValidator(_mounts), AfterValidator(_refuse_repeated_prefix)]
PathOrUrl = Annotated[str, BeforeValidator(path_or_url)]
FileStem = Annotated[str, AfterValidator(_file_stem)]
Subfolder = Annotated[str, AfterValidator(_section)]
Locales = Annotated[CommaList[Locale], AfterValidator(_refuse_repeated_language)]
PublicationName = Annotated[str, AfterValidator(_publication)]
IndexNowKey = Annotated[str, AfterValidator(_indexnow_key)]
PingUrl = Annotated[str, AfterValidator(_ping_url)]
CountOrZero = Annotated[int, Field(ge=0, le=PROTOCOL_MAX_URLS), BeforeValidator(_refuse_boolean)]
Processes = Annotated[int, Field(ge=1, le=256), BeforeValidator(_refuse_boolean)]
Priority = Annotated[float, Field(ge=0, le=1), BeforeValidator(_refuse_boolean)]
