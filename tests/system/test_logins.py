"""A user name and password in a URL go to that origin alone, and are never shown."""

import json
from base64 import b64encode
from http.server import SimpleHTTPRequestHandler

import pytest

import fsmap
from fsmap.wording import without_logins
from tests.dates.support import date, day
from tests.support import BASE, NS, Site, run

LOGIN = "me:sesame%40%C3%A9"
HEADER = "Basic " + b64encode("me:sesame@é".encode()).decode()


@pytest.fixture
def live(tmp_path):
    return Site(tmp_path / "live")


@pytest.fixture
def host(serve, live):
    """Starts a server of `live`. Gives its address, and the path and the login of each request that it gets."""

    def start(needs_login=True, redirects=None):
        requests = []

        class Handler(SimpleHTTPRequestHandler):
            def do_GET(self):
                requests.append((self.path, self.headers["Authorization"]))
                if target := (redirects or {}).get(self.path.partition("?")[0]):
                    self.send_response(302)
                    self.send_header("Location", target)
                    self.end_headers()
                elif needs_login and self.headers["Authorization"] != HEADER:
                    self.send_error(401)
                else:
                    super().do_GET()

            def log_message(self, *_):
                pass

        return serve(lambda *arguments: Handler(*arguments, directory=live.root)), requests

    return start


def logged_in(url, login=LOGIN):
    return url.replace("//", f"//{login}@", 1)


def build(site, previous, *more, **options):
    done = site.run("build", "--lastmod", "content", "--previous", previous, "--json", "--verbose", *more, **options)
    assert "sesame" not in done.stdout + done.stderr
    return done


@pytest.mark.parametrize("is_ours", [True, False])
def test_the_index_and_its_parts_get_the_login(site, live, host, is_ours):
    live.write("a.html", mtime=day(1))
    if is_ours:
        live.build(lastmod="content", always_index=True)
    else:
        xmlns, entry = f'xmlns="{NS[1:-1]}"', f"<url><loc>{BASE}/a.html</loc><lastmod>{date(1)}</lastmod></url>"
        live.write("sitemap.xml", f"<sitemapindex {xmlns}><sitemap><loc>{BASE}/p.xml</loc></sitemap></sitemapindex>")
        live.write("p.xml", f"<urlset {xmlns}>{entry}</urlset>", mtime=day(3))
    site.write("a.html", mtime=day(5))
    address, requests = host()
    assert build(site, logged_in(address, "me:sesame@é")).returncode == 0
    assert site.dates() == {"/a.html": date(1)}
    assert len(requests) > 1 and {login for _, login in requests} == {HEADER}
    assert not any(b"sesame" in file.read_bytes() for file in site.root.parent.rglob("*") if file.is_file())


def test_a_redirect_keeps_the_login_at_its_origin_only(site, live, host):
    live.add("a.html").build(lastmod="content")
    redirects = {}
    (own, own_requests), (other, other_requests) = host(redirects=redirects), host(redirects=redirects)
    redirects |= {"/1.xml": "2.xml", "/2.xml": f"{own}/3.xml", "/3.xml": f"{other}/4.xml"}
    redirects["/4.xml"] = f"{own}/sitemap.xml"
    assert build(site.add("a.html"), logged_in(f"{own}/1.xml")).returncode == 0
    assert own_requests == [(path, HEADER) for path in ("/1.xml", "/2.xml", "/3.xml", "/sitemap.xml")]
    assert other_requests == [("/4.xml", None)]


def test_a_refusal_says_what_became_of_the_login(site, host):
    other, _ = host()
    own, _ = host(redirects={"/away.xml": f"{other}/sitemap.xml"})
    site.add("a.html")
    assert "needs a user name and password" in build(site, own).stderr
    assert "refuses that user name or password" in build(site, logged_in(own, "me:sesame")).stderr
    assert f"after a redirect to {other}," in build(site, logged_in(f"{own}/away.xml")).stderr


def test_a_ping_keeps_the_login_at_its_origin_only(host):
    other, other_requests = host(needs_login=False)
    own, own_requests = host(redirects={"/ping": f"{other}/"})
    assert run("notify", "--base-url", BASE, "--ping", logged_in(own + "/ping?{sitemap}")).returncode == 0
    assert [login for _, login in own_requests + other_requests] == [HEADER, None]


def test_a_proxy_gets_no_login_in_the_url_and_no_proxy_is_obeyed(site, host):
    (address, requests), (proxy, proxied) = host(), host()
    build(site.add("a.html"), logged_in(address), env={"http_proxy": proxy})
    assert (proxied[0], requests) == ((f"{address}/sitemap.xml", HEADER), [])
    build(site, logged_in(address), env={"http_proxy": proxy, "no_proxy": "127.0.0.1"})
    assert requests[0] == ("/sitemap.xml", HEADER)


@pytest.mark.parametrize(
    "command",
    [
        "build site -u BASE --lastmod content --json --previous URL",
        "build site -u BASE --previous URL:port",
        "build site -u BASE URL",
        "build site -u BASE --jobs URL",
        "build URL -u BASE",
        "diff site -u BASE --against URL",
        "explain URL/b.html --root site -u BASE",
        "report site -u BASE --lastmod mtime --previous URL",
        "validate URL/sitemap.xml",
        "validate site/sitemap.xml --base-url URL:port",
        "notify -u BASE --ping URL",
        "URL",
    ],
)
def test_no_command_shows_a_password(site, host, tmp_path, command):
    site.add("a.html")
    url = logged_in(host()[0], "me:sesame")
    done = run(*command.replace("BASE", BASE).replace("URL", url).split())
    shown = done.stdout + done.stderr + "".join(file.read_text("utf-8") for file in tmp_path.glob("*.html"))
    assert "127.0.0.1" in shown and "sesame" not in shown


def test_an_error_in_the_api_shows_no_password(site, host):
    with pytest.raises(fsmap.FsmapError, match=r"//\.\.\.@127") as caught:
        fsmap.build(site.add("a.html").settings(lastmod="content", previous=logged_in(host()[0], "me:sesame")))
    assert "sesame" not in repr(caught.value)


@pytest.mark.parametrize("login", ["me:pw", "token", ":pw", "me:1234", "m@e:p@w", "me:p/w?#", "me:p w", 'me:p"w@/x'])
def test_a_login_is_hidden_however_it_is_typed(login):
    line = json.dumps({"a": f"At 'HTTPS://{login}@e.test:8/a', or so", "b": "me@e.test"})
    assert json.loads(without_logins(line)) == {"a": "At 'HTTPS://...@e.test:8/a', or so", "b": "me@e.test"}


@pytest.mark.parametrize(
    "text",
    [
        "https://e.test/@me and https://e.test:8080/a@2x.png?to=me@e.test",
        "https://[::1]:80/@me",
        "https://e.test: write to me@e.test",
        '{"url": "https://e.test", "file": "a:b@c.html"}',
        '["https://e.test:port", "me@e.test"]',
        "C:/me@work/site",
    ],
)
def test_other_text_stays(text):
    assert without_logins(text) == text
