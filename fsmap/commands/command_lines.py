"""Writes commands for the user to paste, with the arguments that this run was given."""

from collections.abc import Iterator

from fsmap.guess.locate import SettingsSource
from fsmap.settings import Settings
from fsmap.settings.model import key_of
from fsmap.wording import printable, shell_word

HIDDEN = "..."  # what is shown in place of a secret
_MAX_OPTIONS_LENGTH = 2000
_PUBLISHING_SETTINGS = ("strict", "require_redirects", "robots_line", "changes", "indexnow_key")  # never repeated


def command_line(command: str, source: SettingsSource, settings: Settings) -> str:
    """Return `fsmap COMMAND` for the same site, quoted for a shell. More arguments may be added to its end."""
    words = ["fsmap", command]

    root = without_secrets(str(source.flags.get("root") or ""), settings)
    if root:
        if command == "explain":  # Its argument is the file to explain.
            words.append("--root")
        if root.startswith("-"):  # It would be read as a flag.
            root = f"./{root}"
        words.append(shell_word(root))

    options = [shell_word(without_secrets(word, settings)) for word in _option_words(source)]
    if sum(map(len, options)) <= _MAX_OPTIONS_LENGTH:
        words += options
    else:
        words.append("[the same options]")
    return " ".join(words)


def without_secrets(text: str, settings: Settings) -> str:
    """Return printable text with no URL's password, and without the query of `--previous`, which may hold a token."""
    after_scheme = (settings.previous or "").partition("://")[2]
    query = after_scheme.partition("?")[2]
    if query:
        text = text.replace(f"?{query}", f"?{HIDDEN}")
    return printable(text)


def _option_words(source: SettingsSource) -> Iterator[str]:
    """Yield the flags that this run was given, each followed by its value."""
    given = {**source.flags, "config": source.file}
    for field, value in given.items():
        if value is None or field == "root" or field in _PUBLISHING_SETTINGS:
            continue
        key = key_of(field)
        if value is True:
            yield f"--{key}"
        elif value is False:
            yield f"--no-{key}"
        elif isinstance(value, list | tuple):
            for item in value:
                yield from (f"--{key}", str(item))
        else:
            yield from (f"--{key}", str(value))
