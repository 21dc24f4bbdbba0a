"""Nothing private is listed, and nothing that is no page. A `!pattern` brings each back."""

import os

import pytest

from tests.support import BASE, git, page, posix_only


def assert_left_out(site, path, reason, pattern=None, **settings):
    """It is the only one, and the pattern brings it back."""
    summary = site.build(**settings)
    assert summary.skipped == {reason: 1}
    assert site.build(**settings, exclude=f"!{pattern or path}").urls > summary.urls
    return summary


def commit_all(folder):
    for arguments in (["init"], ["add", "."], ["commit", "-m", "Add"]):
        git(folder, *arguments)


@posix_only
@pytest.mark.parametrize(("name", "mode"), [("hr/wages.pdf", 0o600), ("hr", 0o700), ("hr", 0o744)])
def test_what_the_server_cannot_read(site, name, mode):
    (site.add("index.html", "hr/wages.pdf").root / name).chmod(mode)
    [hint] = assert_left_out(site, name, "private").hints
    assert hint.message.name == "private-mode" and name in hint
    assert site.build().hints == []


@posix_only
@pytest.mark.parametrize("why", ["group", "passable", "home", "tracked", "uploaded"])
def test_where_modes_say_nothing(site, why):
    site.add("index.html", "hr/wages.pdf")
    if why == "tracked":
        commit_all(site.root)
    modes = {"group": {"hr/wages.pdf": 0o640}, "passable": {"hr": 0o711}, "home": {"index.html": 0o600, "hr": 0o700}}
    for name, mode in modes.get(why, {"hr": 0o700, "hr/wages.pdf": 0o600}).items():
        (site.root / name).chmod(mode)
    assert site.build(**{"host": "netlify"} if why == "uploaded" else {}).urls == 2


@posix_only
def test_an_untracked_file_in_a_checkout_goes_by_its_mode(site):
    commit_all(site.add("index.html").root)
    site.write("a.pdf").chmod(0o600)
    assert site.build().urls == 1
    git(site.root, "add", "a.pdf")
    assert site.build().urls == 2


@pytest.mark.skipif(not hasattr(os, "geteuid") or os.geteuid(), reason="needs root")
def test_another_groups_file(site):
    file = site.add("index.html").write("a.pdf")
    file.chmod(0o640)
    os.chown(file, -1, 54321)
    assert_left_out(site, "a.pdf", "private")


def test_a_folder_with_a_password_file(site):
    site.add("index.html", "staff/rota.pdf", "staff/deep/a.html", "staff/.htpasswd", ".htpasswd")
    assert "staff/" in assert_left_out(site, "staff/", "private").hints[0]
    assert "it has an .htpasswd" in site.run("list", "--skipped").stdout
    site.write("staff/.htaccess", "<Files rota.pdf>\nRequire valid-user\n</Files>")
    site.build()
    assert site.urls() == ["/", "/staff/deep/a.html"]


@pytest.mark.parametrize("why", ["tracked sitemap", "github"])
def test_what_a_committed_gitignore_names_where_the_repository_is_deployed(site, why):
    site.add("index.html").write("../.gitignore", "home/\n/site/notes/\n")
    settings = {"host": "github"} if why == "github" else {}
    if not settings:
        site.build()
    commit_all(site.root.parent)
    site.add("notes/a.html", "new.html", "local/a.html", "mine.html").write("local/.gitignore", "*")
    site.write("../.git/info/exclude", "mine.html")
    assert "notes/" in assert_left_out(site, "notes/", "private", **settings).hints[0]


def test_elsewhere_an_ignored_file_is_a_built_one(site):
    site.add("index.html").write(".gitignore", "api/")
    commit_all(site.root)
    assert site.add("api/a.html").build().urls == 2


@pytest.mark.parametrize(
    "name",
    [
        "a.bak.html",
        "a.old.html",
        "a_bak.html",
        "a - Copy.html",
        "a - Kopie (2).html",
        "a copy 2.html",
        "Copy of a.html",
    ],
)
def test_a_backup_beside_its_original(site, name):
    assert_left_out(site.add("a.html", name), name, "backup")
    (site.root / "a.html").unlink()
    assert site.build().urls == 1


def test_pages_that_are_only_named_like_backups(site):
    names = ["deep", "deep-copy", "database", "database-backup", "trait.Copy", "old", "town", "town-old"]
    assert site.add(*(f"{name}.html" for name in names)).build().skipped == {}


def test_a_folders_backup(site):
    assert_left_out(site.add("blog/a.html", "blog.bak/a.html"), "blog.bak/", "backup")


def test_a_servers_welcome_page(site):
    site.write("posts/index.html", "<title>Welcome to nginx!</title><p>How I got there.")
    site.write("index.html", "<html><head><title>Apache2 Debian Default Page: It works</title></head><p>It works!")
    assert_left_out(site, "/index.html", "welcome")


def test_the_page_for_errors(site):
    site.add("index.html", "errors/lost page.html", "app/index.html")
    site.write(
        ".htaccess", "errordocument 404 /errors/lost%20page.html\r\nErrorDocument 403 /\n# ErrorDocument 1 /app/"
    )
    site.write("app/.htaccess", "ErrorDocument 404 /app/index.html")
    assert_left_out(site, "errors/lost page.html", "error-page")


@pytest.mark.parametrize(
    ("text", "is_template"),
    [
        ('{# The frame #}\n{% extends "base.html" %}<html><title>a</title>', True),
        ("<nav>{% for item in nav %}{{ item }}{% endfor %}</nav>", True),
        ("<!doctype html><html><head>{% block head %}{% endblock %}</head><body>a", True),
        ('{{ define "main" }}<html><p>a{{ end }}', True),
        (page("Write <code>{% block a %}</code>, or {% if b %}."), False),
        ('<html><head><title>{% include %}</title><meta content="{% if a > b %}"></head><p>a', False),
        (page("{{ message }}", "<script>const a = '{% if %}'</script>"), False),
        ("---\nlayout: page\n---\n{% include a.html %}", False),
    ],
)
def test_an_unrendered_template(site, text, is_template):
    site.add("index.html").write("a.html", text)
    assert site.build().skipped == ({"template": 1} if is_template else {})
    assert site.build(exclude="!a.html").urls == 2


@pytest.mark.parametrize(("refresh", "urls"), [("0; url=/a", 1), ("300; url=/a/", 2), ("0; url=#top", 2)])
def test_a_stub_that_leads_back_to_itself(site, refresh, urls):
    site.add("index.html").write("a/index.html", page(head=f'<meta http-equiv="refresh" content="{refresh}">'))
    assert site.build().urls == urls


def test_github_pages_runs_jekyll(site):
    site.add("index.html", "_layouts/post.html", "_api/a.html", "README.md", "guide.md")
    site.write("_config.yml", "include: [_api]")
    base = "https://owner.github.io"
    [hint] = assert_left_out(site, "_layouts/", "jekyll", base_url=base).hints
    assert hint.endswith("its output): guide.md")
    assert site.build(base_url=BASE).urls == site.add(".nojekyll").build(base_url=base).urls == 3


@pytest.mark.parametrize(
    ("files", "left_out"),
    [
        ("a/searchindex.js a/_static/a.css", "a/genindex.html a/search/index.html a/_modules/pod.html"),
        ("sitemap.xml.gz search/search_index.json", "search.html"),
        ("env/pyvenv.cfg", "env/lib/a.html"),
    ],
)
def test_what_a_program_makes_for_its_own_use(site, files, left_out):
    site.add("index.html", "b/search.html", *files.split(), *left_out.split()).build()
    assert site.urls() == ["/", "/b/search.html"]


def test_pelicans_drafts(site):
    site.add("drafts/a.html").write("index.html", page(head='<meta name="generator" content="Pelican">'))
    assert_left_out(site, "drafts/", "ignored")
