"""The GitHub Action's step: runs `fsmap build` with the inputs, and reports to the runner."""

import html
import json
import os
import shlex
import subprocess
import sys

VALUES = ("base-url", "config", "out", "lastmod", "previous", "exclude", "changes")
SWITCHES = ("check", "strict")
WRONG_USAGE = 2


def main() -> int:
    try:
        # -P keeps the user's files from standing in for Python modules.
        command = [sys.executable, "-P", "-m", "fsmap", "build", "--json", *arguments()]
    except ValueError as error:
        report(f"error: {error}")
        return WRONG_USAGE
    variables = {"FSMAP_CACHE_DIR": os.environ["KEPT_CACHE"], **os.environ}
    done = subprocess.run(command, env=variables, capture_output=True, encoding="utf-8", errors="replace")
    report(done.stderr)
    if done.stdout.startswith("{"):
        summary = json.loads(done.stdout)
        changed = bool(summary["written"] or summary["removed"])
        outputs = {"urls": summary["urls"], "changed": changed, "urls-changed": any(summary["changes"].values())}
        append("GITHUB_OUTPUT", "".join(f"{name}={json.dumps(value)}\n" for name, value in outputs.items()))
    return done.returncode


def given(name: str) -> str:
    return os.environ.get(f"INPUT_{name.upper().replace('-', '_')}", "").strip()


def arguments() -> list[str]:
    """An input that is left empty leaves the setting to the variables and the settings file."""
    flags = [f"--{name}={line.strip()}" for name in VALUES for line in given(name).splitlines() if line.strip()]
    flags += [f"--{name}" for name in SWITCHES if is_on(name)]
    try:
        flags += shlex.split(given("args"))
    except ValueError as error:
        raise ValueError(f"args: {error}. Quote the flags as in a shell.") from None
    return [*flags, "--", given("root")] if given("root") else flags


def is_on(name: str) -> bool:
    if (value := given(name).lower()) not in ("true", "false", ""):
        raise ValueError(f"{name}: {value!r} is not understood. Use true or false.")
    return value == "true"


def report(messages: str) -> None:
    """Into the log, with warnings and errors as annotations, and into the job summary."""
    for line in messages.splitlines():
        level, _, text = line.partition(": ")
        print(f"::{level} title=fsmap::{text.replace('%', '%25')}" if level in ("warning", "error") else line)
    append("GITHUB_STEP_SUMMARY", f"### Sitemap\n\n<pre>{html.escape(messages.strip())}</pre>\n")


def append(variable: str, text: str) -> None:
    with open(os.environ[variable], "a", encoding="utf-8") as file:
        file.write(text)


if __name__ == "__main__":
    sys.exit(main())
