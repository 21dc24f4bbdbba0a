"""Writes the job summary's HTML: the pages that a pull request changes, and the links that are broken."""

import html
from collections.abc import Callable
from typing import Any

MOST_ROWS = 100  # Each list is cut short, since GitHub refuses a summary of over 1 MB.
MOST_PLACES = 3

Line = dict[str, Any]  # This is one line of fsmap's `--json` output.
Link = Callable[[str], str]  # This turns a URL into the HTML that shows it.


def linker(base_url: str, preview_url: str) -> Link:
    """Return a function that shows a URL, as a link to its place in the preview if there is one."""
    base = base_url.rstrip("/") + "/"

    def link(url: str) -> str:
        if not preview_url.startswith(("https://", "http://")):
            return html.escape(url)
        if url.startswith(base):
            path = url.removeprefix(base)
        else:
            without_scheme = url.partition("//")[2]
            path = without_scheme.partition("/")[2]
        in_preview = f"{preview_url.rstrip('/')}/{path}"
        return f'<a href="{html.escape(in_preview)}">{html.escape(url)}</a>'

    return link


def about_pages(changes: list[Line], link: Link) -> str:
    """Return the section that lists the added, edited and removed pages."""
    lists = ""
    for kind, title in {"added": "Added", "changed": "Edited", "removed": "Removed"}.items():
        rows = [link(change["url"]) for change in changes if change["change"] == kind]
        lists += _list(title, rows)
    return "### Pages\n\n" + (lists or "No page is added, edited or removed.\n\n")


def about_links(findings: list[Line], link: Link) -> str:
    """Return the section that lists the broken links, and then the doubtful ones."""
    broken = _list("Broken", [_finding(each, link) for each in findings if each["broken"]])
    others = _list("Worth a look", [_finding(each, link) for each in findings if not each["broken"]])
    return "### Links\n\n" + (broken or "Nothing is broken.\n\n") + others


def _finding(finding: Line, link: Link) -> str:
    """Return one row, which says what is wrong with a URL and which pages link to it."""
    row = f"{finding['kind']}: {link(finding['url'])}"
    if finding["suggestion"]:
        row += f", probably moved to {link(finding['suggestion'])}"
    if finding["pages"]:
        pages = ", ".join(_shortened(finding["pages"], MOST_PLACES))
        row += f", linked from {html.escape(pages)}"
    return row


def _list(title: str, rows: list[str]) -> str:
    """Return an HTML list under its title, or nothing if there are no rows."""
    if not rows:
        return ""
    items = ""
    for row in _shortened(rows, MOST_ROWS):
        # After a blank line, GitHub would read the rest as Markdown.
        one_line = " ".join(row.splitlines())
        items += f"<li>{one_line}</li>"
    return f"<p><b>{title} ({len(rows):,})</b></p><ul>{items}</ul>\n\n"


def _shortened(texts: list[str], most: int) -> list[str]:
    """Return the first texts, followed by a count of any that are left out."""
    if len(texts) <= most:
        return texts
    return [*texts[:most], f"and {len(texts) - most:,} more"]
