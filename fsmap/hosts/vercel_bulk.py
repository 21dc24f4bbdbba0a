"""Reads Vercel's bulk redirects, which are in the CSV or JSON files that `bulkRedirectsPath` names."""

import csv
import json
import os
import re
from collections.abc import Iterator
from pathlib import Path

from fsmap.hosts.files import Fields, report_mistake, text_in
from fsmap.hosts.host import MAX_BYTES
from fsmap.hosts.patterns import PathPattern
from fsmap.hosts.routes import Route
from fsmap.scan.rulefiles import RuleFile
from fsmap.scan.tally import Tally
from fsmap.system.textfile import read_start

_BULK_REDIRECTS_PATH = re.compile(r"""bulkRedirectsPath["']?\s*[:=]\s*["']([^"'\n\0]+)["']""")
_SUFFIXES = (".csv", ".json", ".jsonl")


def bulk_files_named_in(config_file: Path) -> list[str]:
    """Return the file that `bulkRedirectsPath` names, or the files in the folder that it names. May raise OSError."""
    text = read_start(config_file, MAX_BYTES).decode(errors="replace")
    setting = _BULK_REDIRECTS_PATH.search(text)
    if not setting:
        return []
    named_path = os.path.normpath(config_file.parent / setting[1].lstrip("/"))
    paths = [named_path]
    if os.path.isdir(named_path):
        paths = [os.path.join(named_path, name) for name in sorted(os.listdir(named_path))]
    return [path for path in paths if path.endswith(_SUFFIXES)]


def bulk_routes(file: RuleFile, tally: Tally) -> Iterator[Route]:
    """Yield a route for each redirect in the file."""
    try:
        rows = list(_rows(text_in(file, tally), file.name))
    except (ValueError, RecursionError, csv.Error) as error:
        report_mistake(f"no redirect in it counts: {error}", file.name, tally)
        return
    for row, place in rows:
        values = {}
        if isinstance(row, dict):
            values = {str(key): str(value).strip() for key, value in row.items() if value}
        rule = Fields(values, place, tally)
        if not rule.text("source") or not rule.text("destination"):
            rule.warn("the redirect needs a source and a destination")
            continue
        pattern = PathPattern(rule.text("source"), ignores_case=not _is_true(rule.text("caseSensitive")))
        default_status = 308 if _is_true(rule.text("permanent")) else 307
        yield Route(pattern, rule.status("statusCode", default_status), rule.text("destination"), place)


def _is_true(value: str) -> bool:
    return value.lower() in ("true", "t")


def _rows(text: str, file_name: str) -> Iterator[tuple[object, str]]:
    """Yield each row with its place. The places in a `.json` file have no line numbers."""
    if file_name.endswith(".csv"):
        reader = csv.DictReader(text.split("\n"), skipinitialspace=True)
        for row in reader:
            if any(row.values()):
                yield row, f"{file_name}:{reader.line_num}"
    elif file_name.endswith(".jsonl"):
        for number, line in enumerate(text.split("\n"), 1):
            if line.strip():
                yield json.loads(line), f"{file_name}:{number}"
    else:
        document = json.loads(text or "[]")
        items = document if isinstance(document, list) else [document]
        for item in items:
            yield item, file_name
