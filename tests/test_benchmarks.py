import subprocess
import sys

from tests.support import PROJECT, linux_only


@linux_only
def test_the_benchmarks_print_the_table_that_the_manual_shows(tmp_path):
    command = [sys.executable, "-m", "benchmarks", "--work", tmp_path, "--shrink", "5000", "--no-peers"]
    printed = subprocess.run(command, cwd=PROJECT, capture_output=True, text=True, check=True).stdout
    manual = (PROJECT / "docs/performance.md").read_text(encoding="utf-8")

    def targets(table):
        rows = [line.split("|") for line in table.splitlines() if line.count("|") >= 6]
        return [row[-2].strip().partition(":")[0] for row in rows if "faster" not in row[-3]]

    assert targets(printed) == targets(manual)
