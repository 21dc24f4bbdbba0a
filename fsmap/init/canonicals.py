"""The base URL that the pages' own canonical links imply."""

import os
from collections import Counter, deque
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path

from fsmap.pages.facts import Wanted
from fsmap.pages.read import read_facts
from fsmap.urls import encode_path, html_stem, origin_of, resolve, without_spelling

_SAMPLED_PAGES = 50
_SAMPLED_FOLDERS = 500


def base_of_canonicals(root: Path) -> str | None:
    """The one that most of a sample agree on."""
    votes: Counter[str] = Counter()
    for page in islice(_shallowest_pages(root), _SAMPLED_PAGES):
        path = os.fsencode(page.relative_to(root).as_posix())
        with suppress(OSError):  # the build will warn of it
            facts = read_facts(os.fsencode(page), path, page.stat().st_size, Wanted())
            if not facts.redirect and (base := implied_base(path, facts.canonical)):
                votes[base] += 1
    return votes.most_common(1)[0][0] if votes else None


def implied_base(path: bytes, canonical: str) -> str | None:
    """What stands before the page's own path. None for a link to some other page."""
    if not (url := resolve(canonical)) or "?" in url:
        return None
    origin = origin_of(url)
    whole, own = without_spelling(url.removeprefix(origin)), without_spelling(f"/{encode_path(path)}")
    return f"{origin}{whole.removesuffix(own)}/" if whole.endswith(own) else None


def _shallowest_pages(root: Path) -> Iterator[Path]:
    folders = deque([root])
    for _ in range(_SAMPLED_FOLDERS):
        with suppress(OSError):
            for path in sorted(folders.popleft().iterdir()) if folders else ():
                if path.name.startswith(".") or path.name == "node_modules":
                    continue
                if path.is_dir():
                    folders.append(path)
                elif html_stem(os.fsencode(path.name)) and path.is_file():
                    yield path
