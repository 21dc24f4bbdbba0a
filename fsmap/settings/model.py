"""Declares every setting once. Flags, variables, files and the Python API all end up as a `Settings`."""

from collections.abc import Iterable
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, PrivateAttr, ValidationError, model_validator

from fsmap.errors import UsageError
from fsmap.settings.ci import is_in_ci
from fsmap.settings.problems import describe_problem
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

# These are the headings in --help-all.
ESSENTIALS = "Essentials"
PAGES = "Which files are listed"
DATES = "Dates"
OUTPUT = "Output"
ADDRESSES = "Old URLs and links"
ANNOUNCING = "Telling search engines"
SENDING = "Sending"
RUNNING = "Running"
WATCHING = "Watching"


class SettingError(UsageError):
    """One setting is wrong. `load_settings` adds where it was given."""

    def __init__(self, key: str, problem: str) -> None:
        super().__init__(key, problem)
        self.key = key
        self.problem = problem

    def __str__(self) -> str:
        return f"{self.key}: {self.problem}" if self.key else self.problem


def _setting(default: object, group: str, metavar: str, description: str) -> Any:
    """Declare a field of `Settings`, with its heading, its placeholder and its description in the help."""
    return Field(default, description=description, json_schema_extra={"group": group, "metavar": metavar})


class PagePriority(BaseModel):
    """Holds one `[[rules]]` table: a priority or change frequency for the pages that match a gitignore pattern."""

    model_config = ConfigDict(frozen=True, extra="forbid", defer_build=True)

    match: str
    priority: Priority | None = None
    changefreq: Word[Literal["always", "hourly", "daily", "weekly", "monthly", "yearly", "never"]] | None = None

    @model_validator(mode="after")
    def _check_rule(self) -> Self:
        if self.priority is None and self.changefreq is None:
            raise ValueError(f"the rule for {self.match!r} does nothing. Give it a priority or a changefreq.")
        if self.match.startswith("!"):
            raise ValueError(f"{self.match!r} cannot be negated. Add a later rule for the exceptions.")
        return self


class Settings(BaseModel):
    """Holds the settings for a run. The fields are the command's flags, with `_` for `-`.

    A build works out the fields that are not given, among them the root and the base URL.
    """

    model_config = ConfigDict(frozen=True, extra="forbid", defer_build=True)

    root: UserPath = _setting(Path(), ESSENTIALS, "ROOT", "The web root: the folder that the server serves.")
    base_url: BaseUrl = _setting("", ESSENTIALS, "URL", "The site's URL, like https://example.com.")
    out: UserPath | None = _setting(
        None, ESSENTIALS, "DIR", "Write the sitemap to this folder instead of the web root."
    )
    host: HostName | None = _setting(
        None,
        ESSENTIALS,
        "HOST",
        f"Your server or host, whose URL style and redirect rules fsmap follows: {', '.join(HOST_NAMES)}.",
    )
    exclude: Many[str] = _setting(
        (), ESSENTIALS, "PATTERN", "Leave out files that match this gitignore pattern, like drafts/."
    )
    lastmod: DateSources | None = _setting(
        None,
        ESSENTIALS,
        "SOURCES",
        "Where dates come from: mtime (file times), git (last commit), meta (a date in the page), "
        "content (when its content changed) or none. Use commas to try several.",
    )

    ext: Extensions = _setting(
        USUAL_EXTENSIONS, PAGES, "EXT", "List files with this extension. Write +docx to add to the defaults."
    )
    index_name: Many[FileName] = _setting(
        ("index.html",), PAGES, "NAME", "The file that is served for a folder's URL. The first that exists is used."
    )
    file_urls: UrlStyle = _setting("keep", PAGES, "STYLE", "List a.html as /a.html (keep), /a (bare) or /a/ (slash).")
    index_urls: UrlStyle = _setting(
        "slash", PAGES, "STYLE", "List a/index.html as /a/ (slash), /a (bare) or /a/index.html (keep)."
    )
    mount: Mounts = _setting(
        (),
        PAGES,
        "PREFIX=DIR",
        "List another folder under a URL path, like files=/srv/files, in place of what the web root has there.",
    )
    ignore_file: Many[UserPath] = _setting(
        (),
        PAGES,
        "FILE",
        "Leave out what the gitignore patterns in this file match. They are relative to the web root.",
    )
    symlinks: Word[Literal["inside", "all", "none"]] = _setting(
        "inside", PAGES, "WHICH", "Which symlinks to follow: inside (those that stay in the web root), all or none."
    )
    versions: Word[Literal["all", "current"]] = _setting(
        "current", PAGES, "WHICH", "For docs with several versions, list all of them or only the current one."
    )
    inspect: bool = _setting(True, PAGES, "", "Look in pages for noindex, redirects and canonical links.")
    obey_canonical: bool = _setting(True, PAGES, "", "Leave out pages whose canonical link names another URL.")
    obey_robots: bool = _setting(True, PAGES, "", "Leave out pages that robots.txt disallows.")
    obey_generator: bool = _setting(
        True, PAGES, "", "Leave out the pages that your site generator's own sitemap leaves out."
    )
    ask_server: bool = _setting(
        False, PAGES, "", "Request each URL from the live site, and leave out those that it does not serve."
    )
    extra_urls: UserPath | None = _setting(
        None, PAGES, "FILE", "Also list the URLs in this file. Put one on each line, with an optional date after it."
    )

    date_only: bool = _setting(False, DATES, "", "Write dates without a time of day.")
    previous: PathOrUrl | None = _setting(
        None, DATES, "DIR|URL", "Read the old dates from the last published sitemap, in this folder or at this URL."
    )
    previous_in_ci: bool = _setting(False, DATES, "", "In CI, read the old dates from the live sitemap.")
    keep_dates: bool = _setting(
        False, DATES, "", "With content dates, keep each page's date even if it changed, as when you switch themes."
    )
    content_selector: str | None = _setting(
        None, DATES, "CSS", "A CSS selector for the main content of a page, like article."
    )
    content_ignore: str | None = _setting(
        None, DATES, "CSS", "A CSS selector for parts of the content to ignore, like .comments."
    )
    state_dir: UserPath | None = _setting(
        None, DATES, "DIR", "Where to keep a copy of the last sitemap, so that dates survive a clean build."
    )

    name: FileStem = _setting("sitemap", OUTPUT, "STEM", "The sitemap's file name, without .xml.")
    urls_per_part: Count = _setting(
        4000, OUTPUT, "N", "Split a larger sitemap into files (parts) of about this many URLs."
    )
    max_urls: Count = _setting(PROTOCOL_MAX_URLS, OUTPUT, "N", "The most URLs that one file may have.")
    max_bytes: Size = _setting(PROTOCOL_MAX_BYTES, OUTPUT, "N", "The most bytes that one file may have, before gzip.")
    always_index: bool = _setting(False, OUTPUT, "", "Write a sitemap index even for a small site.")
    gzip: bool = _setting(False, OUTPUT, "", "Write the URLs to .xml.gz files, named in a sitemap index.")
    section: Many[Subfolder] = _setting((), OUTPUT, "PATH", "Give this folder its own sitemap files, named after it.")
    recent: CountOrZero | None = _setting(
        None, OUTPUT, "N", "Keep up to N new and changed URLs in a separate sitemap file."
    )
    extra_sitemap: Many[WebUrl] = _setting((), OUTPUT, "URL", "Add another sitemap's URL to the sitemap index.")
    locales: Locales = _setting(
        (),
        OUTPUT,
        "LIST",
        "List pages with the same path in these language folders as translations: en,de or en=.,zh-Hans=cn.",
    )
    alternates: bool = _setting(False, OUTPUT, "", "List each page's translations, from its hreflang links.")
    images: bool = _setting(False, OUTPUT, "", "List the images in each page's content.")
    videos: bool = _setting(False, OUTPUT, "", "List the videos that each page describes or shows.")
    news: PublicationName | None = _setting(
        None, OUTPUT, "NAME", "Write a news sitemap of the last two days' articles. NAME is your publication's name."
    )
    allow_shrink: bool = _setting(False, OUTPUT, "", "Write the sitemap even if most of its URLs are gone.")
    rules: tuple[PagePriority, ...] = ()

    gone: Many[GitignorePattern] = _setting(
        (), ADDRESSES, "PATTERN", "Removed URLs that match this gitignore pattern need no redirect."
    )
    ignore_links: Many[GitignorePattern] = _setting(
        (),
        ADDRESSES,
        "PATTERN",
        "Do not check links to paths that match this gitignore pattern, such as those that another program serves.",
    )
    require_redirects: bool = _setting(
        False, ADDRESSES, "", "Exit 1 and write nothing if a removed URL has no working redirect."
    )

    robots_line: bool = _setting(False, ANNOUNCING, "", "Keep a Sitemap: line in robots.txt.")
    changes: UserPath | None = _setting(
        None, ANNOUNCING, "FILE", "Append each added, changed and removed URL to this log."
    )
    indexnow_key: Annotated[IndexNowKey | None, Field(repr=False)] = _setting(
        None, ANNOUNCING, "KEY", "The site's IndexNow key. A build writes the key file."
    )
    indexnow_endpoint: WebUrl = _setting(
        "https://api.indexnow.org/indexnow", SENDING, "URL", "The IndexNow service to send changed URLs to."
    )
    ping: Many[PingUrl] = _setting(
        (), SENDING, "URL", "Request this URL, with the sitemap's URL in place of {sitemap}."
    )

    strict: bool = _setting(False, RUNNING, "", "Exit 1 if there are warnings.")
    mute: Many[MessageName] = _setting((), RUNNING, "NAME", "Turn off the warning or hint with this name.")
    jobs: Processes | None = _setting(
        None, RUNNING, "N", "How many processes scan a large site. By default, one for each usable core."
    )
    cache: bool = _setting(True, RUNNING, "", "Use a cache, to skip pages that have not changed.")
    cache_dir: UserPath | None = _setting(None, RUNNING, "DIR", "Where to keep the cache.")

    poll: Seconds | None = _setting(
        None, WATCHING, "SECONDS", "Scan for changes this often, instead of using file system events."
    )
    rescan: Seconds = _setting(
        300, WATCHING, "SECONDS", "Also scan the whole site this often, in case a file system event was lost."
    )

    _exclude_places: dict[str, str] = PrivateAttr(default_factory=dict)
    _folder: Path = PrivateAttr(default=Path())
    _drops_any_suffix: bool = PrivateAttr(default=True)
    _guesses: tuple[Guess, ...] = PrivateAttr(default=())
    _traits: SiteTraits = PrivateAttr(default_factory=SiteTraits)

    def __init__(self, **values: Any) -> None:
        try:
            super().__init__(**dict(as_field(key, value) for key, value in values.items()))
        except ValidationError as error:
            raise _as_setting_error(error) from None

    def place_of_exclude(self, pattern: str) -> str:
        """Return where an exclude pattern was given: the flag, a variable, or a line of the settings file."""
        return self._exclude_places.get(pattern, "--exclude")

    def with_exclude_places(self, places: dict[str, str]) -> Self:
        copy = self.model_copy()
        copy._exclude_places = {pattern: place for pattern, place in places.items() if place != "--exclude"}
        return copy

    def with_folder(self, folder: Path) -> Self:
        """Return a copy that has this folder as the project's folder."""
        copy = self.model_copy()
        copy._folder = folder
        return copy

    def with_style(self, file_urls: str, index_urls: str, drops_any_suffix: bool) -> Self:
        """Return a copy with the host's URL style. The style is not recorded as given by the user."""
        copy = self.model_copy()
        vars(copy).update(file_urls=file_urls, index_urls=index_urls)
        copy._drops_any_suffix = drops_any_suffix
        return copy

    def with_guesses(self, guesses: Iterable[Guess]) -> Self:
        """Return a copy with the guessed values. A setting that is already given or guessed keeps its value."""
        accepted = [guess for guess in guesses if guess.field not in self.model_fields_set]
        if not accepted:
            return self
        validated = Settings(**{guess.field: guess.value for guess in accepted})
        copy = self.model_copy(update={guess.field: getattr(validated, guess.field) for guess in accepted})
        copy._guesses = (*self._guesses, *accepted)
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
        """Return the project's folder: that of the settings file or of the host's file, or else the working folder."""
        return self._folder

    @property
    def drops_any_suffix(self) -> bool:
        """Return whether `--file-urls` also removes suffixes like `.htm` from a name, and not just `.html`."""
        return self._drops_any_suffix

    @property
    def date_sources(self) -> tuple[str, ...]:
        if self.lastmod == ("none",):
            return ()
        return self.lastmod or ("mtime",)

    @property
    def previous_location(self) -> str | None:
        """Return the path or URL from which to read the last published sitemap, if there is one."""
        if self.previous:
            return self.previous
        if self.previous_in_ci and is_in_ci():
            return self.base_url
        return None

    def folders_for(self, kind: Literal["cache", "state"]) -> list[Path]:
        """Return the folders to try for the cache or the state, the best first."""
        given = self.cache_dir if kind == "cache" else self.state_dir
        if given:
            return [given.absolute()]
        return default_folders(kind, self.folder if is_in_ci() else None)

    @property
    def is_at_top_of_host(self) -> bool:
        """Return whether the base URL has no path."""
        return self.base_url == f"{origin_of(self.base_url)}/"

    @property
    def out_folder(self) -> Path:
        return self.out or self.root

    @property
    def entry_name(self) -> str:
        """Return the name of the main sitemap file, whether that is a plain list or an index."""
        return f"{self.name}.xml"

    @property
    def sitemap_url(self) -> str:
        return self.base_url + self.entry_name

    @property
    def needs_index(self) -> bool:
        return bool(self.always_index or self.gzip or self.section or self.recent or self.news or self.extra_sitemap)


def as_field(key: str, value: object) -> tuple[str, object]:
    """Return the field and the value for a key as users write it.

    `Base-URL` becomes `base_url`, and `no-cache = true` becomes `cache = False`.
    """
    name = key.strip().lstrip("-").lower().replace("-", "_")
    if not name.startswith("no_"):
        return name, value
    switch_name = name.removeprefix("no_")
    switch = Settings.model_fields.get(switch_name)
    if switch is None or switch.annotation is not bool:
        return name, value

    from pydantic import TypeAdapter

    try:
        return switch_name, not TypeAdapter(bool).validate_python(value)
    except ValidationError:
        return switch_name, value  # `Settings` will refuse the value, under the field's name.


def key_of(field: str) -> str:
    """Return a field's name as it is written in flags and files: `base-url` for `base_url`."""
    return field.replace("_", "-")


def _as_setting_error(failure: ValidationError) -> SettingError:
    """Return the most useful of pydantic's errors, in fsmap's words."""
    errors = failure.errors()
    # A misspelled key may explain why another is missing, so it is reported first.
    unknown_keys = [error for error in errors if error["type"] == "extra_forbidden"]
    error = (unknown_keys or errors)[0]

    nested_keys = [key_of(step) for step in error["loc"] if isinstance(step, str)]
    key = ".".join(nested_keys)
    model = PagePriority if len(nested_keys) > 1 else Settings
    valid_keys = [key_of(field) for field in model.model_fields]
    return SettingError(key, describe_problem(error, key, valid_keys))
