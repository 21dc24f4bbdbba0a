"""The manual agrees with the code. The recipes for deploys, hooks and watches run beside their features' tests."""

import os
import re
import shutil
import subprocess
import sys
from http.server import BaseHTTPRequestHandler
from pathlib import Path

import pytest

import fsmap
from fsmap.commands.app import COMMANDS
from fsmap.settings.loading import is_list_setting, load_settings
from fsmap.settings.model import key_of
from tests.dates.support import shell
from tests.end_to_end.generators.projects import check_out
from tests.support import LONG_AGO, PROJECT, Site, posix_only, program, run

PAGES = [PROJECT / "README.md", PROJECT / "CHANGELOG.md", *sorted((PROJECT / "docs").glob("*.md"))]


def text_of(name):
    return (PROJECT / name).read_text(encoding="utf-8")


def blocks(name, language):
    found = re.findall(rf"^ *```{language}\n(.*?)^ *```", text_of(name), re.MULTILINE | re.DOTALL)
    assert found
    return found


@pytest.fixture
def public(tmp_path):
    """The sample site, as the manual's examples know it."""
    root = Path(shutil.copytree(PROJECT / "sample_site", tmp_path / "public"))
    for number, path in enumerate(sorted(root.rglob("*.*"))):
        path.write_bytes(path.read_bytes().replace(b"seeds.example", b"example.com"))
        os.utime(path, (LONG_AGO, LONG_AGO + number * 3600))
    return Site(root)


def test_the_reference_has_every_setting_with_its_default():
    rows = re.findall(r"^\| `([a-z-]+)`( …)? \|([^|]*)\|", text_of("docs/settings.md"), re.MULTILINE)
    fields = {key_of(name): (name, field) for name, field in fsmap.Settings.model_fields.items()}
    assert [key for key, _, _ in rows] == list(fields)
    for key, is_list, default in rows:
        name, field = fields[key]
        assert bool(is_list) == (is_list_setting(name) and name != "rules"), key
        if key in ("root", "base-url", "host", "lastmod", "previous-in-ci"):
            assert default.strip() == "worked out"
        elif field.default in (None, ()):
            assert "`" not in default, key
        else:
            value = ", ".join(field.default) if is_list_setting(name) else str(field.default).lower()
            assert default.strip() == f"`{value}`"


def test_the_manuals_commands_use_real_flags():
    helps = [run("--help"), *(run(name, "--help-all") for name in COMMANDS)]
    flags = set(re.findall(r"--[a-z-]+", "".join(each.stdout for each in helps)))
    for page in PAGES:
        for command in re.findall(r"fsmap [a-z]+ [^`\n|#&]*", text_of(page)):
            assert set(re.findall(r"--[a-z][a-z-]+", command)) <= flags, f"{page.name}: {command}"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.relative_to(PROJECT).as_posix())
def test_links_lead_somewhere(page):
    for file, anchor in re.findall(r"\]\((?!https:)([^)#]*)#?([^)]*)\)", text_of(page)):
        target = page.parent / (file or page.name)
        assert target.exists()
        if anchor:
            headings = re.findall(r"^#+ (.*)", text_of(target), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", each).lower().replace(" ", "-") for each in headings], file


def check_transcripts(page, folder):
    """A last line of … stands for the rest."""
    for block in blocks(page, "console"):
        for command, printed in re.findall(r"^\$ (.*)\n((?:[^$].*\n)*)", block, re.MULTILINE):
            lines = [each for each in shell(f"{command} 2>&1", folder).stdout.splitlines() if "hint[" not in each]
            expected = printed.removesuffix("…\n").splitlines()
            assert (lines[: len(expected)] if printed.endswith("…\n") else lines) == expected


@posix_only
@pytest.mark.parametrize(
    ("page", "settings"),
    [("docs/commands.md", ""), ("docs/setup.md", 'root = "public"\nbase-url = "https://example.com"')],
)
def test_transcripts_are_what_the_commands_print(page, settings, public):
    Path("fsmap.toml").write_text(settings)
    check_transcripts(page, ".")


@posix_only
def test_the_redirects_example(public):
    Path("fsmap.toml").write_text(
        'root = "public"\nbase-url = "https://example.com"\nhost = "netlify"\nlastmod = "content"'
    )
    check_transcripts("docs/keep-addresses.md", ".")


@posix_only
def test_the_readmes_example(tmp_path):
    program("hugo")
    check_out("hugo", folder := tmp_path / "project")
    (folder / "hugo.toml").write_text((folder / "hugo.toml").read_text().replace("e.test", "seeds.example"))
    check_transcripts("README.md", folder)


def check_output(page, *arguments):
    """Check that this command prints each line of the page's first block of text."""
    expected = blocks(page, "text")[0].splitlines()
    done = run(*arguments, "--base-url", "https://example.com")
    printed = (done.stdout + done.stderr).splitlines()
    assert [line for line in expected if not line.startswith("$ ") and line not in printed] == [], printed


@posix_only
def test_the_example_of_a_hosts_responses(tmp_path):
    site = Site(tmp_path / "public").add("index.html", "posts/peas.html")
    site.write("_redirects", "/blog/* /posts/:splat 301")
    url = "https://example.com/blog/peas.html"
    check_output("docs/hosts.md", "explain", url, "--root", "public", "--host", "cloudflare")


@posix_only
def test_the_example_of_dead_links(tmp_path):
    site = Site(tmp_path / "public").add("about.html")
    site.write("index.html", "<title>Home</title>" + "\n" * 11 + '<a href="about.html">Us</a> <a href="news/">News</a>')
    site.write("news/index.html", "<title>News</title>" + "\n" * 8 + '<a href="/about.html">About us</a>')
    run("build", "public", "--base-url", "https://example.com", "--lastmod", "content")
    (site.root / "about.html").rename(site.root / "story.html")
    check_output("docs/links.md", "links", "public")


@posix_only
def test_the_example_of_a_finding(tmp_path):
    entries = [f"<url><loc>https://example.com/{number}</loc></url>" for number in range(19)]
    entries[12] = entries[12].replace("</url>", "<lastmod>08/01/2024</lastmod></url>")
    lines = ['<urlset xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">', *entries, "</urlset>"]
    Site(tmp_path / "public").write("sitemap.xml", "\n".join(lines))
    check_output("docs/validate.md", "validate", "public/sitemap.xml")


def test_the_python_example(public):
    (example,) = blocks("docs/commands.md", "python")
    done = subprocess.run([sys.executable, "-c", example], capture_output=True, text=True, timeout=120)
    assert (done.stdout, done.stderr) == ("20 ['sitemap.xml']\n[]\n", "")


def test_the_settings_example(public):
    Path("fsmap.toml").write_text(blocks("docs/settings.md", "toml")[0])
    assert fsmap.build(load_settings({})).urls == 20
    assert public.parts()["sitemap.xml"].count(b"<changefreq>daily</changefreq><priority>0.8</priority>") == 3


@posix_only
def test_the_languages_example(public):
    assert shell(*blocks("docs/extensions.md", "sh")[:1], ".").returncode == 0
    text = public.parts()["sitemap.xml"]
    assert text.count(b'hreflang="de" href="https://example.com/de/visit.html"') == 2
    assert b"<image:loc>https://example.com/img/bean.svg<" in text


@posix_only
def test_moving_from_another_tool(public):
    entries = "".join(
        f"<url><loc>https://example.com/{name}</loc><lastmod>2019-05-06</lastmod></url>"
        for name in ("about.html", "404.html")
    )
    public.write("sitemap.xml", f'<urlset xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">{entries}</urlset>')
    compare, build = blocks("docs/moving.md", "sh")
    assert re.findall(r"^removed +(\S+)", shell(compare, ".").stdout, re.MULTILINE) == ["https://example.com/404.html"]
    assert shell(build, ".").returncode == 0
    assert public.dates()["https://example.com/about.html"] == "2019-05-06"


@posix_only
def test_getting_found(public, serve):
    requests = []

    class Engine(BaseHTTPRequestHandler):
        def do_POST(self):
            requests.append(self.path + self.rfile.read(int(self.headers.get("Content-Length", 0))).decode())
            self.send_response(200)
            self.end_headers()

        do_GET = do_POST

    engine = serve(Engine)
    Path("fsmap.toml").write_text(f'root = "public"\nbase-url = "https://example.com"\nindexnow-endpoint = "{engine}"')
    for block in blocks("docs/getting-found.md", "sh"):
        script = re.sub("rsync .*", "", block).replace("https://engine.example", engine)
        key = {"FSMAP_INDEXNOW_KEY": "0123456789abcdef"} if "changes" in script else {}
        assert shell(script, ".", **key).returncode == 0
        public.add("new.html")
    assert "Sitemap: https://example.com/sitemap.xml" in (public.root / "robots.txt").read_text()
    submission, ping = requests
    assert '["https://example.com/new.html"]' in submission
    assert ping == "/ping?sitemap=https%3A%2F%2Fexample.com%2Fsitemap.xml"
