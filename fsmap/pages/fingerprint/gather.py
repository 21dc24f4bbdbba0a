"""Gathers everything that a page's fingerprint is made from."""

from itertools import chain
from typing import NamedTuple

from turbohtml import Document, Element

from fsmap.pages.facts import Selectors
from fsmap.pages.fingerprint import patterns, titles
from fsmap.pages.fingerprint.content import banner_around, chosen_content, prepare_document, usual_content
from fsmap.pages.fingerprint.dated_lines import Byline
from fsmap.pages.fingerprint.format_1 import format_1_texts
from fsmap.pages.fingerprint.parts import Parts, parts_in
from fsmap.pages.fingerprint.scripts import data_inside, data_scripts, is_static_despite_scripts, script_inputs
from fsmap.pages.fingerprint.tags import normalise_tag_page
from fsmap.pages.fingerprint.targets import PageLinks, page_links_for


class Gathered(NamedTuple):
    """What a page's hashes are made from."""

    version: int
    parts: Parts  # This is all that the content hash covers.
    content: Element
    links: PageLinks
    name: str = ""  # This is the page's own segment of the title, if it has one.
    layout: tuple[str, str] = ("", "")  # These are the layout tags that the page has, and their `class` attributes.
    byline: Byline | None = None
    banner: Element | None = None  # This is the box around a heading that is outside the content.


def gather(document: Document, path: bytes, canonical: str, selectors: Selectors, version: int) -> Gathered:
    """Return everything that goes into the fingerprint of the page at `path` in the site.

    This removes elements from `document` as it goes, so the order of the steps matters.
    """
    links = page_links_for(path, canonical or _open_graph_url(document), version)
    title_element = document.select_one("title:not(svg *)")
    if version == 1:
        texts = format_1_texts(document, title_element, links.targets, selectors)
        return Gathered(version, {"all": texts}, Element("div"), links)

    logos, headings = titles.logos_and_headings(document, links)
    if version >= 3:
        titles.drop_section_numbers(document, headings)
        normalise_tag_page(document, links.own, title_element, headings)
    unplaced = prepare_document(document, selectors.ignored, version)

    # These are read first, because finding the content removes scripts and menus.
    layout = _layout_of(document)
    scripts = document.select("script")
    is_static = version >= 4 and bool(scripts) and is_static_despite_scripts(document)
    data_parents = data_scripts(scripts) if version >= 3 else {}
    prominent = [heading for heading in headings if heading.matches(patterns.PROMINENT)]

    chosen = chosen_content(document, selectors.content, version)
    banner = None
    if version >= 3 and prominent and not chosen:
        banner = banner_around(prominent[0])
    content = _in_one_box(chosen or usual_content(document, unplaced, version))

    inner_headings = [heading for heading in titles.first_headings(content, "h1") if heading not in logos]
    outer_heading_texts = []
    if not chosen and not inner_headings:
        outer_heading_texts = [heading.remove(patterns.NEVER_CONTENT).text for heading in prominent]
    title = titles.read_title(title_element, content, logos, headings, inner_headings)
    if banner:
        is_in_content = content in banner.ancestors
        if is_in_content or not titles.names_the_page(prominent[0], title, has_inner_heading=bool(inner_headings)):
            banner = None

    parts, byline = parts_in(content, links)
    if scripts and not is_static and _is_empty(parts):
        parts["script"] = script_inputs(scripts, [content], version)
    if banner:
        banner_parts, banner_byline = parts_in(banner.remove(patterns.NEVER_CONTENT), links, seeks_byline=not byline)
        parts = {kind: banner_parts.get(kind, []) + texts for kind, texts in parts.items()}
        byline = byline or banner_byline
    data = data_inside(content, data_parents)
    if data:
        parts["data"] = data
    parts = {"title": [title.hashed], "heading": outer_heading_texts, **parts}
    return Gathered(version, parts, content, links, title.page_name, layout, byline, banner)


def _open_graph_url(document: Document) -> str:
    meta = document.select_one('meta[property="og:url"]')
    if not meta:
        return ""
    return meta.attr("content") or ""


def _layout_of(document: Document) -> tuple[str, str]:
    """Return the names of the layout tags that the page uses, and their distinct `class` attributes."""
    elements = list(document.iter_elements(patterns.LAYOUT_TAGS))
    tags = {element.tag for element in elements}
    classes = {element.attr("class") or "" for element in elements}
    tags_in_order = filter(tags.__contains__, patterns.LAYOUT_TAGS)
    return " ".join(tags_in_order), "\0".join(classes)


def _in_one_box(roots: list[Element]) -> Element:
    """Return an element that holds all of `roots`, so that each later step needs only one search."""
    if len(roots) == 1 and roots[0].tag in ("main", "div", "section", "article", "body"):
        return roots[0]
    box = Element("div")
    if roots:
        box = roots[0].wrap(box)
        box.extend(roots[1:])
    return box


def _is_empty(parts: Parts) -> bool:
    """Return whether the content has no text, links or images."""
    return not any(map(str.strip, chain(parts["text"], parts["link"], parts["source"], parts["alt"])))
