"""Defines the guesses and the facts about a site that `Settings` carries. The package `guess` fills them in."""

from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

SITEMAP_READ_BY_THEME = "sitemap.xml"  # Material for MkDocs and Zensical read this file in the browser.

# This maps a page's normalised URL to the language code and the URL of each of its translations.
Translations = Mapping[str, list[tuple[str, str]]]


class Guess(NamedTuple):
    """The value that fsmap chose for a setting that was not given, with the reason."""

    key: str
    value: str | bool | int | list[str]
    reason: str
    conflict: str = ""  # a sentence about any evidence against this value

    @property
    def field(self) -> str:
        return self.key.replace("-", "_")

    @property
    def shown(self) -> str:
        """Return the value as it is written in a message."""
        if isinstance(self.value, list):
            return " ".join(self.value)
        if isinstance(self.value, bool):
            return str(self.value).lower()
        return str(self.value)


class GitignoreFile(NamedTuple):
    folder: bytes  # from the top of the repository
    text: str


class Checkout(NamedTuple):
    """Holds what git reports about a web root in which it tracks files."""

    prefix: bytes  # the root's path from the top of the repository
    untracked: frozenset[bytes]  # paths from the root, where a final slash means the whole folder
    gitignores: tuple[GitignoreFile, ...] = ()  # the committed ones, and only where the repository itself is deployed

    def is_untracked(self, path: bytes) -> bool:
        """Return whether git lists this path, or a folder above it, as untracked."""
        while path and path not in self.untracked:
            end_of_parent = path.rfind(b"/", 0, -1) + 1
            path = path[:end_of_parent]
        return bool(path)


class SourceFolder(NamedTuple):
    """A folder of source files, each of which becomes one page at the same relative path under `prefix`."""

    folder: Path
    prefix: str = ""  # such as "docs/"


class SiteTraits(NamedTuple):
    """Holds the facts about a site that affect its sitemap, and that have no setting of their own."""

    is_located: bool = False  # whether the root, the base URL and the host have been worked out
    generator: str = ""  # the name of the program that wrote the pages
    sources: Path | None = None  # the folder of the generator's project, if it is on this machine
    source_folder: SourceFolder | None = None
    theme_reads_sitemap: bool = False  # as Material for MkDocs does, in the browser
    is_run_through_jekyll: bool = False  # as GitHub Pages does with a repository that has no .nojekyll
    jekyll_includes: tuple[str, ...] = ()  # the names that Jekyll publishes although they start with _
    server_group: int | None = None  # the home page's group, if file permissions show what the server can read
    checkout: Checkout | None = None
    translations: Translations | None = None  # those that only the replaced sitemap named
