"""Tests where dates come from when `lastmod` is not set, on a laptop, in CI and in a preview."""

import re
import socket
import time
from http.server import BaseHTTPRequestHandler
from pathlib import Path

import pytest

import fsmap
from fsmap.history import live
from tests.dates.support import shell
from tests.guess.conftest import HUGO, assert_steady, forget_state, urlset
from tests.support import BASE, LONG_AGO, Site, git, page, run, wait_until

OLD, LATER = "2020-09-13T12:26:40+00:00", "2020-09-14T12:26:40+00:00"
DAY = 86400


def write_all(site, count, mtime):
    for number in range(count):
        site.write(f"{number}.html", page(f"Page {number}"), mtime)
    return site


@pytest.mark.parametrize(
    ("head", "is_moved"), [("", True), ('<meta name="generator" content="Microsoft FrontPage">', True), (HUGO, False)]
)
def test_touch_moves_a_date_unless_a_generator_wrote_the_page(site, head, is_moved):
    for mtime in (LONG_AGO, LONG_AGO + DAY):
        site.write("index.html", page(head=head), mtime)
        site.build()
    assert site.dates() == {"/": LATER if is_moved else OLD}


def test_tracked_pages_start_from_git_and_outlast_a_checkout(site):
    site.write("index.html", mtime=None)
    for arguments in (["init"], ["add", "."], ["commit", "-m", "Add"]):
        git(site.root, *arguments, at=LONG_AGO)
    site.build()
    assert site.dates() == {"/": OLD}


def test_another_tools_dates_are_kept(site):
    site.add("a.html").write("sitemap.xml", urlset("/a.html", dates={"/a.html": "2018-05-01"}))
    site.build()
    assert site.dates() == {"/a.html": "2018-05-01"}
    assert_steady(site)


@pytest.mark.parametrize("settings", [{}, {"urls_per_part": 5, "gzip": True}])
def test_a_copy_moves_the_dates_once_and_the_named_command_takes_them_back(site, settings):
    write_all(site, 20, LONG_AGO).build(**settings)
    [note] = write_all(site, 20, LONG_AGO + DAY).build(**settings).notes
    assert set(site.dates().values()) == {LATER}
    assert not write_all(site, 20, LONG_AGO + 2 * DAY).build(**settings).changed
    assert site.run("build", "--restore-dates", note.partition("--restore-dates ")[2].strip("'")).returncode == 0
    assert set(site.dates().values()) == {OLD}


@pytest.mark.skipif(not hasattr(socket, "AF_UNIX"), reason="needs POSIX")
def test_the_command_can_be_pasted(site):
    write_all(site, 20, LONG_AGO).run("build")
    command = re.search("run: (.*)", write_all(site, 20, LONG_AGO + DAY).run("build").stderr)[1]
    assert shell(command, ".").returncode == 0 and set(site.dates().values()) == {OLD}


@pytest.mark.parametrize(("pages", "touched", "settings"), [(19, 19, {}), (30, 20, {}), (20, 20, {"lastmod": "mtime"})])
def test_otherwise_mtimes_stay(site, pages, touched, settings):
    write_all(site, pages, LONG_AGO).build(**settings)
    write_all(site, touched, LONG_AGO + DAY).build(**settings)
    assert b"content=" not in site.parts()["sitemap.xml"]


def test_a_watch_never_turns_to_content(site, watch):
    write_all(site, 20, LONG_AGO).build()
    write_all(site, 20, LONG_AGO + DAY)
    watch(site)
    wait_until(lambda: set(site.dates().values()) == {LATER})
    assert b"content=" not in site.parts()["sitemap.xml"]


def test_the_generators_dates_beat_published_build_times_for_good(hugo, tmp_path):
    hugo.generate("/", "/a/").build(lastmod="mtime")
    stale = hugo.parts()["sitemap.xml"]
    hugo.generate("/", "/a/", dates={"/a/": "2018-05-01"}).build()
    assert hugo.dates()["/a/"] == "2018-05-01"
    hugo.generate("/", "/a/").build(previous=Site(tmp_path / "stale").write("sitemap.xml", stale))
    assert hugo.dates()["/a/"] == "2018-05-01"


def test_turning_to_content_in_a_clone_loses_no_date_and_misses_no_edit(site):
    site.add("a.html", "b.html").write("c.html", mtime=LONG_AGO + 30 * DAY)
    site.build()
    before = site.dates()
    for arguments in (["init"], ["add", "a.html", "b.html", "c.html"], ["commit", "-m", "Add"]):
        git(site.root, *arguments, at=LONG_AGO)
    site.write("a.html", mtime=None)
    site.write("b.html", page("edited"), LONG_AGO + DAY)
    site.build()
    assert site.dates() == before | {"/b.html": LATER}


class Live:
    """Serves a site on loopback, whose answers for the sitemap are taken from `statuses` until those run out."""

    def __init__(self, serve):
        self.statuses, self.body, self.requests = [], None, 0
        outer = self

        class Handler(BaseHTTPRequestHandler):
            def do_GET(self):
                outer.requests += 1
                self.send_response(outer.statuses.pop(0) if outer.statuses else 200 if outer.body else 404)
                self.end_headers()
                self.wfile.write(outer.body or b"")

            def log_message(self, *_):
                pass

        self.url = serve(Handler)


@pytest.fixture
def deployed(hugo, serve, monkeypatch):
    """Return a site that was deployed from another machine, and has just been generated again in CI."""
    monkeypatch.setattr(live, "PAUSES", (0, 0))
    monkeypatch.setattr(Site, "is_checked", False)
    site = Live(serve)
    hugo.generate("/", "/a/", origin=site.url).build(base_url=site.url)
    site.body, site.dates = hugo.parts()["sitemap.xml"], hugo.dates()
    hugo.generate("/", "/a/", origin=site.url)
    forget_state()
    monkeypatch.setenv("CI", "true")
    return site


@pytest.mark.parametrize("name", ["CI", "NETLIFY", "VERCEL", "CF_PAGES", "WORKERS_CI", "GITLAB_CI", "TF_BUILD"])
def test_in_ci_the_dates_come_from_the_live_sitemap(hugo, deployed, monkeypatch, name):
    monkeypatch.setenv("CI", "")
    monkeypatch.setenv(name, "true")
    hugo.build(base_url=deployed.url)
    assert hugo.dates() == deployed.dates


def test_an_outage_is_tried_again_and_then_stops_the_build(hugo, deployed):
    deployed.statuses = [503] * 3
    with pytest.raises(fsmap.FsmapError, match=r"HTTP 503.*--no-previous-in-ci"):
        hugo.build(base_url=deployed.url)
    deployed.statuses = [502, 429]
    hugo.build(base_url=deployed.url)
    assert hugo.dates() == deployed.dates


@pytest.mark.parametrize("answer", [401, 403, 404, "a page", "no such host"])
def test_any_other_answer_is_a_first_deploy(hugo, deployed, monkeypatch, answer):
    def unknown(*_):
        raise socket.gaierror(socket.EAI_NONAME, "Name or service not known")

    if answer == "no such host":
        monkeypatch.setattr(socket, "getaddrinfo", unknown)
    deployed.statuses, deployed.body = [answer] * 9 if isinstance(answer, int) else [], page("Parked").encode()
    summary = hugo.build(base_url=deployed.url)
    assert summary.warnings == [] and any("first deploy" in note or "First run" in note for note in summary.notes)


def test_a_damaged_sitemap_of_ours_is_no_first_deploy(hugo, deployed):
    deployed.body = deployed.body[:-20]
    with pytest.raises(fsmap.FsmapError, match="damaged"):
        hugo.build(base_url=deployed.url)


@pytest.mark.parametrize("why", ["mtime", "setting", "tracked", "hook"])
def test_the_live_site_is_not_asked(hugo, deployed, why):
    git(".", "init")
    git(".", "add", "public/index.html", *["public/sitemap.xml"] * (why == "tracked"))
    arguments = {"mtime": ["--lastmod", "mtime"], "setting": ["--no-previous-in-ci"]}.get(why, [])
    run("hook" if why == "hook" else "build", "-u", deployed.url, *arguments)
    assert deployed.requests == 0 and b"<!-- fsmap" in hugo.parts()["sitemap.xml"]


@pytest.mark.parametrize("host", ["e.test", "example.com", "www.example.org", "seeds.example", "a.invalid"])
def test_a_name_reserved_for_examples_is_not_asked(hugo, monkeypatch, host):
    monkeypatch.setenv("CI", "true")
    monkeypatch.setattr(socket, "getaddrinfo", lambda *_: pytest.fail("the network was used"))
    assert hugo.generate("/").build(base_url=f"https://{host}").urls == 1


@pytest.mark.parametrize(
    "variables",
    [
        {"NETLIFY": "true", "CONTEXT": "deploy-preview", "DEPLOY_PRIME_URL": "https://pr-1.test"},
        {"VERCEL": "1", "VERCEL_ENV": "preview", "VERCEL_URL": "pr-1.test"},
        {"CF_PAGES": "1", "CF_PAGES_BRANCH": "new-menu", "CF_PAGES_URL": "https://pr-1.test"},
    ],
)
def test_a_preview_passes_and_leaves_no_trace(hugo, variables):
    hugo.generate("/", "/a/").build()
    before = hugo.dates()
    hugo.generate("/", "/a/", origin="https://pr-1.test")
    for path in ("", "a/"):
        head = f'<link rel="canonical" href="https://pr-1.test/{path}">'
        hugo.write(f"{path}index.html", page("Not merged", head), time.time())
    done = run("build", "--strict", "--changes", "log.jsonl", env=variables)
    assert (done.returncode, hugo.urls(), Path("log.jsonl").exists()) == (0, ["/", "/a/"], False)
    assert "This is a preview" in done.stderr and f"base-url = {BASE}/" in done.stderr
    hugo.generate("/", "/a/").build()
    assert hugo.dates() == before
