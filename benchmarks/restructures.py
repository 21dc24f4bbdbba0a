"""Replays the deploys that delete pages from a repository of built pages, and shows where each address should lead.

    python -m benchmarks.restructures REPOSITORY --branch gh-pages

Whether a suggestion is right is for a reader to judge. So each page comes with its title, and with the new page that
shares the most words with it, found by code that is not fsmap's. The repository is only read.
"""

import html
import json
import os
import re
import shutil
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated
from zlib import crc32

import typer

import fsmap
from benchmarks.pages import BASE
from benchmarks.replay import Deploy, Repository, blocks_in
from fsmap.commands.preview import Preview, with_preview
from fsmap.redirects.check import AddressCheck
from fsmap.redirects.successors import Successor
from fsmap.standards.urls import decode_path

_TITLE = re.compile(rb"<title[^>]*>([^<]*)", re.IGNORECASE)
_MOST_COMPARED = 300  # new pages

Suggestions = dict[str, Successor | None]  # by the path of each broken address


def restructures(repository: Repository, branch: str, most: int) -> Iterator[tuple[Deploy, list[str]]]:
    """Yield each deploy that both deletes and adds pages, with the added ones. Skip any that deletes over `most`."""
    for deploy in repository.deploys(branch):
        trees = (f"{deploy.commit}{side}:{repository.folder}" for side in ("^", ""))
        fields = os.fsdecode(repository.git("diff", "--no-renames", "--name-status", "-z", *trees)).split("\0")
        changes = [
            (kind, path) for kind, path in zip(fields[::2], fields[1::2], strict=False) if path.endswith(".html")
        ]
        deleted, added = ([path for kind, path in changes if kind == wanted] for wanted in "DA")
        if added and 0 < len(deleted) <= most:
            yield deploy, added


def suggestions(work: Path, lastmod: str, has_old_pages: bool) -> Suggestions:
    """Return where fsmap would redirect each address that breaks when the folder `old` becomes `new`."""

    def suggest(preview: Preview) -> Suggestions:
        check, changes = AddressCheck(preview.site, asks_server=False), preview.compared()
        list(check.judge(entry.url for entry in changes.removed()))
        check.suggest(changes, str(work / "old") if has_old_pages else None)
        return {_path(url): outcome.successor for url, outcome in check.broken.items()}

    places = {"out": work / lastmod, "state_dir": work / "state" / lastmod, "cache_dir": work / "cache"}
    options = {"base_url": BASE, "lastmod": lastmod, "obey_canonical": False, "index_urls": "keep", **places}
    if not (work / lastmod).exists():
        fsmap.build(fsmap.Settings(root=work / "old", **options))
    return with_preview(fsmap.Settings(root=work / "new", **options), suggest)


def lines(work: Path, added: list[str], sample: int) -> Iterator[dict[str, object]]:
    """Yield a line of the report for each of a sample of the broken addresses. The sample is the same in every run."""
    by_content = suggestions(work, "content", has_old_pages=True)
    by_names = suggestions(work, "mtime", has_old_pages=False)
    if not by_content:
        return
    new_words = {path: _words(work / "new" / path) for path in added[:_MOST_COMPARED]}
    shuffled = sorted(by_content, key=lambda path: crc32(os.fsencode(path)))
    for path in sorted(shuffled[:sample]):
        words = _words(work / "old" / path)
        shares = {other: len(words & theirs) / (len(words | theirs) or 1) for other, theirs in new_words.items()}
        closest = max(shares, key=shares.__getitem__)
        line: dict[str, object] = {
            "old": [path, _title(work / "old" / path)],
            "suggested": None,
            "by names alone": None,
            "closest": [closest, _title(work / "new" / closest), round(shares[closest], 2)],
        }
        successor = by_content[path]
        if successor:
            target = _path(successor.url)
            line["suggested"] = [target, _title(work / "new" / target), successor.evidence]
        successor_by_name = by_names.get(path)
        if successor_by_name:
            line["by names alone"] = [_path(successor_by_name.url), successor_by_name.evidence]
        yield line


def _path(url: str) -> str:
    return os.fsdecode(decode_path(url.removeprefix(f"{BASE}/")))


def _read(file: Path) -> bytes:
    return file.read_bytes() if file.is_file() else b""


def _words(file: Path) -> set[str]:
    return set(" ".join(blocks_in(_read(file))).split())


def _title(file: Path) -> str:
    found = _TITLE.search(_read(file))
    return " ".join(html.unescape(found[1].decode(errors="replace")).split()) if found else ""


def main(
    repository: Annotated[Path, typer.Argument(exists=True, help="A clone, which may be bare.")],
    branch: str = "HEAD",
    folder: Annotated[str, typer.Option(help="Where the built pages are in it.")] = "",
    last: Annotated[int, typer.Option(min=1, help="How many such deploys to replay.")] = 30,
    sample: Annotated[int, typer.Option(min=1, help="How many addresses to show of each.")] = 10,
    most: Annotated[int, typer.Option(min=1, help="Skip a deploy that deletes more pages.")] = 1000,
) -> None:
    """Print a line of JSON for each address."""
    source = Repository(repository.absolute(), folder.strip("/"))
    with TemporaryDirectory() as temporary:
        for deploy, added in list(restructures(source, branch, most))[-last:]:
            work = Path(temporary, deploy.commit)
            work.mkdir()
            source.check_out(deploy._replace(commit=f"{deploy.commit}^"), work / "old")
            source.check_out(deploy, work / "new")
            try:
                for line in lines(work, added, sample):
                    print(json.dumps({"deploy": deploy.commit[:8], **line}), flush=True)
            except fsmap.FsmapError as error:
                typer.echo(f"{deploy.commit[:8]}: {error}", err=True)
            shutil.rmtree(work)


if __name__ == "__main__":
    typer.run(main)
