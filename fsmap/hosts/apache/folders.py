"""Combines the `.htaccess` files of a folder, and of the folders above it, into one configuration."""

import os
from collections.abc import Iterator
from dataclasses import dataclass, field, replace

from fsmap import messages
from fsmap.hosts.apache.access import AccessPolicy, policies_in
from fsmap.hosts.apache.aliases import Aliases, aliases_in
from fsmap.hosts.apache.rewrite.config import RewriteConfig
from fsmap.hosts.apache.sections import ByFileName, Section, sections_in
from fsmap.hosts.apache.syntax import Directive, escaped, readable
from fsmap.hosts.files import check_pattern, report_mistake, why_unreadable
from fsmap.hosts.headers import INDEXING_HEADERS, EditAction, HeaderEdit
from fsmap.hosts.responses import REDIRECTS
from fsmap.scan.folders import Listing
from fsmap.scan.rulefiles import RuleFile, RuleFiles
from fsmap.scan.skips import Skip
from fsmap.scan.tally import Tally
from fsmap.settings import Settings
from fsmap.system.textfile import name_bytes

_HTACCESS = ".htaccess"
_MAX_CACHED_CONFIGS = 1000
_HEADER_ACTIONS: dict[str, EditAction] = {
    "set": "set",
    "append": "append",
    "merge": "append",
    "add": "add",
    "setifempty": "setifempty",
    "unset": "unset",
    # The result of an edit is not worked out, so the header is assumed to be gone.
    "edit": "unset",
    "edit*": "unset",
}

_ConditionalEdit = tuple[HeaderEdit, bool]  # an edit, and whether it certainly applies


@dataclass(frozen=True)
class FolderConfig:
    """The directives that apply in one folder."""

    rewrites: RewriteConfig
    index_names: tuple[bytes, ...] | None = None  # from `DirectoryIndex`, or None if no file has that
    access: ByFileName[AccessPolicy] = field(default_factory=ByFileName)
    headers: ByFileName[_ConditionalEdit] = field(default_factory=ByFileName)
    aliases: tuple[Aliases, ...] = ()  # those of the nearest file come first
    fallback: Directive | None = None  # `FallbackResource`
    adds_slash: bool = True  # `DirectorySlash`
    has_multi_views: bool = False
    unreadable: RuleFile | None = None  # a file below the root that cannot be read, and so may require a login
    faults: Tally = field(default_factory=Tally)  # the mistakes in the nearest file

    def may_affect_file(self, url_path: str, name: str) -> bool:
        """Return whether any rule may apply when an existing file is requested by its own path, with no query."""
        if self.unreadable or self.rewrites.may_affect_file(url_path) or self.headers.matching(name):
            return True
        for policy, _ in self.access.matching(name):
            if not policy.is_open:
                return True
        return any(aliases.index.matching(url_path) for aliases in self.aliases)


class Folders:
    """The configurations of a site's folders. They are cached, so that each file is parsed once."""

    def __init__(self, settings: Settings) -> None:
        self.index_names = tuple(map(name_bytes, settings.index_name))
        self._without_files = FolderConfig(RewriteConfig.of(settings.base_url))
        self._by_digest: dict[bytes, FolderConfig] = {}

    def config(self, files: RuleFiles) -> FolderConfig:
        """Return the configuration of the folder in which these rule files apply. Only `.htaccess` files are read."""
        config = self._without_files
        for file in files:
            if file.input.name == _HTACCESS:
                if len(self._by_digest) > _MAX_CACHED_CONFIGS:
                    self._by_digest.clear()
                if file.digest not in self._by_digest:
                    self._by_digest[file.digest] = _with_file(config, file)
                config = self._by_digest[file.digest]
        return config

    def affected_files(self, folder: bytes, rule_files: RuleFiles, names: list[bytes]) -> Iterator[bytes]:
        """Yield the names of the files in a folder to which a rule may apply."""
        config = self.config(rule_files)
        folder_url_path = config.rewrites.base_path + folder.decode("latin-1")
        for name in names:
            text = name.decode("latin-1")
            if config.may_affect_file(folder_url_path + text, text):
                yield name

    def check(self, listing: Listing) -> None:
        """Apply a folder's configuration to its listing: set the index names, and report mistakes in its `.htaccess`.

        If an `.htaccess` below the root cannot be read, it may require a login, so the folder is left out of the
        sitemap.
        """
        config = self.config(listing.rule_files)
        listing.index_names = config.index_names
        has_own_file = any(file.input.name == _HTACCESS and file.folder == listing.path for file in listing.rule_files)
        if has_own_file:
            listing.tally.add(config.faults)
        unreadable = config.unreadable
        if unreadable:
            cause = f"{unreadable.name} may ask for a login, and cannot be read: {why_unreadable(unreadable)}"
            listing.pages = []
            listing.folders = []
            listing.skips[:] = [Skip("unreadable", cause, warning=messages.UNREADABLE_HTACCESS.name, path=listing.path)]

    def literal_sources(self, file: RuleFile) -> Iterator[str]:
        """Yield the URL path of each redirect in the file that has no wildcard."""
        if os.path.basename(file.name) != _HTACCESS:
            return
        config = _with_file(self._without_files, file)
        paths: list[str | None] = []
        for aliases in config.aliases:
            paths += [alias.literal_source for alias in aliases.lines if alias.status in REDIRECTS]
        paths += config.rewrites.literal_sources()
        for path in paths:
            if path:
                yield escaped(path)


def _with_file(above: FolderConfig, file: RuleFile) -> FolderConfig:
    """Return the configuration that results when a file is added to the configuration of the folder above."""
    faults = Tally()
    problem = why_unreadable(file)
    if problem and file.folder:
        return replace(above, faults=faults, unreadable=above.unreadable or file)
    if problem:  # In the root, this is only a warning, or else the whole site would be left out.
        report_mistake(problem, file.name, faults)
        return replace(above, faults=faults)

    sections = sections_in(file, faults)
    index_names = _index_names(sections)
    aliases = aliases_in(sections, faults)
    config = replace(
        above,
        faults=faults,
        index_names=above.index_names if index_names is None else index_names,
        access=ByFileName([*above.access.entries, *policies_in(sections, faults)]),
        rewrites=above.rewrites.with_file(sections, file.folder.decode("latin-1"), faults),
        aliases=(Aliases(aliases), *above.aliases) if aliases else above.aliases,
        headers=ByFileName([*above.headers.entries, *_header_edits(sections, faults)]),
    )
    for line in sections[0].directives:
        if line.name == "fallbackresource" and line.words:
            config = replace(config, fallback=None if line.text.lower() == "disabled" else line)
        elif line.name == "directoryslash":
            config = replace(config, adds_slash=line.text.lower() != "off")
        elif line.name == "options":
            config = replace(config, has_multi_views=_has_multi_views(line, was_on=config.has_multi_views))
    return config


def _has_multi_views(options: Directive, was_on: bool) -> bool:
    """Return whether MultiViews is on after an `Options` line. An option with no + or - resets all the others."""
    words = options.text.lower().split()
    if "multiviews" in words or "+multiviews" in words:
        return True
    keeps_earlier_options = all(word.startswith(("+", "-")) for word in words)
    return was_on and keeps_earlier_options and "-multiviews" not in words


def _index_names(sections: list[Section]) -> tuple[bytes, ...] | None:
    """Return the names in the file's `DirectoryIndex` lines, or None if it has no such line.

    If it is uncertain whether one of the lines applies, return an empty tuple. An index page is then listed under its
    file name, and not under its folder's URL.
    """
    lines = []
    for section in sections:
        lines += [line for line in section.directives if line.name == "directoryindex"]
    if not lines:
        return None
    if not all(line.is_sure and line in sections[0].directives for line in lines):
        return ()

    names: list[str] = []
    for line in lines:
        if line.lower_case_words == ["disabled"]:
            names = []
        else:
            names += line.words
    file_names = []
    for name in names:
        if "/" in name or "?" in name:  # This is a URL, and the names after it may never be tried.
            break
        file_names.append(name.encode("latin-1"))
    return tuple(file_names)


def _header_edits(sections: list[Section], tally: Tally) -> Iterator[tuple[Section, _ConditionalEdit]]:
    """Yield each `Header` line that is about `X-Robots-Tag` or `Link`, with its section."""
    for section in sections:
        parsed_lines = [_header_edit(line, tally) for line in section.directives if line.name == "header"]
        edits = [edit for edit in parsed_lines if edit]
        if edits:  # Most other `<FilesMatch>` sections are about caching, so their patterns do not matter.
            check_pattern(section.names, section.place, tally)
        for edit in edits:
            yield section, edit


def _header_edit(line: Directive, tally: Tally) -> _ConditionalEdit | None:
    """Parse the arguments `[always] ACTION NAME [VALUE [CONDITION]]` into an edit and whether it certainly applies.

    Return None if the line is invalid, or is not about `X-Robots-Tag` or `Link`.
    """
    words = line.words
    is_always = False
    if words and words[0].lower() in ("always", "onsuccess"):
        is_always = words.pop(0).lower() == "always"
    if len(words) < 2:
        return None
    action = _HEADER_ACTIONS.get(words[0].lower())
    name = words[1].lower().removesuffix(":")
    if not action or name not in INDEXING_HEADERS:
        return None

    value, *conditions = words[2:] or [""]
    has_one_value = len(words) > 2 and all(word.startswith(("env=", "expr=", "early")) for word in conditions)
    if action != "unset" and not has_one_value:
        report_mistake("give the header one value, in quotes", line.place, tally)
        return None
    is_value_computed = "%" in value or value.startswith("expr=")
    is_sure = line.is_sure and not conditions and not is_value_computed
    return HeaderEdit(action, name, readable(value), line.place, is_always), is_sure
