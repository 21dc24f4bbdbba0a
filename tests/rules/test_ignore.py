import random
import subprocess
from urllib.parse import unquote

import pytest

import fsmap
from tests.support import git, program

NAMES = ["a", "b", "ab", "a b", "1", "x.html", "k.html", "ab.html", "B.html", "é.html", "[a].html", "#n.html", "!.html"]
STEPS = [
    *NAMES,
    "*",
    "**",
    "*.html",
    "a*",
    "?",
    "?.html",
    "[a-k].html",
    "[!a]*",
    "[[:digit:]]",
    r"\#n.html",
    r"\[a\].html",
]


def random_pattern(rng):
    pattern = "/".join(rng.choices(STEPS, k=rng.choice([1, 1, 2, 2, 3])))
    return "!" * (rng.random() < 0.35) + "/" * (rng.random() < 0.2) + pattern + "/" * (rng.random() < 0.25)


@pytest.mark.parametrize("seed", range(6))
@pytest.mark.long
def test_rules_agree_with_git(site, tmp_path, seed):
    rng = random.Random(seed)
    folders, files = NAMES[:5], NAMES[5:]
    pages = sorted({"/".join([*rng.choices(folders, k=rng.randrange(4)), rng.choice(files)]) for _ in range(80)})
    site.add(*pages)
    site.out = tmp_path / "out"
    (tmp_path / "extra.txt").write_text("/always")
    git(site.root, "init")
    git(site.root, "config", "core.ignoreCase", "false")
    sizes = set()
    for _ in range(40):
        for folder in ("", "a/", "a/b/"):
            rules = "\n".join(random_pattern(rng) for _ in range(rng.randrange(5)))
            site.write(f"{folder}.gitignore", rules)
            site.write(f"{folder}.sitemapignore", rules)
        asked = subprocess.run(
            [program("git"), "-C", site.root, "check-ignore", "-z", "--stdin"],
            input="\0".join(pages).encode(),
            capture_output=True,
        )
        ignored = asked.stdout.decode().split("\0")
        site.build(extra_urls="extra.txt", inspect=False, allow_shrink=True)
        listed = {unquote(url[1:]) for url in site.urls()} - {"always"}
        assert listed == set(pages).difference(ignored)
        sizes.add(len(listed))
    assert len(sizes) > 5


def test_defaults(site):
    left_out = [
        "404.html",
        "de/404.html",
        "de/500.html",
        "404/index.html",
        "403.html",
        "500.html",
        "50x.html",
        ".git/x.html",
        ".a.html",
    ]
    left_out += ["node_modules/x/a.html", "lost+found/a.html", "__MACOSX/a.html", "google0123456789abcdef.html"]
    site.add(*left_out, "store/404/index.html", "db/500.html", "rfc1404.html", "_thread.html", "google-maps.html")
    site.add("style.css", "a.html.bak")
    assert site.build().skipped == {"ignored": len(left_out)}
    assert site.urls() == ["/_thread.html", "/db/500.html", "/google-maps.html", "/rfc1404.html", "/store/404/"]


def test_each_source_beats_those_before_it(site):
    site.add("404.html", "a.html", "b.html", "c.html", "sub/c.html")
    site.write("patterns", "!404.html\na.html\nb.html\n")
    site.write(".sitemapignore", "!b.html\nc.html\n")
    site.write("sub/.sitemapignore", "!c.html\n")
    site.build(ignore_file="patterns")
    assert site.urls() == ["/404.html", "/b.html", "/sub/c.html"]
    site.build(ignore_file="patterns", exclude=["sub/c.html", "!/c.html"])
    assert site.urls() == ["/404.html", "/b.html", "/c.html"]


def test_gitignore_is_read_only_when_named(site):
    site.add("a.html", "b.html").write(".gitignore", "b.html")
    assert site.build().urls == 2
    assert site.build(ignore_file=".gitignore").urls == 1


def test_an_ignored_folder_counts_once(site):
    site.add("a.html", "old/a.html", "old/b/c.html")
    assert site.build(exclude="old/").skipped == {"ignored": 1}


def test_an_exclude_that_matches_nothing_is_a_warning_every_time(site):
    site.add("a.html", "b.html")
    for _ in range(2):
        (warning,) = site.build(exclude=["b.html", "nowhere/"]).warnings
        assert warning.endswith(": nowhere/")


@pytest.mark.parametrize("pattern", ["[a", "a\\", "[z-a]", "[[:nope:]]"])
def test_a_broken_pattern_names_its_place_and_spares_the_sitemap(site, pattern):
    site.add("a.html", "sub/b.html").build()
    before = site.parts()
    site.write("sub/.sitemapignore", f"fine\n{pattern}\n")
    with pytest.raises(fsmap.FsmapError, match=r"sub/\.sitemapignore:2: cannot parse") as caught:
        site.build()
    assert caught.value.exit_code == 2
    assert site.parts() == before


@pytest.mark.parametrize("text", ["\ufeffb.html\r\nc/\r\n", "\n\nb.html  \n\nc/", "b.html\rc/\r"])
def test_an_ignore_file_as_people_save_it(site, text):
    site.add("a.html", "b.html", "c/d.html").write(".sitemapignore", text)
    site.build()
    assert site.urls() == ["/a.html"]


def test_an_ignore_file_in_utf_16_is_refused(site):
    site.add("a.html").write(".sitemapignore", "a.html".encode("utf-16"))
    with pytest.raises(fsmap.FsmapError, match="Save the ignore file as UTF-8"):
        site.build()


@pytest.mark.parametrize("pattern", ["/thanks/index.html", "thanks/index.*", "th*/*.html"])
def test_a_folders_only_page_can_be_ignored(site, pattern):
    site.add("peas/index.html", "thanks/index.html").build(exclude=[pattern])
    assert site.urls() == ["/peas/"]
