"""`DirectoryIndex`: which file stands for a folder."""

from itertools import takewhile

from fsmap.rules.hosts.apache.sections import ConfigSection


def index_names_in(sections: list[ConfigSection]) -> tuple[bytes, ...] | None:
    """None if the file does not say. Where it is unclear there are none, and each page is listed by its own name."""
    lines = [each for section in sections for each in section.directives if each.name == "directoryindex"]
    if not lines:
        return None
    if not all(line.is_sure and line in sections[0].directives for line in lines):
        return ()
    names: list[str] = []
    for words in (line.words for line in lines):
        names = [] if [word.lower() for word in words] == ["disabled"] else names + words
    return tuple(name.encode("latin-1") for name in takewhile(lambda name: not {"/", "?"} & set(name), names))
