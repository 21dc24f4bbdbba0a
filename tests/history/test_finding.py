"""Tests where the previous sitemap is found, and what happens when it cannot be read."""

import gzip
import shutil
import socket
import threading
from functools import partial
from http.server import BaseHTTPRequestHandler

import pytest

import fsmap
from fsmap.settings.types import PROTOCOL_MAX_BYTES
from fsmap.system import web
from tests.dates.support import commit, date, day, init, touch_all
from tests.support import BASE, Site, files_in, git, page, posix_only, run

NAMES = [f"{letter}.html" for letter in "abcdefgh"]
KEPT = {f"/{name}": date(1) for name in NAMES}
LAYOUTS = {"plain": {}, "parts": {"urls_per_part": 2}, "gzip": {"urls_per_part": 2, "gzip": True}}
NAMESPACE = 'xmlns="http://www.sitemaps.org/schemas/sitemap/0.9"'
each_layout = pytest.mark.parametrize("layout", LAYOUTS.values(), ids=list(LAYOUTS))


def generate(folder, number):
    """Wipe the folder and write every page with that day as its mtime, as a generator would."""
    shutil.rmtree(folder, ignore_errors=True)
    site = Site(folder)
    for name in NAMES:
        site.write(name, page(name), mtime=day(number))
    return site


def foreign(when):
    entries = "".join(f"<url><loc>{BASE}/{name}</loc><lastmod>{when}</lastmod></url>" for name in NAMES)
    return f"<urlset {NAMESPACE}>{entries}</urlset>"


def answering(status, body=b""):
    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response(status)
            self.end_headers()
            self.wfile.write(body)

        def log_message(self, *_):
            pass

    return Handler


@pytest.fixture
def old(tmp_path):
    return generate(tmp_path / "old", 1)


@pytest.fixture
def new(tmp_path):
    return generate(tmp_path / "new", 5)


def assert_stops(site, *words, **settings):
    before = sorted(site.root.iterdir())
    with pytest.raises(fsmap.FsmapError) as raised:
        site.build(**{"lastmod": "content", **settings})
    for word in ("would re-date the site", "--previous", *words):
        assert word in str(raised.value)
    assert sorted(site.root.iterdir()) == before


@each_layout
@pytest.mark.parametrize("form", ["{folder}", "{folder}/sitemap.xml", "{url}", "{url}/", "{url}/sitemap.xml?fresh=1"])
def test_previous_gives_the_dates(old, new, serve, form, layout):
    old.build(lastmod="content", **layout)
    new.write("c.html", page("edited"), mtime=day(5))
    previous = form.format(folder=old.root, url=serve(files_in(old.root)))
    assert new.build(previous=previous, **layout).warnings == []
    assert new.dates() == KEPT | {"/c.html": date(5)}
    assert sum(old.index()[name] != when for name, when in new.index().items()) == bool(layout)


@pytest.mark.parametrize("form", ["{folder}/missing", "{folder}", "{url}/missing/sitemap.xml"])
def test_a_previous_that_does_not_exist_yet_is_a_first_run(old, new, serve, form):
    previous = form.format(folder=old.root, url=serve(files_in(old.root)))
    assert new.build(lastmod="content", previous=previous).warnings == []
    assert set(new.dates().values()) == {date(5)}


def test_another_tools_sitemap_gives_its_dates(old, new):
    old.write("pages.xml.gz", gzip.compress(foreign("2019-05-05").encode()))
    old.write(
        "sitemap.xml", f"<sitemapindex {NAMESPACE}><sitemap><loc>{BASE}/pages.xml.gz</loc></sitemap></sitemapindex>"
    )
    new.build(lastmod="content", previous=old.root)
    assert new.dates() == dict.fromkeys(KEPT, "2019-05-05")


@each_layout
def test_each_page_is_compared_with_its_latest_entry_in_any_sitemap(old, new, layout):
    """Two machines deploy in turns, and each has an outdated sitemap of its own."""
    old.build(lastmod="content", **layout)
    new.build(previous=old.root, **layout)
    new.write("a.html", page("by the second"), mtime=day(6))
    new.build(previous=old.root, **layout)
    old.write("a.html", page("by the second"), mtime=day(7))
    old.write("b.html", page("by the first"), mtime=day(7))
    summary = old.build(previous=new.root, **layout)
    assert old.dates() == KEPT | {"/a.html": date(6), "/b.html": date(7)}
    assert summary.changes == {"added": 0, "changed": 2, "removed": 0}  # against its own folder
    assert all(when >= new.index()[name] for name, when in old.index().items())


@each_layout
def test_a_rollback_sends_no_date_back(old, tmp_path, layout):
    old.build(lastmod="content", **layout)
    shutil.copytree(old.root, tmp_path / "release")
    old.write("a.html", page("edited"), mtime=day(3))
    old.build(**layout)
    before = old.index()
    shutil.copytree(tmp_path / "release", old.root, dirs_exist_ok=True)
    old.build(**layout)
    assert old.dates()["/a.html"] > date(3)
    assert old.dates() | {"/a.html": date(1)} == KEPT
    assert sorted(when > before[name] for name, when in old.index().items())[-2:] == [False, True] * bool(layout)
    assert all(when >= before[name] for name, when in old.index().items())


def test_on_a_tie_the_entry_with_the_same_fingerprint_wins(old, new):
    old.build(lastmod="content")
    new.write("a.html", page("other"), mtime=day(1))
    new.build(lastmod="content")
    new.write("a.html", page("a.html"), mtime=day(5))
    new.build(previous=old.root)
    assert new.dates()["/a.html"] == date(1)


def test_a_previous_left_in_a_script_freezes_nothing(old):
    for number, text in ((1, "a.html"), (3, "edited")):
        generate(old.root, number).write("a.html", page(text), mtime=day(number))
        old.write("sitemap.xml", foreign("2019-05-05"))
        old.build(lastmod="content", previous=old.root / "sitemap.xml")
    assert old.dates() == dict.fromkeys(KEPT, "2019-05-05") | {"/a.html": date(3)}


def test_with_history_in_the_folder_a_previous_that_fails_is_a_hint(new, serve):
    new.build(lastmod="content")
    summary = new.build(previous=serve(answering(500)))
    assert not (summary.changed or summary.warnings)
    assert "HTTP 500" in summary.hints[0]


@each_layout
def test_with_a_saved_copy_an_outage_is_a_hint(old, serve, layout):
    old.build(lastmod="content", **layout)
    summary = generate(old.root, 5).build(previous=serve(answering(503)), **layout)
    assert old.dates() == KEPT and summary.warnings == []
    assert "HTTP 503" in summary.hints[0]


def test_without_one_the_error_tells_how_to_deploy_and_get_the_dates_back(old, new, serve, monkeypatch):
    live = serve(answering(503))
    old.build(lastmod="content", base_url=live)
    monkeypatch.setenv("CI", "true")
    monkeypatch.setenv("FSMAP_PREVIOUS_IN_CI", "true")
    build = partial(run, "build", new.root, "--base-url", live, "--lastmod", "content")
    stopped = build()
    assert stopped.returncode == 3
    assert all(
        way in stopped.stderr for way in ("--no-previous-in-ci", "FSMAP_PREVIOUS_IN_CI=false", "--restore-dates")
    )
    assert build(env={"FSMAP_PREVIOUS_IN_CI": "false"}).returncode == 0
    assert set(new.dates().values()) == {date(5)}
    assert build("--restore-dates", old.root).returncode == 0
    assert set(new.dates().values()) == {date(1)}


@pytest.fixture
def node_modules(tmp_path):
    (tmp_path / "package.json").write_text("{}")
    folder = tmp_path / "node_modules"
    folder.mkdir()
    return folder


@pytest.mark.parametrize("lost", ["home", "node_modules/.cache"])
@each_layout
def test_in_ci_a_node_project_has_its_history_while_either_folder_is_kept(old, node_modules, monkeypatch, lost, layout):
    monkeypatch.setenv("CI", "true")
    for number, text in ((1, "a.html"), (3, "edited"), (5, "edited")):
        generate(old.root, number).write("a.html", page(text), mtime=day(number))
        old.build(lastmod="content", **layout)
        assert list(node_modules.glob(".cache/fsmap/cache/*.sqlite"))
        shutil.rmtree(node_modules.parent / lost)
    assert old.dates() == KEPT | {"/a.html": date(3)}


def test_outside_ci_nothing_is_kept_in_node_modules_and_ci_reads_that_state(old, node_modules, monkeypatch):
    old.build(lastmod="content")
    assert not list(node_modules.iterdir())
    monkeypatch.setenv("CI", "true")
    generate(old.root, 5).build()
    assert old.dates() == KEPT


def test_named_folders_are_used_in_ci_too(old, node_modules, monkeypatch):
    monkeypatch.setenv("CI", "true")
    old.build(lastmod="content", state_dir="state", cache_dir="cache")
    assert not list(node_modules.iterdir())


@pytest.mark.parametrize("arguments", ["build --previous", "build --restore-dates", "diff --against"])
def test_a_bucket_is_refused_with_the_recipe(new, arguments):
    done = new.run(*arguments.split(), "s3://seeds/sitemap.xml")
    assert done.returncode == 2
    assert "S3 recipe" in done.stderr and "docs/deploy.md" in done.stderr


@each_layout
def test_with_no_other_history_diff_takes_the_dates_of_what_it_is_against(old, new, layout):
    old.build(lastmod="content", **layout)
    new.write("c.html", page("edited"), mtime=day(5))
    done = new.run("diff", "--against", old.root)
    assert done.stdout == new.run("diff", "--previous", old.root).stdout
    assert done.stdout == f"re-dated  {BASE}/c.html  {date(1)} -> {date(5)}\n"
    new.build(lastmod="content")
    assert len(new.run("diff", "--against", old.root).stdout.splitlines()) == len(NAMES)


@each_layout
def test_a_sitemap_that_git_tracks_is_the_only_history(old, tmp_path, serve, layout):
    requests = []
    previous = serve(type("Counting", (answering(500),), {"log_message": lambda *_: requests.append(1)}))
    old.build(lastmod="content", **layout)
    commit(init(old.root), 1)
    old.write("a.html", page("on another branch"), mtime=day(3))
    old.build(**layout)
    git(old.root, "checkout", "--", ".")
    assert not old.build(previous=previous, **layout).changed
    for path in old.root.glob("sitemap*"):
        path.unlink()
    old.write("sitemap.xml", foreign(date(7)))
    old.build(previous=previous, state_dir=tmp_path / "another machine", **layout)
    assert old.dates() == KEPT
    assert requests == []


def test_the_saved_copy_of_another_site_is_disregarded(site):
    site.add(*(f"{number}.html" for number in range(120)), "index.html").build(lastmod="content")
    shutil.rmtree(site.root)
    site.write("index.html", mtime=day(5))
    summary = site.build(base_url="https://other.test")
    assert site.dates() == {"https://other.test/": date(5)}
    assert f"another site: {BASE}/" in summary.hints[0]


def test_the_saved_copy_of_a_site_that_has_moved_is_not(old):
    old.build(lastmod="content")
    generate(old.root, 5).build(base_url=f"{BASE}/moved", file_urls="bare")
    assert set(old.dates().values()) == {date(1)}


def test_a_build_with_no_history_says_where_it_looked(new, tmp_path):
    summary = new.build(lastmod="content", previous="curent", state_dir=tmp_path / "state")
    assert all(str(place) in summary.notes[0] for place in (new.root, "curent", "the state folder"))
    assert "curent" in summary.hints[0]
    assert new.build(state_dir=tmp_path / "state").notes == []


@pytest.mark.parametrize("has_history", [False, True])
def test_a_previous_that_lists_none_of_the_pages_is_named(old, new, site, has_history):
    site.add("other.html").build(lastmod="content")
    old.build(lastmod="content")
    if has_history:
        new.build(lastmod="content")
    assert any(f"{site.root} lists none" in hint for hint in new.build(previous=site.root).hints)
    assert not any("lists none" in hint for hint in new.build(previous=old.root).hints)


@pytest.mark.parametrize(("ci", "expected"), [("1", 1), ("", 5)])
def test_previous_in_ci_reads_the_live_site_only_there(old, new, serve, monkeypatch, ci, expected):
    live = serve(files_in(old.root))
    old.build(lastmod="content", base_url=live)
    monkeypatch.setenv("CI", ci)
    new.build(lastmod="content", base_url=live, previous_in_ci=True)
    assert set(new.dates().values()) == {date(expected)}


def test_previous_in_ci_stops_at_a_maintenance_page_and_not_at_404(new, serve, monkeypatch):
    monkeypatch.setenv("CI", "true")
    assert_stops(new, "--no-previous-in-ci", previous_in_ci=True, base_url=serve(answering(503)))
    assert new.build(lastmod="content", previous_in_ci=True, base_url=serve(answering(404))).urls == len(NAMES)


@each_layout
def test_the_saved_copy_outlives_a_wipe_and_the_generators_sitemap(old, layout):
    old.build(lastmod="content", **layout)
    before = old.index(), old.parts()
    generate(old.root, 5).write("sitemap.xml", foreign(date(5)))
    assert old.build(**layout).warnings == []
    assert (old.index(), old.parts()) == before


@posix_only
def test_the_saved_copy_follows_a_link_that_is_swapped(old, new, tmp_path):
    link = tmp_path / "current"
    link.symlink_to(old.root)
    Site(link).build(lastmod="content")
    link.unlink()
    link.symlink_to(new.root)
    Site(link).build(lastmod="content")
    assert new.dates() == KEPT


def test_each_output_has_its_own_copy_which_does_not_grow(old, new, tmp_path):
    state = tmp_path / "state"
    for number in range(1, 4):
        old.write("a.html", page(f"edit {number}"), mtime=day(number))
        old.build(lastmod="content", urls_per_part=2, state_dir=state)
    assert len([file for file in state.glob("*/*") if file.name != "output"]) == len(old.parts()) + 1
    new.build(lastmod="content", state_dir=state)
    assert set(new.dates().values()) == {date(5)}


def test_check_saves_no_copy(old, tmp_path):
    assert old.run("build", "--check", "--lastmod", "content", "--state-dir", tmp_path / "state").returncode == 1
    assert not (tmp_path / "state").exists()


@pytest.mark.once
def test_only_content_dates_miss_a_copy_that_cannot_be_saved(old):
    not_a_folder = old.write("file.txt")
    assert old.build(state_dir=not_a_folder).warnings == []
    (warning,) = old.build(lastmod="content", state_dir=not_a_folder).warnings
    assert "--state-dir" in warning


def damage(path, how):
    data = path.read_bytes()
    path.unlink()
    if how != "missing":
        path.write_bytes({"cut": data[:-30], "empty": b"", "html": page().encode()}[how])


@pytest.mark.parametrize("how", ["empty", "html"])
@pytest.mark.parametrize(("layout", "state"), [({}, "state"), ({"urls_per_part": 2}, "lost")])
def test_an_entry_point_with_no_marker_leaves_the_saved_copy_or_the_parts(old, layout, state, how):
    old.build(lastmod="content", state_dir="state", **layout)
    damage(old.root / "sitemap.xml", how)
    touch_all(old.root, 5)
    old.build(lastmod="content", state_dir=state, **layout)
    assert old.dates() == KEPT


@pytest.mark.parametrize("layout", [{}, {"urls_per_part": 2}])
def test_a_damaged_entry_point_needs_the_saved_copy(old, tmp_path, layout):
    old.build(lastmod="content", **layout)
    damage(old.root / "sitemap.xml", "cut")
    assert_stops(old, "sitemap.xml", state_dir=tmp_path / "empty", **layout)
    for name in NAMES:
        old.write(name, page(name), mtime=day(5))
    (warning,) = old.build(lastmod="content", **layout).warnings
    assert "sitemap.xml" in warning
    assert old.dates() == KEPT


@pytest.mark.parametrize("how", ["cut", "empty", "html", "missing"])
@pytest.mark.parametrize("layout", [LAYOUTS["parts"], LAYOUTS["gzip"]])
def test_a_damaged_part_needs_the_saved_copy(old, new, tmp_path, layout, how):
    old.build(lastmod="content", **layout)
    part = min(old.index())
    damage(old.root / part, how)
    assert_stops(new, part, previous=old.root, **layout)
    assert_stops(old, part, state_dir=tmp_path / "empty", **layout)
    for name in NAMES:
        old.write(name, page(name), mtime=day(5))
    old.build(lastmod="content", **layout)
    assert old.dates() == KEPT


def test_a_damaged_saved_copy_stops_the_run(old, tmp_path):
    old.build(lastmod="content", state_dir=tmp_path / "state")
    damage(next(tmp_path.glob("state/*/sitemap.xml")), "cut")
    generate(old.root, 5)
    assert_stops(old, "damaged", state_dir=tmp_path / "state")
    assert_stops(old, "damaged", state_dir=tmp_path / "state", lastmod=None)


def test_the_fix_for_lost_history_works(old, tmp_path):
    old.build(lastmod="content", state_dir=tmp_path / "lost")
    damage(old.root / "sitemap.xml", "cut")
    assert_stops(old, "once with --lastmod mtime", lastmod=None)
    assert old.build(lastmod="mtime").warnings
    assert old.build(lastmod="content").warnings == []


@pytest.mark.parametrize(
    ("status", "body", "cause"),
    [
        (200, page().encode(), "it is an HTML page"),
        (200, foreign("2020-01-01")[:-30].encode(), "not a complete sitemap"),
        (200, b"", "not a complete sitemap"),
        (403, b"", "HTTP 403"),
        (503, b"", "HTTP 503"),
    ],
    ids=["html", "cut", "empty", "403", "503"],
)
def test_a_bad_answer_stops_a_content_run_and_no_other(new, serve, status, body, cause):
    url = serve(answering(status, body))
    assert_stops(new, url, cause, previous=url)
    assert_stops(new, url, cause, previous=url, lastmod=None)
    (warning,) = new.build(lastmod="mtime", previous=url).warnings
    assert cause in warning


def test_the_way_out_of_a_bad_answer_on_a_first_deploy_is_named(new, serve):
    done = new.run("build", "--lastmod", "content", "--previous", serve(answering(200, page().encode())))
    assert done.returncode == 3
    assert "leave out --previous" in done.stderr


def test_a_download_stops_at_the_size_limit(new, serve):
    bomb = gzip.compress(b" " * (PROTOCOL_MAX_BYTES + 1), compresslevel=1)
    assert_stops(new, "over the limit", previous=serve(answering(200, bomb)))


def test_a_closed_port(new, monkeypatch):
    monkeypatch.setattr(web, "SILENCE_SECONDS", 5)
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        assert_stops(new, "cannot be fetched", previous=f"http://127.0.0.1:{reserved.getsockname()[1]}")


def test_a_server_that_never_answers(new, serve, monkeypatch):
    finished = threading.Event()

    class Silent(BaseHTTPRequestHandler):
        def do_GET(self):
            finished.wait()

    monkeypatch.setattr(web, "SILENCE_SECONDS", 0.1)
    try:
        assert_stops(new, "no answer in", previous=serve(Silent))
    finally:
        finished.set()
