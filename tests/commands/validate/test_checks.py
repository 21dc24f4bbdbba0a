import gzip

import pytest

from fsmap.commands.validate import checks
from fsmap.commands.validate.findings import MAX_EXAMPLES
from tests.commands.validate.support import check, found, url, urlset
from tests.support import PROJECT

A = "https://e.test/a"
B = "https://e.test/b"
SCHEMA_HINT = 'xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance" xsi:schemaLocation="urn:a a.xsd"'
IMAGE = "<image:image><image:loc>https://cdn.test/i.png</image:loc></image:image>"


def dated(lastmod, loc=B):
    return url(loc, f"<lastmod>{lastmod}</lastmod>")


@pytest.mark.parametrize(
    "entry",
    [
        url(f" {B}\t"),
        url(f"<![CDATA[{B}?a&b]]>"),
        url("HTTPS://E.TEST:443/caf%C3%A9?a=1&amp;b=(2)*!'"),
        url("https://e.test/" + "a" * 2032),
        url(f"{B}?mysessionid=1"),
        url(B, "<!-- a note --><changefreq>never</changefreq><priority>1</priority>"),
        url(B, IMAGE * 1000 + f'<xhtml:link rel="alternate" hreflang="zh-Hans" href="{B}"/>'),
        dated("2024-02-29"),
        dated("2024-01-08T09:30:00Z"),
        dated("2024-01-08T09:30:00.001+00:00"),
        dated("2024-01-08T09:30:00.123456789-11:30"),
    ],
    ids=lambda entry: entry[10:70],
)
def test_a_good_entry_passes(site, entry):
    assert found(check(site.write("s.xml", urlset(A, entry)))) == []


@pytest.mark.parametrize(
    ("rule", "entry"),
    [
        ("bad-url", url("/relative/page.html")),
        ("bad-url", url("https:/e.test/b")),
        ("bad-url", url("ftp://e.test/b")),
        ("bad-url", url("https://e.test:99999/")),
        ("bad-url", url("")),
        ("url-length", url("https://e.test/" + "a" * 2033)),
        ("url-escaping", url(f"{B} c")),
        ("url-escaping", url(f"{B}?count&gt;2")),
        ("url-escaping", url(f"{B}/100%")),
        ("url-escaping", url(f"{B}?a[]=1")),
        ("xml-escaping", url(f"{B}?a=1&b=2")),
        ("not-ascii", url(f"{B}é")),
        ("fragment", url(f"{B}#top")),
        ("credentials", url("https://me:secret@e.test/b")),
        ("session-id", url(f"{B}?a=1&amp;PHPSESSID=2")),
        ("session-id", url(f"{B};jsessionid=2")),
        ("duplicate", url("https://E.test/b/../a")),
        ("other-host", url("https://www.e.test/b")),
        ("other-host", url("https://e.test:8443/b")),
        ("other-host", url("https://e.test.other.test/b")),
        ("mixed-schemes", url("http://e.test/b")),
        ("bad-date", dated("2023-02-29")),
        ("bad-date", dated("08/01/2024")),
        ("bad-date", dated("2024-01-08T09:30:00")),
        ("bad-date", dated("2024-01-08T09:30+00:00")),
        ("bad-date", dated("2024-01-08T09:30:00+0800")),
        ("bad-date", dated("")),
        ("future-date", dated("9999-12-31T23:59:59-14:00")),
        ("ancient-date", dated("0001-01-01T00:00:00+14:00")),
        ("bad-changefreq", url(B, "<changefreq>Daily</changefreq>")),
        ("bad-priority", url(B, "<priority>0,5</priority>")),
        ("bad-priority", url(B, "<priority>1.1</priority>")),
        ("missing-loc", "<url/>"),
        ("order", url(B, "<priority>1</priority><lastmod>2024-01-08</lastmod>")),
        ("order", url(B, IMAGE + "<priority>1</priority>")),
        ("unexpected", url(B, "<title>b</title>")),
        ("unexpected", url(B, "words")),
        ("unexpected", f'<url id="b"><loc>{B}</loc></url>'),
        ("unexpected", f"<sitemap><loc>{B}</loc></sitemap>"),
        ("unexpected", "words"),
        ("bad-extension", url(B, IMAGE * 1001)),
        ("bad-extension", url(B, "<image:image/>")),
        ("bad-extension", url(B, f'<xhtml:link rel="alternate" hreflang="zh_CN" href="{B}"/>')),
        ("extension-namespace", url(B, '<image xmlns="https://www.google.com/schemas/sitemap-image/1.1"/>')),
        ("unknown-extension", url(B, '<a xmlns="urn:mine"/>')),
        ("malformed", f"<url><loc>{B}</url>"),
    ],
    ids=lambda value: value[:60],
)
def test_a_fault_gives_one_finding_at_its_line(site, rule, entry):
    assert found(check(site.write("s.xml", urlset(A, entry)))) == [(rule, 4)]


@pytest.mark.parametrize(
    ("content", "findings"),
    [
        ("", [("empty", None)]),
        (urlset(), [("empty", 2)]),
        ("<!DOCTYPE html><title>Not found</title>", [("not-a-sitemap", None)]),
        ("\n" + urlset(A), [("malformed", 2)]),
        (urlset(A, B).replace("http://www.sitemaps", "https://www.sitemaps"), [("namespace", 2)]),
        (urlset(A).replace("UTF-8", "ISO-8859-1"), [("encoding", 1)]),
        (urlset(A + "é").encode("latin-1"), [("encoding", 3)]),
        (gzip.compress(urlset(A).encode())[:-5], [("bad-gzip", None)]),
        (urlset(A, A, "<url>"), [("malformed", 6), ("duplicate", 4)]),
        (urlset(A).replace("<urlset", f"<urlset {SCHEMA_HINT}"), []),
        (urlset("https://[::1]:8/a"), []),
        (f"\ufeff{A}?a&b\r\n\r\n{B}", []),
        (f"URL\n{A}\n\n{A}\n", [("bad-url", 1), ("duplicate", 4)]),
    ],
    ids=lambda value: str(value) if isinstance(value, list) else "",
)
def test_whole_files(site, content, findings):
    assert found(check(site.write("s", content))) == findings


def test_the_address_sets_scheme_host_and_folder(site):
    file = site.write("s.xml", urlset("https://e.test/%7Eme/a", "https://e.test/~meal", "http://e.test/~me/b"))
    assert found(check(file, "https://e.test/~me/")) == [("outside-folder", 4), ("mixed-schemes", 5)]


@pytest.mark.parametrize(("step", "findings"), [(10, [("dates-alike", None)]), (100, [])])
def test_dates_within_ten_minutes_are_alike(site, step, findings):
    entries = [dated(f"2024-01-08T09:{n * step // 60:02}:{n * step % 60:02}Z", f"{A}{n}") for n in range(10)]
    assert found(check(site.write("s.xml", urlset(*entries)))) == findings


@pytest.mark.parametrize(("count", "findings"), [(50_000, []), (50_001, [("too-many", 50_001)])])
def test_the_cap_on_entries(site, count, findings):
    assert found(check(site.write("s.txt", "".join(f"{A}{n}\n" for n in range(count))))) == findings


@pytest.mark.parametrize(("size", "findings"), [(52_428_800, []), (52_428_801, [("too-large", None)])])
def test_the_cap_on_bytes(site, size, findings):
    assert found(check(site.write("s.gz", gzip.compress(urlset(A).encode().ljust(size), 1)))) == findings


def test_every_fault_is_counted_and_the_first_are_kept(site):
    (finding,) = check(site.write("s.txt", f"{A}\n" * 1500)).findings
    assert (finding.count, len(finding.examples)) == (1499, MAX_EXAMPLES)


def test_the_manual_has_every_rule_with_its_severity():
    manual = (PROJECT / "docs/validate.md").read_text(encoding="utf-8")
    for each in vars(checks).values():
        assert not isinstance(each, checks.CheckInfo) or f"| `{each.name}` | {each.severity} |" in manual
