"""Tests that a template's change to many pages keeps their dates, if nothing else in them has changed."""

import pytest

from tests.dates.support import date, day, moved

NAMES = [f"posts/seed{number}" for number in range(12)]


def publish(site, number, top="", end="", names=NAMES, words="thinly"):
    for position, name in enumerate(names):
        body = f"<h1>{name}</h1>{top}<p>Sow the {name} {words} in drills.</p>{end}".replace("#", str(position + 1))
        site.write(f"{name}.html", f"<!doctype html><title>{name}</title><main>{body}</main>", mtime=day(number))


@pytest.fixture(params=[{}, {"urls_per_part": 4}], ids=["plain", "parts"])
def build(request, site):
    return lambda **more: site.build(lastmod="content", **request.param, **more)


def moved_by(site, build):
    before = site.dates()
    build()
    assert not build().changed
    return sorted(url.removeprefix("/").removesuffix(".html") for url in moved(before, site.dates()))


@pytest.mark.parametrize(
    "added",
    [
        {"top": "<p># min read</p>"},
        {"top": '<span class="time">Reading time: # minutes</span>'},
        {"top": '<div class="meta">Posted on March #, 2019</div>'},
        {"end": "<p>#00 words, # min read</p>"},
    ],
    ids=["plain", "span", "dated", "words"],
)
def test_a_date_or_a_length_that_is_added_to_every_page_moves_only_the_edited_one(site, build, added):
    publish(site, 1)
    build()
    publish(site, 2, **added)
    publish(site, 2, **added, names=NAMES[:1], words="thickly")
    assert moved_by(site, build) == NAMES[:1]
    publish(site, 3, **added, words="deep")
    assert moved_by(site, build) == sorted(NAMES)


def test_the_build_says_so_and_logs_nothing(site, build, tmp_path):
    publish(site, 1)
    build()
    publish(site, 2, "<p>May #, 2019</p>")
    summary = build(changes="log")
    assert "byline was reworded" in summary.notes[0] and "12 pages" in summary.notes[0]
    assert not any(summary.changes.values()) and not (tmp_path / "log").exists()


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ('<p class="price">2.00</p>', '<p class="price">2.50</p>'),
        ("<p>Price: 2</p>", "<p>Price: 3</p>"),
        ("", '<p class="price">Now only $#</p>'),
        ("<p>In stock</p>", "<p>Sold out</p>"),
        ("<p>4 May 2019 · 2.00 EUR</p>", "<p>4 May 2019 · 2.50 EUR</p>"),
        ("", '<img class="cover" src="#.jpg">'),
        ("<ul><li>Clay</ul>", "<ul><li>Clay<li>Sand</ul>"),
        ('<a href="/buy/">Buy for $2</a>', '<a href="/buy/">Buy for $3</a>'),
        ("<p>When: 4 May 2019</p>", "<p>When: 11 May 2019</p>"),
        ("<p>4 May 2090</p>", "<p>11 May 2090</p>"),
        ("<p>4 May 2090, barn</p>", "<p>4 May 2090, yard</p>"),
        ("<p>May #, 2019</p>", "<p>June #, 2019</p>"),
        ("", "<table><tr><td>Width<td>#0</table>"),
        ("", "<ul><li>Size #</ul>"),
        ("", "<pre>sow(#)</pre>"),
        ("", '<video src="/films/#.mp4"></video>'),
        ("", "<p>#9 kr</p>"),
        ("", "<p>#9 zł</p>"),
        ("", '<meta charset="utf-8"><p>#90円</p>'),
        ("", "<p>We no longer sell these.</p>"),
        ('<a href="/buy/">Buy for 29 kr</a>', '<a href="/buy/">Buy for 39 kr</a>'),
        ("<p>4 May 2019 · 29 kr</p>", "<p>4 May 2019 · 39 kr</p>"),
        ("<p>4 May 2019</p>", "<p>4 May 2019 · #9 kr</p>"),
        ("<p>4 May 2019 10:00, barn</p>", "<p>4 May 2019 11:00, barn</p>"),
    ],
)
def test_a_real_edit_on_every_page_changes_every_date(site, build, old, new):
    publish(site, 1, old)
    build()
    publish(site, 2, new)
    assert moved_by(site, build) == sorted(NAMES)


MENU = '<div class="side"><a href="/a/">Kale</a> | <a href="/b/">Chard</a>{}</div>'


@pytest.mark.parametrize("own_edit", [{"words": "thickly"}, {"top": '<a href="/soil/">Soil</a>'}], ids=["word", "link"])
def test_a_menu_with_no_name_changes_on_every_page(site, build, own_edit):
    publish(site, 1, end=MENU.format('<a href="/c/">Leek</a>'))
    build()
    longer = MENU.format(' | <a href="/d/">Corn</a> | <a href="/e/">Pea</a>')
    publish(site, 2, end=longer)
    publish(site, 2, end=longer, names=NAMES[:1], **own_edit)
    assert moved_by(site, build) == NAMES[:1]


@pytest.mark.parametrize(
    "line",
    [
        "<div>Seeds 1.{}.0</div>",
        "<p>Tool v1.{}</p>",
        "<b>1{} posts in total.</b>",
        '<ul><li><a href="/categories/roots/">Roots</a> <span>{}</span></ul>',
    ],
)
@pytest.mark.parametrize(("pages", "keeps_dates"), [(12, True), (4, False)])
def test_a_version_or_a_count_of_posts_changes_on_every_page(site, build, line, pages, keeps_dates):
    publish(site, 1, line.format(1))
    build()
    publish(site, 2, line.format(2), names=NAMES[:pages])
    assert moved_by(site, build) == ([] if keeps_dates else NAMES[:pages])


def test_a_menu_above_the_byline_grows_long(site, build):
    for number, tags in enumerate((10, 100), 1):
        publish(site, number, "<div>" + '<a href="/tags/roots/">roots</a> ' * tags + "</div><p>May #, 2019</p>")
        build()
    assert set(site.dates().values()) == {date(1)}


def test_a_link_that_is_fixed_on_some_pages_is_an_edit(site, build):
    publish(site, 1, end='<a href="/old/">Soil</a>')
    build()
    publish(site, 2, end='<a href="/new/">Soil</a>', names=NAMES[:6])
    assert moved_by(site, build) == NAMES[:6]


def test_a_version_in_every_title_of_one_folder(site, build):
    publish(site, 1, names=[f"docs/guide/{number}" for number in range(30)])
    for number in (1, 2):
        for name in "abcdefghij":
            title = f"{name} (Seeds 1.{number} API)" if name != "a" else f"renamed {number} (Seeds 1.{number} API)"
            site.write(f"docs/api/{name}.html", f"<title>{title}</title><h1>Class {name}</h1>", mtime=day(number))
        if number == 1:
            build()
    assert moved_by(site, build) == sorted(f"docs/api/{name}" for name in "abcdefghij")  # nine alike are too few
    for name in "abcdefghij":
        text = (site.root / f"docs/api/{name}.html").read_text()
        site.write(f"docs/api/{name}.html", text.replace("1.2", "1.3"), mtime=day(3))
    assert moved_by(site, build) == []


def test_a_line_of_its_own_on_each_page_is_an_edit(site, build):
    publish(site, 1)
    build()
    for name, letter in zip(NAMES, "abcdefghijkl", strict=True):
        publish(site, 2, f'<p class="lead">Kind {letter}</p>', names=[name])
    assert moved_by(site, build) == sorted(NAMES)


def test_bylines_that_each_change_in_their_own_way_are_edits(site, build):
    publish(site, 1, "<p>4 May 2019, barn</p>")
    build()
    for name, letter in zip(NAMES, "abcdefghijkl", strict=True):
        publish(site, 2, f"<p>4 May 2019, hall {letter}</p>", names=[name])
    assert moved_by(site, build) == sorted(NAMES)


@pytest.mark.parametrize(("pages", "keeps_dates"), [(12, True), (6, False)])
def test_a_template_may_serve_one_section(site, build, pages, keeps_dates):
    publish(site, 1, names=NAMES + [f"tags/t{number}" for number in range(20)])
    build()
    publish(site, 2, "<p>Posted on May #, 2019</p>", names=NAMES[:pages])
    assert moved_by(site, build) == ([] if keeps_dates else sorted(NAMES[:pages]))


def test_a_new_byline_and_the_loss_of_a_comments_box_move_only_the_edited_post(site, build):
    def post(name, byline, comments, words="thinly"):
        text = f"<p>Sow the {name} {words} in drills, and keep the ground moist until it comes up.</p>"
        others = "".join(f'<li><a href="/{n}/">Why would anyone grow crop number {n} at all?</a>' for n in range(5))
        article = f'<article><h1>{name}</h1><p class="meta">{byline}</p>{text}</article>'
        return f'<title>{name}</title><main>{article}<div class="more"><ul>{others}</ul></div>{comments}</main>'

    comments = '<div class="comments"><p>Please turn on scripts to see what others have said.</p></div>'
    for name in NAMES:
        site.write(f"{name}.html", post(name, "Posted by Ann on 4 May 2019", comments), day(1))
    build()
    for name in NAMES:
        site.write(f"{name}.html", post(name, "2019-05-04", "", "thickly" if name == NAMES[0] else "thinly"), day(2))
    assert moved_by(site, build) == NAMES[:1]


@pytest.mark.parametrize("stamp", ["2019-05-0{}", "Date: May {}, 2019", "Sat May {} 2019 09:30:#0 GMT"])
@pytest.mark.parametrize(("pages", "keeps_dates"), [(3, True), (2, False)])
def test_the_date_of_the_build_under_the_title_of_several_pages(site, build, stamp, pages, keeps_dates):
    publish(site, 1)
    for number in (1, 2):
        top = f'<h4>Ann B. Lee and Bo C. Ray</h4><h4 class="date">{stamp.format(number)}</h4>'
        publish(site, number, top, names=NAMES[:pages])
        publish(site, number, top, names=NAMES[:1], words=f"edit {number}")
        build()
    expected = [date(2), *[date(1 if keeps_dates else 2)] * (pages - 1)]
    assert [site.dates()[f"/{name}.html"] for name in NAMES[:pages]] == expected


@pytest.mark.parametrize("new", ["<p>Date: 2019-05-# | by Ann Lee | 4 min</p>", ""], ids=["reworded", "dropped"])
@pytest.mark.parametrize(("pages", "keeps_dates"), [(12, True), (3, False)])
def test_a_byline_that_changes_across_the_site(site, build, new, pages, keeps_dates):
    publish(site, 1, "<p>May #, 2019 · Ann</p>")
    build()
    publish(site, 2, new, names=NAMES[:pages])
    assert moved_by(site, build) == ([] if keeps_dates else NAMES[:pages])
