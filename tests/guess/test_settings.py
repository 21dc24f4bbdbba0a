"""A build works out what is not given, and comes to the same answer every time."""

import gzip
import shutil
from pathlib import Path

import pytest

import fsmap
from tests.guess.conftest import assert_steady, forget_state, urlset
from tests.support import BASE, Site, git, listed_in, page, run

MATERIAL = '<meta name="generator" content="mkdocs-1.6.1, mkdocs-material-9.5.0">'


def links_to(*paths):
    return page("".join(f'<a href="{path}">link</a>' for path in paths))


def test_build_alone_works_in_a_project_and_says_what_it_chose(hugo):
    hugo.generate("/", "/a/")
    said = run("build").stderr
    assert said.startswith(f"Worked out: root = public, base-url = {BASE}/, lastmod = content (--verbose says why).\n")
    assert "(Hugo builds into it, according to hugo.toml)" in run("build", "--verbose").stderr
    assert (fsmap.build(fsmap.Settings()).urls, run("list").stdout) == (2, f"{BASE}/\n{BASE}/a/\n")


def test_flags_beat_variables_which_beat_the_file_which_beats_a_guess(hugo):
    hugo.generate("/", "/a").add("a.html")
    (hugo.root / "a").unlink()
    assert f"{BASE}/a\n" in run("list").stdout
    Path("fsmap.toml").write_text('file-urls = "keep"')
    assert f"{BASE}/a.html\n" in run("list").stdout
    assert f"{BASE}/a/\n" in run("list", env={"FSMAP_FILE_URLS": "slash"}).stdout
    assert f"{BASE}/a\n" in run("list", "--file-urls", "bare", env={"FSMAP_FILE_URLS": "slash"}).stdout


def test_the_sitemap_is_the_same_with_and_without_init(hugo, tmp_path):
    image = f"<image:image><image:loc>{BASE}/a.png</image:loc></image:image>"
    hugo.generate("/", hidden=["/thanks/"]).write("a.html", page('<img src="a.png">'), hugo.clock)
    hugo.write("sitemap.xml", urlset("/", "/a", inside=image, dates={"/a": "2018-05-01"}), hugo.clock)
    other = Path(shutil.copytree(hugo.folder, tmp_path / "other"))
    assert [run(*each).returncode for each in (["init"], ["build"])] + [run("build", cwd=other).returncode] == [0] * 3
    text = (other / "public/sitemap.xml").read_bytes()
    assert hugo.parts()["sitemap.xml"] == text and b"/a</loc><lastmod>2018-05-01</lastmod><image:image>" in text
    forget_state()
    assert run("build", "--check", cwd=other).returncode == 0


def test_the_address_from_a_sitemap_outlasts_it(hugo):
    Path("hugo.toml").write_text("baseURL = 'https://old.test/'")
    hugo.generate("/", "/a/")
    run("build")
    assert run("build", "--check").returncode == 0 and hugo.urls() == ["/", "/a/"]


def test_a_project_is_found_from_outside_and_an_unrelated_one_is_not_used(hugo, tmp_path, monkeypatch):
    hugo.generate("/", "/a.html", hidden=["/thanks/"])
    Path("netlify.toml").write_text("[build]\npublish = 'public'")
    elsewhere = Site(tmp_path / "www").add("index.html", "a.html")
    assert [guess.value for guess in elsewhere.build().guesses] == ["mtime"]
    monkeypatch.chdir(tmp_path)
    assert ("host", "netlify") in [guess[:2] for guess in hugo.build().guesses] and "/thanks/" not in hugo.urls()


@pytest.mark.parametrize(
    ("links", "settings", "url"),
    [
        ("/a /b", {}, "/a"),
        ("/a", {}, "/a.html"),
        ("/a /b.html", {}, "/a.html"),
        ("/a /b", {"host": "apache"}, "/a.html"),
        ("/a /b", {"host": "vercel"}, "/a.html"),
        ("/a /b", {"host": "github"}, "/a"),
        ("/a.html /b.html", {"host": "netlify"}, "/a"),
    ],
)
def test_links_choose_only_a_spelling_that_the_host_serves(site, links, settings, url):
    site.add("a.html", "b.html").write("index.html", links_to(*links.split()))
    site.build(**settings)
    assert url in site.urls()
    assert_steady(site, **settings)


def test_links_to_folders_without_their_slash_change_nothing(site):
    site.add("a/index.html", "b/index.html").write("index.html", links_to("/a", "/b"))
    site.build()
    assert site.urls() == ["/", "/a/", "/b/"]


@pytest.mark.parametrize(("file", "url"), [("netlify.toml", "/a.html"), (".assetsignore", "/a")])
def test_an_upgrade_respells_only_what_does_not_answer_200(site, file, url):
    site.add("index.html", "a.html").write(file, "")
    site.build(host="none")  # Earlier versions of fsmap did not detect the host.
    for _ in range(2):
        site.write("sitemap.xml", urlset("/", "/a"))
        site.build()
        assert site.urls() == ["/", url]
    assert_steady(site)


def test_bare_urls_end_when_the_generator_stops_writing_them(site):
    for url in ("/a", "/a.html"):
        site.add("index.html", "a.html").write("sitemap.xml", urlset("/", url))
        site.build()
        assert site.urls() == ["/", url]
        assert_steady(site)


def test_a_spelling_that_the_host_overrules_leaves_the_sitemap_steady(site):
    site.add("index.html", "a/index.html", "b/index.html").write(".htaccess", "")
    site.write("sitemap.xml", urlset("/", "/a", "/b"))
    site.build()
    assert site.urls() == ["/", "/a/", "/b/"]
    assert_steady(site)


def test_old_links_do_not_make_a_github_io_site_plain_http(site):
    for name in ("index.html", "a.html", "b.html"):
        site.write(name, links_to("http://owner.github.io/a.html", "http://owner.github.io/b.html"))
    assert run("list", str(site.root)).stdout.split()[0] == "https://owner.github.io/a.html"


def test_a_folder_named_index(site):
    site.add("tags/index.html", "tags/index/index.html").build(host="github")
    assert site.urls() == ["/tags/", "/tags/index/"]


def test_translations_that_only_the_sitemap_names_outlast_it(hugo):
    pairs = {"de": "/de/b/", "en": "/a/"}
    links = "".join(f'<xhtml:link rel="alternate" hreflang="{code}" href="{BASE}{to}"/>' for code, to in pairs.items())
    hugo.generate("/a/", "/de/b/", inside=links).build()
    assert hugo.parts()["sitemap.xml"].count(links.encode()) == 2
    assert_steady(hugo)
    hugo.build(alternates=False)
    assert b"hreflang" not in hugo.parts()["sitemap.xml"]


def test_a_flag_that_is_dropped_is_not_remembered(site):
    site.write("a.html", page('<img src="a.png">'))
    site.build(images=True, file_urls="bare")
    site.build()
    assert site.urls() == ["/a.html"] and b"image" not in site.parts()["sitemap.xml"]


def test_other_sites_in_a_hand_written_index_outlast_it(site):
    other = "https://shop--eu.test/map.xml?a=1,2&amp;b"
    site.add("index.html").write("sitemap.xml", f"<sitemapindex><sitemap><loc>{other}</loc></sitemap></sitemapindex>")
    site.build()
    assert_steady(site)
    assert other.replace("&amp;", "&") in dict(listed_in(site.out / "sitemap.xml")[1])


def test_the_compressed_twin_is_kept_in_step(site):
    twin = site.add("a.html").write("sitemap.xml.gz", gzip.compress(urlset("/a.html").encode()))
    for name in ("b.html", "c.html"):
        assert site.add(name).build().hints == []
        assert gzip.decompress(twin.read_bytes()) == site.parts()["sitemap.xml"]
    assert_steady(site)


@pytest.mark.once
def test_material_gets_a_plain_list(site):
    site.add(*(f"{number}.pdf" for number in range(4100))).write("index.html", page(head=MATERIAL))
    assert site.build().files == ["sitemap.xml"]
    assert "theme-needs-list" in [hint.message.name for hint in site.build(gzip=True).hints]


def test_no_hint_says_to_delete_the_file_that_material_reads(site):
    site.write("index.html", page(head=MATERIAL))
    site.write("sitemap.xml", urlset("/"))
    assert site.build(name="other", always_index=True).hints == []


@pytest.mark.parametrize("trouble", ["missing", "refusing"])
def test_trouble_with_git_fails_no_build(site, trouble, tmp_path):
    git(site.add("index.html").root, "init")
    git(site.root, "add", ".")
    if trouble == "refusing":
        (site.root / ".git/config").write_text("[broken")
    done = site.run("build", "--strict", env={"PATH": str(tmp_path)} if trouble == "missing" else {})
    assert (done.returncode, site.urls()) == (0, ["/"])


def test_the_report_is_not_written_into_the_web_root(site, tmp_path):
    done = run("report", ".", "-u", BASE, cwd=site.add("index.html").root, env={"TMPDIR": str(tmp_path)})
    assert [file.name for file in site.root.iterdir()] == ["index.html"]
    assert "warning" not in done.stderr and Path(done.stderr.split()[1].removesuffix(":")).is_file()
