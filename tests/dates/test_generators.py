"""`content` dates on what real generators write."""

import shutil
from functools import partial

import pytest

from tests.dates.generators import Draft, hugo, mkdocs, sphinx
from tests.dates.support import date, moved, touch_all
from tests.support import Site, files_in

pytestmark = pytest.mark.long

GENERATORS = {"mkdocs": mkdocs, "readthedocs": partial(mkdocs, theme="readthedocs"), "sphinx": sphinx, "hugo": hugo}


@pytest.mark.parametrize("generate", GENERATORS.values(), ids=list(GENERATORS))
def test_only_real_changes_move_dates(generate, tmp_path, serve):
    source, draft = Site(tmp_path / "source"), Draft({"beans": "Sow in May.", "peas": "Sow in March."})
    kept = Site(tmp_path / "kept", out=tmp_path / "kept-sitemap")
    wiped = Site(tmp_path / "wiped")

    def publish(number):
        """Builds the site on that day, and finds its history in each of the three ways."""
        fresh = Site(tmp_path / f"day-{number}")
        generate(source, draft, fresh.root)
        touch_all(fresh.root, number)
        for site in (kept, wiped):
            shutil.rmtree(site.root)
            shutil.copytree(fresh.root, site.root)
        kept.build(lastmod="content", state_dir=tmp_path / f"no-state-{number}")
        wiped.build(lastmod="content")
        live = serve(files_in(tmp_path / f"day-{number - 1}"))
        fresh.build(lastmod="content", previous=live, state_dir=tmp_path / f"no-state-{number}", cache=False)
        assert kept.dates() == wiped.dates() == fresh.dates()
        return fresh.dates()

    first = publish(1)
    assert {"/", "/beans/", "/peas/"} <= first.keys()
    assert publish(2) == first

    draft.colour, draft.year = "red", 2021
    assert publish(3) == first

    draft.pages["kale"] = "Sow in June."
    added = publish(4)
    assert added["/kale/"] == date(4)
    assert moved(first, added) == {"/"}  # which lists it

    draft.pages["beans"] = "Sow in April."
    assert publish(5) == added | {"/beans/": date(5)}
