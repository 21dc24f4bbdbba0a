"""Finds the settings file and gathers the settings. Flags override `FSMAP_*` variables, which override the file."""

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
# In a settings file, these paths are relative to the file.
_PATH_FIELDS = {"root", "out", "extra_urls", "previous", "changes", "cache_dir", "state_dir"}
HOW_TO_GIVE = {
    "root": "No web root is given. Name it, as in `fsmap build public`, or set root in fsmap.toml.",
    "base_url": "No base URL is given. Add --base-url https://example.com, or set base-url in fsmap.toml.",
}

SETTINGS_FILE = "fsmap.toml"
PYPROJECT = "pyproject.toml"
_FSMAP_TABLE = re.compile(r"^[ \t]*\[+[ \t]*tool\.fsmap\b", re.MULTILINE)


class _GivenValue(NamedTuple):
    field: str
    value: object
    place: str  # where the user gave it: "--gzip", "FSMAP_GZIP" or "fsmap.toml:3: gzip"


def load_settings(
    flags: Mapping[str, object], file: Path | None = None, say: Say | None = None, /, **defaults: object
) -> Settings:
    """Gather the settings that are given in the file, the environment variables and the flags.

    `flags` holds None for each flag that was not given. `defaults` are the command's own default values.

    If the root or the base URL is still missing, a settings file in a parent folder is used, and that is reported
    through `say`. This does not happen if a file was named, or if one in the working folder has settings, since that
    file's excludes would be lost.
    """
    named_file = file or file_in_variable()
    file = named_file or _file_in_working_folder()
    settings = _settings_from(file, flags, defaults)
    missing = [field for field in ("root", "base_url") if not settings.is_given(field)]
    if not missing or named_file or any(_from_file(file)):
        return settings

    parent_file = _file_in_parent_folder()
    if parent_file is None:
        return settings
    if not _is_owned_by_user(parent_file):
        raise UsageError(
            f"{HOW_TO_GIVE[missing[0]]} Ignored {parent_file}, since another user owns it. To use it, name it with "
            "--config."
        )
    if say:
        say(f"Using the settings in {parent_file}.")
    return _settings_from(parent_file, flags, defaults)


def file_in_variable() -> Path | None:
    """Return the settings file that FSMAP_CONFIG names, if it is set."""
    text = os.environ.get(FILE_VARIABLE, "").strip()
    return Path(os.path.expanduser(text)) if text else None


def is_list_setting(field: str) -> bool:
    """Return whether a setting is a list, so that its flag can be repeated."""
    return get_origin(Settings.model_fields[field].annotation) is tuple


def _settings_from(file: Path | None, flags: Mapping[str, object], defaults: Mapping[str, object]) -> Settings:
    """Combine the defaults, the file, the environment variables and the flags into one `Settings`.

    Each overrides those before it, except that the `exclude` patterns of all are combined.
    """
    values = dict(defaults)
    places: dict[str, str] = {}
    exclude_places: dict[str, str] = {}
    for field, value, place in (*_from_file(file), *_from_variables(), *_from_flags(flags)):
        if field == "exclude":
            place_without_key = place.rpartition(": ")[0] or place
            for pattern in _as_list(value):
                exclude_places[str(pattern)] = place_without_key
            if values.get(field):
                value = _as_list(values[field]) + _as_list(value)
        values[field] = value
        places[key_of(field)] = place

    try:
        settings = Settings(**values)
    except SettingError as error:
        raise UsageError(_message_with_place(error, places)) from None
    return settings.with_exclude_places(exclude_places).with_folder(file.parent if file else Path())


def _message_with_place(error: SettingError, places: Mapping[str, str]) -> str:
    """Return an error's message, starting with the flag, the variable or the line that gave the wrong value."""
    key, _, inner_key = error.key.partition(".")
    if key not in places:
        return str(error)
    if inner_key:
        return f"{places[key]}.{inner_key}: {error.problem}"
    return f"{places[key]}: {error.problem}"


def _as_list(value: object) -> list[object]:
    return list(value) if isinstance(value, list | tuple) else [value]


def _from_flags(flags: Mapping[str, object]) -> Iterator[_GivenValue]:
    for field, value in flags.items():
        if value is not None:
            place = "ROOT" if field == "root" else f"--{key_of(field)}"
            yield _GivenValue(field, value, place)


def _from_variables() -> Iterator[_GivenValue]:
    for name, text in sorted(os.environ.items()):
        if not name.startswith(VARIABLE_PREFIX) or not text.strip():
            continue
        field, value = as_field(name.removeprefix(VARIABLE_PREFIX), text.strip())
        if field not in Settings.model_fields:
            continue
        if is_list_setting(field):
            value = _split_list(text)
        yield _GivenValue(field, value, name)


def _split_list(text: str) -> list[str]:
    """Split a variable's text into lines, or at commas and spaces if it has only one line."""
    items = text.splitlines() if "\n" in text else re.split(r"[,\s]", text)
    return [item.strip() for item in items if item.strip()]


def _from_file(file: Path | None) -> Iterator[_GivenValue]:
    if not file:
        return
    text = read_text(file, "settings file")
    seen = set()
    for key, written_value in _settings_table(file, text).items():
        field, value = as_field(key, written_value)
        place = f"{file}:{_line_of(key, text)}: {key}"
        if field in seen:
            raise UsageError(f"{place}: it is set twice, in two spellings. Keep one.")
        seen.add(field)
        is_url = isinstance(value, str) and "://" in value
        if field in _PATH_FIELDS and not is_url:
            value = _resolve_path(value, file.parent)
        elif field == "mount":
            value = _resolve_mounts(value, file.parent)
        yield _GivenValue(field, value, place)


def _resolve_path(value: object, folder: Path) -> object:
    """Join a path to the settings file's folder. Any other value is left as it is, for `Settings` to refuse."""
    if not isinstance(value, str) or not value.strip():
        return value
    return os.fspath(folder / os.path.expanduser(value.strip()))


def _resolve_mounts(value: object, folder: Path) -> object:
    """Join each mounted path to the settings file's folder. Mounts are a table, pairs, or PREFIX=DIR strings."""
    if isinstance(value, dict):
        return {prefix: _resolve_path(path, folder) for prefix, path in value.items()}
    mounts = []
    for mount in _as_list(value):
        if isinstance(mount, str) and "=" in mount:
            mount = mount.split("=", 1)
        if isinstance(mount, list) and len(mount) == 2:
            prefix, path = mount
            mount = (prefix, _resolve_path(path, folder))
        mounts.append(mount)
    return mounts


def _settings_table(file: Path, text: str) -> dict[str, Any]:
    """Return the `[tool.fsmap]` table of a TOML file.

    If there is none, return the whole document, or {} if the file is pyproject.toml.
    """
    try:
        document = tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        raise UsageError(
            f'{file} is not valid TOML: {error}. Write each setting as key = "text", with / in paths.'
        ) from None
    tools = document.get("tool")
    table = tools.get("fsmap") if isinstance(tools, dict) else None
    if isinstance(table, dict):
        return table
    return {} if file.name == PYPROJECT else document


def _line_of(key: str, text: str) -> int:
    """Return the number of the line that sets a key, or else that of the line where fsmap's settings start."""
    table_start = max(text.find("[tool.fsmap"), 0)
    pattern = re.compile(rf"""^[ \t]*\[*(?:tool\.fsmap\.)?["']?{re.escape(key)}["']?[ \t]*[=.\]]""", re.MULTILINE)
    match = pattern.search(text, table_start)
    position = match.start() if match else table_start
    return text.count("\n", 0, position) + 1


def _file_in_working_folder() -> Path | None:
    for file in (Path(SETTINGS_FILE), Path(PYPROJECT)):
        if file.exists():
            return file
    return None


def _file_in_parent_folder() -> Path | None:
    """Return the nearest file above the working folder that has fsmap's settings, within the repository if any."""
    folder = Path()
    for _ in Path.cwd().parents:
        if os.path.lexists(folder / ".git"):
            break
        folder /= os.pardir
        if os.path.exists(folder / SETTINGS_FILE):
            return folder / SETTINGS_FILE
        with suppress(UsageError):
            if _FSMAP_TABLE.search(read_text(folder / PYPROJECT, "settings file")):
                return folder / PYPROJECT
    return None


def _is_owned_by_user(file: Path) -> bool:
    """Return whether the user owns the file, and also the link if it is reached through one.

    Anyone can leave a file, or a link to one, in a shared folder such as /tmp.
    """
    if not hasattr(os, "geteuid"):  # Windows has no owners to compare.
        return True
    return file.stat().st_uid == file.lstat().st_uid == os.geteuid()
