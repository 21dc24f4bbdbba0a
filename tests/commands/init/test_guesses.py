from pathlib import Path

import pytest

import fsmap
from fsmap.guess.base_url import Claim, claim_by_remote, find_claims
from fsmap.guess.built_site import BuiltSite
from fsmap.guess.hosts import SIGN_NAMES
from fsmap.guess.project import Project
from fsmap.hosts.host import host_named
from fsmap.pages.canonical import implied_base
from fsmap.settings.types import HOST_NAMES
from tests.commands.init.conftest import sitemap_of
from tests.support import BASE, git, page


def lay_out(project, files):
    for name, text in files.items():
        project.write(name, text)
    return Project.read()


def guessed(project, files, root=".", base=f"{BASE}/"):
    """The settings that a build works out, apart from plain mtimes."""
    lay_out(project, files)
    summary = fsmap.build(fsmap.Settings(root=root, base_url=base))
    return {guess.key: guess.value for guess in summary.guesses if guess.value != "mtime"}


def canonical(url):
    return page(head=f'<link rel="canonical" href="{url}">')


@pytest.mark.parametrize(
    ("files", "root"),
    [
        ({"_site/index.html": None}, "_site"),
        ({"docs/index.html": None}, "docs"),
        ({"www/about.htm": None}, "www"),
        ({"README.html": None, "content/index.html": None}, "content"),
        ({"index.html": None, "site/index.html": None}, "."),
        ({"index.html": None, "_config.yml": "theme: minima"}, "."),
        ({"index.html": None, "_config.yml": "theme: minima", "Gemfile": ""}, "_site"),
        ({"index.html": None, "package.json": "{}", "public/index.html": None, "dist/index.html": None}, "dist"),
        ({"index.html": None, "docs/conf.py": "project = 'a'", "docs/index.rst": ""}, "."),
        ({"docs/source/conf.py": "project = 'a'", "docs/source/index.rst": ""}, "docs/build/html"),
        ({"conf.py": "project = 'a'", "index.rst": "", "_build/dirhtml/searchindex.js": ""}, "_build/dirhtml"),
        ({"astro.config.mjs": "", "public/index.html": None}, "dist"),
        ({"hugo.yaml": "publishdir: out/web", "public/index.html": None}, "out/web"),
        ({"config.toml": "base_url = 'https://e.test'", "content/a.md": ""}, "public"),
        ({"mkdocs.yml": "site_dir: built\nx: !!python/name:a.b\n"}, "built"),
        ({"mkdocs.yml": "site_dir: !ENV FOLDER"}, "site"),
        ({"netlify.toml": "[build]\nbase = 'web'\npublish = '/dist'"}, "web/dist"),
        ({"wrangler.jsonc": '{"assets": {"directory": "./static/"}, // here\n}'}, "static"),
        ({"firebase.json": '{"hosting": [{"public": "a"}, {"public": "b"}]}', "b/index.html": None}, "b"),
        ({"pelicanconf.py": "SITENAME = 'a'"}, "output"),
        ({"pelicanconf.py": "OUTPUT_PATH = 'a'", "publishconf.py": "OUTPUT_PATH = 'b'"}, "b"),
        ({"_config.yml": "public_dir: web", "package.json": '{"hexo": {}}'}, "web"),
        ({"next.config.mjs": "", "public/index.html": None}, "out"),
        ({"nuxt.config.ts": ""}, ".output/public"),
        ({"svelte.config.js": ""}, "build"),
        ({"_quarto.yml": "project: {type: website}"}, "_site"),
        ({"_quarto.yml": "project: {type: book}"}, "_book"),
        ({"_pkgdown.yml": "url: https://e.test"}, "docs"),
        ({"astro.config.mjs": "", "dist/client/index.html": None}, "dist/client"),
        ({"book.toml": "[book]", "book/html/index.html": None}, "book/html"),
        ({"book.toml": "[output.html]\n[output.linkcheck]"}, "book/html"),
        ({"zola.toml": "base_url = 'https://e.test'"}, "public"),
        ({"eleventy.config.js": "", "dist/index.html": None}, "dist"),  # a root that exists beats the usual one
        ({"a/b/index.html": None, "a/b/sitemap.xml": sitemap_of("/")}, "a/b"),
        ({"config.json": "not a site's", "README.md": ""}, None),
    ],
)
def test_the_root(project, files, root):
    found = lay_out(project, files)
    assert getattr(found.guess_root(), "value", None) == root
    assert not found.files.warnings


@pytest.mark.parametrize(
    ("files", "url"),
    [
        ({"CNAME": "\ufeff E.test \r\n"}, f"{BASE}/"),
        ({"site/CNAME": "bücher.test"}, "https://xn--bcher-kva.test/"),
        ({"site/robots.txt": f"sitemap:{BASE}/sitemap.xml"}, f"{BASE}/"),
        ({"site/robots.txt": f"Sitemap: {BASE}/docs/sitemap.xml"}, f"{BASE}/docs/"),
        ({"site/robots.txt": f"Sitemap: {BASE}/maps/all.xml", "site/maps/all.xml": ""}, f"{BASE}/"),
        ({"mkdocs.yml": f"site_url: {BASE}/docs"}, f"{BASE}/docs/"),
        ({"mkdocs.yml": "site_url: https://other.test", "CNAME": "e.test"}, f"{BASE}/"),
        ({"site/a.html": canonical("https://other.test/a"), "site/sitemap.xml": sitemap_of("/v/a")}, f"{BASE}/v/"),
        ({"site/a.html": None, "site/sitemap-index.xml": sitemap_of("/a")}, f"{BASE}/"),
        ({f"site/{name}.html": page(f'<a href="{BASE}/v/{to}">') for name, to in ("ab", "ba")}, f"{BASE}/v/"),
        ({"_config.yml": f"url: {BASE}/\nbaseurl: /blog\ndestination: site", "Gemfile": ""}, f"{BASE}/blog/"),
        ({"hugo.toml": "baseURL = 'https://other.test'", "CNAME": "e.test"}, f"{BASE}/"),  # Hugo builds elsewhere
    ],
)
def test_the_base_url(project, files, url):
    assert find_claims(lay_out(project, files), BuiltSite(Path("site")))[0].url == url


@pytest.mark.parametrize(
    "files",
    [
        {"hugo.toml": "baseURL = '/'", "config/production/hugo.toml": f"baseURL = '{BASE}/v'"},
        {"pelicanconf.py": "SITEURL = ''", "publishconf.py": f"SITEURL = '{BASE}/v'"},
        {"_config.yml": f"url: {BASE}/v", "package.json": '{"hexo": {}}'},
        {"_quarto.yml": f"website:\n  site-url: {BASE}/v"},
        {"_pkgdown.yml": f"url: {BASE}/v"},
        {"astro.config.mjs": f"// site: 'https://old.test',\nexport default {{ site: '{BASE}', base: '/v' }}"},
        {"nuxt.config.ts": f"export default {{ site: {{ name: 'a', url: '{BASE}/v' }} }}"},
        {"next.config.js": "", "next-sitemap.config.js": f"module.exports = {{ siteUrl: `{BASE}/v` }}"},
        {
            ".eleventy.js": "",
            "_data/friends.json": '{"url": "https://a.test"}',
            "_data/site.json": f'{{"url": "{BASE}/v"}}',
        },
    ],
)
def test_the_base_url_of_a_site_that_is_not_built_yet(project, files):
    found = lay_out(project, files)
    assert [claim.url for claim in find_claims(found, BuiltSite(Path(found.guess_root().value)))] == [f"{BASE}/v/"]


@pytest.mark.parametrize(
    ("url", "is_placeholder"),
    [
        ("http://localhost:1313/", True),
        ("http://127.0.0.1:8000/docs/", True),
        ("http://[::1]/", True),
        ("http://192.168.1.4/", True),
        ("http://example.org/", True),
        ("https://your-docusaurus-site.example.com/", True),
        ("https://localhost.e.test/", False),
        ("https://10.e.test/", False),
        ("https://yours.test/", False),
    ],
)
def test_placeholder_urls(url, is_placeholder):
    assert Claim(url, "a page").is_placeholder == is_placeholder


@pytest.mark.parametrize(
    ("path", "link", "base"),
    [
        ("index.html", f"{BASE}/docs", f"{BASE}/docs/"),
        ("index.html", f"{BASE}/index.html", f"{BASE}/"),
        ("a/index.html", f"{BASE}/v1/a/", f"{BASE}/v1/"),
        ("é b.html", f"{BASE}/é b", f"{BASE}/"),
        ("a.html", f"{BASE}/media.html", None),
        ("a.html", "/a.html", None),
        ("a.html", "file:///usr/share/a.html", None),
    ],
)
def test_what_a_canonical_implies(path, link, base):
    assert implied_base(path.encode(), link) == base


def test_most_canonicals_decide(project):
    project.write("a.html", canonical("https://first-published.test/a.html"))
    for name in ("b", "c/d"):
        project.write(f"{name}.html", canonical(f"{BASE}/{name}"))
    assert BuiltSite(project.root).base_of_canonicals() == f"{BASE}/"


@pytest.mark.parametrize(
    ("remote", "files", "url"),
    [
        ("git@github.com:Owner/owner.github.io.git", [], "https://owner.github.io/"),
        ("https://github.com/owner/My.Site", [".nojekyll"], "https://owner.github.io/My.Site/"),
        ("https://github.com/owner/site.git", [], None),
        ("https://e.test/owner/site.git", [".nojekyll"], None),
    ],
)
def test_github_pages_own_address(project, remote, files, url):
    git(project.add(*files).root, "init")
    git(project.root, "remote", "add", "origin", remote)
    assert getattr(claim_by_remote(Project.read(), BuiltSite(Path())), "url", None) == url


@pytest.mark.parametrize(
    ("name", "text", "host", "urls"),
    [
        ("vercel.json", "{}", "vercel", "/a.html /b/"),
        ("vercel.json", '{"cleanUrls": true}', "vercel", "/a /b/"),
        ("vercel.json", '{"cleanUrls": true, "trailingSlash": true}', "vercel", "/a/ /b/"),
        ("vercel.json", '{"trailingSlash": false}', "vercel", "/a.html /b"),
        ("vercel.json", "[1]", "vercel", "/a.html /b/"),
        ("firebase.json", '{"hosting": {"cleanUrls": true, "trailingSlash": false}}', "firebase", "/a /b"),
        ("firebase.json", '{"hosting": [{"public": "a"}, {"public": ".", "cleanUrls": true}]}', "firebase", "/a /b/"),
        ("netlify.toml", "[build]", "netlify", "/a /b/"),
        ("netlify.toml", "[build.processing.html]\npretty_urls = false", "netlify", "/a.html /b/"),
        ("wrangler.toml", "pages_build_output_dir = '.'", "cloudflare", "/a /b/"),
        ("wrangler.toml", "main = 'api.js'", None, "/a.html /b/"),
        ("wrangler.json", '{"assets": {"html_handling": "force-trailing-slash"}}', "cloudflare", "/a/ /b/"),
        ("wrangler.json", '{"assets": {"html_handling": "drop-trailing-slash"}}', "cloudflare", "/a /b"),
        ("wrangler.json", '{"assets": {"html_handling": "none"}}', "cloudflare", "/a.html /b/index.html"),
        (".assetsignore", "", "cloudflare", "/a /b/"),
        ("staticwebapp.config.json", '{"trailingSlash": "auto"}', "azure", "/a /b/"),
        (".gitlab-ci.yml", "pages:\n  script: make", "gitlab", "/a.html /b/"),
        ("CNAME", "e.test", "github", "/a.html /b/"),
        (".htaccess", "", None, "/a.html /b/"),
    ],
)
def test_the_host_and_the_urls_that_follow(project, name, text, host, urls):
    assert guessed(project.add("a.html", "b/index.html"), {name: text}).get("host") == host
    assert project.urls() == urls.split()


@pytest.mark.parametrize(
    ("base", "files", "host"),
    [
        ("https://owner.github.io/site/", {}, "github"),
        ("https://owner.github.io/", {"netlify.toml": ""}, "netlify"),
        ("https://owner.github.io/", {"staff/.htaccess": "Require valid-user"}, None),
        ("https://peas.apache.org/", {".htaccess": ""}, "apache"),
        ("https://peas.pages.dev/", {"_redirects": ""}, "cloudflare"),
        ("https://owner.github.io.e.test/", {}, None),
    ],
)
def test_a_hosts_own_domain_shows_the_host(project, base, files, host):
    assert guessed(project.add("index.html"), files, base=base).get("host") == host


ASF, NAMED = "publish: {whoami: asf-site}", "See https://Owner.github.io/peas-site/use.html."


@pytest.mark.parametrize(
    ("root", "files", "url"),
    [
        ("docs", {"README.md": NAMED}, "https://owner.github.io/peas-site/"),
        ("docs", {"README.md": "https://owner.github.io/peas-site-old/"}, None),
        ("docs", {"README.md": NAMED, "netlify.toml": ""}, None),
        ("www", {"README.md": NAMED}, None),
        ("www", {".asf.yaml": f"{ASF}\ngithub: {{homepage: 'http://peas.apache.org'}}"}, "https://peas.apache.org/"),
        (".", {".asf.yaml": ASF, "a.html": '<a href="https://peas.apache.org/b">b</a>'}, "https://peas.apache.org/"),
        (".", {".asf.yaml": ASF, ".nojekyll": ""}, None),
        (".", {".asf.yaml": "publish: {subdir: pods}", "README.md": "https://peas.apache.org/"}, None),
    ],
)
def test_an_address_from_the_remote_counts_where_the_project_mentions_it(project, root, files, url):
    git(project.root, "init")
    git(project.root, "remote", "add", "origin", "https://github.com/owner/peas-site")
    assert getattr(claim_by_remote(lay_out(project, files), BuiltSite(Path(root))), "url", None) == url


def test_a_mere_trace_of_a_host_never_turns_a_login_off(project):
    assert "host" not in guessed(
        project.add("index.html"), {"CNAME": "e.test", "staff/.htaccess": "Require valid-user"}
    )


def test_the_names_that_spare_loading_a_host_are_those_of_its_signs():
    assert {name: tuple(sign.name for sign in host_named(name).signs) for name in HOST_NAMES} == SIGN_NAMES
