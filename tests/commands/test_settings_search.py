"""Which settings file a command reads."""

import os
from pathlib import Path

import pytest

from tests.support import BASE, Site, lacks, posix_only, run

SETTINGS = f'root = "public"\nbase-url = "{BASE}"\n'


@pytest.fixture
def project(tmp_path):
    project = Site(tmp_path / "project").add("public/a.html", "content/posts/a.md")
    project.write("fsmap.toml", SETTINGS)
    return project


def listed_from(folder, *arguments, **options):
    return run("list", *arguments, cwd=folder, **options)


def test_the_variable_names_the_file_and_the_flag_beats_it(project, tmp_path):
    variable = {"FSMAP_CONFIG": str(project.root / "fsmap.toml")}
    assert listed_from(tmp_path, env=variable).stdout == f"{BASE}/a.html\n"
    other = project.write("other.toml", SETTINGS + 'file-urls = "bare"')
    assert listed_from(tmp_path, "--config", other, env=variable).stdout == f"{BASE}/a\n"
    done = listed_from(project.root, env={"FSMAP_CONFIG": "gone.toml"})
    assert done.returncode == 2 and "gone.toml" in done.stderr


@pytest.mark.parametrize(("name", "heading"), [("fsmap.toml", ""), ("pyproject.toml", "[tool.fsmap]\n")])
def test_a_file_above_is_used_and_named(project, name, heading):
    (project.root / "fsmap.toml").unlink()
    project.write(name, heading + SETTINGS)
    project.write("content/pyproject.toml", "[project]")
    done = listed_from(project.root / "content/posts")
    assert done.stdout == f"{BASE}/a.html\n"
    assert f"Using the settings in {os.path.join('..', '..', name)}." in done.stderr


def test_it_is_not_read_when_the_command_has_all_that_it_needs(project):
    project.write("fsmap.toml", SETTINGS + 'exclude = ["a.html"]')
    assert listed_from(project.root / "public", ".", "-u", BASE).stdout == f"{BASE}/a.html\n"


def test_the_search_ends_at_the_top_of_the_repository(project):
    project.write("content/.git", "gitdir: elsewhere")
    assert listed_from(project.root / "content/posts").returncode == 2


@posix_only
def test_another_users_file_is_passed_over(project):
    if os.geteuid():
        lacks("root")
    os.chown(project.root / "fsmap.toml", 12345, 12345)
    done = listed_from(project.root / "content")
    assert done.returncode == 2 and "another user owns it" in done.stderr


@pytest.mark.parametrize(
    ("variable", "root", "built", "deployed"),
    [
        ("VERCEL", "build", [".vercel/output/static"], ".vercel/output/static"),
        ("VERCEL", "dist", ["dist", ".vercel/output/static"], ".vercel/output/static"),
        ("VERCEL", "dist", ["dist"], "dist"),
        ("VERCEL", "dist/docs", ["dist/docs", ".vercel/output/static/docs"], "dist/docs"),
        ("NETLIFY", ".output/public", ["dist"], "dist"),
        ("CF_PAGES", ".output/public", ["dist", ".output/public"], ".output/public"),
        ("ANY_OTHER", "dist", ["dist", ".vercel/output/static"], "dist"),
    ],
)
def test_on_a_hosts_machine_the_sitemap_goes_into_what_is_deployed(tmp_path, variable, root, built, deployed):
    Path("fsmap.toml").write_text(f'root = "{root}"\nbase-url = "{BASE}"')
    for folder in built:
        Site(tmp_path / folder).add("index.html", "a.html")
    done = run("build", env={variable: "1"})
    assert [file.parent for file in Path().rglob("sitemap.xml") if "home" not in file.parts] == [Path(deployed)]
    assert ("that is what the host deploys" in done.stderr) == (deployed != root)
