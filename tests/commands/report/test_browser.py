import re

import pytest

from fsmap import messages
from fsmap.announce.changelog import Change
from fsmap.commands.diff.changes import ExplainedChange
from fsmap.commands.preview import SitemapFile
from fsmap.messages import Notice
from tests.commands.report.support import made_up_report, paths, report_of, status, table
from tests.support import BASE, LONG_AGO, PROJECT, page, posix_only, run

SEEDS = "https://seeds.example"
LEFT_OUT = ["404.html", "catalogue.html", "members/index.html", "news/drafts/", "seeds/print/tomatoes.html"]


@pytest.fixture(scope="module")
def sample(tmp_path_factory):
    folder = tmp_path_factory.mktemp("sample")
    file = folder / "report.html"
    flags = ["-u", SEEDS, "--out", folder / "out", "--state-dir", folder / "state", "--no-cache", "--to", file]
    assert run("report", PROJECT / "sample_site", *flags, cwd=folder).returncode == 0
    return file


def focused(tab):
    return tab.evaluate("document.activeElement.id || document.activeElement.textContent")


def test_search(sample, look_at):
    tab = look_at(sample)
    assert (len(paths(tab)), tab.inner_text("#row-count")) == (26, "26 of 26")
    for query, expected in {
        "VISIT": ["de/visit.html", "visit.html"],
        " spring  news ": ["news/spring-swap.html"],
        "ma\u0302che": ["seeds/mâche.html"],
        "forbids": ["members/index.html"],
        f"{SEEDS}/about.html": ["about.html"],
        "/visit": ["visit.html"],
        "/seeds/m%C3%A2che": ["seeds/mâche.html"],
        ".*": [],
    }.items():
        tab.fill("#search", query)
        assert (paths(tab), tab.is_visible("#nothing")) == (expected, not expected)
    assert tab.inner_text("#row-count") == "none of 26"


def test_filters_and_the_links_that_set_them(sample, look_at):
    tab = look_at(sample)
    tab.select_option("#kind", "left out")
    assert paths(tab) == [*LEFT_OUT, "thanks.html"]
    tab.fill("#search", "news")
    assert paths(tab) == ["news/drafts/"]
    tab.click("#statuses a:text('noindex')")
    assert (paths(tab), tab.input_value("#kind")) == (["thanks.html"], "noindex")
    assert re.search(r"it says noindex \(line \d+\)", tab.inner_text("#rows"))
    tab.click("#sections a:text-is('de/')")
    assert paths(tab) == ["de/index.html", "de/visit.html"]


def test_keyboard(sample, look_at):
    tab = look_at(sample)
    for key in ("Tab", "Enter"):
        tab.keyboard.press(key)
    assert focused(tab) == "search"
    tab.keyboard.press("Tab")
    tab.keyboard.press("ArrowDown")
    assert (focused(tab), len(paths(tab))) == ("kind", 6)
    tab.keyboard.type("/members/")
    assert (tab.input_value("#search"), paths(tab)) == ("members/", ["members/index.html"])


def test_light_and_dark(sample, look_at):
    tab = look_at(sample)
    for scheme in ("light", "dark"):
        tab.emulate_media(color_scheme=scheme)
        colours = tab.evaluate("['backgroundColor', 'color'].map(name => getComputedStyle(document.body)[name])")
        paper, ink = (int(re.search(r"\d+", colour)[0]) for colour in colours)
        assert (paper - ink if scheme == "light" else ink - paper) > 180


def test_the_figures_are_those_of_a_build(site, look_at):
    site.add("a/1.html", "a/b/2.html", "a-b/1.html", "node_modules/x.html")
    site.write("index.html", mtime=LONG_AGO + 86400)
    site.write("a/3.html", page(head='<meta name="robots" content="noindex">'))
    extra = site.write("extra.txt", "/shop\n")
    tab = look_at(report_of(site, "--section", "a/b", "--extra-urls", extra, "--exclude", "idle"))
    assert tab.locator("#totals dd").all_text_contents() == ["5", "2", "3", "1"]
    assert "--exclude matches nothing" in tab.inner_text("#warnings")
    assert table(tab, "#sections tbody tr") == [
        ["Top level", "", "1", "1"],
        ["a/", "", "1", "1"],
        ["a-b/", "", "1", "0"],
        ["a/b/", "", "1", "0"],
        ["Extra URLs", "", "1", "0"],
    ]
    bars = tab.locator("#dates [role=img]").evaluate_all("bars => bars.map(bar => bar.ariaLabel)")
    assert bars == ["2020-09-13: 3 pages", "2020-09-14: 1 page"]
    assert "No date for 1 page" in tab.inner_text("#dates")

    site.build(section="a/b", extra_urls=extra)
    assert [(name, date, size) for name, date, _, size in table(tab, "#parts tbody tr")[1:]] == [
        (name, date[:16].replace("T", " ") or "no date", f"{(site.out / name).stat().st_size} B")
        for name, date in site.index().items()
    ]
    links = tab.locator("#rows a").evaluate_all("links => links.map(link => link.href)")
    assert sorted(links) == [BASE + path for path in site.urls()]

    tab.select_option("#kind", "listed")
    for order, place in (("newest", 0), ("oldest", -2)):
        tab.select_option("#order", order)
        assert (paths(tab)[place], paths(tab)[-1]) == ("index.html", f"{BASE}/shop")


@posix_only
def test_names_and_page_text_stay_text(site, look_at):
    image = "<img src=x onerror=alert(1)>"
    names = [f"{image}.html", "</script><script>alert(1)</script>.html", f'">{image}/<!--{{{{ 1 + 1 }}}}&amp;.html']
    site.add(*names, f"{image}.htm", "line\nbreak\u202e.html")
    site.write("moved.html", page(head='<link rel="canonical" href="https://x.test/&amp;lt;b&amp;gt;">'))
    tab = look_at(report_of(site, "--exclude", f"{image}.htm", "--exclude", f"{image}idle"))
    assert sorted(paths(tab)) == sorted([*names, f"{image}.htm", "line\\nbreak\\u202e.html", "moved.html"])
    assert f"it matches {image}.htm (" in tab.inner_text("#rows")
    assert "https://x.test/&lt;b&gt;" in tab.inner_text("#rows")
    assert f"{image}idle" in tab.inner_text("#warnings")
    tab.fill("#search", f"/{image}.html")
    assert paths(tab) == [names[0], f"{image}.htm"]
    tab.fill("#search", f"{image}/{image}.html")
    assert tab.inner_text("#answer") == "No such page."
    tab.fill("#search", "")
    tab.click("#sections a:has-text('onerror')")
    assert paths(tab) == names[2:]
    assert (tab.locator("img").count(), tab.locator("script").count()) == (0, 2)


def test_more_rows_come_on_request_and_take_the_focus(site, look_at):
    tab = look_at(made_up_report(site, (status(f"{n:03}.html") for n in range(150))))
    assert len(paths(tab)) == 100
    tab.press("#more", "Enter")
    assert (len(paths(tab)), focused(tab), tab.is_visible("#more")) == (150, "100.html", False)


def test_a_sample_is_owned_up_to(site, look_at, monkeypatch):
    monkeypatch.setattr("fsmap.commands.report.sample.MAX_BYTES", 2000)
    tab = look_at(made_up_report(site, [status("a.html", "noindex"), *(status(f"{n}.html") for n in range(1000))]))
    rows = len(paths(tab))
    assert f"a sample of {rows} of the 1,001 files: {rows - 1} of 1,000 listed, all 1 noindex." in tab.inner_text(
        "main"
    )
    assert tab.inner_text("#row-count") == f"{rows} of {rows} in the sample"


def test_long_names_fit_a_phone(site, look_at):
    long = "w" * 300
    statuses = [status(f"{long}/{long}.html"), status(f"{long}/a.html", "canonical", long)]
    tab = look_at(
        made_up_report(
            site,
            statuses,
            [SitemapFile(long, "2024-01-08T09:30:00+00:00", 50_000, 999_999)],
            [Notice(messages.UNREADABLE_FILE, long, [long] * 5)],
            [ExplainedChange(Change(long, "removed", ""), "ignored", f"`{long}`")],
        )
    )
    tab.set_viewport_size({"width": 320, "height": 640})
    tab.select_option("#kind", "canonical")
    tab.fill("#search", "listed")
    assert tab.locator("#widen").evaluate("button => button.scrollHeight <= button.clientHeight && !button.hidden")
    wider = "boxes => boxes.filter(box => box.scrollWidth > box.clientWidth).map(box => box.id || box.tagName)"
    assert tab.locator("html, section, .scroll").evaluate_all(wider) == []


@pytest.mark.parametrize(("names", "words"), [([], "Build the site first"), (["404.html"], "Every file is left out")])
def test_a_site_with_nothing_to_list_says_why(site, look_at, names, words):
    tab = look_at(report_of(site.add(*names)))
    assert words in tab.inner_text("#empty")
    assert paths(tab) == names
