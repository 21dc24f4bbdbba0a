"""Tests Netlify, Cloudflare, Vercel, Firebase and Azure. The expected matches come from runs of their own code."""

import json
from pathlib import Path

import pytest

from fsmap import messages
from fsmap.hosts.host import MAX_BYTES
from tests.dates.support import init
from tests.support import BASE, git, run

FILES = {
    "/a": "a.html",
    "/a/": "a/index.html",
    "/ab": "ab.html",
    "/a/b": "a/b.html",
    "/a/c/": "a/c/index.html",
    "/a/d.pdf": "a/d.pdf",
    "/%C3%A9": "é.html",
}
BELOW = "/a/ /a/b /a/c/ /a/d.pdf"
NOINDEX = [{"key": "X-Robots-Tag", "value": "noindex"}]


@pytest.fixture
def dropped(site):
    """Return a function that gives the URLs which a host's file removes from a site with bare URLs."""

    def build(host, name, content):
        site.add("index.html", *FILES.values()).write(
            name, content if isinstance(content, str) else json.dumps(content)
        )
        site.summary = site.build(host=host, file_urls="bare")
        return " ".join(url for url in FILES if url not in site.urls())

    return build


@pytest.mark.parametrize(
    ("text", "netlify", "cloudflare"),
    [
        ("/a /new", "", "/a"),
        ("/a /new 301!  # moved", "/a /a/", ""),
        ("/a/* /new 404!\n/a/* /new 308", f"/a {BELOW}", BELOW),
        ("/a/:x /new 302!\n/a/:x /new", "/a/b /a/c/ /a/d.pdf", "/a/b /a/d.pdf"),
        ("/*.pdf /new 301!\n/*.pdf /new", "", "/a/d.pdf"),
        ("/é /new 301!\n/é /new", "", "/%C3%A9"),
        ("/a/b /new 200\n/a/* /new 301!\n/a/* /new", "/a /a/ /a/c/ /a/d.pdf", "/a/ /a/c/ /a/d.pdf"),
        ("/* /index.html 200\n/ab /new 301!\n/ab /new", "", "/ab"),
        (f"{BASE}/ab /new 301!\nhttps://other.test/* /new 301!\nhttp://e.test/* /new 301!", "/ab", ""),
        ("/a id=:id /new 301!\n/ab /de 302! Country=de", "", ""),
        ("/a/* 200! Role=staff\n/a/b /login 401!", f"/a {BELOW}", ""),
        ("/:x/:x /new\n/*/* /new", "", ""),
    ],
)
def test_redirects(dropped, text, netlify, cloudflare):
    assert [dropped(host, "_redirects", text) for host in ("netlify", "cloudflare", "gitlab")] == [
        netlify,
        cloudflare,
        "",
    ]


def test_cloudflare_keeps_a_hundred_lines_from_the_first_wildcard(site, dropped):
    lines = ["/x/* /new", *(f"/{number} /new" for number in range(98)), "/a /new", "/ab /new"]
    assert dropped("cloudflare", "_redirects", "\n".join(lines)) == "/a"
    assert site.summary.hints == [
        f"{messages.IGNORED_RULE(host='Cloudflare')}: _redirects:101 (the file has too many rules before it)"
    ]


def test_with_no_host_only_a_forced_line_drops_a_page(site, dropped):
    assert dropped(None, "_redirects", "/a/b /new 301!\n/ab /new\n/* /index.html 200") == "/a/b"
    assert site.summary.hints == [f"{messages.UNFORCED_REDIRECT.words}: ab.html (_redirects:2)"]


@pytest.mark.parametrize(
    ("text", "netlify", "cloudflare", "unknown"),
    [
        ("/a/*\nX-Robots-Tag: noindex", f"/a {BELOW}", BELOW, BELOW),
        ("/A/b/\n  x-robots-tag: none\n  X-Robots-Tag: nosnippet", "/a/b", "", ""),
        ("/a/:x\n X-Robots-Tag: noindex\n/*.pdf\n X-Robots-Tag: all", "/a/b /a/c/", "/a/b /a/d.pdf", "/a/b"),
        ("/a/:x\n X-Robots-Tag: noindex\n/a/b\n ! X-Robots-Tag", "/a/b /a/c/ /a/d.pdf", "/a/d.pdf", "/a/d.pdf"),
        ("https://:p.pages.dev/*\n X-Robots-Tag: none\nhttps://:p.test/ab\n X-Robots-Tag: none", "", "/ab", "/ab"),
        ("/ab\n X-Robots-Tag: otherbot: noindex", "", "", ""),
        ('/*.pdf\n Link: </a/b>; rel="canonical"', "/a/d.pdf", "/a/d.pdf", "/a/d.pdf"),
        (f'/a/*\n Link: <{BASE}/a/:splat>; rel="canonical"', "", "", ""),
    ],
)
def test_headers(dropped, text, netlify, cloudflare, unknown):
    assert [dropped(host, "_headers", text) for host in ("netlify", "cloudflare", None)] == [
        netlify,
        cloudflare,
        unknown,
    ]


def test_netlify_toml_comes_after_the_plain_files(site, left_out):
    site.add("index.html", "a.html", "b.html", "c.html", "d.html")
    toml = """
        [[redirects]]
        from = "/a"
        to = "/new"
        force = true
        [[redirects]]
        from = "/d"
        to = "/de"
        force = true
        conditions = {Language = ["de"]}
        [[redirects]]
        from = "/b"
        to = "/new"
        force = true
        [[headers]]
        for = "/c"
        values.X-Robots-Tag = "noindex"
    """
    files = {"../netlify.toml": toml, "_redirects": "/a /x 200", "_headers": "/c\n X-Robots-Tag: all"}
    assert left_out(files, host="netlify") == {
        "b.html": "redirect netlify.toml:11",
        "c.html": "noindex netlify.toml:15",
    }


@pytest.mark.parametrize(
    ("source", "urls"),
    [
        ("/a", "/a"),
        ("/A", ""),
        ("/a{/}?", "/a /a/"),
        ("/a/:p*", "/a /a/b /a/d.pdf"),
        ("/a/:p+", "/a/b /a/d.pdf"),
        ("/a/(.*)", BELOW),
        ("/:p(a|ab)", "/a /ab"),
        ("/:p*/:name.pdf", "/a/d.pdf"),
        ("/((?!api).*)", ""),
    ],
)
def test_vercel_sources(dropped, source, urls):
    assert dropped("vercel", "../vercel.json", {"redirects": [{"source": source, "destination": "/new"}]}) == urls


def test_vercel_conditions_headers_and_routes(dropped):
    has = [{"type": "host", "value": "preview.test"}]
    headers = [
        {"source": "/a/(.*)", "headers": NOINDEX},
        {"source": "/a/b", "headers": [{"key": "x-robots-tag", "value": "all"}]},
        {"source": "/(.*)", "has": has, "headers": NOINDEX},
    ]
    redirects = [{"source": "/ab", "has": has, "destination": "/"}]
    assert dropped("vercel", "vercel.json", {"headers": headers, "redirects": redirects}) == "/a/ /a/c/ /a/d.pdf"
    routes = [
        {"src": "/a/b"},
        {"src": "/AB", "headers": {"X-Robots-Tag": "noindex"}, "continue": True},
        {"src": "/a/.+", "status": 404},
        {"handle": "filesystem"},
        {"src": "/.*", "status": 404},
    ]
    assert dropped("vercel", "vercel.json", {"routes": routes}) == "/ab /a/c/ /a/d.pdf"


@pytest.mark.parametrize(
    ("rule", "urls"),
    [
        ({"source": "a"}, "/a /a/"),
        ({"source": "/a/**"}, BELOW),
        ({"source": "/a{,/**}"}, f"/a {BELOW}"),
        ({"source": "/a/*"}, "/a/b /a/c/ /a/d.pdf"),
        ({"source": "**/*.@(pdf|doc)"}, "/a/d.pdf"),
        ({"source": "/é"}, "/%C3%A9"),
        ({"source": "/a/:p"}, ""),
        ({"source": "/a/:p", "destination": "/new/:p"}, "/a/b /a/c/ /a/d.pdf"),
        ({"regex": "/a(?P<rest>.)"}, "/a/ /ab"),
    ],
)
def test_firebase_sources(dropped, rule, urls):
    assert dropped("firebase", "../firebase.json", {"hosting": {"redirects": [{"destination": "/", **rule}]}}) == urls


def test_firebase_takes_the_site_that_serves_the_root(site, left_out):
    site.add("index.html", "a.html", "notes/b.html")
    text = """{"hosting": [  // a "comment" with a {
        {"public": "other", "ignore": ["**"]},
        {"public": "site", "ignore": ["notes",
                                      "notes/**"],
         "headers": [{"source": "/a.html", "headers": [
            {"key": "X-Robots-Tag", "value": "noindex"}]}]}]}"""
    assert left_out({"../firebase.json": text}, host="firebase") == {
        "a.html": "noindex firebase.json:6",
        "notes/b.html": "ignored firebase.json:4",
    }


@pytest.mark.parametrize(
    ("routes", "urls"),
    [
        ([{"route": "/a/*", "allowedRoles": ["staff"]}], BELOW),
        (
            [{"route": "/a/b", "allowedRoles": ["anonymous"]}, {"route": "/a*", "statusCode": 404}],
            "/a /a/ /ab /a/c/ /a/d.pdf",
        ),
        ([{"route": "/a/index.html", "redirect": "/"}], "/a/"),
        ([{"route": "/*.{pdf,doc}", "headers": {"X-Robots-Tag": "none"}}], "/a/d.pdf"),
        ([{"route": "/*", "methods": ["POST"], "allowedRoles": ["staff"]}], ""),
    ],
)
def test_azure_routes(dropped, routes, urls):
    assert dropped("azure", "staticwebapp.config.json", {"routes": routes}) == urls


def test_an_azure_route_overrides_the_global_headers(site, dropped):
    routes = [{"route": "/a/c/*", "headers": {"X-Robots-Tag": ""}}]
    dropped("azure", "staticwebapp.config.json", {"globalHeaders": {"X-Robots-Tag": "noindex"}, "routes": routes})
    assert site.urls() == ["/a/c/"]


@pytest.mark.parametrize(("host", "name"), [("cloudflare", ".assetsignore"), ("vercel", ".vercelignore")])
def test_what_is_not_uploaded(site, left_out, host, name):
    site.add("index.html", "a.pdf", "b.pdf", "src/c.html")
    assert left_out({name: "*.pdf\n!b.pdf\nsrc/"}, host=host) == {
        "a.pdf": f"ignored {name}:1",
        "src/": f"ignored {name}:3",
    }


@pytest.mark.parametrize(
    ("host", "name", "text", "place"),
    [
        ("netlify", "_redirects", "# old\n/a\n", ":2"),
        ("netlify", "_redirects", "/a new 301!", ":1"),
        ("netlify", "netlify.toml", "[build]\npublish = dist\n", ":2"),
        ("cloudflare", "_headers", "/x\n\nX-Robots-Tag noindex", ":3"),
        ("cloudflare", ".assetsignore", "a[", ":1"),
        ("vercel", "vercel.json", '{\n"redirects": [],\n}', ":3"),
        ("vercel", "vercel.json", '{"redirects": [\n{"source": "/a/*", "destination": "/"}]}', ":2"),
        ("vercel", "vercel.json", '{"redirects": {}}', ":1"),
        ("vercel", "vercel.json", "[" * 100_000, ":1"),
        ("firebase", "firebase.json", '{"hosting": {"redirects": [\n\n{"source": 1}]}}', ":3"),
        ("azure", "staticwebapp.config.json", '{"routes": [\n{"route": "/*/a", "statusCode": 404}]}', ":2"),
        ("netlify", "_redirects", "/a /b 301!\n" + "#" * MAX_BYTES, " (it is over the limit of 4 MB)"),
    ],
    ids=lambda value: value[:20],
)
def test_a_fault_is_a_warning_with_its_place(site, dropped, host, name, text, place):
    assert dropped(host, name, text) == ""
    (warning,) = site.summary.warnings
    assert f": {name}{place}" in warning


@pytest.mark.parametrize(
    ("values", "urls"),
    [
        ({"host": "cloudflare"}, "/a /b.htm /v1.2/"),
        ({"host": "cloudflare", "file_urls": "keep"}, "/a.html /b.htm /v1.2/"),
        ({"host": "vercel"}, "/a/ /b.htm /v1.2"),
        ({"host": "nginx", "file_urls": "bare"}, "/a /b /v1.2/"),
        ({"host": "none"}, "/a.html /b.htm /v1.2/"),
        ({}, "/a/ /b.htm /v1.2"),
    ],
)
def test_the_hosts_style_yields_to_one_that_is_given(site, values, urls):
    site.add("a.html", "b.htm", "v1.2/index.html").write("vercel.json", '{"cleanUrls": true, "trailingSlash": true}')
    site.build(**values)
    assert site.urls() == urls.split()


def test_a_style_that_the_hosts_file_states_beats_the_settings(site):
    site.add("a.html", "v1.2/index.html").write("vercel.json", '{"cleanUrls": true, "trailingSlash": false}')
    hints = site.build(host="vercel", file_urls="keep").hints
    assert site.urls() == ["/a", "/v1.2"]
    assert [hint.message.name for hint in hints] == ["url-style"]
    site.build(host="vercel", index_urls="keep")
    assert site.urls() == ["/a", "/v1.2"]


def test_the_file_beside_the_settings_beats_the_one_in_the_root(site):
    site.add("a.html").write("vercel.json", "{}")
    site.write("../project/vercel.json", '{"cleanUrls": true}')
    site.write("../project/fsmap.toml", f'root = "../site"\nbase-url = "{BASE}"\nhost = "vercel"')
    assert run("build", "--config", "project/fsmap.toml").returncode == 0
    assert site.urls() == ["/a"]


@pytest.mark.parametrize("name", ["vercel.json", "../vercel.json"])
def test_a_watch_follows_the_style_and_the_rules(site, watch, name):
    watching = watch(site.add("index.html", "a/b.html", "a/c.html"), host="vercel")
    site.write(name, '{"cleanUrls": true}')
    watching.wait_for_urls("/", "/a/b", "/a/c")
    site.write(name, '{"cleanUrls": true, "redirects": [{"source": "/a/b", "destination": "/"}]}')
    watching.wait_for_urls("/", "/a/c")
    (site.root / name).unlink()
    watching.wait_for_urls("/", "/a/b.html", "/a/c.html")


def test_the_hook_takes_the_style_as_staged(site):
    site.add("a.html").write("../vercel.json", '{"cleanUrls": true}')
    git(init(Path.cwd()), "add", "site", "vercel.json")
    site.write("../vercel.json", "{}")
    assert site.run("hook", "--host", "vercel").returncode == 1
    assert site.urls() == ["/a"]
