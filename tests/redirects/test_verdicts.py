"""What `fsmap redirects` says of each address."""

import gzip
import json
from pathlib import Path

import pytest

from tests.redirects.support import (
    HOSTS_WITH_RULES,
    article,
    judged,
    move,
    publish,
    remove,
    stub,
    verdicts,
    write_rules,
)
from tests.support import BASE, page, run


@pytest.mark.parametrize("host", [*HOSTS_WITH_RULES, "github"])
def test_a_restructure_gets_the_same_verdicts_on_every_host(site, host):
    publish(site, "good", "chain", "dead", "loop", "lost", "stays", host=host)
    for name in ("good", "chain", "lost"):
        move(site, name, f"new/{name}")
    remove(site, "dead", "loop")
    pairs = [("/good/", "/new/good/"), ("/chain/", "/via/"), ("/via/", "/new/chain/"), ("/dead/", "/nowhere/")]
    pairs += [("/loop/", "/pool/"), ("/pool/", "/loop/")]
    if host == "github":
        for old, new in pairs:
            site.write(f"{old[1:]}index.html", stub(new))
    else:
        write_rules(site, host, pairs)
    code, found = judged(site, "--host", host)
    slash = lambda path: path and path.removesuffix("index.html").rstrip("/") + "/"  # noqa: E731
    assert {slash(url): (verdict, slash(target), new) for url, (verdict, target, new) in found.items()} == {
        "/good/": ("redirected", "/new/good/", None),
        "/chain/": ("redirected", "/new/chain/", None),
        "/dead/": ("dead-end", "/nowhere/", None),
        "/loop/": ("loop", None, None),
        "/pool/": ("loop", None, None),
        "/lost/": ("missing", None, "/new/lost/"),
    }
    assert code == 1 and len(found) == 6


@pytest.mark.parametrize(
    ("rules", "verdict"),
    [
        ("/old/ https://other.test/ 301", "redirected"),
        ("/old/ /paper.pdf 301", "redirected"),
        ("/old/ /search?q=old 301", "redirected"),  # an extra URL
        ("/old/ /search?q=other 301", "dead-end"),
        ("/old/ /stays/index.html 200", "served"),
        ("/old/ https://backend.test/old 200", "served"),
        ("/old/ / 403", "served"),
        ("/old/ / 410", "gone"),
        ("/old/ /older/ 301\n/older/ / 410", "dead-end"),
        ("/old/ /stays/ 302 Country=fr", "unknown"),
        ("/old/ / 404", "missing"),
        ("/* /index.html 200", "missing"),
        ("/* / 301", "missing"),
        ("/* /index.html 200\n/old/ /stays/ 301", "missing"),
        ("/old/ /older/ 301\n/* /index.html 200", "dead-end"),
        ("/old/ / 301\n/* /index.html 200!", "redirected"),
        ("/old/* /stays/ 301", "redirected"),
    ],
)
def test_each_kind_of_rule(site, rules, verdict):
    publish(site, "old", "stays")
    remove(site, "old")
    site.write("paper.pdf", "%PDF")
    site.write("_redirects", rules)
    Path("urls.txt").write_text("/search?q=old")
    code, found = judged(site, "--host", "netlify", "--extra-urls", "urls.txt")
    assert (code, found["/old/"][0]) == (verdict in ("missing", "dead-end"), verdict)


def test_a_page_that_is_only_unlisted_is_served_and_edits_are_no_concern(site):
    publish(site, "hidden", "excluded", "edited")
    site.write("hidden/index.html", page(head='<meta name="robots" content="noindex">'))
    site.write("edited/index.html", article("something else"))
    site.write("new.html")
    before = site.parts()
    assert judged(site, "--exclude", "/excluded/") == (
        0,
        dict.fromkeys(["/excluded/", "/hidden/"], ("served", None, None)),
    )
    assert site.parts() == before


def test_a_spelling_that_the_host_redirects_before_it_looks_is_missing_and_no_dead_end(site):
    site.add("index.html", "a.html").build()
    (site.root / "a.html").unlink()
    Path("vercel.json").write_text('{"cleanUrls": true}')
    assert verdicts(site, "--host", "vercel") == {"/a.html": "missing"}


def test_rules_and_stubs_guard_addresses_that_left_long_ago(site):
    site.write("_redirects", "/ancient /page/ 301\n/fine / 301\n/wild/* /nowhere 301\n/shop id=:id /page/ 301")
    site.write("older/index.html", stub("../page/"))
    site.write("only-rules/.htaccess", "Redirect 301 /only-rules/a.html /page/")
    publish(site, "page")
    assert judged(site) == (0, {})
    move(site, "page", "moved/page")
    site.build()
    dead_ends = dict.fromkeys(["/ancient", "/older/", "/only-rules/a.html"], "dead-end")
    assert verdicts(site) == {"/page/": "missing", **dead_ends}


def test_chains_and_temporary_redirects_are_hints(site):
    publish(site, "a", "b", "c")
    remove(site, "a", "b")
    site.write("_redirects", "/a/ /b/ 301\n/b/ /c/ 302\n/promo /c/ 302")
    done = site.run("redirects", "--host", "netlify", "--strict")
    assert done.returncode == 0
    chain, temporary = f"{BASE}/a/ (_redirects:1)", f"{BASE}/a/ (_redirects:2), {BASE}/b/ (_redirects:2)"
    assert f"(send it straight to its page with a 301): {chain}, {temporary}\n" in done.stderr
    assert f"redirected  {BASE}/b/  302 to {BASE}/c/ (_redirects:2), then 200 with c/index.html\n" in done.stdout


@pytest.mark.parametrize(
    ("patterns", "waived"),
    [
        (["/tags/"], {"tags", "tags/a", "tags/caf%C3%A9"}),
        (["/tags/*", "!/tags/a/"], {"tags/caf%C3%A9"}),
        (["café"], {"tags/caf%C3%A9"}),
        ([f"{BASE}/docs/tags/caf%C3%A9/"], {"tags/caf%C3%A9"}),
        (["/docs/tags/a"], {"tags/a"}),
        (["/"], {""}),
    ],
)
def test_gone_waives_what_it_matches_and_not_what_leads_there(site, patterns, waived):
    publish(site, "tags", "tags/a", "tags/café", "to-tags", "stays", base_url=f"{BASE}/docs")
    remove(site, "tags", "to-tags")
    (site.root / "index.html").unlink()
    site.write("to-tags/index.html", stub("/docs/tags/a/"))
    found = verdicts(site, "-u", f"{BASE}/docs", *(word for each in patterns for word in ("--gone", each)))
    assert {url.removeprefix("/docs/").rstrip("/") for url, verdict in found.items() if verdict == "gone"} == waived
    assert found["/docs/to-tags/"] == "dead-end" and len(found) == 5


def test_a_bad_gone_pattern_is_refused_before_it_is_needed(site):
    done = site.add("a.html").run("build", "--gone", "[z-a")
    assert done.returncode == 2 and "--gone: cannot parse the pattern `[z-a`" in done.stderr


@pytest.mark.parametrize(
    ("name", "data"),
    [
        (
            "404s.csv",
            b"\xef\xbb\xbfURL,Last crawled\r\nhttp://www.e.test/old/,2024-01-08\r\nhttps://e.test/,2024-01-08\r\n",
        ),
        ("urls.txt", b"# from the log\n/old/\n/\n"),
        ("lines.jsonl", b'{"url": "/old/"}\n\n{"url": "https://e.test/"}\n'),
        ("old.xml.gz", gzip.compress(b"<urlset><url><loc>https://e.test/old/</loc></url></urlset>", mtime=0)),
        ("saved", b"\n<urlset><url><loc>https://e.test/old/</loc></url></urlset>"),
    ],
)
def test_against_a_list_or_a_sitemap(site, name, data):
    publish(site)
    Path(name).write_bytes(data)
    code, found = judged(site, "--against", name)
    assert (code, [verdict for verdict, _, _ in found.values()]) == (1, ["missing"])
    assert next(iter(found)).endswith("/old/")


def test_another_sites_address_is_unknown(site):
    publish(site)
    Path("urls.txt").write_text("https://other.test/a\n")
    assert judged(site, "--against", "urls.txt") == (0, {"https://other.test/a": ("unknown", None, None)})
    assert "Cannot check a URL that is not under" in site.run("redirects", "--against", "urls.txt").stderr


@pytest.mark.parametrize(
    ("text", "error"),
    [
        ('{"url": "/a"}\n{"uri": "/b"}', 'list:2: this is not a line of JSON with a "url"'),
        ('{"url": 7}', 'list:1: this is not a line of JSON with a "url"'),
        (None, "There is no sitemap at list"),
    ],
)
def test_a_bad_list_is_an_error(site, text, error):
    publish(site)
    if text:
        Path("list").write_text(text)
    done = site.run("redirects", "--against", "list")
    assert done.returncode == 2 and error in done.stderr


def test_with_no_earlier_sitemap_it_says_that_it_could_miss_a_page(site):
    done = site.add("a.html").run("redirects")
    assert done.returncode == 0 and "Found no published sitemap" in done.stderr


def test_diff_and_the_report_show_where_a_removed_address_leads(site):
    publish(site, "good", "dead", "lost", "stays")
    remove(site, "good", "dead", "lost")
    site.write("_redirects", "/good/ /stays/\n/dead/ /lost/")
    assert site.run("diff").stdout.replace(BASE, "").splitlines() == [
        "removed   /dead/  dead-end: 301 to /lost/ (_redirects:2), then 404",
        "removed   /good/  redirected: 301 to /stays/ (_redirects:1), then 200 with stays/index.html",
        "removed   /lost/  missing: the file is gone",
    ]
    lines = [json.loads(line) for line in site.run("diff", "--json").stdout.replace(BASE, "").splitlines()]
    assert [(line["reason"], line.get("target")) for line in lines] == [
        ("missing", "/lost/"),
        ("missing", "/stays/"),
        ("missing", None),
    ]
    run("report", site.root, "-u", BASE)
    assert f"redirected: 301 to {BASE}/stays/" in Path("fsmap-report.html").read_text("utf-8")
