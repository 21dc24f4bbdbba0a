"""Every setting, declared once. Flags, variables, files and the Python API all arrive here."""

import difflib
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal, Self

from pydantic import (
    BaseModel,
    ConfigDict,
    Field,
    PrivateAttr,
    ValidationError,
    model_validator,
)

from fsmap.errors import UsageError
from fsmap.settings.ci import is_in_ci
from fsmap.settings.types import (
    HOST_NAMES,
    PROTOCOL_MAX_BYTES,
    PROTOCOL_MAX_URLS,
    USUAL_EXTENSIONS,
    BaseUrl,
    Count,
    CountOrZero,
    DateSources,
    Extensions,
    FileName,
    FileStem,
    GitignorePattern,
    HostName,
    IndexNowKey,
    Locales,
    Many,
    MessageName,
    Mounts,
    PathOrUrl,
    PingUrl,
    Priority,
    Processes,
    PublicationName,
    Seconds,
    Size,
    Subfolder,
    UrlStyle,
    UserPath,
    WebUrl,
    Word,
)
from fsmap.settings.worked_out import Guess, SiteTraits
from fsmap.standards.urls import origin_of
from fsmap.system.user_folders import default_folders

if TYPE_CHECKING:
    from pydantic_core import ErrorDetails


# The headings in --help.
ESSENTIALS = "Essentials"
PAGES = "Which files are listed"
DATES = "Dates"
OUTPUT = "Output"
ADDRESSES = "Old addresses"
ANNOUNCING = "Telling search engines"
SENDING = "Sending"
RUNNING = "Running"
WATCHING = "Watching"


class SettingError(UsageError):
    """One setting is wrong. `load_settings` adds where it was given."""

    def __init__(self, key: str, problem: str) -> None:
        super().__init__(key, problem)
        self.key, self.problem = key, problem

    def __str__(self) -> str:
        return f"{self.key}: {self.problem}" if self.key else self.problem


def _setting(default: object, group: str, metavar: str, description: str) -> Any:
    return Field(default, description=description, json_schema_extra={"group": group, "metavar": metavar})


class PagePriority(BaseModel):
    """A `[[rules]]` table: a priority or change frequency for the pages that match a gitignore pattern."""

    model_config = ConfigDict(frozen=True, extra="forbid", defer_build=True)

    match: str
    priority: Priority | None = None
    changefreq: Word[Literal["always", "hourly", "daily", "weekly", "monthly", "yearly", "never"]] | None = None

    @model_validator(mode="after")
    def _does_something(self) -> Self:
        if self.priority is None and self.changefreq is None:
            raise ValueError(f"the rule for {self.match!r} does nothing. Give it a priority or a changefreq.")
        if self.match.startswith("!"):
            raise ValueError(f"{self.match!r} cannot be negated. Add a later rule for the exceptions.")
        return self


class Settings(BaseModel):
    """What to do. The fields are the command's flags, with `_` for `-`.

    A build works out the fields that are not given, among them the root and the base URL.
    """

    model_config = ConfigDict(frozen=True, extra="forbid", defer_build=True)

    root: UserPath = _setting(Path(), ESSENTIALS, "ROOT", "The web root: the folder that the server serves.")
    base_url: BaseUrl = _setting("", ESSENTIALS, "URL", "Where the root is served, like https://example.com.")
    out: UserPath | None = _setting(None, ESSENTIALS, "DIR", "Write the sitemap here instead of into the root.")
    host: HostName | None = _setting(
        None, ESSENTIALS, "HOST", f"Whose URL style and rule files count: {', '.join(HOST_NAMES)}."
    )
    exclude: Many[str] = _setting((), ESSENTIALS, "PATTERN", "Leave out what this gitignore pattern matches.")
    lastmod: DateSources | None = _setting(
        None,
        ESSENTIALS,
        "SOURCES",
        "Where dates come from, in order: mtime, git, meta, content; or none.",
    )

    ext: Extensions = _setting(
        USUAL_EXTENSIONS, PAGES, "EXT", "Files with this extension are pages. +EXT adds to the usual ones."
    )
    index_name: Many[FileName] = _setting(
        ("index.html",), PAGES, "NAME", "A file that stands for its folder. The first present wins."
    )
    file_urls: UrlStyle = _setting("keep", PAGES, "STYLE", "List a.html as /a.html (keep), /a (bare) or /a/ (slash).")
    index_urls: UrlStyle = _setting(
        "slash", PAGES, "STYLE", "List a/index.html as /a/ (slash), /a (bare) or /a/index.html (keep)."
    )
    mount: Mounts = _setting(
        (), PAGES, "PREFIX=DIR", "Serve this folder under this URL path, in place of what the root has there."
    )
    ignore_file: Many[UserPath] = _setting((), PAGES, "FILE", "A file of gitignore patterns, relative to the root.")
    symlinks: Word[Literal["inside", "all", "none"]] = _setting(
        "inside", PAGES, "WHICH", "Follow links whose target is inside the root, all links, or none."
    )
    versions: Word[Literal["all", "current"]] = _setting(
        "current", PAGES, "WHICH", "Of a manual in several versions, list all or only the current one."
    )
    inspect: bool = _setting(True, PAGES, "", "Look in pages for noindex, redirects and canonical links.")
    obey_canonical: bool = _setting(True, PAGES, "", "Obey canonical links.")
    obey_robots: bool = _setting(True, PAGES, "", "Obey robots.txt.")
    obey_generator: bool = _setting(True, PAGES, "", "Leave out the pages that the generator's own sitemap leaves out.")
    ask_server: bool = _setting(
        False, PAGES, "", "Ask the live site about each URL, and leave out what it does not serve."
    )
    extra_urls: UserPath | None = _setting(
        None, PAGES, "FILE", "URLs with no file behind them: one a line, then an optional date."
    )

    date_only: bool = _setting(False, DATES, "", "Date pages by the day, without a time.")
    previous: PathOrUrl | None = _setting(
        None, DATES, "DIR|URL", "The last published sitemap, from which pages take their dates."
    )
    previous_in_ci: bool = _setting(False, DATES, "", "In CI, read the old dates from the live sitemap.")
    keep_dates: bool = _setting(False, DATES, "", "Move no content date, for a deploy that changes only the look.")
    content_selector: str | None = _setting(None, DATES, "CSS", "What counts as a page's content.")
    content_ignore: str | None = _setting(None, DATES, "CSS", "What, within the content, does not count.")
    state_dir: UserPath | None = _setting(None, DATES, "DIR", "Where to keep a copy of what was last published.")

    name: FileStem = _setting("sitemap", OUTPUT, "STEM", "How the files' names start.")
    urls_per_part: Count = _setting(4000, OUTPUT, "N", "Cut a larger site into parts of about this many URLs.")
    max_urls: Count = _setting(PROTOCOL_MAX_URLS, OUTPUT, "N", "Most URLs in one file.")
    max_bytes: Size = _setting(PROTOCOL_MAX_BYTES, OUTPUT, "N", "Most bytes in one file, before gzip.")
    always_index: bool = _setting(False, OUTPUT, "", "Write an index even for a small site.")
    gzip: bool = _setting(False, OUTPUT, "", "Compress the parts.")
    section: Many[Subfolder] = _setting((), OUTPUT, "PATH", "Give this folder parts of its own, named after it.")
    recent: CountOrZero | None = _setting(
        None, OUTPUT, "N", "Keep up to N new and changed URLs in a part of their own."
    )
    extra_sitemap: Many[WebUrl] = _setting((), OUTPUT, "URL", "Another sitemap to name in the index.")
    locales: Locales = _setting(
        (), OUTPUT, "LIST", "Link the same-named pages in these language folders: en,de or en=.,zh-Hans=cn."
    )
    alternates: bool = _setting(False, OUTPUT, "", "Link the translations that the pages' hreflang links name.")
    images: bool = _setting(False, OUTPUT, "", "List the images in each page's content.")
    videos: bool = _setting(False, OUTPUT, "", "List the videos that each page describes or shows.")
    news: PublicationName | None = _setting(
        None, OUTPUT, "NAME", "Keep a news sitemap of the last two days' articles, for this publication."
    )
    allow_shrink: bool = _setting(False, OUTPUT, "", "Publish although most URLs are gone.")
    rules: tuple[PagePriority, ...] = ()

    gone: Many[GitignorePattern] = _setting(
        (), ADDRESSES, "PATTERN", "Addresses that this gitignore pattern matches need no redirect."
    )
    ignore_links: Many[GitignorePattern] = _setting(
        (),
        ADDRESSES,
        "PATTERN",
        "Another program serves what this gitignore pattern matches, so no link to it is dead.",
    )
    require_redirects: bool = _setting(False, ADDRESSES, "", "Exit 1 and write nothing while an address is broken.")

    robots_line: bool = _setting(False, ANNOUNCING, "", "Keep a Sitemap: line in robots.txt.")
    changes: UserPath | None = _setting(
        None, ANNOUNCING, "FILE", "Append each added, changed and removed URL to this log."
    )
    indexnow_key: Annotated[IndexNowKey | None, Field(repr=False)] = _setting(
        None, ANNOUNCING, "KEY", "The site's IndexNow key. A build writes the key file."
    )
    indexnow_endpoint: WebUrl = _setting("https://api.indexnow.org/indexnow", SENDING, "URL", "Where to send changes.")
    ping: Many[PingUrl] = _setting(
        (), SENDING, "URL", "Request this URL, with the sitemap's address in place of {sitemap}."
    )

    strict: bool = _setting(False, RUNNING, "", "Exit 1 if there are warnings.")
    mute: Many[MessageName] = _setting((), RUNNING, "NAME", "Turn off the warning or hint with this name.")
    jobs: Processes | None = _setting(
        None, RUNNING, "N", "How many processes scan a large site. By default, one for each usable core."
    )
    cache: bool = _setting(True, RUNNING, "", "Remember what pages said, to skip them while they stay the same.")
    cache_dir: UserPath | None = _setting(None, RUNNING, "DIR", "Where to keep the cache.")

    poll: Seconds | None = _setting(None, WATCHING, "SECONDS", "Scan this often instead of using events.")
    rescan: Seconds = _setting(300, WATCHING, "SECONDS", "Scan this often beside the events, in case one was lost.")

    _exclude_places: dict[str, str] = PrivateAttr(default_factory=dict)
    _folder: Path = PrivateAttr(default=Path())
    _drops_any_suffix: bool = PrivateAttr(default=True)
    _guesses: tuple[Guess, ...] = PrivateAttr(default=())
    _traits: SiteTraits = PrivateAttr(default_factory=SiteTraits)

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

    def with_style(self, file_urls: str, index_urls: str, drops_any_suffix: bool) -> Self:
        """With the URL style in which the host serves the pages. `model_fields_set` still says what the user gave."""
        copy = self.model_copy()
        vars(copy).update(file_urls=file_urls, index_urls=index_urls)
        copy._drops_any_suffix = drops_any_suffix
        return copy

    def with_guesses(self, guesses: Iterable[Guess]) -> Self:
        """Return a copy with these values, apart from those for settings that were given."""
        taken = [guess for guess in guesses if guess.field not in self.model_fields_set]
        if not taken:
            return self
        checked = Settings(**{guess.field: guess.value for guess in taken})
        copy = self.model_copy(update={guess.field: getattr(checked, guess.field) for guess in taken})
        copy._guesses = (*self._guesses, *taken)
        return copy

    def with_traits(self, **traits: Any) -> Self:
        copy = self.model_copy()
        copy._traits = self._traits._replace(**traits)
        return copy

    def is_given(self, field: str) -> bool:
        """Return whether the user chose this setting, as opposed to a guess or a default."""
        return field in self.model_fields_set and not self.is_guessed(field)

    def is_guessed(self, field: str) -> bool:
        return any(guess.field == field for guess in self._guesses)

    @property
    def guesses(self) -> tuple[Guess, ...]:
        return self._guesses

    @property
    def traits(self) -> SiteTraits:
        return self._traits

    @property
    def folder(self) -> Path:
        """The project's folder: that of the settings file or of the host's file, or else the working folder."""
        return self._folder

    @property
    def drops_any_suffix(self) -> bool:
        """Whether `--file-urls` takes `.htm` and the like off a name too, and not just `.html`."""
        return self._drops_any_suffix

    @property
    def date_sources(self) -> tuple[str, ...]:
        return () if self.lastmod == ("none",) else self.lastmod or ("mtime",)

    @property
    def previous_location(self) -> str | None:
        return self.previous or (self.base_url if self.previous_in_ci and is_in_ci() else None)

    def folders_for(self, kind: Literal["cache", "state"]) -> list[Path]:
        """Return the folders in which that is kept, the best first."""
        given = self.cache_dir if kind == "cache" else self.state_dir
        return [given.absolute()] if given else default_folders(kind, self.folder if is_in_ci() else None)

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
        return bool(self.always_index or self.gzip or self.section or self.recent or self.news or self.extra_sitemap)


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
    return "there is no such setting. Remove it; `fsmap build --help-all` lists the settings."
