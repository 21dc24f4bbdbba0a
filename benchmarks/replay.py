"""Replays the deploys in a repository of built pages, and reports each date that moves, with what differed.

    python -m benchmarks.replay REPOSITORY --branch gh-pages

It also reports the pages that kept their dates though words of theirs changed. Those words are found by code that
shares nothing with the fingerprint, so an edit that the rule misses shows there. The repository is only read.
"""

import difflib
import html
import os
import re
import shutil
import subprocess
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated, NamedTuple

import typer

import fsmap
from fsmap.commands.diff.words import changes_between
from fsmap.commands.preview import with_preview
from fsmap.pages.facts import Selectors
from fsmap.standards.urls import html_stem

_UNSEEN = re.compile(r"<!--.*?-->|<(script|style)\b.*?</\1>", re.DOTALL | re.IGNORECASE)
_INLINE_TAG = re.compile(r"</?(?:[abisu]|code|del|em|ins|mark|small|span|strong|su[bp])(?:\s[^<>]*)?>", re.IGNORECASE)
_TAG = re.compile(r"<[a-z/!][^<>]*>", re.IGNORECASE)


class Deploy(NamedTuple):
    commit: str
    seconds: int


class Repository(NamedTuple):
    path: Path
    folder: str

    def git(self, *arguments: str, given: bytes = b"", index: Path | None = None) -> bytes:
        """Return what a git command prints, even if it fails: a commit may lack the folder, or a clone large files."""
        environment = os.environ | ({"GIT_INDEX_FILE": str(index)} if index else {})
        return subprocess.run(
            ["git", "-C", self.path, *arguments], input=given, env=environment, capture_output=True
        ).stdout

    def deploys(self, branch: str) -> list[Deploy]:
        """Return the commits that change a page, the oldest first."""
        pages = f":(glob){self.folder}{'/' * bool(self.folder)}**/*.html"
        log = self.git("log", "--first-parent", "--reverse", "--format=%H %ct", branch, "--", pages).decode()
        return [Deploy(commit, int(seconds)) for commit, seconds in map(str.split, log.splitlines())]

    def check_out(self, deploy: Deploy, root: Path) -> None:
        """Write a deploy's pages into a folder. Each gets a new mtime, as from a generator."""
        listing = self.git("ls-tree", "-r", "-z", f"{deploy.commit}:{self.folder}").split(b"\0")
        pages = b"".join(line + b"\0" for line in listing if html_stem(line))
        index = root.with_name("index")
        index.unlink(missing_ok=True)
        root.mkdir()
        self.git("--work-tree", str(root), "update-index", "-z", "--index-info", given=pages, index=index)
        self.git("--work-tree", str(root), "checkout-index", "--all", index=index)


def blocks_in(markup: bytes) -> list[str]:
    """Return the text of each paragraph, list item or other block of a page, without scripts and styles."""
    text = _INLINE_TAG.sub("", _UNSEEN.sub("", markup.decode(errors="replace")))
    blocks = (html.unescape(block).split() for block in _TAG.split(text))
    return [" ".join(words) for words in blocks if words]


def changed_words(old: bytes, new: bytes) -> Iterator[str]:
    """Yield each run of words that differs between two pages, as `[-old-]{+new+}`."""
    for blocks in _differing(blocks_in(old), blocks_in(new)):
        for removed, added in _differing(*(" ".join(each).split() for each in blocks)):
            yield f"[-{' '.join(removed)}-]{{+{' '.join(added)}+}}"


def _differing(old: list[str], new: list[str]) -> Iterator[tuple[list[str], list[str]]]:
    if old == new:
        return
    for kind, old_start, old_end, new_start, new_end in difflib.SequenceMatcher(None, old, new).get_opcodes():
        if kind != "equal":
            yield old[old_start:old_end], new[new_start:new_end]


def replay(
    repository: Repository, deploys: list[Deploy], base_url: str, exclude: list[str], width: int
) -> Counter[str]:
    """Build each deploy in turn, print what changed in the pages, and return the totals."""
    totals: Counter[str] = Counter()
    with TemporaryDirectory() as temporary:
        work = Path(temporary)
        places = {"root": work / "new", "out": work / "out", "state_dir": work / "state", "cache_dir": work / "cache"}
        options = {"lastmod": "content", "allow_shrink": True, "obey_canonical": False, "exclude": exclude}
        settings = fsmap.Settings(base_url=base_url, **places, **options)
        dates: dict[bytes | None, str] = {}
        for deploy in deploys:
            if settings.root.exists():
                shutil.rmtree(work / "old", ignore_errors=True)
                settings.root.rename(work / "old")
            repository.check_out(deploy, settings.root)
            os.environ["SOURCE_DATE_EPOCH"] = str(deploy.seconds)
            try:
                notes = fsmap.build(settings).notes
            except fsmap.FsmapError as error:
                print(f"\n{deploy.commit[:8]}: {error}")
                dates = {}
                continue
            earlier = dates
            dates = with_preview(settings, lambda preview: {p.path: p.date for p in preview.pages()})
            moved, kept = defaultdict(list), defaultdict(list)
            for path in sorted(filter(None, dates.keys() & earlier.keys())):
                old, new = ((work / side / os.fsdecode(path)).read_bytes() for side in ("old", "new"))
                if dates[path] != earlier[path]:
                    moved[" | ".join(changes_between(old, new, path, Selectors()))].append(path)
                elif old != new:
                    for change in set(changed_words(old, new)):
                        kept[change].append(path)
            totals.update(deploys=int(bool(earlier)), moved=sum(map(len, moved.values())))
            totals.update(kept=len({path for paths in kept.values() for path in paths}))
            if moved or kept:
                print(f"\n{deploy.commit[:8]}", *notes)
            for label, groups in (("moved", moved), ("kept", kept)):
                for change, paths in groups.items():
                    print(f"  {label} {len(paths)} {os.fsdecode(paths[0])}: {change[:width]}")
    return totals


def main(
    repository: Annotated[Path, typer.Argument(exists=True, help="A clone, which may be bare.")],
    branch: str = "HEAD",
    folder: Annotated[str, typer.Option(help="Where the built pages are in it.")] = "",
    last: Annotated[int, typer.Option(min=1, help="How many deploys to replay.")] = 30,
    base_url: str = "https://example.com",
    exclude: Annotated[list[str] | None, typer.Option(help="A pattern for pages to leave out.")] = None,
    width: Annotated[int, typer.Option(min=1, help="Cut each difference to so many characters.")] = 300,
) -> None:
    """Print a line for each difference: whether its pages' dates moved, how many they are, and the first."""
    source = Repository(repository.absolute(), folder.strip("/"))
    deploys = source.deploys(branch)
    if not deploys:
        raise typer.BadParameter("no commit changes a page there. Check the repository, --branch and --folder.")
    totals = replay(source, deploys[-last - 1 :], base_url, exclude or [], width)
    print("\n{deploys} deploys moved {moved} dates, and kept {kept} of pages with other words.".format_map(totals))


if __name__ == "__main__":
    typer.run(main)
