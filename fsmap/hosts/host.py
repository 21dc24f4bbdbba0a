"""What fsmap knows of a host: one `Host` record, in one module.

To add a host, write `hosts/NAME.py` with a `HOST` in it, and add the name to `HOST_NAMES` in `settings/types.py`.
Every command follows from that, once `--host` names it. `tests/hosts/burrow.py` is a small, whole example.

`files.py` reads lines, JSON and TOML, and warns of faults. `routes.py` has the form of a rule, `patterns.py` that of
its pattern, and `styles.py` that of the URL style.
"""

import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from importlib import import_module
from typing import TYPE_CHECKING, NamedTuple

from fsmap.hosts.responses import Request, Response
from fsmap.hosts.styles import Style
from fsmap.scan.folders import Listing
from fsmap.scan.rulefiles import Input, RuleFile, RuleFiles, Where
from fsmap.scan.skips import Skip
from fsmap.scan.tally import Tally
from fsmap.settings import Settings
from fsmap.system.textfile import MEGABYTE

if TYPE_CHECKING:
    from fsmap.hosts.routes import Route

MAX_BYTES = 4 * MEGABYTE  # of a rule file

HostFiles = Mapping[str, RuleFile]  # those that exist at the top of the site or the project, by their names in `Host`


class HostConfig(NamedTuple):
    """What a host's files say about one site. Most hosts need only the first two fields."""

    routes: Sequence["Route"] = ()  # its rules, in the order in which it tries them
    style: Style = Style()
    published_folders: Sequence[str] = ()  # from the project's folder, as its file gives them. `init` guesses the root
    not_uploaded: Callable[[bytes], Skip | None] | None = None  # for a file's path, or a folder's with its slash
    paths_to_match: Callable[[Request], Sequence[str]] | None = None  # if not the URL's path as it is written
    serve: Callable[[Request], Response] | None = None  # answers where no route does, if `style` cannot say how
    # Given a folder, its rule files and some of its files' names, this returns the names that `serve` may treat
    # specially. `serve` must simply send each of the other files, when it is requested by its own path.
    affected_files: Callable[[bytes, RuleFiles, list[bytes]], Iterable[bytes]] = lambda folder, files, names: names
    check_folder: Callable[[Listing], None] | None = None  # sees each folder of the site as it is scanned
    literal_sources: Callable[[RuleFile], Iterable[str]] | None = None  # of a file whose rules are not `routes`
    dropped: Mapping[str, str] = {}  # why the host ignores the rule for a path, by that path


class Sign(NamedTuple):
    """A file by which `init` knows the host. It is sought in the project's folder, and in the root."""

    name: str
    regex: str = ""  # that its text must hold
    is_weak: bool = False  # whether it counts only where the site has no other host's rule files


# Gives the lines that send an old path to a target for good, from those two and the site's origin. The paths are
# percent-encoded. It gives none if the host would read the old path as a wildcard.
RuleWriter = Callable[[str, str, str], Sequence[str]]


class RedirectSyntax(NamedTuple):
    """How `fsmap redirects` writes permanent redirects for the host."""

    where: str  # they go, as in "Add them to ..."
    writers: Sequence[RuleWriter]  # each is tried where the one before it fails
    file: str = ""  # the name of the file that takes them. Empty if that lies outside the site and its project
    # For a JSON file: the keys that lead to its list of rules, or none if there is no telling.
    list_at: Callable[[HostFiles, Settings], Sequence[str | int]] | None = None
    over_limit: Callable[[HostFiles, Sequence[str]], str] = lambda files, lines: ""  # the limit that they would pass
    has_rule_for: Callable[[HostFiles, str], bool] = lambda files, path: False  # where the host refuses a second one
    rivals: Sequence[str] = ()  # files in whose presence `file` must not be made


class Host(NamedTuple):
    title: str  # as people spell it
    read: Callable[[HostFiles, Settings, Tally], HostConfig]  # does no I/O, and tells the tally of faults in the files
    root_files: Sequence[str] = ()  # the names of its files in the root
    project_files: Sequence[str] = ()  # of those beside fsmap's settings file, or else in the root
    folder_files: Sequence[str] = ()  # of those in any folder
    named_files: Callable[[Settings], Iterable[str]] = lambda settings: ()  # the paths of any that its files name
    signs: Sequence[Sign] = ()
    redirect_syntax: RedirectSyntax | None = None  # without it, `fsmap redirects` offers only stub pages

    def inputs(self, settings: Settings) -> list[Input]:
        """Every file that `read` may need. The cache, `watch` and `hook` follow these."""
        beside = [os.path.normpath(settings.folder / name) for name in self.project_files]
        return [
            *(Input(path, Where.PATH, MAX_BYTES) for path in (*beside, *self.named_files(settings))),
            *(Input(name, Where.ROOT, MAX_BYTES) for name in (*self.project_files, *self.root_files)),
            *(Input(name, Where.ANY_FOLDER, MAX_BYTES) for name in self.folder_files),
        ]

    def files_among(self, files: Iterable[RuleFile]) -> HostFiles:
        """Of two with one name, the first counts."""
        found: dict[str, RuleFile] = {}
        for file in files:
            if not isinstance(file.error, FileNotFoundError):
                name = os.path.basename(file.name)
                found.setdefault(name if name in self.project_files else file.name, file)
        return found


def host_named(name: str | None) -> Host:
    """The host that `--host` names. Only its own module is loaded."""
    host: Host = import_module(f"fsmap.hosts.{name or 'unnamed'}").HOST
    return host
