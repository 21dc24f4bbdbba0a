import json
from collections import Counter
from collections.abc import Iterator, Mapping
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
        metavar="FILE|DIR|URL", help="Compare with this sitemap, whoever wrote it.", rich_help_panel=ESSENTIALS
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
    """Print what a build would change, a URL a line, and write nothing. Exit 1 if there is anything."""
    counts: Counter[str] = Counter()
    print_new_lines = terminal.resumable_data()

    def lines(preview: Preview, content: "ContentDiff | None") -> Iterator[str]:
        counts.clear()
        for each in diff(preview, other):
            counts[each.change.change] += 1
            differences = content.lines(each.change.url) if content and each.change.change == "changed" else None
            if as_json:
                yield _as_json(each, {"content": differences} if content else {})
            else:
                yield as_text(each)
                yield from (f"  {line}" for line in (differences or [_SAME_CONTENT] * (differences == [])))

    def print_changes(preview: Preview) -> tuple[list[Notice], list[Notice]]:
        content = None
        if show_content:
            from fsmap.commands.diff.content import ContentDiff  # which loads the parser

            content = ContentDiff(preview.site, other.given if other else settings.previous_location)
        print_new_lines(lines(preview, content))
        if not content:
            return preview.warnings, preview.date_hints
        hints = [hint for hint in preview.date_hints if hint.message is not MANY_DATES_MOVED]  # which names this flag
        return preview.warnings, [*hints, *content.hints()]

    with ExitStack() as stack:
        other = stack.enter_context(closing(NamedSitemap(against, settings, "--against"))) if against else None
        warnings, hints = with_preview(settings, print_changes, terminal.progress, other)
    for warning in warnings:
        terminal.warn(warning)
    terminal.say(f"{change_counts(counts)}." if counts else "No URL would be added, re-dated or removed.")
    for hint in hints:
        terminal.hint(hint)
    if counts or (settings.strict and warnings):
        raise typer.Exit(1)


def _as_json(explained: ExplainedChange, more: Mapping[str, object]) -> str:
    url, change, lastmod, _ = explained.change
    fields = {"url": url, "change": change, "lastmod": lastmod or None, "reason": explained.reason or None}
    target = explained.outcome and explained.outcome.target
    return json.dumps({**fields, **({"target": target} if target else {}), **more})


def as_text(explained: ExplainedChange) -> str:
    return f"{CHANGE_WORDS[explained.change.change]:<8}  {explained.change.url}  {explained.detail}".rstrip()
