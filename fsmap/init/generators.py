"""Site generators, known by their settings files."""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from fsmap.init.files import Files

SPHINX = "Sphinx"
MKDOCS = "MkDocs"
_BUILDERS = ("html", "dirhtml")

# These keep their settings in code, or name no address, so only the usual output folder is known.
_BY_NAME_ALONE = (
    ("Astro", "astro.config.*", "dist", "npx astro build"),
    ("Docusaurus", "docusaurus.config.*", "build", "npx docusaurus build"),
    ("Eleventy", "eleventy.config.*", "_site", "npx @11ty/eleventy"),
    ("Eleventy", ".eleventy.js", "_site", "npx @11ty/eleventy"),
    ("Gatsby", "gatsby-config.*", "public", "npx gatsby build"),
    ("VitePress", ".vitepress", ".vitepress/dist", "npx vitepress build"),
    ("VitePress", "docs/.vitepress", "docs/.vitepress/dist", "npx vitepress build docs"),
    ("mdBook", "book.toml", "book", "mdbook build"),
)


class SiteGenerator(NamedTuple):
    name: str
    file: Path
    output: Path
    command: str
    url: str = ""
    url_key: str = ""


def find_generators(files: Files) -> list[SiteGenerator]:
    found = [each for find in (_hugo, _zola, _mkdocs, _jekyll, _sphinx) for each in find(files)]
    return found + [
        SiteGenerator(name, file, Path(output), command)
        for name, pattern, output, command in _BY_NAME_ALONE
        for file in sorted(Path().glob(pattern))
    ]


def _hugo(files: Files) -> Iterator[SiteGenerator]:
    for stem in ("hugo", "config", "config/_default/hugo", "config/_default/config"):
        if stem == "config" and not _has_content():
            continue
        for file in (Path(f"{stem}.{kind}") for kind in ("toml", "yaml", "yml", "json")):
            if (table := files.table(file)) and (stem != "config" or table["baseURL"].data is not None):
                output = Path(table["publishDir"].text or "public")
                yield SiteGenerator("Hugo", file, output, "hugo", table["baseURL"].text, "baseURL")


def _zola(files: Files) -> Iterator[SiteGenerator]:
    file = Path("config.toml")
    if _has_content() and (table := files.table(file)) and (url := table["base_url"].text):
        yield SiteGenerator("Zola", file, Path(table["output_dir"].text or "public"), "zola build", url, "base_url")


def _has_content() -> bool:
    """Many programs have a file named config, so it takes one of these folders to make it a site's."""
    return any(Path(folder).is_dir() for folder in ("content", "archetypes", "layouts", "themes"))


def _mkdocs(files: Files) -> Iterator[SiteGenerator]:
    for file in map(Path, ("mkdocs.yml", "mkdocs.yaml")):
        if table := files.table(file):
            output = Path(table["site_dir"].text or "site")
            yield SiteGenerator(MKDOCS, file, output, "mkdocs build", table["site_url"].text, "site_url")


def _jekyll(files: Files) -> Iterator[SiteGenerator]:
    if table := files.table(file := Path("_config.yml")):
        output = Path(table["destination"].text or "_site")
        if output.is_dir() or Path("Gemfile").exists():  # else it only picks a theme for GitHub Pages
            url = table["url"].text and f"{table['url'].text.rstrip('/')}/{table['baseurl'].text.strip('/')}"
            yield SiteGenerator("Jekyll", file, output, "bundle exec jekyll build", url, "url")


def _sphinx(files: Files) -> Iterator[SiteGenerator]:
    for source in map(Path, (".", "source", "docs", "docs/source", "doc", "doc/source")):
        if (table := files.table(file := source / "conf.py")) and any(source.glob("index.*")):
            # The output folder is named on Sphinx's command line. The first is where sphinx-quickstart puts it.
            build = source.parent / "build" if source.name == "source" else source / "_build"
            outputs = [folder / builder for folder in (build, Path("_build"), Path("build")) for builder in _BUILDERS]
            output = next((each for each in (*outputs, build) if (each / "searchindex.js").exists()), outputs[0])
            builder = output.name if output.name in _BUILDERS else "html"
            command = f"sphinx-build -b {builder} {source.as_posix()} {output.as_posix()}"
            yield SiteGenerator(SPHINX, file, output, command, table["html_baseurl"].text, "html_baseurl")
