"""A new rule or extension is one class and one line in a list, and then takes effect everywhere."""

import json
import os
import sys
import time
from dataclasses import dataclass, replace
from pathlib import Path
from typing import ClassVar
from xml.etree import ElementTree

import pytest

from fsmap.commands.app import main
from fsmap.rules import judge
from fsmap.rules.rule import Rule
from fsmap.scan.rulefiles import Input, Where
from fsmap.scan.skips import Skip
from fsmap.sitemap import extensions
from fsmap.sitemap.extensions.extension import PageExtension
from fsmap.sitemap.tags import Tag
from tests.dates.support import init
from tests.support import BASE, NS, git, page


@dataclass(frozen=True)
class Embargo(Rule):
    """Leaves out the URLs that hold any word in a file."""

    reasons: ClassVar = {"embargo": "Not yet announced"}
    source: ClassVar = Input("embargo.txt")
    words: tuple = ()

    @property
    def inputs(self):
        return [self.source]

    def with_file(self, file, tally):
        lines = enumerate(file.data.decode().split(), 1)
        return replace(self, words=(*self.words, *((word, f"{file.name}:{number}") for number, word in lines)))

    def check(self, page, tally):
        place = next((place for word, place in self.words if word in page.url), None)
        return place and Skip("embargo", "it is under embargo", place)


class EmbargoByFolder(Embargo):
    source: ClassVar = Input("embargo.txt", Where.ANY_FOLDER)


class EmbargoOutside(Embargo):
    source: ClassVar = Input("embargo.txt", Where.PATH)


@pytest.fixture(
    params=[(Embargo, "site/embargo.txt"), (EmbargoByFolder, "site/news/embargo.txt"), (EmbargoOutside, "embargo.txt")],
    ids=["root", "folder", "outside"],
)
def embargo(request, site, monkeypatch):
    """The rule's file, which is empty."""
    rule, file = request.param
    monkeypatch.setattr(judge, "RULES", [*judge.RULES, rule])
    site.add("index.html", "news/2024/launch.html", "news/2024/other.html")
    Path(file).write_text("")
    time.sleep(0.05)  # so that the cache trusts the pages
    return Path(file)


@pytest.fixture
def fsmap(monkeypatch, capfd):
    """Runs a command in this process, which has the rule."""

    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["fsmap", *arguments, "--base-url", BASE])
        with pytest.raises(SystemExit) as ended:
            main()
        return ended.value.code, capfd.readouterr().out

    return run


EVERY_URL = ["/", "/news/2024/launch.html", "/news/2024/other.html"]
NOT_THE_LAUNCH = ["/", "/news/2024/other.html"]


@pytest.mark.parametrize("jobs", [1, 2])
def test_a_cached_build_follows_the_rules_file(site, embargo, jobs, shared_at_once):
    assert site.build(jobs=jobs).urls == 3
    embargo.write_text("launch")
    assert site.build(jobs=jobs).skipped == {"embargo": 1}
    assert site.urls() == NOT_THE_LAUNCH
    embargo.unlink()
    assert site.build(jobs=jobs).urls == 3


def test_a_watch_follows_it(site, embargo, watch):
    watching = watch(site)
    for words, urls in (("launch", NOT_THE_LAUNCH), ("", EVERY_URL), ("launch", NOT_THE_LAUNCH)):
        embargo.write_text(words)
        watching.wait_for_urls(*urls)


def test_the_hook_reads_it_as_staged(site, embargo, fsmap):
    embargo.write_text("launch")
    git(init(Path.cwd()), "add", "site", embargo)
    embargo.write_text("other")
    assert fsmap("hook", "site")[0] == 1
    assert site.urls() == NOT_THE_LAUNCH


def test_extra_urls_meet_it(site, embargo, fsmap):
    embargo.write_text("secret")
    Path("extra.txt").write_text("/news/?secret\n/news/?public\n")
    (warning,) = site.build(extra_urls="extra.txt").warnings
    assert "extra.txt:1" in warning and "embargo.txt:1" in warning
    assert site.urls() == [*EVERY_URL, "/news/?public"]
    assert "embargo.txt:1" in fsmap("explain", f"{BASE}/news/?secret", "--root=site", "--extra-urls=extra.txt")[1]


def test_explain_list_and_the_report_give_its_reason(site, embargo, fsmap):
    embargo.write_text("nothing\nlaunch")
    why = f"it is under embargo ({embargo.as_posix().removeprefix('site/')}:2)"
    assert why in fsmap("explain", "news/2024/launch.html", "--root", "site")[1]
    assert json.loads(fsmap("list", "site", "--skipped", "--json")[1])["reason"] == "embargo"
    assert fsmap("report", "site")[0] == 0
    report = Path("fsmap-report.html").read_text(encoding="utf-8")
    assert why in report and "Not yet announced" in report


class Captions(PageExtension):
    prefix = "caption"
    namespace = "https://e.test/caption"
    is_on = True

    def read(self, page):
        return [caption.text for caption in page.document.select("figcaption")]

    def tags(self, found, page, tally):
        return [Tag("caption:text", text, (("short", text[:20]),)) for text in found]


CAPTION = '1 < 2 & "3"\n--> </url>\u2028\x85\'' + "größer 漢字 " * 30


@pytest.mark.parametrize("settings", [{}, {"lastmod": "content", "recent": 3}, {"locales": "en=.", "images": True}])
def test_an_extensions_text_stays_text_at_the_byte_limit(site, monkeypatch, settings):
    monkeypatch.setattr(extensions, "EXTENSIONS", [*extensions.EXTENSIONS, Captions])
    markup = CAPTION.replace("&", "&amp;").replace("<", "&lt;")
    for number in range(6):
        site.write(f"{number}.html", page(f"<figcaption>{markup}\x01</figcaption>", '<meta charset="utf-8">'))
    site.build(**settings, always_index=True)
    (size,) = map(len, site.parts().values())
    for max_bytes, parts in ((size, 1), (size - 1, 2)):
        site.build(**settings, always_index=True, max_bytes=max_bytes)
        assert len(site.parts()) == parts
        assert max(map(len, site.parts().values())) <= max_bytes
    os.utime(site.write("0.html", page(f"New<figcaption>{markup}</figcaption>", '<meta charset="utf-8">')))
    assert site.build(**settings, always_index=True, max_bytes=size - 1).urls == 6
    entries = [entry for data in site.parts().values() for entry in ElementTree.fromstring(data).iter(f"{NS}url")]
    captions = [entry.find("{https://e.test/caption}text") for entry in entries]
    assert [(caption.text, caption.get("short")) for caption in captions] == [(CAPTION, CAPTION[:20])] * 6
