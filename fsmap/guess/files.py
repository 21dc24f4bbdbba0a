"""Reads other tools' settings files. A broken file may prevent a guess, but it never stops the run."""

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
    """Wraps parsed settings of any shape. A value that is missing, or has the wrong type, reads as empty."""

    data: object = None

    def __getitem__(self, key: str) -> "Table":
        """Return the value of a key. Letter case is ignored, as it is by Hugo."""
        if isinstance(self.data, dict):
            for name, value in self.data.items():
                if str(name).lower() == key.lower():
                    return Table(value)
        return Table()

    @property
    def text(self) -> str:
        return self.data.strip() if isinstance(self.data, str) and self.data.isprintable() else ""

    def each(self) -> list["Table"]:
        """Return the items of a list. Any other value counts as a list of one."""
        return list(map(Table, self.data)) if isinstance(self.data, list) else [self]


@dataclass
class Files:
    """A reader of one project's files, which collects a warning for each file that it cannot use.

    Only `init` shows the warnings, since a build does not need these files.
    """

    folder: Path = HERE
    warnings: dict[Path, Notice] = field(default_factory=dict)

    def text(self, path: Path) -> str:
        try:
            return read_text(path, "file") if os.path.lexists(path) else ""
        except UsageError as error:
            self.warn(path, str(error))
            return ""

    def robots(self, path: Path) -> RobotsTxt:
        try:
            return RobotsTxt.read(path)
        except FsmapError as error:
            self.warn(path, str(error))
            return RobotsTxt()

    def table(self, path: Path) -> Table | None:
        """Parse a settings file, by its suffix. Return None if it is missing, empty or broken."""
        text = self.text(path)
        if not text.strip():
            return None
        try:
            return Table(_PARSERS[path.suffix](text))
        except (ValueError, SyntaxError, RecursionError) as error:
            problem = " ".join(str(error).split())
            self.warn(path, f"It cannot be parsed ({problem}).")
            return None

    def warn(self, path: Path, problem: str) -> None:
        """Record that a file could not be used."""
        self.warnings[path] = messages.INIT_UNREAD_FILE(source=path, problem=problem)


def _yaml(text: str) -> object:
    import yaml  # It is slow to import, and only some projects need it.

    class PlainYaml(yaml.BaseLoader):
        """Builds only text, lists and tables. A value with a tag, like MkDocs' `!ENV`, becomes None."""

    PlainYaml.add_multi_constructor("!", lambda *_: None)
    try:
        return yaml.load(text, PlainYaml)
    except yaml.YAMLError as error:
        raise ValueError(str(error)) from error


def _python_constants(text: str) -> object:
    """Return the constants, and lists of them, that a Python file assigns at its top level, without running it."""
    import ast

    with warnings.catch_warnings(action="ignore"):  # Invalid escapes in the user's file would print warnings.
        module = ast.parse(text)

    def value_of(node: ast.expr) -> object:
        if isinstance(node, ast.List | ast.Tuple):
            return [value_of(item) for item in node.elts]
        return node.value if isinstance(node, ast.Constant) else None

    constants = {}
    for statement in module.body:
        if isinstance(statement, ast.Assign) and isinstance(statement.value, ast.Constant | ast.List | ast.Tuple):
            for target in statement.targets:
                if isinstance(target, ast.Name):
                    constants[target.id] = value_of(statement.value)
    return constants


_PARSERS: dict[str, Callable[[str], object]] = {
    ".toml": tomllib.loads,
    ".yaml": _yaml,
    ".yml": _yaml,
    ".json": json.loads,
    ".py": _python_constants,
}
