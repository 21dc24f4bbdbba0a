"""Defines `Host`, the record of all that fsmap knows about one web host.

To add a host, write `hosts/NAME.py` with a `HOST` in it, and add the name to `HOST_NAMES` in `settings/types.py`.
Every command then supports it, once `--host` names it. `tests/hosts/burrow.py` is a small, complete example.

`files.py` reads lines, JSON and TOML, and warns of mistakes in them. `routes.py` defines a rule, `patterns.py` the
pattern of a rule, and `styles.py` the URL style.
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

MAX_BYTES = 4 * MEGABYTE  # the largest rule file that is read

# This holds the host's files that exist in the root or in the project's folder, by the names that `Host` gives them.
HostFiles = Mapping[str, RuleFile]


class HostConfig(NamedTuple):
    """What a host's files say about one site. Most hosts need only the first two fields."""

    # These are the host's rules, in the order in which it tries them.
    routes: Sequence["Route"] = ()
    style: Style = Style()
    # The host publishes these folders, which are relative to the project. `init` guesses the root from them.
    published_folders: Sequence[str] = ()
    # This returns why a path is not uploaded, or None if it is. A folder's path ends with a slash.
    not_uploaded: Callable[[bytes], Skip | None] | None = None
    # This returns the paths to match the routes against, for a host that does not use the URL's path as it is written.
    paths_to_match: Callable[[Request], Sequence[str]] | None = None
    # This answers the requests that no route answers, for a host that `style` is not enough to describe.
    serve: Callable[[Request], Response] | None = None
    # Given a folder, its rule files and some of its files' names, this returns the names that `serve` may treat
    # specially. `serve` must simply send each of the other files, when it is requested by its own path.
    affected_files: Callable[[bytes, RuleFiles, list[bytes]], Iterable[bytes]] = lambda folder, files, names: names
    # This is called with each folder of the site, as it is scanned.
    check_folder: Callable[[Listing], None] | None = None
    # This returns the URL paths that a file redirects without a wildcard, for rules that are not in `routes`.
    literal_sources: Callable[[RuleFile], Iterable[str]] | None = None
    # For each path whose rule the host ignores, this gives the reason.
    dropped: Mapping[str, str] = {}


class Sign(NamedTuple):
    """A file whose presence suggests which host a site uses, such as `netlify.toml`.

    It is looked for in the project's folder and in the web root.
    """

    name: str
    regex: str = ""  # must match somewhere in the file's text
    is_weak: bool = False  # whether it counts only if the site has no rule files of another host


# A writer takes an old path, its target and the site's origin, and returns the lines of a permanent redirect. The paths
# are percent-encoded. It returns no lines if the host would read the old path as a wildcard.
RuleWriter = Callable[[str, str, str], Sequence[str]]


class RedirectSyntax(NamedTuple):
    """How `fsmap redirects` writes permanent redirects for a host."""

    # This says where the rules go, and completes the sentence "Add them to ...".
    where: str
    # Each writer is tried on the redirects for which the earlier ones failed.
    writers: Sequence[RuleWriter]
    # This names the file that takes the rules. It is empty if that file is outside the site and its project.
    file: str = ""
    # For a JSON file, this returns the keys that lead to the list of rules, or no keys if they are not known.
    list_at: Callable[[HostFiles, Settings], Sequence[str | int]] | None = None
    # This describes the host's limit that the new lines would exceed, or returns "" if they fit.
    over_limit: Callable[[HostFiles, Sequence[str]], str] = lambda files, lines: ""
    # For a host that refuses two rules for one path, this returns whether a path already has one.
    has_rule_for: Callable[[HostFiles, str], bool] = lambda files, path: False
    # If any of these files exists, `file` must not be created.
    rivals: Sequence[str] = ()
    # This is true if the host deploys nothing without `file`. If it is not found, it must be in another folder.
    must_exist: bool = False


class Host(NamedTuple):
    """One web host: the files that configure it, and how to read and write them."""

    # This is the host's name as messages show it.
    title: str
    # This parses the host's files, and reports any mistakes in them to the tally. It must do no I/O.
    read: Callable[[HostFiles, Settings, Tally], HostConfig]
    # These files are looked for in the root.
    root_files: Sequence[str] = ()
    # These files are looked for beside fsmap's settings file, and then in the root.
    project_files: Sequence[str] = ()
    # These files are looked for in every folder.
    folder_files: Sequence[str] = ()
    # This returns the paths of any further files that the host's files refer to.
    named_files: Callable[[Settings], Iterable[str]] = lambda settings: ()
    signs: Sequence[Sign] = ()
    # Without this, `fsmap redirects` offers only stub pages.
    redirect_syntax: RedirectSyntax | None = None

    def inputs(self, settings: Settings) -> list[Input]:
        """Return every file that `read` may need. The cache, `watch` and `hook` look for changes in these."""
        paths = [os.path.normpath(settings.folder / name) for name in self.project_files]
        paths += self.named_files(settings)
        inputs = [Input(path, Where.PATH, MAX_BYTES) for path in paths]
        inputs += [Input(name, Where.ROOT, MAX_BYTES) for name in (*self.project_files, *self.root_files)]
        inputs += [Input(name, Where.ANY_FOLDER, MAX_BYTES) for name in self.folder_files]
        return inputs

    def files_among(self, files: Iterable[RuleFile]) -> HostFiles:
        """Return a dict that maps each file's name to the file, leaving out the files that do not exist.

        If two files have the same name, the first wins.
        """
        by_name: dict[str, RuleFile] = {}
        for file in files:
            if isinstance(file.error, FileNotFoundError):
                continue
            base_name = os.path.basename(file.name)
            name = base_name if base_name in self.project_files else file.name
            by_name.setdefault(name, file)
        return by_name


def host_named(name: str | None) -> Host:
    """Return the host that `--host` names. Only that host's module is imported."""
    host: Host = import_module(f"fsmap.hosts.{name or 'unnamed'}").HOST
    return host
