"""Where a build differs from the site's generator, it says so."""

from pathlib import Path

import pytest

from tests.init.conftest import sitemap_of
from tests.support import page


def generate(site, *urls):
    site.write("sitemap.xml", sitemap_of(*urls))


def test_a_new_page_that_the_generator_leaves_out_is_told_of_once(site):
    generate(site.add("a.html"), "/a.html")
    site.run("build", "--lastmod", "content")
    said = []
    for _ in range(2):
        generate(site.add("b.html", "thanks.html"), "/a.html", "/b.html")
        said.append(site.run("build", "--lastmod", "content", "--strict"))
    assert "leaves out. If it is right, exclude them: thanks.html\n" in said[0].stderr
    assert [done.returncode for done in said] == [0, 0]
    assert "hint" not in said[1].stderr and "Replaced" not in said[1].stderr


def test_an_excluded_page_that_the_generator_now_lists(site):
    generate(site.add("a.html", "thanks.html"), "/a.html")
    assert "excluded pages" not in site.run("build", "--exclude", "/thanks.html").stderr
    generate(site, "/a.html", "/thanks")
    assert "take them out of exclude: thanks.html\n" in site.run("build", "--exclude", "/thanks.html").stderr


@pytest.mark.parametrize(
    ("links", "arguments", "is_hinted"),
    [
        ("a b c", [], True),
        ("a b.html c.html", [], False),
        ("a b c", ["--file-urls", "keep"], False),
        ("a b c", ["--host", "netlify"], False),
    ],
)
def test_links_in_another_style(site, links, arguments, is_hinted):
    site.add("a.html", "b.html", "c.html")
    site.write("index.html", page("".join(f'<a href="/{link}">link</a>' for link in links.split())))
    assert ("use --file-urls bare" in site.run("build", *arguments).stderr) == is_hinted


def test_an_old_sitemap_in_another_style(site):
    generate(site.add("a/index.html", "b/index.html"), "/a", "/b")
    said = site.run("build").stderr
    assert "the old sitemap's URLs" in said and "use --index-urls bare" in said


def test_an_idle_pattern_is_a_hint_in_the_settings_file_and_a_warning_as_a_flag(site):
    site.add("a.html")
    assert site.run("build", "--strict", "--exclude", "/gone.html").returncode == 1
    Path("fsmap.toml").write_text('exclude = ["/gone.html"]')
    done = site.run("build", "--strict")
    assert done.returncode == 0 and "hint" in done.stderr and "/gone.html" in done.stderr
