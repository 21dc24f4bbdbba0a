"""Examines a project's folder, to find its generators, its host and its web root."""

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

_PURE_OUTPUT_FOLDERS = ("_site", "dist", "out", "output", "build", "_build/html", "build/html")
# The last two may hold sources instead. Bundlers, for example, read `public` and write `dist`.
OUTPUT_FOLDERS = (*_PURE_OUTPUT_FOLDERS, "public", "site")
_OTHER_FOLDERS = ("www", "public_html", "htdocs", "html", "web", "docs", ".", "content")
_THIRD_PARTY_FOLDERS = ("node_modules", "vendor", "themes", "venv", ".venv", ".git")
_MAX_DEPTH = 3
_MAX_FOLDERS = 2000
_MAX_LEVELS_ABOVE = 3  # from a root to its project, as from docs/.vitepress/dist


@dataclass(frozen=True)
class Project:
    """Holds the generators and the hosts that have settings files in one folder."""

    files: Files
    generators: list[SiteGenerator]
    hosts: list[FoundHost]

    @classmethod
    def read(cls, folder: Path = HERE) -> Self:
        files = Files(folder)
        return cls(files, find_generators(files), find_hosts(files, folder))

    @classmethod
    def around(cls, root: Path, working_folder: Path) -> Self:
        """Return the project that builds or serves this root.

        The working folder and then the folders above the root are searched for a generator's or host's settings that
        point to the root. If none do, the project is the working folder if that contains the root, or else the root
        itself.
        """
        others = [folder for folder in _folders_above(root) if not is_same(folder, working_folder)]
        for folder in dict.fromkeys([working_folder, *others]):
            project = cls.read(folder)
            if project.generator_of(root) or any(_serves(host, root) for host in project.hosts):
                return project
        return cls.read(working_folder if is_inside(root, working_folder) else root)

    @property
    def folder(self) -> Path:
        return self.files.folder

    def guess_root(self) -> Guess | None:
        for folder, reason in self._possible_roots():
            return Guess("root", folder.as_posix(), reason)
        return None

    def generator_of(self, root: Path) -> SiteGenerator | None:
        """Return the generator that builds into this root, or None.

        A generator whose settings are code may build into any folder. So if its default output folder is missing, it is
        assumed to build into the root, provided that the root is a subfolder of the project.
        """
        for generator in self.generators:
            if is_same(generator.output, root):
                return generator
        is_subfolder = not is_same(root, self.folder) and is_inside(root, self.folder) and os.path.isdir(root)
        if is_subfolder:
            for generator in self.generators:
                if generator.has_settings_in_code and not os.path.isdir(generator.output):
                    return generator
        return None

    def host_of(self, root: Path, base: str = "") -> FoundHost | None:
        """Return the host that serves this root, or None if it is unknown.

        The best evidence is a host's settings that name the root, and the next is a file that only one host uses. Weak
        evidence, such as the site's domain, counts only if the root has no other host's rule files.
        """
        hosts = [*find_hosts(self.files, self.folder, root), *find_hosts(self.files, root)]
        for host in hosts:
            if _serves(host, root):
                return host
        # A host whose settings name some other existing folder serves that one, and not this root.
        hosts = [host for host in hosts if not any(map(os.path.isdir, host.published))]
        for host in hosts:
            if host.is_sure:
                return host
        likely = [*hosts_by_address(base), *hosts]
        if likely and not has_other_rule_files(root, likely[0].name):
            return likely[0]
        return None

    def _possible_roots(self) -> Iterator[tuple[Path, str]]:
        """Yield each folder that could be the root, with the reason, the likeliest first."""
        top = self.folder
        yield from self._served_folders()

        outputs = [_output_of(generator) for generator in self.generators]
        yield from ((folder, reason) for folder, reason in outputs if _sitemap_name_in(folder))
        yield from ((folder, reason) for folder, reason in outputs if os.path.isdir(folder))

        # Beside a generator or a package.json, index.html is more often a source than a page.
        top_generators = [generator for generator in self.generators if generator.file.parent == top]
        if not top_generators and not os.path.exists(top / "package.json") and _has_home_page(top):
            yield top, "it holds the home page"

        usual_folders = [top / name for name in (*OUTPUT_FOLDERS, *_OTHER_FOLDERS)]
        nearby_folders = dict.fromkeys([*usual_folders, *folders_near(top)])
        with_home_page = [folder for folder in nearby_folders if _has_home_page(folder)]
        for folder in with_home_page:
            sitemap_name = _sitemap_name_in(folder)
            if sitemap_name and folder != top:
                yield folder, f"it holds the home page and {sitemap_name}"

        # Many generators keep their sources in folders like `public` and `docs`.
        likely_folders = [top / name for name in _PURE_OUTPUT_FOLDERS] if top_generators else usual_folders
        for folder in with_home_page:
            if folder in likely_folders:
                yield folder, "it holds the home page"

        # The site may not have been built yet.
        yield from map(_output_of, top_generators)
        yield from outputs

        for folder in usual_folders:
            page = min(folder.glob("*.htm*"), default=None)
            if page:
                yield folder, f"it holds {page.name}"
        subfolders = [folder for folder in with_home_page if folder.parent == top]
        if len(subfolders) == 1:
            yield subfolders[0], "no other folder holds a home page"

    def _served_folders(self) -> list[tuple[Path, str]]:
        """Return the folders that the hosts' settings name, with the reason. Those that exist come first."""
        served = []
        for host in self.hosts:
            served += [(folder, f"{host.title} serves it, according to {host.sign}") for folder in host.published]
        return sorted(served, key=lambda pair: not os.path.isdir(pair[0]))


def _output_of(generator: SiteGenerator) -> tuple[Path, str]:
    return generator.output, f"{generator.name} builds into it, according to {generator.file}"


def folders_near(top: Path) -> list[Path]:
    """Return `top` and the first few levels of folders in it, the shallowest first, without third-party code."""
    folders = [top]
    for folder in folders:  # The list grows during the loop.
        depth = len(folder.parts) - len(top.parts)
        if depth < _MAX_DEPTH and len(folders) < _MAX_FOLDERS:
            with suppress(OSError):
                names = [entry.name for entry in os.scandir(folder) if entry.is_dir(follow_symlinks=False)]
                folders += sorted(folder / name for name in names if name not in _THIRD_PARTY_FOLDERS)
    return [folder for folder in folders if str(folder).isprintable()]


def is_same(one: Path, other: Path) -> bool:
    return os.path.realpath(one) == os.path.realpath(other)


def is_inside(path: Path, folder: Path) -> bool:
    """Return whether the path is the folder or lies under it, as it is written or with its links followed."""
    if Path(os.path.abspath(path)).is_relative_to(os.path.abspath(folder)):
        return True
    return Path(os.path.realpath(path)).is_relative_to(os.path.realpath(folder))


def _folders_above(root: Path) -> Iterator[Path]:
    """Yield the nearest few folders above the root, as far as the top of the repository."""
    folder = root
    for _ in range(_MAX_LEVELS_ABOVE):
        if os.path.lexists(folder / ".git") and folder != root:
            return
        folder = Path(os.path.normpath(folder / os.pardir))
        yield folder


def _serves(host: FoundHost, root: Path) -> bool:
    return any(is_same(folder, root) for folder in host.published)


def _has_home_page(folder: Path) -> bool:
    return any(os.path.isfile(folder / name) for name in INDEX_NAMES)


def _sitemap_name_in(folder: Path) -> str:
    """Return the name of the sitemap in a folder, or "" if it has none.

    fsmap's own counts too. Otherwise the root could change once fsmap had replaced another tool's sitemap.
    """
    return next((name for name in USUAL_NAMES if os.path.isfile(folder / name)), "")
