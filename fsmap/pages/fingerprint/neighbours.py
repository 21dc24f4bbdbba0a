"""Drops the links by which a theme leads on to other pages: pagers, sidebars, and boxes like "Read next".

They change when another page is published, so they must not move this one's date.
"""

from collections.abc import Iterator
from itertools import islice

from turbohtml import Element, Node, Text

from fsmap.pages.fingerprint import patterns

_FIRST_LINKS, _LAST_LINKS = 3, 12  # a pager is at either end, though tags or buttons for sharing may follow it
_MOST_LEVELS, _MOST_NODES, _MOST_LINKS = 5, 80, 3  # in a pager: previous, up and next
_LONGEST_PAGER = 300  # characters: two titles and their labels
_SHORTEST_SENTENCE = 30
_MOST_LABELS = 12  # at the end of the page


def drop_neighbour_links(root: Element, version: int, is_after_article: bool) -> bool:
    """Removes them from `root`, and returns whether what follows `root` is after an article."""
    articles = [article for article in root.select("article") if not article.closest(patterns.ASIDE)]
    for aside in _asides_beside(articles, root) if articles else ():
        if is_mostly_links(aside):
            aside.extract()
    for link in _icons_to_pages(root) if version >= 3 else ():
        link.extract()
    # The first and the last page have a button that leads nowhere.
    selector = 'a:is([href], [class]):not([href^="#"])' if version >= 3 else 'a[href]:not([href^="#"])'
    links = root.select(selector)
    if version >= 3 and links and _drop_related(root, articles, is_after_article):
        articles, links = [article for article in articles if root in article.ancestors], root.select(selector)
    article = articles[0] if len(articles) == 1 else None
    ends = list(dict.fromkeys(links[:_FIRST_LINKS] + links[-_LAST_LINKS:]))
    for block in _link_blocks(ends, root, version):
        if _says_it_is_a_pager(block) or (article and _follows(article, block, version)):
            block.extract()
    return is_after_article or bool(articles)


def _icons_to_pages(root: Element) -> list[Element]:
    """Links to other pages of the site that show only an icon, as the arrows of a pager do."""
    links = (icon.parent for icon in root.iter_elements(("i", "svg")))
    return [
        link
        for link in dict.fromkeys(links)
        if isinstance(link, Element)
        and link.tag == "a"
        and not (link.text.strip() or ":" in (link.attr("href") or "") or _leads_to_a_file(link))
        and not link.select_one("img")
    ]


def _drop_related(root: Element, articles: list[Element], is_after_article: bool) -> bool:
    """Removes the links under a label like "Read next". Returns whether there were any.

    An author may write such a heading too, so the links must lie after the article, or in a box of the theme's.
    """
    has_dropped = False
    labels = list(root.iter_elements(patterns.LABEL_TAGS))[-_MOST_LABELS:]
    if articles or is_after_article:
        labels += root.select(":is(p, div, span):not(article *, a *, :has(> :is(div, p, a, ul)))")[-_MOST_LABELS:]
    for label in labels:
        if not (found := patterns.RELATED_LABEL.fullmatch(label.text)) or root not in label.ancestors:
            continue
        box = _box_that_starts_with(label, root)
        if not label.closest("article") and (is_after_article or (articles and _comes_before(articles[0], label))):
            boxes = [box] if box.select_one("a[href]") else [box, *islice(box.next_siblings, _MOST_NODES)]
        elif box.tag in patterns.LAYOUT_BOXES and not (found["anywhere"] or box.matches(patterns.CHAPTER)):
            boxes = [box]
        else:
            continue
        if any(isinstance(each, Element) and (each.tag == "a" or each.select_one("a[href]")) for each in boxes):
            has_dropped = True
            for each in boxes:
                each.extract()
    return has_dropped


def _comes_before(element: Element, other: Element) -> bool:
    return (element.position or (0, 0)) < (other.position or (0, 0))


def _box_that_starts_with(label: Element, root: Element) -> Element:
    box, start = label, next(label.stripped_strings)
    for above in islice(label.ancestors, _MOST_LEVELS):
        if not isinstance(above, Element) or above == root or next(above.stripped_strings) != start:
            break
        box = above
    return box


def _asides_beside(articles: list[Element], root: Element) -> list[Element]:
    """The outermost asides in `root`, by tag, role or name, that neither lie in one of `articles` nor hold one."""
    holders = {above for article in articles for above in article.ancestors}
    found = root.select(f"{patterns.SIDEBARS}:not(article *)")
    asides = {aside for aside in found if aside not in holders}
    return [aside for aside in found if aside in asides and asides.isdisjoint(aside.ancestors)]


def is_mostly_links(aside: Element) -> bool:
    """Whether links are most of `aside`, apart from headings and dates, with no sentence among them."""
    links = aside.select("a[href]:not(a *)")
    if len(links) == 1 and aside.select_one("img:not(a *)"):  # a picture and its credit
        return False
    linked = sum(len(link.text.strip()) for link in links)
    plain = [len(text.strip()) for text in _unlinked_texts(aside, skipped=("h2", "h3", "h4", "h5", "h6", "time"))]
    return linked > 2 * sum(plain) and max(plain, default=0) < _SHORTEST_SENTENCE


def _unlinked_texts(element: Element, skipped: tuple[str, ...]) -> Iterator[str]:
    waiting = [element]
    while waiting:
        for node in waiting.pop():
            if isinstance(node, Text):
                yield node.data
            elif isinstance(node, Element) and node.tag != "a" and node.tag not in skipped:
                waiting.append(node)


def _link_blocks(links: list[Element], root: Element, version: int) -> list[Element]:
    """The blocks around `links` that hold a few links to pages, and nothing else but labels."""
    blocks = [_block_around(link, root, version) for link in links if _may_be_in_a_pager(link)]
    return [block for block in dict.fromkeys(blocks) if block and len("".join(block.text.split())) <= _LONGEST_PAGER]


def _may_be_in_a_pager(link: Element) -> bool:
    """Rules out most links far sooner than a look at the blocks around them would."""
    if link.closest(patterns.NO_PAGER_IN) or _is_in_a_sentence(link):
        return False
    return any(link.stripped_strings) or not link.select_one("img")


def _block_around(link: Element, root: Element, version: int) -> Element | None:
    """The largest block of links around `link`; None where it is part of a sentence, a list or a table."""
    block = link
    for _ in range(_MOST_LEVELS):
        parent = block.parent
        if not isinstance(parent, Element) or parent == root or parent.tag not in patterns.PAGER_TAGS:
            break
        if not _holds_only_links(parent):
            break
        block = parent
    parent = block.parent
    if not isinstance(parent, Element):
        return None
    is_custom_element = version >= 4 and "-" in parent.tag  # such as Eleventy's <heading-anchors>, around a whole post
    if not (parent.tag in patterns.LAYOUT_BOXES or parent == root or is_custom_element):
        return None
    if block == link and not _holds_only_links(link):
        return None
    return block


def _is_in_a_sentence(link: Element) -> bool:
    beside = (node for node in (link.previous_sibling, link.next_sibling) if isinstance(node, Text))
    return any(patterns.WORD.search(text.data) and not _is_bare_label(text.data) for text in beside)


def _holds_only_links(block: Element) -> bool:
    """Whether `block` is small and has at most a few links, with no words or pictures of its own but for labels."""
    if len(list(islice(block.iter_elements("a"), _MOST_LINKS + 1))) > _MOST_LINKS:
        return False
    nodes = [block, *islice(block.descendants, _MOST_NODES + 1)]
    return len(nodes) <= _MOST_NODES + 1 and not any(map(_is_more_than_a_link, nodes))


def _is_more_than_a_link(node: Node) -> bool:
    """Whether `node` is something that no pager has: words outside links, a download, or a picture with no words."""
    if isinstance(node, Text):
        return bool(patterns.WORD.search(node.data)) and not (is_inside(node, "a, time") or _is_bare_label(node.data))
    if not isinstance(node, Element):
        return False
    if node.tag == "a":
        return _leads_to_a_file(node)
    return bool(node.attr("src")) and not ((link := node.closest("a")) and link.text.strip())


def _leads_to_a_file(link: Element) -> bool:
    return patterns.FILE_SUFFIX.search((link.attr("href") or "").partition("#")[0].partition("?")[0]) is not None


def is_inside(text: Text, selector: str) -> bool:
    return isinstance(text.parent, Element) and text.parent.closest(selector) is not None


def _is_bare_label(text: str) -> bool:
    return not patterns.FOUR_WORDS.search(text) and patterns.PAGER_LABEL.fullmatch(" ".join(text.split())) is not None


def _says_it_is_a_pager(block: Element) -> bool:
    """Whether the words, an arrow or a name in the markup tell that `block` leads to the next or previous page."""
    texts = [" ".join(text.split()) for text in block.stripped_strings]
    if any(patterns.PAGER_LABEL.match(text) and not text.islower() for text in texts):  # `next` alone names a function
        return True
    if texts and texts[0].startswith(patterns.BACK_ARROWS) and not patterns.CLOSING_QUOTES.search(texts[0]):
        return True
    elements = block.iter_elements(include_self=True)
    return any(patterns.PAGER_NAME.search(each.attr("class") or "") for each in elements)


def _follows(article: Element, block: Element, version: int) -> bool:
    """Whether `block` is a box of one or two links within the site, right after the page's only article."""
    hrefs = [link.attr("href") or "" for link in block.iter_elements("a")]
    if block.tag in ("a", "p") or len(hrefs) > 2 or any("//" in href for href in hrefs):
        return False
    before = (node for node in block.previous_siblings if isinstance(node, Element))
    return next((each for each in before if version < 3 or each == article or each.text.strip()), None) == article
