"""Tests two builds of a page for each kind of change seen on real sites. Only an edit may change its date."""

from pathlib import Path

import pytest

from fsmap.pages.facts import Selectors
from fsmap.pages.fingerprint.hashes import fingerprint_of
from fsmap.pages.html import gathered_from
from tests.dates.support import date, day

TEXT = "<h1>Leeks</h1><p>Plant them deep.</p>"
POST = f"<article>{TEXT}</article>"
LINK = '<li><a href="/{0}/">{0}</a>'
SVG = '<svg width="400" viewBox="0 0 400 90">{}</svg>'


def main(*parts):
    return f"<main>{''.join(parts)}</main>"


def after_text(part):
    return main(TEXT, part)


NO_EDITS = {
    "last-modified-with-a-commit": (
        after_text('<div class="meta">Last modified {}</div>'),
        'June 2, 2021: <a href="https://git.test/c/0a1b2c3">Thin the rows (0a1b2c3)</a>',
        'July 19, 2023: <a href="https://git.test/c/7d6e5f4">Rename all files (7d6e5f4)</a>',
    ),
    "last-updated-by-someone": (
        after_text("<p><span>Last updated on <b><time>{}</b></span></p>"),
        "Jan 5, 2023</time></b> by <b>Ann Lee",
        "Feb 6, 2024</time></b> by <b>Bo",
    ),
    "updated-with-a-time": (after_text("<small>Updated: {}</small>"), "2023-01-05 09:30:00 UTC", "2024-02-06T10:00Z"),
    "updated-in-german": (after_text("<p>Zuletzt aktualisiert am {}</p>"), "3. März 2023", "1. Oktober 2024"),
    "updated-in-chinese": (after_text("<p><span>更新于</span><time>{}</time></p>"), "2023年1月5日", "2024年2月6日"),
    "modified-beside-published": (
        main("<h1>Leeks</h1><div><div><b>Published</b> May 1, 2020</div><div><b>Modified</b> {}</div></div><p>Deep."),
        "May 2, 2021",
        "June 3, 2022",
    ),
    "a-revision-date-with-an-icon": (
        after_text('<span class="git-revision-date">{}</span>'),
        "2023-01-05",
        "2024-02-06",
    ),
    "the-same-with-a-tooltip": (after_text('<i title="文章更新时间">{}</i>'), "2023-01-05", "2024-02-06"),
    "updated-after-published": (
        main("<h1>Leeks</h1><p>Posted on May 1, 2020 | Updated on {}</p><p>Deep."),
        "May 2, 2021",
        "June 3, 2022",
    ),
    "updated-in-each-entry": (
        main("<h1>Posts</h1>", "<article><h2>Leeks</h2><b>2020-05-01</b><b>Updated {}</b></article>" * 6),
        "2023-01-05",
        "2024-02-06",
    ),
    "the-version-of-another-manual": (
        after_text('<p>See <a href="https://o.test/docs/{}/api/Hoe.html#dig">Hoe</a>.'),
        "r3.4.1",
        "r3.4.2",
    ),
    "a-last-modified-line-appears": (after_text("{}"), "", "<p>Last update: 5 January 2023</p>"),
    "another-spelling-of-the-date": (main("<h1>Leeks</h1><time>{}</time><p>Deep."), "2021-03-04", "March 4th, 2021"),
    "created-by-a-tool": (
        after_text('<p><a href="/t/">Tool</a>, created at {}</p>'),
        "2023-01-05 09:30",
        "2024-02-06 10:00",
    ),
    "generated-with-a-tool": (
        after_text('<p>This page was generated with <a href="/t/">Tool</a> version {}. Using Python 3.</p>'),
        "1.2.0 on <span>Friday 6 January 2023</span>",
        "1.3.0 on <span>Tuesday 6 February 2024</span>",
    ),
    "a-closing-copyright": (after_text("<div><p>Copyright {}, the growers.</p></div>"), "2023", "2024"),
    "the-lengths-of-listed-posts": (
        main("<h1>Posts</h1>", "<div><h2>Leeks</h2><p>May 1, 2020 · {} min read</p></div>" * 2),
        "900 words · 4",
        "1,020 words · 5",
    ),
    "a-table-of-contents": (
        main("<h1>Leeks</h1>{}<h2 id=a>Soil</h2><p>Deep."),
        "",
        '<div><ul><li><p><a href="#a">Soil</a></p><ul><li><a href="#b">Clay</a></ul></ul></div>',
    ),
    "the-numbers-of-chapters": (
        '<title>{}. Leeks | Plot</title><main><h1><span class="section-number">{}. </span>Leeks</h1>'
        '<h2><span class="section-number">{}.1. </span>Soil</h2><ul><li><a href="clay.html">{}.2. Clay</a></ul>',
        "9",
        "10",
    ),
    "the-same-with-no-dot": (
        "<title>{}</span>&nbsp; Leeks</h1>Deep",
        'Plot - 9&nbsp; Leeks</title><main><h1><span class="chapter-number">9',
        '10&nbsp; Leeks | Plot</title><main><h1><span class="chapter-number">10',
    ),
    "the-number-in-a-reference": (
        main('<h1><span class="chapter-number">2</span> Leeks</h1><p>See <a href="clay.html"><span>{}</span></a>.'),
        "Section&nbsp;9.1",
        "Section&nbsp;10.1",
    ),
    "arrows-with-no-words": (
        main(TEXT, "<ul>", '<li><a href="/{}/"><i class="chevron"></i></a>' * 4, "</ul><p>Water them."),
        "kale",
        "chard",
    ),
    "a-drop-down-menu": (after_text('<select><option value="/{}/">{}</select>'), "kale", "chard"),
    "line-numbers": (after_text('<pre><span class="linenos">{}</span>dig()</pre>'), "7", "12"),
    "timings-in-the-output-of-r": (after_text("<pre>dig()\n#> Digging took {} secs</pre>"), "0.22", "0.31"),
    "its-addresses-and-files": (
        after_text("<pre>#> {}</pre>"),
        "0x55fd42fffd40 /tmp/RtmpA1/file1f03a9c27b /tmp/RtmpA1/plot1f0b44d1e5.png",
        "0x5632c07580b0 /tmp/RtmpB2/file2e77c0d1a4 /tmp/RtmpB2/plot2e5f6a9b03.png",
    ),
    "its-clock": (after_text("<pre>now()\n#> {}</pre>"), "2023-01-05 09:30:00 CET", "2024-07-06 10:00:59 CEST"),
    "code-whose-lines-end-in-tags": (after_text("<pre>{}</pre>"), "dig()\nplant()", "dig() <br>plant()<br>"),
    "controls-that-a-script-shows": (
        after_text("{}"),
        "",
        "<form hidden><p>Did this help you?</p></form><button hidden>To the top</button>",
    ),
    "a-sidebar-with-a-menu": (
        main(POST, '<aside><p>A blog by {}, who digs at weekends.</p><nav><a href="/a/">Kale</a></nav></aside>'),
        "Ann",
        "Bo",
    ),
    "tags-get-capitals": (
        main(f'<article>{TEXT}<footer><a href="/tags/winter-crops/">{{}}</a></footer></article>'),
        "winter-crops",
        "Winter-Crops",
    ),
    "a-link-to-its-own-anchor": (after_text('<p>See <a href="{}">depth</a>.'), "#depth", "/leeks.html#depth"),
    "the-same-under-a-base-path": (after_text('<p>See <a href="{}">depth</a>.'), "#depth", "/manual/leeks/#depth"),
    "a-pager-that-leads-nowhere": (
        after_text("{}"),
        "",
        '<ul><li><a class="btn disabled">← Previous</a><li><a class="btn disabled">Next →</a></ul>',
    ),
    "read-next-after-the-article": (main(POST) + main("<p>Read next:</p><ul>{}</ul>"), *map(LINK.format, "ab")),
    "related-posts-in-a-box": (after_text('<div class="more"><h3>Related posts</h3>{}</div>'), *map(LINK.format, "ab")),
    "cards-of-other-posts": (
        main(POST, '<div><h2>You may also enjoy</h2><article><a href="/a/">A</a><p>{} is hardy.</p></article></div>'),
        "Kale",
        "Chard",
    ),
    "an-empty-wrapper": (main(POST, '{}<div><a href="/a/">Kale</a></div>'), "", '<div id="comments"> </div>'),
    "an-empty-block-of-code": (after_text("{}"), "", "<pre>\n\n</pre>"),
    "blank-ends-of-code": (after_text("<pre>{}</pre>"), "dig()\nplant()", "\n\ndig()  \nplant()\n"),
    "another-highlighter": (after_text("<pre>{}</pre>"), "<b>15cm</b>", "<i>15</i><b>cm</b>"),
    "a-minifier": (after_text("<ul>{}</ul>"), "<li>Dig</li>\n<li>Plant</li>", "<li>Dig<li>Plant"),
    "curled-quotes": (after_text("<p>{}</p>"), 'It\'s "hardy"...', "It\u2019s \u201chardy\u201d\u2026"),
    "lines-of-a-source-link": (
        after_text('<p>dig() <a href="https://git.test/seeds/tool/blob/{}">[source]</a>'),
        "0a1b2c3/dig.py#L3-L9",
        "7d6e5f4/dig.py#L5-L12",
    ),
    "the-branch-of-a-source-link": (after_text('<a href="https://git.test/a/b/tree/{}/src">Code</a>'), "main", "v2.0"),
    "a-link-to-edit-the-page": (after_text('<a href="https://git.test/a/b/edit/main/{}.md">Edit</a>'), "a", "docs/a"),
    "a-link-to-share-the-page": (after_text('<a href="https://{}/intent/tweet?url=a">Share</a>'), "a.test", "b.test"),
    "a-themes-own-data": (
        f'<div>{TEXT}</div><script id="__config" type="application/json">{{"worker": "find.{{}}.js"}}</script>',
        "0a1b2c3d",
        "7d6e5f4a",
    ),
    "ids-in-a-widgets-data": (
        after_text('<script type="application/json" data-for="c">{"source": "{}", "y": [1]}</script>'),
        "0a1b2c3d4e5f",
        "7d6e5f4a3b2c",
    ),
    "the-sites-tagline": ('<header><h1><a href="/">Plot</a></h1><p>{}</p></header>' + main(TEXT), "Dig", "Dig more"),
    "the-same-with-no-link": ("<title>Leeks | Plot</title><header><h1>Plot</h1>{}</header><main>Deep", "Dig", "Hoe"),
    "a-menu-by-the-heading": ("<header><h1>Leeks</h1><nav>Menu</nav>{}</header><main>Deep", "Dig", "Hoe"),
    "the-pages-footer": (main(f"<div>{TEXT}<footer>{{}}</footer></div>"), "Plot 1", "Plot 2"),
    "a-footer-in-its-own-wrapper": (after_text("<div><hr><footer>{}</footer></div>"), "Plot 1", "Plot 2"),
    "a-copyright-line": (after_text("<div>Thanks<footer>© {}</footer></div>"), "2023", "2024"),
    "an-icon": (after_text('<p><svg viewBox="0 0 24 24"><path d="{}"/></svg> Tip'), "M1 1h9", "M2 2h8"),
    "ids-in-a-drawing": (after_text(SVG.format('<rect id="{}" fill="url(#{})" width="9"/>')), "a1", "b2"),
}

EDITS = {
    "the-file-behind-an-icon": (after_text('<p>Plan: <a href="{}.pdf"><i class="pdf"></i></a>'), "old", "new"),
    "the-site-behind-an-icon": (after_text('<p>Us: <a href="https://{}.test/"><i class="x"></i></a>'), "old", "new"),
    "the-date-of-an-event": (after_text('<p>When: <span class="date">{}</span>'), "4 April 2021", "11 April 2021"),
    "a-bare-date-under-one-title": (main('<h1>Fair</h1><p class="date">{}</p><p>Come.'), "2021-04-04", "2021-04-11"),
    "its-time-of-day": (main("<h1>Fair</h1><p>4 April 2021, {}</p><p>Come."), "10:00 am", "10:00 pm"),
    "its-place": (main("<h1>Fair</h1><p>4 April 2021, {}</p><p>Come."), "barn", "yard"),
    "its-month-in-french": (main("<h1>Fair</h1><p>4 {} 2021</p><p>Come."), "avril", "mai"),
    "an-update-that-says-more": (after_text("<p>Updated 4 April 2021: {}</p>"), "sold out", "in stock"),
    "an-update-with-a-link": (after_text('<p>Updated 4 April 2021: <a href="/a/">{}</a>'), "barn", "yard"),
    "a-date-in-a-sentence": (after_text("<p>The rules were last updated on {}.</p>"), "4 April 2021", "5 May 2022"),
    "the-length-of-an-event": (main("<h1>Fair</h1><p>4 April 2021, {} minutes</p><p>Come."), "60", "90"),
    "the-year-of-a-licence": (after_text("<p>Copyright {} Ann</p><p>You may copy this freely.</p>"), "2023", "2024"),
    "writing-after-a-short-main": (
        main("<h1>Plot</h1>") + f"<p>{'We dig, sow and weed. ' * 5}{{}}</p>" * 3,
        "Come.",
        "Stay.",
    ),
    "who-built-it-when": (after_text("<p>Built by {} on 4 April 2021.</p>"), "Ann", "Bo"),
    "a-pictures-credit": (after_text("<figure><img src=a.jpg><p>© {} 2021</p></figure>"), "Ann", "Bo"),
    "a-choice-of-sizes": (after_text('<select><option value="1">{}</select>'), "Small", "Large"),
    "the-result-of-an-example": (after_text("<pre>depth()\n#> {} cm</pre>"), "12.5", "15.5"),
    "lines-of-code-are-joined": (after_text("<pre>{}</pre>"), "dig<br>deep", "digdeep"),
    "the-end-of-an-event": (main("<h1>Fair</h1><p>4 April 2021 to {}</p><p>Come."), "5 April 2021", "6 April 2021"),
    "the-version-of-a-download": (after_text('<a href="https://o.test/{}/hoe.zip">Get it</a>'), "3.4.1", "3.4.2"),
    "the-count-of-a-tag-on-one-page": (after_text('<p><a href="/tags/winter/">winter</a> ({})'), "3", "4"),
    "a-list-with-a-link-to-a-place": (after_text('<ul><li><a href="#a">Soil</a>: {}</ul>'), "clay", "sand"),
    "a-list-of-links-to-come": (after_text('<ul><li><a href="#">{}</a></ul>'), "Kale", "Chard"),
    "a-number-that-an-author-wrote": (after_text("<h2>{}. Mai</h2>"), "3", "4"),
    "a-button": (after_text("<button>{}</button>"), "Order", "Sold out"),
    "a-hidden-tab": (after_text("<div hidden><p>{}</p></div>"), "In clay", "In sand"),
    "a-box-of-facts": (main(POST, "<aside><p>It is ready in {} weeks from sowing.</p></aside>"), "20", "30"),
    "a-paragraph-that-trails-off": (main(f"<article>{TEXT}<p>{{}}...</p></article>"), "And wait", "And hope"),
    "a-time-in-the-code": (after_text("<pre>wait('{} secs')</pre>"), "0.5", "1.5"),
    "two-linked-words-become-one": (after_text('<p><a href="/a/">{}</a></p>'), "set up", "setup"),
    "a-banner-outside-main": (
        '<header id="title"><h1>Plant fair</h1><div class="lead">{}</div></header><main><p>Come early.</p></main>',
        "In the barn",
        "Called off",
    ),
    "a-banner-with-no-main": ("<header><h1>Plant fair</h1><h2>{}</h2></header><p>Come early.", "Barn", "Yard"),
    "a-banner-above-a-chapter": (
        '<title>Fair | Plot</title><div class="hero"><h1>Fair</h1><p>{}</p></div><main><h1>Stalls</h1></main>',
        "Barn",
        "Yard",
    ),
    "the-footer-of-a-card": (after_text("<div><h2>Big box</h2><footer>{} a week</footer></div>"), "8 EUR", "9 EUR"),
    "the-footer-of-a-quotation": (after_text("<blockquote><p>Dig.</p><footer>{}</footer></blockquote>"), "Ann", "Bo"),
    "a-widgets-data": (after_text('<script type="application/json" data-for="c">{"y": [{}]}</script>'), "4", "5"),
    "the-same-with-no-main": (TEXT + '<script type="application/json" data-for="c">{"y": [{}]}</script>', "4", "5"),
    "a-drawing": (after_text(SVG.format('<rect width="{}" height="9"/>')), "120", "180"),
    "a-drawing-with-no-size": (after_text('<svg><circle r="{}"/></svg>'), "12", "18"),
    "struck-out-text": (after_text("<p>{}</p>"), "Water weekly.", "<del>Water weekly.</del>"),
    "a-ticked-box": (after_text('<ul><li><input type="checkbox" disabled {}> Dig</ul>'), "", "checked"),
    "another-ticked-box": (
        after_text('<p><input type="checkbox" {}> Hoe'),
        "checked>Dig<input type=checkbox",
        ">Dig<input type=checkbox checked",
    ),
    "a-digit-changes-cells": (after_text("<table><tr>{}</table>"), "<td>4<td>56", "<td>45<td>6"),
    "a-tick-changes-columns": (after_text("<table><tr>{}</table>"), "<td>✓<td>", "<td><td>✓"),
    "two-words-become-one": (after_text("<p>Put them {} holes.</p>"), "in to", "into"),
    "capitals-in-the-text": (after_text('<p><a href="/a/">{}</a> sells them.</p>'), "ann", "Ann"),
    "code-changes-its-place": (after_text("{}"), "<pre>dig()</pre><p>Rest.", "<p>Rest.</p><pre>dig()</pre>"),
    "an-authors-related-posts": (after_text("<h2>Related posts</h2><ul>{}</ul>"), *map(LINK.format, "ab")),
    "the-same-in-a-chapter": (after_text("<section><h2>Related posts</h2>{}</section>"), *map(LINK.format, "ab")),
    "the-latest-posts-of-a-home-page": (
        after_text('<div class="a"><h2>Latest posts</h2>{}</div>'),
        *map(LINK.format, "ab"),
    ),
    "a-link-to-another-file": (after_text('<a href="https://git.test/a/b/blob/main/{}.py#L1">Code</a>'), "dig", "hoe"),
    "a-link-to-another-repository": (after_text('<a href="https://git.test/a/{}/tree/main/src">Code</a>'), "b", "c"),
    "an-app-with-a-spinner": ('<div id="app"><svg><circle r="9"/></svg><pre></pre></div><script src="{}">', "a", "b"),
}

ENTRY = '<article><h5><a href="/kale/">Kale</a></h5><div>{}</div><p>Cut it young, and often.</p></article>'
THEME = '<nav><a href="/">Home</a></nav>'
BUNDLE = '<script type="module" src="/assets/app.{}.js"></script>'
NO_EDITS_SINCE_4 = {
    "a-word-count-in-a-list": (main(TEXT, ENTRY.format("<time>May 3, 2020</time> · {}")), "410 words", "1,411 words"),
    "minutes-beside-a-word-count": (main(TEXT, ENTRY.format("May 3, 2020 · {} min · 400 words · Ann")), "2", "3"),
    "a-reading-time-with-no-date": (main(TEXT, ENTRY.format("<b>Reading time:</b> <i>{} minutes</i>")), "9", "10"),
    "a-reading-time-in-chinese": (main(TEXT, ENTRY.format("<i>阅读时长 ≈</i><i>{} 分钟</i>")), "2", "3"),
    "a-reading-time-by-its-name": (main(TEXT, ENTRY.format('<span class="reading-time">{} min</span>')), "2", "3"),
    "a-reading-time-comes": (main("<h1>Leeks</h1><div>Ann{}</div><p>Plant them deep.</p>"), "", " · 4 min read"),
    "a-pager-in-a-custom-element": (
        main(f'<heading-anchors>{TEXT}<ul><li>← Previous<br><a href="/kale/">Kale</a>{{}}</ul></heading-anchors>'),
        "",
        '<li>Next →<br><a href="/peas/">Peas</a>',
    ),
    "an-empty-page-of-a-bundled-theme": (THEME + main("<div></div>") + BUNDLE, "Dk3N4iQS", "6SA9ol8I"),
    "an-edit-link-by-its-name": (
        after_text('<a class="theme-edit-this-page" href="https://git.test/a/b/tree/main/{}/x.md">Bearbeiten</a>'),
        "01-crops",
        "02-crops",
    ),
    "a-link-to-the-source-comes": (after_text("{}"), "", '<p><a href="https://git.test/a/b/blob/v1/leeks.md">源</a>'),
    "a-marked-tag-gets-a-capital": (after_text('<a rel="tag" href="/topics/frost/">{}</a>'), "frost", "Frost"),
    "a-list-becomes-loose": (after_text("<ul>{}</ul>"), "<li>Clay<li>Sand", "<li><p>Clay</p><li><p>Sand</p>"),
    "a-comment-splits-a-text": (after_text("<p>Plant {}deep</p>"), "", "<!-- -->"),
}
EDITS_SINCE_4 = {
    "a-digit-changes-items": (after_text("<ul>{}</ul>"), "<li>1<li>10", "<li>11<li>0"),
    "a-word-changes-items": (after_text("<ul>{}</ul>"), "<li>red kale<li>pie", "<li>red<li>kale pie"),
    "a-sentence-changes-paragraphs": (after_text("{}"), "<p>One. Two.<p>Three.", "<p>One.<p>Two. Three."),
    "a-link-changes-items": (after_text("<ul><li>a {}b</ul>"), '<a href="/x/">x</a><li>', '<li><a href="/x/">x</a> '),
    "a-cooking-time": (after_text("<p>Boil: {} minutes</p>"), "20", "25"),
    "an-essays-limit": (after_text("<ul><li>{} words</ul>"), "500", "800"),
    "the-length-of-an-event": (after_text("<p>3 May 2026 · {} min</p>"), "45", "90"),
    "an-app-in-main": (THEME + main('<div id="app"></div>') + BUNDLE, "Dk3N4iQS", "6SA9ol8I"),
    "a-link-to-another-source": (after_text('<a href="https://git.test/a/b/blob/v1/{}.md">It</a>'), "kale", "peas"),
}
ALL_KINDS = NO_EDITS | EDITS | NO_EDITS_SINCE_4 | EDITS_SINCE_4


def pair(body, *values):
    return [
        f"<!doctype html>{'' if '<title>' in body else '<title>Leeks</title>'}{body.replace('{}', each)}"
        for each in values
    ]


@pytest.mark.parametrize("kind", ALL_KINDS)
def test_only_an_edit_moves_the_date(site, kind):
    for number, text in enumerate(pair(*ALL_KINDS[kind]), 1):
        site.write("leeks.html", text, mtime=day(number))
        site.build(lastmod="content")
    assert site.dates() == {"/leeks.html": date(2 if kind in EDITS | EDITS_SINCE_4 else 1)}


@pytest.mark.parametrize("tag", ["h1", "h2"])
def test_the_page_of_a_tag_stays_when_its_name_gets_a_capital(site, tag):
    for number, name in enumerate(("winter", "Winter"), 1):
        for path in ("tags/winter/index.html", "winter.html"):
            site.write(path, f"<title>{name} | Plot</title>" + main(f"<{tag}>{name}</{tag}>", LINK), mtime=day(number))
        site.build(lastmod="content")
    assert site.dates() == {"/tags/winter/": date(1), "/winter.html": date(2)}


@pytest.mark.parametrize(
    ("old", "new", "is_edit"),
    [
        ("<h2>Leeks</h2><p>Plant them...</p>", "<h2>Leeks</h2><div><p>Plant them deep. […]</p></div>", False),
        ("<h2>Leeks</h2><p>Plant them...</p>", "<h2>Kale</h2><p>Plant them...</p>", True),
        ("<h2>Winter leeks</h2>", "<h2>Winter Leeks</h2>", True),
        ("<p><img src=a.jpg>Plant...</p>", "<p><img src=b.jpg>Plant...</p>", True),
        ("<p>What we grow in frost.</p>", "<p>What we grow in snow.</p>", True),
    ],
    ids=["excerpt", "entry", "capitals", "picture", "description"],
)
def test_the_page_of_a_tag_goes_by_its_entries_and_not_by_where_they_are_cut(site, old, new, is_edit):
    for number, entry in enumerate((old, new), 1):
        site.write("tags/winter/index.html", main(f"<h1>Winter</h1><article>{entry}</article>"), mtime=day(number))
        site.build(lastmod="content")
    assert site.dates() == {"/tags/winter/": date(2 if is_edit else 1)}


def test_a_page_that_only_reloads_itself_is_dated_like_any(site):
    for number, text in enumerate(("first", "first", "edited"), 1):
        site.write(
            "a.html", f'<meta http-equiv="refresh" content="9; url=a.html"><!--{number}--><p>{text}', day(number)
        )
        site.build(lastmod="content")
        assert site.dates() == {"/a.html": date(3 if text == "edited" else 1)}


@pytest.mark.parametrize(("version", "kinds"), [(3, NO_EDITS | EDITS), (4, ALL_KINDS)])
def test_stored_fingerprints_keep_their_meaning(version, kinds):
    """Users' sitemaps hold such hashes. If one must change, raise the format's number."""
    pages = [text.encode() for kind in sorted(kinds) for text in pair(*kinds[kind])]
    gathered = (gathered_from(page, b"leeks.html", Selectors(), version) for page in pages)
    stored = [str(fingerprint_of(page, Selectors())) for page in gathered]
    assert stored == Path(__file__).with_name(f"format_{version}.txt").read_text().split()
