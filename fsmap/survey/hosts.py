"""What a survey owes to the host: its URL style, and a second scan where one of its rules took every page."""

from collections.abc import Callable

from fsmap.rules.hosts.rule import SPARED, SWEPT
from fsmap.rules.hosts.styles import STYLE_FILES, in_host_style
from fsmap.rules.judge import Judge
from fsmap.scan.probe import Probe
from fsmap.scan.store import Slot, Store
from fsmap.scan.tree import Tree
from fsmap.survey.site import Site

# The rules that were lenient last time. It only saves a survey, since each one checks it.
_LENIENT = Slot[list[str]]("lenient rules")


def as_hosted(tree: Tree, judge: Judge, store: Store, survey: Callable[[Judge], Site]) -> Site:
    """Calls `survey` with a judge that suits the host, and again if the result shows that another was due.

    What a rule counts depends only on the rules before it, so this ends, and in the same way from any start.
    """
    settings = judge.settings
    if settings.host:
        files = Probe(tree, judge).rule_files(b"") if settings.host in STYLE_FILES else ()
        return survey(judge.under(in_host_style(settings, files)))
    lenient = store.kept(_LENIENT) or []
    while True:
        site = survey(judge.under(settings, tuple(lenient)))
        earlier, lenient = lenient, sorted(site.tally.of(SWEPT).keys() - site.tally.of(SPARED).keys())
        if lenient == earlier:
            return site
        store.keep(_LENIENT, lenient)
        store.reopen()
