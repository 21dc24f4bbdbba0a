"""Leaves out the files that only look like pages, such as backups, error pages and unrendered templates.

A `!pattern` in an ignore file lists any of them anyway.
"""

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

# `database-backup.html` and `deep-copy.html` are real pages. So a word marks a backup only in the exact forms that file
# managers and editors produce, or that people habitually use.
_COPY_WORD = "copy|kopie|copie|copia|cópia|kopia|kopi|kopio|копия|副本|コピー|복사본"
_BACKUP_ENDINGS = (
    r"[._-]bak|\.(?:old|orig|backup)",
    r"(?<=^index)[_-](?:old|orig|backup|copy)",
    rf"(?: [-\u2013\u2014])? (?:{_COPY_WORD})(?: \(?\d+\)?)?",  # Windows and macOS
    rf" \((?:\w+ )?(?:{_COPY_WORD})(?: \d+)?\)",  # GNOME
)
_BACKUP_MARK = re.compile(rf"^Copy (?:\(\d+\) )?of |(?:{'|'.join(_BACKUP_ENDINGS)})(?=\.\w+$|$)", re.IGNORECASE)
_WORDS_IN_A_BACKUP = (b" ", b"bak", b"old", b"orig", b"backup", b"copy")  # for a quick test before the regex

_SPHINX_HELPERS = re.compile(rb"(?:genindex(?:-\w+)?|search|py-modindex)(?:\.html)?|_static|_modules")
_ERROR_DOCUMENT = re.compile(
    r'^[ \t]*ErrorDocument[ \t]+\d{3}[ \t]+"?((?:/|https?://)[^\s"]*)', re.IGNORECASE | re.MULTILINE
)
_MARKDOWN_SUFFIXES = (b".md", b".markdown")
# The Markdown files, by name, that GitHub Pages is not expected to turn into pages.
_NOT_RENDERED = (b"readme", b"license", b"licence", b"copying", b"contributing", b"code_of_conduct", b"changelog")


class Backups(Rule):
    """The rule that leaves out a backup, such as `about.bak.html`, if the original is in the same folder."""

    reasons: ClassVar = {"backup": "Is a backup or a copy of the file beside it"}

    def check_names(self, listing: Listing) -> None:
        if len(listing.files) + len(listing.folders) < 2:
            return
        all_names = b"/".join(listing.pages + listing.folders).lower()
        if not any(word in all_names for word in _WORDS_IN_A_BACKUP):
            return
        present = {*listing.files, *listing.folders}
        skips = {}
        for name, path in listing.paths().items():
            original, marks_removed = _BACKUP_MARK.subn("", os.fsdecode(name))
            if marks_removed and os.fsencode(original) in present:
                skips[name] = Skip("backup", f"it is a backup or a copy of {original}", path=path)
        listing.leave_out_by_default(skips)


class HelperPages(Rule):
    """The rule that leaves out the pages that a tool generates for its own use, such as Sphinx's search page.

    Most tools are recognised by their other files in the same folder, so this also works in a subfolder of the site.
    """

    def check_names(self, listing: Listing) -> None:
        if listing.path and b"pyvenv.cfg" in listing.files:
            listing.leave_out_whole_by_default(Skip("ignored", "it is a Python environment"))
        elif b"_static" in listing.folders and b"searchindex.js" in listing.files:
            helpers = [name for name in listing.paths() if _SPHINX_HELPERS.fullmatch(name)]
            self._leave_out(helpers, "it is part of Sphinx's index, search or theme", listing)
        elif b"search" in listing.folders and b"sitemap.xml.gz" in listing.files:
            self._leave_out([b"search.html"], "it is the search page of an MkDocs theme", listing)
        elif not listing.path and self.settings.traits.generator == "Pelican":
            self._leave_out([b"drafts"], "Pelican publishes its drafts there", listing)

    @staticmethod
    def _leave_out(names: list[bytes], why: str, listing: Listing) -> None:
        """Leave out the pages and subfolders in `names`, for the reason `why`. Names not in the listing are ignored."""
        paths = listing.paths()
        listing.leave_out_by_default({name: Skip("ignored", why, path=paths[name]) for name in names if name in paths})


@dataclass(frozen=True)
class JekyllNames(Rule):
    """The rule that leaves out the files and folders whose names start with `_`, on a site that Jekyll processes.

    GitHub Pages runs Jekyll unless there is a file named .nojekyll, and Jekyll does not publish such names. The rule
    also gives a hint about Markdown files, which Jekyll will turn into pages that fsmap cannot see.
    """

    reasons: ClassVar = {"jekyll": "Starts with _, so GitHub Pages does not publish it; a folder counts once"}

    @cached_property
    def is_in_force(self) -> bool:
        return self.settings.traits.is_run_through_jekyll

    def check_names(self, listing: Listing) -> None:
        if not self.is_in_force:
            return
        why = "without a file named .nojekyll, GitHub Pages publishes no name that starts with _"
        skips = {}
        for name, path in listing.paths().items():
            if name.startswith(b"_") and not self._is_included(path):
                skips[name] = Skip("jekyll", why, path=path)
        listing.leave_out_by_default(skips)
        for name in listing.files:
            if not name.endswith(_MARKDOWN_SUFFIXES) or name.startswith((b"_", b".")):
                continue
            stem = name.rpartition(b".")[0].lower()
            if stem not in _NOT_RENDERED:
                listing.tally.report(messages.JEKYLL_MARKDOWN, os.fsdecode(listing.path + name))

    def _is_included(self, path: bytes) -> bool:
        """Return whether the `include` list in Jekyll's configuration names this file or folder."""
        includes = self.settings.traits.jekyll_includes
        whole_path = os.fsdecode(path).removesuffix("/")
        name = whole_path.rpartition("/")[2]
        return whole_path in includes or name in includes


@dataclass(frozen=True)
class ErrorPages(Rule):
    """The rule that leaves out the error pages that `ErrorDocument` lines in .htaccess name.

    A home page stays listed, because single-page apps name theirs as the error page.
    """

    reasons: ClassVar = {"error-page": "Is the page that the server shows for an error"}
    places: tuple[tuple[bytes, str], ...] = ()  # each path that a line may refer to, with its file and line number

    @property
    def inputs(self) -> list[Input]:
        host_inputs = host_named(self.settings.host).inputs(self.settings)
        return [host_input for host_input in host_inputs if host_input.name == ".htaccess"]

    @property
    def is_in_force(self) -> bool:
        return bool(self.places)

    def with_file(self, file: RuleFile, tally: Tally) -> Self:
        addresses = Addresses.of(self.settings)
        text = file.data.decode("utf-8-sig", "replace")
        home_pages = set(addresses.index_names)  # of the whole site, and of the folder that has this .htaccess
        home_pages.update(file.folder + name for name in addresses.index_names)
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
                skips[name] = Skip("error-page", "ErrorDocument names it as an error page", place, path=path)
        listing.leave_out_by_default(skips)


class Placeholders(Rule):
    """The rule that leaves out unrendered templates, and the welcome page that a web server is installed with."""

    reasons: ClassVar = {"template": "Is a template that was never rendered", "welcome": "Is a server's welcome page"}

    def prefilter(self, pages: Candidates) -> Iterable[bytes]:
        return [name for name, facts in pages.facts.items() if facts.is_template or facts.is_welcome_page]

    def check(self, page: Candidate, tally: Tally) -> Skip | None:
        facts = page.facts
        is_placeholder = facts.is_template or facts.is_welcome_page
        if not (is_placeholder and page.path) or page.is_reincluded(page.path):
            return None
        if facts.is_template:
            return Skip("template", "it is a template whose tags were never filled in")
        return Skip("welcome", "it is the web server's default welcome page")
