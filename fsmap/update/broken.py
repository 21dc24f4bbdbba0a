"""What an update does about the addresses that it breaks: it gives a hint, or with `require-redirects` it stops."""

from collections import deque
from collections.abc import Iterable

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
    exit_code = 1


def require_redirects(snapshot: Snapshot, changes: Comparison, command: str) -> list[Notice]:
    """Raise if any address is broken, or else return the hints. `command` is `fsmap redirects` with its arguments."""
    check = _checked(snapshot, changes)
    check.judge_redirects()
    if check.broken:
        check.suggest(changes, snapshot.site.settings.previous_location)
        raise BrokenAddressError(
            f"{_subject(check)}: {some(_examples(check.broken.values()), len(check.broken))}. Nothing was written. "
            f"If one is meant to be gone, name it in --gone. To redirect the rest, run: {command} --fix"
        )
    return check.hints if snapshot.history.is_published else [*check.hints, messages.NOTHING_PUBLISHED()]


def hint_at_broken(snapshot: Snapshot, changes: Comparison, command: str, is_dry: bool, is_watch: bool) -> list[Notice]:
    """Name the broken addresses. A build also saves them with their successors, before it replaces the evidence."""
    settings = snapshot.site.settings
    try:
        check = _checked(snapshot, changes)
    except FsmapError as error:
        return [messages.ADDRESSES_UNCHECKED(error=error)]
    if not check.broken:
        return []
    is_saved = False
    if not is_watch:
        check.suggest(changes, settings.previous_location)
        is_saved = not (is_dry or sign_of_preview()) and save_list(check.broken.values(), settings)
    # Once the sitemap is replaced, only the saved list and the live site know of these addresses.
    against = "" if is_dry or is_saved else f" --against {shell_word(settings.base_url)}"
    fix = f"{command} --fix{against}"
    examples = some(_examples(check.broken.values()), len(check.broken))
    return [messages.BROKEN_ADDRESSES(subject=_subject(check), examples=examples, fix=fix)]


def _checked(snapshot: Snapshot, changes: Comparison) -> AddressCheck:
    check = AddressCheck(snapshot.site, snapshot.site.settings.ask_server)
    deque(check.judge(entry.url for entry in changes.removed()), maxlen=0)
    return check


def _subject(check: AddressCheck) -> str:
    return f"{counted(len(check.broken), 'address', 'addresses')} would lead nowhere"


def _examples(broken: Iterable[Outcome]) -> list[str]:
    """Those with a successor come first."""
    first = sorted(broken, key=lambda each: not each.successor)[:EXAMPLES]
    return [f"{each.url} ({f'now at {each.successor.url}' if each.successor else each.verdict})" for each in first]
