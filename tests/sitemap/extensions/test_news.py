"""Tests the news sitemap that `--news` writes."""

import json
import time

import pytest

import fsmap
from tests.commands.hook.support import Repository
from tests.sitemap.extensions.support import HOUR, NOW, article, fields, html, json_ld, meta, w3c
from tests.support import BASE, run

NEWS = "sitemap-news.xml"


@pytest.fixture(autouse=True)
def set_clock(monkeypatch):
    def set_to(seconds):
        monkeypatch.setenv("SOURCE_DATE_EPOCH", str(seconds))

    set_to(NOW)
    return set_to


def news(site):
    return fields((site.out / NEWS).read_bytes(), "news")


def test_fresh_articles_are_in_the_news_part_and_their_usual_one(site):
    site.write("new.html", article(NOW - 47 * HOUR, lang="en-US"))
    site.write("old.html", article(NOW - 49 * HOUR))
    site.write("planned.html", article(NOW + 24 * HOUR))
    site.write("zh.html", html(json_ld("BlogPosting", headline="种子", datePublished=w3c(NOW)), lang="zh-Hant"))
    site.write("hidden.html", html(meta("article:published_time", w3c(NOW)) + '<meta name="robots" content="none">'))
    summary = site.build(news="Seeds", gzip=True)
    assert news(site) == {
        "/zh.html": [{"name": "Seeds", "language": "zh-tw", "publication_date": w3c(NOW), "title": "种子"}],
        "/new.html": [
            {"name": "Seeds", "language": "en", "publication_date": w3c(NOW - 47 * HOUR), "title": "A title"}
        ],
    }
    assert (summary.urls, summary.changes["added"], summary.warnings) == (4, 4, [])
    assert site.urls().count("/new.html") == 2


def test_a_list_of_articles_is_none(site):
    listed = [{"@type": "Article", "headline": name, "datePublished": w3c(NOW)} for name in "ab"]
    site.write("index.html", html(json_ld("Blog", **{"@graph": listed})))
    summary = site.build(news="Seeds")
    assert news(site) == {"/": []}
    assert any("--news found no article" in hint for hint in summary.hints)


@pytest.mark.parametrize("lastmod", ["mtime", "content"])
@pytest.mark.parametrize("recent", [None, 5])
def test_time_changes_only_the_news_part_which_keeps_the_newest_as_a_plain_entry(site, set_clock, lastmod, recent):
    options = {"news": "Seeds", "lastmod": lastmod, "recent": recent, "changes": site.root.parent / "log"}
    site.write("a.html", article(NOW - 2 * HOUR))
    site.write("b.html", article(NOW - HOUR))
    site.build(**options)
    set_clock(NOW + 48 * HOUR)
    summary = site.build(**options)
    assert (summary.written, news(site)) == ([NEWS, "sitemap.xml"], {"/b.html": []})
    assert site.index()[NEWS] == w3c(NOW + 48 * HOUR)
    assert not any(summary.changes.values()) and not options["changes"].exists()
    assert not site.build(**options).changed


def test_the_news_part_is_no_record_of_dates(site, tmp_path):
    site.write("a.html", article(NOW - HOUR))
    site.build(news="Seeds", lastmod="content")
    before = site.parts()
    (site.out / NEWS).unlink()
    assert site.run("diff", "--against", site.out, "--news", "Seeds").stdout == ""
    assert site.build(news="Seeds", state_dir=tmp_path / "elsewhere").warnings == []
    assert site.parts() == before
    summary = site.build(always_index=True)
    assert (summary.removed, summary.written, any(summary.changes.values())) == ([NEWS], ["sitemap.xml"], False)


def test_explain_names_the_usual_part(site):
    site.write("a.html", article(NOW - HOUR))
    site.build(news="Seeds")
    done = run("explain", "a.html", "--root", site.root, "-u", BASE, "--news", "Seeds")
    assert next(iter(site.index())) in done.stdout


def test_the_newest_thousand_are_listed(site):
    for number in range(1005):
        site.write(f"{number % 7}/p{number}.html", article(NOW - number))
    summary = site.build(news="Seeds")
    assert list(news(site)) == [f"/{number % 7}/p{number}.html" for number in range(1000)]
    assert any("more articles than" in hint for hint in summary.hints)


@pytest.mark.parametrize(
    ("page", "fault"),
    [
        (article(NOW, lang=""), "no language"),
        (article(NOW, title=""), "no title"),
        (html(meta("article:published_time", "01/02/03")), "Cannot read the date"),
    ],
)
def test_an_article_that_lacks_something_is_warned_of(site, page, fault):
    site.write("a.html", page)
    (warning,) = site.build(news="Seeds").warnings
    assert fault in warning and warning.endswith(": a.html")
    assert news(site) == {"/a.html": []}
    assert warning in site.run("list", "--news", "Seeds").stderr


def test_another_tools_news_sitemap_is_replaced_and_a_copy_kept(site, tmp_path):
    theirs = '<urlset xmlns="http://www.sitemaps.org/schemas/sitemap/0.9"/>'
    site.write(NEWS, theirs)
    site.write("a.html", article(NOW))
    site.build()
    assert (site.out / NEWS).read_text() == theirs
    summary = site.build(news="Seeds")
    assert list(news(site)) == ["/a.html"]
    assert not any(NEWS in hint for hint in summary.hints)
    assert [path.read_text() for path in tmp_path.glob(f"home/**/*-replaced/{NEWS}")] == [theirs]


def test_a_second_sitemap_of_that_name_is_left_alone(site):
    site.add("a.html").build(name="sitemap-news")
    with pytest.raises(fsmap.FsmapError, match="was not written by fsmap"):
        site.build(news="Seeds")


def test_a_watch_drops_an_article_when_its_time_is_up(site, watch, monkeypatch):
    monkeypatch.delenv("SOURCE_DATE_EPOCH")
    now, real = int(time.time()), time.time
    site.write("a.html", article(now - 47 * HOUR))
    site.write("b.html", article(now + 15 * HOUR))
    watching = watch(site, news="Seeds")
    assert [url for url, found in news(site).items() if found] == ["/a.html"]
    monkeypatch.setattr(time, "time", lambda: real() + 2 * HOUR)
    watching.wait_for(lambda: [url for url, found in news(site).items() if found] == ["/b.html"])


def test_the_hook_refuses_the_flag_and_passes_over_the_key(tmp_path):
    repository = Repository.start(tmp_path / "repository", 'news = "Seeds"\n')
    done = run("hook", "--news", "Seeds", cwd=repository.top)
    assert done.returncode == 2 and "cannot use --news" in done.stderr
    assert json.loads(run("hook", "--json", cwd=repository.top).stdout)["written"] == ["sitemap.xml"]
