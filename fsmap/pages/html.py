"""Finds the wanted facts in HTML, with one parse."""

from fsmap.pages.directives import directives_in, parse_head_alone
from fsmap.pages.facts import INSPECTED_BYTES, LATEST_FORMAT, Facts, Selectors, Wanted
from fsmap.pages.fingerprint.hashes import fingerprint_of, hashed_lines
from fsmap.pages.fingerprint.parts import Gathered, Parts, gather
from fsmap.pages.metadata import attribute, dates_stated_in
from fsmap.pages.parsed import ParsedPage, parse, xhtml_as_html
from fsmap.pages.placeholders import is_template, is_welcome_page
from fsmap.system import shortcuts


def facts_in(original: bytes, path: bytes, wanted: Wanted) -> Facts:
    markup, selectors = _as_html(original, path), wanted.selectors
    start = markup[:INSPECTED_BYTES]
    if shortcuts.ENABLED and not wanted.needs_body and (head := parse_head_alone(start)):
        return _with_placeholders(directives_in(start, head, is_head_alone=True), start, path)
    page = ParsedPage(start, *selectors)
    facts = _with_placeholders(directives_in(start, page.document), start, path)
    if not wanted.directives:
        facts = Facts(canonical=facts.canonical, base=facts.base)
    if wanted.dates:
        modified, published = dates_stated_in(page.document, lambda: page.metadata)
        facts = facts._replace(modified=modified, published=published) if modified or published else facts
    gathered = None
    # A third of a manual may be stubs. The rare one that is listed, since it only reloads itself, is read again.
    if wanted.fingerprint and not (facts.redirect or facts.noindex_line):
        _ = wanted.extensions and page.metadata  # while the document is whole
        document = page.take_document() if markup == start else parse(markup)
        gathered = gather(document, path, facts.canonical, selectors, LATEST_FORMAT)
        if shortcuts.ENABLED and markup == start:
            page.content = [gathered.content]  # which the extensions need not find again
    if found := {extension.prefix: value for extension in wanted.extensions if (value := extension.read(page))}:
        facts = facts._replace(for_extensions=found)
    if gathered:  # after the extensions, since it takes the content apart
        facts = facts._replace(fingerprint=str(fingerprint_of(gathered, selectors)))
    return facts


def _with_placeholders(facts: Facts, markup: bytes, path: bytes) -> Facts:
    if is_template(markup, facts.is_fragment):
        return facts._replace(is_template=True)
    return facts._replace(is_welcome_page=True) if is_welcome_page(markup, path) else facts


def gathered_from(original: bytes, path: bytes, selectors: Selectors, version: int = LATEST_FORMAT) -> Gathered:
    """Return what counts in a page by the rule of that `version`."""
    markup = _as_html(original, path) if version >= 2 else original
    document = parse(markup)
    start = markup[:INSPECTED_BYTES]
    inspected = document if start == markup else parse(start)
    if version >= 2:
        canonical = directives_in(start, inspected).canonical
    else:
        canonical = attribute(link, "href") if (link := inspected.select_one("head > link[rel~=canonical i]")) else ""
    return gather(document, path, canonical, selectors, version)


def content_lines(original: bytes, path: bytes, selectors: Selectors) -> Parts:
    """What the page's fingerprint covers, by kind, for people to read."""
    return hashed_lines(gathered_from(original, path, selectors))


def _as_html(markup: bytes, path: bytes) -> bytes:
    return xhtml_as_html(markup) if path.lower().endswith(b".xhtml") else markup
