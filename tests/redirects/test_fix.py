"""`redirects --fix`, and the trial that each fix must pass."""

import json
from pathlib import Path

import pytest

from tests.commands.report.conftest import browser  # noqa: F401
from tests.end_to_end.generators.projects import check_out, generate
from tests.redirects.support import HOSTS_WITH_RULES, article, judged, move, publish, remove, verdicts
from tests.support import BASE, Site, files_in, run


def fix_list(site, targets, *flags):
    Path("list").write_text("\n".join(json.dumps({"url": url, "suggestion": new}) for url, new in targets.items()))
    return site.run("redirects", "--against", "list", "--fix", *flags)


def all_files():
    return {path: path.read_bytes() for path in Path().rglob("*") if path.is_file() and "home" not in path.parts}


@pytest.mark.parametrize("host", [*HOSTS_WITH_RULES, "github", "nginx"])
def test_each_spelling_is_fixed_and_a_second_run_changes_nothing(site, host):
    Path("firebase.json").write_text('{"hosting": {"public": "site"}}')
    publish(site, "old/b", host=host)
    move(site, "old", "new")
    assert site.run("redirects", "--fix", "--host", host).returncode == 0
    fixed = all_files()
    assert site.run("redirects", "--fix", "--host", host).returncode == 0 and all_files() == fixed
    Path("list").write_text("/old/b/\n/old/b\n/old/b/index.html")
    assert {target for _, target, _ in judged(site, "--host", host, "--against", "list")[1].values()} == {"/new/b/"}


@pytest.mark.parametrize(
    ("host", "name", "text"),
    [
        ("netlify", "site/_redirects", b"\xef\xbb\xbf# Caf\xe9\r\n/*   /index.html   200"),
        (
            "apache",
            "site/.htaccess",
            b"RewriteEngine On\nRewriteCond %{REQUEST_FILENAME} !-f\nRewriteRule ^. /index.html [L]",
        ),
        ("vercel", "vercel.json", b'{\r\n\t"x": {"redirects": ["]"]},\r\n\t"redirects": [ ]\r\n}'),
        ("vercel", "vercel.json", b'{"cleanUrls":true}'),
        ("azure", "staticwebapp.config.json", b'{"routes": [{"route": "/*", "headers": {"a": "b"}}]}'),
        ("firebase", "firebase.json", b'// two\n{"hosting": [{"public": "other"}, {"public": "site" /* ours */}]}'),
    ],
)
def test_the_rules_go_where_they_work_and_every_other_byte_stays(site, host, name, text):
    Path(name).write_bytes(text)
    site.write("a.html", article("a"))
    publish(site, host=host)
    move(site, "a.html", "b.html")
    assert site.run("redirects", "--fix", "--host", host).returncode == 0
    assert set(verdicts(site, "--host", host).values()) == {"redirected"}
    after = Path(name).read_bytes()
    cuts = [(text[:place], text[place:]) for place in range(len(text))]
    assert any(after.startswith(start) and after.endswith(end) for start, end in cuts)
    assert (b"\r" in text) == (after.count(b"\r\n") == after.count(b"\n"))
    assert host != "azure" or json.loads(after)["routes"][-1]["route"] == "/*"


def test_a_file_that_does_not_parse_is_left_alone(site):
    publish(site, "a", host="vercel")
    move(site, "a", "b")
    Path("vercel.json").write_text('{"redirects": [')
    before, done = all_files(), site.run("redirects", "--fix", "--host", "vercel")
    assert done.returncode == 2 and "does not parse" in done.stderr and all_files() == before


def test_without_firebase_json_rules_are_printed_but_no_file_is_made(site):
    publish(site, "a", host="firebase")
    move(site, "a", "b")
    assert '"destination": "/b/"' in site.run("redirects", "--suggest", "--host", "firebase").stdout
    before, done = all_files(), site.run("redirects", "--fix", "--host", "firebase")
    assert done.returncode == 2 and "Cannot find your firebase.json" in done.stderr and all_files() == before


def test_no_rule_sends_a_page_to_itself(site):
    Path("firebase.json").write_text('{"hosting": {"public": "site", "cleanUrls": true}}')
    publish(site, "deep", host="firebase")
    move(site, "deep/index.html", "deep.html")
    remove(site, "deep")
    assert fix_list(site, {"/deep/": "/deep"}, "--host", "firebase").returncode == 0
    assert site.run("list", "--host", "firebase").stdout.split() == [f"{BASE}/deep", f"{BASE}/"]


def test_an_address_that_only_its_query_tells_apart_gets_no_rule(site):
    publish(site, "a", "b")
    targets = {"/index.php?page=a": "/a/", "/index.php?page=b": "/b/", "/old/?utm_source=x": "/a/"}
    done = fix_list(site, targets, "--host", "netlify")
    assert done.returncode == 1 and "its path with any query" in done.stderr
    assert "php" not in (site.root / "_redirects").read_text() and "/old/ /a/ 301" in done.stderr


def test_azure_gets_no_second_route_for_one_path(site):
    Path("staticwebapp.config.json").write_text('{"routes": [{"route": "/x/index.html", "headers": {"a": "b"}}]}')
    publish(site, "a")
    assert "refuses a second rule" in fix_list(site, {"/x/": "/a/"}, "--host", "azure").stderr


def test_gitlab_gets_its_paths_decoded_and_nginx_each_location_once(site):
    publish(site, "a")
    fix_list(site, {"/caf%C3%A9/": "/a/", "/a%20b/": "/a/"}, "--host", "gitlab")
    assert {"/café/ /a/ 301", f"{BASE}/a%20b/ /a/ 301"} < set((site.root / "_redirects").read_text("utf-8").split("\n"))
    Path("list").write_text('{"url": "/c++.html", "suggestion": "/a/"}\n{"url": "/c%2B%2B.html", "suggestion": "/a/"}')
    assert site.run("redirects", "--against", "list", "--host", "nginx", "--suggest").stdout.count("location") == 1


def test_a_rule_is_not_offered_if_it_would_wake_others_that_harm_a_page(site):
    site.write(".htaccess", "RewriteRule ^a/$ /elsewhere [R,L]")
    publish(site, "a", "é", host="apache")
    done = fix_list(site, {"/x/": "/é/"}, "--host", "apache")
    assert done.returncode == 1 and f"the listed {BASE}/a/ would answer 302" in done.stderr


def test_no_stub_collides_with_a_file_or_lies_under_a_mount(site, tmp_path):
    Site(tmp_path / "shop").add("kept.html")
    publish(site.add("guide.html"), "a")
    done = fix_list(site, {"/guide.html/": "/a/", "/shop/x/": "/a/"}, "--host", "github", "--mount", "/shop=shop")
    assert "guide.html is in the way" in done.stderr and "a mounted folder" in done.stderr and done.returncode == 1


@pytest.mark.parametrize("host", HOSTS_WITH_RULES)
@pytest.mark.parametrize("target", ["https://www.e.test/a/", "https://other.test/x?y=1", "/a/#sowing"])
def test_a_chosen_target_is_written_as_given(site, host, target):
    Path("firebase.json").write_text('{"hosting": {"public": "site"}}')
    publish(site, "a")
    done = fix_list(site, {"/x/": target}, "--host", host)
    assert done.returncode == 0 and target in done.stderr.partition("Added")[2]


def test_a_stub_passes_a_fragment_on(site, serve, browser):  # noqa: F811
    publish(site, "a")
    fix_list(site, {"/x/": "/a/", "/y/": "/a/#own"}, "--host", "github")
    address, tab = serve(files_in(site.root)), browser.new_page()
    for start, end in (("/x/#sowing", "/a/#sowing"), ("/x/", "/a/"), ("/y/#sowing", "/a/#own")):
        tab.goto(address + start, wait_until="commit")
        tab.wait_for_url(address + end)


def test_a_numbered_prefix_may_change_and_the_same_content_beats_a_spelling(site):
    site.write("05-drop.html", article("drop"))
    site.write("Pests.html", article("pests"))
    publish(site)
    (site.root / "05-drop.html").unlink()
    site.write("06-drop.html", article("rewritten"))
    move(site, "Pests.html", "slugs.html")
    site.write("pests.html", article("something else"))
    suggestions = {url: new for url, (_, _, new) in judged(site)[1].items()}
    assert suggestions == {"/05-drop.html": "/06-drop.html", "/Pests.html": "/slugs.html"}


@pytest.mark.parametrize(
    ("host", "rules", "cause"),
    [
        ("cloudflare", "/w/* /a/ 301\n" * 100 + "/x /a/ 301", "ignores _redirects:101: the file has too many rules"),
        ("gitlab", "/x /a/ 301\n/y /a/ 301 # moved", "_redirects:2 is not just an old path, a new path and a status"),
        ("gitlab", "/caf%C3%A9 /a/ 301", "without percent signs"),
    ],
    ids=["limit", "comment", "escape"],
)
def test_a_rule_that_the_host_drops_is_a_broken_address(site, host, rules, cause):
    publish(site, "a")
    site.write("_redirects", rules)
    done = site.run("redirects", "--host", host)
    assert done.returncode == 1 and cause in done.stdout


def test_a_target_that_lacks_the_base_path_draws_a_hint(site):
    site.add("a.html").write("_redirects", "/docs/x /a.html 301")
    assert "redirect-lacks-base" in run("redirects", site.root, "-u", f"{BASE}/docs/").stderr


@pytest.mark.parametrize(
    ("text", "code"),
    [('{"url": ' + "[" * 100_000, 2), ("/a" * 50_000, 2), ("/a" * 4000, 1)],
    ids=["deep", "long", "steps"],
)
def test_odd_lists_get_a_clear_answer(site, text, code):
    publish(site)
    site.write(".htaccess", "Redirect /x /")
    Path("list").write_text(text)
    assert site.run("redirects", "--against", "list").returncode == code


def test_it_writes_nothing_where_it_cannot_tell_the_source(site):
    site.write("index.html", '<meta name="generator" content="Hugo 0.120">')
    site.write("a.html", article("a"))
    site.build()
    move(site, "a.html", "b.html")
    for host in ("netlify", "github"):
        before, done = all_files(), site.run("redirects", "--fix", "--host", host)
        assert done.returncode == 2 and "Cannot tell" in done.stderr and all_files() == before


@pytest.mark.parametrize("host", ["netlify", "github"])
@pytest.mark.parametrize(
    ("name", "page"), [("hugo", "content/about.md"), pytest.param("eleventy", "about.md", marks=pytest.mark.installs)]
)
def test_a_rename_a_fix_and_a_clean_rebuild_leave_no_broken_address(tmp_path, name, page, host):
    folder = tmp_path / "project"
    check_out(name, folder)
    if name == "eleventy":
        config = folder / "eleventy.config.js"
        config.write_text(config.read_text().replace("{\n", '{\n  config.addPassthroughCopy({ "public": "/" });\n', 1))

    def rebuild():
        remove(Site(folder), *(each for each in ["public" if name == "hugo" else "_site"] if (folder / each).exists()))
        generate(name, folder)

    def fsmap(*arguments):
        return run(*arguments, "--host", host, cwd=folder)

    rebuild()
    fsmap("build")
    move(Site(folder), page, page.replace("about", "story"))
    rebuild()
    assert "redirects --host" in fsmap("build").stderr
    assert fsmap("redirects").returncode == 1
    assert fsmap("redirects", "--fix").returncode == 0
    rebuild()
    assert fsmap("redirects").returncode == 0
