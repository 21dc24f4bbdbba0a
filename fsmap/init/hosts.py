"""Hosts, known by their settings files: which folder they serve, and which of a page's addresses answers 200."""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from fsmap.init.files import Files, Table

_BY_HTML_HANDLING = {  # Cloudflare's setting
    "force-trailing-slash": ("slash", "slash"),
    "drop-trailing-slash": ("bare", "bare"),
    "none": ("keep", "keep"),
}


class Host(NamedTuple):
    name: str
    file: Path
    served: Path | None
    file_urls: str
    index_urls: str


def find_hosts(files: Files, folder: Path) -> list[Host]:
    return [host for find in (_vercel, _firebase, _netlify, _cloudflare) for host in find(files, folder)]


def _vercel(files: Files, folder: Path) -> Iterator[Host]:
    if table := files.table(file := folder / "vercel.json"):
        yield Host("Vercel", file, _under(folder, table["outputDirectory"]), *_by_switches(table))


def _firebase(files: Files, folder: Path) -> Iterator[Host]:
    if table := files.table(file := folder / "firebase.json"):
        for site in table["hosting"].each():
            if site.data:
                yield Host("Firebase", file, _under(folder, site["public"]), *_by_switches(site))


def _netlify(files: Files, folder: Path) -> Iterator[Host]:
    if table := files.table(file := folder / "netlify.toml"):
        build = table["build"]
        publish = build["publish"].text  # in which a first slash means the project's top
        served = folder / build["base"].text.lstrip("/") / publish.lstrip("/") if publish else None
        is_pretty = build["processing"]["html"]["pretty_urls"].data is not False
        yield Host("Netlify", file, served, "bare" if is_pretty else "keep", "slash")


def _cloudflare(files: Files, folder: Path) -> Iterator[Host]:
    for file in (folder / f"wrangler.{kind}" for kind in ("json", "jsonc", "toml")):
        table = files.table(file) or Table()
        if table["assets"].data or table["pages_build_output_dir"].data:  # else it is a Worker that serves no files
            served = _under(folder, table["assets"]["directory"]) or _under(folder, table["pages_build_output_dir"])
            styles = _BY_HTML_HANDLING.get(table["assets"]["html_handling"].text, ("bare", "slash"))
            yield Host("Cloudflare", file, served, *styles)


def _under(folder: Path, setting: Table) -> Path | None:
    return folder / setting.text if setting.text else None


def _by_switches(table: Table) -> tuple[str, str]:
    trailing_slash = table["trailingSlash"].data
    clean_style = "slash" if trailing_slash is True else "bare"
    return clean_style if table["cleanUrls"].data is True else "keep", "bare" if trailing_slash is False else "slash"
