import os

import pytest

from tests.support import BASE, Site, linux_only, posix_only, run


def test_it_writes_the_report_and_no_sitemap(site, tmp_path):
    site.add("index.html", "404.html")
    pages = []
    for _ in range(2):
        done = site.run("report", "--strict", env={"SOURCE_DATE_EPOCH": "1700000000"})
        assert (done.returncode, done.stdout) == (0, "")
        assert done.stderr == "Wrote fsmap-report.html: 1 URL listed, 1 left out.\n"
        pages.append((tmp_path / "fsmap-report.html").read_text("utf-8"))
    assert pages[0] == pages[1]
    assert str(tmp_path) not in pages[0]
    assert sorted(os.listdir(site.root)) == ["404.html", "index.html"]


@pytest.mark.parametrize("folder", ["site/new", "out", pytest.param("link", marks=posix_only)])
def test_a_report_that_may_be_published_is_warned_of(site, tmp_path, folder):
    site.add("index.html")
    if folder == "link":
        (tmp_path / folder).symlink_to(site.root)
    done = run("report", "site", "-u", BASE, "--out", "out", "--to", f"{folder}/r.html", "--strict")
    assert (done.returncode, "may be published" in done.stderr) == (1, True)
    assert (tmp_path / folder / "r.html").is_file()
    site.build()
    assert site.urls() == ["/"]


@pytest.mark.parametrize(
    ("settings_file", "output", "working_folder", "is_written_there"),
    [
        ("_config.yml", "_site", ".", False),
        ("eleventy.config.js", "_site", ".", False),
        ("hugo.toml", "public", "static", False),
        ("hugo.toml", "public", ".", True),
    ],
)
def test_the_report_is_not_put_where_a_generator_would_publish_it(
    tmp_path, settings_file, output, working_folder, is_written_there
):
    project = Site(tmp_path / "project")
    project.add(f"{output}/index.html").write("static/logo.svg")
    project.write(settings_file, "title: Seeds" if settings_file.endswith(".yml") else "title = 'Seeds'")
    (temporary := tmp_path / "temporary").mkdir()
    working = project.root / working_folder
    done = run("report", project.root / output, "-u", BASE, "--strict", cwd=working, env={"TMPDIR": str(temporary)})
    assert done.returncode == 0, done.stderr
    assert (working / "fsmap-report.html").exists() == is_written_there
    assert any(temporary.glob("*/fsmap-report.html")) != is_written_there


@pytest.mark.parametrize(("to", "words"), [("index.html", "is not a report"), (".", "is not an ordinary file")])
def test_a_slip_in_the_name_costs_no_page(site, to, words):
    page = site.write("index.html", "mine")
    done = site.run("report", "--to", site.root / to)
    assert (done.returncode, words in done.stderr, page.read_text()) == (2, True, "mine")


def test_a_place_that_cannot_be_written_is_named(site):
    done = site.run("report", "--to", site.write("index.html") / "r.html")
    assert done.returncode == 3
    assert "Cannot write" in done.stderr


@linux_only
def test_a_name_that_is_not_utf_8_is_shown_escaped(site, tmp_path):
    site.add(os.fsdecode(b"caf\xe9/a.html"))
    assert site.run("report").returncode == 0
    assert r"caf\xe9/" in (tmp_path / "fsmap-report.html").read_text("utf-8")
