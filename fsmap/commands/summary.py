"""Prints the summary of an update: what is listed, what changed, and which files were written."""

import os
from collections.abc import Mapping
from dataclasses import replace

from fsmap.commands.terminal import Terminal
from fsmap.history.state import saved_copies
from fsmap.settings import Settings
from fsmap.settings.worked_out import Guess
from fsmap.standards.robots_txt import ROBOTS_FILE
from fsmap.update.summary import CHANGE_WORDS, Summary
from fsmap.wording import counted, folder_name, some


def print_summary(summary: Summary, settings: Settings, terminal: Terminal, as_json: bool, check: bool = False) -> None:
    """Print what an update did. With `check`, nothing was written, so print what is out of date."""
    _print_guesses(summary.guesses, terminal)
    for warning in summary.warnings:
        terminal.warn(warning)
    terminal.say(_totals(summary))
    print_changes(summary, terminal)
    _print_files(summary, settings, terminal, check)
    for note in summary.notes:
        terminal.say(note)
    for hint in summary.hints:
        terminal.hint(hint)
    if as_json:
        terminal.json(summary.as_json())


def _print_guesses(guesses: list[Guess], terminal: Terminal) -> None:
    """Print the settings that fsmap worked out, in one line. With `--verbose`, print a table with the reasons."""
    if terminal.verbose and guesses:
        terminal.say("Worked out these settings:")
        print_guess_table(guesses, terminal)
        return
    # Taking dates from mtimes is what anyone would expect, so it is not worth a mention.
    notable = [f"{guess.key} = {guess.shown}" for guess in guesses if guess.value != "mtime"]
    if notable:
        terminal.say(f"Worked out: {', '.join(notable)} (--verbose says why).")


def print_guess_table(guesses: list[Guess], terminal: Terminal) -> None:
    """Print a line for each setting that fsmap worked out, with its value and the reason."""
    width = max(len(guess.key) for guess in guesses)
    for guess in guesses:
        reason = f"  ({guess.reason})" if guess.reason else ""
        terminal.say(f"  {guess.key:<{width}}  {guess.shown}{reason}")


def _totals(summary: Summary) -> str:
    """Return a sentence like `Listed 8 URLs, and left out 3 (2 ignored, 1 noindex).`"""
    listed = counted(summary.urls, "URL")
    if not summary.skipped:
        return f"Listed {listed}."
    left_out = sum(summary.skipped.values())
    reasons = ", ".join(f"{count:,} {reason}" for reason, count in summary.skipped.items())
    return f"Listed {listed}, and left out {left_out:,} ({reasons})."


def print_changes(summary: Summary, terminal: Terminal, indent: str = "") -> None:
    """Print a line for each kind of change, like `2 removed: https://example.com/a, https://example.com/b`."""
    for kind, word in CHANGE_WORDS.items():
        count = summary.changes.get(kind)
        if count:
            terminal.say(f"{indent}{count:,} {word}: {some(summary.changed_urls[kind], count)}")


def change_counts(counts: Mapping[str, int]) -> str:
    """Return the number of changes of each kind, like `2 added, 1 re-dated, 2 removed`."""
    return ", ".join(f"{counts[kind]:,} {word}" for kind, word in CHANGE_WORDS.items() if counts[kind])


def _print_files(summary: Summary, settings: Settings, terminal: Terminal, check: bool) -> None:
    """Print which files were written or are out of date. With `--verbose`, add the URL of every sitemap file."""
    if not summary.changed:
        terminal.say(f"{settings.out_folder / settings.entry_name} is up to date.")
    elif check:
        terminal.say(f"Out of date: {some(summary.written + summary.removed)}. Run without --check to update it.")
    else:
        terminal.say(_files_written(summary, settings))

    if not terminal.verbose:
        return
    for name in summary.files:
        mark = " (written)" if name in summary.written and not check else ""
        terminal.say(f"  {settings.base_url}{name}{mark}")
    if not check:
        saved = saved_copies(settings)[0]
        terminal.say(f"fsmap keeps its own copy in {saved.folder}.")
        if os.path.isdir(saved.replaced_folder):
            terminal.say(f"The other tool's sitemap, which fsmap replaced, is backed up in {saved.replaced_folder}.")


def _files_written(summary: Summary, settings: Settings) -> str:
    """Return the sentence that says which files were written, and where.

    robots.txt stays in the root wherever the sitemap goes, so it may need a clause of its own.
    """
    is_robots_apart = ROBOTS_FILE in summary.written and settings.out_folder != settings.root
    in_out_folder = summary
    if is_robots_apart:
        in_out_folder = replace(summary, written=[name for name in summary.written if name != ROBOTS_FILE])

    clauses = []
    if in_out_folder.changed:
        clauses.append(f"{files_changed(in_out_folder)} in {folder_name(settings.out_folder)}")
    if is_robots_apart:
        clauses.append(f"wrote {ROBOTS_FILE} in {folder_name(settings.root)}")
    text = ", and ".join(clauses)
    if summary.unchanged:
        text += f"; {counted(summary.unchanged, 'file')} unchanged"
    return f"{text[0].upper()}{text[1:]}."


def files_changed(summary: Summary) -> str:
    """Return a clause like `wrote sitemap.xml, sitemap-1.xml; removed sitemap-2.xml`."""
    clauses = []
    if summary.written:
        entry_point_first = sorted(summary.written, key=lambda name: name != summary.files[0])
        clauses.append(f"wrote {some(entry_point_first)}")
    if summary.removed:
        clauses.append(f"removed {some(summary.removed)}")
    return "; ".join(clauses) or "nothing to write"
