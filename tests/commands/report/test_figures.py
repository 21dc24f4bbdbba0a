import json
from collections import Counter

import pytest

from fsmap import messages
from fsmap.announce.changelog import Change
from fsmap.commands.diff.changes import ExplainedChange
from fsmap.commands.preview import SitemapFile
from fsmap.commands.report.census import take_census
from fsmap.commands.report.chart import chart_of
from fsmap.commands.report.contents import KINDS
from fsmap.messages import Notice
from fsmap.rules.judge import meanings_of_reasons
from tests.commands.report.support import made_up_report, status


@pytest.mark.parametrize(
    ("first", "unit", "bars"),
    [("2024-03-01", "day", 14), ("2024-01-02", "day", 60), ("2024-01-01", "month", 3), ("2001-12-31", "year", 24)],
)
def test_the_chart_takes_the_finest_unit_that_fits(first, unit, bars):
    chart = chart_of(Counter([first, "2024-03-01"]))
    assert (chart.unit, len(chart.bars), sum(chart.bars.values())) == (unit, bars, 2)


@pytest.mark.parametrize(("pages", "top"), [(1, 2), (3, 4), (5, 6), (20, 20), (21, 30), (21_773, 30_000)])
def test_the_scale_ends_at_a_round_number_with_a_whole_half(pages, top):
    assert chart_of({"2024-01-08": pages}).top == top


@pytest.mark.parametrize(("days", "is_advised"), [([8] * 10, True), ([8] * 9, False), ([8] * 10 + [9], False)])
def test_mtimes_of_one_day_bring_advice(site, days, is_advised):
    statuses = (status(f"{n}.html", date=f"2024-01-0{day}") for n, day in enumerate(days))
    assert ("--lastmod content" in made_up_report(site, statuses).read_text("utf-8")) == is_advised


def test_a_sample_is_even_and_repeatable_and_keeps_rare_statuses(monkeypatch):
    monkeypatch.setattr("fsmap.commands.report.sample.MAX_BYTES", 30_000)
    statuses = [status(f"{n // 1000}/{n}.html", "listed" if n % 500 else "robots") for n in range(5000)]
    census = take_census(statuses)
    rows = [row for section in json.loads(census.rows_json) for row in section]
    assert 29_900 < len(census.rows_json) <= 30_001 + len("[]," * 6)
    assert census.kinds == {"listed": 4990, "robots": 10}
    assert census.sampled == Counter(row[1] for row in rows) == {"listed": len(rows) - 10, "robots": 10}
    assert all(sum(row[0].startswith(f"{folder}/") for row in rows) > len(rows) / 7 for folder in range(5))
    assert take_census(reversed(statuses)).rows_json == census.rows_json


def test_the_largest_of_many_sections_are_counted_exactly():
    sizes = {f"{n:04}/": 2 + n // 100 if n % 100 == 0 else 1 for n in range(5000)}
    census = take_census(status(f"{folder}{n}.html") for folder, size in sizes.items() for n in range(size))
    assert [(each.folder.decode(), each.kinds.total()) for each in census.sections] == Counter(sizes).most_common(50)
    assert census.in_other_sections == {"listed": 4950}


def test_the_page_stays_under_5_mb_with_every_table_over_its_cap(site):
    swelling = '"<' * 150  # each grows when it is escaped
    kinds = ["listed", *meanings_of_reasons()]
    statuses = (status(f"{n // 50:03}{swelling}/{n}.html", kinds[n % len(kinds)], swelling) for n in range(5000))
    parts = [
        SitemapFile(f"sitemap-{'a' * 200}{n}.xml", "2024-01-08T09:30:00+00:00", 50_000, 50_000_000) for n in range(2000)
    ]
    warnings = [Notice(messages.UNREADABLE_FILE, swelling * 10, [swelling] * 1000, 5000)] * 100
    changes = [ExplainedChange(Change(swelling, kind, swelling), "robots", swelling) for kind in KINDS] * 200
    page = made_up_report(site, statuses, parts, warnings, changes).read_bytes()
    print(len(page))
    assert 4_000_000 < len(page) < 5_000_000
    for words in (b"of the 5,000 files", b"the 50 largest", b"500 largest of 2,000 parts", b"the first 40 of 100"):
        assert words in page
