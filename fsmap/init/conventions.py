"""The settings that follow from how a site is made and hosted: the host, dates and excludes."""

import os
from collections.abc import Iterator
from pathlib import Path

from fsmap.errors import FsmapError
from fsmap.git import Git
from fsmap.init.generators import MKDOCS, SPHINX
from fsmap.init.guess import Guess
from fsmap.init.hosts import Host, host_by_traces
from fsmap.init.project import HERE, OUTPUT_FOLDERS, Project

_ALWAYS_IN_SPHINX = ("genindex.html", "search.html")
_MAYBE_IN_SPHINX = ("genindex-*.html", "py-modindex.html", "genindex*/", "search/", "py-modindex/", "_static/")
_TRACES = {SPHINX: ("searchindex.js", "_static"), MKDOCS: ("sitemap.xml.gz", "search/search_index.json")}
_FILE_URLS = {"keep": "/a.html", "bare": "/a", "slash": "/a/"}
_INDEX_URLS = {"bare": "/a", "keep": "/a/index.html"}


def guess_conventions(project: Project, root: Path) -> list[Guess]:
    generator = found.name if (found := project.generator_of(root)) else _generator_by_traces(root)
    host = project.host_of(root)
    likely = host or host_by_traces(project.files, HERE, root)
    guesses = [*_hosting(likely)] if likely else []
    if reason := _why_mtimes_mislead(root, generator):
        guesses.append(Guess("lastmod", "content", reason))
    if generator or root.name in OUTPUT_FOLDERS:
        guesses.append(Guess("previous-in-ci", True, "CI keeps no dates between runs, so it reads the live sitemap"))
    if groups := [(patterns, reason) for patterns, reason in _not_pages(root, generator, host) if patterns]:
        everything = [pattern for patterns, _ in groups for pattern in patterns]
        guesses.append(Guess("exclude", everything, "; ".join(reason for _, reason in groups)))
    return guesses


def _hosting(host: Host) -> Iterator[Guess]:
    yield Guess("host", host.name.lower(), f"by {host.file}")
    if address := _FILE_URLS.get(host.file_urls):
        yield Guess("file-urls", host.file_urls, f"{host.name} serves a.html as {address}, by {host.file}")
    if address := _INDEX_URLS.get(host.index_urls):
        yield Guess("index-urls", host.index_urls, f"{host.name} serves a/index.html as {address}, by {host.file}")


def _why_mtimes_mislead(root: Path, generator: str | None) -> str | None:
    if generator:
        return f"{generator} gives unchanged pages new mtimes"
    if root.name in OUTPUT_FOLDERS:
        return "the root is named like a generator's output, where unchanged pages get new mtimes"
    try:
        is_tracked = any(Git(root).fields("ls-files", "-z"))
    except FsmapError:
        return None
    return "the pages are in git, and a checkout gives them new mtimes" if is_tracked else None


def _not_pages(root: Path, generator: str | None, host: Host | None) -> Iterator[tuple[list[str], str]]:
    """A pattern that matches nothing draws a warning from every build, so each is tried first."""
    if generator == SPHINX:
        helpers = _matching(root, *_ALWAYS_IN_SPHINX, *_MAYBE_IN_SPHINX)
        if not root.exists():
            helpers = [f"/{page}" for page in _ALWAYS_IN_SPHINX]
        yield helpers, "Sphinx's helper pages have no content of their own"
    elif generator == MKDOCS:
        yield _matching(root, "search.html"), "the theme's search page has no content of its own"
    elif not (generator or host) and os.path.exists(root / "CNAME") and not os.path.exists(root / ".nojekyll"):
        yield _matching(root, "_*.html", "_*/"), "without .nojekyll, GitHub Pages hides names that start with _"
    environments = [file.parent.name for file in sorted(root.glob("[!.]*/pyvenv.cfg"))]
    yield _matching(root, *(f"{name}/" for name in environments)), "a Python environment is not part of the site"


def _generator_by_traces(root: Path) -> str | None:
    """For a root whose sources are elsewhere."""
    return next((name for name, files in _TRACES.items() if all(os.path.exists(root / each) for each in files)), None)


def _matching(root: Path, *patterns: str) -> list[str]:
    """Those that match a page, or a folder with one, anchored at the root."""
    return [f"/{each}" for each in patterns if any(root.glob(f"{each}**/*.html" if each.endswith("/") else each))]
