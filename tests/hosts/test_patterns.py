"""Compares patterns and their index with Python's `re`, and tests the values of headers and mangled files."""

import os
import pickle
import random
import re
from contextlib import suppress

import pytest
from hypothesis import given, settings, strategies

from fsmap.hosts.path_index import PathIndex
from fsmap.hosts.patterns import PathPattern
from fsmap.scan.rulefiles import Input, RuleFile
from fsmap.standards.headers import canonical_references, says_noindex
from fsmap.system import shortcuts
from fsmap.update.guard import EmptySiteError
from tests.support import joined

WORDS = ["/", "/", "a", "B", "alpha", "Gamma/", "-", "1", "é", "."]
PIECES = [
    *map(re.escape, WORDS * 3),
    *(".", ".*", "a?", "a*", "B+", "a{2}", "1{0,1}", "|", "(alpha|B)", "(?:alpha)?", "[^/]+", "[a|(]", r"[\w-]", "$"),
    *(r"\d", r"\w+", r"\W", r"\b", "(^|/)", "{", r"\x61lpha", r"[^\d]", r"\\?"),
]


@pytest.mark.parametrize("seed", range(5))
def test_the_index_finds_what_a_search_with_each_regex_finds(seed):
    dice = random.Random(seed)
    texts = [dice.choice(["^", ""]) + "".join(dice.choices(PIECES, k=dice.randint(1, 4))) for _ in range(300)]
    folds = [dice.random() < 0.3 for _ in texts]
    index = PathIndex([*map(PathPattern.of_regex, texts, folds)])
    regexes = [re.compile(text, re.ASCII | re.IGNORECASE * fold) for text, fold in zip(texts, folds, strict=True)]
    for _ in range(300):
        path = "".join(dice.choices([*WORDS, "b", "ALPHA"], k=dice.randint(1, 5)))
        found = [(texts[position], is_sure) for position, is_sure in index.matching(path)]
        assert found == [(regex.pattern, True) for regex in regexes if regex.search(path)], path


patterns = strategies.builds(
    PathPattern.of_regex, joined(PIECES, 4, fewest=1).map("^/{}".format), strategies.booleans()
)
words = joined([*WORDS, "b"], most=2)


@settings(max_examples=500)
@given(strategies.lists(patterns, min_size=1, max_size=3), words, words)
def test_a_folder_is_passed_over_only_if_no_pattern_matches_under_it(patterns, folder, name):
    index = PathIndex(patterns)
    assert index.may_match_under(f"/{folder}") or not index.matching(f"/{folder}{name}")


def test_a_folder_that_no_pattern_comes_near_is_passed_over():
    assert not PathIndex([PathPattern.of_regex("^/alpha/")]).may_match_under("/beta/")


@pytest.mark.parametrize("regex", [r"^/old/{}\.html$", r"/old/{}\.html$", r"^/[^/]+/{}\.html$"])
def test_a_page_meets_few_of_ten_thousand_patterns(monkeypatch, regex):
    index = PathIndex([PathPattern.of_regex(regex.format(number)) for number in range(10_000)])
    tried, matches = [], PathPattern.matches
    monkeypatch.setattr(shortcuts, "ENABLED", True)
    monkeypatch.setattr(PathPattern, "matches", lambda *both: tried.append(both) or matches(*both))
    assert index.matching("/old/1234.html") == [(1234, True)]
    assert index.matching("/old/other.html") == []
    assert len(tried) == 1


@pytest.mark.parametrize(
    ("header", "expected"),
    [
        ("NoIndex", True),
        ("max-snippet: 20, none", True),
        ("otherbot: nofollow, googlebot: noindex", True),
        ("unavailable_after: Fri, 25 Jun 2100 15:00:00 GMT, noindex", True),
        ("otherbot: nofollow, noindex", False),
        ("max-image-preview: none", False),
    ],
)
def test_robots_headers(header, expected):
    assert says_noindex(header) is expected


@pytest.mark.parametrize(
    ("header", "references"),
    [
        ('</a,b>; rel="canonical"', ["/a,b"]),
        ('</s.css>; rel=preload; title="a, b", </a>;REL=Canonical', ["/a"]),
        ('</a>; rel="index canonical"', ["/a"]),
        ("</a>; rel=canonical; hreflang=de", []),
        ('</a>; title="x; rel=canonical"', []),
    ],
)
def test_link_headers(header, references):
    assert canonical_references(header) == references


SAMPLES = {
    ".htaccess": '<Files ~ "^a">\nRequire ip 1.2\nHeader set Link "</b>; rel=canonical"\n</Files>\n'
    "RewriteEngine On\nRewriteCond a b\nRewriteRule ^b$ /c [R=301,L]\nRedirectMatch 410 ^/c\n"
    "Allow from all\nDirectoryIndex a",
    "_redirects": "/a/:x/* q=:q /b 301! Role=c\nhttps://e.test/b /c 302",
    "_headers": "https://:h.test/a/*\n X-Robots-Tag: none\n/b\n ! Link",
    "netlify.toml": '[[redirects]]\nfrom = "/a"\nstatus = 301\nforce = true\n'
    '[[headers]]\nfor = "/b"\nvalues.Link = "<a>"',
    "vercel.json": '{"redirects": [{"source": "/a{/}?:p(b)*", "destination": "/"}], '
    '"routes": [{"src": "/b", "status": 404}]}',
    "firebase.json": '{"hosting": [{"ignore": ["a{b,c}/**/@(d|e)[f]"], '
    '"redirects": [{"source": "/a", "destination": "/"}]}]}',
    "staticwebapp.config.json": '{"routes": [{"route": "/*.{a,b}", "allowedRoles": ["c"], '
    '"headers": {"Link": "<a>"}}]}',
}
HOSTS = ["apache", "netlify", "cloudflare", "vercel", "firebase", "azure", None]
SCRAPS = [*"\"'\\<>[]{}()*?:!/#=, \n", "", "é", r"\ud800", r"\u0000", "null", "9" * 5000, "²"]


@pytest.mark.parametrize("host", HOSTS)
def test_no_mangled_file_stops_a_build(site, host):
    dice = random.Random(host or "")
    site.add("index.html", "a.html", "a/b.html", "kept/index.html")
    for _ in range(15 * int(os.environ.get("FAULT_EFFORT", 1))):
        for name, text in SAMPLES.items():
            for at in dice.sample(range(len(text)), dice.randint(1, 3)):
                text = text[:at] + dice.choice(SCRAPS) + text[at + dice.choice([0, 1, 1, 5]) :]
            site.write(name, text)
        with suppress(EmptySiteError):
            site.build(host=host)


def test_jobs_that_come_back_from_workers_share_one_copy_of_a_long_file():
    file = RuleFile(Input("_redirects"), "_redirects", b"", b"/a /b\n" * 10_000, None, b"digest")
    returned = [pickle.loads(pickle.dumps(file)) for _ in range(10)]
    assert returned == [file] * 10
    assert len(pickle.dumps(returned)) < 2 * len(file.data)
