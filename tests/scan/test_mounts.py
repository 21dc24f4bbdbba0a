"""Tests `--mount`, which adds a folder from elsewhere on disk to the site."""

import shutil
from pathlib import Path

import pytest

import fsmap
from tests.dates.support import commit, date, init
from tests.support import BASE, Site, git, page, posix_only, run

MOUNT = {"mount": {"files": "store"}}


@pytest.fixture
def store(site, tmp_path):
    site.add("index.html")
    return Site(tmp_path / "store").add("a.pdf", "deep/b.html")


@pytest.mark.parametrize("hidden", ["files/hidden.html", "files", None])
def test_a_mount_hides_what_the_root_has_there(site, store, hidden):
    site.add(*filter(None, [hidden])).build(**MOUNT)
    assert site.urls() == ["/", "/files/a.pdf", "/files/deep/b.html"]


def test_mounts_nest_and_need_no_folder_in_the_root(site, store, tmp_path):
    Site(tmp_path / "inner").add("c.html")
    site.build(mount=["/a/b c/=store", "a/b%20c/deep/=inner"], section="a", urls_per_part=2)
    assert site.urls() == ["/", "/a/b%20c/a.pdf", "/a/b%20c/deep/c.html"]


def test_ignore_rules_and_duplicates_work_across_mounts(site, store):
    site.add("files.html").write(".sitemapignore", "/files/a.pdf")
    store.add("index.html", "deep/c.html").write("deep/.sitemapignore", "/b.html")
    assert site.build(**MOUNT, file_urls="slash").skipped == {"duplicate": 1, "ignored": 2}
    assert site.urls() == ["/", "/files/", "/files/deep/c/"]


@posix_only
def test_links_may_lead_into_any_mount_but_not_back_up(site, store, tmp_path):
    (site.root / "latest.pdf").symlink_to(store.root / "a.pdf")
    (store.root / "home.html").symlink_to(site.root / "index.html")
    (store.root / "up").symlink_to(site.root)
    (store.root / "out.html").symlink_to(Site(tmp_path / "outside").write("secret.html"))
    assert site.build(**MOUNT).skipped == {"symlink": 2}
    assert site.urls() == ["/", "/files/a.pdf", "/files/deep/b.html", "/files/home.html", "/latest.pdf"]


@pytest.mark.parametrize("lastmod", ["git,mtime", "content"])
def test_each_mount_has_the_dates_of_its_own_repository(site, store, lastmod):
    commit(init(store.root), 3)
    site.build(**MOUNT, lastmod=lastmod)
    assert site.dates() == {"/": date(0), "/files/a.pdf": date(3), "/files/deep/b.html": date(3)}


@pytest.mark.parametrize("leaves_mount_point", [False, True])
def test_a_missing_disk_stops_the_build(site, store, leaves_mount_point):
    site.build(**MOUNT)
    shutil.rmtree(store.root)
    if leaves_mount_point:
        store.root.mkdir()
    done = site.run("build", "--mount", "files=store")
    assert done.returncode == 3 and "Check that its disk is mounted" in done.stderr
    assert len(site.urls()) == 3
    if leaves_mount_point:
        assert site.build(**MOUNT, allow_shrink=True).urls == site.build(**MOUNT).urls == 1


@pytest.mark.parametrize("line", ['[mount]\nfiles = "../store"', 'mount = ["files=../store"]'])
def test_in_the_file_a_folder_is_relative_to_it(site, store, line):
    config = site.write("../conf/fsmap.toml", f'root = "../site"\nbase-url = "{BASE}"\n{line}')
    for target in (store.root / "deep/b.html", "files/deep/b.html", f"{BASE}/files/deep/b"):
        assert f"URL:   {BASE}/files/deep/b.html" in run("explain", target, "--config", config).stdout
    assert run("report", "--config", config).returncode == 0
    assert "files/deep/b.html" in Path("fsmap-report.html").read_text(encoding="utf-8")


@pytest.mark.parametrize("mount", ["store", "/=store", "../a=store", "a=", ["a=store", "/a/=store"]])
def test_a_mount_that_makes_no_sense_is_refused(site, mount):
    with pytest.raises(fsmap.FsmapError, match="mount: "):
        site.settings(mount=mount)


def test_a_watch_sees_changes_in_a_mount_and_follows_its_replacement(site, store, tmp_path, watch):
    watching = watch(site, **MOUNT)
    store.add("deep/new.html")
    watching.wait_for_urls("/", "/files/a.pdf", "/files/deep/b.html", "/files/deep/new.html")
    store.root.rename(tmp_path / "old")
    watching.wait_for_notice("mounted as /files/")
    Site(tmp_path / "new").add("c.pdf", "d.pdf").root.rename(store.root)
    watching.wait_for_urls("/", "/files/c.pdf", "/files/d.pdf")
    store.add("e.pdf")
    watching.wait_for_urls("/", "/files/c.pdf", "/files/d.pdf", "/files/e.pdf")


@pytest.mark.parametrize("has_unstaged_edit", [False, True])
def test_the_hook_reads_a_mount_as_it_is_staged(site, store, has_unstaged_edit):
    git(init(Path.cwd()), "add", "site", "store")
    store.add("untracked.html")
    if has_unstaged_edit:
        store.write("deep/b.html", page(head='<meta name="robots" content="noindex">'))
    site.run("hook", "--mount", "files=store")
    assert site.urls() == ["/", "/files/a.pdf", "/files/deep/b.html"]
