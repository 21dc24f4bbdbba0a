"""Defines the command `fsmap diff`, and prints its changes as text or JSON."""

import json
from collections import Counter
from collections.abc import Iterator
from contextlib import ExitStack, closing
from typing import TYPE_CHECKING, Annotated

import typer

from fsmap.commands.diff.changes import ExplainedChange, diff
from fsmap.commands.options import PUBLISHING, Json, with_settings, with_terminal
from fsmap.commands.preview import Preview, with_preview
from fsmap.commands.summary import change_counts
from fsmap.commands.terminal import Terminal
from fsmap.history.named import NamedSitemap
from fsmap.messages import MANY_DATES_MOVED, Notice
from fsmap.settings import Settings
from fsmap.settings.model import ESSENTIALS
from fsmap.update.summary import CHANGE_WORDS

if TYPE_CHECKING:
    from fsmap.commands.diff.content import ContentDiff

_SAME_CONTENT = "Its words and links are the same."

Against = Annotated[
    str | None,
    typer.Option(
        metavar="FILE|DIR|URL",
        help="Compare with this sitemap, which may be another tool's.",
        rich_help_panel=ESSENTIALS,
    ),
]
ShowContent = Annotated[
    bool,
    typer.Option(
        "--show-content",
        help="Also print the words and links that differ in each re-dated page.",
        rich_help_panel=ESSENTIALS,
    ),
]


@with_terminal
@with_settings(*PUBLISHING)
def command(
    settings: Settings,
    terminal: Terminal,
    against: Against = None,
    show_content: ShowContent = False,
    as_json: Json = False,
) -> None:
    """Print each URL that a build would add, re-date or remove, and write nothing. Exit 1 if there are any."""
    counts: Counter[str] = Counter()
    print_new_lines = terminal.resumable_data()

    def lines(preview: Preview, content: "ContentDiff | None") -> Iterator[str]:
        counts.clear()  # If the cache is damaged, this runs a second time.
        for explained in diff(preview, old_sitemap):
            counts[explained.change.change] += 1
            yield from _lines_for(explained, content, as_json)

    def print_changes(preview: Preview) -> tuple[list[Notice], list[Notice]]:
        if not show_content:
            print_new_lines(lines(preview, None))
            return preview.warnings, preview.date_hints

        from fsmap.commands.diff.content import ContentDiff  # This loads the HTML parser, which is slow to import.

        old_location = old_sitemap.given if old_sitemap else settings.previous_location
        content = ContentDiff(preview.site, old_location)
        print_new_lines(lines(preview, content))
        # The hint about many new dates advises `--show-content`, which the user has already given.
        hints = [hint for hint in preview.date_hints if hint.message is not MANY_DATES_MOVED]
        return preview.warnings, [*hints, *content.hints()]

    with ExitStack() as stack:
        old_sitemap = None
        if against:
            old_sitemap = stack.enter_context(closing(NamedSitemap(against, settings, "--against")))
        warnings, hints = with_preview(settings, print_changes, terminal.progress, old_sitemap)

    for warning in warnings:
        terminal.warn(warning)
    if counts:
        terminal.say(f"{change_counts(counts)}.")
    else:
        terminal.say("No URL would be added, re-dated or removed.")
    for hint in hints:
        terminal.hint(hint)
    if counts or (settings.strict and warnings):
        raise typer.Exit(1)


def _lines_for(explained: ExplainedChange, content: "ContentDiff | None", as_json: bool) -> list[str]:
    """Return the lines to print for one change. `content` is None unless `--show-content` is given."""
    differences = None
    if content and explained.change.change == "changed":
        differences = content.lines(explained.change.url)

    if as_json:
        fields = _json_fields(explained)
        if content:
            fields["content"] = differences
        return [json.dumps(fields)]

    lines = [as_text(explained)]
    if differences is not None:
        lines += [f"  {line}" for line in differences or [_SAME_CONTENT]]
    return lines


def _json_fields(explained: ExplainedChange) -> dict[str, object]:
    change = explained.change
    fields: dict[str, object] = {
        "url": change.url,
        "change": change.change,
        "lastmod": change.lastmod or None,
        "reason": explained.reason or None,
    }
    if explained.outcome and explained.outcome.target:
        fields["target"] = explained.outcome.target
    return fields


def as_text(explained: ExplainedChange) -> str:
    """Return a line like `added     https://example.com/a.html  2024-01-08`."""
    word = CHANGE_WORDS[explained.change.change]
    return f"{word:<8}  {explained.change.url}  {explained.detail}".rstrip()
