"""Finds the site generators in a project's folder, by their settings files."""

import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from fsmap.guess.files import Files, Table
from fsmap.settings.worked_out import SourceFolder

DOCUSAURUS, JEKYLL, MKDOCS = "Docusaurus", "Jekyll", "MkDocs"
NEXT, SPHINX, ZENSICAL = "Next.js", "Sphinx", "Zensical"
_BUILDERS = ("html", "dirhtml")
_SPHINX_HOME_PAGES = ("index.rst", "index.md", "index.txt", "index.ipynb", "contents.rst")
_SCRIPT_SUFFIXES = (".js", ".mjs", ".cjs", ".ts", ".mts", ".json")


class SiteGenerator(NamedTuple):
    name: str
    file: Path
    output: Path
    command: str
    url: str = ""
    url_source: str = ""
    has_settings_in_code: bool = False  # so that `output` is only the usual one
    theme_reads_sitemap: bool = False
    source_folder: SourceFolder | None = None


class _Scripted(NamedTuple):
    """A generator whose settings are JavaScript. Only an address that is written out in them can be read."""

    name: str
    files: str  # without their suffixes, between spaces
    outputs: str  # the first that exists is taken, or else the last
    command: str
    url_key: str = ""
    path_key: str = ""
    url_files: str = ""  # where the address is in another file


_ELEVENTY_DATA = "_data/meta _data/metadata _data/site src/_data/meta src/_data/metadata src/_data/site"
_SCRIPTED = (
    _Scripted("Astro", "astro.config", "dist/client dist", "npx astro build", "site", "base"),
    _Scripted(DOCUSAURUS, "docusaurus.config", "build", "npx docusaurus build", "url", "baseUrl"),
    _Scripted("Eleventy", "eleventy.config .eleventy", "_site", "npx @11ty/eleventy", "url", url_files=_ELEVENTY_DATA),
    _Scripted("Gatsby", "gatsby-config", "public", "npx gatsby build", "siteUrl"),
    _Scripted(NEXT, "next.config", "out", "npx next build", "siteUrl", url_files="next-sitemap.config"),
    _Scripted("Nuxt", "nuxt.config", ".output/public", "npx nuxt generate", r"site\s*:\s*\{[^}]*?url", "baseURL"),
    _Scripted("SvelteKit", "svelte.config", "build", "npx vite build", "origin", "base"),
    _Scripted("VitePress", ".vitepress/config", ".vitepress/dist", "npx vitepress build", "hostname"),
    _Scripted("VitePress", "docs/.vitepress/config", "docs/.vitepress/dist", "npx vitepress build docs", "hostname"),
)


def find_generators(files: Files) -> list[SiteGenerator]:
    finders = (_hugo, _zola, _mkdocs, _zensical, _hexo_or_jekyll, _sphinx, _pelican, _quarto, _pkgdown, _mdbook)
    return [generator for find in (*finders, _scripted) for generator in find(files)]


def _tables(files: Files, *names: str) -> list[tuple[Path, Table]]:
    """Return each of these settings files that the project has, with its contents."""
    present = [files.folder / name for name in names if os.path.lexists(os.path.join(files.folder, name))]
    return [(path, table) for path in present if (table := files.table(path))]


def _hugo(files: Files) -> Iterator[SiteGenerator]:
    def tables(*stems: str) -> list[tuple[Path, Table]]:
        return _tables(files, *(f"{stem}.{kind}" for stem in stems for kind in ("toml", "yaml", "yml", "json")))

    found = tables("hugo")
    if _has_content(files):
        found += [(file, table) for file, table in tables("config") if table["baseURL"].data is not None]
    found += tables("config/_default/hugo", "config/_default/config")
    if not found:
        return
    found = tables("config/production/hugo", "config/production/config") + found  # which `hugo` lays over the others
    output = next((table["publishDir"].text for _, table in found if table["publishDir"].text), "public")
    url_file, url = next(((file, table["baseURL"].text) for file, table in found if table["baseURL"].text), ("", ""))
    yield SiteGenerator("Hugo", found[-1][0], files.folder / output, "hugo", url, f"baseURL in {url_file}")


def _zola(files: Files) -> Iterator[SiteGenerator]:
    names = ["zola.toml", "config.toml"] if _has_content(files) else ["zola.toml"]
    for file, table in _tables(files, *names):
        if url := table["base_url"].text:
            output = files.folder / (table["output_dir"].text or "public")
            yield SiteGenerator("Zola", file, output, "zola build", url, f"base_url in {file}")


def _has_content(files: Files) -> bool:
    """Many programs have a file named config, so it takes one of these folders to make it a site's."""
    return any(os.path.isdir(files.folder / name) for name in ("content", "archetypes", "layouts", "themes"))


def _mkdocs(files: Files) -> Iterator[SiteGenerator]:
    for file, table in _tables(files, "mkdocs.yml", "mkdocs.yaml"):
        output, url = files.folder / (table["site_dir"].text or "site"), table["site_url"].text
        is_material = "material" in (table["theme"].text, table["theme"]["name"].text)
        generator = SiteGenerator(MKDOCS, file, output, "mkdocs build", url, f"site_url in {file}")
        sources = SourceFolder(files.folder / (table["docs_dir"].text or "docs"))
        yield generator._replace(theme_reads_sitemap=is_material, source_folder=sources)


def _zensical(files: Files) -> Iterator[SiteGenerator]:
    for file, table in _tables(files, "zensical.toml"):
        output, url = files.folder / (table["project"]["site_dir"].text or "site"), table["project"]["site_url"].text
        generator = SiteGenerator(ZENSICAL, file, output, "zensical build", url, f"site_url in {file}")
        sources = SourceFolder(files.folder / (table["project"]["docs_dir"].text or "docs"))
        yield generator._replace(theme_reads_sitemap=True, source_folder=sources)


def _hexo_or_jekyll(files: Files) -> Iterator[SiteGenerator]:
    for file, table in _tables(files, "_config.yml"):
        package, url = files.table(files.folder / "package.json") or Table(), table["url"].text
        if package["hexo"].data is not None or package["dependencies"]["hexo"].data:
            output = files.folder / (table["public_dir"].text or "public")
            yield SiteGenerator("Hexo", file, output, "npx hexo generate", url, f"url in {file}")
            return
        output = files.folder / (table["destination"].text or "_site")
        has_gems = os.path.exists(files.folder / "Gemfile")
        if os.path.isdir(output) or has_gems:  # else it only picks a theme for GitHub Pages
            command = "bundle exec jekyll build" if has_gems else "jekyll build"
            yield SiteGenerator(JEKYLL, file, output, command, _joined(url, table["baseurl"].text), f"url in {file}")


def _sphinx(files: Files) -> Iterator[SiteGenerator]:
    sources = (".", "source", "docs", "docs/source", "doc", "doc/source")
    for file, table in _tables(files, *(f"{source}/conf.py" for source in sources)):
        source = file.parent
        if not any(os.path.exists(source / name) for name in _SPHINX_HOME_PAGES):
            continue
        # The output folder is named on Sphinx's command line. The first is where sphinx-quickstart puts it.
        build = source.parent / "build" if source.name == "source" else source / "_build"
        folders = (build, files.folder / "_build", files.folder / "build")
        outputs = [folder / builder for folder in folders for builder in _BUILDERS]
        output = next((each for each in (*outputs, build) if os.path.exists(each / "searchindex.js")), outputs[0])
        builder = output.name if output.name in _BUILDERS else "html"
        command = f"sphinx-build -b {builder} {source.as_posix()} {output.as_posix()}"
        generator = SiteGenerator(SPHINX, file, output, command, table["html_baseurl"].text, f"html_baseurl in {file}")
        yield generator._replace(source_folder=SourceFolder(source))


def _pelican(files: Files) -> Iterator[SiteGenerator]:
    for file, table in _tables(files, "pelicanconf.py"):
        published = _tables(files, "publishconf.py")
        layers = [*published, (file, table)]  # the first is laid over the second
        output = next((each["OUTPUT_PATH"].text for _, each in layers if each["OUTPUT_PATH"].text), "output")
        url_file, url = next(((path, each["SITEURL"].text) for path, each in layers if each["SITEURL"].text), ("", ""))
        command = "pelican -s publishconf.py" if published else "pelican"
        yield SiteGenerator("Pelican", file, files.folder / output, command, url, f"SITEURL in {url_file}")


def _quarto(files: Files) -> Iterator[SiteGenerator]:
    for file, table in _tables(files, "_quarto.yml", "_quarto.yaml"):
        is_book = table["project"]["type"].text == "book"
        output = files.folder / (table["project"]["output-dir"].text or ("_book" if is_book else "_site"))
        url = table["book" if is_book else "website"]["site-url"].text
        yield SiteGenerator("Quarto", file, output, "quarto render", url, f"site-url in {file}")


def _pkgdown(files: Files) -> Iterator[SiteGenerator]:
    for file, table in _tables(files, "_pkgdown.yml", "_pkgdown.yaml", "pkgdown/_pkgdown.yml"):
        output, command = files.folder / (table["destination"].text or "docs"), "Rscript -e 'pkgdown::build_site()'"
        yield SiteGenerator("pkgdown", file, output, command, table["url"].text, f"url in {file}")


def _mdbook(files: Files) -> Iterator[SiteGenerator]:
    for file, table in _tables(files, "book.toml"):
        book = files.folder / (table["build"]["build-dir"].text or "book")
        renderers = table["output"].data
        has_several = isinstance(renderers, dict) and len(renderers) > 1  # and then each has a folder of its own
        is_nested = has_several or (os.path.isdir(book / "html") and not os.path.exists(book / "index.html"))
        sources = SourceFolder(files.folder / (table["book"]["src"].text or "src"))
        yield SiteGenerator("mdBook", file, book / "html" if is_nested else book, "mdbook build", source_folder=sources)


def _scripted(files: Files) -> Iterator[SiteGenerator]:
    for kind in _SCRIPTED:
        for file in _scripts(files, kind.files)[:1]:
            outputs = [files.folder / name for name in kind.outputs.split()]
            output = next(filter(os.path.isdir, outputs), outputs[-1])
            sources = _scripts(files, kind.url_files) if kind.url_files else [file]
            said = ((_literal(files.text(each), kind.url_key, "https?://"), each) for each in sources)
            url, source = next((pair for pair in said if pair[0]), ("", file))
            url = _joined(url, _literal(files.text(file), kind.path_key, "/"))
            generator = SiteGenerator(kind.name, file, output, kind.command, url, str(source))
            sources_of_pages = _source_folder(kind.name, file, files.text(file))
            yield generator._replace(has_settings_in_code=True, source_folder=sources_of_pages)


def _source_folder(name: str, file: Path, script: str) -> SourceFolder | None:
    if name == "VitePress":
        return SourceFolder(file.parent.parent / _literal(script, "srcDir", ""))
    if name == DOCUSAURUS:
        docs_options = "".join(re.findall(r"\bdocs\s*:\s*\{[^}]*", script)[:1])
        route = (_literal(docs_options, "routeBasePath", "") or "docs").strip("/")
        return SourceFolder(file.parent / (_literal(docs_options, "path", "") or "docs"), route and f"{route}/")
    return None


def _scripts(files: Files, stems: str) -> list[Path]:
    names = (stem + suffix for stem in stems.split() for suffix in _SCRIPT_SUFFIXES)
    return [files.folder / name for name in names if os.path.isfile(os.path.join(files.folder, name))]


def _literal(script: str, key: str, start: str) -> str:
    """Return the first text of the form `key: "start…"` outside comments."""
    code = re.sub(r"(?m)^\s*(?://|/?\*).*", "", script)
    found = key and re.search(rf"""\b{key}["']?\s*:\s*(["'`])({start}[^\s"'`$]*)\1""", code)
    return found[2] if found else ""


def _joined(url: str, path: str) -> str:
    """Join an address and a base path. Some sites give the path in both."""
    url, path = url.rstrip("/"), path.strip("/")
    return f"{url}/{path}" if url and not url.endswith(f"/{path}") else url
