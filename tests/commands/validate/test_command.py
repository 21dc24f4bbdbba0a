import gzip
import json
import subprocess

import pytest

from tests.commands.validate.support import HEAD, url, urlset
from tests.support import BASE, linux_only, program, run

MEMORY_CAP = 256 << 20


def test_findings_are_grouped_with_file_line_and_fix(site):
    site.write("s.xml", urlset(f"{BASE}/#top", *(f"{BASE}/a {n}" for n in range(5))))
    done = run("validate", "s.xml", cwd=site.root)
    assert (done.returncode, done.stderr) == (1, "Checked 6 URLs in 1 file: 5 errors, 1 warning.\n")
    assert done.stdout.splitlines()[:6] == [
        "error: A URL holds a character that must be escaped [url-escaping]",
        *(f"  s.xml:{n + 4}: ' ' should be %20 in {BASE}/a {n}" for n in range(3)),
        "  and 2 more (see --verbose)",
        "  fix: Percent-encode it.",
    ]
    assert "s.xml:8:" in run("validate", "s.xml", "--verbose", cwd=site.root).stdout


def test_advice_fails_only_when_strict(site):
    site.write("s.txt", f"{BASE}/\n{BASE}/\n")
    lenient, strict = (run("validate", "s.txt", "--json", *flags, cwd=site.root) for flags in ([], ["--strict"]))
    assert (lenient.returncode, strict.returncode) == (0, 1)
    assert json.loads(lenient.stdout) == {
        "valid": True,
        "sitemaps": 1,
        "urls": 2,
        "pages": 0,
        "errors": 0,
        "warnings": 1,
        "findings": [
            {
                "rule": "duplicate",
                "severity": "warning",
                "message": "A URL is listed more than once",
                "fix": "List it once.",
                "count": 1,
                "examples": [{"file": "s.txt", "line": 2, "detail": f"{BASE}/ is also at s.txt:1"}],
            }
        ],
    }


@pytest.mark.parametrize(("base", "code"), [("/docs", 0), ("/docs/s.xml", 0), ("/blog/", 1)])
def test_base_url_says_where_a_file_is_served(site, base, code):
    assert run("validate", site.write("s.xml", urlset(f"{BASE}/docs/a")), "-u", BASE + base).returncode == code


def test_a_sitemap_that_cannot_be_had_is_not_a_finding(server):
    for arguments, code, words in [
        (["gone.xml"], 2, "gone.xml does not exist"),
        (["s.xml", "-u", "e.test"], 2, "not a web address"),
        ([server.url, "-u", BASE], 2, "--base-url is for a file"),
        ([f"{server.url}/gone.xml"], 3, "answers HTTP 404"),
    ]:
        done = run("validate", *arguments)
        assert (done.returncode, done.stdout) == (code, "")
        assert words in done.stderr


def test_a_sitemap_cannot_drive_the_terminal(site):
    assert "\x1b" not in (shown := run("validate", site.write("s.txt", f"{BASE}/\x1b[2J")).stdout)
    assert "\\x1b[2J" in shown


def gzip_bomb(start, filler, megabytes):
    return gzip.compress(start.encode()) + gzip.compress(filler * ((1 << 20) // len(filler))) * megabytes


def entity_bomb():
    entities = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(10))
    return urlset(url("&e10;")).replace(HEAD, f'{HEAD}<!DOCTYPE urlset [<!ENTITY e0 "boom">{entities}]>')


@linux_only
@pytest.mark.parametrize(
    ("rule", "bomb"),
    [
        ("too-large", lambda: gzip_bomb("<urlset>", b" ", 1024)),
        ("too-large", lambda: gzip_bomb("<urlset>", b"<a/>", 1024)),
        ("too-large", lambda: gzip_bomb("<urlset>", b"<a>", 1024)),
        ("too-large", lambda: gzip_bomb("", b"\0", 1024)),
        # Just under the size limit, these reach the parser.
        ("too-many-errors", lambda: gzip_bomb("<urlset>", b"<url>" + b"<a/>" * 19_000 + b"</url>", 49)),
        ("too-many", lambda: gzip_bomb("<urlset>", b"<a/>", 49)),
        ("not-a-sitemap", lambda: gzip_bomb("<urlset>", b"<a>", 49)),
        ("not-a-sitemap", lambda: gzip_bomb("", b"\0", 49)),
        ("entities", entity_bomb),
    ],
)
def test_a_bomb_is_refused_in_little_memory(site, rule, bomb):
    import resource

    def cap_memory():
        resource.setrlimit(resource.RLIMIT_AS, (MEMORY_CAP, MEMORY_CAP))

    done = run("validate", site.write("bomb", bomb()), preexec_fn=cap_memory)
    assert done.returncode == 1
    assert f"[{rule}]" in done.stdout


def test_mkdocs_output_is_accepted(site):
    site.write("mkdocs.yml", f"site_name: t\nsite_url: {BASE}/docs/\n")
    for name in ("index", "a b", "é/c"):
        site.write(f"docs/{name}.md", "# t")
    subprocess.run([program("mkdocs"), "build", "--quiet"], cwd=site.root, check=True)
    for name in ("sitemap.xml", "sitemap.xml.gz"):
        done = run("validate", site.root / "site" / name, "-u", f"{BASE}/docs/", "--strict")
        assert (done.returncode, done.stderr) == (0, "Checked 3 URLs in 1 file: no problems.\n")


@pytest.mark.parametrize(("languages", "files"), [("", 1), ("[languages.en]\nweight=1\n[languages.de]\nweight=2", 3)])
def test_hugo_output_is_accepted(site, languages, files):
    site.write("config.toml", f'baseURL = "{BASE}/"\n{languages}')
    for name in ("single", "list"):
        site.write(f"layouts/_default/{name}.html", "{{ .Title }}")
    for name in ("a.md", "a.de.md", "posts/é b.md"):
        site.write(f"content/{name}", "---\ntitle: t\ndate: 2024-01-08T09:30:00+01:00\n---\n")
    subprocess.run([program("hugo"), "--quiet", "--cacheDir", site.root / "cache"], cwd=site.root, check=True)
    done = run("validate", site.root / "public/sitemap.xml", "-u", BASE, "--json")
    assert (done.returncode, json.loads(done.stdout)["sitemaps"]) == (0, files)
