"""Tests what counts as a change to a page."""

import pytest

from fsmap.pages.facts import LATEST_FORMAT, Selectors
from fsmap.pages.fingerprint.hashes import fingerprint_of
from fsmap.pages.html import content_lines, gathered_from
from fsmap.pages.parsed import ParsedPage
from fsmap.sitemap.extensions.images import Images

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
    def of(text, name="seeds/beans.html", selector=None, ignored=None, version=LATEST_FORMAT):
        markup, selectors = text if isinstance(text, bytes) else text.encode(), Selectors(selector, ignored)
        return fingerprint_of(gathered_from(markup, name.encode(), selectors, version), selectors)

    return of


@pytest.fixture
def counts(fingerprint):
    def moves(text, old, new="other", hash="content", **options):
        before, after = (getattr(fingerprint(each, **options), hash) for each in (text, edited(text, old, new)))
        return before != after

    return moves


def edited(text, old, new):
    assert old in text
    return text.replace(old, new)


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("Beans |", "Broad beans |"),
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
def test_what_a_reader_gets_counts(counts, old, new):
    assert counts(PAGE, old, new)


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("Seeds 1.0", "Seeds 2.0"),
        ("How to sow", "How to reap"),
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
def test_the_theme_and_the_spelling_do_not(counts, old, new):
    assert not counts(PAGE, old, new)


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
    first = fingerprint(frame.format(theme="a", text="a")).content
    assert fingerprint(frame.format(theme="b", text="a")).content == first
    assert fingerprint(frame.format(theme="a", text="b")).content != first


def test_the_encoding_does_not_count(fingerprint):
    texts = (f'<meta charset="{name}"><p>콩'.encode(name) for name in ("utf-8", "euc-kr"))
    assert len(set(map(fingerprint, texts))) == 1


def test_an_edit_past_what_search_engines_read_counts(fingerprint):
    long = "<p>" + "word " * 500_000
    assert fingerprint(long + "a").content != fingerprint(long + "b").content


@pytest.mark.parametrize(
    ("old", "counts"), [("app.1", True), ("here", True), ("one", True), ("App", True), ("a1b2", False), ("2020", False)]
)
def test_a_page_that_scripts_fill_in_changes_with_them_and_not_with_its_theme(fingerprint, old, counts):
    assert (fingerprint(edited(SHELL, old, "other")).content != fingerprint(SHELL).content) == counts


def test_such_a_pages_scripts_can_be_ignored(fingerprint):
    inline = "script:not([src])"
    assert fingerprint(edited(SHELL, "here", "there"), ignored=inline) == fingerprint(SHELL, ignored=inline)


def test_selectors_choose_what_counts(counts):
    assert counts(PAGE, "Peas", selector=".sidebar, aside") and counts(PAGE, "Tip", selector=".sidebar, aside")
    assert not counts(PAGE, "May", selector=".sidebar, aside")
    assert counts(PAGE, "May", selector=".on-other-pages")
    assert counts(PAGE, "May", ignored="aside") and not counts(PAGE, "Tip", ignored="aside")
    assert counts(PAGE, "pod.jpg", selector="img") and counts(PAGE, "  deep", " deep", selector="pre")
    assert counts(PAGE, "soil.html", selector="p a") and counts(PAGE, "Home", selector="main, nav")
    assert not counts(PAGE, "Seeds 1.0", ignored="h1")


@pytest.mark.parametrize("selector", ["html", "body", "*", "title, p"])
def test_a_page_can_be_chosen_whole(counts, selector):
    assert counts(PAGE, "May", selector=selector)


@pytest.mark.parametrize("ignored", ["html", "body", "main", "*"])
def test_a_page_can_be_ignored_whole(counts, ignored):
    assert not counts(PAGE, "May", ignored=ignored)


@pytest.mark.parametrize(
    ("frame", "options", "expected"),
    [
        ("<header><h1>WORD</h1></header><main>Sow</main>", {}, True),
        ("<header><h1>WORD</h1></header><p>Sow", {}, True),
        ('<div class="hero"><h1><a href="beans.html">WORD</a></h1></div><main>Sow</main>', {}, True),
        ('<header><h1><a href="/">Seeds</a></h1><h1>WORD</h1></header><main>Sow</main>', {}, True),
        ('<header><h1><a href="/">WORD</a></h1></header><main>Sow</main>', {}, False),
        ('<header><h1><a href="/blog/">WORD</a></h1></header><main>Sow</main>', {}, False),
        ('<header><h1><a href="https://e.test/">WORD</a></h1></header><main>Sow</main>', {}, False),
        ('<header><h1><a href="/blog/seeds/beans/">WORD</a></h1></header><main>Sow</main>', {}, True),
        ('<header><a href="./"><h1>WORD</h1></a></header><main>Sow</main>', {}, False),
        ("<header><h1>WORD</h1></header><main><h1>Beans</h1></main>", {}, False),
        ("<nav><h1>WORD</h1></nav><main>Sow</main>", {}, False),
        ("<header><h1>WORD</h1></header><main>Sow</main>", {"ignored": "header"}, False),
        ("<header><h1>WORD</h1></header><main>Sow</main>", {"selector": "main"}, False),
    ],
)
def test_the_pages_heading_counts_outside_the_content_and_the_sites_does_not(counts, frame, options, expected):
    assert counts(frame, "WORD", **options) == expected


@pytest.mark.parametrize(
    ("title", "body", "own", "sites"),
    [
        ("Seeds 1.0 | Beans", "<main><h1>Beans</h1></main>", "Beans", "1.0"),
        ("Seeds 1.0 | Beans", "<header><h1>BEANS!</h1></header><main>Sow</main>", "Beans", "1.0"),
        ("Seeds 1.0 - Beans - a guide", "<h1>Beans - a guide</h1>", "Beans", "1.0"),
        ("Pulses | Seeds 1.0", "<h1>Beans</h1>", "Pulses", "1.0"),
        ("Pulses | Seeds 1.0", "<header><h1>Seeds 1.0</h1></header><main><h2>PULSES</h2></main>", "Pulses", None),
        ("Seeds | Pulses", '<header><h1><a href="/">Seeds</a></h1></header><main>Sow</main>', "Pulses", "Seeds"),
        ("Seeds | Pulses", "<p>Sow", "Pulses", None),
    ],
)
def test_the_pages_part_of_the_title_counts(counts, title, body, own, sites):
    page = f"<title>{title}</title>{body}"
    assert counts(page, own)
    assert not (sites and counts(page, sites))


STREAMED = """<title>Beans</title><div><!--$?--><template id="B:0"></template><!--/$--></div>
<main><h1>Beans</h1><!--$?--><template id="B:1"></template><p>Loading<!--$-->...<!--/$--></p><!--/$--><p>End</p></main>
<div hidden id="S:0">Recent posts</div>
<div hidden id="S:1"><p>Sow in May.</p><nav>Menu</nav><table><tbody><template id="P:a"></template></table></div>
<table hidden><tbody id="S:a"><tr><td>Deep</td></tr></tbody></table><script>$RC("B:1", "S:1")</script>"""


@pytest.mark.parametrize(
    ("old", "expected"),
    [("May", True), ("Deep", True), ("End", True), ("Loading", False), ("Recent", False), ("Menu", False)],
)
def test_what_react_streams_counts_as_it_would_in_its_place(counts, old, expected):
    assert counts(STREAMED, old) == expected


def test_whether_a_part_was_streamed_does_not_count(fingerprint):
    whole = "<title>Beans</title><main><h1>Beans</h1><p>Sow in May.</p><table><td>Deep</table><p>End</p></main>"
    assert fingerprint(STREAMED).content == fingerprint(whole).content


@pytest.mark.parametrize(
    "page",
    [
        '<main>Wait</main><div hidden id="S:1">May</div>',
        '<main>Wait</main><div hidden id="S:1"><template id="B:1"></template>May</div>',
        '<template id="app-B:1"></template><div hidden id="app-S:1"><main>May</main></div>',
        '<div hidden id="S:1">May<main>Sow</main></div>',
    ],
)
def test_a_streamed_part_counts_wherever_it_belongs(counts, page):
    assert counts(page, "May")


POST = "<main><article><h1>Beans</h1><p>Sow in May.</p>{inside}</article>{beside}</main>"


@pytest.mark.parametrize("place", ["inside", "beside"])
@pytest.mark.parametrize(
    "pager",
    [
        '<ul class="links-nextprev"><li>← Previous<br><a href="/a/">Kale</a><li>Next →<br><a href="/b/">Corn</a></ul>',
        '<div class="post-nav"><div><a href="/a/">Kale</a></div><div></div></div>',
        '<div class="Post_prevLink__a1"><a href="/a/"><img src="kale.png">Kale</a></div>',
        '<div class="x"><a href="/a/"><small>Older post</small><b>Kale</b> <time>1 May</time></a></div>',
        '<p>Next: <a href="https://e.test/a.html">Kale</a></p>',
        '<div><a href="/a/">« Kale</a> | <a href="/b/">Corn »</a></div>',
        '<div><span>下一篇</span><a href="/a/">Kale</a></div>',
        '<table><tr><td><a href="a.html">Prev</a><td><a href="./">Up</a><td><a href="b.html">Next</a></table>',
    ],
)
def test_next_and_previous_links_do_not_count(fingerprint, pager, place):
    places = {"inside": "", "beside": ""}
    assert fingerprint(POST.format(**places | {place: pager})).content == fingerprint(POST.format(**places)).content


@pytest.mark.parametrize(
    ("inside", "beside", "expected"),
    [
        ("", '<div class="x"><a href="/a/">Kale</a><a href="/b/">Corn</a></div>', False),
        ("", '<aside><h2>Recent</h2><ul><li><a href="/a/">Kale</a> <time>1 May 2024</time></ul></aside>', False),
        ("", '<div id="sidebar"><b>New</b><a href="/a/">Kale</a><a href="/b/">Corn and peas</a></div>', False),
        ("", '<div class="has-sidebar"><article><a href="/a/">Kale</a></article></div>', True),
        ("", '<div role="complementary"><a href="https://o.test/">Kale</a></div>', False),
        ("", '<aside>Kale likes the same soil, as <a href="/a/">this trial</a> shows.</aside>', True),
        ("", '<aside><img src="Kale.jpg"><a href="/ann/">Photo by Ann</a></aside>', True),
        ('<a class="next-up" href="/a/">' + "Kale is hardy. " * 30 + "</a>", "", True),
        ("", '<div><a href="/a.pdf">Kale</a></div>', True),
        ("", '<p><a href="/a/">Kale</a></p>', True),
        ('<aside><a href="/a/">Kale</a></aside>', "", True),
        ("<aside>Kale</aside>", "", True),
        ('<p>Next, sow <a href="/a/">Kale</a>.</p>', "", True),
        ('<div class="next-steps"><a href="/a/">Kale</a></div>', "", True),
        ('<div class="preview unavailable"><a href="/a/">Kale</a></div>', "", True),
        ('<div class="post-nav">Kale is sold out. <a href="/a/">Next</a></div>', "", True),
        ('<div><img src="Kale.jpg"><a href="2.html">Next</a></div>', "", True),
        ('<p><a href="/a/">Kale →</a></p>', "", True),
        ('<p><a href="/a/">«Kale»</a></p>', "", True),
        ('<p><a href="/Kale/">Next.js</a></p>', "", True),
        ('<p><a href="/Kale/">next</a></p>', "", True),
        ("<ul>" + '<li><a href="/a/">Corn</a>' * 3 + '<li><a href="/Kale/">Next</a></ul>', "", True),
    ],
)
def test_links_beside_an_article_do_not_count_and_its_own_do(counts, inside, beside, expected):
    assert counts(POST.format(inside=inside, beside=beside), "Kale") == expected


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ("pea.3f2a9c1d.png", "pea.77b0e4aa.png", False),
        ("pea.3f2a9c1d.png", "pea.png", False),
        (f"pea-{'3f2a' * 8}.jpg", f"pea-{'77b0' * 8}.jpg", False),
        (f"pea_hu{'3f2a' * 8}_81_300x0_resize_q75.jpg", "pea_hu_77b0e4aa77b0e4aa.jpg", False),
        ("/assets/pea-BxK3q9aZ.png", "/assets/pea-C_7dYw2k.png", False),
        ("/_astro/pea.BxK3q9aZ_Z1abcD.webp", "/_astro/pea.Cabcdefg_2xY.webp", False),
        (f"/static/{'3f2a' * 8}/a1b2c/pea.png", f"/static/{'77b0' * 8}/d3e4f/pea.png", False),
        ("/_next/image?url=%2Fpea.3f2a9c1d.png&w=64", "/_next/image?url=%2Fpea.77b0e4aa.png&w=64", False),
        ("pea.3f2a9c1d.png", "bean.3f2a9c1d.png", True),
        ("photo.20240108.png", "photo.20240109.png", True),
        ("photo-20240108a.png", "photo-20240108b.png", True),
        ("fig1.png", "fig2.png", True),
        ("3f2a9c1d.png", "77b0e4aa.png", True),
        ("IMG_3f2a9c1d.png", "IMG_77b0e4aa.png", True),
        ("/assets/shot-iPhone15.png", "/assets/shot-iPhone16.png", True),
        ("/assets/logo-DarkMode.png", "/assets/logo-DarkBlue.png", True),
        ("tool-3f2a9c1d.zip", "tool-77b0e4aa.zip", True),
        ("https://o.test/pea-3f2a9c1d.png", "https://o.test/pea-77b0e4aa.png", True),
    ],
)
def test_a_build_hash_in_an_images_name_does_not_count(counts, old, new, expected):
    assert counts(f'<a href="{old}"><img src="{old}"></a>', old, new) == expected


@pytest.mark.parametrize("name", ["a.html", "a/index.html", "a b/c/d.html"])
@pytest.mark.parametrize("link", ["x.html", "index.html", "../x/index.html", "../../../x.y.html#z", "x/INDEX.html"])
def test_the_quick_way_to_resolve_a_link_agrees_with_the_slow(fingerprint, name, link):
    assert fingerprint(f'<a href="{link}">', name) == fingerprint(f'<a href="./{link}">', name)


def test_a_link_is_resolved_from_its_own_page(fingerprint):
    assert fingerprint('<a href="x.html">', "a/b.html") != fingerprint('<a href="x.html">', "c/b.html")


WRITING = """<p>In short.</p><h2>Soil{mark}</h2><p>Beans like a deep bed that was dug over in the autumn before.</p>
<ul><li>Two rows<li><a href="/tools/">A hoe</a></ul><table><tr><td>1.5 cm</table><pre>if a &lt; b: sow()</pre>{copy}
<div class="note"><p>Mind the frost.</p></div><aside>Ask Ann</aside>
<dl><dt>Pod<dd>A case</dl>{image}<p>Good luck.</p>"""
OLD_LOOK = (
    '<title>Beans | Seeds</title><main class="old"><h1>Beans</h1><p class="by">Posted on 1 May</p><div class="text">'
    + WRITING.format(mark="", copy="", image='<img src="pod.jpg">')
    + "</div></main>"
)
NEW_LOOK = (
    '<title>Seeds - Beans</title><header><h1>Beans</h1></header><main class="new"><div>3 min read</div><article>'
    + "<header><time>2024-05-01</time></header>"
    + WRITING.format(
        mark='<a href="#soil">#</a>',
        copy="<button>Copy</button>",
        image='<a href="pod.jpg"><img src="wait.gif" data-src="pod.jpg"></a>',
    )
    + '</article><ul class="tags"><li><a href="/tags/pulses/">Pulses</a></ul></main>'
)


def test_a_new_theme_changes_all_but_the_prose(fingerprint):
    old, new = fingerprint(OLD_LOOK), fingerprint(NEW_LOOK)
    assert old.prose == new.prose != ""
    assert old.content != new.content and old.markup != new.markup


@pytest.mark.parametrize("page", [OLD_LOOK, NEW_LOOK], ids=["old", "new"])
@pytest.mark.parametrize(
    ("old", "new"),
    [
        (">Beans<", ">Peas<"),
        ("In short", "In brief"),
        ("Soil", "Earth"),
        ("autumn", "spring"),
        ("Two rows", "Ten rows"),
        ("A hoe", "A rake"),
        ("/tools/", "/shop/"),
        ("1.5", "15"),
        ("&lt;", "&gt;"),
        ("frost", "wind"),
        ("Ann", "Bob"),
        ("Pod", "Seed"),
        ("pod.jpg", "bud.jpg"),
        ("Good luck", "Goodbye"),
    ],
)
def test_any_edit_to_the_writing_changes_the_prose_and_not_the_markup(counts, page, old, new):
    assert counts(page, old, new, hash="prose") and not counts(page, old, new, hash="markup")


LONG = "<p>Beans like a deep bed that was dug over in the autumn before.</p>"


@pytest.mark.parametrize(
    "page",
    [
        f'<div class="note">{LONG}</div><p>May</p>',
        f"<section><h2>May</h2><div>{LONG}</div></section>",
        f"<header><p>This opening line says that they are best sown in May.</p></header><div>{LONG}{LONG}</div>",
        f"<div><pre>May</pre></div><div>{LONG}</div>",
        "<div><p>Sow in May.</p></div>",
    ],
)
def test_writing_around_the_longest_paragraphs_is_prose_too(counts, page):
    assert counts(f"<main>{page}</main>", "May", hash="prose")


@pytest.mark.parametrize(
    "page",
    ["", SHELL, '<div><a href="a">Kale</a></div>', f"<div>{LONG}</div><div>{'Price: 3 ' * 20}</div>"],
    ids=["empty", "scripts", "links", "mostly-other-text"],
)
def test_a_page_with_little_writing_has_no_prose(fingerprint, page):
    assert fingerprint(page).prose == ""


@pytest.mark.parametrize(
    "beside",
    [
        '<div class="notice">Sold in <b>May</b> only.</div>',
        "<div>May\u306b\u307e\u304f\u3002</div>",
        '<a class="card" href="/a/">Sold in May only.</a>',
        '<a class="card" href="/a/">Curly kale</a>' * 9,
        '<div><h2>More</h2><ul><li><a href="/a/">May</a></ul></div>',
    ],
)
def test_a_page_with_writing_that_may_be_the_themes_has_no_prose(fingerprint, beside):
    assert fingerprint(f"<main><div>{LONG}</div>{beside}</main>").prose == ""


def test_a_themes_licence_line_is_not_writing(fingerprint):
    licence = '<div>All posts are under <a rel="license" href="/by/">CC BY</a> unless they say otherwise.</div>'
    assert fingerprint(f"<main><div>{LONG}</div>{licence}</main>").prose == fingerprint(LONG).prose != ""


def test_a_list_of_links_is_writing(counts):
    page = '<main><h1>Seeds</h1><div><ul><li><a href="/kale/">Kale seeds</a></ul></div><b>Share</b></main>'
    assert all(counts(page, old, hash="prose") for old in ("Seeds", "Kale", "kale"))
    assert not counts(page, "Share", hash="prose")


@pytest.mark.parametrize(
    "heading", ["<h1>On beans</h1>", '<div class="title">On beans</div>', "<h1>On beans</h1><h1>On beans</h1>"]
)
def test_an_h1_in_the_text_does_not_take_the_place_of_the_pages_name(fingerprint, counts, heading):
    page = f"<title>On beans | Seeds</title><main>{{}}<div><h1>Sowing</h1>{LONG}</div></main>"
    assert fingerprint(page.format(heading)).prose == fingerprint(page.format("")).prose
    assert all(counts(page.format(heading), old, hash="prose") for old in ("On beans", "Sowing"))


def test_a_title_that_only_names_the_site_is_not_writing(fingerprint):
    body = f"<main><h1>Welcome</h1>{LONG}</main>"
    assert (
        fingerprint(f"<title>Seeds</title>{body}").prose == fingerprint(f"<title>Welcome | Seeds</title>{body}").prose
    )


def archive(entry, around=""):
    posts = [("Curly kale", "kale", 8), ("Sweet corn", "corn", 17), ("Early peas", "peas", 23)]
    return f'<main>{around}<div class="list">{"".join(entry.format(*post) for post in posts)}</div></main>'


ENTRY = '<article><time>2024-05-{2:02}</time><a href="/{1}/">{0}</a></article>'
ARCHIVE = archive(ENTRY)


@pytest.mark.parametrize(
    ("entry", "around"),
    [
        ('<a href="/{1}/"><span>05-{2:02}</span><b>{0}</b></a>', "<h1>Archive</h1><b>3 posts in total.</b>"),
        ('<div><p class="on"><a href="/{1}/">May {2}</a></p><h1><a href="/{1}/">{0}</a></h1></div>', "<h2>2024</h2>"),
        ('<dl><dt>Wed {2} May 2024<dd><a href="/{1}/">{0}</a></dl>', '<aside>05-01 <a href="/new/">New</a></aside>'),
    ],
)
def test_an_archives_prose_is_what_it_lists(fingerprint, entry, around):
    assert fingerprint(archive(entry, around)).prose == fingerprint(ARCHIVE).prose != ""


@pytest.mark.parametrize(
    ("old", "new"), [("Curly", "Red"), ("/kale/", "/leek/"), ("05-08", "05-09"), ("corn</a>", "corn</a> 2.50")]
)
def test_an_edit_to_an_entry_changes_an_archives_prose(counts, old, new):
    assert counts(ARCHIVE, old, new, hash="prose")


@pytest.mark.parametrize(
    "around",
    [
        "<p>WORD</p>",
        '<p class="intro">WORD now.</p>',
        "<div>We sow all WORD by hand.</div>",
        '<ul><li><a href="/a/">WORD</a></ul>',
        '<img src="WORD.jpg">',
        "<pre>WORD</pre>",
    ],
)
def test_a_page_with_writing_of_its_own_is_no_archive(fingerprint, counts, around):
    page = archive(ENTRY, around)
    assert not fingerprint(page).prose or counts(page, "WORD", hash="prose")


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ("post", "entry", True),
        ("post-body", "post-text", True),
        ("Card_root__x7Ykq", "Tile_root__x7Ykq", True),
        ("Card_root__x7Ykq", "Card_root__abcde", False),
        ("docItem_Djhp", "docItem_a1_b", False),
        ("_title_1x2y3_1", "_title_abcde_1", False),
        ("card-module--title--a1b2c", "card-module--title--fffff", False),
        ("title-3f2a9c", "title-77b0e4", False),
        ("css-1a2b3c", "css-qwerty", False),
        ("svelte-1abc2d", "svelte-abcdef", False),
        ("astro-J7PV25F6", "astro-bvzihdzo", False),
        ("sc-bdVaJa kXhzpQ", "sc-htpnat abcdef", False),
        ("post post-12", "post post-13", False),
    ],
)
def test_class_names_are_markup_unless_generated(counts, old, new, expected):
    assert counts(f'<div class="{old}">Sow</div>', old, new, hash="markup") == expected


def test_layout_tags_are_markup(counts):
    assert counts("<div>Sow</div>", "div", "section", hash="markup")


def test_what_is_hashed_can_be_read():
    lines = content_lines(PAGE.encode(), b"seeds/beans.html", Selectors())
    assert {kind: each for kind, each in lines.items() if each} == {
        "title": ["Beans"],
        "text": ["Beans", "Sow in May.", "Soil Top Shop", "Tip", "[code]", "By the stars", "By Ann"],
        "code": ["sow(", "  deep)"],
        "link": ["/guides/soil/", "https://o.test/?p=1"],
        "source": ["/seeds/pod.jpg/", "/seeds/lazy.jpg/"],
        "alt": ["A pod"],
        "linked": ["Soil Top Shop"],
        "words": ["14"],
    }


@pytest.mark.parametrize(("page", "images"), [(PAGE, ("pod.jpg?v=1", "lazy.jpg")), (NEW_LOOK, ("pod.jpg",))])
def test_the_content_holds_the_pages_images(page, images):
    assert tuple(Images(None).read(ParsedPage(page.encode(), *Selectors()))) == images


def numbered(text, count):
    return "".join(text.format(number, number + 1) for number in range(count))


HARD_PAGES = {
    "nested": lambda: "<div>" * 50_000,
    "nested-tables": lambda: "<table><td>" * 10_000,
    "nested-content": lambda: "<main>" * 500 + "<a href=x>y</a>" * 30_000,
    "nested-pre": lambda: "<pre>" * 500 + "y" * 2_000_000,
    "nested-headings": lambda: "<h1><span>" * 250 + "y " * 500_000,
    "nested-asides": lambda: "<article></article>" + "<aside>" * 500 + "<a href=x>y</a>" * 30_000,
    "nested-boxes": lambda: ("<div><p>" + "y" * 50 + "</p>") * 500 + "<p>y" * 30_000,
    "nested-lists": lambda: "<ul><li>" * 250 + "<a href=x>y</a>" * 30_000,
    "reopened-tags": lambda: "<p>" + numbered("<b id={}>", 2000) + "<p>x" * 500,
    "attributes": lambda: "<script></script><a " + numbered("a{} ", 200_000) + ">",
    "mains": lambda: "<main><p>x</p></main>" * 30_000,
    "asides": lambda: "<article></article><aside><a href=x>y</a></aside>" * 30_000,
    "deep-articles": lambda: "<div>" * 500 + "<article></article><aside></aside>" * 10_000,
    "dates": lambda: "<div>" * 500 + numbered("<li>05-08 <a href={0}.html>y</a>", 20_000),
    "dates-and-sidebars": lambda: ARCHIVE.removesuffix("</main>") + "<aside><ul>" * 250 + "05-08<br>" * 20_000,
    "margins": lambda: LONG + "<header></header><h1>x</h1>" * 50_000,
    "links": lambda: numbered("<a href={0}.html class=c{0}>y</a>", 100_000),
    "streamed": lambda: (
        "<main><template id=B:0></template></main>"
        + numbered("<div hidden id=S:{}><div><template id=B:{}></template></div></div>", 20_000)
    ),
    "many-dates": lambda: "<h1>x</h1>" + "<div>" * 500 + "<p>1 May 2020, 4 min read</p>" * 20_000,
    "labels": lambda: "<article>x</article>" + "<div>" * 500 + "<h2>Read next</h2><a href=x>y</a>" * 20_000,
    "drawings": lambda: "<svg>" * 500 + "<path d=M1/>" * 30_000,
    "struck": lambda: "<del>" * 500 + "y " * 500_000,
    "footers": lambda: "<div>x" * 500 + "<footer>y</footer>" * 20_000,
    "blocks-of-code": lambda: "<pre>#> " + "1" * 200_000 + " " * 200_000 + "x \n</pre>" + "<pre>x</pre>" * 30_000,
    "years": lambda: "<p>Copyright " + "2020 " * 200_000 + "</p><p>Updated by " + "a " * 100 + "1 May 2020",
    "long-values": lambda: "".join(
        f'<title>{text}</title><h1>{text}</h1><div class="{text}"><a href="{text}.png">{text}</a></div>'
        for text in (each * 100_000 for each in ("a-", "a/", "../", " ", "a | ", ".1", "next", "Aaa"))
    ),
}


@pytest.mark.parametrize("kind", HARD_PAGES)
def test_a_page_built_to_be_slow_is_fingerprinted(site, kind):
    """Work that grew with the square of these pages would take hours, and so exceed the time limit on a command."""
    site.write("a.html", HARD_PAGES[kind]())
    assert site.run("build", "--lastmod", "content").returncode == 0
    assert b"content=" in site.parts()["sitemap.xml"].partition(b"</url>")[2]


def test_other_files_count_whole_but_for_line_ends(site):
    def stored(text):
        site.write("a.pdf", text)
        site.build(lastmod="content")
        return site.parts()["sitemap.xml"].partition(b"</url>")[2]

    assert stored(PAGE) == stored(edited(PAGE, "\n", "\r\n")) != stored(edited(PAGE, "2020", "2021"))


@pytest.mark.parametrize(
    ("page", "hashes"),
    [
        (PAGE, ("f96e323bcda5a1cc", "c1b468363d64", "47e409")),
        (PLAIN, ("c383919dfc411367", "ecc1c5dfd0bf", "2e8ff6")),
        (SHELL, ("e6225741d7ca30d1", "", "2e8ff6")),
        (STREAMED, ("650377c89cd849ba", "9ba6b07aa3f6", "4a5d78")),
        (NEW_LOOK, ("127a49060774c50e", "e084b5424e8a", "1f89a0")),
        (ARCHIVE, ("cab3f2c2e6d53e2b", "71c5e8a39e84", "3aa96c")),
    ],
    ids=["page", "plain", "shell", "streamed", "new-look", "archive"],
)
def test_stored_fingerprints_of_format_2_keep_their_meaning(fingerprint, page, hashes):
    """Users' sitemaps hold these. If one must change, raise the format's number."""
    stored = fingerprint(page, version=2)
    assert (stored.content, stored.prose, stored.markup) == hashes


def test_a_featured_post_above_the_content_counts(counts):
    text = """<header><h1><a href="/">Seeds</a></h1></header><div>Sidebar</div>
    <aside id="featured"><article><h1>Peas</h1><p>Sow in March.</p></article></aside>
    <section id="content"><h1>Other articles</h1><ol><li>Beans</li></ol></section>"""
    assert counts(text, "March") and counts(text, "Beans")
    assert not counts(text, "Sidebar")
