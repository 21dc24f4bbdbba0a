"""Reads other tools' settings files. A broken one costs a guess, and never stops the run."""

import json
import os
import tomllib
import warnings
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

from fsmap import messages
from fsmap.errors import FsmapError, UsageError
from fsmap.messages import Notice
from fsmap.standards.robots_txt import RobotsTxt
from fsmap.system.textfile import read_text

HERE = Path()


@dataclass(frozen=True)
class Table:
    """Settings of any shape: what is missing, or not of the kind asked for, reads as nothing."""

    data: object = None

    def __getitem__(self, key: str) -> "Table":
        items = self.data.items() if isinstance(self.data, dict) else ()
        return Table(next((value for name, value in items if str(name).lower() == key.lower()), None))  # as Hugo does

    @property
    def text(self) -> str:
        return self.data.strip() if isinstance(self.data, str) and self.data.isprintable() else ""

    def each(self) -> list["Table"]:
        return list(map(Table, self.data)) if isinstance(self.data, list) else [self]


@dataclass
class Files:
    """Reads the files of one project. Only `init` shows the warnings, since other tools' files are not our fault."""

    folder: Path = HERE
    warnings: dict[Path, Notice] = field(default_factory=dict)

    def text(self, path: Path) -> str:
        try:
            return read_text(path, "file") if os.path.lexists(path) else ""
        except UsageError as error:
            self.warnings[path] = messages.INIT_UNREAD_FILE(source=path, problem=error)
            return ""

    def robots(self, path: Path) -> RobotsTxt:
        try:
            return RobotsTxt.read(path)
        except FsmapError as error:
            self.warnings[path] = messages.INIT_UNREAD_FILE(source=path, problem=error)
            return RobotsTxt()

    def table(self, path: Path) -> Table | None:
        """None for a file that is missing, empty or broken."""
        if not (text := self.text(path)).strip():
            return None
        try:
            return Table(_PARSERS[path.suffix](text))
        except (ValueError, SyntaxError, RecursionError) as error:
            problem = " ".join(str(error).split())
            self.warnings[path] = messages.INIT_UNREAD_FILE(source=path, problem=f"It cannot be parsed ({problem}).")
            return None


def _yaml(text: str) -> object:
    import yaml  # which only some projects need

    class PlainYaml(yaml.BaseLoader):
        """Builds only text, lists and tables. What a tag like MkDocs' `!ENV` would compute is nothing."""

    PlainYaml.add_multi_constructor("!", lambda *_: None)
    try:
        return yaml.load(text, PlainYaml)
    except yaml.YAMLError as error:
        raise ValueError(str(error)) from error


def _python_constants(text: str) -> object:
    import ast

    with warnings.catch_warnings(action="ignore"):  # its odd escapes are no concern of ours
        module = ast.parse(text)
    return {
        target.id: statement.value.value
        for statement in module.body
        if isinstance(statement, ast.Assign) and isinstance(statement.value, ast.Constant)
        for target in statement.targets
        if isinstance(target, ast.Name)
    }


_PARSERS: dict[str, Callable[[str], object]] = {
    ".toml": tomllib.loads,
    ".yaml": _yaml,
    ".yml": _yaml,
    ".json": json.loads,
    ".py": _python_constants,
}
