"""What a project's folder holds: its generators, its hosts' files, and the folder that is its web root."""

import os
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from fsmap.guess.built_site import INDEX_NAMES
from fsmap.guess.files import HERE, Files
from fsmap.guess.generators import SiteGenerator, find_generators
from fsmap.guess.hosts import FoundHost, find_hosts, has_other_rule_files, hosts_by_address
from fsmap.history.foreign import USUAL_NAMES
from fsmap.settings.worked_out import Guess

# Bundlers read `public` and write `dist`, so the order matters.
OUTPUT_FOLDERS = ("_site", "dist", "out", "output", "build", "_build/html", "build/html", "public", "site")
_OTHER_FOLDERS = ("www", "public_html", "htdocs", "html", "web", "docs", ".", "content")
_OTHERS_CODE = ("node_modules", "vendor", "themes", "venv", ".venv", ".git")
_DEPTH, _MOST_FOLDERS = 3, 2000
_MOST_LEVELS_ABOVE = 3  # from a root to its project, as from docs/.vitepress/dist


@dataclass(frozen=True)
class Project:
    files: Files
    generators: list[SiteGenerator]
    hosts: list[FoundHost]

    @classmethod
    def read(cls, folder: Path = HERE) -> Self:
        files = Files(folder)
        return cls(files, find_generators(files), find_hosts(files, folder))

    @classmethod
    def around(cls, root: Path, working_folder: Path) -> Self:
        """Return the project that makes or serves this root.

        That is the working folder or a folder above the root, whichever has a file that names the root. Failing
        that, it is the working folder if it holds the root. The files of any other folder say nothing of this site.
        """
        nearest = [working_folder] if is_inside(root, working_folder) else []
        others = [folder for folder in _folders_above(root) if not is_same(folder, working_folder)]
        for folder in dict.fromkeys([*nearest, working_folder, *others]):
            project = cls.read(folder)
            if project.generator_of(root) or any(_serves(host, root) for host in project.hosts):
                return project
        return cls.read(working_folder if nearest else root)

    @property
    def folder(self) -> Path:
        return self.files.folder

    def guess_root(self) -> Guess | None:
        return next((Guess("root", folder.as_posix(), reason) for folder, reason in self._roots()), None)

    def generator_of(self, root: Path) -> SiteGenerator | None:
        """Return the generator that builds into this root.

        Settings that are code may name any folder. So such a generator counts too, if its usual folder is missing.
        """
        for generator in self.generators:
            if is_same(generator.output, root):
                return generator
        if is_same(root, self.folder) or not (is_inside(root, self.folder) and os.path.isdir(root)):
            return None
        moved = (each for each in self.generators if each.has_settings_in_code and not os.path.isdir(each.output))
        return next(moved, None)

    def host_of(self, root: Path, base: str = "") -> FoundHost | None:
        """Return the host whose file names the root, or else one with a sure sign, or else a likely one."""
        hosts = [*find_hosts(self.files, self.folder, root), *find_hosts(self.files, root)]
        serving = [host for host in hosts if _serves(host, root)]
        open_to_any_root = [host for host in hosts if not any(map(os.path.isdir, host.published))]
        if sure := serving or [host for host in open_to_any_root if host.is_sure]:
            return sure[0]
        likely = [*hosts_by_address(base), *open_to_any_root]
        return likely[0] if likely and not has_other_rule_files(root, likely[0].name) else None

    def _roots(self) -> Iterator[tuple[Path, str]]:
        """Yield each folder that could be the root, with the reason, the likeliest first."""
        top = self.folder
        served = [
            (folder, f"{host.title} serves it, by {host.sign}") for host in self.hosts for folder in host.published
        ]
        built = [(each.output, f"{each.name} builds into it, by {each.file}") for each in self.generators]
        at_top = [pair for pair, each in zip(built, self.generators, strict=True) if each.file.parent == top]
        yield from (pair for pair in served if os.path.isdir(pair[0]))
        yield from served
        yield from (pair for pair in built if _sitemap_name_in(pair[0]))
        yield from (pair for pair in built if os.path.isdir(pair[0]))
        # Beside a generator or a package.json, index.html is more often a source than a page.
        if not (at_top or os.path.exists(top / "package.json")) and _has_home_page(top):
            yield top, "it holds the home page"
        usual = [top / name for name in (*OUTPUT_FOLDERS, *_OTHER_FOLDERS)]
        folders = [folder for folder in dict.fromkeys([*usual, *folders_near(top)]) if _has_home_page(folder)]
        for folder in folders:
            if folder != top and (sitemap := _sitemap_name_in(folder)):
                yield folder, f"it holds the home page and {sitemap}"
        # `public` and `docs` are many a generator's sources.
        outputs = [top / name for name in OUTPUT_FOLDERS[:-2]] if at_top else usual
        yield from ((folder, "it holds the home page") for folder in folders if folder in outputs)
        yield from at_top
        yield from built  # such as docs that are not built yet
        for folder in usual:
            if page := min(folder.glob("*.htm*"), default=None):
                yield folder, f"it holds {page.name}"
        if len(first_level := [folder for folder in folders if folder.parent == top]) == 1:
            yield first_level[0], "no other folder holds a home page"


def folders_near(top: Path) -> list[Path]:
    """Return `top` and the first few levels of folders in it, the shallowest first, without others' code."""
    folders = [top]
    for folder in folders:
        with suppress(OSError):
            if len(folder.parts) - len(top.parts) < _DEPTH and len(folders) < _MOST_FOLDERS:
                inside = (each for each in os.scandir(folder) if each.is_dir(follow_symlinks=False))
                folders += sorted(folder / each.name for each in inside if each.name not in _OTHERS_CODE)
    return [folder for folder in folders if str(folder).isprintable()]


def is_same(one: Path, other: Path) -> bool:
    return os.path.realpath(one) == os.path.realpath(other)


def is_inside(path: Path, folder: Path) -> bool:
    """Return whether the path is the folder or lies under it, as it is written or with its links followed."""
    spellings = (os.path.abspath, os.path.realpath)
    return any(Path(spelt(path)).is_relative_to(spelt(folder)) for spelt in spellings)


def _folders_above(root: Path) -> Iterator[Path]:
    """Yield the nearest few, as far as the top of the repository."""
    folder = root
    for _ in range(_MOST_LEVELS_ABOVE):
        if os.path.lexists(folder / ".git") and folder != root:
            return
        folder = Path(os.path.normpath(folder / os.pardir))
        yield folder


def _serves(host: FoundHost, root: Path) -> bool:
    return any(is_same(folder, root) for folder in host.published)


def _has_home_page(folder: Path) -> bool:
    return any(os.path.isfile(folder / name) for name in INDEX_NAMES)


def _sitemap_name_in(folder: Path) -> str:
    """Whoever wrote it. If only another tool's counted, the root could change once fsmap had replaced that."""
    return next((name for name in USUAL_NAMES if os.path.isfile(folder / name)), "")
