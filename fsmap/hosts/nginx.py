"""Models nginx. Its configuration is outside the site, so only `--ask-server` can tell what it answers."""

import re
from urllib.parse import unquote

from fsmap.hosts.host import Host, HostConfig, RedirectSyntax
from fsmap.hosts.styles import UNSURE


def _write(old: str, new: str, origin: str) -> list[str]:
    """Write a `location` block, which nginx matches against the decoded path."""
    path = unquote(old, errors="surrogateescape")
    if re.fullmatch(r"[\w/.~+,=@-]+", path, re.ASCII):
        location = f"= {path}"
    elif path.isprintable() and not set(path) & set('"\\'):
        location = f'= "{path}"'
    else:  # The path cannot be written in quotes, so it needs a regex.
        regex = "".join(map(_regex_for_byte, path.encode(errors="surrogateescape")))
        location = f"~ ^{regex}$"
    return [f"location {location} {{ return 301 {new}; }}"]


def _regex_for_byte(byte: int) -> str:
    return chr(byte) if bytes([byte]).isalnum() else rf"\x{byte:02x}"


HOST = Host(
    "nginx",
    lambda files, settings, tally: HostConfig(style=UNSURE),
    redirect_syntax=RedirectSyntax(where="the site's server block", writers=[_write]),
)
