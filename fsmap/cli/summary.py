"""Prints what an update did."""

from fsmap.cli.terminal import Terminal
from fsmap.engine.summary import Summary
from fsmap.settings import Settings
from fsmap.tally import counted, some


def print_summary(summary: Summary, settings: Settings, terminal: Terminal, as_json: bool, check: bool = False) -> None:
    for warning in summary.warnings:
        terminal.warn(warning)
    terminal.say(f"Listed {counted(summary.urls, 'URL')}{_left_out(summary)}.")
    if not summary.changed:
        terminal.say(f"{settings.out_folder / settings.entry_name} is up to date.")
    elif check:
        terminal.say(f"Out of date: {some(summary.written + summary.removed)}. Run without --check to update it.")
    else:
        work = files_changed(summary)
        terminal.say(f"{work[0].upper()}{work[1:]} in {settings.out_folder}{_unchanged(summary)}.")
    for name in summary.files:
        terminal.detail(f"  {settings.base_url}{name}{' (written)' * (name in summary.written and not check)}")
    for hint in summary.hints:
        terminal.hint(hint)
    if as_json:
        terminal.json(summary.as_json())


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
