import threading

import pytest

from fsmap.commands.validate.pages import check_for_redirect
from fsmap.commands.validate.run import Fetching
from tests.commands.validate.support import check, found, redirect, urlset
from tests.support import BASE, page

ALL = Fetching(jobs=4)
NOINDEX = page(head='<meta name="robots" content="noindex">')


def with_header(name, value):
    return 200, {name: value}, page()


@pytest.mark.parametrize(
    ("rule", "answer"),
    [
        (None, page()),
        (None, page(head='<link rel="canonical" href="/%61#top">')),
        (None, page(head='<meta http-equiv="refresh" content="30; url=a?again">')),
        (None, (200, {"Content-Type": "text/plain"}, NOINDEX)),
        (None, with_header("X-Robots-Tag", "otherbot: nofollow, noindex")),
        (None, with_header("X-Robots-Tag", "max-image-preview: none")),
        (None, with_header("Link", '</b>; rel="preload", </a>; rel="canonical"')),
        ("page-error", (404, {}, page())),
        ("page-error", (500, {}, page())),
        ("page-error", None),
        ("page-redirect", redirect("/b", 302)),
        ("page-redirect", redirect("mailto:a@e.test")),
        ("page-redirect", page(head='<meta http-equiv="refresh" content="0; url=/b">')),
        ("page-noindex", NOINDEX),
        ("page-noindex", with_header("X-Robots-Tag", "max-snippet: 20, NOINDEX")),
        ("page-noindex", with_header("X-Robots-Tag", "otherbot: nofollow, googlebot: none")),
        ("page-noindex", (200, {"Content-Type": "application/pdf", "X-Robots-Tag": "noindex"}, "%PDF")),
        ("page-canonical", page(head='<link rel="canonical" href="/b">')),
        ("page-canonical", with_header("Link", "</b>; rel=canonical")),
    ],
)
def test_answers(server, rule, answer):
    assert found(check(server.publish({"/a": answer}), fetching=ALL)) == ([(rule, 3)] if rule else [])
    assert server.asked == ["/sitemap.xml", "/robots.txt", "/a"]


@pytest.mark.parametrize(
    ("listed", "target", "advice"),
    [
        ("/a.html", f"{BASE}/a", "with --file-urls bare."),
        ("/a.html", f"{BASE}/a/", "with --file-urls slash."),
        ("/a", f"{BASE}/a.html", "with --file-urls keep."),
        ("/index.html", f"{BASE}/", "with --index-urls slash."),
        ("/a/index.html", f"{BASE}/a", "with --index-urls bare."),
        ("/a/", f"{BASE}/a/index.html", "with --index-urls keep."),
        ("/a", f"{BASE}/a/", "with --index-urls slash (for pages like a/index.html) or --file-urls slash"),
        ("/a/", f"{BASE}/a", "with --index-urls bare (for pages like a/index.html) or --file-urls bare"),
        ("/a", "https://www.e.test/a", "with the --base-url that they lead to."),
        ("/a.html", "http://e.test/a", "with the --base-url that they lead to and --file-urls bare."),
        ("/a.html", f"{BASE}/b", "List the URL that it leads to"),
        ("/a", f"{BASE}/a?lang=en", "List the URL that it leads to"),
    ],
)
def test_a_redirect_names_the_setting(listed, target, advice):
    assert advice in check_for_redirect(BASE + listed, target).fix


def test_no_other_host_is_asked_for_a_page(server, other_host):
    server.answers |= {"/s.xml": urlset(f"{other_host.url}/a", f"{server.url}/b"), "/b": redirect(other_host.url)}
    assert found(check(f"{server.url}/s.xml", fetching=ALL)) == [("other-host", 3), ("page-redirect", 4)]
    assert other_host.asked == []


def test_the_host_of_a_file_is_not_guessed_among_several(site, server, other_host):
    server.answers["/b"] = page()
    file = site.write("s.xml", urlset(f"{other_host.url}/a", f"{server.url}/b"))
    assert found(check(file, fetching=ALL)) == [("other-host", 4), ("pages-unchecked", None)]
    assert server.asked == []
    assert found(check(file, f"{server.url}/", ALL)) == [("other-host", 3)]
    assert (server.asked, other_host.asked) == (["/b"], [])


def test_a_sample_is_spread_and_repeatable(server):
    sitemap = server.publish({f"/{n:03}": page() for n in range(200)})
    samples = []
    for _ in range(2):
        server.asked.clear()
        assert check(sitemap, fetching=Fetching(4, sample=30)).pages == 30
        samples.append(sorted(server.asked[2:]))
    assert samples[0] == samples[1]
    assert len(set(samples[0])) == 30
    assert samples[0][0] < "/100" < samples[0][-1]


def test_as_many_pages_are_asked_for_at_once_as_there_are_jobs(server):
    together, seats = threading.Barrier(3), threading.Semaphore(3)

    def answer():
        if not seats.acquire(blocking=False):
            return 503, {}, ""
        together.wait(30)
        seats.release()
        return page()

    report = check(server.publish({f"/{n}": answer for n in range(60)}), fetching=Fetching(jobs=3))
    assert (found(report), report.pages) == ([], 60)


def test_a_server_that_asks_for_a_rest_gets_one(server):
    report = check(server.publish({f"/{n}": (429, {}, "") for n in range(200)}), fetching=Fetching(jobs=1))
    assert [(each.check.name, each.count) for each in report.findings] == [("page-error", 20), ("pages-unchecked", 1)]
    assert len(server.asked) < 30
