import pytest

from fsmap import FsmapError
from fsmap.announce.files import announcement_files, shown_name
from fsmap.hints.serving import robots_line_hint
from tests.announce.conftest import KEY
from tests.support import BASE

LINE = b"Sitemap: https://e.test/sitemap.xml"
BOM = b"\xef\xbb\xbf"


def stale(site, **values):
    return {path.name: data for path, data in announcement_files(site.settings(**values), site.root, site.out).items()}


@pytest.mark.parametrize(
    ("before", "added"),
    [
        (b"", LINE + b"\n"),
        (BOM, LINE + b"\n"),
        (b"User-agent: *\n", LINE + b"\n"),
        (b"User-agent: *", b"\n" + LINE + b"\n"),
        (BOM + b"User-agent: *\r\nDisallow:", b"\r\n" + LINE + b"\r\n"),
        (b"User-agent: *\r", LINE + b"\r"),
        (b"# caf\xe9\n", LINE + b"\n"),
        (b"# " + LINE + b"\n", LINE + b"\n"),
        (LINE + b".gz\n", LINE + b"\n"),
        (b"Sitemap: /sitemap.xml\n", LINE + b"\n"),
        (b"Sitemap: https://blog.e.test/sitemap.xml\n", LINE + b"\n"),
    ],
)
def test_the_line_is_added_and_no_other_byte_changes(site, before, added):
    site.write("robots.txt", before)
    assert stale(site, robots_line=True) == {"robots.txt": before + added}


@pytest.mark.parametrize(
    "robots",
    [LINE, BOM + LINE, b"Allow: /\r" + LINE + b"\r", b" \tSITEMAP :HTTPS://E.test:443/sitemap.xml # ours\r\n"],
)
def test_the_line_is_recognised_however_it_is_written(site, robots):
    site.write("robots.txt", robots)
    assert stale(site, robots_line=True) == {}
    assert robots_line_hint(site.settings(), site.root) is None


def test_our_outdated_line_is_fixed_in_place(site):
    site.write("sitemap.xml", "<urlset><url><loc>http://old.test/a.html</loc></url></urlset>")
    robots = "Sitemap: https://blog.test/sitemap.xml\r\nsitemap:  {}/sitemap.xml # ours\r\nUser-agent: *"
    site.write("robots.txt", robots.format("http://old.test"))
    assert stale(site, robots_line=True) == {"robots.txt": robots.format(BASE).encode()}


def test_under_a_path_the_line_is_left_to_the_hosts_own_file(site):
    values = {"base_url": f"{BASE}/docs", "robots_line": True}
    assert stale(site, **values) == {}
    hint = robots_line_hint(site.settings(**values), site.root)
    assert f"{BASE}/robots.txt" in hint
    assert hint.endswith(f"Sitemap: {BASE}/docs/sitemap.xml")


def test_the_hint_is_for_a_robots_file_without_the_line(site):
    assert robots_line_hint(site.settings(), site.root) is None
    site.write("robots.txt", "User-agent: *\n")
    assert robots_line_hint(site.settings(), site.root).endswith(LINE.decode())
    assert robots_line_hint(site.settings(robots_line=True), site.root) is None
    assert stale(site) == {}


def test_utf16_is_not_appended_to(site):
    site.write("robots.txt", "User-agent: *\n".encode("utf-16"))
    with pytest.raises(FsmapError, match="Save it as UTF-8"):
        stale(site, robots_line=True)


@pytest.mark.parametrize(("there", "is_stale"), [(None, True), ("other", True), (KEY, False), (f"{KEY}\r\n", False)])
def test_the_key_file_holds_the_key(site, there, is_stale):
    if there:
        site.write(f"{KEY}.txt", there)
    assert stale(site, indexnow_key=KEY) == ({f"{KEY}.txt": KEY.encode()} if is_stale else {})


def test_the_key_is_in_no_name_or_error(site):
    path = site.root / f"{KEY}.txt"
    assert shown_name(site.settings(indexnow_key=KEY), path) == "<key>.txt"
    path.mkdir()
    with pytest.raises(FsmapError, match=r"<key>\.txt is not an ordinary file"):
        stale(site, indexnow_key=KEY)
