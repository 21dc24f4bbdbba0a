"""Warnings and hints have names, can be muted, and name every file on request."""

import json
import re
from pathlib import Path

import pytest

from fsmap.messages import BY_NAME
from tests.support import BASE, PROJECT, page, run

CONFLICT = page(head='<link rel="canonical" href="/x"><link rel="canonical" href="/y">')


def test_the_manual_lists_every_message_with_its_kind_its_cause_and_its_fix():
    text = (PROJECT / "docs/messages.md").read_text(encoding="utf-8")
    rows = re.findall(r"^\| `([a-z-]+)` \| (warning|hint) \| [^|]{10,} \| [^|]{5,} \|$", text, re.MULTILINE)
    assert sorted(rows) == sorted((name, "warning" if each.is_warning else "hint") for name, each in BY_NAME.items())


def test_every_message_is_used():
    package = PROJECT / "fsmap"
    code = "".join(path.read_text("utf-8") for path in package.rglob("*.py"))
    constants = re.findall(
        r"^([A-Z_]+) = _(?:warning|hint)\(", (package / "messages.py").read_text("utf-8"), re.MULTILINE
    )
    assert len(constants) == len(BY_NAME) and [name for name in constants if f"messages.{name}" not in code] == []


@pytest.mark.parametrize("command", ["build", "list", "report"])
def test_mute_turns_one_off_and_also_for_strict(site, command):
    site.add("index.html", "a.php").write("a.html", CONFLICT)
    done = site.run(command, "--strict", "--no-cache")
    assert done.returncode == 1 and done.stderr.startswith("warning[canonical-conflict]: Ignored")
    (site.root / "sitemap.xml").unlink(missing_ok=True)
    Path("fsmap.toml").write_text('mute = ["canonical-conflict", "Same-Mtimes"]')
    done = site.run(command, "--strict", "--no-cache")
    assert done.returncode == 0 and "canonical" not in done.stderr
    assert ("hint[other-documents]: " in done.stderr) == (command != "report")
    assert "other-documents" not in site.run(command, "--mute", "other-documents", "--no-cache").stderr


def test_a_muted_warning_is_not_in_the_json(site):
    site.write("a.html", CONFLICT)
    assert json.loads(site.run("build", "--json", "--mute", "canonical-conflict").stdout)["warnings"] == []


def test_an_unknown_name_is_a_hint_so_that_a_retired_one_stops_no_build(site):
    done = site.add("a.html").run("build", "--strict", "--mute", "robot-line", "--mute", "same-mtimes")
    assert done.returncode == 0
    assert "remove it from --mute: robot-line (did you mean robots-line?), same-mtimes\n" in done.stderr


@pytest.mark.parametrize("command", ["build", "list", "diff"])
def test_verbose_names_every_file(site, command):
    names = [f"{folder}/page{number}.html" for folder in "ab" for number in range(1100 if folder == "a" else 5)]
    for name in names:
        site.write(name, CONFLICT)
    assert "and 1,102 more" in site.run(command).stderr
    assert sorted(re.findall(r"^  (\S+\.html):1$", site.run(command, "-v").stderr, re.MULTILINE)) == sorted(names)


def test_a_first_build_is_plain_and_keeps_the_state_folder_for_verbose(site, monkeypatch):
    monkeypatch.chdir(site.add("a.html").root)
    assert run("build", ".", "-u", BASE, "--lastmod", "content").stderr.splitlines() == [
        "Listed 1 URL.",
        f"1 added: {BASE}/a.html",
        "Wrote sitemap.xml in this folder.",
        "First run: fsmap found no earlier sitemap of its own in this folder or in the state folder.",
    ]
    assert re.search(r"copy in .*sitemap-[0-9a-f]{16}\.", run("build", ".", "-u", BASE, "-v").stderr)


def test_the_overview_shows_no_type_for_a_switch():
    assert "--version" in (text := run("--help").stdout) and "bool" not in text


def test_errors_do_not_blame_permissions_that_are_in_order(site):
    site.add("index.html", "big/a.html").write("big/.htaccess", "#" * 5_000_000)
    assert "under 4 MB" in (said := site.run("list").stderr) and "permissions" not in said
    done = site.add("sitemap.xml/index.html").run("build")
    assert done.returncode == 3 and "is a folder" in done.stderr and "permissions" not in done.stderr
