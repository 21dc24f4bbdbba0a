"""Tests `--ask-server` against a server whose answers each test sets."""

import time
from http.server import BaseHTTPRequestHandler
from pathlib import Path

import pytest

from tests.dates.support import date, day, init, touch_all
from tests.support import git, page, run

pytestmark = pytest.mark.once


class Server:
    def __init__(self, site, serve):
        self.site, self.requests = site, []
        self.answer = lambda method, path: self.answers.get(path, (200, {}))
        self.answers = {}
        server = self

        class Handler(BaseHTTPRequestHandler):
            def do_GET(self):
                server.requests.append((self.command, self.path))
                status, headers = server.answer(self.command, self.path)
                self.send_response(status)
                for name, value in headers.items():
                    self.send_header(name, value)
                self.end_headers()

            do_HEAD = do_GET

            def log_message(self, *_):
                pass

        self.url = serve(Handler)

    def build(self, **settings):
        self.requests.clear()
        return self.site.build(base_url=self.url, ask_server=True, **settings)

    def dates(self):
        return {url.removeprefix(self.url): when for url, when in self.site.entries()}


@pytest.fixture
def server(site, serve):
    return Server(site.add("index.html", "d/a.html"), serve)


@pytest.mark.parametrize(
    ("status", "headers", "reason"),
    [
        (301, {"Location": "http://elsewhere.invalid/"}, "redirect"),
        *((status, {}, "refused") for status in (401, 403, 404, 410)),
        (200, {"X-Robots-Tag": "noindex"}, "noindex"),
        (200, {"X-Robots-Tag": "otherbot: noindex"}, None),
        (200, {"Link": '</>; rel="canonical"'}, "canonical"),
        (200, {"Link": '<a.html>; rel="canonical"'}, None),
    ],
)
def test_an_answer_leaves_the_url_out_with_its_reason(server, status, headers, reason):
    server.answers["/d/a.html"] = status, headers
    for _ in range(2):
        summary = server.build()
        assert (summary.skipped, summary.warnings) == ({reason: 1} if reason else {}, [])
    explained = run("explain", "d/a.html", "--root", "site", "-u", server.url, "--ask-server").stdout
    assert ("the server" in explained) == bool(reason)


@pytest.mark.parametrize("status", [429, 500, 503])
def test_a_server_error_drops_nothing(server, status):
    server.answers["/d/a.html"] = status, {}
    summary = server.build()
    assert summary.urls == 2
    assert f"/d/a.html (HTTP {status})" in summary.warnings[0]


def test_a_server_error_does_not_list_a_page_that_was_refused(server):
    for status in (401, 503):
        server.answers["/d/a.html"] = status, {}
        assert server.build().urls == 1


def test_a_server_that_is_down_is_not_asked_about_every_page(server):
    server.site.add(*(f"{number}.html" for number in range(200)))
    server.answer = lambda method, path: (503, {})
    assert server.build().urls == 202
    assert len(server.requests) < 100


def test_get_is_used_if_head_is_refused(server):
    server.answer = lambda method, path: (405 if method == "HEAD" else 200 if path == "/" else 404, {})
    assert server.build().skipped == {"refused": 1}


@pytest.mark.parametrize("let_through", [0, 10, 55])
def test_a_firewall_drops_nothing(server, let_through):
    server.site.add(*(f"{number}.html" for number in range(60)))
    server.answer = lambda method, path: (200 if len(server.requests) <= let_through else 403, {})
    summary = server.build()
    assert summary.urls == 62
    assert "firewall" in summary.warnings[0]


def test_a_large_private_folder_is_no_firewall(server):
    server.site.add(*(f"private/{number}.pdf" for number in range(150)))
    server.answer = lambda method, path: (403 if "private" in path else 200, {})
    summary = server.build()
    assert (summary.urls, summary.warnings) == (2, [])


def test_good_answers_are_kept_for_a_day_or_until_the_file_changes(server, monkeypatch):
    server.site.add("gone.html").write("noindex.html", page(head='<meta name="robots" content="noindex">'))
    server.answers["/gone.html"] = 410, {}
    now = time.time()
    for hours, edited, asked in (
        (0, [], ["/", "/d/a.html", "/gone.html"]),
        (1, [], ["/gone.html"]),
        (2, ["d/a.html"], ["/d/a.html", "/gone.html"]),
        (25, [], ["/", "/gone.html"]),
    ):
        monkeypatch.setattr(time, "time", lambda hours=hours: now + hours * 3600)
        server.site.add(*edited)
        server.build()
        assert sorted(server.requests) == [("HEAD", path) for path in asked]


@pytest.mark.parametrize("layout", [{}, {"urls_per_part": 1}])
def test_a_page_that_was_refused_for_a_while_gets_its_date_back(server, tmp_path, layout):
    server.site.add("edited.html")
    server.build(lastmod="content", state_dir="state", **layout)
    server.answers = dict.fromkeys(["/d/a.html", "/edited.html"], (404, {}))
    for _ in range(2):
        assert server.build(cache=False, state_dir="state", **layout).urls == 1
    assert b"a.html" not in b"".join(server.site.parts().values())
    server.answers = {}
    touch_all(server.site.root, 5)
    server.site.write("edited.html", page("edited"), mtime=day(5))
    server.build(state_dir="state", **layout)
    assert server.dates() == {"/": date(0), "/d/a.html": date(0), "/edited.html": date(5)}
    assert not list(Path("state").glob("*refused*"))


def test_extra_urls_are_asked_about_too(server):
    Path("extra.txt").write_text("/shop?1\n/shop?2")
    for status, urls in ((404, 3), (404, 3), (200, 4)):
        server.answers["/shop?2"] = status, {}
        summary = server.build(extra_urls="extra.txt")
        assert (summary.urls, len(summary.warnings)) == (urls, 4 - urls)


def test_a_watch_asks_about_what_changes(server, watch):
    server.answers["/d/private.html"] = 401, {}
    watching = watch(server.site, base_url=server.url, ask_server=True)
    server.site.add("d/private.html", "d/new.html")
    watching.wait_for(lambda: "/d/new.html" in server.dates())
    assert sorted(server.dates()) == ["/", "/d/a.html", "/d/new.html"]
    assert server.requests.count(("HEAD", "/")) == 1


def test_the_hook_refuses_the_flag_and_ignores_the_setting(server):
    Path("fsmap.toml").write_text(f'root = "site"\nbase-url = "{server.url}"\nask-server = true')
    git(init(Path.cwd()), "add", "site")
    done = run("hook", "--ask-server")
    assert done.returncode == 2 and "fsmap build" in done.stderr
    assert "Listed 2 URLs" in run("hook").stderr
    assert server.requests == []
