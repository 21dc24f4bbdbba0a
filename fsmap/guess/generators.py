"""Finds the site generators in a project's folder, by their settings files."""

import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from fsmap.guess.files import Files, Table
from fsmap.settings.worked_out import SourceFolder

DOCUSAURUS = "Docusaurus"
ELEVENTY = "Eleventy"
JEKYLL = "Jekyll"
MKDOCS = "MkDocs"
NEXT = "Next.js"
SPHINX = "Sphinx"
ZENSICAL = "Zensical"

_SPHINX_BUILDERS = ("html", "dirhtml")
_SPHINX_HOME_PAGES = ("index.rst", "index.md", "index.txt", "index.ipynb", "contents.rst")
_SCRIPT_SUFFIXES = (".js", ".mjs", ".cjs", ".ts", ".mts", ".json")


class SiteGenerator(NamedTuple):
    """Describes a site generator that a project uses, as far as its settings file shows."""

    name: str
    file: Path  # its settings file
    output: Path  # the folder that it builds into
    command: str  # the command that builds the site
    url: str = ""
    url_source: str = ""  # where the URL is set, for messages
    has_settings_in_code: bool = False  # If so, `output` is only the generator's default.
    theme_reads_sitemap: bool = False
    source_folder: SourceFolder | None = None


class _Scripted(NamedTuple):
    """Describes a generator whose settings are JavaScript. A URL can be read only if it is a plain string there."""

    name: str
    files: str  # the names of its settings files, without suffixes and separated by spaces
    outputs: str  # Of these output folders, the first that exists is used, or else the last.
    command: str
    url_key: str = ""  # a regular expression for the key that holds the site's URL
    path_key: str = ""  # the key that holds the base path
    url_files: str = ""  # the files that hold the URL, if the settings file does not


_ELEVENTY_DATA = "_data/meta _data/metadata _data/site src/_data/meta src/_data/metadata src/_data/site"
_SCRIPTED = (
    _Scripted("Astro", "astro.config", "dist/client dist", "npx astro build", "site", "base"),
    _Scripted(DOCUSAURUS, "docusaurus.config", "build", "npx docusaurus build", "url", "baseUrl"),
    _Scripted(ELEVENTY, "eleventy.config .eleventy", "_site", "npx @11ty/eleventy", "url", url_files=_ELEVENTY_DATA),
    _Scripted("Gatsby", "gatsby-config", "public", "npx gatsby build", "siteUrl"),
    _Scripted(NEXT, "next.config", "out", "npx next build", "siteUrl", url_files="next-sitemap.config"),
    _Scripted("Nuxt", "nuxt.config", ".output/public", "npx nuxt generate", r"site\s*:\s*\{[^}]*?url", "baseURL"),
    _Scripted("SvelteKit", "svelte.config", "build", "npx vite build", "origin", "base"),
    _Scripted("VitePress", ".vitepress/config", ".vitepress/dist", "npx vitepress build", "hostname"),
    _Scripted("VitePress", "docs/.vitepress/config", "docs/.vitepress/dist", "npx vitepress build docs", "hostname"),
)


def find_generators(files: Files) -> list[SiteGenerator]:
    finders = (_hugo, _zola, _mkdocs, _zensical, _hexo_or_jekyll, _sphinx, _pelican, _quarto, _pkgdown, _mdbook)
    generators: list[SiteGenerator] = []
    for find in (*finders, _scripted):
        generators += find(files)
    return generators


def _tables(files: Files, *names: str) -> list[tuple[Path, Table]]:
    """Return each of these settings files that the project has, with its contents."""
    tables = []
    for name in names:
        if os.path.lexists(os.path.join(files.folder, name)):
            table = files.table(files.folder / name)
            if table:
                tables.append((files.folder / name, table))
    return tables


def _first_value(layers: list[tuple[Path, Table]], key: str) -> tuple[str, Path | None]:
    """Return a setting's text from the first of these files that has it, and that file, or else `("", None)`."""
    for file, table in layers:
        if table[key].text:
            return table[key].text, file
    return "", None


def _hugo_tables(files: Files, *stems: str) -> list[tuple[Path, Table]]:
    names = []
    for stem in stems:
        names += [stem + suffix for suffix in (".toml", ".yaml", ".yml", ".json")]
    return _tables(files, *names)


def _hugo(files: Files) -> Iterator[SiteGenerator]:
    layers = _hugo_tables(files, "hugo")
    if _has_content(files):
        layers += [(file, table) for file, table in _hugo_tables(files, "config") if table["baseURL"].data is not None]
    layers += _hugo_tables(files, "config/_default/hugo", "config/_default/config")
    if not layers:
        return
    main_file, _ = layers[-1]
    # The `hugo` command lets the production settings override the others.
    layers = _hugo_tables(files, "config/production/hugo", "config/production/config") + layers
    publish_dir, _ = _first_value(layers, "publishDir")
    url, url_file = _first_value(layers, "baseURL")
    output = files.folder / (publish_dir or "public")
    yield SiteGenerator("Hugo", main_file, output, "hugo", url, f"baseURL in {url_file}")


def _zola(files: Files) -> Iterator[SiteGenerator]:
    names = ["zola.toml", "config.toml"] if _has_content(files) else ["zola.toml"]
    for file, table in _tables(files, *names):
        url = table["base_url"].text
        if url:
            output = files.folder / (table["output_dir"].text or "public")
            yield SiteGenerator("Zola", file, output, "zola build", url, f"base_url in {file}")


def _has_content(files: Files) -> bool:
    """Return whether the project has a site's folders. A file named config could belong to any program."""
    return any(os.path.isdir(files.folder / name) for name in ("content", "archetypes", "layouts", "themes"))


def _mkdocs(files: Files) -> Iterator[SiteGenerator]:
    for file, table in _tables(files, "mkdocs.yml", "mkdocs.yaml"):
        output = files.folder / (table["site_dir"].text or "site")
        url = table["site_url"].text
        is_material = "material" in (table["theme"].text, table["theme"]["name"].text)
        generator = SiteGenerator(MKDOCS, file, output, "mkdocs build", url, f"site_url in {file}")
        sources = SourceFolder(files.folder / (table["docs_dir"].text or "docs"))
        yield generator._replace(theme_reads_sitemap=is_material, source_folder=sources)


def _zensical(files: Files) -> Iterator[SiteGenerator]:
    for file, table in _tables(files, "zensical.toml"):
        output = files.folder / (table["project"]["site_dir"].text or "site")
        url = table["project"]["site_url"].text
        generator = SiteGenerator(ZENSICAL, file, output, "zensical build", url, f"site_url in {file}")
        sources = SourceFolder(files.folder / (table["project"]["docs_dir"].text or "docs"))
        yield generator._replace(theme_reads_sitemap=True, source_folder=sources)


def _hexo_or_jekyll(files: Files) -> Iterator[SiteGenerator]:
    for file, table in _tables(files, "_config.yml"):
        package = files.table(files.folder / "package.json") or Table()
        url = table["url"].text
        if package["hexo"].data is not None or package["dependencies"]["hexo"].data:
            output = files.folder / (table["public_dir"].text or "public")
            yield SiteGenerator("Hexo", file, output, "npx hexo generate", url, f"url in {file}")
            return
        output = files.folder / (table["destination"].text or "_site")
        has_gems = os.path.exists(files.folder / "Gemfile")
        if os.path.isdir(output) or has_gems:  # Otherwise the file only picks a theme for GitHub Pages.
            command = "bundle exec jekyll build" if has_gems else "jekyll build"
            yield SiteGenerator(JEKYLL, file, output, command, _joined(url, table["baseurl"].text), f"url in {file}")


def _sphinx(files: Files) -> Iterator[SiteGenerator]:
    sources = (".", "source", "docs", "docs/source", "doc", "doc/source")
    for file, table in _tables(files, *(f"{source}/conf.py" for source in sources)):
        source = file.parent
        if not any(os.path.exists(source / name) for name in _SPHINX_HOME_PAGES):
            continue
        output = _sphinx_output(source, files.folder)
        builder = output.name if output.name in _SPHINX_BUILDERS else "html"
        command = f"sphinx-build -b {builder} {source.as_posix()} {output.as_posix()}"
        generator = SiteGenerator(SPHINX, file, output, command, table["html_baseurl"].text, f"html_baseurl in {file}")
        yield generator._replace(source_folder=SourceFolder(source))


def _sphinx_output(source: Path, project: Path) -> Path:
    """Return the first of the usual output folders that holds a Sphinx build, or else sphinx-quickstart's default.

    The output folder is named on Sphinx's command line, so the settings do not show it.
    """
    quickstart_build = source.parent / "build" if source.name == "source" else source / "_build"
    candidates = []
    for build in (quickstart_build, project / "_build", project / "build"):
        candidates += [build / builder for builder in _SPHINX_BUILDERS]
    for folder in (*candidates, quickstart_build):
        if os.path.exists(folder / "searchindex.js"):
            return folder
    return quickstart_build / "html"


def _pelican(files: Files) -> Iterator[SiteGenerator]:
    for file, table in _tables(files, "pelicanconf.py"):
        overrides = _tables(files, "publishconf.py")
        layers = [*overrides, (file, table)]
        output_path, _ = _first_value(layers, "OUTPUT_PATH")
        url, url_file = _first_value(layers, "SITEURL")
        output = files.folder / (output_path or "output")
        command = "pelican -s publishconf.py" if overrides else "pelican"
        yield SiteGenerator("Pelican", file, output, command, url, f"SITEURL in {url_file}")


def _quarto(files: Files) -> Iterator[SiteGenerator]:
    for file, table in _tables(files, "_quarto.yml", "_quarto.yaml"):
        is_book = table["project"]["type"].text == "book"
        default_output = "_book" if is_book else "_site"
        output = files.folder / (table["project"]["output-dir"].text or default_output)
        url = table["book" if is_book else "website"]["site-url"].text
        yield SiteGenerator("Quarto", file, output, "quarto render", url, f"site-url in {file}")


def _pkgdown(files: Files) -> Iterator[SiteGenerator]:
    for file, table in _tables(files, "_pkgdown.yml", "_pkgdown.yaml", "pkgdown/_pkgdown.yml"):
        output = files.folder / (table["destination"].text or "docs")
        command = "Rscript -e 'pkgdown::build_site()'"
        yield SiteGenerator("pkgdown", file, output, command, table["url"].text, f"url in {file}")


def _mdbook(files: Files) -> Iterator[SiteGenerator]:
    for file, table in _tables(files, "book.toml"):
        book = files.folder / (table["build"]["build-dir"].text or "book")
        renderers = table["output"].data
        has_several = isinstance(renderers, dict) and len(renderers) > 1  # Each then has a folder of its own.
        is_nested = has_several or (os.path.isdir(book / "html") and not os.path.exists(book / "index.html"))
        sources = SourceFolder(files.folder / (table["book"]["src"].text or "src"))
        yield SiteGenerator("mdBook", file, book / "html" if is_nested else book, "mdbook build", source_folder=sources)


def _scripted(files: Files) -> Iterator[SiteGenerator]:
    for kind in _SCRIPTED:
        settings_files = _scripts(files, kind.files)
        if not settings_files:
            continue
        file = settings_files[0]
        outputs = [files.folder / name for name in kind.outputs.split()]
        output = next(filter(os.path.isdir, outputs), outputs[-1])
        url, url_file = _url_in_scripts(files, kind, file)
        script = files.text(file)
        yield SiteGenerator(
            kind.name,
            file,
            output,
            kind.command,
            url=_joined(url, _string_value(script, kind.path_key, start="/")),
            url_source=str(url_file),
            has_settings_in_code=True,
            source_folder=_source_folder(kind.name, file, script),
        )


def _url_in_scripts(files: Files, kind: _Scripted, settings_file: Path) -> tuple[str, Path]:
    """Return the site's URL, or "" if it is not found, with the file that sets it."""
    candidates = _scripts(files, kind.url_files) if kind.url_files else [settings_file]
    for file in candidates:
        url = _string_value(files.text(file), kind.url_key, start="https?://")
        if url:
            return url, file
    return "", settings_file


def _source_folder(name: str, file: Path, script: str) -> SourceFolder | None:
    if name == "VitePress":
        return SourceFolder(file.parent.parent / _string_value(script, "srcDir"))
    if name == DOCUSAURUS:
        match = re.search(r"\bdocs\s*:\s*\{[^}]*", script)
        docs_options = match[0] if match else ""
        folder = _string_value(docs_options, "path") or "docs"
        route = (_string_value(docs_options, "routeBasePath") or "docs").strip("/")
        return SourceFolder(file.parent / folder, f"{route}/" if route else "")
    return None


def _scripts(files: Files, stems: str) -> list[Path]:
    """Return the project's JavaScript, TypeScript and JSON files that have one of these names before the suffix."""
    scripts = []
    for stem in stems.split():
        for suffix in _SCRIPT_SUFFIXES:
            if os.path.isfile(os.path.join(files.folder, stem + suffix)):
                scripts.append(files.folder / (stem + suffix))
    return scripts


def _string_value(script: str, key: str, start: str = "") -> str:
    """Return the string from the first `key: "string"` outside comments in the script, or "" if there is none.

    `key` is a regular expression for the key, and `start` is one that the start of the string must match.
    """
    if not key:
        return ""
    code = re.sub(r"(?m)^\s*(?://|/?\*).*", "", script)
    match = re.search(rf"""\b{key}["']?\s*:\s*(["'`])({start}[^\s"'`$]*)\1""", code)
    return match[2] if match else ""


def _joined(url: str, path: str) -> str:
    """Add a base path to a URL, unless the URL already ends with it."""
    url = url.rstrip("/")
    path = path.strip("/")
    if not url or url.endswith(f"/{path}"):
        return url
    return f"{url}/{path}"
