"""Writes fixes as redirect rules in the host's syntax, and drops those that fail on fsmap's model of the host."""

import os
from collections.abc import Iterator
from typing import NamedTuple

from fsmap.errors import UsageError
from fsmap.hosts.files import json_in, why_unreadable
from fsmap.hosts.host import Host, RedirectSyntax, RuleWriter, host_named
from fsmap.hosts.server import WithFile
from fsmap.redirects.fixes import Fix, Refused
from fsmap.redirects.inserting import with_items_first, with_lines_first
from fsmap.redirects.stubs import file_for
from fsmap.redirects.trial import Trial
from fsmap.scan.rulefiles import RuleFile
from fsmap.scan.tally import Tally
from fsmap.site.site import Site
from fsmap.standards.urls import same_page, without_spelling

# Where no host is named, fsmap reads each of these files as this host would.
_HOST_BY_FILE = {"_redirects": "netlify", ".htaccess": "apache"}
_MOST_BYTES_AROUND_A_LINE = 8  # for its indent, comma and line end

_LinesByFix = dict[Fix, list[str]]


class Rules(NamedTuple):
    """The lines to add to the host's file, with the fixes that they carry out and the ones that were refused."""

    lines: list[str]
    fixes: list[Fix]  # those that the lines carry out
    refused: Refused
    file: RuleFile | None  # as it is now: empty if it does not exist yet, and None if it lies outside the site
    new_data: bytes = b""  # that file's content with the lines added
    limit: str = ""  # the host's limit, if rules were left out because they would exceed it


def host_with_rules(site: Site) -> Host | None:
    """Return the host whose syntax to write redirects in, or None if it is unknown or has no redirect rules.

    With no `--host`, a `_redirects` file implies Netlify, and an `.htaccess` implies Apache.
    """
    implied = (name for file, name in _HOST_BY_FILE.items() if site.tree.is_file(file.encode()))
    host = host_named(site.settings.host or next(implied, "none"))
    return host if host.redirect_syntax else None


def rules_for(fixes: list[Fix], host: Host, site: Site) -> Rules:
    """Return the rules that carry out `fixes`, leaving out any that fail on fsmap's model of the host.

    Raises UsageError if rules cannot be added to the host's file, as when it does not parse.
    """
    writer = _Writer(host, site)
    if not fixes:
        return Rules([], [], {}, None)
    written, refused = writer.working_rules(fixes, already_accepted={})
    other_spellings = list(writer.fixes_for_other_spellings(written))
    with_other_spellings, _ = writer.working_rules(other_spellings, already_accepted=written)
    if not writer.limit_exceeded_by(with_other_spellings):
        written = with_other_spellings

    exceeded_limit = writer.limit_exceeded_by(written)
    limit = exceeded_limit or writer.first_limit_exceeded
    if exceeded_limit or not written:
        return Rules([], [], refused, writer.file, limit=limit)
    lines = _lines_of(written)
    requested = [fix for fix in written if fix.urls]  # the rest are for other spellings
    new_data = writer.data_with(lines) if writer.file else b""
    return Rules(lines, requested, refused, writer.file, new_data)


def _lines_of(written: _LinesByFix) -> list[str]:
    """Return the lines of all the rules, without duplicate rules, which some hosts refuse.

    Duplicates arise when two forms of a URL, such as /a and /a/, give the same rule.
    """
    rules = dict.fromkeys(tuple(written[fix]) for fix in sorted(written))
    return [line for rule in rules for line in rule]


class _Writer:
    """A writer of redirect rules for one host's file, which tests them on fsmap's model of the host."""

    def __init__(self, host: Host, site: Site) -> None:
        assert host.redirect_syntax
        self._host = host
        self._site = site
        self._syntax = host.redirect_syntax
        self._files = host.files_among(site.probe.rule_files(b""))
        self.file = self._rule_file(self._syntax)
        self.first_limit_exceeded = ""  # by any of the rules that were tried
        self._last_trial: Trial | None = None
        self._last_lines_tried: list[str] = []

    def working_rules(self, fixes: list[Fix], already_accepted: _LinesByFix) -> tuple[_LinesByFix, Refused]:
        """Write a rule for each fix, test the rules, and return `(accepted, refused)`.

        `accepted` maps each fix that works to its lines, and includes `already_accepted`. `refused` maps the old path
        of each fix that failed to the reason.
        """
        accepted = dict(already_accepted)
        refused: Refused = {}
        # A host may have several kinds of rule. Each is tried for the fixes that the ones before it did not manage.
        for write in self._syntax.writers:
            written = self._write_each(fixes, write, refused)
            limit = self.limit_exceeded_by(accepted | written)
            if limit:
                self.first_limit_exceeded = self.first_limit_exceeded or limit
                break
            accepted |= self._passing(written, accepted, refused)
            fixes = [fix for fix in fixes if fix not in accepted]
        return accepted, {fix.old: refused[fix.old] for fix in fixes if fix.old in refused}

    def fixes_for_other_spellings(self, written: _LinesByFix) -> Iterator[Fix]:
        """Yield a fix for each other form of an old URL, such as /a.html for /a, that `written` leaves broken."""
        if not written:
            return
        origin = self._site.addresses.origin
        trial = self._trial(written)
        for fix in written:
            for url in _other_spellings(origin + fix.old, self._site):
                # Rules that lie outside the site cannot be tried, so every spelling gets one.
                needs_rule = not self.file or trial.is_missing(url)
                if needs_rule and self._is_unused(url):
                    yield Fix(url.removeprefix(origin), fix.new)

    def limit_exceeded_by(self, written: _LinesByFix) -> str:
        """Return the limit that these rules would exceed, in words, or an empty string if they fit."""
        lines = _lines_of(written)
        added_bytes = sum(map(len, lines)) + _MOST_BYTES_AROUND_A_LINE * len(lines)
        if self.file and len(self.file.data) + added_bytes > self.file.input.max_bytes:
            return "4 MB, which is as much as fsmap reads"
        return self._syntax.over_limit(self._files, lines) if lines else ""

    def data_with(self, lines: list[str]) -> bytes:
        """Return the content of the host's file with these lines added."""
        assert self.file
        if not self._syntax.list_at:
            return with_lines_first(self.file.data, lines)
        path = self._syntax.list_at(self._files, self._site.settings)
        data = with_items_first(self.file.data, path, lines) if path else None
        if not data:
            raise UsageError(f"{self.file.name} has no place for {self._syntax.where}. Add that, and run again.")
        return data

    def _write_each(self, fixes: list[Fix], write: RuleWriter, refused: Refused) -> _LinesByFix:
        """Return a dict that maps each fix to its lines. If a fix can have no rule, record why in `refused`."""
        written = {}
        for fix in fixes:
            lines = list(write(fix.old, fix.new, self._site.addresses.origin))
            if self._syntax.has_rule_for(self._files, fix.old):
                refused[fix.old] = f"{self._host.title} refuses a second rule for one path"
            elif lines:
                written[fix] = lines
            else:
                refused.setdefault(fix.old, f"{self._host.title} would read its name as a wildcard")
        return written

    def _passing(self, written: _LinesByFix, accepted: _LinesByFix, refused: Refused) -> _LinesByFix:
        """Return the rules in `written` that work alongside `accepted`, and record in `refused` why the others fail.

        The rules are tested together, and then again without the failures, until all the remaining ones pass.
        """
        if not self.file:  # fsmap has no model of a server whose rules lie outside the site
            return written
        while written:
            failures = self._trial(accepted | written).failures(written)
            if not failures:
                break
            for fix, reason in failures.items():
                refused[fix.old] = reason
            written = {fix: lines for fix, lines in written.items() if fix not in failures}
        return written

    def _is_unused(self, url: str) -> bool:
        """Return whether no file is served at the URL now, and the URL is not one from `--extra-urls`."""
        response = self._site.host_rule.respond(url, self._site.probe)
        return response.file is None and url not in self._site.extra_urls

    def _trial(self, written: _LinesByFix) -> Trial:
        """Return a `Trial` that simulates the host with these rules added. The most recent one is cached."""
        if not self.file:
            return Trial(self._site)
        lines = _lines_of(written)
        if self._last_trial is None or lines != self._last_lines_tried:
            changed_file = self.file._replace(data=self.data_with(lines), error=None)
            self._last_trial = Trial(self._site, changed_file, len(lines))
            self._last_lines_tried = lines
        return self._last_trial

    def _rule_file(self, syntax: RedirectSyntax) -> RuleFile | None:
        """Return the file to add the rules to, which is an empty `RuleFile` if it does not exist yet.

        Return None if the host's rules are outside the site, as nginx's are. Raises UsageError if the file cannot be
        edited.
        """
        if not syntax.file:
            return None
        file = self._files.get(syntax.file)
        if file:
            problem = why_unreadable(file)
            if not problem and syntax.list_at:
                problem = _why_invalid_json(file)
            if problem:
                raise UsageError(f"Cannot add rules to {file.name}: {problem}. Fix that, and run again.")
            return file
        for rival in syntax.rivals:
            if rival in self._files:
                raise UsageError(f"Cannot add rules to {rival}. Write them there by hand, or use --stubs DIR.")
        inputs = self._host.inputs(self._site.settings)
        missing = next(each for each in inputs if os.path.basename(each.name) == syntax.file)
        return RuleFile(missing, missing.name, b"", b"", FileNotFoundError(), b"")


def _other_spellings(url: str, site: Site) -> Iterator[str]:
    """Yield the other forms of a URL (/a, /a/, /a.html, /a/index.html) that would reach its page if it existed."""
    file = file_for(url, site)
    if not file:
        return
    files_before = WithFile(site.probe, file)
    stem = without_spelling(url)
    for other in (stem, f"{stem}/", f"{stem}.html", f"{stem}/index.html"):
        if other == url or not other.startswith(site.addresses.base):
            continue
        response = site.host_rule.respond(other, files_before)
        if response.file == file or (response.is_redirect and same_page(response.target, url)):
            yield other


def _why_invalid_json(file: RuleFile) -> str:
    """Return where a file fails to parse as JSON, or an empty string if it parses."""
    tally = Tally()
    json_in(file, tally)
    if tally.warnings:
        return f"it does not parse, at {tally.warnings[0].places[0]}"
    return ""
