"""Recognises HTML files that are not real pages: a template that was never rendered, and a server's welcome page."""

import re

_TEMPLATE_TAG = (
    rb"\{%[-+]?\s*(?:extends|block|include|import|from|macro|set|load|if|for|with|assign|capture|comment|layout)\b"
    rb"|\{\{[-~]?\s*(?:define|partial|template|block)\s+\""  # This is Go's syntax.
)
_STARTS_WITH_A_TAG = re.compile(
    rb"(?:\xef\xbb\xbf|\s+|\{#.*?#\}|<!--.*?-->|<!doctype[^>]*>){0,20}+(?:" + _TEMPLATE_TAG + rb")",
    re.DOTALL | re.IGNORECASE,
)
_ANY_TAG = re.compile(_TEMPLATE_TAG)
# A page about templates quotes their tags, in its text and perhaps in its title and its description.
_MAY_QUOTE = re.compile(
    rb"<(pre|code|script|style|title|textarea)\b.*?(?:</\1|\Z)|<!--.*?(?:-->|\Z)|<meta\b(?:\"[^\"]*+\"|[^>])*+",
    re.DOTALL | re.IGNORECASE,
)
_FRONT_MATTER = re.compile(rb"(?:\xef\xbb\xbf)?---\s*\n")
_SEARCHED_BYTES = 8192

_WELCOME_TITLE = re.compile(
    rb"<title>\s*(?:Welcome to (?:nginx|OpenResty|tengine)(?: on \w+)?!|Apache2 \w+ Default Page(?:: It works)?"
    rb"|Test Page for the (?:Apache|Nginx|HTTP) [^<]*|Apache HTTP Server Test Page[^<]*|HTTP Server Test Page[^<]*"
    rb"|IIS Windows(?: Server)?|Caddy works!|It works! Apache httpd)\s*</title>"
    rb"|\A<html><body><h1>It works!</h1></body></html>\s*\Z"
)


def is_template(markup: bytes, is_fragment: bool) -> bool:
    """Return whether the file is an unrendered template, with a tag like `{{` or `{%` at its start or in its head.

    Tags in the body are ignored, since a page may quote them, unless the file `is_fragment` and has no head. A file
    with front matter is not a template, since GitHub Pages renders it before serving it.
    """
    start = markup[:_SEARCHED_BYTES]
    has_braces = b"{%" in start or b"{{" in start
    if not has_braces or _FRONT_MATTER.match(start):
        return False
    if _STARTS_WITH_A_TAG.match(start):
        return True
    head, end_of_head, _ = start.partition(b"</head>")
    if not (is_fragment or end_of_head):
        return False
    return bool(_ANY_TAG.search(_MAY_QUOTE.sub(b"", head)))


def is_welcome_page(markup: bytes, path: bytes) -> bool:
    """Return whether this is the default page that a web server is installed with.

    A post about setting up a server may have the same title, so only an index in the root counts.
    """
    is_root_index = b"/" not in path and path.startswith(b"index.")
    return is_root_index and bool(_WELCOME_TITLE.search(markup, 0, _SEARCHED_BYTES))
