"""Removes the links by which a theme leads on to other pages: pagers, sidebars, and boxes like "Read next".

They change when another page is published, so they must not change this page's date.
"""

from collections.abc import Iterator
from itertools import islice

from turbohtml import Element, Node, Text

from fsmap.pages.fingerprint import patterns
from fsmap.pages.fingerprint.text import is_inside, single_spaced

# A pager is at one end of the content, although tags or buttons for sharing may follow it.
_FIRST_LINKS = 3
_LAST_LINKS = 12

_MOST_LEVELS = 5
_MOST_NODES = 80
_MOST_PAGER_LINKS = 3  # They lead to the previous page, up, and to the next page.
_LONGEST_PAGER = 300  # This many characters are enough for two titles and their labels.
_SHORTEST_SENTENCE = 30
_LAST_LABELS = 12  # A label like "Read next" is sought only at the end of the page.


def drop_neighbour_links(root: Element, version: int, is_after_article: bool) -> bool:
    """Remove the pagers, sidebars and related posts from `root`.

    `is_after_article` says whether an `<article>` came before `root`. Return whether one came before or is in `root`,
    which is the value to pass for the next root.
    """
    articles = [article for article in root.select("article") if not article.closest(patterns.ASIDE)]
    if articles:
        for sidebar in _sidebars_beside(articles, root):
            if is_mostly_links(sidebar):
                sidebar.extract()
    if version >= 3:
        for link in _icon_links(root):
            link.extract()

    # A link may lack an `href`, since the first and the last page have a button that leads nowhere.
    selector = 'a:is([href], [class]):not([href^="#"])' if version >= 3 else 'a[href]:not([href^="#"])'
    links = root.select(selector)
    if version >= 3 and links:
        has_dropped = _drop_related_posts(root, articles, is_after_article)
        if has_dropped:
            articles = [article for article in articles if root in article.ancestors]
            links = root.select(selector)

    only_article = articles[0] if len(articles) == 1 else None
    links_at_ends = list(dict.fromkeys(links[:_FIRST_LINKS] + links[-_LAST_LINKS:]))
    for block in _link_blocks(links_at_ends, root, version):
        if _looks_like_a_pager(block) or (only_article and _is_link_box_after(only_article, block, version)):
            block.extract()
    return is_after_article or bool(articles)


def _icon_links(root: Element) -> list[Element]:
    """Return the links to other pages of the site that show only an icon, as the arrows of a pager do."""
    links = []
    for parent in dict.fromkeys(icon.parent for icon in root.iter_elements(("i", "svg"))):
        if not isinstance(parent, Element) or parent.tag != "a" or parent.text.strip():
            continue
        has_scheme = ":" in (parent.attr("href") or "")
        if not (has_scheme or _leads_to_a_download(parent) or parent.select_one("img")):
            links.append(parent)
    return links


def _drop_related_posts(root: Element, articles: list[Element], is_after_article: bool) -> bool:
    """Remove the links under a label like "Read next", and return whether there were any.

    An author may write such a heading too, so the links must be after the article, or in a box of the theme's.
    """
    has_dropped = False
    labels = list(root.iter_elements(patterns.LABEL_TAGS))[-_LAST_LABELS:]
    if articles or is_after_article:
        labels += root.select(":is(p, div, span):not(article *, a *, :has(> :is(div, p, a, ul)))")[-_LAST_LABELS:]
    for label in labels:
        wording = patterns.RELATED_LABEL.fullmatch(label.text)
        if not wording or root not in label.ancestors:
            continue
        box = _box_that_starts_with(label, root)
        follows_an_article = is_after_article or (articles and _comes_before(articles[0], label))
        is_themes_box = box.tag in patterns.LAYOUT_BOXES and not box.matches(patterns.CHAPTER)
        nodes: list[Node] = [box]
        if follows_an_article and not label.closest("article"):
            if not box.select_one("a[href]"):
                nodes += islice(box.next_siblings, _MOST_NODES)
        elif wording["ambiguous"] or not is_themes_box:
            continue
        if any(map(_is_or_has_a_link, nodes)):
            has_dropped = True
            for node in nodes:
                node.extract()
    return has_dropped


def _is_or_has_a_link(node: Node) -> bool:
    return isinstance(node, Element) and (node.tag == "a" or bool(node.select_one("a[href]")))


def _comes_before(element: Element, other: Element) -> bool:
    return (element.position or (0, 0)) < (other.position or (0, 0))


def _box_that_starts_with(label: Element, root: Element) -> Element:
    """Return the largest element around the label whose text starts with the label's."""
    box = label
    first_text = next(label.stripped_strings)
    for ancestor in islice(label.ancestors, _MOST_LEVELS):
        if not isinstance(ancestor, Element) or ancestor == root or next(ancestor.stripped_strings) != first_text:
            break
        box = ancestor
    return box


def _sidebars_beside(articles: list[Element], root: Element) -> list[Element]:
    """Return the outermost sidebars in `root` that are neither inside an article nor around one of `articles`."""
    around_articles: set[Node] = set()
    for article in articles:
        around_articles.update(article.ancestors)
    candidates = root.select(f"{patterns.SIDEBARS}:not(article *)")
    sidebars = set(candidates) - around_articles
    return [sidebar for sidebar in candidates if sidebar in sidebars and sidebars.isdisjoint(sidebar.ancestors)]


def is_mostly_links(box: Element) -> bool:
    """Return whether the box's text is mostly links, with no sentence among them. Headings and dates are ignored."""
    links = box.select("a[href]:not(a *)")
    if len(links) == 1 and box.select_one("img:not(a *)"):  # This is an image and its credit.
        return False
    linked_length = sum(len(link.text.strip()) for link in links)
    unlinked_texts = _unlinked_texts(box, skipped_tags=("h2", "h3", "h4", "h5", "h6", "time"))
    unlinked_lengths = [len(text.strip()) for text in unlinked_texts]
    return linked_length > 2 * sum(unlinked_lengths) and max(unlinked_lengths, default=0) < _SHORTEST_SENTENCE


def _unlinked_texts(element: Element, skipped_tags: tuple[str, ...]) -> Iterator[str]:
    waiting = [element]
    while waiting:
        for node in waiting.pop():
            if isinstance(node, Text):
                yield node.data
            elif isinstance(node, Element) and node.tag != "a" and node.tag not in skipped_tags:
                waiting.append(node)


def _link_blocks(links: list[Element], root: Element, version: int) -> list[Element]:
    """Return the short blocks around `links` that hold a few links to pages, and nothing else except labels."""
    blocks = [_block_around(link, root, version) for link in links if _may_be_in_a_pager(link)]
    return [block for block in dict.fromkeys(blocks) if block and len("".join(block.text.split())) <= _LONGEST_PAGER]


def _may_be_in_a_pager(link: Element) -> bool:
    """Return whether the link could be a pager's. This rules out most links far faster than `_block_around` would."""
    if link.closest(patterns.NEVER_AROUND_PAGERS) or _is_in_a_sentence(link):
        return False
    return any(link.stripped_strings) or not link.select_one("img")


def _block_around(link: Element, root: Element, version: int) -> Element | None:
    """Return the largest block of links around `link`, or None if it is part of a sentence, a list or a table."""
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
    # A custom element may hold a whole post, as Eleventy's <heading-anchors> does.
    is_custom_element = version >= 4 and "-" in parent.tag
    if not (parent.tag in patterns.LAYOUT_BOXES or parent == root or is_custom_element):
        return None
    if block == link and not _holds_only_links(link):
        return None
    return block


def _is_in_a_sentence(link: Element) -> bool:
    """Return whether there are words right beside the link, other than a label like "Next"."""
    for node in (link.previous_sibling, link.next_sibling):
        if isinstance(node, Text) and patterns.WORD.search(node.data) and not _is_pager_label(node.data):
            return True
    return False


def _holds_only_links(block: Element) -> bool:
    """Return whether the block is small and has at most a few links, with no other words or images except labels."""
    first_links = list(islice(block.iter_elements("a"), _MOST_PAGER_LINKS + 1))
    if len(first_links) > _MOST_PAGER_LINKS:
        return False
    first_nodes = list(islice(block.descendants, _MOST_NODES + 1))
    if len(first_nodes) > _MOST_NODES:
        return False
    return not _is_foreign_to_pagers(block) and not any(map(_is_foreign_to_pagers, first_nodes))


def _is_foreign_to_pagers(node: Node) -> bool:
    """Return whether this node rules out a pager (a block of previous and next links).

    Such a node is unlinked text other than a label or a date, a download link, or an image outside a link with text.
    """
    if isinstance(node, Text):
        if not patterns.WORD.search(node.data):
            return False
        return not (is_inside(node, "a, time") or _is_pager_label(node.data))
    if not isinstance(node, Element):
        return False
    if node.tag == "a":
        return _leads_to_a_download(node)
    if not node.attr("src"):
        return False
    link = node.closest("a")
    return not (link and link.text.strip())


def _leads_to_a_download(link: Element) -> bool:
    """Return whether the link leads to a file that is not a page, judging by its suffix."""
    path = (link.attr("href") or "").partition("#")[0].partition("?")[0]
    return patterns.DOWNLOAD_SUFFIX.search(path) is not None


def _is_pager_label(text: str) -> bool:
    """Return whether the whole text is a label like "Next post:"."""
    return not patterns.FOUR_WORDS.search(text) and patterns.PAGER_LABEL.fullmatch(single_spaced(text)) is not None


def _looks_like_a_pager(block: Element) -> bool:
    """Return whether a label, an arrow or a class name shows that the block leads to the next or previous page."""
    texts = list(map(single_spaced, block.stripped_strings))
    # In lower case, `next` is more likely to be the name of a function.
    if any(patterns.PAGER_LABEL.match(text) and not text.islower() for text in texts):
        return True
    if texts and texts[0].startswith(patterns.BACK_ARROWS) and not patterns.CLOSING_QUOTES.search(texts[0]):
        return True
    elements = block.iter_elements(include_self=True)
    return any(patterns.PAGER_CLASS.search(element.attr("class") or "") for element in elements)


def _is_link_box_after(article: Element, block: Element, version: int) -> bool:
    """Return whether the block is a box of one or two links within the site, right after the page's only article."""
    hrefs = [link.attr("href") or "" for link in block.iter_elements("a")]
    if block.tag in ("a", "p") or len(hrefs) > 2 or any("//" in href for href in hrefs):
        return False
    for sibling in block.previous_siblings:
        if not isinstance(sibling, Element):
            continue
        if sibling == article:
            return True
        if version < 3 or sibling.text.strip():  # Since format 3, empty elements may stand between the two.
            return False
    return False
