"""Gathers a page's content as format 1 did, which kept all kinds of content in one list."""

from turbohtml import Document, Element

from fsmap.pages.facts import Selectors
from fsmap.pages.fingerprint import patterns
from fsmap.pages.fingerprint.content import chosen_content, prepare_document, usual_content
from fsmap.pages.fingerprint.parts import without_whitespace
from fsmap.pages.fingerprint.scripts import script_inputs
from fsmap.pages.fingerprint.targets import ComparableUrls


def format_1_texts(
    document: Document, title: Element | None, targets: ComparableUrls, selectors: Selectors
) -> list[str]:
    """Return the title's first segment, the meta description, and then the content's text and URLs."""
    name = patterns.TITLE_SEPARATOR.split(title.text, maxsplit=1)[0] if title else ""
    meta = document.select_one("meta[name=description i]")
    description = meta.attr("content") if meta else None
    scripts = document.select("script")
    if selectors.ignored:
        scripts = [script for script in scripts if not script.closest(selectors.ignored)]
    prepare_document(document, selectors.ignored, version=1)
    roots = chosen_content(document, selectors.content, version=1) or usual_content(document, [], version=1)

    texts = []
    for root in roots:
        texts.append(without_whitespace(root.text))
        code_blocks = [root] if root.tag == "pre" else root.select("pre:not(pre *)")
        texts += [pre.text for pre in code_blocks]
        for element in (root, *root.select("a[href], [src], [data-src], [alt]")):
            texts += [targets[element.attr(attribute) or ""] for attribute in ("href", "src", "data-src")]
            texts.append(without_whitespace(element.attr("alt") or ""))
    if scripts and not any(texts):
        texts = list(map(without_whitespace, script_inputs(scripts, roots, version=1)))
    return [without_whitespace(name), without_whitespace(description or ""), *filter(None, texts)]
