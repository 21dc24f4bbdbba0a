"""What `build`, `hook`, `watch` and `init` do about broken addresses."""

import shlex
from pathlib import Path

import pytest

import fsmap
from tests.redirects.support import article, move, publish, remove
from tests.support import BASE, git, posix_only, run


def named_command(stderr):
    [line] = [line for line in stderr.splitlines() if "To redirect the rest, run: " in line]
    return shlex.split(line.partition("run: fsmap ")[2])


@posix_only
def test_a_build_hints_and_names_a_command_that_still_works(site):
    publish(site, "a", "b", "c")
    move(site, "a", "renamed")
    remove(site, "b")
    done = site.run("build", "--strict", "--host", "netlify")
    assert done.returncode == 0 and "/a/" not in site.urls()
    assert (
        f"2 old URLs would stop working: {BASE}/a/ (probably moved to {BASE}/renamed/), {BASE}/b/ (missing)."
        in done.stderr
    )
    move(site, "c", "too")
    site.run("build")
    run(*named_command(done.stderr))
    assert {"/a/ /renamed/ 301", "/c/ /too/ 301"} <= set((site.root / "_redirects").read_text().splitlines())


def test_the_command_recalls_what_a_build_broke_until_that_is_fixed(site):
    publish(site, "a", "b", "c")
    remove(site, "a")
    site.run("build")
    done = site.run("redirects")
    assert done.returncode == 1 and f"{BASE}/a/" in done.stdout
    assert site.run("build", "--require-redirects").returncode == 0  # which must give one answer on every machine
    assert site.run("redirects", "--gone", "/a/").returncode == 0
    site.write("_redirects", "/a/ /b/ 301")
    assert site.run("redirects").returncode == 0


def test_a_build_is_silent_about_what_is_redirected_or_waived(site):
    publish(site, "a", "b", "c")
    remove(site, "a", "b")
    site.write("_redirects", "/a/ /c/\n/ancient /nowhere")
    stderr = site.run("build", "--gone", "/b").stderr
    assert "would stop working" not in stderr and "nowhere" not in stderr


@posix_only
@pytest.mark.parametrize("check", [[], ["--check"]])
def test_require_redirects_writes_nothing_until_all_is_fixed(site, tmp_path, check):
    flags = ["--require-redirects", "--host", "netlify", "--changes", "log", "--robots-line"]
    publish(site, "a", "b")
    move(site, "a", "renamed")
    remove(site, "b")
    files = lambda: {p: p.read_bytes() for p in tmp_path.rglob("*") if p.is_file() and "cache" not in p.parts}  # noqa: E731
    before = files()
    done = site.run("build", *flags, *check)
    assert done.returncode == 1 and f"(probably moved to {BASE}/renamed/)" in done.stderr and files() == before
    run(*named_command(done.stderr))
    assert site.run("build", *flags).returncode == 1
    assert site.run("build", *flags, "--gone", "/b/").returncode == 0
    assert site.urls() == ["/", "/renamed/"]


def test_require_redirects_follows_the_rules_even_when_no_page_has_gone(site):
    publish(site)
    site.write("_redirects", "/ancient /nowhere")
    with pytest.raises(fsmap.FsmapError, match=r"/ancient \(dead-end\)"):
        fsmap.build(site.settings(require_redirects=True))


def test_require_redirects_says_when_it_has_nothing_to_compare_with(site):
    done = site.add("a.html").run("build", "--require-redirects")
    assert done.returncode == 0 and "Found no published sitemap" in done.stderr


def test_a_generators_sitemap_of_another_address_is_not_taken_for_published(site):
    site.add("a.html").write("sitemap.xml", f"<urlset><url><loc>{BASE}/en/a.html</loc></url></urlset>")
    assert "would stop working" not in site.run("build").stderr


def test_the_hook_judges_what_is_staged(site, tmp_path):
    git(tmp_path, "init")
    publish(site, "a")
    git(tmp_path, "add", "site")
    git(tmp_path, "commit", "-m", "first")
    git(tmp_path, "mv", "site/a", "site/b")
    site.write("_redirects", "/a/ /b/")
    done = site.run("hook", "--stage", "--require-redirects")
    assert done.returncode == 1 and f"{BASE}/a/ (probably moved to {BASE}/b/)" in done.stderr and "/a/" in site.urls()
    git(tmp_path, "add", "site/_redirects")
    assert site.run("hook", "--stage", "--require-redirects").returncode == 0 and site.urls() == ["/", "/b/"]


def test_a_watch_only_says_so(site):
    publish(site, "a")
    move(site, "a", "b")
    updates = fsmap.watch(site.settings(require_redirects=True))
    [hint] = [hint for hint in next(updates).hints if hint.message.name == "broken-addresses"]
    updates.close()
    assert f"{BASE}/a/ (missing)" in hint and site.urls() == ["/", "/b/"]


def test_init_suggests_it_in_a_comment(site):
    site.write("index.html", article("home"))
    assert run("init", "site", "-u", BASE).returncode == 0
    assert "\n# require-redirects = true\n" in Path("fsmap.toml").read_text()


def test_redirects_claims_the_same_content_only_where_a_build_keeps_the_date(site):
    text = '<title>{}</title><main><p>Sow the peas in March, and water them well.</p><a href="{}">More</a></main>'
    site.write("old/peas.html", text.format("Peas", "/one"))
    site.add("index.html").build(lastmod="content")
    (site.root / "old/peas.html").unlink()
    site.write("new/peas.html", text.format("Pea", "/two"), mtime=1_700_000_000)
    assert site.run("redirects").stdout.endswith("/new/peas.html (the same text)\n")
    site.build()
    assert site.dates()["/new/peas.html"].startswith("2023")


def test_redirects_is_strict_about_warnings(site):
    site.add("index.html").build()
    assert site.run("redirects", "--exclude", "nothing").returncode == 0
    assert site.run("redirects", "--exclude", "nothing", "--strict").returncode == 1


def test_the_hook_judges_against_head_though_a_build_saw_the_deletion_first(site, tmp_path):
    git(tmp_path, "init")
    publish(site, "a", "b")
    git(tmp_path, "add", "site")
    git(tmp_path, "commit", "-m", "first")
    git(tmp_path, "rm", "-r", "site/a")
    site.build()
    git(tmp_path, "add", "site")
    done = site.run("hook", "--require-redirects")
    assert done.returncode == 1 and f"{BASE}/a/ (missing)" in done.stderr
