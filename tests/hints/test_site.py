"""Tests when each warning and hint about the whole site is given, and when it would only be noise."""

from pathlib import Path

import pytest

from tests.support import BASE, LONG_AGO, page

OTHER = "https://other.test"


@pytest.mark.parametrize(
    ("elsewhere", "here", "without", "is_warned"),
    [(2, 1, 5, True), (1, 0, 1, True), (1, 0, 2, False), (2, 2, 0, False), (2, 3, 0, False)],
)
def test_another_origin_is_warned_of_if_most_canonical_links_name_it(site, elsewhere, here, without, is_warned):
    for number, origin in enumerate([OTHER] * elsewhere + [BASE] * here):
        site.write(f"{number}.html", page(head=f'<link rel="canonical" href="{origin}/{number}.html">'))
    site.add(*(f"plain{number}.html" for number in range(without)))
    assert any(OTHER in warning for warning in site.build().warnings) == is_warned


def test_articles_from_several_other_sites_are_no_sign_of_a_wrong_address(site):
    for number, host in enumerate("aabcd"):
        site.write(f"{number}.html", page(head=f'<link rel="canonical" href="https://{host}.test/">'))
    summary = site.add("index.html").build()
    assert (summary.urls, summary.warnings) == (1, [])


@pytest.mark.parametrize(("first", "options"), [(LONG_AGO, {"date_only": True}), (1, {}), (1, {"locales": "en=.,de"})])
def test_pages_that_share_only_a_day_or_a_lack_of_dates_get_no_hint_about_mtimes(site, first, options):
    for number in range(12):
        site.write(f"{number}.html", mtime=first + number * 600)
    summary = site.build(**options)
    assert len(set(site.dates().values())) == 1
    assert not any("same mtime" in hint for hint in summary.hints)


@pytest.mark.parametrize(("folder", "is_hinted"), [("de", True), ("zh-hant", True), ("my-examples", False)])
def test_another_tools_sitemap_in_a_languages_folder_gets_a_hint(site, folder, is_hinted):
    site.add("a.html").write(f"{folder}/sitemap.xml", "<urlset></urlset>")
    assert any(f"{folder}/sitemap.xml" in hint for hint in site.build().hints) == is_hinted


def test_an_unused_pattern_is_a_hint_in_the_settings_file_and_a_warning_as_a_flag(site):
    site.add("a.html")
    assert site.run("build", "--strict", "--exclude", "/gone.html").returncode == 1
    Path("fsmap.toml").write_text('exclude = ["/gone.html"]')
    done = site.run("build", "--strict")
    assert done.returncode == 0 and "hint" in done.stderr and "/gone.html" in done.stderr
