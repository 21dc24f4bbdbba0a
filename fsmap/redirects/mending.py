"""Writes what mends broken addresses: rules in the host's syntax, or stub pages."""

import html
import os
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple
from urllib.parse import quote

from fsmap.errors import FsmapError, UsageError, cause
from fsmap.hosts.host import Host, host_named
from fsmap.hosts.server import WithFile
from fsmap.redirects.verdicts import Outcome
from fsmap.site.site import Site
from fsmap.standards.urls import html_stem

_HOST_BY_FILE = {"_redirects": "netlify", ".htaccess": "apache"}  # as fsmap reads them where no host is named
_STUB = """\
<!DOCTYPE html>
<html lang="en">
<meta charset="utf-8">
<title>Moved</title>
<link rel="canonical" href="{url}">
<meta http-equiv="refresh" content="0; url={path}">
<p>This page has moved to <a href="{path}">{url}</a>.</p>
</html>
"""


class Redirect(NamedTuple):
    """One that would mend an address. Both ends are URL paths, percent-encoded."""

    old: str
    new: str
    blocked_by: str  # the place of a rule or stub page that would answer first


class Rules(NamedTuple):
    lines: list[str]
    where: str  # they go
    unwritable: list[str]  # the old paths that no rule can name
    limit: str  # of the host's, that they would pass. Empty if none


def redirects_for(broken: Iterable[Outcome], origin: str) -> list[Redirect]:
    """A dead end is mended at its end, where no rule is in the way, unless that is to lead somewhere else."""
    found: dict[str, Redirect] = {}
    for outcome in sorted(broken, key=lambda each: each.verdict != "missing"):
        if not outcome.successor:
            continue
        new = quote(outcome.successor.url.removeprefix(origin), safe="/%?=&")  # the rest may be syntax to some host
        first, last = outcome.steps[0], outcome.steps[-1]
        for url, response in (last, first) if outcome.verdict == "dead-end" and not last.response.place else (first,):
            old = url.removeprefix(origin).partition("?")[0] or "/"
            place = last.response.place if outcome.verdict == "missing" else response.place
            if found.setdefault(old, Redirect(old, new, place)).new == new:
                break
    return sorted(found.values())


def host_for_rules(site: Site) -> Host:
    """The host in whose syntax to write. Raises UsageError if there is none."""
    present = [name for file, name in _HOST_BY_FILE.items() if site.tree.is_file(file.encode())]
    if not (name := site.settings.host or next(iter(present), None)):
        raise UsageError("--suggest needs --host, to know the syntax. For a host without rules, use --stubs DIR.")
    if not (host := host_named(name)).redirect_syntax:
        raise UsageError(f"fsmap cannot write rules for --host {name}. Use --stubs DIR, which needs none.")
    return host


def rules_for(redirects: Iterable[Redirect], host: Host, site: Site) -> Rules:
    syntax, files = host.redirect_syntax, host.files_among(site.host_rule.top_files)
    assert syntax
    written = {each.old: syntax.write(each.old, each.new) for each in redirects}
    lines = [line for each in written.values() for line in each]
    limit = syntax.over_limit(files, lines) if lines else ""
    lines = [line + syntax.separator for line in lines[:-1]] + lines[-1:]
    # With `>>`, the first rule would run into a last line that has no line end.
    is_open = any(file.data[-1:].strip() for name, file in files.items() if name in _HOST_BY_FILE)
    lines = [""] * bool(lines and is_open and not syntax.separator) + lines
    return Rules(lines, syntax.where, [old for old, each in written.items() if not each], limit)


def write_stubs(redirects: Iterable[Redirect], folder: Path, site: Site) -> Iterator[tuple[Redirect, bool]]:
    """Yields each redirect with whether its stub was written. It is not where a file is in the way."""
    origin = site.addresses.origin
    for redirect in redirects:
        path = _stub_path(origin + redirect.old, site)
        page = _STUB.format(url=html.escape(origin + redirect.new), path=html.escape(redirect.new))
        yield redirect, bool(path and not site.tree.exists(path) and _create(folder, path, page.encode()))


def _stub_path(url: str, site: Site) -> bytes | None:
    """Of the file that the host would serve there. Failing that a folder's index, which every server leads to."""
    if (address := site.addresses.address_in(url)) is None or b"\0" in address:
        return None
    index = (address.removesuffix(b"/") + b"/").lstrip(b"/") + site.addresses.index_names[0]
    pages = (path for path in (address, address + b".html", index) if html_stem(path.rpartition(b"/")[2]))
    return next((p for p in pages if site.host_rule.respond(url, WithFile(site.probe, p)).file == p), index)


def _create(folder: Path, path: bytes, data: bytes) -> bool:
    file = folder / os.fsdecode(path)
    if not Path(os.path.realpath(file)).is_relative_to(os.path.realpath(folder)):
        return False
    try:
        file.parent.mkdir(parents=True, exist_ok=True)
        with file.open("xb") as stream:
            stream.write(data)
    except (FileExistsError, NotADirectoryError):
        return False
    except OSError as error:
        raise FsmapError(f"Cannot write {file}: {cause(error)}. Mend that, or give --stubs another folder.") from error
    return True
