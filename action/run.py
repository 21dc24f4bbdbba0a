"""The GitHub Action's step: runs `fsmap build` and perhaps `fsmap links`, and reports to the runner."""

import html
import json
import os
import re
import shlex
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

from job_summary import about_links, about_pages, linker

from fsmap import FsmapError, Settings
from fsmap.settings.loading import load_settings
from fsmap.system.user_folders import user_folder
from fsmap.wording import some

VALUES = ("base-url", "config", "out", "lastmod", "previous", "exclude", "changes")
SWITCHES = ("check", "strict", "require-redirects")
WRONG_USAGE = 2

NO_HISTORY = re.compile(r"^Found no earlier sitemap of fsmap's in .*, at (https?://\S+) or in .*", re.MULTILINE)


def main() -> int:
    try:
        flags, checks_links = arguments(), is_on("links")
    except ValueError as error:
        report(f"error: {error}")
        return WRONG_USAGE
    settings = known_settings()
    if settings and not is_on("check"):
        take_from_root(settings.out_folder)
    variables = {**kept_folders(settings), **os.environ}
    # The links come first, since the build replaces the sitemap that they are compared with.
    links_code = check_links(flags, variables, settings) if checks_links else 0
    done = run_fsmap("build", flags, variables)
    report(with_lost_dates_as_warning(done.stderr))
    if done.stdout.startswith("{"):
        summary = json.loads(done.stdout)
        changed = bool(summary["written"] or summary["removed"])
        outputs = {"urls": summary["urls"], "changed": changed, "urls-changed": any(summary["changes"].values())}
        append("GITHUB_OUTPUT", "".join(f"{name}={json.dumps(value)}\n" for name, value in outputs.items()))
    return done.returncode or links_code


def run_fsmap(command: str, flags: list[str], variables: dict[str, str]) -> subprocess.CompletedProcess[str]:
    # -P keeps the user's files from standing in for Python modules.
    words = [sys.executable, "-P", "-m", "fsmap", command, "--json", *flags]
    return subprocess.run(words, env=variables, capture_output=True, encoding="utf-8", errors="replace")


def check_links(build_flags: list[str], variables: dict[str, str], settings: Settings | None) -> int:
    """Run `fsmap links`, add its findings to the job summary, and return its exit code."""
    flags = [flag for flag in build_flags if flag != "--check"]
    is_pull_request = os.environ.get("GITHUB_EVENT_NAME", "").startswith("pull_request")
    done = run_fsmap("links", ["--changed", *flags] if is_pull_request else flags, variables)
    if done.returncode not in (0, 1):
        report(done.stderr)
        return done.returncode

    link = linker(given("base-url") or (settings.base_url if settings else ""), given("preview-url"))
    if is_pull_request:
        changes = map(json.loads, run_fsmap("diff", flags, variables).stdout.splitlines())
        append("GITHUB_STEP_SUMMARY", about_pages(list(changes), link))
    findings = list(map(json.loads, done.stdout.splitlines()))
    append("GITHUB_STEP_SUMMARY", about_links(findings, link))
    broken = [finding["url"] for finding in findings if finding["broken"]]
    if broken:
        annotate("error", f"These lead nowhere: {some(broken)}. The job summary says which pages link to them.")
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


def known_settings() -> Settings | None:
    """As far as they are told without `args`. The build itself says what is wrong with them."""
    flags = {name: given(name) or None for name in ("root", "out")}
    with suppress(FsmapError):
        return load_settings(flags, Path(given("config")) if given("config") else None, base_url="https://any.invalid")
    return None


def take_from_root(folder: Path) -> None:
    """An action that runs in Docker, like jekyll-build-pages, leaves its output to root. The folder alone will do."""
    if sys.platform != "linux" or not os.path.isdir(folder) or folder.stat().st_uid != 0 or os.access(folder, os.W_OK):
        return
    if folder.resolve().is_relative_to(Path(os.environ["GITHUB_WORKSPACE"]).resolve()):
        with suppress(OSError):  # with no sudo, the build's error names the folder
            subprocess.run(["sudo", "-n", "chown", str(os.getuid()), folder.resolve()], stdin=subprocess.DEVNULL)


def kept_folders(settings: Settings | None) -> dict[str, str]:
    """The variables that put fsmap's cache and saved copy into the action's cache.

    The saved copy cannot be made again, so it stays where it already has a place that lasts.
    """
    kept, own = Path(os.environ["KEPT"]), user_folder("state")
    lasts = os.environ.get("RUNNER_ENVIRONMENT") == "self-hosted" and own.is_dir()
    state = {} if settings and settings.state_dir else {"FSMAP_STATE_DIR": str(own if lasts else kept / "state")}
    return {"FSMAP_CACHE_DIR": str(kept / "cache"), **state}


def with_lost_dates_as_warning(messages: str) -> str:
    """To fsmap, a 404 for the previous sitemap is a first deploy. In a log that no one reads, it needs to stand out."""
    found = NO_HISTORY.search(messages)
    if not found or re.search(r"^Kept the dates of .* from https?://", messages, re.MULTILINE):
        return messages
    warning = f"warning: {found[0]} Unless this is the first deploy, check that address before you publish."
    return messages.replace(found[0], warning)


def report(messages: str) -> None:
    """Into the log, with warnings and errors as annotations, and into the job summary."""
    for line in messages.splitlines():
        label, _, text = line.partition(": ")
        level = label.partition("[")[0]  # a warning's name follows in brackets
        if level in ("warning", "error"):
            annotate(level, text)
        else:
            print(line)
    append("GITHUB_STEP_SUMMARY", f"### Sitemap\n\n<pre>{html.escape(messages.strip())}</pre>\n")


def annotate(level: str, text: str) -> None:
    print(f"::{level} title=fsmap::{text.replace('%', '%25')}")


def append(variable: str, text: str) -> None:
    with open(os.environ[variable], "a", encoding="utf-8") as file:
        file.write(text)


if __name__ == "__main__":
    sys.exit(main())
