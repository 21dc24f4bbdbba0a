"""Canonical links gone wrong."""

import pytest

from tests.support import BASE, linux_only, page


def naming(*hrefs, attributes=""):
    return page(head="".join(f'<link rel="canonical" href="{href}" {attributes}>' for href in hrefs))


@pytest.mark.parametrize(
    ("name", "href", "url"),
    [
        ("guide/index.html", "/guide.html", "/guide/"),
        ("a.html", "/a/index.html", "/a.html"),
        ("a.htm", "/a.html", "/a.htm"),
        ("API/Intro.html", "/api/intro.html", "/API/Intro.html"),
        ("Ä/index.html", "/ä/", "/%C3%84/"),
        ("a/b.html", f"{BASE}//a/b.html", "/a/b.html"),
        ("index.html", f"{BASE}//", "/"),
    ],
)
def test_a_spelling_that_no_server_answers(site, name, href, url):
    site.write(name, naming(href))
    (warning,) = site.build().warnings
    assert site.urls() == [url]
    assert warning.endswith(f"{name}:1")


@linux_only
@pytest.mark.parametrize(("name", "other"), [("guide/index.html", "guide.html"), ("A/b.html", "a/b.html")])
def test_such_a_spelling_is_obeyed_once_a_file_has_it(site, name, other):
    site.write(name, naming(f"/{other}"))
    site.build()
    summary = site.add(other).build()
    assert (site.urls(), summary.warnings, summary.hints) == ([f"/{other}"], [], [])


def test_an_address_that_no_file_has_gets_a_hint(site):
    site.add("index.html", "b.html").write("1.0/a.html", naming("/latest/a.html"))
    site.write("1.0/b.html", naming("/b"))
    summary = site.build()
    assert (summary.skipped, summary.warnings) == ({"canonical": 2}, [])
    assert summary.hints[0].endswith(f"fix the links): {BASE}/latest/a.html")


@pytest.mark.parametrize(("naming_home", "others", "is_warned"), [(3, 2, True), (3, 3, False), (2, 0, False)])
def test_one_page_that_most_others_name_is_the_templates_fault(site, naming_home, others, is_warned):
    site.add("index.html", *(f"other{number}.html" for number in range(others)))
    for number in range(naming_home):
        site.write(f"{number}.html", naming("/"))
    summary = site.build(obey_canonical=True)
    assert summary.urls == others + 1
    assert ["Fix the template" in warning for warning in summary.warnings] == [True] * is_warned
    for _ in range(2):  # left to itself, fsmap ignores such links
        summary = site.build()
        assert (summary.urls, summary.warnings) == (others + 1 + naming_home * is_warned, [])


@pytest.mark.parametrize(
    "tag", ['<meta http-equiv="refresh" content="0; /0.html">', "<meta name=robots content=noindex>"]
)
def test_pages_that_are_left_out_anyway_do_not_clear_the_template(site, tag):
    for name in ("index", "0", "1", "2"):
        site.write(f"{name}.html", naming("/"))
    site.write("old.html", page(head=f'<link rel="canonical" href="/0.html">{tag}'))
    assert "Fix the template" in site.build(obey_canonical=True).warnings[0]


def test_a_page_that_names_itself_with_http_is_listed(site):
    site.add("a.html", "b.html").write("index.html", naming(BASE.replace("https", "http")))
    (hint,) = site.build().hints
    assert hint.endswith("(fix the link): index.html:1") and site.urls() == ["/", "/a.html", "/b.html"]


def test_a_copy_with_no_canonical_link_is_listed_with_a_hint(site):
    site.write("index.html", page("Sow in March."))
    site.write("autumn.html", page("Lift in October."))
    site.write("spring/sowing.html", page("Sow in March.", head='<link rel="stylesheet" href="../a.css">'))
    summary = site.build(lastmod="content")
    assert summary.urls == 3 and summary.hints[0].endswith("to the original): spring/sowing.html (as index.html)")
    site.write("spring/sowing.html", page("Sow in March.", head='<link rel="canonical" href="/">'))
    assert site.build(lastmod="content", cache=False).hints == []


def test_old_versions_that_each_name_their_own_original_are_no_fault(site):
    for name in "abc":
        site.add(f"{name}.html")
        for version in "12":
            site.write(f"{version}/{name}.html", naming(f"/{name}.html"))
    assert site.build().warnings == []


@pytest.mark.parametrize(
    ("text", "is_listed", "is_warned"),
    [
        (naming("/", "/a.html"), True, True),
        (naming("/", "/b.html"), True, True),
        (naming("/", f"{BASE}/", ""), False, False),
        *((naming("/", attributes=f'{name}="x"'), True, False) for name in ("hreflang", "lang", "media", "type")),
    ],
)
def test_links_that_google_disregards(site, text, is_listed, is_warned):
    site.add("index.html").write("a.html", text)
    assert len(site.build().warnings) == is_warned
    assert ("/a.html" in site.urls()) == is_listed


@pytest.mark.parametrize(
    ("settings", "is_hinted"), [({}, False), ({"file_urls": "keep"}, True), ({"file_urls": "bare"}, False)]
)
def test_overruling_the_chosen_style_gets_a_hint(site, settings, is_hinted):
    site.write("a.html", naming("/a"))
    assert any("--file-urls" in hint for hint in site.build(**settings).hints) == is_hinted
    assert site.urls() == ["/a"]


def test_further_pages_of_a_list_may_name_its_first(site):
    site.write("index.html", naming("/"))
    for name in ("page/2/index.html", "pages/3/index.html", "page4.html", "index5.html"):
        site.write(name, naming("/"))
    summary = site.build()
    assert [each for each in summary.warnings + summary.hints if "canonical" in each] == []


def test_where_other_pages_name_themselves_it_is_only_a_hint(site):
    for name, target in {
        "index.html": "/",
        "post.html": "/post.html",
        **{f"tags/{tag}.html": "/" for tag in "abcd"},
    }.items():
        site.write(name, naming(target))
    summary = site.build()
    assert summary.warnings == []
    assert summary.hints[0].endswith("at its own URL: tags/a.html, tags/b.html, tags/c.html and 1 more")
