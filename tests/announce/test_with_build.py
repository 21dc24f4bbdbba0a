"""Tests the whole sequence of a build, an upload and `notify`."""

import json
import os

from tests.announce.conftest import KEY
from tests.support import BASE, LONG_AGO, page, posix_only, run

LINE = f"Sitemap: {BASE}/sitemap.xml"


def test_what_a_build_logs_reaches_the_engine_once(site, engine, log):
    site.add("kept.html", "edited.html", "deleted.html").build(changes=log.path)
    assert not log.path.exists()
    site.add("new.html").write("edited.html", page("more"), LONG_AGO + 60)
    (site.root / "deleted.html").unlink()
    for _ in range(2):
        site.build(changes=log.path)
    assert sorted(tuple(json.loads(line).values()) for line in log.path.read_text().splitlines()) == [
        (f"{BASE}/deleted.html", "removed", None),
        (f"{BASE}/edited.html", "changed", "2020-09-13T12:27:40+00:00"),
        (f"{BASE}/new.html", "added", "2020-09-13T12:26:40+00:00"),
    ]
    logged = log.urls()
    for _ in range(2):
        assert run("notify", *engine.flags, env={"FSMAP_CHANGES": str(log.path)}).returncode == 0
    assert (engine.accepted, len(engine.requests)) == (logged, 1)


def test_the_key_is_in_its_file_and_nowhere_else(site):
    site.add("index.html")
    flags = ["--indexnow-key", KEY, "--ext", "html,txt", "--verbose"]
    runs = [site.run("build", *flags, *more) for more in (["--check"], ["--json"], [])]
    assert [done.returncode for done in runs] == [1, 0, 0]
    assert "<key>.txt" in json.loads(runs[1].stdout)["written"]
    assert (site.root / f"{KEY}.txt").read_text() == KEY
    assert site.urls() == ["/"]
    assert not any(KEY in done.stdout + done.stderr for done in runs)


def test_the_robots_line_is_hinted_at_then_written_once(site):
    robots = site.add("index.html").write("robots.txt", "User-agent: *\r\nDisallow: /private")
    assert LINE in site.run("build").stderr
    site.build(robots_line=True)
    assert robots.read_bytes() == f"User-agent: *\r\nDisallow: /private\r\n{LINE}\r\n".encode()
    before = robots.stat()
    assert not site.build(robots_line=True).written
    assert os.path.samestat(robots.stat(), before)


def test_the_robots_line_follows_the_base_url(site):
    site.add("index.html").build(robots_line=True, base_url="http://old.test")
    site.build(robots_line=True)
    assert (site.root / "robots.txt").read_text() == f"{LINE}\n"


@posix_only
def test_a_linked_robots_file_keeps_its_link_and_mode(site, tmp_path):
    target = tmp_path / "shared.txt"
    target.touch(0o640)
    (site.root / "robots.txt").symlink_to(target)
    site.add("index.html").build(robots_line=True)
    assert (target.read_text(), target.stat().st_mode & 0o777) == (f"{LINE}\n", 0o640)
    assert (site.root / "robots.txt").is_symlink()
