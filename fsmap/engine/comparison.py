"""Sets a stretch's lines against its published part, so that only those that differ need be weighed one by one."""

import re
from typing import NamedTuple

from fsmap.engine.drafting import PROVISIONAL

_DATE = re.compile(r"<lastmod>[^<]*</lastmod>")
_DAY = re.compile(r"<lastmod>[^<T]*</lastmod>")


class Comparison(NamedTuple):
    kept: dict[str, str]  # by each line that has no news, the line that was published for it
    new: str  # the other lines
    old: str  # the other lines of the part


def compare(lines: str, part: str, date_only: bool) -> Comparison:
    """A provisional line has no news if it differs in its date alone, since its fingerprint is then the same."""
    new, old = lines.splitlines(keepends=True), part.splitlines(keepends=True)
    published = dict(zip(old, old, strict=True))
    keys = new
    if f"{PROVISIONAL}<url>" in lines:
        undated = (_DAY if date_only else _DATE).sub("", part).splitlines(keepends=True)
        published |= {PROVISIONAL + key: line for key, line in zip(undated, old, strict=True)}
        keys = [_DATE.sub("", line) if line.startswith(PROVISIONAL) else line for line in new]
    kept = {line: published[key] for line, key in zip(new, keys, strict=True) if key in published}
    used = set(kept.values())
    return Comparison(
        kept, "".join([line for line in new if line not in kept]), "".join([line for line in old if line not in used])
    )
