import gzip

import pytest

from fsmap.errors import FsmapError
from tests.commands.validate.support import check, found, index, redirect, urlset
from tests.support import BASE


@pytest.mark.parametrize("address", [None, f"{BASE}/docs/"])
def test_parts_are_found_beside_the_index(site, address):
    site.write("a b.xml.gz", gzip.compress(urlset(f"{BASE}/docs/a").encode()))
    site.write("b.txt", f"{BASE}/docs/b")
    site.write("en/sitemap.xml", urlset(f"{BASE}/docs/en/c"))
    parts = (f"{BASE}/docs/{name}" for name in ("a%20b.xml.gz", "b.txt", "en/sitemap.xml"))
    report = check(site.write("sitemap.xml", index(*parts)), address)
    assert (found(report), report.sitemaps, report.urls) == ([], 4, 3)


def test_faults_of_an_index(site):
    site.write("a.xml", urlset(f"{BASE}/a"))
    site.write("inner.xml", index(f"{BASE}/a.xml"))
    site.write("folder.xml/file")
    names = ("a.xml", "gone.xml", "de/sitemap.xml", "inner.xml", "sitemap.xml", "folder.xml", "a.xml")
    report = check(site.write("sitemap.xml", index(*(f"{BASE}/{name}" for name in names))))
    assert found(report) == [
        ("missing-part", 4),
        ("missing-part", 5),
        ("nested-index", 6),
        ("nested-index", 7),
        ("unreadable-part", 8),
        ("duplicate", 9),
    ]


def test_a_damaged_part_does_not_hide_the_next(site):
    first = site.write("a.xml", urlset(f"{BASE}/a", "<url>"))
    second = site.write("b.xml", urlset(f"{BASE}/a"))
    broken, twice = check(site.write("sitemap.xml", index(f"{BASE}/a.xml", f"{BASE}/b.xml"))).findings
    assert (broken.check.name, broken.examples[0].file) == ("malformed", str(first))
    assert twice.examples == [(str(second), 3, f"{BASE}/a is also at {first}:3")]


@pytest.mark.parametrize("path", ["../secret.txt", "%2e%2e/secret.txt", "..%2Fsecret.txt", "%00", "a" * 300, "%FF"])
def test_an_index_cannot_lead_out_of_its_folder(site, path):
    site.write("secret.txt", "a secret")
    assert found(check(site.write("web/sitemap.xml", index(f"{BASE}/{path}")))) == [("missing-part", 3)]


def test_a_part_may_list_only_what_is_under_its_folder(site):
    site.write("en/s.xml", urlset(f"{BASE}/docs/en/a", f"{BASE}/docs/b", f"{BASE}/c"))
    report = check(site.write("s.xml", index(f"{BASE}/docs/en/s.xml")), f"{BASE}/docs/")
    assert found(report) == [("outside-folder", 5), ("outside-part-folder", 4)]


def test_an_index_on_the_web(server):
    server.answers |= {
        "/s.xml": index(*(f"{server.url}/{name}" for name in ("a.gz", "s.xml?page=2", "gone", "down"))),
        "/a.gz": (200, {"Content-Encoding": "gzip"}, gzip.compress(gzip.compress(urlset(f"{server.url}/a").encode()))),
        "/s.xml?page=2": redirect("/moved/b.txt"),
        "/moved/b.txt": f"{server.url}/b",
        "/down": (503, {}, ""),
    }
    report = check(f"{server.url}/s.xml")
    assert (found(report), report.urls) == ([("missing-part", 5), ("unreadable-part", 6)], 2)


def test_no_other_host_is_asked_for_a_part(server, other_host):
    server.answers |= {"/s.xml": index(f"{other_host.url}/a", f"{server.url}/b"), "/b": redirect(f"{other_host.url}/b")}
    assert found(check(f"{server.url}/s.xml")) == [("other-host", 3), ("unreadable-part", 4)]
    with pytest.raises(FsmapError, match=f"another host.*{other_host.url}/b"):
        check(f"{server.url}/b")
    assert other_host.asked == []


def test_redirects_have_an_end(server):
    server.answers["/s.xml"] = redirect("/s.xml")
    with pytest.raises(FsmapError, match="redirects more than 5 times"):
        check(f"{server.url}/s.xml")
    assert len(server.asked) == 6


def test_a_part_must_be_where_its_address_says(site):
    start = site.write("sitemap/index.xml", index(f"{BASE}/part.xml"))
    part = site.write("sitemap/part.xml", urlset(f"{BASE}/a"))
    (finding,) = check(start, f"{BASE}/sitemap/").findings
    assert (finding.check.name, finding.check.severity) == ("missing-part", "error")
    assert f"{BASE}/sitemap/part.xml" in finding.examples[0].detail
    part.rename(site.root / "part.xml")
    report = check(start, f"{BASE}/sitemap/")
    assert (found(report), report.urls) == ([], 1)
    assert found(check(start, f"{BASE}/other/")) == [("missing-part", 3)]
