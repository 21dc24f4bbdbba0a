"""`fsmap watch` builds the sitemap, and then prints a line for each update until it is stopped."""

import os
import signal
import socket
import sys
import time
from contextlib import closing, suppress
from threading import Event

from fsmap.commands.options import PUBLISHING, Json, with_settings, with_terminal
from fsmap.commands.summary import files_changed, print_changes, print_summary
from fsmap.commands.terminal import Terminal
from fsmap.commands.watch.updates import SettingsFile, updates
from fsmap.guess.locate import SettingsSource
from fsmap.settings.model import WATCHING
from fsmap.update.summary import Summary
from fsmap.wording import EXAMPLES, counted, folder_name


@with_terminal
@with_settings(*PUBLISHING, WATCHING, without=("strict",))
def command(source: SettingsSource, terminal: Terminal, as_json: Json = False) -> None:
    """Build, then keep the sitemap current until stopped."""
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))
    settings = source.load(terminal.say)
    with closing(updates(settings, Event(), terminal.warn, SettingsFile(source))) as summaries:
        previous = next(summaries)
        print_summary(previous, settings, terminal, as_json)
        terminal.say(f"Watching {folder_name(settings.root)}. Press Ctrl-C to stop.")
        _tell_systemd_ready()
        shown_hints = set(previous.hints)
        for summary in summaries:
            for warning in summary.warnings:
                if warning not in previous.warnings:
                    terminal.warn(warning)
            _print_update(summary, terminal, as_json)
            for hint in summary.hints:
                if hint not in shown_hints:
                    shown_hints.add(hint)
                    terminal.hint(hint)
            previous = summary


def _print_update(summary: Summary, terminal: Terminal, as_json: bool) -> None:
    if as_json:
        terminal.json(summary.as_json())
    else:
        terminal.say(_headline(summary))
        print_changes(summary, terminal, indent="  ")
    for note in summary.notes:
        terminal.say(note)


def _headline(summary: Summary) -> str:
    """Return the line that says when an update ran, what caused it, and what it changed."""
    trigger = ", ".join(summary.touched[:EXAMPLES]) or "Routine scan"
    if len(summary.touched) > EXAMPLES:
        trigger += " and more"
    urls = counted(summary.urls, "URL")
    milliseconds = summary.seconds * 1000
    return f"{time.strftime('%H:%M:%S')} {trigger}: {urls}; {files_changed(summary)} ({milliseconds:,.0f} ms)"


def _tell_systemd_ready() -> None:
    address = os.environ.get("NOTIFY_SOCKET")
    if sys.platform == "linux" and address:
        if address.startswith("@"):  # This is how systemd writes the name of an abstract socket.
            address = "\0" + address[1:]
        with suppress(OSError), socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as channel:
            channel.sendto(b"READY=1", address)
