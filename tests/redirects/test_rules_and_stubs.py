"""The suggested rules and stub pages fix what was broken."""

import json
import os
import shutil
from pathlib import Path
from urllib.parse import quote, unquote

import pytest

from fsmap.hosts.host import host_named
from fsmap.hosts.patterns import PathPattern
from tests.hosts.apache import running_apache
from tests.redirects.support import (
    HOSTS_WITH_RULES,
    append_rules,
    article,
    judged,
    move,
    publish,
    remove,
    stub,
    verdicts,
    write_rules,
)
from tests.support import posix_only

ODD_NAMES = ["a b", "café", "it's (1)", "50%", "a+b&c=d", "$1;{x}", "[x]#y", "a!", "x.y"]
ODDER_NAMES = ["a\n* b 301", "*", ":name", 'say "x"', "a\\b", "a?b"] if os.name == "posix" else []


def restructure(site, host, names):
    """Moves a folder and a file of each name. One more page goes to a dead end. Returns old paths with their text."""
    for name in names:
        site.write(f"old/{name}.html", article(f"file {name}"))
    publish(site, "dead", *(f"old/{name}-in" if name != "*" else "old/sub/*" for name in names), host=host)
    before = set(site.urls()) - {"/"}
    move(site, "old", "new")
    move(site, "dead", "alive")
    if host in HOSTS_WITH_RULES:
        write_rules(site, host, [("/dead/", "/typo/")])
    return before


@pytest.mark.parametrize("host", HOSTS_WITH_RULES)
def test_the_rules_fix_each_address_and_no_other(site, host):
    before = restructure(site, host, ODD_NAMES + ODDER_NAMES)
    suggested = {url: new for url, (_, _, new) in judged(site, "--host", host)[1].items() if url in before}
    done = site.run("redirects", "--host", host, "--suggest")
    assert done.returncode == 1 and "Add these to " in done.stderr
    append_rules(site, host, done.stdout)
    Path("others.txt").write_text("/old/other\n/old/other/\n/old/sub/other/\n/b\n/old/xzy.html\n")
    assert set(verdicts(site, "--host", host, "--against", "others.txt").values()) == {"missing"}
    _, found = judged(site, "--host", host)
    unfixed = {
        url for url in before if found[url][0] != "redirected" or unquote(found[url][1]) != unquote(suggested[url])
    }
    wildcard = {"netlify": "/*", "cloudflare": "*", "gitlab": "*", "azure": "*"}.get(host)
    assert unfixed <= {url for url in before if wildcard and (wildcard in url or "/%3A" in url)}
    assert all(url in done.stderr.partition("not-fixed")[2] for url in sorted(unfixed)[:3])


@pytest.mark.parametrize(
    ("name", "destination"), [("café", "/café/"), ("a b", "/a b/"), ("50%", "/50%25/"), ("a#b", "/a%23b/")]
)
def test_a_destination_on_firebase_is_decoded_where_that_keeps_its_meaning(site, name, destination):
    publish(site, "old", host="firebase")
    move(site, "old", name)
    rule = site.run("redirects", "--host", "firebase", "--suggest").stdout.splitlines()[0]
    assert json.loads(rule.removesuffix(","))["destination"] == destination


@posix_only
def test_the_rules_work_on_a_real_apache(site):
    before = restructure(site, "apache", ODD_NAMES + ODDER_NAMES)
    suggested = {url: new for url, (_, _, new) in judged(site, "--host", "apache")[1].items()}
    append_rules(site, "apache", site.run("redirects", "--suggest").stdout)  # the file tells the host
    with running_apache() as apache:
        shutil.copytree(site.root, apache.root, dirs_exist_ok=True)
        for path in before:
            status, location, body = apache.answer(at := path)
            while status == 301:
                status, location, body = apache.answer(at := location.removeprefix("http://e.test"))
            assert (status, unquote(at)) == (200, unquote(suggested[path])) and b"All about" in body


@pytest.mark.parametrize(
    ("host", "style"), [("github", "keep"), ("github", "bare"), ("cloudflare", "bare"), ("none", "keep")]
)
def test_stubs_fix_each_address_and_are_not_listed(site, host, style):
    flags = ["--host", host, "--file-urls", style]
    for name in ODD_NAMES:
        site.write(f"old/{name}.html", article(name))
    site.write("old/paper.pdf", "%PDF")
    publish(site, "old/in", host=host, file_urls=style, ext="+pdf")
    before = site.urls()
    move(site, "old", "new")
    flags += ["--ext", "+pdf"]
    done = site.run("redirects", *flags, "--stubs", site.root)
    assert f"Wrote {len(before) - 1} redirect pages in" in done.stderr
    code, found = judged(site, *flags)
    assert code == 0 and {url: unquote(target) for url, (_, target, _) in found.items()} == {
        url: unquote(url.replace("old", "new")) for url in before[1:]
    }
    site.build(host=host, file_urls=style, ext="+pdf")
    assert site.urls() == [url.replace("old", "new") for url in before]


def test_a_stub_overwrites_nothing_and_stays_in_its_folder(site, tmp_path):
    publish(site, "a", "b")
    move(site, "a", "new/a")
    site.write("b/index.html", stub("/c/"))
    site.write("c/index.html", stub("/b/"))
    lines = [{"url": url, "suggestion": "/new/a/"} for url in ("/a/", "/b/", "/..%2Fout.html", "/d")]
    Path("list").write_text("\n".join(map(json.dumps, lines)))
    (mine := tmp_path / "stubs/a/index.html").parent.mkdir(parents=True)
    mine.write_text("mine")
    done = site.run("redirects", "--against", "list", "--stubs", "stubs")
    assert "Wrote 1 redirect page in stubs." in done.stderr and "/a/ (a/index.html is in the way)" in done.stderr
    assert mine.read_text() == "mine" and not list(tmp_path.rglob("*out.html"))
    assert sorted(path.parent.name for path in tmp_path.glob("stubs/**/*.html")) == ["a", "d"]


def test_a_suggestion_in_a_list_must_lead_to_a_page(site):
    publish(site, "a")
    Path("list").write_text('{"url": "/x", "suggestion": "/a/"}\n{"url": "/y", "suggestion": "/typo/"}')
    assert site.run("redirects", "--against", "list", "--host", "netlify", "--suggest").stdout.splitlines() == [
        "/x /a/ 301",
        "/x.html /a/ 301",
    ]


def test_it_says_where_a_rule_must_go_above_another(site):
    publish(site, "a")
    move(site, "a", "b")
    site.write("_redirects", "/* /index.html 200\n")
    done = site.run("redirects", "--suggest")
    assert done.stdout.startswith("/a/ /b/ 301\n") and "above any others" in done.stderr


def test_it_says_when_the_rules_would_pass_the_hosts_limit(site):
    publish(site, "a")
    move(site, "a", "b")
    site.write("_redirects", "".join(f"/x{number} / 301\n" for number in range(1000)))
    assert "GitLab's limit of 1,000 lines" in site.run("redirects", "--suggest", "--host", "gitlab").stderr
    assert "limit" not in site.run("redirects", "--suggest", "--host", "cloudflare").stderr


@pytest.mark.parametrize(
    ("flags", "error"),
    [([], "--suggest needs --host"), (["--host", "github"], "Use --stubs DIR"), (["--json"], "cannot go with --json")],
)
def test_rules_need_a_host_that_has_them(site, flags, error):
    publish(site, "a")
    remove(site, "a")
    done = site.run("redirects", "--suggest", *flags)
    assert (done.returncode, done.stdout) == (2, "") and error in done.stderr


@pytest.mark.parametrize("name", ODD_NAMES)
def test_an_apache_rule_for_an_odd_name_is_indexed_by_its_whole_path(name):
    """Otherwise each page would be tried against every such rule, and a build would take quadratic time."""
    path = quote(f"/old/{name}.html")
    write_redirect_match = host_named("apache").redirect_syntax.writers[0]
    [line] = write_redirect_match(path, "/new/", "https://e.test")
    assert PathPattern.of_regex(line.split()[2]).start == unquote(path, "latin-1")
