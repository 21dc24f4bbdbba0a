"""Stages packages on npm, and waits until users can install them.

A staged version is private until a maintainer approves it with their second factor. npm also scans it for malware,
and until that is done it answers as if the version did not exist.
"""

import json
import os
import subprocess
import sys
import time
from pathlib import Path

# A scan has been seen to take 90 minutes, and this leaves another hour for the approval.
WAIT_MINUTES = 150
SECONDS_BETWEEN_CHECKS = 30


def stage(name: str, version: str, file: Path, tag: str = "latest") -> None:
    """Upload a package for a maintainer to approve, unless npm already has this version."""
    package = f"{name}@{version}"
    done = _npm("stage", "publish", "--json", "--access=public", f"--tag={tag}", str(file), login=_login())
    if done.returncode == 0:
        print(f"Staged {package}.")
    elif _says_already_staged(done.stdout, version):
        print(f"{package} is already staged, or is being scanned.")
    elif is_listed(name, version):
        print(f"{package} is already published.")
    else:
        sys.exit(f"{done.stderr}npm did not stage {package}. Fix what it says above, and run this job again.")


def _says_already_staged(output: str, version: str) -> bool:
    """Return whether npm's JSON output is the conflict that it reports for a version that it holds back.

    `npm stage list` cannot tell us: a trusted publisher may not run it, and it omits versions that are being scanned.
    """
    try:
        error = json.loads(output)["error"]
    except (ValueError, KeyError):
        return False
    summary = error.get("summary", "")
    return error.get("code") == "E409" and ("staged" in summary or version in summary)


def is_listed(name: str, version: str) -> bool:
    """Return whether this version is public, which means that it is approved and scanned."""
    return _npm("view", "--prefer-online", f"{name}@{version}", "version").stdout.strip() == version


def _can_install(name: str, version: str) -> bool:
    """Return whether this version can be downloaded. npm may list a version before it serves the file."""
    return _npm("cache", "add", "--prefer-online", f"{name}@{version}").returncode == 0


def wait_until_installable(names: list[str], version: str) -> None:
    """Wait until this version of every package can be installed, and exit with advice if that takes too long."""
    deadline = time.monotonic() + WAIT_MINUTES * 60
    waiting = names
    while True:
        waiting = [name for name in waiting if not _can_install(name, version)]
        if not waiting:
            return
        packages = ", ".join(f"{name}@{version}" for name in waiting)
        if time.monotonic() >= deadline:
            sys.exit(
                f"These cannot be installed yet: {packages}. "
                "Approve them on npm, or let its scan finish, and then run this job again."
            )
        print(f"Waiting for your approval on npm, and for its scan: {packages}")
        time.sleep(SECONDS_BETWEEN_CHECKS)


def _login() -> dict[str, str]:
    """Return the variable that gives NPM_TOKEN to npm. Without a token, npm uses trusted publishing."""
    token = os.environ.get("NPM_TOKEN")
    if not token:
        return {}
    # npm reads a token only from a setting that is named after the registry, like //host/:_authToken.
    registry = _npm("config", "get", "registry").stdout.strip()
    without_scheme = registry.partition(":")[2].rstrip("/")
    return {f"npm_config_{without_scheme}/:_authToken": token}


def _npm(*arguments: str, login: dict[str, str] | None = None) -> subprocess.CompletedProcess[str]:
    environment = {**os.environ, **(login or {})}
    return subprocess.run(["npm", *arguments], env=environment, capture_output=True, text=True)
