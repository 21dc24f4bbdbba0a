"""Runs `fsmap build` for the GitHub Action, and `fsmap links` if asked, and reports the results to the runner."""

import html
import json
import os
import re
import shlex
import subprocess
import sys
from contextlib import suppress
from pathlib import Path
from typing import Any

from job_summary import about_links, about_pages, linker

from fsmap import FsmapError, Settings
from fsmap.guess.locate import locate
from fsmap.settings.loading import load_settings
from fsmap.system.user_folders import user_folder
from fsmap.wording import some

# Each of these inputs becomes the flag of the same name.
VALUE_INPUTS = ("base-url", "config", "out", "lastmod", "previous", "exclude", "changes")
SWITCH_INPUTS = ("check", "strict", "require-redirects")
WRONG_USAGE = 2

NO_HISTORY = re.compile(r"^First run: fsmap found no earlier sitemap .*, at (https?://\S+) or in .*", re.MULTILINE)


def main() -> int:
    try:
        flags = build_arguments()
        checks_links = is_on("links")
    except ValueError as error:
        report(f"error: {error}")
        return WRONG_USAGE
    settings = known_settings()
    if settings and not is_on("check"):
        make_writable(settings.out_folder)
    variables = {**cache_variables(settings), **os.environ}

    # The links come first, since the build replaces the sitemap that they are compared with.
    links_code = 0
    if checks_links:
        links_code = check_links(flags, variables, settings)

    done = run_fsmap("build", flags, variables)
    report(with_lost_dates_as_warning(done.stderr))
    if done.stdout.startswith("{"):
        set_outputs(json.loads(done.stdout))
    return done.returncode or links_code


def set_outputs(summary: dict[str, Any]) -> None:
    """Set the action's outputs from the build's JSON summary."""
    outputs = {
        "urls": summary["urls"],
        "changed": bool(summary["written"] or summary["removed"]),
        "urls-changed": any(summary["changes"].values()),
    }
    for name, value in outputs.items():
        append("GITHUB_OUTPUT", f"{name}={json.dumps(value)}\n")


def run_fsmap(command: str, flags: list[str], variables: dict[str, str]) -> subprocess.CompletedProcess[str]:
    """Run one of fsmap's commands with `--json`, and capture what it prints."""
    # -P keeps the user's files from standing in for Python modules.
    words = [sys.executable, "-P", "-m", "fsmap", command, "--json", *flags]
    return subprocess.run(words, env=variables, capture_output=True, encoding="utf-8", errors="replace")


def check_links(build_flags: list[str], variables: dict[str, str], settings: Settings | None) -> int:
    """Run `fsmap links`, add its findings to the job summary, and return its exit code."""
    flags = [flag for flag in build_flags if flag != "--check"]
    is_pull_request = os.environ.get("GITHUB_EVENT_NAME", "").startswith("pull_request")
    if is_pull_request:
        done = run_fsmap("links", ["--changed", *flags], variables)
    else:
        done = run_fsmap("links", flags, variables)
    if done.returncode not in (0, 1):
        report(done.stderr)
        return done.returncode

    base_url = settings.base_url if settings else ""
    link = linker(base_url, get_input("preview-url"))
    if is_pull_request:
        changes = json_lines(run_fsmap("diff", flags, variables).stdout)
        append("GITHUB_STEP_SUMMARY", about_pages(changes, link))
    findings = json_lines(done.stdout)
    append("GITHUB_STEP_SUMMARY", about_links(findings, link))
    broken = [finding["url"] for finding in findings if finding["broken"]]
    if broken:
        annotate("error", f"These lead nowhere: {some(broken)}. The job summary says which pages link to them.")
    return done.returncode


def json_lines(output: str) -> list[dict[str, Any]]:
    return [json.loads(line) for line in output.splitlines()]


def get_input(name: str) -> str:
    """Return the text of one of the action's inputs, which is empty if the workflow does not set it."""
    variable = "INPUT_" + name.upper().replace("-", "_")
    return os.environ.get(variable, "").strip()


def build_arguments() -> list[str]:
    """Turn the action's inputs into arguments for `fsmap build`.

    An empty input gives no flag, so fsmap takes that setting from its variables or its settings file.
    """
    arguments = []
    for name in VALUE_INPUTS:
        for line in get_input(name).splitlines():
            if line.strip():
                arguments.append(f"--{name}={line.strip()}")
    arguments += [f"--{name}" for name in SWITCH_INPUTS if is_on(name)]
    try:
        arguments += shlex.split(get_input("args"))
    except ValueError as error:
        raise ValueError(f"args: {error}. Quote the flags as in a shell.") from None
    root = get_input("root")
    if root:
        arguments += ["--", root]
    return arguments


def is_on(name: str) -> bool:
    """Return whether a true-or-false input is true."""
    value = get_input(name).lower()
    if value not in ("true", "false", ""):
        raise ValueError(f"{name}: {value!r} is not understood. Use true or false.")
    return value == "true"


def known_settings() -> Settings | None:
    """Return the settings as far as they can be known without the input `args`.

    If they are invalid, return None and leave it to the build to say what is wrong.
    """
    flags = {name.replace("-", "_"): get_input(name) or None for name in ("root", "base-url", "out")}
    settings_file = None
    if get_input("config"):
        settings_file = Path(get_input("config"))
    try:
        settings = load_settings(flags, settings_file)
    except FsmapError:
        return None
    with suppress(FsmapError):  # `args` may give what cannot be worked out.
        settings = locate(settings)
    return settings


def make_writable(folder: Path) -> None:
    """Take ownership of the output folder, if it is in the workspace and only the user root can write to it.

    An action that runs in Docker, like jekyll-build-pages, leaves its output that way. fsmap needs to own only the
    folder, and not the files in it.
    """
    if sys.platform != "linux" or not os.path.isdir(folder):
        return
    only_root_can_write = folder.stat().st_uid == 0 and not os.access(folder, os.W_OK)
    if not only_root_can_write:
        return
    workspace = Path(os.environ["GITHUB_WORKSPACE"]).resolve()
    if folder.resolve().is_relative_to(workspace):
        with suppress(OSError):  # If there is no sudo, the build fails and names the folder.
            subprocess.run(["sudo", "-n", "chown", str(os.getuid()), folder.resolve()], stdin=subprocess.DEVNULL)


def cache_variables(settings: Settings | None) -> dict[str, str]:
    """Return the variables that put fsmap's cache, and its saved copy of the sitemap, into the action's cache.

    The saved copy cannot be rebuilt, so it is not moved if it already has a lasting place.
    """
    cached_folder = Path(os.environ["KEPT"])
    variables = {"FSMAP_CACHE_DIR": str(cached_folder / "cache")}
    if settings and settings.state_dir:
        return variables
    usual_folder = user_folder("state")
    if os.environ.get("RUNNER_ENVIRONMENT") == "self-hosted" and usual_folder.is_dir():
        variables["FSMAP_STATE_DIR"] = str(usual_folder)
    else:
        variables["FSMAP_STATE_DIR"] = str(cached_folder / "state")
    return variables


def with_lost_dates_as_warning(messages: str) -> str:
    """Turn fsmap's note that it found no previous sitemap into a warning.

    fsmap takes a 404 for a first deploy. A wrong address looks the same and resets every date, so it should stand out.
    """
    found = NO_HISTORY.search(messages)
    if not found or re.search(r"^Kept the dates of .* from https?://", messages, re.MULTILINE):
        return messages
    warning = f"warning: {found[0]} Unless this is the first deploy, check that address before you publish."
    return messages.replace(found[0], warning)


def report(messages: str) -> None:
    """Copy fsmap's messages into the log and the job summary. Warnings and errors become annotations."""
    for line in messages.splitlines():
        label, _, text = line.partition(": ")
        level = label.partition("[")[0]  # A label may look like warning[name].
        if level in ("warning", "error"):
            annotate(level, text)
        else:
            print(line)
    append("GITHUB_STEP_SUMMARY", f"### Sitemap\n\n<pre>{html.escape(messages.strip())}</pre>\n")


def annotate(level: str, text: str) -> None:
    """Show a warning or an error on the workflow run's page."""
    print(f"::{level} title=fsmap::{text.replace('%', '%25')}")


def append(variable: str, text: str) -> None:
    """Add text to the runner's file whose path is in this environment variable."""
    with open(os.environ[variable], "a", encoding="utf-8") as file:
        file.write(text)


if __name__ == "__main__":
    sys.exit(main())
