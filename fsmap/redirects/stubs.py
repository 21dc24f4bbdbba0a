"""Writes mends as stubs, which are small pages that send the reader on. Only those that pass a trial are kept."""

import html
import os
from pathlib import Path
from typing import NamedTuple

from fsmap.errors import FsmapError, cause
from fsmap.hosts.server import WithFile
from fsmap.redirects.mends import Mend, Refused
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
    mend: Mend
    path: bytes  # in the site
    data: bytes


def stubs_for(mends: list[Mend], site: Site, folder: Path) -> tuple[list[Stub], Refused]:
    """Return the stubs that would work from `folder`, and why each other mend has none."""
    refused: Refused = {}
    paths: dict[Mend, bytes] = {}
    first_at: dict[bytes, Mend] = {}
    for mend in mends:
        path = file_for(site.addresses.origin + mend.old, site) or b""
        obstacle = _obstacle_to(path, site, folder, first_at) if path else "no file could have that address"
        if obstacle:
            refused[mend.old] = obstacle
        else:
            paths[mend] = path
            first_at.setdefault(path, mend)

    while paths:
        targets = {path: first_at[path].new for path in paths.values()}
        trial = Trial(site, stubs=targets)
        faults = {mend: fault for mend in paths if (fault := trial.fault_of(mend))}
        harm = trial.harm_beyond(paths)
        if harm and not faults:
            faults = dict.fromkeys(paths, harm)
        if not faults:
            break
        refused.update((mend.old, fault) for mend, fault in faults.items())
        paths = {mend: path for mend, path in paths.items() if mend not in faults}
    return [Stub(mend, path, _page(mend.new, site)) for mend, path in paths.items()], refused


def file_for(url: str, site: Site) -> bytes | None:
    """Return the HTML file that the host would serve at this URL, or else a folder's index, which any server finds."""
    address = site.addresses.address_in(url)
    if address is None or b"\0" in address:
        return None
    index = (address.removesuffix(b"/") + b"/").lstrip(b"/") + site.addresses.index_names[0]
    candidates = [address, address + b".html", index]
    for path in candidates:
        is_page = html_stem(path.rpartition(b"/")[2])
        if is_page and site.host_rule.respond(url, WithFile(site.probe, path)).file == path:
            return path
    return address if html_stem(address.rpartition(b"/")[2]) else index


def write_stub(stub: Stub, folder: Path) -> Path:
    file = folder / os.fsdecode(stub.path)
    try:
        file.parent.mkdir(parents=True, exist_ok=True)
        if not (file.is_file() and file.read_bytes() == stub.data):  # one stub may serve several spellings
            with file.open("xb") as stream:
                stream.write(stub.data)
    except OSError as error:
        raise FsmapError(f"Cannot write {file}: {cause(error)}. Fix that, and run again.") from error
    return file


def _obstacle_to(path: bytes, site: Site, folder: Path, other_stubs: dict[bytes, Mend]) -> str:
    if site.tree.is_mounted(path):
        return "a mounted folder answers there"
    file = folder / os.fsdecode(path)
    if not Path(os.path.realpath(file)).is_relative_to(os.path.realpath(folder)):
        return f"its stub would lie outside {folder}"
    if site.tree.exists(path) or os.path.lexists(file):
        return f"{os.fsdecode(path)} is in the way"
    for above in (each.removesuffix(b"/") for each in folders_down_to(path)[1:]):
        if above in other_stubs or site.tree.is_file(above) or os.path.isfile(folder / os.fsdecode(above)):
            return f"{os.fsdecode(above)} is in the way"
    return ""


def _page(target: str, site: Site) -> bytes:
    canonical = resolve(target, site.settings.base_url) or target
    return _PAGE.format(canonical=html.escape(canonical), target=html.escape(target)).encode()
