"""Gathers what counts in a page, by kind: its title, text, code, links and pictures."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from copy import copy
from functools import lru_cache
from itertools import islice
from typing import NamedTuple
from urllib.parse import unquote

from turbohtml import Document, Element, Node, Text

from fsmap.pages.facts import Selectors
from fsmap.pages.fingerprint import patterns
from fsmap.pages.fingerprint.blocks import BLOCK_END, blocks_of, flatten
from fsmap.pages.fingerprint.content import (
    banner_around,
    chosen_content,
    settle,
    spaced_text,
    usual_content,
)
from fsmap.pages.fingerprint.dated_lines import Byline, settle_dated_lines
from fsmap.pages.fingerprint.lengths import drop_lengths
from fsmap.pages.fingerprint.targets import ComparableUrls, targets_for
from fsmap.standards.urls import encode_path

Parts = dict[str, list[str]]

_MOST_HEADINGS = 3  # of each rank; the page's own is among the first

_NOT_LETTERS = bytes(byte for byte in range(128) if not chr(byte).isalnum())
_LETTER_OR_SPACE = bytes(ord("a" if bytes([byte]).isalnum() else " ") for byte in range(256))
_SPACE_AT_LINE_END = re.compile(r"(?<![ \t])[ \t]++(?=\n)")
_WORDS_AT_EACH_END = 40


class PageLinks(NamedTuple):
    """Reads where one page's links lead."""

    targets: ComparableUrls
    own: str  # the target that is the page itself
    version: int

    def within(self, element: Element) -> list[str]:
        targets, anchors = self.targets, element.iter_elements("a")
        found = [targets[href] for anchor in anchors if (href := anchor.attr("href")) is not None]
        if self.version >= 3 and self.own in "".join(found):
            return [each for each in found if self.own not in each or not self._is_own(each)]
        return found

    def _is_own(self, target: str) -> bool:
        """Under a base path, a link to a place in this page has more folders than the page's path."""
        page, mark, _ = target.partition("#")
        return page == self.own or bool(mark and self.own != "/" and page.startswith("/") and page.endswith(self.own))


class Gathered(NamedTuple):
    """What the hashes are made from."""

    version: int
    parts: Parts  # all that the content hash covers
    content: Element
    links: PageLinks
    name: str = ""  # the page's part of the title, if it has one
    layout: tuple[str, str] = ("", "")  # the layout tags that the page has, and their `class` attributes
    byline: Byline | None = None
    banner: Element | None = None  # the box around a heading that is outside the content


def gather(document: Document, path: bytes, canonical: str, selectors: Selectors, version: int) -> Gathered:
    """What counts in the page at `path` in the site. Finding the content takes `document` apart, so order matters."""
    targets = targets_for(path, canonical or _meta(document, 'meta[property="og:url"]'), version)
    links = PageLinks(targets, targets["./" + encode_path(path.rpartition(b"/")[2])], version)
    title = document.select_one("title:not(svg *)")
    if version == 1:
        return Gathered(1, {"all": _as_one_list(document, title, targets, selectors)}, Element("div"), links)
    logos, headings = _logos_and_headings(document, links)
    if version >= 3 and any(heading.select_one(patterns.SECTION_NUMBERS) for heading in headings):
        _drop_section_numbers(document)
    if version >= 3 and (tag := patterns.TAG_PAGE.search(links.own)):
        _settle_tag_page(document, unquote(tag[1]), title, headings)
    unplaced = settle(document, selectors.ignored, version)
    layout = _layout_of(document)
    scripts = document.select("script")
    is_whole_page = version >= 4 and bool(scripts) and _is_rendered_in_advance(document)
    data = {script: script.parent for script in scripts if version >= 3 and _holds_data(script)}
    prominent = [heading for heading in headings if heading.matches(patterns.PROMINENT)]
    chosen = chosen_content(document, selectors.content, version)
    banner = banner_around(prominent[0]) if version >= 3 and prominent and not chosen else None
    content = _in_one_box(chosen or usual_content(document, unplaced, version))

    inner = [heading for heading in _first(content, "h1") if heading not in logos]
    outer = [] if chosen or inner else [heading.remove(patterns.NEVER_CONTENT).text for heading in prominent]
    whole = title.text if title else ""
    segments = _segments_of(whole)
    in_content = _repeated(segments, inner) or _repeated(segments, _first(content, "h2"))
    repeated = in_content or _repeated(segments, headings)
    segment = repeated or _first_segment(segments, logos)
    is_sites_name = inner and not repeated and len(segments) == 1  # as on a home page
    if banner and (content in banner.ancestors or not _names_the_page(prominent[0], segments, in_content, bool(inner))):
        banner = None

    parts, byline = _parts_in(content, links)
    is_empty = not any(text.strip() for kind in ("text", "link", "source", "alt") for text in parts[kind])
    if scripts and is_empty and not is_whole_page:
        parts["script"] = _script_inputs(scripts, [content], version)
    if banner:
        in_banner, banners_byline = _parts_in(banner.remove(patterns.NEVER_CONTENT), links, seeks_byline=not byline)
        parts = {kind: in_banner.get(kind, []) + texts for kind, texts in parts.items()}
        byline = byline or banners_byline
    if shown := [script for script, box in data.items() if box and (box == content or content in box.ancestors)]:
        parts["data"] = [patterns.GENERATED_ID.sub("", script.text) for script in shown]
    parts = {"title": [segment if logos or headings else whole], "heading": outer, **parts}
    return Gathered(version, parts, content, links, "" if is_sites_name else segment, layout, byline, banner)


def letters_of(text: str) -> str:
    if text.isascii():  # which is several times quicker
        return text.encode().translate(None, _NOT_LETTERS).decode().lower()
    return "".join(filter(str.isalnum, text)).casefold()


def squeezed(text: str) -> str:
    return "".join(text.split())


def _parts_in(root: Element, links: PageLinks, seeks_byline: bool = True) -> tuple[Parts, Byline | None]:
    """The byline is kept apart, since only the whole site shows whether a change to it is an edit."""
    if links.version == 2:
        return {"text": [root.text], "code": [pre.text for pre in _code_in(root)], **_addresses_in(root, links)}, None
    _drop_tables_of_contents(root)
    if links.version >= 4:
        _drop_edit_links(root, links.own)
        drop_lengths(root)
    byline = settle_dated_lines(root, seeks_byline, links.version)
    code = [pre for pre in _code_in(root) if any(pre.stripped_strings)]
    for line_break in root.select("pre br") if code else ():  # with which some highlighters end each line
        line_break.replace_with(Text("\n"))
    parts = {"code": [_without_noise(pre.text) for pre in code], **_addresses_in(root, links)}
    has_tag_address = any(map("".join(parts["link"]).__contains__, ("/tag", "/categor")))
    if has_tag_address or (links.version >= 4 and root.select_one(patterns.MARKED_TAG_LINKS)):
        _settle_tag_links(root.select(patterns.TAG_LINKS))
    # Code has its own kind, since every highlighter cuts it into other pieces.
    with _set_aside({**dict.fromkeys(code, "[code]"), **({byline.box: ""} if byline else {})}):
        texts = _texts_by_block(root, byline) if links.version >= 4 else _texts_run_together(root)
        return texts | parts | unwritten_parts_in(root), byline


def _texts_by_block(root: Element, byline: Byline | None) -> Parts:
    """Return the text in the forms that the hashes need: whole, and split into what is linked and what is not."""
    linked = " ".join([text for anchor in root.iter_elements("a") for text in anchor.strings])
    whole = flatten(copy(root))
    unlinked_blocks = blocks_of(copy(whole).remove("a"))
    blocks = blocks_of(whole.strip_tags("a"))
    # What stands between the links of a menu comes and goes with them.
    without_separators = (block.replace("|", "").replace("()", "").strip() for block in unlinked_blocks)
    figures = byline.figures if byline else ""
    unlinked, numbers = _without_sites_numbers(BLOCK_END.join(filter(None, [figures, *without_separators])))
    return {
        "text": [BLOCK_END.join(blocks)],
        "linked": [linked],
        "unlinked": [unlinked],
        "words": [str(count_words(unlinked))],
        "number": numbers,
        "figure": _figures_in_links(root) if patterns.DIGIT.search(linked) else [],
    }


def _texts_run_together(root: Element) -> Parts:
    """Return the same as format 3 had it."""
    unlinked, numbers = _without_sites_numbers(spaced_text(copy(root).remove("a")))
    linked = [text for anchor in root.iter_elements("a") for text in anchor.strings]
    return {
        "text": [root.text],
        "linked": [" ".join(linked)],
        "unlinked": [unlinked.replace("|", "").replace("()", "")],
        "words": [str(count_words(unlinked))],
        "number": numbers,
    }


def _figures_in_links(root: Element) -> list[str]:
    """Return the numbers in the links' text that may be prices. A link to a tag or an archive counts posts instead."""
    figures: list[str] = []
    for link in root.iter_elements("a"):
        in_link = _figures_in(link.text)
        if in_link and not patterns.LISTING.search(link.attr("href") or ""):
            figures += in_link
    return figures


@lru_cache(maxsize=4096)  # the pages of a site share most of their links
def _figures_in(text: str) -> tuple[str, ...]:
    return tuple(patterns.FIGURE.findall(text))


def _drop_edit_links(root: Element, own: str) -> None:
    """Drop the links to the page's own source. They are known by their names or addresses, in any language."""
    root.remove(patterns.EDIT_LINKS)
    for link in root.select(patterns.LINKS_TO_SOURCES):
        source = patterns.SOURCE_NAME.search(link.attr("href") or "")
        stands_alone = link.parent is not None and link.parent.text.strip() == link.text.strip()
        if source and own.endswith(f"/{source[1]}/") and stands_alone:
            link.extract()


def _is_rendered_in_advance(document: Document) -> bool:
    """Return whether the scripts are only the theme's bundle, so that an empty `main` is an empty page and no app.

    The menu is then in the HTML, and `main` has nothing by which a script could find a place in it.
    """
    main = document.select_one(patterns.MAIN)
    if not (main and document.select_one(patterns.BUNDLES) and document.select_one(patterns.MENU_LINKS)):
        return False
    if main.matches(patterns.MOUNT_POINTS) or main.select_one(patterns.MOUNT_POINTS):
        return False
    return main.select_one("div") is not None and not main.text.strip() and not _has_custom_element(main)


def _has_custom_element(root: Element) -> bool:
    return any("-" in element.tag for element in root.iter_elements())


def _drop_tables_of_contents(root: Element) -> None:
    """Lists of nothing but links to places in the page. They repeat its headings, and only some themes mark them."""
    for listed in [*root.select("ul:not(li *)"), *root.select("ol:not(li *)")]:  # a search for one tag is far quicker
        is_candidate = listed.select_one(patterns.LINK_TO_A_PLACE) and not listed.select_one(patterns.MEDIA)
        if is_candidate and not copy(listed).remove(patterns.LINK_TO_A_PLACE).text.strip():
            listed.extract()


def _without_sites_numbers(text: str) -> tuple[str, list[str]]:
    """Takes out the versions and counts of posts near either end, which a theme may put on every page."""
    *head, rest = text.split(maxsplit=_WORDS_AT_EACH_END) or [""]
    middle, *tail = rest.rsplit(maxsplit=_WORDS_AT_EACH_END) or [""]
    if len(tail) < _WORDS_AT_EACH_END:  # so the text is short, and all of it is near an end
        head, middle, tail = [*head, middle, *tail], "", []
    start, end = patterns.SITES_NUMBER.split(" ".join(head)), patterns.SITES_NUMBER.split(" ".join(tail))
    return " ".join([*start[::2], middle, *end[::2]]), start[1::2] + end[1::2]


def _code_in(root: Element) -> list[Element]:
    return [pre for pre in root.iter_elements("pre") if not (pre.parent and pre.parent.closest("pre"))]


def _addresses_in(root: Element, links: PageLinks) -> Parts:
    media = root.select("[src], [data-src], [alt]")
    return {
        "link": links.within(root),
        "source": [links.targets[each.attr(name) or ""] for each in media for name in ("src", "data-src")],
        "alt": [alt for each in media if (alt := (each.attr("alt") or "").strip())],
    }


@contextmanager
def _set_aside(marks: dict[Node, str]) -> Iterator[None]:
    """Puts a text in the place of each of these nodes for a while."""
    pairs = [(node, Text(mark)) for node, mark in marks.items()]
    for node, text in pairs:
        node.replace_with(text)
    yield
    for node, text in pairs:
        text.replace_with(node)


def unwritten_parts_in(root: Element) -> Parts:
    """What a reader sees, though it is in no text or address."""
    parts: Parts = {"cell": [], "struck": [], "ticked": [], "drawing": []}
    boxes = 0
    for element in root.iter_elements(("td", "del", "s", "strike", "input", "svg")):
        match element.tag:
            case "td":  # its first character shows what has moved to another cell
                parts["cell"].append(next(element.stripped_strings, "·")[:1])
            case "input":
                boxes += element.attr("type") == "checkbox"
                parts["ticked"] += [f"box {boxes}"] if element.matches("[type=checkbox][checked]") else []
            case "svg":
                parts["drawing"] += [] if _is_icon(element) else _shapes_in(element)
            case _:
                parts["struck"] += [] if element.parent and element.parent.closest("del, s, strike") else [element.text]
    return parts


def count_words(text: str) -> int:
    """Only this tells "in to" from "into", since white space is not hashed."""
    return (b" " + text.encode(errors="replace")).translate(_LETTER_OR_SPACE).count(b" a")


def _without_noise(code: str) -> str:
    """Without white space at the ends of lines, and what differs in an example's output each time that it is run."""
    if "#> " in code or "## " in code:
        code = patterns.OUTPUT_LINE.sub(lambda line: patterns.FROM_ONE_RUN.sub("…", line[0]), code)
    return (_SPACE_AT_LINE_END.sub("", code) if " \n" in code else code).strip("\n").rstrip()


def _drop_section_numbers(document: Document) -> None:
    """A new chapter changes those of all the later ones: in their headings, their titles and the links to them."""
    document.remove(patterns.SECTION_NUMBERS)
    for element in document.select('title, a:not([href*="//"]), a:not([href*="//"]) > span'):
        if isinstance(text := next(iter(element), None), Text):
            text.data = patterns.SECTION_NUMBER.sub("", text.data)


def _settle_tag_page(document: Document, name: str, title: Element | None, headings: list[Element]) -> None:
    """Lowers the case of the tag's `name`, and drops excerpts that were cut short. Each generator cuts elsewhere.

    An excerpt is another page's writing, and an edit to it moves that page's date.
    """
    naming = (each for each in (*headings, *_first(document, "h2")[:1]) if letters_of(name) in letters_of(each.text))
    _lower_case([each for each in (title, next(naming, None)) if each and not each.select_one("a")])
    for block in document.select(f"article :is(p, div):not(:has(p, div, h1, h2, h3, h4, {patterns.MEDIA}))"):
        if block.text.rstrip().endswith(patterns.EXCERPT_END):
            block.extract()


def _settle_tag_links(links: list[Element]) -> None:
    """Lowers their case, and moves into each the count of posts after it, so that it changes as a menu does."""
    _lower_case(links)
    for link in links:
        count = next((each for each in islice(link.next_siblings, 2) if each.text.strip()), None)
        if count and patterns.TAG_COUNT.fullmatch(count.text):
            link.append(Text(count.extract().text))


def _lower_case(elements: list[Element]) -> None:
    """Generators differ in whether they give the name of a tag a capital."""
    for node in (node for element in elements for node in element.descendants):
        if isinstance(node, Text):
            node.data = node.data.lower()


def _is_icon(svg: Element) -> bool:
    if svg.closest(patterns.AROUND_ICONS) or (svg.parent and svg.parent.closest("svg")):
        return True
    width = svg.attr("width") or "".join((svg.attr("viewBox") or "").split()[2:3])
    return bool(patterns.ICON_SIZE.fullmatch(width)) or "currentColor" in (svg.attr("fill"), svg.attr("stroke"))


def _shapes_in(svg: Element) -> list[str]:
    """Without the ids and styles, which drawing tools make up anew each time."""
    shapes = []
    for shape in svg.iter_elements(patterns.SHAPES):
        values = (
            f"{name}={value}" for name in patterns.DRAWN_WITH if (value := shape.attr(name)) and "url(" not in value
        )
        shapes.append(" ".join([shape.tag, *values]))
    return shapes


def _holds_data(script: Element) -> bool:
    """Whether it is the JSON of a chart or a table. A theme keeps its own at the end of the body."""
    if script.attr("type") != "application/json" or (script.attr("id") or "").startswith("__"):
        return False
    return bool(script.attr("data-for") or script.closest("main, [role=main], article, figure"))


def _as_one_list(document: Document, title: Element | None, targets: ComparableUrls, selectors: Selectors) -> list[str]:
    """Version 1 had no kinds: after the title's start and the description come text and addresses, in their order."""
    name = patterns.TITLE_SEPARATOR.split(title.text, maxsplit=1)[0] if title else ""
    heading = [squeezed(name), squeezed(_meta(document, "meta[name=description i]"))]
    scripts = [
        each for each in document.select("script") if not (selectors.ignored and each.closest(selectors.ignored))
    ]
    settle(document, selectors.ignored, 1)
    roots = chosen_content(document, selectors.content, 1) or usual_content(document, [], 1)
    pieces = []
    for root in roots:
        pieces.append(squeezed(root.text))
        pieces += [pre.text for pre in ([root] if root.tag == "pre" else root.select("pre:not(pre *)"))]
        for element in (root, *root.select("a[href], [src], [data-src], [alt]")):
            pieces += [targets[element.attr(name) or ""] for name in ("href", "src", "data-src")]
            pieces.append(squeezed(element.attr("alt") or ""))
    if scripts and not any(pieces):
        pieces = list(map(squeezed, _script_inputs(scripts, roots, 1)))
    return [*heading, *filter(None, pieces)]


def _script_inputs(scripts: list[Element], roots: list[Element], version: int) -> list[str]:
    """What a page that scripts fill in is made from: the scripts, and the attributes that hand them data."""
    data = [
        str(value) if version >= 2 else each.attr(name) or ""
        for root in roots
        for each in root.iter_elements(include_self=True)
        for name, value in sorted(each.attrs.items())
        if name not in ("class", "style")
    ]
    return [text for script in scripts for text in (script.attr("src") or "", script.text)] + data


def _layout_of(document: Document) -> tuple[str, str]:
    elements = list(document.iter_elements(patterns.LAYOUT_TAGS))
    tags = {element.tag for element in elements}
    return " ".join(filter(tags.__contains__, patterns.LAYOUT_TAGS)), "\0".join(
        {each.attr("class") or "" for each in elements}
    )


def _first(within: Document | Element, tag: str) -> list[Element]:
    return within.select(tag)[:_MOST_HEADINGS]


def _meta(document: Document, selector: str) -> str:
    meta = document.select_one(selector)
    return (meta.attr("content") or "") if meta else ""


def _in_one_box(roots: list[Element]) -> Element:
    """An element with all of `roots` inside it, so that each later step searches once."""
    if len(roots) == 1 and roots[0].tag in ("main", "div", "section", "article", "body"):
        return roots[0]
    box = Element("div")
    if roots:
        box = roots[0].wrap(box)
        box.extend(roots[1:])
    return box


def _logos_and_headings(document: Document, links: PageLinks) -> tuple[list[Element], list[Element]]:
    """The page's first `h1` elements: those that name the site, and the others."""
    headings = _first(document, "h1")
    logos = [heading for heading in headings if _is_logo(heading, links)]
    return logos, [heading for heading in headings if heading not in logos]


def _is_logo(heading: Element, links: PageLinks) -> bool:
    """Whether all of `heading` is a link to a home page, or to a folder above this page, as a site's name is."""
    link = heading.closest("a[href]") or heading.select_one("a[href]")
    if not link or letters_of(link.text) != letters_of(heading.text):
        return False
    target, own = links.targets[link.attr("href") or ""], links.own
    if not target or (own != "/" and target.endswith(own)):
        return False
    return own.startswith(target) or patterns.HOME_PAGE.fullmatch(target) is not None


def _names_the_page(heading: Element, segments: dict[str, str], in_content: str, has_rival: bool) -> bool:
    """Whether a `heading` outside the content is the page's and not the site's, going by the title's `segments`."""
    letters = letters_of(heading.remove(patterns.NEVER_CONTENT).text)
    if in_content:
        return letters == letters_of(in_content) and not has_rival
    first, *later = segments
    return letters == first and bool(later) if has_rival else letters not in later


def _segments_of(title: str) -> dict[str, str]:
    """The segments of `title` by their letters, in order."""
    segments: dict[str, str] = {}
    for segment in patterns.TITLE_SEPARATOR.split(title):
        segments.setdefault(letters_of(segment), segment)
    return segments


def _repeated(segments: dict[str, str], headings: list[Element]) -> str:
    """The one of the title's `segments` that one of `headings` repeats, or ""."""
    for heading in headings:
        letters = letters_of(patterns.TITLE_SEPARATOR.split(heading.text, maxsplit=1)[0])
        if letters and letters in segments:
            return segments[letters]
    return ""


def _first_segment(segments: dict[str, str], logos: list[Element]) -> str:
    """The first of the title's `segments` that is not the site's name."""
    site_names = [letters_of(logo.text) for logo in logos]
    return next((segment for letters, segment in segments.items() if letters not in site_names), "")
