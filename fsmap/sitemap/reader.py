"""Reads any tool's sitemap, XML or text, one entry at a time. It expands no entities and fetches nothing."""

import codecs
import io
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from enum import Enum, auto
from itertools import chain
from xml.parsers import expat

from fsmap.errors import FsmapError
from fsmap.system.textfile import MEGABYTE

XML_SPACE = " \t\r\n"
ENTRY_NAMES = {"urlset": "url", "sitemapindex": "sitemap"}  # by the name of the root

# An entry is held in memory whole. These limits are well above a page with the 1,000 images that it may list.
_MAX_ENTRY_BYTES = 4 * MEGABYTE
_MAX_ENTRY_ELEMENTS = 20_000
_MAX_NAMESPACE_LENGTH = 500

_SNIFFED_BYTES = 1024
_HTML = re.compile(rb"(?:<!--.*?-->\s*)?<(?:!doctype\s+html|html|head|body)\b", re.IGNORECASE | re.DOTALL)
_OPEN_REFERENCE = re.compile(rb"&[^\s&;<>]*\Z")
_NOT_A_URI = re.compile(
    r"""[^\w.~!$&'()*+,;=:@/?#%-] | %(?![\da-f]{2})  # a character that is not allowed
    | ^(?![a-z][a-z\d+.-]*:) [^/:]*:                 # a bad scheme
    | ^\w+://[^/:]*: (?!\d+(?:/|$))                  # a bad port""",
    re.ASCII | re.IGNORECASE | re.VERBOSE,
)
_URL_START = re.compile(r"\s*(?:https?:)?/", re.IGNORECASE)
_NOT_UTF_8 = re.compile("[\0\udc80-\udcff]")


class Damage(Enum):
    """The ways in which a file can fail to be a sitemap."""

    EMPTY = auto()
    ENCODING = auto()
    ENTITIES = auto()
    ESCAPING = auto()
    MALFORMED = auto()
    NOT_A_SITEMAP = auto()


class DamagedError(FsmapError):
    """The content cannot be read as a sitemap. The message gives only the cause, and the caller adds the rest."""

    def __init__(self, damage: Damage, cause: str, line: int | None = None) -> None:
        super().__init__(f"{cause} (line {line})" if line else cause)
        self.damage = damage
        self.cause = cause
        self.line = line


@dataclass(slots=True)
class Element:
    """One XML element, with the number of the line on which it starts."""

    name: str
    line: int
    namespace: str = ""
    attributes: dict[str, str] = field(default_factory=dict)  # a name with a namespace is "namespace}name"
    text: str = ""
    children: list["Element"] = field(default_factory=list)

    def value(self, name: str) -> str:
        """Return the stripped text of the first child with this name, or "" if there is none."""
        for child in self.children:
            if child.name == name and child.namespace == self.namespace:
                return child.text.strip(XML_SPACE)
        return ""


@dataclass
class Sitemap:
    """A sitemap that is open for reading.

    A text sitemap is given the shape of an XML one. Stray text between the entries comes as an element with no name.
    """

    root: Element
    content: Iterator[Element]  # the root's children, which are read as they are asked for
    is_text: bool = False
    encoding: str | None = None  # from the XML declaration

    @property
    def is_index(self) -> bool:
        return self.root.name == "sitemapindex"


def open_sitemap(chunks: Iterable[bytes]) -> Sitemap:
    """Read a sitemap as far as its root element. Raises `DamagedError` if it does not start like a sitemap.

    Damage further on is raised by `Sitemap.content`, once that has yielded the entries before it.
    """
    chunks = iter(chunks)
    head = b""
    for chunk in chunks:
        head += chunk
        if len(head) >= _SNIFFED_BYTES:
            break
    all_chunks = chain([head], chunks)

    start = head.removeprefix(codecs.BOM_UTF8).lstrip()
    if _HTML.match(start):
        raise DamagedError(Damage.NOT_A_SITEMAP, "it is an HTML page")
    if not start.startswith(b"<"):
        return Sitemap(Element("urlset", 1), _text_entries(all_chunks), is_text=True)
    parser = _XmlParser()
    elements = parser.elements(all_chunks)
    root = next(elements)
    return Sitemap(root, elements, encoding=parser.encoding)


def _text_entries(chunks: Iterable[bytes]) -> Iterator[Element]:
    """Yield a `url` element for each line of a text sitemap."""
    has_text = False
    has_url = False
    for number, line in _numbered_lines(chunks):
        if _NOT_UTF_8.search(line):
            raise DamagedError(Damage.ENCODING, "it is not UTF-8 text", number)
        has_text = True
        if not has_url and _URL_START.match(line):
            has_url = True
        yield Element("url", number, children=[Element("loc", number, text=line)])
    if not has_text:
        raise DamagedError(Damage.EMPTY, "it is empty")
    if not has_url:
        raise DamagedError(Damage.NOT_A_SITEMAP, "it is neither XML nor a list of URLs")


def _numbered_lines(chunks: Iterable[bytes]) -> Iterator[tuple[int, str]]:
    """Yield the number and text of each line that is not blank."""
    utf_8 = codecs.getincrementaldecoder("utf-8-sig")("surrogateescape")
    decoder = io.IncrementalNewlineDecoder(utf_8, translate=True)
    number = 1
    unfinished = ""
    for chunk in chunks:
        *lines, unfinished = (unfinished + decoder.decode(chunk)).split("\n")
        for line in lines:
            if line.strip():
                yield number, line
            number += 1
        if len(unfinished) > _MAX_ENTRY_BYTES:
            raise DamagedError(Damage.NOT_A_SITEMAP, f"a line is over {_MAX_ENTRY_BYTES // MEGABYTE} MB long", number)
    last_line = unfinished + decoder.decode(b"", final=True)
    if last_line.strip():
        yield number, last_line


class _XmlParser:
    """A streaming parser that builds one entry at a time, and refuses XML that could use much time or memory."""

    def __init__(self) -> None:
        self.encoding: str | None = None
        self._open: list[Element] = []  # the elements that have started and not ended, from the root down
        self._ready: list[Element] = []  # the elements that are waiting to be yielded
        self._bytes_fed = 0
        self._entry_start = 0  # the offset in bytes of the current entry
        self._entry_elements = 0  # how many elements it has so far
        self._recent_bytes = b""  # the last chunk and a little before it, which help to explain an error
        self._expat = expat.ParserCreate(namespace_separator="}")
        self._expat.buffer_text = True
        self._expat.XmlDeclHandler = self._declaration
        self._expat.StartDoctypeDeclHandler = self._doctype
        self._expat.SkippedEntityHandler = self._unknown_entity
        self._expat.StartNamespaceDeclHandler = self._namespace
        self._expat.StartElementHandler = self._start
        self._expat.EndElementHandler = self._end
        self._expat.CharacterDataHandler = self._text

    def elements(self, chunks: Iterable[bytes]) -> Iterator[Element]:
        """Yield the root as soon as it starts, and then each of its children as it ends."""
        for chunk in chain(filter(None, chunks), [b""]):
            try:
                self._feed(chunk)
            except DamagedError:
                yield from self._ready
                raise
            yield from self._ready
            self._ready.clear()

    def _feed(self, chunk: bytes) -> None:
        """Parse one more chunk. An empty chunk marks the end of the file."""
        self._recent_bytes = self._recent_bytes[-_SNIFFED_BYTES:] + chunk
        self._bytes_fed += len(chunk)
        try:
            self._expat.Parse(chunk, not chunk)
        except expat.ExpatError as error:
            raise self._explained(error, at_end=not chunk) from error
        except (LookupError, ValueError) as error:  # Expat raises these for an encoding that it does not support.
            raise DamagedError(Damage.ENCODING, f"its encoding is {self.encoding}", 1) from error
        is_between_entries = len(self._open) < 2
        if is_between_entries:
            self._entry_start = max(self._entry_start, self._expat.CurrentByteIndex)  # Expat's index can be -1.
        if self._bytes_fed - self._entry_start > _MAX_ENTRY_BYTES:
            raise self._damaged(Damage.NOT_A_SITEMAP, f"an entry or comment is over {_MAX_ENTRY_BYTES // MEGABYTE} MB")

    def _explained(self, error: expat.ExpatError, at_end: bool) -> DamagedError:
        """Return an error that gives the likely cause of Expat's, which is often just "not well-formed"."""
        recent_start = self._bytes_fed - len(self._recent_bytes)
        offset = max(self._expat.ErrorByteIndex - recent_start, 0)
        problem = expat.ErrorString(error.code)
        if at_end:
            return self._damaged(Damage.MALFORMED, "the XML ends too soon")
        if _NOT_UTF_8.match(self._recent_bytes[offset : offset + 4].decode(errors="surrogateescape")):
            return self._damaged(Damage.ENCODING, "it is not UTF-8 text")
        if problem == expat.errors.XML_ERROR_UNDEFINED_ENTITY or _OPEN_REFERENCE.search(self._recent_bytes[:offset]):
            return self._damaged(Damage.ESCAPING, f"an & at or before column {error.offset + 1} is not escaped")
        return self._damaged(Damage.MALFORMED, f"the XML is broken at column {error.offset + 1}: {problem}")

    def _damaged(self, damage: Damage, cause: str) -> DamagedError:
        return DamagedError(damage, cause, self._expat.CurrentLineNumber)

    def _declaration(self, version: str, encoding: str | None, _standalone: int) -> None:
        if not re.fullmatch(r"1\.\d+", version):
            raise self._damaged(Damage.MALFORMED, f"it declares XML version {version!r}")
        self.encoding = encoding

    def _doctype(self, _name: str, _system: str | None, _public: str | None, has_declarations: bool) -> None:
        if has_declarations:
            raise self._damaged(Damage.ENTITIES, "its DOCTYPE declares entities or other rules")

    def _unknown_entity(self, name: str, _is_parameter: bool) -> None:
        raise self._damaged(Damage.ESCAPING, f"the & of &{name}; is not escaped")

    def _namespace(self, _prefix: str | None, namespace: str | None) -> None:
        # Expat takes any text, and would copy a huge one into every element's name.
        if namespace and (len(namespace) > _MAX_NAMESPACE_LENGTH or _NOT_A_URI.search(namespace)):
            raise self._damaged(Damage.MALFORMED, f"the namespace {namespace[:100]!r} is not a URI")

    def _start(self, tag: str, attributes: dict[str, str]) -> None:
        namespace, _, name = tag.rpartition("}")
        element = Element(name, self._expat.CurrentLineNumber, namespace, attributes, "", [])
        if not self._open:
            if name not in ENTRY_NAMES:
                cause = "it is an HTML page" if name == "html" else f"its root element is <{name}>"
                raise self._damaged(Damage.NOT_A_SITEMAP, cause)
            self._ready.append(element)
        elif len(self._open) == 1:
            self._entry_start = self._expat.CurrentByteIndex
            self._entry_elements = 0
        else:
            self._open[-1].children.append(element)
            self._entry_elements += 1
            if self._entry_elements > _MAX_ENTRY_ELEMENTS:
                raise self._damaged(Damage.NOT_A_SITEMAP, f"an entry holds over {_MAX_ENTRY_ELEMENTS:,} elements")
        self._open.append(element)

    def _end(self, _tag: str) -> None:
        element = self._open.pop()
        if len(self._open) == 1:
            self._ready.append(element)

    def _text(self, text: str) -> None:
        if len(self._open) > 1:
            self._open[-1].text += text
            return
        stray = text.lstrip(XML_SPACE)
        if stray:
            # Expat reports text once it has ended, so its first line is counted back from there.
            line = max(self._expat.CurrentLineNumber - stray.count("\n"), 1)
            self._ready.append(Element("", line, text=stray))
