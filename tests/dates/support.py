"""Days to date pages by, repositories, and the commands in the manual."""

import os
import re
import subprocess
import sys
from datetime import UTC, datetime
from pathlib import Path

from tests.support import LONG_AGO, PROJECT, git, program


def day(number):
    return LONG_AGO + number * 24 * 60 * 60


def date(number):
    return datetime.fromtimestamp(day(number), UTC).isoformat()


def touch_all(folder, number):
    """As a checkout or a rebuild on that day would."""
    for path in folder.rglob("*.html"):
        os.utime(path, (day(number), day(number)))


def moved(before, after):
    return {url for url in before.keys() & after.keys() if before[url] != after[url]}


def init(folder):
    folder.mkdir(parents=True, exist_ok=True)
    git(folder, "init", "--initial-branch=main")
    return folder


def commit(folder, number):
    git(folder, "add", "--all")
    git(folder, "add", "--renormalize", ".")  # the tests' edits may keep a file's size and mtime
    git(folder, "commit", "--allow-empty", f"--message=Day {number}", at=day(number))


def blocks(doc, heading, language="sh"):
    """The code blocks under one heading of a page in docs/."""
    text = (PROJECT / "docs" / doc).read_text(encoding="utf-8")
    section = text.split(f"# {heading}\n")[1].split("\n## ")[0]
    return re.findall(rf"^```{language}\n(.*?)^```", section, re.MULTILINE | re.DOTALL)


# With these variables, rsync reaches the server of the manual's recipes by running its other half on this machine.
LOCAL_SERVER = {"SERVER": "server.test", "RSYNC_RSH": """sh -c 'shift; exec "$@"' sh"""}


def shell(script, folder, **variables):
    """Runs commands as a user would, with this fsmap on the path."""
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    environment = {**os.environ, "PATH": path, **{name: str(value) for name, value in variables.items()}}
    done = subprocess.run(
        [program("sh"), "-ec", script], cwd=folder, env=environment, capture_output=True, encoding="utf-8"
    )
    assert "Traceback" not in done.stdout + done.stderr, done.stdout + done.stderr
    return done
