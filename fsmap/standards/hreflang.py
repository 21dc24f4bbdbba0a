"""Checks hreflang codes, and suggests a fix for those that are wrong.

Google takes a two-letter language (ISO 639-1), then optionally a script (ISO 15924), then optionally a country
(ISO 3166-1). That is fewer codes than the language tags of BCP 47, which HTML allows.
"""

import re
from functools import cache, lru_cache
from itertools import product
from string import ascii_lowercase
from typing import Any, NamedTuple

_DEFAULT = "x-default"
_SHAPE = re.compile(
    r"(?P<language>[a-z]{2,3})(-(?P<script>[a-z]{4}))?(-(?P<region>[a-z]{2}|\d{3}))?", re.IGNORECASE | re.ASCII
)
_TAG_SHAPE = re.compile(r"[a-z]{2,3}(-[a-z\d]{1,8})*", re.IGNORECASE | re.ASCII)
# BCP 47 allows these regions, but ISO 3166-1 only reserves them.
_NOT_COUNTRIES = frozenset({"aa", "ac", "cp", "cq", "dg", "ea", "eu", "ez", "ic", "ta", "un", "zz"})
# People often write these for a language. Most are the code of the country that speaks it.
_MEANT_LANGUAGES = {"cn": "zh", "cz": "cs", "dk": "da", "fil": "tl", "gr": "el", "jp": "ja", "ua": "uk", "vn": "vi"}
_MEANT_REGIONS = {"uk": "gb"}


class CodeProblem(NamedTuple):
    """The reason why Google does not accept an hreflang code."""

    code: str
    is_language_tag: bool  # If so, the code is valid in HTML, and its only fault is that Google ignores it.
    fix: str  # This is the code to use instead, or is empty if none can be guessed.

    def __str__(self) -> str:
        """Return a message like `'en-UK' is not a language code (use en-GB)`."""
        problem = "is a code that Google ignores" if self.is_language_tag else "is not a language code"
        advice = f" (use {self.fix})" if self.fix else ""
        return f"{self.code!r} {problem}{advice}"


@lru_cache(maxsize=1024)
def problem_with(code: str) -> CodeProblem | None:
    """Return what is wrong with an hreflang code, or None if Google accepts it. Letter case does not matter."""
    if _google_accepts(code):
        return None
    return CodeProblem(code, _is_language_tag(code), _fix_for(code))


def is_well_formed(code: str) -> bool:
    """Return whether the code is `x-default`, or a valid tag of the form `language[-Script][-REGION]`.

    A deprecated subtag is not valid, and nor is a redundant script, as in `en-Latn`.
    """
    if code.lower() == _DEFAULT:
        return True
    return bool(_SHAPE.fullmatch(code) and _registry().check(code))


def in_usual_case(code: str) -> str:
    """Return the code in its conventional letter case, like `zh-Hant-TW`."""
    return str(_registry().tag(code).format)


def _registry() -> Any:
    """Return IANA's registry of subtags. It is imported late, since the import takes longer than a small build."""
    from language_tags import tags

    return tags


def _google_accepts(code: str) -> bool:
    shape = _SHAPE.fullmatch(code)
    if not shape:
        return code.lower() == _DEFAULT
    language, script, region = shape.group("language", "script", "region")
    if len(language) != 2 or not _is_current(language, "language"):
        return False
    if script and not _is_current(script, "script"):
        return False
    return not region or _is_country(region)


def _is_current(subtag: str, kind: str) -> bool:
    """Return whether the registry has the subtag, and has not deprecated it."""
    record = _registry().type(subtag, kind)
    return bool(record and not record.deprecated)


def _is_country(region: str) -> bool:
    return region.isalpha() and region.lower() not in _NOT_COUNTRIES and _is_current(region, "region")


def _is_language_tag(code: str) -> bool:
    """Return whether the code is a BCP 47 language tag, even one that is deprecated or has a needless script."""
    if not _TAG_SHAPE.fullmatch(code):
        return False
    tag = _registry().tag(code)
    harmless = (tag.ERR_DEPRECATED, tag.ERR_SUBTAG_DEPRECATED, tag.ERR_SUPPRESS_SCRIPT)
    return all(error.code in harmless for error in tag.errors)


def _fix_for(code: str) -> str:
    """Return the code that was probably meant, without the subtags that Google ignores, or "" if there is none."""
    written = re.split(r"[-_\s]+", code.strip().lower())
    if written in (["default"], ["x", "default"]):
        return _DEFAULT
    fix = _meant_language(written[0])
    for subtag in written[1:]:
        if len(subtag) == 1:  # An extension follows, in which two letters are not a country.
            break
        longer_fix = f"{fix}-{_MEANT_REGIONS.get(subtag, subtag)}"
        if _google_accepts(longer_fix):
            fix = longer_fix
    return in_usual_case(fix) if _google_accepts(fix) else ""


def _meant_language(word: str) -> str:
    """Return the language code that `word` probably means, or `word` itself if there is no better guess.

    The word may be a deprecated code (`iw`), a common mistake (`jp`) or a language's name (`english`).
    """
    language = _registry().language(word)
    if language and language.preferred:
        return str(language.preferred.format)
    if word in _MEANT_LANGUAGES:
        return _MEANT_LANGUAGES[word]
    if len(word) > 3:
        return _languages_by_name().get(word, word)
    return word


@cache
def _languages_by_name() -> dict[str, str]:
    """Return a table from the name of each language to its two-letter code, such as from `english` to `en`."""
    codes = {}
    for first, second in product(ascii_lowercase, repeat=2):
        language = _registry().language(first + second)
        if language and not language.deprecated:
            for name in language.description:
                codes[name.lower()] = language.format
    return codes
