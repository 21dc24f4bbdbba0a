"""Holds fsmap's version, and refuses a Python that is too old.

The package build runs this file, so its syntax must suit an old Python.
"""

import sys

__version__ = "0.4.0"

# The pip of an old Python would name only a dependency that it cannot find.
if sys.version_info < (3, 11):  # noqa: UP036
    sys.exit(
        f"fsmap needs Python 3.11 or later, and this is {sys.version.split()[0]}. "
        "Use a newer one, or fsmap's npm package or self-contained program, which need none."
    )
