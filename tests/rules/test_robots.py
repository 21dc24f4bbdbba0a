import pytest
from hypothesis import given, settings, strategies
from protego import Protego

from fsmap.standards.robots_txt import RobotsTxt
from tests.support import BASE, joined

CLOSED = "User-agent: *\nDisallow: /\n"


def blocking_line(text, path):
    return RobotsTxt(text.encode()).blocking_line(BASE + path)


@pytest.mark.parametrize(
    ("text", "path", "line"),
    [
        (CLOSED, "/a", 2),
        (CLOSED + "User-agent: Googlebot\nDisallow: /tmp/", "/a", None),
        (CLOSED + "User-agent: Googlebot\nDisallow: /tmp/", "/tmp/a", 4),
        (CLOSED + "User-agent: GOOGLEBOT/2.1\nAllow: /", "/a", None),
        (CLOSED + "User-agent: bingbot\n", "/a", None),
        (CLOSED + "User-agent: google\nAllow: /", "/a", 2),
        (CLOSED + "User-agent: Googlebot-Image\nAllow: /", "/a", 2),
        (CLOSED + "User-agent: Googlebot\nDisallow: /a\nUser-agent: Bingbot\nDisallow: /b", "/a", None),
        (CLOSED + "User-agent: Googlebot\nDisallow: /a\nUser-agent: Googlebot\nDisallow: /b", "/b", 6),
        ("User-agent: *\nDisallow: /a\nUser-agent: Googlebot\nAllow: /", "/a", 2),
        ("User-agent: Googlebot\nDisallow: /", "/a", None),
        ("User-agent: *\nCrawl-delay: 5\nUser-agent: other\nDisallow: /a", "/a", 4),
        ("Disallow: /a\nUser-agent: *\nDisallow: /b", "/a", None),
        ("User-agent: *\nDisallow: /a/\nAllow: /a/index.html", "/a/", None),
        ("User-agent: *\nDisallow: /a/\nAllow: /a/index.html", "/a/b.html", 2),
        ("User-agent: *\nDisallow: /a/index.html", "/a/", None),
        ("User-agent: *\nDisallow: /a\nDisallow: /a/b # the longer", "/a/b", 3),
        ("user agent *\r\ndissallow /é+", "/%C3%A9%2B", 2),
        ("User-agent: *\nDisallow: /a%2Fb", "/a/b", None),
        ("User-agent: *\nDisallow: /a*a$", "/a", None),
        ("User-agent: *\nDisallow:", "/", None),
    ],
)
def test_the_line_that_decides(text, path, line):
    assert blocking_line(text, path) == line


PLAIN = ["a", "b", "a/", "b/", ".pdf", "%C3%A9", "%2B", "?x=1", "%7E", "~"]
texts = joined(PLAIN, most=4)
rules = strategies.builds(
    "{}: /{}{}\n".format,
    strategies.sampled_from(["Disallow", "Allow"]),
    joined([*PLAIN, "é", "+", "*"], most=4),
    strategies.sampled_from(["", "$"]),
)
files = strategies.lists(rules, min_size=1, max_size=4).map(lambda lines: "User-agent: *\n" + "".join(lines))


@settings(max_examples=400)
@given(files, strategies.lists(texts, min_size=5, max_size=10))
def test_paths_match_as_they_do_for_another_parser(text, paths):
    for path in paths:
        assert (blocking_line(text, f"/{path}") is None) == Protego.parse(text).can_fetch(f"{BASE}/{path}", "*")


@settings(max_examples=500)
@given(files, texts, strategies.lists(texts, min_size=1, max_size=3))
def test_a_folder_is_passed_over_only_if_none_of_its_pages_is_forbidden(text, folder, names):
    robots, paths = RobotsTxt(text.encode()), [f"/{folder}{name}" for name in names]
    assert robots.may_forbid_any(paths) or not any(robots.blocking_line(BASE + path) for path in paths)


def test_a_folder_that_no_rule_comes_near_is_passed_over():
    assert not RobotsTxt(b"User-agent: *\nDisallow: /a/").may_forbid_any(["/b/x", "/b/y"])


@pytest.mark.parametrize("encoding", ["utf-16", "utf-16-le", "utf-16-be"])
def test_utf_16_is_warned_of(site, encoding):
    site.add("a.html").write("robots.txt", CLOSED.encode(encoding))
    (warning,) = site.build().warnings
    assert "robots.txt" in warning and "UTF-8" in warning
    assert site.urls() == ["/a.html"]
