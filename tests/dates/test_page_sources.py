"""A generated page is dated by the last commit of its source."""

import pytest

from tests.dates.generators import Draft, mkdocs, sphinx
from tests.dates.support import commit, date, day, init
from tests.support import BASE, Site, git, page, run

PROJECTS = {  # the settings file and its text, the output, and each source with its page
    "mkdocs": ("mkdocs.yml", "site_name: S\ndocs_dir: text", "site", "text/crops/peas.md", "crops/peas/index.html"),
    "readme": ("mkdocs.yml", "site_name: S", "site", "docs/crops/README.md", "crops/index.html"),
    "vitepress": ("docs/.vitepress/config.js", "", "docs/.vitepress/dist", "docs/crops/peas.md", "crops/peas.html"),
    "docusaurus": ("docusaurus.config.js", "", "build", "docs/peas.mdx", "docs/peas/index.html"),
    "docs-only": ("docusaurus.config.js", "docs: { routeBasePath: '/' }", "build", "docs/peas.md", "peas.html"),
}


def project_with(tmp_path, name):
    file, settings, output, source, path = PROJECTS[name]
    project = Site(init(tmp_path / "project"))
    project.add(source).write(file, settings)
    commit(project.root, 1)
    project.write("other.txt", "A later commit")
    commit(project.root, 2)
    return project, output, path


def built(folder, output, path, *flags):
    site = Site(folder / output)
    for name in ("index.html", "elsewhere/peas.html", path):
        site.write(name, page(name), day(9))
    assert run("build", output, "--base-url", BASE, *flags, cwd=folder).returncode == 0
    return site


@pytest.mark.parametrize("name", PROJECTS)
@pytest.mark.parametrize("lastmod", ["content", "git,mtime"])
def test_only_the_page_with_the_sources_whole_path_gets_its_date(tmp_path, name, lastmod):
    project, output, path = project_with(tmp_path, name)
    site = built(project.root, output, path, "--lastmod", lastmod)
    assert site.dates() == {
        "/": date(9),
        "/elsewhere/peas.html": date(9),
        "/" + path.removesuffix("index.html"): date(1),
    }
    assert f"Source: {PROJECTS[name][3]}" in run("explain", path, "-u", BASE, cwd=project.root).stdout


def test_a_shallow_clone_gives_no_false_date(tmp_path):
    project, output, path = project_with(tmp_path, "mkdocs")
    git(tmp_path, "clone", "--depth=1", project.root.as_uri(), "clone")
    assert set(built(tmp_path / "clone", output, path).dates().values()) == {date(9)}


@pytest.mark.long
@pytest.mark.parametrize(("generator", "output"), [(mkdocs, "site"), (sphinx, "_build/dirhtml")])
def test_with_a_real_generator(tmp_path, generator, output):
    project = Site(init(tmp_path / "project"))
    project.write(".gitignore", "/site\n/_build")
    for number, text in ((1, "Sow early."), (2, "Sow late.")):
        generator(project, Draft({"peas": "Soak them.", "kale": text}), output)
        commit(project.root, number)
    assert run("build", "--base-url", BASE, cwd=project.root).returncode == 0
    assert Site(project.root / output).dates() == {"/": date(1), "/peas/": date(1), "/kale/": date(2)}
