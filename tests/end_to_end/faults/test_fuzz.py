"""Mangles what fsmap parses. It may refuse with a message of its own, but whatever it publishes must be valid."""

import gzip
import html
import json
import random
import re
from datetime import datetime

import pytest

import fsmap
from fsmap.announce.changelog import Change, append_changes, draining
from tests.end_to_end.faults import EFFORT
from tests.support import BASE, LONG_AGO, Site, listed_in, page

pytestmark = pytest.mark.long

SEEDS = range(EFFORT)
INPUTS = 60  # for each seed
TOKENS = [
    *(bytes([byte]) for byte in b"\0\t\n\r\x0b\x1c\x7f\xff <>&\"'\\/%#?;,:=@[]{}-.09"),
    *("\ufeff \u2028 \x85 \u0663 \u00b2 \u00e9 \U0001f331 \uffff".encode().split(b" ")),
    *b"-- --> <!-- ]]> &amp; &#0; &#xD800; &nbsp; %00 %zz %2F %ff ../ // \\ud800 http:// https://e.test/".split(),
    *b"<url> </url> <loc> </loc> <lastmod> content= from= digest= urls= base= latest= name= url= null".split(),
    *b"9999-12-31T23:59:59-23:59 0001-01-01T00:00+23:59 2020-02-30 2020-09 T24:00:00 +99:99 ;jsessionid=1".split(),
    *(b"\n<<<<<<< ours\n", b"\n=======\n", b"9" * 5000, b"[" * 3000),
]
URL = re.compile(r"https://e\.test/(?:[\w.~!$&'()*+,;=:@/?-]|%[\dA-Fa-f]{2})*", re.ASCII)
DATE = re.compile(r"(?:\d{4}-\d\d-\d\d(?:T\d\d:\d\d:\d\d(?:\.\d{3})?\+00:00)?)?", re.ASCII)


def mangled(choices, data):
    """Cuts mostly between words, where a change leaves the rest readable and so gets further."""
    pieces = re.findall(rb"\w+|.", data, re.DOTALL)
    for _ in range(choices.choice([1, 1, 2, 4])):
        start = choices.randrange(len(pieces) + 1)
        end = start + choices.choice([0, 0, 1, 1, 1, 2, 5, 20, len(pieces) if choices.random() < 0.2 else 0])
        elsewhere = pieces[choices.randrange(len(pieces) + 1) :][: choices.randint(1, 30)]
        pieces[start:end] = choices.choice([[], elsewhere, *[[choices.choice(TOKENS)]] * 3])
    return b"".join(pieces)


def check_valid(site):
    for name in {"sitemap.xml", *site.index()}:
        rows = listed_in(site.out / name)[1]
        assert rows
        for url, date in rows:
            assert URL.fullmatch(url) and len(url) < 2048
            assert DATE.fullmatch(date) and (not date or datetime.fromisoformat(date))
    assert len(set(site.urls())) == len(site.urls())


def builds(site, **settings):
    """Whether it published. A refusal must leave the folder as it was."""
    before = {path: path.read_bytes() for path in site.out.glob("*sitemap*")}
    try:
        site.build(jobs=1, cache=False, **settings)
    except fsmap.FsmapError:
        assert {path: path.read_bytes() for path in site.out.glob("*sitemap*")} == before
        return False
    check_valid(site)
    return True


FOREIGN = f"""<?xml version="1.0" encoding="UTF-8"?>
<urlset xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">
<url><loc>{BASE}/a.html</loc><lastmod>2019-01-02</lastmod></url>
<url><loc>{BASE}/b/c.html?x=1&amp;y</loc><lastmod>2019-01-02T03:04:05+01:00</lastmod></url>
</urlset>"""
FOREIGN_INDEX = f"""<sitemapindex xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">
<sitemap><loc>{BASE}/sitemap-0.xml</loc><lastmod>2019-01-02T03:04:05Z</lastmod></sitemap></sitemapindex>"""
HISTORIES = {
    "list": {"lastmod": "content"},
    "index": {"lastmod": "content", "section": ("b",), "recent": 3},
    "gzip": {"lastmod": "mtime", "section": ("b",), "recent": 3, "gzip": True},
    "foreign": {"lastmod": "content", "always_index": True},
}


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("kind", HISTORIES)
def test_previous_sitemaps(site, tmp_path, kind, seed):
    choices, settings = random.Random(f"{kind} {seed}"), HISTORIES[kind]
    site.add("a.html", "it's.html", "b/c.html", "b/d.html").build(**settings)
    site.write("b/d.html", page("second"), LONG_AGO + 1)
    site.build(**settings)
    files = {path.name: path.read_bytes() for path in sorted(site.out.glob("sitemap*"))}
    if kind == "foreign":
        files = {"sitemap.xml": FOREIGN_INDEX.encode(), "sitemap-0.xml": FOREIGN.encode()}
    site.write("a.html", page("second"), LONG_AGO - 1)
    urls, published = site.urls(), 0
    for number in range(INPUTS):
        trial = Site(site.root, tmp_path / f"out{number}")
        is_in_place = kind != "foreign" and choices.random() < 0.6
        old, victim = Site(trial.out if is_in_place else tmp_path / f"old{number}"), choices.choice(list(files))
        for name, data in files.items():
            if name == victim and name.endswith(".gz") and choices.random() < 0.8:
                data = gzip.compress(mangled(choices, gzip.decompress(data)))
            elif name == victim:
                data = mangled(choices, data)
            old.write(name, data)
        previous = None if is_in_place else str(old.root)
        if builds(trial, previous=previous, changes=tmp_path / "log", **settings):
            published += 1
            assert trial.urls() == urls
    assert published


URL_LIST = f"""# comment
{BASE}/view?widget=3&count>2 2020-01-08
/shop/caf\u00e9;jsessionid=1?a=%20#top 2020-01-08T09:30:00+01:00
search,2020/01/08\r
"{BASE}/a.html";"2020-01-08 09:30"
//e.test:443/x/../y
""".encode()


@pytest.mark.parametrize("seed", SEEDS)
def test_url_lists(site, tmp_path, seed):
    choices, published = random.Random(seed), 0
    site.add("a.html")
    for _ in range(INPUTS):
        (tmp_path / "urls.txt").write_bytes(mangled(choices, URL_LIST))
        if builds(site, extra_urls="urls.txt", changes="log", lastmod="content"):
            published += 1
            assert "/a.html" in site.urls()
    assert published


@pytest.mark.parametrize("seed", SEEDS)
def test_change_logs(tmp_path, seed):
    choices, log = random.Random(seed), tmp_path / "log"
    changes = [{"url": f"{BASE}/{name}", "change": "added", "lastmod": None} for name in ("a", "b?c=%20", "a")]
    for _ in range(INPUTS):
        log.write_bytes(data := mangled(choices, "".join(f"{json.dumps(each)}\n" for each in changes).encode()))
        append_changes(log, [Change(f"{BASE}/later", "added", "")])
        with draining(log) as backlog:
            assert backlog.urls[-1] == f"{BASE}/later"
            assert all(url.isascii() and url.isprintable() and url.startswith("http") for url in backlog.urls)
            backlog.settled.update(backlog.urls)
        lines = data.split(b"\n")
        assert log.read_bytes() == b"".join(lines[number - 1] + b"\n" for number in backlog.damaged_lines)


TAGS = [
    ('<link rel="canonical" href="{}">', ["https://e.test/NAME", "./NAME.html", "//e.test:443/x/../NAME/", "/other"]),
    ('<meta http-equiv="refresh" content="{}">', ["0; url='/other?a#b'", "5.5,URL=NAME.html", "30"]),
    ('<base href="{}"><link rel="canonical" href="NAME"><img src="i.png">', ["https://e.test/", "../x/"]),
    ('<meta property="article:modified_time" content="{}">', ["2020-01-08T09:30:00+01:00", "8 Jan 2020"]),
    ('<img src="{0}"><a href="{0}">', ["i.png?v=1&w=2", "https://e.test/i.png"]),
]


@pytest.mark.parametrize("seed", SEEDS)
def test_canonical_and_refresh_values(site, seed):
    choices, names = random.Random(seed), [f"p{number}" for number in range(10 * INPUTS)]
    for name in names:
        tag, values = choices.choice(TAGS)
        value = mangled(choices, choices.choice(values).encode()).decode(errors="surrogateescape")
        head = "<meta charset=utf-8>" + tag.format(value if choices.random() < 0.5 else html.escape(value))
        site.write(f"{name}.html", page(head=head.replace("NAME", name)).encode(errors="surrogateescape"))
    summary = site.build(lastmod="meta,content", images=True, jobs=1)
    check_valid(site)
    assert summary.skipped.keys() == {"canonical", "redirect"}
    assert summary.urls + sum(summary.skipped.values()) == len(names)
    assert len({re.fullmatch(r"/(p\d+)(?:\.html|/|)", url)[1] for url in site.urls()}) == summary.urls
