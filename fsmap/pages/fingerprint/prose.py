"""Gathers what the prose hash covers: the author's writing, in a form that a new theme should not change."""

from itertools import pairwise

from turbohtml import Element

from fsmap.pages.fingerprint import patterns
from fsmap.pages.fingerprint.archives import archive_entries_in
from fsmap.pages.fingerprint.blocks import blocks_of, flatten
from fsmap.pages.fingerprint.content import source_of
from fsmap.pages.fingerprint.gather import Gathered
from fsmap.pages.fingerprint.parts import Parts
from fsmap.pages.fingerprint.text import letters_of
from fsmap.pages.fingerprint.visuals import visual_parts_in
from fsmap.pages.fingerprint.writing import drop_surroundings, writing_in


def prose_of(page: Gathered) -> Parts:
    """Return the author's text with its links and images, or {} if it cannot be distinguished from the theme.

    This removes elements from `page.content`.
    """
    targets = page.links.targets
    entries = archive_entries_in(page.content, targets)
    if entries:
        return entries
    if page.version >= 4:
        drop_surroundings(page.content, page.byline.box if page.byline else None)
    names = _take_names(page)
    writing = writing_in(page.content)
    if not writing:
        return {}

    links = []
    images = []
    for element in writing:
        links += page.links.within(element)
        images += [targets[source_of(image)] for image in element.iter_elements("img")]
    urls = list(dict.fromkeys(images + links))  # Each counts once, since some themes link every image to itself.
    if page.version < 4:
        return {"name": names, "text": [element.text for element in writing], "link": urls}

    marks = []
    blocks = []
    for element in writing:
        urls += [targets[source_of(media)] for media in element.select(patterns.EMBEDDED)]
        visuals = visual_parts_in(element)
        marks += visuals["struck"] + visuals["ticked"]
        blocks += _blocks_with_code_whole(element)
    # A price or a version may stand outside the box that holds the writing, as on a button.
    figures = sorted(set(patterns.DECIMAL_OR_VERSION.findall(" ".join(page.parts["text"]))))
    if page.byline:
        figures.append(page.byline.figures)
    return {"name": names, "text": blocks, "link": urls, "mark": marks + figures}


def _take_names(page: Gathered) -> list[str]:
    """Remove the `h1` headings from the content, and return the page's name followed by those headings.

    Each is reduced to lower-case letters and digits, and repeats are dropped. They are hashed separately from the text,
    since each theme puts them in a different place.
    """
    page_name = letters_of(page.name)
    headings = [letters_of(heading.extract().text) for heading in page.content.select("h1:not(h1 *)")]
    names = [page_name]
    for heading, next_heading in pairwise([*headings, ""]):
        # A theme may repeat a heading, with or without the chapter's number.
        is_repeated = page_name.endswith(heading) or next_heading.endswith(heading)
        if not is_repeated:
            names.append(heading)
    return names


def _blocks_with_code_whole(writing: Element) -> list[str]:
    """Return the text of each block. A `pre` is one block, since each highlighter cuts code into different pieces."""
    without_tags_in_code = writing.strip_tags(patterns.INSIDE_CODE)
    return blocks_of(flatten(without_tags_in_code).strip_tags("a"))
