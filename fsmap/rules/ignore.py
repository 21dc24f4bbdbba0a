"""The rule that leaves out what ignore patterns match: the defaults, ignore files and excludes."""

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
DEFAULT_PLACE = "a default"  # in place of the file and line, for a pattern that is built in
_MAX_LINES = 10_000

_HIDDEN = (".*", "node_modules/", "bower_components/")
_LITTER = (
    *("lost+found/", "__MACOSX/", "Network Trash Folder/", "$RECYCLE.BIN/", "RECYCLER/", "System Volume Information/"),
    *("@eaDir/", "\\#recycle/", "\\#snapshot/", "@Recycle/", "@Recently-Snapshot/"),  # Synology and QNAP
    *("_vti_*/", "~$*"),  # FrontPage, and Office's lock files
    *("*.sync-conflict-*", "*conflicted copy*"),  # Syncthing; Dropbox and Nextcloud
)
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
_ROUTE_PARAMETER = rb"\[{1,2}(?:\.\.\.)?[a-z_]\w+\]{1,2}"  # but not `[Archive]` or `[2024]`, which people write
_HEX = "[0-9a-f]"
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
    reasons: ClassVar = {"ignored": "Matches an ignore rule; a folder counts once"}
    from_files: tuple[PatternList, ...] = ()

    @property
    def inputs(self) -> list[Input]:
        named = (Input(os.fspath(self.settings.root / path), Where.PATH) for path in self.settings.ignore_file)
        return [*named, Input(IGNORE_FILE, Where.ANY_FOLDER)]

    def with_file(self, file: RuleFile, tally: Tally) -> Self:
        names = {os.fspath(self.settings.root / path): os.fspath(path) for path in self.settings.ignore_file}
        name = names[file.name] if file.input.where is Where.PATH else file.name
        lines = enumerate(file.text("ignore file", _MAX_LINES).split("\n"), 1)
        patterns = [each for number, line in lines if (each := parse_pattern(line, f"{name}:{number}", file.folder))]
        for pattern in patterns if file.input.where is not Where.PATH else ():
            if pattern.text[0].isspace() or pattern.text[-1] == "\t":
                tally.tell(messages.PATTERN_SPACE, pattern.place)
        return replace(self, from_files=(*self.from_files, PatternList(patterns)))

    def check_names(self, listing: Listing) -> None:
        if self.settings.exclude:
            _count_matches(self._lists[-1], listing)
        skips = {}
        for names, slash in ((listing.pages, b""), (listing.folders, b"/")):
            for name, pattern in self._ignored(listing.path, names, bool(slash)).items() if names else ():
                why = f"it matches `{pattern.text}`"
                skips[name] = Skip("ignored", why, pattern.place, path=listing.path + name + slash)
        listing.leave_out(skips)
        if listing.other_documents:
            ignored = self._ignored(listing.path, listing.other_documents, are_folders=False)
            listing.other_documents = [name for name in listing.other_documents if name not in ignored]

    def is_brought_back(self, path: bytes) -> bool:
        """Return whether the last pattern that matches this file or folder starts with `!`."""
        parent = folder_of(path.removesuffix(b"/"))
        name = path.removeprefix(parent).removesuffix(b"/")
        pattern = self._deciding(parent, [name], are_folders=path.endswith(b"/")).get(name)
        return pattern is not None and pattern.negated

    def _ignored(self, folder: bytes, names: list[bytes], are_folders: bool) -> dict[bytes, Pattern]:
        """Those of the names that are ignored, each with the pattern that decides."""
        deciding = self._deciding(folder, names, are_folders)
        return {name: pattern for name, pattern in sorted(deciding.items()) if not pattern.negated} if deciding else {}

    def _deciding(self, folder: bytes, names: list[bytes], are_folders: bool) -> dict[bytes, Pattern]:
        deciding: dict[bytes, Pattern] = {}
        for each in self._lists:
            for name, numbers in each.matches(folder, names, are_folders).items():
                deciding[name] = each.patterns[max(numbers)]
        return deciding

    @cached_property
    def _lists(self) -> list[PatternList]:
        """The weakest first."""
        settings = self.settings
        excludes = [PatternList(exclude_patterns(settings))] if settings.exclude else []
        return [_defaults(settings.name, settings.indexnow_key), *self.from_files, *excludes]


def exclude_patterns(settings: Settings) -> list[Pattern]:
    return [pattern for text in settings.exclude if (pattern := parse_pattern(text, settings.place_of_exclude(text)))]


def _count_matches(excludes: PatternList, listing: Listing) -> None:
    """Note each pattern that matches any name, page or not, so that one which matches nothing can be reported."""
    for names, are_folders in ((listing.files, False), (listing.folders, True)):
        for numbers in excludes.matches(listing.path, names, are_folders).values():
            listing.tally.counts |= {(EXCLUDED, excludes.patterns[number].text): 1 for number in numbers}


@lru_cache
def _defaults(stem: str, indexnow_key: str | None) -> PatternList:
    return PatternList(default_patterns(stem, indexnow_key))


def default_patterns(stem: str, indexnow_key: str | None) -> list[Pattern]:
    own_files = [
        f"{stem}.xml",
        f"{stem}.xml.gz",
        f"{stem}-*.xml",
        f"{stem}-*.xml.gz",
        *[f"{indexnow_key}.txt"] * bool(indexnow_key),
    ]
    route_file, route_folder = _parsed(["*", "*/"])
    return [
        *_parsed([*_HIDDEN, *_LITTER, *_APP_SHELLS, "404.html", *_ERROR_PAGES, *_WELCOME_PAGES]),
        *(each._replace(text=f"/LANGUAGE{each.text}", folder_regex=_LANGUAGE_FOLDER) for each in _parsed(_ERROR_PAGES)),
        route_file._replace(text="[parameter].html", name_regex=_ROUTE_PARAMETER + rb"\.html", name_needles=(b"/[",)),
        route_folder._replace(text="[parameter]/", name_regex=_ROUTE_PARAMETER, name_needles=(b"/[",)),
        *(each._replace(text="site-verification pages") for each in _parsed(_VERIFICATION_PAGES)),
        *(each._replace(text="fsmap's own files") for each in _parsed(own_files)),
    ]


def _parsed(texts: Iterable[str]) -> list[Pattern]:
    return [pattern for text in texts if (pattern := parse_pattern(text, DEFAULT_PLACE))]
