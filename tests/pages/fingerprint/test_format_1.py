"""Tests the fingerprints of format 1, whose hashes must never change."""

import pytest

from fsmap.pages.facts import Selectors
from fsmap.pages.fingerprint.hashes import fingerprint_of
from fsmap.pages.html import gathered_from

PAGE = """<!doctype html>
<html><head><title>Beans | Seeds 1.0</title>
<meta name="description" content="How to sow"><meta name="generator" content="Tool 1">
<link rel="canonical" href="https://e.test/seeds/beans.html"><link rel="stylesheet" href="/a1b2.css"></head>
<body><header>Welcome</header><div class="sidebar">Peas</div>
<main class="wide"><nav>Home</nav><!-- built 1 --><script>load(1)</script><style>p { top: 0 }</style>
<h1 id="one">Beans<a class="headerlink" href="#one">¶</a></h1>
<p>Sow in May. <a href="../guides/soil.html">Soil</a> <a href="#one">Top</a> <a href="https://o.test/?p=1">Shop</a></p>
<img src="pod.jpg?v=1" alt="A pod"><img data-src="lazy.jpg"><aside>Tip</aside><pre>sow(
  deep)</pre><noscript>Turn it on</noscript><template>Later</template>
<section id="navigation">By the stars</section><div id="nav">Menu</div>
<article><footer>By Ann</footer></article><a rel="next" href="kale.html">Kale</a><footer>Page foot</footer>
</main><footer>© 2020</footer></body></html>
"""
PLAIN = '<title>Beans</title><div id="header">Welcome</div><h1>Beans</h1><p>Sow in May.<footer>© 2020</footer>'
SHELL = """<title>App</title><link rel="stylesheet" href="a1b2.css"><div id="app" data-page="one"></div>
<script src="app.1.js"></script><script>start("here")</script><footer>© 2020</footer>"""


@pytest.fixture
def fingerprint():
    def of(text, selector=None, ignored=None):
        markup, selectors = text if isinstance(text, bytes) else text.encode(), Selectors(selector, ignored)
        return str(fingerprint_of(gathered_from(markup, b"seeds/beans.html", selectors, version=1), selectors))

    return of


def edited(text, old, new):
    assert old in text
    return text.replace(old, new)


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("Beans |", "Broad beans |"),
        ("How to sow", "How to reap"),
        (">Beans<", ">Broad beans<"),
        ("May", "June"),
        ("soil.html", "loam.html"),
        ("soil.html", "soil.html#clay"),
        ("?p=1", "?p=2"),
        ("pod.jpg", "bud.jpg"),
        ("lazy.jpg", "idle.jpg"),
        ("A pod", "A bud"),
        ("Tip", "Warning"),
        ("  deep", "    deep"),
        ("By Ann", "By Bob"),
        ("By the stars", "By the sun"),
    ],
)
def test_what_a_reader_gets_counts(fingerprint, old, new):
    assert fingerprint(edited(PAGE, old, new)) != fingerprint(PAGE)


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("Seeds 1.0", "Seeds 2.0"),
        ("Tool 1", "Tool 2"),
        ("a1b2.css", "c3d4.css"),
        ("pod.jpg?v=1", "pod.jpg?v=2"),
        ("Welcome", "Hello"),
        ("Peas", "Leeks"),
        ("Home", "Start"),
        ("Menu", "Contents"),
        ("built 1", "built 2"),
        ("load(1)", "load(2)"),
        ("top: 0", "top: 1px"),
        ('class="wide"', 'class="narrow"'),
        ("¶", "#"),
        ("#one", "#two"),
        ("Turn it on", "Enable it"),
        ("Later", "Sooner"),
        ('kale.html">Kale', 'corn.html">Corn'),
        ("Page foot", "Other foot"),
        ("2020", "2021"),
        ("\n", "\r\n"),
        ("<p>Sow in", "\n\t<p>\n\t\tSow\n in"),
        ("May", "&#77;ay"),
        ("../guides/soil.html", "/guides/soil/"),
        ("../guides/soil.html", "https://e.test/guides/soil"),
    ],
)
def test_the_theme_and_the_spelling_do_not(fingerprint, old, new):
    assert fingerprint(edited(PAGE, old, new)) == fingerprint(PAGE)


@pytest.mark.parametrize(
    "frame",
    [
        '<main>{theme}<div role="main">{text}</div></main>',
        '{theme}<div role="main">{text}</div>',
        "{theme}<main>first</main><main>{text}</main>",
        '{theme}<div id="content"><p>{text}</p></div>',
        '<header>{theme}</header><a id="content"></a><p>{text}</p>',
        '<h2 id="main">Main</h2><p>{text}</p><div class="footer">{theme}</div>',
        '<div role="main"><section id="footer">{text}</section></div>{theme}',
        '<div role="banner">{theme}</div><article><header>{text}</header></article>',
    ],
)
def test_where_the_content_is_found(fingerprint, frame):
    first = fingerprint(frame.format(theme="a", text="a"))
    assert fingerprint(frame.format(theme="b", text="a")) == first
    assert fingerprint(frame.format(theme="a", text="b")) != first


def test_the_encoding_does_not_count(fingerprint):
    texts = (f'<meta charset="{name}"><p>콩'.encode(name) for name in ("utf-8", "euc-kr"))
    assert len(set(map(fingerprint, texts))) == 1


def test_an_edit_past_what_search_engines_read_counts(fingerprint):
    long = "<p>" + "word " * 500_000
    assert fingerprint(long + "a") != fingerprint(long + "b")


@pytest.mark.parametrize(
    ("old", "counts"), [("app.1", True), ("here", True), ("one", True), ("App", True), ("a1b2", False), ("2020", False)]
)
def test_a_page_that_scripts_fill_in_changes_with_them_and_not_with_its_theme(fingerprint, old, counts):
    assert (fingerprint(edited(SHELL, old, "other")) != fingerprint(SHELL)) == counts


def test_such_a_pages_scripts_can_be_ignored(fingerprint):
    inline = "script:not([src])"
    assert fingerprint(edited(SHELL, "here", "there"), ignored=inline) == fingerprint(SHELL, ignored=inline)


def test_selectors_choose_what_counts(fingerprint):
    def counts(old, **selectors):
        return fingerprint(edited(PAGE, old, "other"), **selectors) != fingerprint(PAGE, **selectors)

    assert counts("Peas", selector=".sidebar, aside") and counts("Tip", selector=".sidebar, aside")
    assert not counts("May", selector=".sidebar, aside")
    assert counts("May", selector=".on-other-pages")
    assert counts("May", ignored="aside") and not counts("Tip", ignored="aside")


def test_stored_fingerprints_keep_their_meaning(fingerprint):
    """Users' sitemaps hold these. If one must change, raise the format's number, which changes the part before `:`."""
    assert fingerprint(PAGE) == "b76f:c3527feda4c5e06a"
    assert fingerprint(PLAIN) == "b76f:aacac30b1dd249cf"
    assert fingerprint(SHELL) == "b76f:069b3678ec9be583"
    assert fingerprint(PAGE, selector="main", ignored="aside") == "2096:6e311168661b1b62"
