"""Measures and simplifies text for the other modules of this package."""

from turbohtml import Element, Text

from fsmap.pages.fingerprint import patterns

# These are tables for `bytes.translate`.
_NOT_ALPHANUMERIC = bytes(byte for byte in range(128) if not chr(byte).isalnum())
_TO_A_OR_SPACE = bytes(ord("a" if bytes([byte]).isalnum() else " ") for byte in range(256))


def letters_of(text: str) -> str:
    """Return only the letters and digits of the text, in lower case."""
    if text.isascii():  # This way is several times faster.
        return text.encode().translate(None, _NOT_ALPHANUMERIC).decode().lower()
    return "".join(filter(str.isalnum, text)).casefold()


def count_words(text: str) -> int:
    """Count the runs of ASCII letters and digits.

    The hashes ignore white space, so this count is all that distinguishes "in to" from "into".
    """
    return (b" " + text.encode(errors="replace")).translate(_TO_A_OR_SPACE).count(b" a")


def length_of(text: str) -> int:
    """Return the length of the text, not counting spaces, tabs and newlines."""
    return len(text) - text.count(" ") - text.count("\n") - text.count("\t")


def single_spaced(text: str) -> str:
    """Return the text with one space between words, and none at either end."""
    return " ".join(text.split())


def has_a_sentence(text: str, fewest_words: int) -> bool:
    """Return whether the text has a complete sentence of at least `fewest_words` words.

    A Chinese or Japanese sentence counts whatever its length.
    """
    if patterns.CJK_SENTENCE_END.search(text):
        return True
    sentences = patterns.SENTENCE_END.split(text)[:-1]
    return any(len(sentence.split()) >= fewest_words for sentence in sentences)


def is_inside(text: Text, selector: str) -> bool:
    """Return whether any element around the text node matches the selector."""
    return isinstance(text.parent, Element) and text.parent.closest(selector) is not None
