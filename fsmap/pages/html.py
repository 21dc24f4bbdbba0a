"""Finds the wanted facts in HTML, with one parse."""

from fsmap import shortcuts
from fsmap.pages.content import fingerprint_of
from fsmap.pages.directives import directives_in, parse_head_alone
from fsmap.pages.facts import INSPECTED_BYTES, Facts, Wanted
from fsmap.pages.parsed import ParsedPage, parse, xhtml_as_html
from fsmap.pages.stated import dates_stated_in

_MAX_TAGS = 1_000_000  # a page with more is hashed whole, since its tree could take gigabytes


def facts_in(markup: bytes, path: bytes, wanted: Wanted) -> Facts:
    if path.lower().endswith(b".xhtml"):
        markup = xhtml_as_html(markup)
    start = markup[:INSPECTED_BYTES]
    if shortcuts.ENABLED and not wanted.needs_body and (head := parse_head_alone(start)):
        return directives_in(head)
    page = ParsedPage(start, wanted.selectors)
    facts = directives_in(page.document)
    if not wanted.directives:
        facts = Facts(canonical=facts.canonical, base=facts.base)
    if wanted.dates:
        facts = facts._replace(dates=tuple(dates_stated_in(page.document)))
    if found := {extension.prefix: value for extension in wanted.extensions if (value := extension.read(page))}:
        facts = facts._replace(for_extensions=found)
    if wanted.fingerprint and (len(markup) <= _MAX_TAGS or markup.count(b"<") <= _MAX_TAGS):
        whole = parse(markup) if len(markup) > INSPECTED_BYTES else page.document  # last, since this strips it
        facts = facts._replace(fingerprint=fingerprint_of(whole, path, facts.canonical, wanted.selectors))
    return facts
