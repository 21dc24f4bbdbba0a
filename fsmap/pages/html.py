"""Finds the wanted facts in a page's HTML, with only one parse where possible."""

from fsmap.pages.directives import directives_in, parse_head_alone
from fsmap.pages.facts import INSPECTED_BYTES, LATEST_FORMAT, Facts, Selectors, Wanted
from fsmap.pages.fingerprint.gather import Gathered, gather
from fsmap.pages.fingerprint.hashes import fingerprint_of, hashed_lines
from fsmap.pages.fingerprint.parts import Parts
from fsmap.pages.metadata import attribute, dates_stated_in
from fsmap.pages.parsed import ParsedPage, parse, xhtml_as_html
from fsmap.pages.placeholders import is_template, is_welcome_page
from fsmap.system import shortcuts


def facts_in(file_bytes: bytes, path: bytes, wanted: Wanted) -> Facts:
    """Parse the page at `path` in the site, and return the facts that are `wanted`."""
    markup = _as_html(file_bytes, path)
    inspected = markup[:INSPECTED_BYTES]
    if shortcuts.ENABLED and not wanted.needs_body:
        head = parse_head_alone(inspected)
        if head:
            facts = directives_in(inspected, head, is_head_alone=True)
            return _with_placeholder_flags(facts, inspected, path)

    page = ParsedPage(inspected, *wanted.selectors)
    facts = directives_in(inspected, page.document)
    facts = _with_placeholder_flags(facts, inspected, path)
    if not wanted.directives:
        facts = Facts(canonical=facts.canonical, base=facts.base)
    if wanted.dates:
        modified, published = dates_stated_in(page.document, lambda: page.metadata)
        if modified or published:
            facts = facts._replace(modified=modified, published=published)

    # Stubs and noindex pages get no fingerprint here, since a third of a manual may be stubs. The rare stub that is
    # listed, because it only reloads itself, is read again later.
    gathered = None
    if wanted.fingerprint and not (facts.redirect or facts.noindex_line):
        if wanted.extensions:
            _ = page.metadata  # This caches the metadata while the document is still whole.
        is_inspected_whole = markup == inspected
        document = page.take_document() if is_inspected_whole else parse(markup)
        gathered = gather(document, path, facts.canonical, wanted.selectors, LATEST_FORMAT)
        if shortcuts.ENABLED and is_inspected_whole:
            page.content = [gathered.content]  # The extensions then need not find the content again.

    for_extensions = {}
    for extension in wanted.extensions:
        value = extension.read(page)
        if value:
            for_extensions[extension.prefix] = value
    if for_extensions:
        facts = facts._replace(for_extensions=for_extensions)

    if gathered:  # This must follow the extensions, since it takes the content apart.
        facts = facts._replace(fingerprint=str(fingerprint_of(gathered, wanted.selectors)))
    return facts


def _with_placeholder_flags(facts: Facts, markup: bytes, path: bytes) -> Facts:
    """Record whether the file is an unrendered template or a web server's welcome page."""
    if is_template(markup, facts.is_fragment):
        return facts._replace(is_template=True)
    if is_welcome_page(markup, path):
        return facts._replace(is_welcome_page=True)
    return facts


def gathered_from(file_bytes: bytes, path: bytes, selectors: Selectors, version: int = LATEST_FORMAT) -> Gathered:
    """Parse a page, and return what its fingerprint is made from in the format with that `version`."""
    markup = _as_html(file_bytes, path) if version >= 2 else file_bytes
    document = parse(markup)
    inspected = markup[:INSPECTED_BYTES]
    inspected_document = document if inspected == markup else parse(inspected)
    if version >= 2:
        canonical = directives_in(inspected, inspected_document).canonical
    else:
        link = inspected_document.select_one("head > link[rel~=canonical i]")
        canonical = attribute(link, "href") if link else ""
    return gather(document, path, canonical, selectors, version)


def content_lines(file_bytes: bytes, path: bytes, selectors: Selectors) -> Parts:
    """Return what the page's fingerprint covers, by kind, as lines for people to read."""
    return hashed_lines(gathered_from(file_bytes, path, selectors))


def _as_html(markup: bytes, path: bytes) -> bytes:
    return xhtml_as_html(markup) if path.lower().endswith(b".xhtml") else markup
