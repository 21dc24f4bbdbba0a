"""The search gives the answer of `explain`, or says that it cannot. A cut list names the command that prints it all."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from fsmap.commands.app import _app
from fsmap.commands.command_lines import command_line
from fsmap.commands.explain.explanation import ListedPage, explain
from fsmap.commands.explain.targets import other_readings
from fsmap.commands.preview import with_preview
from fsmap.errors import UsageError
from fsmap.guess.locate import SettingsSource
from tests.commands.report.support import paths, report_of, table
from tests.support import BASE, files_in, page, posix_only

NOINDEX = page(head='<meta name="robots" content="noindex">')
ASK = """queries => queries.map(query => {
    const search = document.getElementById("search");
    search.value = query;
    search.dispatchEvent(new Event("input"));
    const cells = document.querySelector("#rows tr:first-child:has(th)")?.cells ?? [];
    return [document.querySelector("#answer strong")?.textContent, cells[0]?.textContent, cells[1]?.textContent];
})"""


def report_here(*flags):
    """Made in this process, so that a test can lower the caps."""
    _app()(["report", "site", "-u", BASE, "--no-cache", *flags], standalone_mode=False)
    return Path("fsmap-report.html").absolute()


def explained(settings, queries):
    """For each query the path and status that `explain` gives, or None if it knows no such page."""

    def answer(preview, query):
        try:
            found = explain(preview, query).result
        except UsageError:
            readings = [] if "?" in query else other_readings(query, preview.site)
            return answer(preview, readings[0]) if readings else None
        if isinstance(found, ListedPage):
            return os.fsdecode(found.page.path or found.page.url), "listed"
        return None if found.reason == "not a page" else (os.fsdecode(found.path), found.reason)

    return with_preview(settings, lambda preview: [answer(preview, query) for query in queries])


@pytest.mark.parametrize("max_bytes", [10_000, 500], ids=["whole", "sample"])
@pytest.mark.parametrize(("base", "style"), [(BASE, "keep"), (f"{BASE}/docs", "bare"), (BASE, "slash")])
def test_the_first_answer_is_that_of_explain(site, look_at, monkeypatch, base, style, max_bytes):
    names = ["index.html", "a.html", "de/a.html", "de/news/index.html", "news/index.html", "news/b.html", "news.html"]
    names += ["both.html", "both/index.html", "site/a.html", "no-index/c.htm", "café 100%.html", "d.pdf", "e.css"]
    site.add(*names, "404.html").write("thanks/index.html", NOINDEX)
    site.write("../mounted/f.html")
    Path("extra.txt").write_text("/shop?id=1\n/news/feed")
    given = {"base_url": base, "file_urls": style, "exclude": "/news/", "mount": "m=mounted", "extra_urls": "extra.txt"}
    monkeypatch.setattr("fsmap.commands.report.sample.MAX_BYTES", max_bytes)
    tab = look_at(report_here(*(f"--{key.replace('_', '-')}={value}" for key, value in given.items())))

    places = [*names, "404.html", "thanks/index.html", "m/f.html", "none.html", "de/none/", "de/../a.html"]
    places += ["a", "a/", "both", "both/", "thanks", "thanks/", "news/", "de/news", "no-index/", "no-index/c", "de/a"]
    starts = ["", "./", "/", "site/", "./site/", f"{site.root.as_posix()}/", "/elsewhere/site/", f"{base}/"]
    queries = [start + place for start in starts for place in places if "." in start + place or "/" in start + place]
    queries += [f"{base}/{end}" for end in ("", "shop?id=1", "shop?id=2", "news/feed", "a.html?x", "a.html#top")]
    queries += [base, "mounted/f.html", "http://e.test/a.html", "https://other.test/a.html", f"{base}/caf%C3%A9 100%25"]
    answers = zip(queries, explained(site.settings(**given), queries), tab.evaluate(ASK, queries), strict=True)
    seen = set()
    for query, expected, (words, path, status) in answers:
        seen.add(words)
        if words in ("No such page.", "Not found."):
            assert expected is None, query
        elif path == "news/" and words == "Not listed.":  # the report does not know what an ignored folder holds
            assert "news" in query and (expected is None or expected[0].startswith("news")), query
            assert expected is None or expected[1] == "ignored", query
        elif words != "Not in the sample.":
            assert (path, status) == expected, query
    assert seen == {
        "Listed.",
        "Not listed.",
        "No such page.",
        "Not in the sample." if max_bytes == 500 else "Not found.",
    }


def test_near_matches_follow_under_their_own_heading(site, look_at):
    tab = look_at(report_of(site.add("news/index.html", "de/news/index.html", "a/b.html"), "--exclude", "/news/"))
    for query, words, rows in [
        ("news/index.html", "Not listed.", ["news/", "Near matches", "de/news/index.html"]),
        ("b.html", "Listed.", ["a/b.html"]),
        ("A/B.html", "No such page.", ["Near matches", "a/b.html"]),
        ("/on/another/machine/a/b.html", "No such page.", ["Near matches", "a/b.html"]),
        ("http://www.e.test/a/b", "No such page. That URL is not under", ["Near matches", "a/b.html"]),
        ("a/", "No such page. a/ is a folder with no index.html", ["Near matches", "a/b.html"]),
        ("a/b.css", "No such page. Only files that end in .html", []),
    ]:
        tab.fill("#search", query)
        assert tab.inner_text("#answer").startswith(words)
        assert [row[0] for row in table(tab, "#rows tr")] == rows


def test_a_path_as_other_programs_copy_it(site, look_at):
    file = site.write("a b/c.html")
    tab = look_at(report_of(site.add("index.html", "404.html")))
    tab.select_option("#kind", "ignored")  # which must not hide the answer
    queries = ["a b\\c.html", ".\\site\\a b\\c.html", f'"{file}"', str(file).replace("/", "\\"), file.as_uri()]
    assert tab.evaluate(ASK, [*queries, "e.test/a%20b/c"]) == [["Listed.", "a b/c.html", "listed"]] * 6


def test_a_removed_page_is_found(site, look_at):
    site.add("index.html", "a.html", "b.html", "old/gone.html", "hidden.html").build()
    (site.root / "old/gone.html").unlink()
    site.write("hidden.html", NOINDEX)
    tab = look_at(report_of(site))
    for query in (f"{BASE}/old/gone.html", "old/gone.html", "site/old/gone", "gone"):
        tab.fill("#search", query)
        assert table(tab, "#rows tr") == [[f"{BASE}/old/gone.html", "removed", "missing: the file is gone", ""]]
    for query, expected in {"hid": ["hidden.html"], "": ["a.html", "b.html", "hidden.html", "index.html"]}.items():
        tab.fill("#search", query)
        assert paths(tab) == expected


def test_a_sample_does_not_take_a_page_that_moved_for_removed(site, look_at, monkeypatch):
    site.add("index.html", "a.html", "gone.html").build()
    (site.root / "gone.html").unlink()
    monkeypatch.setattr("fsmap.commands.report.sample.MAX_BYTES", 1)
    tab = look_at(report_here("--file-urls", "bare", "--out", str(site.out)))
    assert [words for words, *_ in tab.evaluate(ASK, ["a.html", "gone.html"])] == ["Not in the sample.", "Not listed."]


def test_a_bare_name_says_that_ignored_folders_were_not_searched(site, look_at):
    site.add("index.html", "drafts/plan.html")
    for flags, is_said in (([], False), (["--exclude", "drafts/"], True)):
        tab = look_at(report_of(site, *flags))
        for query in ("plan", "plan.html", "index.html"):
            tab.fill("#search", query)
            assert ("Ignored folders were not searched (drafts/)" in tab.inner_text("#files")) == is_said


def test_the_total_left_out_is_that_of_a_build(site, look_at):
    site.add("index.html", "404.html").write("robots.txt", "User-agent: *\nDisallow: /cart")
    Path("extra.txt").write_text("/cart\n/shop")
    tab = look_at(report_of(site, "--extra-urls", "extra.txt"))
    built = json.loads(site.run("build", "--extra-urls", "extra.txt", "--json").stdout)
    assert tab.locator("#totals dd").all_text_contents()[:2] == [str(built["urls"]), "1"]
    assert {kind: int(count) for kind, _, count in table(tab, "#statuses tr")[1:]} == built["skipped"] == {"ignored": 1}
    assert "Also left out: 1 extra URL" in tab.inner_text("#statuses")
    assert tab.evaluate(ASK, [f"{BASE}/cart"]) == [["Not listed.", f"{BASE}/cart", "robots"]]
    assert "warning[extra-url-left-out]" in tab.inner_text("#warnings")


@posix_only
def test_the_commands_for_cut_lists_run_in_a_shell(site, look_at, monkeypatch):
    odd = "it's $(touch run) `touch run` *"
    site.add("index.html").build()
    site.add(*(f"{number}.html" for number in range(20)), f"{odd}.html", "x/a.html")
    for number in range(5):
        (site.root / f"link-{number}.html").symlink_to("nowhere")
    Path("my settings.toml").write_text('exclude = ["x/"]')
    for cap, value in {"sample.MAX_BYTES": 1, "contents.MAX_ROWS": 2, "contents.MAX_PLACES": 4}.items():
        monkeypatch.setattr(f"fsmap.commands.report.{cap}", value)
    tab = look_at(report_here("--exclude", odd, "--config", "my settings.toml", "--out", str(site.out)))
    tab.fill("#search", f"{odd}.html")

    def printed(panel, position=0):
        command = tab.locator(f"{panel} .command").nth(position).text_content()
        return subprocess.run(["sh", "-c", f'"$0" -m {command}', sys.executable], capture_output=True, text=True)

    assert len(printed("#commands").stdout.splitlines()) == 21
    assert len(printed("#commands", 1).stdout.splitlines()) == 7
    assert printed("#changes").stdout.count("added") == 20
    assert printed("#answer").stdout.startswith(f"{odd}.html is not listed (ignored)")
    assert tab.inner_text("#warnings .command") == tab.locator("#commands .command").first.inner_text() + " --verbose"
    assert not Path("run").exists()


def test_no_secret_is_shown(site, serve, monkeypatch):
    site.add("index.html").build()
    site.add("a.html", "b.html", "secret-key.txt")
    monkeypatch.setenv("FSMAP_INDEXNOW_KEY", "secret-key")
    monkeypatch.setattr("fsmap.commands.report.contents.MAX_ROWS", 1)
    previous = serve(files_in(site.out)).replace("://", "://ann:secret@word@")
    text = report_here("--previous", previous, "--ext", "+txt", "--exclude", "secret-key.*").read_text("utf-8")
    assert "fsmap diff site" in text and "://...@127.0.0.1" in text and "....txt" in text
    assert "secret" not in text


def test_a_token_in_the_address_of_the_previous_sitemap_is_hidden(site):
    flags = {"root": "-site", "previous": f"{BASE}/sitemap.xml?token=secret", "inspect": False, "gzip": None}
    line = command_line("explain", SettingsSource(flags, None, {}), site.settings(previous=flags["previous"]))
    assert line == f"fsmap explain --root ./-site --previous '{BASE}/sitemap.xml?...' --no-inspect"
