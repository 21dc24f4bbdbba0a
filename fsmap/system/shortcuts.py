"""Holds the switch for every shortcut, which is code that saves time and must never change a result.

The tests build each site with and without them, and expect the same bytes. `FSMAP_NO_SHORTCUTS=1` turns them off.
"""

import os

ENABLED = not os.environ.get("FSMAP_NO_SHORTCUTS")
