"""Converts the globs of minimatch, which Firebase uses, into patterns."""

import re

from fsmap.hosts.patterns import UNKNOWN_PATTERN, PathPattern

_SPECIAL_CHARACTER = re.compile(r"[\\*?\[{(!]")
_BRACES = re.compile(r"\{([^{},]*+,[^{}]*+)\}")
# A token is an escape, a list of choices such as `@(a|b)`, a character class, a run of stars, or one character.
_TOKEN = re.compile(r"\\.|[@?+*]\((?P<choices>[^()]*+)\)|\[[!^]?+[^\[\]]++\]|\*+|.", re.DOTALL)
# These are not supported: `!(a)`, nested lists of choices, ranges such as `{1..3}`, and classes such as `[[:alpha:]]`.
_UNSUPPORTED = re.compile(r"!\(|\([^()]*+\(|\{[^{}]*\.\.|\[\[:")
_VISIBLE_NAME = "[^./][^/]*"  # A wildcard never matches a name that starts with a dot.
_MAX_EXPANSIONS = 256
_MAX_LENGTH = 2000


def is_literal(glob: str) -> bool:
    """Return whether the glob has no wildcard or other special syntax."""
    return not _SPECIAL_CHARACTER.search(glob)


def glob_pattern(glob: str) -> PathPattern:
    """Return a pattern that matches a whole path as the glob does. The glob may omit the path's leading slash."""
    is_negated = glob.startswith("!")
    glob = "/" + glob.removeprefix("!").removeprefix("./").lstrip("/")
    first_special = _SPECIAL_CHARACTER.search(glob)
    if not first_special:
        return PathPattern(glob, "^$" if glob.endswith("/") else "^/?$", is_negated=is_negated)
    if len(glob) > _MAX_LENGTH or _UNSUPPORTED.search(glob):
        return UNKNOWN_PATTERN

    literal_start = glob[: glob.rfind("/", 0, first_special.start())]
    expansions = _expand_braces(glob.removeprefix(literal_start))
    if not expansions:
        return UNKNOWN_PATTERN
    alternatives = "|".join(map(_path_regex, expansions))
    return PathPattern(literal_start, f"^(?:{alternatives})$", is_negated=is_negated)


def _expand_braces(glob: str) -> list[str]:
    """Expand a glob's braces, so that `x{a,b}` gives `xa` and `xb`. Return [] if there would be too many globs."""
    expanded: list[str] = []
    pending = [glob]
    while pending:
        if len(expanded) + len(pending) > _MAX_EXPANSIONS:
            return []
        current = pending.pop()
        braces = _BRACES.search(current)
        if braces:
            for choice in braces[1].split(","):
                pending.append(current[: braces.start()] + choice + current[braces.end() :])
        else:
            expanded.append(current)
    return expanded


def _path_regex(glob: str) -> str:
    """Return the regex for a glob that has no braces."""
    any_folders = f"(?:{_VISIBLE_NAME}/)*"
    *folders, name = re.split("/+", glob)
    regex = ""
    for folder in folders:
        regex += any_folders if folder == "**" else f"{_segment_regex(folder)}/"
    if name == "**":
        regex += f"{any_folders}(?:{_VISIBLE_NAME})?"
    elif name:
        regex += f"{_segment_regex(name)}/?"
    return regex


def _segment_regex(segment: str) -> str:
    """Return the regex for the part of a glob between two slashes."""
    after_stars = segment.lstrip("*")
    starts_with_wildcard = segment.startswith("*") and not after_stars.startswith("(")
    if not starts_with_wildcard:
        return _TOKEN.sub(_token_regex, segment)
    regex = f"(?:{_VISIBLE_NAME})"
    if after_stars and not after_stars.startswith("."):
        regex += "?"  # The star may match nothing, since the name will still be neither empty nor hidden.
    return regex + _TOKEN.sub(_token_regex, after_stars)


def _token_regex(token: re.Match[str]) -> str:
    text = token[0]
    if token["choices"] is not None:
        choices = [_TOKEN.sub(_token_regex, choice) for choice in token["choices"].split("|")]
        quantifier = "" if text[0] == "@" else text[0]
        return f"(?:{'|'.join(choices)}){quantifier}"
    if text.startswith(("[!", "[^")):
        return f"[^/{text[2:]}"
    if text.startswith("[") and len(text) > 1:
        return text
    if text.startswith("*"):
        return "[^/]*"
    if text == "?":
        return "[^/]"
    return re.escape(text[-1])
