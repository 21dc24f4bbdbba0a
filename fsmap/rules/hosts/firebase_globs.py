"""The globs of Firebase, which it takes from minimatch. A wildcard matches no name that starts with a dot."""

import re

from fsmap.rules.hosts.paths import UNSETTLED, PathPattern

_SPECIAL = re.compile(r"[\\*?\[{(!]")
_BRACES = re.compile(r"\{([^{},]*+,[^{}]*+)\}")
_PIECE = re.compile(r"\\.|[@?+*]\(([^()]*+)\)|\[[!^]?+[^\[\]]++\]|\*+|.", re.DOTALL)
_NOT_UNDERSTOOD = re.compile(r"!\(|\([^()]*+\(|\{[^{}]*\.\.|\[\[:")
_NAME = "[^./][^/]*"
_MAX_EXPANSIONS = 256
_MAX_LENGTH = 2000


def glob_pattern(glob: str) -> PathPattern:
    """For a whole path with its first slash. The glob may leave that out."""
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
