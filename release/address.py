"""Copies the repository's address from pyproject.toml into every tracked file that still has the old one."""

import re
import subprocess
import sys
from pathlib import Path

from release.project import REPOSITORY, TOP

# The group is USER/NAME. A name may have dots in it, but a final .git is not part of it.
_ADDRESS = r"https://github\.com/([\w-]+/[\w-]+(?:\.(?!git\b)[\w-]+)*)"


def main() -> None:
    new_name = read_new_name().encode()
    old_name = pattern_for(read_old_name())
    for file in tracked_files():
        before = file.read_bytes()
        after = old_name.sub(new_name, before)
        if after != before:
            file.write_bytes(after)
            print(file.relative_to(TOP).as_posix())


def read_new_name() -> str:
    """Return the USER/NAME that pyproject.toml gives."""
    match = re.fullmatch(_ADDRESS, REPOSITORY)
    if match is None:
        sys.exit(f"pyproject.toml has the Repository {REPOSITORY}. Write it as https://github.com/USER/NAME.")
    return match[1]


def read_old_name() -> str:
    """Return the USER/NAME that the manual still tells users to install from."""
    manual = (TOP / "docs/install.md").read_text("utf-8")
    match = re.search(rf"git\+{_ADDRESS}", manual)
    if match is None:
        sys.exit("docs/install.md has no line that installs from git, so the old address is not known. Restore it.")
    return match[1]


def pattern_for(name: str) -> re.Pattern[bytes]:
    """Return a pattern that finds USER/NAME where it means the repository, and not in a path like fsmap/fsmap."""
    escaped = re.escape(name)
    in_url = rf"(?<=github\.com/){escaped}(?![\w-]|\.(?!git\b)\w)"
    as_action = rf"(?<![\w/.@-]){escaped}(?=@)"  # as in `uses: USER/NAME@main`
    return re.compile(f"{in_url}|{as_action}".encode())


def tracked_files() -> list[Path]:
    """Return the files that git tracks and that exist."""
    listing = subprocess.run(["git", "ls-files", "-z"], cwd=TOP, stdout=subprocess.PIPE, check=True).stdout
    paths = [TOP / name for name in listing.decode().split("\0")]
    return [path for path in paths if path.is_file()]


if __name__ == "__main__":
    main()
