import os
import signal
import socket
import sys
import time
from contextlib import closing, suppress
from threading import Event

from fsmap.commands.options import PUBLISHING, Json, with_settings, with_terminal
from fsmap.commands.summary import change_counts, files_changed, print_changed_urls, print_summary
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
        last = next(summaries)
        print_summary(last, settings, terminal, as_json)
        terminal.say(f"Watching {folder_name(settings.root)}. Press Ctrl-C to stop.")
        _tell_systemd_ready()
        hinted = set(last.hints)
        for summary in summaries:
            for warning in summary.warnings:
                if warning not in last.warnings:
                    terminal.warn(warning)
            if as_json:
                terminal.json(summary.as_json())
            else:
                terminal.say(_line(summary))
                print_changed_urls(summary, terminal)
            for note in summary.notes:
                terminal.say(note)
            for hint in summary.hints:
                if hint not in hinted:
                    hinted.add(hint)
                    terminal.hint(hint)
            last = summary


def _line(summary: Summary) -> str:
    touched = ", ".join(summary.touched[:EXAMPLES]) + " and more" * (len(summary.touched) > EXAMPLES)
    changes = f" ({change_counts(summary.changes)})" if any(summary.changes.values()) else ""
    return (
        f"{time.strftime('%H:%M:%S')} {touched or 'On checking'}: {counted(summary.urls, 'URL')}{changes}; "
        f"{files_changed(summary)} ({summary.seconds * 1000:,.0f} ms)"
    )


def _tell_systemd_ready() -> None:
    if sys.platform == "linux" and (address := os.environ.get("NOTIFY_SOCKET")):
        with suppress(OSError), socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as channel:
            channel.sendto(b"READY=1", "\0" + address[1:] if address.startswith("@") else address)
