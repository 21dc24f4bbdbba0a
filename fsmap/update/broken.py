"""Checks the URLs that an update removes from the sitemap, to find those that would stop working.

Such a broken URL causes a hint, or with `require-redirects` stops the build.
"""

from fsmap import messages
from fsmap.errors import FsmapError
from fsmap.messages import Notice
from fsmap.redirects.check import AddressCheck
from fsmap.redirects.lists import save_list
from fsmap.redirects.verdicts import Outcome
from fsmap.settings.ci import sign_of_preview
from fsmap.update.comparison import Comparison
from fsmap.update.snapshot import Snapshot
from fsmap.wording import EXAMPLES, counted, shell_word, some


class BrokenAddressError(FsmapError):
    """An old URL would stop working, and the settings require a redirect for it."""

    exit_code = 1


def require_redirects(snapshot: Snapshot, comparison: Comparison, command: str) -> list[Notice]:
    """Raise `BrokenAddressError` if any removed URL would stop working. Otherwise return the check's hints.

    `command` is the `fsmap redirects` command line that the error message suggests.
    """
    check = _check_removed_urls(snapshot, comparison)
    check.judge_redirects()
    if check.broken:
        check.suggest(comparison, snapshot.site.settings.previous_location)
        raise BrokenAddressError(
            f"{_headline(check)}: {_examples(check)}. Nothing was written. "
            f"If one is meant to be gone, name it in --gone. To redirect the rest, run: {command} --fix"
        )
    if not snapshot.history.is_published:
        return [*check.hints, messages.NOTHING_PUBLISHED()]
    return check.hints


def hint_at_broken(
    snapshot: Snapshot, comparison: Comparison, command: str, is_dry: bool, is_watch: bool
) -> list[Notice]:
    """Return a list with one hint that names the removed URLs that would stop working, or an empty list.

    A build also saves those URLs and their likely new URLs, because it is about to replace the sitemap that lists them.
    If the check itself fails, the hint reports that failure instead.
    """
    settings = snapshot.site.settings
    try:
        check = _check_removed_urls(snapshot, comparison)
    except FsmapError as error:
        return [messages.ADDRESSES_UNCHECKED(error=error)]
    if not check.broken:
        return []
    is_saved = False
    if not is_watch:
        check.suggest(comparison, settings.previous_location)
        if not (is_dry or sign_of_preview()):
            is_saved = save_list(check.broken.values(), settings)
    fix = f"{command} --fix"
    # Once the sitemap is replaced, only the saved list and the live site know of these URLs.
    if not (is_dry or is_saved):
        fix += f" --against {shell_word(settings.base_url)}"
    return [messages.BROKEN_ADDRESSES(subject=_headline(check), examples=_examples(check), fix=fix)]


def _check_removed_urls(snapshot: Snapshot, comparison: Comparison) -> AddressCheck:
    check = AddressCheck(snapshot.site, snapshot.site.settings.ask_server)
    for _ in check.judge(entry.url for entry in comparison.removed()):
        pass  # The check records the broken URLs as it goes.
    return check


def _headline(check: AddressCheck) -> str:
    return f"{counted(len(check.broken), 'old URL')} would stop working"


def _examples(check: AddressCheck) -> str:
    """Describe the first few broken URLs, starting with those whose pages have been found at a new URL."""
    moved_first = sorted(check.broken.values(), key=lambda outcome: not outcome.successor)
    return some([_described(outcome) for outcome in moved_first[:EXAMPLES]], len(check.broken))


def _described(outcome: Outcome) -> str:
    if outcome.successor:
        return f"{outcome.url} (probably moved to {outcome.successor.url})"
    return f"{outcome.url} ({outcome.verdict})"
