"""Projects for real generators. `sites` holds the sources of each."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

from tests.support import LONG_AGO, PROJECT, git, package, program

SITES = Path(__file__).parent / "sites"
_PLUGINS = {"mkdocs": "mkdocs_redirects", "sphinx": "sphinx_sitemap", "pelican": "pelican.plugins.sitemap"}
_NO_TELEMETRY = {f"{name}_TELEMETRY_DISABLED": "1" for name in ("ASTRO", "NEXT", "NUXT")}


def needs_npm(name):
    return (SITES / name / "package.json").exists()


def recipe(name):
    """The generator's command in the manual, which goes on with `fsmap build`."""
    text = (PROJECT / "docs/setup.md").read_text(encoding="utf-8")
    [command] = re.findall(rf"(?im)^\|[^|]* {name}\b[^|]*\| `(.*) && fsmap build` \|$", text)
    return command.split()


def check_out(name, folder):
    """The project as a repository, with its generator installed."""
    shutil.copytree(SITES / name, folder, dirs_exist_ok=True)
    for arguments in (["init"], ["add", "."], ["commit", "-m", "Start"]):
        git(folder, *arguments, at=LONG_AGO)
    if needs_npm(name):
        _run(["npm", "install", "--no-package-lock", "--no-audit", "--no-fund"], folder)
    elif name in _PLUGINS:
        package(name)
        package(_PLUGINS[name])


def generate(name, folder):
    _run(recipe(name), folder)


def _run(command, folder):
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    done = subprocess.run(
        [program(command[0]), *command[1:]],
        cwd=folder,
        env={**os.environ, **_NO_TELEMETRY, "PATH": path},
        stdin=subprocess.DEVNULL,
        capture_output=True,
        encoding="utf-8",
        timeout=900,
    )
    assert done.returncode == 0, done.stdout + done.stderr
