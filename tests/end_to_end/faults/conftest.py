import os

import pytest

from tests.end_to_end.faults.world import Clock


@pytest.fixture(autouse=True)
def no_waiting_for_the_disk(monkeypatch):
    """Only a power cut would show the difference, and `Disk` plays that."""
    monkeypatch.setattr(os, "fsync", lambda handle: None)


@pytest.fixture
def clock(monkeypatch):
    return Clock(monkeypatch)
