"""A new host takes one module and one line. These tests add Burrow to a copy of fsmap, and run that copy."""

import shutil
from pathlib import Path

import pytest

import fsmap
from tests.support import BASE, Site, git, needs_all_events, run

RULES = """\
# The fallback comes first, and must not keep a file from the rules below it.
fallback /app/* /app/index.html
move /old /a/
move /blog/* /posts/*
hide /staff/*
hide /app/café
"""
PAGES = ["a", "app/café", "app/help", "app/index", "blog/x", "index", "old", "older", "posts/x", "staff/pay"]
URLS = ["/", "/a/", "/app/", "/app/help/", "/older/", "/posts/x/"]
PLAIN_URLS = [
    *("/a.html", "/app/caf%C3%A9.html", "/app/help.html", "/app/index.html"),
    *("/index.html", "/old.html", "/older.html", "/posts/x.html"),
]


@pytest.fixture(scope="module")
def copy(tmp_path_factory):
    package = shutil.copytree(Path(fsmap.__file__).parent, tmp_path_factory.mktemp("copy") / "fsmap")
    shutil.copy(Path(__file__).with_name("burrow.py"), package / "hosts")
    types = package / "settings/types.py"
    types.write_bytes(types.read_bytes().replace(b"\nHOST_NAMES = (", b'\nHOST_NAMES = ("burrow", '))
    return package.parent


@pytest.fixture
def site(copy, tmp_path, monkeypatch):
    """A Burrow project in the current folder. Every command that a test starts is the copy's."""
    monkeypatch.setenv("PYTHONPATH", str(copy))
    Path("burrow.toml").write_text('site = "den"\n')
    Path("fsmap.toml").write_text(f'root = "den"\nbase-url = "{BASE}"\nhost = "burrow"\n')
    site = Site(tmp_path / "den").add(*(f"{name}.html" for name in PAGES))
    site.write("burrow.rules", RULES)
    return site


def test_init_finds_the_host_and_the_root(site):
    Path("fsmap.toml").unlink()
    assert run("init", "--base-url", BASE).returncode == 0
    assert {'root = "den"', 'host = "burrow"'} <= {*Path("fsmap.toml").read_text("utf-8").splitlines()}


def test_build_obeys_the_rules_and_warns_of_a_bad_line(site):
    site.write("burrow.rules", RULES + "dig /a\n")
    done = run("build")
    assert site.urls() == URLS
    assert "warning[rule-syntax]: Cannot read all of a host's rule file" in done.stderr
    assert "burrow.rules:7 (write move" in done.stderr


@pytest.mark.parametrize(
    ("path", "answer"),
    [
        ("/a", f"301 to {BASE}/a/"),
        ("/a.html", f"301 to {BASE}/a/"),
        ("/old", f"301 to {BASE}/a/ (burrow.rules:3)"),
        ("/blog/x/", f"301 to {BASE}/posts/x/ (burrow.rules:4)"),
        ("/staff/pay/", "403 (burrow.rules:5)"),
        ("/app/no/file", "200 with app/index.html (burrow.rules:2)"),
    ],
)
def test_explain_gives_the_answer(site, path, answer):
    assert f"{BASE}{path}: {answer}\n" in run("explain", BASE + path).stdout


@needs_all_events
def test_watch_follows_both_files(site, command):
    watch = command(site)
    watch.wait_for_urls(*URLS)
    Path("burrow.toml").write_text("pretty = false\n")
    watch.wait_for_urls(*PLAIN_URLS)
    site.write("burrow.rules", RULES + "hide /a.html\n")
    watch.wait_for_urls(*PLAIN_URLS[1:])


def test_hook_reads_both_files_as_staged(site):
    git(".", "init")
    git(".", "add", "den", "burrow.toml", "fsmap.toml")
    Path("burrow.toml").write_text("pretty = false\n")
    site.write("burrow.rules", RULES + "hide /a.html\nhide /older\n")
    assert (run("hook").returncode, site.urls()) == (1, URLS)
    git(".", "add", "den", "burrow.toml")
    assert (run("hook").returncode, site.urls()) == (1, PLAIN_URLS[1:])
    git(".", "add", "den")
    assert run("hook").returncode == 0
