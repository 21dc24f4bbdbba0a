"""Models Apache 2.4 with `AllowOverride All`, which obeys an `.htaccess` file in any folder.

`syntax.py` and `sections.py` parse a file, and `folders.py` combines the files that apply in a folder. `serving.py`
answers a request, with the help of `access.py`, `aliases.py` and the `rewrite` package.
"""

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
    """Return the configuration of a server that obeys `.htaccess` files, and has this URL style."""
    folders = Folders(settings)
    return HostConfig(
        style=style,
        serve=partial(serve, folders),
        affected_files=folders.affected_files,
        check_folder=folders.check,
        literal_sources=folders.literal_sources,
    )


def _read(files: HostFiles, settings: Settings, tally: Tally) -> HostConfig:
    # The server's own configuration may serve `a.html` at /a, but it hardly ever stops the redirect from /a to /a/.
    return config_for(settings, UNSURE._replace(indexes=Style().indexes))


def _write_redirect_match(old: str, new: str, origin: str) -> list[str]:
    """Return a `RedirectMatch` line, or an empty list if Apache would alter the target by escaping it.

    A plain `Redirect` would match everything below the path too.
    """
    is_left_unescaped = re.fullmatch(r"(?:https?:)?[\w/~.-]+", new, re.ASCII)  # Apache would alter any other target.
    return [f"RedirectMatch 301 {_regex_for(old)} {new}"] if is_left_unescaped else []


def _write_rewrite(old: str, new: str, origin: str) -> list[str]:
    """Return the lines of a redirect that uses `RewriteRule`.

    Unlike a `RedirectMatch`, this can take priority over the rewrite rules that are already in the file.
    """
    target = re.sub(r"[%$]", r"\\\g<0>", new)
    condition = f"RewriteCond %{{REQUEST_URI}} {_regex_for(old)}"
    return ["RewriteEngine On", condition, f"RewriteRule ^ {target} [R=301,NE,L]"]


def _regex_for(path: str) -> str:
    return "^" + re.sub(r"[^\w/~-]", _escape_for_regex, decoded(path), flags=re.ASCII) + "$"


def _escape_for_regex(character: re.Match[str]) -> str:
    return r"\." if character[0] == "." else rf"\x{ord(character[0]):02x}"


HOST = Host(
    "Apache",
    _read,
    folder_files=[".htaccess"],
    redirect_syntax=RedirectSyntax(
        where="the root's .htaccess", writers=[_write_redirect_match, _write_rewrite], file=".htaccess"
    ),
)
