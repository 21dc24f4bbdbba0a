"""What fsmap works out about a site, as the settings carry it. The package `guess` does the working out."""

from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

THEMES_SITEMAP = "sitemap.xml"  # the file that Material for MkDocs and Zensical read in the browser

Translations = Mapping[str, list[tuple[str, str]]]  # for a page's normalised URL, each language code with its URL


class Guess(NamedTuple):
    """The value that fsmap chose for a setting that was not given."""

    key: str
    value: str | bool | int | list[str]
    reason: str
    conflict: str = ""  # what speaks against it, as a sentence

    @property
    def field(self) -> str:
        return self.key.replace("-", "_")

    @property
    def shown(self) -> str:
        """Return the value as it stands in a message."""
        if isinstance(self.value, list):
            return " ".join(self.value)
        return str(self.value).lower() if isinstance(self.value, bool) else str(self.value)


class GitignoreFile(NamedTuple):
    folder: bytes  # from the top of the repository
    text: str


class Checkout(NamedTuple):
    """What git says of a root in which it tracks files."""

    prefix: bytes  # the root's path from the top of the repository
    untracked: frozenset[bytes]  # paths from the root. One that ends in a slash stands for all that is in the folder
    gitignores: tuple[GitignoreFile, ...] = ()  # the committed ones, and only where the repository itself is deployed

    def is_untracked(self, path: bytes) -> bool:
        while path and path not in self.untracked:
            path = path[: path.rfind(b"/", 0, -1) + 1]  # the folder above
        return bool(path)


class SourceFolder(NamedTuple):
    """A folder whose files a generator turns into pages one by one, under the same paths."""

    folder: Path
    prefix: str = ""  # of the pages' paths in the site


class SiteTraits(NamedTuple):
    """The facts about a site that bear on its sitemap, and that have no setting of their own."""

    is_located: bool = False  # whether the root, the base URL and the host have been worked out
    generator: str = ""  # the name of the program that wrote the pages
    sources: Path | None = None  # the folder of the generator's project, if that is at hand
    source_folder: SourceFolder | None = None
    theme_reads_sitemap: bool = False  # as Material for MkDocs does, in the browser
    is_run_through_jekyll: bool = False  # as GitHub Pages does with a repository that has no .nojekyll
    jekyll_includes: tuple[str, ...] = ()  # the names that Jekyll publishes although they start with _
    server_group: int | None = None  # the home page's group, where file modes tell what the server can read
    checkout: Checkout | None = None
    translations: Translations | None = None  # those that the replaced sitemap named
