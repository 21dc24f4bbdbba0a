"""Writes mends as rules in the host's syntax, and keeps only those that pass a trial."""

import os
from collections.abc import Iterator
from typing import NamedTuple

from fsmap.errors import UsageError
from fsmap.hosts.files import json_in, why_unreadable
from fsmap.hosts.host import Host, RedirectSyntax, host_named
from fsmap.hosts.server import WithFile
from fsmap.redirects.inserting import with_items_first, with_lines_first
from fsmap.redirects.mends import Mend, Refused
from fsmap.redirects.stubs import file_for
from fsmap.redirects.trial import Trial
from fsmap.scan.rulefiles import RuleFile
from fsmap.scan.tally import Tally
from fsmap.site.site import Site
from fsmap.standards.urls import same_page, without_spelling

_HOST_BY_FILE = {"_redirects": "netlify", ".htaccess": "apache"}  # as fsmap reads them where no host is named


class Rules(NamedTuple):
    lines: list[str]
    mended: list[Mend]
    refused: Refused
    file: RuleFile | None  # as it is now, or with no bytes if it is yet to be made. None if it lies outside the site
    new_data: bytes = b""  # of that file, with the lines
    limit: str = ""  # of the host's, that the lines would pass. There are then none


def host_with_rules(site: Site) -> Host | None:
    """Return the host in whose syntax to write, or None if it has no rules or is not known."""
    present = (name for file, name in _HOST_BY_FILE.items() if site.tree.is_file(file.encode()))
    host = host_named(site.settings.host or next(present, "none"))
    return host if host.redirect_syntax else None


def rules_for(mends: list[Mend], host: Host, site: Site) -> Rules:
    """Return the rules that work. Raises UsageError if the host's file cannot take any."""
    writer = _Writer(host, site)
    if not mends:
        return Rules([], [], {}, None)
    written, refused = writer.that_work(mends)
    with_spellings = writer.that_work(list(writer.other_spellings(written)), beside=written)[0]
    if not writer.limit_passed_by(with_spellings):
        written = with_spellings
    limit = writer.limit_passed_by(written) or writer.limit
    if writer.limit_passed_by(written) or not written:
        return Rules([], [], refused, writer.file, limit=limit)
    lines = _lines_of(written)
    mended = [mend for mend in written if mend.urls]
    return Rules(lines, mended, refused, writer.file, writer.data_with(lines) if writer.file else b"")


_Written = dict[Mend, list[str]]  # the lines for each


def _lines_of(written: _Written) -> list[str]:
    """Return each rule once. Two spellings may come to the same rule, and some hosts refuse a repeat."""
    rules = dict.fromkeys(tuple(written[mend]) for mend in sorted(written))
    return [line for rule in rules for line in rule]


class _Writer:
    def __init__(self, host: Host, site: Site) -> None:
        assert host.redirect_syntax
        self._host, self._site, self._syntax = host, site, host.redirect_syntax
        self._files = host.files_among(site.probe.rule_files(b""))
        self.file = self._rule_file(self._syntax)
        self.limit = ""  # that the first rules to be tried would have passed
        self._last_trial: tuple[list[str], Trial] | None = None

    def that_work(self, mends: list[Mend], beside: _Written | None = None) -> tuple[_Written, Refused]:
        """Return the rules for the mends that work, together with those `beside` them, and why the others do not."""
        accepted, refused = dict(beside or {}), Refused()
        for write in self._syntax.writers:
            written = {}
            for mend in mends:
                lines = list(write(mend.old, mend.new, self._site.addresses.origin))
                if self._syntax.has_rule_for(self._files, mend.old):
                    refused[mend.old] = f"{self._host.title} refuses a second rule for one path"
                elif lines:
                    written[mend] = lines
                else:
                    refused.setdefault(mend.old, f"{self._host.title} would read its name as a wildcard")
            limit = self.limit_passed_by(accepted | written)
            if limit:
                self.limit = self.limit or limit
                break
            accepted |= self._passing(written, accepted, refused)
            mends = [mend for mend in mends if mend not in accepted]
        return accepted, {mend.old: refused[mend.old] for mend in mends if mend.old in refused}

    def other_spellings(self, written: _Written) -> Iterator[Mend]:
        """Yield a mend for each other spelling that the old page answered to, and that these rules leave broken."""
        site, origin = self._site, self._site.addresses.origin
        trial = self._trial(written) if written else None
        for mend in written:
            url = origin + mend.old
            file = file_for(url, site)
            if not (trial and file):
                continue
            as_it_was, stem = WithFile(site.probe, file), without_spelling(url)
            for other in (stem, f"{stem}/", f"{stem}.html", f"{stem}/index.html"):
                if other == url or not other.startswith(site.addresses.base):
                    continue
                answer = site.host_rule.respond(other, as_it_was)
                did_answer = answer.file == file or (answer.is_redirect and same_page(answer.target, url))
                is_unanswered = not self.file or trial.is_missing(other)
                if did_answer and is_unanswered and self._is_free(other):
                    yield Mend(other.removeprefix(origin), mend.new)

    def limit_passed_by(self, written: _Written) -> str:
        lines = _lines_of(written)
        if self.file and len(self.file.data) + sum(map(len, lines)) + 8 * len(lines) > self.file.input.max_bytes:
            return "4 MB, which is as much as fsmap reads"
        return self._syntax.over_limit(self._files, lines) if lines else ""

    def data_with(self, lines: list[str]) -> bytes:
        assert self.file
        if not self._syntax.list_at:
            return with_lines_first(self.file.data, lines)
        path = self._syntax.list_at(self._files, self._site.settings)
        data = with_items_first(self.file.data, path, lines) if path else None
        if not data:
            raise UsageError(f"{self.file.name} has no place for {self._syntax.where}. Add that, and run again.")
        return data

    def _passing(self, written: _Written, accepted: _Written, refused: Refused) -> _Written:
        """Try the rules together, and again without those that fail, until all pass."""
        while written and self.file:  # a server whose rules lie elsewhere has no model to try them on
            trial = self._trial(accepted | written)
            faults = {mend: fault for mend in written if (fault := trial.fault_of(mend))}
            harm = trial.harm_beyond(written)
            if harm and not faults:
                faults = dict.fromkeys(written, harm)
            if not faults:
                break
            refused.update((mend.old, fault) for mend, fault in faults.items())
            written = {mend: lines for mend, lines in written.items() if mend not in faults}
        return written

    def _is_free(self, url: str) -> bool:
        return self._site.host_rule.respond(url, self._site.probe).file is None and url not in self._site.extra_urls

    def _trial(self, written: _Written) -> Trial:
        lines = _lines_of(written)
        if not self.file:
            return Trial(self._site)
        if not (self._last_trial and self._last_trial[0] == lines):
            changed = self.file._replace(data=self.data_with(lines), error=None)
            self._last_trial = lines, Trial(self._site, changed, len(lines))
        return self._last_trial[1]

    def _rule_file(self, syntax: RedirectSyntax) -> RuleFile | None:
        if not syntax.file:
            return None
        file = self._files.get(syntax.file)
        if file:
            problem = why_unreadable(file) or (syntax.list_at and _fault_in_json(file))
            if problem:
                raise UsageError(f"Cannot add rules to {file.name}: {problem}. Fix that, and run again.")
            return file
        rival = next((name for name in syntax.rivals if name in self._files), None)
        if rival:
            raise UsageError(f"Cannot add rules to {rival}. Write them there by hand, or use --stubs DIR.")
        inputs = self._host.inputs(self._site.settings)
        missing = next(each for each in inputs if os.path.basename(each.name) == syntax.file)
        return RuleFile(missing, missing.name, b"", b"", FileNotFoundError(), b"")


def _fault_in_json(file: RuleFile) -> str:
    faults = Tally()
    json_in(file, faults)
    return next((f"it does not parse, at {notice.places[0]}" for notice in faults.warnings), "")
