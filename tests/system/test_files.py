"""The sitemap's files among a server's others."""

import gzip
import os
import shutil
import stat
from pathlib import Path

import pytest

from tests.dates.support import LOCAL_SERVER, blocks, date, day, shell
from tests.support import BASE, Site, lacks, linux_only, page, posix_only, program

INDEX = b'<sitemapindex xmlns="http://www.sitemaps.org/schemas/sitemap/0.9"></sitemapindex>'


def modes(site):
    return {stat.S_IMODE(path.stat().st_mode) for path in site.out.glob("sitemap*")}


@posix_only
def test_under_a_strict_umask_old_and_new_files_stay_readable(site):
    site.add("a.html").run("build", umask=0o022)
    done = site.add("b.html").run("build", "--urls-per-part", "1", "--strict", umask=0o027)
    assert (done.returncode, len(site.index()), modes(site)) == (0, 2, {0o644})


@posix_only
def test_root_leaves_each_file_to_its_owner(site):
    if os.getuid():
        lacks("root")
    site.add("a.html").run("build")
    for path in (site.write("robots.txt", "User-agent: *\n"), site.out / "sitemap.xml"):
        os.chown(path, 12345, 54321)
    site.run("build", "--robots-line", "--always-index")
    files = [site.root / "robots.txt", *site.out.glob("sitemap*")]
    assert [(path.stat().st_uid, path.stat().st_gid) for path in files] == [(12345, 54321)] * 3


@posix_only
@pytest.mark.parametrize(("home", "sitemap"), [(0o644, 0o644), (0o640, 0o640), (0o555, 0o644)])
def test_a_new_sitemap_is_as_readable_as_the_home_page(site, home, sitemap):
    site.write("index.html").chmod(home)
    assert site.run("build", "--strict", "--always-index", umask=0o077).returncode == 0
    assert [file.stat().st_mode & 0o777 for file in site.out.glob("sitemap*")] == [sitemap] * 2


@posix_only
def test_an_older_sitemap_keeps_its_mode_with_a_hint(site):
    site.add("index.html").build()
    (site.out / "sitemap.xml").chmod(0o600)
    assert "chmod o+r" in site.add("b.html").run("build", "--strict").stderr


@posix_only
def test_a_link_is_written_through(site, tmp_path):
    (tmp_path / "shared").mkdir()
    (site.root / "sitemap.xml").symlink_to(tmp_path / "shared/sitemap.xml")
    for name in ("a.html", "b.html"):
        assert site.add(name).run("build").returncode == 0
    assert (site.root / "sitemap.xml").is_symlink()
    assert (site.urls(), os.listdir(tmp_path / "shared")) == (["/a.html", "/b.html"], ["sitemap.xml"])


@posix_only
def test_a_link_to_what_is_no_sitemap_stops_the_build(site, tmp_path):
    (notes := tmp_path / "notes.txt").write_text("mine")
    (site.add("a.html").root / "sitemap.xml").symlink_to(notes)
    done = site.run("build")
    assert (done.returncode, notes.read_text()) == (3, "mine")
    assert "Delete the link" in done.stderr


@linux_only
def test_release_folders_leave_no_more_copies_than_there_are_releases(tmp_path):
    (script,) = blocks("deploy.md", "Release folders")
    public, state = Site(tmp_path / "public"), tmp_path / "state"
    wiped = Site(tmp_path / "wiped")
    wiped.write("a.html", mtime=day(1))
    wiped.run("build", "--lastmod", "content", "--state-dir", state)
    shutil.rmtree(wiped.root)
    for number in range(1, 7):
        public.write("a.html", page(number // 2), mtime=day(number))
        public.write("sitemap.xml", "<urlset/>")
        shutil.rmtree(tmp_path / f"releases/{number - 2}", ignore_errors=True)
        assert shell(script, tmp_path, SITE_URL=BASE, RELEASE=number, FSMAP_STATE_DIR=state).returncode == 0
    assert len(os.listdir(state)) == 4  # two releases, the wiped folder, and the sitemap that was first replaced
    wiped.write("a.html", mtime=day(9))
    wiped.run("build", "--lastmod", "content", "--state-dir", state)
    assert wiped.dates() == {"/a.html": date(1)}


def test_an_out_folder_that_is_served_from_inside_the_root(site):
    inside = Site(site.add("a.html").root, site.root / "maps")
    done = inside.run("build", "--strict")
    assert done.returncode == 1 and "written to /maps/" in done.stderr
    assert inside.run("build", "--strict", "--exclude", "/maps/").returncode == 0


@posix_only
def test_the_rsync_recipe_spares_the_key_file(tmp_path):
    program("rsync")
    (script,) = blocks("deploy.md", "rsync, then build on the server")
    Site(tmp_path / "public").add("a.html")
    variables = {"SITE_URL": BASE, "WEB_ROOT": "live", "FSMAP_INDEXNOW_KEY": "0123456789abcdef", **LOCAL_SERVER}
    for commands in (script, script.splitlines()[0]):
        assert shell(commands, tmp_path, **variables).returncode == 0
        assert Path("live/0123456789abcdef.txt").exists()


@pytest.mark.parametrize(
    ("name", "data"), [("sitemap-index.xml", INDEX), ("sitemap-index.xml.gz", gzip.compress(INDEX))], ids=["xml", "gz"]
)
def test_indexes_cannot_nest(site, name, data):
    site.add("a.html").write(name, data)
    said = site.run("build").stderr
    assert "give each a Sitemap: line in robots.txt" in said and "--extra-sitemap" not in said
    done = site.run("build", "--strict", "--extra-sitemap", f"{BASE}/{name}")
    assert done.returncode == 1 and "one index cannot list another" in done.stderr


@pytest.mark.parametrize(("pattern", "flags"), [("/*.xml$", []), ("/*.gz", ["--gzip"])])
def test_robots_txt_that_forbids_the_sitemap(site, pattern, flags):
    site.add("a.html").run("build", *flags)
    site.write("robots.txt", text := f"User-agent: *\nDisallow: {pattern}\n")
    said = site.run("build", *flags).stderr
    assert "because robots.txt:2 disallows it" in said
    site.write("robots.txt", text + said.partition("or add: ")[2].splitlines()[0])
    assert "disallows" not in site.add("b.html").run("build", "--no-cache", *flags).stderr


def test_a_list_that_only_mentions_an_index_is_none(site):
    text = f"<!-- no <sitemapindex> --><urlset><url><loc>{BASE}/sitemapindex.html</loc></url></urlset>"
    site.add("a.html").write("other.xml", text)
    assert site.build(extra_sitemap=f"{BASE}/other.xml").warnings == []
