"""The rules that leave out files which look like pages, and are none. A `!pattern` brings any of them back."""

import os
import re
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import ClassVar, Self

from fsmap import messages
from fsmap.hosts.host import host_named
from fsmap.pages.addresses import Addresses
from fsmap.rules.rule import Candidate, Candidates, Rule
from fsmap.scan.folders import Listing
from fsmap.scan.rulefiles import Input, RuleFile
from fsmap.scan.skips import Skip
from fsmap.scan.tally import Tally
from fsmap.standards.urls import resolve

# `database-backup.html` and `deep-copy.html` are real pages, so a word counts only as programs and habit write it.
_COPY_WORD = "copy|kopie|copie|copia|cópia|kopia|kopi|kopio|копия|副本|コピー|복사본"
_BACKUP_ENDINGS = (
    r"[._-]bak|\.(?:old|orig|backup)",
    r"(?<=^index)[_-](?:old|orig|backup|copy)",
    rf"(?: [-\u2013\u2014])? (?:{_COPY_WORD})(?: \(?\d+\)?)?",  # Windows and macOS
    rf" \((?:\w+ )?(?:{_COPY_WORD})(?: \d+)?\)",  # GNOME
)
_BACKUP_MARK = re.compile(rf"^Copy (?:\(\d+\) )?of |(?:{'|'.join(_BACKUP_ENDINGS)})(?=\.\w+$|$)", re.IGNORECASE)
_WORDS_IN_A_BACKUP = (b" ", b"bak", b"old", b"orig", b"backup", b"copy")  # each such name has one of these

_SPHINX_HELPERS = re.compile(rb"(?:genindex(?:-\w+)?|search|py-modindex)(?:\.html)?|_static|_modules")
_ERROR_DOCUMENT = re.compile(
    r'^[ \t]*ErrorDocument[ \t]+\d{3}[ \t]+"?((?:/|https?://)[^\s"]*)', re.IGNORECASE | re.MULTILINE
)
_MARKDOWN_SUFFIXES = (b".md", b".markdown")
_NOT_RENDERED = (b"readme", b"license", b"licence", b"copying", b"contributing", b"code_of_conduct", b"changelog")


class Backups(Rule):
    reasons: ClassVar = {"backup": "Is a backup or a copy of the file beside it"}

    def check_names(self, listing: Listing) -> None:
        if len(listing.files) + len(listing.folders) < 2:
            return
        all_names = b"/".join(listing.pages + listing.folders).lower()
        if not any(word in all_names for word in _WORDS_IN_A_BACKUP):
            return
        present, skips = {*listing.files, *listing.folders}, {}
        for name, path in listing.paths().items():
            original, marks = _BACKUP_MARK.subn("", os.fsdecode(name))
            if marks and os.fsencode(original) in present:
                skips[name] = Skip("backup", f"it is a backup or a copy of {original}", path=path)
        listing.leave_out_by_default(skips)


class HelperPages(Rule):
    """Leaves out what a program makes for its own use. The files beside them show the program, in any folder."""

    def check_names(self, listing: Listing) -> None:
        if listing.path and b"pyvenv.cfg" in listing.files:
            listing.leave_out_whole_by_default(Skip("ignored", "it is a Python environment"))
        elif b"_static" in listing.folders and b"searchindex.js" in listing.files:
            helpers = [name for name in listing.paths() if _SPHINX_HELPERS.fullmatch(name)]
            self._leave_out(helpers, "Sphinx makes it for its index, its search or its theme", listing)
        elif b"search" in listing.folders and b"sitemap.xml.gz" in listing.files:
            self._leave_out([b"search.html"], "it is the search page of an MkDocs theme", listing)
        elif not listing.path and self.settings.traits.generator == "Pelican":
            self._leave_out([b"drafts"], "Pelican publishes its drafts there", listing)

    @staticmethod
    def _leave_out(names: list[bytes], why: str, listing: Listing) -> None:
        paths = listing.paths()
        listing.leave_out_by_default({name: Skip("ignored", why, path=paths[name]) for name in names if name in paths})


@dataclass(frozen=True)
class JekyllNames(Rule):
    """Without a file named .nojekyll, GitHub Pages runs Jekyll, which publishes no name that starts with `_`."""

    reasons: ClassVar = {"jekyll": "Starts with _, so GitHub Pages does not publish it; a folder counts once"}

    @cached_property
    def is_in_force(self) -> bool:
        return self.settings.traits.is_run_through_jekyll

    def check_names(self, listing: Listing) -> None:
        if not self.is_in_force:
            return
        why = "without a file named .nojekyll, GitHub Pages publishes no name that starts with _"
        hidden = {name: path for name, path in listing.paths().items() if name.startswith(b"_")}
        listing.leave_out_by_default(
            {name: Skip("jekyll", why, path=path) for name, path in hidden.items() if not self._is_included(path)}
        )
        for name in listing.files:
            stem = name.rpartition(b".")[0].lower()
            if name.endswith(_MARKDOWN_SUFFIXES) and not name.startswith((b"_", b".")) and stem not in _NOT_RENDERED:
                listing.tally.tell(messages.JEKYLL_MARKDOWN, os.fsdecode(listing.path + name))

    def _is_included(self, path: bytes) -> bool:
        text = os.fsdecode(path).removesuffix("/")
        return not {text, text.rpartition("/")[2]}.isdisjoint(self.settings.traits.jekyll_includes)


@dataclass(frozen=True)
class ErrorPages(Rule):
    """Leaves out the pages that `ErrorDocument` names. An app names its home page there, which stays."""

    reasons: ClassVar = {"error-page": "Is the page that the server shows for an error"}
    places: tuple[tuple[bytes, str], ...] = ()  # each path that a line may mean, with that line's place

    @property
    def inputs(self) -> list[Input]:
        return [each for each in host_named(self.settings.host).inputs(self.settings) if each.name == ".htaccess"]

    @property
    def is_in_force(self) -> bool:
        return bool(self.places)

    def with_file(self, file: RuleFile, tally: Tally) -> Self:
        addresses, text = Addresses.of(self.settings), file.data.decode("utf-8-sig", "replace")
        home_pages = {folder + name for folder in (b"", file.folder) for name in addresses.index_names}
        places = list(self.places)
        for line in _ERROR_DOCUMENT.finditer(text):
            url = resolve(line[1], addresses.base) or ""
            number = text.count("\n", 0, line.start()) + 1
            paths = addresses.paths_at(url.partition("?")[0])
            if home_pages.isdisjoint(paths):
                places += [(path, f"{file.name}:{number}") for path in paths]
        return replace(self, places=tuple(places))

    def check_names(self, listing: Listing) -> None:
        skips = {}
        for path, place in self.places:
            name = path.removeprefix(listing.path)
            if path.startswith(listing.path) and name in listing.pages:
                skips[name] = Skip("error-page", "ErrorDocument names it", place, path=path)
        listing.leave_out_by_default(skips)


class Placeholders(Rule):
    reasons: ClassVar = {"template": "Is a template that was never rendered", "welcome": "Is a server's welcome page"}

    def prefilter(self, pages: Candidates) -> Iterable[bytes]:
        return [name for name, facts in pages.facts.items() if facts.is_template or facts.is_welcome_page]

    def check(self, page: Candidate, tally: Tally) -> Skip | None:
        facts = page.facts
        if not (page.path and (facts.is_template or facts.is_welcome_page)) or page.is_brought_back(page.path):
            return None
        if facts.is_template:
            return Skip("template", "it is a template whose tags were never filled in")
        return Skip("welcome", "it is the page that the web server was installed with")
