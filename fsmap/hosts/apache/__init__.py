"""Apache 2.4 with `AllowOverride All`: `.htaccess` in any folder."""

import re
from functools import partial

from fsmap.hosts.apache.folders import Folders
from fsmap.hosts.apache.serving import serve
from fsmap.hosts.apache.syntax import decoded
from fsmap.hosts.host import Host, HostConfig, HostFiles, RedirectSyntax
from fsmap.hosts.styles import UNSURE, Style
from fsmap.scan.tally import Tally
from fsmap.settings import Settings


def config_for(settings: Settings, style: Style) -> HostConfig:
    folders = Folders(settings)
    return HostConfig(
        style=style,
        serve=partial(serve, folders),
        affected_files=folders.affected_files,
        check_folder=folders.check,
        literal_sources=folders.literal_sources,
    )


def _read(files: HostFiles, settings: Settings, tally: Tally) -> HostConfig:
    """The server's own configuration may serve `a.html` as /a. Hardly any keeps it from sending /a to /a/."""
    return config_for(settings, UNSURE._replace(indexes=Style().indexes))


def _write(old: str, new: str, origin: str) -> list[str]:
    """`Redirect` would take all that lies below the path too. This cannot take a target that Apache would escape."""
    is_plain = re.fullmatch(r"(?:https?:)?[\w/~.-]+", new, re.ASCII)
    return [f"RedirectMatch 301 {_regex_for(old)} {new}"] if is_plain else []


def _write_rewrite(old: str, new: str, origin: str) -> list[str]:
    """Only such a rule comes before the file's other rewrites."""
    literal = re.sub(r"[%$]", r"\\\g<0>", new)
    condition = f"RewriteCond %{{REQUEST_URI}} {_regex_for(old)}"
    return ["RewriteEngine On", condition, f"RewriteRule ^ {literal} [R=301,NE,L]"]


def _regex_for(path: str) -> str:
    return "^" + re.sub(r"[^\w/~-]", _escaped, decoded(path), flags=re.ASCII) + "$"


def _escaped(character: re.Match[str]) -> str:
    return r"\." if character[0] == "." else rf"\x{ord(character[0]):02x}"


HOST = Host(
    "Apache",
    _read,
    folder_files=[".htaccess"],
    redirect_syntax=RedirectSyntax("the root's .htaccess", [_write, _write_rewrite], ".htaccess"),
)
