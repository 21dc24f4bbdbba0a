"""A page is listed at an address that answers 200 with it, and `explain` follows any address to its end."""

import json
import time
from http.server import BaseHTTPRequestHandler
from pathlib import Path

import pytest

from fsmap.hosts.patterns import PathPattern
from tests.hosts.conftest import responses
from tests.support import BASE, page, run

DROP_HTML = """RewriteEngine On
RewriteCond %{THE_REQUEST} \\.html [NC]
RewriteRule ^(.+?)(index)?\\.html$ /$1 [R=301,L]
RewriteCond %{REQUEST_FILENAME}.html -f
RewriteRule ^(.+)$ $1.html [L]
"""
TO_HTTPS_AND_WWW = """RewriteEngine On
RewriteCond %{HTTPS} off [OR]
RewriteCond %{HTTP_HOST} !^www\\. [NC]
RewriteRule ^ https://www.e.test%{REQUEST_URI} [R=301,L]
RewriteRule ^old$ /a.html [R=301,L]
"""


def calling_itself(path):
    return page(head=f'<link rel="canonical" href="{BASE}{path}">')


def names(notices):
    return [notice.message.name for notice in notices]


def explain(target, *flags):
    return run("explain", target, "--root", "site", "--base-url", BASE, *flags)


@pytest.mark.parametrize(
    ("host", "config", "file", "canonical", "listed"),
    [
        ("cloudflare", {}, "a/index.html", "/a", "/a/"),
        ("cloudflare", {}, "a.html", "/a.html", "/a"),
        ("netlify", {}, "a.html", "/a.html", "/a.html"),
        ("netlify", {}, "a.html", "/a/", "/a"),
        ("github", {}, "a.html", "/a", "/a"),
        ("github", {}, "a.html", "/a/", "/a.html"),
        ("github", {}, "a/index.html", "/a", "/a/"),
        ("nginx", {}, "a/index.html", "/a", "/a"),
        (None, {}, "a.html", "/a/", "/a/"),
        ("vercel", {}, "a.html", "/a", "/a.html"),
        ("vercel", {"cleanUrls": False}, "a.html", "/a", "/a.html"),
        ("vercel", {"cleanUrls": True, "trailingSlash": True}, "a.html", "/a.html", "/a/"),
        ("vercel", {"trailingSlash": False}, "a/index.html", "/a/", "/a"),
        ("firebase", {"hosting": {"cleanUrls": True}}, "a.html", "/a.html", "/a"),
        ("firebase", {"hosting": {"trailingSlash": False}}, "a/index.html", "/a/", "/a"),
    ],
)
def test_a_canonical_link_decides_only_among_the_spellings_that_answer(site, host, config, file, canonical, listed):
    site.write(file, calling_itself(canonical))
    site.write(f"../{host}.json", json.dumps(config))
    hints = site.build(host=host).hints
    assert site.urls() == [listed]
    assert names(hints) == ["canonical-redirected"] * (listed != canonical)


def test_a_rule_for_the_served_spelling_counts_for_a_page_that_calls_itself_by_another(site):
    site.add("index.html").write("a.html", calling_itself("/a.html"))
    site.write("_redirects", "/a /elsewhere")
    assert site.build(host="cloudflare").skipped == {"redirect": 1}


@pytest.mark.parametrize("host", ["apache", None])
def test_apaches_rules_for_dropping_html_and_a_folder_that_takes_the_address(site, host):
    site.add("index.html", "prices.html", "a/index.html", "a/b.html", "c.pdf").write(".htaccess", DROP_HTML)
    time.sleep(0.05)  # so that the cache trusts the pages
    site.build(host=host)
    assert site.urls() == ["/", "/a/", "/a/b", "/c.pdf", "/prices"]
    (site.root / "prices").mkdir()  # now Apache sends /prices to /prices/
    assert site.build(host=host).skipped == {"redirect": 1}


@pytest.mark.parametrize("base", [BASE, "http://www.e.test", "https://www.e.test"])
def test_the_usual_lines_for_https_and_www_leave_no_address_unknown(site, base):
    site.add("index.html", "a.html").write(".htaccess", TO_HTTPS_AND_WWW)
    summary = site.build(base_url=base, host="apache")
    assert (summary.urls, names(summary.hints)) == (2, ["rule-moves-base"] * (base != "https://www.e.test"))
    answers = responses(site.settings(base_url=base, host="apache"), [f"{base}/old", f"{base}/other"])
    assert [(each.status, each.target) for each in answers] == [(301, f"{base}/a.html"), (404, "")]


def test_rules_for_old_queries_are_not_tried_on_each_page(site, monkeypatch):
    pairs = (f"RewriteCond %{{QUERY_STRING}} ^p={n}$\nRewriteRule ^(.*)$ /{n}.html? [R=301,L]\n" for n in range(100))
    site.add(*(f"{number}.html" for number in range(100))).write(".htaccess", "RewriteEngine On\n" + "".join(pairs))
    tried, matches = [], PathPattern.matches
    monkeypatch.setattr("fsmap.system.shortcuts.ENABLED", True)
    monkeypatch.setattr(PathPattern, "matches", lambda *both: tried.append(1) or matches(*both))
    (response,) = responses(site.settings(), [f"{BASE}/?p=7"])
    assert (response.status, response.target) == (301, f"{BASE}/7.html")
    assert len(tried) < 500


def test_a_pattern_whose_groups_would_take_for_ever_redirects_to_an_unknown_target(site):
    site.add("index.html").write(".htaccess", r"RedirectMatch ^/(?:(a|aa|aaa)+b|(.+))$ /$2")
    answers = responses(site.settings(host="apache"), [f"{BASE}/{'a' * length}" for length in range(200, 300)])
    assert {(each.status, each.target) for each in answers} == {(302, "")}


@pytest.mark.parametrize(
    ("host", "name", "text", "urls"),
    [
        ("netlify", "_redirects", "/old /new 301", "/shop"),
        ("gitlab", "_redirects", "/OLD/ /new", "/shop"),
        ("netlify", "_redirects", "/old /new 410\n/* /404.html 404", "/shop"),
        ("netlify", "_redirects", "/* /home 302", "/old /shop"),
        ("netlify", "_redirects", "/old /de 302 Language=de\n/shop https://other.test/ 200", "/old /shop"),
        (
            "apache",
            ".htaccess",
            "RewriteEngine On\nRewriteCond %{REQUEST_FILENAME} !-f\nRewriteRule ^old$ - [G]",
            "/shop",
        ),
        ("apache", ".htaccess", "Require all denied\n<Files a.pdf>\nRequire all granted\n</Files>", ""),
        ("vercel", "vercel.json", '{"trailingSlash": true}', "/old /shop"),
    ],
)
def test_an_extra_url_is_dropped_only_by_a_rule_that_is_meant_for_it(site, host, name, text, urls):
    site.add("a.pdf").write(name, text)
    site.build(host=host, extra_urls=site.write("../extra.txt", "/old\n/shop"))
    assert site.urls() == ["/a.pdf", *urls.split()]


@pytest.mark.parametrize(
    ("host", "name", "text", "expected"),
    [
        ("cloudflare", "_redirects", "\n/sitemap.xml /sitemap-index.xml 301", "sitemap.xml, because _redirects:2"),
        (
            None,
            ".htaccess",
            "RewriteEngine On\nRewriteRule ^sitemap-.+ - [G]",
            "because .htaccess:2 answers it with 410",
        ),
        ("netlify", "_redirects", "/sitemap.xml /sitemap-index.xml 301\n/* /index.html 200", ""),
    ],
)
def test_a_sitemap_that_would_not_be_served_draws_a_hint(site, tmp_path, host, name, text, expected):
    site.add("index.html").write(name, text)
    hints = site.build(host=host, always_index=True).hints
    assert names(hints) == ["sitemap-not-served"] * bool(expected)
    assert expected in "".join(hints)


def test_capitals_on_netlify(site):
    site.add("index.html", "Guide/index.html", "Map.pdf")
    (hint,) = site.build(host="netlify").hints
    assert "lower case" in hint and hint.places == ["Guide/index.html"]


def test_netlify_keeps_what_is_already_at_a_splats_target_and_knows_the_old_keys(site):
    site.add("index.html", "en/index.html", "en/a.html", "en/b.html").write("_redirects", "/en/a /en/ 301!")
    rules = '[[redirects]]\norigin = "/*"\ndestination = "/en/:splat"\nforce = true'
    site.write("../netlify.toml", rules)
    assert site.build(host="netlify").warnings == []
    assert site.urls() == ["/en/", "/en/b"]


@pytest.mark.parametrize(
    ("wrangler", "is_listed", "hints"),
    [
        ("pages_build_output_dir = 'site'", False, []),
        ("assets.directory = 'site'", True, []),
        ("", True, ["cloudflare-functions"]),
    ],
)
def test_cloudflare_pages_never_uploads_functions(site, wrangler, is_listed, hints):
    site.add("index.html", "functions/abs.html").write("../wrangler.toml", wrangler)
    assert names(site.build(host="cloudflare").hints) == hints
    assert site.urls() == ["/", *["/functions/abs"] * is_listed]


def test_firebase_ignores_only_what_a_glob_matches_from_its_public_folder(site):
    site.add("a/x.html", "b/x.html", "c/x.html")
    site.write("../firebase.json", json.dumps({"hosting": {"ignore": ["a", "/b/**", "c/**"]}}))
    site.build(host="firebase")
    assert site.urls() == ["/a/x.html", "/b/x.html"]


@pytest.mark.parametrize(
    ("named", "name", "text"),
    [
        ("bulk.csv", "bulk.csv", "\ufeffsource,destination,permanent\r\n/A.html,/b.html,true\r\n"),
        ("bulk", "bulk/1.json", '[{"source": "/a.html", "destination": "/b.html", "statusCode": 308}]'),
        ("bulk/", "bulk/1.jsonl", '{"source": "/a.html", "destination": "/b.html", "permanent": true}\n'),
    ],
)
def test_vercels_bulk_redirects_named_in_its_toml(site, named, name, text):
    site.add("a.html", "b.html").write("../vercel.toml", f'bulkRedirectsPath = "{named}"')
    assert names(site.build(host="vercel").hints) == ["rule-not-checked"]
    site.write(f"../{name}", text)
    assert (site.build(host="vercel").warnings, site.urls()) == ([], ["/b.html"])
    assert responses(site.settings(host="vercel"), [f"{BASE}/a.html"])[0][::2][:2] == (308, f"{BASE}/b.html")


def test_rules_in_code_draw_a_hint_and_leave_an_address_with_no_file_unknown(site):
    site.add("a.html").write("../vercel.ts", "export const config = {};")
    assert names(site.build(host="vercel").hints) == ["rule-not-checked"]
    assert [each.status for each in responses(site.settings(host="vercel"), [f"{BASE}/a.html", f"{BASE}/b"])] == [
        200,
        0,
    ]


def test_gitlab_answers_only_where_there_is_no_file(site):
    site.add("docs/a.html").write("_redirects", "/docs/*/old /new/:splat/:other\n/Docs/* /new/:splat 302")
    answers = responses(site.settings(host="gitlab"), [f"{BASE}/docs/{path}" for path in ("a", "b/c/old/", "b.html")])
    assert [(each.status, each.target) for each in answers] == [
        (200, ""),
        (301, f"{BASE}/new/b/c/"),
        (302, f"{BASE}/new/b.html"),
    ]


def test_explain_prints_each_step(site):
    site.add("index.html", "blog/a.html", "new/index.html")
    site.write("posts/a.html", page(head='<meta http-equiv="refresh" content="0; url=../new">'))
    site.write(".htaccess", "Redirect 301 /blog /posts\nRedirect /x /y\nRedirect /y /x")
    assert explain("blog/a.html").stdout.splitlines()[1:] == [
        f"  Why:   the host redirects it to {BASE}/posts/a.html (.htaccess:1)",
        f"  URL:   {BASE}/blog/a.html",
        "  The host answers:",
        f"    {BASE}/blog/a.html: 301 to {BASE}/posts/a.html (.htaccess:1)",
        f"    {BASE}/posts/a.html: a redirect page that leads to {BASE}/new (posts/a.html:1)",
        f"    {BASE}/new: 301 to {BASE}/new/",
        f"    {BASE}/new/: 200 with new/index.html",
    ]
    done = explain(f"{BASE}/blog/none.html")
    assert (done.returncode, done.stdout.splitlines()[-1]) == (0, f"    {BASE}/posts/none.html: 404")
    assert explain("/x").stdout.endswith("This is a redirect loop.\n")
    assert explain(f"{BASE}/none.html").returncode == 2


def test_explain_fills_in_a_splat_and_names_a_condition(site):
    site.add("index.html").write("_redirects", "/old/* https://other.test/:splat 301\n/home /de/ 302 Language=de")
    assert "301 to https://other.test/a/b (_redirects:1)" in explain("/old/a/b", "--host", "netlify").stdout
    assert "depends on _redirects:2: 404 or 302" in explain("/home", "--host", "netlify").stdout


def test_raw_utf_8_in_a_header(site, serve):
    class Server(BaseHTTPRequestHandler):
        def do_HEAD(self):
            self.send_response(301 if self.path == "/old.html" else 200)
            for name, value in (("Location", "/é.html"), ("Link", "</é.html>; rel=canonical")):
                self.send_header(name, value.encode().decode("latin-1"))
            self.end_headers()

    base = serve(Server)
    site.add("é.html", "old.html")
    done = run("list", "site", "--base-url", base, "--ask-server", "--skipped")
    assert done.stdout == f"redirect    old.html: the server redirects it to {base}/%C3%A9.html (HTTP 301)\n"


def test_a_bare_word_among_absolute_urls_is_no_extra_url(site):
    site.add("index.html")
    Path("extra.txt").write_text(f"{BASE}/shop\n{BASE}/cart\nTotal\n")
    assert site.build(extra_urls="extra.txt").hints[0].places == ["extra.txt:3 (if Total is a page, start it with /)"]
    assert site.urls() == ["/", "/cart", "/shop"]
