"""For real sites in several languages, the sitemap's alternates are those that the pages declare."""

from pathlib import Path

import pytest
from lxml import etree, html

from tests.end_to_end.generators.projects import check_out, generate
from tests.end_to_end.generators.test_recipes import succeed
from tests.support import BASE, NS, Site

HUGO_LINKS = (
    '{{ range .AllTranslations }}<link rel="alternate" hreflang="{{ .Lang }}" href="{{ .Permalink }}">{{ end }}'
)


@pytest.fixture
def project(tmp_path, monkeypatch):
    project = Site(tmp_path / "project")
    monkeypatch.chdir(project.root)
    return project


def in_sitemap(root):
    entries = etree.parse(root / "sitemap.xml").getroot().iter(f"{NS}url")
    return {
        entry.findtext(f"{NS}loc"): {link.get("hreflang"): link.get("href") for link in entry.iter("{*}link")}
        for entry in entries
    }


def in_page(root, base, url):
    links = html.parse(root / url.removeprefix(base) / "index.html").xpath("//link[@hreflang]")
    declared = {link.get("hreflang"): link.get("href") for link in links}
    return declared if len(declared) > 1 else {}


def hugo_in_two_languages(project, links):
    check_out("hugo", project.root)
    Path("layouts/sitemap.xml").unlink()
    frame = Path("layouts/_default/baseof.html")
    frame.write_text(frame.read_text().replace("</head>", f"{links}</head>"))
    with open("hugo.toml", "a") as settings:
        settings.write("[languages.en]\nweight = 1\n[languages.fr]\nweight = 2\n")
    project.write("content/posts/peas.fr.md", "---\ntitle: Pois\nslug: pois\n---\nSemez en mars.")
    project.write("content/about.fr.md", "---\ntitle: À propos\n---\nNous gardons des graines.")
    generate("hugo", project.root)
    said = succeed("init").stderr
    succeed("build")
    return in_sitemap(Path("public")), said


def test_hugo(project):
    found, _ = hugo_in_two_languages(project, HUGO_LINKS)
    assert found == {url: in_page(Path("public"), f"{BASE}/", url) for url in found}
    assert found[f"{BASE}/posts/peas/"] == {"en": f"{BASE}/posts/peas/", "fr": f"{BASE}/fr/posts/pois/"}


def test_hugo_whose_pages_declare_none(project):
    found, _ = hugo_in_two_languages(project, "")
    assert found[f"{BASE}/about/"] == {"en": f"{BASE}/about/", "fr": f"{BASE}/fr/about/"}
    assert found[f"{BASE}/posts/peas/"] == {"en": f"{BASE}/posts/peas/", "fr": f"{BASE}/fr/posts/pois/"}
    succeed("build")
    assert in_sitemap(Path("public")) == found


@pytest.mark.installs
def test_docusaurus(project):
    check_out("docusaurus", project.root)
    settings = Path("docusaurus.config.js")
    languages = 'i18n: { defaultLocale: "en", locales: ["en", "fr"] }, presets:'
    settings.write_text(settings.read_text().replace("presets:", languages).replace('"/seeds/thanks"', '"**/thanks"'))
    generate("docusaurus", project.root)
    succeed("init")
    succeed("build", "--alternates")
    found = in_sitemap(Path("build"))
    assert found == {url: in_page(Path("build"), f"{BASE}/seeds/", url) for url in found}
    assert not [url for url in found if "thanks" in url]
    assert found[f"{BASE}/seeds/fr/about"].keys() == {"en", "fr", "x-default"}
