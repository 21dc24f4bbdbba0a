"""Names the files and packages that make up a release."""

import runpy
import tomllib
from pathlib import Path
from typing import Any

TOP = Path(__file__).parent.parent
DIST = TOP / "dist"
PROJECT: dict[str, Any] = tomllib.loads((TOP / "pyproject.toml").read_text("utf-8"))["project"]
VERSION: str = runpy.run_path(str(TOP / "fsmap/version.py"))["__version__"]
REPOSITORY: str = PROJECT["urls"]["Repository"]

# These are Node's names for the systems. The release workflow has a runner for each.
SYSTEMS = ("linux-x64", "linux-arm64", "darwin-arm64", "win32-x64")

WHEEL = f"fsmap-{VERSION}-py3-none-any.whl"
SOURCE = f"fsmap-{VERSION}.tar.gz"
# The launcher is the npm package that users install. It runs the program from the package for their system.
NPM_LAUNCHER = f"fsmap-{VERSION}.tgz"
NPM_LAUNCHER_NAME = "fsmap"


def archive_of(system: str) -> str:
    """Return the file name of the program's download for this system.

    The name has no version in it, so that one link always leads to the latest release.
    """
    if system.startswith("win32"):
        return f"fsmap-{system}.zip"
    return f"fsmap-{system}.tar.gz"


def npm_name_of(system: str) -> str:
    """Return the name of the npm package that holds the program for this system."""
    return f"@fsmap/{system}"


def npm_file_of(system: str) -> str:
    """Return the file name, in dist/, of the npm package that holds the program for this system."""
    return f"fsmap-{system}-{VERSION}.tgz"
