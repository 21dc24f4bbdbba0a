"""nginx. Its configuration lies outside the site, so only `--ask-server` can tell what it answers."""

import re
from urllib.parse import unquote

from fsmap.hosts.host import Host, HostConfig, RedirectSyntax
from fsmap.hosts.styles import UNSURE


def _write(old: str, new: str, origin: str) -> list[str]:
    """A location is matched unescaped. One that cannot be written in quotes gets a regex, with its bytes as numbers."""
    path = unquote(old, errors="surrogateescape")
    if re.fullmatch(r"[\w/.~+,=@-]+", path, re.ASCII):
        location = f"= {path}"
    elif path.isprintable() and not set(path) & set('"\\'):
        location = f'= "{path}"'
    else:
        data = path.encode(errors="surrogateescape")
        location = "~ ^" + "".join(chr(byte) if bytes([byte]).isalnum() else f"\\x{byte:02x}" for byte in data) + "$"
    return [f"location {location} {{ return 301 {new}; }}"]


HOST = Host(
    "nginx",
    lambda files, settings, tally: HostConfig(style=UNSURE),
    redirect_syntax=RedirectSyntax("the site's server block", [_write]),
)
