import json
import os
import shlex
from pathlib import Path

import pytest

from tests.redirects.support import article, remove, stub
from tests.support import BASE, page, run

NOINDEX = '<meta name="robots" content="noindex">'


def linking(*references, head=""):
    return page("".join(f'\n<a href="{reference}">link</a>' for reference in references), head)


def found(site, *flags, kind=None):
    done = site.run("links", "--json", *flags)
    findings = list(map(json.loads, done.stdout.splitlines()))
    assert done.returncode == any(each["broken"] for each in findings), done.stderr
    return [each for each in findings if kind in (None, each["kind"])]


def urls(site, kind, *flags):
    return [each["url"].removeprefix(BASE) for each in found(site, *flags, kind=kind)]


def test_a_dead_link_in_a_menu_is_one_finding_and_nothing_is_written(site):
    site.write("index.html", linking("a/", "gone.html"))
    site.write("a/index.html", linking("../gone.html#top", "https://other.test/gone", "mailto:a@e.test"))
    pages = ["a/index.html:2", "index.html:3"]
    assert found(site) == [
        {"kind": "link", "url": f"{BASE}/gone.html", "broken": True, "pages": pages, "suggestion": None}
    ]
    done = site.run("links")
    assert done.stdout == f"link       {BASE}/gone.html  404; linked from {', '.join(pages)}\n"
    assert "Found 1 dead link." in done.stderr and not (site.root / "sitemap.xml").exists()


def test_the_advised_command_is_for_the_same_site(site):
    site.write("index.html", linking("new.html"))
    site.write("old.html", article("peas"))
    site.run("build", "--lastmod", "content")
    (site.root / "old.html").rename(site.root / "new.html")
    advice = site.run("links", "--lastmod", "content").stderr.splitlines()[-1]
    program, *arguments = shlex.split(advice.split("`")[1])
    assert (program, arguments[0], arguments[-1]) == ("fsmap", "redirects", "--fix")
    assert f"{BASE}/old.html" in run(*arguments[:-1]).stdout


def test_what_a_browser_fetches_counts(site):
    head = '<base href="/b/"><link rel=stylesheet href=1.css><link rel=preconnect href=no><script src=2.js></script>'
    body = """<img srcset="3.png 1x, 4,5.png 2x"><noscript><img src=6.png></noscript><video poster=7.jpg></video>
        <template><a href=no></a></template><form action=no></form><!-- <a href=no> --><img src="ok.png?v=1">"""
    site.add("b/ok.png").write("index.html", page(body, head))
    assert urls(site, "link") == [f"/b/{name}" for name in ("1.css", "2.js", "3.png", "4,5.png", "6.png", "7.jpg")]


@pytest.mark.parametrize(("host", "dead"), [("apache", ["/a", "/a/"]), ("github", ["/a/"]), ("cloudflare", [])])
def test_the_hosts_url_style_counts(site, host, dead):
    site.add("a.html", "b/index.html").write("index.html", linking("a", "a/", "a.html", "b", "b/index.html"))
    assert urls(site, "link", "--host", host) == dead
    assert urls(site, "redirect", "--host", host) == []


def test_rules_and_stubs(site):
    rules = "/old /a 301\n/end /nothing 301\n/x /y 301\n/y /x 301\n/api/* https://api.test/:splat 200\n"
    site.write("_redirects", f"{rules}/de /a 302 Language=de\n/* /index.html 200")
    site.add("a.html").write("stub.html", stub("/a"))
    site.write("index.html", linking("old", "end", "x", "api/v1", "de", "typo", "stub", "/.netlify/functions/f"))
    assert urls(site, "link", "--host", "netlify") == ["/end", "/typo", "/x"]
    redirects = {each["url"]: each["suggestion"] for each in found(site, "--host", "netlify", kind="redirect")}
    assert redirects == {f"{BASE}/old": f"{BASE}/a", f"{BASE}/stub": f"{BASE}/a"}
    assert urls(site, "orphan", "--host", "netlify") == []


def test_what_another_program_serves_fails_nothing(site):
    Path("extra").write_text("/shop")
    site.write("index.html", linking("shop?item=1", "forum/a", "sitemap.xml", "old"))
    assert urls(site, "link", "--extra-urls", "extra", "--ignore-links", "/forum/", "--gone", "/old") == ["/old"]


def test_anchors_by_a_browsers_rules(site):
    site.add("a.pdf").write("a.html", page('<p id="café"><a name="old"></a><input name="field">'))
    fine = ["caf%C3%A9", "café", "old", "", "Top", ":~:text=word", "old:~:text=word"]
    site.write("index.html", linking(*(f"a.html#{each}" for each in [*fine, "field", "Old"]), "#own", "a.pdf#page=2"))
    assert urls(site, "anchor") == ["/#own", "/a.html#Old", "/a.html#field"]
    assert urls(site, "link") == []


def test_a_link_without_the_base_path(site):
    site.add("a.html").write("index.html", linking("/a.html", "/", "/other-project/", "a.html"))
    findings = [(each["kind"], each["url"], each["suggestion"]) for each in found(site, "-u", f"{BASE}/docs/")]
    assert findings == [("base-path", f"{BASE}/a.html", f"{BASE}/docs/a.html")]


def test_a_page_that_only_links_to_itself_is_an_orphan(site):
    site.add("index.html", "linked.html").write("a/index.html", linking("index.html", "./", "../linked.html"))
    assert urls(site, "orphan") == ["/a/"]


def test_every_page_that_a_visitor_can_get_is_read(site):
    site.add("index.html").write("hidden.html", linking("/1", head=NOINDEX))
    site.write("drafts/deep/a.html", linking("/2"))
    site.write("404.html", linking("/3"))
    site.write("node_modules/a/index.html", linking("/no"))
    site.write("drafts/layout.html", '{% extends "base.html" %}{% block a %}<a href="{{ no }}">a</a>{% endblock %}')
    assert urls(site, "link", "--exclude", "/drafts/") == ["/1", "/2", "/3"]


def test_a_dead_link_to_a_moved_page_names_its_new_address(site):
    site.write("index.html", linking("about.html"))
    site.write("about.html", article("about"))
    site.run("build", "--lastmod", "content")
    (site.root / "about.html").rename(site.root / "story.html")
    for _ in ("before a build", "after it"):
        broken = [(each["kind"], each["suggestion"]) for each in found(site, "--lastmod", "content") if each["broken"]]
        assert broken == [("link", f"{BASE}/story.html"), ("address", f"{BASE}/story.html")]
        site.run("build", "--lastmod", "content")


def test_changed_reports_only_what_the_change_breaks(site):
    flags = ("--changed", "--lastmod", "content")
    site.add("removed.html", "edited.html").write("index.html", linking("long-dead", "removed.html", "edited.html"))
    site.run("build", "--lastmod", "content")
    for file in site.root.glob("*.html"):
        os.utime(file)
    assert found(site, *flags) == []
    (site.root / "removed.html").unlink()
    site.write("edited.html", linking("new-fault"))
    site.write("added.html", linking("long-dead"))
    assert [(each["kind"], each["url"].removeprefix(BASE), each["pages"]) for each in found(site, *flags)] == [
        ("link", "/long-dead", ["added.html:2"]),
        ("link", "/new-fault", ["edited.html:2"]),
        ("link", "/removed.html", ["index.html:3"]),
        ("address", "/removed.html", []),
        ("orphan", "/added.html", []),
    ]


def test_changed_checks_an_edited_pages_links_into_folders_that_did_not_change(site):
    site.write("index.html", linking("long-dead"))
    site.add("a/edited.html").write("b/same.html", page('<p id="here">'))
    site.run("build", "--lastmod", "content")
    site.write("a/edited.html", linking("../b/same.html#here", "../b/same.html#nowhere", "../b/typo.html"))
    findings = found(site, "--changed", "--lastmod", "content")
    assert [each["url"].removeprefix(BASE) for each in findings] == ["/b/typo.html", "/b/same.html#nowhere"]


def test_the_cache_hides_no_change(site):
    site.add("b/a.png").write("b/index.html", page('<p id="one"><img src="a.png">'))
    site.write("index.html", linking("b/#one"))
    assert found(site) == []
    (site.root / "b/a.png").unlink()
    assert urls(site, "link") == ["/b/a.png"]
    site.write("b/index.html", page('<p id="two"><img src="a.png">'))
    assert urls(site, "anchor") == ["/b/#one"]


def test_a_users_site_on_github_may_link_to_the_users_other_projects(site):
    base = "https://user.github.io"
    site.add("posts/a.html", "old/index.html")
    site.write("index.html", linking("/project/", "/project/a.html", "/posts/b.html", "/a.png", "/old/"))
    site.run("build", "-u", base)
    remove(site, "old")
    assert urls(site, "link", "-u", base) == [f"{base}/a.png", f"{base}/old/", f"{base}/posts/b.html"]
