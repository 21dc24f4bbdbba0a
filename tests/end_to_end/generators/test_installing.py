"""The manual's ways to get fsmap work, away from the checkout."""

import shutil
import subprocess

import pytest

from tests.dates.support import blocks, commit, init, shell
from tests.support import BASE, PROJECT, posix_only, program

pytestmark = [pytest.mark.installs, posix_only]
UVX, PIPX = blocks("install.md", "Without installing fsmap")[0].splitlines()
[PIP] = blocks("deploy.md", "On a host that builds the site")
WHEEL = 'uv build --wheel --out-dir dist "$REPOSITORY" && uvx --from dist/*.whl fsmap build'


@pytest.mark.parametrize("script", [UVX, PIPX, PIP, WHEEL], ids=["uvx", "pipx", "pip", "wheel"])
def test_it_installs_and_builds(script, site, tmp_path):
    program("uv"), program("pipx")
    repository = init(tmp_path / "repository")
    shutil.copytree(PROJECT / "fsmap", repository / "fsmap", ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("pyproject.toml", "README.md", "LICENSE"):
        shutil.copy(PROJECT / name, repository)
    commit(repository, 1)
    site.add("a.html").write("fsmap.toml", f'root = "."\nbase-url = "{BASE}"\nlastmod = "content"')
    script = script.replace("/tmp/", f"{tmp_path}/").replace("https://github.com/OWNER/fsmap", repository.as_uri())
    done = shell(script, site.root, REPOSITORY=repository, PIPX_HOME=tmp_path / "pipx")
    assert done.returncode == 0, done.stderr
    assert site.urls() == ["/a.html"]


def conda_python(version, folder):
    command = [program("micromamba"), "create", "-yq", "-p", folder, "-c", "conda-forge", f"python={version}", "pip"]
    subprocess.run(command, check=True)
    return folder / "bin/python"


def test_an_older_python_is_told_the_version(tmp_path):
    python = conda_python("3.8", tmp_path / "python")
    for arguments in ("-B -m fsmap", "-m pip install ."):
        done = shell(f"{python} {arguments}", PROJECT)
        assert done.returncode and "fsmap needs Python 3.11 or later, and this is 3.8." in done.stderr


@pytest.mark.parametrize("system", ["x86_64-manylinux_2_28", "aarch64-manylinux_2_28", "macos", "windows"])
def test_the_latest_python_needs_no_compiler(system):
    command = f"uv pip compile pyproject.toml --only-binary :all: --python-version 3.15 --python-platform {system}"
    done = shell(f"{command} --no-python-downloads", PROJECT)
    assert done.returncode == 0 and "turbohtml==" in done.stdout, done.stderr
