"""The commands in docs/keep-dates.md and docs/deploy.md, as they are written there."""

import json
import shutil

import pytest

from tests.dates.support import LOCAL_SERVER, blocks, date, day, shell
from tests.support import BASE, Site, files_in, linux_only, listed_in, page, posix_only, program

pytestmark = posix_only


def generate(folder, number, edited):
    shutil.rmtree(folder / "public", ignore_errors=True)
    public = Site(folder / "public")
    public.write("sitemap.xml", '<urlset xmlns="http://www.sitemaps.org/schemas/sitemap/0.9"/>')
    for name, text in (("about.html", "the same"), ("news.html", edited)):
        public.write(name, page(f'<div class="post">{text}</div>'), mtime=day(number))
    return public


@pytest.mark.parametrize(
    ("recipe", "keeps_state"),
    [
        ("rsync, then build on the server", False),
        ("Build, then rsync", True),
        pytest.param("Release folders", False, marks=linux_only),
        ("In CI", False),
    ],
)
def test_a_deploy_moves_only_the_edited_pages_date(tmp_path, serve, recipe, keeps_state):
    (script,) = blocks("deploy.md", recipe)
    if "rsync" in script:
        program("rsync")
    live = tmp_path / "current"
    url = serve(files_in(live))
    for number, text in ((1, "first"), (2, "edited")):
        public = generate(tmp_path, number, text)
        state = tmp_path / f"state-{0 if keeps_state else number}"
        done = shell(
            script, tmp_path, SITE_URL=url, WEB_ROOT=live, RELEASE=number, FSMAP_STATE_DIR=state, **LOCAL_SERVER
        )
        assert done.returncode == 0 and "warning" not in done.stderr, done.stderr
        if recipe == "In CI":
            shutil.copytree(public.root, live, dirs_exist_ok=True)
        assert listed_in(live / "sitemap.xml")[1] == [
            (f"{url}/about.html", date(1)),
            (f"{url}/news.html", date(number)),
        ]


@linux_only
@pytest.mark.parametrize("is_swapped_already", [False, True])
def test_a_rollback_sends_no_date_back_and_logs_what_vanishes(tmp_path, is_swapped_already):
    variables = {"SITE_URL": BASE, "FSMAP_CHANGES": (log := tmp_path / "log"), "FSMAP_URLS_PER_PART": 1}
    for number, text in ((1, "first"), (2, "edited")):
        public = generate(tmp_path, number, text)
        public.add(*["bad.html"] * (number == 2))
        assert shell(*blocks("deploy.md", "Release folders"), tmp_path, RELEASE=number, **variables).returncode == 0
    live, before = Site(tmp_path / "current"), Site(tmp_path / "releases/2").index()
    log.unlink()
    if is_swapped_already:
        shell("ln -sfn releases/1 current", tmp_path)
    done = shell(*blocks("deploy.md", "Rolling back"), tmp_path, GOOD=1, BAD=2, RELEASE=3, **variables)
    assert done.returncode == 0, done.stderr
    assert "first" in (live.root / "news.html").read_text()
    assert live.urls() == ["/about.html", "/news.html"]
    assert live.dates()["/about.html"] == date(1) and live.dates()["/news.html"] > date(2)
    assert all(when >= before.get(name, max(before.values())) for name, when in live.index().items())
    logged = {(line["url"], line["change"]) for line in map(json.loads, log.read_text().splitlines())}
    assert logged == {(f"{BASE}/bad.html", "removed"), (f"{BASE}/news.html", "changed")}


def test_explain_names_the_source(tmp_path):
    generate(tmp_path, 1, "first")
    assert f"{date(1)} (from content)" in shell(*blocks("keep-dates.md", "Choosing a source"), tmp_path).stdout


def test_selectors_still_the_dates(tmp_path):
    public = Site(tmp_path / "public")
    for number in (1, 2):
        text = f'<p>Banner {number}<div class="post">Text <i class="built-at">{number}</i></div>'
        public.write("a.html", text, mtime=day(number))
        assert shell(*blocks("keep-dates.md", "When dates move too often"), tmp_path).returncode == 0
    assert public.dates() == {"https://example.com/a.html": date(1)}
