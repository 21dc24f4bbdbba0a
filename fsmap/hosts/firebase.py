"""Firebase Hosting: `firebase.json`, whose globs are those of minimatch."""

import json
import os
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path
from urllib.parse import unquote

from fsmap import messages
from fsmap.hosts.files import Fields, checked, json_in, not_uploaded_skip
from fsmap.hosts.headers import edits_in_list
from fsmap.hosts.host import Host, HostConfig, HostFiles, RedirectSyntax, Sign
from fsmap.hosts.path_index import PathIndex
from fsmap.hosts.patterns import UNSETTLED, PathPattern
from fsmap.hosts.placeholders import placeholder_pattern, with_placeholders
from fsmap.hosts.responses import UNKNOWN
from fsmap.hosts.routes import Route
from fsmap.hosts.styles import Spellings, Style
from fsmap.scan.rulefiles import RuleFile, Where
from fsmap.scan.skips import Skip
from fsmap.scan.tally import Tally
from fsmap.settings import Settings
from fsmap.standards.urls import encode_path
from fsmap.system.textfile import name_bytes

_CAPTURE = re.compile(r"(?:^|/):")

_SPECIAL = re.compile(r"[\\*?\[{(!]")
_BRACES = re.compile(r"\{([^{},]*+,[^{}]*+)\}")
_PIECE = re.compile(r"\\.|[@?+*]\(([^()]*+)\)|\[[!^]?+[^\[\]]++\]|\*+|.", re.DOTALL)
_NOT_UNDERSTOOD = re.compile(r"!\(|\([^()]*+\(|\{[^{}]*\.\.|\[\[:")
_NAME = "[^./][^/]*"
_MAX_EXPANSIONS = 256
_MAX_LENGTH = 2000


def _read(files: HostFiles, settings: Settings, tally: Tally) -> HostConfig:
    if not (file := files.get("firebase.json")):
        return HostConfig(style=_style(None, None))
    document = json_in(file, tally)
    sites = _sites_in(document)
    if not (site := _own_site(sites, file, settings)):
        tally.tell(messages.FIREBASE_NO_SITE)
        site = Fields({}, document.place, tally)
    return HostConfig(
        [*_routes(site, tally)],
        _style(site.switch("cleanUrls"), site.switch("trailingSlash")),
        [folder for each in sites if (folder := each.text("public"))],
        _not_uploaded(site, file, tally),
        paths_to_match=lambda request: [unquote(request.path)],
    )


def _sites_in(document: Fields) -> list[Fields]:
    is_list = isinstance(document.values.get("hosting"), list)
    return document.tables("hosting") if is_list else [document.table("hosting")]


def _own_site(sites: list[Fields], file: RuleFile, settings: Settings) -> Fields | None:
    """Return the only site, or else the one whose `public` is the web root."""
    home = os.path.dirname(file.name) if file.input.where is Where.PATH else settings.root
    at_root = (each for each in sites if _is_same(os.path.join(home, each.text("public")), settings.root))
    return sites[0] if len(sites) == 1 else next(at_root, None)


def _list_at(files: HostFiles, settings: Settings) -> list[str | int]:
    file = files.get("firebase.json")
    document = json_in(file, Tally()) if file else None
    hosting = document.values.get("hosting") if document else None
    if not (file and document and isinstance(hosting, list)):
        return ["hosting", "redirects"]
    site = _own_site(_sites_in(document), file, settings)
    return ["hosting", hosting.index(site), "redirects"] if site else []


def _is_same(folder: str, root: Path) -> bool:
    return os.path.abspath(folder) == os.path.abspath(root)


def _style(is_clean: bool | None, has_slash: bool | None) -> Style:
    clean = "slash" if has_slash else "bare"
    files = Spellings("keep", is_stated=is_clean is not None)
    if is_clean:
        files = Spellings(clean, {"keep": clean}, is_stated=True) if has_slash is None else Spellings.only(clean, True)
    index = "bare" if has_slash is False else "slash"
    others = {"keep": clean if is_clean else "keep", "slash": index, "bare": clean if is_clean else index}
    return Style(files, Spellings(index, others, is_stated=has_slash is not None or bool(is_clean)))


def _routes(site: Fields, tally: Tally) -> Iterator[Route]:
    for block in site.tables("headers"):
        if (edits := edits_in_list(block)) and (pattern := _pattern_of(block, tally)):
            yield Route(pattern, headers=edits, is_last=False)
    for rule in site.tables("redirects"):
        if route := _redirect(rule, tally):
            yield route
    for rule in site.tables("rewrites"):
        if pattern := _pattern_of(rule, tally):
            target = rule.text("destination")  # or else a function answers, which may be with anything
            yield Route(pattern, 200 if target else UNKNOWN, target, rule.place, beats_files=False)


def _redirect(rule: Fields, tally: Tally) -> Route | None:
    """Its source has placeholders only if its destination has one."""
    status, target = rule.status("type", 301), rule.text("destination")
    source, has_placeholder = rule.text("glob") or rule.text("source"), _CAPTURE.search(target)
    if has_placeholder and ":" in source:
        with suppress(ValueError):  # it may be a glob all the same
            with_groups, names = placeholder_pattern("/" + source.strip("/"), "/?$")
            filled = with_placeholders(target, names, drops_slash=True)
            return Route(checked(with_groups, rule.place, tally), status, filled, rule.place)
    pattern = _pattern_of(rule, tally)
    filled = with_placeholders(target, [], drops_slash=True) if has_placeholder and not source else target
    path = source.removesuffix("{,/}")
    literal = encode_path(name_bytes(path)) if path.startswith("/") and not _SPECIAL.search(path) else ""
    return pattern and Route(pattern, status, filled, rule.place, source=literal)


def _pattern_of(rule: Fields, tally: Tally) -> PathPattern | None:
    if source := rule.text("glob") or rule.text("source"):
        return checked(_glob_pattern(source), rule.place, tally)
    if regex := rule.text("regex"):  # The emulator searches, but only a whole match is sure on the host too.
        whole = f"^(?:{regex})$" if "|" in regex else f"^{regex.removeprefix('^')}$"
        return checked(PathPattern.of_regex(whole), rule.place, tally)
    rule.warn("the rule has neither source nor regex")
    return None


def _not_uploaded(site: Fields, file: RuleFile, tally: Tally) -> Callable[[bytes], Skip | None] | None:
    """A glob must match a file's whole path from `public`, so neither `d` nor `/d/**` ignores anything in `d/`."""
    if not (globs := [glob for glob in site.texts("ignore") if not glob.startswith(("!", "/"))]):
        return None
    first, lines = int(site.place.rpartition(":")[2]), dict[str, int]()
    for number, line in enumerate(file.data.decode(errors="replace").splitlines()[first - 1 :], first):
        for text in line.split('"')[1::2]:
            lines.setdefault(text, number)
    skips = [not_uploaded_skip(glob, f"{file.name}:{lines.get(glob, first)}") for glob in globs]
    index = PathIndex([checked(_glob_pattern(g), skip.place, tally) for g, skip in zip(globs, skips, strict=True)])

    def not_uploaded(path: bytes) -> Skip | None:
        matches = [] if path.endswith(b"/") else index.matching(f"/{path.decode(errors='replace')}")
        return next((skips[position] for position, is_sure in matches if is_sure), None)

    return not_uploaded


def _glob_pattern(glob: str) -> PathPattern:
    """For a whole path, whose first slash the glob may omit. A wildcard takes no name that starts with a dot."""
    is_negated = glob.startswith("!")
    glob = "/" + glob.removeprefix("!").removeprefix("./").lstrip("/")
    if not (special := _SPECIAL.search(glob)):
        return PathPattern(glob, "^$" if glob.endswith("/") else "^/?$", is_negated=is_negated)
    if len(glob) > _MAX_LENGTH or _NOT_UNDERSTOOD.search(glob):
        return UNSETTLED
    start = glob[: glob.rfind("/", 0, special.start())]
    if not (globs := _expanded(glob.removeprefix(start))):
        return UNSETTLED
    return PathPattern(start, f"^(?:{'|'.join(map(_path_regex, globs))})$", is_negated=is_negated)


def _expanded(glob: str) -> list[str]:
    """`a` and `b` for `{a,b}`. None at all if there would be too many."""
    done: list[str] = []
    waiting = [glob]
    while waiting:
        if len(done) + len(waiting) > _MAX_EXPANSIONS:
            return []
        if braces := _BRACES.search(each := waiting.pop()):
            waiting += [each[: braces.start()] + choice + each[braces.end() :] for choice in braces[1].split(",")]
        else:
            done.append(each)
    return done


def _path_regex(glob: str) -> str:
    *folders, name = re.split("/+", glob)
    front = "".join(f"(?:{_NAME}/)*" if step == "**" else f"{_step_regex(step)}/" for step in folders)
    if name == "**":
        return f"{front}(?:{_NAME}/)*(?:{_NAME})?"
    return f"{front}{_step_regex(name)}/?" if name else front


def _step_regex(step: str) -> str:
    rest = step.lstrip("*")
    if rest == step or rest.startswith("("):
        return _PIECE.sub(_piece_regex, step)
    return f"(?:{_NAME}){'?' if rest and rest[0] != '.' else ''}{_PIECE.sub(_piece_regex, rest)}"


def _piece_regex(piece: re.Match[str]) -> str:
    text = piece[0]
    if piece[1] is not None:
        choices = "|".join(_PIECE.sub(_piece_regex, choice) for choice in piece[1].split("|"))
        return f"(?:{choices}){text[0].strip('@')}"
    if text.startswith("[") and len(text) > 1:
        return f"[^/{text[2:]}" if text[1] in "!^" else text
    return {"*": "[^/]*", "?": "[^/]"}.get(text[0]) or re.escape(text[-1])


def _write(old: str, new: str, origin: str) -> list[str]:
    """Write a glob, which takes `/a/` as well as `/a`. A name with any of a glob's special characters gets none."""
    path = unquote(old).removesuffix("/")
    is_plain = path and not _SPECIAL.search(path) and not set(path) & set(":)]},+@|")
    source = path + "{,/}" if old.endswith("/") else path
    return [json.dumps({"source": source, "destination": new, "type": 301})] if is_plain else []


def _write_regex(old: str, new: str, origin: str) -> list[str]:
    """Write a regex, which takes just the one spelling."""
    regex = "^" + re.sub(r"[\\^$.|?*+()\[\]{}]", r"\\\g<0>", unquote(old)) + "$"
    return [json.dumps({"regex": regex, "destination": new, "type": 301})]


HOST = Host(
    "Firebase",
    _read,
    project_files=["firebase.json"],
    signs=[Sign("firebase.json", r"\bhosting\b")],
    redirect_syntax=RedirectSyntax(
        'the list "redirects" under "hosting" in firebase.json', [_write, _write_regex], "firebase.json", _list_at
    ),
)
