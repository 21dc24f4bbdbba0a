"""What the commands say of the changes: the summary, `diff`, and `explain --show-content`."""

import json

import pytest

from tests.dates.support import date, day
from tests.support import BASE, files_in, page, run
from tests.update.test_first_dates import urlset

LAYOUTS = {"plain": [], "parts": ["--urls-per-part=2"], "content": ["--urls-per-part=2", "--lastmod=content"]}


@pytest.fixture(params=LAYOUTS.values(), ids=list(LAYOUTS))
def flags(request, site):
    """For a site that was built, and has since changed in every way."""
    site.add("index.html", "edited.html", "deleted.html", "hidden.html", "drafts/a.html")
    site.run("build", *request.param)
    site.write("edited.html", page("edited"), mtime=day(2))
    site.write("hidden.html", page(head='<meta name="robots" content="noindex">'))
    site.write(".sitemapignore", "drafts/")
    site.add("new.html", "newer.html")
    (site.root / "deleted.html").unlink()
    return request.param


def test_diff_prints_each_change_and_writes_nothing(site, flags):
    before = site.parts()
    done = site.run("diff", *flags)
    assert done.stdout.splitlines() == [
        f"re-dated  {BASE}/edited.html  {date(0)} -> {date(2)}",
        f"added     {BASE}/new.html  {date(0)}",
        f"added     {BASE}/newer.html  {date(0)}",
        f"removed   {BASE}/deleted.html  missing: the file is gone",
        f"removed   {BASE}/drafts/a.html  ignored: the folder drafts/ is left out: "
        "it matches `drafts/` (.sitemapignore:1)",
        f"removed   {BASE}/hidden.html  noindex: it says noindex (hidden.html:1)",
    ]
    assert (done.returncode, done.stderr) == (1, "2 added, 1 re-dated, 3 removed.\n")
    assert site.parts() == before


def test_diff_agrees_with_the_summary_and_the_log(site, flags, tmp_path):
    lines = list(map(json.loads, site.run("diff", "--json", *flags).stdout.splitlines()))
    assert [line.pop("reason") for line in lines] == [None, None, None, "missing", "ignored", "noindex"]
    checked = site.run("build", "--check", "--json", *flags)
    assert checked.stderr.splitlines()[1:4] == [
        f"2 added: {BASE}/new.html, {BASE}/newer.html",
        f"1 re-dated: {BASE}/edited.html",
        f"3 removed: {BASE}/deleted.html, {BASE}/drafts/a.html, {BASE}/hidden.html",
    ]
    built = site.run("build", "--json", "--changes=log", *flags)
    for done in (checked, built):
        assert json.loads(done.stdout)["changes"] == {"added": 2, "changed": 1, "removed": 3}
    assert list(map(json.loads, (tmp_path / "log").read_text().splitlines())) == lines
    after = site.run("diff", *flags)
    assert (after.returncode, after.stdout) == (0, "")


@pytest.mark.parametrize("form", ["{folder}", "{folder}/sitemap.xml", "{url}"])
def test_diff_against_another_tools_sitemap(site, tmp_path, serve, form):
    site.add("a.html", "b/index.html", "404.html").build()
    old = urlset({"/a.html": date(0), "/b": "", "/404.html": ""}).replace(
        "</urlset>", "<url><loc>http://e.test/</loc></url></urlset>"
    )
    folder = site.write("../old/sitemap.xml", old).parent
    done = site.run("diff", "--json", "--against", form.format(folder=folder, url=serve(files_in(folder))))
    assert [(line["url"], line["change"], line["reason"]) for line in map(json.loads, done.stdout.splitlines())] == [
        (f"{BASE}/b/", "added", None),
        ("http://e.test/", "removed", "outside"),
        (f"{BASE}/404.html", "removed", "ignored"),
        (f"{BASE}/b", "removed", "moved"),
    ]


def test_diff_against_nothing_is_an_error(site):
    done = site.add("a.html").run("diff", "--against", "typo")
    assert done.returncode == 2 and "no sitemap at typo" in done.stderr


def test_a_rebuild_with_new_mtimes_is_counted_whole(site):
    names = [f"{number}&'.html" for number in range(60)]
    site.add(*names).build(urls_per_part=20)
    for name in [*names[3:], "new.html"]:
        site.write(name, mtime=day(1))
    (site.root / names[0]).unlink()
    assert site.build(urls_per_part=20).changes == {"added": 1, "changed": 57, "removed": 1}


def test_show_content_prints_what_counts(site):
    site.write("a.html", '<title>Peas | Seeds</title><nav>Menu</nav><h1>Peas</h1><p>Sow. <a href="b.html">\x1b[2J</a>')
    site.write("a.pdf", "text")
    shown = run("explain", "a.html", "--root", site.root, "-u", BASE, "--show-content").stdout
    assert "title: Peas\n" in shown and "Sow." in shown and "link: /b/" in shown
    assert "Menu" not in shown and "Seeds" not in shown and "\x1b" not in shown
    assert "every byte" in run("explain", "a.pdf", "--root", site.root, "-u", BASE, "--show-content").stdout
