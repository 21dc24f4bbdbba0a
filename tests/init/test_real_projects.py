"""In a fresh project, `init` and then `build` give the right sitemap, with no editing."""

import subprocess

import pytest

import fsmap
from fsmap.config import load_settings
from tests.init.conftest import written
from tests.support import BASE, git, listed_in, page, program, run


def make(name, *arguments):
    subprocess.run([program(name), *arguments], check=True, capture_output=True)


def init_and_build(project, generate=lambda: None):
    """The listed URLs, whose dates must outlast generating the site again."""
    generate()
    for command in ("init", "build"):
        done = run(command, stdin=subprocess.DEVNULL)
        assert done.returncode == 0, done.stderr
        assert "warning" not in done.stderr
    sitemap = project.root / written()["root"] / "sitemap.xml"
    first = listed_in(sitemap)[1]
    generate()
    fsmap.build(load_settings({}))
    assert listed_in(sitemap)[1] == first
    assert written()["lastmod"] == "content"
    return sorted(url for url, _ in first)


def test_hugo(project):
    make("hugo", "new", "site", ".", "--force")
    [settings] = project.root.glob("*.toml")
    settings.write_text(settings.read_text().replace("example.org", "e.test").replace("http:", "https:"))
    layout = page("{{ .Content }}", '<link rel="canonical" href="{{ .Permalink }}">')
    for name in ("_default/single", "_default/list", "404"):
        project.write(f"layouts/{name}.html", layout)
    project.write("content/posts/first.md", "---\ntags: [news]\naliases: [/old/]\n---\nHello")
    paths = ["", "categories/", "posts/", "posts/first/", "tags/", "tags/news/"]
    assert init_and_build(project, lambda: make("hugo")) == [f"{BASE}/{path}" for path in paths]


@pytest.mark.parametrize("theme", ["mkdocs", "readthedocs"])
def test_mkdocs(project, theme):
    make("mkdocs", "new", ".")
    project.write("mkdocs.yml", f"site_name: Docs\nsite_url: {BASE}/docs/\ntheme: {theme}\n")
    project.write("docs/guide/start.md", "# Start")
    assert init_and_build(project, lambda: make("mkdocs", "build")) == [f"{BASE}/docs/", f"{BASE}/docs/guide/start/"]


def test_sphinx(project):
    make("sphinx-quickstart", "docs", "--quiet", "--sep", "--project", "Docs", "--author", "test")
    with open("docs/source/conf.py", "a") as settings:
        settings.write(f"html_baseurl = '{BASE}/'\n")
    project.write("docs/source/usage.rst", "Usage\n=====\n")
    urls = init_and_build(project, lambda: make("sphinx-build", "-M", "html", "docs/source", "docs/build", "-E"))
    assert urls == [f"{BASE}/index.html", f"{BASE}/usage.html"]  # as Sphinx's canonical links spell them


@pytest.mark.parametrize("folder", [".", "docs"])
def test_a_hand_written_site_on_github_pages(project, folder):
    project.add(*(f"{folder}/{name}.html" for name in ("index", "about", "blog/index", "404", "_includes/menu")))
    project.write(f"{folder}/CNAME", "e.test\n")
    for arguments in (["init"], ["add", "."], ["commit", "-m", "Add the site"]):
        git(project.root, *arguments)
    assert init_and_build(project) == [f"{BASE}/", f"{BASE}/about.html", f"{BASE}/blog/"]
