"""Parses a page as a browser does."""

import re
from functools import cached_property

import turbohtml
from turbohtml import Document, Element

from fsmap.errors import UsageError
from fsmap.pages.fingerprint.content import content_of
from fsmap.pages.metadata import Metadata, metadata_in

_SELF_CLOSED = re.compile(
    rb"<(?!(?:area|base|br|col|embed|frame|hr|img|input|link|meta|param|source|track|wbr)\b)"
    rb"""([a-z][\w:-]*+)((?>(?:[^<>"'/]++|"[^<"]*+"|'[^<']*+'){0,99}))/>"""
)


class ParsedPage:
    """A page that is parsed once, for all the code that needs something from it.

    Reading `content` removes elements from the document. If `document` is read after that, the page is parsed again.
    """

    def __init__(self, markup: bytes, content_selector: str | None, ignored: str | None) -> None:
        self._markup = markup
        self._content_selector = content_selector
        self._ignored = ignored

    @cached_property
    def document(self) -> Document:
        """Return the shared document. A caller that wants to change it must use `take_document`."""
        return parse(self._markup)

    @cached_property
    def metadata(self) -> Metadata:
        return metadata_in(self.document)

    @cached_property
    def content(self) -> list[Element]:
        """Return the elements that hold the page's content, without the theme around and within them."""
        _ = self.metadata  # Every caller needs the metadata too, so it is cached while the document is whole.
        return content_of(self.take_document(), self._content_selector, self._ignored)

    def take_document(self) -> Document:
        """Return the document and stop sharing it, so that the caller may change it."""
        document = self.document
        del self.document
        return document


def parse(markup: bytes | str) -> Document:
    # With scripting on, <noscript> holds only text, as it does for a search engine.
    return turbohtml.parse(markup, scripting=True)


def xhtml_as_html(markup: bytes) -> bytes:
    """Rewrite self-closing tags, such as `<script/>` as `<script></script>`.

    An HTML parser would otherwise read the rest of the page as their content.
    """
    return _SELF_CLOSED.sub(rb"<\1\2></\1>", markup)


def check_selector(selector: str, flag: str) -> None:
    """Raise a `UsageError` that names the flag if the selector is not valid CSS."""
    try:
        parse("").select(selector)
    except ValueError as error:
        raise UsageError(f"{flag}: {error}. Give a CSS selector, like `main` or `.post, #intro`.") from None
