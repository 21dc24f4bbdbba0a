"""Tries the first build without writing a sitemap, to learn what it would work out and whether it would succeed."""

import os
from collections import Counter, defaultdict
from typing import NamedTuple

from fsmap import messages
from fsmap.commands.diff.changes import diff
from fsmap.commands.preview import Preview, with_preview
from fsmap.errors import FsmapError
from fsmap.guess.checkout import Repository
from fsmap.guess.dates import why_mtimes_are_unreliable
from fsmap.hints.generator import guesses_for
from fsmap.messages import Notice
from fsmap.settings import Settings
from fsmap.settings.worked_out import Guess
from fsmap.site.canonicals import usual_other_origin
from fsmap.system.progress import ProgressBar
from fsmap.update.summary import CHANGE_WORDS
from fsmap.wording import counted

_EXAMPLES_PER_KIND_OF_CHANGE = 5


class FirstBuild(NamedTuple):
    """What a build with no settings file would work out and do."""

    guesses: list[Guess]
    change_lines: list[str]
    warnings: list[Notice]
    problem: Notice | None = None  # It must be fixed before the build can give a useful sitemap.


def try_first_build(settings: Settings, progress_bar: ProgressBar) -> FirstBuild:
    guesses = list(settings.guesses)
    reason = why_mtimes_are_unreliable(settings, Repository(settings.root))
    if reason:
        guesses.append(Guess("lastmod", "content", reason))
    if not os.path.isdir(settings.root):
        return FirstBuild(guesses, [], [])
    try:
        return with_preview(settings, _first_build_of, progress_bar)
    except FsmapError as error:
        return FirstBuild(guesses, [], [], messages.INIT_BUILD_FAILS(error=error))


def _first_build_of(preview: Preview) -> FirstBuild:
    guesses = guesses_for(preview.site)
    problem = _find_problem(preview)
    if problem:
        return FirstBuild(guesses, [], [], problem)
    return FirstBuild(guesses, _change_lines(preview), preview.warnings)


def _find_problem(preview: Preview) -> Notice | None:
    other_origin = usual_other_origin(preview.site)
    if other_origin:
        return messages.CANONICAL_OTHER_SITE(origin=other_origin)
    try:
        preview.check_guards()
    except FsmapError as error:
        return messages.INIT_BUILD_FAILS(error=error)
    root = preview.site.settings.root
    if not os.access(root, os.W_OK):
        return messages.INIT_BUILD_FAILS(error=f"You may not write to {root}. Build as a user who may, or use --out.")
    return None


def _change_lines(preview: Preview) -> list[str]:
    """Return the lines that say what the first build will change, with a few examples of each kind of change."""
    counts: Counter[str] = Counter()
    examples: defaultdict[str, list[str]] = defaultdict(list)
    for explained in diff(preview, None):
        kind = explained.change.change
        counts[kind] += 1
        if counts[kind] <= _EXAMPLES_PER_KIND_OF_CHANGE:
            examples[kind].append(f"  {explained.change.url}  {explained.detail}".rstrip())

    urls = counted(preview.site.urls, "URL")
    if not counts:
        return [f"The first build will list {urls}, and change none."]
    lines = [f"The first build will list {urls}."]
    for kind, word in CHANGE_WORDS.items():
        if counts[kind]:
            lines += [f"{counts[kind]:,} {word}:", *examples[kind]]
        not_shown = counts[kind] - len(examples[kind])
        if not_shown:
            lines.append(f"  and {not_shown:,} more, which `fsmap diff` shows")
    return lines
