"""`fsmap notify` tells search engines what changed."""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

import typer

from fsmap import messages
from fsmap.announce.changelog import Backlog, draining
from fsmap.announce.engines import NotDeliveredError, is_covered, ping, submit
from fsmap.announce.files import without_key
from fsmap.commands.options import with_settings, with_terminal
from fsmap.commands.terminal import Terminal
from fsmap.errors import FsmapError, UsageError
from fsmap.messages import Notice
from fsmap.settings import Settings
from fsmap.settings.model import SENDING
from fsmap.standards.urls import host_of
from fsmap.wording import counted

Log = Annotated[
    Path | None,
    typer.Argument(metavar="CHANGES", help="The log that --changes wrote. By default, the one in the settings."),
]

_NO_LOG = "No change log is given. Build with --changes FILE, then run `fsmap notify FILE`; or use --ping URL."
_NO_KEY = (
    "No IndexNow key is given. Make one with `openssl rand -hex 16`, and give it to both build and notify "
    "as FSMAP_INDEXNOW_KEY or --indexnow-key."
)


@with_terminal
@with_settings("base_url", "name", "indexnow_key", SENDING, "strict", "mute", root=".")
def command(*, log: Log = None, settings: Settings, terminal: Terminal) -> None:
    """Tell search engines what changed. Run it once the site is uploaded.

    The URLs in the change log go to IndexNow. Those that it accepts leave the log, and the rest stay for next time.
    """
    log = log or settings.changes
    key = settings.indexnow_key
    notifier = _Notifier(settings, terminal)
    if log and key:
        notifier.send_log(log, key)
    elif not settings.ping:
        raise UsageError(_NO_KEY if log else _NO_LOG)
    elif log:
        terminal.hint(messages.NOTIFY_NO_KEY(log=log))
    for template in settings.ping:
        notifier.ping(template)
    raise typer.Exit(notifier.exit_code)


@dataclass
class _Notifier:
    """An object that sends the notifications and prints the results, with the IndexNow key hidden.

    A failure only sets `exit_code`, so that trouble with one search engine does not stop the others from being told.
    """

    settings: Settings
    terminal: Terminal
    exit_code: int = 0

    def send_log(self, log: Path, key: str) -> None:
        """Send the change log's URLs to IndexNow, and remove from the log those that it accepts."""
        with draining(log, self._say) as backlog:
            urls = self._urls_to_send(log, backlog)
            if urls:
                self._submit(log, key, urls, backlog)
            elif log.exists():
                self._say(f"Nothing to send: {log} holds no changes to this site.")
            else:
                self._say(f"Nothing to send: {log} does not exist.")

    def ping(self, template: str) -> None:
        try:
            ping(template, self.settings.sitemap_url, self._say)
            self._say(f"Pinged {host_of(template)} with {self.settings.sitemap_url}.")
        except NotDeliveredError as error:
            self._fail(str(error))

    def _urls_to_send(self, log: Path, backlog: Backlog) -> list[str]:
        """Return the change log's URLs that belong to this site. Warn of the others, and mark them for removal."""
        base_url = self.settings.base_url
        if backlog.damaged_lines:
            places = [f"{log}:{line}" for line in backlog.damaged_lines]
            self._warn(messages.NOTIFY_DAMAGED_LINE(places))
        other_sites_urls = [url for url in backlog.urls if not is_covered(url, base_url)]
        if other_sites_urls:
            self._warn(messages.NOTIFY_OTHER_SITE(other_sites_urls, base_url=base_url))
            backlog.settled.update(other_sites_urls)
        return [url for url in backlog.urls if url not in backlog.settled]

    def _submit(self, log: Path, key: str, urls: list[str], backlog: Backlog) -> None:
        accepted = 0
        try:
            with self.terminal.progress("Sending") as advance:
                for batch in submit(self.settings, key, urls, self._say):
                    backlog.settled.update(batch)
                    accepted += len(batch)
                    advance(accepted, len(urls))
                    if self.terminal.verbose:
                        for url in batch:
                            self._say(f"  {url}")
        except NotDeliveredError as error:
            self._fail(f"{error} Kept {counted(len(urls) - accepted, 'URL')} in {log}.")
        if accepted:
            self._say(f"{host_of(self.settings.indexnow_endpoint)} accepted {counted(accepted, 'URL')}.")

    def _say(self, text: str) -> None:
        self.terminal.say(without_key(self.settings, text))

    def _warn(self, notice: Notice) -> None:
        if notice.message.name in self.settings.mute:
            return
        places = [without_key(self.settings, place) for place in notice.places]
        topic = without_key(self.settings, notice.topic)
        self.terminal.warn(Notice(notice.message, topic, places))
        if self.settings.strict:
            self.exit_code = max(self.exit_code, 1)

    def _fail(self, text: str) -> None:
        self.terminal.error(without_key(self.settings, text))
        self.exit_code = FsmapError.exit_code
