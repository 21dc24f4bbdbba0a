"""One segment of a gitignore pattern as a regular expression over bytes, which is how git compares names."""

import re

from pathspec.patterns.gitignore.spec import GitIgnoreSpecPattern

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


def segment_regex(glob: bytes) -> bytes:
    """Raises ValueError, saying what is wrong, for a glob that git could never match."""
    first, *rest = b"".join(map(_piece_regex, _PIECE.finditer(glob))).split(_STAR)
    # Between two stars the first fit is as good as any. Keeping to it spares `*a*a*a*b` endless backtracking.
    middle = b"".join(b"(?>" + _STAR + b"?" + fixed + b")" for fixed in rest[:-1] if fixed)
    return first + middle + (_STAR + rest[-1] if rest else b"")


def _piece_regex(piece: re.Match[bytes]) -> bytes:
    if piece["stray"] == b"[":
        raise ValueError(r"its [ is never closed. Close it, or write \[ for the character itself")
    if piece["stray"]:
        raise ValueError(r"a backslash ends it. Separate folders with /, and write \\ for the character itself")
    if piece["text"]:
        # The x on each side keeps pathspec from reading `!`, `#`, `**` or a space at the edge as special.
        regex: bytes | None = GitIgnoreSpecPattern.pattern_to_regex(b"/x" + piece["text"] + b"x")[0]
        assert regex
        return regex[len(b"^x") : regex.rindex(b"x(?:")]
    # pathspec knows neither [:digit:] nor escapes between brackets, and lets [!a] match a slash.
    members = _MEMBER.sub(_member_regex, piece["members"])
    return b"(?!/)[" + (b"^" if piece["negated"] else b"") + members + b"]"


def _member_regex(member: re.Match[bytes]) -> bytes:
    name, low, high = member.groups()
    if name and name not in _CLASSES:
        raise ValueError(f"[:{name.decode()}:] is not a character class. Try [:alpha:] or [:digit:]")
    if high and high < low:
        raise ValueError("a range between its brackets runs backwards. Put the lower character first")
    return _CLASSES[name] if name else rb"\x%02x-\x%02x" % (ord(low), ord(high or low))
