"""What init learns from the built site, whatever made it."""

import re
from pathlib import Path

import pytest

from tests.commands.init.conftest import sitemap_of, written
from tests.support import BASE, Site, page, run


@pytest.fixture
def dist(project):
    return Site(project.root / "dist").add("index.html", "a.html", "b/index.html")


def init_and_build(*arguments):
    """What init says."""
    done = run("init", *arguments)
    assert (done.returncode, run("build", "--strict").returncode) == (0, 0), done.stderr
    return done.stderr


def links_to(*paths):
    return page("".join(f'<a href="{path}">link</a>' for path in paths))


@pytest.mark.parametrize(
    "urls", ["/ /a.html /b/", "/ /a /b/", "/ /a /b", "/ /a/ /b/", "/a.html /b/index.html /index.html"]
)
def test_urls_are_spelt_as_in_the_generators_sitemap(dist, urls):
    dist.write("sitemap.xml", sitemap_of(*urls.split()))
    init_and_build()
    assert dist.urls() == urls.split()


def test_without_a_sitemap_the_links_tell(dist):
    dist.add("c.html", "d/index.html").write(
        "index.html", links_to("/a", "c", "b#top", "./d", "https://other.test/a.html")
    )
    assert "(URLs drop .html, as in the pages' links to each other)" in init_and_build("-u", BASE)
    assert dist.urls() == ["/", "/a", "/b", "/c", "/d"]


def test_the_host_beats_the_sitemap_and_the_conflict_is_told(project, dist):
    project.write("vercel.json", '{"cleanUrls": true}')
    dist.write("sitemap.xml", sitemap_of("/", "/a.html", "/b/"))
    said = init_and_build()
    assert dist.urls() == ["/", "/a", "/b/"]
    assert "On Vercel, URLs drop .html, but in" in said
    assert "# On Vercel, URLs drop .html, but in" in Path("fsmap.toml").read_text()


def test_a_second_address_is_told(project, dist):
    project.write("CNAME", "www.e.test")
    dist.write("sitemap.xml", sitemap_of("/", "/a.html", "/b/"))
    assert f"sitemap.xml ({BASE}/). Check which is right." in run("init").stderr
    assert written()["base-url"] == "https://www.e.test/"


def test_index_names(project):
    site = Site(project.root / "dist").add("default.htm", "b/index.htm")
    site.write("sitemap.xml", sitemap_of("/", "/b/"))
    init_and_build()
    assert (written()["index-name"], site.urls()) == (["index.html", "default.htm", "index.htm"], ["/", "/b/"])


def test_what_the_old_sitemap_had_is_turned_on_and_the_rest_suggested(dist):
    namespaces = 'xmlns:image="http://www.google.com/schemas/sitemap-image/1.1"'
    image = f"<image:image><image:loc>{BASE}/pea.png</image:loc></image:image>"
    dist.write("a.html", page('<img src="pea.png"><video src="pea.mp4" poster="pea.png" controls></video>'))
    dist.write("sitemap.xml", sitemap_of("/", "/a.html", "/b/", inside=image, namespaces=namespaces))
    namespaces = 'xmlns:n="http://www.google.com/schemas/sitemap-news/0.9"'
    news = "<n:news><n:publication><n:name>Peas &amp; Beans</n:name></n:publication></n:news>"
    dist.write("news-sitemap.xml", sitemap_of("/a.html", inside=news, namespaces=namespaces))
    assert run("init").returncode == 0
    assert (written()["images"], written()["news"]) == (True, "Peas & Beans")
    assert not written().keys() & {"videos", "alternates"}
    text = Path("fsmap.toml").read_text()
    assert "# videos = true" in text and "alternates" not in text


@pytest.mark.parametrize("has_canonicals", [True, False])
def test_a_sitemap_that_glues_a_language_to_the_base_path_is_at_fault(project, has_canonicals):
    project.write("conf.py", f'html_baseurl = "{BASE}/manual"')
    project.write("index.rst", "")
    built = Site(project.root / "_build/html")
    for name in ("index.html", "a.html"):
        built.write(name, page(head=f'<link rel="canonical" href="{BASE}/manual/{name}">' * has_canonicals))
    built.write("sitemap.xml", sitemap_of("/manualde/index.html", "/manualde/a.html"))
    init_and_build()
    assert written()["base-url"] == f"{BASE}/manual/" and "/manual/a.html" in built.urls()


@pytest.mark.parametrize("has_canonicals", [True, False])
def test_a_sitemap_that_the_others_contradict_is_at_fault(project, has_canonicals):
    project.write("conf.py", f'html_baseurl = "{BASE}/"')
    project.write("index.rst", "")
    built = Site(project.root / "_build/html")
    for name in ("index.html", "a.html", "b.html"):
        built.write(name, page(head=f'<link rel="canonical" href="{BASE}/{name}">' * has_canonicals))
    built.write("sitemap.xml", sitemap_of("/en/index.html", "/en/a.html", "/en/b.html"))
    assert f"differs from the one in _build/html/sitemap.xml ({BASE}/en/)" in init_and_build().replace("\\", "/")
    assert written()["base-url"] == f"{BASE}/" and "/a.html" in built.urls()


def test_other_sites_in_a_hand_written_index_are_kept(dist):
    others = [f"{BASE}/blog/sitemap.xml", f"{BASE}/shop/pages.xml"]
    entries = "".join(f"<sitemap><loc>{url}</loc></sitemap>" for url in (f"{BASE}/pages.xml", *others))
    dist.write("pages.xml", sitemap_of("/", "/a.html", "/b/"))
    dist.write("sitemap.xml", f"<sitemapindex>{entries}</sitemapindex>")
    assert "index-loses" not in init_and_build() and written()["extra-sitemap"] == others
    assert all(url in (dist.root / "sitemap.xml").read_text() for url in others)


def test_the_home_page_is_listed_as_the_links_spell_it(dist):
    dist.write("a.html", links_to("/", "b/index.html"))
    dist.write("sitemap.xml", sitemap_of("/index.html", "/a.html", "/b/index.html"))
    init_and_build()
    assert dist.urls() == ["/", "/a.html", "/b/"]


def test_each_version_of_a_sphinx_manual_loses_its_helper_pages(dist):
    for folder in ("docs/1.0", "docs/stable"):
        dist.add(
            *(f"{folder}/{name}" for name in ("index.html", "use.html", "genindex.html", "searchindex.js", "_static/a"))
        )
    init_and_build("-u", BASE)
    assert dist.urls() == ["/", "/a.html", "/b/", "/docs/stable/", "/docs/stable/use.html"]


def test_folders_without_a_slash_are_not_listed_where_the_host_redirects_them(dist):
    base = "https://owner.github.io"
    dist.write("b/index.html", page(head=f'<link rel="canonical" href="{base}/b">'))
    dist.write("sitemap.xml", sitemap_of("/", "/a.html", "/b").replace(BASE, base))
    assert "hint[canonical-redirected]" in run("init").stderr + run("build").stderr
    assert f"<loc>{base}/b/</loc>" in (dist.root / "sitemap.xml").read_text()


def test_on_an_unknown_host_they_draw_a_hint(dist):
    dist.write("sitemap.xml", sitemap_of("/", "/a.html", "/b"))
    assert "but most servers redirect /a to /a/" in init_and_build()


def test_canonical_links_that_mostly_lead_nowhere_do_not_set_the_style(dist):
    dist.write("a.html", links_to("b/", "c/", "d/"))
    for name, href in {"b": "/b/index.html", "c": "/c.html", "d": "/d.html"}.items():
        dist.write(f"{name}/index.html", page(head=f'<link rel="canonical" href="{BASE}{href}">'))
    assert run("init").returncode == 0 and "index-urls" not in written()


def test_a_template_that_names_the_home_page_everywhere_is_not_obeyed(dist):
    for name in ("index.html", "a.html", "b/index.html", "c.html"):
        dist.write(name, page(name, head=f'<link rel="canonical" href="{BASE}/">'))
    said = init_and_build()
    assert re.search("obey-canonical +false", said) and "Fix them" in said
    assert dist.urls() == ["/", "/a.html", "/b/", "/c.html"]


@pytest.mark.parametrize(("codes", "is_suggested"), [("en x-default", False), ("en de", True)])
def test_translations_are_suggested_only_for_two_languages(dist, codes, is_suggested):
    links = (f'<link rel="alternate" hreflang="{code}" href="/a.html">' for code in codes.split())
    dist.write("a.html", page(head="".join(links)))
    init_and_build("-u", BASE)
    assert ("# alternates = true" in Path("fsmap.toml").read_text()) == is_suggested


def test_a_librarys_build_script_is_not_taken_for_the_sites(project):
    project.add("index.html").write("package.json", '{"scripts": {"build": "rollup -c"}}')
    said = init_and_build("-u", BASE)
    assert "rollup" not in said and "end the build or deploy script with" in said


def test_links_that_still_say_http_are_not_obeyed(dist):
    dist.write("CNAME", "e.test")
    dist.write("index.html", page(head='<link rel="canonical" href="http://e.test">'))
    said = init_and_build()
    assert "warning" not in said
    assert dist.urls() == ["/", "/a.html", "/b/"]
