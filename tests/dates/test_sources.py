"""mtime and meta dates, chains of sources, and the clock."""

import json
import time
from datetime import UTC, datetime

import pytest

import fsmap
from tests.dates.support import commit, date, day, init
from tests.support import BASE, page, run


def says(value, name="article:modified_time"):
    return f'<meta property="{name}" content="{value}">'


def linked(data):
    return f'<script type="application/ld+json">{json.dumps(data)}</script>'


def test_mtimes_are_written_in_utc(site):
    site.write("a.html", mtime=1_704_756_600.9)
    site.run("build", env={"TZ": "JST-9"})
    assert site.dates() == {"/a.html": "2024-01-08T23:30:00+00:00"}
    site.run("build", "--date-only", env={"TZ": "JST-9"})
    assert site.dates() == {"/a.html": "2024-01-08"}


def test_none_gives_no_dates(site):
    site.add("a.html").build(lastmod="none")
    assert b"lastmod" not in site.parts()["sitemap.xml"]


@pytest.mark.parametrize("mtime", [1, time.time() + 3 * 24 * 60 * 60], ids=["1970", "ahead"])
@pytest.mark.parametrize("source", ["mtime", "content"])
def test_an_unbelievable_date_is_no_answer(site, source, mtime):
    site.write("a.html", mtime=mtime)
    (warning,) = site.build(lastmod=source).warnings
    assert "before 1990 or over a day ahead" in warning and "a.html" in warning
    assert site.dates() == {"/a.html": ""}


@pytest.mark.parametrize(
    ("head", "expected"),
    [
        (says("2024-01-08"), "2024-01-08"),
        (says("2024-01-08T09:30:00+0800"), "2024-01-08T01:30:00+00:00"),
        (says("2024-01-08T09:30"), "2024-01-08T09:30:00+00:00"),
        (says("2024-01-08T09:30:00.123Z"), "2024-01-08T09:30:00+00:00"),
        (says("2024-01-08 09:30:00 +0100 CET"), "2024-01-08T08:30:00+00:00"),
        (says("Mon, 08 Jan 2024 09:30:00 GMT"), "2024-01-08T09:30:00+00:00"),
        (says("January 8, 2024"), "2024-01-08"),
        (linked({"dateModified": "2024-02-02"}) + says("2024-01-01"), "2024-01-01"),
        (says("2023-01-01", "article:published_time") + linked({"dateModified": "2024-02-02"}), "2024-02-02"),
        (linked({"datePublished": "2022-02-02"}) + says("2023-01-01", "article:published_time"), "2023-01-01"),
        (linked({"@graph": [{"@type": "WebSite"}, {"datePublished": "2022-02-02"}]}), "2022-02-02"),
        (says("soon") + linked([{"dateModified": "2024-02-02"}]), "2024-02-02"),
        (linked({"comment": [{"dateModified": "2024-02-02"}]}), ""),
        (linked({"dateModified": 2024}), ""),
        ('<script type="application/ld+json">{"dateModified": </script>', ""),
        (f"<!-- {says('2024-01-08')} --><template>{says('2024-01-08')}</template>", ""),
    ],
)
def test_meta_is_what_the_page_says(site, head, expected):
    site.write("a.html", page(head=head))
    assert site.build(lastmod="meta").warnings == []
    assert site.dates() == {"/a.html": expected}


@pytest.mark.parametrize("value", ["yesterday", "01/08/2024", "2024-13-45", "0001-01-01T00:00:00Z", "2999-01-01"])
def test_a_bad_date_in_a_page_is_warned_of_and_passed_over(site, value):
    site.write("a.html", page(head=says(value)), mtime=day(1))
    (warning,) = site.build(lastmod="meta,mtime").warnings
    assert "a.html" in warning
    assert site.dates() == {"/a.html": date(1)}


@pytest.mark.parametrize("last", ["mtime", "content"])
def test_the_first_source_with_an_answer_wins_and_explain_names_it(site, last):
    site.write("meta.html", page(head=says("2024-01-08")))
    site.write("git.html")
    commit(init(site.root), 2)
    site.write(f"{last}.html", mtime=day(3))
    chain = f"meta,git,{last}"
    site.build(lastmod=chain)
    for source, expected in {"meta": "2024-01-08", "git": date(2), last: date(3)}.items():
        assert site.dates()[f"/{source}.html"] == expected
        told = run("explain", f"{source}.html", "--root", site.root, "--base-url", BASE, "--lastmod", chain)
        assert f"{expected} (from {source})" in told.stdout


def test_source_date_epoch_clamps_later_mtimes(site, monkeypatch):
    site.write("old.html", mtime=day(1))
    site.write("new.html", mtime=day(9))
    site.build()
    monkeypatch.setenv("SOURCE_DATE_EPOCH", str(day(5)))
    site.build()
    assert site.dates() == {"/old.html": date(1), "/new.html": date(5)}


def test_source_date_epoch_is_now(site, monkeypatch):
    site.write("a.html", mtime=day(1))
    site.build(lastmod="content", always_index=True)
    site.write("a.html", page("edited"), mtime=day(0))
    monkeypatch.setenv("SOURCE_DATE_EPOCH", str(day(5)))
    site.build(lastmod="content", always_index=True)
    assert [*site.dates().values(), *site.index().values()] == [date(5), date(5)]


def test_without_it_now_is_the_real_time(site):
    site.add("a.html").build(lastmod="content")
    site.write("a.html", page("edited"))
    before = datetime.now(UTC).replace(microsecond=0)
    site.build(lastmod="content")
    assert before <= datetime.fromisoformat(site.dates()["/a.html"]) <= datetime.now(UTC)


@pytest.mark.parametrize("value", ["yesterday", "-1", "1.5", "1700000000000"])
def test_a_bad_source_date_epoch_is_refused(site, monkeypatch, value):
    monkeypatch.setenv("SOURCE_DATE_EPOCH", value)
    with pytest.raises(fsmap.FsmapError, match="whole seconds since 1970"):
        site.add("a.html").build()
