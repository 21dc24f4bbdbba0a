import json
import re
import subprocess
import sys

import pytest

from tests.dates.support import commit, init
from tests.support import PROJECT, git, linux_only


@linux_only
@pytest.mark.long
def test_the_benchmarks_print_every_row_that_the_manual_shows(tmp_path):
    command = [sys.executable, "-m", "benchmarks", "--work", tmp_path, "--shrink", "5000", "--no-peers"]
    printed = subprocess.run(command, cwd=PROJECT, capture_output=True, text=True, check=True).stdout
    manual = (PROJECT / "docs/performance.md").read_text(encoding="utf-8")

    def work_in(table):
        first_cells = [line.split("|")[1].strip() for line in table.splitlines() if line.startswith("| ")]
        return {re.sub(r"\d[\d,]*", "N", cell) for cell in first_cells}

    assert len(work_in(manual)) > 10
    assert work_in(manual) - work_in(printed) == set()


def test_the_replay_reports_what_moved_and_what_did_not(site):
    init(site.root)
    for number, (word, year) in enumerate([("May", 2020), ("June", 2020), ("June", 2021)]):
        site.write("docs/a.html", f"<main><p>Sow in {word}</p></main><footer>{year}</footer>")
        commit(site.root, number)
    command = [sys.executable, "-m", "benchmarks.replay", site.root, "--folder", "docs"]
    printed = subprocess.run(command, cwd=PROJECT, capture_output=True, text=True, check=True).stdout.splitlines()
    assert [line for line in printed if line.startswith(" ")] == [
        "  moved 1 a.html: text: Sow in [-May-] {+June+}",
        "  kept 1 a.html: [-2020-]{+2021+}",
    ]
    assert printed[-1].startswith("2 deploys moved 1 dates")
    assert not git(site.root, "status", "--porcelain")


def test_the_restructures_show_each_broken_address_with_its_suggestion(site):
    init(site.root)
    site.add("index.html").write("dropped.html", "<p>An offer that has ended")
    site.write("about.html", "<title>Us</title><p>We sell seeds")
    commit(site.root, 1)
    (site.root / "about.html").rename(site.root / "story.html")
    (site.root / "dropped.html").unlink()
    commit(site.root, 2)
    command = [sys.executable, "-m", "benchmarks.restructures", site.root]
    printed = subprocess.run(command, cwd=PROJECT, capture_output=True, text=True, check=True).stdout.splitlines()
    assert [(line["old"][0], line["suggested"], line["by names alone"]) for line in map(json.loads, printed)] == [
        ("about.html", ["story.html", "Us", "the same content"], None),
        ("dropped.html", None, None),
    ]
