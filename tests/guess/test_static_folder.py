"""Tests how fsmap finds the folder that a generator copies into the web root."""

from pathlib import Path

import pytest

from fsmap import Settings
from fsmap.guess.locate import locate
from fsmap.guess.static_folder import static_folder
from tests.support import Site


@pytest.mark.parametrize(
    ("value", "expected"),
    [
        ('["extra"]', Path("docs/extra")),
        ('("extra", "more")', Path("docs/extra")),
        ('["robots.txt"]', None),
        ('[os.environ["EXTRA"]]', None),
        ("[]", None),
    ],
)
def test_sphinx_copies_the_folder_in_html_extra_path(tmp_path, value, expected):
    project = Site(tmp_path).add("docs/index.rst", "docs/robots.txt", "docs/_build/html/index.html")
    project.write("docs/conf.py", f"html_extra_path = {value}")
    settings = locate(Settings(root="docs/_build/html", base_url="https://e.test"))
    assert settings.traits.generator == "Sphinx"
    assert static_folder(settings) == expected
