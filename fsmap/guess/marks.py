"""Works out which generator wrote a site, from its pages' tags or from the files around them."""

import os
import re
from collections import Counter
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from fsmap.guess.built_site import BuiltSite
from fsmap.guess.generators import MKDOCS, NEXT, SPHINX, ZENSICAL
from fsmap.system.textfile import read_start

# These are the names to look for in <meta name="generator">. Editors such as FrontPage and LibreOffice write that tag
# too. They are not listed, since their pages have reliable mtimes.
_GENERATORS = (
    *("Antora", "Astro", "blogdown", "bookdown", "Bridgetown", "DocFX", "Docusaurus", "Doxia", "Doxygen", "Eleventy"),
    *("Gatsby", "GitBook", "Gridsome", "Hakyll", "Hexo", "HonKit", "Hugo", "javadoc", "JBake", "Jekyll", "Lektor"),
    *("Lume", "mdBook", "Middleman", MKDOCS, "Nanoc", "Nikola", "Paradox", "pdoc", "Pelican", "pkgdown", "Publii"),
    *("Quarto", "Quartz", "Rspress", "rustdoc", SPHINX, "VitePress", "VuePress", ZENSICAL, "Zola"),
)
# These generators write no tag, or not in every theme, so they are recognised by files that they always write.
_TRACES = {
    SPHINX: ("searchindex.js", "_static"),
    MKDOCS: ("sitemap.xml.gz", "search/search_index.json"),
    NEXT: ("_next/static",),
    "Nuxt": ("_nuxt",),
    "SvelteKit": ("_app/immutable",),
    "Astro": ("_astro",),
    "pkgdown": ("pkgdown.yml",),
    "mdBook": ("print.html", "FontAwesome"),
}
_THEMES_THAT_READ_THE_SITEMAP = ("mkdocs-material", "zensical")

_READ_BYTES = 256 * 1024  # A page may have its whole style sheet in its head.
_SAMPLED_PAGES = 5
_TAG = re.compile(rb"<(meta|link|script)\s([^<>]*)", re.IGNORECASE)
_ATTRIBUTE = re.compile(r"""([\w-]+)\s*=\s*(?:"([^"]*)"|'([^']*)'|([^\s"']+))""")


class Marks(NamedTuple):
    """The generator meta tags, style sheets and scripts in a page's head, which show what program and theme made it."""

    generator_tags: tuple[str, ...] = ()  # in lower case
    assets: tuple[str, ...] = ()  # the references to its style sheets and scripts

    @property
    def generator(self) -> str:
        """Return the name of the site generator that a tag names, if one does."""
        words = set(re.findall("[a-z]+", " ".join(self.generator_tags)))
        return next((name for name in _GENERATORS if name.lower() in words), "")

    @property
    def programs(self) -> set[str]:
        """Return the first word of each generator tag, whatever program it names."""
        matches = [re.search("[a-z]+", tag) for tag in self.generator_tags]
        return {match[0] for match in matches if match}

    @property
    def theme_reads_sitemap(self) -> bool:
        tags = " ".join(self.generator_tags)
        return any(theme in tags for theme in _THEMES_THAT_READ_THE_SITEMAP)


def marks_in(file: Path | bytes) -> Marks:
    """Return a page's generator meta tags, style sheets and scripts. A page that cannot be read has none.

    Regular expressions are used, so that a build with no edits need not load the HTML parser.
    """
    try:
        markup = read_start(file, _READ_BYTES)
    except OSError:
        return Marks()
    generator_tags = []
    assets = []
    for name, text in _TAG.findall(markup):
        pairs = _ATTRIBUTE.findall(text.decode(errors="replace"))
        attributes = {key.lower(): double or single or unquoted for key, double, single, unquoted in pairs}
        if name.lower() == b"meta" and attributes.get("name", "").lower() == "generator":
            generator_tags.append(attributes.get("content", "").lower())
        elif attributes.get("rel", "").lower() == "stylesheet" or name.lower() == b"script":
            assets.append(attributes.get("href") or attributes.get("src", ""))
    return Marks(tuple(generator_tags), tuple(filter(None, assets)))


def generator_of(built: BuiltSite, looks_past_home: bool) -> tuple[str, Marks]:
    """Return the name of the generator that wrote the site, or "" if unknown, and the `Marks` of a typical page.

    The home page is checked first, since Hugo puts its meta tag only there. With `looks_past_home`, a few other pages
    are checked too, since the home page may be a hand-written redirect.
    """
    home = marks_in(built.home_page) if built.home_page else Marks()
    if home.generator:
        return home.generator, home
    for name, traces in _TRACES.items():
        if all(os.path.exists(built.root / trace) for trace in traces):
            return name, home
    if not looks_past_home:
        return "", home
    others = (file for file, _ in built.shallowest_pages() if file != built.home_page)
    sample = [marks_in(file) for file in islice(others, _SAMPLED_PAGES)]
    counts = Counter(marks.generator for marks in sample)
    for marks in sample:
        if marks.generator and counts[marks.generator] > (len(sample) + 1) / 2:
            return marks.generator, marks
    return "", home
