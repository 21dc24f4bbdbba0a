"""Hosts, known by their settings files: which one it is, and which folder it serves."""

import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from fsmap.init.files import Files, Table

_BY_HTML_HANDLING = {  # Cloudflare's setting
    "force-trailing-slash": ("slash", ""),
    "drop-trailing-slash": ("bare", "bare"),
    "none": ("keep", "keep"),
}


class Host(NamedTuple):
    name: str
    file: Path
    served: Path | None
    file_urls: str = ""  # where a build would not work it out from `host`
    index_urls: str = ""


def find_hosts(files: Files, folder: Path) -> list[Host]:
    return [host for find in (_vercel, _firebase, _netlify, _cloudflare, _azure) for host in find(files, folder)]


def host_by_traces(files: Files, folder: Path, root: Path) -> Host | None:
    """For a host with no settings file. An `.htaccess` is no proof, since it is often left from an earlier server."""
    if os.path.exists(file := root / ".assetsignore"):
        return Host("Cloudflare", file, None)
    if re.search(r"^(?:create-)?pages:", files.text(file := folder / ".gitlab-ci.yml"), re.MULTILINE):
        host = Host("GitLab", file, None)
    elif os.path.exists(file := root / "CNAME"):
        host = Host("GitHub", file, None)
    else:
        return None
    # Naming the wrong host would have these disregarded.
    return None if any(any(root.glob(name)) for name in ("_redirects", "_headers", "**/.htaccess")) else host


def _vercel(files: Files, folder: Path) -> Iterator[Host]:
    if table := files.table(file := folder / "vercel.json"):
        yield Host("Vercel", file, _under(folder, table["outputDirectory"]))


def _firebase(files: Files, folder: Path) -> Iterator[Host]:
    if table := files.table(file := folder / "firebase.json"):
        for site in table["hosting"].each():
            if site.data:
                yield Host("Firebase", file, _under(folder, site["public"]))


def _netlify(files: Files, folder: Path) -> Iterator[Host]:
    if table := files.table(file := folder / "netlify.toml"):
        build = table["build"]
        publish = build["publish"].text  # in which a first slash means the project's top
        served = folder / build["base"].text.lstrip("/") / publish.lstrip("/") if publish else None
        yield Host("Netlify", file, served)


def _cloudflare(files: Files, folder: Path) -> Iterator[Host]:
    for file in (folder / f"wrangler.{kind}" for kind in ("json", "jsonc", "toml")):
        table = files.table(file) or Table()
        if table["assets"].data or table["pages_build_output_dir"].data:  # else it is a Worker that serves no files
            served = _under(folder, table["assets"]["directory"]) or _under(folder, table["pages_build_output_dir"])
            styles = _BY_HTML_HANDLING.get(table["assets"]["html_handling"].text, ())
            yield Host("Cloudflare", file, served, *styles)


def _azure(files: Files, folder: Path) -> Iterator[Host]:
    if files.table(file := folder / "staticwebapp.config.json"):
        yield Host("Azure", file, None)


def _under(folder: Path, setting: Table) -> Path | None:
    return folder / setting.text if setting.text else None
