"""Tests `--locales`, which finds translations by their folders."""

import pytest

import fsmap
from tests.sitemap.extensions.support import alternates
from tests.support import page, posix_only


@pytest.mark.parametrize("urls_per_part", [1, 4000])
def test_alternates_are_mutual_and_name_only_listed_pages(site, urls_per_part):
    site.add("en/a/index.html", "de/a/index.html", "cn/a/index.html", "en/only.html", "shared.html")
    site.write("de/only.html", page(head='<meta name="robots" content="noindex">'))
    options = {"locales": "en,de,zh-hans=cn", "urls_per_part": urls_per_part}
    site.build(**options)
    all_three = {"en": "/en/a/", "de": "/de/a/", "zh-Hans": "/cn/a/"}
    assert alternates(site) == dict.fromkeys(all_three.values(), all_three) | {"/en/only.html": {}, "/shared.html": {}}
    (site.root / "cn/a/index.html").unlink()
    site.build(**options)
    assert alternates(site)["/en/a/"] == alternates(site)["/de/a/"] == {"en": "/en/a/", "de": "/de/a/"}


def test_one_language_may_be_in_the_root(site):
    site.add("a.html", "de/a.html", "de/de/a.html", "b.html").build(locales="en=.,x-default=.,de")
    twins = {"en": "/a.html", "x-default": "/a.html", "de": "/de/a.html"}
    assert alternates(site) == {"/a.html": twins, "/de/a.html": twins, "/de/de/a.html": {}, "/b.html": {}}


@pytest.mark.parametrize("code", ["zh_CN", "en-UK", "english", "xx", "en,EN"])
def test_a_bad_language_code_is_an_error(site, code):
    with pytest.raises(fsmap.FsmapError, match="locales"):
        site.settings(locales=code)


@pytest.mark.parametrize(("code", "fix"), [("es-419", "es"), ("en-EU", "en")])
def test_a_code_that_google_ignores_is_warned_of(site, code, fix):
    (warning,) = site.add("x/a.html", "de/a.html").build(locales=f"{code}=x,de").warnings
    assert f"'{code}' is a code that Google ignores (use {fix})" in warning


@pytest.mark.parametrize("declared", [False, True])
def test_files_beside_the_folders_are_the_languages_homes(site, declared):
    options = {"locales": "en,de,fr", "alternates": declared, "urls_per_part": 1}
    site.add("en.html", "de.html", "en/a.html", "de/b.html", "fr/b.html").build(**options)
    assert alternates(site)["/en.html"] == alternates(site)["/de.html"] == {"en": "/en.html", "de": "/de.html"}
    site.add("fr/index.html").build(**options)
    assert (
        alternates(site)["/en.html"] == alternates(site)["/fr/"] == {"en": "/en.html", "de": "/de.html", "fr": "/fr/"}
    )


@posix_only
@pytest.mark.parametrize("declared", [False, True])
def test_a_link_to_another_languages_file_is_no_translation(site, declared):
    site.add("en/a.html", "de/a.html", "fr/other.html")
    (site.root / "fr/a.html").symlink_to("../en/a.html")
    (site.root / "es").symlink_to("de")
    site.build(locales="en,de,fr,es", alternates=declared)
    twins = {"en": "/en/a.html", "de": "/de/a.html"}
    assert {url: found for url, found in alternates(site).items() if found} == dict.fromkeys(twins.values(), twins)


def test_a_new_translation_rewrites_a_part_for_each_language(site):
    options = {"locales": "en,de,fr", "section": ["en", "de", "fr", "blog"]}
    site.add("en/a.html", "de/a.html", "fr/b.html", "blog/c.html").build(**options)
    written = site.add("fr/a.html").build(**options).written
    assert sorted(name.split("-")[1] for name in written if name != "sitemap.xml") == ["de", "en", "fr"]
