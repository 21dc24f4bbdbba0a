import os

import pytest

pytest.register_assert_rewrite("tests.end_to_end.faults.world")

# How many random runs and fuzzed inputs to try: this many times the usual.
EFFORT = int(os.environ.get("FAULT_EFFORT", "1"))
