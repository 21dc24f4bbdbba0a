"""The report's dead links, and its answers for a name or an address that is no path from the root."""

import pytest

from tests.commands.report.support import paths, report_of, table
from tests.support import BASE, page, run


def test_dead_links_and_orphans(site, look_at):
    site.add("alone.html").write("index.html", page('<a href="gone.html">a</a>'))
    assert table(look_at(report_of(site)), "#links tbody tr") == [
        ["link", f"{BASE}/gone.html", "404; linked from index.html:1"],
        ["orphan", f"{BASE}/alone.html", "no other page links to it"],
    ]


def test_a_name_finds_the_files_that_have_it(site, look_at):
    site.add("seeds/tomatoes.html", "a/peas.html", "b/peas.html", "drafts/kale.html")
    tab = look_at(report_of(site, "--exclude", "drafts/"))
    for query, words, files in [
        ("tomatoes.html", "Listed.", ["seeds/tomatoes.html"]),
        ("peas.html", "2 files have that name.", ["a/peas.html", "b/peas.html"]),
        ("kale.html", "Not found. It may be in a folder that is left out.", []),
    ]:
        tab.fill("#search", query)
        assert (tab.inner_text("#answer"), paths(tab)) == (words, files)


def test_an_address_that_only_a_rule_answers(site, look_at):
    site.add("a.html").write("_redirects", "/old /a 301\n/wild/* /a 301")
    tab = look_at(report_of(site, "--host", "netlify"))
    answer = f"has no file, and the host answers 301 to {BASE}/a (_redirects:1)"
    tab.fill("#search", f"{BASE}/old")
    assert answer in tab.inner_text("#answer")
    assert answer in explained(site, f"{BASE}/old", "--host", "netlify")
    tab.fill("#search", "/wild/b")
    assert "explain" in tab.inner_text("#answer code")


def test_on_a_phone_the_answer_is_in_view(site, look_at):
    tab = look_at(report_of(site.add(*(f"{number}/a.html" for number in range(30)))))
    tab.set_viewport_size({"width": 360, "height": 500})
    tab.evaluate("search.scrollIntoView({block: 'end'}); search.focus()")
    tab.keyboard.type("7/a.html")
    assert 0 < tab.locator("#answer").bounding_box()["y"] < 470


@pytest.mark.parametrize("target", ["b.html", "e.test/a/b.html", f"{BASE}/a/b.html?from=mail", "FILE"])
def test_explain_takes_what_the_search_passes_on(site, target):
    site.add("index.html", "a/b.html")
    assert explained(site, target.replace("FILE", (site.root / "a/b.html").as_uri())).startswith("a/b.html is listed")


def explained(site, *arguments):
    return run("explain", "--root", site.root, "-u", BASE, *arguments).stdout
