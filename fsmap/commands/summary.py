"""Prints what an update did."""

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
    print_guesses(summary.guesses, terminal)
    for warning in summary.warnings:
        terminal.warn(warning)
    terminal.say(f"Listed {counted(summary.urls, 'URL')}{_left_out(summary)}.")
    if any(summary.changes.values()):
        terminal.say(f"{change_counts(summary.changes)}:")
    print_changed_urls(summary, terminal)
    if not summary.changed:
        terminal.say(f"{settings.out_folder / settings.entry_name} is up to date.")
    elif check:
        terminal.say(f"Out of date: {some(summary.written + summary.removed)}. Run without --check to update it.")
    else:
        terminal.say(_files_written(summary, settings))
    for name in summary.files:
        terminal.detail(f"  {settings.base_url}{name}{' (written)' * (name in summary.written and not check)}")
    if terminal.verbose and not check:
        terminal.say(f"The state folder has a copy in {saved_copies(settings)[0].folder}.")
    for note in summary.notes:
        terminal.say(note)
    for hint in summary.hints:
        terminal.hint(hint)
    if as_json:
        terminal.json(summary.as_json())


def print_guesses(guesses: list[Guess], terminal: Terminal) -> None:
    """Say in one line what was worked out, and with `--verbose` why. Plain mtimes are not worth the line."""
    chosen = [f"{guess.key} = {guess.shown}" for guess in guesses if guess.value != "mtime"]
    if terminal.verbose and guesses:
        terminal.say("Worked out these settings:")
        print_guess_table(guesses, terminal)
    elif chosen:
        terminal.say(f"Worked out: {', '.join(chosen)} (--verbose says why).")


def print_guess_table(guesses: list[Guess], terminal: Terminal) -> None:
    width = max(len(guess.key) for guess in guesses)
    for guess in guesses:
        reason = f"  ({guess.reason})" if guess.reason else ""
        terminal.say(f"  {guess.key:<{width}}  {guess.shown}{reason}")


def change_counts(counts: Mapping[str, int]) -> str:
    """Like `2 added, 1 re-dated, 2 removed`."""
    return ", ".join(f"{counts[kind]:,} {word}" for kind, word in CHANGE_WORDS.items() if counts[kind])


def print_changed_urls(summary: Summary, terminal: Terminal) -> None:
    for kind, urls in summary.changed_urls.items():
        if urls:
            terminal.say(f"  {CHANGE_WORDS[kind]:<8}  {some(urls, summary.changes[kind])}")


def _files_written(summary: Summary, settings: Settings) -> str:
    """The sentence that says what was written. robots.txt is kept in the root, wherever the sitemap goes."""
    in_root = [name for name in summary.written if name == ROBOTS_FILE and settings.out_folder != settings.root]
    in_out = replace(summary, written=[name for name in summary.written if name not in in_root])
    clauses = [f"{files_changed(in_out)} in {folder_name(settings.out_folder)}"] if in_out.changed else []
    text = ", and ".join([*clauses, *(f"wrote {name} in {folder_name(settings.root)}" for name in in_root)])
    return f"{text[0].upper()}{text[1:]}{_unchanged(summary)}."


def files_changed(summary: Summary) -> str:
    entry_first = sorted(summary.written, key=lambda name: name != summary.files[0])
    clauses = [
        f"{verb} {some(names)}" for verb, names in (("wrote", entry_first), ("removed", summary.removed)) if names
    ]
    return "; ".join(clauses) or "nothing to write"


def _left_out(summary: Summary) -> str:
    reasons = ", ".join(f"{count:,} {reason}" for reason, count in summary.skipped.items())
    return f", and left out {sum(summary.skipped.values()):,} ({reasons})" if reasons else ""


def _unchanged(summary: Summary) -> str:
    return f"; {counted(summary.unchanged, 'file')} unchanged" if summary.unchanged else ""
