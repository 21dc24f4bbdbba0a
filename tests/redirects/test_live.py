"""`--ask-server`: the live site answers in place of the rules."""

from http.server import BaseHTTPRequestHandler
from urllib.parse import unquote

import pytest

from tests.end_to_end.clients.conftest import running_nginx
from tests.redirects.support import article, judged, move, publish, remove, stub, verdicts
from tests.redirects.test_rules_and_stubs import ODD_NAMES, ODDER_NAMES

RULES = """
location = /good/ { return 301 /new/good/; }
location = /chain/ { return 301 /good/; }
location = /dead/ { return 301 /nowhere/; }
location = /loop/ { return 301 /loop/; }
location = /private/ { return 403; }
location = /retired/ { return 410; }
location = /busy/ { return 503; }
location /app/ { try_files $uri $uri/ /index.html; }
"""


def test_nginx_gives_the_verdicts_and_takes_the_suggested_rules(site, tmp_path):
    names = ODD_NAMES + ODDER_NAMES
    deleted = ["chain", "dead", "loop", "private", "retired", "busy", "app/page"]
    with running_nginx(site.root, tmp_path / "first", RULES) as base:
        flags = ["--host", "nginx", "--ask-server", "-u", base]
        publish(site, "good", "stub", *deleted, *(f"old/{name}" for name in names), base_url=base)
        move(site, "good", "new/good")
        move(site, "old", "moved")
        remove(site, *deleted)
        site.write("stub/index.html", stub("/new/good/"))
        _, found = judged(site, *flags, base=base)
        rules = site.run("redirects", *flags, "--suggest").stdout
    assert {url: verdict for url, (verdict, _, _) in found.items() if not url.startswith("/old/")} == {
        **dict.fromkeys(["/good/", "/chain/", "/stub/"], "redirected"),
        "/dead/": "dead-end",
        "/loop/": "loop",
        "/private/": "served",
        "/retired/": "gone",
        "/busy/": "unknown",
        "/app/page/": "missing",
    }
    with running_nginx(site.root, tmp_path / "second", RULES + rules, port=int(base.rpartition(":")[2])):
        _, found = judged(site, *flags, base=base)
    assert {
        unquote(url): (verdict, unquote(target)) for url, (verdict, target, _) in found.items() if "/old/" in url
    } == {f"/old/{name}/": ("redirected", f"/moved/{name}/") for name in names}


def answering(status, asked):
    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            asked.append(self.path)
            self.send_response(status(self.path))
            self.send_header("Content-Length", "0")
            self.end_headers()

        do_HEAD = do_GET

        def log_message(self, *_):
            pass

    return Handler


def test_only_the_old_addresses_are_asked_about(site, serve):
    base = serve(answering(lambda path: 200 if path == "/" else 404, asked := []))
    publish(site, "old", "stays", base_url=base)
    move(site, "old", "new")
    assert judged(site, "-u", base, "--ask-server", base=base) == (1, {"/old/": ("missing", None, "/new/")})
    assert set(asked) == {"/", "/old/"}


@pytest.mark.parametrize("status", [403, 503])
def test_a_server_that_turns_everyone_away_is_an_error_and_no_pass(site, serve, status):
    base = serve(answering(lambda path: status, []))
    publish(site, "old", base_url=base)
    remove(site, "old")
    done = site.run("redirects", "-u", base, "--ask-server")
    assert done.returncode == 3 and f"about old addresses: HTTP {status}" in done.stderr
    assert verdicts(site, "-u", base, base=base) == {"/old/": "missing"}
    done = site.run("build", "-u", base, "--ask-server")
    assert done.returncode == 0 and "Could not check whether the URLs that left the sitemap" in done.stderr


def test_it_gives_up_on_a_server_that_fails_for_every_old_address(site, serve):
    base = serve(answering(lambda path: 200 if path == "/" else 502, asked := []))
    for number in range(200):
        site.write(f"old/{number}.html", article(str(number)))
    publish(site, base_url=base)
    remove(site, "old")
    done = site.run("redirects", "-u", base, "--ask-server")
    assert done.returncode == 3 and "no usable answer for 20 addresses in a row" in done.stderr and len(asked) < 100
