"""Words the pages that a pull request changes, and what is broken, as HTML for the job summary."""

import html
from collections.abc import Callable, Iterable
from typing import Any

MOST_ROWS = 100  # of each list, since GitHub refuses a summary of over 1 MB
MOST_PLACES = 3

Line = dict[str, Any]  # as `--json` prints it
Link = Callable[[str], str]  # from a URL to its HTML


def linker(base_url: str, preview_url: str) -> Link:
    """Return a function that shows a URL, as a link to its place in the preview if there is one."""
    base = base_url.rstrip("/") + "/"

    def link(url: str) -> str:
        if not preview_url.startswith(("https://", "http://")):
            return html.escape(url)
        path = url.removeprefix(base) if url.startswith(base) else "".join(url.split("/", 3)[3:])
        in_preview = f"{preview_url.rstrip('/')}/{path}"
        return f'<a href="{html.escape(in_preview)}">{html.escape(url)}</a>'

    return link


def about_pages(changes: list[Line], link: Link) -> str:
    titles = {"added": "Added", "changed": "Edited", "removed": "Removed"}
    lists = (
        _list(title, [link(each["url"]) for each in changes if each["change"] == kind])
        for kind, title in titles.items()
    )
    return "### Pages\n\n" + ("".join(lists) or "No page is added, edited or removed.\n\n")


def about_links(findings: list[Line], link: Link) -> str:
    broken = _list("Broken", [_finding(each, link) for each in findings if each["broken"]])
    others = _list("Worth a look", [_finding(each, link) for each in findings if not each["broken"]])
    return "### Links\n\n" + (broken or "Nothing is broken.\n\n") + others


def _finding(finding: Line, link: Link) -> str:
    row = f"{finding['kind']}: {link(finding['url'])}"
    if finding["suggestion"]:
        row += f", now at {link(finding['suggestion'])}"
    if finding["pages"]:
        row += f", linked from {html.escape(', '.join(_first(finding['pages'], MOST_PLACES)))}"
    return row


def _list(title: str, rows: list[str]) -> str:
    """It is all on one line, so that no text in it can be read as Markdown."""
    items = "".join(f"<li>{' '.join(row.splitlines())}</li>" for row in _first(rows, MOST_ROWS))
    return f"<p><b>{title} ({len(rows):,})</b></p><ul>{items}</ul>\n\n" if rows else ""


def _first(texts: list[str], most: int) -> Iterable[str]:
    return texts if len(texts) <= most else [*texts[:most], f"and {len(texts) - most:,} more"]
