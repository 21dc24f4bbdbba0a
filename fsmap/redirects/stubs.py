"""Writes fixes as stubs: small HTML pages that redirect. Each stub is first tested on fsmap's model of the host."""

import html
import os
from pathlib import Path
from typing import NamedTuple

from fsmap.errors import FsmapError, cause
from fsmap.hosts.server import WithFile
from fsmap.redirects.fixes import Fix, Refused
from fsmap.redirects.trial import Trial
from fsmap.scan.tree import folders_down_to
from fsmap.site.site import Site
from fsmap.standards.urls import html_stem, resolve

_PAGE = """\
<!DOCTYPE html>
<html lang="en">
<meta charset="utf-8">
<title>Moved</title>
<link rel="canonical" href="{canonical}">
<meta http-equiv="refresh" content="0; url={target}">
<p>This page has moved to <a href="{target}">{canonical}</a>.</p>
<script>var link = document.links[0]; link.hash = link.hash || location.hash; location.replace(link.href)</script>
</html>
"""


class Stub(NamedTuple):
    """An HTML page that carries out a fix by redirecting the visitor, with the path to write it at."""

    fix: Fix
    path: bytes  # in the site
    data: bytes


def stubs_for(fixes: list[Fix], site: Site, folder: Path) -> tuple[list[Stub], Refused]:
    """Return the stubs to write into `folder`, and a dict that maps each failed fix's old path to the reason."""
    refused: Refused = {}
    paths: dict[Fix, bytes] = {}
    first_fix_at: dict[bytes, Fix] = {}  # several spellings of an address may share one stub
    for fix in fixes:
        path = file_for(site.addresses.origin + fix.old, site)
        if not path:
            refused[fix.old] = "no file could have that address"
            continue
        obstacle = _obstacle_to(path, site, folder, first_fix_at)
        if obstacle:
            refused[fix.old] = obstacle
        else:
            paths[fix] = path
            first_fix_at.setdefault(path, fix)

    # Try the stubs together, and again without those that fail, until all pass.
    while paths:
        targets = {path: first_fix_at[path].new for path in paths.values()}
        failures = Trial(site, stubs=targets).failures(paths)
        if not failures:
            break
        for fix, reason in failures.items():
            refused[fix.old] = reason
            del paths[fix]
    return [Stub(fix, path, _page(fix.new, site)) for fix, path in paths.items()], refused


def file_for(url: str, site: Site) -> bytes | None:
    """Return the path at which an HTML file must be for the host to serve it at `url`.

    If the host's model serves no such file, return the URL's own path if it has an HTML suffix, or else the index file
    of a folder with that name, which any server finds. Return None if no file in the site could have the URL.
    """
    address = site.addresses.address_in(url)
    if address is None or b"\0" in address:
        return None
    index = (address.removesuffix(b"/") + b"/").lstrip(b"/") + site.addresses.index_names[0]
    candidates = [address, address + b".html", index]
    for path in candidates:
        is_page = html_stem(path.rpartition(b"/")[2])
        if is_page and site.host_rule.respond(url, WithFile(site.probe, path)).file == path:
            return path
    is_named_like_a_page = html_stem(address.rpartition(b"/")[2])
    return address if is_named_like_a_page else index


def write_stub(stub: Stub, folder: Path) -> Path:
    file = folder / os.fsdecode(stub.path)
    try:
        file.parent.mkdir(parents=True, exist_ok=True)
        # One stub may serve several spellings of an address, so it may have been written just now.
        is_written = file.is_file() and file.read_bytes() == stub.data
        if not is_written:
            with file.open("xb") as stream:
                stream.write(stub.data)
    except OSError as error:
        raise FsmapError(f"Cannot write {file}: {cause(error)}. Fix that, and run again.") from error
    return file


def _obstacle_to(path: bytes, site: Site, folder: Path, other_stubs: dict[bytes, Fix]) -> str:
    """Return why no stub can be written at this path, or an empty string if one can."""
    if site.tree.is_mounted(path):
        return "it is inside a mounted folder"
    file = folder / os.fsdecode(path)
    if not Path(os.path.realpath(file)).is_relative_to(os.path.realpath(folder)):
        return f"its redirect page would be outside {folder}"
    if site.tree.exists(path) or os.path.lexists(file):
        return f"{os.fsdecode(path)} is in the way"
    for parent in folders_down_to(path)[1:]:
        above = parent.removesuffix(b"/")
        if above in other_stubs or site.tree.is_file(above) or os.path.isfile(folder / os.fsdecode(above)):
            return f"{os.fsdecode(above)} is in the way"
    return ""


def _page(target: str, site: Site) -> bytes:
    canonical = resolve(target, site.settings.base_url) or target
    return _PAGE.format(canonical=html.escape(canonical), target=html.escape(target)).encode()
