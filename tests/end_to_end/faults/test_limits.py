"""Inputs at and past each limit. Each runs under caps, so that a lost limit fails its test and spares the machine."""

import gzip
import os
import re
import subprocess

import pytest

from tests.support import BASE, linux_only, page

pytestmark = [pytest.mark.long, linux_only]  # elsewhere the cap on memory does not hold

MB = 1024 * 1024
NOINDEX = '<meta name="robots" content="noindex">'
EVERY_FACT = ("--lastmod", "meta,content", "--images")


def cap():
    import resource

    resource.setrlimit(resource.RLIMIT_AS, (1024 * MB, 1024 * MB))
    resource.setrlimit(resource.RLIMIT_FSIZE, (256 * MB, 256 * MB))
    resource.setrlimit(resource.RLIMIT_CPU, (60, 60))


@pytest.fixture
def build(site):
    site.add("ok.html")
    return lambda *flags: site.run("build", "--jobs", 1, "--quiet", *flags, preexec_fn=cap, timeout=300)


def sparse(path, size, start=b""):
    with open(path, "wb") as file:
        file.write(start)
        file.truncate(size)


def check_refused(done, site, code, words):
    assert (done.returncode, words in done.stderr) == (code, True), done.stderr
    assert len(done.stderr) < 1000
    assert not (site.root / "sitemap.xml").exists()


def test_a_page_is_inspected_for_two_megabytes(site, build):
    site.write("within.html", " " * (2 * MB - len(NOINDEX)) + NOINDEX)
    site.write("past.html", " " * 2 * MB + NOINDEX)
    sparse(site.root / "huge.html", 4096 * MB)
    done = build("--strict")
    assert done.returncode == 0
    assert re.search(
        r"^hint\[large-page\]: .*over 2 MB.*: huge.html, past.html$", site.run("list").stderr, re.MULTILINE
    )
    assert site.urls() == ["/huge.html", "/ok.html", "/past.html"]


@pytest.mark.parametrize("filling", ["x" * 17, "<br>" * 3], ids=["bytes", "tags"])
def test_a_page_too_big_to_parse_is_hashed_whole(site, build, filling):
    dates = []
    for end in ("", "<!-- which would not count in a smaller page -->"):
        site.write("big.html", filling * MB + end)
        assert build("--lastmod", "content").returncode == 0
        dates.append(site.dates()["/big.html"])
    assert dates[0] < dates[1]


HARD_PAGES = {
    "nested": lambda: "<div>" * 50_000,
    "nested-tables": lambda: "<table><td>" * 10_000,
    "nested-content": lambda: "<main>" * 500 + "<a href=x>y</a>" * 30_000,
    "nested-pre": lambda: "<pre>" * 500 + "y" * 2_000_000,
    "nested-json": lambda: '<script type="application/ld+json">' + "[" * MB + "</script>",
    "reopened-tags": lambda: "<p>" + "".join(f"<b id={number}>" for number in range(2000)) + "<p>x" * 5000,
    "attributes": lambda: "<a " + " ".join(f"a{number}" for number in range(200_000)) + ">",
    "noscripts": lambda: "<body>" + "<noscript>refresh</noscript>" * 70_000,
    "long-values": lambda: (
        f'<meta name=robots content="x{" " * MB}y"><meta http-equiv=refresh content="{"1" * 99_999}x">'
    ),
}


@pytest.mark.parametrize("kind", HARD_PAGES)
def test_a_page_that_is_hard_to_parse_is_still_understood(site, build, kind):
    site.write("listed.html", text := HARD_PAGES[kind]())
    site.write("hidden.html", text + NOINDEX)
    done = build(*EVERY_FACT)
    assert (done.returncode, done.stderr) == (0, "")
    assert site.urls() == ["/listed.html", "/ok.html"]


FILES = {
    "settings": ("fsmap.toml", [], 1, 1_000_000),
    "ignore": ("site/.sitemapignore", [], 1, 10_000),
    "extra-urls": ("urls.txt", ["--extra-urls", "urls.txt"], 64, 1_000_000),
}


@pytest.mark.parametrize("kind", FILES)
def test_a_file_with_too_many_bytes(site, build, kind):
    name, flags, megabytes, _ = FILES[kind]
    sparse(name, 4096 * MB)
    check_refused(build(*flags), site, 2, f"limit of {megabytes} MB")


@pytest.mark.parametrize("kind", FILES)
def test_a_file_with_too_many_lines(site, build, tmp_path, kind):
    name, flags, _, lines = FILES[kind]
    (tmp_path / name).write_text("\n" * (lines + 1))
    check_refused(build(*flags), site, 2, f"limit of {lines:,} lines")
    (tmp_path / name).write_text("\n" * lines)
    assert build(*flags).returncode == 0


@pytest.mark.parametrize("flag", ["--config", "--ignore-file", "--extra-urls"])
def test_a_pipe_in_place_of_a_file(site, build, tmp_path, flag):
    os.mkfifo(tmp_path / "pipe")
    check_refused(build(flag, tmp_path / "pipe"), site, 2, "not an ordinary file")


def test_deeply_nested_settings(site, build, tmp_path):
    (tmp_path / "fsmap.toml").write_text("exclude = " + "[" * 500_000)
    check_refused(build(), site, 2, "not valid TOML")


def test_an_endless_extra_url(site, build, tmp_path):
    (tmp_path / "urls.txt").write_text("a" + ",2020-1" * MB + '"x')
    assert "2,048 characters" in build("--extra-urls", "urls.txt").stderr
    assert site.urls() == ["/ok.html"]


def test_patterns_that_invite_backtracking(site, build):
    site.add("a/" * 60 + "kept.html", "a/" * 60 + "b/c.html", "a" * 200 + ".html")
    site.write(".sitemapignore", "**/a/" * 30 + "b/c.html\n" + "*a" * 50 + "b\n")
    site.write("robots.txt", "User-agent: *\nDisallow: /" + "*a" * 50 + "z\n")
    assert build().returncode == 0
    assert site.urls() == ["/" + "a/" * 60 + "kept.html", "/" + "a" * 200 + ".html", "/ok.html"]


def test_robots_txt_is_read_for_a_megabyte(site, build):
    site.add("no.html")
    sparse(site.root / "robots.txt", 4096 * MB, b"User-agent: *\nDisallow: /no\n#")
    check_refused(build("--robots-line"), site, 2, "limit of 1 MB")
    assert "robots.txt, and nor can fsmap, because it is over 1 MB" in build().stderr
    assert site.urls() == ["/ok.html"]


def test_a_previous_sitemap_that_unpacks_without_end(site, build, tmp_path):
    (tmp_path / "old.xml.gz").write_bytes(gzip.compress(b" " * 16 * MB) * 200)
    check_refused(build("--previous", "old.xml.gz", "--lastmod", "content"), site, 3, "52,428,800 bytes")


def test_folders_deeper_than_any_url_or_path(site, build):
    folder = os.open(site.root, os.O_RDONLY)
    try:
        for _ in range(2200):
            os.mkdir("d", dir_fd=folder)
            parent, folder = folder, os.open("d", os.O_RDONLY, dir_fd=folder)
            os.close(parent)
            os.link(site.root / "ok.html", "index.html", dst_dir_fd=folder)
        done = build()
    finally:
        os.close(folder)
        subprocess.run(["rm", "-r", site.root / "d"], check=True)  # too deep for Python's own clean-up
    assert (done.returncode, "2,048 characters" in done.stderr) == (0, True)
    assert max(map(len, site.urls())) + len(BASE) == 2047


@pytest.mark.parametrize("pages", [0, 300])
def test_links_that_fan_out(site, build, pages):
    """Thirty folders, each with two links to the next, make a billion paths."""
    for level in range(30):
        (site.root / str(level)).mkdir()
        for name in "ab":
            (site.root / f"{level}/{name}").symlink_to(f"../{level + 1}")
    for number in range(pages):
        site.write(f"29/{number}.html", page())
    check_refused(build("--no-inspect"), site, 3, "--symlinks none")
    assert build("--symlinks", "none").returncode == 0
