"""Translates the wildcards of a gitignore pattern into regular expressions that cannot backtrack for long.

A segment is the part of a pattern between two slashes. pathspec translates its plain text, `*` and `?`. Brackets are
translated here, because pathspec knows neither `[:digit:]` nor escapes in brackets, and lets `[!a]` match a slash.
"""

import re

from pathspec.patterns.gitignore.spec import GitIgnoreSpecPattern

_ANY_FOLDERS = rb"(?:[^/]+/)*"
_ESCAPE = re.compile(rb"\\(.)", re.DOTALL)
_SPECIAL = re.compile(rb"[*?\[\\]")
_WILDCARD_OR_ESCAPE = re.compile(rb"[*?]|\\.", re.DOTALL)

_PIECE = re.compile(
    rb"\[(?P<negated>[!^]?+)(?P<members>\]?+(?>(?:\[:\w+:\]|\\.|[^\]\\])*))\]"
    rb"|(?P<text>(?:\\.|[^\[\\])+)|(?P<stray>.)",
    re.DOTALL,
)
_MEMBER = re.compile(rb"\[:(\w+):\]|\\?(.)(?:-\\?(.))?", re.DOTALL)
_CLASSES = {
    b"alnum": rb"a-zA-Z0-9",
    b"alpha": rb"a-zA-Z",
    b"blank": rb" \t",
    b"cntrl": rb"\x00-\x1f\x7f",
    b"digit": rb"0-9",
    b"graph": rb"!-~",
    b"lower": rb"a-z",
    b"print": rb" -~",
    b"punct": rb"!-/:-@\[-`{-~",
    b"space": rb" \t\n\r",
    b"upper": rb"A-Z",
    b"xdigit": rb"0-9a-fA-F",
}
_STAR = rb"[^/]*"


def is_any_depth(segment: bytes) -> bool:
    """Return whether the segment is `**`, which stands for any number of folders."""
    return len(segment) > 1 and not segment.strip(b"*")


def plain_name_in(segment: bytes) -> bytes | None:
    """Return the only name that a segment matches, or None if it has a wildcard."""
    if _SPECIAL.search(_ESCAPE.sub(b"", segment)):
        return None
    return _ESCAPE.sub(rb"\1", segment)


def needles_in(segment: bytes) -> tuple[bytes, ...]:
    """Return the literal substrings that any match of the segment must contain, once it has a slash on each side.

    For example, `a*.html` gives `/a` and `.html/`.
    """
    without_brackets = b"".join(piece["text"] or b"*" for piece in _PIECE.finditer(b"/" + segment + b"/"))
    return tuple(run for run in _WILDCARD_OR_ESCAPE.split(without_brackets) if run.strip(b"/"))


def folders_regex(segments: list[bytes]) -> bytes:
    """Return the regex that matches a folder's path against these segments. The path must end in a slash."""
    regexes = [_ANY_FOLDERS if is_any_depth(segment) else segment_regex(segment) + b"/" for segment in segments]
    return _without_backtracking(b"".join(regexes), _ANY_FOLDERS)


def segment_regex(segment: bytes) -> bytes:
    """Return the regex for one segment.

    Raises ValueError, saying what is wrong, for a segment that git could never match.
    """
    regex = b"".join(map(_piece_regex, _PIECE.finditer(segment)))
    return _without_backtracking(regex, _STAR)


def _without_backtracking(regex: bytes, wildcard: bytes) -> bytes:
    """Return the regex with atomic groups, so that it never retries the text between two `wildcard`s.

    The earliest match of that text is as good as any. Trying later ones would take minutes for `*a*a*a*b` or
    `**/a/**/a/**/b`.
    """
    first, *rest = regex.split(wildcard)
    if not rest:
        return first
    *middle, last = rest
    atomic_groups = b"".join(b"(?>" + wildcard + b"?" + fixed + b")" for fixed in middle if fixed)
    return first + atomic_groups + wildcard + last


def _piece_regex(piece: re.Match[bytes]) -> bytes:
    """Return the regex for one part of a segment: a bracket expression like `[a-z]`, or text without brackets."""
    if piece["stray"] == b"[":
        raise ValueError(r"its [ is never closed. Close it, or write \[ for the character itself")
    if piece["stray"]:
        raise ValueError(r"it ends in a backslash. Separate folders with /, and write \\ for the character itself")
    if piece["text"]:
        # The x on each side keeps pathspec from reading `!`, `#`, `**` or a space at the edge as special.
        regex: bytes | None = GitIgnoreSpecPattern.pattern_to_regex(b"/x" + piece["text"] + b"x")[0]
        assert regex
        return regex[len(b"^x") : regex.rindex(b"x(?:")]
    negation = b"^" if piece["negated"] else b""
    members = _MEMBER.sub(_member_regex, piece["members"])
    return b"(?!/)[" + negation + members + b"]"


def _member_regex(member: re.Match[bytes]) -> bytes:
    """Return the regex for a character, a range or a class like `[:digit:]`, for use in brackets."""
    class_name, low, high = member.groups()
    if class_name:
        if class_name not in _CLASSES:
            raise ValueError(f"[:{class_name.decode()}:] is not a character class. Try [:alpha:] or [:digit:]")
        return _CLASSES[class_name]
    if high and high < low:
        raise ValueError("a range between its brackets runs backwards. Put the lower character first")
    return rb"\x%02x-\x%02x" % (ord(low), ord(high or low))
