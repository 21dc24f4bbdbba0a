"""Holds fsmap's version, and refuses a Python that is too old.

The package build runs this file, so its syntax must suit an old Python.
"""

import sys

__version__ = "0.4.0"

# Without this check, pip on an old Python would report only that it cannot find some dependency.
if sys.version_info < (3, 11):  # noqa: UP036
    sys.exit(
        f"fsmap needs Python 3.11 or later, and this is {sys.version.split()[0]}. "
        "Use a newer Python, or install fsmap's npm package or self-contained program, which do not need Python."
    )
