"""Defines one pass of a request through Apache, and the internal redirect that starts another pass."""

import re
from collections.abc import Mapping
from typing import NamedTuple

from fsmap.hosts.apache.syntax import escaped
from fsmap.hosts.responses import Request

DOCUMENT_ROOT = "/document-root"  # This stands for the server's folder, whose real path is unknown.


class InternalRedirect(NamedTuple):
    """The result of a rewrite, which makes the request start again with another path."""

    path: str
    query: str
    place: str
    is_final: bool = False  # whether the rule has the flag `[END]`
    environment: Mapping[str, str | None] = {}  # Apache's variables, with None for an unknown value


class Attempt(NamedTuple):
    """One pass of a request through Apache."""

    request: Request
    path: str  # without percent-encoding
    query: str
    is_final: bool = False  # whether no rule may rewrite it again
    is_subrequest: bool = False  # whether Apache makes it by itself, to look for an index or a fallback
    environment: Mapping[str, str | None] = {"REDIRECT_STATUS": ""}

    def after(self, redirect: InternalRedirect, path: str) -> "Attempt":
        """Return the next pass, after an internal redirect. `path` is the redirect's path, normalised."""
        environment = {f"REDIRECT_{name}": value for name, value in redirect.environment.items()}
        environment["REDIRECT_STATUS"] = "200"
        is_final = self.is_final or redirect.is_final
        return Attempt(self.request, path, redirect.query, is_final, environment=environment)

    def subrequest(self, path: str) -> "Attempt":
        return self._replace(path=path, is_subrequest=True)

    def is_file(self, filename: str) -> bool | None:
        """Return whether a path on the server's disk is a file, or None if it is outside the site."""
        path = self._path_in_site(filename)
        return None if path is None else self.request.files.is_file(path)

    def is_folder(self, filename: str) -> bool | None:
        """Return whether a path on the server's disk is a folder, or None if it is outside the site."""
        path = self._path_in_site(filename + "/")
        if path is None:
            return None
        return path == b"" or self.request.files.is_folder(path.rstrip(b"/"))

    def _path_in_site(self, filename: str) -> bytes | None:
        url_path = re.sub("//+", "/", filename.removeprefix(DOCUMENT_ROOT))
        return self.request.address_of(escaped(url_path))
