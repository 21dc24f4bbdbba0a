"""Tests that a new design alone gives no page a new date."""

import time
from pathlib import Path

import pytest

from fsmap.commands.watch import loop
from tests.dates.support import date, day, moved
from tests.dates.themes import themed

NAMES = [f"seed{number}" for number in range(24)]


def publish(site, theme, names=NAMES, **more):
    for name in names:
        site.write(f"{name}.html", themed(theme, name, **more), mtime=day(theme + 1))


@pytest.fixture(params=[{}, {"urls_per_part": 4}, {"urls_per_part": 4, "recent": 6}], ids=["plain", "parts", "recent"])
def settings(request, site):
    publish(site, 0)
    site.build(lastmod="content", **request.param)
    return request.param


def test_only_the_page_whose_writing_was_edited_moves(site, settings):
    before, index = site.dates(), site.index()
    publish(site, 1)
    publish(site, 1, ["seed3"], words="thickly")
    summary = site.build(**settings, changes="log")
    assert moved(before, site.dates()) == {"/seed3.html"}
    assert "23 pages" in summary.notes[0]
    assert summary.changes == {"added": 0, "changed": 1, "removed": 0}
    assert len(Path("log").read_text().splitlines()) == 1
    assert len(site.index().items() - index.items()) == bool(index)
    assert not site.build(**settings).changed


def test_it_is_seen_through_a_new_layout_of_the_sitemap(site, settings):
    publish(site, 1)
    site.build(urls_per_part=3, file_urls="slash")
    assert set(site.dates().values()) == {date(1)}


def test_a_new_price_in_the_same_markup_moves_every_date_even_after_a_redesign(site, settings):
    publish(site, 1)
    site.build(**settings)
    publish(site, 1, price="2.50")
    (hint,) = site.build(**settings).hints
    assert set(site.dates().values()) == {date(2)}
    assert "--keep-dates" in hint and "--content-ignore" in hint


@pytest.mark.parametrize(
    ("restyled", "total", "is_date_kept"), [(13, 24, True), (12, 24, False), (10, 10, True), (9, 9, False)]
)
def test_it_takes_most_pages_and_at_least_ten(site, restyled, total, is_date_kept):
    publish(site, 1, NAMES[:total])
    site.build(lastmod="content")
    publish(site, 2, NAMES[:restyled])
    assert site.build().changes["changed"] == (0 if is_date_kept else restyled)


def test_only_pages_with_markup_count(site, settings, tmp_path):
    extra = tmp_path / "extra.txt"
    extra.write_text("".join(f"/shop/{number}\n" for number in range(30)))
    for number in range(30):
        site.write(f"{number}.pdf", f"%PDF {number}")
    publish(site, 1)
    site.build(**settings, extra_urls=extra)
    publish(site, 2)
    summary = site.build(**settings, extra_urls=extra)
    assert "design changed" in summary.notes[0] and not any(summary.changes.values())


def test_a_new_class_on_every_page_hides_no_small_edit(site, settings):
    before = site.dates()
    for name in NAMES:
        site.write(f"{name}.html", themed(0, name, price="9" if name == "seed3" else "2.00") + '<nav class="new">')
    site.build(**settings)
    assert moved(before, site.dates()) == {"/seed3.html"}


def test_keep_dates_takes_the_new_fingerprints_and_moves_no_date(site, settings):
    before = site.dates()
    publish(site, 1, words="deep")
    summary = site.build(**settings, keep_dates=True)
    assert "24 changed pages" in summary.notes[0] and not any(summary.changes.values())
    assert not site.build(**settings).changed
    assert site.dates() == before


def test_a_watch_judges_a_slow_rebuild_as_a_whole(site, watch, monkeypatch):
    monkeypatch.setattr(loop, "REDESIGN_SECONDS", 3600)
    publish(site, 0)
    watching = watch(site, lastmod="content")
    waits = []
    update = loop.Watch.update

    def recorded_update(*arguments):
        result = update(*arguments)
        waits.append(result)
        return result

    monkeypatch.setattr(loop.Watch, "update", recorded_update)
    for start in range(0, len(NAMES), 4):
        count = len(waits)
        publish(site, 1, NAMES[start : start + 4])
        watching.wait_for(lambda count=count: len(waits) > count)
    time.sleep(0.3)
    assert len(watching.updates) == 1
    monkeypatch.setattr(loop, "REDESIGN_SECONDS", 0.2)
    publish(site, 1, ["seed3"], words="thickly")
    watching.wait_for(lambda: site.dates()["/seed3.html"] != date(1))
    assert [when for url, when in site.dates().items() if url != "/seed3.html"] == [date(1)] * 23


def test_a_watch_publishes_one_restyled_page_after_the_wait(site, watch, monkeypatch):
    monkeypatch.setattr(loop, "REDESIGN_SECONDS", 0.2)
    publish(site, 0)
    watching = watch(site, lastmod="content", keep_dates=True)  # which is for its first update alone
    publish(site, 1, ["seed3"])
    watching.wait_for(lambda: site.dates()["/seed3.html"] == date(2))
