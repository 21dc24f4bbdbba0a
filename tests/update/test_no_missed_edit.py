"""Text is added, removed or changed at random in real themes' pages, and each such page must get a new date."""

import re
from copy import deepcopy

import pytest
from hypothesis import given, settings, strategies
from lxml import html

from tests.dates.generators import Draft, hugo, mkdocs, sphinx
from tests.dates.support import date, day
from tests.support import Site, temporary_site

pytestmark = pytest.mark.long

CROPS = ["peas", "kale", "leeks", "beans", "chard", "corn", "beets", "cress", "dill", "mint", "sage", "yams"]
TEXT = """Sow the {0} thinly in drills, and keep the ground moist until it comes up.

- Clay suits {0}
- Sand 12 cm deep

Thin the {0} to a hand apart in May, and water in dry weather until the harvest."""
THEMES = {
    "mkdocs": mkdocs,
    "readthedocs": lambda *arguments: mkdocs(*arguments, theme="readthedocs"),
    "alabaster": sphinx,
    "classic": lambda *arguments: sphinx(*arguments, theme="classic"),
    "hugo": hugo,
}
ADDITIONS = [  # each # becomes a number that differs from page to page
    "<p>#9 kr</p>",
    "<p>#90円</p>",
    "<p>Frost has killed a part of this crop.</p>",
    "<table><tr><td>Width</td><td>#</td></tr></table>",
    "<ul><li>Size #</li></ul>",
    "<pre>sow(#)</pre>",
    '<video src="/films/#.mp4"></video>',
    '<p><img src="/pictures/#.jpg"></p>',
    '<p><a href="https://shop.test/#">Buy it</a></p>',
    "<h3>Pests</h3>",
]


@pytest.fixture(scope="module", params=THEMES)
def theme(request, tmp_path_factory):
    """Return the parsed page of each crop, as the theme makes it."""
    source = Site(tmp_path_factory.mktemp(request.param))
    THEMES[request.param](source, Draft({crop: TEXT.format(crop) for crop in CROPS}), source.root / "out")
    return {crop: html.fromstring((source.root / "out" / crop / "index.html").read_bytes()) for crop in CROPS}


def written_blocks(document):
    blocks = document.xpath("//body//p | //body//li[not(p)]")
    return [block for block in blocks if re.match("Sow|Clay|Sand|Thin", (block.text or "").strip())]


def edit(document, how, place, number):
    blocks = written_blocks(document)
    block = blocks[place % len(blocks)]
    words = block.text.split()
    if how == "remove-block":
        block.drop_tree()
    elif how == "remove-word":
        block.text = " ".join(words[:-1])
    elif how == "change-word":
        block.text = " ".join([*words[:-1], f"row{number}"])
    elif how == "move-word":
        neighbour = blocks[(place + 1) % len(blocks)]
        block.text, neighbour.text = " ".join(words[:-1]), f"{words[-1]} {neighbour.text}"
    else:
        block.addnext(html.fragment_fromstring(how.replace("#", str(number))))


def change_template(document, how):
    first = written_blocks(document)[0]
    if how == "menu":
        first.getparent().append(html.fragment_fromstring('<div><a href="/shop/">Shop</a></div>'))
    elif how == "byline":
        first.addprevious(html.fragment_fromstring('<div class="meta">4 May 2019 · 3 min read</div>'))
    elif how == "redesign":
        first.getparent().addprevious(html.fragment_fromstring('<div class="share"><b>Share</b></div>'))


@settings(max_examples=25)
@given(
    how=strategies.sampled_from(["remove-block", "remove-word", "change-word", "move-word", *ADDITIONS]),
    place=strategies.integers(0, 3),
    scope=strategies.sampled_from(["shop/peas", "shop/", ""]),
    template=strategies.sampled_from(["", "menu", "byline", "redesign"]),
)
def test_every_edited_page_moves(theme, how, place, scope, template):
    pages = {f"{folder}/{crop}/": deepcopy(theme[crop]) for folder in ("shop", "blog") for crop in CROPS}
    edited = [path for path in pages if path.startswith(scope)]
    with temporary_site() as site:
        for deploy in (1, 2):
            for number, (path, document) in enumerate(pages.items(), 1):
                if deploy == 2:
                    change_template(document, template)
                    if path in edited:
                        edit(document, how, place, number)
                site.write(f"{path}index.html", html.tostring(document), day(deploy))
            site.build(lastmod="content", obey_canonical=False)
        assert [path for path in edited if site.dates()[f"/{path}"] != date(2)] == []
