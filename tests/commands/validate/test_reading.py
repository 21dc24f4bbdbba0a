import gzip
import os

import pytest

from fsmap.errors import FsmapError
from fsmap.sitemap.reader import ENTRY_NAMES, DamagedError, open_sitemap
from fsmap.sitemap.source import MissingError, chunks_of
from tests.support import files_in, posix_only

XML = b"""<?xml version="1.0" encoding="UTF-8"?><!-- a note -->
<urlset xmlns="http://www.sitemaps.org/schemas/sitemap/0.9" xmlns:i="urn:images">
<url><i:loc>https://e.test/i.png</i:loc><lastmod> soon </lastmod><loc>
  https://e.test/caf\xc3\xa9?a&amp;b
</loc></url>
<url><loc><![CDATA[https://e.test/b]]></loc></url><url/>
</urlset>"""
ROWS = [("https://e.test/café?a&b", "soon"), ("https://e.test/b", "")]


def read_sitemap(chunks):
    """Return whether it is an index, and each location with its date as written."""
    sitemap = open_sitemap(chunks)
    entries = [element for element in sitemap.content if element.name == ENTRY_NAMES[sitemap.root.name]]
    return sitemap.is_index, [(entry.value("loc"), entry.value("lastmod")) for entry in entries if entry.value("loc")]


@pytest.mark.parametrize("size", [1, 7, 10_000])
def test_chunks_may_end_anywhere(size):
    def read(data):
        return read_sitemap(data[at : at + size] for at in range(0, len(data), size))

    assert read(b"\xef\xbb\xbf" + XML.replace(b"a note", b"x" * 2000)) == (False, ROWS)
    text = "\ufeff" + "https://e.test/é\r\n\r\n" * 100 + " https://e.test/b"
    assert read(text.encode()) == (False, [("https://e.test/é", "")] * 100 + [("https://e.test/b", "")])


def test_an_index_needs_no_namespace_to_be_read():
    index = b"<sitemapindex><sitemap><loc>a.xml</loc><lastmod>2024</lastmod></sitemap></sitemapindex>"
    assert read_sitemap([index]) == (True, [("a.xml", "2024")])


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"", "empty"),
        (b" \n", "empty"),
        (b"Not found", "neither XML nor"),
        (b"<!doctype html><p>Not found", "HTML page"),
        (b'<?xml version="1.0"?><html/>', "HTML page"),
        (b"<rss/>", "root element is <rss>"),
        (XML[:-20], "ends too soon"),
        (XML.replace(b"&amp;", b"&"), r"not escaped \(line 4\)"),
        (XML.replace(b"&amp;", b"&nbsp;"), "not escaped"),
        (b'<!DOCTYPE urlset SYSTEM "a.dtd"><urlset>&a;</urlset>', "not escaped"),
        (XML.replace(b"\xc3\xa9", b"\xe9"), r"not UTF-8 text \(line 4\)"),
        (XML.decode().encode("utf-16"), "not UTF-8"),
        (XML.replace(b"UTF-8", b"Shift_JIS"), "encoding is Shift_JIS"),
        (XML.replace(b"UTF-8", b"unheard-of"), "encoding is unheard-of"),
        (XML.replace(b"</lastmod>", b"</a>"), r"mismatched tag \(line 3\)"),
        (b'<!DOCTYPE urlset [<!ENTITY a "b">]><urlset>&a;</urlset>', "declares entities"),
        (XML.replace(b"1.0", b"10"), "version '10'|XML declaration not well-formed"),  # newer expat sees it first
        (XML.replace(b"urn:images", b"urn images"), "not a URI"),
        (b"<urlset>" + b"<a>" * 30_000, "over 20,000 elements"),
        (b"<urlset><!--" + b"a" * 5_000_000, "over 4 MB"),
        (b"a" * 5_000_000, "over 4 MB"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_damage_is_named(data, cause):
    with pytest.raises(DamagedError, match=cause):
        read_sitemap([data])


@pytest.mark.parametrize("data", [XML, gzip.compress(XML)], ids=["plain", "gzip"])
def test_gzip_is_known_by_content_on_disk_and_behind_a_redirect(site, serve, data):
    assert b"".join(chunks_of(site.write("map/index.html", data))) == XML
    assert b"".join(chunks_of(serve(files_in(site.root)) + "/map")) == XML


def test_what_is_missing_is_told_from_what_is_broken(site, serve):
    for location in (site.root / "gone.xml", serve(files_in(site.root)) + "/gone.xml"):
        with pytest.raises(MissingError, match=r"gone\.xml"):
            list(chunks_of(location))
    for location in (site.root, site.write("cut.gz", gzip.compress(XML)[:-9]), "ftp://e.test/"):
        with pytest.raises(FsmapError) as raised:
            list(chunks_of(location))
        assert str(location) in str(raised.value)
        assert not isinstance(raised.value, MissingError)


@posix_only
def test_a_fifo_is_not_waited_for(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    with pytest.raises(FsmapError, match="not an ordinary file"):
        list(chunks_of(tmp_path / "pipe"))
