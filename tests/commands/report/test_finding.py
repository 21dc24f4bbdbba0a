"""What an owner comes to the report for: one page's fate, all of a warning, the next build's changes, a printout."""

import re

import pytest

from fsmap import messages
from fsmap.messages import Notice
from tests.commands.report.support import made_up_report, paths, report_of, status, table
from tests.support import BASE, LONG_AGO, page, posix_only

NOINDEX = page(head='<meta name="robots" content="noindex">')


@pytest.mark.parametrize("base", [BASE, f"{BASE}/docs"])
def test_a_pasted_url_shows_why_its_page_is_left_out(site, look_at, base):
    site.add("index.html", "drafts/2024/plan.html", "thanks-a-lot.html")
    site.write("thanks/index.html", NOINDEX)
    site.write("café.html", NOINDEX)
    tab = look_at(report_of(site, "--base-url", base, "--exclude", "drafts/"))
    for query, path, why in [
        (f"{base}/thanks/", "thanks/index.html", "it says noindex"),
        (f"{base}/thanks?from=mail#top", "thanks/index.html", "it says noindex"),
        (f"{base}/caf%C3%A9.html", "café.html", "it says noindex"),
        (f"{base}/drafts/2024/plan.html", "drafts/", "it matches drafts/"),
        ("drafts/2024/plan.html", "drafts/", "it matches drafts/"),
    ]:
        tab.fill("#search", query)
        is_inside = "left out with all that it holds" in tab.inner_text("#answer")
        assert (paths(tab), is_inside, tab.is_visible("#nothing")) == ([path], path == "drafts/", False)
        assert why in tab.inner_text("#rows")


def test_the_search_matches_only_what_shows(site, look_at):
    tab = look_at(report_of(site.add("a.html", "about-mtime.html", "b.html")))
    for query, expected in {"mtime": ["about-mtime.html"], "e.test": [], "https": []}.items():
        tab.fill("#search", query)
        assert paths(tab) == expected


def test_the_slash_key_brings_the_search_into_view(site, look_at):
    tab = look_at(report_of(site.add(*(f"{number}/a.html" for number in range(30)))))
    tab.set_viewport_size({"width": 900, "height": 400})
    assert tab.locator("#search").bounding_box()["y"] > 400
    tab.keyboard.press("/")
    assert 0 <= tab.locator("#search").bounding_box()["y"] < 300


def test_a_robots_reason_has_its_line(site, look_at):
    site.add("a.html", "b.html").write("robots.txt", "User-agent: *\n\nDisallow: /b")
    assert "robots.txt forbids it (robots.txt:3)" in look_at(report_of(site)).inner_text("#rows")


@posix_only
def test_a_warning_opens_to_all_its_files(site, look_at):
    names = [f"link-{number:02}.html" for number in range(12)]
    for name in names:
        (site.root / name).symlink_to("nowhere")
    tab = look_at(report_of(site.add("a.html")))
    assert re.findall(r"link-\d+\.html", tab.inner_text("#warnings")) == names[:3]
    tab.click("#warnings summary")
    assert re.findall(r"link-\d+\.html", tab.inner_text("#warnings")) == names


def test_a_sections_link_shows_the_rows_that_it_counted(site, look_at):
    site.add("index.html", "a.html", "a/1.html", "a/b/2.html", "a/b/3.html", "c/a/4.html", "node_modules/x.html")
    site.write("A/5.html", NOINDEX)
    extra = site.write("extra.txt", "/a/shop\n")
    tab = look_at(report_of(site, "--section", "a/b", "--extra-urls", extra, "--file-urls", "slash"))
    sections = table(tab, "#sections tbody tr")
    assert len(sections) >= 5
    for position, (_, _, listed, left_out) in enumerate(sections):
        tab.locator("#sections tbody a").nth(position).click()
        assert len(paths(tab)) == int(listed) + int(left_out)


def test_it_says_when_it_was_made(site, look_at):
    tab = look_at(report_of(site.add("a.html"), env={"SOURCE_DATE_EPOCH": str(LONG_AGO)}))
    assert "2020-09-13 at 12:26 UTC" in tab.inner_text("header")


def test_backticks_become_code(site, look_at):
    link = '<link rel="alternate" hreflang="fr" href="b.html">'
    statuses, warnings = (
        [status("a.html", "ignored", f"run `{link}` first")],
        [Notice(messages.UNREADABLE_FILE, f"See `{link}`.")],
    )
    tab = look_at(made_up_report(site, statuses, warnings=warnings))
    assert tab.locator("#warnings code, #rows code").all_text_contents() == [link, link]
    assert "`" not in tab.inner_text("main")


def test_a_printout_clips_nothing(site, look_at):
    tab = look_at(made_up_report(site, (status(f"{number % 40}/{'w' * 150}{number}.html") for number in range(300))))
    tab.set_viewport_size({"width": 700, "height": 1000})
    tab.emulate_media(media="print")
    tab.evaluate("dispatchEvent(new Event('beforeprint'))")
    clipped = "all => all.filter(e => e.scrollWidth > e.clientWidth + 1 || e.scrollHeight > e.clientHeight + 1).length"
    assert (len(paths(tab)), tab.locator("section, .scroll").evaluate_all(clipped)) == (300, 0)
    tab.evaluate("dispatchEvent(new Event('afterprint'))")
    assert len(paths(tab)) == 100


def test_it_says_what_diff_would(site, look_at):
    site.add("edited.html", "gone.html", "same.html").build()
    assert "No URL would be" in look_at(report_of(site)).inner_text("#changes")
    site.add("new.html").write("gone.html", NOINDEX)
    site.write("edited.html", mtime=LONG_AGO + 86400)
    tab = look_at(report_of(site))
    printed = [line.split(maxsplit=2) for line in site.run("diff").stdout.splitlines()]
    assert len(printed) == 3
    assert sorted(table(tab, "#changes tbody tr")) == sorted(printed)
    assert tab.locator("main section").first.get_attribute("id") == "changes"
