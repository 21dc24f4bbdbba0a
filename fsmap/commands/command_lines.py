"""Commands for the user to paste, with the arguments that this run was given."""

from collections.abc import Iterator

from fsmap.guess.locate import SettingsSource
from fsmap.settings import Settings
from fsmap.settings.model import key_of
from fsmap.wording import printable, shell_word

HIDDEN = "..."
_MAX_LENGTH = 2000
_FOR_PUBLISHING = ("strict", "require_redirects", "robots_line", "changes", "indexnow_key")


def command_line(command: str, source: SettingsSource, settings: Settings) -> str:
    """`fsmap COMMAND` for the same site. It is ready for a shell, and may be followed by more arguments."""
    words = [shell_word(without_secrets(word, settings)) for word in _options(source)]
    options = " ".join(words) if sum(map(len, words)) <= _MAX_LENGTH else "[the same options]"
    root = without_secrets(str(source.flags.get("root") or ""), settings)
    root = root and "--root " * (command == "explain") + shell_word(f"./{root}" if root.startswith("-") else root)
    return " ".join(filter(None, ("fsmap", command, root, options)))


def without_secrets(text: str, settings: Settings) -> str:
    """Printable, and with neither a URL's password nor the query of `--previous`, which may hold a token."""
    if query := (settings.previous or "").partition("://")[2].partition("?")[2]:
        text = text.replace(f"?{query}", f"?{HIDDEN}")
    return printable(text)


def _options(source: SettingsSource) -> Iterator[str]:
    for field, value in {**source.flags, "config": source.file}.items():
        if value is None or field == "root" or field in _FOR_PUBLISHING:
            continue
        if isinstance(value, bool):
            yield f"--{'' if value else 'no-'}{key_of(field)}"
        else:
            for each in value if isinstance(value, list | tuple) else [value]:
                yield from (f"--{key_of(field)}", str(each))
