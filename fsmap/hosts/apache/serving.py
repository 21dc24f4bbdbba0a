"""Takes a request through Apache's steps: find the file, check access, rewrite, redirect, and find the index."""

from typing import NamedTuple
from urllib.parse import urljoin

from fsmap.hosts.apache.access import refusal_of
from fsmap.hosts.apache.attempt import DOCUMENT_ROOT, Attempt, InternalRedirect
from fsmap.hosts.apache.folders import FolderConfig, Folders
from fsmap.hosts.apache.rewrite.apply import apply_rewrites
from fsmap.hosts.apache.syntax import Directive, decoded, escaped
from fsmap.hosts.headers import skip_by_headers
from fsmap.hosts.responses import NOT_FOUND, REDIRECTS, UNKNOWN, Request, Response, serve_file
from fsmap.standards.urls import resolve

_MAX_INTERNAL_REDIRECTS = 10
_SCRIPTS = (b".php", b".cgi", b".pl", b".py")  # A script answers for any path below its own.


class _Location(NamedTuple):
    """Where a URL's path leads on disk."""

    path: bytes  # the deepest folder that exists, and the next segment if there is one
    path_info: str  # the segments after that
    name: str  # the last segment of `path`, which is empty if that ends with a slash
    is_folder: bool
    config: FolderConfig


def serve(folders: Folders, request: Request) -> Response:
    """Return Apache's response to a request, after any internal redirects."""
    if "%2f" in request.path.lower():
        return NOT_FOUND
    attempt = Attempt(request, _normalised(decoded(request.path)), request.query)
    first_rewrite_place = ""
    for _ in range(_MAX_INTERNAL_REDIRECTS + 1):
        outcome = _answer(folders, attempt)
        if isinstance(outcome, Response):
            if first_rewrite_place and outcome.status == 200:
                return outcome._replace(place=first_rewrite_place)
            return outcome
        first_rewrite_place = first_rewrite_place or outcome.place
        attempt = attempt.after(outcome, _normalised(decoded(outcome.path)))
    return Response(500, first_rewrite_place, cause="the host's rewrite rules loop")


def _normalised(path: str) -> str:
    """Return the path without repeated slashes, and with its `.` and `..` segments resolved."""
    if "//" not in path and "/." not in path:
        return path
    segments: list[str] = []
    for segment in path.split("/"):
        if segment == "..":
            del segments[-1:]
        elif segment not in ("", "."):
            segments.append(segment)
    if path.endswith(("/", "/.", "/..")):
        segments.append("")
    return "/" + "/".join(segments)


def _answer(folders: Folders, attempt: Attempt) -> Response | InternalRedirect:
    """Return the outcome of one pass through Apache."""
    request = attempt.request
    base_path = request.base_path.decode("latin-1")
    if not attempt.path.startswith(base_path):
        if attempt.path == base_path[:-1]:
            return request.redirect(301, escaped(base_path))
        return Response(UNKNOWN)

    location = _locate(folders, request, attempt.path[len(base_path) :])
    config = location.config
    if config.unreadable:
        return Response(403, config.unreadable.name, cause="it may need a login, since its rules cannot be read")
    if config.access.entries:
        refusal = refusal_of(request, config.access, location.name)
        if refusal:
            return refusal

    filename = DOCUMENT_ROOT + base_path + location.path.decode("latin-1")
    rewritten = apply_rewrites(config.rewrites, attempt, filename, location.path_info)
    if isinstance(rewritten, Response):
        return rewritten

    # mod_alias and mod_dir still see the old path, so their redirects take precedence over an internal redirect.
    query = rewritten.query if rewritten else attempt.query
    alias_response = _alias_response(attempt, config, query)
    if alias_response:
        return alias_response
    lacks_slash = location.is_folder and location.name != "" and request.style.indexes.usual != "bare"
    if lacks_slash and config.adds_slash:
        return Response(301, target=_absolute_url(request, escaped(attempt.path) + "/", query))
    if rewritten:
        return rewritten

    if location.is_folder and not lacks_slash and not attempt.is_subrequest:
        return _serve_index(folders, attempt, config)
    return _serve_file(folders, attempt, location)


def _locate(folders: Folders, request: Request, address: str) -> _Location:
    """Walk a path down the site's folders as far as they exist, and return where it ends.

    `address` is a URL's decoded path, relative to the base URL.
    """
    files = request.files
    segments = address.encode("latin-1").split(b"/")
    folder = b""
    while len(segments) > 1 and files.is_folder(folder + segments[0]):
        folder += segments.pop(0) + b"/"
    name = segments[0]
    path_info = address[len(folder) + len(name) :]

    path = folder + name
    is_folder = not name
    if name and not path_info and not files.is_file(path) and files.is_folder(path):
        is_folder = True
        folder = path + b"/"  # A folder's own `.htaccess` applies even to its URL without the slash.
    config = folders.config(files.rule_files(folder))

    if config.has_multi_views and not is_folder and not files.is_file(path) and files.is_file(path + b".html"):
        path += b".html"
        name += b".html"
    return _Location(path, path_info, name.decode("latin-1"), is_folder, config)


def _alias_response(attempt: Attempt, config: FolderConfig, query: str) -> Response | None:
    """Return the response of the first `Redirect` line that applies, or None if none does."""
    for aliases in config.aliases:
        for position, surely_matches in aliases.index.matching(attempt.path):
            alias = aliases.lines[position]
            matches = True if surely_matches and alias.is_sure else None
            if not attempt.request.rule_applies(matches, alias.place):
                continue
            target = alias.target_for(attempt.path) if alias.status in REDIRECTS else None
            if target is None:
                return Response(alias.status, alias.place)
            kept_query = "" if "?" in target else query
            return Response(alias.status, alias.place, _absolute_url(attempt.request, target, kept_query))
    return None


def _absolute_url(request: Request, target: str, query: str) -> str:
    reference = f"{target.partition('#')[0]}?{query}" if query else target
    return resolve(reference, request.url) or target


def _serve_index(folders: Folders, attempt: Attempt, config: FolderConfig) -> Response | InternalRedirect:
    """Answer a request for a folder, by trying each of its index names in a subrequest."""
    names = folders.index_names if config.index_names is None else config.index_names
    folder_path = attempt.path.removesuffix("/") + "/"
    failure = NOT_FOUND  # the response if no name succeeds
    for name in names:
        index_path = folder_path + name.decode("latin-1")
        outcome = _answer(folders, attempt.subrequest(index_path))
        if isinstance(outcome, InternalRedirect):
            if attempt.is_file(DOCUMENT_ROOT + index_path):
                return outcome
        elif outcome.status in (200, UNKNOWN, *REDIRECTS):
            return outcome
        elif outcome == NOT_FOUND:
            if config.fallback and name == names[-1] and failure == NOT_FOUND:
                return _serve_fallback(folders, attempt, config.fallback)
        elif outcome.status != 404 or failure == NOT_FOUND:  # A 404 never hides an earlier error.
            failure = outcome
    return failure


def _serve_file(folders: Folders, attempt: Attempt, location: _Location) -> Response | InternalRedirect:
    """Answer a request that was not redirected: with the file, a refusal, the fallback page or a 404.

    The response also records whether its headers keep the page out of search engines.
    """
    request = attempt.request
    config = location.config
    name = location.name
    response = NOT_FOUND
    if request.files.is_file(location.path):
        if not location.path_info or location.path.endswith(_SCRIPTS):
            response = Response(200, file=location.path)
    elif not attempt.is_subrequest:
        # The server's own configuration cannot be seen, so the URL style may find a file where `.htaccess` does not.
        if request.style.files.leads_to("bare") or request.style.files.leads_to("slash"):
            response = serve_file(request, escaped(attempt.path), ())
        if response.file:  # That file's own name decides who may see it.
            name = response.file.rpartition(b"/")[2].decode("latin-1")
            response = refusal_of(request, config.access, name) or response
        elif config.fallback and not location.is_folder:
            return _serve_fallback(folders, attempt, config.fallback)

    edits = []
    for (edit, is_sure), surely_matches in config.headers.matching(name):
        edits.append((edit, is_sure and surely_matches))
    if edits and (response.file or not attempt.is_subrequest):
        return response._replace(by_headers=skip_by_headers(request.url, edits, request.ignored_places))
    return response


def _serve_fallback(folders: Folders, attempt: Attempt, fallback: Directive) -> Response | InternalRedirect:
    """Answer with the page that `FallbackResource` names. If that page is missing too, Apache answers 500."""
    fallback_path = _normalised(urljoin(attempt.path, fallback.words[0]))
    outcome = _answer(folders, attempt.subrequest(fallback_path))
    if isinstance(outcome, InternalRedirect) or outcome.status not in (200, 404):
        return outcome
    if outcome.file:
        return outcome._replace(place=fallback.place)
    return Response(500, fallback.place)
