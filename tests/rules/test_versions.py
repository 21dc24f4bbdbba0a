"""A manual in several versions."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support import BASE, Site, git, package, page, posix_only, run

PAGES = ("index.html", "guide.html", "api/index.html")


def stub(target):
    return page(head=f'<meta http-equiv="refresh" content="0; url={target}">')


def manual(site, *folders, canonical=None, pages=PAGES):
    for folder in folders:
        for name in pages:
            link = f'<link rel="canonical" href="{canonical}{name.removesuffix("index.html")}">' if canonical else ""
            site.write(f"{folder}/{name}", page(f"All about {name}", head=link))


def mike(site, folder="", **aliases):
    entries = [
        {"version": name[1:].replace("_", "."), "title": name, "aliases": each} for name, each in aliases.items()
    ]
    site.write(f"{folder}versions.json", json.dumps(entries))


def urls_under(folder):
    return [f"/{folder}/", f"/{folder}/api/", f"/{folder}/guide.html"]


def current(site, **settings):
    site.build(versions="current", **settings)
    return site.urls()


@pytest.mark.parametrize(
    ("folders", "sent_to", "expected"),
    [
        ("1.0 2.0 latest stable", "1.0/", "1.0"),
        ("1.0 2.0 latest stable", "https://elsewhere.test/project/latest/guide.html", "latest"),
        ("1.0 2.0 latest stable", "", "stable"),
        ("v1 v2.1.x dev 3 latest", "", "latest"),
        ("dev stable", "", "stable"),
        ("v0.1 v0.2 master", "master/index.html", "master"),
        ("v0.1 v0.2 main", "v0.2/", "v0.2"),
    ],
)
def test_the_current_one_by_the_root_page_or_its_name(site, folders, sent_to, expected):
    manual(site, *(f"docs/{name}" for name in folders.split()))
    site.add("about.html", "docs/blog/index.html", "docs/blog/guide.html")
    if sent_to:
        site.write("docs/index.html", stub(sent_to.replace("project", "docs")))
    assert set(current(site)) == {
        "/about.html",
        "/docs/blog/",
        "/docs/blog/guide.html",
        *urls_under(f"docs/{expected}"),
    }
    assert site.build(versions="current").skipped["version"] == len(folders.split()) - 1


def test_else_the_highest_release(site):
    manual(site, "1.9", "1.10", "2.0rc1", "2.1")
    site.write(
        "versions.json",
        json.dumps([{"version": each, "aliases": ["dev"] * (each == "2.1")} for each in os.listdir(site.root)]),
    )
    manual(site, "dev")
    assert current(site) == urls_under("1.10")


@pytest.mark.parametrize(
    "files",
    [
        "releases/1.2/index.html releases/1.3/index.html releases/latest/index.html",
        "1.0/index.html 1.0/a.html 2.0/index.html 2.0/a.html",
        "1.0/index.html 1.0/a.html main/index.html main/a.html",
        "2019/index.html 2019/talks.html latest/index.html latest/talks.html",
        "v1/index.html v1/a.html v1/b.html v1/c.html latest/index.html latest/news.html latest/more.html",
    ],
)
def test_what_only_looks_like_versions(site, files):
    site.add(*files.split()).write("versions.json", '["1.0", "2.0"]')
    assert len(current(site)) == len(files.split())


def test_a_section_that_is_only_named_like_a_version_stays(site):
    manual(site, "1.0", "stable")
    site.add("dev/index.html", "dev/team.html", "dev/jobs.html")
    assert current(site) == ["/dev/", "/dev/jobs.html", "/dev/team.html", *urls_under("stable")]


@posix_only
@pytest.mark.parametrize("by_mike", [True, False])
@pytest.mark.parametrize(
    ("alias", "canonical", "settings", "expected"),
    [
        ("link", None, {}, "latest"),
        ("link", None, {"symlinks": "none"}, "2.0"),
        ("link", None, {"exclude": "/latest/"}, "2.0"),
        ("link", f"{BASE}/2.0/", {}, "2.0"),
        ("link", "/latest/", {}, "latest"),
        ("link", f"{BASE}/2.0/", {"obey_canonical": False}, "latest"),
        ("stubs", None, {}, "2.0"),
        ("copy", None, {}, "latest"),
        ("copy", f"{BASE}/2.0/", {}, "2.0"),
    ],
)
def test_each_page_is_listed_once(site, by_mike, alias, canonical, settings, expected):
    manual(site, "1.0")
    manual(site, "2.0", *["latest"] * (alias == "copy"), canonical=canonical)
    if alias == "link":
        (site.root / "latest").symlink_to("2.0")
    for name in PAGES if alias == "stubs" else ():
        site.write(f"latest/{name}", stub(f"/2.0/{name}"))
    if by_mike:
        mike(site, v2_0=["latest"], v1_0=[])
    assert current(site, **settings) == urls_under(expected)


def test_a_page_that_the_alias_lacks_or_forbids_is_listed_at_its_own_address(site):
    manual(site, "2.0", "latest")
    mike(site, v2_0=["latest"])
    site.add("2.0/new.html").write("robots.txt", "User-agent: *\nDisallow: /latest/api/")
    assert current(site) == ["/2.0/api/", "/2.0/new.html", "/latest/", "/latest/guide.html"]


def test_canonical_links_to_another_version_bring_in_only_the_current_pages(site):
    manual(site, "stable", "latest", canonical=f"{BASE}/latest/")
    manual(site, "latest", canonical=f"{BASE}/latest/", pages=["unreleased.html"])
    assert current(site) == urls_under("latest")


def test_turning_it_on_passes_the_guard_and_a_half_finished_deploy_does_not(site):
    pages = [f"{number}.html" for number in range(120)]
    manual(site, "1.0", "2.0", "3.0", "latest", pages=pages)
    assert site.build(versions="all").urls == 480
    assert len(current(site)) == 120
    for name in pages[:70]:
        (site.root / "latest" / name).unlink()
    assert site.run("build", "--versions", "current").returncode == 3


def test_a_build_says_that_it_chose_the_current_one(site):
    manual(site, "1.0", "latest")
    assert "Worked out: versions = current" in site.run("build").stderr
    assert "Worked out" not in site.run("build", "--versions", "all").stderr


@pytest.mark.parametrize(
    ("folder", "title", "is_listed"),
    [("edge", "t", False), ("fix-the-menu", "t", False), ("de", "t", True), ("beans", "Beans", True)],
)
def test_a_branchs_copy_is_a_version_and_a_translation_or_another_manual_is_not(site, folder, title, is_listed):
    manual(site, "1.0", "latest", folder)
    for file in (site.root / folder).rglob("*.html"):
        file.write_text(file.read_text().replace("<title>t", f"<title>{title}"))
    assert current(site) == sorted(urls_under("latest") + urls_under(folder) * is_listed)


def test_a_folder_that_only_starts_like_a_version_is_listed(site):
    manual(site, "1.0", "1.1-rc1", "2.0-incubating", "stable")
    assert current(site.add("3.0-roadmap/index.html")) == sorted([*urls_under("stable"), "/3.0-roadmap/"])


def test_a_news_page_named_latest_hides_no_manual(site):
    manual(site, "v1", "v2", "v3")
    assert current(site.add("latest/index.html")) == sorted(
        ["/latest/", *urls_under("v1"), *urls_under("v2"), *urls_under("v3")]
    )


def test_a_watch_follows_a_home_page_that_is_far_above_the_versions(site, watch):
    manual(site, "versions/0.2", "versions/0.3")
    site.add("index.html")
    watching = watch(site)
    for version in ("0.2", "0.3"):
        site.write("index.html", page(head=f'<meta http-equiv="refresh" content="0; url=/versions/{version}/">'))
        watching.wait_for_urls(*urls_under(f"versions/{version}"))


def test_a_watch_follows_the_root_page(site, watch):
    manual(site, "1.0", "2.0", "latest")
    watching = watch(site, versions="current")
    watching.wait_for_urls(*urls_under("latest"))
    site.write("index.html", stub("1.0/"))
    watching.wait_for_urls(*urls_under("1.0"))


@posix_only
@pytest.mark.parametrize(("alias_type", "listed"), [("symlink", "{}"), ("redirect", "{}"), ("copy", "latest")])
@pytest.mark.long
def test_the_real_mike_through_a_release(tmp_path, monkeypatch, alias_type, listed):
    package("mike")
    source, pages = Site(tmp_path / "source"), Site(tmp_path / "pages")
    canonical = "plugins: [{mike: {canonical_version: latest}}]" * (listed == "latest")
    source.write("mkdocs.yml", f"site_name: Seeds\nsite_url: {BASE}/\n{canonical}")
    for name in ("index", "beans", "peas"):
        source.write(f"docs/{name}.md", f"# {name}\n\nHow to grow {name}, [as before](index.md).")
    git(source.root, "init")
    git(source.root, "add", ".")
    git(source.root, "commit", "-m", "Start")
    git(source.root, "config", "user.name", "test")
    git(source.root, "config", "user.email", "test@example.com")

    def release(version):
        path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
        for words in (["deploy", "-u", "--alias-type", alias_type, version, "latest"], ["set-default", "latest"]):
            subprocess.run(["mike", *words], cwd=source.root, env={**os.environ, "PATH": path}, check=True)
        git(source.root, "--work-tree", pages.root, "checkout", "gh-pages", "--", ".")

    release("1.0")
    release("1.1")
    monkeypatch.chdir(pages.root)
    first = {"SOURCE_DATE_EPOCH": "1700000000"}
    assert run("build", "--strict", "--lastmod", "content", env=first).returncode == 0
    before = pages.dates()
    assert sorted(before) == [f"/{listed.format('1.1')}/{name}" for name in ("", "beans/", "peas/")]

    source.write("docs/peas.md", "# peas\n\nSow them in April, under glass.")
    release("2.0")
    done = run("build", "--strict")
    assert done.returncode == 0 and "would stop working" not in done.stderr
    assert pages.urls() == [f"/{listed.format('2.0')}/{name}" for name in ("", "beans/", "peas/")]
    kept = {url.split("/", 2)[2] for url, date in pages.dates().items() if date in before.values()}
    assert kept == {"", "beans/"}
