"""`init` prints the lines that fit the way that a project is built and deployed."""

import json
import tomllib
from pathlib import Path
from textwrap import indent

import pytest

from tests.dates.support import blocks, shell
from tests.support import BASE, git, page, run

(INSTALL_SCRIPT,) = blocks("deploy.md", "On a host that builds the site")
INSTALL_AND_BUILD = " && ".join(INSTALL_SCRIPT.splitlines())
HUGO = {"hugo.toml": f"baseURL = '{BASE}'"}
GENERIC = "end the build or deploy script"


def scripts(**commands):
    return {"package.json": json.dumps({"scripts": commands})}


def workflow(action, inputs):
    steps = f"[{{uses: actions/checkout@v4}}, {{uses: {action}@v4, with: {{{inputs}}}}}]"
    return {".github/workflows/pages.yml": f"jobs: {{build: {{steps: {steps}}}}}"}


def output_for(project, files, is_committed=False):
    for name, text in {"public/index.html": page(), **files}.items():
        project.write(name, text)
    if is_committed:
        commit_all(project.root)
    done = run("init", "public", "-u", BASE)
    assert done.returncode == 0, done.stderr
    return done.stderr


def commit_all(folder):
    for arguments in (["init"], ["add", "."], ["commit", "-m", "Add the site"]):
        git(folder, *arguments)


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        (
            HUGO | {"netlify.toml": "[build]\ncommand = 'hugo --minify'"},
            f'under [build] in netlify.toml:\n  command = "hugo --minify && {INSTALL_AND_BUILD}"',
        ),
        (
            {"netlify.toml": "[build]\ncommand = 'a'\n[context.production]\ncommand = 'b;'"},
            f'under [context.production] in netlify.toml:\n  command = "b && {INSTALL_AND_BUILD}"',
        ),
        (
            {"netlify.toml": "[build]\nbase = 'web/'\ncommand = 'make'"},
            f'command = "make && {INSTALL_AND_BUILD} --config ../fsmap.toml"',
        ),
        (
            {"netlify.toml": "[build]\ncommand = 'pnpm run site'"} | scripts(build="tsc", site="pages"),
            '"site": "pages && fsmap build"',
        ),
        (
            {"vercel.json": '{"buildCommand": "npm run css && zola build"}'} | scripts(css="a"),
            'in vercel.json:\n  "buildCommand": "npm run css && zola build && npx fsmap build"',
        ),
        ({"vercel.json": "{}"} | scripts(build="a", **{"vercel-build": "b"}), '"vercel-build": "b && fsmap build"'),
        (HUGO | {"netlify.toml": ""}, f"the build command there:\n  && {INSTALL_AND_BUILD}"),
        (HUGO | scripts(generate="icons", build="hugo --gc"), '"build": "hugo --gc && fsmap build"'),
        (HUGO | {".gitlab-ci.yml": "pages:\n  script: [hugo]"}, indent(INSTALL_SCRIPT, "  - ").rstrip()),
        (
            {"firebase.json": '{"hosting": {"public": "public", "predeploy": "make"}}'},
            '"predeploy": ["make", "fsmap build"]',
        ),
        (
            HUGO | workflow("actions/upload-pages-artifact", "path: ./public"),
            "pages.yml, just before actions/upload-pages-artifact:\n  - uses: OWNER/fsmap@main",
        ),
        (HUGO | workflow("peaceiris/actions-gh-pages", ""), "- uses: OWNER/fsmap@main"),
        (HUGO | workflow("actions/upload-pages-artifact", "path: coverage"), "hugo && fsmap build"),
        (HUGO | {".github/workflows/broken.yml": "jobs: ["}, "hugo && fsmap build"),
    ],
)
def test_the_projects_own_build_gets_fsmap_added(project, files, expected):
    output = output_for(project, files)
    assert f"{expected}\n" in output
    assert "warning" not in output


def test_a_command_that_ends_in_a_comment_still_runs_fsmap(project):
    output = output_for(project, {"netlify.toml": "[build]\ncommand = '''\na\nb # why\n'''"})
    line = output.partition("in netlify.toml:\n")[2].splitlines()[0]
    assert tomllib.loads(line)["command"].splitlines() == ["a", "b # why", INSTALL_AND_BUILD]


@pytest.mark.parametrize(
    "files",
    [
        {"netlify.toml": "[build]\ncommand = 'hugo && fsmap build'"},
        scripts(build="a && fsmap build"),
        scripts(build="a", postbuild="fsmap build"),
        {"firebase.json": '{"hosting": {"public": "public", "predeploy": ["fsmap build"]}}'},
    ],
)
def test_a_build_that_already_runs_fsmap_is_left_alone(project, files):
    assert "To keep the sitemap" not in output_for(project, files)


@pytest.mark.parametrize(
    "files", [{}, {"netlify.toml": "[build]\ncommand = '# no build command'"}, scripts(build="tailwindcss")]
)
def test_a_hand_written_site_in_git_gets_the_manuals_hook(project, files):
    output = output_for(project, files, is_committed=True)
    (config,) = blocks("hook.md", "Setting up", "yaml")
    (merge_line,) = blocks("hook.md", "Merges without conflicts")
    assert f"put this in .pre-commit-config.yaml:\n{indent(config, '  ')}" in output
    assert f":\n  {merge_line}" in output
    assert GENERIC not in output


def test_a_generators_committed_output_gets_no_hook(project):
    output = output_for(project, HUGO, is_committed=True)
    assert "hugo && fsmap build" in output and "pre-commit" not in output


def test_a_hook_that_is_set_up_is_not_asked_for_again(project):
    files = {".pre-commit-config.yaml": "- id: fsmap-stage", ".gitattributes": "sitemap*.xml merge=union"}
    output = output_for(project, files, is_committed=True)
    assert "To keep the sitemap" not in output and "merge" not in output


def test_pages_in_another_repository_get_no_hook(project):
    commit_all(project.add("public/index.html").root / "public")
    git(project.root, "init")
    assert GENERIC in output_for(project, {})


def test_the_husky_lines_work_for_a_site_in_a_subfolder(project):
    project.add("my site/index.html").write(".husky/pre-commit", "true\n")
    commit_all(project.root)
    folder = project.root / "my site"
    output = run("init", "-u", BASE, cwd=folder).stderr
    commands = [line for line in output.splitlines() if line.startswith("  echo ")]
    assert shell("\n".join(commands), folder).returncode == 0
    assert shell("sh .husky/pre-commit && sh .husky/pre-merge-commit", project.root).returncode == 0
    assert git(project.root, "diff", "--cached", "--name-only") == "my site/sitemap.xml\n"
    assert Path(".gitattributes").read_text() == "sitemap*.xml merge=union\n"
