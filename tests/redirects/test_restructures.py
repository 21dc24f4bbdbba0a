"""Random sites are restructured and fixed, and then the hosts' own code is asked about every address."""

import json
import shutil
import subprocess
from pathlib import Path
from tempfile import TemporaryDirectory
from urllib.parse import unquote

import pytest
from hypothesis import example, given, settings, strategies

from fsmap.standards.urls import resolve
from tests.end_to_end.clients.conftest import running_nginx
from tests.hosts.apache import Apache, running_apache
from tests.hosts.conftest import responses
from tests.hosts.test_own_code import script  # noqa: F401
from tests.redirects.support import HOSTS_WITH_RULES, article
from tests.support import BASE, posix_only, program, run, temporary_site

pytestmark = posix_only

NAMES = ["a", "b", "B", "deep", "café", "a b", "c++", "v1.2", "it's"]
names = strategies.sampled_from(NAMES)
paths = strategies.builds(
    "{}{}{}".format,
    strategies.sampled_from(["", "old/", "deep/"]),
    names,
    strategies.sampled_from([".html", "/index.html"]),
)
# For each page, where it is and where it goes.
restructures = strategies.lists(
    strategies.tuples(paths, paths), min_size=2, max_size=6, unique_by=(lambda pair: pair[0], lambda pair: pair[1])
)
EVERY_NAME_MOVES = [
    *((f"old/{name}.html", f"new/{name}/index.html") for name in NAMES),
    *((f"was/{name}/index.html", f"now/{name}.html") for name in NAMES),
]
RULES = {  # the file of each host, with a rule that is there already
    "netlify": ("_redirects", "/ancient / 301\n/old/* /index.html 404\n"),
    "cloudflare": ("_redirects", "/ancient / 301\n/w/* / 302\n"),
    "gitlab": ("_redirects", "/ancient / 301\n"),
    "vercel": ("vercel.json", '{"cleanUrls": true, "routes": [], "redirects": [{"source": "/w", "destination": "/"}]}'),
    "firebase": ("firebase.json", '{"hosting": {"public": ".", "cleanUrls": true}}'),
    "azure": ("staticwebapp.config.json", '{"routes": [{"route": "/*", "headers": {"a": "b"}}]}'),
    "apache": (".htaccess", "Redirect 301 /ancient /\n"),
    "nginx": ("unused", ""),
    "github": ("unused", ""),
}


def fixed(site, host, moves):
    """Restructure and fix the site. Returns what each address should lead to, and any rules that were printed."""
    flags = [site.root, "-u", BASE, "--host", host, "--extra-urls", "extra"]
    Path("extra").write_text("/shop?item=7\n/shop?item=8")
    site.add("index.html").write(*RULES[host])
    site.write("netlify.toml", "[build.processing.html]\npretty_urls = false")  # of which its matcher knows nothing
    for number, (old, _) in enumerate(moves):
        site.write(old, article(f"page {number}"))
    run("build", *flags, "--lastmod", "content")
    for path in site.root.iterdir():
        if path.is_dir():
            shutil.rmtree(path)
        elif path.suffix == ".html" and path.name != "index.html":
            path.unlink()
    for number, (_, new) in enumerate(moves):
        site.write(new, article(f"page {number}"))
    Path("extra").write_text("/shop?item=8")

    listed = [url for url in run("list", *flags).stdout.split() if "?" not in url]
    done = run("redirects", *flags, *(["--suggest"] if host == "nginx" else ["--fix", "--json"]), "--verbose")
    found = map(json.loads, (run("redirects", *flags, "--json") if host == "nginx" else done).stdout.splitlines())
    refused = done.stderr.partition("not-fixed")[2]
    targets = {each["url"]: each["suggestion"] for each in found if each["suggestion"]}
    targets = {
        url: new for url, new in targets.items() if f" {url.removeprefix(BASE).removesuffix('.html')}" not in refused
    }
    return targets, listed, done.stdout


def check(ask, targets, listed):
    """`ask` gives the status of a URL, and where it redirects to."""
    for url in listed:
        assert ask(url)[0] == 200, url
    for url, target in targets.items():
        at = url
        for _ in range(5):
            status, location = ask(at)
            at = resolve(location, at) if location else at
        assert (status, unquote(at)) == (200, unquote(target)), url


def asking(server):
    def ask(url):
        status, location, _ = server.answer(url.removeprefix(BASE))
        return status, location and "/" + location.split("/", 3)[3] if "//" in location else location

    return ask


@pytest.mark.long
@pytest.mark.parametrize("host", [*HOSTS_WITH_RULES, "github"])
@settings(max_examples=10)
@given(moves=restructures)
@example(moves=EVERY_NAME_MOVES)
def test_by_our_model(host, moves):
    with temporary_site() as site:
        targets, listed, _ = fixed(site, host, moves)
        Path("list").write_text("\n".join(targets) or "/")
        lines = run("redirects", site.root, "-u", BASE, "--host", host, "--against", "list", "--json").stdout
        reached = {each["url"]: unquote(each["target"]) for each in map(json.loads, lines.splitlines())}
        assert reached == {url: unquote(target) for url, target in targets.items()}
        assert {answer.status for answer in responses(site.settings(host=host, cache=False), listed)} == {200}


@pytest.mark.long
@settings(max_examples=12)
@given(moves=restructures)
@example(moves=EVERY_NAME_MOVES)
def test_on_a_real_apache(moves):
    with temporary_site() as site, running_apache() as apache:
        targets, listed, _ = fixed(site, "apache", moves)
        shutil.copytree(site.root, apache.root, dirs_exist_ok=True)
        check(asking(apache), targets, listed)


@pytest.mark.long
@settings(max_examples=12)
@given(moves=restructures)
@example(moves=EVERY_NAME_MOVES)
def test_on_a_real_nginx(moves):
    with temporary_site() as site, TemporaryDirectory() as folder:
        targets, listed, rules = fixed(site, "nginx", moves)
        with running_nginx(site.root, Path(folder, "nginx"), rules) as address:
            check(asking(Apache(site.root, int(address.rpartition(":")[2]))), targets, listed)


@pytest.mark.installs
@pytest.mark.parametrize("host", ["netlify", "cloudflare", "vercel", "firebase", "azure"])
@settings(max_examples=8)
@given(moves=restructures)
@example(moves=EVERY_NAME_MOVES)
def test_by_the_hosts_own_code(script, host, moves):  # noqa: F811
    with temporary_site() as site:
        targets, listed, _ = fixed(site, host, moves)
        files = [path.relative_to(site.root).as_posix() for path in site.root.rglob("*.html")]
        answers = {}

        def ask_about(urls):
            asked = {"root": str(site.root), "files": files, "rules": (site.root / RULES[host][0]).read_text()}
            question = {"host": host, "sites": [asked | {"paths": [url.removeprefix(BASE) for url in urls]}]}
            done = subprocess.run([program("node"), script], input=json.dumps(question), capture_output=True, text=True)
            assert done.returncode == 0, done.stderr
            answers.update(
                (url, tuple(answer[:2])) for url, answer in zip(urls, json.loads(done.stdout)[0], strict=True)
            )

        ask_about([*targets, *listed])
        check(lambda url: answers[url] if url in answers else ask_about([url]) or answers[url], targets, listed)
