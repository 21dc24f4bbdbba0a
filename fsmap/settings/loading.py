"""Finds the settings file, and gathers the settings: flags beat `FSMAP_*` variables, which beat the file."""

import os
import re
import tomllib
from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple, get_origin

from fsmap.errors import UsageError
from fsmap.settings.model import SettingError, Settings, as_field, key_of
from fsmap.system.progress import Say
from fsmap.system.textfile import read_text

VARIABLE_PREFIX = "FSMAP_"
FILE_VARIABLE = "FSMAP_CONFIG"
_RELATIVE_TO_THE_FILE = {"root", "out", "extra_urls", "previous", "changes", "cache_dir", "state_dir"}
HOW_TO_GIVE = {
    "root": "No web root is given. Name it, as in `fsmap build public`, or set root in fsmap.toml.",
    "base_url": "No base URL is given. Add --base-url https://example.com, or set base-url in fsmap.toml.",
}

SETTINGS_FILE, PYPROJECT = "fsmap.toml", "pyproject.toml"
_OUR_TABLE = re.compile(r"^[ \t]*\[+[ \t]*tool\.fsmap\b", re.MULTILINE)


class Given(NamedTuple):
    field: str
    value: object
    place: str


def load_settings(
    flags: Mapping[str, object], file: Path | None = None, say: Say | None = None, /, **defaults: object
) -> Settings:
    """Gather the settings that are given in the file, the variables and the flags.

    `flags` holds None for each flag that was not given. `defaults` are the command's own.

    A file in a folder above is the last resort, and `say` is told of it. It never stands in for a file that is named
    or is here, whose excludes would be lost.
    """
    named = file or file_in_variable()
    file = named or file_here()
    settings = _settings_from(file, flags, defaults)
    missing = [field for field in ("root", "base_url") if not settings.is_given(field)]
    if not missing or named or any(_from_file(file)):
        return settings
    above = file_above()
    if above is None:
        return settings
    if not is_users_own(above):
        raise UsageError(
            f"{HOW_TO_GIVE[missing[0]]} Passed over {above}, since another user owns it. To use it, name it with "
            "--config."
        )
    if say:
        say(f"Using the settings in {above}.")
    return _settings_from(above, flags, defaults)


def file_in_variable() -> Path | None:
    text = os.environ.get(FILE_VARIABLE, "").strip()
    return Path(os.path.expanduser(text)) if text else None


def _settings_from(file: Path | None, flags: Mapping[str, object], defaults: Mapping[str, object]) -> Settings:
    values = dict(defaults)
    places: dict[str, str] = {}
    exclude_places: dict[str, str] = {}
    for field, value, place in (*_from_file(file), *_from_variables(), *_from_flags(flags)):
        earlier = values.get(field)
        values[field] = [*_as_list(earlier), *_as_list(value)] if field == "exclude" and earlier else value
        places[key_of(field)] = place
        if field == "exclude":
            exclude_places |= dict.fromkeys(map(str, _as_list(value)), place.rpartition(": ")[0] or place)
    try:
        return Settings(**values).with_exclude_places(exclude_places).found_in(file.parent if file else Path())
    except SettingError as error:
        key, _, inner_key = error.key.partition(".")
        if key not in places:
            raise UsageError(str(error)) from None
        raise UsageError(f"{places[key]}{f'.{inner_key}' if inner_key else ''}: {error.problem}") from None


def repeats(field: str) -> bool:
    return get_origin(Settings.model_fields[field].annotation) is tuple


def _as_list(value: object) -> list[object]:
    return list(value) if isinstance(value, list | tuple) else [value]


def _from_flags(flags: Mapping[str, object]) -> Iterator[Given]:
    for field, value in flags.items():
        if value is not None:
            yield Given(field, value, "ROOT" if field == "root" else f"--{key_of(field)}")


def _from_variables() -> Iterator[Given]:
    for name, text in sorted(os.environ.items()):
        if not (name.startswith(VARIABLE_PREFIX) and text.strip()):
            continue
        field, value = as_field(name.removeprefix(VARIABLE_PREFIX), text.strip())
        if field in Settings.model_fields:
            if repeats(field):
                items = text.splitlines() if "\n" in text else re.split(r"[,\s]", text)
                value = [item.strip() for item in items if item.strip()]
            yield Given(field, value, name)


def _from_file(path: Path | None) -> Iterator[Given]:
    if not path:
        return
    text = read_text(path, "settings file")
    seen = set()
    for key, given in _table(path, text).items():
        field, value = as_field(key, given)
        place = f"{path}:{_line_of(key, text)}: {key}"
        if field in seen:
            raise UsageError(f"{place}: it is set twice, in two spellings. Keep one.")
        seen.add(field)
        if field in _RELATIVE_TO_THE_FILE and isinstance(value, str) and value.strip() and "://" not in value:
            value = _beside(path, value)
        yield Given(field, _mounts_beside(path, value) if field == "mount" else value, place)


def _mounts_beside(file: Path, value: object) -> object:
    """With each folder relative to the settings file. What is not understood is left for `Settings` to refuse."""

    def beside(folder: object) -> object:
        return _beside(file, folder) if isinstance(folder, str) and folder.strip() else folder

    if isinstance(value, dict):
        return {prefix: beside(folder) for prefix, folder in value.items()}
    pairs = (each.split("=", 1) if isinstance(each, str) and "=" in each else each for each in _as_list(value))
    return [(each[0], beside(each[1])) if isinstance(each, list) and len(each) == 2 else each for each in pairs]


def _beside(file: Path, path: str) -> str:
    return os.fspath(file.parent / os.path.expanduser(path.strip()))


def _table(path: Path, text: str) -> dict[str, Any]:
    try:
        document = tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        raise UsageError(
            f'{path} is not valid TOML: {error}. Write each setting as key = "text", with / in paths.'
        ) from None
    tools = document.get("tool")
    table = tools.get("fsmap") if isinstance(tools, dict) else None
    if isinstance(table, dict):
        return table
    return {} if path.name == PYPROJECT else document


def _line_of(key: str, text: str) -> int:
    start = max(text.find("[tool.fsmap"), 0)
    pattern = re.compile(rf"""^[ \t]*\[*(?:tool\.fsmap\.)?["']?{re.escape(key)}["']?[ \t]*[=.\]]""", re.MULTILINE)
    found = pattern.search(text, start)
    return text.count("\n", 0, found.start() if found else start) + 1


def file_here() -> Path | None:
    return next((path for path in map(Path, (SETTINGS_FILE, PYPROJECT)) if path.exists()), None)


def file_above() -> Path | None:
    """The nearest with settings for fsmap, up to the top of the repository, or else of the file system."""
    folder = Path()
    for _ in Path.cwd().parents:
        if os.path.lexists(folder / ".git"):
            break
        folder /= os.pardir
        if os.path.exists(folder / SETTINGS_FILE):
            return folder / SETTINGS_FILE
        with suppress(UsageError):
            if _OUR_TABLE.search(read_text(folder / PYPROJECT, "settings file")):
                return folder / PYPROJECT
    return None


def is_users_own(file: Path) -> bool:
    """Whether the user owns the file.

    Anyone can leave a file, or a link to one, in a shared folder such as /tmp. Windows has no owners to compare.
    """
    return not hasattr(os, "geteuid") or file.stat().st_uid == file.lstat().st_uid == os.geteuid()
