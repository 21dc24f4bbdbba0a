import pytest
from hypothesis import given, strategies

from fsmap import FsmapError
from fsmap.system import shelf
from fsmap.system.shelf import Shelf, sorted_on_disk


@given(strategies.lists(strategies.tuples(strategies.text(max_size=2), strategies.integers())))
def test_rows_are_sorted_across_runs(rows):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(shelf, "_ROWS_IN_A_RUN", 4)
        patch.setattr(shelf, "_ROWS_IN_A_BLOCK", 3)
        assert list(sorted_on_disk(rows)) == sorted(rows)


def test_a_temporary_folder_that_cannot_be_written_is_named(tmp_path, monkeypatch):
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path / "missing"))
    with pytest.raises(FsmapError, match="TMPDIR"):
        Shelf(is_on_disk=True)["key"] = "value"
