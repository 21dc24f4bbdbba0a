"""Finds where a file must be put among a site's sources, so that each build copies it into the web root."""

import filecmp
import os
import re
from pathlib import Path

from fsmap.guess.checkout import Repository
from fsmap.guess.files import Table
from fsmap.guess.generators import DOCUSAURUS, ELEVENTY, JEKYLL, MKDOCS, NEXT, SPHINX, ZENSICAL, SiteGenerator
from fsmap.guess.project import OUTPUT_FOLDERS, Project, folders_near, is_inside, is_same
from fsmap.settings import Settings

_USUAL_FOLDERS = {
    **dict.fromkeys(("Hugo", "Zola", "Gatsby", "SvelteKit", DOCUSAURUS), "static"),
    **dict.fromkeys(("Astro", "Nuxt", NEXT), "public"),
    JEKYLL: ".",
}
# By default, these generators do not copy a file whose name starts like this.
_SKIPPED_PREFIXES = {JEKYLL: "_", MKDOCS: ".", ZENSICAL: "."}
# This matches a line like addPassthroughCopy({ public: "/" }) in Eleventy's settings.
_COPIED_TO_THE_TOP = re.compile(r"""addPassthroughCopy\(\s*\{[^}]*?["']?([\w./-]+)["']?\s*:\s*["'](?:\.?/|\.)["']""")


def source_for(name: str, settings: Settings) -> Path | None:
    """Return the source file that a build copies to `name` in the web root, or None if it is unknown.

    If there is no such file yet, return the path at which to create it. In a hand-written site, the file in the web
    root is its own source.
    """
    built = settings.root / name
    if not _is_generated(settings):
        return built
    project = Project.around(settings.root, settings.folder)
    if os.path.isfile(built):
        return _original_of(built, project)
    generator = project.generator_of(settings.root)
    skipped_prefix = _SKIPPED_PREFIXES.get(generator.name) if generator else None
    if skipped_prefix and name.startswith(skipped_prefix):
        return None
    folder = static_folder(settings)
    # A source that the web root lacks is newer than the build, or is not copied after all.
    if not folder or os.path.lexists(folder / name):
        return None
    return folder / name


def static_folder(settings: Settings) -> Path | None:
    """Return the folder whose files end up in the web root as they are. Return None if it is unknown."""
    if not _is_generated(settings):
        return settings.root
    project = Project.around(settings.root, settings.folder)
    generator = project.generator_of(settings.root)
    folder = _folder_of(generator, project) if generator else None
    return folder or _folder_with_copies(project, settings.root)


def may_be_published(file: Path, settings: Settings) -> bool:
    """Return whether the site's next build may publish an HTML file that is put at this path among its sources."""
    project = Project.around(settings.root, settings.folder)
    generator = project.generator_of(settings.root)
    if generator and generator.name == ELEVENTY:  # By default, it makes a page from every HTML file in the project.
        return is_inside(file, project.folder)
    folder = static_folder(settings)
    return folder is not None and is_inside(file, folder)


def _is_generated(settings: Settings) -> bool:
    root = Path(os.path.abspath(settings.root))
    is_built_by_script = root.name in OUTPUT_FOLDERS and os.path.isfile(root.parent / "package.json")
    return bool(settings.traits.generator) or is_built_by_script or Repository(settings.root).ignores_root


def _folder_of(generator: SiteGenerator, project: Project) -> Path | None:
    """Return a generator's static folder: the one in its settings, or else its default."""
    sources = generator.source_folder.folder if generator.source_folder else project.folder
    if generator.name in (MKDOCS, ZENSICAL, "mdBook"):
        return sources
    if generator.name == "VitePress":
        return sources / "public"
    if generator.name == ELEVENTY:
        copied = _COPIED_TO_THE_TOP.search(project.files.text(generator.file))
        return project.folder / copied[1] if copied else None
    if generator.name in ("Hugo", SPHINX):
        table = project.files.table(generator.file) or Table()
        key = "html_extra_path" if generator.name == SPHINX else "staticDir"
        paths = table[key].each()
        first_path = paths[0].text if paths else ""
        if first_path and not os.path.isfile(generator.file.parent / first_path):
            return generator.file.parent / first_path
    usual = _USUAL_FOLDERS.get(generator.name)
    return project.folder / usual if usual else None


def _folder_with_copies(project: Project, root: Path) -> Path | None:
    """Return the project's `static` or `public` folder if the root has a copy of each file directly in it, or None."""
    for folder in (project.folder / name for name in ("static", "public")):
        files = [file for file in folder.glob("*") if file.is_file()]
        if files and not is_same(folder, root) and all(_are_same(file, root / file.name) for file in files):
            return folder
    return None


def _original_of(built: Path, project: Project) -> Path | None:
    """Return the only file among the sources that has the name and the bytes of a built one."""
    folders = [folder for folder in folders_near(project.folder) if not is_inside(folder, built.parent)]
    # A folder that has the same home page is another copy of the site, and not a source.
    sources = [folder for folder in folders if not _are_same(folder / "index.html", built.with_name("index.html"))]
    originals = [folder / built.name for folder in sources if _are_same(folder / built.name, built)]
    return originals[0] if len(originals) == 1 else None


def _are_same(one: Path, other: Path) -> bool:
    return os.path.isfile(one) and os.path.isfile(other) and filecmp.cmp(one, other, shallow=False)
