"""Every setting, declared once. Flags, variables, files and the Python API all arrive here."""

import difflib
import os
import re
from collections.abc import Iterable
from pathlib import Path, PurePosixPath
from typing import TYPE_CHECKING, Annotated, Any, Literal, Self, TypeVar, get_args
from urllib.parse import unquote

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    PrivateAttr,
    ValidationError,
    model_validator,
)

from fsmap.errors import UsageError
from fsmap.urls import origin_of, resolve

if TYPE_CHECKING:
    from pydantic_core import ErrorDetails

PROTOCOL_MAX_URLS = 50_000
PROTOCOL_MAX_BYTES = 52_428_800
DATE_SOURCES = ("mtime", "git", "meta", "content")
_USUAL_EXTENSIONS = ("html", "htm", "xhtml", "shtml", "pdf")

# The headings in --help.
ESSENTIALS = "Essentials"
PAGES = "Which files are listed"
DATES = "Dates"
OUTPUT = "Output"
ANNOUNCING = "Telling search engines"
SENDING = "Sending"
RUNNING = "Running"
WATCHING = "Watching"


class SettingError(UsageError):
    """One setting is wrong. `config` knows where it was given, and says so."""

    def __init__(self, key: str, problem: str) -> None:
        super().__init__(key, problem)
        self.key, self.problem = key, problem

    def __str__(self) -> str:
        return f"{self.key}: {self.problem}" if self.key else self.problem


def _word(value: object) -> object:
    return value.strip().lower() if isinstance(value, str) else value


def _one_or_more(value: object) -> object:
    return [value] if isinstance(value, str | os.PathLike) else value


def _comma_separated(value: object) -> object:
    if isinstance(value, dict):
        return list(value.items())
    if isinstance(value, list | tuple) and all(isinstance(item, str) for item in value):
        value = ",".join(value)
    return [item.strip() for item in value.split(",") if item.strip()] if isinstance(value, str) else value


def _not_a_switch(value: object) -> object:
    if isinstance(value, bool):
        raise ValueError("it takes a number, not true or false.")
    return value


def _path(value: object) -> object:
    if isinstance(value, str) and (not value.strip() or "\0" in value):
        raise ValueError(f"{value!r} is not a path. Name a file or folder.")
    try:
        return os.fsdecode(os.fsencode(os.path.expanduser(value))) if isinstance(value, str) else value
    except UnicodeEncodeError:
        raise ValueError(f"this locale cannot spell the path {value!r}. Set LC_ALL=C.UTF-8.") from None


def _web_url(text: str) -> str:
    if not re.match(r"\s*https?://[^/\s]", text, re.IGNORECASE):
        address = re.sub(r"^\w*:?/+", "", text.strip()) or "example.com"
        raise ValueError(f"{text!r} does not start with https:// or http://. Try https://{address}")
    if not (url := resolve(text)):
        raise ValueError(f"{text!r} is not a valid URL. Check its host and port.")
    return url


def _base_url(text: str) -> str:
    url = _web_url(text)
    if "@" in origin_of(url):
        raise ValueError("it holds a user name or password, which a sitemap would publish. Remove them.")
    if "?" in text or "#" in text:
        raise ValueError(f"{text!r} has a query or fragment. Try {url.partition('?')[0]}")
    if url.endswith((".html", "/sitemap.xml")):
        raise ValueError(f"{text!r} names a file. Give its folder: {url.rpartition('/')[0]}/")
    return url.rstrip("/") + "/"


def _ping_url(text: str) -> str:
    _web_url(text)
    if "{sitemap}" not in text:
        raise ValueError(f"{text!r} lacks {{sitemap}}. Put that where the sitemap's address belongs.")
    return text.strip()


def _previous(value: object) -> object:
    if isinstance(value, str) and "://" in value:
        return _web_url(value)
    return os.fspath(value) if isinstance(value, os.PathLike) else _path(value)


def _stem(text: str) -> str:
    stem = text.strip().removesuffix(".xml")
    if not re.fullmatch(r"\w+([.-]\w+)*", stem, re.ASCII) or len(stem) > 100:
        raise ValueError(f"{text!r} cannot start a file name. Use up to 100 letters and digits, with . _ - between.")
    return stem


def _extension(text: str) -> str:
    extension = text.lower().lstrip("*").removeprefix(".")
    if not re.fullmatch(r"[\w+-]+(\.[\w+-]+)*", extension):
        raise ValueError(f"{text!r} is not a file extension. Give one like html.")
    return extension


def _with_usual_extensions(extensions: tuple[str, ...]) -> tuple[str, ...]:
    """`+docx` adds to the usual list, where `docx` replaces it."""
    usual = _USUAL_EXTENSIONS if any(each.startswith("+") for each in extensions) else ()
    return tuple(dict.fromkeys([*usual, *(_extension(each.removeprefix("+")) for each in extensions)]))


def _mounts(value: object) -> object:
    if isinstance(value, dict):
        return list(value.items())
    items = _one_or_more(value)
    return [_prefix_and_folder(each) for each in items] if isinstance(items, list | tuple) else items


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
    if "://" in text or not (prefix := _folder(unquote(text))):
        raise ValueError(f"{text!r} is not a path under the base URL. Give one like files or docs/v2.")
    return prefix


def _each_prefix_once(mounts: tuple[tuple[str, Path], ...]) -> tuple[tuple[str, Path], ...]:
    prefixes = [prefix for prefix, _ in mounts]
    if repeated := [prefix for prefix in prefixes if prefixes.count(prefix) > 1]:
        raise ValueError(f"/{repeated[0]} is given twice. Give each URL path one folder.")
    return mounts


def _file_name(text: str) -> str:
    if not text.strip() or "/" in text:
        raise ValueError(f"{text!r} is not a file name. Give one like index.html, without a folder.")
    return text.strip()


def _folder(text: str) -> str:
    """A folder under the root as `a/b/`, and the root as the empty string."""
    steps = PurePosixPath(text.strip().replace(os.sep, "/").strip("/")).parts
    if ".." in steps or "\0" in text:
        raise ValueError(f"{text!r} is not under the root. Give a folder's path from the root, like blog.")
    return "".join(f"{step}/" for step in steps)


def _section(text: str) -> str:
    if not (folder := _folder(text)):
        raise ValueError("the root cannot be a section. Give a folder under it, like blog.")
    return folder


def _date_sources(words: tuple[str, ...]) -> tuple[str, ...]:
    sources = tuple(dict.fromkeys(word.lower() for word in words))
    if sources != ("none",) and (not sources or set(sources) - set(DATE_SOURCES)):
        raise ValueError(f"{','.join(words)!r} is not understood. Use any of {', '.join(DATE_SOURCES)}; or none alone.")
    if "content" in sources[:-1]:
        raise ValueError("content always has an answer, so no source after it would be asked. Put it last.")
    return sources


def _locale(value: object) -> object:
    if not isinstance(value, str):
        return value
    code, _, folder = value.partition("=")
    return code.strip(), folder or code


def _language(code: str) -> str:
    from language_tags import tags

    shaped = re.fullmatch(r"[a-z]{2,3}(-[a-z]{4})?(-[a-z]{2}|-\d{3})?", code, re.IGNORECASE | re.ASCII)
    if code.lower() != "x-default" and not (shaped and tags.check(code)):
        raise ValueError(
            f"{code!r} is not a language code. Use one like en, en-GB, zh-Hans or x-default, "
            "and CODE=FOLDER where the folder has another name."
        )
    return str(tags.tag(code).format)


def _each_language_once(locales: tuple[tuple[str, str], ...]) -> tuple[tuple[str, str], ...]:
    codes = [code for code, _ in locales]
    if repeated := [code for code in codes if codes.count(code) > 1]:
        raise ValueError(f"{repeated[0]} is given twice. Give each language one folder.")
    return locales


def _key(text: str) -> str:
    if not re.fullmatch(r"[A-Za-z0-9-]{8,128}", text.strip()):
        raise ValueError("it must be 8 to 128 letters, digits or dashes. Make one with: openssl rand -hex 16")
    return text.strip()


_T = TypeVar("_T")
Many = Annotated[tuple[_T, ...], BeforeValidator(_one_or_more)]
CommaList = Annotated[tuple[_T, ...], BeforeValidator(_comma_separated)]
Word = Annotated[_T, BeforeValidator(_word)]
UserPath = Annotated[Path, BeforeValidator(_path)]
WebUrl = Annotated[str, AfterValidator(_web_url)]
Count = Annotated[int, Field(ge=1, le=PROTOCOL_MAX_URLS), BeforeValidator(_not_a_switch)]
Size = Annotated[int, Field(ge=1, le=PROTOCOL_MAX_BYTES), BeforeValidator(_not_a_switch)]
Seconds = Annotated[float, Field(gt=0, allow_inf_nan=False), BeforeValidator(_not_a_switch)]
UrlStyle = Word[Literal["keep", "bare", "slash"]]
MountSetting = tuple[Annotated[str, AfterValidator(_mount_prefix)], UserPath]
HostName = Literal[
    "apache", "nginx", "netlify", "cloudflare", "vercel", "firebase", "azure", "github", "gitlab", "none"
]
Locale = Annotated[
    tuple[Annotated[str, AfterValidator(_language)], Annotated[str, AfterValidator(_folder)]], BeforeValidator(_locale)
]


def _setting(default: object, group: str, metavar: str, description: str) -> Any:
    return Field(default, description=description, json_schema_extra={"group": group, "metavar": metavar})


class PagePriority(BaseModel):
    """A `[[rules]]` table: a priority or change frequency for the pages that match a gitignore pattern."""

    model_config = ConfigDict(frozen=True, extra="forbid", defer_build=True)

    match: str
    priority: Annotated[float, Field(ge=0, le=1), BeforeValidator(_not_a_switch)] | None = None
    changefreq: Word[Literal["always", "hourly", "daily", "weekly", "monthly", "yearly", "never"]] | None = None

    @model_validator(mode="after")
    def _does_something(self) -> Self:
        if self.priority is None and self.changefreq is None:
            raise ValueError(f"the rule for {self.match!r} does nothing. Give it a priority or a changefreq.")
        if self.match.startswith("!"):
            raise ValueError(f"{self.match!r} cannot be negated. Add a later rule for the exceptions.")
        return self


class Settings(BaseModel):
    """What to do. The fields are the command's flags, with `_` for `-`."""

    model_config = ConfigDict(frozen=True, extra="forbid", defer_build=True)

    root: UserPath = _setting(..., ESSENTIALS, "ROOT", "The web root: the folder that the server serves.")
    base_url: Annotated[str, AfterValidator(_base_url)] = _setting(
        ..., ESSENTIALS, "URL", "Where the root is served, like https://example.com."
    )
    out: UserPath | None = _setting(None, ESSENTIALS, "DIR", "Write the sitemap here instead of into the root.")
    host: Word[HostName] | None = _setting(
        None, ESSENTIALS, "HOST", f"Whose URL style and rule files count: {', '.join(get_args(HostName))}."
    )
    exclude: Many[str] = _setting((), ESSENTIALS, "PATTERN", "Leave out what this gitignore pattern matches.")
    lastmod: Annotated[CommaList[str], AfterValidator(_date_sources)] | None = _setting(
        None,
        ESSENTIALS,
        "SOURCES",
        "Where dates come from, in order: mtime (the default), git, meta, content; or none.",
    )

    ext: Annotated[CommaList[str], Field(min_length=1), AfterValidator(_with_usual_extensions)] = _setting(
        _USUAL_EXTENSIONS, PAGES, "EXT", "Files with this extension are pages. +EXT adds to the usual ones."
    )
    index_name: Many[Annotated[str, AfterValidator(_file_name)]] = _setting(
        ("index.html",), PAGES, "NAME", "A file that stands for its folder. The first present wins."
    )
    file_urls: UrlStyle = _setting("keep", PAGES, "STYLE", "List a.html as /a.html (keep), /a (bare) or /a/ (slash).")
    index_urls: UrlStyle = _setting(
        "slash", PAGES, "STYLE", "List a/index.html as /a/ (slash), /a (bare) or /a/index.html (keep)."
    )
    mount: Annotated[tuple[MountSetting, ...], BeforeValidator(_mounts), AfterValidator(_each_prefix_once)] = _setting(
        (), PAGES, "PREFIX=DIR", "Serve this folder under this URL path, in place of what the root has there."
    )
    ignore_file: Many[UserPath] = _setting((), PAGES, "FILE", "A file of gitignore patterns, relative to the root.")
    symlinks: Word[Literal["inside", "all", "none"]] = _setting(
        "inside", PAGES, "WHICH", "Follow links whose target is inside the root, all links, or none."
    )
    inspect: bool = _setting(True, PAGES, "", "Look in pages for noindex, redirects and canonical links.")
    obey_canonical: bool = _setting(True, PAGES, "", "Obey canonical links.")
    obey_robots: bool = _setting(True, PAGES, "", "Obey robots.txt.")
    ask_server: bool = _setting(
        False, PAGES, "", "Ask the live site about each URL, and leave out what it does not serve."
    )
    extra_urls: UserPath | None = _setting(
        None, PAGES, "FILE", "URLs with no file behind them: one a line, then an optional date."
    )

    date_only: bool = _setting(False, DATES, "", "Date pages by the day, without a time.")
    previous: Annotated[str, BeforeValidator(_previous)] | None = _setting(
        None, DATES, "DIR|URL", "The last published sitemap, from which pages take their dates."
    )
    previous_in_ci: bool = _setting(False, DATES, "", "Where CI is set, take the base URL as --previous.")
    keep_dates: bool = _setting(False, DATES, "", "Move no content date, for a deploy that changes only the look.")
    content_selector: str | None = _setting(None, DATES, "CSS", "What counts as a page's content.")
    content_ignore: str | None = _setting(None, DATES, "CSS", "What, within the content, does not count.")
    state_dir: UserPath | None = _setting(None, DATES, "DIR", "Where to keep a copy of what was last published.")

    name: Annotated[str, AfterValidator(_stem)] = _setting("sitemap", OUTPUT, "STEM", "How the files' names start.")
    urls_per_part: Count = _setting(4000, OUTPUT, "N", "Cut a larger site into parts of about this many URLs.")
    max_urls: Count = _setting(PROTOCOL_MAX_URLS, OUTPUT, "N", "Most URLs in one file.")
    max_bytes: Size = _setting(PROTOCOL_MAX_BYTES, OUTPUT, "N", "Most bytes in one file, before gzip.")
    always_index: bool = _setting(False, OUTPUT, "", "Write an index even for a small site.")
    gzip: bool = _setting(False, OUTPUT, "", "Compress the parts.")
    section: Many[Annotated[str, AfterValidator(_section)]] = _setting(
        (), OUTPUT, "PATH", "Give this folder parts of its own, named after it."
    )
    recent: Annotated[int, Field(ge=0, le=PROTOCOL_MAX_URLS), BeforeValidator(_not_a_switch)] | None = _setting(
        None, OUTPUT, "N", "Keep up to N new and changed URLs in a part of their own."
    )
    extra_sitemap: Many[WebUrl] = _setting((), OUTPUT, "URL", "Another sitemap to name in the index.")
    locales: Annotated[CommaList[Locale], AfterValidator(_each_language_once)] = _setting(
        (), OUTPUT, "LIST", "Link the same-named pages in these language folders: en,de or en=.,zh-Hans=cn."
    )
    images: bool = _setting(False, OUTPUT, "", "List the images in each page's content.")
    allow_shrink: bool = _setting(False, OUTPUT, "", "Publish although most URLs are gone.")
    rules: tuple[PagePriority, ...] = ()

    robots_line: bool = _setting(False, ANNOUNCING, "", "Keep a Sitemap: line in robots.txt.")
    changes: UserPath | None = _setting(
        None, ANNOUNCING, "FILE", "Append each added, changed and removed URL to this log."
    )
    indexnow_key: Annotated[Annotated[str, AfterValidator(_key)] | None, Field(repr=False)] = _setting(
        None, ANNOUNCING, "KEY", "The site's IndexNow key. A build writes the key file."
    )
    indexnow_endpoint: WebUrl = _setting("https://api.indexnow.org/indexnow", SENDING, "URL", "Where to send changes.")
    ping: Many[Annotated[str, AfterValidator(_ping_url)]] = _setting(
        (), SENDING, "URL", "Request this URL, with the sitemap's address in place of {sitemap}."
    )

    strict: bool = _setting(False, RUNNING, "", "Exit 1 if there are warnings.")
    jobs: Annotated[int, Field(ge=1, le=256), BeforeValidator(_not_a_switch)] | None = _setting(
        None, RUNNING, "N", "How many processes scan a large site. By default, one for each usable core."
    )
    cache: bool = _setting(True, RUNNING, "", "Remember what pages said, to skip them while they stay the same.")
    cache_dir: UserPath | None = _setting(None, RUNNING, "DIR", "Where to keep the cache.")

    poll: Seconds | None = _setting(None, WATCHING, "SECONDS", "Scan this often instead of using events.")
    rescan: Seconds = _setting(300, WATCHING, "SECONDS", "Scan this often beside the events, in case one was lost.")

    _exclude_places: dict[str, str] = PrivateAttr(default_factory=dict)
    _folder: Path = PrivateAttr(default=Path())
    _spares_dots: bool = PrivateAttr(default=False)

    def __init__(self, **values: Any) -> None:
        try:
            super().__init__(**dict(as_field(key, value) for key, value in values.items()))
        except ValidationError as error:
            # A misspelt key explains a missing one, so it comes first.
            raise _explained(min(error.errors(), key=lambda each: each["type"] != "extra_forbidden")) from None

    def place_of_exclude(self, pattern: str) -> str:
        """Where the pattern was given: the flag, a variable, or a line of the settings file."""
        return self._exclude_places.get(pattern, "--exclude")

    def with_exclude_places(self, places: dict[str, str]) -> Self:
        copy = self.model_copy()
        copy._exclude_places = {pattern: place for pattern, place in places.items() if place != "--exclude"}
        return copy

    def found_in(self, folder: Path) -> Self:
        copy = self.model_copy()
        copy._folder = folder
        return copy

    def with_default_style(self, file_urls: str, index_urls: str, spares_dots: bool) -> Self:
        """With the host's URL style, as far as none was given."""
        styles = {"file_urls": file_urls, "index_urls": index_urls}
        copy = self.model_copy(update={key: style for key, style in styles.items() if key not in self.model_fields_set})
        copy._spares_dots = spares_dots
        return copy

    @property
    def folder(self) -> Path:
        """That of the settings file, or else the working folder."""
        return self._folder

    @property
    def spares_dots(self) -> bool:
        """Whether the host takes the slash off `/v1.2/`."""
        return self.host == "vercel" and self._spares_dots

    @property
    def previous_location(self) -> str | None:
        return self.previous or (self.base_url if self.previous_in_ci and is_in_ci() else None)

    @property
    def is_at_top_of_host(self) -> bool:
        return self.base_url == f"{origin_of(self.base_url)}/"

    @property
    def out_folder(self) -> Path:
        return self.out or self.root

    @property
    def entry_name(self) -> str:
        return f"{self.name}.xml"

    @property
    def sitemap_url(self) -> str:
        return self.base_url + self.entry_name

    @property
    def needs_index(self) -> bool:
        return bool(self.always_index or self.gzip or self.section or self.recent or self.extra_sitemap)


def is_in_ci() -> bool:
    return bool(os.environ.get("CI"))


def as_field(key: str, value: object) -> tuple[str, object]:
    """A key as users spell it, as its field: `Base-URL` is `base_url`, and `no-cache = true` is `cache = False`."""
    name = key.strip().lstrip("-").lower().replace("-", "_")
    opposite = Settings.model_fields.get(name.removeprefix("no_"))
    if not (name.startswith("no_") and opposite and opposite.annotation is bool):
        return name, value
    from pydantic import TypeAdapter

    try:
        return name.removeprefix("no_"), not TypeAdapter(bool).validate_python(value)
    except ValidationError:
        return name.removeprefix("no_"), value  # which fails again, under the field's name


def key_of(field: str) -> str:
    return field.replace("_", "-")


def _explained(error: "ErrorDetails") -> SettingError:
    names = [key_of(step) for step in error["loc"] if isinstance(step, str)]
    key = ".".join(names)
    match error["type"]:
        case "extra_forbidden":
            problem = _unknown(names[-1], (PagePriority if len(names) > 1 else Settings).model_fields)
        case "missing":
            problem = "it is required."
        case "value_error":
            problem = error["msg"].removeprefix("Value error, ")
        case _ if key == "indexnow-key":
            problem = "it should be text. Put it in quotes."
        case "tuple_type" | "model_type" if key == "rules":
            problem = "it should be a list of tables. Start each rule with [[rules]]."
        case _:
            demand = error["msg"].removeprefix("Input ").replace("valid tuple", "list").replace("valid ", "")
            problem = f"{error['input']!r} {demand}."
    return SettingError(key, problem)


def _unknown(key: str, fields: Iterable[str]) -> str:
    keys = [key_of(field) for field in fields]
    if nearest := difflib.get_close_matches(key, keys, n=1, cutoff=0.5):
        return f"there is no such setting. Did you mean {nearest[0]}?"
    return "there is no such setting. Remove it; `fsmap build --help` lists the settings."
