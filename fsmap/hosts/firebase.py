"""Models Firebase Hosting, which is configured by `firebase.json`."""

import json
import os
import re
from collections.abc import Callable, Iterator
from urllib.parse import unquote

from fsmap import messages
from fsmap.hosts.files import Fields, check_pattern, json_in, not_uploaded_skip
from fsmap.hosts.globs import glob_pattern, is_literal
from fsmap.hosts.headers import edits_in_list
from fsmap.hosts.host import Host, HostConfig, HostFiles, RedirectSyntax, Sign
from fsmap.hosts.path_index import PathIndex
from fsmap.hosts.patterns import PathPattern
from fsmap.hosts.placeholders import placeholder_pattern, with_placeholders
from fsmap.hosts.responses import UNKNOWN
from fsmap.hosts.routes import Route, Target
from fsmap.hosts.styles import Spellings, Style
from fsmap.scan.rulefiles import RuleFile, Where
from fsmap.scan.skips import Skip
from fsmap.scan.tally import Tally
from fsmap.settings import Settings
from fsmap.standards.urls import encode_path
from fsmap.system.textfile import name_bytes

_FILE = "firebase.json"
_PLACEHOLDER = re.compile(r"(?:^|/):")
_ENCODED_DELIMITER = re.compile("%(?:23|25|2F|3A|3F|5C)", re.IGNORECASE)  # These are the characters #%/:?\ encoded.


def _read(files: HostFiles, settings: Settings, tally: Tally) -> HostConfig:
    file = files.get(_FILE)
    if not file:
        return HostConfig(style=_style(clean_urls=None, trailing_slash=None))
    document = json_in(file, tally)
    sites = _sites_in(document)
    site = _own_site(sites, file, settings)
    if not site:
        tally.report(messages.FIREBASE_NO_SITE)
        site = Fields({}, document.place, tally)

    routes = list(_routes(site, tally))
    style = _style(site.boolean("cleanUrls"), site.boolean("trailingSlash"))
    public_folders = [each.text("public") for each in sites]
    return HostConfig(
        routes,
        style,
        published_folders=[folder for folder in public_folders if folder],
        not_uploaded=_not_uploaded(site, file, tally),
        paths_to_match=lambda request: [unquote(request.path)],
    )


def _sites_in(document: Fields) -> list[Fields]:
    if isinstance(document.values.get("hosting"), list):
        return document.tables("hosting")
    return [document.table("hosting")]


def _own_site(sites: list[Fields], file: RuleFile, settings: Settings) -> Fields | None:
    """Return the entry of `hosting` that configures the site being scanned, or None if no entry does.

    That is the only entry, or else the one whose `public` folder is the web root.
    """
    if len(sites) == 1:
        return sites[0]
    project_folder = os.path.dirname(file.name) if file.input.where is Where.PATH else settings.root
    for site in sites:
        public_folder = os.path.join(project_folder, site.text("public"))
        if os.path.abspath(public_folder) == os.path.abspath(settings.root):
            return site
    return None


def _style(clean_urls: bool | None, trailing_slash: bool | None) -> Style:
    """Return the URL style for Firebase's `cleanUrls` and `trailingSlash`. Each is None if the file omits it."""
    index_spelling = "bare" if trailing_slash is False else "slash"
    if not clean_urls:
        other_spellings = {"keep": "keep", "slash": index_spelling, "bare": index_spelling}
        return Style(
            files=Spellings("keep", is_stated=clean_urls is not None),
            indexes=Spellings(index_spelling, other_spellings, is_stated=trailing_slash is not None),
        )

    clean_spelling = "slash" if trailing_slash else "bare"
    if trailing_slash is None:
        files = Spellings(clean_spelling, {"keep": clean_spelling}, is_stated=True)
    else:
        files = Spellings.only(clean_spelling, is_stated=True)
    other_spellings = {"keep": clean_spelling, "slash": index_spelling, "bare": clean_spelling}
    return Style(files, Spellings(index_spelling, other_spellings, is_stated=True))


def _routes(site: Fields, tally: Tally) -> Iterator[Route]:
    for block in site.tables("headers"):
        edits = edits_in_list(block)
        pattern = _pattern_of(block, tally) if edits else None
        if pattern:
            yield Route(pattern, headers=edits, is_last=False)

    for rule in site.tables("redirects"):
        route = _redirect(rule, tally)
        if route:
            yield route

    for rule in site.tables("rewrites"):
        pattern = _pattern_of(rule, tally)
        if pattern:
            target = rule.text("destination")
            status = 200 if target else UNKNOWN  # With no destination a function answers, and it may answer anything.
            yield Route(pattern, status, target, rule.place, beats_files=False)


def _redirect(rule: Fields, tally: Tally) -> Route | None:
    """Return the route for an item of `redirects`, or None if it has neither a glob nor a regex.

    A `:name` in the source is a placeholder only if the destination has a placeholder too. Otherwise the source is read
    as a glob.
    """
    status = rule.status("type", 301)
    destination = rule.text("destination")
    source = rule.text("glob") or rule.text("source")
    has_placeholder = _PLACEHOLDER.search(destination)
    target: Target = destination

    if has_placeholder and ":" in source:
        try:
            source_pattern, names = placeholder_pattern("/" + source.strip("/"), "/?$")
        except ValueError:
            pass  # The source may still be valid as a glob.
        else:
            check_pattern(source_pattern, rule.place, tally)
            target = with_placeholders(destination, names, drops_slash=True)
            return Route(source_pattern, status, target, rule.place)

    pattern = _pattern_of(rule, tally)
    if not pattern:
        return None
    if has_placeholder and not source:  # The placeholders refer to the groups of the rule's `regex`.
        target = with_placeholders(destination, [], drops_slash=True)
    path = source.removesuffix("{,/}")
    literal_source = encode_path(name_bytes(path)) if path.startswith("/") and is_literal(path) else ""
    return Route(pattern, status, target, rule.place, source=literal_source)


def _pattern_of(rule: Fields, tally: Tally) -> PathPattern | None:
    """Return the pattern for a rule's glob or regex, or None if it has neither."""
    glob = rule.text("glob") or rule.text("source")
    if glob:
        pattern = glob_pattern(glob)
    else:
        regex = rule.text("regex")
        if not regex:
            rule.warn("the rule needs a `source` or a `regex`")
            return None
        # The emulator matches any part of the path, but only a match of the whole path is certain on the host too.
        anchored = f"^(?:{regex})$" if "|" in regex else f"^{regex.removeprefix('^')}$"
        pattern = PathPattern.of_regex(anchored)
    check_pattern(pattern, rule.place, tally)
    return pattern


def _not_uploaded(site: Fields, file: RuleFile, tally: Tally) -> Callable[[bytes], Skip | None] | None:
    """Return a function that gives a `Skip` for each file that the site's `ignore` list matches.

    The function is for `HostConfig.not_uploaded`. Return None instead if the list has no usable glob. A glob must match
    a file's whole path below `public`, so neither `d` nor `/d/**` ignores anything in `d/`.
    """
    globs = [glob for glob in site.texts("ignore") if not glob.startswith(("!", "/"))]
    if not globs:
        return None
    site_line = int(site.place.rpartition(":")[2])
    line_numbers = _line_numbers_of_strings(file, site_line)
    patterns = []
    skips = []
    for glob in globs:
        place = f"{file.name}:{line_numbers.get(glob, site_line)}"
        pattern = glob_pattern(glob)
        check_pattern(pattern, place, tally)
        patterns.append(pattern)
        skips.append(not_uploaded_skip(glob, place))
    index = PathIndex(patterns)

    def not_uploaded(path: bytes) -> Skip | None:
        if path.endswith(b"/"):
            return None
        for position, is_sure in index.matching("/" + path.decode(errors="replace")):
            if is_sure:
                return skips[position]
        return None

    return not_uploaded


def _line_numbers_of_strings(file: RuleFile, first_line: int) -> dict[str, int]:
    """Return the line on which each JSON string first occurs, from `first_line` on."""
    lines = file.data.decode(errors="replace").splitlines()
    line_numbers: dict[str, int] = {}
    for number, line in enumerate(lines[first_line - 1 :], first_line):
        for string in line.split('"')[1::2]:
            line_numbers.setdefault(string, number)
    return line_numbers


def _write_glob(old: str, new: str, origin: str) -> list[str]:
    """Return a redirect rule whose source is a glob. If `old` is `/a/`, the glob matches `/a` too.

    Return an empty list if `old` is `/`, or has a character that is special in a glob.
    """
    path = unquote(old).removesuffix("/")
    if not path or not is_literal(path) or set(path) & set(":)]},+@|"):
        return []
    source = path + "{,/}" if old.endswith("/") else path
    return [json.dumps({"source": source, "destination": _destination(new), "type": 301})]


def _write_regex(old: str, new: str, origin: str) -> list[str]:
    """Return a redirect rule whose source is a regex that matches exactly the path `old`."""
    regex = "^" + re.sub(r"[\\^$.|?*+()\[\]{}]", r"\\\g<0>", unquote(old)) + "$"
    return [json.dumps({"regex": regex, "destination": _destination(new), "type": 301})]


def _destination(target: str) -> str:
    """Return the target with its path decoded, since Firebase's emulator would encode each `%` in it again.

    The path stays encoded if decoding it would change its meaning.
    """
    path = re.split("[?#]", target)[0]
    decoded = unquote(path, errors="surrogateescape")
    if _ENCODED_DELIMITER.search(path) or not decoded.isprintable():
        return target
    return decoded + target.removeprefix(path)


def _keys_to_redirects(files: HostFiles, settings: Settings) -> list[str | int]:
    """Return the JSON path of this site's `redirects` list, like `["hosting", 1, "redirects"]`.

    Return an empty list if `hosting` is a list, and none of its entries is for this site.
    """
    if _FILE in files:
        document = json_in(files[_FILE], Tally())
        hosting = document.values.get("hosting")
        if isinstance(hosting, list):
            site = _own_site(_sites_in(document), files[_FILE], settings)
            return ["hosting", hosting.index(site), "redirects"] if site else []
    return ["hosting", "redirects"]


HOST = Host(
    "Firebase",
    _read,
    project_files=[_FILE],
    signs=[Sign(_FILE, r"\bhosting\b")],
    redirect_syntax=RedirectSyntax(
        where=f'the list "redirects" under "hosting" in {_FILE}',
        writers=[_write_glob, _write_regex],
        file=_FILE,
        list_at=_keys_to_redirects,
        must_exist=True,
    ),
)
