"""Leaves out the files that match an ignore pattern: a built-in one, one from an ignore file, or an `--exclude`."""

import os
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from typing import ClassVar, Self

from fsmap import messages
from fsmap.rules.rule import Rule
from fsmap.scan.folders import Listing
from fsmap.scan.rulefiles import Input, RuleFile, Where
from fsmap.scan.skips import Skip
from fsmap.scan.tally import EXCLUDED, Tally
from fsmap.scan.tree import folder_of
from fsmap.settings import Settings
from fsmap.standards.gitignore import Pattern, PatternList, parse_pattern

IGNORE_FILE = ".sitemapignore"
DEFAULT_PLACE = "a default"  # shown in place of the file and line number of a built-in pattern
_MAX_LINES = 10_000

_HIDDEN = (".*", "node_modules/", "bower_components/")
_SYSTEM_CLUTTER = (
    *("lost+found/", "__MACOSX/", "Network Trash Folder/", "$RECYCLE.BIN/", "RECYCLER/", "System Volume Information/"),
    *("@eaDir/", "\\#recycle/", "\\#snapshot/", "@Recycle/", "@Recently-Snapshot/"),  # Synology and QNAP
    *("_vti_*/", "~$*"),  # FrontPage, and Office's lock files
    *("*.sync-conflict-*", "*conflicted copy*"),  # Syncthing; Dropbox and Nextcloud
)
# Pages that web frameworks generate for their own use.
_APP_SHELLS = (
    *("/200.html", "/__spa-fallback.html", "/index.csr.html", "/_shell.html"),  # Nuxt, React Router, Angular, TanStack
    *("/_not-found.html", "/_not-found/", "/_global-error.html", "/_global-error/"),  # Next.js
    *("/+not-found.html", "/_sitemap.html"),  # Expo
    *("/offline-plugin-app-shell-fallback/", "/_gatsby/", "/dev-404-page/", "/dev-404-page.html"),
)
_ERROR_PAGES = ("/403/", "/404/", "/500/", "/403.html", "/500.html", "/50x.html")
_WELCOME_PAGES = ("index.nginx-debian.html", "index.lighttpd.html", "iisstart.htm")
_LANGUAGES = (
    "af|am|ar|az|be|bg|bn|bs|ca|cs|cy|da|de|el|en|eo|es|et|eu|fa|fi|fr|ga|gl|gu|he|hi|hr|hu|hy|id|is|it|ja|ka|kk|km|kn|ko|"
    "lt|lv|mk|ml|mn|mr|ms|mt|my|nb|ne|nl|nn|no|pa|pl|pt|ro|ru|si|sk|sl|sq|sr|sv|sw|ta|te|th|tl|tr|uk|ur|uz|vi|zh"
)
_LANGUAGE_FOLDER = rf"(?:{_LANGUAGES})(?:[-_](?:[A-Za-z]{{2}}|[A-Za-z]{{4}}|\d{{3}}))?/".encode()
# The name of a dynamic route, like `[slug]` or `[[...path]]`. It does not match `[Archive]` or `[2024]`, which people
# choose as names.
_ROUTE_PARAMETER = rb"\[{1,2}(?:\.\.\.)?[a-z_]\w+\]{1,2}"
_HEX = "[0-9a-f]"
# Files that prove to a search engine who owns the site.
_VERIFICATION_PAGES = (
    f"/google{_HEX * 16}.html",
    f"/yandex_{_HEX * 16}.html",
    f"/naver{_HEX * 32}*.html",
    f"/pinterest-{_HEX * 5}.html",
    "/baidu_verify_*.html",
    "/ByteDanceVerify.html",
    "/BingSiteAuth.xml",
)


@dataclass(frozen=True)
class IgnoreFiles(Rule):
    """The rule that leaves out the files and folders that match a gitignore-style pattern."""

    reasons: ClassVar = {"ignored": "Matches an ignore rule; a folder counts once"}
    from_files: tuple[PatternList, ...] = ()  # the patterns of each ignore file received so far

    @property
    def inputs(self) -> list[Input]:
        from_settings = [Input(os.fspath(self.settings.root / path), Where.PATH) for path in self.settings.ignore_file]
        return [*from_settings, Input(IGNORE_FILE, Where.ANY_FOLDER)]

    def with_file(self, file: RuleFile, tally: Tally) -> Self:
        is_from_settings = file.input.where is Where.PATH
        shown_name = self._name_in_settings(file) if is_from_settings else file.name
        lines = file.text("ignore file", _MAX_LINES).split("\n")
        patterns = []
        for number, line in enumerate(lines, 1):
            pattern = parse_pattern(line, f"{shown_name}:{number}", file.folder)
            if not pattern:
                continue
            patterns.append(pattern)
            has_stray_whitespace = pattern.text[0].isspace() or pattern.text[-1] == "\t"
            if has_stray_whitespace and not is_from_settings:
                tally.report(messages.PATTERN_SPACE, pattern.place)
        return replace(self, from_files=(*self.from_files, PatternList(patterns)))

    def _name_in_settings(self, file: RuleFile) -> str:
        """Return the path of an ignore file as the user wrote it in `--ignore-file`."""
        as_written = {os.fspath(self.settings.root / path): os.fspath(path) for path in self.settings.ignore_file}
        return as_written[file.name]

    def check_names(self, listing: Listing) -> None:
        if self.settings.exclude:
            excludes = self._pattern_lists[-1]
            _record_matching_excludes(excludes, listing)
        skips = {}
        for names, are_folders in ((listing.pages, False), (listing.folders, True)):
            if not names:
                continue
            slash = b"/" if are_folders else b""
            for name, pattern in self._ignored(listing.path, names, are_folders).items():
                why = f"it matches `{pattern.text}`"
                skips[name] = Skip("ignored", why, pattern.place, path=listing.path + name + slash)
        listing.leave_out(skips)
        if listing.other_documents:
            ignored = self._ignored(listing.path, listing.other_documents, are_folders=False)
            listing.other_documents = [name for name in listing.other_documents if name not in ignored]

    def is_reincluded(self, path: bytes) -> bool:
        """Return whether the last pattern that matches this file or folder starts with `!`."""
        parent = folder_of(path.removesuffix(b"/"))
        name = path.removeprefix(parent).removesuffix(b"/")
        pattern = self._last_matches(parent, [name], are_folders=path.endswith(b"/")).get(name)
        return pattern is not None and pattern.negated

    def _ignored(self, folder: bytes, names: list[bytes], are_folders: bool) -> dict[bytes, Pattern]:
        """Return those of the names in `folder` that are ignored, each with the pattern that ignores it."""
        last_matches = self._last_matches(folder, names, are_folders)
        if not last_matches:
            return {}
        return {name: pattern for name, pattern in sorted(last_matches.items()) if not pattern.negated}

    def _last_matches(self, folder: bytes, names: list[bytes], are_folders: bool) -> dict[bytes, Pattern]:
        """Return a dict that maps each matched name to its last matching pattern, which takes effect."""
        last_matches: dict[bytes, Pattern] = {}
        for pattern_list in self._pattern_lists:
            for name, positions in pattern_list.matches(folder, names, are_folders).items():
                last_matches[name] = pattern_list.patterns[max(positions)]
        return last_matches

    @cached_property
    def _pattern_lists(self) -> list[PatternList]:
        """Return the built-in patterns, then those of each ignore file, then the excludes. Later ones take priority."""
        settings = self.settings
        pattern_lists = [_default_pattern_list(settings.name, settings.indexnow_key), *self.from_files]
        if settings.exclude:
            pattern_lists.append(PatternList(exclude_patterns(settings)))
        return pattern_lists


def exclude_patterns(settings: Settings) -> list[Pattern]:
    """Parse the values of the `exclude` setting as ignore patterns."""
    parsed = (parse_pattern(text, settings.place_of_exclude(text)) for text in settings.exclude)
    return [pattern for pattern in parsed if pattern]


def _record_matching_excludes(excludes: PatternList, listing: Listing) -> None:
    """Record which excludes match any file or subfolder in the listing, so that unused ones can be reported later."""
    for names, are_folders in ((listing.files, False), (listing.folders, True)):
        for positions in excludes.matches(listing.path, names, are_folders).values():
            for position in positions:
                listing.tally.counts[EXCLUDED, excludes.patterns[position].text] = 1


@lru_cache
def _default_pattern_list(sitemap_name: str, indexnow_key: str | None) -> PatternList:
    """Return the built-in ignore patterns, which apply to every site."""
    plain = [*_HIDDEN, *_SYSTEM_CLUTTER, *_APP_SHELLS, "404.html", *_ERROR_PAGES, *_WELCOME_PAGES]
    return PatternList(
        [
            *_parse_defaults(plain),
            *_translated_error_page_patterns(),
            *_dynamic_route_patterns(),
            *_parse_group(_VERIFICATION_PAGES, shown_as="site-verification pages"),
            *_parse_group(_own_files(sitemap_name, indexnow_key), shown_as="fsmap's own files"),
        ]
    )


def _translated_error_page_patterns() -> list[Pattern]:
    """Return patterns for the error pages in a language's folder, such as `/fr/500.html`."""
    return [
        pattern._replace(text=f"/LANGUAGE{pattern.text}", folder_regex=_LANGUAGE_FOLDER)
        for pattern in _parse_defaults(_ERROR_PAGES)
    ]


def _dynamic_route_patterns() -> list[Pattern]:
    """Return patterns for the placeholders that frameworks export for dynamic routes, such as `[slug].html`."""
    any_file, any_folder = _parse_defaults(["*", "*/"])
    return [
        any_file._replace(text="[parameter].html", name_regex=_ROUTE_PARAMETER + rb"\.html", name_needles=(b"/[",)),
        any_folder._replace(text="[parameter]/", name_regex=_ROUTE_PARAMETER, name_needles=(b"/[",)),
    ]


def _own_files(sitemap_name: str, indexnow_key: str | None) -> list[str]:
    """Return wildcard patterns for the files that fsmap itself writes into the site."""
    names = [f"{sitemap_name}.xml", f"{sitemap_name}.xml.gz", f"{sitemap_name}-*.xml", f"{sitemap_name}-*.xml.gz"]
    if indexnow_key:
        names.append(f"{indexnow_key}.txt")
    return names


def _parse_group(texts: Iterable[str], shown_as: str) -> list[Pattern]:
    """Parse built-in patterns that messages refer to by one shared description, rather than by their own text."""
    return [pattern._replace(text=shown_as) for pattern in _parse_defaults(texts)]


def _parse_defaults(texts: Iterable[str]) -> list[Pattern]:
    parsed = (parse_pattern(text, DEFAULT_PLACE) for text in texts)
    return [pattern for pattern in parsed if pattern]
