"""Publishes the files in dist/, gathered from every system, to npm, PyPI and the repository's releases on GitHub.

A registry accepts each version only once. So the first half of the job publishes nothing, and only proves that every
service will take the release. After a failure the job can be run again, and it goes on where it stopped.
"""

import os
import subprocess
import sys
from pathlib import Path

from release import npm_registry
from release.build import pack_npm_launcher, pack_npm_trial
from release.project import (
    DIST,
    NPM_LAUNCHER,
    NPM_LAUNCHER_NAME,
    REPOSITORY,
    SOURCE,
    SYSTEMS,
    VERSION,
    WHEEL,
    archive_of,
    npm_file_of,
    npm_name_of,
)

PROGRAM_FILES = {npm_name_of(system): npm_file_of(system) for system in SYSTEMS}
ARCHIVES = [archive_of(system) for system in SYSTEMS]
FILES = [WHEEL, SOURCE, *PROGRAM_FILES.values(), NPM_LAUNCHER, *ARCHIVES]
TRIAL_VERSION = f"{VERSION}-trial"


def main(tag: str, repository: str) -> None:
    check_release(tag, repository)
    pack_npm_launcher()  # The launcher in dist/ knows only the system that built it.

    # None of these steps makes the release public.
    send_to_pypi("--dry-run")
    draft_github_release(tag)
    try_launcher_name()
    for name, file in PROGRAM_FILES.items():
        npm_registry.stage(name, VERSION, DIST / file)

    # npm silently skips an optional dependency that it cannot find. A launcher that came out before the programs
    # would therefore install without one, so it is not even staged until they are all there.
    npm_registry.wait_until_installable(list(PROGRAM_FILES), VERSION)
    npm_registry.stage(NPM_LAUNCHER_NAME, VERSION, DIST / NPM_LAUNCHER)
    npm_registry.wait_until_installable([NPM_LAUNCHER_NAME], VERSION)

    send_to_pypi()
    _run("gh", "release", "edit", tag, "--draft=false")


def check_release(tag: str, repository: str) -> None:
    """Exit unless the tag and the repository agree with the source, and dist/ has every file."""
    if tag != f"v{VERSION}":
        sys.exit(f"The tag is {tag}, but fsmap/version.py says {VERSION}. Make them agree.")
    if f"https://github.com/{repository}" != REPOSITORY:
        sys.exit(f"This is {repository}, but pyproject.toml says {REPOSITORY}. Fix that, and run `make address`.")
    missing = [name for name in FILES if not (DIST / name).is_file()]
    if missing:
        sys.exit(f"dist/ lacks {', '.join(missing)}. Gather what `make dist` writes on each system.")


def send_to_pypi(*flags: str) -> None:
    """Log in to PyPI as a trusted publisher, and upload. PyPI does not mind getting the same file twice."""
    _run("uv", "publish", "--trusted-publishing=always", *flags, DIST / WHEEL, DIST / SOURCE)


def draft_github_release(tag: str) -> None:
    """Put the files into a draft release on GitHub, unless an earlier run has already published it."""
    view = ["gh", "release", "view", tag, "--json=isDraft", "--jq=.isDraft"]
    is_draft = subprocess.run(view, capture_output=True, text=True).stdout.strip()
    if is_draft == "false":
        return
    if is_draft != "true":
        _run("gh", "release", "create", tag, "--draft", "--verify-tag", "--generate-notes")
    paths = [DIST / name for name in FILES]
    _run("gh", "release", "upload", tag, "--clobber", *paths)


def try_launcher_name() -> None:
    """Stage an empty package under the launcher's name, to learn now whether npm would refuse the name or the login.

    The real launcher cannot serve for this, since a maintainer could approve it before the programs are out.
    """
    has_begun = any(npm_registry.is_listed(name, VERSION) for name in PROGRAM_FILES)
    if has_begun:
        return
    trial = pack_npm_trial(TRIAL_VERSION)
    npm_registry.stage(NPM_LAUNCHER_NAME, TRIAL_VERSION, trial, tag="trial")
    print(f"{NPM_LAUNCHER_NAME}@{TRIAL_VERSION} only tests the login. Reject it on npm.")


def _run(*command: str | Path) -> None:
    if subprocess.run(command).returncode != 0:
        sys.exit(f"`{command[0]} {command[1]}` failed. Fix what it says above, and run this job again.")


if __name__ == "__main__":
    main(os.environ["GITHUB_REF_NAME"], os.environ["GITHUB_REPOSITORY"])
